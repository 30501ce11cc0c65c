//! Everything that the page shows about one run. `page/types.js` describes its JSON form.

use super::functions::{self, FunctionView};
use super::picture::Picture;
use crate::cost::ModelError;
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::Name;
use crate::pipeline::{self, Error, Inspection, Options, Output};
use crate::rules::language::Rule;
use serde::Serialize;
use std::hash::{DefaultHasher, Hash, Hasher};

/// More errors than anyone reads before mending the first.
const MAX_PROBLEMS: usize = 100;

#[derive(Debug, Default, Serialize)]
pub struct Analysis {
    model: Option<String>,
    ir_problems: Vec<Problem>,
    rule_problems: Vec<Problem>,
    /// An error that has no place in either text.
    failure: Option<String>,
    warnings: Vec<String>,
    /// Those in the editor.
    rules: Vec<RuleView>,
    functions: Vec<FunctionView>,
}

#[derive(Debug, Serialize)]
struct Problem {
    line: usize,
    column: usize,
    message: String,
}

#[derive(Debug, Serialize)]
struct RuleView {
    name: Name,
    line: usize,
    /// Changes whenever what the rule claims does.
    key: String,
}

/// Optimizes as [`pipeline::optimize`] does, and gathers what the page shows.
pub fn analyze(source: &Source, options: &Options) -> (Result<Output, Error>, Analysis) {
    let look = |seen: Inspection| (seen.report.clone(), Picture::of(&seen));
    let inspected = pipeline::inspect(source, options, look);
    let mut analysis = Analysis::default();
    match &inspected.output {
        Ok(output) => analysis.warnings.clone_from(&output.report.warnings),
        Err(Error::Input(error)) => analysis.ir_problems.push(Problem::of(error)),
        Err(Error::Illegal(lines)) => analysis.ir_problems.extend(lines.iter().take(MAX_PROBLEMS).map(Problem::of)),
        Err(Error::Model(error @ ModelError::NoTriple)) => {
            analysis.failure = Some(format!("{error}; or add a line such as: target triple = \"aie2\" or \"aie2p\""));
        }
        Err(error) => analysis.failure = Some(error.to_string()),
    }
    if matches!(inspected.output, Ok(_) | Err(Error::Illegal(_))) {
        let (output, findings) = (inspected.output.as_ref().ok(), inspected.functions.into_iter().collect());
        let views = pipeline::load(source, options.cost.as_deref(), &options.overrides)
            .and_then(|(input, model)| Ok((functions::views(&input, &model, options, output, findings)?, model.name)));
        match views {
            Ok((functions, model)) => (analysis.functions, analysis.model) = (functions, Some(model)),
            Err(error) => analysis.failure = Some(error.to_string()),
        }
    }
    (inspected.output, analysis)
}

impl Analysis {
    pub(super) fn of_errors(in_ir: Option<Diagnostic>, in_rules: Option<Diagnostic>) -> Analysis {
        let [ir_problems, rule_problems] = [in_ir, in_rules].map(|error| error.iter().map(Problem::of).collect());
        Analysis { ir_problems, rule_problems, ..Analysis::default() }
    }

    pub(super) fn with_rules(self, edited: &[Rule]) -> Analysis {
        let view = |rule: &Rule| {
            let mut hasher = DefaultHasher::new();
            format!("{:?}", (rule.fp, rule.error, rule.is_equality, &rule.instances)).hash(&mut hasher);
            RuleView { name: rule.name, line: rule.source.line_of(rule.span), key: format!("{:x}", hasher.finish()) }
        };
        Analysis { rules: edited.iter().map(view).collect(), ..self }
    }
}

impl Problem {
    fn of(error: &Diagnostic) -> Problem {
        Problem { line: error.line, column: error.column, message: error.message.clone() }
    }
}
