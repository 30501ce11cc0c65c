//! Facts about a function before import: its counted loops, its nesting, its sizes, its uniform values and its pinned
//! globals. Also the interval arithmetic that passes and the e-graph share.

mod counted;
mod pinned;
mod range;
#[cfg(test)]
mod range_tests;
mod sizes;
mod structure;
#[cfg(test)]
mod tests;
mod uniform;

pub use crate::ir::{Cfg, Loop, LoopId};
pub use counted::{Counted, Induction};
pub use pinned::{PinnedAccess, ViewUse, behind_bitcasts, is_pinned, view_uses};
pub use range::Range;
pub use sizes::{Evaluator, Sizes, Unknown};
pub use structure::{Chain, Item, Structured, structured_loops, why_unstructured};
pub use uniform::Uniformity;
