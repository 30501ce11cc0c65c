//! The e-graph, and the way into it.
//!
//! Pure values float. Effects and counted loops are statement nodes that a [`Skeleton`] of basic blocks points to,
//! so extraction chooses among ways to do an effect but never among orders of effects.
//!
//! A union is symmetric and most rewrites are not: they fill in poison, drop a flag, pick one NaN. So beside
//! `egg`'s unions each class has *refinements*, classes that may stand in for it but not the other way round.
//! Matching and extraction follow those edges forwards only.

mod affine;
mod alias;
mod build;
mod copy;
mod expected;
mod facts;
mod import;
mod lanes;
mod node;
mod objects;
mod price;
mod print;
#[cfg(test)]
mod range_tests;
mod reduce;
mod simplest;
mod simt;
mod statements;
#[cfg(test)]
pub(crate) mod tests;

pub use affine::{Address, Affine};
pub use alias::Alignment;
pub use egg::Id;
pub use facts::Range;
pub(crate) use import::is_child;
pub use import::{Exit, Skeleton, import, rounds_per_call};
pub use lanes::{Bits, Slice};
pub use node::*;
pub use objects::WritableObjects;
pub use price::FEW_LANES;
pub use reduce::reduce_groups;
pub use statements::{Carrier, LoopParts};

use crate::analysis::{Sizes, Uniformity};
use crate::cost::Model;
use crate::ir::{Constant, Function, InstId, Module, Name, Type};
use crate::ops::FpMode;
use facts::Facts;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The e-graph of one function.
///
/// An [`Id`] names both a class and the node that created it: [`Graph::node`] reads it as the node, and every
/// other method as the class.
pub struct Graph<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub model: &'a Model,
    pub fp: FpMode,
    /// The run-time sizes that the regions' frequencies assume.
    pub sizes: Option<&'a Sizes>,
    /// Stamped on every node that is added.
    pub origin: Origin,
    egraph: egg::EGraph<Node, Facts>,
    origins: Vec<Origin>,
    steps: Vec<Step>,
    changed: Vec<Id>,
    addresses: FxHashMap<Id, Address>,
    affines: FxHashMap<(Id, u32), Affine>,
    /// The classes that planning reads through another.
    simplest: FxHashMap<Id, Id>,
    loops: Vec<LoopInfo>,
    /// Of the input's values, on a target with sub-groups.
    uniformity: Option<Uniformity>,
    /// By node.
    is_uniform: Vec<bool>,
    stretches: FxHashMap<Id, Id>,
    /// The `align` that each volatile access of a vector really has.
    pub volatile_alignments: FxHashMap<InstId, u32>,
}

/// Where a node came from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// The instruction that the node is, or helps to compute.
    pub inst: Option<InstId>,
    /// `None` for a node of the input.
    pub rule: Option<Name>,
    /// Set on the target's own lane moves, which no rule needs to look at again.
    pub is_final: bool,
    /// The number of the input's or a plan's node that this one was rewritten from, which orders the output.
    pub rank: Option<u32>,
}

/// One rewrite: `to` may stand in for `from`.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: Id,
    pub to: Id,
    /// `None` where import itself offered the alternative.
    pub rule: Option<Name>,
    pub is_equality: bool,
}

