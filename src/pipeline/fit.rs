//! Optimizes the functions of a module in parallel, and again for size where a core overflows its program memory.

use super::function::{Outcome, optimize_function};
use super::{Error, Job};
use crate::extract::COST_PER_CYCLE;
use crate::ir::Name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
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
    let cores = if memory.program_bytes == u64::MAX { Vec::new() } else { cores(job) };
    let bytes_of =
        |core: &[usize], outcomes: &Outcomes| core.iter().map(|index| outcomes[index].report.after.bytes).sum::<u64>();
    let mut due: Vec<usize> = (0..functions.len()).filter(|&index| !functions[index].is_declaration()).collect();
    let mut outcomes = Outcomes::new();
    for cost_per_byte in COSTS_PER_BYTE {
        for (index, outcome) in optimize_all(job, &due, cost_per_byte, progress)? {
            if outcomes.get(&index).is_none_or(|earlier| outcome.report.after.bytes < earlier.report.after.bytes) {
                outcomes.insert(index, outcome);
            }
        }
        // Code many times too large, with no loop to give up, will not fit whatever it costs.
        let may_fit = |core: &[usize]| {
            core.iter().any(|index| outcomes[index].function.is_some())
                && bytes_of(core, &outcomes) / 8 < memory.program_bytes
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

fn optimize_all(
    job: Job,
    due: &[usize],
    cost_per_byte: u64,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<(usize, Outcome)>, Error> {
    let done = AtomicUsize::new(0);
    let optimize = |&index: &usize| {
        progress(done.load(Ordering::Relaxed), due.len());
        let outcome = optimize_function(job, &job.module.functions[index], cost_per_byte);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, due.len());
        outcome.map(|outcome| (index, outcome))
    };
    let (mut outcomes, mut illegal) = (Vec::new(), None::<Vec<_>>);
    for result in due.par_iter().with_max_len(1).map(optimize).collect::<Vec<_>>() {
        match result {
            Ok(outcome) => outcomes.push(outcome),
            Err(Error::Illegal(lines)) => illegal.get_or_insert_default().extend(lines),
            Err(other) => return Err(other),
        }
    }
    illegal.map_or(Ok(outcomes), |lines| Err(Error::Illegal(lines)))
}

/// Each function that no other calls, followed by all that it reaches. They share one core's memory.
fn cores(job: Job) -> Vec<Vec<usize>> {
    let defined = job.module.functions.iter().enumerate().filter(|(_, function)| !function.is_declaration());
    let index_of: FxHashMap<Name, usize> = defined.clone().map(|(index, function)| (function.name, index)).collect();
    let callees = defined.map(|(index, function)| {
        (index, function.placed_insts().filter_map(|(_, inst)| index_of.get(&inst.callee()?).copied()).collect())
    });
    let callees: BTreeMap<usize, Vec<usize>> = callees.collect();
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
    callees.keys().filter(|index| !called.contains(index)).map(reached_from).collect()
}
