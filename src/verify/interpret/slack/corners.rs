//! Evaluates an operation at the ends of its operands' ranges, and tells where that is not enough.

use super::range::{Ends, hull, is_nan, overlap, rank};
use super::shape::{Class, Shape};
use super::{Lane, Slack, Slacks};
use crate::ir::{Flags, Float, Type};
use crate::ops::domain::float::{from_f64, to_f64};
use crate::ops::{self, Cell, Datum, format_of};
use crate::verify::interpret::program::Compute;
use smallvec::SmallVec;

/// The operands of one execution of an operation.
pub(super) struct Lanes<'a> {
    pub shape: &'a Shape,
    pub operands: &'a [&'a Datum],
    pub slacks: &'a [Slacks],
}

impl Lanes<'_> {
    /// The ranges that a lane of the result is computed from.
    pub fn ranges(&self, lane: usize) -> impl Iterator<Item = (Type, Ends)> {
        (0..self.operands.len()).flat_map(move |operand| {
            let range = move |at: usize| {
                (
                    self.shape.operands[operand],
                    Lane { cell: self.operands[operand].cells[at], slack: self.slacks[operand][at] }.ends(),
                )
            };
            self.shape.sources(operand, lane).map(range)
        })
    }

    pub fn spans_zero(&self, operand: usize, lane: usize) -> bool {
        let range = self.ranges(lane).nth(operand).and_then(|(ty, range)| format_of(ty).zip(range));
        range.is_some_and(|(float, (low, high))| rank(float, low) < 0 && rank(float, high) >= 0)
    }

    /// Evaluates at each combination of the loose operands' ends, and extends `ranges` by the results.
    pub fn take_corners(&self, compute: &Compute, arithmetic: &ops::Machine, ranges: &mut [Ends]) {
        let is_loose = |operand: &usize| self.slacks[*operand].iter().any(|&slack| slack != Slack::Exact);
        let loose: SmallVec<[usize; 3]> = (0..self.operands.len()).filter(is_loose).collect();
        if loose.is_empty() || self.shape.regroups() {
            return;
        }
        if self.shape.class == Class::Irregular {
            // Erratic lanes are found one by one where the operation has lanes.
            if !compute.op.is_lanewise() {
                ranges.fill(None);
            }
            return;
        }
        let mut operands: SmallVec<[Datum; 3]> = self.operands.iter().map(|&operand| operand.clone()).collect();
        for corner in 0..1u32 << loose.len() {
            for (bit, &operand) in loose.iter().enumerate() {
                for (cell, slack) in operands[operand].cells.iter_mut().zip(&self.slacks[operand]) {
                    match *slack {
                        Slack::Exact => {}
                        Slack::Within(low, high) => {
                            cell.bits = cell.bits.like(if corner >> bit & 1 == 0 { low } else { high } as i64)
                        }
                        Slack::Any => *cell = Cell::poison(cell.bits.width()),
                    }
                }
            }
            let borrowed: SmallVec<[&Datum; 3]> = operands.iter().collect();
            let Ok(result) = compute.op.evaluate(&mut arithmetic.clone(), compute.flags, compute.ty, &borrowed) else {
                return ranges.fill(None);
            };
            for (range, cell) in ranges.iter_mut().zip(&result.cells) {
                *range = range.filter(|_| !cell.is_poison()).and_then(|range| hull(self.shape.ty, range, cell.value()));
            }
        }
    }

    /// Whether a lane could take values that its corners do not show.
    pub fn is_erratic(&self, lane: usize) -> bool {
        let shape = self.shape;
        if shape.class == Class::Move || (shape.class == Class::Irregular && !shape.ty.is_numeric()) {
            return false;
        }
        let range = |operand: usize| self.ranges(lane).nth(operand).and_then(|(_, range)| range);
        let float = shape.operands.first().copied().and_then(format_of);
        let has_nan = |operand| float.zip(range(operand)).is_some_and(|(float, (low, _))| is_nan(float, low));
        let is_loose = |operand: usize| shape.sources(operand, lane).any(|at| self.slacks[operand][at] != Slack::Exact);
        let is_zero_times_infinity = |zero, other| {
            let is_infinite =
                |(float, (low, high))| to_f64(float, low).is_infinite() || to_f64(float, high).is_infinite();
            self.spans_zero(zero, lane) && float.zip(range(other)).is_some_and(is_infinite)
        };
        let is_any = |operand: usize| shape.sources(operand, lane).any(|at| self.slacks[operand][at] == Slack::Any);
        (0..self.operands.len()).any(is_any)
            || match (shape.class, shape.name) {
                (Class::Cast, _) => !shape.ty.is_float() && (has_nan(0) || self.spans_zero(0, lane)),
                // The bits of a NaN are not defined.
                (Class::Regroup, _) => is_loose(0) || (0..shape.sources(0, lane).len()).any(has_nan),
                (Class::Irregular, _) => (0..self.operands.len()).any(is_loose),
                (Class::Product | Class::MultiplyAdd, _)
                    if is_zero_times_infinity(0, 1) || is_zero_times_infinity(1, 0) =>
                {
                    true
                }
                (Class::Quotient, _) => self.spans_zero(1, lane),
                (Class::Compare, _) => (is_loose(0) || is_loose(1)) && overlap(shape.operands[0], range(0), range(1)),
                (_, "copysign") => has_nan(1),
                _ => false,
            }
    }

    /// Multiplies the ranges in turn. A product that is subnormal before it is rounded may be flushed.
    pub fn product(&self, lane: usize, float: Float, flushes: bool) -> Ends {
        let (ty, least_normal) = (self.shape.ty.lane_type(), to_f64(float, 1 << float.fraction_bits()));
        let mut factors = self.ranges(lane).map(|(_, range)| range);
        let first = factors.next()??;
        factors.try_fold(first, |so_far, factor| {
            let [left, right] = [so_far, factor?].map(|(low, high)| [low, high].map(|end| to_f64(float, end)));
            let is_zero_times_infinity = |[low, high]: [f64; 2], other: [f64; 2]| {
                low <= 0.0 && high >= 0.0 && other.iter().any(|end| end.is_infinite())
            };
            (!is_zero_times_infinity(left, right) && !is_zero_times_infinity(right, left)).then_some(())?;
            let corners = [left[0] * right[0], left[0] * right[1], left[1] * right[0], left[1] * right[1]];
            let ends = corners.map(|corner| from_f64(float, corner));
            let flushed = corners.iter().any(|corner| flushes && corner.abs() < least_normal).then_some(0);
            ends.into_iter().chain(flushed).try_fold((ends[0], ends[0]), |range, end| hull(ty, range, end))
        })
    }

    /// Extends the range of an unfused `llvm.fmuladd` by that of a fused one, and of one whose product `flushes`.
    pub fn with_fused(&self, lane: usize, mut range: (u64, u64), flushes: bool) -> Ends {
        let (ty, op) = (self.shape.ty.lane_type(), self.shape.op);
        let operands = self.ranges(lane).map(|(_, range)| range).collect::<Option<SmallVec<[_; 3]>>>()?;
        let ends = |operand: usize| {
            [operands[operand].0, operands[operand].1]
                .into_iter()
                .take(1 + usize::from(operands[operand].0 != operands[operand].1))
        };
        for (a, b, c) in ends(0).flat_map(|a| ends(1).flat_map(move |b| ends(2).map(move |c| (a, b, c)))) {
            let float = format_of(ty)?;
            if flushes && (to_f64(float, a) * to_f64(float, b)).abs() <= to_f64(float, 1 << float.fraction_bits()) {
                range = hull(ty, range, c)?;
            }
            let [a, b, c] = [a, b, c].map(|bits| Datum::from_bits(ty, [bits]));
            let mut fusing = ops::Machine { fuses: true, ..ops::Machine::new(0, 0) };
            range =
                hull(ty, range, op.evaluate(&mut fusing, Flags::empty(), ty, &[&a, &b, &c]).ok()?.cells[0].value())?;
        }
        Some(range)
    }
}
