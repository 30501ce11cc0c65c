//! LLVM IR as typed data. Whatever later stages need not understand is kept as text.

mod constant;
mod function;
mod layout;
mod module;
mod types;

pub use constant::*;
pub use function::*;
pub use layout::*;
pub use module::*;
pub use types::*;

/// An interned string. It hashes and sorts by content, so no result depends on which thread saw it first.
pub type Name = ustr::Ustr;
