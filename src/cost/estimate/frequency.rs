//! How often each block runs.

use super::code::{Code, RunId};
use crate::analysis::{Cfg, Counted, LoopId};
use crate::cost::Model;
use crate::ir::{BlockId, Function, Inst, Module, Opcode, Value};

/// A constant trip count from which a loop is an endless core's: generators spell "forever" as a huge bound.
const ENDLESS_TRIPS: u64 = 1 << 30;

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
    /// The edge by which the likely path leaves.
    exit: Option<(BlockId, BlockId)>,
}

impl Frequencies {
    /// A branch that is taken less often than `rare` counts as never taken.
    pub fn new(model: &Model, module: &Module, function: &Function, cfg: &Cfg, rare: f64) -> Frequencies {
        let mut loops: Vec<_> = cfg.loop_ids().map(|id| Trips::new(model, module, function, cfg, id)).collect();
        let leads_to_loop = dominators_of_loops(function, cfg);
        let mut blocks = vec![0.0; function.blocks.len()];
        blocks[0] = 1.0;
        for &block in &cfg.order {
            let around = cfg.loop_of(block);
            let mut flow = blocks[block.index()];
            if let Some(id) = around.filter(|&id| cfg[id].header == block) {
                let trips = &mut loops[id.0 as usize];
                trips.entries = flow;
                flow = (flow * trips.expected).min(MAX_FREQUENCY);
                let tests_first = trips.counted.as_ref().is_some_and(|counted| counted.tests_first);
                blocks[block.index()] = flow + if tests_first { trips.entries } else { 0.0 };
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
            let least = rare * weights.iter().copied().fold(0.0, f64::max);
            weights.iter_mut().filter(|weight| **weight < least).for_each(|weight| *weight = 0.0);
            let total: f64 = weights.iter().sum();
            for (&to, weight) in branch.blocks.iter().zip(weights).filter(|&(&to, _)| !cfg.dominates(to, block)) {
                let left = std::iter::successors(around, |&id| cfg[id].parent).take_while(|&id| !cfg.contains(id, to));
                blocks[to.index()] += match left.last().map(|id| &loops[id.0 as usize]) {
                    Some(trips) if trips.exit == Some((block, to)) => trips.entries,
                    None if total > 0.0 => flow * weight / total,
                    _ => 0.0,
                };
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
    fn new(model: &Model, module: &Module, function: &Function, cfg: &Cfg, id: LoopId) -> Trips {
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
            let trips = span.unwrap_or(model.assumed_trips.into()).div_ceil(step);
            trips.min(stated.get(1).copied().unwrap_or(u64::MAX)).max(stated.first().copied().unwrap_or(1)) as f64
        };
        let expected = match constant {
            _ if is_endless => 1.0,
            Some(trips) => trips as f64,
            None => profiled().unwrap_or_else(assumed),
        };
        Trips { counted, entries: 0.0, expected, minimum: constant.or(stated.first().copied()), is_endless, exit }
    }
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
