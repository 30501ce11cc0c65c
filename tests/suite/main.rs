//! The integration tests that need nothing but cargo.

mod cost;
mod files;
mod generated;
mod ir;
mod prove;
mod shim;
