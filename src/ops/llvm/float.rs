//! Floating-point arithmetic, comparisons and conversions, in the default environment.

use super::{BY_OPERAND, BY_RESULT_AND_OPERAND};
use crate::ir::Flags;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{self, Ieee, Scaled, Underflow};
use crate::ops::evaluate::LaneCall;
use crate::ops::vocabulary::{Spelling, Suffix, Vocabulary};
use crate::ops::{FCmp, Word};
use std::cmp::Ordering;

const UNARY: &str = "F -> F";
const BINARY: &str = "F F -> F";

pub(super) fn define(v: &mut Vocabulary) {
    arithmetic(v);
    comparisons(v);
    conversions(v);
    roundings(v);
}

fn arithmetic(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    v.lanewise("fneg", UNARY, |x| x.float(0).negated().bits).keeps_nans();
    v.lanewise("fadd", BINARY, |x| x.ieee(FloatOp::Add, &[x[0], x[1]])).commutative();
    v.lanewise("fsub", BINARY, |x| x.ieee(FloatOp::Add, &[x[0], x.float(1).negated().bits]));
    v.lanewise("fmul", BINARY, |x| x.ieee(FloatOp::Mul, &[x[0], x[1]])).commutative();
    v.lanewise("fdiv", BINARY, |x| x.ieee(FloatOp::Div, &[x[0], x[1]]));
    v.lanewise("frem", BINARY, |x| x.ieee(FloatOp::Rem, &[x[0], x[1]]));

    v.spelling = BY_OPERAND;
    v.lanewise("llvm.fabs", UNARY, |x| x.float(0).with_sign(Word::FALSE).bits).keeps_nans();
    v.lanewise("llvm.copysign", BINARY, |x| x.float(0).with_sign(x[1].sign()).bits).keeps_nans();
    v.lanewise("llvm.fma", "F F F -> F", |x| x.ieee(FloatOp::Fma, &[x[0], x[1], x[2]])).commutative();
    v.lanewise("llvm.fmuladd", "F F F -> F", |x| match x.machine.fuses {
        true => x.ieee(FloatOp::Fma, &[x[0], x[1], x[2]]),
        false => x.ieee(FloatOp::Add, &[x.ieee(FloatOp::Mul, &[x[0], x[1]]), x[2]]),
    })
    .commutative();
    v.lanewise("llvm.pow", BINARY, |x| x.ieee(FloatOp::Pow, &[x[0], x[1]]));
    for (name, op) in [
        ("llvm.sqrt", FloatOp::Sqrt),
        ("llvm.exp", FloatOp::Exp),
        ("llvm.exp2", FloatOp::Exp2),
        ("llvm.exp10", FloatOp::Exp10),
        ("llvm.log", FloatOp::Log),
        ("llvm.log2", FloatOp::Log2),
        ("llvm.log10", FloatOp::Log10),
        ("llvm.sin", FloatOp::Sin),
        ("llvm.cos", FloatOp::Cos),
        ("llvm.tan", FloatOp::Tan),
        ("llvm.tanh", FloatOp::Tanh),
        ("llvm.atan", FloatOp::Atan),
    ] {
        v.lanewise(name, UNARY, move |x| x.ieee(op, &[x[0]]));
    }
    v.lanewise("llvm.atan2", BINARY, |x| x.ieee(FloatOp::Atan2, &[x[0], x[1]]));
    v.lanewise("llvm.ldexp", "F I -> F", |x| x.machine.any_nan(x.format(), times_power_of_two(x.float(0), x[1])))
        .spelled(Spelling::Overloaded(&[Suffix::Operand(0), Suffix::Operand(1)]));

    v.spelling = Spelling::Virtual;
    // A sum that never becomes a call. It is for rare paths among vector code, whose registers a call would spill.
    v.lanewise("inline.fadd", BINARY, |x| x.ieee(FloatOp::Add, &[x[0], x[1]])).commutative();

    // LLVM has no intrinsics for these functions of libm.
    for (name, op) in [("math.erf", FloatOp::Erf), ("math.expm1", FloatOp::Expm1), ("math.log1p", FloatOp::Log1p)] {
        v.lanewise(name, UNARY, move |x| x.ieee(op, &[x[0]]));
    }
    v.lanewise("math.fdim", BINARY, |x| {
        let (a, b) = (x.float(0), x.float(1));
        let difference = x.ieee(FloatOp::Add, &[a.bits, b.negated().bits]);
        (a.less(b) | a.equals(b)).select(difference.like(0), difference)
    });
    v.lanewise("math.logb", UNARY, |x| x.machine.any_nan(x.format(), binary_exponent(x.float(0))));
    v.lanewise("math.nextafter", BINARY, |x| x.machine.any_nan(x.format(), next_toward(x.float(0), x.float(1))));
}

