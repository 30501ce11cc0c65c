//! Regions that no lane map describes, because their offset or their mask is known only at run time.
//!
//! An indirect region may be out of range, so it has a place. What is made from it takes that place.

use super::fit_regions::{region_rule, shape_operands};
use crate::graph::{Graph, GraphBuilder, Id, Operation, Place, Slice};
use crate::ir::Type;
use crate::ops::{Generic, Region, RegionOp};
use crate::rules::native::{Context, Native, Stage, is_apply};

pub(super) const RULES: &[Native] = &[
    Native {
        stage: Stage::Rewrite,
        ..region_rule(
            "collapse-indirect-read",
            "reads through a read or a write, or each lane once",
            is_apply,
            collapse_read,
        )
    },
    Native {
        stage: Stage::Rewrite,
        ..region_rule("collapse-indirect-write", "drops or merges indirect and masked writes", is_apply, collapse_write)
    },
];

/// Where a region lies.
#[derive(Clone, Copy)]
struct Window {
    region: Region,
    offset: Id,
    place: Option<Place>,
}

/// A node that is a region operation with a single offset.
#[derive(Clone, Copy)]
struct Move {
    /// What is read from, or written into.
    vector: Id,
    window: Window,
    /// A write's new lanes and its mask.
    written: Option<(Id, Id)>,
    is_lane_map: bool,
}

impl Move {
    fn of(graph: &Graph, class: Id, kind: RegionOp) -> Option<Move> {
        let node = graph.definition(class);
        node.operation().filter(|operation| RegionOp::of(operation.op) == Some(kind))?;
        let operand = |index: usize| graph.find(node.children[index]);
        let written = (kind == RegionOp::Write).then(|| (operand(1), operand(7)));
        let lanes = written.map_or(node.ty, |(new, _)| graph.ty(new)).lane_count();
        let setting = |index: usize| graph.integer(operand(kind.shape_operand() + index));
        let region = Region::new(lanes, [setting(0)?, setting(1)?, setting(2)?])?;
        let offset = Some(operand(kind.offset_operand())).filter(|&offset| !graph.ty(offset).is_vector())?;
        let is_lane_map = graph.bits_of(node).is_some();
        let size = i64::from(node.ty.lane_bits() / 8);
        let is_in_range = graph.integer(offset).is_none_or(|offset| {
            offset % size == 0 && region.positions(graph.ty(operand(0)), &[offset], false).is_some()
        });
        let window = Window { region, offset, place: node.place };
        is_in_range.then_some(Move { vector: operand(0), window, written, is_lane_map })
    }

    fn is_unmasked(&self, graph: &Graph) -> bool {
        self.written.is_none_or(|(_, mask)| graph.integer(mask) == Some(-1))
    }
}

impl Window {
    fn distances(&self) -> impl Iterator<Item = i64> {
        (0..self.region.lanes).map(|lane| self.region.distance(lane))
    }

    fn is_same(&self, other: &Window) -> bool {
        self.offset == other.offset && self.distances().eq(other.distances())
    }

