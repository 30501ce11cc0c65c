//! The plans that a loop was offered, each with its total, and why the winner won.
//!
//! A total is the objective of the whole function with that plan in place of the winner. It includes what the
//! scheduler added to the plan when the plans were compared, so these are the figures that decided.

use super::Sources;
use super::totals::in_cycles;
use crate::cost::{MAX_MODEL_RESOURCES, UNITS_PER_CYCLE};
use crate::extract::{Alternative, ClassId, Loads, Problem, Selection};
use crate::graph::{Id, RegionId};
use crate::pipeline::{Candidate, Inspection};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::collections::BTreeMap;

/// A nest that stores or sums several things in turn has one of these for each.
#[derive(Debug, Serialize)]
pub(crate) struct Contest {
    pub line: Option<usize>,
    /// The winner, and then the others by their totals.
    pub plans: Vec<Entrant>,
    reason: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Entrant {
    description: String,
    #[serde(skip)]
    pub statement: Id,
    is_winner: bool,
    /// `None` where there is an `objection`.
    total: Option<f64>,
    objection: Option<&'static str>,
    /// The part of the total that the scheduler found beyond the objective.
    surcharge: f64,
    hottest: Option<Body>,
    /// The cycles of all its loops.
    #[serde(skip)]
    in_loops: f64,
}

/// The body of one loop, as the objective sees it.
#[derive(Debug, Serialize)]
struct Body {
    runs: f64,
    cycles: f64,
    bound: String,
}

struct Judge<'j> {
    seen: &'j Inspection<'j>,
    candidate: &'j Candidate,
    problem: &'j Problem,
}

pub(crate) fn contests(seen: &Inspection, sources: &Sources) -> Vec<Contest> {
    let Some(candidate) = seen.chosen else { return Vec::new() };
    let judge = Judge { seen, candidate, problem: &seen.search.encoding.problem };
    let mut judged = FxHashSet::default();
    let parts = seen.search.nests.iter().filter(|&&part| judged.insert(part));
    parts.filter_map(|&part| judge.contest(part, sources)).collect()
}

