//! The chain of rules from a value of the input to the code that computes it in the output.
//!
//! The chain is read off the chosen program: each class in it either keeps a node or takes a step that the graph
//! recorded. A plan restates a whole nest and keeps no link to single values, so a value in it is found by its shape.

use super::{loss, spelling};
use crate::extract::Alternative;
use crate::graph::{Graph, Id, Kind, Step};
use crate::ir::{InstId, Name};
use crate::pipeline::Inspection;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;

/// How many levels of operands tell a plan's copy of a value from others with the same operation.
const SHAPE_DEPTH: u32 = 4;

/// A value that an instruction of the input computes.
#[derive(Clone, Debug)]
pub struct Value {
    /// As the input spells it, with its `%`.
    pub name: String,
    pub line: usize,
    pub class: Id,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// The plan that replaced the value's nest, if one did.
    pub plan: Option<Name>,
    /// If no code computes the value itself, the user whose rewrite took it in. The links are then that user's.
    pub absorbed_by: Option<String>,
    pub links: Vec<Link>,
    /// The operations that the chain ends in, counted. It is empty if the output does not need the value.
    pub emitted: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub rule: Name,
    pub from: String,
    pub to: String,
    /// How many links lead up to this one.
    pub depth: usize,
    /// How often the chain takes this step, for the pieces of a vector or the terms of a recipe.
    pub count: usize,
}

/// The input's values, in order. One that import folds, forwards or finds twice has no entry of its own.
pub fn values(seen: &Inspection) -> Vec<Value> {
    let graph = &seen.search.graph;
    let nodes = (0..graph.node_count()).map(Id::from);
    let classes: BTreeMap<InstId, Id> = nodes.filter_map(|id| Some((spelling::input_value(graph, id)?, id))).collect();
    let value = |(inst, class): (InstId, Id)| {
        let line = graph.module.source.line_of(graph.function[inst].span?);
        Some(Value { name: spelling::value_name(graph, inst)?.to_owned(), line, class })
    };
    classes.into_iter().filter_map(value).collect()
}

/// How the best program of the e-graph computes a value. [`Explainer`] is cheaper for many values.
pub fn explain(seen: &Inspection, class: Id) -> Explanation {
    Explainer::new(seen).explain(class)
}

pub struct Explainer<'e, 'a> {
    graph: &'e Graph<'a>,
    chosen: FxHashMap<Id, Alternative>,
    /// The steps from each class, in order.
    steps: FxHashMap<Id, Vec<Step>>,
    plans: Vec<Plan>,
    /// For each node of the input, the innermost chosen plan that replaces it.
    plan_of: FxHashMap<Id, usize>,
}

struct Plan {
    rule: Name,
    description: Name,
    /// Its vector values, by their operation.
    values: FxHashMap<&'static str, Vec<Id>>,
}

impl<'e, 'a> Explainer<'e, 'a> {
    pub fn new(seen: &'e Inspection<'a>) -> Explainer<'e, 'a> {
        let (graph, chosen) = (&seen.search.graph, loss::chosen(seen));
        let mut steps: FxHashMap<Id, Vec<Step>> = FxHashMap::default();
        graph.steps().iter().for_each(|step| steps.entry(graph.find(step.from)).or_default().push(*step));
        let is_taken_plan = |step: &&Step| {
            seen.search.plans.contains_key(&step.to)
                && chosen.get(&graph.find(step.from)).is_some_and(|&alternative| loss::takes(graph, step, alternative))
        };
        let (mut plans, mut plan_of) = (Vec::new(), FxHashMap::default());
        for (step, rule) in graph.steps().iter().filter(is_taken_plan).filter_map(|step| Some((step, step.rule?))) {
            let (statement, description) = seen.search.plans[&step.to];
            let mut values: FxHashMap<&str, Vec<Id>> = FxHashMap::default();
            for id in below(graph, step.to).into_iter().filter(|&id| graph.ty(id).is_vector()) {
                values.entry(graph.node(id).name()).or_default().push(id);
            }
            let is_inside = |&id: &Id| {
                graph.region_of_node(id) != graph.region_of_node(statement) || !chosen.contains_key(&graph.find(id))
            };
            for id in below(graph, statement).into_iter().filter(is_inside) {
                plan_of.entry(id).or_insert(plans.len());
            }
            plans.push(Plan { rule, description, values });
        }
        Explainer { graph, chosen, steps, plans, plan_of }
    }

    pub fn explain(&self, class: Id) -> Explanation {
        let (graph, mut explanation) = (self.graph, Explanation::default());
        let mut start = class;
        if let Some(plan) = self.plan_of.get(&class).map(|&index| &self.plans[index]) {
            explanation.plan = Some(plan.description);
            let Some(copy) = self.copy_in(plan, class) else { return explanation };
            let (from, to) = (spelling::expression(graph, class, 1), spelling::label(graph, copy));
            explanation.links.push(Link { rule: plan.rule, from, to, depth: 0, count: 1 });
            start = copy;
        }
        if let Some(root) = self.nearest_needed(start) {
            explanation.absorbed_by = (root != start).then(|| spelling::expression(graph, root, 1));
            self.follow(root, &mut explanation);
        }
        explanation
    }

    fn alternative(&self, class: Id) -> Option<Alternative> {
        let folded =
            || self.graph.constant_class(class).map(|constant| Alternative::Refinement(self.graph.find(constant)));
        loss::bridge(self.graph, &self.chosen, class, loss::BRIDGE_DEPTH).or_else(folded)
    }

