//! A saturated e-graph as the page browses it: the values that a user would ask about, and the plans of its loops.

use super::classes::{Class, Painter};
use super::kernel::Lines;
use super::label;
use crate::authoring::{self, Contest, Explainer, Sources, Standing};
use crate::extract::Picks;
use crate::graph::{Graph, Id, Kind};
use crate::ir::{InstId, Name};
use crate::pipeline::Inspection;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::cmp::Reverse;

/// The length of the list that the user chooses from. Any other value is reached through its users.
const MAX_VALUES: usize = 2000;

#[derive(Debug, Serialize)]
pub(super) struct Picture {
    /// The page knows a class by its position here, and fetches those that it draws.
    #[serde(skip)]
    pub classes: Vec<Class>,
    pub first_page: usize,
    pub page_size: usize,
    class_count: usize,
    /// Whether some operands lie beyond the last class.
    is_partial: bool,
    /// The most telling first.
    values: Vec<Value>,
    contests: Vec<ContestView>,
}

/// An entry in the list that the user chooses from.
#[derive(Debug, Serialize)]
struct Value {
    class: usize,
    line: Option<usize>,
    text: String,
    /// Whether it belongs to an extracted vector plan, rather than to the input.
    is_planned: bool,
}

#[derive(Debug, Serialize)]
struct ContestView {
    #[serde(flatten)]
    contest: Contest,
    /// For each plan.
    classes: Vec<usize>,
}

/// What is known of one search, for both the list of values and the classes.
pub(super) struct Subject<'s> {
    pub seen: &'s Inspection<'s>,
    pub graph: &'s Graph<'s>,
    pub picks: &'s Picks,
    pub explainer: Explainer<'s, 's>,
    /// The classes that the input names.
    pub names: FxHashMap<Id, String>,
    sources: &'s Sources,
    lines: &'s Lines,
    /// The extracted statements with their operands as they first stood, before rules rewrote those.
    restated: FxHashSet<Id>,
    /// For an instruction of the input, the most telling value that an extracted plan has for it.
    copies: FxHashMap<InstId, Id>,
}

impl Picture {
    /// `room` bounds the classes. Those nearest to the values are kept.
    pub fn of(seen: &Inspection, sources: &Sources, lines: &Lines, room: usize) -> Picture {
        let (graph, nothing) = (&*seen.search.graph, Picks::default());
        let picks = seen.chosen.map_or(&nothing, |chosen| &chosen.picks);
        let names =
            authoring::values(seen).into_iter().rev().map(|value| (graph.find(value.class), value.name)).collect();
        let (explainer, restated, copies) = (Explainer::new(seen), restated(graph, picks), FxHashMap::default());
        let mut subject = Subject { seen, graph, picks, explainer, names, sources, lines, restated, copies };
        let mut listed = subject.values();
        for &class in listed.iter().rev() {
            if subject.is_planned(class) {
                subject.copies.extend(sources.inst(graph, class).map(|inst| (inst, class)));
            }
        }
        listed.truncate(MAX_VALUES.min(room));

        let mut painter = Painter::new(&subject);
        let values = listed.iter().map(|&class| subject.value(class, painter.number(class))).collect();
        let view = |mut contest: Contest| {
            contest.line = contest.line.and_then(|line| lines.in_text(line));
            ContestView { classes: contest.plans.iter().map(|plan| painter.number(plan.statement)).collect(), contest }
        };
        let contests = authoring::contests(seen, sources).into_iter().map(view).collect();
        let (classes, is_partial) = painter.paint(room);
        Picture { class_count: classes.len(), classes, first_page: 0, page_size: 0, is_partial, values, contests }
    }
}

