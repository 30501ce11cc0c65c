//! Valid AIE2 modules to test the optimizer on: seeded programs, and a sweep of every operation.

mod choices;
mod expression;
mod nest;
mod operations;
mod program;
mod sweep;
mod writer;

pub use sweep::{Case, sweep};

use crate::ir::{Element, Type};
use choices::Choices;
use program::Program;

/// The module for a seed. It is defined for any data, and small enough to optimize and verify in milliseconds.
pub fn generate(seed: u64) -> String {
    Program::write(&mut Choices::seeded(seed))
}

/// A small relative of the module for `seed` that still `fails`.
pub fn shrink(seed: u64, mut fails: impl FnMut(&str) -> bool) -> String {
    let mut original = Choices::seeded(seed);
    let mut smallest = Program::write(&mut original).len();
    let replay = |made: &[u32]| Program::write(&mut Choices::replay(made.to_vec()));
    let mut tried = rustc_hash::FxHashMap::default();
    replay(&choices::shrink(original.into_made(), |made| {
        let text = replay(made);
        let size = text.len();
        let is_failing = size <= smallest && *tried.entry(text).or_insert_with_key(|text| fails(text));
        is_failing.then(|| smallest = size).map(|()| size)
    }))
}

/// The bits of an unremarkable lane that differs from its neighbours'.
fn ordinary_bits(ty: Type, which: u32) -> u64 {
    let whole = i64::from(which * 13 % 101) - 40;
    match ty.element {
        Element::Float(float) => crate::ops::domain::float::from_f64(float, whole as f64 / 8.0),
        _ => whole as u64,
    }
}
