//! Masked loads and stores: one plain access when every lane is on, and a loop over the lanes otherwise.
//! Gathers and scatters always go lane by lane.

use super::memory::{each_lane, lane_access};
use crate::graph::{Access, Alignment, Carrier, GraphBuilder, Id, Kind, LoopParts, Node, Place, RegionId, VarInfo};
use crate::ir::Type;
use crate::ops::{Generic, ICmp};
use crate::rules::native::{Context, Native, offer};

pub(in crate::legalize) const RULES: &[Native] = &[
    Native::lowering(
        "expand-masked-load",
        "tests a masked load's lanes at run time",
        |kind| *kind == Kind::Seq,
        expand_load,
    ),
    Native::lowering(
        "expand-masked-store",
        "tests a masked store's lanes at run time",
        |kind| matches!(kind, Kind::Effect { .. }),
        expand_store,
    ),
    Native::lowering(
        "expand-gather",
        "loads each lane of a gather by itself",
        |kind| *kind == Kind::Seq,
        expand_gather,
    ),
    Native::lowering(
        "expand-scatter",
        "stores each lane of a scatter by itself",
        |kind| matches!(kind, Kind::Effect { .. }),
        expand_scatter,
    ),
];

/// How often every lane is on: a mask mostly serves the last trip of a loop.
const FULL_PERCENT: u8 = 90;

struct Masked {
    pointer: Id,
    mask: Id,
    /// What is stored, or what lanes that are off load.
    value: Id,
    access: Access,
    around: RegionId,
    full: RegionId,
    partial: RegionId,
}

/// Reads either signature: LLVM 22 dropped the alignment operand.
fn masked(graph: &mut GraphBuilder, id: Id, prefix: &str) -> Option<Masked> {
    let Kind::Effect { inst, .. } = graph.node(id).kind else { return None };
    graph.function[inst].callee().filter(|name| name.starts_with(prefix) && graph.pricing().price(id).is_err())?;
    let operands = graph.effect_operands(id);
    let (pointer, mask, value) = match operands[..operands.len() - 1] {
        [pointer, .., mask, value] if graph.ty(pointer).is_pointer() => (pointer, mask, value),
        [value, pointer, .., mask] => (pointer, mask, value),
        _ => return None,
    };
    let lane_bytes = Some(graph.ty(value)).filter(|ty| ty.is_numeric() && ty.lane_bits() % 8 == 0)?.lane_bits() / 8;
    let stated = operands.iter().find_map(|&operand| graph.integer(operand).filter(|_| graph.ty(operand) == Type::I32));
    let address = Some(pointer)
        .filter(|&pointer| !graph.ty(pointer).is_vector())
        .map(|pointer| graph.polynomials().address_of(pointer));
    let known = address
        .map_or(Alignment::NONE, |address| graph.aliasing().declared_alignment(address.base).plus(&address.offset));
    let access =
        Access::aligned(known.best(Alignment::of(1 << (stated.unwrap_or(1) as u32 | lane_bytes).trailing_zeros())));
    let around = graph.region_of_node(id);
    let [full, partial] =
        [FULL_PERCENT, 100 - FULL_PERCENT].map(|percent| graph.new_region(around, f64::from(percent) / 100.0));
    Some(Masked { pointer, mask, value, access, around, full, partial })
}

impl Masked {
    fn choose(&self, graph: &mut GraphBuilder, full: &[Id], partial: &[Id]) -> Id {
        let lanes = graph.ty(self.mask).lanes;
        let mut all = graph.int(Type::I1, 1);
        for first in (0..lanes).step_by(32) {
            let (word, wanted) = (
                graph.window(Type::I32, self.mask, first),
                i64::from(u32::MAX >> 32_u32.saturating_sub(lanes - first)),
            );
            let on = graph.op_with(Generic::And, word, wanted);
            let is_full = graph.op_with(ICmp::Eq, on, wanted);
            all = graph.op(Generic::And, &[all, is_full]);
        }
        graph.branch(self.around, all, Some(FULL_PERCENT), [(self.full, full), (self.partial, partial)])
    }

    /// Whether a lane is on, and its address.
    fn lane(&self, graph: &mut GraphBuilder, lane: Id) -> (Id, Id) {
        let bytes = graph.ty(self.value).lane_bits() / 8;
        let pointer = match graph.ty(self.pointer).is_vector() {
            true => graph.op(Generic::ExtractElement, &[self.pointer, lane]),
            false => graph.step_pointer(self.pointer, bytes.into(), lane),
        };
        (graph.op(Generic::ExtractElement, &[self.mask, lane]), pointer)
    }

