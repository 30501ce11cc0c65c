//! Cost models: what a target accepts, and what it costs.

mod alignment;
mod check;
mod device;
mod estimate;
mod flaws;
mod form;
mod load;
mod masks;
mod model;
mod narrowing;
mod operation;
mod price;
mod probes;

pub use alignment::AlignedMember;
pub use check::{check, check_function, check_syntax, is_legal, warnings};
pub use device::{CONTROL_REGISTERS, Device};
pub use estimate::{Assumption, BadAssumption, ModuleSizes, Named, assume_sizes, unknowns};
pub use estimate::{
    Callees, Estimate, Estimator, Issued, LoopEstimate, MAX_CYCLES, SlotUse, block_frequencies, estimate,
};
pub use flaws::{Flaw, Flawed, flaws, may_use_adder};
pub use form::Accumulators;
pub use load::ModelError;
pub(crate) use load::built_in_models;
pub use model::*;
pub use narrowing::{NarrowingStore, concatenated, is_narrowing, narrowing_stores};
pub use operation::immediates;
pub use price::{MAX_MODEL_RESOURCES, Price, UNITS_PER_CYCLE, Verdict};
pub use probes::Probe;

#[cfg(test)]
mod tests;
