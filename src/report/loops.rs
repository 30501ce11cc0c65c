//! Which loop of the input a loop of the output stands for, and what it costs there.

use crate::cost::LoopEstimate;
use crate::diagnostic::{Source, Span};
use crate::ir::{Cfg, Function};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// What a loop of the input takes in the output, on the likely path.
#[derive(Clone, Debug, Serialize)]
pub struct LoopCost {
    pub cycles: u64,
    /// How many innermost loops of the input take those together. It is 1 unless their nest was planned as a whole.
    pub loops: usize,
    /// Of the dearest output loop, with what it calls. The other fields are of that loop too.
    pub cycles_per_trip: u64,
    /// The cycles for which a trip keeps `slot`, the busiest one, in use. No order of its instructions takes fewer.
    pub limit: u64,
    pub slot: String,
    pub bottleneck: String,
}

/// A loop or a nest of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InputLoop {
    /// Where its first innermost loop starts.
    pub line: usize,
    /// How many innermost loops it has.
    pub loops: usize,
}

/// By position in the text: the instructions of innermost loops, and the branches that close the other loops.
#[derive(Default)]
pub(crate) struct InputLoops(FxHashMap<u32, InputLoop>);

impl LoopCost {
    /// `None` if none of the output's loops is on the likely path.
    pub(crate) fn of(estimates: &[&LoopEstimate], loops: usize) -> Option<LoopCost> {
        let dearest = estimates.iter().filter(|each| each.cycles > 0).max_by_key(|each| each.cycles)?;
        let busiest = dearest.slots.iter().max_by(|a, b| {
            let is_bottleneck = |slot: &str| slot == dearest.bottleneck;
            a.cycles.total_cmp(&b.cycles).then(is_bottleneck(&a.slot).cmp(&is_bottleneck(&b.slot)))
        })?;
        let waits = dearest.call_cycles.saturating_add(dearest.stall_cycles);
        Some(LoopCost {
            cycles: estimates.iter().map(|each| each.cycles).fold(0, u64::saturating_add),
            loops,
            cycles_per_trip: dearest.cycles_per_iteration.saturating_add(waits),
            limit: busiest.cycles.ceil() as u64,
            slot: busiest.slot.clone(),
            bottleneck: dearest.bottleneck.clone(),
        })
    }
}

impl InputLoops {
    pub fn of<'f>(source: &Source, functions: impl IntoIterator<Item = &'f Function>) -> InputLoops {
        let mut loops = InputLoops::default();
        for function in functions.into_iter().filter(|function| !function.is_declaration()) {
            loops.add(source, function);
        }
        loops
    }

    fn add(&mut self, source: &Source, function: &Function) {
        let cfg = Cfg::new(function);
        let mut nests: FxHashMap<u32, InputLoop> = FxHashMap::default();
        for id in cfg.loop_ids().filter(|&id| cfg[id].is_innermost) {
            let Some(start) = function.insts_of(cfg[id].header).find_map(|(_, inst)| inst.span) else { continue };
            let line = source.line_of(start);
            let insts = cfg[id].blocks.iter().flat_map(|&block| function.insts_of(block));
            self.0.extend(insts.filter_map(|(_, inst)| Some((inst.span?.start, InputLoop { line, loops: 1 }))));
            for outer in std::iter::successors(cfg[id].parent, |&inner| cfg[inner].parent) {
                let Some(branch) = function.terminator(cfg[outer].latches[0]).span else { continue };
                let nest = nests.entry(branch.start).or_insert(InputLoop { line, loops: 0 });
                *nest = InputLoop { line: nest.line.min(line), loops: nest.loops + 1 };
            }
        }
        self.0.extend(nests);
    }

    pub fn around(&self, inst: Span) -> Option<InputLoop> {
        self.0.get(&inst.start).copied()
    }

    /// The lines of the loop that starts on line `first`, in no order.
    pub fn lines_of(&self, source: &Source, first: usize) -> impl Iterator<Item = usize> {
        let starts = self.0.iter().filter(move |(_, owner)| owner.line == first).map(|(&start, _)| start as usize);
        starts.map(|start| source.line_of(Span::new(start, start)))
    }

    /// For a loop of the output that `branch` closes. One that was made from a run of stores goes by the first store.
    pub fn closed_by(&self, source: &Source, branch: Span) -> InputLoop {
        self.around(branch).unwrap_or_else(|| InputLoop { line: source.line_of(branch), loops: 1 })
    }
}
