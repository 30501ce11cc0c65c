//! An e-graph superoptimizer for LLVM IR.

pub mod analysis;
pub mod authoring;
pub mod cost;
pub mod diagnostic;
pub mod experiment;
pub mod extract;
pub mod files;
pub mod graph;
pub mod ir;
pub mod ops;
pub mod pipeline;
pub mod report;
pub mod rules;
mod vectorize;
pub mod verify;
pub mod workbench;
