//! Fits lane maps to `rdregion` and `wrregion`.
//!
//! A direct region with a constant mask is a lane map, so the target-neutral rules do all the composing, through
//! bitcasts too. What is left is to find the parameters again.

use crate::graph::{Bits, Graph, GraphBuilder, Id, Slice};
use crate::ir::{Constant, Type};
use crate::legalize::generic::fit_lanes::whole_lanes;
use crate::ops::{Generic, Region, RegionOp};
use crate::rules::native::{Context, Native, Stage, is_apply, is_lanes, offer};

/// A map that needs more writes than this keeps the chain that it came from.
const MAX_WRITES: usize = 16;
/// How many moves below a write are merged into it where its whole chain is too long to fit.
const MERGE_DEPTH: u32 = 4;

pub(super) const RULES: &[Native] = &[
    region_rule("fit-read", "fits a map with one source to a read", is_lanes, fit_read),
    region_rule("fit-writes", "fits a map to writes into one of its sources, or into a constant", is_lanes, fit_writes),
    region_rule("merge-writes", "composes a write with the few moves that lead up to it", is_apply, merge_writes),
    Native {
        stage: Stage::Rewrite,
        ..region_rule("truncate-by-region", "truncates by reading the low part of each lane", is_apply, truncate)
    },
    Native {
        stage: Stage::Rewrite,
        ..region_rule("read-before-extending", "extends only the lanes that are read", is_lanes, read_before_extending)
    },
];

pub(super) const fn region_rule(
    name: &'static str,
    summary: &'static str,
    fits: fn(&crate::graph::Kind) -> bool,
    apply: fn(&mut GraphBuilder, &mut Context, Id),
) -> Native {
    Native { family: "region-collapse", targets: &["genx"], ..Native::lowering(name, summary, fits, apply) }
}

/// For each lane, the source and the lane of it that fills it.
type Picked = Vec<Option<(Id, u32)>>;

/// The vector type in whose lanes a map moves whole lanes: the result's own if it can be, or else a narrower one.
fn grain(graph: &Graph, ty: Type, bits: &Bits) -> Option<(Type, Picked)> {
    let is_data = |ty: Type| matches!(ty.lane_bits(), 8 | 16 | 32 | 64);
    let sources: Vec<Type> = bits.filled().map(|(source, ..)| graph.ty(source)).collect();
    if !is_data(ty) || !sources.iter().copied().all(is_data) {
        return None;
    }
    [64, 32, 16, 8].into_iter().filter(|&width| width <= ty.lane_bits()).find_map(|width| {
        let lane = if width == ty.lane_bits() { ty } else { Type::int(width) };
        let lanes = whole_lanes(bits, width).filter(|_| sources.iter().all(|source| source.bits() % width == 0))?;
        Some((lane.with_lanes(ty.bits() / width), lanes))
    })
}

/// A bitcast. No lane of a fitted map is wider than the result's, so it spreads no poison that the input did not.
fn cast(graph: &mut GraphBuilder, ty: Type, value: Id) -> Id {
    match graph.constant(value) {
        _ if graph.ty(value) == ty => value,
        Some(_) => graph.window(ty, value, 0),
        None => graph.machine_op(Generic::Bitcast, ty, &[value]),
    }
}

/// The operands from `vstride` to `parent_width`.
pub(super) fn shape_operands(graph: &mut GraphBuilder, region: Region, offset: Id) -> [Id; 5] {
    let [vstride, width, stride] =
        [region.vstride, region.width.into(), region.stride].map(|value| graph.int(Type::I32, value));
    [vstride, width, stride, offset, graph.literal(Constant::undef(Type::I32))]
}

/// The operands that name these positions in a vector of type `vector`.
fn direct(graph: &mut GraphBuilder, vector: Type, positions: &[Option<i64>]) -> Option<[Id; 5]> {
    let (region, start) = Region::fit(positions)?;
    let offset = i16::try_from(start * i64::from(vector.lane_bits() / 8)).ok()?;
    region.positions(vector, &[offset.into()], false)?;
    let offset = graph.int(Type::I16, offset.into());
    Some(shape_operands(graph, region, offset))
}

