//! What extraction made of the alternatives that a rule added.
//!
//! What an alternative lost by is measured by extracting again, with one path from a root down to it pinned.

use super::derivation::{Derivation, takes};
use super::{Fate, Location, spelling};
use crate::extract::{Alternative, ClassId, Exact, Extractor, Greedy};
use crate::graph::{Graph, Id, Step};
use crate::ir::Name;
use crate::pipeline::{ExtractorKind, Inspection};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// Bounds the extractions for one rule, and the solver's steps in each.
const MAX_TRIED: usize = 3;
const SOLVER_STEPS: u64 = 500_000;

pub(super) struct Rewrites {
    by_rule: FxHashMap<Name, Vec<Step>>,
    feasible: FxHashSet<Id>,
    derivation: Derivation,
    /// For each rule that the program owes something to, its first such step.
    used: FxHashMap<Name, Step>,
    /// For each class of a legal program, how it is reached with the fewest departures from the chosen program.
    routes: Vec<Option<Route>>,
}

#[derive(Clone, Copy)]
struct Route {
    departures: u32,
    /// The class above, and its choice.
    through: Option<(ClassId, usize)>,
}

impl Rewrites {
    pub fn new(seen: &Inspection) -> Rewrites {
        let (graph, derivation) = (&seen.search.graph, Derivation::new(seen));
        let (mut by_rule, mut used) = (FxHashMap::<Name, Vec<Step>>::default(), FxHashMap::default());
        for (index, step) in graph.steps().iter().enumerate() {
            let Some(rule) = step.rule else { continue };
            by_rule.entry(rule).or_default().push(*step);
            if derivation.steps_from(graph, step.from).contains(&index) {
                used.entry(rule).or_insert(*step);
            }
        }
        for step in seen.chosen.into_iter().flat_map(|chosen| seen.search.planned_steps(chosen)) {
            if let Some(rule) = step.rule {
                used.entry(rule).or_insert(step);
            }
        }
        let feasible = seen.search.encoding.feasible();
        Rewrites { routes: routes(seen, &feasible, &derivation.chosen), by_rule, feasible, used, derivation }
    }

    /// `None` if the rule added nothing.
    pub fn fate(&self, seen: &Inspection, rule: Name) -> Option<Fate> {
        let (graph, encoding, steps) = (&seen.search.graph, &seen.search.encoding, self.by_rule.get(&rule)?);
        let at = |step: &Step| Location::of(graph, step.from);
        if let Some((step, candidate)) = self.used.get(&rule).zip(seen.chosen) {
            let (before, after) = (seen.report.before.cycles, candidate.estimate.cycles);
            let at = at(step);
            return Some(if seen.report.is_changed { Fate::Used { at } } else { Fate::Declined { at, before, after } });
        }
        let (mut legal, illegal): (Vec<&Step>, Vec<&Step>) = steps.iter().partition(|step| self.is_legal(graph, step));
        let route = |step: &Step| self.routes[encoding.number_of(graph, step.from)? as usize];
        legal.sort_by_key(|step| route(step).map_or(u32::MAX, |route| route.departures));
        let nearest = legal.first().and_then(|step| route(step)).map(|route| route.departures);
        let near = legal.iter().filter(|step| route(step).map(|route| route.departures) == nearest).take(MAX_TRIED);
        let lost = near.filter_map(|step| Some(Fate::Lost { at: at(step), cycles: self.loss(seen, step)? }));
        let blocked = illegal.iter().find(|step| encoding.number_of(graph, step.from).is_some());
        let blocked = blocked.map(|step| Fate::Illegal { at: at(step), blocker: self.blocker(seen, step.to) });
        // No route leads to a value that the program holds only in pieces, so its loss cannot be measured.
        let outdone = legal.iter().find(|step| self.derivation.is_live(graph, step.from));
        let outdone = outdone.map(|step| Fate::Outdone { at: at(step) });
        let furthest = lost.chain(blocked).chain(outdone).reduce(Fate::furthest);
        furthest.or(steps.first().map(|step| Fate::Unneeded { at: at(step) }))
    }

    fn is_legal(&self, graph: &Graph, step: &Step) -> bool {
        let is_ready = |&child: &Id| graph.constant(child).is_some() || self.feasible.contains(&graph.find(child));
        match step.is_equality {
            true => graph.pricing().price(step.to).is_ok() && graph.node(step.to).children.iter().all(is_ready),
            false => self.feasible.contains(&graph.find(step.to)),
        }
    }

    /// The lowest node below this one that has no legal form.
    fn blocker(&self, seen: &Inspection, mut node: Id) -> String {
        let graph = &seen.search.graph;
        let is_stuck = |child: &&Id| {
            seen.search.encoding.number_of(graph, **child).is_some() && !self.feasible.contains(&graph.find(**child))
        };
        // Operands are older than their users, so this ends.
        while let Some(&child) = graph.node(node).children.iter().filter(|&&child| child < node).find(is_stuck) {
            node = child;
        }
        spelling::label(graph, node)
    }

    /// What taking a step adds to the objective, in cycles.
    fn loss(&self, seen: &Inspection, step: &Step) -> Option<f64> {
        let (graph, encoding, candidate) = (&seen.search.graph, &seen.search.encoding, seen.chosen?);
        let class = encoding.number_of(graph, step.from)?;
        let choice = encoding.alternatives[class as usize].iter().position(|&each| takes(graph, step, each))?;
        let (mut pinned, mut next) = (encoding.problem.clone(), Some((class, choice)));
        while let Some((class, choice)) = next {
            pinned.classes[class as usize] = vec![encoding.problem.classes[class as usize][choice].clone()];
            next = self.routes[class as usize]?.through;
        }
        let mut solution = Greedy.extract(&pinned)?;
        if seen.job.options.extractor == ExtractorKind::Exact {
            solution = Exact { budget: SOLVER_STEPS, ..Exact::default() }.improve(&pinned, solution);
        }
        Some(solution.cost.saturating_sub(candidate.solution.cost) as f64 / candidate.cost_per_cycle() as f64)
    }
}

/// A breadth-first search from the roots, in which the chosen alternatives are free and the others cost one.
fn routes(seen: &Inspection, feasible: &FxHashSet<Id>, chosen: &FxHashMap<Id, Alternative>) -> Vec<Option<Route>> {
    let encoding = &seen.search.encoding;
    let mut routes: Vec<Option<Route>> = vec![None; encoding.classes.len()];
    let mut pending: VecDeque<(ClassId, Route)> =
        encoding.problem.roots.iter().map(|&root| (root, Route { departures: 0, through: None })).collect();
    while let Some((class, route)) = pending.pop_front() {
        let number = class as usize;
        if routes[number].is_some() {
            continue;
        }
        routes[number] = Some(route);
        for (index, choice) in encoding.problem.classes[number].iter().enumerate() {
            let children = || choice.children.iter().copied().filter(|&child| !encoding.is_charge(child));
            if children().all(|child| feasible.contains(&encoding.classes[child as usize])) {
                let is_chosen = chosen.get(&encoding.classes[number]) == Some(&encoding.alternatives[number][index]);
                let next =
                    Route { departures: route.departures + u32::from(!is_chosen), through: Some((class, index)) };
                for child in children() {
                    if is_chosen { pending.push_front((child, next)) } else { pending.push_back((child, next)) }
                }
            }
        }
    }
    routes
}
