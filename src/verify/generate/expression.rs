//! The values that a generated loop body computes.

use super::nest::Nest;
use super::operations::{Rarity, arithmetic, arity, predicates, reductions};
use super::program::Reach;
use super::writer::Operand;
use crate::ir::{Element, Type};
use crate::ops::domain::float::from_f64;

/// The entries of a lookup table.
const TABLE_LENGTH: u32 = 16;

impl Nest<'_, '_> {
    pub fn expression(&mut self, ty: Type, depth: u32) -> Operand {
        let start = self.program.choices.position();
        let value = match (depth, self.program.choices.below(16)) {
            (0, _) | (_, 0) => self.leaf(ty),
            (_, 9 | 10) => self.conversion(ty, depth - 1),
            (_, 11) => {
                let condition = self.comparison(ty.lanes, depth - 1);
                let (a, b) = (self.expression(ty, depth - 1), self.expression(ty, 0));
                self.program.writer.select(&condition, &a, &b)
            }
            (_, 12) => self.branch(ty, depth - 1),
            (_, 13 | 14) if ty.is_vector() => self.lane_move(ty, depth - 1),
            (_, 13 | 14) if ty.is_int() && ty.lane_bits() < 32 => self.narrowing(ty),
            (_, 15) => self.oddity(ty, depth - 1),
            _ => self.arithmetic(ty, depth - 1),
        };
        self.program.choices.end_part(start);
        self.values.push(value.clone());
        value
    }

    /// A comparison that is never poison.
    pub fn condition(&mut self, lanes: u32) -> Operand {
        let was = std::mem::replace(&mut self.must_be_defined, true);
        let condition = self.comparison(lanes, 0);
        self.must_be_defined = was;
        condition
    }

    pub fn other_element(&mut self) -> Type {
        self.program.choices.pick(&[Type::I32, Type::F32, Type::I16, Type::BF16, Type::I8])
    }

    pub fn constant(&mut self, ty: Type) -> Operand {
        let choices = &mut *self.program.choices;
        if ty.is_vector() && choices.one_in(4) {
            return Operand::constant(ty, |lane| super::ordinary_bits(ty, lane * 5));
        }
        let top = 1 << (ty.lane_bits() - 1);
        let bits = match ty.element {
            Element::Float(float) => {
                from_f64(float, choices.pick(&[0.0, 1.0, 2.0, -1.0, 0.5, -0.0, 3.0, 0.1, -7.25, f64::INFINITY]))
            }
            _ => choices.pick(&[0, 1, 2, 3, u64::MAX, 7, 8, 100, 255, top, top - 1, 0x1234_5678]),
        };
        Operand::constant(ty, |_| bits)
    }

