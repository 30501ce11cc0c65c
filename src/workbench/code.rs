//! The text of one function and the schedules of its loops, each part with the source line that it comes from.

use super::kernel::Lines;
use crate::cost::{Estimator, LoopEstimate};
use crate::diagnostic::{Source, Span};
use crate::ir::{BlockId, Cfg, Function, InstId, Module};
use crate::report::InputLoops;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The loops that are charted, and so the walks of the function that tell their roles.
const MAX_LOOPS: usize = 50;

#[derive(Debug, Serialize)]
pub(super) struct Code {
    text: String,
    first_line: usize,
    /// For each line of the text.
    sources: Vec<Option<usize>>,
    /// The dearest first.
    loops: Vec<Loop>,
    uncharted_loops: usize,
}

#[derive(Debug, Serialize)]
struct Loop {
    label: String,
    line: Option<usize>,
    role: Role,
    /// For each entry of the schedule.
    sources: Vec<Option<usize>>,
    #[serde(flatten)]
    estimate: LoopEstimate,
}

/// What a loop does among those that stand for one loop of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Main,
    /// It comes before the main loop, as one that tests the data does.
    Lead,
    /// It comes after a main loop, and does what that has left.
    Tail,
    /// It runs in place of the main loop where a test fails.
    Fallback,
    /// None of them runs at the assumed sizes.
    Idle,
}

pub(super) struct Writer<'w> {
    pub input: &'w Source,
    pub loops: InputLoops,
    pub lines: &'w Lines,
}

impl Writer<'_> {
    /// `trace` has a place in the input for each instruction of the function, in order.
    pub fn code(
        &self,
        module: &Module,
        function: &Function,
        trace: &[Option<Span>],
        estimator: &mut Estimator,
    ) -> Code {
        let insts: Vec<InstId> = function.placed_insts().map(|(id, _)| id).collect();
        // A function that was spelled anew for an older parser may have other instructions than were traced.
        let trace = if trace.len() == insts.len() { trace } else { &[] };
        let places: FxHashMap<InstId, Span> =
            insts.iter().zip(trace).filter_map(|(&id, &place)| Some((id, place?))).collect();
        let source_of = |inst: InstId| self.lines.in_text(self.input.line_of(*places.get(&inst)?));

        let text = function.original.map_or_else(|| function.print(), |span| module.source.slice(span).to_owned());
        let first_line = function.original.map_or(1, |span| module.source.line_of(span));
        let mut sources = vec![None; text.lines().count()];
        for &inst in &insts {
            let index = function[inst].span.and_then(|span| module.source.line_of(span).checked_sub(first_line));
            if let Some(source) = index.and_then(|index| sources.get_mut(index)) {
                *source = source_of(inst);
            }
        }

        let cfg = Cfg::new(function);
        let mut estimates: Vec<(LoopEstimate, usize)> =
            estimator.estimate(function).loops.into_iter().zip(1..).collect();
        estimates.sort_by_key(|(estimate, _)| Reverse(estimate.cycles));
        let uncharted_loops = estimates.len().saturating_sub(MAX_LOOPS);
        let chart = |(estimate, number): (LoopEstimate, usize)| Loop {
            label: function[estimate.header].name.map_or_else(|| format!("loop {number}"), |name| format!("%{name}")),
            line: self.input_loop(function, &cfg, estimate.header, &places).and_then(|line| self.lines.in_text(line)),
            role: Role::Main,
            sources: estimate.schedule.iter().map(|issued| source_of(issued.inst?)).collect(),
            estimate,
        };
        let mut loops: Vec<Loop> = estimates.into_iter().take(MAX_LOOPS).map(chart).collect();
        assign_roles(function, &cfg, &mut loops);
        Code { text, first_line, sources, loops, uncharted_loops }
    }

    /// The line of the input's loop that most of a loop's instructions come from.
    fn input_loop(
        &self,
        function: &Function,
        cfg: &Cfg,
        header: BlockId,
        places: &FxHashMap<InstId, Span>,
    ) -> Option<usize> {
        let shape = &cfg[cfg.loop_of(header)?];
        let insts = shape.blocks.iter().flat_map(|&block| &function[block].insts);
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        for found in insts.filter_map(|inst| self.loops.around(*places.get(inst)?)).filter(|found| found.loops == 1) {
            *votes.entry(found.line).or_default() += 1;
        }
        let branch = function[shape.latches[0]].insts.last().and_then(|branch| places.get(branch));
        let elected = votes.into_iter().max_by_key(|&(_, votes)| votes).map(|(line, _)| line);
        elected.or_else(|| Some(self.loops.closed_by(self.input, *branch?).line))
    }
}

/// `loops` come dearest first.
fn assign_roles(function: &Function, cfg: &Cfg, loops: &mut [Loop]) {
    /// A loop on the likely path that follows a main one is a part in its own right if it has more trips than this.
    const MAX_TRIPS_OF_TAIL: u64 = 2;
    // By line, the header of the dearest loop and the blocks that follow it.
    let mut mains: FxHashMap<Option<usize>, (BlockId, FxHashSet<BlockId>)> = FxHashMap::default();
    for each in loops {
        let LoopEstimate { header, cycles, trips, .. } = each.estimate;
        let Some((main, after_main)) = mains.get(&each.line) else {
            each.role = if cycles > 0 { Role::Main } else { Role::Idle };
            if cycles > 0 {
                mains.insert(each.line, (header, reached_forwards(function, cfg, header)));
            }
            continue;
        };
        let is_by_lane = function[header].name.is_some_and(|name| name.starts_with("by.lane"));
        each.role = if after_main.contains(&header) {
            if cycles == 0 || trips <= MAX_TRIPS_OF_TAIL || is_by_lane { Role::Tail } else { Role::Main }
        } else if reached_forwards(function, cfg, header).contains(main) {
            Role::Lead
        } else if cycles > 0 {
            Role::Main
        } else {
            Role::Fallback
        };
    }
}

/// The blocks that can run after one, without going round a loop.
fn reached_forwards(function: &Function, cfg: &Cfg, start: BlockId) -> FxHashSet<BlockId> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(block) = pending.pop() {
        let forwards = function.successors(block).iter().filter(|&&next| !cfg.dominates(next, block));
        pending.extend(forwards.filter(|&&next| reached.insert(next)));
    }
    reached
}
