//! Rules: the language they are written in, and their application to an e-graph.

pub mod language;
pub(crate) mod matcher;
pub mod native;
mod saturate;
mod set;

pub use saturate::{Budget, RuleStats, Saturation, Saturator, Stop};
pub use set::{RuleInfo, RuleSet, UnknownRule};
