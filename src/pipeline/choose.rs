//! Extraction, with the scheduler as its referee.
//!
//! The objective knows slots and recurrences, but not what stops a loop from pipelining or makes it spill. So each
//! plan of each nest is emitted and scheduled once, and what the scheduler finds beyond the objective is added to
//! that plan's cost. The solver then works on the corrected problem.

use super::{ExtractorKind, Job, Search};
use crate::cost::{Callees, Estimate, Estimator, LoopEstimate, block_frequencies};
use crate::extract::{COST_PER_CYCLE, Exact, Extractor, Greedy, Selection, Solution};
use crate::graph::{self, Order, Picks};
use crate::ir::Function;

/// Bounds the instructions scheduled to compare plans, summed over all comparisons in one function.
const MAX_SCHEDULED: usize = 100_000;
/// Of two loops that are about as fast, the one that issues less leaves the real scheduler more room. So this many
/// instructions count as one cycle.
const INSTRUCTIONS_PER_CYCLE: f64 = 32.0;
/// Bounds the search for how few constants have to be remade.
const REMAKE_BISECTIONS: usize = 4;

/// One program from the e-graph.
pub struct Candidate {
    pub solution: Solution,
    pub picks: Picks,
    pub function: Function,
    pub estimate: Estimate,
}

impl Candidate {
    /// The objective's units to one cycle of a call, or of a round.
    pub fn cost_per_cycle(&self) -> u64 {
        cost_per_cycle(&self.estimate)
    }
}

fn issued_in_loops(estimate: &Estimate) -> f64 {
    let issued = |each: &LoopEstimate| {
        let trips = each.cycles as f64 / (each.cycles_per_iteration + each.call_cycles).max(1) as f64;
        trips * each.slots.iter().map(|slot| slot.cycles).sum::<f64>()
    };
    estimate.loops.iter().map(issued).sum()
}

fn cost_per_cycle(estimate: &Estimate) -> u64 {
    COST_PER_CYCLE * graph::rounds_per_call(estimate.is_endless)
}

struct Referee<'r> {
    estimator: Estimator<'r>,
    cost_per_byte: u64,
    stack_bytes: u64,
    scheduled: usize,
}

/// `None` if the function has no legal form.
pub(super) fn choose(job: Job, search: &mut Search, callees: &Callees, cost_per_byte: u64) -> Option<Candidate> {
    let stack_bytes = job.model.memory.stack_bytes;
    let estimator = Estimator::new(job.model, job.module).knowing(search.graph.function, callees);
    let mut referee = Referee { estimator, cost_per_byte, stack_bytes, scheduled: 0 };
    let mut best = referee.candidate(search, Greedy.extract(&search.encoding.problem)?.selection)?;
    for nest in search.nests.clone() {
        let is_open = referee.scheduled < MAX_SCHEDULED && best.picks.nodes.contains_key(&search.graph.find(nest));
        if let Some(class) = search.encoding.number_of(&search.graph, nest).filter(|_| is_open) {
            best = referee.compare_plans(search, best, class as usize);
        }
    }
    best.solution.cost = search.encoding.problem.cost(&best.solution.selection)?;
    search.end_phase("greedy");
    if job.options.extractor == ExtractorKind::Exact {
        let defined = job.module.functions.iter().filter(|function| !function.is_declaration()).count();
        let exact = Exact { grain: best.cost_per_cycle(), ..Exact::for_one_of(defined) };
        let solution = exact.improve(&search.encoding.problem, best.solution.clone());
        if solution.cost < best.solution.cost
            && let Some(rival) = referee.candidate(search, solution.selection)
        {
            best = std::cmp::min_by_key(rival, best, |candidate| referee.score(&candidate.estimate));
        }
        best.solution.lower_bound = solution.lower_bound;
        search.end_phase("exact");
    }
    Some(best)
}

