//! Facts about the control flow of a function.

mod cfg;
mod counted;

pub use cfg::{Cfg, Loop, LoopId};
pub use counted::{Counted, Induction};
