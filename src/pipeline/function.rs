//! One function: run the passes, take each form that they give through [the stages](super::stages), and decide between
//! the best result and the input.

use super::refuse::{blame, misdeclared_intrinsic, obstacle, refuse_false_alignment, refuse_faults};
use super::room::Footprint;
use super::routines::{SharedRoutine, Sharing};
use super::stages::{Attempt, optimize_form};
use super::{Candidate, Error, Inspection, Job, Restraint, describe, loop_reports};
use crate::cost::{self, Callees, Estimate};
use crate::extract::COST_PER_CYCLE;
use crate::ir::{self, Function, InstId, Name};
use crate::passes::{self, PrePass};
use crate::report::{Assumed, FunctionReport};
use crate::synthesis::{Offers, Table};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// How one search trades speed for room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Thrift {
    /// What code size adds to the objective.
    pub cost_per_byte: u64,
    pub sharing: Sharing,
    /// What the function may take, with all that it calls.
    pub stack_bytes: u64,
    /// What its synthesized tables may take.
    pub table_bytes: u64,
    /// Whether an earlier search overflowed the stack, or was much slowed down by it.
    pub is_short_of_stack: bool,
    /// Whether a vector is to be used only where there is no other way.
    pub avoids_vectors: bool,
}

impl Thrift {
    pub const USUAL_COST_PER_BYTE: u64 = COST_PER_CYCLE / 64;

    pub fn is_short_of_room(self) -> bool {
        self.cost_per_byte > Thrift::USUAL_COST_PER_BYTE
    }
}

#[derive(Clone, Debug)]
pub(super) struct Outcome {
    /// `None` if the input stays.
    pub function: Option<Function>,
    pub report: FunctionReport,
    /// Of `function`, without its callees.
    pub footprint: Footprint,
    /// The shared routines that `function` calls.
    pub routines: Vec<Arc<SharedRoutine>>,
    /// The synthesized tables that `function` reads, by name.
    pub tables: BTreeMap<Name, Arc<Table>>,
    /// How much table memory would allow a much cheaper recipe.
    pub wanted_table_bytes: Option<u64>,
    /// For each nest that `function` has a plan for, the branches that close its loops, or its first store.
    pub planned: Vec<Vec<InstId>>,
    /// The cycles of the fastest program that overflowed the stack, if any did.
    pub forgone_cycles: Option<u64>,
}

impl Outcome {
    fn unchanged(report: FunctionReport) -> Outcome {
        let (footprint, routines, tables, planned) = Default::default();
        Outcome {
            function: None,
            report,
            footprint,
            routines,
            tables,
            wanted_table_bytes: None,
            planned,
            forgone_cycles: None,
        }
    }
}

/// `callees` has the figures of the functions that are done. A nest that holds one of `withdrawn` gets no plan.
pub(super) fn optimize_function(
    job: Job,
    function: &Function,
    callees: &Callees,
    thrift: Thrift,
    withdrawn: &FxHashSet<InstId>,
) -> Result<Outcome, Error> {
    let (cleaned, cleanups) = clean_up(job, function);
    let before = job.estimator(function, callees).estimate_counting_on(function, &cleaned);
    let flaws = cost::flaws(job.model, job.module, function, job.options.fp);
    let rejected = cost::check_function(job.model, job.module, function);
    let mut report = FunctionReport::unchanged(function, &before);
    if let Some(sizes) = job.sizes.get(&function.name) {
        report.assumed = Assumed::of(job.module, function, sizes, &before);
    }
    if let Some(Restraint::Kept { because }) = job.restraint(function.name) {
        report.left_alone = Some(because);
        return Ok(Outcome::unchanged(report));
    }
    if let Some(reason) = obstacle(job, function) {
        report.left_alone = Some(reason);
        refuse_faults(job, function, &flaws, rejected)?;
        refuse_false_alignment(job, function, reason)?;
        return Ok(Outcome::unchanged(report));
    }

    let merged = inlined(job, &cleaned);
    let forms = forms_of(job, &cleaned);
    let attempts = forms.iter().map(|(rule, form)| (*rule, optimize_form(job, form, callees, thrift, withdrawn)));
    let size = |Candidate { estimate, .. }: &Candidate| (overflow(estimate, thrift), estimate.cycles, estimate.bytes);
    let best = attempts.min_by_key(|(_, attempt)| attempt.candidate.as_ref().map_or((u64::MAX, u64::MAX, 0), size));
    let (pre_pass, mut attempt) = best.expect("a function has at least one form");
    if let (Some((merged, inlined)), Some(apart)) = (&merged, &attempt.candidate) {
        let whole = optimize_form(job, merged, callees, thrift, withdrawn);
        let pays = |whole: &Candidate| pays_to_inline(&whole.estimate, &apart.estimate, thrift);
        if !whole.search.plans.is_empty() && whole.candidate.as_ref().is_some_and(pays) {
            (attempt, report.inlined) = (whole, inlined.clone());
        }
    }
    let Attempt { mut search, candidate, forgone_cycles } = attempt;
    let dump = job.options.dump.and_then(|stage| search.take_dump(stage, candidate.as_ref()));
    let Some(candidate) = candidate else {
        let blamed = blame(job, function, &search, &flaws, rejected);
        if let Some(observe) = job.observer {
            observe(Inspection { job, search, chosen: None, report: &report, dump });
        }
        return Err(Error::Illegal(blamed));
    };
    if let Err(fault) = ir::check_function(job.module, &candidate.function) {
        return Err(misdeclared_intrinsic(job, &candidate.function).map_or(Error::Internal(fault), Error::Input));
    }
    let remaining = cost::flaws(job.model, job.module, &candidate.function, job.options.fp);
    let still_rejected = cost::check_function(job.model, job.module, &candidate.function);
    refuse_faults(job, &candidate.function, &remaining, still_rejected)?;

    let repaired = describe::repairs(&flaws, &remaining, rejected.len(), search.skeleton.has_false_alignment);
    let must_change = !rejected.is_empty() || !repaired.is_empty() || job.options.rewrite_all;
    let must_change = must_change || pre_pass.is_some_and(|pre_pass| pre_pass.redeclare.is_some());
    let is_taken = must_change || is_better(&candidate.estimate, &before, thrift);
    search.end_phase("emit");
    report.repaired = repaired;
    report.inlined.retain(|_| is_taken);
    let is_cramped = forgone_cycles.is_some() || thrift.is_short_of_room();
    let decision = describe::Decision { input: (function, &before), candidate: &candidate, is_taken, is_cramped };
    describe::search(job, &mut report, &search, &decision);
    report.rules_used.extend(pre_pass.filter(|_| is_taken).map(|pre_pass| Name::from(pre_pass.pass.name)));

    if is_taken {
        report.rules_used.extend(cleanups.into_iter().map(Name::from));
    }

    let called: FxHashSet<Name> = candidate.function.placed_insts().filter_map(|(_, inst)| inst.callee()).collect();
    let mut routines = std::mem::take(&mut search.routines);
    routines.retain(|routine| is_taken && called.contains(&routine.function.name));
    report.shared = routines.iter().map(|routine| routine.function.name).collect();
    let Offers { mut tables, wanted_bytes: wanted_table_bytes } = std::mem::take(&mut search.synthesized);
    tables.retain(|&name, _| is_taken && named_globals(&candidate.function).any(|named| named == name));
    report.table_bytes = tables.values().map(|table| table.bytes()).sum();
    let mut footprint = Footprint::new(&candidate.estimate, Vec::new());
    routines.iter().for_each(|routine| footprint.link(routine));
    let planned = if is_taken { loop_reports::planned_nests(&search, &candidate) } else { Vec::new() };
    if let Some(observe) = job.observer {
        observe(Inspection { job, search, chosen: Some(&candidate), report: &report, dump });
    }
    Ok(Outcome {
        function: is_taken.then_some(candidate.function),
        report,
        footprint,
        routines,
        tables,
        wanted_table_bytes,
        planned,
        forgone_cycles,
    })
}

