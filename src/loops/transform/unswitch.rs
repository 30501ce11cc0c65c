//! Tests a condition that does not change once, before the nest, and runs a copy for each answer.
//!
//! ```text
//! for i { if mode == 0 { A } else { B } }    =>    if mode == 0 { for i { A } } else { for i { B } }
//! ```
//!
//! The input may never look at the condition, so it is frozen: where it is poison, either copy is right.

use super::Target;
use crate::graph::{Code, Graph, GraphBuilder, Id, Kind};
use crate::ir::Type;
use crate::ops::Generic;
use rustc_hash::FxHashSet;

/// A `select` that saves fewer operations than this is not worth a second copy of the plans.
const MIN_SAVING: usize = 3;

pub(super) fn unswitch(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    if !target.is_root {
        return None;
    }
    let condition = target.nodes(graph).into_iter().find_map(|id| invariant_condition(graph, target, id))?;
    let frozen = graph.op(Generic::Freeze, &[condition]);
    let arms = [1, 0].map(|answer| {
        let mut arm = code.arm(graph, 0.5);
        let mut copier = target.copier(graph);
        copier.replace(condition, graph.int(Type::I1, answer));
        let outputs = target.copy(graph, copier, &mut arm);
        (arm, outputs)
    });
    Some(code.branch(graph, frozen, None, arms))
}

/// The condition of a branch or `select`, if it is worth unswitching on.
fn invariant_condition(graph: &Graph, target: &Target, id: Id) -> Option<Id> {
    let node = graph.node(id);
    let is_branch = matches!(node.kind, Kind::If { percent: None });
    if !is_branch && !node.is(Generic::Select) {
        return None;
    }
    let condition = graph.simplest(node.children[0]);
    if graph.ty(condition) != Type::I1 || !target.is_invariant(graph, condition) || graph.constant(condition).is_some()
    {
        return None;
    }
    if target.refusal.is_some() {
        return Some(condition);
    }
    let [taken, other] =
        [1, 2].map(|arm| FxHashSet::from_iter(graph.simplest_nodes_since(target.start(graph), &[node.children[arm]])));
    let in_one_arm = || taken.symmetric_difference(&other).map(|&id| graph.node(id));
    // Plans test the condition of an inner loop before the nest anyway.
    let guards_loop = in_one_arm().any(|node| matches!(node.kind, Kind::Loop(_)));
    let saving = in_one_arm().filter(|node| node.operation().is_some() || matches!(node.kind, Kind::Load(_))).count();
    (!guards_loop && saving >= if is_branch { 1 } else { MIN_SAVING }).then_some(condition)
}
