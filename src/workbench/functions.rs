//! Each function before and after, with its schedules.

use super::picture::Picture;
use crate::cost::{self, Estimator, LoopEstimate, Model};
use crate::diagnostic::Source;
use crate::ir::{self, Function, Module, Name};
use crate::pipeline::{Error, Options, Output};
use crate::report::FunctionReport;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct FunctionView {
    report: FunctionReport,
    before: Code,
    /// `None` if the module has no legal form.
    after: Option<Code>,
    picture: Option<Picture>,
}

#[derive(Debug, Serialize)]
struct Code {
    text: String,
    first_line: usize,
    loops: Vec<Loop>,
}

#[derive(Debug, Serialize)]
struct Loop {
    label: String,
    #[serde(flatten)]
    estimate: LoopEstimate,
}

/// What is kept of a function's search.
pub(super) type Findings = FxHashMap<Name, (FunctionReport, Picture)>;

/// The output is read back, so that what is shown is the very text that the main command writes.
pub(super) fn views(
    input: &Module,
    model: &Model,
    options: &Options,
    output: Option<&Output>,
    mut findings: Findings,
) -> Result<Vec<FunctionView>, Error> {
    let parse = |output: &Output| ir::parse_with_layout(&Source::new("the output", &output.text), &model.layout);
    let after = output.map(parse).transpose().map_err(Error::Internal)?;
    let reports = output.iter().flat_map(|output| &output.report.functions);
    let reports: FxHashMap<Name, &FunctionReport> = reports.map(|report| (report.name, report)).collect();
    let sizes = cost::assume_sizes(model, input, &options.assumptions)?;
    let mut on_input = Estimator::new(model, input).assuming(&sizes);
    let mut on_output = after.as_ref().map(|after| (after, Estimator::new(model, after).assuming(&sizes)));
    let view = |function: &Function| {
        let (searched, picture) = findings.remove(&function.name).unzip();
        let report = reports.get(&function.name).copied().cloned().or(searched)?;
        let after = on_output
            .as_mut()
            .and_then(|(module, estimator)| Some(Code::of(module, module.function(function.name)?, estimator)));
        Some(FunctionView { report, before: Code::of(input, function, &mut on_input), after, picture })
    };
    Ok(input.functions.iter().filter_map(view).collect())
}

impl Code {
    fn of(module: &Module, function: &Function, estimator: &mut Estimator) -> Code {
        let labelled = |(estimate, number): (LoopEstimate, usize)| Loop {
            label: function[estimate.header].name.map_or_else(|| format!("loop {number}"), |name| format!("%{name}")),
            estimate,
        };
        Code {
            text: function.original.map_or_else(|| function.print(), |span| module.source.slice(span).to_owned()),
            first_line: function.original.map_or(1, |span| module.source.line_of(span)),
            loops: estimator.estimate(function).loops.into_iter().zip(1..).map(labelled).collect(),
        }
    }
}
