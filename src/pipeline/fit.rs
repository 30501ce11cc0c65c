//! Optimizes the functions of a module so that they fit their [`Room`], giving up speed before room.
//!
//! 1. Every function is searched for speed, callees first, within the stack that its callers leave it.
//! 2. While a group has too much code, or a chain of calls too much stack, its functions are searched again on the next
//!    of the [`LEVELS`], where a byte costs more.
//! 3. That usually frees more than was needed, so functions go back to their faster forms while all still fits.

use super::call_graph::CallGraph;
use super::checked::optimize_and_check;
use super::clones::optimize_alike;
use super::function::{Outcome, Thrift, clean_up};
use super::room::{Footprint, Group, Needs, Room};
use super::routines::Sharing;
use super::table_memory::TableMemory;
use super::{Error, Job, Restraint};
use crate::cost::{Callees, Estimate};
use crate::extract::COST_PER_CYCLE;
use crate::ir::Function;
use crate::report::Size;
use rayon::prelude::*;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How hard one search tries to save room.
struct Level {
    /// What a KiB of code is worth, in times the cycles of the function's fastest form.
    slowdown_per_kib: f64,
    sharing: Sharing,
    /// A function that fits tries this level too, if the stack has slowed it down over so many times. What spills is
    /// often the path for odd buffers, or a recipe that a routine could hold.
    tried_past_slowdown: Option<u64>,
}

/// The last two do without shared routines, whose frames may be what overflows the stack.
const LEVELS: [Level; 8] = [
    Level { slowdown_per_kib: 0.0, sharing: Sharing::Nothing, tried_past_slowdown: None },
    Level { slowdown_per_kib: 0.125, sharing: Sharing::Scalars, tried_past_slowdown: Some(2) },
    Level { slowdown_per_kib: 0.25, sharing: Sharing::ScalarsAndVectors, tried_past_slowdown: Some(2) },
    Level { slowdown_per_kib: 2.0, sharing: Sharing::ScalarsAndVectors, tried_past_slowdown: Some(4) },
    Level { slowdown_per_kib: 16.0, sharing: Sharing::ScalarsAndVectors, tried_past_slowdown: None },
    Level { slowdown_per_kib: 1e6, sharing: Sharing::ScalarsAndVectors, tried_past_slowdown: None },
    Level { slowdown_per_kib: 1e6, sharing: Sharing::Nothing, tried_past_slowdown: None },
    Level { slowdown_per_kib: 0.125, sharing: Sharing::Nothing, tried_past_slowdown: None },
];
/// This level keeps out of the vector registers wherever it can, since one spill of theirs is as large as a whole
/// scalar frame. It saves no code, so only a function that is short of stack gets there.
const LEVEL_AVOIDING_VECTORS: usize = LEVELS.len() - 1;
const FIRST_LEVEL_SHARING_ALL: usize = 2;
/// Code that is this many times a core's memory, with all its recipes shared, fits at no price.
const HOPELESS_EXCESS: u64 = 2;
/// Keeps the objective far from overflow.
const MAX_COST_PER_BYTE: f64 = (1_u64 << 36) as f64;
/// Bounds the rounds of step 2. Each either raises a function's level or lowers its share of the stack.
const MAX_ROUNDS: usize = 2 * LEVELS.len();

pub(super) struct Fitted {
    /// By the function's position in the module.
    pub outcomes: BTreeMap<usize, Outcome>,
    pub warnings: Vec<String>,
    pub needs: Needs,
    /// Whether room cost any speed.
    pub is_cramped: bool,
}

/// The forms that one function has been given so far.
#[derive(Default)]
struct Forms {
    found: Vec<(Outcome, Footprint)>,
    chosen: usize,
    level: usize,
    /// The stack that the last search was allowed.
    stack_limit: u64,
    is_short_of_stack: bool,
    /// The table memory that other functions of its core have taken.
    tables_of_others: u64,
}

