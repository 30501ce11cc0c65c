//! Fits a lane map that fills one scalar to extracts, shifts and masks.

use super::fit_lanes::{reinterpret, settled};
use crate::graph::{Bits, Graph, GraphBuilder, Id, Slice};
use crate::ir::{Type, low_bits};
use crate::ops::Generic;
use crate::rules::native::{Context, Native, is_lanes, offer};

pub(in crate::legalize) const RULES: &[Native] =
    &[Native::lowering("fit-scalar", "builds a scalar from bits of other values", is_lanes, fit_scalar)];

fn fit_scalar(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let ty = graph.ty(id);
        let bits = graph.bits_of(graph.node(id)).filter(|_| !ty.is_vector())?;
        let filled: Vec<_> = bits.filled().collect();
        let word = match filled[..] {
            [(source, 0, slice)] if !graph.ty(source).is_vector() => from_scalar(graph, ty, source, slice),
            [(source, 0, slice)] if !crosses_words(graph, source, slice) => from_vector(graph, ty, source, slice)?,
            _ => assemble(graph, &bits),
        };
        Some(convert(graph, ty, word))
    });
}

/// Between scalars of any width, keeping the low bits.
fn convert(graph: &mut GraphBuilder, ty: Type, value: Id) -> Id {
    if graph.ty(value).bits() == ty.bits() {
        return reinterpret(graph, ty, value);
    }
    let integer = reinterpret(graph, Type::int(graph.ty(value).bits()), value);
    let resized = graph.resize(Generic::ZExt, Type::int(ty.bits()), integer);
    reinterpret(graph, ty, resized)
}

fn from_scalar(graph: &mut GraphBuilder, ty: Type, source: Id, slice: Slice) -> Id {
    if slice.from == 0 && graph.ty(source).bits() == ty.bits() {
        return source;
    }
    let integer = reinterpret(graph, Type::int(graph.ty(source).bits()), source);
    graph.op_with(Generic::LShr, integer, slice.from.into())
}

fn is_whole_lane(graph: &Graph, source: Id, slice: Slice) -> bool {
    slice.len == graph.ty(source).lane_bits() && slice.from.is_multiple_of(slice.len)
}

/// Whether no single extract reaches all of a slice.
fn crosses_words(graph: &Graph, source: Id, slice: Slice) -> bool {
    let ty = graph.ty(source);
    let is_one_extract = is_whole_lane(graph, source, slice) && can_extract(graph, ty);
    ty.is_vector() && slice.from % 32 + slice.len > 32 && !is_one_extract && (ty.bits(), slice.len) != (64, 64)
}

fn can_extract(graph: &Graph, vector: Type) -> bool {
    graph.model.price("extractelement", vector.lane_type(), &[vector, Type::I32], &[]).legal().is_some()
}

/// A source that no register holds gives nothing here: the map reaches its pieces by composition.
fn from_vector(graph: &mut GraphBuilder, ty: Type, source: Id, slice: Slice) -> Option<Id> {
    let (vector, register) = (graph.ty(source), graph.model.vector_bits);
    let extract = |graph: &mut GraphBuilder, vector: Id, lane: u32| {
        let index = graph.int(Type::I32, lane.into());
        graph.machine_op(Generic::ExtractElement, graph.ty(vector).lane_type(), &[vector, index])
    };
    if is_whole_lane(graph, source, slice) && can_extract(graph, vector) {
        return Some(extract(graph, source, slice.from / slice.len));
    }
    if vector.lane_bits() % 8 != 0 || !vector.bits().is_power_of_two() || vector.bits() > 2 * register {
        return None;
    }
    if vector.bits() <= 64 {
        let integer = reinterpret(graph, Type::int(vector.bits()), source);
        return Some(graph.op_with(Generic::LShr, integer, slice.from.into()));
    }
    let is_lane = matches!(slice.len, 8 | 16 | 32) && slice.from.is_multiple_of(slice.len);
    let lane = if !is_lane {
        Type::I32
    } else if ty.bits() == slice.len {
        ty
    } else {
        Type::int(slice.len)
    };
    let span = vector.bits().min(register);
    let view = graph.window(lane.with_lanes(span / lane.bits()), source, slice.from / span * span);
    let element = extract(graph, view, slice.from % span / lane.bits());
    Some(if is_lane { element } else { graph.op_with(Generic::LShr, element, (slice.from % 32).into()) })
}

fn assemble(graph: &mut GraphBuilder, bits: &Bits) -> Id {
    let word = if bits.width() <= 32 { Type::I32 } else { Type::I64 };
    if let Some(bit) = bits.as_splat(1).filter(|_| bits.filled().count() > 2) {
        let bit = graph.lanes(Type::I1, &Bits::from_iter([bit]));
        return graph.cast(Generic::SExt, word, bit);
    }
    let top = bits.filled().last().map_or(0, |(_, at, slice)| at + slice.len);
    let mut sum = graph.int(word, 0);
    for (source, mut at, mut rest) in bits.filled() {
        while rest.len > 0 {
            let len = if crosses_words(graph, source, rest) { 32 - rest.from % 32 } else { rest.len };
            let holder = if [1, 8, 16].contains(&len) { Type::int(len) } else { Type::int(len.next_multiple_of(32)) };
            let piece = graph.lanes(holder, &Bits::from_iter([Slice { len, ..rest }, Slice::gap(holder.bits() - len)]));
            let piece = if graph.constant(piece).is_some() { piece } else { settled(graph, piece) };
            let mut piece = graph.resize(Generic::ZExt, word, piece);
            if holder.bits() > len && at + len < top {
                piece = graph.op_with(Generic::And, piece, low_bits(u64::MAX, len) as i64);
            }
            let placed = graph.op_with(Generic::Shl, piece, at.into());
            sum = graph.op(Generic::Or, &[sum, placed]);
            (at, rest.from, rest.len) = (at + len, rest.from + len, rest.len - len);
        }
    }
    sum
}
