//! The schedule: which rules run when, and when they stop.
//!
//! Rules run only on nodes that the program could use, and on each node once. A node is looked at again when a class
//! within reach of its patterns gains an alternative. So a round costs what changed, not the size of the graph.

mod lineage;

use super::language::{self, Phase, Rule};
use super::matcher::Site;
use super::native::{Context, Stage};
use super::set::{Pattern, RuleSet};
use crate::graph::{Graph, GraphBuilder, Id, Origin};
use crate::ir::Name;
use lineage::Lineages;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The deepest operand whose new alternatives make a node worth matching again.
const MAX_REVISIT_DEPTH: u32 = 4;

/// Limits on saturation. They count nodes and rounds, so results do not depend on the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Past this many new nodes, only the rewrites that legality needs go on. The stages before lowering get a third.
    pub nodes: usize,
    /// The same, for the rounds of one stage.
    pub rounds: u32,
    /// How often a rule that is not built in may rewrite its own results before it is stopped. By default only the
    /// limits above hold it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    #[default]
    Saturated,
    NodeBudget,
    RoundBudget,
    /// Some rule was stopped at [`Budget::repeats`].
    Runaway,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct RuleStats {
    /// How often the left side matched.
    pub matches: u64,
    /// How many of those matches failed a condition.
    pub refusals: u64,
    /// The alternatives that the rule added.
    pub rewrites: u64,
    pub nodes: u64,
    /// Those nodes, and all that any rule went on to make from them.
    pub nodes_caused: u64,
    /// How often it added nodes to what it had led to itself.
    pub repeats: u64,
    /// Whether it reached [`Budget::repeats`].
    #[serde(rename = "stopped")]
    pub is_stopped: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Saturation {
    pub stop: Stop,
    pub rounds: u32,
    pub stats: FxHashMap<Name, RuleStats>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { nodes: 120_000, rounds: 64, repeats: None }
    }
}

pub struct Saturator<'s> {
    pub context: Context<'s>,
    pub outcome: Saturation,
    rules: &'s RuleSet<'s>,
    roots: Vec<Id>,
    budget: Budget,
    /// The size of the graph before any rule ran.
    imported: usize,
    is_live: Vec<bool>,
    /// Whether optional rules have stopped.
    is_past_budget: bool,
    applied: FxHashSet<(u32, Id, SmallVec<[Id; 6]>)>,
    /// Each node, with each declarative rule that has rewritten it.
    rewritten: FxHashSet<(Id, Name)>,
    /// What each softening pattern has made. Softening that again would never end.
    softened: FxHashSet<(u32, Id)>,
    lineages: Lineages,
}

