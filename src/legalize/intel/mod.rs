//! Rules for Intel's compilers.

mod fit_regions;
mod indirect;
mod waves;

use crate::rules::native::Native;

pub(super) const RULES: [&[Native]; 3] = [fit_regions::RULES, indirect::RULES, waves::RULES];