/// The power of two of the leading bit of `x`, as a float.
fn binary_exponent(x: Ieee) -> Word {
    let Scaled { magnitude, exponent, .. } = x.scaled();
    let (_, leading_zeros) = magnitude.normalize();
    let power = exponent + exponent.like(i64::from(magnitude.width()) - 1) - leading_zeros.zext(exponent.width());
    let number = Scaled::from_integer(power, true).round(x.format, Underflow::Flush);
    let at_zero = float::constant(x.format, f64::NEG_INFINITY).bits;
    x.is_zero().select(at_zero, x.is_finite().select(number, x.with_sign(Word::FALSE).bits))
}

/// The float beside `from`, on the side of `to`.
fn next_toward(from: Ieee, to: Ieee) -> Word {
    let one = from.bits.like(1);
    let grows = from.less(to) ^ from.sign();
    let least = Ieee { bits: one, ..from }.with_sign(to.sign()).bits;
    let next = from.is_zero().select(least, grows.select(from.bits + one, from.bits - one));
    from.is_unordered(to).select(float::quiet_nan(from.format), from.equals(to).select(to.bits, next))
}

/// `x * 2^power`, rounded once.
fn times_power_of_two(x: Ieee, power: Word) -> Word {
    let Scaled { negative, magnitude, exponent } = x.scaled();
    // Beyond these limits every double has become zero or infinite. Within them no sum overflows.
    let power = power.sext(power.width().max(32));
    let sum = exponent.sext(16) + clamped(power, 4000).slice(0, 16);
    let scaled = Scaled { negative, magnitude, exponent: clamped(sum, 1200).slice(0, exponent.width()) };
    (x.is_finite() & !x.is_zero()).select(scaled.round(x.format, Underflow::Gradual), x.bits)
}

/// The signed `n`, brought within `limit` of zero.
fn clamped(n: Word, limit: i64) -> Word {
    let (least, most) = (n.like(-limit), n.like(limit));
    n.slt(least).select(least, most.slt(n).select(most, n))
}

fn comparisons(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    for predicate in FCmp::ALL {
        let definition = v.lanewise(&format!("fcmp.{predicate}"), "F F -> i1", move |x| {
            let (a, b) = (x.float(0), x.float(1));
            let accepts = |ordering: Ordering| Word::from_bool(predicate.accepts(ordering));
            accepts(Ordering::Equal) & a.equals(b)
                | accepts(Ordering::Greater) & b.less(a)
                | accepts(Ordering::Less) & a.less(b)
                | Word::from_bool(predicate.accepts_nan()) & a.is_unordered(b)
        });
        definition.is_commutative = predicate.swapped() == predicate;
    }

    // All of these put -0 below +0. Older LangRefs let `maxnum` return either zero, so this suits every version.
    v.spelling = BY_OPERAND;
    for (stem, is_max) in [("max", Word::TRUE), ("min", Word::FALSE)] {
        for (suffix, skips_nan) in [("num", true), ("imumnum", true), ("imum", false)] {
            v.lanewise(&format!("llvm.{stem}{suffix}"), BINARY, move |x| {
                let (a, b) = (x.float(0), x.float(1));
                let ordered = (a.precedes(b) ^ is_max).select(a.bits, b.bits);
                let (if_a_is_nan, if_b_is_nan) = if skips_nan { (b.bits, a.bits) } else { (a.bits, b.bits) };
                x.machine.any_nan(a.format, a.is_nan().select(if_a_is_nan, b.is_nan().select(if_b_is_nan, ordered)))
            })
            .commutative();
        }
    }

    v.lanewise("llvm.is.fpclass", "F !i32 -> i1", |x| {
        let (a, mask) = (x.float(0), x[1]);
        let is_quiet = a.fraction().sign();
        // Bits 2 to 5 are the negative classes from infinity to zero, and bits 6 to 9 their mirror images.
        let classes = [a.is_infinite(), a.is_finite() & !a.is_tiny(), a.is_tiny() & !a.is_zero(), a.is_zero()];
        (2..).zip(classes).fold(a.is_nan() & is_quiet.select(mask.bit(1), mask.bit(0)), |found, (bit, is_in)| {
            found | is_in & a.sign().select(mask.bit(bit), mask.bit(11 - bit))
        })
    });
}

