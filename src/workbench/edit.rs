//! The contents of the editors, and the runs that the page has made of them.

use super::analysis::{Analysis, Interest, analyze_with};
use super::comparison::{Comparison, compare};
use super::kernel::Lines;
use super::{Document, targets};
use crate::authoring;
use crate::diagnostic::{Diagnostic, Source};
use crate::discovery::{self, Discovery, Effort};
use crate::ir::{self, Name};
use crate::ops::FpMode;
use crate::pipeline::{self, Options};
use crate::report::{Size, Summary};
use crate::rules::Budget;
use crate::rules::language::Rule;
use serde::{Deserialize, Serialize};

/// How often one of the user's rules may rewrite its own results in a function. A rule that is half typed often never
/// stops, and the node budget alone would let it run for half a minute.
const MAX_REPEATS: u64 = 32;
const INPUT_NAME: &str = "the input";

#[derive(Serialize, Deserialize)]
pub(super) struct Edit {
    ir: String,
    /// What `ir` was compiled from, if the editor holds C or C++.
    kernel: Option<Document>,
    rules: String,
    fp: FpMode,
    /// A built-in model, in place of the session's.
    target: Option<String>,
    /// The one that the page shows.
    function: Option<String>,
}

/// One function of a run whose e-graphs are not wanted.
#[derive(Serialize)]
pub(super) struct Outline {
    name: Name,
    before: Size,
    after: Size,
    summary: Summary,
}

impl Edit {
    pub fn analyze(&self, session: Options, rules_name: &str) -> anyhow::Result<Analysis> {
        let (source, edited) = match (self.source(), self.rules(rules_name)) {
            (Ok(source), Ok(edited)) => (source, edited),
            (source, edited) => {
                let in_input = source.and_then(|source| ir::parse(&source)).err().filter(|_| self.kernel.is_none());
                return Ok(Analysis::of_errors(in_input, edited.err()));
            }
        };
        let interest = Interest { kernel: self.kernel.as_ref(), function: self.function.as_deref() };
        Ok(analyze_with(&source, &with_rules(self.options(session)?, &edited), interest).1)
    }

    pub fn compare(&self, session: Options, rules_name: &str) -> anyhow::Result<Comparison> {
        let source = self.source()?;
        let lines = Lines::of(&source, self.kernel.as_ref());
        Ok(compare(&source, &self.options(session)?, &self.rules(rules_name)?, &lines)?)
    }

    pub fn outline(&self, session: Options, rules_name: &str) -> anyhow::Result<Vec<Outline>> {
        let source = self.source()?;
        let output = pipeline::optimize(&source, &with_rules(self.options(session)?, &self.rules(rules_name)?))?;
        let functions = Lines::of(&source, self.kernel.as_ref()).report(&output.report).functions.into_iter();
        let outlines = functions.map(|report| Outline {
            name: report.name,
            before: report.before,
            after: report.after,
            summary: report.summary(),
        });
        Ok(outlines.collect())
    }

    /// For the loop that holds a line of the editor, or else for all hot loops.
    pub fn discover(&self, session: Options, rules_name: &str, line: Option<usize>) -> anyhow::Result<Discovery> {
        let source = self.source()?;
        let origins = Lines::of(&source, self.kernel.as_ref());
        let of_module =
            |line| (1..=source.text.lines().count()).filter(|&each| origins.in_text(each) == Some(line)).collect();
        let effort = Effort { lines: line.map(of_module), ..Effort::default() };
        let options = with_rules(self.options(session)?, &self.rules(rules_name)?);
        Ok(discovery::discover(std::slice::from_ref(&source), &options, &effort, &|_| {})?)
    }

    fn source(&self) -> Result<Source, Diagnostic> {
        let text = targets::retargeted(&self.ir, self.target.as_deref().unwrap_or_default());
        ir::read_source(self.kernel.as_ref().map_or(INPUT_NAME, |kernel| &kernel.name), text.as_bytes())
    }

    fn rules(&self, name: &str) -> Result<Vec<Rule>, Diagnostic> {
        authoring::parse_rules(&Source::new(name, &self.rules))
    }

    fn options(&self, session: Options) -> anyhow::Result<Options> {
        let budget = Budget { repeats: Some(MAX_REPEATS), ..session.budget };
        Ok(Options { fp: self.fp, budget, ..for_target(session, self.target.as_deref())? })
    }
}

/// The page may name a built-in model, but never a file.
pub(super) fn for_target(session: Options, target: Option<&str>) -> anyhow::Result<Options> {
    let Some(target) = target else { return Ok(session) };
    anyhow::ensure!(targets::all().iter().any(|name| name == target), "there is no built-in model `{target}`");
    Ok(Options { cost: Some(target.to_owned()), ..session })
}

fn with_rules(mut options: Options, edited: &[Rule]) -> Options {
    options.rules.extend(authoring::with_distinct_names(edited, &options));
    // The page shows what a rule does, even a wrong one.
    options.skip_checker |= !options.rules.is_empty();
    options
}
