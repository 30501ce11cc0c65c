//! The native rules that fit values to a target: widths, lane moves and memory accesses.
//!
//! They are written in Rust because they compute with lane counts and lane maps, which the rule language cannot. To add
//! one, put a [`Native`] in the `RULES` of the file that it belongs to, and name it after `USES` in a file test.
//!
//! | To | See |
//! |---|---|
//! | Tell which operation a node is | [`crate::ops::Generic`], and `Node::is` |
//! | Build the alternative | [`crate::graph::GraphBuilder`]: `op`, `int`, `window` and `concat`, and then `refine` |
//! | Find out whether it fired and was chosen | `aie-eqsat rules explain IN.ll --rule NAME`, and `--dump extract` |

mod aie;
mod generic;
mod intel;

use crate::loops;
use crate::rules::native::Native;
use generic::{bound_loop, collapse, fit_lanes, fit_scalars, lane_access, masked, memory, pack, widths};

/// Every native rule, the loop planner included, in the order in which they are tried on a node.
pub fn native_rules() -> Vec<&'static Native> {
    let common = [
        loops::RULES,
        widths::RULES,
        collapse::RULES,
        lane_access::RULES,
        memory::RULES,
        masked::RULES,
        fit_scalars::RULES,
        fit_lanes::RULES,
        aie::RULES,
        pack::RULES,
        bound_loop::RULES,
    ];
    common.into_iter().chain(intel::RULES).flatten().collect()
}
