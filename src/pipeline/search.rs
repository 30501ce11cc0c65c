//! The e-graph of one function, saturated, with the extraction problem that it poses.

use super::function::Thrift;
use super::routines::{SharedRoutine, Sharing};
use super::{Candidate, Dump, Job};
use crate::extract::{Alternative, Encoding};
use crate::graph::{self, Graph, Id, Skeleton, Step};
use crate::ir::{Function, InstId, Name};
use crate::passes::SHARE_ROUTINE;
use crate::report::PhaseReport;
use crate::rules::native::{Context, Stage};
use crate::rules::{Saturation, Saturator};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

/// Going lane by lane can uncover operations that in turn have no vector form, but not many times over.
const MAX_RESCUES: usize = 4;

pub struct Search<'a> {
    pub graph: Graph<'a>,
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
    /// The text of the stage that the options ask for.
    pub(super) dump: Option<String>,
    clock: Instant,
}

impl<'a> Search<'a> {
    pub(super) fn run(
        job: Job<'a>,
        function: &'a Function,
        thrift: Thrift,
        withdrawn: &FxHashSet<InstId>,
    ) -> Search<'a> {
        let (clock, cost_per_byte) = (Instant::now(), thrift.cost_per_byte);
        let mut graph = Graph::new(job.module, function, job.model, job.options.fp, job.sizes.get(&function.name));
        let skeleton = graph::import(&mut graph);
        let roots = skeleton.roots();
        let mut encoding = Encoding::new(&graph, &roots, cost_per_byte);
        encoding.charge(&graph);
        let mut saturator = Saturator::new(&graph, roots.clone(), job.rules, job.options.budget);
        saturator.context.unplanned.clone_from(withdrawn);
        let (input_cost, saturation) = (encoding.input_cost(), saturator.outcome.clone());
        let (nests, plans, remarks, phases, routines) = Default::default();
        let mut search = Search {
            graph,
            skeleton,
            encoding,
            saturation,
            input_cost,
            nests,
            plans,
            remarks,
            phases,
            routines,
            dump: None,
            clock,
        };
        let dump = job.options.dump;
        search.end_phase("import");
        search.dump_graph(dump, Dump::Import);

        saturator.simplify(&mut search.graph);
        search.dump_graph(dump, Dump::Simplify);

        saturator.context.kernels = (dump == Some(Dump::Loops)).then(Vec::new);
        saturator.run(&mut search.graph, Stage::Plan);
        search.end_phase("plan");
        search.dump_graph(dump, Dump::Plan);
        if let Some(kernels) = &saturator.context.kernels {
            search.dump_loops(kernels);
        }

        saturator.run(&mut search.graph, Stage::Rewrite);
        search.end_phase("rewrite");
        search.dump_graph(dump, Dump::Rewrite);

        saturator.run(&mut search.graph, Stage::Lower);
        search.end_phase("lower");
        search.encoding = Encoding::new(&search.graph, &roots, cost_per_byte);
        for _ in 0..MAX_RESCUES {
            let unlegalizable = search.unlegalizable(&saturator.context.superseded);
            let steps = search.graph.steps().len();
            if !unlegalizable.is_empty() {
                saturator.context.unlegalizable = unlegalizable;
                saturator.run(&mut search.graph, Stage::Rescue);
            }
            if search.graph.steps().len() == steps {
                break;
            }
            search.encoding = Encoding::new(&search.graph, &roots, cost_per_byte);
        }
        if thrift.sharing != Sharing::Nothing && job.rules.runs(&SHARE_ROUTINE) {
            search.routines = job.routines.offer(job, &mut search, thrift);
            search.encoding = Encoding::new(&search.graph, &roots, cost_per_byte);
        }
        search.encoding.charge(&search.graph);
        search.end_phase("rescue");
        search.dump_graph(dump, Dump::Legalize);
        let Context { nests, plans, remarks, .. } = saturator.context;
        Search { saturation: saturator.outcome, nests, plans, remarks, ..search }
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
            graph.ty(class).is_vector() && graph.refinements(class).next().is_none() && graph.price(class).is_err()
        };
        let dead_ends: FxHashSet<Id> = blamed.iter().copied().filter(is_dead_end).collect();
        let is_legal_anyway = self.skeleton.roots().iter().all(|&root| feasible.contains(&graph.find(root)));
        if !dead_ends.is_empty() || is_legal_anyway { dead_ends } else { blamed.into_iter().collect() }
    }
}
