//! `WaveAll(value, i8 operation, [i1 predicate,] i32 helper_mode)`: a reduction over the active lanes of a sub-group.
//!
//! On a vector it reduces each element by itself. Its result is no function of one lane's operands, so the meaning
//! here is only that of one step, which the interpreter repeats over its lanes.

use crate::ir::Type;
use crate::ops::Op;
use crate::ops::vocabulary::{Spelling, Suffix, Vocabulary};

/// By their numbers: the operation that combines two lanes, and whether it gives `x` for `x` and `x`.
const STEPS: [(&str, bool); 13] = [
    ("add", false),
    ("mul", false),
    ("llvm.umin", true),
    ("llvm.umax", true),
    ("llvm.smin", true),
    ("llvm.smax", true),
    ("or", true),
    ("xor", false),
    ("and", true),
    ("fadd", false),
    ("fmul", false),
    ("llvm.minnum", true),
    ("llvm.maxnum", true),
];

#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    pub step: Op,
    pub is_idempotent: bool,
}

impl Reduction {
    /// The reduction that a call's second operand names, if it works on this type.
    pub fn numbered(number: i64, ty: Type) -> Option<Reduction> {
        let &(name, is_idempotent) = STEPS.get(usize::try_from(number).ok()?)?;
        let step = Op::named(name).filter(|step| step.result_type(&[ty, ty], None).is_ok())?;
        Some(Reduction { step, is_idempotent })
    }
}

pub(super) fn define(v: &mut Vocabulary) {
    v.typed_by("llvm.genx.GenISA.WaveAll", |operands, _| match *operands {
        [value, Type::I8, Type::I32] | [value, Type::I8, Type::I1, Type::I32] if value.is_numeric() => Ok(value),
        _ => Err("takes a value, an i8, perhaps an i1, and an i32".to_owned()),
    })
    .spelled(Spelling::Overloaded(&[Suffix::Result]))
    .declared("convergent inaccessiblememonly nounwind")
    .convergent();
}
