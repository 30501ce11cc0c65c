//! Bit-vectors of 1 to 64 bits, with SMT-LIB's total semantics. A condition is a word of one bit.

use super::simplify::build;
use super::term::{Kind, TermId};
use crate::ir::{low_bits, sign_extend};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    /// The width, plus `SYMBOLIC` for a term. With only two fields a word travels in registers.
    shape: u32,
    /// The bits, or the term's number.
    payload: u64,
}

const SYMBOLIC: u32 = 1 << 8;

/// Defines methods that compute on the bits of two known words, and otherwise build a term.
macro_rules! primitives {
    ($($(#[$doc:meta])* $method:ident: $kind:ident, |$a:ident, $b:ident, $width:ident| $known:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $method(self, other: Word) -> Word {
            if (self.shape | other.shape) & SYMBOLIC != 0 {
                return build(Kind::$kind, &[self, other]);
            }
            let ($a, $b, $width) = (self.payload, other.payload, self.shape);
            $known
        }
    )*};
}

impl Word {
    pub const FALSE: Word = Word { shape: 1, payload: 0 };
    pub const TRUE: Word = Word { shape: 1, payload: 1 };

    /// The low `width` bits of `bits`.
    #[inline(always)]
    pub fn new(width: u32, bits: u64) -> Word {
        Word { shape: width, payload: bits & (u64::MAX >> (64 - width)) }
    }

    #[inline(always)]
    pub fn from_bool(condition: bool) -> Word {
        Word { shape: 1, payload: condition as u64 }
    }

    pub(super) fn from_term(width: u32, id: TermId) -> Word {
        Word { shape: width | SYMBOLIC, payload: id.0.into() }
    }

    /// A constant as wide as this word.
    #[inline(always)]
    pub fn like(self, value: i64) -> Word {
        Word::new(self.width(), value as u64)
    }

    #[inline(always)]
    pub fn width(self) -> u32 {
        self.shape & !SYMBOLIC
    }

    #[inline(always)]
    pub fn known(self) -> Option<u64> {
        if self.shape & SYMBOLIC == 0 { Some(self.payload) } else { None }
    }

    pub(super) fn term(self) -> Option<TermId> {
        (self.shape & SYMBOLIC != 0).then_some(TermId(self.payload as u32))
    }

    primitives! {
        and: And, |a, b, shape| Word { shape, payload: a & b };
        or: Or, |a, b, shape| Word { shape, payload: a | b };
        xor: Xor, |a, b, shape| Word { shape, payload: a ^ b };
        plus: Add, |a, b, width| Word::new(width, a.wrapping_add(b));
        minus: Sub, |a, b, width| Word::new(width, a.wrapping_sub(b));
        times: Mul, |a, b, width| Word::new(width, a.wrapping_mul(b));
        udiv: UDiv, |a, b, width| Word::new(width, a.checked_div(b).unwrap_or(u64::MAX));
        urem: URem, |a, b, width| Word::new(width, a.checked_rem(b).unwrap_or(a));
        /// Zero once the amount reaches the width.
        lshl: Shl, |a, b, width| Word::new(width, if b < 64 { a << b } else { 0 });
        lshr: LShr, |a, b, width| Word::new(width, if b < 64 { a >> b } else { 0 });
        ashr: AShr, |a, b, width| Word::new(width, (sign_extend(a, width) >> b.min(63)) as u64);
        equals: Eq, |a, b, _width| Word::from_bool(a == b);
        ult: Ult, |a, b, _width| Word::from_bool(a < b);
        slt: Slt, |a, b, width| Word::from_bool(((a << (64 - width)) as i64) < (b << (64 - width)) as i64);
    }

    /// This word in the high bits and `low` in the low ones.
    #[inline(always)]
    pub fn above(self, low: Word) -> Word {
        if (self.shape | low.shape) & SYMBOLIC != 0 {
            return build(Kind::Concat, &[self, low]);
        }
        Word { shape: self.shape + low.shape, payload: self.payload << low.shape | low.payload }
    }

    /// `then` where this condition holds, else `otherwise`.
    #[inline(always)]
    pub fn select(self, then: Word, otherwise: Word) -> Word {
        match self.known() {
            Some(0) => otherwise,
            Some(_) => then,
            None => build(Kind::Select, &[self, then, otherwise]),
        }
    }

    /// `width` bits, from bit `low` up.
    #[inline(always)]
    pub fn slice(self, low: u32, width: u32) -> Word {
        match self.known() {
            Some(bits) => Word::new(width, bits >> low),
            None => build(Kind::Slice { low, width }, &[self]),
        }
    }

