//! Everything that changes the e-graph. The rest of the engine reads it through a [`Graph`].
//!
//! A rule that replaces `x * 2` by `x + x` builds the sum, and then offers it:
//!
//! ```text
//! let sum = graph.op(Generic::Add, &[x, x]);
//! graph.refine(product, sum);
//! ```

mod code;
mod copy;
mod lanes;
mod reduce;
mod statements;
mod values;

pub use code::{Code, Trip};
pub use copy::Copier;
pub use reduce::reduce_lanes;
pub use statements::Carrier;

use super::facts::{self, Facts};
use super::{Graph, Id, Node, Origin, Place, Region, RegionId, Step, Var, VarInfo};
use crate::analysis::{Sizes, Uniformity};
use crate::cost::Model;
use crate::ir::{Function, InstId, Module};
use crate::ops::FpMode;
use rustc_hash::FxHashMap;

/// Owns a [`Graph`], and adds to it.
pub struct GraphBuilder<'a> {
    pub(super) graph: Graph<'a>,
    /// Stamped on every node that is added.
    pub origin: Origin,
    /// The classes that have gained an alternative since the last rebuild.
    changed: Vec<Id>,
    /// The statements that seldom run and that have vector code as an alternative, innermost first.
    side_paths: Vec<Id>,
}

impl<'a> std::ops::Deref for GraphBuilder<'a> {
    type Target = Graph<'a>;

    fn deref(&self) -> &Graph<'a> {
        &self.graph
    }
}

impl<'a> GraphBuilder<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        model: &'a Model,
        fp: FpMode,
        sizes: Option<&'a Sizes>,
    ) -> GraphBuilder<'a> {
        let graph = Graph {
            module,
            function,
            model,
            fp,
            sizes,
            egraph: egg::EGraph::new(Facts::default()),
            origins: Vec::new(),
            steps: Vec::new(),
            polynomials: Default::default(),
            simplest: FxHashMap::default(),
            loops: Vec::new(),
            uniformity: (model.sub_group > 0).then(|| Uniformity::new(function)),
            is_uniform: Vec::new(),
            pinned: FxHashMap::default(),
            volatile_alignments: FxHashMap::default(),
        };
        GraphBuilder { graph, origin: Origin::default(), changed: Vec::new(), side_paths: Vec::new() }
    }

    /// Runs `build` as if under another floating-point mode. Nothing that it adds may be offered.
    pub fn as_if<T>(&mut self, fp: FpMode, build: impl FnOnce(&mut Self) -> T) -> T {
        let real = std::mem::replace(&mut self.graph.fp, fp);
        let result = build(self);
        self.graph.fp = real;
        result
    }

    pub fn add(&mut self, node: Node) -> Id {
        let is_uniform = self.would_be_uniform(&node, self.origin.inst);
        let pinned_to = if node.is_statement() { None } else { node.place };
        let known_nodes = self.node_count();
        let class = self.graph.egraph.add(node);
        self.graph.is_uniform.resize(self.graph.egraph.nodes().len(), is_uniform);
        let rank = self.origin.rank.or(Some(self.graph.origins.len() as u32));
        self.graph.origins.resize(self.graph.egraph.nodes().len(), Origin { rank, ..self.origin });
        if let Some(place) = pinned_to
            && self.node_count() > known_nodes
        {
            let pinned = self.graph.pinned.entry(place).or_default();
            // What rules add later at the same place are only other spellings.
            if pinned.is_empty() || self.origin.rule.is_none() {
                pinned.push(class);
            }
        }
        class
    }

    /// Offers vector code for a statement that seldom runs. It is the first to go where a frame overflows the stack.
    pub fn refine_side_path(&mut self, class: Id, vectorized: Id) {
        self.refine(class, vectorized);
        self.side_paths.push(class);
    }

    pub fn side_paths(&self) -> &[Id] {
        &self.side_paths
    }

    /// Lets `alternative` stand in for `class`.
    pub fn refine(&mut self, class: Id, alternative: Id) {
        let (class, alternative) = (self.find(class), self.find(alternative));
        debug_assert_eq!(self.ty(class), self.ty(alternative), "{:?} changed a type", self.origin.rule);
        if class == alternative || self.refinements(class).any(|known| known == alternative) {
            return;
        }
        facts::class_mut(&mut self.graph.egraph, class).refinements.push(alternative);
        facts::class_mut(&mut self.graph.egraph, alternative).refines.push(class);
        self.record(class, alternative, false);
        // A constant may also stand in for whatever this class may.
        let Some(constant) = self.constant_class(alternative) else { return };
        let mut pending = vec![class];
        while let Some(class) = pending.pop() {
            let data = facts::class_mut(&mut self.graph.egraph, class);
            if data.constant.is_none() {
                data.constant = Some(constant);
                pending.extend_from_slice(&data.refines);
            }
        }
    }

    /// Merges two classes that have the same value and depend on the same values.
    pub fn unite(&mut self, class: Id, equal: Id) {
        if self.graph.egraph.union(class, equal) {
            self.record(class, equal, true);
        }
    }

    fn record(&mut self, from: Id, to: Id, is_equality: bool) {
        self.graph.steps.push(Step { from, to, rule: self.origin.rule, is_equality });
        self.changed.push(from);
    }

    /// Restores congruence, and returns the classes that gained an alternative since the last call.
    pub fn rebuild(&mut self) -> Vec<Id> {
        let has_unions =
            self.graph.steps[self.graph.steps.len() - self.changed.len()..].iter().any(|step| step.is_equality);
        if has_unions {
            self.graph.egraph.rebuild();
        }
        std::mem::take(&mut self.changed)
    }

    /// A region that runs `times` times for each run of `parent`.
    pub fn new_region(&mut self, parent: RegionId, times: f64) -> RegionId {
        let around = *self.region(parent);
        let regions = &mut self.graph.egraph.analysis.regions;
        regions.push(Region { parent, depth: around.depth + 1, frequency: around.frequency * times });
        RegionId(regions.len() as u32 - 1)
    }

    pub fn new_place(&mut self, region: RegionId) -> Place {
        let facts = &mut self.graph.egraph.analysis;
        let position = facts.next_position();
        facts.places.push((region, position));
        Place(facts.places.len() as u32 - 1)
    }

    pub(super) fn note_volatile_alignment(&mut self, access: InstId, bytes: u32) {
        self.graph.volatile_alignments.insert(access, bytes);
    }

    pub fn new_var(&mut self, info: VarInfo) -> Var {
        let facts = &mut self.graph.egraph.analysis;
        let position = facts.next_position();
        facts.vars.push((info, position));
        Var(facts.vars.len() as u32 - 1)
    }
}
