//! One function: search its e-graph, and decide between the result and the input.

use super::choose::choose;
use super::inline::inline_calls;
use super::{Candidate, Error, Inspection, Job, Search, describe};
use crate::cost::{self, Callees, Estimate, Estimator, Flaw, Flawed};
use crate::diagnostic::Diagnostic;
use crate::graph;
use crate::ir::{self, Function, Opcode, Piece};
use crate::report::FunctionReport;
use crate::rules::native::Restatement;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

#[derive(Clone, Debug)]
pub(super) struct Outcome {
    /// `None` if the input stays.
    pub function: Option<Function>,
    pub report: FunctionReport,
}

/// A function's search, and its result.
struct Attempt<'a> {
    search: Search<'a>,
    candidate: Option<Candidate>,
}

impl<'a> Attempt<'a> {
    fn new(job: Job<'a>, function: &'a Function, callees: &Callees, cost_per_byte: u64) -> Attempt<'a> {
        let mut search = Search::run(job, function, cost_per_byte);
        Attempt { candidate: choose(job, &mut search, callees, cost_per_byte), search }
    }
}

/// `callees` has the figures of the functions that are done. `cost_per_byte` is what code size adds to the objective.
pub(super) fn optimize_function(
    job: Job,
    function: &Function,
    callees: &Callees,
    cost_per_byte: u64,
) -> Result<Outcome, Error> {
    let before = Estimator::new(job.model, job.module).knowing(function, callees).estimate(function);
    let flaws = cost::flaws(job.model, job.module, function, job.options.fp);
    let rejected = cost::check_function(job.model, job.module, function);
    let mut report = FunctionReport::unchanged(function, &before);
    if let Some(reason) = obstacle(job, function) {
        report.left_alone = Some(reason);
        return keep(job, function, &flaws, rejected, report);
    }

    let merged = inline_calls(job.module, function);
    let forms = statements_of(job, function);
    let attempts = forms.iter().map(|(rule, form)| (*rule, Attempt::new(job, form, callees, cost_per_byte)));
    let size = |candidate: &Candidate| (candidate.estimate.cycles, candidate.estimate.bytes);
    let best = attempts.min_by_key(|(_, attempt)| attempt.candidate.as_ref().map_or((u64::MAX, u64::MAX), size));
    let (restated_by, mut attempt) = best.expect("a function has at least one statement");
    if let (Some((merged, inlined)), Some(apart)) = (&merged, &attempt.candidate) {
        let whole = Attempt::new(job, merged, callees, cost_per_byte);
        let pays = |whole: &Candidate| pays_to_inline(job, whole, apart, cost_per_byte);
        if !whole.search.plans.is_empty() && whole.candidate.as_ref().is_some_and(pays) {
            (attempt, report.inlined) = (whole, inlined.clone());
        }
    }
    let Attempt { mut search, candidate } = attempt;
    let Some(candidate) = candidate else {
        let blamed = blame(job, function, &search, &flaws, rejected);
        if let Some(observe) = job.observer {
            observe(Inspection { job, search, chosen: None, report: &report });
        }
        return Err(Error::Illegal(blamed));
    };
    ir::check_function(job.module, &candidate.function).map_err(Error::Internal)?;
    let still_rejected = cost::check_function(job.model, job.module, &candidate.function);
    if !still_rejected.is_empty() {
        return Err(Error::Illegal(still_rejected));
    }
    let remaining = cost::flaws(job.model, job.module, &candidate.function, job.options.fp);
    let repaired = describe::repairs(&flaws, &remaining, rejected.len(), search.skeleton.has_false_alignment);
    let must_change = !rejected.is_empty() || !repaired.is_empty() || job.options.rewrite_all;
    let must_change = must_change || restated_by.is_some_and(|rule| rule.redeclare.is_some());
    let is_taken = must_change || is_better(job, &candidate, &before, cost_per_byte);
    search.end_phase("emit");
    report.repaired = repaired;
    report.inlined.retain(|_| is_taken);
    describe::search(&mut report, &search, &candidate, is_taken);
    report.rules_used.extend(restated_by.filter(|_| is_taken).map(|rule| ir::Name::from(rule.name)));
    if let Some(observe) = job.observer {
        observe(Inspection { job, search, chosen: Some(&candidate), report: &report });
    }
    Ok(Outcome { function: is_taken.then_some(candidate.function), report })
}

/// The callees stay in the module, so a copy of them has to earn its room, unless it takes vectors off the stack.
fn pays_to_inline(job: Job, whole: &Candidate, apart: &Candidate, cost_per_byte: u64) -> bool {
    let is_much_faster = whole.estimate.cycles.saturating_mul(8) <= apart.estimate.cycles.saturating_mul(7);
    is_better(job, whole, &apart.estimate, cost_per_byte)
        && (is_much_faster || whole.estimate.stack < apart.estimate.stack)
}

