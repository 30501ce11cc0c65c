//! Each function before and after, with what its search found.

use super::code::{Code, Writer};
use super::kernel::Lines;
use super::picture::Picture;
use crate::authoring::{self, Sources};
use crate::cost::{self, Estimator};
use crate::diagnostic::{Source, Span};
use crate::ir::{self, Function, Name};
use crate::pipeline::{self, Error, Inspection, Options, Output};
use crate::report::{FunctionReport, InputLoops, Summary};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct FunctionView {
    report: FunctionReport,
    /// `None`, like `after`, if the module has no legal form.
    summary: Option<Summary>,
    before: Code,
    after: Option<Code>,
    pub picture: Option<Picture>,
}

/// What is kept of a function's search.
pub(super) struct Finding {
    report: FunctionReport,
    picture: Picture,
    /// For each instruction of the output, the one of the input that it helps to compute.
    trace: Vec<Option<Span>>,
}

impl Finding {
    /// `room` bounds the classes that are kept.
    pub fn of(seen: &Inspection, lines: &Lines, room: usize) -> Finding {
        let (graph, sources) = (&seen.search.graph, Sources::new(&seen.search.graph));
        let trace = seen.chosen.map(|candidate| authoring::trace(graph, &sources, candidate)).unwrap_or_default();
        Finding { report: seen.report.clone(), picture: Picture::of(seen, &sources, lines, room), trace }
    }
}

/// With the name of the model. The output is read back, so that what is shown is the very text that the main command
/// writes.
pub(super) fn views(
    source: &Source,
    options: &Options,
    lines: &Lines,
    output: Option<&Output>,
    mut findings: FxHashMap<Name, Finding>,
) -> Result<(Vec<FunctionView>, String), Error> {
    let (input, model) = pipeline::load(source, options.cost.as_deref(), &options.overrides)?;
    let parse = |output: &Output| ir::parse_with_layout(&Source::new("the output", &output.text), &model.layout);
    let after = output.map(parse).transpose().map_err(Error::Internal)?;
    let reports = output.into_iter().flat_map(|output| lines.report(&output.report).functions);
    let mut reports: FxHashMap<Name, FunctionReport> = reports.map(|report| (report.name, report)).collect();
    let sizes = cost::assume_sizes(&model, &input, &options.assumptions)?;
    let writer = Writer { input: &input.source, loops: InputLoops::of(&input.source, &input.functions), lines };
    let mut on_input = Estimator::new(&model, &input).assuming(&sizes);
    let mut on_output = after.as_ref().map(|after| (after, Estimator::new(&model, after).assuming(&sizes)));
    let view = |function: &Function| {
        let finding = findings.remove(&function.name);
        let report = reports.remove(&function.name).or_else(|| Some(finding.as_ref()?.report.clone()))?;
        let own_places: Vec<Option<Span>> = function.placed_insts().map(|(_, inst)| inst.span).collect();
        let trace = finding.as_ref().filter(|_| report.is_changed).map_or(&own_places, |finding| &finding.trace);
        let after = on_output.as_mut().and_then(|(module, estimator)| {
            Some(writer.code(module, module.function(function.name)?, trace, estimator))
        });
        Some(FunctionView {
            summary: after.is_some().then(|| report.summary()),
            report,
            before: writer.code(&input, function, &own_places, &mut on_input),
            after,
            picture: finding.map(|finding| finding.picture),
        })
    };
    let views = input.functions.iter().filter_map(view).collect();
    Ok((views, model.name.clone()))
}
