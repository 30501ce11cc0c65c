//! From the chosen nodes back to a function in SSA form.

mod constants;
mod lower;
mod modes;
mod narrowing;
mod order;
mod pairs;
mod pinned;
mod place;
mod poison;
mod pressure;
mod scopes;
mod slots;
mod split;
mod tails;
mod tidy;

pub use constants::{cheapest_to_rematerialize, rematerialize_constants};
pub use split::split_loop;

use crate::extract::Picks;
use crate::graph::{Graph, Skeleton};
use crate::ir::{Function, InstId};
use crate::ops::Modes;
use rustc_hash::{FxHashMap, FxHashSet};

/// How the values of each block are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As the input or the plan computes them.
    Natural,
    /// To keep few vectors live.
    LowPressure,
    /// Each operand in one go, masks and long chains first. It suits one large expression.
    DepthFirst,
}

/// A function whose effects stand in blocks while its pure values do not yet.
struct Draft {
    function: Function,
    /// Operands come before their users.
    floating: Vec<InstId>,
    /// The calls that rules made, with what each needs in the control registers.
    needs: FxHashMap<InstId, Modes>,
    /// When each computation comes in the input or the plan. Moves, loads and addresses have no rank.
    ranks: FxHashMap<InstId, u32>,
    /// The loads that the stores of their block leave alone.
    loose: FxHashSet<InstId>,
    scopes: scopes::Scopes,
    /// The bitcasts that rules made.
    casts: Vec<InstId>,
}

pub fn emit(graph: &Graph, skeleton: &Skeleton, picks: &Picks, order: Order) -> Function {
    let mut draft = lower::lower(graph, skeleton, picks);
    tidy::remove_dead_values(&mut draft);
    if slots::remove_unread_slots(&mut draft) {
        tidy::remove_dead_values(&mut draft);
    }
    if let Some(control) = &graph.model.control
        && narrowing::split_stores(&mut draft, graph.model, control)
    {
        tidy::remove_dead_values(&mut draft);
    }
    place::place_values(&mut draft);
    if let Some(control) = &graph.model.control {
        narrowing::sink_to_stores(&mut draft, graph.model);
        modes::set_modes(&mut draft, control);
    }
    poison::contain(graph.module, &mut draft.function, graph.model, &draft.casts);
    pairs::separate(&mut draft.function, graph.model);
    draft.scopes.attach(graph.module, &mut draft.function);
    tidy::merge_blocks(&mut draft.function);
    if let Some(control) = &graph.model.control {
        narrowing::carry_modes_to_stores(&mut draft.function, graph.model, control);
    }
    if graph.model.loops.zero_overhead {
        tails::copy_tests(&mut draft.function);
    }
    match order {
        Order::Natural => {}
        Order::LowPressure => pressure::reorder(graph.module, &mut draft.function, graph.model, pressure::backwards),
        Order::DepthFirst => pressure::reorder(graph.module, &mut draft.function, graph.model, pressure::depth_first),
    }
    pinned::protect_views(graph.module, &mut draft.function);
    draft.function
}