impl<'s> Saturator<'s> {
    pub fn new(graph: &Graph, roots: Vec<Id>, rules: &'s RuleSet<'s>, budget: Budget) -> Saturator<'s> {
        Saturator {
            context: Context::new(rules, &roots),
            outcome: Saturation::default(),
            rules,
            roots,
            budget,
            imported: graph.node_count(),
            is_live: Vec::new(),
            is_past_budget: false,
            applied: FxHashSet::default(),
            rewritten: FxHashSet::default(),
            softened: FxHashSet::default(),
            lineages: Lineages::default(),
        }
    }

    /// Runs [`Stage::Simplify`], if there is anything to plan afterwards.
    pub fn simplify(&mut self, graph: &mut GraphBuilder) {
        if self.rules.plans_loops() {
            self.run(graph, Stage::Simplify);
            graph.settle_simplest();
        }
    }

    /// Runs one stage's rules, with those of the value stages before it, until nothing changes.
    pub fn run(&mut self, graph: &mut GraphBuilder, stage: Stage) {
        /// Legalization may take this many times the budget, and as many nodes again for each one imported.
        const HARD_FACTOR: usize = 6;
        // A runaway simplification must leave room for the stages that make the code legal and fast.
        let allowance = match stage {
            Stage::Simplify => self.budget.nodes / 12,
            Stage::Plan | Stage::Rewrite => self.budget.nodes / 3,
            Stage::Lower | Stage::Rescue => self.budget.nodes,
        };
        let hard_limit = HARD_FACTOR * (self.budget.nodes.max(Budget::default().nodes) + self.imported);
        graph.rebuild();
        self.is_past_budget = false;
        let mut work = if stage == Stage::Rescue {
            // Every other node has met all the rules that apply to it.
            let members = self.context.unlegalizable.iter().flat_map(|&class| graph.members(class));
            members.filter(|&&id| !graph.origin_of(id).is_final).map(|&id| (id, 0)).collect()
        } else {
            self.is_live.clear();
            self.enliven(graph, self.roots.clone())
        };
        for round in 0..HARD_FACTOR as u32 * self.budget.rounds.max(Budget::default().rounds) {
            if work.is_empty() {
                return;
            }
            self.outcome.rounds += 1;
            if round >= self.budget.rounds {
                self.economize(Stop::RoundBudget);
            }
            // Operands come before their users, and a first visit before a second.
            work.sort_unstable();
            work.dedup_by_key(|(id, _)| *id);
            if stage == Stage::Plan {
                // A whole nest goes before the loops inside it.
                work.reverse();
            }
            for (id, depth) in work {
                match graph.node_count() - self.imported {
                    grown if grown > hard_limit => return,
                    grown if grown > allowance => self.economize(Stop::NodeBudget),
                    _ => {}
                }
                self.visit(graph, stage, id, depth);
            }
            let changed = graph.rebuild();
            if stage == Stage::Plan {
                return;
            }
            work = self.users_within_reach(graph, &changed);
            let successors = changed.iter().flat_map(|&class| graph.refinements(class).chain([class]));
            work.extend(self.enliven(graph, successors.collect()));
        }
    }

    fn economize(&mut self, reason: Stop) {
        if !std::mem::replace(&mut self.is_past_budget, true) {
            self.outcome.stop = reason;
        }
    }

    /// The nodes below these classes that no rule has seen in this stage, each with depth 0.
    fn enliven(&mut self, graph: &Graph, mut pending: Vec<Id>) -> Vec<(Id, u32)> {
        self.is_live.resize(graph.node_count(), false);
        let mut fresh = Vec::new();
        while let Some(class) = pending.pop() {
            for &id in graph.members(class) {
                if std::mem::replace(&mut self.is_live[usize::from(id)], true) {
                    continue;
                }
                pending.extend(graph.refinements(class));
                if !self.context.superseded.contains(&id) {
                    pending.extend(&graph.node(id).children);
                    fresh.extend((!graph.origin_of(id).is_final).then_some((id, 0)));
                }
            }
        }
        fresh
    }

    /// The live nodes that have a changed class as an operand, with how far below them it is.
    fn users_within_reach(&self, graph: &Graph, changed: &[Id]) -> Vec<(Id, u32)> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut level = changed.to_vec();
        for depth in 1..=MAX_REVISIT_DEPTH {
            let mut next = Vec::new();
            while let Some(class) = level.pop() {
                if seen.insert(graph.find(class)) {
                    level.extend(graph.refined_classes(class));
                    let is_live = |user: &Id| self.is_live.get(usize::from(*user)) == Some(&true);
                    for user in graph.users(class).filter(is_live).filter(|&user| !graph.origin_of(user).is_final) {
                        found.push((user, depth));
                        next.extend(graph.node(user).operation().map(|_| user));
                    }
                }
            }
            level = next;
        }
        found
    }

    fn visit(&mut self, graph: &mut GraphBuilder, stage: Stage, id: Id, depth: u32) {
        let rules = self.rules;
        for native in rules.natives.iter().filter(|native| native.runs_in(stage) && depth <= native.depth) {
            if (native.fits)(&graph.node(id).kind) && !(self.is_past_budget && native.is_optional) {
                self.as_rule(graph, native.name.into(), id, |this, graph| (native.apply)(graph, &mut this.context, id));
            }
        }
        let Some(operation) =
            graph.node(id).operation().filter(|_| stage != Stage::Plan && graph.constant(id).is_none())
        else {
            return;
        };
        let ty = graph.ty(id);
        // Taking a member is always native, but what made the struct may not be.
        let takes_member = graph.node(id).children.iter().any(|&operand| graph.ty(operand).as_compound().is_some());
        let mut is_native = takes_member.then_some(false);
        for pattern in rules.patterns(operation.op, ty).iter().filter(|pattern| depth <= pattern.depth) {
            let is_due = match pattern.rule.phase {
                Phase::Select => stage >= Stage::Lower,
                Phase::Simplify => !self.is_past_budget,
                Phase::Soften if stage == Stage::Simplify => false,
                Phase::Soften if self.softened.contains(&(pattern.number, id)) => false,
                Phase::Soften if self.is_past_budget => graph.pricing().price(id).is_err(),
                Phase::Soften => !*is_native.get_or_insert_with(|| graph.pricing().is_best_as_scalars(id)),
            };
            let gives_way = || pattern.rule.unless.iter().any(|&other| self.rewritten.contains(&(id, other)));
            let fits_shape = !pattern.instance.is_lanewise || pattern.rule.shapes.admits(ty.lanes);
            if is_due && !gives_way() && fits_shape && !self.stop_if_runaway(pattern.rule) {
                self.as_rule(graph, pattern.rule.name, id, |this, graph| this.rewrite(graph, stage, pattern, id));
            }
        }
    }

    /// Returns whether the rule is stopped.
    fn stop_if_runaway(&mut self, rule: &Rule) -> bool {
        let Some(limit) = self.budget.repeats else { return false };
        let is_built_in = language::built_in().as_ptr_range().contains(&std::ptr::from_ref(rule));
        match self.outcome.stats.get_mut(&rule.name) {
            Some(stats) if stats.repeats >= limit && !is_built_in => stats.is_stopped = true,
            _ => return false,
        }
        if self.outcome.stop == Stop::Saturated {
            self.outcome.stop = Stop::Runaway;
        }
        true
    }

    fn rewrite(&mut self, graph: &mut GraphBuilder, stage: Stage, pattern: &Pattern, id: Id) {
        let site = Site::new(graph, pattern.instance, id);
        for mut found in site.matches(graph) {
            if !self.applied.insert((pattern.number, id, site.variables(&found))) {
                continue;
            }
            let holds = site.conditions_hold(graph, &mut found);
            let stats = self.outcome.stats.entry(pattern.rule.name).or_default();
            stats.matches += 1;
            stats.refusals += u64::from(!holds);
            if holds {
                self.rewritten.insert((id, pattern.rule.name));
                let right = site.build_right(graph, &mut found);
                self.softened.extend((pattern.rule.phase == Phase::Soften).then_some((pattern.number, right)));
                match pattern.rule.is_equality
                    && stage != Stage::Simplify
                    && found.is_exact
                    && site.keeps_variables()
                    && graph.constant(right).is_none()
                {
                    true => graph.unite(id, right),
                    false => graph.refine(id, right),
                }
            }
        }
    }

    /// Puts whatever `apply` adds down to the rule.
    fn as_rule(
        &mut self,
        graph: &mut GraphBuilder,
        name: Name,
        id: Id,
        apply: impl FnOnce(&mut Self, &mut GraphBuilder),
    ) {
        let (nodes, steps) = (graph.node_count(), graph.steps().len());
        let Origin { inst, rank, .. } = graph.origin_of(id);
        graph.origin =
            Origin { inst, rule: Some(name), is_final: false, rank: rank.filter(|_| !graph.node(id).is_statement()) };
        apply(self, graph);
        if (nodes, steps) != (graph.node_count(), graph.steps().len()) {
            let stats = self.outcome.stats.entry(name).or_default();
            stats.nodes += (graph.node_count() - nodes) as u64;
            stats.rewrites += (graph.steps().len() - steps) as u64;
        }
        if graph.node_count() > nodes {
            let is_repeat = self.lineages.record(name, id, nodes..graph.node_count());
            self.outcome.stats.entry(name).or_default().repeats += u64::from(is_repeat);
            for rule in self.lineages.rules_behind(nodes.into()) {
                self.outcome.stats.entry(rule).or_default().nodes_caused += (graph.node_count() - nodes) as u64;
            }
        }
    }
}
