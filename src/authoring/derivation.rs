//! The rewrites that the chosen program owes something to.
//!
//! They are more than the steps that it takes. Stores and lane moves look through refinements, so the program may hold
//! the pieces of a rule's result and not the class that the rule rewrote. A class is therefore *live* if the program
//! computes it, if a step made a live class from it, or if it only joins live pieces that were made with it.

use crate::extract::Alternative;
use crate::graph::{Graph, Id, Step};
use crate::pipeline::Inspection;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Derivation {
    pub chosen: FxHashMap<Id, Alternative>,
    /// For each step of the graph, the nodes that it added, its result first.
    pub made: Vec<Vec<Id>>,
    /// For each class, the steps from it that the program owes something to.
    owed: FxHashMap<Id, Vec<usize>>,
}

/// Whether choosing this alternative for the class that a step rewrote takes the step.
pub(super) fn takes(graph: &Graph, step: &Step, alternative: Alternative) -> bool {
    match alternative {
        Alternative::Refinement(refinement) => !step.is_equality && graph.find(step.to) == refinement,
        Alternative::Node(node) | Alternative::Fused { outer: node, .. } => step.is_equality && step.to == node,
    }
}

pub(super) fn chosen(seen: &Inspection) -> FxHashMap<Id, Alternative> {
    let chosen = seen.chosen.and_then(|candidate| seen.search.encoding.chosen(&candidate.solution.selection));
    chosen.unwrap_or_default().into_iter().collect()
}

impl Derivation {
    pub fn new(seen: &Inspection) -> Derivation {
        let graph = &seen.search.graph;
        let mut chosen = chosen(seen);
        let fused = chosen
            .values()
            .filter_map(|&each| if let Alternative::Fused { inner, .. } = each { Some(inner) } else { None });
        for inner in fused.collect::<Vec<_>>() {
            chosen.entry(graph.find(inner)).or_insert(Alternative::Node(inner));
        }
        let mut derivation = Derivation { chosen, made: made(graph), owed: FxHashMap::default() };
        // The steps from a node come after the step that made it.
        for (index, step) in graph.steps().iter().enumerate().rev() {
            if derivation.is_taken(graph, step) || derivation.holds_result(graph, index) {
                derivation.owed.entry(graph.find(step.from)).or_default().push(index);
            }
        }
        derivation
    }

    pub fn steps_from(&self, graph: &Graph, class: Id) -> &[usize] {
        self.owed.get(&graph.find(class)).map_or(&[], Vec::as_slice)
    }

    pub fn is_live(&self, graph: &Graph, class: Id) -> bool {
        self.chosen.contains_key(&graph.find(class)) || self.owed.contains_key(&graph.find(class))
    }

    pub fn is_emitted(&self, graph: &Graph, node: Id) -> bool {
        matches!(self.chosen.get(&graph.find(node)),
            Some(&Alternative::Node(chosen) | &Alternative::Fused { outer: chosen, .. }) if chosen == node)
    }

    fn is_taken(&self, graph: &Graph, step: &Step) -> bool {
        match self.chosen.get(&graph.find(step.from)) {
            Some(&alternative) => takes(graph, step, alternative),
            // An operand that became a constant is spelled out in its user, and is no class of the program.
            None => {
                graph.constant_class(step.from) == Some(graph.find(step.to))
                    && graph.users(step.from).any(|user| self.is_emitted(graph, user))
            }
        }
    }

    fn holds_result(&self, graph: &Graph, index: usize) -> bool {
        let (step, made) = (&graph.steps()[index], &self.made[index]);
        let mut pending = Vec::from_iter(made.first().copied().filter(|_| !step.is_equality));
        let mut unseen: FxHashSet<Id> = made.iter().copied().filter(|&node| graph.constant(node).is_none()).collect();
        while let Some(node) = pending.pop() {
            if unseen.remove(&node) {
                if self.is_live(graph, node) {
                    return true;
                }
                pending.extend(graph.node(node).children.iter().filter(|_| graph.bits_of(graph.node(node)).is_some()));
            }
        }
        false
    }
}

/// A node belongs to the first step whose result has it, among those of the rule that the node came from.
pub(super) fn made(graph: &Graph) -> Vec<Vec<Id>> {
    let mut is_claimed = vec![false; graph.node_count()];
    let nodes_of = |step: &Step| {
        let (mut nodes, mut pending) = (Vec::new(), vec![step.to]);
        while let Some(node) = pending.pop() {
            let is_own = node > step.from && graph.origin_of(node).rule == step.rule;
            if is_own && !std::mem::replace(&mut is_claimed[usize::from(node)], true) {
                nodes.push(node);
                pending.extend(graph.node(node).children.iter().rev());
            }
        }
        nodes
    };
    graph.steps().iter().map(nodes_of).collect()
}