impl Forms {
    fn of(job: Job, function: &Function) -> Forms {
        let is_scalar = job.restraint(function.name) == Some(Restraint::Scalar);
        Forms { level: if is_scalar { LEVEL_AVOIDING_VECTORS } else { 0 }, ..Forms::default() }
    }

    /// Of the fastest program that the first search met, whether or not it fitted.
    fn least_cycles(&self) -> u64 {
        let Some((first, _)) = self.found.first() else { return 0 };
        first.report.after.cycles.min(first.forgone_cycles.unwrap_or(u64::MAX))
    }
}

struct Fitter<'a> {
    job: Job<'a>,
    calls: &'a CallGraph,
    room: &'a Room<'a>,
    inputs: &'a [Footprint],
    /// By function. So are the footprints, which are those of the chosen forms.
    forms: Vec<Forms>,
    footprints: Vec<Footprint>,
    callees: Callees,
    tables: TableMemory<'a>,
}

pub(super) fn optimize_to_fit(job: Job, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Fitted, Error> {
    let calls = CallGraph::new(job.module);
    let estimates = estimate_inputs(job, &calls);
    let inputs: Vec<Footprint> = estimates
        .iter()
        .zip(&calls.callees)
        .map(|(estimate, callees)| Footprint::new(estimate, callees.clone()))
        .collect();
    let room = Room::new(job.module, job.model, &calls, &estimates, &inputs);
    let forms = job.module.functions.iter().map(|function| Forms::of(job, function)).collect();
    let (footprints, callees) = (inputs.clone(), Callees::default());
    let tables = TableMemory::new(job.module, &room.groups, job.model.memory.table_bytes);
    let mut fitter = Fitter { job, calls: &calls, room: &room, inputs: &inputs, forms, footprints, callees, tables };

    let limits = fitter.stack_limits();
    fitter.search(&calls.bottom_up, &limits, &[], progress)?;
    for _ in 0..MAX_ROUNDS {
        if !fitter.economize(progress)? {
            break;
        }
    }
    fitter.give_back();
    let warnings = room.judge(&fitter.footprints).map_err(Error::Illegal)?;
    Ok(fitter.finish(&estimates, warnings))
}

/// By position, the estimate of each function as it came.
fn estimate_inputs(job: Job, calls: &CallGraph) -> Vec<Estimate> {
    let functions = &job.module.functions;
    let mut estimates = vec![Estimate::default(); functions.len()];
    let mut callees = Callees::default();
    for wave in calls.bottom_up.chunk_by(|&a, &b| calls.depths[a] == calls.depths[b]) {
        let estimate = |&index: &usize| {
            let function = &functions[index];
            job.estimator(function, &callees).estimate_counting_on(function, &clean_up(job, function).0)
        };
        for (&index, estimate) in wave.iter().zip(wave.par_iter().map(estimate).collect::<Vec<_>>()) {
            callees.insert(functions[index].name, (estimate.cycles, estimate.stack));
            estimates[index] = estimate;
        }
    }
    estimates
}

impl Fitter<'_> {
    /// A caller's frame may yet shrink or grow, so its callees are held to the larger of its two known ones.
    fn stack_limits(&self) -> Vec<u64> {
        let mut limits = self.room.stack_limits(|index| self.inputs[index].frame.max(self.footprints[index].frame));
        self.own_rooms().for_each(|(index, _, stack)| limits[index] = limits[index].min(stack));
        limits
    }

    /// The functions that are held to less room than their group's, each with its bytes of code and of stack.
    fn own_rooms(&self) -> impl Iterator<Item = (usize, u64, u64)> {
        self.calls.bottom_up.iter().filter_map(|&index| {
            match self.job.restraint(self.job.module.functions[index].name)? {
                Restraint::Room { bytes, stack } => Some((index, bytes, stack)),
                _ => None,
            }
        })
    }

    /// The program memory that a group is squeezed into. If its input overflowed a core, that is still its share,
    /// until that is seen to be out of reach.
    fn goal_bytes(&self, group: &Group) -> u64 {
        let whole = self.job.model.memory.program_bytes;
        if group.input_bytes <= whole {
            return group.allowed_bytes();
        }
        let bytes = self.room.bytes(group, &self.footprints);
        if bytes.min(group.input_bytes) / HOPELESS_EXCESS < whole {
            return group.share_bytes;
        }
        let has_recipes = group.members.iter().any(|&index| !self.outcome(index).report.repaired.is_empty());
        let has_shared_all = group.members.iter().all(|&index| self.forms[index].level >= FIRST_LEVEL_SHARING_ALL);
        match (has_recipes, has_shared_all) {
            (true, false) => group.share_bytes,
            (true, true) => bytes,
            (false, _) => group.input_bytes,
        }
    }

    fn outcome(&self, index: usize) -> &Outcome {
        let forms = &self.forms[index];
        &forms.found[forms.chosen].0
    }

    /// Gives a new form its table memory. One that does not fit is searched again with what is left.
    fn with_table_memory(&mut self, index: usize, outcome: Outcome, stack_bytes: u64) -> Result<Outcome, Error> {
        let Err(taken) = self.tables.reserve(index, &outcome) else { return Ok(outcome) };
        self.forms[index].tables_of_others = taken;
        let mut leaner = self.optimize(&self.job.module.functions[index], self.thrift(index, stack_bytes))?;
        leaner.wanted_table_bytes = Some(taken + outcome.report.table_bytes);
        self.tables.reserve(index, &leaner).expect("a search keeps within its table memory");
        Ok(leaner)
    }

    fn optimize(&self, function: &Function, thrift: Thrift) -> Result<Outcome, Error> {
        self.job.in_mode_of(function.name, |job| optimize_and_check(job, function, &self.callees, thrift))
    }

    /// One round of step 2. Returns whether anything was left to try.
    fn economize(&mut self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<bool, Error> {
        let mut is_short_of_code = vec![false; self.forms.len()];
        for group in &self.room.groups {
            if self.room.bytes(group, &self.footprints) > self.goal_bytes(group) {
                group.members.iter().for_each(|&index| is_short_of_code[index] = true);
            }
        }
        let mut is_short_of_stack = vec![false; self.forms.len()];
        let (limits, stacks) = (self.stack_limits(), self.room.stacks(&self.footprints));
        for index in self.calls.reached_from(&self.room.overflowing(&self.footprints)) {
            is_short_of_stack[index] = stacks[index] > limits[index];
        }
        for (index, bytes, stack) in self.own_rooms() {
            is_short_of_code[index] |= self.footprints[index].bytes > bytes;
            is_short_of_stack[index] |= stacks[index] > stack;
        }

        let mut due = Vec::new();
        let mut is_due = vec![false; self.forms.len()];
        for &index in &self.calls.bottom_up {
            let waits_for_callee = self.footprints[index].callees.iter().any(|&callee| is_due[callee]);
            let cycles = self.outcome(index).report.after.cycles;
            let forms = &mut self.forms[index];
            let slowdown = LEVELS.get(forms.level + 1).and_then(|next| next.tried_past_slowdown);
            let is_slowed = slowdown.is_some_and(|slowdown| cycles / slowdown > forms.least_cycles());
            let last_level = if is_short_of_stack[index] { LEVEL_AVOIDING_VECTORS } else { LEVEL_AVOIDING_VECTORS - 1 };
            if is_short_of_stack[index] && limits[index] < forms.stack_limit {
                due.push(index);
            } else if (is_short_of_code[index] || is_slowed || (is_short_of_stack[index] && !waits_for_callee))
                && forms.level < last_level
            {
                forms.level += 1;
                forms.is_short_of_stack = is_slowed || is_short_of_stack[index];
                due.push(index);
            }
            is_due[index] = due.last() == Some(&index);
        }
        self.search(&due, &limits, &is_short_of_code, progress)?;
        Ok(!due.is_empty())
    }

    /// Gives each of some functions another form. They come callees first, so that a caller is judged by what its
    /// callees have become.
    fn search(
        &mut self,
        due: &[usize],
        limits: &[u64],
        is_short_of_code: &[bool],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<(), Error> {
        let (job, calls) = (self.job, self.calls);
        let done = AtomicUsize::new(0);
        let advance = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, due.len());
        progress(0, due.len());
        let mut illegal = Vec::new();
        let mut stacks = self.room.stacks(&self.footprints);
        for wave in due.chunk_by(|&a, &b| calls.depths[a] == calls.depths[b]) {
            let wave: Vec<(usize, Thrift)> =
                wave.iter().map(|&index| (index, self.thrift(index, limits[index]))).collect();
            // An observer wants each function's own search, and a callee may name one clone's buffers.
            let may_share = wave.len() > 1 && job.observer.is_none() && calls.depths[wave[0].0] == 0;
            let optimize = |function: &Function, thrift: Thrift| self.optimize(function, thrift);
            let mut results = optimize_alike(job, &wave, may_share, &optimize, &advance);
            // The dearest inputs have the first claim on table memory.
            results
                .sort_by_key(|(_, result)| Reverse(result.as_ref().map_or(0, |outcome| outcome.report.before.cycles)));
            for (index, result) in results {
                self.forms[index].stack_limit = limits[index];
                match result.and_then(|outcome| self.with_table_memory(index, outcome, limits[index])) {
                    Ok(outcome) => self.consider(index, outcome, &stacks, is_short_of_code.get(index) == Some(&true)),
                    Err(Error::Illegal(lines)) => illegal.push((index, lines)),
                    Err(other) => return Err(other),
                }
                stacks[index] = self.footprints[index].stack(&stacks);
            }
        }
        illegal.retain(|(index, _)| self.forms[*index].found.is_empty());
        illegal.sort_by_key(|&(index, _)| index);
        if illegal.is_empty() {
            Ok(())
        } else {
            Err(Error::Illegal(illegal.into_iter().flat_map(|(_, lines)| lines).collect()))
        }
    }

    fn thrift(&self, index: usize, stack_bytes: u64) -> Thrift {
        let forms = &self.forms[index];
        let Level { slowdown_per_kib, sharing, .. } = LEVELS[forms.level];
        let cycles = forms.least_cycles();
        let cost_per_byte = (slowdown_per_kib * cycles as f64 * COST_PER_CYCLE as f64 / 1024.0).min(MAX_COST_PER_BYTE);
        let least = Thrift::USUAL_COST_PER_BYTE + u64::from(forms.level > 0);
        Thrift {
            cost_per_byte: least.max(cost_per_byte as u64),
            sharing,
            stack_bytes,
            table_bytes: self.job.model.memory.table_bytes.saturating_sub(forms.tables_of_others),
            is_short_of_stack: forms.is_short_of_stack,
            avoids_vectors: forms.level == LEVEL_AVOIDING_VECTORS,
        }
    }

    /// Keeps a new form, and chooses it if it comes nearer to fitting.
    fn consider(&mut self, index: usize, outcome: Outcome, stacks: &[u64], is_short_of_code: bool) {
        let footprint = match &outcome.function {
            None => self.inputs[index].clone(),
            Some(function) => Footprint { callees: self.calls.called_by(function), ..outcome.footprint.clone() },
        };
        let forms = &mut self.forms[index];
        forms.found.push((outcome, footprint));
        let shortfall = |(outcome, footprint): &(Outcome, Footprint)| {
            let overflow = footprint.stack(stacks).saturating_sub(forms.stack_limit);
            (overflow, if is_short_of_code { footprint.bytes } else { outcome.report.after.cycles })
        };
        let newest = forms.found.len() - 1;
        let is_nearer = shortfall(&forms.found[newest]) < shortfall(&forms.found[forms.chosen]);
        let chosen = if is_nearer { newest } else { forms.chosen };
        self.choose(index, chosen);
    }

    fn choose(&mut self, index: usize, form: usize) {
        self.forms[index].chosen = form;
        let (outcome, footprint) = &self.forms[index].found[form];
        self.footprints[index] = footprint.clone();
        self.callees.insert(outcome.report.name, (outcome.report.after.cycles, outcome.report.after.stack));
    }

    /// Step 3. The forms that gain most for each byte go first.
    fn give_back(&mut self) {
        let mut offers: Vec<(f64, usize, usize)> = Vec::new();
        for (index, forms) in self.forms.iter().enumerate() {
            for (form, (outcome, footprint)) in forms.found.iter().enumerate().filter(|&(form, _)| form != forms.chosen)
            {
                let speedup =
                    self.outcome(index).report.after.cycles as f64 / outcome.report.after.cycles.max(1) as f64;
                let growth = footprint.bytes.saturating_sub(self.footprints[index].bytes).max(1);
                offers.push((speedup.max(1.0).log2() / growth as f64, index, form));
            }
        }
        offers.retain(|&(_, index, _)| self.job.restraint(self.job.module.functions[index].name).is_none());
        if offers.is_empty() {
            return;
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let bounds: Vec<u64> = self.room.groups.iter().map(|group| self.tightest_bound_met(group)).collect();
        let overflows = self.room.overflowing(&self.footprints).len();
        for (_, index, form) in offers {
            let current = self.forms[index].chosen;
            let cycles = |form: usize| self.forms[index].found[form].0.report.after.cycles;
            if (cycles(form), form) >= (cycles(current), current) {
                continue;
            }
            self.choose(index, form);
            let fits = |(group, &bound): (&Group, &u64)| {
                !group.members.contains(&index) || self.room.bytes(group, &self.footprints) <= bound
            };
            if !self.room.groups.iter().zip(&bounds).all(fits)
                || self.room.overflowing(&self.footprints).len() > overflows
            {
                self.choose(index, current);
            }
        }
    }

    /// Giving back may not cost a group what it has reached: its goal, a place in a core, or the size of its input.
    fn tightest_bound_met(&self, group: &Group) -> u64 {
        let bytes = self.room.bytes(group, &self.footprints);
        let in_a_core = self.job.model.memory.program_bytes.min(group.allowed_bytes());
        let bounds = [self.goal_bytes(group), in_a_core, group.allowed_bytes()];
        bounds.into_iter().find(|&bound| bytes <= bound).unwrap_or(bytes)
    }

    /// Gives each caller its figures with the callees as they came, and with those that were chosen in the end.
    fn finish(mut self, inputs: &[Estimate], warnings: Vec<String>) -> Fitted {
        let mut outcomes = BTreeMap::new();
        let mut is_cramped = false;
        for &index in &self.calls.bottom_up {
            let Forms { found, chosen, .. } = &mut self.forms[index];
            let (mut outcome, _) = found.swap_remove(*chosen);
            is_cramped |= *chosen > 0 || outcome.forgone_cycles.is_some();
            outcome.report.before = Size::of(&inputs[index]);
            if !self.calls.callees[index].is_empty() {
                let function = outcome.function.as_ref().unwrap_or(&self.job.module.functions[index]);
                let mut estimator = self.job.estimator(function, &self.callees);
                outcome.routines.iter().for_each(|routine| estimator.learn(routine.function.name, &routine.estimate));
                let twin =
                    if outcome.function.is_none() { clean_up(self.job, function).0 } else { Cow::Borrowed(function) };
                let after = Size::of(&estimator.estimate_counting_on(function, &twin));
                self.callees.insert(function.name, (after.cycles, after.stack));
                outcome.report.after = after;
            }
            outcomes.insert(index, outcome);
        }
        Fitted { outcomes, warnings, needs: self.room.needs(&self.footprints), is_cramped }
    }
}
