//! Rules for Intel's compilers.

mod elements;
mod fit_regions;
mod indirect;
mod waves;

pub(super) use elements::{pass_elements_by_value, redeclare_element_calls};

use super::Native;

pub(super) const RULES: [&[Native]; 3] = [fit_regions::RULES, indirect::RULES, waves::RULES];
