//! Optimizes the functions of a module in parallel, and again for size where a core overflows its program memory.

use super::function::{Outcome, optimize_function};
use super::twins::{self, Likeness};
use super::{Error, Job};
use crate::cost::{Callees, Estimator};
use crate::extract::COST_PER_CYCLE;
use crate::ir::{Function, Name};
use crate::report::Size;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What a byte of code adds to the objective: at first a 64th of a cycle, in the end more than any speed is worth.
pub(super) const COSTS_PER_BYTE: [u64; 4] =
    [COST_PER_CYCLE / 64, COST_PER_CYCLE / 2, 16 * COST_PER_CYCLE, 100_000 * COST_PER_CYCLE];

/// By the function's position in the module.
type Outcomes = BTreeMap<usize, Outcome>;

/// Also returns a warning for each core that still does not fit.
pub(super) fn optimize_to_fit(
    job: Job,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<(Outcomes, Vec<String>), Error> {
    let (functions, memory) = (&job.module.functions, &job.model.memory);
    let calls = calls(job);
    let (depths, mut callees) = (depths(&calls), Callees::default());
    let cores = if memory.program_bytes == u64::MAX { Vec::new() } else { cores(&calls) };
    let bytes_of =
        |core: &[usize], outcomes: &Outcomes| core.iter().map(|index| outcomes[index].report.after.bytes).sum::<u64>();
    let mut due: Vec<usize> = (0..functions.len()).filter(|&index| !functions[index].is_declaration()).collect();
    let mut outcomes = Outcomes::new();
    for cost_per_byte in COSTS_PER_BYTE {
        // Callees go first, so that a caller is judged by what they have become.
        due.sort_by_key(|index| depths[index]);
        let (done, mut illegal) = (AtomicUsize::new(0), Vec::new());
        let advance = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, due.len());
        progress(0, due.len());
        for wave in due.chunk_by(|a, b| depths[a] == depths[b]) {
            // An observer wants each function's own search, and a callee may name one twin's buffers.
            let may_share = wave.len() > 1 && job.observer.is_none() && depths[&wave[0]] == 0;
            let optimize = |function: &Function| optimize_function(job, function, &callees, cost_per_byte);
            for (index, outcome) in optimize_alike(job, wave, may_share, &optimize, &advance) {
                match outcome {
                    Ok(outcome) => {
                        let after = outcome.report.after;
                        if outcomes.get(&index).is_none_or(|earlier| after.bytes < earlier.report.after.bytes) {
                            callees.insert(functions[index].name, (after.cycles, after.stack));
                            outcomes.insert(index, outcome);
                        }
                    }
                    Err(Error::Illegal(lines)) => illegal.push((index, lines)),
                    Err(other) => return Err(other),
                }
            }
        }
        if !illegal.is_empty() {
            illegal.sort_by_key(|&(index, _)| index);
            return Err(Error::Illegal(illegal.into_iter().flat_map(|(_, lines)| lines).collect()));
        }
        // Code many times too large, both as it came and as it is, will not fit whatever a byte costs.
        let least_bytes = |index: &usize| outcomes[index].report.before.bytes.min(outcomes[index].report.after.bytes);
        let may_fit = |core: &[usize]| {
            core.iter().any(|index| outcomes[index].function.is_some())
                && core.iter().map(least_bytes).sum::<u64>() / 2 < memory.program_bytes
        };
        due = cores
            .iter()
            .filter(|core| bytes_of(core, &outcomes) > memory.program_bytes && may_fit(core))
            .flatten()
            .copied()
            .collect();
        due.sort_unstable();
        due.dedup();
    }

    let mut as_given = Estimator::new(job.model, job.module);
    for (&index, outcome) in outcomes.iter_mut().filter(|(index, _)| !calls[index].is_empty()) {
        outcome.report.before = Size::of(&as_given.estimate(&functions[index]));
    }
    let mut warnings = Vec::new();
    for core in &cores {
        let (name, stack) = (functions[core[0]].name, outcomes[&core[0]].report.after.stack);
        for (what, needed, room) in
            [("program memory", bytes_of(core, &outcomes), memory.program_bytes), ("stack", stack, memory.stack_bytes)]
        {
            warnings.extend(
                (needed > room).then(|| format!("@{name} needs about {needed} bytes of {what}, and a core has {room}")),
            );
        }
    }
    Ok((outcomes, warnings))
}

