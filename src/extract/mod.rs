//! Extraction: choosing one alternative for each class that the program needs.

mod exact;
mod problem;

pub use exact::Exact;
pub use problem::*;
