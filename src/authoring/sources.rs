//! The instruction of the input that each node computes, or helps to compute.
//!
//! A plan restates a whole nest, and the graph only knows its nodes to come from the nest's branch. So they are matched
//! by shape with the nest's own operations. What a rule then makes of a node has that node's source.

use super::derivation;
use super::shape::{Outline, Shape, ShapeIndex, shapes};
use crate::diagnostic::Span;
use crate::graph::{Graph, Id, Kind, VarSource};
use crate::ir::{BlockId, Cfg, Constant, InstId, LoopId, Opcode};
use crate::loops;
use crate::report::InputLoops;
use rustc_hash::FxHashMap;

/// A plan's own counters and offsets look like any small scalar expression, so a scalar has to agree this deep.
const LEAST_LEVEL_OF_SCALAR: usize = 2;

pub(crate) struct Sources {
    /// By node.
    insts: Vec<Option<InstId>>,
    loops: InputLoops,
}

/// What a plan was made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Nest(LoopId),
    RunOfStores(BlockId),
}

/// What a pointer is an offset from, which tells one load from another.
#[derive(Hash)]
pub(super) enum Buffer<'c> {
    Argument(u32),
    Global(&'c Constant),
    Unknown,
}

impl Sources {
    pub fn new(graph: &Graph) -> Sources {
        let nodes = || (0..graph.node_count()).map(Id::from);
        let mut insts: Vec<Option<InstId>> = nodes().map(|id| graph.origin_of(id).inst).collect();
        if let Some(first_planned) = nodes().position(|id| is_of_plan(graph, id)) {
            let counterparts = Counterparts::new(graph, first_planned);
            let rewritten_from = rewritten_from(graph);
            for id in nodes().skip(first_planned) {
                let origin = graph.origin_of(id);
                let found = if is_of_plan(graph, id) {
                    counterparts.of(graph, id)
                } else {
                    let ranked_with = origin.rank.map(|rank| Id::from(rank as usize)).filter(|&other| other != id);
                    let parent = rewritten_from.get(&id).copied().or(ranked_with);
                    let parent = parent.filter(|&parent| graph.origin_of(parent).inst == origin.inst);
                    // A rule that loads the same bytes in another type does so on behalf of some user of them.
                    let is_load = matches!(graph.node(id).kind, Kind::Load(_));
                    let original_load = if is_load { counterparts.of(graph, id) } else { None };
                    original_load.or_else(|| insts[usize::from(parent?)])
                };
                insts[usize::from(id)] = found.or(origin.inst);
            }
        }
        Sources { insts, loops: InputLoops::of(&graph.module.source, [graph.function]) }
    }

    pub fn inst(&self, graph: &Graph, node: Id) -> Option<InstId> {
        self.insts.get(usize::from(node)).copied().unwrap_or_else(|| graph.origin_of(node).inst)
    }

    pub fn span(&self, graph: &Graph, node: Id) -> Option<Span> {
        graph.function[self.inst(graph, node)?].span
    }

    /// A loop, and what a plan adds of its own, have the line by which the summary knows the loop.
    pub fn line(&self, graph: &Graph, node: Id) -> Option<usize> {
        let inst = &graph.function[self.inst(graph, node)?];
        let whole_loop = self.loops.around(inst.span?).filter(|_| inst.is_terminator());
        Some(whole_loop.map_or(graph.module.source.line_of(inst.span?), |found| found.line))
    }
}

fn is_of_plan(graph: &Graph, id: Id) -> bool {
    graph.origin_of(id).rule.is_some_and(|rule| loops::RULES.iter().any(|planner| rule == planner.name))
}

fn rewritten_from(graph: &Graph) -> FxHashMap<Id, Id> {
    let steps = graph.steps().iter().zip(derivation::made(graph));
    steps.flat_map(|(step, made)| made.into_iter().map(|node| (node, step.from))).collect()
}

/// The input's operations, as planning read them, by their shapes.
struct Counterparts {
    cfg: Cfg,
    blocks: FxHashMap<InstId, BlockId>,
    shapes: Vec<Shape>,
    index: ShapeIndex<Scope, InstId>,
}

