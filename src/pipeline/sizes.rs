//! Settles the run-time sizes at which each function is estimated and planned.
//!
//! A default size can be one at which a nest's trips depend on one another. A loop over `x[i]` and `x[i + 256]` is
//! meant for at most 256 trips, and at 1,024 its plan would never run, and so never be chosen. Such a default is
//! lowered.

use super::{Error, Options};
use crate::analysis::Sizes;
use crate::cost::{self, Model, ModuleSizes};
use crate::graph::{self, GraphBuilder, Id, Kind};
use crate::ir::{Function, Module};
use crate::rules::native::Stage;
use crate::rules::{RuleSet, Saturator};
use rayon::prelude::*;

/// What the default sizes are divided by, in the order in which that is tried.
const DIVISORS: [i64; 3] = [1, 4, 16];

pub(super) fn settle(module: &Module, model: &Model, rules: &RuleSet, options: &Options) -> Result<ModuleSizes, Error> {
    let mut sizes = cost::assume_sizes(model, module, &options.assumptions)?;
    let lower = |function: &Function| {
        let defaults = sizes.get(&function.name).filter(|sizes| !sizes.guessed.is_empty() && rules.plans_loops())?;
        let choices = DIVISORS.map(|divisor| divided(defaults, divisor));
        let mut graph = GraphBuilder::new(module, function, model, options.fp, Some(defaults));
        let guards = guards_of_plans(&mut graph, rules, options);
        let passing =
            choices.iter().find(|&choice| !guards.iter().any(|&guard| graph.expected_at(choice).fails(guard)));
        Some((function.name, passing?.clone()))
    };
    let lowered: Vec<_> = module.functions.par_iter().filter_map(lower).collect();
    sizes.extend(lowered);
    Ok(sizes)
}

fn divided(sizes: &Sizes, divisor: i64) -> Sizes {
    let mut smaller = sizes.clone();
    for &unknown in &sizes.guessed {
        smaller.values.entry(unknown).and_modify(|value| *value /= divisor);
    }
    smaller
}

/// The run-time test before the plans of each loop nest.
fn guards_of_plans(graph: &mut GraphBuilder, rules: &RuleSet, options: &Options) -> Vec<Id> {
    let roots = graph::import(graph).roots();
    let mut saturator = Saturator::new(graph, roots, rules, options.budget);
    saturator.simplify(graph);
    saturator.run(graph, Stage::Plan);
    let loops = saturator.context.nests.iter().filter(|&&nest| matches!(graph.definition(nest).kind, Kind::Loop(_)));
    let planned = loops.flat_map(|&nest| graph.refinements(nest)).map(|planned| graph.definition(planned));
    planned.filter(|node| matches!(node.kind, Kind::If { .. })).map(|branch| branch.children[0]).collect()
}