impl Judge<'_> {
    /// `None` for a class without plans of its own, and for one in a form of the nest that was not taken.
    fn contest(&self, part: Id, sources: &Sources) -> Option<Contest> {
        let (search, chosen) = (&self.seen.search, &self.candidate.solution.selection);
        let (graph, encoding) = (&search.graph, &search.encoding);
        let mut nests = graph.refinements(part).filter_map(|plan| Some(search.plans.get(&plan)?.0));
        let nest = nests.find(|&nest| nest != part)?;
        let (part_number, nest_number) = (encoding.number_of(graph, part)?, encoding.number_of(graph, nest)?);

        let needs_part =
            |selection: &Selection| self.problem.needed(selection).is_some_and(|all| all.contains(&part_number));
        let is_planned = needs_part(chosen);
        let nest_choices = 0..self.problem.classes[nest_number as usize].len();
        let detours = nest_choices.map(|choice| with_choice(chosen, nest_number, choice));
        let planned = std::iter::once(chosen.clone()).chain(detours).find(needs_part)?;

        let mut plans = Vec::new();
        for (choice, &alternative) in encoding.alternatives[part_number as usize].iter().enumerate() {
            let (statement, description) = match alternative {
                Alternative::Refinement(plan) => (plan, search.plans.get(&plan).map_or("restated", |found| &found.1)),
                _ => (part, "in scalars"),
            };
            let entrant = self.entrant(&planned, part_number, choice, statement, description);
            plans.push(Entrant {
                is_winner: is_planned && chosen[part_number as usize] == Some(choice as u32),
                ..entrant
            });
        }
        let rival = if is_planned { 0 } else { chosen[nest_number as usize]? as usize };
        let description = if rival == 0 { "as the input has it" } else { "in another form of the nest" };
        let unplanned =
            Entrant { is_winner: !is_planned, ..self.entrant(chosen, nest_number, rival, nest, description) };
        // A nest that a plan supersedes is not made legal, and so never competes.
        plans.extend(Some(unplanned).filter(|entrant| entrant.objection.is_none() || entrant.is_winner));

        let total = |entrant: &Entrant| entrant.total.unwrap_or(f64::INFINITY);
        plans.sort_by(|a, b| b.is_winner.cmp(&a.is_winner).then(total(a).total_cmp(&total(b))));
        let reason = if self.seen.report.is_changed {
            reason(&plans[0], plans.get(1))
        } else {
            "The input stays, because the scheduler found the best program no better than it.".to_owned()
        };
        Some(Contest { line: sources.line(graph, nest), plans, reason })
    }

    fn entrant(&self, base: &Selection, class: ClassId, choice: usize, statement: Id, description: &str) -> Entrant {
        let selection = with_choice(base, class, choice);
        let cost = self.problem.cost(&selection);
        let objection = if cost.is_none() {
            Some("one of its operations has no legal form")
        } else if self.seen.search.overflows_stack(class, choice) {
            Some("it overflows the stack")
        } else if cost.is_some_and(|cost| self.candidate.rules_out(cost)) {
            Some("one of its paths is ruled out")
        } else {
            None
        };
        let is_plan =
            matches!(self.seen.search.encoding.alternatives[class as usize][choice], Alternative::Refinement(_));
        let surcharge = self.problem.classes[class as usize][choice].additive;
        let bodies = cost.and_then(|_| self.bodies(&selection, class)).unwrap_or_default();
        Entrant {
            description: description.to_owned(),
            statement,
            is_winner: false,
            total: cost.filter(|_| objection.is_none()).map(|cost| in_cycles(self.candidate, cost)),
            objection,
            surcharge: if is_plan && objection.is_none() { in_cycles(self.candidate, surcharge) } else { 0.0 },
            in_loops: bodies.iter().map(Body::total).sum(),
            hottest: bodies.into_iter().max_by(|a, b| a.total().total_cmp(&b.total())),
        }
    }

    /// The loops below a class.
    fn bodies(&self, selection: &Selection, top: ClassId) -> Option<Vec<Body>> {
        let graph = &self.seen.search.graph;
        let mut regions: BTreeMap<u32, (Loads, u64)> = BTreeMap::new();
        let (mut pending, mut found) = (vec![top], FxHashSet::from_iter([top]));
        while let Some(class) = pending.pop() {
            let choice = self.problem.chosen(selection, class)?;
            pending.extend(choice.children.iter().filter(|&&child| found.insert(child)));
            let (loads, serial) = regions.entry(choice.region).or_default();
            choice.uses.iter().for_each(|&(resource, units)| loads[resource as usize] += u64::from(units));
            *serial = serial.saturating_add(choice.additive);
        }
        let bodies: FxHashSet<u32> = graph.loops().iter().map(|info| info.body_region.0).collect();
        let body = |(region, (loads, serial)): (u32, (Loads, u64))| {
            let (resource, &busy) = loads.iter().enumerate().max_by_key(|&(_, units)| units)?;
            let serial = serial as f64 / self.problem.weights[region as usize].max(1) as f64;
            let bound = match graph.model.resources().nth(resource) {
                _ if serial > busy as f64 => "calls and latency".to_owned(),
                Some(name) => format!("slot {name}"),
                None if resource < MAX_MODEL_RESOURCES => "a memory bank".to_owned(),
                None => "a recurrence".to_owned(),
            };
            let rounds = crate::graph::rounds_per_call(self.candidate.estimate.is_endless) as f64;
            let runs = graph.region(RegionId(region)).frequency / rounds;
            Some(Body { runs, cycles: (busy as f64 + serial) / f64::from(UNITS_PER_CYCLE), bound })
        };
        Some(regions.into_iter().filter(|(region, _)| bodies.contains(region)).filter_map(body).collect())
    }
}

impl Body {
    fn total(&self) -> f64 {
        self.runs * self.cycles
    }
}

fn with_choice(selection: &Selection, class: ClassId, choice: usize) -> Selection {
    let mut changed = selection.clone();
    changed[class as usize] = Some(choice as u32);
    changed
}

/// Names the largest part of the margin over the next best plan.
fn reason(winner: &Entrant, next: Option<&Entrant>) -> String {
    let Some((next, margin)) = next.and_then(|next| Some((next, next.total? - winner.total?))) else {
        return "No other plan can be used.".to_owned();
    };
    if margin < 0.0 {
        return format!(
            "The next plan's total is {:.1} cycles lower, but the winner was the best of the programs that were scheduled.",
            -margin
        );
    }
    if margin == 0.0 {
        return "The winner ties with the next plan.".to_owned();
    }
    let (in_loops, in_surcharge) = (next.in_loops - winner.in_loops, next.surcharge - winner.surcharge);
    let elsewhere = margin - in_loops - in_surcharge;
    let cause = if in_loops >= in_surcharge.max(elsewhere) {
        format!("its loops take {:.1} cycles, against {:.1}", winner.in_loops, next.in_loops)
    } else if in_surcharge >= elsewhere {
        format!("the scheduler adds {in_surcharge:.1} to the other, for what the objective does not foresee")
    } else {
        "it spends less outside its loops, on code size, tests and setting up".to_owned()
    };
    format!("The winner beats the next plan by {margin:.1} cycles, mostly because {cause}.")
}
