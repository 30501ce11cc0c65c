//! The alternatives that are still in the running.
//!
//! Every live choice can be derived without a cycle, and every class that has one is reachable from the root, an
//! extra class whose only choice needs all of the problem's roots.

use crate::extract::{Choice, ClassId, MAX_RESOURCES, Problem, Selection};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;

/// An index into [`Graph::nodes`].
pub type ChoiceId = u32;

/// For each class, the choice that derives it from classes derived before it.
pub type Derivation = Vec<Option<ChoiceId>>;

/// Larger classes are not searched for dominated choices, which is quadratic.
const MAX_COMPARED: usize = 64;
/// How far to look for proof that a choice leads back to its own class.
const CYCLE_DEPTH: u32 = 3;

pub struct Node {
    pub class: ClassId,
    /// Its place among the class's alternatives in the problem.
    pub index: u32,
    /// Sorted, without repeats.
    pub children: SmallVec<[ClassId; 4]>,
    pub region: u32,
    /// Empty in a region that weighs nothing.
    pub uses: SmallVec<[(u8, u32); 2]>,
    pub additive: u64,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    pub root: ClassId,
    /// By class: its live choices.
    pub choices: Vec<SmallVec<[ChoiceId; 4]>>,
    /// By class: the live choices that need it.
    pub users: Vec<SmallVec<[ChoiceId; 4]>>,
    /// The classes that have live choices. Each can be derived from those before it.
    pub order: Vec<ClassId>,
    /// By class: its place in `order`.
    pub rank: Vec<u32>,
    /// The derivation that `order` follows.
    pub first: Derivation,
}

impl Node {
    pub fn loads(&self) -> [u64; MAX_RESOURCES] {
        let mut loads = [0; MAX_RESOURCES];
        self.uses.iter().for_each(|&(resource, units)| loads[resource as usize] += u64::from(units));
        loads
    }

    /// Whether it can stand in for `other` in any selection, at no greater cost.
    fn dominates(&self, other: &Node) -> bool {
        self.additive <= other.additive
            && self.children.iter().all(|child| other.children.contains(child))
            && (self.uses.is_empty()
                || (self.region == other.region && self.loads().iter().zip(other.loads()).all(|(&a, b)| a <= b)))
    }
}

fn needing(children: &[ClassId]) -> Choice {
    Choice { children: children.into(), ..Choice::default() }
}

impl Graph {
    pub fn new(problem: &Problem) -> Graph {
        // A loop that shares its class with plans gets a class for its children, which can then be its region's gate.
        let mut extra: Vec<Vec<Choice>> = vec![vec![needing(&problem.roots)]];
        let mut stand_ins = FxHashMap::default();
        for &rival in problem.rivals.iter().filter(|&&rival| problem.classes[rival as usize].len() > 1) {
            for (index, choice) in
                (0..).zip(&problem.classes[rival as usize]).filter(|(_, each)| each.children.len() > 1)
            {
                stand_ins.insert((rival, index), (problem.classes.len() + extra.len()) as ClassId);
                extra.push(vec![needing(&choice.children)]);
            }
        }
        let count = problem.classes.len() + extra.len();
        let mut graph = Graph {
            nodes: Vec::new(),
            root: problem.classes.len() as ClassId,
            choices: vec![SmallVec::new(); count],
            users: vec![SmallVec::new(); count],
            order: (0..count as ClassId).collect(),
            rank: vec![0; count],
            first: Vec::new(),
        };
        for (class, alternatives) in (0..).zip(problem.classes.iter().chain(&extra)) {
            for (index, choice) in (0..).zip(alternatives) {
                let stand_in = stand_ins.get(&(class, index));
                let mut children = stand_in.map_or_else(|| choice.children.clone(), |&class| smallvec![class]);
                children.sort_unstable();
                children.dedup();
                let counts = |&(_, units): &(u8, u32)| units > 0 && problem.weights[choice.region as usize] > 0;
                let uses = choice.uses.iter().copied().filter(counts).collect();
                graph.choices[class as usize].push(graph.nodes.len() as ChoiceId);
                graph.nodes.push(Node {
                    class,
                    index,
                    children,
                    region: choice.region,
                    uses,
                    additive: choice.additive,
                });
            }
        }
        if graph.drop_choices(&[]) {
            let pointless: Vec<_> = graph.live_choices().filter(|&id| graph.is_pointless(id)).collect();
            graph.drop_choices(&pointless);
        }
        graph
    }

