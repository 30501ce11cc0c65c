//! Evaluates the terms of a rule.
//!
//! The replacement has one value, and every choice left open in it is a variable, so a proof covers them all.
//! The replaced side may have several [`Reading`]s, and the replacement has to match only one.

use crate::ir::{Flags, Name, Type};
use crate::ops::domain::float::Ieee;
use crate::ops::domain::term::variable;
use crate::ops::{Arithmetic, Cell, Datum, Fault, Filler, FpMode, Generic, Machine, Op, Word, format_of};
use crate::rules::language::{Instance, Term, TermId, TermKind};

/// One way for the replaced side to use the freedom that its flags and the `--fp` mode give it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reading {
    /// `llvm.fmuladd`, and a product that may be contracted into a sum, round once.
    pub fuses: bool,
    /// Float additions are the device's.
    pub device_adder: bool,
    /// An operation with `nsz` gives the other zero.
    pub flips_zeros: bool,
    pub flushes_operands: bool,
    pub flushes_results: bool,
    /// What is flushed, and any zero, becomes +0.
    pub drops_signs: bool,
}

/// The value of each term of an instance.
#[derive(Clone)]
pub struct Values<'a> {
    pub instance: &'a Instance,
    pub machines: Vec<Machine>,
    data: Vec<Datum>,
    /// For each term, when computing it and its operands is undefined behaviour.
    undefined: Vec<Word>,
}

/// An operation that cannot be evaluated as the rule uses it.
pub struct Unknown(pub String);

impl Reading {
    /// The readings that can differ on these terms, the plain one first.
    pub fn all(instance: &Instance, terms: &[TermId], fp: FpMode) -> Vec<Reading> {
        let uses = |holds: &dyn Fn(Op, Flags) -> bool| {
            terms.iter().any(|&id| application(instance, id).is_some_and(|(op, flags, _)| holds(op, flags)))
        };
        let is_fast = fp >= FpMode::Fast;
        let may_fuse = uses(&|op, flags| op.is(Generic::FMulAdd) || op.is(Generic::FMul) && may_contract(flags, fp));
        let mut readings = vec![Reading::default()];
        let mut vary = |is_allowed: bool, change: fn(&mut Reading)| {
            for mut reading in if is_allowed { readings.clone() } else { Vec::new() } {
                change(&mut reading);
                readings.extend((!readings.contains(&reading)).then_some(reading));
            }
        };
        vary(may_fuse, |reading| reading.fuses = true);
        vary(is_fast && uses(&|op, _| is_sum(op)), |reading| reading.device_adder = true);
        vary(uses(&|_, flags| flags.contains(Flags::NSZ)), |reading| reading.flips_zeros = true);
        vary(fp >= FpMode::Flush && terms.len() > 1, |reading| reading.flushes_results = true);
        vary(fp >= FpMode::Flush, |reading| reading.flushes_operands = true);
        vary(fp >= FpMode::Flush, |reading| reading.drops_signs = reading.flushes_operands);
        readings
    }
}

fn may_contract(flags: Flags, fp: FpMode) -> bool {
    fp >= FpMode::Fast || flags.contains(Flags::CONTRACT)
}

fn is_sum(op: Op) -> bool {
    op.is_float_addition() || op.is(Generic::FMulAdd) || op.reduces() == Some(Generic::FAdd)
}

pub fn application(instance: &Instance, id: TermId) -> Option<(Op, Flags, &[TermId])> {
    match &instance.terms[id].kind {
        TermKind::Apply { op, flags, operands, .. } => Some((*op, *flags, operands)),
        _ => None,
    }
}

pub fn variable_name(kind: &TermKind) -> Option<Name> {
    match kind {
        TermKind::Variable(name) | TermKind::ConstantVariable(name) | TermKind::UniformVariable(name) => Some(*name),
        _ => None,
    }
}

/// Marks the terms that `root` depends on.
pub fn reachable(instance: &Instance, root: TermId) -> Vec<bool> {
    let mut marks = vec![false; instance.terms.len()];
    marks[root] = true;
    for id in (0..=root).rev() {
        if let Some((.., operands)) = application(instance, id).filter(|_| marks[id]) {
            operands.iter().for_each(|&operand| marks[operand] = true);
        }
    }
    marks
}

/// The applications under `from` that its replacement `to` does not keep.
pub fn replaced_terms(instance: &Instance, from: TermId, to: TermId) -> Vec<TermId> {
    let (before, after) = (reachable(instance, from), reachable(instance, to));
    (0..=from).filter(|&id| before[id] && !after[id] && application(instance, id).is_some()).collect()
}