fn conversions(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    let convert = |x: &mut LaneCall| x.machine.any_nan(x.format(), float::convert(x.float(0).format, x.format(), x[0]));
    v.lanewise("fpext", "F -> G", convert).requires(|from, to| to.lane_bits() > from.lane_bits(), "must widen");
    v.lanewise("fptrunc", "F -> G", convert).requires(|from, to| to.lane_bits() < from.lane_bits(), "must narrow");

    for (sign, signed) in [('s', true), ('u', false)] {
        v.lanewise(&format!("{sign}itofp"), "I -> F", move |x| {
            x.promises(Flags::NNEG, |x| x[0].sign());
            Scaled::from_integer(x[0], signed).round(x.format(), Underflow::Flush)
        });
        v.lanewise(&format!("fpto{sign}i"), "F -> I", move |x| {
            let (value, fits) = to_integer(x.float(0), x.width(), signed);
            x.poison_if(!fits);
            value
        });
        v.lanewise(&format!("llvm.fpto{sign}i.sat"), "F -> I", move |x| to_integer(x.float(0), x.width(), signed).0)
            .spelled(BY_RESULT_AND_OPERAND);
    }
}

/// Rounds toward zero and saturates, with 0 for a NaN. Also says whether the value fitted.
fn to_integer(x: Ieee, width: u32, signed: bool) -> (Word, Word) {
    let (least, most) = match signed {
        true => (Word::signed_min(width), !Word::signed_min(width)),
        false => (Word::new(width, 0), Word::new(width, u64::MAX)),
    };
    let (part, limit) = (x.scaled().integer_part(), x.sign().select(least, most));
    let fits = x.is_finite() & !part.overflows & !limit.zext(64).ult(part.magnitude);
    let value = part.magnitude.slice(0, width).negate_if(x.sign());
    (fits.select(value, x.is_nan().select(value.like(0), limit)), fits)
}

/// What rounding a magnitude to an integer has to go on.
struct Remainder {
    negative: Word,
    is_odd: Word,
    has_half: Word,
    has_more: Word,
}

fn roundings(v: &mut Vocabulary) {
    v.spelling = BY_OPERAND;
    let mut rounding = |name: &str, goes_away: fn(Remainder) -> Word| {
        v.lanewise(name, UNARY, move |x| x.machine.any_nan(x.format(), to_integral(x.float(0), goes_away)));
    };
    rounding("llvm.trunc", |_| Word::FALSE);
    rounding("llvm.floor", |r| r.negative & (r.has_half | r.has_more));
    rounding("llvm.ceil", |r| !r.negative & (r.has_half | r.has_more));
    let ties_from_zero: fn(Remainder) -> Word = |r| r.has_half;
    let ties_to_even: fn(Remainder) -> Word = |r| r.has_half & (r.has_more | r.is_odd);
    rounding("llvm.round", ties_from_zero);
    for name in ["llvm.roundeven", "llvm.rint", "llvm.nearbyint"] {
        rounding(name, ties_to_even);
    }

    // LangRef and C allow any value, though not poison, where the result does not fit. Here it is the saturated one.
    v.spelling = BY_RESULT_AND_OPERAND;
    for (name, goes_away) in [
        ("llvm.lrint", ties_to_even),
        ("llvm.llrint", ties_to_even),
        ("llvm.lround", ties_from_zero),
        ("llvm.llround", ties_from_zero),
    ] {
        v.lanewise(name, "F -> I", move |x| {
            let whole = Ieee { bits: to_integral(x.float(0), goes_away), ..x.float(0) };
            to_integer(whole, x.width(), true).0
        });
    }
}

fn to_integral(x: Ieee, goes_away: fn(Remainder) -> Word) -> Word {
    let Scaled { negative, magnitude, exponent } = x.scaled();
    let quarters = magnitude.above(Word::new(2, 0)).shift_right_sticky(-exponent);
    let remainder =
        Remainder { negative, is_odd: quarters.bit(2), has_half: quarters.bit(1), has_more: quarters.bit(0) };
    let magnitude = (quarters >> 2) + goes_away(remainder).zext(quarters.width());
    let rounded = Scaled { negative, magnitude, exponent: exponent.like(0) }.round(x.format, Underflow::Flush);
    exponent.sign().select(rounded, x.bits)
}
