//! The integration tests that need nothing but cargo.

mod authoring;
mod checker;
mod cost;
mod discovery;
mod doctor;
mod exhaust;
mod experiment;
mod files;
mod fitting;
mod generated;
mod hazards;
mod intel;
mod ir;
mod layers;
mod prove;
mod released;
mod respelling;
mod rules;
mod shim;
#[cfg(unix)]
mod stand_in;
mod workbench;
