//! The integration tests that need nothing but cargo.

mod cost;
mod generated;
mod ir;
mod prove;
mod shim;
