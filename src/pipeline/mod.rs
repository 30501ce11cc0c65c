//! From a module's text to its optimized text.
//!
//! `fit` shares a core's room among the functions. For each, `function` runs the passes, `stages` lists what happens in
//! the e-graph, and `checked` runs the result against the input.
//!
//! ```
//! use aie_eqsat::{diagnostic::Source, pipeline};
//!
//! let text = "define <16 x bfloat> @square(<16 x bfloat> %x) {
//!   %y = fmul <16 x bfloat> %x, %x
//!   ret <16 x bfloat> %y
//! }";
//! let options = pipeline::Options { cost: Some("aie2".into()), ..Default::default() };
//! let output = pipeline::optimize(&Source::new("square.ll", text), &options)?;
//! assert!(output.text.contains("@llvm.aie2.bf.mul16.conf"));
//! # Ok::<(), pipeline::Error>(())
//! ```

mod advice;
mod call_graph;
mod checked;
mod choose;
mod clones;
mod describe;
mod dump;
mod fit;
mod function;
mod inspect;
mod loop_reports;
mod per_function;
mod refuse;
mod room;
mod routines;
mod scalar_loops;
mod scorer;
mod search;
mod sizes;
mod stages;
mod table_memory;

pub use dump::Dump;
pub use inspect::{Inspected, Inspection, inspect};
pub use per_function::{FunctionMode, Restraint};
pub use scorer::Candidate;
pub use search::Search;

use crate::cost::{Assumption, BadAssumption, Callees, Estimator, Model, ModelError, ModuleSizes, Syntax};
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{self, Function, Module, Name};
use crate::ops::{FpMode, Op};
use crate::report::{FunctionReport, Report};
use crate::rules::language::Rule;
use crate::rules::{Budget, RuleSet, UnknownRule};
use crate::synthesis::Synthesizer;
use crate::{legalize, passes, verify};
use routines::Routines;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A built-in model's name or a file's path. Without it the module's triple chooses.
    pub cost: Option<String>,
    /// `KEY=VALUE` overrides of the model's fields.
    pub overrides: Vec<String>,
    pub fp: FpMode,
    /// Other modes for single functions.
    pub function_modes: Vec<FunctionMode>,
    /// The functions that are held to less than the model allows.
    pub restraints: BTreeMap<Name, Restraint>,
    /// The values of integer arguments at which to estimate and plan. The output is right for all others too.
    pub assumptions: Vec<Assumption>,
    /// Rules to use beside the built-in ones.
    pub rules: Vec<Rule>,
    /// Sample each of those with the arithmetic of the module's target first, and fail if one is wrong.
    pub refute_rules: bool,
    /// Names of rules and families to leave out.
    pub disabled: Vec<String>,
    pub extractor: ExtractorKind,
    pub budget: Budget,
    /// Emit every function from its e-graph, even where the input was as good.
    pub rewrite_all: bool,
    /// Also estimate what each looser floating-point mode and more room would gain. Each takes another search.
    pub advise: bool,
    /// Leave out the check of each transformed loop nest against its original. This is for showing what a rule does
    /// that may be wrong, and never for code that will run.
    pub skip_checker: bool,
    /// The stage whose text [`Inspection::dump`] is to hold.
    pub dump: Option<Dump>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExtractorKind {
    /// A fast heuristic, with no proof
    Greedy,
    /// Greedy, then a solver that improves on it or proves it optimal
    #[default]
    Exact,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub text: String,
    pub report: Report,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] Diagnostic),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Rules(#[from] UnknownRule),
    /// Sampling has refuted one of the added rules.
    #[error(transparent)]
    WrongRule(Diagnostic),
    #[error(transparent)]
    Assumption(#[from] BadAssumption),
    /// The lines for which no rule gives a legal and exact form, or the functions that fit no core.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Illegal(Vec<Diagnostic>),
    /// Our own output failed a check.
    #[error("internal fault, please report it with this input: {0}")]
    Internal(Diagnostic),
}

/// What every function of a module is optimized with.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub module: &'a Module,
    pub model: &'a Model,
    pub rules: &'a RuleSet<'a>,
    pub options: &'a Options,
    sizes: &'a ModuleSizes,
    routines: &'a Routines,
    synthesizer: &'a Synthesizer,
    /// Is shown each search before it is dropped.
    observer: Option<&'a (dyn Fn(Inspection) + Sync)>,
}