    #[inline(always)]
    pub fn bit(self, index: u32) -> Word {
        self.slice(index, 1)
    }

    #[inline(always)]
    pub fn sign(self) -> Word {
        self.bit(self.width() - 1)
    }

    /// Zero-extends or truncates.
    #[inline(always)]
    pub fn zext(self, width: u32) -> Word {
        if width > self.width() { Word::new(width - self.width(), 0).above(self) } else { self.slice(0, width) }
    }

    /// Sign-extends or truncates.
    #[inline(always)]
    pub fn sext(self, width: u32) -> Word {
        if width > self.width() { self.sign().mask(width - self.width()).above(self) } else { self.slice(0, width) }
    }

    /// Extends by sign where the condition `signed` holds, else by zero.
    #[inline(always)]
    pub fn extend(self, signed: Word, width: u32) -> Word {
        match signed.known() {
            Some(0) => self.zext(width),
            Some(_) => self.sext(width),
            None => signed.select(self.sext(width), self.zext(width)),
        }
    }

    /// This condition in each of `width` bits.
    #[inline(always)]
    pub fn mask(self, width: u32) -> Word {
        self.select(Word::new(width, u64::MAX), Word::new(width, 0))
    }

    #[inline(always)]
    pub fn is(self, value: i64) -> Word {
        self.equals(self.like(value))
    }

    #[inline(always)]
    pub fn any(self) -> Word {
        !self.is(0)
    }

    /// Whether this, as an unsigned number, is less than `limit`.
    #[inline(always)]
    pub fn is_below(self, limit: u64) -> Word {
        if low_bits(limit, self.width()) < limit { Word::TRUE } else { self.ult(self.like(limit as i64)) }
    }

    /// `slt` where the condition `signed` holds, else `ult`.
    #[inline(always)]
    pub fn less(self, other: Word, signed: Word) -> Word {
        signed.select(self.slt(other), self.ult(other))
    }

    /// The negation where `condition` holds.
    #[inline(always)]
    pub fn negate_if(self, condition: Word) -> Word {
        condition.select(-self, self)
    }

    #[inline(always)]
    pub fn abs(self) -> Word {
        self.negate_if(self.sign())
    }

    /// The least signed number of this width.
    #[inline(always)]
    pub fn signed_min(width: u32) -> Word {
        Word::new(width, 1 << (width - 1))
    }

    /// Shifts left until the top bit is set, and returns the distance too, in 7 bits. For zero the distance means
    /// nothing.
    #[inline]
    pub fn normalize(self) -> (Word, Word) {
        let width = self.width();
        if let Some(bits) = self.known().filter(|&bits| bits != 0) {
            let zeros = bits.leading_zeros() - (64 - width);
            return (Word::new(width, bits << zeros), Word::new(7, zeros.into()));
        }
        let (mut value, mut distance) = (self, Word::FALSE);
        for step in [32, 16, 8, 4, 2, 1] {
            let is_clear = if step < width { value.slice(width - step, step).is(0) } else { Word::FALSE };
            value = is_clear.select(value << step, value);
            distance = distance.above(is_clear);
        }
        (value, distance)
    }

    /// Shifts right by an unsigned amount of any width, and sets bit 0 if a set bit fell off.
    #[inline]
    pub fn shift_right_sticky(self, amount: Word) -> Word {
        let width = self.width();
        let amount = amount.is_below(width.into()).select(amount.zext(width), self.like(width.into()));
        self.lshr(amount) | (self & !self.like(-1).lshl(amount)).any().zext(width)
    }
}

macro_rules! operators {
    ($($operator:ident $name:ident $method:ident,)*) => {$(
        impl $operator for Word {
            type Output = Word;

            #[inline(always)]
            fn $name(self, other: Word) -> Word {
                self.$method(other)
            }
        }
    )*};
}

operators!(Add add plus, Sub sub minus, Mul mul times, BitAnd bitand and, BitOr bitor or, BitXor bitxor xor,);

impl Not for Word {
    type Output = Word;

    #[inline(always)]
    fn not(self) -> Word {
        self.xor(self.like(-1))
    }
}

impl Neg for Word {
    type Output = Word;

    #[inline(always)]
    fn neg(self) -> Word {
        self.like(0).minus(self)
    }
}

impl Shl<u32> for Word {
    type Output = Word;

    #[inline(always)]
    fn shl(self, amount: u32) -> Word {
        self.lshl(self.like(amount.min(self.width()).into()))
    }
}

impl Shr<u32> for Word {
    type Output = Word;

    #[inline(always)]
    fn shr(self, amount: u32) -> Word {
        self.lshr(self.like(amount.min(self.width()).into()))
    }
}
