//! Splits a loop's range where a comparison of its index changes its answer.
//!
//! ```text
//! for i < n { y[i] = x[max(i - 1, 0)] }    =>    y[0] = x[0];  for i in 1..n { y[i] = x[i - 1] }
//! ```
//!
//! The comparison is `step * i + offset + w` against `bound`, where `w` comes from short inner loops. Its answer
//! changes only where the left side passes a *critical value*: the bound, the number after it, or zero if it is
//! unsigned. Between those it is known, and replaced by a constant. The few trips for which it depends on `w` are
//! written out unchanged.
//!
//! The trips run in their old order. The answers are right if no sum wraps, so a guard tests that the offset, the bound
//! and the trip count are small. What the input may never branch on is frozen first.

use super::{MAX_TRIPS, Target};
use crate::graph::{Affine, Code, Copier, Graph, GraphBuilder, Id, Kind, Range, Trip, VarSource};
use crate::ir::{Constant, Type};
use crate::ops::{Generic, ICmp};

/// The most trips in a row that are written out.
const MAX_WRITTEN_OUT: i64 = 3;
/// With this, and all other numbers within [`MAX_TRIPS`], sums fit 32 bits.
const MAX_STEP: i64 = 32;

/// `step * index + offset + w <predicate> bound`, with `w` in `spread`.
struct Comparison {
    /// An `icmp`, or an extreme that takes its first operand where the comparison holds.
    node: Id,
    predicate: ICmp,
    ty: Type,
    step: i64,
    offset: Affine,
    spread: Range,
    bound: Affine,
}

/// The trips up to `end`, and the comparison's answer on them if it is known.
struct Piece {
    end: Affine,
    answer: Option<bool>,
}

pub(super) fn split(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    target.nodes(graph).into_iter().find_map(|id| {
        let trips = graph.polynomials().affine_of(target.trips, graph.ty(target.trips).bits());
        let mut comparison = Comparison::of(graph, target, id)?;
        comparison.offset = frozen(graph, &comparison.offset, &trips);
        comparison.bound = frozen(graph, &comparison.bound, &trips);
        let pieces = comparison.pieces(&trips)?;
        let is_at_border = |piece: &Piece| piece.end.terms.is_empty() || piece.end.terms == trips.terms;
        let small = comparison.is_small(graph, target);
        if pieces.iter().all(is_at_border) {
            split_at_borders(graph, target, code, &comparison, &pieces, small)
        } else if target.is_root && pieces.iter().all(|piece| piece.answer.is_some()) {
            target.guarded(graph, code, small, |graph, code| split_anywhere(graph, target, code, &comparison, &pieces))
        } else {
            None
        }
    })
}

fn is_index(graph: &Graph, class: Id) -> bool {
    matches!(graph.node(class).kind, Kind::Var(var) if graph.var(var).source == VarSource::Index)
}

impl Comparison {
    fn of(graph: &Graph, target: &Target, id: Id) -> Option<Comparison> {
        let node = graph.node(id);
        let predicate = match node.generic()? {
            Generic::ICmp(predicate) => predicate,
            Generic::SMin => ICmp::Slt,
            Generic::SMax => ICmp::Sgt,
            Generic::UMin => ICmp::Ult,
            Generic::UMax => ICmp::Ugt,
            _ => return None,
        };
        let ty = graph.ty(node.children[0]);
        if ![Type::I32, Type::I64].contains(&ty) || ty.bits() < graph.ty(target.trips).bits() {
            return None;
        }
        let [left, right] = [0, 1].map(|side| graph.polynomials().affine_of(node.children[side], ty.bits()));
        let is_fixed = |side: &Affine| side.atoms().all(|atom| target.is_invariant(graph, atom));
        let (moving, bound, predicate) = match (is_fixed(&left), is_fixed(&right)) {
            (false, true) => (left, right, predicate),
            (true, false) => (right, left, predicate.swapped()),
            _ => return None,
        };
        let step = moving.coefficient(target.info.index).as_constant()?;
        let rest = moving.substituted(target.info.index, &Affine::default());
        let (offset, inner): (Vec<_>, Vec<_>) = rest
            .terms
            .into_iter()
            .partition(|(monomial, _)| monomial.iter().all(|&atom| target.is_invariant(graph, atom)));
        let inner = Affine { terms: inner, constant: 0 };
        let spread = graph.polynomials().interval(&inner)?;
        let offset = Affine { terms: offset, constant: rest.constant };
        let is_small = |value: i64| value.unsigned_abs() <= MAX_TRIPS as u64;
        let is_usable = step != 0
            && step.unsigned_abs() <= MAX_STEP as u64
            && inner.atoms().all(|atom| is_index(graph, atom))
            && [spread.min, spread.max, offset.constant, bound.constant].into_iter().all(is_small);
        is_usable.then_some(Comparison { node: id, predicate, ty, step, offset, spread, bound })
    }