    pub fn node(&self, id: ChoiceId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn live_choices(&self) -> impl Iterator<Item = ChoiceId> {
        self.order.iter().flat_map(|&class| &self.choices[class as usize]).copied()
    }

    pub fn size(&self) -> usize {
        self.live_choices().count()
    }

    /// Whether a choice is dominated by another, or can only be part of a cycle.
    fn is_pointless(&self, id: ChoiceId) -> bool {
        let node = self.node(id);
        let rivals = &self.choices[node.class as usize];
        let is_beaten = |&other: &ChoiceId| {
            other != id && self.node(other).dominates(node) && (other < id || !node.dominates(self.node(other)))
        };
        (rivals.len() <= MAX_COMPARED && rivals.iter().any(is_beaten)) || self.needs(id, node.class, CYCLE_DEPTH)
    }

    /// Whether every derivation of a choice visibly goes through `class`.
    fn needs(&self, id: ChoiceId, class: ClassId, depth: u32) -> bool {
        const MAX_WIDTH: usize = 6;
        let children = &self.node(id).children;
        let always = |&child: &ClassId| {
            let choices = &self.choices[child as usize];
            self.rank[child as usize] > self.rank[class as usize]
                && choices.len() <= MAX_WIDTH
                && choices.iter().all(|&choice| self.needs(choice, class, depth - 1))
        };
        children.binary_search(&class).is_ok() || (depth > 0 && children.iter().take(MAX_WIDTH).any(always))
    }

    /// Drops some choices and all that depends on them. Returns whether the root can still be derived.
    pub fn drop_choices(&mut self, dropped: &[ChoiceId]) -> bool {
        let mut is_dropped = vec![false; self.nodes.len()];
        dropped.iter().for_each(|&id| is_dropped[id as usize] = true);
        self.list_users();
        let (derivation, mut order) = self.derive_in_order(|id| !is_dropped[id as usize], |_| false);
        let is_useful = self.reach(&derivation, |id| !is_dropped[id as usize]);
        self.order.iter().for_each(|&class| self.choices[class as usize].retain(|id| is_useful[*id as usize]));
        order.retain(|&class| !self.choices[class as usize].is_empty());
        (0..).zip(&order).for_each(|(rank, &class)| self.rank[class as usize] = rank);
        self.order = order;
        self.list_users();
        self.first = derivation;
        self.first[self.root as usize].is_some()
    }

    /// By choice: whether it is allowed, can be derived, and is reached from the root through such choices.
    fn reach(&self, derivation: &Derivation, is_allowed: impl Fn(ChoiceId) -> bool) -> Vec<bool> {
        let (mut is_reached, mut is_useful) = (vec![false; self.choices.len()], vec![false; self.nodes.len()]);
        let mut pending = vec![self.root];
        while let Some(class) = pending.pop() {
            if !std::mem::replace(&mut is_reached[class as usize], true) {
                for &id in &self.choices[class as usize] {
                    let children = &self.node(id).children;
                    if is_allowed(id) && children.iter().all(|&child| derivation[child as usize].is_some()) {
                        is_useful[id as usize] = true;
                        pending.extend(children);
                    }
                }
            }
        }
        is_useful
    }

    fn list_users(&mut self) {
        self.users.iter_mut().for_each(SmallVec::clear);
        for &id in self.order.iter().flat_map(|&class| &self.choices[class as usize]) {
            self.nodes[id as usize].children.iter().for_each(|&child| self.users[child as usize].push(id));
        }
    }

    /// Derives every class that the allowed choices can.
    pub fn derive(&self, is_allowed: impl Fn(ChoiceId) -> bool) -> Derivation {
        self.mend(is_allowed, |_| false)
    }

    /// Like [`Graph::derive`], but takes a spare choice wherever the preferred ones are stuck.
    pub fn mend(&self, is_preferred: impl Fn(ChoiceId) -> bool, is_spare: impl Fn(ChoiceId) -> bool) -> Derivation {
        self.derive_in_order(is_preferred, is_spare).0
    }

    fn derive_in_order(
        &self,
        is_preferred: impl Fn(ChoiceId) -> bool,
        is_spare: impl Fn(ChoiceId) -> bool,
    ) -> (Derivation, Vec<ClassId>) {
        let mut missing = vec![0; self.nodes.len()];
        let (mut ready, mut spares) = (VecDeque::new(), VecDeque::new());
        for id in self.live_choices() {
            missing[id as usize] = self.node(id).children.len() as u32;
            ready.extend((missing[id as usize] == 0).then_some(id));
        }
        let (mut derivation, mut order) = (vec![None; self.choices.len()], Vec::new());
        while let Some((id, is_last_resort)) =
            ready.pop_front().zip(Some(false)).or_else(|| spares.pop_front().zip(Some(true)))
        {
            let class = self.node(id).class;
            if derivation[class as usize].is_some() {
                continue;
            }
            if !is_last_resort && !is_preferred(id) {
                spares.extend(is_spare(id).then_some(id));
                continue;
            }
            derivation[class as usize] = Some(id);
            order.push(class);
            for &user in &self.users[class as usize] {
                missing[user as usize] -= 1;
                ready.extend((missing[user as usize] == 0).then_some(user));
            }
        }
        (derivation, order)
    }

    /// The choices of a derivation that `goal` needs. Classes that it does not derive are left out.
    pub fn needed(&self, derivation: impl Fn(ClassId) -> Option<ChoiceId>, goal: ClassId) -> Vec<ChoiceId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut needed, mut pending) = (Vec::new(), vec![goal]);
        while let Some(class) = pending.pop() {
            if let Some(id) = derivation(class).filter(|_| seen.insert(class)) {
                needed.push(id);
                pending.extend(&self.node(id).children);
            }
        }
        needed
    }

    pub fn selection(&self, derivation: &Derivation) -> Option<Selection> {
        let (classes, extra) = derivation.split_at(self.root as usize);
        extra[0].map(|_| classes.iter().map(|id| id.map(|id| self.node(id).index)).collect())
    }

    /// For each live class, the nearest class through which every path from the root to it passes.
    pub fn dominators(&self) -> Dominators {
        let mut number = vec![u32::MAX; self.choices.len()];
        let mut postorder = Vec::new();
        let mut is_seen = vec![false; self.choices.len()];
        let mut pending = vec![(self.root, false)];
        while let Some((class, is_leaving)) = pending.pop() {
            if is_leaving {
                number[class as usize] = postorder.len() as u32;
                postorder.push(class);
            } else if !std::mem::replace(&mut is_seen[class as usize], true) {
                pending.push((class, true));
                let children = self.choices[class as usize].iter().flat_map(|&id| &self.node(id).children);
                pending.extend(children.filter(|&&child| !is_seen[child as usize]).map(|&child| (child, false)));
            }
        }
        let mut tree = Dominators { parent: vec![None; self.choices.len()], number };
        tree.parent[self.root as usize] = Some(self.root);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &class in postorder.iter().rev().skip(1) {
                let above = self.users[class as usize].iter().map(|&id| self.node(id).class);
                let parent = tree.common(above.filter(|&user| tree.parent[user as usize].is_some()));
                has_changed |= std::mem::replace(&mut tree.parent[class as usize], parent) != parent;
            }
        }
        tree
    }
}

pub struct Dominators {
    parent: Vec<Option<ClassId>>,
    /// In postorder.
    number: Vec<u32>,
}

impl Dominators {
    /// The nearest class that dominates all of some classes. A class dominates itself.
    pub fn common(&self, classes: impl Iterator<Item = ClassId>) -> Option<ClassId> {
        // Lowest first, so that along a chain each walk starts where the last one ended.
        let mut sorted: SmallVec<[ClassId; 8]> = classes.collect();
        sorted.sort_unstable_by_key(|&class| self.number[class as usize]);
        sorted.into_iter().reduce(|mut a, mut b| {
            while a != b {
                let lower = if self.number[a as usize] < self.number[b as usize] { &mut a } else { &mut b };
                *lower = self.parent[*lower as usize].expect("only classes with a parent are compared");
            }
            a
        })
    }
}
