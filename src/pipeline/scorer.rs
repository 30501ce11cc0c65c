//! Emits a selection as a function, and scores it by its schedule.

use super::Search;
use crate::cost::{self, Estimate, Estimator, LoopEstimate, block_frequencies};
use crate::emit::{self, Order};
use crate::extract::Picks;
use crate::extract::{COST_PER_CYCLE, Selection, Solution};
use crate::graph;
use crate::ir::Function;

/// Of two loops that are about as fast, the one that issues less leaves the real scheduler more room. So this many
/// instructions count as one cycle.
const INSTRUCTIONS_PER_CYCLE: f64 = 32.0;
/// Vectors that live across calls add one part in this many, since real frames of that kind outgrow their estimates.
const SPILLING_CALLS_SHARE: i128 = 4;
/// What each byte by which a frame overflows the stack adds: more than any delay.
const COST_PER_OVERFLOWING_BYTE: i128 = 1 << 80;
/// Bounds the search for how few constants have to be rematerialized.
const REMATERIALIZE_BISECTIONS: usize = 4;
/// A second loop takes room, so it has to save one part in this many of the cycles.
const SPLIT_GAIN_SHARE: u64 = 8;

type Scheduled = (Function, Estimate);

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
        let trips =
            each.cycles as f64 / (each.cycles_per_iteration + each.call_cycles + each.stall_cycles).max(1) as f64;
        trips * each.slots.iter().map(|slot| slot.cycles).sum::<f64>()
    };
    estimate.loops.iter().map(issued).sum()
}

/// Whether vectors spill, or a loop that ordinary calls run would pipeline better with more registers.
fn is_short_of_registers(estimate: &Estimate) -> bool {
    estimate.spills_vectors || estimate.loops.iter().any(|each| each.cycles > 0 && each.bottleneck == "registers")
}

fn cost_per_cycle(estimate: &Estimate) -> u64 {
    COST_PER_CYCLE * graph::rounds_per_call(estimate.is_endless)
}

pub(super) struct Scorer<'r> {
    pub estimator: Estimator<'r>,
    pub cost_per_byte: u64,
    pub stack_bytes: u64,
    pub may_split: bool,
    /// The instructions scheduled so far.
    pub scheduled: usize,
    /// The cycles of the fastest program so far that overflows the stack.
    pub forgone_cycles: Option<u64>,
}