/// Optimizes some functions in parallel. With `may_share`, only the first of those that are alike is searched.
fn optimize_alike(
    job: Job,
    indices: &[usize],
    may_share: bool,
    optimize: &(dyn Fn(&Function) -> Result<Outcome, Error> + Sync),
    advance: &(dyn Fn() + Sync),
) -> Vec<(usize, Result<Outcome, Error>)> {
    let (module, functions) = (job.module, &job.module.functions);
    let likeness = |&index: &usize| may_share.then(|| Likeness::of(module, &functions[index])).flatten();
    let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
    for (&index, likeness) in indices.iter().zip(indices.par_iter().map(likeness).collect::<Vec<_>>()) {
        let number = likeness.map_or(groups.len(), |likeness| *numbers.entry(likeness).or_insert(groups.len()));
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(index);
    }
    let optimize_group = |group: &Vec<usize>| {
        let (first, outcome) = (&functions[group[0]], optimize(&functions[group[0]]));
        let restate = |&twin: &usize| match &outcome {
            Ok(outcome) => (twin, Ok(twins::outcome_for(module, first, outcome, &functions[twin]))),
            Err(_) => (twin, optimize(&functions[twin])),
        };
        let others: Vec<_> = group[1..].par_iter().map(restate).collect();
        group.iter().for_each(|_| advance());
        std::iter::once((group[0], outcome)).chain(others)
    };
    groups.par_iter().with_max_len(1).flat_map_iter(optimize_group).collect()
}

/// By position in the module, the defined functions that each defined function calls.
type Calls = BTreeMap<usize, Vec<usize>>;

fn calls(job: Job) -> Calls {
    let defined = job.module.functions.iter().enumerate().filter(|(_, function)| !function.is_declaration());
    let index_of: FxHashMap<Name, usize> = defined.clone().map(|(index, function)| (function.name, index)).collect();
    let callees = defined.map(|(index, function)| {
        (index, function.placed_insts().filter_map(|(_, inst)| index_of.get(&inst.callee()?).copied()).collect())
    });
    callees.collect()
}

/// For each function, the longest chain of calls below it. A recursive call counts for nothing.
fn depths(calls: &Calls) -> FxHashMap<usize, usize> {
    let mut depths = FxHashMap::default();
    let mut pending: Vec<(usize, bool)> = calls.keys().map(|&index| (index, false)).collect();
    while let Some((index, has_callees_done)) = pending.pop() {
        if has_callees_done {
            depths.insert(index, calls[&index].iter().map(|callee| depths[callee] + 1).max().unwrap_or(0));
        } else if let Entry::Vacant(unseen) = depths.entry(index) {
            unseen.insert(0);
            pending.push((index, true));
            pending.extend(calls[&index].iter().map(|&callee| (callee, false)));
        }
    }
    depths
}

/// Each function that no other calls, followed by all that it reaches. They share one core's memory. Of functions
/// that only call one another, the first leads.
fn cores(callees: &Calls) -> Vec<Vec<usize>> {
    let called: FxHashSet<usize> = callees.values().flatten().copied().collect();
    let reached_from = |&root: &usize| {
        let (mut seen, mut reached, mut pending) = (FxHashSet::default(), Vec::new(), vec![root]);
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                reached.push(index);
                pending.extend(&callees[&index]);
            }
        }
        reached
    };
    let (others, entries): (Vec<&usize>, Vec<&usize>) = callees.keys().partition(|index| called.contains(index));
    let (mut cores, mut placed) = (Vec::<Vec<usize>>::new(), FxHashSet::default());
    for root in entries.into_iter().chain(others) {
        if !placed.contains(root) {
            cores.push(reached_from(root));
            placed.extend(cores[cores.len() - 1].iter().copied());
        }
    }
    cores
}