/// Lanes of `source` as a value of type `part`.
fn read(graph: &mut GraphBuilder, part: Type, source: Id, positions: &[Option<i64>]) -> Option<Id> {
    let vector = part.with_lanes(graph.ty(source).bits() / part.lane_bits());
    if vector.bits() == part.bits() && (0..).zip(positions).all(|(lane, at)| at.is_none_or(|at| at == lane)) {
        return Some(cast(graph, part, source));
    }
    let shape = direct(graph, vector, positions)?;
    let vector = cast(graph, vector, source);
    Some(graph.machine_op(RegionOp::Read.on(part), part, &[&[vector], &shape[..]].concat()))
}

fn fit_read(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, ty) = (graph.node(id), graph.ty(id));
        let &[source] = &node.children[..] else { return None };
        let (part, lanes) = grain(graph, ty, &graph.bits_of(node)?)?;
        let positions: Vec<_> = lanes.iter().map(|lane| lane.map(|(_, at)| i64::from(at))).collect();
        let part = read(graph, if part.lane_type() == ty { ty } else { part }, source, &positions)?;
        Some(cast(graph, ty, part))
    });
}

fn fit_writes(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let ty = graph.ty(id);
    let Some(bits) = graph.bits_of(graph.node(id)).filter(|bits| bits.sources().len() <= MAX_WRITES + 1) else {
        return;
    };
    let Some((vector, lanes)) = grain(graph, ty, &bits).filter(|_| ty.is_vector()) else { return };
    let is_constant = |graph: &Graph, source: Id| graph.constant(source).is_some();
    let in_place = |source: Id| {
        bits.filled()
            .filter(|&(from, at, slice)| from == source && slice.from == at)
            .map(|(.., slice)| slice.len)
            .sum::<u32>()
    };
    let whole = bits
        .sources()
        .into_iter()
        .filter(|&source| graph.ty(source).bits() == ty.bits() && !is_constant(graph, source));
    let kept = whole.max_by_key(|&source| in_place(source)).filter(|&source| in_place(source) > 0);
    if let Some(base) = kept {
        offer(graph, id, |graph| {
            let rest = (0..).zip(&lanes).filter_map(|(at, &lane)| Some((at, lane.filter(|&lane| lane != (base, at))?)));
            let base = cast(graph, vector, base);
            let written = write_all(graph, base, rest.collect())?;
            Some(cast(graph, ty, written))
        });
    }
    offer(graph, id, |graph| {
        let constants =
            |slice: &Slice| Slice { source: slice.source.filter(|&source| is_constant(graph, source)), ..*slice };
        let constants: Bits = bits.slices().iter().map(constants).collect();
        let rest =
            (0..).zip(&lanes).filter_map(|(at, lane)| Some((at, lane.filter(|lane| !is_constant(graph, lane.0))?)));
        let (rest, base) = (rest.collect(), graph.lanes(vector, &constants));
        let written = write_all(graph, base, rest)?;
        Some(cast(graph, ty, written))
    });
}

