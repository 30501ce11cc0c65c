//! Ranges of floats and of integers, by the bits of their ends.

use super::Lane;
use crate::ir::{Float, Type, low_bits, sign_extend};
use crate::ops::domain::float::to_f64;
use crate::ops::format_of;

/// One lane's range. `None` stands for anything.
pub(super) type Ends = Option<(u64, u64)>;

pub fn is_nan(float: Float, bits: u64) -> bool {
    low_bits(bits, float.bits() - 1) > infinity(float) as u64
}

fn infinity(float: Float) -> i64 {
    ((1 << float.exponent_bits()) - 1) << float.fraction_bits()
}

/// Numbers the floats in order: +0 is 0 and -0 is -1.
pub(super) fn rank(float: Float, bits: u64) -> i64 {
    let magnitude = low_bits(bits, float.bits() - 1) as i64;
    if bits >> (float.bits() - 1) == 0 { magnitude } else { !magnitude }
}

pub(super) fn unrank(float: Float, rank: i64) -> u64 {
    let rank = rank.clamp(!infinity(float), infinity(float));
    if rank >= 0 { rank as u64 } else { !rank as u64 | 1 << (float.bits() - 1) }
}

/// Adds both zeros to a range that holds a zero, or a subnormal that may become one.
pub(super) fn with_zeros(float: Float, (low, high): (u64, u64), flushes: bool) -> (u64, u64) {
    let largest = if flushes { (1 << float.fraction_bits()) - 1 } else { 0 };
    let (low_rank, high_rank) = (rank(float, low), rank(float, high));
    if low_rank > largest || high_rank < !largest {
        return (low, high);
    }
    (unrank(float, low_rank.min(-1)), unrank(float, high_rank.max(0)))
}

pub(super) fn hull(ty: Type, (low, high): (u64, u64), bits: u64) -> Ends {
    if let Some(float) = format_of(ty) {
        if is_nan(float, low) || is_nan(float, bits) {
            return (is_nan(float, low) == is_nan(float, bits)).then_some((low, high));
        }
        return Some((
            unrank(float, rank(float, low).min(rank(float, bits))),
            unrank(float, rank(float, high).max(rank(float, bits))),
        ));
    }
    let width = Lane::width(ty);
    let distance = |from: u64, to: u64| low_bits(to.wrapping_sub(from), width);
    Some(match distance(low, bits) {
        inside if inside <= distance(low, high) => (low, high),
        upward if upward <= distance(bits, high) => (low, bits),
        _ => (bits, high),
    })
}

/// Whether two ranges share a value, other than by being that one value.
pub(super) fn overlap(ty: Type, a: Ends, b: Ends) -> bool {
    let value =
        |bits| format_of(ty).map_or_else(|| sign_extend(bits, ty.lane_bits()) as f64, |float| to_f64(float, bits));
    let Some([a_low, a_high, b_low, b_high]) = a.zip(b).map(|(a, b)| [a.0, a.1, b.0, b.1].map(value)) else {
        return true;
    };
    a_low > a_high || b_low > b_high || (a_low <= b_high && b_low <= a_high && (a_low < a_high || b_low < b_high))
}
