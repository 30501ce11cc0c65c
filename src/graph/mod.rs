//! The e-graph, and the way into it.
//!
//! Pure values float. Effects and counted loops are statement nodes that a [`Skeleton`] of basic blocks points to,
//! so extraction chooses among ways to do an effect but never among orders of effects.
//!
//! A union is symmetric and most rewrites are not: they fill in poison, drop a flag, pick one NaN. So beside
//! `egg`'s unions each class has *refinements*, classes that may stand in for it but not the other way round.
//! Matching and extraction follow those edges forwards only.
//!
//! | To | Use |
//! |---|---|
//! | Read nodes, classes and regions | [`Graph`] |
//! | Add nodes and alternatives | [`GraphBuilder`] |
//! | See an index or a pointer as a polynomial | [`Graph::polynomials`] |
//! | Ask whether accesses meet | [`Graph::aliasing`] |
//! | Guess a value at the assumed sizes | [`Graph::expected`] |
//! | Ask what a node costs | [`Graph::pricing`] |

mod affine;
mod alias;
mod builder;
mod expected;
mod facts;
mod import;
mod lanes;
mod node;
mod objects;
mod order;
mod polynomials;
mod price;
mod print;
mod simplest;
mod simt;
#[cfg(test)]
pub(crate) mod tests;

pub use crate::analysis::Range;
pub use affine::{Address, Affine};
pub use alias::{Aliasing, Alignment};
pub use builder::GraphBuilder;
pub use builder::{Carrier, Code, Copier, Trip, reduce_lanes};
pub use egg::Id;
pub use expected::Expected;
pub(crate) use import::is_child;
pub use import::{Exit, Skeleton, import, rounds_per_call};
pub use lanes::{Bits, Slice};
pub use node::*;
pub use objects::WritableObjects;
pub use order::Position;
pub use polynomials::Polynomials;
pub use price::{FEW_LANES, Pricing};

use crate::analysis::{Sizes, Uniformity};
use crate::cost::Model;
use crate::ir::{Constant, Element, Flags, Function, InstId, Module, Name, Type};
use crate::ops::FpMode;
use facts::Facts;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::RefCell;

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
    egraph: egg::EGraph<Node, Facts>,
    origins: Vec<Origin>,
    steps: Vec<Step>,
    polynomials: RefCell<polynomials::Cache>,
    /// The classes that planning reads through another.
    simplest: FxHashMap<Id, Id>,
    loops: Vec<LoopInfo>,
    /// Of the input's values, on a target with sub-groups.
    uniformity: Option<Uniformity>,
    /// By node.
    is_uniform: Vec<bool>,
    /// The values that each place was made for.
    pinned: FxHashMap<Place, SmallVec<[Id; 1]>>,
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
        while let Some(&class) = classes.get(next) {
            nodes.extend_from_slice(self.members(class));
            next += 1;
            if classes.len() == MAX_CLASSES || is_end(self.definition(class)) {
                continue;
            }
            for refinement in self.refinements(class) {
                if !classes.contains(&refinement) {
                    classes.push(refinement);
                }
                if classes.len() == MAX_CLASSES {
                    break;
                }
            }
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

    /// The width at which offsets from a pointer wrap.
    pub fn index_bits(&self, pointer: Id) -> u32 {
        match self.ty(pointer).element {
            Element::Ptr { space, .. } => self.module.layout.index_bits(space).clamp(1, 64),
            _ => 64,
        }
    }

    /// The type in which to compute offsets from a pointer.
    pub fn index_type(&self, pointer: Id) -> Type {
        if self.index_bits(pointer) <= 32 { Type::I32 } else { Type::I64 }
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

    pub fn region_at(&self, place: Place) -> RegionId {
        self.egraph.analysis.places[place.0 as usize].0
    }

    pub fn var(&self, var: Var) -> &VarInfo {
        &self.egraph.analysis.vars[var.0 as usize].0
    }

    pub fn loop_parts<'n>(&self, id: LoopId, children: &'n [Id]) -> LoopParts<'n> {
        let carried = self.loop_info(id).carried.len();
        let (inits, rest) = children[2..].split_at(carried);
        let (nexts, lasts) = rest.split_at(carried);
        LoopParts { trips: children[0], body: children[1], inits, nexts, lasts }
    }

    /// The flags of an operation, with those that the `--fp` mode grants to all.
    pub fn freedoms(&self, operation: Operation) -> Flags {
        operation.flags | self.fp.implied_flags()
    }

    pub fn loops(&self) -> &[LoopInfo] {
        &self.loops
    }

    pub fn loop_info(&self, id: LoopId) -> &LoopInfo {
        &self.loops[id.0 as usize]
    }
}
