//! Extraction: choosing one alternative for each class that the program needs.

mod problem;

pub use problem::*;
