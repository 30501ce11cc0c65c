//! The indices, conditions and values of [`Branching`] loops.

use super::branching::Branching;
use super::writer::Operand;
use crate::ir::Type;

impl Branching<'_, '_> {
    /// An index that is never negative.
    fn odd_index(&mut self) -> Operand {
        let (index, zero) = (self.index.clone(), Operand::int(Type::I32, 0));
        let (kind, small) = (self.program.choices.below(16), self.program.choices.pick(&[2, 3, 4, 8]));
        let writer = &mut self.program.writer;
        match kind {
            0..=6 => index,
            7 | 8 => writer.with_constant("add nsw", &index, self.program.choices.pick(&[1, 2, 16, 40])),
            9 => self.mirrored(&index),
            10 => {
                let (keyword, operand) =
                    self.program.choices.pick(&[("lshr", 1), ("sdiv", 32), ("udiv", 3), ("ashr", 4)]);
                writer.with_constant(keyword, &index, operand)
            }
            11 => {
                let (keyword, operand) =
                    self.program.choices.pick(&[("and", 15), ("srem", 32), ("urem", 6), ("xor", 1)]);
                writer.with_constant(keyword, &index, operand)
            }
            12 | 13 => {
                let first = writer.with_constant("mul nsw", &index, small);
                writer.with_constant("add nsw", &first, self.program.choices.below(small as u32).into())
            }
            14 => {
                let before = writer.with_constant("add nsw", &index, -1);
                writer.apply("llvm.smax", "", &[before, zero])
            }
            _ => {
                let data = self.data(Type::I32);
                self.program.writer.with_constant("and", &data, 15)
            }
        }
    }

    /// An element of an input of integers. The bits of a float would not do, since a NaN may have any payload.
    pub fn data(&mut self, ty: Type) -> Operand {
        let element = Type::int(self.program.element.bits());
        let buffer = self.program.buffer(element, 0, self.extent);
        let pointer = self.program.writer.element(element, &buffer, &self.index);
        let bits = self.program.writer.load(element, &pointer);
        self.program.writer.convert(&bits, ty, false)
    }

    pub fn condition(&mut self) -> Operand {
        let (index, kind) = (self.index.clone(), self.program.choices.below(8));
        let predicate = self.program.choices.pick(&["slt", "sgt", "eq", "ne", "ule", "sge"]);
        let constant = Operand::int(Type::I32, self.program.choices.pick(&[0, 1, 32, 47]));
        let sides = match kind {
            0..=2 => {
                let sides = [self.expression(0), self.expression(0)];
                return self.comparison(&sides[0], &sides[1]);
            }
            3 => [index, constant],
            4 => [index, self.program.scalar(Type::I32)],
            5 => [self.mirrored(&index), constant],
            6 => [self.program.writer.with_constant("and", &index, 1), constant],
            _ => [self.program.scalar(Type::I32), constant],
        };
        self.program.writer.compare(predicate, &sides[0], &sides[1])
    }

    pub fn comparison(&mut self, a: &Operand, b: &Operand) -> Operand {
        let predicates = match a.ty.is_float() {
            true => ["ogt", "olt", "oge", "ole", "ugt", "oeq"],
            false => ["sgt", "slt", "sge", "ule", "ugt", "eq"],
        };
        self.program.writer.compare(self.program.choices.pick(&predicates), a, b)
    }

    pub fn expression(&mut self, depth: u32) -> Operand {
        let ty = self.program.element;
        match self.program.choices.below(if depth == 0 { 8 } else { 16 }) {
            0..=5 => {
                let (which, index) = (self.program.choices.pick(&[0, 1, 0, 1, 2]), self.odd_index());
                let pointer = self.element(which, &index);
                self.program.writer.load(ty, &pointer)
            }
            6 => self.program.scalar(ty),
            7 => self.program.writer.convert(&self.index, ty, true),
            8..=10 if ty.is_int() && ty.bits() < 32 => self.promoted(),
            _ => {
                let operands = [self.expression(depth - 1), self.expression(depth - 1)];
                self.combine(&operands[0], &operands[1])
            }
        }
    }

    pub fn combine(&mut self, a: &Operand, b: &Operand) -> Operand {
        let (name, flags) = match a.ty.is_float() {
            true => (self.program.choices.pick(&["fadd", "fmul", "fsub"]), self.program.flags),
            false => (self.program.choices.pick(&["add", "sub", "xor", "llvm.smax", "llvm.umin", "mul"]), ""),
        };
        self.program.writer.apply(name, flags, &[a.clone(), b.clone()])
    }

    /// Arithmetic on narrow values as `int`, as C does it: a quotient, or a clamped size of a difference.
    fn promoted(&mut self) -> Operand {
        let is_signed = self.program.choices.one_in(2);
        let [a, b] = [(); 2].map(|()| {
            let narrow = self.expression(0);
            self.program.writer.convert(&narrow, Type::I32, is_signed)
        });
        let keyword = self.program.choices.pick(&["sub", "sdiv", "srem", "add"]);
        let writer = &mut self.program.writer;
        let result = if ["sub", "add"].contains(&keyword) {
            let sum = writer.binary(keyword, &a, &b);
            let size = writer.call("", Type::I32, "llvm.abs.i32", &[&sum, &Operand::int(Type::I1, 0)]);
            writer.apply("llvm.umin", "", &[size, Operand::int(Type::I32, 255)])
        } else {
            let is_zero = writer.compare("eq", &b, &Operand::int(Type::I32, 0));
            let divisor = writer.select(&is_zero, &Operand::int(Type::I32, 1), &b);
            writer.binary(keyword, &a, &divisor)
        };
        writer.convert(&result, self.program.element, true)
    }
}
