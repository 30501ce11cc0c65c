//! How far a correct translation may be from a computed value.
//!
//! Fast-math flags, `--fp` modes and functions such as `exp` allow many results. So each lane can carry the range of
//! them, and an operation maps ranges to ranges: it is evaluated at every combination of its operands' ends, and the
//! hull of the results is widened by whatever error it may add. Rounding is monotonic, so for the operations that are
//! monotonic in each operand the hull is exact, and none needs a second definition. Any other operation on a range
//! may give anything. Only values that depend on a loose operation are loose.

mod corners;
mod error;
mod range;
mod shape;

pub use range::is_nan;
pub use shape::Shape;

use super::program::Compute;
use crate::ir::{Flags, Type, low_bits};
use crate::ops::domain::float::to_f64;
use crate::ops::{self, Cell, Datum, Effects, Filler, FpMode, format_of};
use corners::Lanes;
use range::{Ends, hull, rank, with_zeros};
use shape::Class;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slack {
    Exact,
    /// From the first to the second. Floats are in numerical order with -0 below +0, and integers may wrap around.
    Within(u64, u64),
    Any,
}

/// The slack of each lane of a register. It is empty if all are exact.
pub type Slacks = SmallVec<[Slack; 1]>;

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub cell: Cell,
    pub slack: Slack,
}

/// The freedoms to keep track of.
#[derive(Clone, Copy, Debug)]
pub struct Latitude {
    pub mode: FpMode,
    /// The flags to honour.
    pub flags: Flags,
    /// Whether to count the errors of `exp` and its kin, which need no flag.
    pub has_library_errors: bool,
}

impl Lane {
    /// The bits that a register holds for a lane of this type. A pointer has its provenance too.
    pub fn width(ty: Type) -> u32 {
        if ty.is_numeric() { ty.lane_bits() } else { 64 }
    }

    #[inline]
    pub fn known(ty: Type, bits: u64) -> Lane {
        Lane { cell: Cell::known(Lane::width(ty), bits), slack: Slack::Exact }
    }

    fn ends(self) -> Ends {
        match self.slack {
            _ if self.cell.is_poison() => None,
            Slack::Exact => Some((self.cell.value(), self.cell.value())),
            Slack::Within(low, high) => Some((low, high)),
            Slack::Any => None,
        }
    }
}

impl Compute {
    /// Whether its result can have slack though its operands have none.
    #[inline]
    pub fn may_loosen(&self) -> bool {
        let involves_floats = self.shape.ty.is_float() || self.shape.operands.iter().any(|ty| ty.is_float());
        involves_floats || self.op.effects() == Effects::ReadsControl
    }
}

impl Latitude {
    /// Whether `actual` is among the values that a computed lane stands for.
    pub fn allows(self, ty: Type, expected: Lane, actual: Cell) -> bool {
        let Some((low, high)) = expected.ends() else { return true };
        if actual.is_poison() {
            return false;
        }
        let actual = actual.value();
        if expected.cell.undef != 0 {
            return expected.slack != Slack::Exact || (actual ^ low) & !expected.cell.undef == 0;
        }
        match format_of(ty) {
            Some(float) if is_nan(float, low) || is_nan(float, actual) => is_nan(float, low) && is_nan(float, actual),
            Some(float) => {
                let (low, high) =
                    if self.mode >= FpMode::Flush { with_zeros(float, (low, high), true) } else { (low, high) };
                (rank(float, low)..=rank(float, high)).contains(&rank(float, actual))
            }
            None => {
                let width = Lane::width(ty);
                low_bits(actual.wrapping_sub(low), width) <= low_bits(high.wrapping_sub(low), width)
            }
        }
    }

