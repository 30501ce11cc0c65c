//! Everything that the page shows about one run. `page/types.js` describes its JSON form.

use super::classes::Class;
use super::functions::{self, Finding, FunctionView};
use super::kernel::Lines;
use super::{Document, targets};
use crate::cost::ModelError;
use crate::diagnostic::{Diagnostic, Source};
use crate::pipeline::{self, Error, Inspection, Options, Output};
use serde::Serialize;

/// More errors than anyone reads before mending the first.
const MAX_PROBLEMS: usize = 100;
/// The classes that the functions of a module share among them. The one that the page shows is always whole.
const MAX_MODULE_CLASSES: usize = 200_000;
/// The page fetches this many classes at a time.
const CLASSES_PER_PAGE: usize = 256;

#[derive(Debug, Default, Serialize)]
pub struct Analysis {
    model: Option<String>,
    /// The built-in models that the input can be tried on.
    targets: Vec<String>,
    input_problems: Vec<Problem>,
    rule_problems: Vec<Problem>,
    /// An error that has no place in either text.
    failure: Option<String>,
    warnings: Vec<String>,
    functions: Vec<FunctionView>,
}

#[derive(Debug, Serialize)]
pub(super) struct Problem {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// What the page adds to a plain run.
#[derive(Clone, Copy, Default)]
pub(super) struct Interest<'i> {
    /// The C or C++ that the module was compiled from.
    pub kernel: Option<&'i Document>,
    /// The function whose e-graph is wanted in full, however large the module is.
    pub function: Option<&'i str>,
}

/// Optimizes as [`pipeline::optimize`] does, and gathers what the page shows.
pub fn analyze(source: &Source, options: &Options) -> (Result<Output, Error>, Analysis) {
    analyze_with(source, options, Interest::default())
}

pub(super) fn analyze_with(
    source: &Source,
    options: &Options,
    interest: Interest,
) -> (Result<Output, Error>, Analysis) {
    let lines = Lines::of(source, interest.kernel);
    let look = |seen: Inspection| {
        let defined = seen.job.module.functions.iter().filter(|function| !function.is_declaration()).count();
        let is_wanted = interest.function == Some(seen.report.name.as_str());
        Finding::of(&seen, &lines, if is_wanted { usize::MAX } else { MAX_MODULE_CLASSES.div_ceil(defined) })
    };
    let inspected = pipeline::inspect(source, options, look);
    let mut analysis = Analysis { targets: targets::suiting(&source.text), ..Analysis::default() };
    match &inspected.output {
        Ok(output) => analysis.warnings.clone_from(&output.report.warnings),
        Err(Error::Input(error)) => analysis.note_errors(std::slice::from_ref(error), &lines),
        Err(Error::Illegal(errors)) => analysis.note_errors(errors, &lines),
        Err(Error::Model(error @ ModelError::NoTriple)) => {
            analysis.failure = Some(format!("{error}; or add a line such as: target triple = \"aie2\" or \"aie2p\""));
        }
        Err(error) => analysis.failure = Some(error.to_string()),
    }
    if matches!(inspected.output, Ok(_) | Err(Error::Illegal(_))) {
        let findings = inspected.functions.into_iter().collect();
        match functions::views(source, options, &lines, inspected.output.as_ref().ok(), findings) {
            Ok((functions, model)) => (analysis.functions, analysis.model) = (functions, Some(model)),
            Err(error) => analysis.failure = Some(error.to_string()),
        }
    }
    analysis.number_pages();
    (inspected.output, analysis)
}

impl Analysis {
    pub(super) fn of_errors(in_input: Option<Diagnostic>, in_rules: Option<Diagnostic>) -> Analysis {
        let [input_problems, rule_problems] = [in_input, in_rules].map(|error| error.iter().map(Problem::of).collect());
        Analysis { input_problems, rule_problems, ..Analysis::default() }
    }

    /// The classes of all the e-graphs, in pieces. They are no part of the analysis as JSON.
    pub(super) fn pages(&self) -> impl Iterator<Item = &[Class]> {
        let pictures = self.functions.iter().filter_map(|function| function.picture.as_ref());
        pictures.flat_map(|picture| picture.classes.chunks(CLASSES_PER_PAGE))
    }

    fn number_pages(&mut self) {
        let mut pages = 0;
        for picture in self.functions.iter_mut().filter_map(|function| function.picture.as_mut()) {
            (picture.first_page, picture.page_size) = (pages, CLASSES_PER_PAGE);
            pages += picture.classes.len().div_ceil(CLASSES_PER_PAGE);
        }
    }

    fn note_errors(&mut self, errors: &[Diagnostic], lines: &Lines) {
        for error in errors.iter().take(MAX_PROBLEMS) {
            match lines.in_editor(error.clone()) {
                Ok(error) => self.input_problems.push(Problem::of(&error)),
                Err(elsewhere) => self.failure = self.failure.take().or(Some(elsewhere.to_string())),
            }
        }
    }
}

impl Problem {
    pub fn of(error: &Diagnostic) -> Problem {
        Problem { line: error.line, column: error.column, message: error.message.clone() }
    }
}
