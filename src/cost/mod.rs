//! Cost models: what a target accepts, and what it costs.

mod form;
mod load;
mod model;
mod price;

pub use load::ModelError;
pub use model::*;
pub use price::{MAX_MODEL_RESOURCES, Price, UNITS_PER_CYCLE, Verdict};

#[cfg(test)]
mod tests;
