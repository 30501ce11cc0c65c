//! Intel's GPU compilers: the vector compiler's regions, the scalar compiler's sub-group reduction, and SPIR-V's
//! bf16 conversions and joint-matrix element calls.

mod bf16;
mod element;
mod region;
mod wave;

pub use element::ElementCall;
pub use region::{Region, RegionOp};
pub use wave::Reduction;

use super::vocabulary::Vocabulary;

pub(super) fn define(v: &mut Vocabulary) {
    region::define(v);
    wave::define(v);
    bf16::define(v);
}
