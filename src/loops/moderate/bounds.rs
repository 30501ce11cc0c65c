//! What is known of a float's exponent and significant bits.

use crate::graph::Range;
use crate::ir::Type;
use crate::ops::MODERATE_EXPONENT;

pub const BF16_DIGITS: i32 = 8;
const FLOAT_DIGITS: i32 = 24;

/// The value is a zero, or has a magnitude from `2^least` to `2^most`. Rounding keeps it there, since both ends are
/// floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    least: i32,
    most: i32,
    /// It is a multiple of `2^grain`, which is what bounds a sum that cancels.
    grain: i32,
    /// It has at most this many significant bits.
    pub digits: i32,
    may_be_zero: bool,
}

fn digits_of(ty: Type) -> i32 {
    if ty == Type::BF16 { BF16_DIGITS } else { FLOAT_DIGITS }
}

impl Bounds {
    const ZERO: Bounds = Bounds { least: 0, most: 0, grain: 0, digits: 1, may_be_zero: true };

    /// Of an input that has been tested to be a zero, or to lie from `2^-reach` to `2^reach`.
    pub fn tested(ty: Type, reach: i32) -> Bounds {
        Bounds { least: -reach, most: reach, grain: -reach + 1 - digits_of(ty), digits: digits_of(ty), ..Bounds::ZERO }
    }

    pub fn of_constant(value: f32) -> Option<Bounds> {
        if value == 0.0 {
            return Some(Bounds::ZERO);
        }
        let least = (value.abs().to_bits() >> (FLOAT_DIGITS - 1)) as i32 - (f32::MAX_EXP - 1);
        let digits = FLOAT_DIGITS - (value.to_bits().trailing_zeros() as i32).min(FLOAT_DIGITS - 1);
        Bounds { least, most: least + i32::from(digits > 1), grain: least + 1 - digits, digits, may_be_zero: false }
            .if_moderate()
    }

    /// Of an integer that is converted to a float.
    pub fn of_integer(range: Range, ty: Type) -> Bounds {
        let largest = u128::from(range.min.unsigned_abs().max(range.max.unsigned_abs()));
        let most = largest.next_power_of_two().ilog2() as i32;
        Bounds { least: 0, most, grain: 0, digits: most.max(1), ..Bounds::ZERO }.rounded(ty)
    }

    /// As a `float`.
    pub fn product(self, other: Bounds) -> Option<Bounds> {
        let (least, most) = (self.least + other.least, self.most + other.most);
        // A power of two adds no digit.
        let digits = self.digits + other.digits - i32::from(self.digits.min(other.digits) == 1);
        Bounds { least, most, grain: self.grain + other.grain, digits, ..Bounds::ZERO }.rounded(Type::F32).if_moderate()
    }

    /// As a `float`.
    pub fn sum(self, other: Bounds) -> Option<Bounds> {
        let (grain, most) = (self.grain.min(other.grain), self.most.max(other.most) + 1);
        // A term can cancel another only if it is at least half as large.
        let beside = |term: Bounds, rival: Bounds| term.grain.min(term.least - rival.digits);
        let by_itself = |term: Bounds, rival: Bounds| if rival.may_be_zero { term.least } else { i32::MAX };
        let least =
            beside(self, other).max(beside(other, self)).min(by_itself(self, other)).min(by_itself(other, self));
        let least = least.max(grain);
        Bounds { least, most, grain, digits: most - grain, ..Bounds::ZERO }.rounded(Type::F32).if_moderate()
    }

    /// Of every partial sum that starts from `self`. However many terms there are, a sum stops growing once each is
    /// below a quarter of its last place.
    pub fn running_sum(self, term: Bounds, ty: Type) -> Option<Bounds> {
        let (grain, most) = (self.grain.min(term.grain), self.most.max(term.most + digits_of(ty) + 1));
        Bounds { least: grain, most, grain, digits: digits_of(ty), ..Bounds::ZERO }.if_moderate()
    }

    pub fn either(self, other: Bounds) -> Bounds {
        Bounds {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            grain: self.grain.min(other.grain),
            digits: self.digits.max(other.digits),
            may_be_zero: self.may_be_zero || other.may_be_zero,
        }
    }

    pub fn rounded(self, ty: Type) -> Bounds {
        let digits = self.digits.min(digits_of(ty));
        Bounds { grain: self.grain.max(self.least + 1 - digits), digits, ..self }
    }

    fn if_moderate(self) -> Option<Bounds> {
        (self.least >= -MODERATE_EXPONENT && self.most <= MODERATE_EXPONENT).then_some(self)
    }
}
