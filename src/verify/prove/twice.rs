//! Proves rules that do one 16-bit operation in `float` and narrow its result, which rounds twice.
//!
//! The operands widen exactly, so both sides round the same real number. Let `p` be the narrow precision, 8 or 11.
//!
//! - A remainder is exact in the format of its operands, so nothing is rounded.
//! - The first rounding changes the second only if it lands on a midpoint `m` of two narrow numbers. For a quotient,
//!   `a - m * b` is a multiple of the last place of `a` or of `m * b`. So unless `a / b` is `m`, it is more than
//!   `m * 2^-(2p + 1)` away. Rounding to `float` moves it by at most `m * 2^-24`, which is too little. Below the normal
//!   range the distance exceeds 2^-143, and the move is at most 2^-150.
//! - Any other result moves by half a unit of each format, which is less than one narrow unit. Both roundings are
//!   monotonic and keep zeros, infinities and NaNs.

use super::claim::Claim;
use super::sides::application;
use crate::ir::Type;
use crate::rules::language::{ErrorBound, TermId};

/// Whether the bits of the replacement are shown to be right. `false` says nothing.
pub fn is_harmless(claim: &Claim, bound: Option<ErrorBound>) -> bool {
    match (widened_operation(claim), bound) {
        (Some("fdiv" | "frem"), None) => true,
        (Some("fdiv" | "frem" | "llvm.pow" | "llvm.atan2"), Some(ErrorBound::Ulps(limit))) => limit >= 1.0,
        _ => false,
    }
}

/// The `op` of `op(a, b) => fptrunc(op(fpext<f32>(a), fpext<f32>(b)))`, where the replacement has no flags.
fn widened_operation(claim: &Claim) -> Option<&'static str> {
    let instance = claim.values.instance;
    let operands_of = |id: TermId, name: &str, ty: Type| {
        let (op, flags, operands) = application(instance, id)?;
        (op.name() == name && flags.is_empty() && instance.terms[id].ty.lane_type() == ty).then_some(operands)
    };
    let (op, _, operands) = application(instance, claim.from)?;
    let narrow = Some(claim.before.ty.lane_type()).filter(|ty| [Type::F16, Type::BF16].contains(ty))?;
    let widened = operands_of(operands_of(claim.to, "fptrunc", narrow)?[0], op.name(), Type::F32)?;
    let sources = widened.iter().map(|&id| Some(operands_of(id, "fpext", Type::F32)?[0]));
    let are_inputs = operands.iter().all(|&id| application(instance, id).is_none());
    (are_inputs && sources.eq(operands.iter().copied().map(Some))).then(|| op.name())
}

#[cfg(test)]
mod tests {
    use crate::ir::Float;
    use crate::ops::Word;
    use crate::ops::domain::{FloatOp, float};

    /// Every pair of bf16 significands, with a normal quotient and with a subnormal one.
    #[test]
    fn a_quotient_survives_two_roundings() {
        for (a, b) in (0..128).flat_map(|a| (0..128).map(move |b| (a, b))) {
            for exponent in [127, 1, 0] {
                let narrow = [exponent << 7 | a, 129 << 7 | b].map(|bits| Word::new(16, bits));
                let wide = narrow.map(|x| float::convert(Float::BFloat, Float::Single, x));
                let twice = float::convert(Float::Single, Float::BFloat, FloatOp::Div.apply(Float::Single, &wide));
                assert_eq!(twice, FloatOp::Div.apply(Float::BFloat, &narrow));
            }
        }
    }
}