    fn step(&self, class: Id, alternative: Alternative) -> Option<&Step> {
        self.steps.get(&self.graph.find(class))?.iter().find(|step| loss::takes(self.graph, step, alternative))
    }

    /// The plan's vector that is most like a value, in its hottest region.
    fn copy_in(&self, plan: &Plan, value: Id) -> Option<Id> {
        let graph = self.graph;
        let copies = plan.values.get(graph.node(value).name())?.iter().copied();
        let copies = copies.filter(|&copy| graph.ty(copy).element == graph.ty(value).element);
        copies.max_by_key(|&copy| {
            let frequency = graph.region(graph.region_of_node(copy)).frequency as u64;
            (likeness(graph, value, copy, SHAPE_DEPTH), frequency, std::cmp::Reverse(copy))
        })
    }

    /// The value itself if the program computes it, or else the nearest user that it does compute.
    fn nearest_needed(&self, value: Id) -> Option<Id> {
        let (graph, maker) = (self.graph, self.graph.origin_of(value).rule);
        let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([value]));
        while let Some(id) = pending.pop_front() {
            if let Some(alternative) = self.alternative(id) {
                return Some(id).filter(|&id| !graph.node(id).is_statement() || self.step(id, alternative).is_some());
            }
            let is_peer = |user: &Id| graph.origin_of(*user).rule == maker && seen.insert(*user);
            pending.extend(graph.users(id).filter(is_peer));
        }
        None
    }

    /// Walks the program down from a value, as far as the values that were there before it was rewritten.
    fn follow(&self, root: Id, explanation: &mut Explanation) {
        let (graph, maker) = (self.graph, self.graph.origin_of(root).rule);
        let mut positions: FxHashMap<(Name, String, String), usize> = FxHashMap::default();
        let (mut seen, mut pending) = (FxHashSet::default(), vec![(graph.find(root), explanation.links.len())]);
        while let Some((class, mut depth)) = pending.pop() {
            let Some(alternative) = self.alternative(class).filter(|_| seen.insert(class)) else { continue };
            if let Some((step, rule)) = self.step(class, alternative).and_then(|step| Some((step, step.rule?))) {
                let key = (rule, spelling::label(graph, step.from), spelling::label(graph, step.to));
                let position = *positions.entry(key).or_insert(explanation.links.len());
                if position == explanation.links.len() {
                    let [from, to] = [step.from, step.to].map(|id| spelling::expression(graph, id, 1));
                    explanation.links.push(Link { rule, from, to, depth, count: 0 });
                }
                explanation.links[position].count += 1;
                depth += 1;
            }
            let nodes = match alternative {
                Alternative::Refinement(next) => {
                    // An older class is another value, with a chain of its own.
                    pending.extend((next > root).then_some((next, depth)));
                    continue;
                }
                Alternative::Node(node) => vec![node],
                Alternative::Fused { outer, inner } => vec![outer, inner],
            };
            for node in nodes {
                let is_code =
                    !matches!(graph.node(node).kind, Kind::Constant(_) | Kind::Var(_) | Kind::Seq | Kind::Mark);
                if is_code && self.chosen.contains_key(&class) {
                    *explanation.emitted.entry(spelling::label(graph, node)).or_default() += 1;
                }
                let is_new =
                    |&child: &Id| child > root && graph.origin_of(child).rule.is_some_and(|rule| Some(rule) != maker);
                let children = graph.node(node).children.iter().rev().copied().filter(is_new);
                pending.extend(children.map(|child| (graph.find(child), depth)));
            }
        }
    }
}

/// A node and all that it is built from.
fn below(graph: &Graph, top: Id) -> FxHashSet<Id> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![top]);
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(&graph.node(id).children);
        }
    }
    found
}

/// How many nodes of two expressions agree, lane counts aside.
fn likeness(graph: &Graph, a: Id, b: Id, depth: u32) -> u32 {
    let (a, b) = (graph.node(a), graph.node(b));
    let agree = match (&a.kind, &b.kind) {
        (Kind::Constant(a), Kind::Constant(b)) => a.as_splat() == b.as_splat(),
        _ => a.name() == b.name(),
    };
    let operands = a.children.iter().zip(&b.children).take(3).filter(|_| agree && depth > 0);
    u32::from(agree) + operands.map(|(&a, &b)| likeness(graph, a, b, depth - 1)).sum::<u32>()
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Deeper links line up, so that a long recipe stays on the screen.
        const MAX_INDENT: usize = 8;
        let times = |count: usize| if count > 1 { format!("{count} x ") } else { String::new() };
        self.plan.iter().try_for_each(|plan| writeln!(f, "  its nest is {plan}"))?;
        self.absorbed_by.iter().try_for_each(|user| writeln!(f, "  it is computed as part of {user}"))?;
        for Link { rule, from, to, depth, count } in &self.links {
            writeln!(f, "  {}{}{rule}: {from} => {to}", "  ".repeat(MAX_INDENT.min(*depth)), times(*count))?;
        }
        let emitted: Vec<String> = self.emitted.iter().map(|(name, &count)| times(count) + name).collect();
        match (emitted.is_empty(), self.links.is_empty(), self.plan) {
            (true, true, Some(_)) => writeln!(f, "  the plan has no vector of its own for it"),
            (true, true, None) => writeln!(f, "  the output does not compute it"),
            (true, false, _) => writeln!(f, "  in the output: no instruction"),
            (false, true, _) => writeln!(f, "  no rule changed it"),
            (false, false, _) => writeln!(f, "  in the output: {}", emitted.join(", ")),
        }
    }
}
