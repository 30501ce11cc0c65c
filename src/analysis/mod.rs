//! Facts about the control flow of a function.

mod counted;

pub use crate::ir::{Cfg, Loop, LoopId};
pub use counted::{Counted, Induction};
