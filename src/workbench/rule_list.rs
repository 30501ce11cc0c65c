//! The rules in the editor, and their proofs. Neither waits for the optimizer.

use super::analysis::Problem;
use super::edit::for_target;
use crate::authoring;
use crate::cost::Model;
use crate::diagnostic::Source;
use crate::ir::Name;
use crate::pipeline::Options;
use crate::rules::language::{self, Rule};
use crate::verify::prove::{self, Solver, Verdict};
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The solver's time for one query. `rules prove` waits longer.
const SOLVER_SECONDS: u32 = 20;

#[derive(Default, Serialize)]
pub(super) struct RuleList {
    problems: Vec<Problem>,
    rules: Vec<RuleView>,
}

#[derive(Serialize)]
struct RuleView {
    /// As it is written.
    name: Name,
    /// As reports know it, which differs if another rule has its name.
    reported_as: Name,
    line: usize,
    /// Changes whenever what the rule claims does.
    key: String,
    warnings: Vec<String>,
}

/// One rule of a text.
#[derive(Serialize, Deserialize)]
pub(super) struct Claim {
    rules: String,
    name: String,
    /// The built-in model whose arithmetic judges the rule, in place of the session's.
    target: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Proof {
    text: String,
    verdict: Verdict,
}

pub(super) fn list(source: &Source, session: &Options) -> RuleList {
    let edited = match authoring::parse_rules(source) {
        Ok(edited) => edited,
        Err(error) => return RuleList { problems: vec![Problem::of(&error)], ..RuleList::default() },
    };
    if edited.is_empty() {
        return RuleList::default();
    }
    let complaints = authoring::duplicates(&[&session.rules[..], &edited].concat());
    let view = |(rule, distinct): (&Rule, Rule)| {
        let line = source.line_of(rule.span);
        let own = complaints.iter().filter(|complaint| complaint.file == *source.name && complaint.line == line);
        let mut hasher = DefaultHasher::new();
        format!("{:?}", (rule.fp, rule.error, rule.is_equality, &rule.targets, &rule.instances)).hash(&mut hasher);
        RuleView {
            name: rule.name,
            reported_as: distinct.name,
            line,
            key: format!("{:x}", hasher.finish()),
            warnings: own.map(|complaint| complaint.message.clone()).collect(),
        }
    };
    let rules = edited.iter().zip(authoring::with_distinct_names(&edited, session)).map(view).collect();
    RuleList { rules, ..RuleList::default() }
}

/// What sampling finds wrong with the rules that are loaded but not edited. The main command would refuse those.
pub(super) fn refutations(session: Options, target: Option<&str>) -> anyhow::Result<Vec<String>> {
    let options = for_target(session, target)?;
    let model = model_of(&options)?;
    let is_disabled = |rule: &Rule| options.disabled.iter().any(|name| rule.name == *name || rule.family == *name);
    let refute = |rule: &Rule| match &model {
        Some(model) => prove::refute_on(model, [rule]).err(),
        None => prove::refute_by_sampling([rule]).err(),
    };
    let errors = options.rules.iter().filter(|rule| !is_disabled(rule)).filter_map(refute);
    Ok(errors.map(|error| format!("{}:{}: {}", error.file, error.line, error.message)).collect())
}

impl Claim {
    pub fn prove(&self, session: Options, rules_name: &str) -> anyhow::Result<Proof> {
        let rules = language::parse(&Source::new(rules_name, &self.rules)).unwrap_or_default();
        let model = model_of(&for_target(session, self.target.as_deref())?)?;
        let verdict = match rules.iter().find(|rule| rule.name == *self.name) {
            Some(rule) => verdict_on(rule, model.as_ref()),
            None => Verdict::Unchecked(format!("there is no rule `{}`", self.name)),
        };
        Ok(Proof { text: verdict.to_string(), verdict })
    }
}

fn model_of(options: &Options) -> anyhow::Result<Option<Model>> {
    Ok(options.cost.as_deref().map(|name| Model::load(name, &options.overrides)).transpose()?)
}

fn verdict_on(rule: &Rule, model: Option<&Model>) -> Verdict {
    let installed = [Solver::Cvc5, Solver::Z3].into_iter().find(|solver| solver.is_installed());
    let options =
        prove::Options { solver: installed.or(Some(Solver::Cvc5)), seconds: SOLVER_SECONDS, ..Default::default() };
    match model.filter(|model| model.loads(&rule.targets)) {
        Some(model) => prove::prove_on(model, rule, &options),
        None => prove::prove(rule, &options),
    }
}
