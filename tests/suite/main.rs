//! The integration tests that need nothing but cargo.

mod authoring;
mod checker;
mod cost;
mod experiment;
mod files;
mod generated;
mod hazards;
mod intel;
mod ir;
mod prove;
mod rules;
mod shim;
mod workbench;