/// For each term, the machine that it runs on: one in its stated modes and otherwise in any, that makes any choice.
///
/// Operations of the replacement that leave a mode unstated may each meet another value of it. The replaced side
/// meets the same value as the first of them, so that an operation can be replaced by its intrinsic. All have
/// the same quirks, and the unconfirmed ones are variables.
pub fn machines(instance: &Instance, to: TermId, fuses: bool, arithmetic: Arithmetic) -> Vec<Machine> {
    let quirks = arithmetic.symbolic();
    let (first, is_new, mut has_reader) = (any_machine(), reachable(instance, to), false);
    let machine = |(term, is_new): (&Term, bool)| {
        let mut machine = first.clone();
        if let TermKind::Apply { op, modes, .. } = term.kind {
            let read = op.modes_read();
            let is_open = read.rounding && modes.rounding.is_none() || read.saturation && modes.saturation.is_none();
            if is_new && is_open && std::mem::replace(&mut has_reader, true) {
                machine = any_machine();
            }
            machine.set_modes(modes);
        }
        Machine { fuses, quirks, ..machine }
    };
    instance.terms.iter().zip(is_new).map(machine).collect()
}

fn any_machine() -> Machine {
    let [nearest, even, away, sense, clamps, symmetric] = [0; 6].map(|_| variable(1));
    let even = nearest & even;
    Machine {
        rounding: nearest.above(even).above(away & !even).above(sense),
        saturation: (symmetric & clamps).above(clamps),
        filler: Filler::Symbolic,
        ..Machine::new(0, 0)
    }
}

/// Any value that a variable can stand for. It may be poison, lane by lane, but is not `undef`.
pub fn any_value(kind: &TermKind, ty: Type) -> Result<Datum, Unknown> {
    if !ty.is_numeric() && !ty.is_pointer() {
        return Err(Unknown(format!("values of type {} have no model", ty.short())));
    }
    let lane = || Cell::defined(variable(if ty.is_pointer() { 64 } else { ty.lane_bits() }));
    let lanes = 0..ty.lane_count();
    let cells = match kind {
        TermKind::ConstantVariable(_) => std::iter::repeat_n(lane(), lanes.len()).collect(),
        _ => lanes.map(|_| lane().poison_if(variable(1))).collect(),
    };
    Ok(Datum { ty, cells })
}

/// A scalar in each of `lanes` lanes. Anything else stays as it is.
pub fn splat(datum: &Datum, lanes: u32) -> Datum {
    match datum.cells[..] {
        [cell] if !datum.ty.is_vector() && lanes > 0 => {
            Datum { ty: datum.ty.with_lanes(lanes), cells: std::iter::repeat_n(cell, lanes as usize).collect() }
        }
        _ => datum.clone(),
    }
}

/// Splats the uniform values among the operands of a lane-wise operation.
pub fn spread(op: Op, ty: Type, operands: impl Iterator<Item = Datum>) -> Vec<Datum> {
    let widens = |index, operand: &Datum| {
        let is_whole = op.moves_lanes() && operand.ty.bits() == ty.bits();
        op.is_lanewise() && !op.is_scalar_operand(index) && !is_whole
    };
    operands.enumerate().map(|(index, x)| if widens(index, &x) { splat(&x, ty.lanes) } else { x }).collect()
}

pub fn map_floats(datum: &Datum, change: impl Fn(Ieee) -> Word) -> Datum {
    let Some(format) = format_of(datum.ty) else { return datum.clone() };
    let cells = datum.cells.iter().map(|cell| Cell { bits: change(Ieee { format, bits: cell.bits }), ..*cell });
    Datum { ty: datum.ty, cells: cells.collect() }
}

pub fn flush(datum: &Datum, reading: Reading) -> Datum {
    let keeps_sign = Word::from_bool(!reading.drops_signs);
    map_floats(datum, |x| x.is_tiny().select((x.sign() & keeps_sign).above(x.magnitude().like(0)), x.bits))
}