impl Counterparts {
    fn new(graph: &Graph, first_planned: usize) -> Counterparts {
        let (function, cfg) = (graph.function, Cfg::new(graph.function));
        let placed =
            function.block_ids().flat_map(|block| function[block].insts.iter().map(move |&inst| (inst, block)));
        let blocks: FxHashMap<InstId, BlockId> = placed.collect();
        let outlines: Vec<Outline> = (0..graph.node_count()).map(|id| outline(graph, id.into())).collect();
        let (shapes, mut index) = (shapes(&outlines), ShapeIndex::new());
        for id in (0..first_planned).map(Id::from).filter(|&id| is_operation(graph, id) && graph.simplest(id) == id) {
            let Some(inst) = graph.origin_of(id).inst.filter(|&inst| !function[inst].is_terminator()) else { continue };
            let Some(&block) = blocks.get(&inst) else { continue };
            let nests = std::iter::successors(cfg.loop_of(block), |&inner| cfg[inner].parent);
            for scope in nests.map(Scope::Nest).chain([Scope::RunOfStores(block)]) {
                index.insert(scope, &shapes[usize::from(id)], inst);
            }
        }
        Counterparts { cfg, blocks, shapes, index }
    }

    fn of(&self, graph: &Graph, id: Id) -> Option<InstId> {
        let anchor = graph.origin_of(id).inst.filter(|_| is_operation(graph, id))?;
        let block = *self.blocks.get(&anchor)?;
        let scope = match graph.function[anchor].opcode {
            Opcode::Br => Scope::Nest(self.cfg.loop_of(block)?),
            Opcode::Store { .. } => Scope::RunOfStores(block),
            // A copy of the input's own code knows its source.
            _ => return None,
        };
        let is_scalar = graph.node(id).operation().is_some() && !graph.ty(id).is_vector();
        self.index.find(scope, &self.shapes[usize::from(id)], if is_scalar { LEAST_LEVEL_OF_SCALAR } else { 0 })
    }
}

fn is_operation(graph: &Graph, id: Id) -> bool {
    let kind = &graph.node(id).kind;
    matches!(kind, Kind::Apply(_) | Kind::Load(_) | Kind::LoadPrefix(_) | Kind::Store(_) | Kind::StorePrefix(_))
}

/// Without lane counts and lane moves, in which a plan differs from its nest.
fn outline(graph: &Graph, id: Id) -> Outline {
    let operand = |&child: &Id| {
        let mut child = graph.simplest(child);
        while let (Kind::Lanes(_) | Kind::Regroup(_), Some(&moved)) =
            (&graph.node(child).kind, graph.node(child).children.first())
        {
            child = moved;
        }
        usize::from(child)
    };
    let node = graph.node(id);
    match &node.kind {
        Kind::Constant(constant) => Outline::leaf(constant.as_splat()),
        Kind::Load(_) | Kind::LoadPrefix(_) => Outline::leaf(("load", buffer(graph, node.children[0]))),
        Kind::Store(_) | Kind::StorePrefix(_) => {
            Outline::leaf(("store", buffer(graph, node.children[1]))).with_operands([operand(&node.children[0])])
        }
        Kind::Apply(operation) => {
            let mut outline = Outline::leaf((operation.op, node.ty.element));
            outline.is_commutative = operation.op.is_commutative();
            outline.with_operands(node.children.iter().map(operand))
        }
        _ => Outline::leaf(node.name()),
    }
}

pub(super) fn buffer<'g>(graph: &'g Graph, mut pointer: Id) -> Buffer<'g> {
    while graph.node(pointer).derives_pointer() {
        pointer = graph.node(pointer).children[0];
    }
    match &graph.node(pointer).kind {
        Kind::Constant(global) => Buffer::Global(global),
        Kind::Var(var) if let VarSource::Param(index) = graph.var(*var).source => Buffer::Argument(index),
        _ => Buffer::Unknown,
    }
}
