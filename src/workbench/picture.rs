//! The part of a saturated e-graph that the page can browse.
//!
//! It is found breadth first from the values that a user would ask about and from the extracted program, so a graph
//! too large to send keeps what is nearest to those.

use super::label;
use crate::authoring;
use crate::extract::Picks;
use crate::graph::{Graph, Id, Kind};
use crate::ir::Name;
use crate::pipeline::Inspection;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

/// The classes kept of one function, and of a whole module.
const MAX_CLASSES: usize = 4000;
const MAX_MODULE_CLASSES: usize = 100_000;
/// The nodes, and the refinements, kept of one class beside the extracted one.
const MAX_ALTERNATIVES: usize = 32;

#[derive(Debug, Serialize)]
pub(super) struct Picture {
    classes: BTreeMap<usize, Class>,
    values: Vec<Value>,
    /// The class to show first.
    start: Option<usize>,
    is_partial: bool,
}

#[derive(Debug, Serialize)]
struct Class {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    /// A constant or a variable, which its name describes in full.
    is_leaf: bool,
    /// The node that was extracted for it: one of its own, or of a refinement.
    pick: Option<usize>,
    nodes: Vec<Node>,
    refinements: Vec<Refinement>,
}

#[derive(Debug, Serialize)]
struct Node {
    id: usize,
    label: String,
    children: Vec<usize>,
    rule: Option<Name>,
    price: String,
    is_legal: bool,
    is_extracted: bool,
}

#[derive(Debug, Serialize)]
struct Refinement {
    to: usize,
    rule: Option<Name>,
}

/// An entry in the list that the user chooses from.
#[derive(Debug, Serialize)]
struct Value {
    class: usize,
    line: usize,
    text: String,
    /// Whether it belongs to an extracted vector plan, rather than to the input.
    is_planned: bool,
}

struct Painter<'p> {
    graph: &'p Graph<'p>,
    picks: &'p Picks,
    /// The simplified nodes that an extracted plan restates on vectors.
    planned: FxHashSet<Id>,
    /// The classes that the input names.
    names: FxHashMap<Id, String>,
    /// The rule behind each refinement.
    rules: FxHashMap<(Id, Id), Name>,
    is_partial: bool,
}

impl Picture {
    pub fn of(seen: &Inspection) -> Picture {
        let (graph, nothing) = (&seen.search.graph, Picks::default());
        let rules = graph.rules_by_edge();
        let picks = seen.chosen.map_or(&nothing, |chosen| &chosen.picks);
        let names =
            authoring::values(seen).into_iter().rev().map(|value| (graph.find(value.class), value.name)).collect();
        let steps = seen.chosen.into_iter().flat_map(|chosen| seen.search.planned_steps(chosen));
        let planned = steps.map(|step| graph.simplest(step.to)).collect();
        let mut painter = Painter { graph, picks, planned, names, rules, is_partial: false };

        let room = (MAX_MODULE_CLASSES / graph.module.functions.len()).clamp(1, MAX_CLASSES);
        let mut values = painter.values(&seen.job.options.rules.iter().map(|rule| rule.name).collect());
        let start = values.first().map(|value| value.class);
        painter.is_partial = values.len() > room.div_ceil(4);
        values.truncate(room.div_ceil(4));
        let classes = painter.classes_near(&values, room);
        values.sort_by_key(|value| (value.is_planned, value.line, value.class));
        Picture { classes, values, start, is_partial: painter.is_partial }
    }
}