    fn leaf(&mut self, ty: Type) -> Operand {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.ty == ty).cloned().collect();
        let results: Vec<_> = self.results.iter().filter(|result| result.ty.lanes == ty.lanes).cloned().collect();
        match (self.program.choices.below(12), self.index()) {
            (3..=6, _) if !results.is_empty() && !self.must_be_defined => {
                let result = self.program.choices.pick(&results);
                self.program.writer.convert(&result, ty, true)
            }
            (7 | 8, _) => self.constant(ty),
            (9, _) => {
                let scalar = self.program.scalar(ty.lane_type());
                self.program.writer.splat(&scalar, ty.lanes)
            }
            (10, _) if !earlier.is_empty() && !self.must_be_defined => self.program.choices.pick(&earlier),
            (11, Some(index)) if self.program.choices.one_in(2) => {
                let index = self.program.writer.convert(&index, ty.lane_type(), true);
                self.program.writer.splat(&index, ty.lanes)
            }
            _ => self.load(ty),
        }
    }

    fn load(&mut self, ty: Type) -> Operand {
        // Nothing is stored in the last buffer, so it holds no poison.
        let which = if self.must_be_defined { 5 } else { self.program.choices.pick(&[0, 1, 0, 1, 2]) };
        let pointer = self.address(ty, which);
        self.program.writer.load(ty, &pointer)
    }

    fn comparison(&mut self, lanes: u32, depth: u32) -> Operand {
        let element = if self.program.choices.one_in(6) { self.other_element() } else { self.program.element };
        let (ty, predicate) = (element.with_lanes(lanes), self.program.choices.pick(predicates(element)));
        let a = if depth == 0 { self.load(ty) } else { self.expression(ty, depth) };
        let b = self.leaf(ty);
        self.program.writer.compare(predicate, &a, &b)
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> Operand {
        let choices = &mut *self.program.choices;
        let rarity = match choices.below(16) {
            15 => Rarity::Costly,
            12.. => Rarity::Rare,
            _ => Rarity::Common,
        };
        let names = arithmetic(ty, rarity);
        // Sums and products come first, and are most of real code.
        let name = if choices.one_in(2) { choices.pick(&names) } else { choices.pick(&names[..3]) };
        let flags = match name {
            _ if ty.is_float() && !choices.one_in(8) => self.program.flags,
            "add" | "sub" | "mul" | "shl" if choices.one_in(8) => choices.pick(&[" nsw", " nuw"]),
            "lshr" | "ashr" if choices.one_in(16) => " exact",
            _ => "",
        };
        let mut operands = vec![if depth == 0 { self.load(ty) } else { self.expression(ty, depth) }];
        for _ in 1..arity(name) {
            let is_by_constant = matches!(name, "shl" | "lshr" | "ashr") && !self.program.choices.one_in(3);
            let depth = self.program.choices.below(depth + 1);
            operands.push(if is_by_constant { self.constant(ty) } else { self.expression(ty, depth) });
        }
        self.program.writer.apply(name, flags, &operands)
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Operand {
        let is_foreign = ty.lane_type() != self.program.element && !self.program.choices.one_in(4);
        let from = if is_foreign { self.program.element } else { self.other_element() };
        let (value, is_signed) = (self.expression(from.with_lanes(ty.lanes), depth), !self.program.choices.one_in(3));
        self.program.writer.convert(&value, ty, is_signed)
    }

    /// The idioms of quantized kernels: widen, combine, round, shift, clamp and narrow.
    fn narrowing(&mut self, ty: Type) -> Operand {
        let (wide, is_signed) = (Type::I32.with_lanes(ty.lanes), !self.program.choices.one_in(3));
        let [a, b] = [self.load(ty), self.leaf(ty)].map(|value| self.program.writer.convert(&value, wide, is_signed));
        let (choices, writer) = (&mut *self.program.choices, &mut self.program.writer);
        let mut value = writer.binary(choices.pick(&["add", "mul", "sub"]), &a, &b);
        let shift = choices.pick(&[0, 1, 4, 7]);
        if shift > 0 {
            if choices.one_in(2) {
                value = writer.with_constant("add", &value, 1 << (shift - 1));
            }
            value = writer.with_constant(choices.pick(&["ashr", "lshr"]), &value, shift);
        }
        if choices.one_in(2) {
            let top = 1i64 << (ty.lane_bits() - 1);
            let (low, high) = choices.pick(&[(-top, top - 1), (0, 2 * top - 1), (1 - top, top - 1), (0, top - 1)]);
            value = writer.apply("llvm.smax", "", &[value, Operand::int(wide, low)]);
            value = writer.apply("llvm.smin", "", &[value, Operand::int(wide, high)]);
        }
        writer.convert(&value, ty, is_signed)
    }

    /// Two arms and the phi that joins them.
    fn branch(&mut self, ty: Type, depth: u32) -> Operand {
        let condition = self.condition(0);
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.program.writer.label(stem));
        self.program.writer.line(format_args!("br {condition}, label %{then}, label %{otherwise}"));
        let visible = self.values.len();
        let [(a, from_a), (b, from_b)] = [(then, depth), (otherwise, 0)].map(|(arm, depth)| {
            self.program.writer.start(&arm);
            let value = self.expression(ty, depth);
            self.program.writer.line(format_args!("br label %{join}"));
            self.values.truncate(visible);
            (value, self.program.writer.block.clone())
        });
        self.program.writer.start(&join);
        self.program.writer.phi([(&a, &from_a), (&b, &from_b)])
    }

    fn lane_move(&mut self, ty: Type, depth: u32) -> Operand {
        let count = match self.program.choices.pick(&[ty.lanes, ty.lanes, ty.lanes * 2, ty.lanes.div_ceil(2)]) {
            count @ ..=64 => count,
            _ => ty.lanes,
        };
        let (a, b) = (self.expression(ty.with_lanes(count), depth), self.expression(ty.with_lanes(count), 0));
        let (pattern, shift) = (self.program.choices.below(8), self.program.choices.below(count));
        let mut random = fastrand::Rng::with_seed(shift.into());
        let source = |lane: u32| match pattern {
            0 => lane,
            1 => lane + shift,
            2 => lane * 2 + shift % 2,
            3 => lane / 2 + lane % 2 * count,
            4 => count - 1 - lane % count,
            5 => shift,
            6 => lane ^ 1,
            _ => random.u32(..2 * count),
        } % (2 * count);
        self.program.writer.shuffle(&a, &b, ty.lanes, source)
    }

    /// Less usual ways to come by a value.
    fn oddity(&mut self, ty: Type, depth: u32) -> Operand {
        let kind = self.program.choices.below(4);
        match (kind, ty.is_vector()) {
            (0, false) => {
                let was = std::mem::replace(&mut self.must_be_defined, true);
                let key = self.load(Type::I32);
                self.must_be_defined = was;
                let table = self.program.buffer(ty, 1, Reach { fixed: TABLE_LENGTH, per_trip: 0 });
                let writer = &mut self.program.writer;
                let index = writer.with_constant("and", &key, (TABLE_LENGTH - 1).into());
                let entry = writer.value(Type::PTR, format_args!("getelementptr inbounds {ty}, {table}, {index}"));
                writer.load(ty, &entry)
            }
            (1 | 2, false) => {
                let lanes = self.program.choices.pick(&[2, 4, 16, 3]);
                let vector = self.expression(ty.with_lanes(lanes), depth);
                if kind == 1 {
                    let lane = Operand::int(Type::I32, self.program.choices.below(lanes).into());
                    return self.program.writer.extract(&vector, &lane);
                }
                let (name, start) = (self.program.choices.pick(reductions(ty)), self.constant(ty));
                self.program.writer.reduce(name, "", &start, &vector)
            }
            (0, true) => {
                let (mask, otherwise, pointer) = (self.condition(ty.lanes), self.leaf(ty), self.address(ty, 0));
                self.program.writer.masked_load(&pointer, &mask, &otherwise)
            }
            (1, true) => {
                let (vector, element) = (self.expression(ty, depth), self.expression(ty.lane_type(), 0));
                let lane = Operand::int(Type::I32, self.program.choices.below(ty.lanes).into());
                self.program.writer.insert(&vector, &element, &lane)
            }
            // Only integers are cast from: the bits of a computed NaN are not defined.
            _ => {
                let width = self.program.choices.pick(&[ty.lane_bits(), 16, 32, 8]);
                let from = match ty.is_vector() && ty.bits().is_multiple_of(width) && ty.bits() / width <= 64 {
                    true => Type::int(width).with_lanes(ty.bits() / width),
                    false => Type::int(ty.lane_bits()).with_lanes(ty.lanes),
                };
                let value = self.expression(from, depth);
                self.program.writer.bitcast(&value, ty)
            }
        }
    }
}
