//! The check that a rewritten function gets before it is written out: a few runs against the original.
//!
//! It knows nothing of how the function was rewritten, so it shares no mistake with the vectorizer. It looks for
//! arguments until every vector block has run. Those that reach a new block are repeated with other data, with large
//! counters, and with misaligned and overlapping buffers. Every budget counts steps.
//!
//! A difference is reported only for a run in which the original is defined, so it is never a guess.

use super::lockstep::{Ending, FEWEST_ROUNDS, Lockstep, Mismatch};
use super::setup::{Aim, Placement, Setup, Trial};
use super::subject::Subject;
use super::{Effort, Options, show};
use crate::cost::Device;
use crate::ir::{Function, Module, Name};
use crate::ops::{FpMode, Op};
use crate::verify::interpret::{Cause, Data, Family, Fault, Leniency, Pause};
use rustc_hash::FxHashSet;
use std::fmt;

/// The original's steps in a run whose trip counts can be chosen, and in one whose trip counts are constants.
const SHORT_RUN: u64 = 1 << 19;
const LONG_RUN: u64 = 1 << 23;

/// No short run has room for a nest of this many iterations.
const TOO_MANY_TRIPS: i64 = 1 << 16;

/// The rewritten function's steps in any run.
const LONGEST_RUN: u64 = 1 << 24;

/// No run of known code is repeated with other inputs once all runs have taken this many steps.
const VARIATION_STEPS: u64 = 1 << 20;

/// The search for arguments ends after this many steps, or this many runs.
const SEARCH_STEPS: u64 = 1 << 21;
const SEARCH_RUNS: u32 = 96;

/// The steps for which the rewritten function runs alone, to see which way its guards send some arguments.
const PROBE_STEPS: u64 = 1 << 10;

/// The least that it costs to set a run up, in steps.
const START_STEPS: u64 = 1 << 9;

/// How much dearer a step is while the ranges of inexact values are kept.
const LOOSE_WEIGHT: u64 = 4;

/// An endless core runs until it has passed one event twice, and for a share of these steps.
const EFFORT: Effort = Effort { trials: 1, steps: 1 << 17 };

/// The main trip count and the others. The first has several of the widest vectors, and tails of each size.
const SHAPES: [(i64, i64); 13] = [
    (371, 2),
    (8, 32),
    (64, 8),
    (32, 16),
    (1139, 1),
    (35, 3),
    (256, 4),
    (2, 64),
    (2048, 2),
    (19, 9),
    (32, 32),
    (4211, 1),
    (64, 64),
];

/// The data that the search goes through. Half of it is there to get past the conditions around a nest.
const FAMILIES: [Family; 7] = [
    Family::Ordinary,
    Family::Ordinary,
    Family::Landmarks,
    Family::Whole,
    Family::Landmarks,
    Family::Edges,
    Family::Zeros,
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checked {
    /// All of the vector code ran, and no run showed a difference.
    Agrees,
    /// With one line on what differs.
    Differs(String),
    /// No run showed a difference, but this is why that says little.
    Inconclusive(String),
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Checked::Agrees => f.write_str("agrees"),
            Checked::Differs(how) => write!(f, "differs: {how}"),
            Checked::Inconclusive(why) => write!(f, "inconclusive: {why}"),
        }
    }
}

/// Whether `after` does what `before` does under `fp`, in a few runs that are aimed at its vector code.
///
/// Neither need be in `module`, which gives the globals and the callees. `after` runs on `device`, if there is one.
/// Callees have LangRef's meaning on both sides. The verdict is deterministic, and the work is bounded.
pub fn check_rewrite(
    module: &Module,
    before: &Function,
    after: &Function,
    fp: FpMode,
    device: Option<Device>,
) -> Checked {
    if before.is_declaration() || after.is_declaration() || !super::has_same_type(before, after) {
        return Checked::Inconclusive("its type has changed".to_owned());
    }
    let options = Options { fp, device: Some(device.is_some()), effort: EFFORT, seed: 0 };
    let subject = Subject::of_rewrite(module, [before, after], device, &options);
    if let Some(name) = unknown_symbol(&subject) {
        return Checked::Inconclusive(format!("it uses @{name}, which the module lacks"));
    }
    let mut checker = Checker::new(&subject);
    match checker.run_all() {
        Ok(()) => checker.conclude(),
        Err(verdict) => verdict,
    }
}