impl Painter<'_> {
    /// The values of the input and of the extracted plans, the most telling first.
    fn values(&self, yours: &FxHashSet<Name>) -> Vec<Value> {
        let graph = self.graph;
        let by_yours = graph.steps().iter().filter(|step| step.rule.is_some_and(|rule| yours.contains(&rule)));
        let rewritten: FxHashSet<Id> = by_yours.map(|step| graph.find(step.from)).collect();
        let restated = self.restated();
        let interest = |class: Id| {
            let (is_live, runs) = (restated.contains(&class), graph.region(graph.region_of(class)).frequency as u64);
            let is_operation = graph.definition(class).operation().is_some();
            (rewritten.contains(&class), is_live, is_operation, graph.ty(class).is_vector() && runs > 1, runs, class)
        };
        let classes = (0..graph.node_count()).map(Id::from).filter(|&id| graph.find(id) == id);
        let mut values: Vec<Value> = classes.filter_map(|class| self.value(class, &restated)).collect();
        values.sort_by_cached_key(|value| Reverse(interest(value.class.into())));
        values
    }

    /// The extracted statements with their operands as they first stood, before rules rewrote those.
    fn restated(&self) -> FxHashSet<Id> {
        let graph = self.graph;
        let is_statement = |&&class: &&Id| graph.node(class).is_statement();
        let mut pending: Vec<Id> = self.picks.nodes.keys().filter(is_statement).copied().collect();
        let mut found = FxHashSet::default();
        while let Some(class) = pending.pop().map(|class| graph.find(class)) {
            if found.insert(class) {
                // The statements inside one that a plan replaced are not in the program.
                pending.extend(graph.definition(class).children.iter().filter(|child| !is_statement(child)));
            }
        }
        found
    }

    fn value(&self, class: Id, restated: &FxHashSet<Id>) -> Option<Value> {
        let (graph, id) = (self.graph, self.graph.members(class)[0]);
        let (origin, node) = (graph.origin_of(id), graph.node(id));
        let is_effect = matches!(node.kind, Kind::Store(_) | Kind::Loop(_) | Kind::Effect { .. });
        let is_written = self.names.contains_key(&class) || (origin.rule.is_none() && is_effect);
        // A node that was not rewritten from another is its own rank.
        let is_planned = origin.rule.is_some()
            && origin.rank == Some(usize::from(id) as u32)
            && node.ty.is_vector()
            && restated.contains(&class);
        if node.children.is_empty() || !(is_written || is_planned) {
            return None;
        }
        let operation = label::node(graph, id);
        let text = if is_effect { operation } else { format!("{} = {operation} {}", self.name(class), node.ty) };
        let line = graph.module.source.line_of(graph.function[origin.inst?].span?);
        Some(Value { class: class.into(), line, text, is_planned })
    }

    fn name(&self, class: Id) -> String {
        self.names.get(&class).cloned().unwrap_or_else(|| label::class(self.graph, class))
    }

    fn classes_near(&mut self, values: &[Value], room: usize) -> BTreeMap<usize, Class> {
        let mut extracted: Vec<usize> = self.picks.nodes.keys().map(|&class| class.into()).collect();
        extracted.sort_unstable();
        let mut pending: VecDeque<usize> = values.iter().map(|value| value.class).chain(extracted).collect();
        let mut classes = BTreeMap::new();
        while let Some(number) = pending.pop_front() {
            if classes.contains_key(&number) {
                continue;
            }
            if classes.len() == room {
                self.is_partial = true;
                break;
            }
            let class = self.class(number.into());
            // A refinement is drawn in the same box, so it is nearer than any operand.
            class.refinements.iter().for_each(|refinement| pending.push_front(refinement.to));
            pending.extend(class.nodes.iter().flat_map(|node| &node.children));
            classes.insert(number, class);
        }
        classes
    }

    fn class(&mut self, class: Id) -> Class {
        let (graph, picks) = (self.graph, self.picks);
        let pick = picks.nodes.get(&class).copied();
        let members = graph.members(class).iter().enumerate();
        let members = members.filter(|&(index, &id)| index < MAX_ALTERNATIVES || Some(id) == pick);
        let refinements = graph.refinements(class).enumerate();
        let refinements = refinements.filter(|(index, to)| *index < MAX_ALTERNATIVES || picks.nodes.contains_key(to));
        let refinement =
            |(_, to): (usize, Id)| Refinement { to: to.into(), rule: self.rules.get(&(class, to)).copied() };
        let painted = Class {
            name: self.name(class),
            ty: if graph.node(class).is_statement() { "statement".to_owned() } else { graph.ty(class).to_string() },
            is_leaf: graph.definition(class).children.is_empty(),
            pick: pick.map(usize::from),
            nodes: members.map(|(_, &id)| self.node(id)).collect(),
            refinements: refinements.map(refinement).collect(),
        };
        self.is_partial |= graph.members(class).len().max(graph.refinements(class).count()) > MAX_ALTERNATIVES;
        painted
    }

    fn node(&self, id: Id) -> Node {
        let graph = self.graph;
        Node {
            id: id.into(),
            label: label::node(graph, id),
            children: graph.node(id).children.iter().map(|&child| graph.find(child).into()).collect(),
            rule: graph.origin_of(id).rule,
            price: label::price(graph, id),
            is_legal: graph.pricing().price(id).is_ok(),
            is_extracted: self.picks.operands.contains_key(&id) || self.planned.contains(&id),
        }
    }
}