impl Referee<'_> {
    fn candidate(&mut self, search: &Search, selection: Selection) -> Option<Candidate> {
        let (picks, cost) =
            (search.encoding.picks(&search.graph, &selection)?, search.encoding.problem.cost(&selection)?);
        let (function, estimate) = self.emit(search, &picks);
        Some(Candidate { estimate, solution: Solution { selection, cost, lower_bound: 0 }, picks, function })
    }

    fn estimated(&mut self, function: Function) -> (Function, Estimate) {
        self.scheduled += function.insts.len();
        let estimate = self.estimator.estimate(&function);
        (function, estimate)
    }

    /// Where vectors spill, also tries the other order, and then remakes as few constants as it takes to fit the stack.
    fn emit(&mut self, search: &Search, picks: &Picks) -> (Function, Estimate) {
        let (model, stack_bytes) = (search.graph.model, self.stack_bytes);
        let in_order = |order: Order| graph::emit(&search.graph, &search.skeleton, picks, order);
        let mut best = self.estimated(in_order(Order::Natural));
        if !best.1.spills_vectors {
            return best;
        }
        let frugal = self.estimated(in_order(Order::Frugal));
        best = std::cmp::min_by_key(best, frugal, |(_, each)| (each.stack.max(stack_bytes), self.score(each)));
        let Some(intrinsics) = model.remake.as_ref().filter(|_| best.1.stack > stack_bytes) else { return best };
        let plain = best.0;
        let constants = graph::cheapest_to_remake(&plain, &block_frequencies(model, search.graph.module, &plain));
        let mut remade = |count: usize| {
            let mut function = plain.clone();
            graph::remake_constants(&mut function, &constants[..count], intrinsics, model.vector_bits);
            self.estimated(function)
        };
        let (mut too_few, mut enough) = (0, constants.len());
        best = remade(enough);
        for _ in 0..REMAKE_BISECTIONS {
            if best.1.stack > stack_bytes || enough - too_few < 2 {
                break;
            }
            let middle = usize::midpoint(too_few, enough);
            match remade(middle) {
                fitting if fitting.1.stack <= stack_bytes => (best, enough) = (fitting, middle),
                _ => too_few = middle,
            }
        }
        best
    }

    /// In the objective's units. A frame that overflows the stack is worse than any delay, and vectors that live
    /// across calls have to earn their place, since real frames of that kind outgrow their estimates.
    fn score(&self, estimate: &Estimate) -> i128 {
        let Estimate { mean_cycles, bytes, stack, spills_around_calls, .. } = *estimate;
        let cycles = i128::from(mean_cycles) + if spills_around_calls { i128::from(mean_cycles) / 4 } else { 0 };
        let cycles = cycles * if stack > self.stack_bytes { 1000 } else { 1 };
        cycles * i128::from(cost_per_cycle(estimate))
            + i128::from(bytes * self.cost_per_byte)
            + (issued_in_loops(estimate) * cost_per_cycle(estimate) as f64 / INSTRUCTIONS_PER_CYCLE) as i128
    }

    fn compare_plans(&mut self, search: &mut Search, current: Candidate, class: usize) -> Candidate {
        let (mut selection, chosen) = (current.solution.selection.clone(), current.solution.selection[class]);
        let Some(current_cost) = search.encoding.problem.cost(&selection) else { return current };
        // Working out an objective takes about a tenth as long as a schedule.
        self.scheduled += search.encoding.problem.classes[class].len() * current.function.insts.len() / 10;
        let mut excesses = vec![(chosen, self.score(&current.estimate) - i128::from(current_cost))];
        let mut best = current;
        for plan in (0..search.encoding.problem.classes[class].len() as u32).map(Some).filter(|&plan| plan != chosen) {
            selection[class] = plan;
            // The scheduler rarely beats the objective, so a plan whose objective is well behind needs no look.
            let may_win = search.encoding.problem.cost(&selection).is_some_and(|cost| {
                i128::from(cost) - i128::from(current_cost) < excesses[0].1.max(i128::from(current_cost / 32))
            });
            if may_win
                && self.scheduled < MAX_SCHEDULED
                && let Some(rival) = self.candidate(search, selection.clone())
            {
                excesses.push((plan, self.score(&rival.estimate) - i128::from(rival.solution.cost)));
                best = std::cmp::min_by_key(best, rival, |candidate| self.score(&candidate.estimate));
            }
        }
        let least = excesses.iter().map(|&(_, excess)| excess).min().unwrap_or(0);
        for (plan, excess) in excesses.into_iter().filter_map(|(plan, excess)| Some((plan?, excess))) {
            let additive = &mut search.encoding.problem.classes[class][plan as usize].additive;
            *additive = additive.saturating_add(u64::try_from(excess - least).unwrap_or(u64::MAX).min(u64::MAX >> 16));
        }
        best
    }
}
