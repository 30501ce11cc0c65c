//! `region-collapse`: every move of lanes becomes a lane map, and maps compose.

use crate::graph::{Bits, Graph, GraphBuilder, Id, Kind, Slice};
use crate::ops::Generic;
use crate::rules::native::{Context, Native, Stage, is_apply, is_lanes, offer};
use std::rc::Rc;

/// Bounds the recursion into a chain of moves. Chains are met operands first, so even long ones stay below it.
const MAX_DEPTH: u32 = 64;

pub(in crate::legalize) const RULES: &[Native] = &[
    Native {
        stage: Stage::Rewrite,
        depth: 1,
        ..Native::lowering("lane-map", "restates a move of lanes as a lane map", is_apply, lane_map)
    },
    Native::lowering(
        "resize-by-moves",
        "truncates or zero-extends lanes by moving their bytes",
        is_apply,
        resize_by_moves,
    ),
    Native {
        depth: 1,
        ..Native::lowering("take-part", "finds a part of a value in the pieces that it is made of", is_lanes, take_part)
    },
    Native {
        family: "region-collapse",
        stage: Stage::Rewrite,
        ..Native::lowering("collapse-chain", "composes a chain of moves into one map", is_lanes, collapse_chain)
    },
    Native {
        family: "region-collapse",
        depth: 1,
        is_optional: true,
        ..Native::lowering(
            "collapse-into-source",
            "composes a map with each map that may compute its source",
            is_lanes,
            collapse_into_source,
        )
    },
];

fn lane_map(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id);
        let is_scalar_cast =
            node.is(Generic::Bitcast) && !node.ty.is_vector() && !graph.ty(node.children[0]).is_vector();
        let bits = graph.bits_of(node).filter(|_| !is_scalar_cast)?;
        Some(graph.lanes(graph.ty(id), &bits))
    });
}

fn resize_by_moves(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, ty) = (graph.node(id), graph.ty(id));
        let source = *node
            .children
            .first()
            .filter(|_| matches!(node.generic(), Some(Generic::Trunc | Generic::ZExt)) && ty.is_vector())?;
        let (from, to) = (graph.ty(source).lane_bits(), ty.lane_bits());
        if graph.pricing().is_native(id) || from % 8 + to % 8 != 0 || from.max(to) > 64 {
            return None;
        }
        let zero = graph.int(ty, 0);
        let lane =
            |index: u32| [Slice::of(source, index * from, from.min(to)), Slice::of(zero, 0, to.saturating_sub(from))];
        Some(graph.lanes(ty, &(0..ty.lanes).flat_map(lane).collect()))
    });
}

fn take_part(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    compose_with_source(graph, id, true);
}

fn collapse_into_source(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    compose_with_source(graph, id, false);
}

/// Only maps with one source are composed with every alternative, since the combinations would multiply.
/// The others are fitted by way of parts of their sources, and those have one source each.
fn compose_with_source(graph: &mut GraphBuilder, id: Id, of_parts: bool) {
    let &[source] = &graph.node(id).children[..] else { return };
    let Some(outer) = graph.bits_of(graph.node(id)).filter(|bits| bits.as_stretch().is_some() == of_parts) else {
        return;
    };
    if graph.constant(source).is_some() {
        return offer(graph, id, |graph| Some(graph.lanes(graph.ty(id), &outer)));
    }
    // What a map composes to, the composed map finds by itself.
    for alternative in graph.alternatives_until(source, |node| is_lanes(&node.kind)) {
        if let Kind::Lanes(_) = graph.node(alternative).kind
            && let Some(inner) = graph.bits_of(graph.node(alternative))
        {
            let composed = graph.lanes(graph.ty(id), &outer.composed(|_| Some(&inner)));
            graph.refine(id, composed);
        }
    }
}

fn collapse_chain(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let bits = collapsed(graph, context, id, MAX_DEPTH)?;
        Some(graph.lanes(graph.ty(id), &bits))
    });
}

/// A node's map in terms of classes that are not themselves moves.
fn collapsed(graph: &Graph, context: &mut Context, id: Id, depth: u32) -> Option<Rc<Bits>> {
    if let Some(known) = context.collapsed.get(&id) {
        return known.clone();
    }
    let bits = graph.bits_of(graph.node(id)).filter(|_| depth > 0 && !graph.origin_of(id).is_final).map(|outer| {
        let sources = outer.sources().into_iter();
        let inner: Vec<_> = sources
            .filter_map(|source| Some((source, collapsed(graph, context, graph.members(source)[0], depth - 1)?)))
            .collect();
        Rc::new(outer.composed(|source| inner.iter().find(|(known, _)| *known == source).map(|(_, bits)| &**bits)))
    });
    context.collapsed.insert(id, bits.clone());
    bits
}
