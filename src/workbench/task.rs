//! What the page asks of a worker.

use super::analysis::{Analysis, analyze};
use super::comparison::{Comparison, compare};
use crate::cost::Model;
use crate::diagnostic::Source;
use crate::ir;
use crate::ops::FpMode;
use crate::pipeline::{ExtractorKind, Options};
use crate::rules::language::{self, Rule};
use crate::verify::prove::{self, Solver, Verdict};
use serde::{Deserialize, Serialize};

/// The solver's time for one query. `rules prove` waits longer.
const SOLVER_SECONDS: u32 = 20;
const INPUT_NAME: &str = "the input";

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Analyze(Edit),
    /// The same without the solver, to show while that works.
    Preview(Edit),
    Compare(Edit),
    Prove(Claim),
}

/// The contents of the editors.
#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    ir: String,
    rules: String,
    fp: FpMode,
}

/// One rule of a text.
#[derive(Serialize, Deserialize)]
pub(super) struct Claim {
    rules: String,
    name: String,
    /// The name of the model that the page shows, whose arithmetic judges the rule.
    model: Option<String>,
}

#[derive(Serialize)]
struct Proof {
    text: String,
    verdict: Verdict,
}

impl Task {
    /// As JSON.
    pub fn answer(&self, options: Options, rules_name: &str) -> anyhow::Result<Vec<u8>> {
        Ok(match self {
            Task::Analyze(edit) => serde_json::to_vec(&edit.analyze(options, rules_name))?,
            Task::Preview(edit) => {
                serde_json::to_vec(&edit.analyze(Options { extractor: ExtractorKind::Greedy, ..options }, rules_name))?
            }
            Task::Compare(edit) => serde_json::to_vec(&edit.compare(options, rules_name)?)?,
            Task::Prove(Claim { rules, name, model }) => {
                let rules = language::parse(&Source::new(rules_name, rules)).unwrap_or_default();
                let missing = || Verdict::Unchecked(format!("there is no rule `{name}`"));
                // The page may name a built-in model, but never a file.
                let built_in = model.as_deref().filter(|&shown| Model::built_in().any(|name| name == shown));
                let model = options
                    .cost
                    .as_deref()
                    .or(built_in)
                    .map(|name| Model::load(name, &options.overrides))
                    .transpose()?;
                let rule = rules.iter().find(|rule| rule.name == *name);
                let verdict = rule.map_or_else(missing, |rule| verdict_on(rule, model.as_ref()));
                serde_json::to_vec(&Proof { text: verdict.to_string(), verdict })?
            }
        })
    }
}

impl Edit {
    fn analyze(&self, mut options: Options, rules_name: &str) -> Analysis {
        let source = ir::read_source(INPUT_NAME, self.ir.as_bytes());
        let (source, edited) = match (source, language::parse(&Source::new(rules_name, &self.rules))) {
            (Ok(source), Ok(edited)) => (source, edited),
            (source, edited) => {
                let in_ir = source.and_then(|source| ir::parse(&source)).err();
                return Analysis::of_errors(in_ir, edited.err());
            }
        };
        options.fp = self.fp;
        options.rules.extend_from_slice(&edited);
        // The page shows what a rule does, even a wrong one.
        options.skip_checker = !options.rules.is_empty();
        analyze(&source, &options).1.with_rules(&edited)
    }

    fn compare(&self, options: Options, rules_name: &str) -> anyhow::Result<Comparison> {
        let edited = language::parse(&Source::new(rules_name, &self.rules))?;
        Ok(compare(&Source::new(INPUT_NAME, &self.ir), &Options { fp: self.fp, ..options }, &edited)?)
    }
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