/// A global or a routine that only the rewritten function names, and whose contents are not known.
fn unknown_symbol(subject: &Subject) -> Option<Name> {
    let callees = |side: usize| subject.functions[side].placed_insts().filter_map(|(_, inst)| inst.callee());
    let old_callees: FxHashSet<Name> = callees(0).collect();
    let is_built_in = |name: &Name| {
        name.starts_with("llvm.")
            || Op::called(name).is_some()
            || ["memcpy", "memmove", "memset"].contains(&name.as_str())
    };
    let new_callees = callees(1).filter(|name| !old_callees.contains(name) && !is_built_in(name));
    new_callees.chain(subject.programs[1].symbols.iter().copied()).find(|&name| !subject.modules[0].defines(name))
}

struct Checker<'a> {
    subject: &'a Subject<'a>,
    setup: Setup<'a>,
    /// The rewritten function's vector blocks that no judged run has reached.
    unreached: Vec<usize>,
    /// The least number of iterations that took too many steps.
    too_many_trips: i64,
    step_limit: u64,
    leniency: Leniency,
    /// Whether the runs keep the ranges of inexact values.
    is_loose: bool,
    has_judged: bool,
    has_reached_vectors: bool,
    steps: u64,
    /// What it costs to set a run up.
    start_steps: u64,
    /// Why the first run without a verdict had none.
    excuse: Option<String>,
}

