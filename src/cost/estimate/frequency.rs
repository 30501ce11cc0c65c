//! How often each block runs.

use super::code::{Code, RunId};
use crate::analysis::{Cfg, Counted, Evaluator, LoopId, Sizes};
use crate::ir::{BlockId, Function, Inst, Module, Opcode, Value};

/// A constant trip count from which a loop is an endless core's: generators spell "forever" as a huge bound.
const ENDLESS_TRIPS: u64 = 1 << 30;

/// The odds below which a branch is off the likely path.
const RARE: f64 = 1.0 / 50.0;

/// A cap on frequencies, which keeps any depth of nesting finite.
const MAX_FREQUENCY: f64 = 1e18;

pub struct Frequencies {
    /// By block.
    pub blocks: Vec<f64>,
    /// By loop.
    pub loops: Vec<Trips>,
}

pub struct Trips {
    pub counted: Option<Counted>,
    /// How often the loop is entered.
    pub entries: f64,
    /// Iterations per entry. An endless loop has one: its round.
    pub expected: f64,
    /// The least trip count that the back end can rely on, if it knows one.
    pub minimum: Option<u64>,
    pub is_endless: bool,
    /// Whether `expected` follows from neither constants nor the sizes.
    pub is_guessed: bool,
    /// Whether the sizes lead to it and make it repeat, with no stated range or branch weight to say otherwise.
    pub is_plausible: bool,
    is_likely: bool,
    /// The minimum, and then any maximum, that its metadata promises.
    stated: Vec<u64>,
    /// The edge by which the likely path leaves.
    exit: Option<(BlockId, BlockId)>,
}

impl Frequencies {
    /// On the likely path alone: a rare branch, such as a failing guard, counts as never taken.
    pub fn likely(module: &Module, function: &Function, cfg: &Cfg, sizes: &Sizes) -> Frequencies {
        Frequencies::new(module, function, cfg, sizes, false)
    }

    /// With the rare branches at their weights.
    pub fn mean(module: &Module, function: &Function, cfg: &Cfg, sizes: &Sizes) -> Frequencies {
        Frequencies::new(module, function, cfg, sizes, true)
    }

