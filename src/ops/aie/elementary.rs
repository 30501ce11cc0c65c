//! AIE2P's approximations of elementary functions.

use super::Generation;
use crate::ir::Float;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{self, Ieee};
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, Cells, Fault, Quirk, Word};
use smallvec::smallvec;

pub(super) fn define(v: &mut Vocabulary) {
    let generation = Generation::Aie2p;
    generation.intrinsic(v, "inv", "f32 -> f32").means(|call| reciprocal(call, |x| x));
    generation
        .intrinsic(v, "invsqrt", "f32 -> f32")
        .means(|call| reciprocal(call, |x| FloatOp::Sqrt.apply(Float::Double, &[x])));
    // These are several percent off, so nothing is built on them.
    generation.intrinsic(v, "exp2", "v16f32 -> v16bf16");
    generation.intrinsic(v, "tanh", "v16f32 -> v16bf16");
    generation.intrinsic(v, "sqrtf", "f32 -> f32");
}

/// `1 / divisor(x)`, to a unit in the last place. It is confirmed only from a normal number to a normal number.
fn reciprocal(call: &mut Call, divisor: fn(Word) -> Word) -> Result<Cells, Fault> {
    let x = call.scalar(0);
    let operands =
        [float::constant(Float::Double, 1.0).bits, divisor(float::convert(Float::Single, Float::Double, x.bits))];
    let nearest = float::convert(Float::Double, Float::Single, FloatOp::Div.apply(Float::Double, &operands));
    let is_normal = |bits: Word| {
        let number = Ieee { format: Float::Single, bits };
        number.is_finite() & !number.is_tiny()
    };
    let error = nearest.like(1).negate_if(call.machine.choice(1, nearest));
    let bits = call.machine.quirks.has(Quirk::InexactReciprocal).select(nearest + error, nearest);
    Ok(smallvec![Cell::computed(bits, &[x]).poison_if(!(is_normal(x.bits) & is_normal(nearest)))])
}
