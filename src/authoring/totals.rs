//! What the whole function would cost with another choice for one value.
//!
//! A node's own price decides nothing: the dearest may save its operands, or use an idle slot. So each alternative is
//! put into the chosen program, and the objective is worked out again. All other choices stay as they are.

use crate::extract::{Alternative, ClassId, Encoding, Selection};
use crate::graph::{Graph, Id};
use crate::pipeline::{Candidate, Inspection};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Bounds the classes that are summed for all the totals of one function.
const MAX_SUMMED: usize = 20_000_000;
/// Bounds the refinements that are followed from one value.
const MAX_REFINEMENTS: usize = 64;

pub(crate) struct Totals<'t> {
    graph: &'t Graph<'t>,
    encoding: &'t Encoding,
    candidate: &'t Candidate,
    /// The candidate's, but for the alternative that is being tried.
    selection: Selection,
    /// How many more objectives may be worked out.
    allowance: usize,
}

impl<'t> Totals<'t> {
    /// `None` if the function has no legal form.
    pub fn new(seen: &'t Inspection) -> Option<Totals<'t>> {
        let candidate = seen.chosen?;
        Some(Totals {
            graph: &seen.search.graph,
            encoding: &seen.search.encoding,
            candidate,
            selection: candidate.solution.selection.clone(),
            allowance: MAX_SUMMED / candidate.picks.nodes.len().max(1),
        })
    }

    /// In cycles, by each node that can compute the class in a legal program. It is empty if the chosen program does
    /// not need the class, or once the allowance is spent.
    pub fn by_node(&mut self, class: Id) -> BTreeMap<usize, f64> {
        let mut costs = BTreeMap::new();
        if let Some(&winner) = self.candidate.picks.nodes.get(&class).filter(|_| self.allowance > 0)
            && let Some(number) = self.encoding.number_of(self.graph, class)
        {
            self.try_each(number, winner, &mut FxHashSet::default(), &mut costs);
            costs.insert(winner, self.candidate.solution.cost);
        }
        costs.into_iter().map(|(node, cost)| (node.into(), in_cycles(self.candidate, cost))).collect()
    }

    fn try_each(&mut self, class: ClassId, winner: Id, seen: &mut FxHashSet<ClassId>, costs: &mut BTreeMap<Id, u64>) {
        if seen.len() == MAX_REFINEMENTS || !seen.insert(class) {
            return;
        }
        let (encoding, chosen) = (self.encoding, self.selection[class as usize]);
        for (choice, &alternative) in (0..).zip(&encoding.alternatives[class as usize]) {
            self.selection[class as usize] = Some(choice);
            match alternative {
                Alternative::Refinement(refinement) => {
                    if let Some(number) = encoding.number_of(self.graph, refinement) {
                        self.try_each(number, winner, seen, costs);
                    }
                }
                Alternative::Node(node) | Alternative::Fused { outer: node, .. } if node != winner => {
                    self.allowance = self.allowance.saturating_sub(1);
                    let cost = encoding.problem.cost(&self.selection);
                    if let Some(cost) = cost.filter(|&cost| !self.candidate.rules_out(cost)) {
                        costs.entry(node).and_modify(|least| *least = cost.min(*least)).or_insert(cost);
                    }
                }
                _ => {}
            }
        }
        self.selection[class as usize] = chosen;
    }
}

/// To a hundredth of a cycle.
pub(super) fn in_cycles(candidate: &Candidate, cost: u64) -> f64 {
    (cost as f64 / candidate.cost_per_cycle() as f64 * 100.0).round() / 100.0
}
