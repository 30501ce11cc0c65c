//! From statements to a kernel, one lane at a time.

mod control;
mod finish;
mod lanes;
mod reload;

use super::Refusal;
use super::kernel::{Axis, Dim, ExprId, Kernel, Location, Store};
use crate::graph::{Access, Graph, Id, Kind, Node, Place, RegionId, Var};
use crate::ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

/// The level of a fold whose accumulator the input keeps in memory.
const MEMORY_LEVEL: u8 = 32;

const TOO_LARGE: Refusal = "its body is too large to re-roll";
pub const CARRIED: Refusal =
    "a value that one trip hands to the next is not a reduction; a loop of its own would free the rest";
pub const DEPENDENT: Refusal =
    "one trip uses memory that another writes; unless it needs that result, a separate output would lift that";

/// Consecutive statements, as import made them.
pub struct Run {
    pub statements: Vec<Id>,
    /// No older node depends on the run.
    pub oldest: Id,
    pub region: RegionId,
}

/// A store of one lane.
struct Written {
    dims: Vec<Dim>,
    store: Store,
    /// The node of the first store to this location.
    since: Id,
    /// What was stored there before the inner loops, and in how many loops.
    start: Option<(ExprId, usize)>,
}

struct Lifter<'l, 'a> {
    graph: &'l mut Graph<'a>,
    oldest: Id,
    /// The loads before the nest whose memory is the same when it starts.
    unchanged: Vec<Id>,
    kernel: Kernel,
    dims: Vec<Dim>,
    /// The index of each loop that has been entered.
    indices: Vec<(Id, Axis)>,
    vars: FxHashMap<Var, ExprId>,
    lanes: FxHashMap<(Id, u32), ExprId>,
    invariance: FxHashMap<Id, bool>,
    written: Vec<Written>,
    positions: FxHashMap<Location, usize>,
    /// For each load, its latest node. Nodes are numbered in program order.
    last_read: FxHashMap<ExprId, Id>,
    /// Whether the statements being lifted run only under a condition that varies.
    is_conditional: bool,
    conditional_places: FxHashSet<Place>,
    /// The loads that run only under such a condition, and those that always do.
    speculated: Vec<(ExprId, Vec<Dim>)>,
    certain: FxHashSet<(ExprId, Vec<Dim>)>,
    /// A bit for each axis along which some address moves.
    moving_axes: u64,
    levels: u8,
}

/// Whether a statement only informs: a debug record or an assumption. A plan leaves those out.
pub fn is_hint(graph: &Graph, statement: Id) -> bool {
    match graph.node(statement).kind {
        Kind::Effect { inst, .. } => graph.function[inst]
            .callee()
            .is_some_and(|name| name == "llvm.assume" || name.ends_with("noalias.scope.decl")),
        ref other => matches!(other, Kind::Debug { .. }),
    }
}

/// Each sweep of the result has one store.
pub fn lift(graph: &mut Graph, run: &Run) -> Result<Kernel, Refusal> {
    let unchanged = match graph.node(run.statements[0]).kind {
        Kind::Loop(id) => graph.loop_info(id).unchanged.clone(),
        _ => Vec::new(),
    };
    let mut lifter = Lifter {
        unchanged,
        graph,
        oldest: run.oldest,
        kernel: Kernel::default(),
        dims: Vec::new(),
        indices: Vec::new(),
        vars: FxHashMap::default(),
        lanes: FxHashMap::default(),
        invariance: FxHashMap::default(),
        written: Vec::new(),
        positions: FxHashMap::default(),
        last_read: FxHashMap::default(),
        is_conditional: false,
        conditional_places: FxHashSet::default(),
        speculated: Vec::new(),
        certain: FxHashSet::default(),
        moving_axes: 0,
        levels: 0,
    };
    run.statements.iter().try_for_each(|&statement| lifter.statement(statement))?;
    lifter.reload_taps();
    lifter.finish()
}

impl Lifter<'_, '_> {
    fn statement(&mut self, id: Id) -> Result<(), Refusal> {
        let node = self.graph.node(id).clone();
        match node.kind {
            Kind::Seq => node.children.iter().try_for_each(|&child| self.statement(child)),
            Kind::Store(access) => self.store(id, &node, access),
            Kind::Loop(info) if !self.is_conditional => self.counted_loop(info, &node.children),
            Kind::If { .. } => self.conditional(&node.children),
            Kind::Bind(var) if !self.graph.var(var).ty.is_vector() => {
                self.lane(node.children[0], 0, 0).map(|value| _ = self.vars.insert(var, value))
            }
            Kind::Mark => {
                self.conditional_places.extend(node.place.filter(|_| self.is_conditional));
                Ok(())
            }
            _ if is_hint(self.graph, id) => Ok(()),
            Kind::Effect { .. } => Err(
                "it holds a call, a lock, or an instruction that must keep its place; moving that out would free the rest",
            ),
            _ => Err("an inner loop or a vector depends on a condition that varies"),
        }
    }

    fn store(&mut self, id: Id, node: &Node, access: Access) -> Result<(), Refusal> {
        let (ty, at) = (self.graph.ty(node.children[0]), self.location(node.children[1], access, self.is_conditional)?);
        for lane in 0..ty.lane_count() {
            let value = self.lane(node.children[0], lane, 0)?;
            let at = Location { base: at.base, offset: at.offset.shifted(i64::from(lane) * lane_bytes(ty)?) };
            self.write(Written { dims: self.dims.clone(), store: Store { at, value }, since: id, start: None })?;
        }
        Ok(())
    }

    /// A later store to the same location replaces the earlier one. Import has forwarded its value to any load between.
    fn write(&mut self, written: Written) -> Result<(), Refusal> {
        let Some(&position) = self.positions.get(&written.store.at) else {
            self.positions.insert(written.store.at.clone(), self.written.len());
            self.written.push(written);
            return Ok(());
        };
        self.kernel.overwrites = true;
        let earlier = &mut self.written[position];
        if self.kernel[earlier.store.value].ty != self.kernel[written.store.value].ty || self.is_conditional {
            return Err(DEPENDENT);
        } else if earlier.dims == written.dims {
            earlier.store.value = written.store.value;
        } else if earlier.start.is_none() && written.dims.starts_with(&earlier.dims) {
            *earlier = Written { start: Some((earlier.store.value, earlier.dims.len())), ..written };
        } else {
            return Err(DEPENDENT);
        }
        Ok(())
    }
}

fn lane_bytes(ty: Type) -> Result<i64, Refusal> {
    if matches!(ty.lane_bits(), 8 | 16 | 32 | 64) {
        Ok((ty.lane_bits() / 8).into())
    } else {
        Err("its lanes are not 8, 16, 32 or 64 bits wide")
    }
}
