//! The tests that need outside tools. Run them with `cargo test --test tools`.

mod ir;
mod kernels;
mod probes;
mod prove;
mod shim;
mod workbench;
