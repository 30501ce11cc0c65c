//! The chain of rules from a value of the input to the code that computes it in the output.
//!
//! A plan restates a whole nest and keeps no link to single values, so a value in it is found by its shape.

use super::derivation::Derivation;
use super::spelling;
use crate::graph::{Graph, Id, Kind, Step};
use crate::ir::{InstId, Name};
use crate::legalize;
use crate::pipeline::Inspection;
use crate::rules::native::Native;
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
    pub(super) graph: &'e Graph<'a>,
    pub(super) derivation: Derivation,
    plans: Vec<Plan>,
    /// For each node of the input, the innermost chosen plan that replaces it.
    plan_of: FxHashMap<Id, usize>,
    /// The same for the values that the plans read, which are those of the simplest spelling.
    reader_of: FxHashMap<Id, usize>,
}

struct Plan {
    rule: Name,
    description: Name,
    /// Its vector values, by their operation.
    values: FxHashMap<&'static str, Vec<Id>>,
}

impl<'e, 'a> Explainer<'e, 'a> {
    pub fn new(seen: &'e Inspection<'a>) -> Explainer<'e, 'a> {
        let (graph, derivation) = (&seen.search.graph, Derivation::new(seen));
        let owed_plans = graph.steps().iter().enumerate().filter(|(index, step)| {
            seen.search.plans.contains_key(&step.to) && derivation.steps_from(graph, step.from).contains(index)
        });
        let (mut plans, mut plan_of, mut reader_of) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for (step, rule) in owed_plans.filter_map(|(_, step)| Some((step, step.rule?))) {
            let (statement, description) = seen.search.plans[&step.to];
            let mut values: FxHashMap<&str, Vec<Id>> = FxHashMap::default();
            for id in below(graph, step.to).into_iter().filter(|&id| graph.ty(id).is_vector()) {
                values.entry(graph.node(id).name()).or_default().push(id);
            }
            let is_inside = |&id: &Id| {
                graph.region_of_node(id) != graph.region_of_node(statement) || !derivation.is_live(graph, id)
            };
            for id in below(graph, statement).into_iter().filter(is_inside) {
                plan_of.entry(id).or_insert(plans.len());
            }
            for id in simplest_below(graph, statement).into_iter().filter(is_inside) {
                reader_of.entry(id).or_insert(plans.len());
            }
            plans.push(Plan { rule, description, values });
        }
        Explainer { graph, derivation, plans, plan_of, reader_of }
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

    /// What the chosen plan that restates a value does. A value that was simplified away has none.
    pub(super) fn plan_over(&self, class: Id) -> Option<Name> {
        self.reader_of.get(&class).map(|&index| self.plans[index].description)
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

    /// The value itself if the program computes it, or else the nearest user, if a rule rewrote that.
    pub(crate) fn nearest_needed(&self, value: Id) -> Option<Id> {
        let (graph, maker) = (self.graph, self.graph.origin_of(value).rule);
        let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([value]));
        while let Some(id) = pending.pop_front() {
            if self.derivation.is_live(graph, id) {
                let is_rewritten = !self.derivation.steps_from(graph, id).is_empty();
                return Some(id).filter(|_| id == value || is_rewritten);
            }
            let is_peer = |user: &Id| graph.origin_of(*user).rule == maker && seen.insert(*user);
            pending.extend(graph.users(id).filter(is_peer));
        }
        None
    }

    /// Lists the steps from a value, and from each node that those made.
    fn follow(&self, root: Id, explanation: &mut Explanation) {
        let (graph, mut positions) = (self.graph, FxHashMap::default());
        let (mut seen, mut pending) = (FxHashSet::default(), vec![(root, explanation.links.len())]);
        while let Some((node, depth)) = pending.pop() {
            let is_code = !matches!(graph.node(node).kind, Kind::Constant(_) | Kind::Var(_) | Kind::Seq | Kind::Mark);
            if is_code && self.derivation.is_emitted(graph, node) {
                *explanation.emitted.entry(spelling::label(graph, node)).or_default() += 1;
            }
            for &index in self.derivation.steps_from(graph, node).iter().filter(|&&index| seen.insert(index)) {
                let (step, made) = (graph.steps()[index], &self.derivation.made[index]);
                let mut below = depth;
                if node == root || !is_bookkeeping(graph, &step) {
                    let (rule, links) = (step.rule.unwrap_or_else(|| "import".into()), &mut explanation.links);
                    let key = (rule, spelling::label(graph, step.from), spelling::label(graph, step.to));
                    let position = *positions.entry(key).or_insert(links.len());
                    if position == links.len() {
                        let [from, to] = [step.from, step.to].map(|id| spelling::expression(graph, id, 1));
                        links.push(Link { rule, from, to, depth, count: 0 });
                    }
                    links[position].count += 1;
                    below = links[position].depth + 1;
                }
                pending.extend(made.iter().rev().map(|&made| (made, below)));
            }
        }
    }
}

/// Whether a step only restates a move as a lane map, or finds the piece that a map takes. Each recipe has dozens.
fn is_bookkeeping(graph: &Graph, step: &Step) -> bool {
    let is_restated = matches!(graph.node(step.to).kind, Kind::Lanes(_)) || graph.origin_of(step.to).rule != step.rule;
    let is_routine = |native: &Native| step.rule.is_some_and(|rule| rule == native.name) && native.family == "legalize";
    is_restated
        && graph.bits_of(graph.node(step.from)).is_some()
        && legalize::native_rules().into_iter().any(is_routine)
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
            (true, false, _) => writeln!(f, "  in the output: no instruction of its own"),
            (false, true, _) => writeln!(f, "  no rule changed it"),
            (false, false, _) => writeln!(f, "  in the output: {}", emitted.join(", ")),
        }
    }
}

/// The classes under a root, with each value in its simplest spelling.
fn simplest_below(graph: &Graph, root: Id) -> FxHashSet<Id> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![root]);
    while let Some(class) = pending.pop() {
        if found.insert(class) {
            pending.extend(&graph.node(graph.simplest(class)).children);
        }
    }
    found
}
