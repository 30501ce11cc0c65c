//! Makes two loops of one whose index is divided or masked, so that the quotient and the remainder are indices too.
//!
//! ```text
//! for i < 1024 { x[i] * scale[i / 128] }    =>    for q < 8 { for r < 128 { x[128*q + r] * scale[q] } }
//! ```
//!
//! The trips run in their old order, and any that are left over run in a loop of their own. A very short inner loop is
//! written out, so that `i & 1` becomes a constant in each copy.

use super::{MAX_TRIPS, Target};
use crate::graph::{Affine, Code, Graph, GraphBuilder, Id, Trip};
use crate::ops::{Generic, ICmp};

const MAX_WRITTEN_OUT: i64 = 4;
const MAX_STRIP: i64 = 1 << 16;

pub(super) fn strip_mine(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    let indices = graph.range(target.info.index);
    let longest = if indices.min == 0 { indices.max.min(MAX_STRIP) } else { MAX_STRIP };
    let strips = target.nodes(graph).into_iter().flat_map(|id| strips_for(graph, target, id));
    let strip = strips.filter(|strip| (2..=longest).contains(strip)).max()?;
    let mut applies = target.has_trips(graph, strip, MAX_TRIPS);
    // Inside a nest, a loop that may or may not run would keep the whole from being planned.
    let is_whole = !target.is_root || graph.integer(target.trips).is_some_and(|trips| trips % strip == 0);
    let spare = graph.op_with(Generic::URem, target.trips, strip);
    if is_whole {
        let has_no_rest = graph.op_with(ICmp::Eq, spare, 0);
        applies = graph.op(Generic::And, &[applies, has_no_rest]);
    }
    target.guarded(graph, code, applies, |graph, code| {
        let wanted = |trip: Trip| if is_whole { trip.lasts } else { [trip.nexts, trip.lasts].concat() };
        let strips = graph.op_with(Generic::UDiv, target.trips, strip);
        let trips = (strips, Some(MAX_TRIPS / strip));
        let mut results = code.repeat(graph, &target.info, trips, &target.inits, |graph, body, index, carried| {
            let first = graph.times(index, strip);
            let trip = one_strip(graph, target, body, first, strip, carried);
            Trip { nexts: trip.nexts.clone(), lasts: wanted(trip) }
        });
        if is_whole {
            return results;
        }
        let lasts = results.split_off(target.inits.len());
        let done = graph.times(strips, strip);
        let mut rest = code.arm(graph, 0.5);
        let rest_lasts =
            rest.repeat(graph, &target.info, (spare, Some(strip - 1)), &results, |graph, body, index, carried| {
                let number = graph.op(Generic::Add, &[done, index]);
                target.trip(graph, target.copier(graph), body, number, carried)
            });
        let has_rest = graph.op_with(ICmp::Ne, spare, 0);
        let no_rest = code.arm(graph, 0.5);
        code.branch(graph, has_rest, None, [(rest, rest_lasts), (no_rest, lasts)])
    })
}

/// The trips from `first` on.
fn one_strip(graph: &mut GraphBuilder, target: &Target, code: &mut Code, first: Id, strip: i64, state: &[Id]) -> Trip {
    if strip <= MAX_WRITTEN_OUT {
        let mut trip = Trip { nexts: state.to_vec(), lasts: Vec::new() };
        for offset in 0..strip {
            let number = graph.plus(first, offset);
            trip = target.trip(graph, target.copier(graph), code, number, &trip.nexts);
        }
        return trip;
    }
    // An output that is a carried value leaves the inner loop once, so that the two are seen to be the same.
    let mut leaving = target.nexts.clone();
    leaving.extend(target.lasts.iter().filter(|last| !target.nexts.contains(last)));
    let trips = (graph.int(graph.ty(first), strip), None);
    let results = code.repeat(graph, &target.info, trips, state, |graph, body, index, carried| {
        let number = graph.op(Generic::Add, &[first, index]);
        let Trip { nexts, lasts } = target.trip(graph, target.copier(graph), body, number, carried);
        let others = target.lasts.iter().zip(lasts).filter(|(last, _)| !target.nexts.contains(last));
        Trip { lasts: nexts.iter().copied().chain(others.map(|(_, copy)| copy)).collect(), nexts }
    });
    let result_of = |last: &Id| Some(results[leaving.iter().position(|known| known == last)?]);
    Trip { nexts: results[..state.len()].to_vec(), lasts: target.lasts.iter().filter_map(result_of).collect() }
}

/// The numbers of trips after which a node's operand has grown by a divisor that the node has.
fn strips_for(graph: &Graph, target: &Target, id: Id) -> Vec<i64> {
    let node = graph.node(id);
    if !node.ty.is_int() || !node.ty.is_numeric() || node.ty.is_vector() {
        return Vec::new();
    }
    let constant = node
        .children
        .get(1)
        .and_then(|&right| graph.integer(right))
        .filter(|value| value.unsigned_abs() < MAX_TRIPS as u64);
    let divisors = match (node.generic(), constant) {
        (Some(Generic::LShr | Generic::AShr), Some(bits @ 0..24)) => vec![1 << bits],
        (Some(Generic::UDiv | Generic::SDiv | Generic::URem | Generic::SRem), Some(divisor @ 1..)) => vec![divisor],
        (Some(Generic::And | Generic::Xor), Some(mask @ 1..)) => vec![2 << mask.ilog2(), 1 << mask.trailing_zeros()],
        (Some(Generic::And), Some(mask)) if mask < 0 => vec![1 << mask.trailing_zeros()],
        (Some(Generic::Trunc), _) if node.ty.bits() == 1 => vec![2],
        _ => return Vec::new(),
    };
    let operand = node.children[0];
    let whole = graph.polynomials().affine_of(operand, graph.ty(operand).bits().min(64));
    let is_solved = graph.polynomials().affine_of(id, graph.ty(id).bits()) != Affine::atom(id);
    match whole.coefficient(target.info.index).as_constant() {
        Some(step) if step != 0 && !is_solved => {
            divisors.into_iter().map(|divisor| divisor / gcd(divisor, step)).collect()
        }
        _ => Vec::new(),
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
