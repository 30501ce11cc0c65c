//! Extraction, checked against the scheduler.
//!
//! The objective knows slots and recurrences, but not what stops a loop from pipelining or makes it spill. So each
//! plan of each nest is emitted and scheduled once, and what the scheduler finds beyond the objective is added to
//! that plan's cost. The solver then works on the corrected problem.

use super::function::Thrift;
use super::scorer::{Candidate, Scorer};
use super::{ExtractorKind, Job, Search};
use crate::cost::Callees;
use crate::extract::{ClassId, Exact, Extractor, Greedy, Selection};
use crate::graph::Id;
use crate::passes::SPLIT_LOOP;

/// Bounds the instructions scheduled to compare plans, summed over all comparisons in one function.
const MAX_SCHEDULED: usize = 100_000;
/// A plan whose objective is within one part in this many of the best is always scheduled.
const CLOSE_SHARE: u64 = 32;
/// The scheduler cannot tell apart two programs within one part in this many, so the solver's is taken.
const TIE_SHARE: i128 = 1000;
/// Each run of the solver may be followed by a schedule of the whole function.
const MAX_SOLVES: usize = 5;
/// Each costs a schedule of the whole function, and among more parts one change seldom makes it fit.
const MAX_PARTS_RETRIED: usize = 6;
/// Keeps the sum of all corrections far from overflow.
const MAX_EXCESS: u64 = u64::MAX >> 16;

/// `None` if the function has no legal form. Also gives [`Scorer::forgone_cycles`].
pub(super) fn choose(
    job: Job,
    search: &mut Search,
    general_paths: &[Id],
    callees: &Callees,
    thrift: Thrift,
) -> Option<(Candidate, Option<u64>)> {
    let mut estimator = job.estimator(search.graph.function, callees);
    search.routines.iter().for_each(|routine| estimator.learn(routine.function.name, &routine.estimate));
    let Thrift { cost_per_byte, stack_bytes, .. } = thrift;
    let may_split = job.rules.runs(&SPLIT_LOOP);
    let mut scorer = Scorer { estimator, cost_per_byte, stack_bytes, may_split, scheduled: 0, forgone_cycles: None };
    // One odd value in the data must not make a loop many times slower than another plan would.
    let number = |&path: &Id| Some(search.encoding.number_of(&search.graph, path)? as usize);
    let general_paths: Vec<usize> = general_paths.iter().filter_map(number).collect();
    for &path in &general_paths {
        search.encoding.problem.classes[path].iter_mut().take(1).for_each(|scalar| scalar.additive += MAX_EXCESS);
    }
    let greedy = Greedy.extract(&search.encoding.problem)?.selection;
    let mut best = scorer.candidate(search, greedy.clone())?;
    // Where two nests each overflow the stack, changing one gains nothing. From scalars, each can grow by itself.
    if best.estimate.stack > stack_bytes
        && !search.plans.is_empty()
        && let Some(scalar) = scorer.candidate(search, without_plans(search, &best))
    {
        // But scalars call routines, whose frames may leave no room for a plan that fits among other plans.
        let nearest = with_one_runner_up(&mut scorer, search, &best);
        best = [best, scalar].into_iter().chain(nearest).min_by_key(|candidate| scorer.score(&candidate.estimate))?;
    }
    for nest in search.nests.clone() {
        let is_open = scorer.scheduled < MAX_SCHEDULED && best.picks.nodes.contains_key(&search.graph.find(nest));
        if let Some(class) = search.encoding.number_of(&search.graph, nest).filter(|_| is_open) {
            best = compare_plans(&mut scorer, search, best, class as usize, &greedy);
            if best.solution.selection[class as usize] == Some(0) && scorer.forgone_cycles.is_some() {
                best = with_scalar_general_path(&mut scorer, search, best, class as usize, &general_paths);
            }
        }
    }
    best.solution.cost = search.encoding.problem.cost(&best.solution.selection)?;
    search.end_phase("greedy");
    if job.options.extractor == ExtractorKind::Exact && !thrift.is_short_of_room() {
        let defined = job.module.functions.iter().filter(|function| !function.is_declaration());
        let exact = Exact { grain: best.cost_per_cycle(), ..Exact::for_one_of(defined) };
        best = solve(&exact, &mut scorer, search, best);
        fill_in_unneeded(search, &mut best.solution.selection, greedy);
        search.end_phase("exact");
    }
    Some((best, scorer.forgone_cycles))
}