impl Subject<'_> {
    pub fn name(&self, class: Id) -> String {
        self.names.get(&class).cloned().unwrap_or_else(|| label::class(self.graph, class))
    }

    pub fn line(&self, class: Id) -> Option<usize> {
        self.lines.in_text(self.sources.line(self.graph, self.graph.members(class)[0])?)
    }

    pub fn standing(&self, class: Id) -> Standing {
        self.explainer.standing(self.picks, class)
    }

    /// What an extracted plan computes in place of a value of the input.
    pub fn copy_of(&self, class: Id) -> Option<Id> {
        let inst = self.sources.inst(self.graph, self.graph.members(class)[0])?;
        self.copies.get(&inst).copied().filter(|_| !self.graph.function[inst].is_terminator())
    }

    /// The values of the input and of the extracted plans, the most telling first.
    fn values(&self) -> Vec<Id> {
        let graph = self.graph;
        let yours: FxHashSet<Name> = self.seen.job.options.rules.iter().map(|rule| rule.name).collect();
        let by_yours = graph.steps().iter().filter(|step| step.rule.is_some_and(|rule| yours.contains(&rule)));
        let rewritten: FxHashSet<Id> = by_yours.map(|step| graph.find(step.from)).collect();
        let interest = |class: Id| {
            let (standing, runs) = (self.standing(class), graph.region(graph.region_of(class)).frequency as u64);
            let is_live = matches!(standing, Standing::Computed(_) | Standing::InPieces(_));
            let is_hot_vector = graph.ty(class).is_vector() && runs > 1;
            let is_operation = graph.definition(class).operation().is_some();
            let is_computed = matches!(standing, Standing::Computed(_));
            (rewritten.contains(&class), is_live, is_operation, is_hot_vector, runs, is_computed, class)
        };
        let classes = (0..graph.node_count()).map(Id::from).filter(|&id| graph.find(id) == id);
        let has_operands = |&class: &Id| !graph.definition(class).children.is_empty();
        let mut values: Vec<Id> = classes.filter(has_operands).filter(|&class| self.is_listed(class)).collect();
        values.sort_by_cached_key(|&class| Reverse(interest(class)));
        values
    }

    pub fn is_listed(&self, class: Id) -> bool {
        self.is_written(class) || self.is_planned(class)
    }

    fn is_written(&self, class: Id) -> bool {
        let is_input = self.graph.origin_of(self.graph.members(class)[0]).rule.is_none();
        self.names.contains_key(&class) || (is_input && self.is_effect(class))
    }

    fn is_effect(&self, class: Id) -> bool {
        matches!(self.graph.definition(class).kind, Kind::Store(_) | Kind::Loop(_) | Kind::Effect { .. })
    }

    fn is_planned(&self, class: Id) -> bool {
        let id = self.graph.members(class)[0];
        let (origin, node) = (self.graph.origin_of(id), self.graph.node(id));
        let value = if matches!(node.kind, Kind::Store(_)) { node.children[0] } else { id };
        // A node that was not rewritten from another is its own rank.
        origin.rule.is_some()
            && origin.rank == Some(usize::from(id) as u32)
            && self.graph.ty(value).is_vector()
            && self.restated.contains(&class)
    }

    fn value(&self, class: Id, number: usize) -> Value {
        let operation = label::node(self.graph, self.graph.members(class)[0]);
        let text = if self.is_effect(class) {
            operation
        } else {
            format!("{} = {operation} {}", self.name(class), self.graph.ty(class))
        };
        Value { class: number, line: self.line(class), text, is_planned: self.is_planned(class) }
    }
}

fn restated(graph: &Graph, picks: &Picks) -> FxHashSet<Id> {
    let is_statement = |&&class: &&Id| graph.node(class).is_statement();
    let mut pending: Vec<Id> = picks.nodes.keys().filter(is_statement).copied().collect();
    let mut found = FxHashSet::default();
    while let Some(class) = pending.pop().map(|class| graph.find(class)) {
        if found.insert(class) {
            // The statements inside one that a plan replaced are not in the program.
            pending.extend(graph.definition(class).children.iter().filter(|child| !is_statement(child)));
        }
    }
    found
}
