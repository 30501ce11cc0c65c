//! Valid modules to test the optimizer on: seeded programs, and a sweep of every operation.

mod branching;
mod carried;
mod choices;
mod counters;
mod expression;
mod indices;
mod intel;
mod mixed;
mod nest;
mod operations;
mod program;
mod reloads;
mod sweep;
mod writer;

pub use sweep::{Case, sweep};

use crate::ir::{Element, Type};
use crate::ops::Generation;
use choices::Choices;
use program::Program;

/// The module for a seed. It is defined for any data, and small enough to optimize and verify in milliseconds.
pub fn generate(seed: u64) -> String {
    Program::write(&mut Choices::seeded(seed))
}

/// A module for AIE2 that uses no intrinsics but locks and streams, as one for another generation.
pub fn retargeted(text: &str, generation: Generation) -> String {
    if text.contains(&format!("triple = \"{}", generation.architecture())) {
        return text.to_owned();
    }
    let triple = |generation: Generation| format!("triple = \"{}", generation.architecture());
    text.replace(&triple(Generation::Aie2), &triple(generation))
        .replace(&Generation::Aie2.callee(""), &generation.callee(""))
}

/// A module of regions round a pinned global, for the `genx` model.
pub fn generate_regions(seed: u64) -> String {
    intel::regions(&mut Choices::seeded(seed))
}

/// A kernel with sub-group reductions, like scalar chains and a private array, for the `xe` model.
pub fn generate_lanes(seed: u64) -> String {
    intel::lanes(&mut Choices::seeded(seed))
}

/// A small relative of the module for `seed` that still `fails`.
pub fn shrink(seed: u64, fails: impl FnMut(&str) -> bool) -> String {
    Choices::seeded(seed).shrink(Program::write, fails)
}

/// The bits of an unremarkable lane that differs from its neighbours'.
fn ordinary_bits(ty: Type, which: u32) -> u64 {
    let whole = i64::from(which * 13 % 101) - 40;
    match ty.element {
        Element::Float(float) => crate::ops::domain::float::from_f64(float, whole as f64 / 8.0),
        _ => whole as u64,
    }
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::Source;
    use crate::verify::{Effort, Options, Outcome, compare};

    /// Asserts that a module parses and that the interpreter can run it. A renamed copy is not taken on trust.
    fn assert_runs(text: &str) {
        let parse = |text: &str| {
            crate::ir::parse(&Source::new("generated.ll", text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
        };
        let options = Options { device: Some(false), effort: Effort::QUICK, ..Options::default() };
        let comparison = compare(&parse(text), &parse(&text.replace("entry", "start")), &options);
        assert!(comparison.outcome == Outcome::Same && comparison.functions[0].trials > 3, "{comparison:?}\n{text}");
    }

    #[test]
    fn programs_are_valid_and_defined() {
        (0..200).for_each(|seed| assert_runs(&super::generate(seed)));
    }

    #[test]
    fn the_sweep_is_valid_and_defined() {
        super::sweep().step_by(13).for_each(|case| assert_runs(&case.text));
    }

    #[test]
    fn shrinking_keeps_the_fault_and_little_else() {
        let fails = |text: &str| text.contains("shufflevector") && text.contains("fmul");
        let seed =
            (0..).find(|&seed| fails(&super::generate(seed)) && super::generate(seed).lines().count() > 80).unwrap();
        let small = super::shrink(seed, fails);
        assert!(fails(&small) && small.lines().count() < 45, "{small}");
    }
}
