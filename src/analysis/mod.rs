//! Facts about the control flow of a function.

mod counted;
mod structure;

pub use crate::ir::{Cfg, Loop, LoopId};
pub use counted::{Counted, Induction};
pub use structure::{Chain, Item, Structured, structured_loops};