/// The solver's program, unless the scheduler rates it worse. If the solver only took one other plan, which comparing
/// had no budget for, that plan is charged with the difference and the solver tries again.
fn solve(exact: &Exact, scorer: &mut Scorer, search: &mut Search, mut best: Candidate) -> Candidate {
    for _ in 0..MAX_SOLVES {
        let solution = exact.improve(&search.encoding.problem, best.solution.clone());
        best.solution.lower_bound = solution.lower_bound;
        if solution.cost >= best.solution.cost {
            break;
        }
        let Some(mut rival) = scorer.candidate(search, solution.selection) else { break };
        let score = scorer.score(&best.estimate);
        let loss = scorer.score(&rival.estimate) - score;
        if loss <= if best.estimate.stack <= scorer.stack_bytes { score / TIE_SHARE } else { 0 } {
            rival.solution.lower_bound = solution.lower_bound;
            return rival;
        }
        let changed = |(part, class): (Id, usize)| {
            let plan = rival.solution.selection[class].filter(|&plan| Some(plan) != best.solution.selection[class])?;
            rival.picks.nodes.contains_key(&search.graph.find(part)).then_some((class, plan as usize))
        };
        let changes: Vec<(usize, usize)> = planned_parts(search).filter_map(changed).collect();
        let [(class, plan)] = changes[..] else { break };
        let excess = loss + i128::from(best.solution.cost - solution.cost);
        let additive = &mut search.encoding.problem.classes[class][plan].additive;
        *additive = additive.saturating_add(u64::try_from(excess).unwrap_or(u64::MAX).min(MAX_EXCESS));
    }
    best
}

/// The solver leaves any choice in the classes that the program does not need. With the greedy ones there, whoever
/// inspects the search can put a fair price on the alternatives that lost.
fn fill_in_unneeded(search: &Search, selection: &mut Selection, mut greedy: Selection) {
    let Some(needed) = search.encoding.problem.needed(selection) else { return };
    needed.into_iter().for_each(|class| greedy[class as usize] = selection[class as usize]);
    *selection = greedy;
}

impl Candidate {
    /// Whether another program's objective holds a charge that is only there to rule it out.
    pub fn rules_out(&self, cost: u64) -> bool {
        cost.saturating_sub(self.solution.cost) > MAX_EXCESS / 2
    }
}

impl Search<'_> {
    /// Whether comparing the plans of a nest found that this one overflows the stack.
    pub fn overflows_stack(&self, class: ClassId, choice: usize) -> bool {
        self.encoding.problem.classes[class as usize][choice].additive >= MAX_EXCESS
    }
}

/// The classes of the nests' parts that have plans. The first alternative of each is in scalars.
fn planned_parts<'s>(search: &'s Search) -> impl Iterator<Item = (Id, usize)> + 's {
    search.nests.iter().filter_map(|&part| {
        let is_plan = |plan: Id| search.plans.get(&plan).is_some_and(|&(nest, _)| nest != part);
        let class = search.encoding.number_of(&search.graph, part)?;
        search.graph.refinements(part).any(is_plan).then_some((part, class as usize))
    })
}

fn without_plans(search: &Search, candidate: &Candidate) -> Selection {
    let mut selection = candidate.solution.selection.clone();
    planned_parts(search).for_each(|(_, class)| selection[class] = Some(0));
    selection
}