impl<'a> Checker<'a> {
    fn new(subject: &'a Subject<'a>) -> Checker<'a> {
        let [before, after] = &subject.programs;
        let own_blocks = 0..subject.functions[1].blocks.len();
        Checker {
            subject,
            setup: Setup::new(subject),
            unreached: own_blocks.filter(|&block| after.blocks[block].is_vector_work).collect(),
            too_many_trips: TOO_MANY_TRIPS,
            step_limit: if before.has_counts { SHORT_RUN } else { LONG_RUN },
            leniency: Leniency::FixedOffsets,
            is_loose: !subject.added_flags().is_empty(),
            has_judged: false,
            has_reached_vectors: false,
            steps: 0,
            start_steps: START_STEPS + before.initial_bytes() + after.routines[0].registers.len() as u64 * 4,
            excuse: None,
        }
    }

    fn run_all(&mut self) -> Result<(), Checked> {
        // A probe sees only the guards of the first nests, so the arguments that fail it get a turn at the end.
        let mut unpromising = Vec::new();
        for attempt in 0..SEARCH_RUNS {
            if !self.wants_more() {
                break;
            }
            let trial = self.aimed(attempt);
            if !self.has_judged || self.is_promising(&trial)? {
                self.explore(trial)?;
            } else {
                unpromising.push(trial);
            }
        }
        for trial in unpromising {
            if self.wants_more() {
                self.explore(trial)?;
            }
        }
        let has_had_long_run = self.step_limit == LONG_RUN && self.too_many_trips < TOO_MANY_TRIPS;
        if self.has_judged || has_had_long_run {
            return Ok(());
        }
        // What is left are functions with long constant loops inside short ones, or with invented alignments.
        self.step_limit = LONG_RUN;
        self.leniency = Leniency::AnyOffset;
        self.run(&Trial { tameness: Data::TAMEST, has_positive_counts: true, ..Trial::new(0, self.subject) })
    }

    fn wants_more(&self) -> bool {
        self.steps < SEARCH_STEPS && !(self.has_judged && self.unreached.is_empty())
    }

    /// Whether the rewritten function soon reaches new vector code.
    fn is_promising(&mut self, trial: &Trial) -> Result<bool, Checked> {
        let Lockstep { mut world, machines: [_, mut after], .. } = self.start(trial)?;
        after.step_limit = after.steps + PROBE_STEPS;
        while let Ok(Pause::Event(..)) = after.run(&mut world) {}
        self.steps += self.start_steps + after.steps.min(after.step_limit);
        Ok(self.unreached.iter().any(|&block| after.has_run[block]))
    }

    /// Runs a trial, and its variations if it reached new code.
    fn explore(&mut self, trial: Trial) -> Result<(), Checked> {
        if self.trips_of(&trial) >= self.too_many_trips {
            return Ok(());
        }
        let progress = (self.has_judged, self.unreached.len());
        self.run(&trial)?;
        if progress == (self.has_judged, self.unreached.len()) {
            return Ok(());
        }
        for variation in self.variations(&trial) {
            let fails_guards = variation.placement == Placement::Shifted || variation.family == Family::Bits;
            let may_reach_more = fails_guards && self.wants_more();
            if self.steps < VARIATION_STEPS || may_reach_more {
                self.run(&variation)?;
            }
        }
        Ok(())
    }

    fn conclude(self) -> Checked {
        if !self.has_judged {
            return Checked::Inconclusive(self.excuse.unwrap_or_default());
        }
        if self.unreached.is_empty() {
            return Checked::Agrees;
        }
        if !self.has_reached_vectors {
            return Checked::Inconclusive("no run reached its vector code".to_owned());
        }
        let blocks = &self.subject.functions[1].blocks;
        let name = |&block: &usize| blocks[block].name.map_or(format!("number {block}"), |name| format!("%{name}"));
        let names: Vec<String> = self.unreached.iter().take(show::MOST_ITEMS).map(name).collect();
        Checked::Inconclusive(format!("some vector blocks did not run: {}", names.join(", ")))
    }

    /// The lists have lengths without a common factor, so that all combinations come up.
    fn aimed(&self, attempt: u32) -> Trial {
        let at = attempt as usize;
        let (count, other_counts) = SHAPES[at % SHAPES.len()];
        let family = FAMILIES[at % FAMILIES.len()];
        let indices = [None, Some((count + 63) / 64 * 64), Some(0), None, Some(1)];
        let aim = Aim {
            main_count: at,
            other_counts,
            index: indices[at % indices.len()],
            turns_branches: !at.is_multiple_of(3),
        };
        let is_skewed = at % 4 == 3;
        let placement = if is_skewed { Placement::Mixed } else { Placement::Aligned };
        Trial { family, placement, count, aim: Some(aim), counter_base: None, ..Trial::new(attempt, self.subject) }
    }

    /// The number of iterations, if each count that can be chosen is that of one loop in a nest.
    fn trips_of(&self, trial: &Trial) -> i64 {
        if !self.subject.programs[0].has_counts {
            return 0;
        }
        let others = self.setup.count_params().len().saturating_sub(1) as u32;
        let other_counts = trial.aim.map_or(1, |aim| aim.other_counts);
        trial.count.saturating_mul(other_counts.saturating_pow(others))
    }

    /// The same arguments in other circumstances, the most telling first.
    fn variations(&self, trial: &Trial) -> Vec<Trial> {
        let with_data = |family, rounding, saturation| Trial { family, rounding, saturation, ..trial.clone() };
        let placed = |placement, seed| Trial { placement, seed: trial.seed + seed, ..trial.clone() };
        let mut variations = Vec::new();
        if self.is_loose {
            // Whole numbers keep a reordered sum sharp.
            variations.push(with_data(Family::Whole, 0, 0));
        }
        if self.setup.has_counter_starts() {
            let bases = Trial::counter_bases(trial.count);
            variations.extend(bases.map(|base| Trial { counter_base: Some(base), ..trial.clone() }));
        }
        variations.push(placed(Placement::Shifted, 0));
        let may_overlap = self.setup.may_overlap();
        if may_overlap {
            variations.push(placed(Placement::Overlapped, 0));
        }
        variations.extend([with_data(Family::Bits, 9, 1), with_data(Family::RareEdges, 13, 3)]);
        // Zeros pass a test of the data, and their signs are then the output's to get right.
        if self.subject.functions[0].placed_insts().any(|(_, inst)| inst.ty.is_float()) {
            variations.push(with_data(Family::Zeros, 0, 0));
        }
        if !self.subject.programs[1].device.arithmetic.is_certain() {
            variations.push(Trial { quirks: !trial.quirks, ..with_data(Family::RareEdges, 13, 3) });
        }
        if may_overlap {
            variations.extend([1, 2].map(|seed| placed(Placement::Overlapped, seed)));
        }
        variations
    }

    /// Runs one trial, and again for as long as that teaches something about the inputs that it needs.
    fn run(&mut self, trial: &Trial) -> Result<(), Checked> {
        loop {
            let mut lockstep = self.start(trial)?;
            let ending = lockstep.run();
            self.charge(&lockstep);
            let excuse = match ending {
                Ending::Agreed => {
                    self.credit(&lockstep);
                    return Ok(());
                }
                Ending::Differed(_) if !self.is_loose => {
                    self.is_loose = true;
                    continue;
                }
                Ending::Differed(mismatch) => match doubt(&lockstep, &mismatch) {
                    Some(doubt) => doubt,
                    None => return Err(Checked::Differs(show::brief(self.subject, &lockstep, &mismatch))),
                },
                Ending::Unbounded => "nothing bounds its results".to_owned(),
                Ending::Stuck(fault) => return Err(Checked::Inconclusive(format!("the output {}", fault.cause))),
                Ending::Invalid(Fault { cause, .. }) => {
                    if self.mend(trial, &cause, &lockstep) {
                        continue;
                    }
                    format!("the input {cause}")
                }
            };
            self.excuse.get_or_insert(excuse);
            return Ok(());
        }
    }

    /// Learns from a run that the original could not finish. Returns whether to repeat it.
    fn mend(&mut self, trial: &Trial, cause: &Cause, lockstep: &Lockstep) -> bool {
        match *cause {
            // Each buffer may need a run of its own, and one that fails late is dear.
            Cause::Misaligned { pointer, align } => {
                self.setup.require(&lockstep.world, pointer, align) && self.steps < SEARCH_STEPS
            }
            Cause::OutOfSteps => {
                self.too_many_trips = self.too_many_trips.min(self.trips_of(trial));
                // What came before the last event has been compared.
                if lockstep.events > 0 {
                    self.credit(lockstep);
                }
                false
            }
            Cause::Undefined(_) | Cause::Unsupported(_) => false,
        }
    }

    fn start(&self, trial: &Trial) -> Result<Lockstep<'a>, Checked> {
        let mut lockstep = self.setup.start(trial, self.is_loose).map_err(Checked::Inconclusive)?;
        lockstep.machines[0].step_limit = self.step_limit;
        lockstep.machines[0].leniency = self.leniency;
        lockstep.most_steps = LONGEST_RUN;
        lockstep.rounds = FEWEST_ROUNDS;
        Ok(lockstep)
    }

    fn charge(&mut self, lockstep: &Lockstep) {
        let weight = if self.is_loose { LOOSE_WEIGHT } else { 1 };
        self.steps += self.start_steps + weight * lockstep.work() + lockstep.machines[1].steps;
    }

    /// Notes the vector blocks that a judged run has reached.
    fn credit(&mut self, lockstep: &Lockstep) {
        let unreached_before = self.unreached.len();
        self.unreached.retain(|&block| !lockstep.machines[1].has_run[block]);
        self.has_reached_vectors |= self.unreached.len() < unreached_before;
        self.has_judged = true;
    }
}

/// Why a mismatch may be no fault of the rewritten function.
fn doubt(lockstep: &Lockstep, mismatch: &Mismatch) -> Option<String> {
    let [before, after] = &lockstep.machines;
    if before.took_liberties {
        return Some("its control flow depends on inexact or undefined values".to_owned());
    }
    if let Some(name) = before.opaque.or(after.opaque) {
        return Some(format!("the meaning of @{name} is not known"));
    }
    let is_misaligned = matches!(mismatch, Mismatch::Fault(Fault { cause: Cause::Misaligned { .. }, .. }));
    if is_misaligned && before.was_lenient && after.is_in_callee() {
        return Some("a function that it calls states a false alignment".to_owned());
    }
    None
}
