//! IEEE formats in terms of words: fields, order, rounding and conversions.

pub use super::native::{from_f64, to_f64};

use super::Word;
use crate::ir::Float;

/// The width of signed exponents, which holds that of any product of two doubles.
pub const EXPONENT_WIDTH: u32 = 13;

/// A float's bits with their format.
#[derive(Clone, Copy, Debug)]
pub struct Ieee {
    pub format: Float,
    pub bits: Word,
}

/// A finite value: `±magnitude × 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Scaled {
    pub negative: Word,
    pub magnitude: Word,
    pub exponent: Word,
}

/// What becomes of a value below the least normal one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Underflow {
    Gradual,
    /// To a zero of its sign, decided before rounding.
    Flush,
}

pub fn bias(format: Float) -> i64 {
    (1 << (format.exponent_bits() - 1)) - 1
}

/// The bits of infinity without the sign.
#[inline(always)]
fn infinite_magnitude(format: Float) -> Word {
    Word::new(format.bits() - 1, u64::MAX << format.fraction_bits())
}

#[inline]
pub fn infinity(format: Float, negative: Word) -> Word {
    negative.above(infinite_magnitude(format))
}

#[inline]
pub fn quiet_nan(format: Float) -> Word {
    Word::FALSE.above(Word::new(format.bits() - 1, u64::MAX << (format.fraction_bits() - 1)))
}

pub fn constant(format: Float, value: f64) -> Ieee {
    Ieee { format, bits: Word::new(format.bits(), from_f64(format, value)) }
}

impl Ieee {
    #[inline(always)]
    pub fn sign(self) -> Word {
        self.bits.sign()
    }

    /// The bits without the sign.
    #[inline(always)]
    pub fn magnitude(self) -> Word {
        self.bits.slice(0, self.bits.width() - 1)
    }

    #[inline(always)]
    pub fn exponent_field(self) -> Word {
        self.bits.slice(self.format.fraction_bits(), self.format.exponent_bits())
    }

    #[inline(always)]
    pub fn fraction(self) -> Word {
        self.bits.slice(0, self.format.fraction_bits())
    }

    #[inline(always)]
    pub fn is_zero(self) -> Word {
        self.magnitude().is(0)
    }

    /// Whether it is zero or subnormal.
    #[inline(always)]
    pub fn is_tiny(self) -> Word {
        self.exponent_field().is(0)
    }

    #[inline(always)]
    pub fn is_finite(self) -> Word {
        !self.exponent_field().is(-1)
    }

    #[inline(always)]
    pub fn is_infinite(self) -> Word {
        !self.is_finite() & self.fraction().is(0)
    }

    #[inline(always)]
    pub fn is_nan(self) -> Word {
        !self.is_finite() & self.fraction().any()
    }

    #[inline(always)]
    pub fn with_sign(self, negative: Word) -> Ieee {
        Ieee { bits: negative.above(self.magnitude()), ..self }
    }

    #[inline(always)]
    pub fn negated(self) -> Ieee {
        self.with_sign(!self.sign())
    }

    /// The order of sign and magnitude, in which -0 is below +0. It ignores NaNs.
    #[inline]
    pub fn precedes(self, other: Ieee) -> Word {
        let key = |x: Ieee| (!x.sign()).above(x.magnitude() ^ x.sign().mask(x.bits.width() - 1));
        key(self).ult(key(other))
    }

    #[inline]
    pub fn is_unordered(self, other: Ieee) -> Word {
        self.is_nan() | other.is_nan()
    }

    #[inline]
    pub fn less(self, other: Ieee) -> Word {
        !self.is_unordered(other) & !(self.is_zero() & other.is_zero()) & self.precedes(other)
    }

    #[inline]
    pub fn equals(self, other: Ieee) -> Word {
        !self.is_unordered(other) & (self.is_zero() & other.is_zero() | self.bits.equals(other.bits))
    }

    /// The value, if it is finite. A subnormal is not normalized.
    #[inline]
    pub fn scaled(self) -> Scaled {
        let field = self.exponent_field();
        let field = (field | self.is_tiny().zext(field.width())).zext(EXPONENT_WIDTH);
        Scaled {
            negative: self.sign(),
            // Clearing the payload of a NaN keeps it out of arithmetic whose result is not used, which eases proofs.
            magnitude: (!self.is_tiny()).above(self.is_finite().select(self.fraction(), self.fraction().like(0))),
            exponent: field - field.like(bias(self.format) + i64::from(self.format.fraction_bits())),
        }
    }
}

impl Scaled {
    pub fn from_integer(value: Word, signed: bool) -> Scaled {
        let negative = value.sign() & Word::from_bool(signed);
        Scaled { negative, magnitude: value.negate_if(negative), exponent: Word::new(EXPONENT_WIDTH, 0) }
    }

    /// The nearest float, with ties to even.
    pub fn round(self, format: Float, underflow: Underflow) -> Word {
        let fraction_bits = format.fraction_bits();
        // The significand, a guard bit and a sticky bit.
        let kept = fraction_bits + 3;
        let (normal, distance) = self.magnitude.normalize();
        let width = normal.width();
        let short = match width.checked_sub(kept) {
            Some(extra) => normal.slice(extra + 1, kept - 1).above(normal.slice(0, extra + 1).any()),
            None => normal.above(Word::new(kept - width, 0)),
        };
        let one = self.exponent.like(1);
        let field = self.exponent + one.like(bias(format) + i64::from(width) - 1) - distance.zext(EXPONENT_WIDTH);
        let is_tiny = field.slt(one);
        let (short, is_zero) = match underflow {
            Underflow::Gradual => (short.shift_right_sticky(is_tiny.select(one - field, one.like(0))), Word::FALSE),
            Underflow::Flush => (short, is_tiny),
        };
        let stored = is_tiny.select(one.like(0), field).slice(0, format.exponent_bits());
        let truncated = stored.above(short.slice(2, fraction_bits));
        let rounded = truncated + (short.bit(1) & (short.bit(0) | short.bit(2))).zext(truncated.width());
        let bounded = one.like(2 * bias(format)).slt(field).select(infinite_magnitude(format), rounded);
        self.negative.above((is_zero | self.magnitude.is(0)).select(bounded.like(0), bounded))
    }

    /// The magnitude rounded toward zero, in 64 bits.
    pub fn integer_part(self) -> IntegerPart {
        let (magnitude, is_whole) = (self.magnitude.zext(64), !self.exponent.sign());
        let distance = self.exponent.abs().zext(64);
        let (up, down) = (magnitude.lshl(distance), magnitude.lshr(distance));
        IntegerPart {
            magnitude: is_whole.select(up, down),
            overflows: is_whole & !up.lshr(distance).equals(magnitude),
            is_inexact: !is_whole & !down.lshl(distance).equals(magnitude),
        }
    }
}

pub struct IntegerPart {
    pub magnitude: Word,
    pub overflows: Word,
    pub is_inexact: Word,
}

/// Converts between formats, with ties to even. A NaN becomes the default quiet one.
pub fn convert(from: Float, to: Float, bits: Word) -> Word {
    let x = Ieee { format: from, bits };
    let number = match (from, to) {
        _ if from == to => bits,
        (Float::BFloat, Float::Single) => bits.above(Word::new(16, 0)),
        _ => x.is_finite().select(x.scaled().round(to, Underflow::Gradual), infinity(to, x.sign())),
    };
    x.is_nan().select(quiet_nan(to), number)
}
