//! A reduction across the lanes of one vector, in generic operations.

use crate::graph::{GraphBuilder, Id, Operation};
use crate::ir::Flags;

/// Combines the lanes of a vector by halves, down to a scalar.
pub fn reduce_lanes(graph: &mut GraphBuilder, step: Operation, vector: Id, lanes: u32) -> Id {
    let lane = graph.ty(vector).lane_type();
    if lanes == 1 {
        return graph.window(lane, vector, 0);
    }
    let part = |graph: &mut GraphBuilder, first: u32, count: u32| {
        graph.window(lane.with_lanes(if count > 1 { count } else { 0 }), vector, first * lane.bits())
    };
    let half = 1 << (lanes - 1).ilog2();
    let (low, high) = (part(graph, 0, half), part(graph, half, lanes - half));
    if 2 * half == lanes && half == graph.model.vectors.narrowest_reduction {
        // Narrower steps would go lane by lane, so the rest run at this width with lanes to spare.
        let (ty, flags) = (graph.ty(low), step.flags & (Flags::FAST - Flags::NNAN - Flags::NINF));
        let step = Operation { flags, ..step };
        let mut total = graph.apply(step, ty, &[low, high], None);
        for distance in (0..half.ilog2()).rev().map(|power| lane.bits() << power) {
            let shifted = graph.window(ty, total, distance);
            total = graph.apply(step, ty, &[total, shifted], None);
        }
        return graph.window(lane, total, 0);
    } else if 2 * half == lanes {
        let halved = graph.apply(step, graph.ty(low), &[low, high], None);
        return reduce_lanes(graph, step, halved, half);
    }
    let totals = [reduce_lanes(graph, step, low, half), reduce_lanes(graph, step, high, lanes - half)];
    graph.apply(step, lane, &totals, None)
}
