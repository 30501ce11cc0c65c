//! What extraction made of the alternatives that a rule added.
//!
//! What an alternative lost by is measured by extracting again, with one path from a root down to it pinned.

use super::{Fate, Location, spelling};
use crate::extract::{Alternative, COST_PER_CYCLE, ClassId, Exact, Extractor, Greedy};
use crate::graph::{self, Graph, Id, Step};
use crate::ir::Name;
use crate::pipeline::{ExtractorKind, Inspection};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// Bounds the extractions for one rule, and the solver's steps in each.
const MAX_TRIED: usize = 3;
const SOLVER_STEPS: u64 = 500_000;
/// How many refinements and lane moves may lie between a class and its pieces in the program.
pub(super) const BRIDGE_DEPTH: u32 = 5;

pub(super) struct Rewrites {
    by_rule: FxHashMap<Name, Vec<Step>>,
    feasible: FxHashSet<Id>,
    chosen: FxHashMap<Id, Alternative>,
    /// For each class of a legal program, how it is reached with the fewest departures from the chosen program.
    routes: Vec<Option<Route>>,
}

#[derive(Clone, Copy)]
struct Route {
    departures: u32,
    /// The class above, and its choice.
    through: Option<(ClassId, usize)>,
}

/// Whether choosing this alternative for the class that a step rewrote takes the step.
pub(super) fn takes(graph: &Graph, step: &Step, alternative: Alternative) -> bool {
    match alternative {
        Alternative::Refinement(refinement) => !step.is_equality && graph.find(step.to) == refinement,
        Alternative::Node(node) | Alternative::Fused { outer: node, .. } => step.is_equality && step.to == node,
    }
}

/// What the program chose for a class. For one that its users looked through, it is the refinement or lane move
/// that leads on to what they took.
pub(super) fn bridge(graph: &Graph, chosen: &FxHashMap<Id, Alternative>, class: Id, depth: u32) -> Option<Alternative> {
    let (class, node) = (graph.find(class), graph.node(class));
    let leads_on = |&next: &Id| depth > 0 && bridge(graph, chosen, next, depth - 1).is_some();
    let is_piece = |child: &&Id| graph.origin_of(**child).rule == graph.origin_of(class).rule;
    let is_move = graph.origin_of(class).rule.is_some() && graph.bits_of(node).is_some();
    let refinement = || graph.refinements(class).filter(|&next| next != class).find(leads_on);
    let whole = || (is_move && node.children.iter().filter(is_piece).take(2).any(leads_on)).then_some(class);
    chosen
        .get(&class)
        .copied()
        .or_else(|| refinement().map(Alternative::Refinement))
        .or_else(|| whole().map(Alternative::Node))
}

pub(super) fn chosen(seen: &Inspection) -> FxHashMap<Id, Alternative> {
    let chosen = seen.chosen.and_then(|candidate| seen.search.encoding.chosen(&candidate.solution.selection));
    chosen.unwrap_or_default().into_iter().collect()
}

impl Rewrites {
    pub fn new(seen: &Inspection) -> Rewrites {
        let mut by_rule: FxHashMap<Name, Vec<Step>> = FxHashMap::default();
        for (rule, step) in seen.search.graph.steps().iter().filter_map(|step| Some((step.rule?, *step))) {
            by_rule.entry(rule).or_default().push(step);
        }
        let (feasible, chosen) = (seen.search.encoding.feasible(), chosen(seen));
        Rewrites { routes: routes(seen, &feasible, &chosen), by_rule, feasible, chosen }
    }

    /// `None` if the rule added nothing.
    pub fn fate(&self, seen: &Inspection, rule: Name) -> Option<Fate> {
        let (graph, encoding, steps) = (&seen.search.graph, &seen.search.encoding, self.by_rule.get(&rule)?);
        let at = |step: &Step| Location::of(graph, step.from);
        let is_taken = |step: &&Step| {
            let class = graph.find(step.from);
            let is_made = |node| graph.origin_of(node).rule == Some(rule);
            match self.chosen.get(&class) {
                Some(&alternative) => takes(graph, step, alternative),
                // An operand that became a constant is spelled out in its user, and is no class of the program.
                None => {
                    graph.constant_class(class) == Some(graph.find(step.to))
                        && graph.users(class).any(|user| !is_made(user) && self.is_emitted(graph, user))
                }
            }
        };
        // Stores and lane moves look through refinements, so the program may hold a step's result without its start.
        let is_held = |step: &&Step| {
            let is_own = graph.origin_of(step.to).rule == Some(rule) && graph.constant(step.to).is_none();
            is_own && !step.is_equality && bridge(graph, &self.chosen, step.to, BRIDGE_DEPTH).is_some()
        };
        let used = steps.iter().find(is_taken).or_else(|| steps.iter().find(is_held));
        if let Some((step, candidate)) = used.zip(seen.chosen) {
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
        lost.chain(blocked).reduce(Fate::furthest).or(steps.first().map(|step| Fate::Unneeded { at: at(step) }))
    }

    fn is_emitted(&self, graph: &Graph, node: Id) -> bool {
        matches!(self.chosen.get(&graph.find(node)),
            Some(&Alternative::Node(chosen) | &Alternative::Fused { outer: chosen, .. }) if chosen == node)
    }

    fn is_legal(&self, graph: &Graph, step: &Step) -> bool {
        let is_ready = |&child: &Id| graph.constant(child).is_some() || self.feasible.contains(&graph.find(child));
        match step.is_equality {
            true => graph.price(step.to).is_ok() && graph.node(step.to).children.iter().all(is_ready),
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
            solution = Exact { budget: SOLVER_STEPS }.improve(&pinned, solution);
        }
        let unit = COST_PER_CYCLE * graph::rounds_per_call(candidate.estimate.is_endless);
        Some(solution.cost.saturating_sub(candidate.solution.cost) as f64 / unit as f64)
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
            if choice.children.iter().all(|&child| feasible.contains(&encoding.classes[child as usize])) {
                let is_chosen = chosen.get(&encoding.classes[number]) == Some(&encoding.alternatives[number][index]);
                let next =
                    Route { departures: route.departures + u32::from(!is_chosen), through: Some((class, index)) };
                for &child in &choice.children {
                    if is_chosen { pending.push_front((child, next)) } else { pending.push_back((child, next)) }
                }
            }
        }
    }
    routes
}
