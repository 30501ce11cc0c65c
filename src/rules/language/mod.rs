//! The rule language: text to typed rules. `docs/rules.md` describes it for users.

mod rule;

pub use rule::*;