    /// Stores a lane if it is on.
    fn store_lane(&self, graph: &mut GraphBuilder, lane: Id, place: Place) -> Id {
        let ((is_on, pointer), region) = (self.lane(graph, lane), graph.region_at(place));
        let element = graph.op(Generic::ExtractElement, &[self.value, lane]);
        let one = graph.store(element, pointer, lane_access(self.access, graph.ty(self.value)), place);
        graph.branch(region, is_on, None, [(region, &[one]), (region, &[])])
    }

    /// The statement that loads a lane if it is on, or else takes it from `passed`, and the value that it leaves.
    fn load_lane(&self, graph: &mut GraphBuilder, lane: Id, passed: Id, region: RegionId) -> (Id, Id) {
        let ty = graph.ty(self.value);
        let element = graph.carrier(VarInfo::fresh(ty.lane_type(), region));
        let ((is_on, pointer), (place, mut on)) = (self.lane(graph, lane), marked(graph, region));
        let loaded = graph.load(ty.lane_type(), pointer, lane_access(self.access, ty), place);
        on.extend(graph.bind(region, &element, loaded));
        let passed = graph.op(Generic::ExtractElement, &[passed, lane]);
        let off = graph.bind(region, &element, passed);
        (graph.branch(region, is_on, None, [(region, &on), (region, &off)]), element.value)
    }
}

fn marked(graph: &mut GraphBuilder, region: RegionId) -> (Place, Vec<Id>) {
    let place = graph.new_place(region);
    (place, vec![graph.add(Node::statement(Kind::Mark, place, &[]))])
}

/// Import leaves a masked load or a gather as a sequence: the call, then the binding of its result.
fn bound_call(graph: &mut GraphBuilder, id: Id, prefix: &str) -> Option<(Masked, Carrier)> {
    let (&call, binds) = graph.node(id).children.split_first()?;
    let bound = |&bind: &Id| if let Kind::Bind(var) = graph.node(bind).kind { Some(var) } else { None };
    let pieces: Vec<_> = binds.iter().map(bound).collect::<Option<_>>()?;
    let load = masked(graph, call, prefix)?;
    let result = Carrier { pieces, value: load.value };
    Some((load, result))
}

fn expand_gather(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (load, result) = bound_call(graph, id, "llvm.masked.gather.")?;
        let ty = graph.ty(load.value);
        let lane = |lane: u32| {
            let lane = graph.int(Type::I32, lane.into());
            load.load_lane(graph, lane, load.value, load.around)
        };
        let (mut statements, elements): (Vec<Id>, Vec<Id>) = (0..ty.lanes).map(lane).unzip();
        let gathered = graph.concat(ty, &elements);
        statements.extend(graph.bind(load.around, &result, gathered));
        Some(graph.seq(load.around, &statements))
    });
}

fn expand_scatter(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let store = masked(graph, id, "llvm.masked.scatter.")?;
        let (lanes, place) = (graph.ty(store.value).lanes, graph.new_place(store.around));
        let lane = |lane: u32| {
            let lane = graph.int(Type::I32, lane.into());
            store.store_lane(graph, lane, place)
        };
        let statements: Vec<Id> = (0..lanes).map(lane).collect();
        Some(graph.seq(store.around, &statements))
    });
}

fn expand_store(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let store = masked(graph, id, "llvm.masked.store.")?;
        let (ty, place) = (graph.ty(store.value), graph.new_place(store.full));
        let whole = graph.store(store.value, store.pointer, store.access, place);
        let count = graph.int(Type::I32, ty.lanes.into());
        let by_lane =
            each_lane(graph, store.partial, count, ty, |graph, lane, place| vec![store.store_lane(graph, lane, place)]);
        Some(store.choose(graph, &[whole], &[by_lane]))
    });
}

fn expand_load(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (load, result) = bound_call(graph, id, "llvm.masked.load.")?;
        let ty = graph.ty(load.value);
        let (place, mut full) = marked(graph, load.full);
        let whole = graph.load(ty, load.pointer, load.access, place);
        full.extend(graph.bind(load.full, &result, whole));

        let trips = graph.int(Type::I32, ty.lanes.into());
        let mut info = graph.open_loop(load.partial, trips, 0.0);
        let region = info.body_region;
        let so_far = graph.carrier(VarInfo::fresh(ty, region));
        let (body, element) = load.load_lane(graph, info.index, so_far.value, region);
        let next = graph.op(Generic::InsertElement, &[so_far.value, element, info.index]);
        let last = graph.carrier(VarInfo::fresh(ty, load.partial));
        let (inits, nexts) = (graph.split_for(&so_far, load.value), graph.split_for(&so_far, next));
        (info.carried, info.outputs, info.name) = (so_far.pieces, last.pieces, Some("by.lane".into()));
        let mut partial =
            vec![graph.close_loop(info, LoopParts { trips, body, inits: &inits, nexts: &nexts, lasts: &nexts })];
        partial.extend(graph.bind(load.partial, &result, last.value));
        Some(load.choose(graph, &full, &partial))
    });
}
