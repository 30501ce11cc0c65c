//! What became of each innermost loop of the input, and the one cause that kept it scalar if it is.

use super::advice::is_float_arithmetic;
use super::describe::Decision;
use super::{Candidate, Job, Search, scalar_loops};
use crate::analysis::{self, Cfg, LoopId};
use crate::cost::{Estimate, LoopEstimate};
use crate::extract::Alternative;
use crate::graph::{Graph, Id, Kind};
use crate::ir::{Function, Inst, InstId, Name};
use crate::report::{InputLoop, InputLoops, LoopCost, LoopReport};
use crate::rules::Stop;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Loops go by the branch that closes them, and a run of stores with a plan by its first store.
pub(super) fn loops(job: Job, search: &Search, decision: &Decision) -> Vec<LoopReport> {
    let &Decision { candidate, is_taken, is_cramped, .. } = decision;
    let (graph, function) = (&search.graph, search.graph.function);
    let mut plans = if is_taken { chosen_plans(search, candidate) } else { BTreeMap::new() };
    let offers = offered_plans(search);
    let counted: FxHashSet<InstId> = graph.loops().iter().filter_map(|info| Some(info.source?.1)).collect();
    let (output, estimate) = if is_taken { (&candidate.function, &candidate.estimate) } else { decision.input };
    let prospects = scalar_loops::prospects(output, estimate, graph.model.vector_bits);
    let vector_spans = likely_vector_spans(candidate);
    let line_of = |inst: InstId| Some(graph.module.source.line_of(function[inst].span?));

    let cfg = Cfg::new(function);
    let mut reports: BTreeMap<InstId, LoopReport> = BTreeMap::new();
    for id in cfg.loop_ids() {
        let shape = &cfg[id];
        let branch = *function[shape.latches[0]].insts.last().expect("a block has a terminator");
        let plan = plans.remove(&branch);
        let Some(line) = line_of(function[shape.header].insts[0]) else { continue };
        if !shape.is_innermost || shape.exits.is_empty() {
            continue;
        }
        let insts = || insts_of(function, &cfg, id);
        let has_float_arithmetic = insts().any(|inst| is_float_arithmetic(function, inst));
        let mut report = LoopReport {
            line,
            origin: None,
            plan: None,
            remark: None,
            has_float_arithmetic,
            prospect: None,
            cost: None,
        };
        let refusal = search.remarks.get(&branch).cloned();
        if let Some((description, nest)) = plan {
            let is_vector_plan = description.contains("vectorized");
            if is_vector_plan && !takes_vector_path(graph, &cfg, nest, &vector_spans) {
                report.remark = Some("its vector plan does not run at the assumed sizes".to_owned());
            } else {
                (report.plan, report.remark) = (Some(description.to_string()), refusal);
            }
        } else if !job.rules.plans_loops() {
            report.remark = Some("vectorization is disabled".to_owned());
        } else if let Some(&has_legal_plan) = offers.get(&branch) {
            // The estimate is of the input as it came, whose blocks are not those of a form with calls inlined.
            let (input, estimate) = decision.input;
            let is_idle = std::ptr::eq(input, function) && !estimate.is_block_likely[shape.header.index()];
            let cause = if is_idle {
                "it does not run at the assumed sizes"
            } else {
                why_no_plan_won(search, has_legal_plan, is_cramped)
            };
            report.remark = Some(cause.to_owned());
        } else {
            let unstructured = || analysis::why_unstructured(function, &graph.module.layout, &cfg, id).to_owned();
            let unplanned = || "no vector plan suits its shape".to_owned();
            report.remark =
                Some(if counted.contains(&branch) { refusal.unwrap_or_else(unplanned) } else { unstructured() });
            report.prospect = insts().find_map(|inst| prospects.get(&inst.span?.start).copied());
        }
        reports.insert(branch, report);
    }
    for (first_store, (description, _)) in plans {
        let Some(line) = line_of(first_store) else { continue };
        let block = function.block_ids().find(|&block| function[block].insts.contains(&first_store));
        let mut insts = block.into_iter().flat_map(|block| function.insts_of(block));
        let has_float_arithmetic = insts.any(|(_, inst)| is_float_arithmetic(function, inst));
        let plan = Some(description.to_string());
        reports.insert(
            first_store,
            LoopReport { line, origin: None, plan, remark: None, has_float_arithmetic, prospect: None, cost: None },
        );
    }
    let mut costs = costs(graph, output, estimate);
    reports.into_values().map(|report| LoopReport { cost: costs.remove(&report.line), ..report }).collect()
}

