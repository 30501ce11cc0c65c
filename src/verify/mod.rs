//! Checks that need no hardware: an interpreter, equivalence testing and rule proofs.

mod equivalence;
pub mod generate;
pub mod interpret;
pub mod prove;

pub use equivalence::{Comparison, Effort, Options, Outcome, Tested, compare, equivalent};
