//! Virtual operations on *moderate* floats: zeros, and magnitudes from 2^-90 to 2^90.
//!
//! Each gives IEEE 754's result, except that a zero sum or product with a bf16 is +0. It is poison unless its operands, its product
//! and its result are moderate. So a recipe for one need not think of subnormals, infinities, NaNs or the signs of
//! zeros, and has 36 binades for its own remainders. Only a loop plan that has tested its inputs uses them.
//!
//! The `normal` operations, on bf16, have no upper limit, and take infinities and NaNs. They are poison only if the
//! product, or the larger term, is below the moderate magnitudes and no exact zero.

use super::Word;
use super::domain::FloatOp;
use super::domain::float::{self, Ieee};
use super::evaluate::LaneCall;
use super::vocabulary::{Spelling, Vocabulary};
use crate::ir::Float;

/// The exponent of the greatest moderate magnitude. The least is its reciprocal.
pub const MODERATE_EXPONENT: i32 = 90;

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Virtual;
    v.lanewise("moderate.fmul", "bf16 bf16 -> f32", short_product).commutative();
    // A sum that is `alone` is in a loop that rounds nothing else, which leaves its recipe the choice of the rounding mode.
    for name in ["moderate.fmac", "moderate.fmac.alone"] {
        v.lanewise(name, "bf16 bf16 f32 -> f32", |x| {
            let terms = [short_product(x), moderate(x, x[2])];
            moderate(x, x.ieee(FloatOp::Add, &terms))
        })
        .commutative();
    }
    v.lanewise("moderate.scale", "bf16 f32 -> f32", |x| product(x, widened(x[0]), x[1]));
    v.lanewise("moderate.scale2", "bf16 bf16 f32 -> f32", |x| {
        let short = short_product(x);
        product(x, short, x[2])
    })
    .commutative();
    // These keep the sign of a zero.
    for (name, op) in
        [("moderate.sum", FloatOp::Add), ("moderate.sum.alone", FloatOp::Add), ("moderate.product", FloatOp::Mul)]
    {
        v.lanewise(name, "f32 f32 -> f32", move |x| {
            let [a, b] = [x[0], x[1]];
            let result = x.ieee(op, &[a, b]);
            if op == FloatOp::Mul {
                product(x, a, b);
            }
            for value in [a, b, result] {
                moderate(x, value);
            }
            result
        })
        .commutative();
    }
    v.lanewise("normal.fadd", "bf16 bf16 -> bf16", |x| {
        let [a, b] = [x[0], x[1]].map(|bits| Ieee { format: Float::BFloat, bits });
        x.poison_if(is_below_moderate(a) & is_below_moderate(b) & !(a.is_zero() & b.is_zero()));
        let sum = Ieee { format: Float::BFloat, bits: x.ieee(FloatOp::Add, &[a.bits, b.bits]) };
        sum.is_zero().select(sum.bits.like(0), sum.bits)
    })
    .commutative();
    v.lanewise("normal.fmul", "bf16 bf16 -> bf16", |x| {
        let [a, b, product] =
            [x[0], x[1], x.ieee(FloatOp::Mul, &[x[0], x[1]])].map(|bits| Ieee { format: Float::BFloat, bits });
        x.poison_if(is_below_moderate(product) & !a.is_zero() & !b.is_zero());
        product.is_zero().select(product.bits.like(0), product.bits)
    })
    .commutative();
    v.lanewise("moderate.narrow", "f32 -> bf16", |x| {
        moderate(x, x[0]);
        float::convert(Float::Single, Float::BFloat, x[0])
    });
}

fn is_below_moderate(value: Ieee) -> Word {
    value.magnitude().ult(float::constant(value.format, 2_f64.powi(-MODERATE_EXPONENT)).magnitude())
}

fn widened(bits: Word) -> Word {
    bits.above(Word::new(16, 0))
}

fn short_product(x: &mut LaneCall) -> Word {
    product(x, widened(x[0]), widened(x[1]))
}

fn product(x: &mut LaneCall, a: Word, b: Word) -> Word {
    let [a, b] = [a, b].map(|factor| moderate(x, factor));
    let product = x.ieee(FloatOp::Mul, &[a, b]);
    let is_zero = |bits: Word| Ieee { format: Float::Single, bits }.is_zero();
    x.poison_if(is_zero(product) & !is_zero(a) & !is_zero(b));
    moderate(x, product)
}

/// A float with any zero as +0. The lane is poison unless it is moderate.
fn moderate(x: &mut LaneCall, bits: Word) -> Word {
    let value = Ieee { format: Float::Single, bits };
    let bound = |exponent: i32| float::constant(Float::Single, 2_f64.powi(exponent)).magnitude();
    let is_beyond = value.magnitude().ult(bound(-MODERATE_EXPONENT)) | bound(MODERATE_EXPONENT).ult(value.magnitude());
    x.poison_if(is_beyond & !value.is_zero());
    value.is_zero().select(bits.like(0), bits)
}
