//! The classes of an e-graph, each with what the page needs to draw it without fetching its operands.
//!
//! They are numbered breadth first, so the first few pages hold most of what is looked at.

use super::label;
use super::picture::Subject;
use crate::authoring::{Standing, Totals};
use crate::graph::Id;
use crate::ir::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::collections::BTreeMap;

/// The users that a class lists. A pointer or an index can have thousands.
const MAX_USERS: usize = 12;

#[derive(Debug, Serialize)]
pub(super) struct Class {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    line: Option<usize>,
    outcome: Outcome,
    /// By node, the function's objective if that computed the class. The nodes of its refinements are among them.
    totals: BTreeMap<usize, f64>,
    nodes: Vec<Node>,
    refinements: Vec<Refinement>,
    users: Vec<User>,
}

/// What the chosen program makes of a class. A `winner` is one of its own nodes, or one of a refinement.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Outcome {
    Computed { winner: usize },
    Pieces { winner: usize },
    Replaced { winner: usize, plan: Name, copy: Option<Link> },
    Absorbed { user: Link },
    Unneeded,
}

#[derive(Debug, Serialize)]
struct Node {
    id: usize,
    label: String,
    operands: Vec<Link>,
    rule: Option<Name>,
    price: String,
    is_legal: bool,
}

#[derive(Debug, Serialize)]
struct Link {
    name: String,
    /// `None` for a constant or a variable, which its name describes in full.
    class: Option<usize>,
}

#[derive(Debug, Serialize)]
struct Refinement {
    to: usize,
    rule: Option<Name>,
}

#[derive(Debug, Serialize)]
struct User {
    class: usize,
    text: String,
    is_extracted: bool,
}

pub(super) struct Painter<'p> {
    subject: &'p Subject<'p>,
    totals: Option<Totals<'p>>,
    /// The rule behind each refinement.
    rules: FxHashMap<(Id, Id), Name>,
    feasible: FxHashSet<Id>,
    /// The classes by their numbers, and the other way round.
    order: Vec<Id>,
    numbers: FxHashMap<Id, usize>,
}

impl<'p> Painter<'p> {
    pub fn new(subject: &'p Subject<'p>) -> Painter<'p> {
        Painter {
            subject,
            totals: Totals::new(subject.seen),
            rules: subject.graph.rules_by_edge(),
            feasible: subject.seen.search.encoding.feasible(),
            order: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// A class that has a number will be painted in its turn.
    pub fn number(&mut self, class: Id) -> usize {
        let class = self.subject.graph.find(class);
        *self.numbers.entry(class).or_insert_with(|| {
            self.order.push(class);
            self.order.len() - 1
        })
    }

    /// All that can be reached from the classes with numbers, and whether `room` left some out.
    pub fn paint(mut self, room: usize) -> (Vec<Class>, bool) {
        let mut classes = Vec::new();
        while let Some(&class) = self.order.get(classes.len()).filter(|_| classes.len() < room) {
            classes.push(self.class(class));
        }
        for (painted, &class) in classes.iter_mut().zip(&self.order) {
            painted.users = self.users(class);
        }
        let is_partial = classes.len() < self.order.len();
        (classes, is_partial)
    }

    fn class(&mut self, class: Id) -> Class {
        let (subject, graph) = (self.subject, self.subject.graph);
        let refinements = graph.refinements(class).filter(|&to| to != class);
        Class {
            name: subject.name(class),
            ty: if graph.node(class).is_statement() { "statement".to_owned() } else { graph.ty(class).to_string() },
            line: subject.line(class),
            outcome: self.outcome(class),
            totals: self.totals.as_mut().map(|totals| totals.by_node(class)).unwrap_or_default(),
            refinements: refinements
                .map(|to| Refinement { to: self.number(to), rule: self.rules.get(&(class, to)).copied() })
                .collect(),
            nodes: graph.members(class).iter().map(|&id| self.node(id)).collect(),
            users: Vec::new(),
        }
    }

    fn outcome(&mut self, class: Id) -> Outcome {
        let subject = self.subject;
        match subject.standing(class) {
            Standing::Computed(node) => Outcome::Computed { winner: node.into() },
            Standing::InPieces(node) => Outcome::Pieces { winner: node.into() },
            Standing::Replaced { plan, form } => Outcome::Replaced {
                winner: form.into(),
                plan,
                copy: subject.copy_of(class).map(|copy| self.link(copy)),
            },
            // The search for a user is too slow to make for each of the alternatives that lost.
            Standing::Unneeded if subject.is_listed(class) => match subject.explainer.absorber(class) {
                Some(user) => Outcome::Absorbed { user: self.link(user) },
                None => Outcome::Unneeded,
            },
            Standing::Unneeded => Outcome::Unneeded,
        }
    }

    fn node(&mut self, id: Id) -> Node {
        let (search, graph) = (&self.subject.seen.search, self.subject.graph);
        let is_stuck = |&child: &Id| {
            let is_judged = graph.constant(child).is_none() && search.encoding.number_of(graph, child).is_some();
            is_judged && !self.feasible.contains(&graph.find(child))
        };
        let has_legal_operation = graph.pricing().price(id).is_ok();
        let waits_for_operand = has_legal_operation && graph.node(id).children.iter().any(is_stuck);
        Node {
            id: id.into(),
            label: label::node(graph, id),
            operands: graph.node(id).children.iter().map(|&child| self.link(child)).collect(),
            rule: graph.origin_of(id).rule,
            price: match search.plans.get(&id) {
                _ if waits_for_operand => "an operand has no legal form".to_owned(),
                Some((_, description)) => description.to_string(),
                None => label::price(graph, id),
            },
            is_legal: has_legal_operation && !waits_for_operand,
        }
    }

    fn link(&mut self, class: Id) -> Link {
        let class = self.subject.graph.find(class);
        let is_leaf = self.subject.graph.definition(class).children.is_empty();
        Link { name: self.subject.name(class), class: (!is_leaf).then(|| self.number(class)) }
    }

    /// Those of the chosen program first.
    fn users(&self, class: Id) -> Vec<User> {
        let (subject, graph) = (self.subject, self.subject.graph);
        let by_node = graph.users(class).map(|node| (graph.find(node), Some(node)));
        let refined = graph.refined_classes(class).filter(|&user| user != class).map(|user| (user, None));
        let is_extracted = |&(user, node): &(Id, Option<Id>)| match node {
            Some(node) => subject.picks.operands.contains_key(&node),
            None => subject.picks.nodes.get(&user).is_some_and(|pick| subject.picks.nodes.get(&class) == Some(pick)),
        };
        let mut users: Vec<_> = refined.chain(by_node).filter(|(user, _)| self.numbers.contains_key(user)).collect();
        users.sort_by_key(|user| (!is_extracted(user), user.0));
        users.dedup_by_key(|(user, _)| *user);
        let describe = |&(user, node): &(Id, Option<Id>)| User {
            class: self.numbers[&user],
            text: match node {
                Some(node) => format!("{} = {}", subject.name(user), label::node(graph, node)),
                None => format!("in place of {}", subject.name(user)),
            },
            is_extracted: is_extracted(&(user, node)),
        };
        users.iter().take(MAX_USERS).map(describe).collect()
    }
}
