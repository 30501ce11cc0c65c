//! Fills in a function's report.

use super::{Candidate, Job, Search, loop_reports};
use crate::cost::{Estimate, Flaw, Flawed};
use crate::extract::Alternative;
use crate::ir::{Function, Name};
use crate::report::{FunctionReport, Repair, Size};
use crate::rules::Stop;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// The flaws of the input that the output lacks, counted by operation. `rejected` counts what `check` refused.
pub(super) fn repairs(
    flaws: &[Flawed],
    remaining: &[Flawed],
    rejected: usize,
    has_false_alignment: bool,
) -> Vec<Repair> {
    let remaining: FxHashSet<&str> = remaining.iter().map(|flawed| flawed.operation.as_str()).collect();
    let mut counts: BTreeMap<(Flaw, &str), usize> = BTreeMap::new();
    for flawed in
        flaws.iter().filter(|flawed| flawed.flaw != Flaw::Discouraged || !remaining.contains(flawed.operation.as_str()))
    {
        *counts.entry((flawed.flaw, &flawed.operation)).or_default() += 1;
    }
    if rejected > 0 && counts.keys().all(|(flaw, _)| !matches!(flaw, Flaw::Illegal | Flaw::Misaligned)) {
        counts.insert((Flaw::Illegal, "operand that the back end rejects"), rejected);
    }
    counts.extend(
        has_false_alignment.then_some(((Flaw::Misaligned, "an `align` that the address arithmetic contradicts"), 1)),
    );
    counts
        .into_iter()
        .map(|((flaw, operation), count)| Repair { flaw, operation: operation.to_owned(), count })
        .collect()
}

/// How the choice between a function's input and the best program of its search fell.
pub(super) struct Decision<'d> {
    pub input: (&'d Function, &'d Estimate),
    pub candidate: &'d Candidate,
    /// Whether the candidate replaces the input.
    pub is_taken: bool,
    /// Whether a lack of room had a say.
    pub is_cramped: bool,
}

pub(super) fn search(job: Job, report: &mut FunctionReport, search: &Search, decision: &Decision) {
    let &Decision { candidate, is_taken, .. } = decision;
    let in_cycles = |cost: u64| cost.div_ceil(candidate.cost_per_cycle()) as f64;
    let cost_after =
        if is_taken { candidate.solution.cost } else { search.input_cost.unwrap_or(candidate.solution.cost) };
    report.is_changed = is_taken;
    report.cost_before = search.input_cost.map_or(report.cost_before, in_cycles);
    report.cost_after = in_cycles(cost_after);
    report.lower_bound = in_cycles(candidate.solution.lower_bound.min(cost_after));
    report.optimal = report.lower_bound == report.cost_after;
    report.saturation = search.saturation.stop;
    report.phases = search.phases.clone();
    report.rules = search.saturation.stats.iter().map(|(&name, &stats)| (name, stats)).collect();
    report.runaway = runaway(job, search);
    if is_taken {
        report.after = Size::of(&candidate.estimate);
        report.rules_used = rules_used(search, candidate);
    }
    if search.graph.model.vectorizes_loops() {
        report.loops = loop_reports::loops(job, search, decision);
    }
}

/// Of the added rules that feed on their own results, the one that led to the most nodes.
fn runaway(job: Job, search: &Search) -> Option<Name> {
    if search.saturation.stop == Stop::Saturated {
        return None;
    }
    let added = job.options.rules.iter().filter_map(|rule| search.saturation.stats.get_key_value(&rule.name));
    let feeding = added.filter(|(_, stats)| stats.repeats > 0);
    let (&name, stats) = feeding.max_by_key(|(_, stats)| (stats.is_stopped, stats.nodes_caused))?;
    // A large function can use up the budget with no rule to blame.
    let has_most_nodes = stats.nodes_caused > search.graph.node_count() as u64 / 2;
    (stats.is_stopped || has_most_nodes || search.saturation.stop == Stop::RoundBudget).then_some(name)
}

fn rules_used(search: &Search, candidate: &Candidate) -> BTreeSet<Name> {
    let graph = &search.graph;
    let steps = graph.rules_by_edge();
    let chosen = search.encoding.chosen(&candidate.solution.selection).unwrap_or_default();
    let rule_behind = |(class, alternative)| match alternative {
        Alternative::Refinement(refinement) => steps.get(&(class, refinement)).copied(),
        Alternative::Node(node) | Alternative::Fused { outer: node, .. } => {
            let is_merged = graph.members(class).len() > 1;
            graph.origin_of(node).rule.or(steps.get(&(class, class)).copied().filter(|_| is_merged))
        }
    };
    // An operand that is known to be constant is spelled as that constant, without being chosen.
    let operands = candidate.picks.nodes.values().flat_map(|&node| &graph.node(node).children);
    let folded = operands.filter_map(|&operand| steps.get(&(graph.find(operand), graph.constant_class(operand)?)));
    // Lane moves look through refinements, so the class that a rule rewrote may be skipped while its result is used.
    let makers = chosen.iter().filter_map(|&(class, _)| graph.origin_of(graph.members(class)[0]).rule);
    let planned = search.planned_steps(candidate).into_iter().filter_map(|step| step.rule);
    makers.chain(chosen.iter().copied().filter_map(rule_behind)).chain(folded.copied()).chain(planned).collect()
}