impl<'a> Graph<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        model: &'a Model,
        fp: FpMode,
        sizes: Option<&'a Sizes>,
    ) -> Graph<'a> {
        Graph {
            module,
            function,
            model,
            fp,
            sizes,
            origin: Origin::default(),
            egraph: egg::EGraph::new(Facts::default()),
            origins: Vec::new(),
            steps: Vec::new(),
            changed: Vec::new(),
            addresses: FxHashMap::default(),
            affines: FxHashMap::default(),
            simplest: FxHashMap::default(),
            loops: Vec::new(),
            uniformity: (model.sub_group > 0).then(|| Uniformity::new(function)),
            is_uniform: Vec::new(),
            stretches: FxHashMap::default(),
            volatile_alignments: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, node: Node) -> Id {
        let is_uniform = self.would_be_uniform(&node);
        let class = self.egraph.add(node);
        self.is_uniform.resize(self.egraph.nodes().len(), is_uniform);
        let rank = self.origin.rank.or(Some(self.origins.len() as u32));
        self.origins.resize(self.egraph.nodes().len(), Origin { rank, ..self.origin });
        class
    }

    /// Lets `alternative` stand in for `class`.
    pub fn refine(&mut self, class: Id, alternative: Id) {
        let (class, alternative) = (self.find(class), self.find(alternative));
        debug_assert_eq!(self.ty(class), self.ty(alternative), "{:?} changed a type", self.origin.rule);
        if class == alternative || self.refinements(class).any(|known| known == alternative) {
            return;
        }
        facts::class_mut(&mut self.egraph, class).refinements.push(alternative);
        facts::class_mut(&mut self.egraph, alternative).refines.push(class);
        self.record(class, alternative, false);
        // A constant may also stand in for whatever this class may.
        let (constant, mut pending) = (self.constant_class(alternative), SmallVec::<[Id; 2]>::from_elem(class, 1));
        while let Some(class) = pending.pop().filter(|_| constant.is_some()) {
            let data = facts::class_mut(&mut self.egraph, class);
            if data.constant.is_none() {
                data.constant = constant;
                pending.extend_from_slice(&data.refines);
            }
        }
    }

    /// Merges two classes that have the same value and depend on the same values.
    pub fn unite(&mut self, class: Id, equal: Id) {
        if self.egraph.union(class, equal) {
            self.record(class, equal, true);
        }
    }

    fn record(&mut self, from: Id, to: Id, is_equality: bool) {
        self.steps.push(Step { from, to, rule: self.origin.rule, is_equality });
        self.changed.push(from);
    }

    /// Restores congruence, and returns the classes that gained an alternative since the last call.
    pub fn rebuild(&mut self) -> Vec<Id> {
        let has_unions = self.steps[self.steps.len() - self.changed.len()..].iter().any(|step| step.is_equality);
        if has_unions {
            self.egraph.rebuild();
        }
        std::mem::take(&mut self.changed)
    }

    pub fn find(&self, class: Id) -> Id {
        self.egraph.find(class)
    }

    pub fn node_count(&self) -> usize {
        self.origins.len()
    }

    pub fn class_count(&self) -> usize {
        self.egraph.number_of_classes()
    }

    pub fn node(&self, id: Id) -> &Node {
        self.egraph.id_to_node(id)
    }

    pub fn origin_of(&self, id: Id) -> Origin {
        self.origins[usize::from(id)]
    }

    /// Every rewrite so far, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// By the classes that it leads from and to, the first rule that made each rewrite.
    pub fn rules_by_edge(&self) -> FxHashMap<(Id, Id), Name> {
        self.steps
            .iter()
            .rev()
            .filter_map(|step| Some(((self.find(step.from), self.find(step.to)), step.rule?)))
            .collect()
    }

    /// The nodes of a class, oldest first.
    pub fn members(&self, class: Id) -> &[Id] {
        &facts::class(&self.egraph, class).members
    }

    /// The oldest node of a class. Following these from class to class never leads round a cycle.
    pub fn definition(&self, class: Id) -> &Node {
        self.node(self.members(class)[0])
    }

    pub fn refinements(&self, class: Id) -> impl Iterator<Item = Id> {
        facts::class(&self.egraph, class).refinements.iter().map(|&refinement| self.find(refinement))
    }

    /// The classes that this one may stand in for.
    pub fn refined_classes(&self, class: Id) -> impl Iterator<Item = Id> {
        facts::class(&self.egraph, class).refines.iter().map(|&refined| self.find(refined))
    }

    /// The nodes that have this class as an operand.
    pub fn users(&self, class: Id) -> impl Iterator<Item = Id> {
        self.egraph[class].parents()
    }

    /// Every node that may compute a class: its own, then those of its refinements, nearest first.
    pub fn alternatives(&self, class: Id) -> SmallVec<[Id; 8]> {
        self.alternatives_until(class, |_| false)
    }

    /// Like [`Graph::alternatives`], without the refinements of classes whose definition `is_end`.
    pub fn alternatives_until(&self, class: Id, is_end: impl Fn(&Node) -> bool) -> SmallVec<[Id; 8]> {
        /// Bounds the work of one match where rules refine a value without end.
        const MAX_CLASSES: usize = 64;
        let mut classes: SmallVec<[Id; 8]> = smallvec::smallvec![self.find(class)];
        let mut nodes = SmallVec::new();
        let mut next = 0;
        while let Some(&class) = classes.get(next).filter(|_| next < MAX_CLASSES) {
            nodes.extend_from_slice(self.members(class));
            for refinement in self.refinements(class).filter(|_| !is_end(self.definition(class))) {
                if !classes.contains(&refinement) {
                    classes.push(refinement);
                }
            }
            next += 1;
        }
        nodes
    }

    pub fn ty(&self, class: Id) -> Type {
        self.node(class).ty
    }

    pub fn types(&self, classes: &[Id]) -> SmallVec<[Type; 4]> {
        classes.iter().map(|&class| self.ty(class)).collect()
    }

    /// The class of the constant that this class is, or may be replaced by.
    pub fn constant_class(&self, class: Id) -> Option<Id> {
        facts::class(&self.egraph, class).constant
    }

    pub fn constant(&self, class: Id) -> Option<&Constant> {
        match &self.node(self.constant_class(class)?).kind {
            Kind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn constants(&self, classes: &[Id]) -> SmallVec<[Option<&Constant>; 4]> {
        classes.iter().map(|&class| self.constant(class)).collect()
    }

    /// The value of a scalar or splat constant, read as signed.
    pub fn integer(&self, class: Id) -> Option<i64> {
        self.constant(class)?.as_signed()
    }

    pub fn range(&self, class: Id) -> Range {
        facts::class(&self.egraph, class).range
    }

    /// The outermost region in which a class can be computed.
    pub fn region_of(&self, class: Id) -> RegionId {
        facts::class(&self.egraph, class).region
    }

    /// The region in which one node runs.
    pub fn region_of_node(&self, id: Id) -> RegionId {
        facts::region_of(&self.egraph, self.node(id))
    }

    pub fn regions(&self) -> &[Region] {
        &self.egraph.analysis.regions
    }

    pub fn region(&self, region: RegionId) -> &Region {
        &self.regions()[region.0 as usize]
    }

    /// A region that runs `times` times for each run of `parent`.
    pub fn new_region(&mut self, parent: RegionId, times: f64) -> RegionId {
        let around = *self.region(parent);
        let regions = &mut self.egraph.analysis.regions;
        regions.push(Region { parent, depth: around.depth + 1, frequency: around.frequency * times });
        RegionId(regions.len() as u32 - 1)
    }

    pub fn new_place(&mut self, region: RegionId) -> Place {
        let places = &mut self.egraph.analysis.places;
        places.push(region);
        Place(places.len() as u32 - 1)
    }

    pub fn region_at(&self, place: Place) -> RegionId {
        self.egraph.analysis.places[place.0 as usize]
    }

    pub fn var(&self, var: Var) -> &VarInfo {
        &self.egraph.analysis.vars[var.0 as usize]
    }

    pub fn new_var(&mut self, info: VarInfo) -> Var {
        let vars = &mut self.egraph.analysis.vars;
        vars.push(info);
        Var(vars.len() as u32 - 1)
    }

    pub fn loops(&self) -> &[LoopInfo] {
        &self.loops
    }

    pub fn loop_info(&self, id: LoopId) -> &LoopInfo {
        &self.loops[id.0 as usize]
    }
}
