//! Searches for rules that make given inputs faster, and proves them. `docs/discovery.md` describes it for users.
//!
//! | Step | Where |
//! |---|---|
//! | Read the target's instructions from its model and selection rules | `instructions`, `survey` |
//! | Take the lane-wise expressions of each hot loop, and cut them into windows | `heat`, `harvest`, `window` |
//! | Enumerate expressions by cost, and match them on samples | `samples`, `bank`, `goal`, `search` |
//! | Or, for a shuffle, try sequences of lane moves | `moves` |
//! | Generalize and prove | `generalize`, `explore` |
//! | Keep the rules that the scheduler confirms | `trial` |
//!
//! Soundness rests on one step alone: the text that is written is parsed and given to [`crate::verify::prove`]. All
//! that comes before only guesses.
//!
//! ```
//! use aie_eqsat::{diagnostic::Source, discovery, pipeline::Options};
//!
//! let text = std::fs::read_to_string("tests/suite/discovery/detours.ll").unwrap();
//! let options = Options { cost: Some("aie2".into()), ..Default::default() };
//! let found = discovery::discover(&[Source::new("f.ll", &text)], &options, &discovery::Effort::default(), &|_| {})?;
//! assert!(found.text.contains("(a: T | b: T) + (a & b) => b + a"));
//! # Ok::<(), discovery::Error>(())
//! ```

mod bank;
mod dag;
mod draft;
mod explore;
mod file;
mod generalize;
mod goal;
mod harvest;
mod heat;
mod instructions;
mod moves;
mod pressure;
mod samples;
mod search;
mod survey;
mod trial;
mod window;

use crate::cost::Model;
use crate::diagnostic::Source;
use crate::pipeline::{self, Options};
use crate::rules::RuleSet;
use explore::{Explored, Explorer, Find, Subject};
use file::Kept;
use instructions::Instructions;
use pressure::Aim;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use trial::{Outcome, Trials};

/// The finds of one round that the optimizer is run on.
const MAX_TRIED: usize = 12;

/// The limits of a run. They count steps, so the rules that it finds do not depend on the machine.
#[derive(Clone, Debug)]
pub struct Effort {
    /// For each expression. A step is one operation on one sample.
    pub steps: u64,
    /// For each input and round. The dearest come first.
    pub expressions: usize,
    /// Each round searches the code that the rules so far give. They take turns at shortening it and at balancing its
    /// slots.
    pub rounds: u32,
    /// Search only the loops that hold one of these lines of the module.
    pub lines: Option<Vec<usize>>,
}

impl Default for Effort {
    fn default() -> Effort {
        Effort { steps: 10_000_000, expressions: 50, rounds: 4, lines: None }
    }
}

pub enum Event<'e> {
    /// So many more expressions are due.
    Harvested(usize),
    Searched,
    /// The rule file as it now stands.
    Found(&'e str),
}

#[derive(Clone, Debug, Serialize)]
pub struct Discovery {
    /// The rule file.
    pub text: String,
    pub rules: usize,
    pub inputs: Vec<InputReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct InputReport {
    pub name: String,
    /// The scheduler's estimates without the rules and with them. `None` where there is no legal form.
    pub before: Option<u64>,
    pub after: Option<u64>,
    pub expressions: usize,
    /// The expressions whose search ran out of steps.
    pub cut_short: usize,
    /// The expressions with a cheaper form that passed every test, but has no proof.
    pub unproven: usize,
    pub proven: usize,
    /// The proven rules that made it faster.
    pub paid: usize,
    /// Those of them that made another input slower, and so are not written.
    pub dropped: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),
    #[error("{first} and {second} are for different targets; give each target a run of its own")]
    MixedTargets { first: String, second: String },
    #[error("there are no inputs")]
    NoInputs,
}

struct Run<'r> {
    options: &'r Options,
    effort: &'r Effort,
    explorer: Explorer<'r>,
    observer: &'r (dyn Fn(Event) + Sync),
    /// Inputs share many recipes, and so many windows.
    explored: Mutex<FxHashMap<String, Arc<OnceLock<Explored>>>>,
    /// For each input, the rules that have paid so far.
    kept: Mutex<Vec<Vec<Kept>>>,
}

/// Runs on the current `rayon` pool, whose size never changes the result. `observer` is called from several threads.
pub fn discover(
    sources: &[Source],
    options: &Options,
    effort: &Effort,
    observer: &(dyn Fn(Event) + Sync),
) -> Result<Discovery, Error> {
    let model = common_model(sources, options)?;
    let natives = crate::legalize::native_rules();
    let rules =
        RuleSet::new(&model, options.fp, &natives, &options.rules, &options.disabled).map_err(pipeline::Error::from)?;
    if options.refute_rules {
        crate::verify::refute_on(&model, &options.rules).map_err(pipeline::Error::WrongRule)?;
    }
    let instructions = Instructions::new(&model, rules.selections());
    let moves = moves::Move::all(&model);
    let explorer =
        Explorer { model: &model, instructions: &instructions, moves: &moves, fp: options.fp, steps: effort.steps };
    let kept = Mutex::new(vec![Vec::new(); sources.len()]);
    let run = Run { options, effort, explorer, observer, explored: Mutex::default(), kept };

    let inputs = sources.par_iter().enumerate().with_max_len(1).map(|(index, source)| run.input(index, source));
    let mut inputs: Vec<InputReport> = inputs.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
    let mut all: Vec<Kept> = Vec::new();
    for rule in locked(&run.kept).concat() {
        all.extend(all.iter().all(|known| known.find.rule != rule.find.rule).then_some(rule));
    }
    run.reconcile(sources, &mut all, &mut inputs)?;
    for (input, paid) in inputs.iter_mut().zip(&*locked(&run.kept)) {
        input.dropped = paid.iter().filter(|rule| all.iter().all(|known| known.find.rule != rule.find.rule)).count();
    }
    Ok(Discovery { text: file::text(&model, &all), rules: all.len(), inputs })
}

