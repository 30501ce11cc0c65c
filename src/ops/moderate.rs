//! Virtual operations on *moderate* floats: zeros, and magnitudes from 2^-90 to 2^90.
//!
//! Each gives IEEE 754's result, except that a zero sum or product is +0. It is poison unless its operands, its product
//! and its result are moderate. So a recipe for one need not think of subnormals, infinities, NaNs or the signs of
//! zeros, and has 36 binades for its own remainders. Only a loop plan that has tested its inputs uses them.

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
    // The second is for a loop that does nothing else, and so leaves its recipe the choice of the rounding mode.
    for name in ["moderate.fmac", "moderate.accumulate"] {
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
    v.lanewise("moderate.narrow", "f32 -> bf16", |x| {
        moderate(x, x[0]);
        float::convert(Float::Single, Float::BFloat, x[0])
    });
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
