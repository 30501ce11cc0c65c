//! LLVM's own instructions and intrinsics, with the meanings that LangRef gives them.

mod float;
mod integer;
mod library;
#[cfg(test)]
mod tests;
mod vector;

use super::vocabulary::{Spelling, Suffix, Vocabulary};

/// The two ways in which generic intrinsics are mangled.
const BY_OPERAND: Spelling = Spelling::Overloaded(&[Suffix::Operand(0)]);
const BY_RESULT_AND_OPERAND: Spelling = Spelling::Overloaded(&[Suffix::Result, Suffix::Operand(0)]);

pub(super) fn define(v: &mut Vocabulary) {
    integer::define(v);
    float::define(v);
    vector::define(v);
    library::define(v);
}
