//! Generated loops in mixed precision: bf16 and small integers are widened, combined as `float`, and often narrowed
//! again.

use super::program::{Program, Reach};
use super::writer::Operand;
use crate::ir::{Float, Type};
use crate::ops::domain::from_f64;

/// Short and long significands, both zeros, and magnitudes that take a product out of any moderate range.
const CONSTANTS: [f64; 10] = [1.0, -1.0, 0.5, 3.0, 0.1, -0.044715, 0.0, -0.0, 1e-20, 1e20];
const MAX_TAPS: u32 = 20;

pub struct Mixed<'p, 'c> {
    program: &'p mut Program<'c>,
    trips: u32,
}

impl Mixed<'_, '_> {
    pub fn write(program: &mut Program) {
        let trips = program.choices.pick(&[64, 64, 32, 75]);
        let mut mixed = Mixed { program, trips };
        mixed.counted(trips, None, |mixed, index, _| {
            let value = if mixed.program.choices.one_in(3) { mixed.filter(index) } else { mixed.expression(index, 3) };
            let ty = mixed.program.choices.pick(&[Type::BF16, Type::BF16, Type::F32]);
            let (value, which) =
                (mixed.program.writer.convert(&value, ty, true), mixed.program.choices.pick(&[2, 2, 0]));
            let pointer = mixed.element(ty, which, index);
            mixed.program.writer.store(&value, &pointer);
            None
        });
    }

    /// A loop that may carry one value, whose last it returns.
    fn counted(
        &mut self,
        trips: u32,
        start: Option<Operand>,
        body: impl FnOnce(&mut Self, &Operand, Option<Operand>) -> Option<Operand>,
    ) -> Option<Operand> {
        let writer = &mut self.program.writer;
        let [head, latch, exit] = ["loop", "latch", "exit"].map(|stem| writer.label(stem));
        let before = writer.fall_into(&head);
        let (next, last) = (writer.reserve(Type::I32), writer.reserve(Type::F32));
        let index = writer.phi([(&Operand::int(Type::I32, 0), &before), (&next, &latch)]);
        let carried = start.map(|start| writer.phi([(&start, &before), (&last, &latch)]));
        let result = body(self, &index, carried);
        let writer = &mut self.program.writer;
        writer.fall_into(&latch);
        if let Some(result) = &result {
            writer.line(format_args!("{} = bitcast {result} to float", last.text));
        }
        writer.line(format_args!("{} = add nuw nsw {index}, 1", next.text));
        let goes_on = writer.compare("ult", &next, &Operand::int(Type::I32, trips.into()));
        writer.line(format_args!("br {goes_on}, label %{head}, label %{exit}"));
        writer.start(&exit);
        result
    }

    /// An ordered sum over a window.
    fn filter(&mut self, index: &Operand) -> Operand {
        let (start, taps) = (self.expression(index, 0), self.program.choices.pick(&[3, MAX_TAPS]));
        let total = self.counted(taps, Some(start), |mixed, tap, sum| {
            let position = mixed.program.writer.binary("add nuw nsw", index, tap);
            let mut term = mixed.input(&position);
            if !mixed.program.choices.one_in(4) {
                let weight = mixed.input(tap);
                term = mixed.program.writer.apply("fmul", "", &[term, weight]);
            }
            let name = mixed.program.choices.pick(&["fadd", "fadd", "fsub"]);
            Some(mixed.program.writer.apply(name, "", &[sum?, term]))
        });
        total.expect("the loop carries its sum")
    }

    fn expression(&mut self, index: &Operand, depth: u32) -> Operand {
        if depth == 0 || (depth < 3 && self.program.choices.one_in(3)) {
            return self.leaf(index);
        }
        let names = [
            "fmul",
            "fmul",
            "fmul",
            "fadd",
            "fadd",
            "fsub",
            "llvm.fmuladd",
            "llvm.maxnum",
            "llvm.fabs",
            "fneg",
            "round",
        ];
        let name = self.program.choices.pick(&names);
        let count = match name {
            "llvm.fmuladd" => 3,
            "llvm.fabs" | "fneg" | "round" => 1,
            _ => 2,
        };
        let operands: Vec<Operand> = (0..count).map(|_| self.expression(index, depth - 1)).collect();
        let Program { writer, flags, choices, .. } = &mut *self.program;
        if name == "round" {
            let narrow = writer.convert(&operands[0], Type::BF16, true);
            return writer.convert(&narrow, Type::F32, true);
        }
        writer.apply(name, if choices.one_in(2) { flags } else { "" }, &operands)
    }

    fn leaf(&mut self, index: &Operand) -> Operand {
        match self.program.choices.below(6) {
            0 => {
                let bits = from_f64(Float::Single, self.program.choices.pick(&CONSTANTS));
                Operand::constant(Type::F32, |_| bits)
            }
            1 => {
                let ty = self.program.choices.pick(&[Type::BF16, Type::F32]);
                let scalar = self.program.scalar(ty);
                self.program.writer.convert(&scalar, Type::F32, true)
            }
            _ => self.input(index),
        }
    }

    fn input(&mut self, index: &Operand) -> Operand {
        let choices = &mut *self.program.choices;
        let ty = choices.pick(&[Type::BF16, Type::BF16, Type::BF16, Type::BF16, Type::I8, Type::F32]);
        let (which, is_signed) = (choices.below(2), choices.one_in(2));
        let pointer = self.element(ty, which, index);
        let value = self.program.writer.load(ty, &pointer);
        self.program.writer.convert(&value, Type::F32, is_signed)
    }

    fn element(&mut self, ty: Type, which: u32, index: &Operand) -> Operand {
        let buffer = self.program.buffer(ty, which, Reach { fixed: self.trips + MAX_TAPS, per_trip: 0 });
        self.program.writer.element(ty, &buffer, index)
    }
}