    /// Whether the loop's numbers are so small that nothing wraps, and an unsigned bound has the sign that it is taken
    /// to have.
    fn is_small(&self, graph: &mut GraphBuilder, target: &Target) -> Id {
        let mut all = target.has_trips(graph, 1, MAX_TRIPS);
        let least_bound = if self.predicate.is_unsigned() { 0 } else { -MAX_TRIPS };
        for (affine, least) in [(&self.offset, -MAX_TRIPS), (&self.bound, least_bound)] {
            if affine.as_constant().is_none() {
                let above_least = graph.evaluate(self.ty, &affine.shifted(-least));
                let fits = graph.op_with(ICmp::Ule, above_least, MAX_TRIPS - least);
                all = graph.op(Generic::And, &[all, fits]);
            }
        }
        all
    }

    /// The critical values in rising order, and the answers below the first, between them and from the last on.
    fn zones(&self) -> (Vec<Affine>, Vec<bool>) {
        use std::cmp::Ordering::*;
        let [below, equal, above] = [Less, Equal, Greater].map(|ordering| self.predicate.accepts(ordering));
        let (mut critical, mut answers) = if below == above {
            (vec![self.bound.clone(), self.bound.shifted(1)], vec![below, equal, above])
        } else {
            (vec![self.bound.shifted((equal == below).into())], vec![below, above])
        };
        // Read as unsigned, the negative numbers come after the others.
        if self.predicate.is_unsigned() && self.bound.as_constant().is_some_and(|bound| bound < 0) {
            critical.push(Affine::default());
            answers.push(below);
        } else if self.predicate.is_unsigned() {
            critical.insert(0, Affine::default());
            answers.insert(0, above);
        }
        (critical, answers)
    }

    /// The pieces that cover the trips, without those that are known to be empty.
    fn pieces(&self, trips: &Affine) -> Option<Vec<Piece>> {
        let (critical, mut answers) = self.zones();
        // For each critical value, the first trip that may have passed it and the first that has.
        let mut crossings = Vec::new();
        for value in critical {
            let ahead = value.minus(&self.offset);
            let (least, most) = (ahead.shifted(-self.spread.max), ahead.shifted(-self.spread.min));
            let ends = if self.step > 0 { [least, most] } else { [most, least].map(|end| end.scaled(-1).shifted(1)) };
            crossings.push([rounded_up(&ends[0], self.step.abs())?, rounded_up(&ends[1], self.step.abs())?]);
        }
        if self.step < 0 {
            crossings.reverse();
            answers.reverse();
        }
        let mut ends: Vec<(Affine, Option<bool>)> = Vec::new();
        for ([may_have, has], &answer) in crossings.into_iter().zip(&answers) {
            ends.extend([(may_have, Some(answer)), (has, None)]);
        }
        ends.push((trips.clone(), answers.last().copied()));
        let mut pieces: Vec<Piece> = Vec::new();
        for (end, answer) in ends {
            let is_past_last = end.minus(trips).as_constant().is_some_and(|beyond| beyond >= 0);
            let end = if is_past_last { trips.clone() } else { end };
            let start = pieces.last().map_or(Affine::default(), |piece| piece.end.clone());
            if end.minus(&start).as_constant().is_none_or(|count| count > 0) {
                pieces.push(Piece { end, answer });
            }
        }
        pieces.iter().any(|piece| piece.answer.is_some()).then_some(pieces)
    }

    fn copier(&self, graph: &mut GraphBuilder, target: &Target, answer: Option<bool>) -> Copier {
        let mut copier = target.copier(graph);
        match answer {
            Some(holds) if graph.ty(self.node) == Type::I1 => {
                copier.replace(self.node, graph.int(Type::I1, holds.into()))
            }
            Some(holds) => copier.redirect(self.node, graph.node(self.node).children[usize::from(!holds)]),
            None => {}
        }
        copier
    }
}

/// A polynomial that wraps cannot be divided, so that is `None` unless the dividend is constant or the divisor is 1.
fn rounded_up(dividend: &Affine, divisor: i64) -> Option<Affine> {
    if divisor == 1 {
        return Some(dividend.clone());
    }
    Some(Affine::constant(-(-dividend.as_constant()?).div_euclid(divisor)))
}

