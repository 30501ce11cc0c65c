//! Reductions, lanes with a run-time index, and lanes of vectors that no lane map describes.

use crate::graph::{GraphBuilder, Id, Kind, Node, Operation, reduce_lanes};
use crate::ir::{Constant, ConstantKind, Flags, Type};
use crate::ops::{Generic, ICmp};
use crate::rules::native::{Context, Native, Stage, is_apply, offer};
use smallvec::SmallVec;

pub(in crate::legalize) const RULES: &[Native] = &[
    Native {
        stage: Stage::Rewrite,
        ..Native::lowering(
            "expand-reduction",
            "reduces a vector by halves, or in order where it must",
            is_apply,
            expand_reduction,
        )
    },
    Native::lowering(
        "index-by-halves",
        "reaches a lane with a run-time index through the half that holds it",
        is_apply,
        index_by_halves,
    ),
    Native::lowering("pointer-lane", "computes one lane of a vector of pointers by itself", is_apply, pointer_lane),
];

fn expand_reduction(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id).clone();
        let reduction = node.operation()?;
        let step = Operation { op: reduction.op.reduces()?.into(), ..reduction };
        if !node.ty.is_numeric() || graph.pricing().is_native(id) {
            return None;
        }
        let (&vector, start) = node.children.split_last()?;
        let lanes = graph.ty(vector).lanes;
        let terms: Vec<Id> = match start.is_empty() || graph.freedoms(step).contains(Flags::REASSOC) {
            true => vec![reduce_lanes(graph, step, vector, lanes)],
            false => (0..lanes).map(|lane| graph.window(node.ty, vector, lane * node.ty.bits())).collect(),
        };
        let terms = start.iter().copied().chain(terms);
        let total = terms.reduce(|sum, term| graph.apply(step, node.ty, &[sum, term], None))?;
        Some(total)
    });
}

fn index_by_halves(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id).clone();
        let (vector, inserted, index) = match (node.generic(), &node.children[..]) {
            (Some(Generic::ExtractElement), &[vector, index]) => (vector, None, index),
            (Some(Generic::InsertElement), &[vector, lane, index]) => (vector, Some(lane), index),
            _ => return None,
        };
        let ty = graph.ty(vector);
        if graph.pricing().is_native(id) || !ty.is_numeric() {
            return None;
        }
        if let Some(lane) = graph.constant(index).map(Constant::as_splat) {
            return lane.is_none_or(|lane| lane >= ty.lanes.into()).then(|| graph.int(node.ty, 0));
        }
        let index = graph.resize(Generic::ZExt, Type::I32, index);
        let access = |graph: &mut GraphBuilder, vector: Id, index: Id| match inserted {
            Some(lane) => graph.op(Generic::InsertElement, &[vector, lane, index]),
            None => graph.op(Generic::ExtractElement, &[vector, index]),
        };
        let register = ty.with_lanes(graph.model.vector_bits / ty.lane_bits());
        if ty.lanes == 1 {
            return Some(graph.window(node.ty, inserted.unwrap_or(vector), 0));
        } else if ty.lane_bits() == 1 && ty.lanes <= 32 && inserted.is_none() {
            let word = graph.window(Type::I32, vector, 0);
            let shifted = graph.op(Generic::LShr, &[word, index]);
            return Some(graph.cast(Generic::Trunc, Type::I1, shifted));
        } else if ty.lanes < register.lanes && matches!(ty.lane_bits(), 8 | 16 | 32) {
            let padded = graph.window(register, vector, 0);
            let result = access(graph, padded, index);
            return Some(graph.window(node.ty, result, 0));
        }
        let half = 1 << (ty.lanes - 1).ilog2();
        let within = graph.op_with(Generic::And, index, i64::from(half) - 1);
        let is_low = graph.op_with(ICmp::Ult, index, half.into());
        let [low, high] = [0, half].map(|first| graph.window(ty.with_lanes(half), vector, first * ty.lane_bits()));
        let [in_low, in_high] = [low, high].map(|part| access(graph, part, within));
        if inserted.is_none() {
            return Some(graph.op(Generic::Select, &[is_low, in_low, in_high]));
        }
        let parts =
            [graph.op(Generic::Select, &[is_low, in_low, low]), graph.op(Generic::Select, &[is_low, high, in_high])];
        Some(graph.concat(ty, &parts))
    });
}

fn pointer_lane(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id);
        let &[vector, index] = &node.children[..] else { return None };
        let involves_pointers =
            |node: &Node| node.ty.is_pointer() || node.children.iter().any(|&child| graph.ty(child).is_pointer());
        let is_wanted = node.is(Generic::ExtractElement)
            && involves_pointers(graph.definition(vector))
            && graph.pricing().price(id).is_err();
        let lane = u32::try_from(graph.integer(index).filter(|_| is_wanted)?).ok()?;
        lane_of(graph, vector, lane)
    });
}

/// One lane of a vector in terms of its definition's operands.
fn lane_of(graph: &mut GraphBuilder, vector: Id, lane: u32) -> Option<Id> {
    let node = graph.definition(vector).clone();
    let (ty, children) = (node.ty.lane_type(), &node.children[..]);
    let extract = |graph: &mut GraphBuilder, vector: Id, lane: u32| match graph.ty(vector).is_vector() {
        true => {
            let index = graph.int(Type::I32, lane.into());
            graph.op(Generic::ExtractElement, &[vector, index])
        }
        false => vector,
    };
    match (&node.kind, node.generic()) {
        _ if lane >= node.ty.lanes => None,
        (Kind::Constant(constant), _) => Some(graph.literal(match &constant.kind {
            ConstantKind::Members(members) => members[lane as usize].clone(),
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Constant::zero(ty),
            _ => return None,
        })),
        (_, Some(Generic::InsertElement)) if graph.integer(children[2])? == i64::from(lane) => Some(children[1]),
        (_, Some(Generic::InsertElement)) => Some(extract(graph, children[0], lane)),
        (_, Some(Generic::ShuffleVector)) => {
            let (picked, lanes) = (
                graph.constant(children[2])?.lanes()?[lane as usize].bits().unwrap_or(0) as u32,
                graph.ty(children[0]).lanes,
            );
            Some(extract(graph, children[(picked / lanes) as usize], picked % lanes))
        }
        (Kind::Gep { .. }, _)
        | (
            _,
            Some(
                Generic::Select
                | Generic::PtrToInt
                | Generic::IntToPtr
                | Generic::ICmp(ICmp::Eq)
                | Generic::ICmp(ICmp::Ne)
                | Generic::Freeze,
            ),
        ) => {
            let operands: SmallVec<[Id; 4]> = children.iter().map(|&child| extract(graph, child, lane)).collect();
            Some(graph.add(Node::value(node.kind, ty, &operands)))
        }
        _ => None,
    }
}
