//! Finds the instructions that no selection rule reaches.
//!
//! Each rule's intrinsics are run with other `conf` words, shuffle modes and sign flags. Where the result is that of
//! another lane-wise operation on the same operands, the changed rule selects that operation. Samples decide this, so
//! such a rule is proven before it is written.

use super::dag::Dag;
use super::instructions::Selection;
use crate::cost::Model;
use crate::ir::{Constant, Type};
use crate::ops::{Datum, Machine, Op};
use crate::rules::language::{TermId, TermKind};
use crate::verify::prove::Sampler;

/// Shuffle modes and flags lie below this.
const SMALL_SETTINGS: u64 = 64;
/// The bits of a `conf` word that hold signs, negations and the accumulator's shift. Up to three are changed at once.
const CONF_BITS: std::ops::Range<u32> = 8..15;
const SAMPLES: usize = 3;

pub fn variants(model: &Model, template: &Selection) -> Vec<Selection> {
    let Selection { dag, left, right } = template;
    let types: Vec<Type> = dag.operands(*left).iter().map(|&operand| dag[operand].ty).collect();
    let is_sibling = |op: &Op| {
        op.is_lanewise()
            && !op.may_trap()
            && Some(*op) != dag.op(*left)
            && Some(op.modes_read()) == dag.op(*left).map(Op::modes_read)
            && op.result_type(&types, Some(dag[*left].ty)).is_ok()
    };
    let inputs = inputs(dag);
    let mut siblings: Vec<(Op, Option<Vec<Datum>>)> = Vec::new();
    for op in Op::all().filter(is_sibling) {
        siblings.push((op, run(model, &with_op(dag, *left, op), *left, &inputs)));
    }
    let own = run(model, dag, *left, &inputs);
    siblings.retain(|(_, results)| results.is_some() && *results != own);

    let mut found = Vec::new();
    for (call, index, setting) in settings(dag, *right) {
        for other in neighbours(setting).filter(|_| !siblings.is_empty()) {
            let mut changed = dag.clone();
            let replaced = with_setting(&mut changed, *right, call, index, other);
            let results = run(model, &changed, replaced, &inputs);
            if let Some(&(op, _)) = siblings.iter().find(|(_, wanted)| *wanted == results) {
                found.push(Selection { dag: with_op(&changed, *left, op), left: *left, right: replaced });
            }
        }
    }
    found
}

/// The constant `i32` operands of the intrinsics below a term: the call, the operand's index and its value.
fn settings(dag: &Dag, root: TermId) -> Vec<(TermId, usize, u64)> {
    let mut found = Vec::new();
    for call in dag.cone(&[root], |_| false) {
        if dag.op(call).is_some_and(Op::is_device_intrinsic) {
            let operands = dag.operands(call).iter().enumerate().filter(|&(_, &each)| dag[each].ty == Type::I32);
            found.extend(operands.filter_map(|(index, &operand)| Some((call, index, dag.bits(operand)?))));
        }
    }
    found
}

fn neighbours(setting: u64) -> impl Iterator<Item = u64> {
    let flips = (1..1_u64 << CONF_BITS.len()).filter(|flip| flip.count_ones() <= 3);
    (0..SMALL_SETTINGS).chain(flips.map(move |flip| setting ^ flip << CONF_BITS.start))
}

fn with_op(dag: &Dag, term: TermId, other: Op) -> Dag {
    let mut changed = dag.clone();
    if let TermKind::Apply { op, .. } = &mut changed.terms[term].kind {
        *op = other;
    }
    changed
}

/// Adds a copy of `root` in which one operand of `call` has another value.
fn with_setting(dag: &mut Dag, root: TermId, call: TermId, index: usize, value: u64) -> TermId {
    let (before, mut kind) = (dag.clone(), dag[call].kind.clone());
    if let TermKind::Apply { operands, .. } = &mut kind {
        operands[index] = dag.literal(Type::I32, value);
    }
    let changed = dag.add(kind, before[call].ty);
    dag.import(&before, root, &mut [(call, changed)].into_iter().collect())
}

/// For each sample, a value for each variable.
fn inputs(dag: &Dag) -> Vec<Vec<(TermId, Constant)>> {
    let mut samples = vec![Vec::new(); SAMPLES];
    for term in (0..dag.terms.len()).filter(|&term| dag.is_variable(term)) {
        let ty = dag[term].ty;
        let mut sampler = Sampler::new(vec![ty.lane_type(); term + 1], Vec::new());
        for (number, sample) in (0..).zip(&mut samples) {
            let lanes = (0..ty.lane_count()).map(|_| sampler.draw()[term].known().unwrap_or(0));
            let value = match dag.is_uniform_variable(term) {
                // Shifts by more than a lane's width have no meaning.
                true => Some(Constant::splat(ty, 3 * number)),
                false => Datum::from_bits(ty, lanes).to_constant(),
            };
            sample.extend(value.map(|value| (term, value)));
        }
    }
    samples
}

/// The value of a term on each sample.
fn run(model: &Model, dag: &Dag, root: TermId, inputs: &[Vec<(TermId, Constant)>]) -> Option<Vec<Datum>> {
    let on_sample = |sample: &Vec<(TermId, Constant)>| {
        let mut values: Vec<Option<Datum>> = vec![None; dag.terms.len()];
        for term in dag.cone(&[root], |_| false) {
            let mut machine = Machine { quirks: model.arithmetic.assuming(0), ..Machine::new(0, 1) };
            values[term] = Some(match &dag[term].kind {
                TermKind::Literal(constant) => Datum::from_constant(constant, &mut machine)?,
                TermKind::Apply { op, flags, operands, .. } => {
                    let lanes = if op.is_lanewise() { dag[term].ty.lanes } else { 0 };
                    let operand = |(index, &each): (usize, &TermId)| {
                        Some(splat(values[each].as_ref()?, if op.is_scalar_operand(index) { 0 } else { lanes }))
                    };
                    let operands: Vec<Datum> = operands.iter().enumerate().map(operand).collect::<Option<_>>()?;
                    op.evaluate(&mut machine, *flags, dag[term].ty, &operands.iter().collect::<Vec<_>>()).ok()?
                }
                _ => Datum::from_constant(&sample.iter().find(|(variable, _)| *variable == term)?.1, &mut machine)?,
            });
        }
        values[root].take()
    };
    inputs.iter().map(on_sample).collect()
}

fn splat(value: &Datum, lanes: u32) -> Datum {
    match value.cells[..] {
        [cell] if lanes > 0 => Datum { ty: value.ty.with_lanes(lanes), cells: (0..lanes).map(|_| cell).collect() },
        _ => value.clone(),
    }
}