impl<'a> Values<'a> {
    /// Evaluates every term, with the variables' values from `input`.
    pub fn new(
        instance: &'a Instance,
        machines: Vec<Machine>,
        mut input: impl FnMut(TermId) -> Result<Datum, Unknown>,
    ) -> Result<Values<'a>, Unknown> {
        let mut values = Values { instance, machines, data: Vec::new(), undefined: Vec::new() };
        for (id, term) in instance.terms.iter().enumerate() {
            let (datum, undefined) = match &term.kind {
                TermKind::Apply { op, flags, operands, .. } => {
                    let operands = operands.iter().map(|&operand| values[operand].clone()).collect();
                    values.apply(id, *op, *flags, operands)?
                }
                TermKind::Literal(constant) => {
                    let unknown = || Unknown(format!("constants of type {} have no model", term.ty.short()));
                    (Datum::from_constant(constant, &mut values.machines[id]).ok_or_else(unknown)?, Word::FALSE)
                }
                _ => (input(id)?, Word::FALSE),
            };
            values.data.push(datum);
            values.undefined.push(undefined);
        }
        Ok(values)
    }

    pub fn undefined(&self, id: TermId) -> Word {
        self.undefined[id]
    }

    /// Runs `op` in place of term `id`, on that term's machine.
    fn apply(&mut self, id: TermId, op: Op, flags: Flags, operands: Vec<Datum>) -> Result<(Datum, Word), Unknown> {
        let term = &self.instance.terms[id];
        let mut machine = self.machines[id].clone();
        if let TermKind::Apply { operands, .. } = &term.kind {
            machine.undefined = operands.iter().map(|&operand| self.undefined[operand]).fold(Word::FALSE, Word::or);
        }
        let operands = spread(op, term.ty, operands.into_iter());
        match op.evaluate(&mut machine, flags, term.ty, &operands.iter().collect::<Vec<_>>()) {
            Ok(datum) => Ok((datum, machine.undefined)),
            Err(Fault::Undefined) => {
                Ok((splat(&Datum::from_bits(term.ty.lane_type(), [0]), term.ty.lanes), Word::TRUE))
            }
            Err(Fault::Unknown) => Err(Unknown(format!("the meaning of `{op}` is not known as it is used here"))),
        }
    }

    /// The same values, but with the `replaced` terms computed under a reading.
    pub fn reread(&self, replaced: &[TermId], reading: Reading, fp: FpMode) -> Result<Values<'a>, Unknown> {
        let mut values = self.clone();
        for &id in replaced {
            let Some((op, flags, operands)) = application(self.instance, id) else { continue };
            let (op, operands) = match values.contraction(id, fp).filter(|_| reading.fuses) {
                Some(fused) => fused,
                None => (op, operands.iter().map(|&operand| values[operand].clone()).collect()),
            };
            // A lane move or a select carries bits, which need not be a number at all.
            let computes = !carries_bits(op);
            let flushed = |is_on: bool, datum: Datum| if is_on && computes { flush(&datum, reading) } else { datum };
            let operands = operands.into_iter().map(|operand| flushed(reading.flushes_operands, operand)).collect();
            let ty = self.instance.terms[id].ty;
            values.machines[id].fuses = reading.fuses;
            values.machines[id].device = reading.device_adder && is_sum(op) && ty.lane_type() == Type::F32;
            let (mut datum, undefined) = values.apply(id, op, flags - Flags::NSZ, operands)?;
            if reading.flips_zeros && flags.contains(Flags::NSZ) {
                datum = map_floats(&datum, |x| x.with_sign(x.sign() ^ x.is_zero()).bits);
            }
            (values.data[id], values.undefined[id]) = (flushed(reading.flushes_results, datum), undefined);
        }
        Ok(values)
    }

    /// A sum with a product in it, as one `fma`, where contraction is allowed.
    fn contraction(&self, id: TermId, fp: FpMode) -> Option<(Op, Vec<Datum>)> {
        let pair = |id: TermId, is_wanted: fn(Op) -> bool| match application(self.instance, id)? {
            (op, flags, &[a, b]) if is_wanted(op) && may_contract(flags, fp) => Some((op, a, b)),
            _ => None,
        };
        let (sum, first, second) = pair(id, Op::is_float_addition)?;
        let value = |id: TermId, is_second: bool| match is_second && sum.is(Generic::FSub) {
            true => map_floats(&self[id], |x| x.negated().bits),
            false => self[id].clone(),
        };
        let fused = |product, addend, is_second: bool| {
            let (_, a, b) = pair(product, |op| op.is(Generic::FMul))?;
            Some(vec![value(a, is_second), self[b].clone(), value(addend, !is_second)])
        };
        Some((Generic::Fma.into(), fused(first, second, false).or_else(|| fused(second, first, true))?))
    }
}

/// Whether the result is made of the operands' own bits.
pub fn carries_bits(op: Op) -> bool {
    op.moves_lanes() || matches!(op.generic(), Some(Generic::Select | Generic::Freeze))
}

impl std::ops::Index<TermId> for Values<'_> {
    type Output = Datum;

    fn index(&self, id: TermId) -> &Datum {
        &self.data[id]
    }
}
