//! Extraction: choosing one alternative for each class that the program needs.

mod charges;
mod crossings;
mod dag;
mod encode;
mod exact;
mod greedy;
mod local;
mod order;
mod problem;

pub use encode::{Alternative, COST_PER_CYCLE, Encoding, Picks};
pub use exact::Exact;
pub use greedy::Greedy;
pub use problem::*;
