//! LLVM IR as typed data. Whatever later stages need not understand is kept as text.

mod cfg;
mod check;
mod constant;
mod debug_info;
mod dominators;
mod float;
mod function;
mod input;
mod keywords;
mod layout;
mod lexer;
pub mod limits;
mod module;
mod names;
mod parse;
mod portable;
mod print;
mod types;
mod typing;

pub use cfg::{Cfg, Loop, LoopId};
pub use check::check_function;
pub use constant::*;
pub use debug_info::debug_field;
pub use function::*;
pub use input::read_source;
pub use layout::*;
pub use module::*;
pub use parse::{parse, parse_with_layout};
pub use portable::make_portable;
pub use types::*;

/// An interned string. It hashes and sorts by content, so no result depends on which thread saw it first.
pub type Name = ustr::Ustr;
