//! Extraction with a proof.
//!
//! A SAT solver is good at the few real conflicts in a problem, and bad at counting to several hundred. So the counting
//! is done first, by dual ascent, which rewrites a sum of costs as a proven bound plus terms that are all zero in a
//! selection that meets the bound. That is done for each resource of each region, and then for the whole objective.
//! Alternatives whose terms alone exceed the gap to the best known selection are dropped, which removes whole rival
//! plans. Core-guided search on the remaining terms closes whatever gap is left.
//!
//! Everything here looks only for selections that are strictly cheaper than the best known one. A bound or a pruning
//! step must hold for those, and need hold for no other.

mod ascent;
mod bounds;
mod encode;
mod graph;
mod scope;
mod search;
#[cfg(test)]
mod tests;

use super::{Extractor, Problem, Selection, Solution};
use bounds::Bounds;
use graph::Graph;

/// How often bounds are taken and alternatives dropped before the search starts.
const PRUNING_ROUNDS: usize = 4;

/// How many functions of one module each get the whole budget, and the most that share one.
const FULL_BUDGETS: usize = 4;
const MAX_SHARERS: usize = 16;

/// A search that stalls is unlikely to finish. So the budget is cut into parts, and after the first few it is topped
/// up to one part each time that the gap has shrunk by a share of itself.
const BUDGET_PARTS: u64 = 5;
const FIRST_PARTS: u64 = 2;
const EARNING_SHARE: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Exact {
    /// The most steps to take. A step is a visit to an alternative, and a conflict of the solver is a few hundred.
    pub budget: u64,
    /// Costs count as equal if they round up to the same multiple of this.
    pub grain: u64,
}

/// The best selection so far, the best bound, and the steps that remain.
struct Progress<'a> {
    problem: &'a Problem,
    best: Solution,
    budget: u64,
    grain: u64,
    /// The steps that have yet to be earned, how many may be in hand at once, and the gap that earns more.
    reserve: u64,
    allowance: u64,
    next_gap: u64,
}

impl Default for Exact {
    fn default() -> Exact {
        Exact { budget: 16_000_000, grain: 1 }
    }
}

impl Exact {
    /// The budget for one of several functions. Beyond a few they share it, which bounds the time for a large module.
    pub fn for_one_of<T>(functions: impl Iterator<Item = T>) -> Exact {
        let sharers = functions.step_by(FULL_BUDGETS).take(MAX_SHARERS).count().max(1) as u64;
        Exact { budget: Exact::default().budget / sharers, ..Exact::default() }
    }

    /// A solution that costs no more than `start`, with a true lower bound even if the budget ends.
    pub fn improve(&self, problem: &Problem, start: Solution) -> Solution {
        let (allowance, grain) = (self.budget.div_ceil(BUDGET_PARTS), self.grain.max(1));
        let budget = self.budget.min(FIRST_PARTS * allowance);
        let mut progress = Progress {
            problem,
            best: start,
            budget,
            grain,
            reserve: self.budget - budget,
            allowance,
            next_gap: u64::MAX,
        };
        let mut graph = Graph::new(problem);
        for round in 1..=PRUNING_ROUNDS {
            if progress.is_over() {
                break;
            }
            let bounds = Bounds::new(&graph, round > 1, &mut progress);
            if progress.is_over() {
                break;
            }
            let before = graph.size();
            if !graph.drop_choices(&bounds.hopeless(&graph, progress.bar())) {
                progress.raise(u64::MAX);
            } else if round == PRUNING_ROUNDS || (round > 1 && graph.size() * 10 > before * 9) {
                search::close_gap(&graph, bounds, &mut progress);
                break;
            }
        }
        progress.best
    }
}

impl Extractor for Exact {
    fn extract(&self, problem: &Problem) -> Option<Solution> {
        let graph = Graph::new(problem);
        let selection = graph.selection(&graph.first)?;
        Some(self.improve(problem, Solution { cost: problem.cost(&selection)?, selection, lower_bound: 0 }))
    }
}

impl Progress<'_> {
    /// The least cost that is not cheaper than the best.
    fn bar(&self) -> u64 {
        self.best.cost.checked_sub(1).map_or(0, |below| below - below % self.grain + 1)
    }

    fn is_over(&self) -> bool {
        self.budget == 0 || self.best.lower_bound >= self.bar()
    }

    fn spend(&mut self, steps: usize) {
        self.budget = self.budget.saturating_sub(steps as u64);
    }

    /// Records that no selection cheaper than the best one costs less than `bound`.
    fn raise(&mut self, bound: u64) {
        self.best.lower_bound = self.best.lower_bound.max(bound).min(self.bar());
        let gap = self.bar() - self.best.lower_bound;
        if gap <= self.next_gap {
            let earned = self.allowance.saturating_sub(self.budget).min(self.reserve);
            (self.budget, self.reserve, self.next_gap) =
                (self.budget + earned, self.reserve - earned, gap - gap / EARNING_SHARE);
        }
    }

    fn offer(&mut self, selection: Selection) {
        if let Some(cost) = self.problem.cost(&selection).filter(|&cost| cost < self.best.cost) {
            (self.best.selection, self.best.cost) = (selection, cost);
        }
    }
}