    /// Works out the slack of `result`.
    pub fn track(
        self,
        compute: &Compute,
        arithmetic: &ops::Machine,
        operands: &[&Datum],
        slacks: &[&[Slack]],
        result: &Datum,
    ) -> Slacks {
        let shape = &compute.shape;
        let is_arithmetic = !matches!(shape.class, Class::Move | Class::Cast | Class::Regroup | Class::Irregular);
        let flushes = self.mode >= FpMode::Flush;
        // A sum that may be regrouped may start from +0.
        let is_sum = matches!(shape.class, Class::Sum | Class::MultiplyAdd);
        let freeing = if is_sum { Flags::NSZ | Flags::REASSOC } else { Flags::NSZ };
        let zeros_are_free = is_arithmetic && (flushes || (shape.flags & self.flags).intersects(freeing));
        let makes_nans = compute.op.effects() == Effects::ReadsControl;
        let loosened = |operand: usize, at: usize| {
            let lane = Lane {
                cell: operands[operand].cells[at],
                slack: slacks[operand].get(at).copied().unwrap_or(Slack::Exact),
            };
            let float = format_of(shape.operands[operand]).filter(|_| zeros_are_free);
            match float.zip(lane.ends()).map(|(float, range)| with_zeros(float, range, flushes)) {
                Some((low, high)) if low != high => Slack::Within(low, high),
                _ => lane.slack,
            }
        };
        let slacks: SmallVec<[Slacks; 3]> = (0..operands.len())
            .map(|operand| (0..operands[operand].cells.len()).map(|at| loosened(operand, at)).collect())
            .collect();
        let lanes = Lanes { shape, operands, slacks: &slacks };
        let mut ranges: SmallVec<[Ends; 1]> =
            result.cells.iter().map(|&cell| Lane { cell, slack: Slack::Exact }.ends()).collect();
        lanes.take_corners(compute, arithmetic, &mut ranges);
        // An accumulator's type does not show which of its lanes are NaNs, but other payloads do.
        if makes_nans && !shape.ty.is_float() {
            let mut other = ops::Machine { filler: Filler::Noise(0), ..arithmetic.clone() };
            let again = compute.op.evaluate(&mut other, compute.flags, compute.ty, operands);
            for ((range, first), second) in
                ranges.iter_mut().zip(&result.cells).zip(again.iter().flat_map(|datum| &datum.cells))
            {
                *range = range.filter(|_| first.bits == second.bits);
            }
        }
        let slack = |(lane, range): (usize, Ends)| {
            let mut range = range.filter(|_| !lanes.is_erratic(lane));
            if let Some(float) = format_of(shape.ty).filter(|_| is_arithmetic) {
                if matches!(shape.name, "fabs" | "copysign") && lanes.spans_zero(0, lane) {
                    range = range.and_then(|range| hull(shape.ty, range, 0));
                }
                // Corners show neither the steps of a reduction nor a product before its rounding.
                let is_loose_reduction = || {
                    slacks.last().is_some_and(|factors| {
                        factors.len() > result.cells.len() && factors.iter().any(|&slack| slack != Slack::Exact)
                    })
                };
                if shape.class == Class::Product && (flushes || is_loose_reduction()) {
                    range = range.and_then(|range| {
                        let (low, high) = lanes.product(lane, float, flushes)?;
                        hull(shape.ty, hull(shape.ty, range, low)?, high)
                    });
                }
                range = range.and_then(|range| self.add_error(&lanes, lane, float, range));
                let is_extreme_of_zeros = matches!(shape.name, "minnum" | "maxnum" | "fmin" | "fmax")
                    && lanes
                        .ranges(lane)
                        .filter(|(_, range)| range.is_some_and(|(low, _)| to_f64(float, low) == 0.0))
                        .count()
                        > 1;
                if zeros_are_free || is_extreme_of_zeros {
                    range = range.map(|range| with_zeros(float, range, flushes));
                }
            }
            match range {
                Some((low, high)) if low == high => Slack::Exact,
                Some((low, high)) => Slack::Within(low, high),
                None if result.cells[lane].is_poison() => Slack::Exact,
                None if shape.ty.lane_bits() == 1 => Slack::Within(0, 1),
                None => Slack::Any,
            }
        };
        ranges.into_iter().enumerate().map(slack).collect()
    }
}
