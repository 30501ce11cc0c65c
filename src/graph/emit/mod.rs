//! From the chosen nodes back to a function in SSA form.

mod lower;
mod modes;
mod place;
mod tidy;

use super::{Graph, Id, Skeleton};
use crate::ir::{Function, InstId};
use crate::ops::Modes;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What extraction chose.
#[derive(Clone, Debug, Default)]
pub struct Picks {
    /// The node that computes each class.
    pub nodes: FxHashMap<Id, Id>,
    /// For each of those nodes, the nodes that compute its children.
    pub operands: FxHashMap<Id, SmallVec<[Id; 4]>>,
}

/// A function whose effects stand in blocks while its pure values do not yet.
struct Draft {
    function: Function,
    /// Operands come before their users.
    floating: Vec<InstId>,
    /// The calls that rules made, with what each needs in the control registers.
    needs: FxHashMap<InstId, Modes>,
}

pub fn emit(graph: &Graph, skeleton: &Skeleton, picks: &Picks) -> Function {
    let mut draft = lower::lower(graph, skeleton, picks);
    tidy::remove_dead_values(&mut draft);
    place::place_values(&mut draft);
    if let Some(control) = &graph.model.control {
        modes::set_modes(&mut draft, control);
    }
    tidy::merge_blocks(&mut draft.function);
    draft.function
}
