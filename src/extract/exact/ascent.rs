//! Dual ascent: a lower bound on a sum of costs, with sharing and cycles.
//!
//! Take any zone of classes that holds a needed one. The first of them that a selection derives uses a choice with no
//! child in the zone, so those choices form a cut that every selection must hit. The cheapest cost in the cut goes to
//! the bound and comes off each member. Zones grow through choices that have become free, and the ascent ends when
//! the goal can be derived for nothing. This is Wong's method for Steiner trees.
//!
//! The landmark-cut method of planning, which grows a zone along the dearest path, gave slightly better bounds. Keeping
//! those paths up to date made it several times slower, and it proved fewer kernels within the same budget.

use super::Progress;
use super::graph::{ChoiceId, Graph};
use super::scope::Scope;
use crate::extract::ClassId;

/// A sum of costs, restated. For a selection that needs the goal, the sum is exactly
/// `bound + the reduced costs of its choices + for each cut, weight x (its choices in the cut - 1)`.
#[derive(Clone, Default)]
pub struct Restated<T = ChoiceId> {
    pub bound: u64,
    pub reduced: Vec<(T, u64)>,
    pub cuts: Vec<(Vec<T>, u64)>,
}

/// Working space, kept between ascents so that each costs only as much as its own scope.
pub struct Ascent<'a> {
    graph: &'a Graph,
    /// By class: whether it is in the scope and cannot yet be derived for nothing.
    is_dear: Vec<bool>,
    /// By class: the choice that made it free.
    freed_by: Vec<Option<ChoiceId>>,
    /// By class: the last zone that held it.
    zone_of: Vec<u32>,
    zones: u32,
    /// By choice: its reduced cost, and how many of its children are dear.
    costs: Vec<u64>,
    missing: Vec<u32>,
}

impl<'a> Ascent<'a> {
    pub fn new(graph: &'a Graph) -> Ascent<'a> {
        let (classes, choices) = (graph.choices.len(), graph.nodes.len());
        Ascent {
            graph,
            is_dear: vec![false; classes],
            freed_by: vec![None; classes],
            zone_of: vec![0; classes],
            zones: 0,
            costs: vec![0; choices],
            missing: vec![0; choices],
        }
    }

    /// Restates the cost of deriving a scope's goal. Also returns a derivation whose
    /// reduced costs are zero, which is often optimal. It is empty if the budget ended.
    pub fn run(
        &mut self,
        scope: &Scope,
        cost: impl Fn(ChoiceId) -> u64,
        progress: &mut Progress,
    ) -> (Restated, Vec<ChoiceId>) {
        let (graph, Scope { classes: scope, goal, certain }) = (self.graph, scope);
        let choices = || scope.iter().flat_map(|&class| &graph.choices[class as usize]).copied();
        scope.iter().for_each(|&class| self.is_dear[class as usize] = true);
        for id in choices() {
            self.costs[id as usize] = cost(id);
            let children = graph.node(id).children.iter();
            self.missing[id as usize] = children.filter(|&&child| self.is_dear[child as usize]).count() as u32;
        }
        self.release(choices().collect());
        progress.spend(2 * choices().count());

        let mut restated = Restated::default();
        // Starting low keeps zones small, and a small cut wastes less of the costs that it lowers.
        for &terminal in certain {
            while self.is_dear[terminal as usize] && progress.budget > 0 {
                let cut = self.cut_below(terminal, progress);
                let weight =
                    cut.iter().map(|&id| self.costs[id as usize]).min().expect("a live class has a derivation");
                cut.iter().for_each(|&id| self.costs[id as usize] -= weight);
                restated.bound = restated.bound.saturating_add(weight);
                self.release(cut.clone());
                restated.cuts.extend((cut.len() > 1).then_some((cut, weight)));
            }
        }
        restated.reduced = choices().map(|id| (id, self.costs[id as usize])).filter(|&(_, cost)| cost > 0).collect();
        let witness = graph.needed(|class| self.freed_by[class as usize], *goal);
        scope.iter().for_each(|&class| (self.is_dear[class as usize], self.freed_by[class as usize]) = (false, None));
        (restated, witness)
    }

    /// Frees the classes that these choices now derive for nothing, and all that follows from that.
    fn release(&mut self, pending: Vec<ChoiceId>) {
        let mut pending = std::collections::VecDeque::from(pending);
        while let Some(id) = pending.pop_front() {
            let class = self.graph.node(id).class as usize;
            if self.costs[id as usize] == 0 && self.missing[id as usize] == 0 && self.is_dear[class] {
                (self.is_dear[class], self.freed_by[class]) = (false, Some(id));
                for &user in &self.graph.users[class] {
                    if self.is_dear[self.graph.node(user).class as usize] {
                        self.missing[user as usize] -= 1;
                        pending.extend((self.missing[user as usize] == 0).then_some(user));
                    }
                }
            }
        }
    }

    fn cut_below(&mut self, terminal: ClassId, progress: &mut Progress) -> Vec<ChoiceId> {
        let graph = self.graph;
        self.zones += 1;
        self.zone_of[terminal as usize] = self.zones;
        let leaves_zone = |zone_of: &[u32], zone: u32, id: ChoiceId| {
            graph.node(id).children.iter().all(|&child| zone_of[child as usize] != zone)
        };
        let (mut pending, mut cut) = (vec![terminal], Vec::new());
        while let Some(class) = pending.pop() {
            progress.spend(graph.choices[class as usize].len());
            for &id in &graph.choices[class as usize] {
                if self.costs[id as usize] > 0 {
                    cut.push(id);
                } else if leaves_zone(&self.zone_of, self.zones, id) {
                    let dear = graph.node(id).children.iter().filter(|&&child| self.is_dear[child as usize]);
                    let deepest = *dear.max_by_key(|&&child| graph.rank[child as usize]).expect("its class is dear");
                    self.zone_of[deepest as usize] = self.zones;
                    pending.push(deepest);
                }
            }
        }
        cut.retain(|&id| leaves_zone(&self.zone_of, self.zones, id));
        cut
    }
}
