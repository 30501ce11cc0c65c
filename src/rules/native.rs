//! What a rule that is written in Rust looks like to the runner. The rules themselves are in `loops` and `legalize`.
//!
//! Like the declarative ones they only add alternatives, have a name and a family, and can be disabled.

use super::RuleSet;
use crate::graph::{Bits, Graph, GraphBuilder, Id, Kind, WritableObjects};
use crate::ir::{InstId, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The stages of saturation, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The simplification rules alone, so that plans do not hang on how the input is spelled. Equal classes are not
    /// merged yet, so that each spelling keeps its own operands for planning to choose from.
    Simplify,
    /// Loop nests and runs of stores gain their plans. It is one pass.
    Plan,
    /// Simplification and softening, at whatever lane count a value has.
    Rewrite,
    /// Also widths, selection and lane moves.
    Lower,
    /// Also going lane by lane, for what still has no legal form.
    Rescue,
}

pub struct Native {
    pub name: &'static str,
    pub family: &'static str,
    /// The entries of a model's `rule_targets` that load it. With none, every model does.
    pub targets: &'static [&'static str],
    pub summary: &'static str,
    /// The first stage in which it runs.
    pub(crate) stage: Stage,
    /// How many levels of operands it looks at. It runs again when one of those gains an alternative.
    pub(crate) depth: u32,
    /// Whether it stops at the budget, because no legal form depends on it.
    pub(crate) is_optional: bool,
    /// A quick test of whether to call `apply` on a node.
    pub(crate) fits: fn(&Kind) -> bool,
    /// Builds an alternative for the node, and offers it with `graph.refine`. If it does not apply, it adds nothing.
    pub(crate) apply: fn(&mut GraphBuilder, &mut Context, Id),
}

/// What native rules remember from one node to the next.
pub struct Context<'s> {
    pub rules: &'s RuleSet<'s>,
    /// The classes that the skeleton needs.
    pub roots: FxHashSet<Id>,
    /// Statements that are inside a nest with plans, and need none of their own.
    pub planned: FxHashSet<Id>,
    /// The loops, by the branch that closes each, and the runs, by their first store, that must stay as the input has
    /// them. A nest or run that holds one gets no plan.
    pub unplanned: FxHashSet<InstId>,
    /// Classes with no legal form, for [`Stage::Rescue`].
    pub unlegalizable: FxHashSet<Id>,
    /// Statements of the input with a plan that does the same in less code. Rules spend no more nodes on them.
    pub superseded: FxHashSet<Id>,
    /// The statements that have plans to choose from.
    pub nests: Vec<Id>,
    /// What plans run for data that fails their test. The first alternative of each is in scalars.
    pub general_paths: Vec<Id>,
    /// For each plan, the statement of the input that it is for, and what it does in a few words.
    pub plans: FxHashMap<Id, (Id, Name)>,
    /// Why a loop has no vector plan, by the branch that closes it.
    pub remarks: BTreeMap<InstId, String>,
    /// The loop IR of each nest as text, if this is set before planning.
    pub kernels: Option<Vec<(Id, String)>>,
    /// The loads of words that may stick out of their buffers. No smaller load may be cut from those.
    pub(crate) overhanging: FxHashSet<Id>,
    writable_objects: Option<WritableObjects>,
    /// What each lane map has been composed to.
    pub(crate) collapsed: FxHashMap<Id, Option<Rc<Bits>>>,
    memos: FxHashMap<TypeId, Box<dyn Any>>,
}

impl<'s> Context<'s> {
    pub(super) fn new(rules: &'s RuleSet<'s>, roots: &[Id]) -> Context<'s> {
        let (planned, unlegalizable, superseded, nests, plans, remarks, collapsed) = Default::default();
        Context {
            rules,
            roots: roots.iter().copied().collect(),
            planned,
            unplanned: FxHashSet::default(),
            unlegalizable,
            superseded,
            nests,
            general_paths: Vec::new(),
            plans,
            remarks,
            kernels: None,
            overhanging: FxHashSet::default(),
            writable_objects: None,
            collapsed,
            memos: FxHashMap::default(),
        }
    }

    /// What one rule remembers for itself, in a type of its own.
    pub(crate) fn memo<T: Any + Default>(&mut self) -> &mut T {
        let memo = self.memos.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        memo.downcast_mut().expect("a memo is filed under its own type")
    }

    pub(crate) fn may_widen_load(&mut self, graph: &Graph, pointer: Id, needed: u32, word: u32) -> bool {
        let writable = self.writable_objects.get_or_insert_with(|| graph.aliasing().writable_objects());
        graph.aliasing().may_widen_load(pointer, needed, word, writable)
    }
}

impl Native {
    /// A rule that legality depends on, run once on each node while lowering.
    pub(crate) const fn lowering(
        name: &'static str,
        summary: &'static str,
        fits: fn(&Kind) -> bool,
        apply: fn(&mut GraphBuilder, &mut Context, Id),
    ) -> Native {
        Native {
            name,
            family: "legalize",
            targets: &[],
            summary,
            stage: Stage::Lower,
            depth: 0,
            is_optional: false,
            fits,
            apply,
        }
    }

    pub(super) fn runs_in(&self, stage: Stage) -> bool {
        if self.stage == Stage::Plan { stage == Stage::Plan } else { self.stage <= stage }
    }
}

pub(crate) fn is_apply(kind: &Kind) -> bool {
    matches!(kind, Kind::Apply(_))
}

pub(crate) fn is_lanes(kind: &Kind) -> bool {
    matches!(kind, Kind::Lanes(_))
}

/// Adds the alternative that `find` finds, if any.
pub(crate) fn offer(graph: &mut GraphBuilder, id: Id, find: impl FnOnce(&mut GraphBuilder) -> Option<Id>) {
    if let Some(alternative) = find(graph) {
        graph.refine(id, alternative);
    }
}
