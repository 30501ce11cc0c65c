//! Fills in a function's report.

use super::advice::is_float_arithmetic;
use super::{Candidate, Search, scalar_loops};
use crate::analysis::Cfg;
use crate::cost::{Flaw, Flawed};
use crate::extract::Alternative;
use crate::graph::Kind;
use crate::ir::{BlockId, InstId, Name};
use crate::report::{FunctionReport, LoopReport, Repair, Size};
use rustc_hash::{FxHashMap, FxHashSet};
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

pub(super) fn search(report: &mut FunctionReport, search: &Search, candidate: &Candidate, is_taken: bool) {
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
    if is_taken {
        report.after = Size::of(&candidate.estimate);
        report.rules_used = rules_used(search, candidate);
    }
    if search.graph.model.vectorizes_loops() {
        report.loops = loops(search, candidate, is_taken);
    }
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
    makers.chain(chosen.iter().copied().filter_map(rule_behind)).chain(folded.copied()).collect()
}

/// What became of each innermost loop of the input, and of each run of stores that was given a plan.
fn loops(search: &Search, candidate: &Candidate, is_taken: bool) -> Vec<LoopReport> {
    let (graph, function) = (&search.graph, search.graph.function);
    let mut plans: BTreeMap<InstId, Name> = BTreeMap::new();
    for (_, alternative) in
        search.encoding.chosen(&candidate.solution.selection).filter(|_| is_taken).unwrap_or_default()
    {
        if let Alternative::Refinement(plan) = alternative
            && let Some(&(class, description)) = search.plans.get(&plan)
        {
            let mut pending = vec![class];
            let mut branches = Vec::new();
            while let Some(node) = pending.pop().map(|statement| graph.definition(statement)) {
                pending.extend(node.children.iter().filter(|&&child| graph.node(child).is_statement()));
                branches.extend(if let Kind::Loop(id) = node.kind {
                    graph.loop_info(id).source.map(|(_, branch)| branch)
                } else {
                    None
                });
            }
            let first = graph.origin_of(class).inst.filter(|_| branches.is_empty());
            // The plan for a part comes before the one for the whole, and says more.
            branches.into_iter().chain(first).for_each(|inst| _ = plans.entry(inst).or_insert(description));
        }
    }
    let cfg = Cfg::new(function);
    let mut closing: BTreeMap<InstId, Option<InstId>> = plans.keys().map(|&inst| (inst, Some(inst))).collect();
    for shape in &cfg.loops {
        let branch = function[shape.latches[0]].insts[function[shape.latches[0]].insts.len() - 1];
        closing.insert(
            branch,
            Some(function[shape.header].insts[0]).filter(|_| shape.is_innermost && !shape.exits.is_empty()),
        );
    }
    let has_floats = |block: BlockId| function.insts_of(block).any(|(_, inst)| is_float_arithmetic(function, inst));
    let floating: FxHashSet<InstId> = (function.block_ids().filter(|&block| has_floats(block)))
        .flat_map(|block| {
            function[cfg.loop_of(block).map_or(block, |id| cfg[id].latches[0])]
                .insts
                .iter()
                .chain(&function[block].insts)
        })
        .copied()
        .collect();
    let counted: FxHashSet<InstId> = graph.loops().iter().filter_map(|info| Some(info.source?.1)).collect();
    let prospects = scalar_loops::prospects(candidate, graph.model.vector_bits);
    let prospect_of = |header: BlockId| {
        let blocks = &cfg[cfg.loop_of(header)?].blocks;
        let mut insts = blocks.iter().flat_map(|&block| function.insts_of(block));
        insts.find_map(|(_, inst)| prospects.get(&inst.span?.start).copied())
    };
    let latches: FxHashMap<InstId, BlockId> =
        cfg.loops.iter().filter_map(|shape| Some((*function[shape.latches[0]].insts.last()?, shape.header))).collect();
    let reports = closing.into_iter().filter_map(|(branch, first)| {
        let fallback = if counted.contains(&branch) {
            "no vector plan is cheaper"
        } else {
            "its trip count cannot be computed on entry, or its branches do not rejoin"
        };
        let plan = plans.get(&branch).map(Name::to_string);
        let remark = search.remarks.get(&branch).cloned().or(plan.is_none().then(|| fallback.to_owned()));
        let line = graph.module.source.line_of(function[first?].span?);
        let is_hindered = plan.is_none() && (search.remarks.contains_key(&branch) || !counted.contains(&branch));
        let prospect = latches.get(&branch).filter(|_| is_hindered).and_then(|&header| prospect_of(header));
        Some(LoopReport { line, plan, remark, has_float_arithmetic: floating.contains(&branch), prospect })
    });
    reports.collect()
}