/// By the line of a loop of the input, what the output's loops for it take.
fn costs(graph: &Graph, output: &Function, estimate: &Estimate) -> BTreeMap<usize, LoopCost> {
    let (source, cfg) = (&graph.module.source, Cfg::new(output));
    let inputs = InputLoops::of(source, [graph.function]);
    let mut by_line: BTreeMap<usize, (usize, Vec<&LoopEstimate>)> = BTreeMap::new();
    for each in estimate.loops.iter().filter(|each| each.cycles > 0) {
        let Some(branch) = cfg.loop_of(each.header).and_then(|id| output.terminator(cfg[id].latches[0]).span) else {
            continue;
        };
        let InputLoop { line, loops } = inputs.closed_by(source, branch);
        let (most_loops, estimates) = by_line.entry(line).or_default();
        *most_loops = loops.max(*most_loops);
        estimates.push(each);
    }
    by_line.into_iter().filter_map(|(line, (loops, all))| Some((line, LoopCost::of(&all, loops)?))).collect()
}

fn insts_of<'f>(function: &'f Function, cfg: &'f Cfg, id: LoopId) -> impl Iterator<Item = &'f Inst> {
    cfg[id].blocks.iter().flat_map(|&block| function.insts_of(block)).map(|(_, inst)| inst)
}

fn why_no_plan_won(search: &Search, has_legal_plan: bool, is_cramped: bool) -> &'static str {
    if has_legal_plan && is_cramped {
        "no vector plan that fits the core is cheaper"
    } else if has_legal_plan {
        "no vector plan is cheaper"
    } else if search.saturation.stop == Stop::Saturated {
        "one of its operations has no legal form on vectors"
    } else {
        "the search ended before any vector plan had a legal form"
    }
}

/// The loops of the input in a statement, or its first store if it has none.
fn loops_in(graph: &Graph, statement: Id) -> Vec<InstId> {
    let mut branches = Vec::new();
    let mut pending = vec![statement];
    while let Some(node) = pending.pop().map(|statement| graph.definition(statement)) {
        pending.extend(node.children.iter().filter(|&&child| graph.node(child).is_statement()));
        if let Kind::Loop(id) = node.kind {
            branches.extend(graph.loop_info(id).source.map(|(_, branch)| branch));
        }
    }
    if branches.is_empty() {
        branches.extend(graph.origin_of(statement).inst);
    }
    branches
}

/// The nests that a program has plans for, each as its loops.
pub(super) fn planned_nests(search: &Search, candidate: &Candidate) -> Vec<Vec<InstId>> {
    let mut nests: BTreeMap<Id, Vec<InstId>> = BTreeMap::new();
    for (branch, (_, nest)) in chosen_plans(search, candidate) {
        nests.entry(nest).or_default().push(branch);
    }
    nests.into_values().collect()
}

/// By loop, what its chosen plan does, and the nest that the plan is for.
fn chosen_plans(search: &Search, candidate: &Candidate) -> BTreeMap<InstId, (Name, Id)> {
    let mut plans = BTreeMap::new();
    for (_, alternative) in search.encoding.chosen(&candidate.solution.selection).unwrap_or_default() {
        if let Alternative::Refinement(plan) = alternative
            && let Some(&(nest, description)) = search.plans.get(&plan)
        {
            // The plan for a part comes before the one for the whole, and says more.
            for branch in loops_in(&search.graph, nest) {
                plans.entry(branch).or_insert((description, nest));
            }
        }
    }
    plans
}

/// For each loop that was offered a vector plan, whether one of those has a legal form.
fn offered_plans(search: &Search) -> BTreeMap<InstId, bool> {
    let mut offers = BTreeMap::new();
    if search.plans.is_empty() {
        return offers;
    }
    let feasible = search.encoding.feasible();
    for (&plan, &(nest, description)) in &search.plans {
        if description.contains("vectorized") {
            for branch in loops_in(&search.graph, nest) {
                *offers.entry(branch).or_default() |= feasible.contains(&search.graph.find(plan));
            }
        }
    }
    offers
}

/// Where in the input the vector instructions of the output's likely path come from.
fn likely_vector_spans(candidate: &Candidate) -> FxHashSet<u32> {
    let function = &candidate.function;
    let likely = function.block_ids().filter(|block| candidate.estimate.is_block_likely[block.index()]);
    let insts = likely.flat_map(|block| function.insts_of(block)).map(|(_, inst)| inst);
    let is_vector =
        |inst: &&Inst| inst.ty.is_vector() || inst.operands.iter().any(|value| function.type_of(value).is_vector());
    insts.filter(is_vector).filter_map(|inst| Some(inst.span?.start)).collect()
}

fn takes_vector_path(graph: &Graph, cfg: &Cfg, nest: Id, vector_spans: &FxHashSet<u32>) -> bool {
    let Kind::Loop(info) = graph.definition(nest).kind else { return true };
    let Some(outermost) = graph.loop_info(info).source.and_then(|(header, _)| cfg.loop_of(header)) else { return true };
    insts_of(graph.function, cfg, outermost)
        .any(|inst| inst.span.is_some_and(|span| vector_spans.contains(&span.start)))
}