/// The function as it is and as each restatement has it, unless one of those leaves no choice.
fn statements_of<'f>(job: Job, function: &'f Function) -> Vec<(Option<&'static Restatement>, Cow<'f, Function>)> {
    let mut forms = vec![(None, Cow::Borrowed(function))];
    for &rule in &job.rules.restatements {
        if let Some(restated) = (rule.apply)(job.module, job.model, &forms[0].1) {
            forms.truncate(if rule.redeclare.is_some() { 0 } else { forms.len() });
            forms.push((Some(rule), Cow::Owned(restated)));
        }
    }
    forms
}

/// A legal input never gets a dearer output, nor one that overflows a stack that the input fits.
fn is_better(job: Job, candidate: &Candidate, before: &Estimate, cost_per_byte: u64) -> bool {
    let after = &candidate.estimate;
    let is_short_of_room = cost_per_byte > super::fit::COSTS_PER_BYTE[0];
    let gains = (after.cycles, after.bytes) < (before.cycles, before.bytes);
    let fits_stack = after.stack <= before.stack.max(job.model.memory.stack_bytes);
    fits_stack && if is_short_of_room { after.bytes < before.bytes } else { gains }
}

/// Why a function cannot be taken apart and put together again.
fn obstacle(job: Job, function: &Function) -> Option<&'static str> {
    let is_address_taken = || {
        let start = format!("(@{}, %", function.name);
        job.module.source.after_each("blockaddress").any(|operands| operands.trim_start().starts_with(&start))
    };
    function
        .placed_insts()
        .find_map(|(_, inst)| match &inst.opcode {
            Opcode::Call(call) if call.tail.is_some_and(|tail| tail == "musttail") => {
                Some("nothing may follow its musttail call")
            }
            Opcode::Other { template, is_terminator: true } => match template.0.first() {
                Some(Piece::Text(text)) if text.starts_with("invoke") || text.starts_with("resume") => None,
                _ => Some("it has indirect branches or funclets"),
            },
            _ => None,
        })
        .or_else(|| {
            (function.blocks.len() > 1 && is_address_taken()).then_some("the addresses of its blocks are taken")
        })
}

fn keep(
    job: Job,
    function: &Function,
    flaws: &[Flawed],
    rejected: Vec<Diagnostic>,
    report: FunctionReport,
) -> Result<Outcome, Error> {
    let wrong = flaws.iter().filter(|flawed| matches!(flawed.flaw, Flaw::Inexact | Flaw::Misaligned));
    let faults: Vec<Diagnostic> =
        rejected.into_iter().chain(wrong.map(|flawed| complaint(job, function, flawed))).collect();
    if faults.is_empty() { Ok(Outcome { function: None, report }) } else { Err(Error::Illegal(faults)) }
}

/// The lines that have no route, rather than all that wait for them.
fn blame(
    job: Job,
    function: &Function,
    search: &Search,
    flaws: &[Flawed],
    rejected: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let (graph, feasible) = (&search.graph, search.encoding.feasible());
    let is_cause = |&&class: &&graph::Id| {
        let is_routable =
            |&child: &graph::Id| feasible.contains(&graph.find(child)) || !graph.has_register_for(graph.ty(child));
        !feasible.contains(&class) && graph.node(class).children.iter().all(is_routable)
    };
    let stranded = search.stranded(&FxHashSet::default());
    let causes: FxHashSet<_> =
        stranded.iter().filter(is_cause).filter_map(|&class| graph.origin_of(class).inst).collect();
    let serious = flaws.iter().filter(|flawed| flawed.flaw != Flaw::Discouraged);
    let has_cause = serious.clone().any(|flawed| causes.contains(&flawed.inst));
    let blamed = serious.filter(|flawed| !has_cause || causes.contains(&flawed.inst));
    let mut blamed: Vec<Diagnostic> = blamed.map(|flawed| complaint(job, function, flawed)).collect();
    let mut signature = function.params.iter().map(|param| param.ty).chain([function.result]);
    if let Some(ty) = signature.find(|&ty| !graph.has_register_for(ty)).filter(|_| !blamed.is_empty()) {
        let message =
            format!("no register of {} holds the {ty} in this signature; pass it through memory", job.model.name);
        blamed.push(job.module.source.error(function.original.unwrap_or_default(), message));
    }
    if blamed.is_empty() { rejected } else { blamed }
}

fn complaint(job: Job, function: &Function, flawed: &Flawed) -> Diagnostic {
    let (operation, model) = (&flawed.operation, &job.model.name);
    let message = match flawed.flaw {
        Flaw::Inexact => format!("{model} does not compute `{operation}` exactly, and no rule gives an exact form"),
        Flaw::Misaligned => format!("`{operation}` may be misaligned on {model}, and no rule gives a safe form"),
        _ => format!("`{operation}` is illegal on {model}, and no rule gives a legal form"),
    };
    job.module.source.error(function[flawed.inst].span.or(function.original).unwrap_or_default(), message)
}
