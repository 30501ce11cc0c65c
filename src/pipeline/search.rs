//! The e-graph of one function, saturated, with the extraction problem that it poses.

use super::routines::SharedRoutine;
use super::{Candidate, Job};
use crate::extract::{Alternative, Encoding};
use crate::graph::{self, GraphBuilder, Id, Skeleton, Step};
use crate::ir::{Function, InstId, Name};
use crate::report::PhaseReport;
use crate::rules::Saturation;
use crate::synthesis::Offers;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

pub struct Search<'a> {
    pub graph: GraphBuilder<'a>,
    pub skeleton: Skeleton,
    pub encoding: Encoding,
    pub saturation: Saturation,
    /// The objective of the input as it stands, if all of it is legal and exact.
    pub input_cost: Option<u64>,
    /// The statements that have plans to choose from.
    pub nests: Vec<Id>,
    /// For each plan, the statement of the input that it is for, and what it does in a few words.
    pub plans: FxHashMap<Id, (Id, Name)>,
    /// What kept a loop from a better plan, by the branch that closes it.
    pub remarks: BTreeMap<InstId, String>,
    pub phases: Vec<PhaseReport>,
    /// The routines that some alternative calls.
    pub(super) routines: Vec<Arc<SharedRoutine>>,
    pub(super) synthesized: Offers,
    /// The text of the stage that the options ask for.
    pub(super) dump: Option<String>,
    pub(super) clock: Instant,
}

impl<'a> Search<'a> {
    /// Imports a function into a new e-graph.
    pub(super) fn import(job: Job<'a>, function: &'a Function, cost_per_byte: u64) -> Search<'a> {
        let clock = Instant::now();
        let mut graph =
            GraphBuilder::new(job.module, function, job.model, job.options.fp, job.sizes.get(&function.name));
        let skeleton = graph::import(&mut graph);
        let mut encoding = Encoding::new(&graph, &skeleton.roots(), cost_per_byte);
        encoding.charge(&graph);
        Search {
            graph,
            skeleton,
            input_cost: encoding.input_cost(),
            encoding,
            saturation: Saturation::default(),
            nests: Vec::new(),
            plans: FxHashMap::default(),
            remarks: BTreeMap::new(),
            phases: Vec::new(),
            routines: Vec::new(),
            synthesized: Offers::default(),
            dump: None,
            clock,
        }
    }

    /// The simplifications that the extracted plans rest on. A plan restates their results in nodes of its own, so
    /// extraction never meets them.
    pub fn planned_steps(&self, candidate: &Candidate) -> Vec<Step> {
        let chosen = self.encoding.chosen(&candidate.solution.selection).unwrap_or_default();
        self.graph.steps_to_simplest(chosen.into_iter().filter_map(|(_, alternative)| match alternative {
            Alternative::Refinement(plan) => self.plans.get(&plan).map(|&(nest, _)| nest),
            _ => None,
        }))
    }

    /// The numbers of the classes that seldom run. The first alternative of each is scalar.
    pub(super) fn side_paths(&self) -> impl Iterator<Item = usize> {
        let numbers = self.graph.side_paths().iter().filter_map(|&path| self.encoding.number_of(&self.graph, path));
        numbers.map(|number| number as usize)
    }

    pub fn end_phase(&mut self, name: &'static str) {
        let seconds = std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
        self.phases.push(PhaseReport {
            name,
            nodes: self.graph.node_count(),
            classes: self.graph.class_count(),
            seconds,
        });
    }

    /// The classes to blame for a statement that has no legal form: those with no alternative at all if there are
    /// any, and otherwise every class below it that has no legal form either.
    pub(super) fn unlegalizable(&self, superseded: &FxHashSet<Id>) -> FxHashSet<Id> {
        let (graph, feasible) = (&self.graph, self.encoding.feasible());
        let (mut seen, mut blamed, mut pending) = (FxHashSet::default(), Vec::new(), self.skeleton.roots());
        while let Some(class) = pending.pop().map(|class| graph.find(class)) {
            let is_statement = graph.node(class).is_statement();
            if (is_statement || !feasible.contains(&class)) && seen.insert(class) {
                let members = graph.members(class).iter().filter(|member| !superseded.contains(member));
                pending.extend(members.flat_map(|&member| &graph.node(member).children));
                pending.extend(graph.refinements(class));
                blamed.extend(graph.node(class).operation().map(|_| class));
            }
        }
        let is_dead_end = |&class: &Id| {
            graph.ty(class).is_vector()
                && graph.refinements(class).next().is_none()
                && graph.pricing().price(class).is_err()
        };
        let dead_ends: FxHashSet<Id> = blamed.iter().copied().filter(is_dead_end).collect();
        let is_legal_anyway = self.skeleton.roots().iter().all(|&root| feasible.contains(&graph.find(root)));
        if !dead_ends.is_empty() || is_legal_anyway { dead_ends } else { blamed.into_iter().collect() }
    }
}