    fn new(module: &Module, function: &Function, cfg: &Cfg, sizes: &Sizes, counts_rare: bool) -> Frequencies {
        let mut loops: Vec<_> = cfg.loop_ids().map(|id| Trips::new(module, function, cfg, id, sizes)).collect();
        let leads_to_loop = dominators_of_loops(function, cfg);
        let mut evaluator = Evaluator::new(function, &module.layout, cfg, sizes);
        // By block, the edges of the likely path that enter it. The sizes say nothing of what happens off that path.
        let mut likely_sources: Vec<Vec<BlockId>> = vec![Vec::new(); function.blocks.len()];
        let mut blocks = vec![0.0; function.blocks.len()];
        blocks[0] = 1.0;
        let mut defies_weights = false;
        for &block in &cfg.order {
            let around = cfg.loop_of(block);
            let is_likely = block == BlockId::ENTRY || !likely_sources[block.index()].is_empty();
            let mut flow = blocks[block.index()];
            if let Some(id) = around.filter(|&id| cfg[id].header == block) {
                let trips = &mut loops[id.0 as usize];
                if is_likely {
                    trips.evaluate(&mut evaluator, id);
                    trips.is_plausible &= !defies_weights;
                }
                trips.entries = flow;
                flow = (flow * trips.expected).min(MAX_FREQUENCY);
                let tests_first = trips.counted.as_ref().is_some_and(|counted| counted.tests_first);
                blocks[block.index()] = flow + if tests_first { trips.entries } else { 0.0 };
            } else if let [from] = likely_sources[block.index()][..] {
                evaluator.enter(block, from);
            }

            let branch = function.terminator(block);
            let stays = |to: BlockId| around.is_none_or(|id| cfg.contains(id, to));
            let mut weights = branch_weights(module, branch).unwrap_or_else(|| {
                let enters_loop = |to: BlockId| leads_to_loop[to.index()] && cfg.immediate_dominator(to) == Some(block);
                let rank = |to: BlockId| match function.terminator(to).opcode {
                    _ if !stays(to) => 0,
                    Opcode::Unreachable => 1,
                    _ => 2 + u8::from(enters_loop(to)),
                };
                let best = branch.blocks.iter().map(|&to| rank(to)).max();
                branch.blocks.iter().map(|&to| f64::from(Some(rank(to)) == best)).collect()
            });
            weights.iter_mut().zip(&branch.blocks).filter(|(_, to)| !stays(**to)).for_each(|(weight, _)| *weight = 0.0);
            if is_likely
                && branch.blocks.iter().all(|&to| stays(to))
                && let Some(taken) = evaluator.decide(block)
            {
                let is_rare = weights[taken] < RARE * weights.iter().sum::<f64>();
                defies_weights |= is_rare && branch.attachment("prof").is_some();
                make_likely(&mut weights, taken);
            }
            let least_likely = RARE * weights.iter().copied().fold(0.0, f64::max);
            if !counts_rare {
                weights.iter_mut().filter(|weight| **weight < least_likely).for_each(|weight| *weight = 0.0);
            }
            let total: f64 = weights.iter().sum();
            for (&to, weight) in branch.blocks.iter().zip(weights).filter(|&(&to, _)| !cfg.dominates(to, block)) {
                let left = std::iter::successors(around, |&id| cfg[id].parent).take_while(|&id| !cfg.contains(id, to));
                let (edge_flow, is_likely_edge) = match left.last().map(|id| &loops[id.0 as usize]) {
                    Some(trips) if trips.exit == Some((block, to)) => (trips.entries, trips.is_likely),
                    None if weight > 0.0 => (flow * weight / total, is_likely && weight >= least_likely),
                    _ => (0.0, false),
                };
                blocks[to.index()] += edge_flow;
                if is_likely_edge {
                    likely_sources[to.index()].push(block);
                }
            }
        }
        Frequencies { blocks, loops }
    }

    pub fn of_run(&self, code: &Code, run: RunId) -> f64 {
        // A run without blocks is the preheader of the loop that follows it.
        let entries = || code.runs[run + 1].around.map_or(0.0, |id| self.loops[id.0 as usize].entries);
        code.runs[run].blocks.first().map_or_else(entries, |block| self.blocks[block.index()])
    }
}

impl Trips {
    fn new(module: &Module, function: &Function, cfg: &Cfg, id: LoopId, sizes: &Sizes) -> Trips {
        let shape = &cfg[id];
        let counted = Counted::find(function, &module.layout, cfg, id);
        let constant = counted.as_ref().and_then(Counted::constant_trips);
        let returns = |to: BlockId| function.terminator(to).opcode != Opcode::Unreachable;
        let exit = shape.exits.iter().rev().copied().max_by_key(|&(from, to)| {
            (returns(to), cfg.loop_of(to) == shape.parent, shape.latches.contains(&from), from == shape.header)
        });
        let stated = stated_range(module, function.terminator(shape.latches[0]));
        let is_endless = exit.is_none() || constant.is_some_and(|trips| trips >= ENDLESS_TRIPS);
        let profiled = || {
            let (from, to) = exit?;
            let branch = function.terminator(from);
            let weights = branch_weights(module, branch)?;
            let leaving = weights[branch.blocks.iter().position(|&next| next == to)?];
            let tests_first = counted.as_ref().is_some_and(|counted| counted.tests_first);
            (leaving > 0.0).then(|| weights.iter().sum::<f64>() / leaving - f64::from(tests_first))
        };
        let assumed = || {
            let step = counted.as_ref().map_or(1, |counted| counted.counter.step.unsigned_abs());
            let span = counted.as_ref().and_then(|counted| remainder_span(function, counted));
            let trips = span.unwrap_or(sizes.other_trips).div_ceil(step);
            trips.min(stated.get(1).copied().unwrap_or(u64::MAX)).max(stated.first().copied().unwrap_or(1)) as f64
        };
        let expected = match constant {
            _ if is_endless => 1.0,
            Some(trips) => trips as f64,
            None => profiled().unwrap_or_else(assumed),
        };
        Trips {
            counted,
            entries: 0.0,
            expected,
            minimum: constant.or(stated.first().copied()),
            is_endless,
            is_guessed: constant.is_none() && !is_endless,
            is_plausible: false,
            is_likely: false,
            stated,
            exit,
        }
    }

