//! Runs the first or the last trip by itself.
//!
//! After the first trip, a variable that holds something from the trip before, as in `previous = i` or
//! `previous = a[i]`, starts with a value that the loop's own formula gives. Before the last trip, nothing but the
//! carried values has to leave the loop. The trips run in their old order, so neither needs a proof.

use super::{MAX_TRIPS, Target};
use crate::graph::{Code, Graph, GraphBuilder, Id, Kind, Trip};
use crate::loops::Refusal;

pub(super) fn peel(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    let is_innermost =
        target.nodes(graph).iter().filter(|&&id| matches!(graph.node(id).kind, Kind::Loop(_))).count() == 1;
    if !target.is_root || !is_innermost {
        return None;
    }
    let wants_last_value = target.lasts.iter().any(|last| !target.nexts.contains(last));
    let peel = match target.refusal? {
        Refusal::Carried | Refusal::AddressFromVariable | Refusal::VaryingBase if has_delay(graph, target) => first,
        Refusal::LastValue | Refusal::LoadMeetsStore | Refusal::Carried if wants_last_value => last,
        _ => return None,
    };
    let is_long = target.has_trips(graph, 2, MAX_TRIPS);
    target.guarded(graph, code, is_long, |graph, code| peel(graph, target, code))
}

/// Whether some variable's next value reads no carried variable.
fn has_delay(graph: &Graph, target: &Target) -> bool {
    let reads_variable = |next: Id| {
        let nodes = graph.simplest_nodes_since(target.start(graph), &[next]);
        nodes.iter().any(|&id| id != target.info.index && matches!(graph.node(id).kind, Kind::Var(_)))
    };
    target.nexts.iter().any(|&next| !reads_variable(next))
}

fn first(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Vec<Id> {
    let zero = graph.int(graph.ty(target.trips), 0);
    let after_first = target.trip(graph, target.copier(graph), code, zero, &target.inits).nexts;
    let follows_index: Vec<bool> =
        target.nexts.iter().map(|&next| graph.at_trip(next, target.info.index, zero).is_some()).collect();
    let remaining = |values: &[Id]| -> Vec<Id> {
        values.iter().zip(&follows_index).filter(|(_, follows)| !**follows).map(|(&value, _)| value).collect()
    };
    let trips = (graph.plus(target.trips, -1), Some(MAX_TRIPS));
    code.repeat(graph, &target.info, trips, &remaining(&after_first), |graph, body, index, carried| {
        // The new loop's index is the number of the trip before.
        let mut carried = carried.iter().copied();
        let value = |&next: &Id| graph.at_trip(next, target.info.index, index).or_else(|| carried.next());
        let state: Vec<Id> = target.nexts.iter().filter_map(value).collect();
        let number = graph.plus(index, 1);
        let Trip { nexts, lasts } = target.trip(graph, target.copier(graph), body, number, &state);
        Trip { nexts: remaining(&nexts), lasts }
    })
}

fn last(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Vec<Id> {
    let all_but_one = graph.plus(target.trips, -1);
    let trips = (all_but_one, Some(MAX_TRIPS));
    let state = code.repeat(graph, &target.info, trips, &target.inits, |graph, body, index, carried| {
        let nexts = target.trip(graph, target.copier(graph), body, index, carried).nexts;
        Trip { lasts: nexts.clone(), nexts }
    });
    target.trip(graph, target.copier(graph), code, all_but_one, &state).lasts
}