    fn names_each_lane_once(&self) -> bool {
        let mut distances: Vec<i64> = self.distances().collect();
        distances.sort_unstable();
        distances.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// Where the lanes lie that `inner` names among this window's lanes, each of `size` bytes.
    fn narrowed(&self, graph: &mut GraphBuilder, inner: &Window, size: i64) -> Option<Window> {
        let (outer, place) = (self.region, inner.place.or(self.place));
        let (region, shift) = match (graph.integer(inner.offset), outer.as_line()) {
            (Some(offset), _) => {
                let positions =
                    inner.distances().map(|distance| Some(outer.distance((offset / size + distance) as u32)));
                let (region, start) = Region::fit(&positions.collect::<Vec<_>>())?;
                (region, graph.int(Type::I16, start * size))
            }
            (None, Some(stride)) => {
                let scaled =
                    |distance: i64| distance.checked_mul(stride).filter(|&distance| i16::try_from(distance).is_ok());
                let region = Region {
                    vstride: scaled(inner.region.vstride)?,
                    stride: scaled(inner.region.stride)?,
                    ..inner.region
                };
                (region, graph.times(inner.offset, stride))
            }
            // A run-time start may fall anywhere in a row, so only a single lane is sure to stay within it.
            (None, None) if inner.region.as_line() == Some(0) => {
                let row_bytes = i16::try_from(i64::from(outer.width) * size).ok()?.into();
                let [row, column] =
                    [Generic::UDiv, Generic::URem].map(|part| graph.op_with(part, inner.offset, row_bytes));
                let parts = [graph.times(row, outer.vstride * size), graph.times(column, outer.stride)];
                (inner.region, graph.op(Generic::Add, &parts))
            }
            (None, None) => return None,
        };
        // The constant goes last, where it becomes the address register's immediate.
        let offset = match (graph.integer(shift), graph.integer(self.offset)) {
            (Some(shift), _) => graph.plus(self.offset, shift),
            (_, Some(start)) => graph.plus(shift, start),
            _ => graph.op(Generic::Add, &[self.offset, shift]),
        };
        Some(Window { region, offset, place })
    }

    fn read(&self, graph: &mut GraphBuilder, ty: Type, vector: Id) -> Id {
        let shape = shape_operands(graph, self.region, self.offset);
        graph.apply(Operation::plain(RegionOp::Read.on(ty)), ty, &[&[vector], &shape[..]].concat(), self.place)
    }

    fn write(&self, graph: &mut GraphBuilder, old: Id, (new, mask): (Id, Id)) -> Id {
        let (ty, shape) = (graph.ty(old), shape_operands(graph, self.region, self.offset));
        graph.apply(
            Operation::plain(RegionOp::Write.on(ty)),
            ty,
            &[&[old, new], &shape[..], &[mask]].concat(),
            self.place,
        )
    }
}

fn is_undefined(graph: &Graph, class: Id) -> bool {
    graph
        .constant(class)
        .and_then(|constant| constant.lanes())
        .is_some_and(|lanes| lanes.iter().all(|lane| lane.bits().is_none()))
}

fn splat_bits(graph: &Graph, class: Id) -> Option<u64> {
    graph.constant(class)?.as_splat()
}

fn collapse_read(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let Some(read) = Move::of(graph, id, RegionOp::Read) else { return };
    let (ty, window, mut found) = (graph.ty(id), read.window, Vec::new());
    if is_undefined(graph, read.vector) || splat_bits(graph, read.vector).is_some() {
        let lane = Slice::of(read.vector, 0, ty.lane_bits());
        found.push(graph.lanes(ty, &std::iter::repeat_n(lane, ty.lane_count() as usize).collect()));
    }
    if let Some(source) =
        Move::of(graph, read.vector, RegionOp::Read).filter(|source| !(source.is_lane_map && read.is_lane_map))
        && let Some(composed) = source.window.narrowed(graph, &window, i64::from(ty.lane_bits() / 8))
    {
        found.push(composed.read(graph, ty, source.vector));
    }
    if let Some(write @ Move { written: Some((new, _)), .. }) = Move::of(graph, read.vector, RegionOp::Write)
        && write.is_unmasked(graph)
        && write.window.is_same(&window)
        && window.names_each_lane_once()
    {
        found.push(graph.window(ty, new, 0));
    }
    found.extend(read_distinct_lanes(graph, ty, &read));
    found.into_iter().for_each(|alternative| graph.refine(id, alternative));
}

/// An indirect read that repeats rows or columns, as a read of each lane once and a direct one that repeats them.
fn read_distinct_lanes(graph: &mut GraphBuilder, ty: Type, read: &Move) -> Option<Id> {
    let Region { lanes, vstride, width, stride } = read.window.region;
    let (distinct, repeats) = match (vstride, stride) {
        _ if read.is_lane_map || width == lanes || width == 1 => return None,
        (0, 1..) => (Region::line(width, stride), read.window.region.with_strides(0, 1)),
        (1.., 0) => (Region::line(lanes / width, vstride), read.window.region.with_strides(1, 0)),
        _ => return None,
    };
    let once = Window { region: distinct, ..read.window }.read(graph, ty.with_lanes(distinct.lanes), read.vector);
    let lane = |lane: u32| Slice::of(once, repeats.distance(lane) as u32 * ty.lane_bits(), ty.lane_bits());
    Some(graph.lanes(ty, &(0..lanes).map(lane).collect()))
}

fn collapse_write(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let Some(write @ Move { written: Some((new, mask)), vector: old, window, .. }) =
        Move::of(graph, id, RegionOp::Write)
    else {
        return;
    };
    let read_back =
        |graph: &Graph, part: Id| Move::of(graph, part, RegionOp::Read).filter(|read| read.window.is_same(&window));
    let mut found = Vec::new();
    if is_undefined(graph, new) || graph.integer(mask) == Some(0) {
        found.push(old);
    }
    if let Some(read) = read_back(graph, new).filter(|read| graph.ty(read.vector) == graph.ty(id))
        && (read.vector == old || is_undefined(graph, old))
    {
        found.push(read.vector);
    }
    if let Some(earlier) = Move::of(graph, old, RegionOp::Write).filter(|earlier| earlier.window.is_same(&window))
        && !write.is_lane_map
        && (write.is_unmasked(graph) || earlier.written.is_some_and(|(_, same)| same == mask))
    {
        found.push(window.write(graph, earlier.vector, (new, mask)));
    }
    // A write into a part that holds what the whole holds there, which is then written back.
    if let Some(inner @ Move { written: Some(lanes), vector: part, .. }) = Move::of(graph, new, RegionOp::Write)
        && !(inner.is_lane_map && write.is_lane_map)
        && write.is_unmasked(graph)
        && window.names_each_lane_once()
        && (is_undefined(graph, part)
            || read_back(graph, part).is_some_and(|read| read.vector == old)
            || splat_bits(graph, part).is_some_and(|bits| splat_bits(graph, old) == Some(bits)))
    {
        let size = i64::from(graph.ty(id).lane_bits() / 8);
        // The old value has to be there in time, which only the outer write's place or a read of it makes sure of.
        let is_ready = window.place.is_some() || graph.constant(old).is_some() || !is_undefined(graph, part);
        let composed = window.narrowed(graph, &inner.window, size).filter(|_| is_ready || inner.window.place.is_none());
        let composed = composed.map(|composed| Window { place: window.place.or(composed.place), ..composed });
        found.extend(composed.map(|composed| composed.write(graph, old, lanes)));
    }
    found.into_iter().for_each(|alternative| graph.refine(id, alternative));
}
