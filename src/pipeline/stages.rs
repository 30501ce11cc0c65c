//! The stages that one form of a function goes through. [`optimize_form`] lists them in order.

use super::choose::choose;
use super::function::Thrift;
use super::routines::Sharing;
use super::{Candidate, Dump, Job, Search};
use crate::cost::Callees;
use crate::extract::Encoding;
use crate::ir::{Function, InstId};
use crate::passes::{SHARE_ROUTINE, SYNTHESIZE};
use crate::rules::Saturator;
use crate::rules::native::{Context, Stage};
use crate::synthesis::offer_recipes;
use rustc_hash::FxHashSet;

/// Going lane by lane can uncover operations that in turn have no vector form, but not many times over.
const MAX_RESCUES: usize = 4;

/// A function's search, and its result.
pub(super) struct Attempt<'a> {
    pub search: Search<'a>,
    /// `None` if the function has no legal form.
    pub candidate: Option<Candidate>,
    /// The cycles of the fastest program that overflowed the stack, if any did.
    pub forgone_cycles: Option<u64>,
}

/// `callees` has the figures of the functions that are done. A nest that holds one of `withdrawn` gets no plan.
pub(super) fn optimize_form<'a>(
    job: Job<'a>,
    form: &'a Function,
    callees: &Callees,
    thrift: Thrift,
    withdrawn: &FxHashSet<InstId>,
) -> Attempt<'a> {
    let mut stages = Stages::import(job, form, thrift);
    stages.simplify();
    stages.plan_loops(withdrawn);
    stages.synthesize();
    stages.rewrite();
    stages.lower();
    stages.rescue();
    stages.share_routines();
    let attempt = stages.extract_and_emit(callees);
    // A recipe may have replaced a value, and itself need a rule or an instruction that the user has taken away.
    if attempt.candidate.is_none() && !attempt.search.synthesized.tables.is_empty() {
        return optimize_form(job, form, callees, Thrift { table_bytes: 0, ..thrift }, withdrawn);
    }
    attempt
}

struct Stages<'a> {
    job: Job<'a>,
    thrift: Thrift,
    search: Search<'a>,
    saturator: Saturator<'a>,
}

impl<'a> Stages<'a> {
    fn import(job: Job<'a>, function: &'a Function, thrift: Thrift) -> Stages<'a> {
        let mut search = Search::import(job, function, thrift.cost_per_byte);
        let saturator = Saturator::new(&search.graph, search.skeleton.roots(), job.rules, job.options.budget);
        search.end_phase("import");
        search.dump_graph(job.options.dump, Dump::Import);
        Stages { job, thrift, search, saturator }
    }

    fn simplify(&mut self) {
        self.saturator.simplify(&mut self.search.graph);
        self.dump(Dump::Simplify);
    }

    fn plan_loops(&mut self, withdrawn: &FxHashSet<InstId>) {
        self.saturator.context.unplanned.clone_from(withdrawn);
        self.saturator.context.kernels = (self.job.options.dump == Some(Dump::Loops)).then(Vec::new);
        self.saturator.run(&mut self.search.graph, Stage::Plan);
        self.search.end_phase("plan");
        self.dump(Dump::Plan);
        if let Some(kernels) = &self.saturator.context.kernels {
            self.search.dump_loops(kernels);
        }
    }

    fn synthesize(&mut self) {
        if self.job.rules.runs(&SYNTHESIZE) {
            let (graph, context) = (&mut self.search.graph, &mut self.saturator.context);
            self.search.synthesized = offer_recipes(graph, context, self.job.synthesizer, self.thrift.table_bytes);
            self.search.end_phase("synthesize");
        }
    }

    fn rewrite(&mut self) {
        self.saturator.run(&mut self.search.graph, Stage::Rewrite);
        self.search.end_phase("rewrite");
        self.dump(Dump::Rewrite);
    }

    fn lower(&mut self) {
        self.saturator.run(&mut self.search.graph, Stage::Lower);
        self.search.end_phase("lower");
        self.encode();
    }

    /// Goes lane by lane wherever there is still no legal form.
    fn rescue(&mut self) {
        for _ in 0..MAX_RESCUES {
            let unlegalizable = self.search.unlegalizable(&self.saturator.context.superseded);
            if unlegalizable.is_empty() {
                return;
            }
            let steps = self.search.graph.steps().len();
            self.saturator.context.unlegalizable = unlegalizable;
            self.saturator.run(&mut self.search.graph, Stage::Rescue);
            if self.search.graph.steps().len() == steps {
                return;
            }
            self.encode();
        }
    }

    fn share_routines(&mut self) {
        if self.thrift.sharing != Sharing::Nothing && self.job.rules.runs(&SHARE_ROUTINE) {
            self.search.routines = self.job.routines.offer(self.job, &mut self.search, self.thrift);
            self.encode();
        }
    }

    fn extract_and_emit(mut self, callees: &Callees) -> Attempt<'a> {
        self.search.encoding.charge(&self.search.graph);
        if self.thrift.avoids_vectors {
            self.search.encoding.discourage_vectors(&self.search.graph);
        }
        self.search.end_phase("rescue");
        self.dump(Dump::Legalize);
        let Context { nests, general_paths, plans, remarks, .. } = self.saturator.context;
        let mut search = Search { saturation: self.saturator.outcome, nests, plans, remarks, ..self.search };
        let (candidate, forgone_cycles) = choose(self.job, &mut search, &general_paths, callees, self.thrift).unzip();
        Attempt { search, candidate, forgone_cycles: forgone_cycles.flatten() }
    }

    /// Poses the graph as it stands as an extraction problem.
    fn encode(&mut self) {
        let roots = self.search.skeleton.roots();
        self.search.encoding = Encoding::new(&self.search.graph, &roots, self.thrift.cost_per_byte);
    }

    fn dump(&mut self, ended: Dump) {
        self.search.dump_graph(self.job.options.dump, ended);
    }
}
