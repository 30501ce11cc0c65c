//! Gives a closed form to a carried value that grows by the same amount on each trip.
//!
//! ```text
//! for i { use(p); p += stride }    =>    for i { use(p + i * stride) }
//! ```
//!
//! Import has done so for constant steps. Here the step may be known only at run time, or be the work of an inner
//! loop. The polynomials hold at the value's own width, so the closed form wraps exactly as the sum does.

use super::Target;
use super::split::frozen;
use crate::graph::{Affine, Code, Graph, GraphBuilder, Id, Trip};
use crate::ops::Generic;

pub(super) fn substitute(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    let steps: Vec<Option<Affine>> = (0..target.carried.len()).map(|var| step_of(graph, target, var)).collect();
    steps.iter().flatten().next()?;
    // A loop of one trip never uses its step, so that may be poison.
    let steps: Vec<Option<Affine>> =
        steps.iter().map(|step| Some(frozen(graph, step.as_ref()?, &Affine::default()))).collect();
    let remaining = |values: &[Id]| -> Vec<Id> {
        values.iter().zip(&steps).filter(|(_, step)| step.is_none()).map(|(&value, _)| value).collect()
    };
    let trips = (target.trips, None);
    Some(code.repeat(graph, &target.info, trips, &remaining(&target.inits), |graph, body, index, carried| {
        let mut carried = carried.iter().copied();
        let value = |(&init, step): (&Id, &Option<Affine>)| match step {
            Some(step) => Some(after_trips(graph, init, step, index)),
            None => carried.next(),
        };
        let state: Vec<Id> = target.inits.iter().zip(&steps).filter_map(value).collect();
        let Trip { nexts, lasts } = target.trip(graph, target.copier(graph), body, index, &state);
        Trip { nexts: remaining(&nexts), lasts }
    }))
}

/// In bytes, for a pointer.
fn step_of(graph: &Graph, target: &Target, var: usize) -> Option<Affine> {
    let (current, next) = (target.carried[var], target.nexts[var]);
    let ty = graph.ty(current);
    let step = if ty.is_vector() {
        return None;
    } else if ty.is_pointer() {
        let address = graph.polynomials().address_of(next);
        (address.base == current).then_some(address.offset)?
    } else if ty.is_int() && ty.is_numeric() {
        graph.polynomials().affine_of(next, ty.bits()).minus(&Affine::atom(current))
    } else {
        return None;
    };
    let is_invariant = step.atoms().all(|atom| target.is_invariant(graph, atom));
    is_invariant.then_some(step)
}

fn after_trips(graph: &mut GraphBuilder, init: Id, step: &Affine, trips: Id) -> Id {
    let ty = graph.ty(init);
    let number = if ty.is_pointer() { graph.index_type(init) } else { ty };
    let operands = [graph.resize(Generic::ZExt, number, trips), graph.evaluate(number, step)];
    let distance = graph.op(Generic::Mul, &operands);
    if !ty.is_pointer() {
        return graph.op(Generic::Add, &[init, distance]);
    }
    let stepped = graph.step_pointer(init, 1, distance);
    graph.cast(Generic::Bitcast, ty, stepped)
}
