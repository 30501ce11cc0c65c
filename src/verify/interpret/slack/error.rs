//! The error that each kind of operation may add, under its flags and the mode.

use super::Latitude;
use super::corners::Lanes;
use super::range::{Ends, is_nan, rank, unrank};
use super::shape::{Class, Shape};
use crate::ir::{Flags, Float};
use crate::ops::domain::float::{from_f64, to_f64};
use crate::ops::{FpMode, format_of};

/// The error of `exp` and its kin, in units in the last place.
const LIBRARY_ULPS: i64 = 2;

/// The error of a `float` operation that may be approximated, as a power of two times its result.
const FAST_SHARE: i32 = -14;
const FLAGGED_SHARE: i32 = -18;

/// Under `--fp fast`, what is stored as a bf16 may be computed from up to two factors that have only a bf16's
/// precision.
const STORED_BF16_ULPS: f64 = 3.0;

/// The stated errors of the short forms hold for results down to 2 to this power.
const TINY_EXPONENT: i32 = -100;

/// Beyond 2 to this power, another order of operations might overflow.
const HUGE_EXPONENT: i32 = 60;

impl Latitude {
    /// Widens a result by the error that the operation itself may make.
    pub(super) fn add_error(self, lanes: &Lanes, lane: usize, float: Float, (low, high): (u64, u64)) -> Ends {
        let Shape { class, name, .. } = *lanes.shape;
        let (flags, is_fast) = (lanes.shape.flags & self.flags, self.mode >= FpMode::Fast);
        let freeing = match class {
            Class::Sum | Class::Product | Class::MultiplyAdd => Flags::REASSOC,
            Class::Quotient => Flags::REASSOC | Flags::ARCP | Flags::AFN,
            Class::Root | Class::Library => Flags::REASSOC | Flags::AFN,
            Class::Narrowing => Flags::REASSOC,
            _ => return Some((low, high)),
        };
        let values = || lanes.ranges(lane).filter_map(|(ty, range)| format_of(ty).zip(range));
        let magnitude =
            |(float, (low, high)): (Float, (u64, u64))| to_f64(float, low).abs().max(to_f64(float, high).abs());
        let (result, largest) = (magnitude((float, (low, high))), values().map(magnitude).fold(0.0, f64::max));
        let product = || values().take(2).map(magnitude).product::<f64>();
        let ulp = |value: f64| {
            let least_exponent = 2 - (1 << (float.exponent_bits() - 1));
            2f64.powi(((value.to_bits() >> 52) as i32 - 1023).max(least_exponent))
                / 2f64.powi(float.fraction_bits() as i32)
        };
        let steps = |count: i64| (unrank(float, rank(float, low) - count), unrank(float, rank(float, high) + count));
        let widened =
            |error: f64| (from_f64(float, to_f64(float, low) - error), from_f64(float, to_f64(float, high) + error));
        let is_whole = |(float, (low, high)): (Float, (u64, u64))| {
            to_f64(float, low) == to_f64(float, high) && to_f64(float, low).fract() == 0.0
        };
        // Small whole numbers add and multiply exactly in any order, which keeps long sums sharp.
        let is_sharp = matches!(class, Class::Sum | Class::Product | Class::MultiplyAdd | Class::Narrowing)
            && values().all(is_whole)
            && is_whole((float, (low, high)))
            && result.max(largest)
                <= 2f64.powi(float.fraction_bits().min(if class == Class::Sum { 52 } else { 17 }) as i32 - 2);
        if is_sharp {
            return Some((low, high));
        }
        if is_fast || flags.intersects(freeing) {
            let has_nan = is_nan(float, low) || values().any(|(float, (low, _))| is_nan(float, low));
            let huge = 2f64.powi(HUGE_EXPONENT.min((1 << (float.exponent_bits() - 1)) - 3));
            // The factors of a reduction may meet in any order.
            let is_reduction = class == Class::Product && values().count() > 2;
            let partial = if is_reduction { values().map(|each| magnitude(each).max(1.0)).product() } else { 0.0 };
            if has_nan || result.max(largest).max(partial) >= huge {
                return None;
            }
            let ulps = if float.bits() == 16 { 2.0 } else { 4.0 };
            let share =
                if float == Float::Double { 0.0 } else { 2f64.powi(if is_fast { FAST_SHARE } else { FLAGGED_SHARE }) };
            let terms = values().count() as f64 - 1.0;
            let error = match class {
                Class::Sum => ulps * terms * ulp(values().map(magnitude).sum()),
                Class::Product => ulps * terms * ulp(result) + if is_fast { share * result } else { 0.0 },
                Class::MultiplyAdd => {
                    ulps * ulp(result.max(product()) * 2.0) + if is_fast { share * product() } else { 0.0 }
                }
                Class::Narrowing if is_fast && float == Float::BFloat => STORED_BF16_ULPS * ulp(result),
                Class::Narrowing => ulp(result) * if float.bits() == 16 { ulps } else { 1.0 },
                // Near their zeros, only the absolute error of these approximations is small.
                Class::Library if !name.starts_with("exp") => ulps * ulp(result) + share * result.max(1.0),
                _ => ulps * ulp(result) + share * result,
            };
            let underflow =
                if float == Float::Half { 0.0 } else { ulp(0.0) * 2f64.powi(float.fraction_bits() as i32 + 8) };
            // The bf16 pieces of a tiny operand underflow too, and the other operand magnifies that.
            let gain = match class {
                Class::Product | Class::MultiplyAdd if is_fast => largest,
                Class::Quotient if is_fast => result.max(1.0) / values().last().map_or(1.0, magnitude),
                _ => 1.0,
            };
            let tiny = 2f64.powi(TINY_EXPONENT);
            let is_tiny =
                is_fast && float == Float::BFloat && to_f64(float, low).abs().min(to_f64(float, high).abs()) < tiny;
            return Some(widened(error + underflow * gain.max(1.0) + if is_tiny { tiny } else { 0.0 }));
        }
        let may_contract = self.flags.contains(Flags::CONTRACT);
        Some(match class {
            _ if name == "fmuladd" && may_contract => {
                return lanes.with_fused(lane, (low, high), self.mode >= FpMode::Flush);
            }
            _ if is_nan(float, low) => (low, high),
            Class::Library if self.has_library_errors => steps(LIBRARY_ULPS + i64::from(result < ulp(0.0) * 4.0)),
            Class::Product if lanes.shape.may_fuse && flags.contains(Flags::CONTRACT) => {
                steps(1 + i64::from(result == 0.0))
            }
            _ => (low, high),
        })
    }
}
