//! Holds each function that was given a plan or a table against its original, and withdraws what differs.
//!
//! The checker only runs the two functions, so it shares no analysis, and no mistake, with the vectorizer.

use super::function::{Outcome, Thrift, optimize_function};
use super::{Error, Job};
use crate::cost::Callees;
use crate::ir::{Function, InstId};
use crate::verify::{self, Checked};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// Bounds the nests that are withdrawn one at a time to find the one to blame. After that they all are.
const MAX_SUSPECTS: usize = 8;

pub(super) fn optimize_and_check(
    job: Job,
    function: &Function,
    callees: &Callees,
    thrift: Thrift,
) -> Result<Outcome, Error> {
    let without = |withdrawn: &FxHashSet<InstId>| optimize_function(job, function, callees, thrift, withdrawn);
    let mut outcome = without(&FxHashSet::default())?;
    if job.options.skip_checker || (outcome.planned.is_empty() && outcome.tables.is_empty()) {
        return Ok(outcome);
    }
    let Some(mismatch) = difference(job, function, &mut outcome) else { return Ok(outcome) };
    let blamed = |mut outcome: Outcome| {
        outcome.report.mismatch = Some(mismatch.clone());
        Ok(outcome)
    };
    if !outcome.tables.is_empty() {
        let mut rival = optimize_and_check(job, function, callees, Thrift { table_bytes: 0, ..thrift })?;
        rival.wanted_table_bytes = None;
        return blamed(rival);
    }
    if outcome.planned.len() > 1 {
        for nest in outcome.planned.iter().take(MAX_SUSPECTS) {
            let mut rival = without(&nest.iter().copied().collect())?;
            if difference(job, function, &mut rival).is_none() {
                return blamed(rival);
            }
        }
    }
    // Without its plans, another form of the function may win, whose nests are others.
    let mut withdrawn = FxHashSet::default();
    while outcome.planned.iter().flatten().any(|inst| !withdrawn.contains(inst)) {
        withdrawn.extend(outcome.planned.iter().flatten());
        outcome = without(&withdrawn)?;
    }
    match difference(job, function, &mut outcome) {
        None => blamed(outcome),
        Some(how) => {
            let message = format!("@{} differs from its input even without plans: {how}", function.name);
            Err(Error::Internal(job.module.source.error(function.original.unwrap_or_default(), message)))
        }
    }
}

/// Also puts the verdict in the report.
fn difference(job: Job, before: &Function, outcome: &mut Outcome) -> Option<String> {
    let after = outcome.function.as_ref()?;
    let mut module = Cow::Borrowed(job.module);
    for routine in &outcome.routines {
        module.to_mut().add_function(routine.function.clone());
    }
    for (&name, table) in &outcome.tables {
        module.to_mut().add_global(table.global(name));
    }
    let verdict = verify::check_rewrite(&module, before, after, job.options.fp, job.model.device());
    outcome.report.checked = Some(verdict.to_string());
    match verdict {
        Checked::Differs(how) => Some(how),
        Checked::Agrees | Checked::Inconclusive(_) => None,
    }
}
