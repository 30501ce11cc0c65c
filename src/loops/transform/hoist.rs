//! Moves ahead of a loop the loads whose address does not change, where an address depends on what they give.
//!
//! ```text
//! for d { out[d] = table[ids[t] * 64 + d] }    =>    row = ids[t];  for d { out[d] = table[row * 64 + d] }
//! ```
//!
//! Such a load runs on every trip, the loop has at least one, and it stores only to buffers that lie apart from the
//! load's. So the load can run first, and gives the same value.

use super::{MAX_TRIPS, Target};
use crate::graph::{Code, GraphBuilder, Id, Kind, Node};
use crate::loops::Refusal;

pub(super) fn hoist_loads(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    if !target.is_root || target.refusal != Some(Refusal::AddressFromData) {
        return None;
    }
    let nodes = target.nodes(graph);
    let base_of = |pointer: Id| graph.polynomials().address_of(pointer).base;
    let stores = nodes.iter().map(|&id| graph.node(id)).filter(|node| matches!(node.kind, Kind::Store(_)));
    let stored: Vec<Id> = stores.map(|store| base_of(store.children[1])).collect();
    let mut loads = Vec::new();
    for &id in &nodes {
        let load = graph.node(id);
        let is_mark =
            |&statement: &Id| graph.node(statement).kind == Kind::Mark && graph.node(statement).place == load.place;
        if matches!(load.kind, Kind::Load(_))
            && target.is_invariant(graph, load.children[0])
            && stored.iter().all(|&base| graph.aliasing().are_apart(base, base_of(load.children[0])))
            && graph.node(target.body).children.iter().any(is_mark)
        {
            loads.push(id);
        }
    }
    loads.first()?;
    let runs = target.has_trips(graph, 1, MAX_TRIPS);
    target.guarded(graph, code, runs, |graph, code| {
        let place = graph.new_place(code.region);
        let mark = graph.add(Node::statement(Kind::Mark, place, &[]));
        code.push(graph, mark);
        let mut copier = target.copier(graph);
        for load in loads {
            let early = graph.add(Node { place: Some(place), ..graph.node(load).clone() });
            copier.replace(load, early);
        }
        target.copy(graph, copier, code)
    })
}