pub(super) fn named_globals(function: &Function) -> impl Iterator<Item = Name> {
    let constants = function.placed_insts().flat_map(|(_, inst)| &inst.operands).filter_map(ir::Value::as_constant);
    constants.filter_map(|constant| match constant.kind {
        ir::ConstantKind::Global(name) => Some(name),
        _ => None,
    })
}

fn overflow(estimate: &Estimate, thrift: Thrift) -> u64 {
    estimate.stack.saturating_sub(thrift.stack_bytes)
}

/// The callees stay in the module, so a copy of them has to earn its room, unless it takes vectors off the stack.
fn pays_to_inline(whole: &Estimate, apart: &Estimate, thrift: Thrift) -> bool {
    let is_much_faster = whole.cycles.saturating_mul(8) <= apart.cycles.saturating_mul(7);
    is_better(whole, apart, thrift) && (is_much_faster || whole.stack < apart.stack)
}

pub(super) fn clean_up<'f>(job: Job, function: &'f Function) -> (Cow<'f, Function>, Vec<&'static str>) {
    passes::clean_up(job.module, job.model, function, &|pass| job.rules.runs(pass))
}

/// The function with its small callees copied in, and their names.
fn inlined(job: Job, function: &Function) -> Option<(Function, BTreeSet<Name>)> {
    if !job.rules.runs(&passes::INLINE) {
        return None;
    }
    passes::inline_calls(job.module, function, &|callee| clean_up(job, callee).0)
        .filter(|(_, callees)| callees.iter().all(|&callee| job.may_inline(callee)))
}

/// The function as it is and as each pre-pass leaves it, unless one of those leaves no choice.
fn forms_of<'f>(job: Job, function: &'f Function) -> Vec<(Option<&'static PrePass>, Cow<'f, Function>)> {
    let mut forms = vec![(None, Cow::Borrowed(function))];
    for pre_pass in passes::PRE_PASSES.iter().filter(|pre_pass| job.rules.runs(&pre_pass.pass)) {
        if let Some(form) = (pre_pass.apply)(job.module, job.model, &forms[0].1) {
            if pre_pass.redeclare.is_some() {
                forms.clear();
            }
            forms.push((Some(pre_pass), Cow::Owned(form)));
        }
    }
    forms
}

/// A legal input never gets a dearer output, nor one that overflows the stack by more than it does.
fn is_better(after: &Estimate, before: &Estimate, thrift: Thrift) -> bool {
    if overflow(after, thrift) > overflow(before, thrift) || after.cycles > before.cycles {
        return false;
    }
    if !thrift.is_short_of_room() {
        return (after.cycles, after.bytes) < (before.cycles, before.bytes);
    }
    let cost = |estimate: &Estimate| {
        u128::from(estimate.cycles) * u128::from(COST_PER_CYCLE)
            + u128::from(estimate.bytes) * u128::from(thrift.cost_per_byte)
    };
    cost(after) < cost(before)
}
