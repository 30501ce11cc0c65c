//! A lane-wise expression of one input, written for one lane.

use super::Table;
use crate::graph::Operation;
use crate::ir::{Flags, Type, low_bits};
use crate::ops::{Cell, Datum, Generic, Machine, Modes, Op, Quirks, format_of};
use smallvec::SmallVec;
use std::sync::Arc;

/// How many inputs are evaluated at once.
const BATCH: usize = 512;

/// The number of the step that computes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Input,
    Constant(u64),
    Apply(Operation, SmallVec<[Value; 3]>),
    /// The entry for a key, in the recipe's table of this number.
    LookUp {
        table: usize,
        key: Value,
    },
    /// One of the 16-bit fields of such an entry, counted from the lowest.
    Field(Value, u32),
}

/// Operands come before their users. The first step is the input, and the last is the result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    pub steps: Vec<(Type, Step)>,
}

impl Formula {
    pub const INPUT: Value = Value(0);

    pub fn of(input: Type) -> Formula {
        Formula { steps: vec![(input, Step::Input)] }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.steps[value.0].0
    }

    pub fn result(&self) -> Value {
        Value(self.steps.len() - 1)
    }

    pub fn result_type(&self) -> Type {
        self.ty(self.result())
    }

    pub fn operations(&self) -> impl Iterator<Item = (Type, Op)> {
        self.steps.iter().filter_map(|(ty, step)| match step {
            Step::Apply(operation, _) => Some((*ty, operation.op.underlying())),
            _ => None,
        })
    }

    pub fn push(&mut self, ty: Type, step: Step) -> Value {
        self.steps.push((ty, step));
        self.result()
    }

    pub fn constant(&mut self, ty: Type, value: i64) -> Value {
        self.push(ty, Step::Constant(low_bits(value as u64, ty.bits())))
    }

    pub fn apply(&mut self, op: impl Into<Op>, ty: Type, operands: &[Value]) -> Value {
        self.push(ty, Step::Apply(Operation::plain(op), operands.into()))
    }

    /// An operation whose result has the type of its last operand.
    pub fn op(&mut self, generic: Generic, operands: &[Value]) -> Value {
        self.apply(generic, self.ty(operands[operands.len() - 1]), operands)
    }

    pub fn op_with(&mut self, generic: Generic, operand: Value, constant: i64) -> Value {
        let constant = self.constant(self.ty(operand), constant);
        self.op(generic, &[operand, constant])
    }

    /// The low and the high half of an integer.
    pub fn halves(&mut self, value: Value) -> [Value; 2] {
        let half = Type::int(self.ty(value).bits() / 2);
        [self.apply(Generic::Trunc, half, &[value]), self.apply(Op::known("lane.high"), half, &[value])]
    }

    /// An operation of the vector unit, by name, with the modes that it needs.
    pub fn on_device(&mut self, name: &str, modes: Modes, ty: Type, operands: &[Value]) -> Value {
        self.push(ty, Step::Apply(Operation { op: Op::known(name), flags: Flags::empty(), modes }, operands.into()))
    }

    /// The same expression with another of its values as the result.
    pub fn up_to(&self, value: Value) -> Formula {
        Formula { steps: self.steps[..=value.0].to_vec() }
    }

    /// The result for each input, or `None` for one that gives poison. `nudge` says by how many units in the last place
    /// each step's float result moves away from zero.
    ///
    /// The whole is `None` if some input is undefined behaviour, or looks outside a table.
    pub fn evaluate(
        &self,
        inputs: &[u16],
        tables: &[Arc<Table>],
        nudge: &dyn Fn(Value) -> i64,
    ) -> Option<Vec<Option<u64>>> {
        self.evaluate_with(Quirks::default(), inputs, tables, nudge)
    }

    /// The same on a float unit with these quirks.
    pub fn evaluate_with(
        &self,
        quirks: Quirks,
        inputs: &[u16],
        tables: &[Arc<Table>],
        nudge: &dyn Fn(Value) -> i64,
    ) -> Option<Vec<Option<u64>>> {
        let mut results = Vec::with_capacity(inputs.len());
        for batch in inputs.chunks(BATCH) {
            let mut values: Vec<Datum> = Vec::with_capacity(self.steps.len());
            for (index, (lane, step)) in self.steps.iter().enumerate() {
                let ty = lane.with_lanes(batch.len() as u32);
                let mut value = match step {
                    Step::Input => Datum::from_bits(ty, batch.iter().map(|&input| input.into())),
                    Step::Constant(bits) => Datum::from_bits(ty, batch.iter().map(|_| *bits)),
                    Step::Apply(operation, operands) => apply(quirks, *operation, ty, operands, &values)?,
                    Step::LookUp { table, key } => {
                        let entry = |cell: &Cell| tables.get(*table)?.at(cell.value()).filter(|_| !cell.is_poison());
                        let entries: Option<Vec<u64>> = values[key.0].cells.iter().map(entry).collect();
                        Datum::from_bits(ty, entries?)
                    }
                    Step::Field(entry, number) => {
                        let field = |cell: &Cell| low_bits(cell.value() >> (16 * number), 16);
                        Datum::from_bits(ty, values[entry.0].cells.iter().map(field))
                    }
                };
                nudge_floats(&mut value, nudge(Value(index)));
                values.push(value);
            }
            results.extend(values.last()?.cells.iter().map(|cell| (!cell.is_poison()).then(|| cell.value())));
        }
        Some(results)
    }
}

fn apply(quirks: Quirks, operation: Operation, ty: Type, operands: &[Value], values: &[Datum]) -> Option<Datum> {
    let Operation { op, flags, modes } = operation;
    // Such an operand is a constant, so any of its lanes will do.
    let scalar = |index: usize, value: &Datum| {
        (op.is_scalar_operand(index) && !op.is(Generic::Select))
            .then(|| Datum { ty: value.ty.lane_type(), cells: value.cells[..1].into() })
    };
    let scalars: SmallVec<[Option<Datum>; 3]> =
        operands.iter().enumerate().map(|(index, operand)| scalar(index, &values[operand.0])).collect();
    let data: SmallVec<[&Datum; 3]> =
        operands.iter().zip(&scalars).map(|(operand, scalar)| scalar.as_ref().unwrap_or(&values[operand.0])).collect();
    let mut machine = Machine { quirks, ..Machine::new(0, 0) };
    machine.set_modes(modes);
    op.evaluate(&mut machine, flags, ty, &data).ok()
}

/// Infinities and NaNs stay, and so does each sign.
fn nudge_floats(value: &mut Datum, units: i64) {
    let Some(format) = format_of(value.ty).filter(|_| units != 0) else { return };
    let sign = 1 << (format.bits() - 1);
    let infinity = ((1 << format.exponent_bits()) - 1) << format.fraction_bits();
    for cell in value.cells.iter_mut().filter(|cell| cell.value() & !sign < infinity) {
        let magnitude = (cell.value() & !sign).saturating_add_signed(units).min(infinity - 1);
        cell.bits = cell.bits.like((cell.value() & sign | magnitude) as i64);
    }
}
