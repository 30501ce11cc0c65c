//! The tests that need outside tools. Run them with `cargo test --test tools`.

mod ir;
mod prove;
mod workbench;