fn common_model(sources: &[Source], options: &Options) -> Result<Model, Error> {
    let load =
        |source: &Source| pipeline::load(source, options.cost.as_deref(), &options.overrides).map(|(_, model)| model);
    let first = sources.first().ok_or(Error::NoInputs)?;
    let model = load(first)?;
    for source in &sources[1..] {
        if load(source)?.name != model.name {
            return Err(Error::MixedTargets { first: first.name.to_string(), second: source.name.to_string() });
        }
    }
    Ok(model)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Run<'_> {
    fn trials<'t>(&'t self, source: &'t Source) -> Trials<'t> {
        Trials { source, options: self.options, model: self.explorer.model }
    }

    fn input(&self, index: usize, source: &Source) -> Result<InputReport, pipeline::Error> {
        let trials = self.trials(source);
        let mut report = InputReport { name: source.name.to_string(), ..InputReport::default() };
        let (mut kept, mut seen, mut tried) = (Vec::<Kept>::new(), FxHashSet::default(), FxHashSet::default());
        let mut has_paid = true;
        for (round, aim) in (0..self.effort.rounds).zip([Aim::Shorten, Aim::Balance].into_iter().cycle()) {
            let inspected = pipeline::inspect(source, &trials.options_with(&kept)?, |inspection| {
                harvest::harvest(inspection, self.explorer.instructions, aim)
            });
            let base = Outcome::of(inspected.output)?;
            if round == 0 {
                report.before = base.cycles;
            }
            let subjects = self.subjects(inspected.functions.into_iter().flat_map(|(_, bodies)| bodies), &mut seen);
            (self.observer)(Event::Harvested(subjects.len()));
            let explored: Vec<Explored> =
                subjects.par_iter().with_max_len(1).map(|subject| self.explore(subject)).collect();
            report.expressions += explored.len();
            report.cut_short += explored.iter().filter(|each| each.is_cut_short).count();
            report.unproven += explored.iter().filter(|each| each.is_unproven).count();

            let mut finds: Vec<Find> = explored.into_iter().filter_map(|each| each.find).collect();
            finds.sort_by_key(|find| std::cmp::Reverse(find.saving));
            finds.retain(|find| tried.insert(find.rule.name.clone()));
            report.proven += finds.len();
            finds.truncate(MAX_TRIED);
            let paying = if finds.is_empty() { Vec::new() } else { trials.select(&kept, &base, finds)? };
            let had_paid = std::mem::replace(&mut has_paid, !paying.is_empty());
            match (had_paid, has_paid) {
                (false, false) => break,
                (true, false) => continue,
                (_, true) => {}
            }
            kept.extend(paying);
            let mut all = locked(&self.kept);
            all[index].clone_from(&kept);
            (self.observer)(Event::Found(&file::text(self.explorer.model, all.iter().flatten())));
        }
        Ok(InputReport { paid: kept.len(), ..report })
    }

    /// The dearest expressions of some bodies, leaving out those in `seen`.
    fn subjects(&self, bodies: impl Iterator<Item = harvest::Body>, seen: &mut FxHashSet<String>) -> Vec<Subject> {
        let is_wanted = |body: &harvest::Body| {
            self.effort.lines.as_ref().is_none_or(|lines| lines.iter().any(|line| body.lines.contains(line)))
        };
        let mut ranked: Vec<(u64, Subject)> = Vec::new();
        for body in bodies.filter(is_wanted) {
            let windows = window::windows(&body, self.explorer.instructions).into_iter();
            let stake = |cost: u32| body.weight.saturating_mul(cost.into());
            ranked.extend(windows.map(|window| (stake(window.cost), Subject::Lanewise(Box::new(window)))));
            ranked.extend(body.shuffles.iter().map(|shuffle| (stake(u32::MAX), Subject::Shuffle(shuffle.clone()))));
        }
        ranked.sort_by_key(|&(stake, _)| std::cmp::Reverse(stake));
        let unseen =
            ranked.into_iter().map(|(_, subject)| subject).filter(|subject| seen.insert(format!("{subject:?}")));
        unseen.take(self.effort.expressions).collect()
    }

    fn explore(&self, subject: &Subject) -> Explored {
        let cell = Arc::clone(locked(&self.explored).entry(format!("{subject:?}")).or_default());
        let explored = cell.get_or_init(|| self.explorer.explore(subject)).clone();
        (self.observer)(Event::Searched);
        explored
    }

    /// Runs every input with all the rules, and drops rules until none of them is slower than it was.
    fn reconcile(
        &self,
        sources: &[Source],
        rules: &mut Vec<Kept>,
        inputs: &mut [InputReport],
    ) -> Result<(), pipeline::Error> {
        while !rules.is_empty() {
            let outcomes: Vec<_> =
                sources.par_iter().with_max_len(1).map(|source| self.trials(source).run(&*rules)).collect();
            let count = rules.len();
            for ((source, input), outcome) in sources.iter().zip(&mut *inputs).zip(outcomes) {
                let mut outcome = outcome?;
                input.after = outcome.cycles;
                if rules.len() < count && outcome.is_slower_than(input.before) {
                    outcome = self.trials(source).run(&*rules)?;
                }
                if outcome.is_slower_than(input.before) {
                    let culprit = self.trials(source).culprit(rules, &outcome)?;
                    rules.remove(culprit);
                }
            }
            if rules.len() == count {
                return Ok(());
            }
        }
        inputs.iter_mut().for_each(|input| input.after = input.before);
        Ok(())
    }
}