/// The best program that fits the stack, of those in which one part of several takes its second-best form.
fn with_one_runner_up(scorer: &mut Scorer, search: &Search, start: &Candidate) -> Option<Candidate> {
    let is_used = |&(part, _): &(Id, usize)| start.picks.nodes.contains_key(&search.graph.find(part));
    let parts: Vec<(Id, usize)> = planned_parts(search).filter(is_used).collect();
    if !(2..=MAX_PARTS_RETRIED).contains(&parts.len()) {
        return None;
    }
    let mut fitting = Vec::new();
    for (_, class) in parts {
        let others = (0..search.encoding.problem.classes[class].len() as u32)
            .filter(|&plan| Some(plan) != start.solution.selection[class])
            .filter_map(|plan| {
                let mut selection = start.solution.selection.clone();
                selection[class] = Some(plan);
                Some((search.encoding.problem.cost(&selection)?, selection))
            });
        let runner_up =
            others.min_by_key(|&(cost, _)| cost).and_then(|(_, selection)| scorer.candidate(search, selection));
        fitting.extend(runner_up.filter(|candidate| candidate.estimate.stack <= scorer.stack_bytes));
    }
    fitting.into_iter().min_by_key(|candidate| scorer.score(&candidate.estimate))
}

/// For a nest that has no room for any plan, tries those that test their data with scalars for the data that fails.
fn with_scalar_general_path(
    scorer: &mut Scorer,
    search: &mut Search,
    mut best: Candidate,
    class: usize,
    general_paths: &[usize],
) -> Candidate {
    let start = best.solution.selection.clone();
    for &path in general_paths {
        let mut selection = start.clone();
        selection[path] = Some(0);
        let is_barred = |search: &Search, selection: &Selection| {
            search.encoding.problem.cost(selection).is_some_and(|cost| cost >= MAX_EXCESS)
        };
        if is_barred(search, &selection) {
            continue;
        }
        for plan in 1..search.encoding.problem.classes[class].len() as u32 {
            selection[class] = Some(plan);
            if is_barred(search, &selection) && scorer.scheduled < MAX_SCHEDULED {
                let rival = scorer.candidate(search, selection.clone());
                best = [best]
                    .into_iter()
                    .chain(rival)
                    .min_by_key(|each| scorer.score(&each.estimate))
                    .expect("there is one");
            }
        }
        if best.solution.selection[path] == Some(0) && start[path] != Some(0) {
            search.encoding.problem.classes[path][0].additive -= MAX_EXCESS;
            break;
        }
    }
    best
}

/// Schedules the plans of one nest, and charges each with what the objective misses of it.
fn compare_plans(
    scorer: &mut Scorer,
    search: &mut Search,
    current: Candidate,
    class: usize,
    greedy: &Selection,
) -> Candidate {
    let (mut selection, chosen) = (current.solution.selection.clone(), current.solution.selection[class]);
    // Side paths that gave way to one plan may well fit beside another.
    for path in search.side_paths() {
        selection[path] = greedy[path];
    }
    let Some(current_cost) = search.encoding.problem.cost(&selection) else { return current };
    // Working out an objective takes about a tenth as long as a schedule.
    scorer.scheduled += search.encoding.problem.classes[class].len() * current.function.insts.len() / 10;
    let mut excesses = vec![(chosen, scorer.score(&current.estimate) - i128::from(current_cost))];
    let mut best = current;
    for plan in (0..search.encoding.problem.classes[class].len() as u32).map(Some).filter(|&plan| plan != chosen) {
        selection[class] = plan;
        // A plan whose objective is further behind than the objective is off needs no look.
        let may_win = search.encoding.problem.cost(&selection).is_some_and(|cost| {
            i128::from(cost) - i128::from(current_cost)
                < excesses[0].1.abs().max(i128::from(current_cost / CLOSE_SHARE))
        });
        if may_win
            && scorer.scheduled < MAX_SCHEDULED
            && let Some(rival) = scorer.candidate(search, selection.clone())
        {
            excesses.push((plan, scorer.score(&rival.estimate) - i128::from(rival.solution.cost)));
            best = std::cmp::min_by_key(best, rival, |candidate| scorer.score(&candidate.estimate));
        }
    }
    let least = excesses.iter().map(|&(_, excess)| excess).min().unwrap_or(0);
    for (plan, excess) in excesses.into_iter().filter_map(|(plan, excess)| Some((plan?, excess))) {
        let additive = &mut search.encoding.problem.classes[class][plan as usize].additive;
        *additive = additive.saturating_add(u64::try_from(excess - least).unwrap_or(u64::MAX).min(MAX_EXCESS));
    }
    best
}
