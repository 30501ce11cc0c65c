//! From statements to a kernel, one lane at a time.

mod control;
mod finish;
mod indirect;
mod lanes;
mod memory;
mod reload;
mod scan;

use super::Refusal;
use super::kernel::{Axis, Dim, ExprId, Kernel, Location};
use crate::graph::{Access, Graph, GraphBuilder, Id, Kind, Node, Place, Position, RegionId, Var};
use crate::ir::{Flags, InstId, Type};
use crate::ops::{Hint, Op};
use memory::{Cell, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

/// The level of a fold whose accumulator the input keeps in memory, less the axis of its loop.
const MEMORY_LEVEL: u8 = 32;
/// Keeps those levels below the ones that re-rolling gives.
const MAX_LOOPS: usize = (super::kernel::FIRST_CHAIN_AXIS - MEMORY_LEVEL) as usize;

/// Consecutive statements, as import made them.
pub struct Run {
    pub statements: Vec<Id>,
    /// Classes from before this position do not change during the run.
    pub start: Position,
    pub region: RegionId,
}

/// The bytes that one lane of an access covers, over the loops that move it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Footprint {
    at: Location,
    bytes: i64,
    dims: Vec<Dim>,
}

struct Lifter<'l, 'a> {
    graph: &'l mut GraphBuilder<'a>,
    start: Position,
    /// The loads before the nest whose memory is the same when it starts.
    unchanged: Vec<Id>,
    kernel: Kernel,
    dims: Vec<Dim>,
    /// The index of each loop that has been entered.
    indices: Vec<(Id, Axis)>,
    vars: FxHashMap<Var, ExprId>,
    lanes: FxHashMap<(Id, u32), Result<ExprId, Refusal>>,
    /// The stores so far. The first scope is the whole run's.
    scopes: Vec<Scope>,
    /// For each lane of a load, what it reads where it stands.
    loaded: FxHashMap<(Id, u32), Result<ExprId, Refusal>>,
    /// Whether the statements being lifted run only under a condition that varies.
    is_conditional: bool,
    conditional_places: FxHashSet<Place>,
    /// The loads that run only under such a condition, and those that always do.
    speculated: Vec<Footprint>,
    certain: FxHashSet<Footprint>,
    stored: FxHashSet<Footprint>,
    /// What the input loads or stores on every path so far.
    touched: FxHashSet<Footprint>,
    /// What the kernel stores unchanged on the paths where the input does not store.
    written_back: Vec<Footprint>,
    levels: u8,
}

/// Whether a statement only informs: a debug record or an assumption. A plan leaves those out.
pub fn is_hint(graph: &Graph, statement: Id) -> bool {
    match graph.node(statement).kind {
        Kind::Effect { inst, .. } => {
            matches!(Hint::of(&graph.function[inst]), Some(Hint::Assumption | Hint::ScopeDeclaration))
        }
        ref other => matches!(other, Kind::Debug { .. }),
    }
}

/// Each parallel loop of the result has one store.
pub fn lift(graph: &mut GraphBuilder, run: &Run) -> Result<Kernel, Refusal> {
    let unchanged = match graph.node(run.statements[0]).kind {
        Kind::Loop(id) => graph.loop_info(id).unchanged.clone(),
        _ => Vec::new(),
    };
    let mut lifter = Lifter {
        unchanged,
        graph,
        start: run.start,
        kernel: Kernel::default(),
        dims: Vec::new(),
        indices: Vec::new(),
        vars: FxHashMap::default(),
        lanes: FxHashMap::default(),
        scopes: vec![Scope::default()],
        loaded: FxHashMap::default(),
        is_conditional: false,
        conditional_places: FxHashSet::default(),
        speculated: Vec::new(),
        certain: FxHashSet::default(),
        stored: FxHashSet::default(),
        touched: FxHashSet::default(),
        written_back: Vec::new(),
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
            Kind::Store(access) => self.store(&node, access),
            Kind::Loop(info) => self.counted_loop(info, &node.children),
            Kind::If { percent } => self.conditional(&node.children, percent),
            Kind::Bind(var) if self.graph.var(var).ty.is_vector() => Err(Refusal::MergesVectors),
            Kind::Bind(var) => {
                let value = self.lane(node.children[0], 0, 0)?;
                self.vars.insert(var, value);
                Ok(())
            }
            Kind::Mark => {
                if self.is_conditional {
                    self.conditional_places.extend(node.place);
                }
                if let Some(value) = self.graph.value_at(id) {
                    self.look_up_load(value);
                }
                Ok(())
            }
            _ if is_hint(self.graph, id) => Ok(()),
            Kind::Effect { inst, .. } => Err(self.refusal_of_effect(inst)),
            _ => Err(Refusal::OrderedInstruction),
        }
    }

    fn refusal_of_effect(&self, inst: InstId) -> Refusal {
        let inst = &self.graph.function[inst];
        match inst.callee() {
            Some(name) => Refusal::Call(name),
            None if inst.flags.contains(Flags::VOLATILE) => Refusal::Volatile,
            None if Op::of(inst).is_some_and(Op::is_float_addition) => Refusal::DeviceSum,
            None => Refusal::OrderedInstruction,
        }
    }

    /// Reads memory for a load now, although its lanes are lifted only when something uses them.
    fn look_up_load(&mut self, class: Id) {
        let node = self.graph.node(class).clone();
        if !matches!(node.kind, Kind::Load(_)) || !node.ty.is_numeric() {
            return;
        }
        let pointer = node.children[0];
        let Ok(start) = self.location(pointer) else {
            if let Some(value) = self.load_through_select(&node) {
                self.loaded.insert((class, 0), Ok(value));
            }
            return;
        };
        for lane in 0..node.ty.lane_count() {
            let value = of_lane(&start, node.ty, lane).and_then(|at| {
                self.touched.insert(self.footprint(at.clone(), node.ty));
                self.read(&at, node.ty.lane_type())
            });
            self.loaded.insert((class, lane), value);
        }
    }

    fn store(&mut self, node: &Node, access: Access) -> Result<(), Refusal> {
        let ty = self.graph.ty(node.children[0]);
        let start = self.location(node.children[1])?;
        self.note_alignment(start.base, access, self.is_conditional);
        for lane in 0..ty.lane_count() {
            let value = self.lane(node.children[0], lane, 0)?;
            let at = of_lane(&start, ty, lane)?;
            self.stored.insert(self.footprint(at.clone(), ty));
            self.touched.insert(self.footprint(at.clone(), ty));
            self.write(Cell { at, value, dims: Vec::new() })?;
        }
        Ok(())
    }

    fn footprint(&self, at: Location, ty: Type) -> Footprint {
        let dims = self.dims.iter().filter(|dim| at.offset.moves_along(dim.axis)).cloned().collect();
        Footprint { at, bytes: (ty.lane_bits() / 8).into(), dims }
    }
}

/// Where one lane of an access lies.
fn of_lane(start: &Location, ty: Type, lane: u32) -> Result<Location, Refusal> {
    match ty.lane_bits() {
        bits @ (8 | 16 | 32 | 64) => {
            Ok(Location { base: start.base, offset: start.offset.shifted(i64::from(lane) * i64::from(bits / 8)) })
        }
        bits => Err(Refusal::LaneWidth(bits)),
    }
}
