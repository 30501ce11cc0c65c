//! Sub-group reductions. Calls that may be reordered share a place, so equal ones are one node already.

use crate::graph::{GraphBuilder, Id, Kind};
use crate::legalize::generic::pack;
use crate::ops::Reduction;
use crate::rules::native::{Context, Native, Stage, is_apply, offer};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most calls in one joint call: a register's worth of results.
const MAX_JOINED: usize = 16;

pub(super) const RULES: &[Native] = &[
    Native {
        family: "vectorize-joint",
        targets: &["xe"],
        is_optional: true,
        ..Native::lowering(
            "join-waves",
            "joins independent WaveAll calls of one stretch",
            |kind| *kind == Kind::Mark,
            join,
        )
    },
    Native {
        family: "simplify",
        targets: &["xe"],
        stage: Stage::Rewrite,
        ..Native::lowering(
            "uniform-wave",
            "drops a minimum, maximum, and or or of a uniform value",
            is_apply,
            of_uniform,
        )
    },
];

fn of_uniform(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id);
        node.operation().filter(|operation| operation.op.is_convergent())?;
        let reduction = Reduction::numbered(graph.integer(node.children[1])?, node.ty)?;
        let is_unpredicated = node.children.len() == 3 || graph.integer(node.children[2]) == Some(-1);
        (reduction.is_idempotent && is_unpredicated && graph.is_uniform(node.children[0])).then_some(node.children[0])
    });
}

/// Calls are independent if equally many calls lead up to each, along the longest chain.
fn join(graph: &mut GraphBuilder, context: &mut Context, mark: Id) {
    let Some(place) = graph.node(mark).place else { return };
    let calls = graph.pinned_at(place);
    if !calls.iter().all(|&call| graph.node(call).operation().is_some_and(|operation| operation.op.is_convergent())) {
        return;
    }
    let mut levels: FxHashMap<Id, u32> = FxHashMap::default();
    let mut groups: BTreeMap<_, Vec<Id>> = BTreeMap::new();
    for id in graph.nodes_since(graph.position_of(mark), calls) {
        let node = graph.node(id);
        let level = node.children.iter().filter_map(|child| levels.get(child)).max().copied().unwrap_or(0);
        let is_call = node.place == Some(place);
        levels.insert(id, level + u32::from(is_call));
        if is_call && !node.ty.is_vector() && graph.refinements(id).next().is_none() {
            groups.entry((level, node.ty, node.children[1..].to_vec())).or_default().push(id);
        }
    }
    for calls in groups.values().flat_map(|calls| calls.chunks(MAX_JOINED)).filter(|calls| calls.len() > 1) {
        pack::offer_packs(graph, context, calls);
    }
}