    /// For a loop on the likely path, takes the count that follows from the sizes, if one does.
    fn evaluate(&mut self, evaluator: &mut Evaluator, id: LoopId) {
        self.is_likely = true;
        let Some(counted) = &self.counted else { return };
        let Some(trips) = evaluator.enter_loop(id, counted).filter(|&trips| trips < ENDLESS_TRIPS) else { return };
        let least = self.stated.first().map_or(2, |&least| least.max(2));
        let most = self.stated.get(1).copied().unwrap_or(u64::MAX);
        self.expected = trips as f64;
        self.is_guessed = false;
        self.is_plausible = (least..=most).contains(&trips);
    }
}

/// Gives one successor nearly all of a branch's weight. The others keep a little, since other sizes may take them.
fn make_likely(weights: &mut [f64], taken: usize) {
    let rest: f64 = weights.iter().sum::<f64>() - weights[taken];
    weights[taken] = weights[taken].max(rest * 2.0 / RARE).max(1.0);
}

/// The mean distance that the counter covers in the remainder of an unrolled loop: up to `n & 7`, or from `n & -8`.
fn remainder_span(function: &Function, counted: &Counted) -> Option<u64> {
    /// Larger masks are not those of unrolling.
    const MAX_FACTOR: i64 = 256;
    let mask = |value: &Value| {
        let inst = &function[value.as_inst()?];
        inst.is_simple("and").then(|| inst.operands[1].as_constant()?.as_signed())?
    };
    let up_to = mask(&counted.bound).filter(|mask| (1..MAX_FACTOR).contains(mask));
    let from = || mask(&counted.counter.start).filter(|mask| (-MAX_FACTOR..-1).contains(mask)).map(|mask| !mask);
    up_to.or_else(from).map(|longest| (longest as u64).div_ceil(2))
}

/// For each block, whether it heads a loop, or has one way in and dominates a loop.
fn dominators_of_loops(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let mut dominates = vec![false; function.blocks.len()];
    for shape in &cfg.loops {
        let mut above = Some(shape.header);
        while let Some(block) = above.filter(|block| !dominates[block.index()]) {
            dominates[block.index()] = true;
            above = cfg.immediate_dominator(block);
        }
    }
    for &block in &cfg.order {
        let ways_in = cfg.predecessors(block).iter().filter(|&&from| !cfg.dominates(block, from));
        dominates[block.index()] &= ways_in.count() == 1;
    }
    dominates
}

fn branch_weights(module: &Module, branch: &Inst) -> Option<Vec<f64>> {
    let node = branch.attachment("prof")?;
    let text = module.metadata(&node).unwrap_or(&node);
    let weights: Vec<_> = integers(text.split_once("\"branch_weights\"")?.1).map(|weight| weight as f64).collect();
    (weights.len() == branch.blocks.len()).then_some(weights)
}

/// The minimum, and then any maximum, of `llvm.loop.itercount.range`.
fn stated_range(module: &Module, latch: &Inst) -> Vec<u64> {
    let properties = module.loop_properties(latch);
    let range = properties.iter().find_map(|property| property.split_once("\"llvm.loop.itercount.range\""));
    range.map_or(Vec::new(), |(_, rest)| integers(rest).collect())
}

/// The integers in a list of metadata operands. LLVM prints an `i32` of 2^31 or more as negative.
fn integers(operands: &str) -> impl Iterator<Item = u64> {
    let numbers = operands.split([',', '}']).filter_map(|operand| operand.split_whitespace().nth(1)?.parse().ok());
    numbers.map(|number: i64| u64::try_from(number).unwrap_or(u64::from(number as u32)))
}
