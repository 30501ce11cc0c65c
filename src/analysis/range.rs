//! Interval arithmetic on integers.

use crate::ir::Type;
use crate::ops::{Generic, ICmp};
use std::cmp::Ordering;

/// Bounds on every lane of an integer value that is not poison, read as signed. True is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const TRUE: Range = Range::exactly(-1);

    pub const fn exactly(value: i64) -> Range {
        Range { min: value, max: value }
    }

    pub fn full(ty: Type) -> Range {
        let spare = if ty.is_numeric() { 64 - ty.lane_bits() } else { 0 };
        Range { min: i64::MIN >> spare, max: i64::MAX >> spare }
    }

    /// Whether a signed integer of this width holds every value.
    pub fn fits(self, bits: u32) -> bool {
        let full = Range::full(Type::int(bits));
        full.min <= self.min && self.max <= full.max
    }

    /// Each end moved into another range.
    pub fn clamped(self, bounds: Range) -> Range {
        Range { min: self.min.clamp(bounds.min, bounds.max), max: self.max.clamp(bounds.min, bounds.max) }
    }

    pub fn hull(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The range of an operation on operands of `bits` bits, before any wrapping.
    pub fn of(generic: Generic, operands: &[Range], bits: u32) -> Option<Range> {
        let unsigned_max = (bits < 64).then(|| (1 << bits) - 1);
        let corners = |a: Range, b: Range, apply: fn(i64, i64) -> Option<i64>| {
            let values = [apply(a.min, b.min)?, apply(a.min, b.max)?, apply(a.max, b.min)?, apply(a.max, b.max)?];
            values.map(Range::exactly).into_iter().reduce(Range::hull)
        };
        let is_shift = |amount: Range| amount.min >= 0 && amount.max < i64::from(bits.min(63));
        let up_to = |max: i64| Some(Range { min: 0, max });
        match (generic, operands) {
            (Generic::SExt | Generic::Trunc, &[a]) => Some(a),
            (Generic::ZExt, &[a]) if a.min >= 0 => Some(a),
            (Generic::ZExt, _) => up_to(unsigned_max?),
            (Generic::Ctlz | Generic::Cttz | Generic::Ctpop, _) => up_to(bits.into()),
            (Generic::Add, &[a, b]) => corners(a, b, i64::checked_add),
            (Generic::Sub, &[a, b]) => corners(a, b, i64::checked_sub),
            (Generic::Mul, &[a, b]) => corners(a, b, i64::checked_mul),
            (Generic::Shl, &[a, b]) if is_shift(b) => corners(a, b, |a, b| a.checked_mul(1 << b)),
            (Generic::AShr | Generic::LShr, &[a, b]) if is_shift(b) && (a.min >= 0 || generic == Generic::AShr) => {
                corners(a, b, |a, b| Some(a >> b))
            }
            (Generic::LShr, &[_, b]) if is_shift(b) => up_to(unsigned_max? >> b.min),
            (Generic::UDiv, &[a, b]) if a.min >= 0 && b.min > 0 => corners(a, b, i64::checked_div),
            (Generic::URem, &[_, b]) if b.min > 0 => up_to(b.max - 1),
            (Generic::Abs, &[a, ..]) => up_to(a.min.checked_abs()?.max(a.max)),
            (Generic::UMax, &[a, b]) if a.min >= 0 && b.min >= 0 => corners(a, b, |a, b| Some(a.max(b))),
            (Generic::UMin, &[a, b]) if a.min >= 0 && b.min >= 0 => corners(a, b, |a, b| Some(a.min(b))),
            (Generic::And | Generic::UMin, &[a, b]) if a.min >= 0 || b.min >= 0 => {
                up_to([a, b].iter().filter(|side| side.min >= 0).map(|side| side.max).min()?)
            }
            (Generic::And, &[Range::TRUE, other] | &[other, Range::TRUE]) => Some(other),
            (Generic::Or, &[Range::TRUE, _] | &[_, Range::TRUE]) => Some(Range::TRUE),
            (Generic::Or | Generic::Xor, &[a, b]) if a.min >= 0 && b.min >= 0 => {
                up_to(((a.max.max(b.max) as u64 + 1).next_power_of_two() - 1) as i64)
            }
            (Generic::SMax, &[a, b]) => corners(a, b, |a, b| Some(a.max(b))),
            (Generic::SMin, &[a, b]) => corners(a, b, |a, b| Some(a.min(b))),
            (Generic::Select, &[_, a, b]) => Some(a.hull(b)),
            (Generic::ICmp(predicate), &[a, b]) => {
                Range::compare(predicate, a, b).map(|holds| Range::exactly(-i64::from(holds)))
            }
            _ => None,
        }
    }

    /// The answer of a comparison, if it is the same for all values.
    fn compare(predicate: ICmp, a: Range, b: Range) -> Option<bool> {
        // Unsigned order is the signed one within each half of the range.
        if predicate.is_unsigned() && (a.min < 0 || b.min < 0) && (a.max >= 0 || b.max >= 0) {
            return None;
        }
        let possible = [
            (Ordering::Less, a.min < b.max),
            (Ordering::Equal, a.min <= b.max && b.min <= a.max),
            (Ordering::Greater, a.max > b.min),
        ];
        let mut answers =
            possible.iter().filter(|(_, is_possible)| *is_possible).map(|&(order, _)| predicate.accepts(order));
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }
}
