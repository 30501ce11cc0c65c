//! The values that meanings are written over.
//!
//! A [`Word`] is either known bits or a term over unknown ones. Every operation on words computes when it can and
//! builds a term when it cannot, so one function is at once an operation's interpreter, its constant folder and its
//! solver encoding. A meaning therefore never branches on data: it selects.

pub mod float;
mod native;
mod simplify;
pub mod term;
mod word;

pub use native::{FloatOp, from_f64, to_f64};
pub use word::Word;
