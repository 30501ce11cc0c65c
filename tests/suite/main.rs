//! The integration tests that need nothing but cargo.

mod cost;
mod ir;
mod shim;