impl<'a> Job<'a> {
    /// For the forms of one function. `callees` has the figures of the functions that are done.
    fn estimator(&self, function: &Function, callees: &Callees) -> Estimator<'a> {
        Estimator::new(self.model, self.module).assuming(self.sizes).knowing(function, callees)
    }
}

/// Parses a module and picks its cost model. A module that states no data layout takes the model's.
pub fn load(source: &Source, cost: Option<&str>, overrides: &[String]) -> Result<(Module, Model), Error> {
    let module = ir::parse(source)?;
    let model = Model::select(cost, module.triple.as_deref(), overrides)?;
    Ok((model.laid_out(source, module)?, model))
}

pub fn optimize(source: &Source, options: &Options) -> Result<Output, Error> {
    optimize_with_progress(source, options, &|_, _| {})
}

/// `progress` hears how many functions are done, and of how many.
pub fn optimize_with_progress(
    source: &Source,
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Output, Error> {
    run(source, options, progress, None)
}

fn run(
    source: &Source,
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
    observer: Option<&(dyn Fn(Inspection) + Sync)>,
) -> Result<Output, Error> {
    let (mut module, model) = load(source, options.cost.as_deref(), &options.overrides)?;
    let (options, mode_warnings) = &options.with_inlined_modes(&module);
    let rules = RuleSet::new(&model, options.fp, &legalize::native_rules(), &options.rules, &options.disabled)?;
    if options.refute_rules {
        let is_disabled = |rule: &Rule| options.disabled.iter().any(|name| rule.name == *name || rule.family == *name);
        verify::refute_on(&model, options.rules.iter().filter(|rule| !is_disabled(rule))).map_err(Error::WrongRule)?;
    }
    let sizes = sizes::settle(&module, &model, &rules, options)?;
    let (routines, synthesizer) = (&Routines::default(), &Synthesizer::default());
    let job =
        Job { module: &module, model: &model, rules: &rules, options, sizes: &sizes, routines, synthesizer, observer };
    let (fitted, relaxed) = rayon::join(
        || fit::optimize_to_fit(job, progress),
        || if options.advise { advice::in_looser_modes(job) } else { Vec::new() },
    );
    let mut fitted = fitted?;
    advice::advise_modes(&mut fitted, relaxed);
    if options.advise && fitted.is_cramped {
        advice::advise_room(job, &mut fitted);
    }

    if options.advise {
        advice::advise_tables(job, &mut fitted);
    }

    let mut report = Report::new(source, &model, options.fp, [&mode_warnings[..], &fitted.warnings].concat());
    for (index, outcome) in fitted.outcomes {
        for routine in outcome.routines {
            if !module.defines(routine.function.name) {
                module.add_function(routine.function.clone());
            }
        }
        for (name, table) in outcome.tables {
            if !module.defines(name) {
                module.add_global(table.global(name));
            }
        }
        report.warnings.extend(outcome.report.mismatch.iter().map(|mismatch| {
            format!(
                "a plan for @{} was wrong and was left out; please report it with this input: {mismatch}",
                outcome.report.name
            )
        }));
        if let Some(function) = outcome.function {
            let input = std::mem::replace(&mut module.functions[index], function);
            let pre_passes = passes::PRE_PASSES.iter().filter(|pre_pass| rules.runs(&pre_pass.pass));
            for redeclare in pre_passes.filter_map(|pre_pass| pre_pass.redeclare) {
                redeclare(&mut module, &input);
            }
        }
        let fp = options.own_mode(outcome.report.name);
        report.functions.push(FunctionReport { fp, ..outcome.report });
    }
    module.number_loop_metadata();
    if module.functions.iter().any(|function| function.original.is_none()) {
        let declared = module.functions.len();
        module.declare_callees();
        for callee in &mut module.functions[declared..] {
            callee.suffix = Op::called(&callee.name).map_or("", Op::attributes).to_owned();
        }
    }
    if model.syntax == Syntax::Portable {
        ir::make_portable(&mut module).map_err(Error::Internal)?;
    }
    Ok(Output { text: module.to_string(), report })
}
