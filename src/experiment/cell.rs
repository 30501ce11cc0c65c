//! One run of the optimizer, and the row that it gives.

use super::{Plan, Variant, sha256};
use crate::authoring::Export;
use crate::ir::{self, Name};
use crate::pipeline::{self, Error, Output};
use crate::report::FunctionReport;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// A hash of all that decides the rest of the row, `seconds` aside.
    pub key: String,
    pub input: String,
    pub input_sha256: String,
    pub options: Variant,
    pub status: Status,
    /// Why the cell failed, or else the optimizer's warnings.
    pub message: String,
    pub output_sha256: Option<String>,
    pub functions: Vec<Measure>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// No rule gives a legal form. Under an ablation that is a result, not a failure.
    Illegal,
    Error,
    Panic,
}

/// One function of a cell. Cycles are the scheduler's estimates, and the objective is extraction's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub function: Name,
    pub cycles_before: u64,
    pub cycles: u64,
    pub bytes_before: u64,
    pub bytes: u64,
    pub stack: u64,
    pub objective: f64,
    pub lower_bound: f64,
    pub optimal: bool,
    pub saturation: String,
    pub nodes: usize,
    pub classes: usize,
}

/// The row of a cell, and its e-graphs if the plan exports them.
pub(super) fn run(plan: &Plan, number: usize) -> (Row, Vec<Export>) {
    let ((input, variant), mut exports) = (plan.cell(number), Vec::new());
    let row = measure(plan, number, || {
        let (source, options) = (ir::read_source(&input.name, &input.bytes)?, plan.options(variant));
        let inspected =
            pipeline::inspect(&source, &options, |seen| (!plan.exports.is_empty()).then(|| Export::of(&seen)));
        exports.extend(inspected.functions.into_iter().filter_map(|(_, export)| export));
        inspected.output
    });
    (row, exports)
}

fn measure(plan: &Plan, number: usize, optimize: impl FnOnce() -> Result<Output, Error>) -> Row {
    let ((input, variant), start) = (plan.cell(number), Instant::now());
    let (status, message, output) = match catch_unwind(AssertUnwindSafe(optimize)) {
        Ok(Ok(output)) => (Status::Ok, output.report.warnings.join("; "), Some(output)),
        Ok(Err(error @ Error::Illegal(_))) => (Status::Illegal, error.to_string(), None),
        Ok(Err(error)) => (Status::Error, error.to_string(), None),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (Status::Panic, text.unwrap_or_default().to_owned(), None)
        }
    };
    Row {
        key: plan.key(number),
        input: input.name.clone(),
        input_sha256: plan.provenance.inputs[&input.name].clone(),
        options: variant.clone(),
        status,
        message: message.lines().next().unwrap_or_default().to_owned(),
        seconds: rounded(start.elapsed().as_secs_f64()),
        output_sha256: output.as_ref().map(|output| sha256(output.text.as_bytes())),
        functions: output.iter().flat_map(|output| &output.report.functions).map(Measure::of).collect(),
    }
}

/// A short decimal comes back from a journal as the very same number.
fn rounded(value: f64) -> f64 {
    format!("{:.12e}", (value * 1000.0).round() / 1000.0).parse().unwrap_or(value)
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Status::Error | Status::Panic)
    }
}

impl Measure {
    fn of(report: &FunctionReport) -> Measure {
        Measure {
            function: report.name,
            cycles_before: report.before.cycles,
            cycles: report.after.cycles,
            bytes_before: report.before.bytes,
            bytes: report.after.bytes,
            stack: report.after.stack,
            objective: rounded(report.cost_after),
            lower_bound: rounded(report.lower_bound),
            optimal: report.optimal,
            saturation: super::spelled(&report.saturation),
            nodes: report.phases.last().map_or(0, |phase| phase.nodes),
            classes: report.phases.last().map_or(0, |phase| phase.classes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_a_row() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("f.ll"), "").unwrap();
        std::fs::write(folder.path().join("plan.toml"), "version = 1\ninputs = ['f.ll']").unwrap();
        let plan = Plan::read(&folder.path().join("plan.toml")).unwrap();
        let row = measure(&plan, 0, || rayon::join(|| (), || panic!("index {} is out of range", plan.cell_count())).1);
        assert_eq!((row.status, row.message.as_str()), (Status::Panic, "index 1 is out of range"));
    }
}
