//! Folds lane-wise operations, and splits or pads them to the lane counts that the target has.

use crate::graph::{FEW_LANES, Graph, GraphBuilder, Id, Node, Operation};
use crate::ir::{Flags, Type};
use crate::ops::Generic;
use crate::rules::native::{Context, Native, Stage, is_apply, offer};
use smallvec::SmallVec;

pub(in crate::legalize) const RULES: &[Native] = &[
    Native {
        family: "simplify",
        stage: Stage::Rewrite,
        depth: 1,
        ..Native::lowering("fold", "computes what has constant operands, or a range of one value", is_apply, fold)
    },
    Native::lowering("fit-width", "splits or pads a lane-wise operation to the target's widths", is_apply, fit_width),
    Native {
        stage: Stage::Rescue,
        ..Native::lowering("scalarize", "goes lane by lane where nothing else is legal", is_apply, rescue)
    },
];

fn fold(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, range) = (graph.node(id), graph.range(id));
        match graph.fold(node.operation()?, node.ty, &node.children) {
            Some(constant) => Some(graph.literal(constant)),
            None => (node.ty.is_int() && range.min == range.max).then(|| graph.int(graph.ty(id), range.min)),
        }
    });
}

fn lanewise(graph: &Graph, id: Id) -> Option<(Node, Operation)> {
    let node = graph.node(id);
    let (operation, types) = (node.operation()?, graph.types(&node.children));
    let is_plain = node.ty.is_numeric() && types.iter().all(|ty| ty.is_numeric()) && !node.is(Generic::Bitcast);
    (is_plain && operation.op.is_lanewise_at(node.ty, &types) && graph.constant(id).is_none())
        .then(|| (node.clone(), operation))
}

fn fit_width(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    let Some((node, operation)) = lanewise(graph, id) else { return };
    let lanes = node.ty.lane_count();
    if graph.pricing().is_native(id) {
        // A pair of registers is legal, but keeps both halves of everything around it alive at once.
        let register_lanes = graph.model.vector_bits / node.ty.lane_bits();
        if matches!(node.generic(), Some(Generic::And | Generic::Or | Generic::Xor | Generic::Add | Generic::Sub))
            && register_lanes > 0
            && lanes > register_lanes
        {
            let pieces = in_pieces(graph, &node, operation, register_lanes);
            graph.refine(id, pieces);
        }
        return;
    }
    if node.ty.is_vector() && lanes <= FEW_LANES {
        let scalars = in_pieces(graph, &node, operation, 0);
        graph.refine(id, scalars);
        if graph.pricing().is_best_as_scalars(id) {
            return;
        }
    }
    let mut widths: SmallVec<[u32; 4]> =
        context.rules.selected_widths(operation.op, node.ty, graph.ty(node.children[0])).into();
    widths.extend(graph.model.vectors.widths.iter().copied().filter(|&width| {
        let types: SmallVec<[Type; 4]> =
            (0..node.children.len()).map(|index| operand_type(graph, &node, index, width)).collect();
        graph.pricing().would_be_native(operation, node.ty.with_lanes(width), &types, &[])
    }));
    widths.sort_unstable();
    let is_fit = widths.contains(&node.ty.lanes);
    let narrower = widths.iter().rev().filter(|&&width| width < lanes).take(if is_fit { 1 } else { 2 });
    let wider = widths.iter().find(|&&width| width > lanes && !is_fit && !operation.op.may_trap());
    for &width in narrower.chain(wider.filter(|_| widths.iter().all(|&width| lanes % width != 0))) {
        let pieces = in_pieces(graph, &node, operation, width);
        graph.refine(id, pieces);
    }
}

fn rescue(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, operation) = lanewise(graph, id)
            .filter(|(node, _)| node.ty.is_vector() && context.unlegalizable.contains(&graph.find(id)))?;
        Some(in_pieces(graph, &node, operation, 0))
    });
}

fn operand_type(graph: &Graph, node: &Node, index: usize, width: u32) -> Type {
    let ty = graph.ty(node.children[index]);
    let stays = !ty.is_vector() && node.operation().is_some_and(|operation| operation.op.is_scalar_operand(index));
    if stays { ty } else { ty.with_lanes(width) }
}

/// The operation on `width` lanes at a time, where 0 means on scalars.
fn in_pieces(graph: &mut GraphBuilder, node: &Node, operation: Operation, width: u32) -> Id {
    // Padding holds anything, which must not make poison, since that could spread through a bitcast.
    let flags = operation.flags & (Flags::FAST - Flags::NNAN - Flags::NINF);
    let piece = |first: u32| {
        let operands: SmallVec<[Id; 4]> = (0..node.children.len())
            .map(|index| match (node.children[index], operand_type(graph, node, index, width)) {
                (operand, ty) if ty == graph.ty(operand) => operand,
                (operand, ty) => graph.window(ty, operand, first * ty.lane_bits()),
            })
            .collect();
        graph.apply(Operation { flags, ..operation }, node.ty.with_lanes(width), &operands, node.place)
    };
    let pieces: Vec<Id> = (0..node.ty.lane_count()).step_by(width.max(1) as usize).map(piece).collect();
    graph.concat(node.ty, &pieces)
}