impl Scorer<'_> {
    /// The selection's program, or if that overflows the stack, the one with its side paths in scalars if that is
    /// better.
    pub fn candidate(&mut self, search: &Search, selection: Selection) -> Option<Candidate> {
        let whole = self.exactly(search, selection)?;
        if whole.estimate.stack <= self.stack_bytes {
            return Some(whole);
        }
        let mut lean = whole.solution.selection.clone();
        for path in search.side_paths() {
            lean[path] = Some(0);
        }
        let is_new = search.encoding.problem.cost(&lean) != Some(whole.solution.cost);
        let lean = if is_new { self.exactly(search, lean) } else { None };
        [whole].into_iter().chain(lean).min_by_key(|candidate| self.score(&candidate.estimate))
    }

    fn exactly(&mut self, search: &Search, selection: Selection) -> Option<Candidate> {
        let (picks, cost) =
            (search.encoding.picks(&search.graph, &selection)?, search.encoding.problem.cost(&selection)?);
        let (function, estimate) = self.emit(search, &picks);
        Some(Candidate { estimate, solution: Solution { selection, cost, lower_bound: 0 }, picks, function })
    }

    fn estimated(&mut self, function: Function) -> Scheduled {
        self.scheduled += function.insts.len();
        let estimate = self.estimator.estimate(&function);
        if estimate.stack > self.stack_bytes {
            self.forgone_cycles = Some(estimate.cycles.min(self.forgone_cycles.unwrap_or(u64::MAX)));
        }
        (function, estimate)
    }

    /// Where vector registers are short, also tries other orders, rematerializing constants, and splitting a loop.
    fn emit(&mut self, search: &Search, picks: &Picks) -> Scheduled {
        let in_order = |order: Order| emit::emit(&search.graph, &search.skeleton, picks, order);
        let natural = self.estimated(in_order(Order::Natural));
        if !is_short_of_registers(&natural.1) {
            return natural;
        }
        let mut forms = vec![natural, self.estimated(in_order(Order::LowPressure))];
        if forms.iter().all(|(function, estimate)| function.blocks.len() == 1 && estimate.stack > self.stack_bytes) {
            forms.push(self.estimated(in_order(Order::DepthFirst)));
        }
        forms.sort_by_key(|(_, estimate)| self.score(estimate));
        // Where only speed is at stake, the order that is slower with its spills may well be faster without them.
        let orders = if forms[0].1.stack > self.stack_bytes && forms[0].0.blocks.len() > 1 { 1 } else { forms.len() };
        for order in 0..orders {
            if is_short_of_registers(&forms[order].1) {
                let rematerialized = self.rematerialized(search, &forms[order]);
                forms.extend(rematerialized);
            }
        }
        let cycles = forms.iter().map(|(_, estimate)| estimate.cycles).min().unwrap_or(0);
        let mut splits = self.split(search, &forms[0]);
        splits.retain(|(_, estimate)| estimate.cycles <= cycles - cycles / SPLIT_GAIN_SHARE);
        forms.extend(splits);
        forms.into_iter().min_by_key(|(_, estimate)| self.score(estimate)).expect("it began with two forms")
    }

    /// With its dearest loop run as two, if that loop takes far longer than its slots need.
    fn split(&mut self, search: &Search, (plain, estimate): &Scheduled) -> Vec<Scheduled> {
        let could_gain = |each: &&LoopEstimate| {
            let needed = each.slots.iter().map(|slot| slot.cycles).fold(0.0, f64::max).ceil() as u64;
            needed <= each.cycles_per_iteration - each.cycles_per_iteration / SPLIT_GAIN_SHARE
        };
        let dearest = estimate.loops.iter().max_by_key(|each| each.cycles).filter(could_gain);
        let Some(dearest) = dearest.filter(|_| self.may_split) else { return Vec::new() };
        let Some(function) = emit::split_loop(search.graph.module, search.graph.model, plain, dearest.header) else {
            return Vec::new();
        };
        let split = self.estimated(function);
        let mut forms = self.rematerialized(search, &split);
        forms.push(split);
        forms
    }

    /// With all its constants made where they are used, and if that is what fits the stack, with as few as it takes.
    fn rematerialized(&mut self, search: &Search, (plain, estimate): &Scheduled) -> Vec<Scheduled> {
        let (model, stack_bytes) = (search.graph.model, self.stack_bytes);
        let Some(intrinsics) = &model.remake else { return Vec::new() };
        let sizes = search.graph.sizes.cloned().unwrap_or_default();
        let constants = emit::cheapest_to_rematerialize(plain, &block_frequencies(search.graph.module, plain, &sizes));
        if constants.is_empty() {
            return Vec::new();
        }
        let immediates = cost::immediates(model, search.graph.module, plain);
        let mut with_first = |count: usize| {
            let mut function = plain.clone();
            emit::rematerialize_constants(&mut function, &constants[..count], &immediates, intrinsics);
            self.estimated(function)
        };
        let all = with_first(constants.len());
        let is_what_fits = estimate.stack > stack_bytes && all.1.stack <= stack_bytes;
        let (mut too_few, mut enough, mut fewest) = (0, constants.len(), None);
        for _ in 0..REMATERIALIZE_BISECTIONS {
            if !is_what_fits || enough - too_few < 2 {
                break;
            }
            let middle = usize::midpoint(too_few, enough);
            match with_first(middle) {
                fitting if fitting.1.stack <= stack_bytes => (fewest, enough) = (Some(fitting), middle),
                _ => too_few = middle,
            }
        }
        fewest.into_iter().chain([all]).collect()
    }

    /// In the objective's units.
    pub fn score(&self, estimate: &Estimate) -> i128 {
        let Estimate { mean_cycles, bytes, stack, spills_around_calls, .. } = *estimate;
        let cycles = i128::from(mean_cycles)
            + if spills_around_calls { i128::from(mean_cycles) / SPILLING_CALLS_SHARE } else { 0 };
        let overflow = stack.saturating_sub(self.stack_bytes).min(u32::MAX.into());
        cycles * i128::from(cost_per_cycle(estimate))
            + i128::from(overflow) * COST_PER_OVERFLOWING_BYTE
            + i128::from(bytes) * i128::from(self.cost_per_byte)
            + (issued_in_loops(estimate) * cost_per_cycle(estimate) as f64 / INSTRUCTIONS_PER_CYCLE) as i128
    }
}