/// Writes each lane, given as its position, source and lane in that source: one source at a time if its lanes form a
/// region at both ends, and otherwise one run at a time.
fn write_all(graph: &mut GraphBuilder, base: Id, mut lanes: Vec<(u32, (Id, u32))>) -> Option<Id> {
    type Moves = [(u32, (Id, u32))];
    let ends = |moves: &Moves| -> [Vec<Option<i64>>; 2] {
        let (to, from) = moves.iter().map(|&(to, (_, from))| (Some(i64::from(to)), Some(i64::from(from)))).unzip();
        [to, from]
    };
    lanes.sort_by_key(|&(at, (source, _))| (source, at));
    let mut writes: Vec<&Moves> = Vec::new();
    for moves in lanes.chunk_by(|a, b| a.1.0 == b.1.0) {
        let [to, from] = ends(moves);
        match Region::fit(&to).is_some() && (Region::fit(&from).is_some() || graph.constant(moves[0].1.0).is_some()) {
            true => writes.push(moves),
            false => writes.extend(moves.chunk_by(|a, b| (a.0 + 1, a.1.1 + 1) == (b.0, b.1.1))),
        }
    }
    let (vector, all) = (graph.ty(base), graph.int(Type::I1, 1));
    (writes.len() <= MAX_WRITES).then_some(())?;
    writes.into_iter().try_fold(base, |old, moves| {
        let ([to, from], source, width) = (ends(moves), moves[0].1.0, vector.lane_bits());
        let is_scalar = moves.len() == 1 && graph.ty(source).lanes != 1;
        let part = vector.with_lanes(if is_scalar { 0 } else { moves.len() as u32 });
        let new = match graph.constant(source) {
            Some(_) => {
                graph.lanes(part, &moves.iter().map(|&(_, (_, lane))| Slice::of(source, lane * width, width)).collect())
            }
            None => read(graph, part, source, &from)?,
        };
        let shape = direct(graph, vector, &to)?;
        Some(graph.machine_op(RegionOp::Write.on(vector), vector, &[&[old, new], &shape[..], &[all]].concat()))
    })
}

fn merge_writes(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let node = graph.node(id).clone();
    if node.operation().and_then(|operation| RegionOp::of(operation.op)) != Some(RegionOp::Write) {
        return;
    }
    let Some(outer) = graph.bits_of(&node) else { return };
    // Stopping at the old value merges a nested write, and stopping below it drops a write that this one covers.
    let old = graph.find(node.children[0]);
    let older = graph.bits_of(graph.definition(old)).map(|_| graph.find(graph.definition(old).children[0]));
    for floor in [old].into_iter().chain(older) {
        let merged = graph.lanes(node.ty, &expanded(graph, &outer, floor, MERGE_DEPTH));
        graph.refine(id, merged);
    }
}

/// A map composed with the moves that define its sources, down to `floor`.
fn expanded(graph: &Graph, outer: &Bits, floor: Id, depth: u32) -> Bits {
    let inner = outer.sources().into_iter().filter(|&source| depth > 0 && source > floor).filter_map(|source| {
        Some((source, expanded(graph, &graph.bits_of(graph.definition(source))?, floor, depth - 1)))
    });
    let inner: Vec<(Id, Bits)> = inner.collect();
    outer.composed(|source| inner.iter().find(|(known, _)| *known == source).map(|(_, bits)| bits))
}

fn truncate(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, ty) = (graph.node(id), graph.ty(id));
        let source = *node.children.first().filter(|_| node.is(Generic::Trunc) && ty.lane_bits() % 8 == 0)?;
        let from = graph.bits_of(graph.definition(source)).map(|_| graph.ty(source).lane_bits())?;
        Some(
            graph.lanes(ty, &(0..ty.lane_count()).map(|lane| Slice::of(source, lane * from, ty.lane_bits())).collect()),
        )
    });
}

fn read_before_extending(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (node, ty) = (graph.node(id), graph.ty(id));
        let &[source] = &node.children[..] else { return None };
        let extension = graph.definition(source);
        let operation =
            extension.operation().filter(|_| matches!(extension.generic(), Some(Generic::SExt | Generic::ZExt)))?;
        let (narrow, wide) = (extension.children[0], extension.ty.lane_bits());
        let width =
            Some(graph.ty(narrow).lane_bits()).filter(|&width| width >= 8 && extension.ty.element == ty.element)?;
        let lanes = whole_lanes(&graph.bits_of(node)?, wide)?.into_iter();
        let bits: Bits = lanes.map(|lane| Some(Slice::of(narrow, lane?.1 * width, width))).collect::<Option<_>>()?;
        let part = graph.lanes(graph.ty(narrow).with_lanes(ty.lanes), &bits);
        Some(graph.apply(operation, ty, &[part], None))
    });
}
