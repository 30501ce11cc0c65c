//! Checks that need no hardware: an interpreter, equivalence testing and rule proofs.

mod equivalence;
pub mod generate;
pub mod interpret;
pub mod prove;

pub use equivalence::{
    Checked, Comparison, Effort, Options, Outcome, Tested, check_rewrite, compare, compare_on, equivalent,
};
pub use prove::{refute_by_sampling, refute_on};
