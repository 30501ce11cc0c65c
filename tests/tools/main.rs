//! The tests that need outside tools. Run them with `cargo test --features tool-tests --test tools`.

mod ir;
mod prove;
mod workbench;
