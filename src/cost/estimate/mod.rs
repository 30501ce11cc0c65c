//! What a function costs as it stands: a prediction of the back end's schedule.
//!
//! ```text
//! frequencies -> runs -> steps -> fusion -> spills -> list or modulo schedule of each run
//!  frequency    layout   lower     code      spill       list, modulo
//! ```
//!
//! Every stage is near-linear, apart from modulo scheduling, which only short loop bodies reach.

mod address;
mod arrays;
mod assume;
mod board;
mod code;
mod dependence;
mod files;
mod frequency;
mod layout;
mod list;
mod lockstep;
mod lower;
mod memory;
mod modulo;
mod spill;
#[cfg(test)]
mod tests;

pub use assume::{Assumption, BadAssumption, ModuleSizes, Named, assume_sizes, unknowns};
pub(super) use lower::register_type;

use super::{Model, Routine};
use crate::analysis::{Cfg, LoopId, Sizes};
use crate::ir::{BlockId, Function, InstId, Module, Name};
use crate::ops::Op;
use code::{Closing, Code, Effect, Run, Step};
use frequency::Frequencies;
use list::Schedule;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

/// Counts of cycles stop here, which is over thirty years at 1 GHz.
pub const MAX_CYCLES: u64 = 1_000_000_000_000_000_000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Estimate {
    /// Per call or per round, on the likely path, with the functions and routines that it calls.
    pub cycles: u64,
    /// The same, but with its own rare branches, such as failing guards, at their weights.
    pub mean_cycles: u64,
    /// Whether `cycles` is per round of an endless loop.
    pub is_endless: bool,
    /// Every bundle of the function once, delay slots included.
    pub bundles: u64,
    /// The size of the function's own code.
    pub bytes: u64,
    /// The bytes of its frame, and of the deepest chain of frames below it, the library's included.
    pub stack: u64,
    /// The bytes of its own frame.
    #[serde(skip)]
    pub frame: u64,
    /// The part of that which its `alloca`s take.
    #[serde(skip)]
    pub stack_slots: u64,
    /// The library routines that it calls, by operation and type.
    #[serde(skip)]
    pub routines: BTreeMap<Name, Routine>,
    /// Whether the count of some loop on the likely path follows from neither constants nor the sizes.
    #[serde(skip)]
    pub has_guessed_trips: bool,
    /// By block, whether the likely path goes through it.
    #[serde(skip)]
    pub is_block_likely: Vec<bool>,
    /// Whether some vector lives across a call.
    #[serde(skip)]
    pub spills_around_calls: bool,
    /// Whether some vector goes to the stack.
    #[serde(skip)]
    pub spills_vectors: bool,
    /// The innermost loops, in program order.
    pub loops: Vec<LoopEstimate>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoopEstimate {
    #[serde(skip)]
    pub header: BlockId,
    /// The bundles of the body, or of a pipelined loop's kernel. Callees are not counted.
    pub cycles_per_iteration: u64,
    /// A resource's name, or one of `recurrence`, `latency`, `stages`, `registers`, `memory bank`, `branch`, `call`.
    pub bottleneck: String,
    /// The cycles that the functions and routines it calls add to an iteration.
    pub call_cycles: u64,
    /// The cycles that other operations add to an iteration by holding up everything else, such as a `switch`.
    pub stall_cycles: u64,
    /// The expected iterations per entry.
    pub trips: u64,
    /// Its share of the function's cycles.
    pub cycles: u64,
    pub is_zero_overhead: bool,
    /// The iterations in flight: 1 unless it is pipelined.
    pub stages: u64,
    pub slots: Vec<SlotUse>,
    /// One iteration's machine instructions, by cycle.
    pub schedule: Vec<Issued>,
}

/// The cycles that one iteration keeps a kind of slot busy.
#[derive(Clone, Debug, Serialize)]
pub struct SlotUse {
    pub slot: String,
    pub cycles: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Issued {
    /// From the start of the iteration. Its bundle in a pipelined kernel is this modulo the cycles per iteration.
    pub cycle: u64,
    /// Such as `M`, or `M+X` for an instruction that takes both.
    pub slot: Name,
    pub operation: &'static str,
    /// The instruction that it belongs to, unless the back end adds it.
    #[serde(skip)]
    pub inst: Option<InstId>,
}

/// Estimates a function, which need not be among the module's. What is illegal counts as done lane by lane.
pub fn estimate(model: &Model, module: &Module, function: &Function) -> Estimate {
    Estimator::new(model, module).estimate(function)
}

/// By block, how often it runs in one call, or in one round of an endless core.
pub fn block_frequencies(module: &Module, function: &Function, sizes: &Sizes) -> Vec<f64> {
    Frequencies::mean(module, function, &Cfg::new(function), sizes).blocks
}

/// The cycles and the stack of functions, by name.
pub type Callees = FxHashMap<Name, (u64, u64)>;

/// Estimates several functions of one module, and each function that they call only once.
pub struct Estimator<'a> {
    model: &'a Model,
    module: &'a Module,
    /// The cycles and stack of each callee. One that is still being estimated, through recursion, has none.
    callees: Callees,
    sizes: Option<&'a ModuleSizes>,
}

/// What one run adds to its function.
#[derive(Default)]
struct Timing {
    /// Each time it runs.
    length: u64,
    callee_cycles: u64,
    stall_cycles: u64,
    /// Each time its loop is entered: filling and draining the pipeline.
    overhead: u64,
    bundles: u64,
    bytes: u64,
    stages: u64,
    bottleneck: Option<String>,
    schedule: Schedule,
}

fn whole_cycles(cycles: f64) -> u64 {
    (cycles.round() as u64).min(MAX_CYCLES)
}

impl<'a> Estimator<'a> {
    pub fn new(model: &'a Model, module: &'a Module) -> Estimator<'a> {
        Estimator { model, module, callees: FxHashMap::default(), sizes: None }
    }

    /// Estimates each function at the sizes that are given for its name. Otherwise they are chosen from its own loops.
    pub fn assuming(self, sizes: &'a ModuleSizes) -> Estimator<'a> {
        Estimator { sizes: Some(sizes), ..self }
    }

    /// Takes given figures for a function that is not in the module.
    pub fn learn(&mut self, name: Name, estimate: &Estimate) {
        self.callees.insert(name, (estimate.cycles, estimate.stack));
    }

    /// Takes given figures for what `function` calls, such as those of the callees once they are optimized.
    pub fn knowing(mut self, function: &Function, known: &Callees) -> Estimator<'a> {
        let called = function.placed_insts().filter_map(|(_, inst)| inst.callee());
        self.callees.extend(called.filter_map(|name| Some((name, *known.get(&name)?))));
        self
    }

    pub fn estimate(&mut self, function: &Function) -> Estimate {
        self.estimate_counting_on(function, function)
    }

    /// Takes the trip counts from `twin`, another form of the function, if that has the same branches. Unoptimized code
    /// keeps its counters in memory, where they cannot be followed.
    pub fn estimate_counting_on(&mut self, function: &Function, twin: &Function) -> Estimate {
        let is_alike = function.blocks.len() == twin.blocks.len()
            && function.block_ids().all(|block| function.successors(block) == twin.successors(block));
        let module = self.module;
        let callees_of = |caller: &Function| -> Vec<(&Function, bool)> {
            let called = caller.placed_insts().filter_map(|(_, inst)| module.function(inst.callee()?));
            called.filter(|callee| !callee.is_declaration()).map(|callee| (callee, false)).collect()
        };
        let mut pending = callees_of(function);
        while let Some((callee, has_callees_done)) = pending.pop() {
            if has_callees_done {
                let Estimate { cycles, stack, .. } = self.estimate_body(callee, callee);
                self.callees.insert(callee.name, (cycles, stack));
            } else if let Entry::Vacant(entry) = self.callees.entry(callee.name) {
                entry.insert((0, 0));
                pending.push((callee, true));
                pending.extend(callees_of(callee));
            }
        }
        self.estimate_body(function, if is_alike { twin } else { function })
    }

    fn estimate_body(&self, function: &Function, twin: &Function) -> Estimate {
        if function.is_declaration() {
            return Estimate::default();
        }
        let cfg = Cfg::new(function);
        let sizes = match self.sizes.and_then(|sizes| sizes.get(&function.name)) {
            Some(sizes) => Cow::Borrowed(sizes),
            None => Cow::Owned(assume::default_sizes(self.model, self.module, function)),
        };
        let mut frequencies = Frequencies::mean(self.module, twin, &cfg, &sizes);
        let likely = Frequencies::likely(self.module, twin, &cfg, &sizes);
        if !std::ptr::eq(function, twin) {
            // The back end sees only the function's own counters.
            for (trips, own) in
                frequencies.loops.iter_mut().zip(Frequencies::mean(self.module, function, &cfg, &sizes).loops)
            {
                (trips.counted, trips.minimum) = (own.counted, own.minimum);
            }
        }
        let mut code = lower::lower(self.model, self.module, function, &cfg, &frequencies);
        let frame = spill::allocate(self.model, &cfg, &mut code);
        let timings = self.time_runs(&code, &cfg, &frequencies);

        let is_round = |id: LoopId| frequencies.loops[id.0 as usize].is_endless;
        let is_endless = frequencies.loops.iter().any(|trips| trips.is_endless && trips.entries > 0.0);
        let cycles_by = |frequencies: &Frequencies, index: usize| {
            let (run, timing) = (&code.runs[index], &timings[index]);
            let entries = run.around.map_or(0.0, |id| frequencies.loops[id.0 as usize].entries);
            let is_counted = !is_endless || code.loops_around(&cfg, index).any(is_round);
            let each = timing.length as f64 + timing.callee_cycles as f64 + timing.stall_cycles as f64;
            if is_counted { frequencies.of_run(&code, index) * each + entries * timing.overhead as f64 } else { 0.0 }
        };
        let cycles_of = |index: usize| cycles_by(&likely, index);
        let mut innermost: Vec<_> = cfg.loop_ids().filter(|&id| cfg[id].is_innermost).collect();
        innermost.sort_by_key(|&id| cfg[id].header);
        let describe = |id: LoopId| {
            let (preheader, last) = code.extents[id.0 as usize];
            let runs = preheader + 1..last + 1;
            LoopEstimate {
                trips: frequencies.loops[id.0 as usize].expected.round() as u64,
                cycles: whole_cycles(runs.clone().map(cycles_of).sum()),
                ..self.describe_loop(cfg[id].header, &code, &code.runs[runs.clone()], &timings[runs])
            }
        };
        let steps = || code.runs.iter().flat_map(|run| &run.steps).map(|&id| &code.steps[id]);
        Estimate {
            cycles: whole_cycles((0..code.runs.len()).map(cycles_of).sum()),
            mean_cycles: whole_cycles((0..code.runs.len()).map(|index| cycles_by(&frequencies, index)).sum()),
            is_endless,
            bundles: timings.iter().map(|timing| timing.bundles).sum(),
            bytes: timings.iter().map(|timing| timing.bytes).sum(),
            stack: frame.saturating_add(steps().map(|step| self.callee(step).1).max().unwrap_or(0)),
            frame,
            stack_slots: code.allocated,
            routines: steps().filter_map(|step| self.library_routine(step)).collect(),
            has_guessed_trips: likely.loops.iter().any(|trips| trips.is_guessed && trips.entries > 0.0),
            is_block_likely: likely.blocks.iter().map(|&frequency| frequency > 0.0).collect(),
            spills_around_calls: code.spills_around_calls,
            spills_vectors: code.steps.iter().any(|step| step.name == "reload" && step.ty.is_vector()),
            loops: innermost.into_iter().map(describe).collect(),
        }
    }

    /// The cycles and the stack that a step takes outside this function.
    fn callee(&self, step: &Step) -> (u64, u64) {
        let Effect::Call { callee, .. } = step.effect else { return (0, 0) };
        // A routine's cycles include the call, which the schedule already has.
        let call = u64::from(self.model.branches.delay_slots) + 1;
        let frame = self.model.row(&step.price).routine.frame;
        let routine = (u64::from(step.price.serial).saturating_sub(call), frame.into());
        callee.and_then(|name| self.callees.get(&name).copied()).unwrap_or(routine)
    }

    fn library_routine(&self, step: &Step) -> Option<(Name, Routine)> {
        let routine = self.model.row(&step.price).routine;
        // Soft-float libraries subtract by flipping a sign and adding, so the two are linked as one.
        let name = if Op::named(step.name).is_some_and(Op::is_float_addition) { "fadd" } else { step.name };
        (step.is_call() && routine.bytes > 0).then(|| (format!("{name} {}", step.ty.lane_type()).into(), routine))
    }

    fn time_runs(&self, code: &Code, cfg: &Cfg, frequencies: &Frequencies) -> Vec<Timing> {
        let mut timings: Vec<_> = code.runs.iter().map(|run| self.time_run(code, run)).collect();
        let shadow = u64::from(self.model.branches.delay_slots) + 1;
        for id in cfg.loop_ids() {
            let (preheader, body) = code.extents[id.0 as usize];
            let run = &code.runs[body];
            if body != preheader + 1 || run.steps.iter().any(|&step| code.steps[step].is_call()) {
                continue;
            }
            let minimum = frequencies.loops[id.0 as usize].minimum;
            let (pipeline, bottleneck) = modulo::pipeline(self.model, code, run, minimum, timings[body].length);
            timings[body].bottleneck = Some(bottleneck);
            if let Some(modulo::Pipeline { schedule, interval, stages, guards, overlaps }) = pipeline {
                let (prologue, epilogue) = ((stages - 1) * interval, schedule.length - interval);
                let after = timings.get(body + 1).filter(|_| code.runs[body + 1].around == cfg[id].parent);
                let beside = prologue.min(timings[preheader].length) + epilogue.min(after.map_or(0, |run| run.length));
                let (hidden, tests) = (if overlaps { beside } else { 0 }, guards * (shadow + 1));
                let timing = &mut timings[body];
                let nops = (timing.length - timing.schedule.occupied.min(timing.length)) * self.nop_bytes();
                timing.bytes = (timing.bytes - nops) * stages + tests * self.nop_bytes();
                timing.bundles = (prologue + schedule.length + tests).saturating_sub(hidden).max(interval);
                timing.overhead = (epilogue + tests).saturating_sub(hidden);
                (timing.length, timing.stages, timing.schedule) = (interval, stages, schedule);
            }
            if run.closing == Closing::ZeroOverhead {
                let timing = &mut timings[body];
                let padding = u64::from(self.model.loops.setup_distance).saturating_sub(timing.length * timing.stages);
                timing.bundles += padding;
                timing.overhead += padding;
                timing.bytes += padding * self.nop_bytes();
            }
        }
        timings
    }

    fn nop_bytes(&self) -> u64 {
        self.model.branches.nop_bytes.into()
    }

    fn time_run(&self, code: &Code, run: &Run) -> Timing {
        let schedule = list::schedule(self.model, code, run);
        let steps = || run.steps.iter().chain(&run.exit).map(|&id| &code.steps[id]);
        let length = schedule.length.max((run.closing == Closing::ZeroOverhead).into());
        // A call's price has its delay slots as nops, but the schedule knows which of them are filled.
        let padding = u64::from(self.model.branches.delay_slots) * self.nop_bytes();
        let bytes = |step: &Step| u64::from(step.price.bytes).saturating_sub(if step.is_call() { padding } else { 0 });
        Timing {
            length,
            callee_cycles: steps().map(|step| self.callee(step).0).fold(0, u64::saturating_add),
            stall_cycles: steps().filter(|step| !step.is_call()).map(|step| u64::from(step.price.serial)).sum(),
            bundles: length,
            bytes: steps().map(bytes).sum::<u64>() + length.saturating_sub(schedule.occupied) * self.nop_bytes(),
            stages: 1,
            schedule,
            ..Timing::default()
        }
    }

    /// All but the figures that depend on how often the loop runs.
    fn describe_loop(&self, header: BlockId, code: &Code, runs: &[Run], timings: &[Timing]) -> LoopEstimate {
        let steps = || runs.iter().flat_map(|run| run.steps.iter().chain(&run.exit)).map(|&id| &code.steps[id]);
        let mut loads = vec![0.0; self.model.slots.len()];
        let slot_names: Vec<_> = self.model.slots.keys().map(String::as_str).collect();
        let mut names = FxHashMap::default();
        let (mut schedule, mut start) = (Vec::new(), 0);
        for timing in timings {
            for (id, placement) in &timing.schedule.placements {
                let hold = self.model.row(&code.steps[*id].price).hold.unwrap_or(1);
                let taken = placement.instructions.iter().flat_map(|&(_, slots)| board::each_slot(slots));
                taken.for_each(|slot| loads[slot] += f64::from(hold));
                schedule.extend(placement.instructions.iter().map(|&(cycle, slots)| {
                    let spell = || board::each_slot(slots).map(|slot| slot_names[slot]).collect::<Vec<_>>().join("+");
                    let (slot, step) = (*names.entry(slots).or_insert_with(|| spell().into()), &code.steps[*id]);
                    Issued { cycle: start + cycle, slot, operation: step.name, inst: step.inst }
                }));
            }
            start += timing.length;
        }
        schedule.sort_by_key(|issued| issued.cycle);
        let slot_use = |((slot, &count), load): ((&String, &u8), f64)| SlotUse {
            slot: slot.clone(),
            cycles: load / f64::from(count),
        };
        let otherwise = || if steps().any(Step::is_call) { "call" } else { "branch" }.to_owned();
        LoopEstimate {
            header,
            cycles_per_iteration: start,
            bottleneck: timings[0].bottleneck.clone().unwrap_or_else(otherwise),
            call_cycles: timings.iter().map(|timing| timing.callee_cycles).fold(0, u64::saturating_add),
            stall_cycles: timings.iter().map(|timing| timing.stall_cycles).sum(),
            trips: 0,
            cycles: 0,
            is_zero_overhead: runs[0].closing == Closing::ZeroOverhead,
            stages: timings[0].stages,
            slots: self.model.slots.iter().zip(loads).map(slot_use).collect(),
            schedule,
        }
    }
}