/// For pieces that end a constant number of trips from either end of the loop. The guard tests that none is empty, so
/// their bounds stay plain, and so does the nest around them.
fn split_at_borders(
    graph: &mut GraphBuilder,
    target: &Target,
    code: &mut Code,
    comparison: &Comparison,
    pieces: &[Piece],
    mut applies: Id,
) -> Option<Vec<Id>> {
    let ty = graph.ty(target.trips);
    let starts = || [Affine::default()].into_iter().chain(pieces.iter().map(|piece| piece.end.clone()));
    for (start, piece) in starts().zip(pieces) {
        let count = piece.end.minus(&start);
        if piece.answer.is_none() && count.as_constant().is_none_or(|count| count > MAX_WRITTEN_OUT) {
            return None;
        }
        // A count that falls as the loop grows is no border.
        if count.as_constant().is_none() && piece.end.terms.is_empty() {
            return None;
        }
        let count = graph.evaluate(ty, &count);
        let is_filled = graph.op_with(ICmp::Sgt, count, 0);
        applies = graph.op(Generic::And, &[applies, is_filled]);
    }
    target.guarded(graph, code, applies, |graph, code| {
        let mut values = target.inits.clone();
        for (number, (start, piece)) in starts().zip(pieces).enumerate() {
            let wanted = |trip: &Trip| if number + 1 == pieces.len() { trip.lasts.clone() } else { trip.nexts.clone() };
            let count = piece.end.minus(&start);
            if let Some(count) = count.as_constant().filter(|&count| count == 1 || piece.answer.is_none()) {
                let mut trip = Trip { nexts: values, lasts: Vec::new() };
                for offset in 0..count {
                    let copier = comparison.copier(graph, target, piece.answer);
                    let index = graph.evaluate(ty, &start.shifted(offset));
                    trip = target.trip(graph, copier, code, index, &trip.nexts);
                }
                values = wanted(&trip);
                continue;
            }
            let copier = comparison.copier(graph, target, piece.answer);
            let (first, count) = (graph.evaluate(ty, &start), graph.evaluate(ty, &count));
            values =
                code.repeat(graph, &target.info, (count, Some(MAX_TRIPS)), &values, |graph, body, index, carried| {
                    let index = graph.op(Generic::Add, &[index, first]);
                    let trip = target.trip(graph, copier, body, index, carried);
                    Trip { lasts: wanted(&trip), nexts: trip.nexts }
                });
        }
        values
    })
}

/// For pieces whose ends may lie anywhere. Each is clamped to the trips that are left, and runs if it has any.
fn split_anywhere(
    graph: &mut GraphBuilder,
    target: &Target,
    code: &mut Code,
    comparison: &Comparison,
    pieces: &[Piece],
) -> Vec<Id> {
    let ty = graph.ty(target.trips);
    let mut first = graph.int(ty, 0);
    // The carried values, and then the outputs. Some piece runs, and replaces these zeros.
    let mut values = target.inits.clone();
    values.extend(target.lasts.iter().map(|&last| graph.literal(Constant::zero(graph.ty(last)))));
    for piece in pieces {
        let end = graph.evaluate(ty, &piece.end);
        let end = graph.op(Generic::SMax, &[end, first]);
        let end = graph.op(Generic::SMin, &[end, target.trips]);
        let count = graph.op(Generic::Sub, &[end, first]);
        let copier = comparison.copier(graph, target, piece.answer);
        let mut running = code.arm(graph, 1.0);
        let inits = &values[..target.inits.len()];
        let results =
            running.repeat(graph, &target.info, (count, Some(MAX_TRIPS)), inits, |graph, body, index, carried| {
                let index = graph.op(Generic::Add, &[index, first]);
                let Trip { nexts, lasts } = target.trip(graph, copier, body, index, carried);
                Trip { lasts: [&nexts[..], &lasts].concat(), nexts }
            });
        let skipped = code.arm(graph, 0.0);
        let is_filled = graph.op_with(ICmp::Ne, count, 0);
        values = code.branch(graph, is_filled, None, [(running, results), (skipped, values)]);
        first = end;
    }
    values.split_off(target.inits.len())
}

/// The input branches on its trip count, so the atoms of that are not poison.
pub(super) fn frozen(graph: &mut GraphBuilder, affine: &Affine, trips: &Affine) -> Affine {
    let mut result = Affine::constant(affine.constant);
    for (monomial, coefficient) in &affine.terms {
        let mut term = Affine::constant(*coefficient);
        for &atom in monomial {
            let is_safe = trips.atoms().any(|known| known == atom) || is_index(graph, atom);
            term = term.times(&Affine::atom(if is_safe { atom } else { graph.op(Generic::Freeze, &[atom]) }));
        }
        result = result.plus(&term);
    }
    result
}
