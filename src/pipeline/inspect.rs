//! A normal run that also shows a caller each function's saturated e-graph.

use super::{Candidate, Error, Job, Options, Output, Search};
use crate::diagnostic::Source;
use crate::ir::Name;
use crate::report::FunctionReport;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// One function after extraction. The run has finished with the search, so the caller may change it.
pub struct Inspection<'a> {
    pub job: Job<'a>,
    pub search: Search<'a>,
    /// The best program in the e-graph, if any is legal. It is the output only where `report.is_changed`.
    pub chosen: Option<&'a Candidate>,
    pub report: &'a FunctionReport,
    /// The text of the stage that [`Options::dump`] names, if the function got that far.
    pub dump: Option<String>,
}

pub struct Inspected<T> {
    pub output: Result<Output, Error>,
    /// What the caller made of each function that went through an e-graph, in the module's order.
    pub functions: Vec<(Name, T)>,
}

/// Optimizes as [`super::optimize`] does, and calls `look` on each search, from several threads.
///
/// ```
/// use aie_eqsat::{diagnostic::Source, pipeline};
///
/// let source = Source::new("f.ll", "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}");
/// let options = pipeline::Options { cost: Some("generic".into()), ..Default::default() };
/// let inspected = pipeline::inspect(&source, &options, |seen| seen.search.graph.steps().len());
/// assert!(inspected.functions[0].1 > 0);
/// assert!(inspected.output?.text.contains("ret i32 %x"));
/// # Ok::<(), pipeline::Error>(())
/// ```
pub fn inspect<T: Send>(source: &Source, options: &Options, look: impl Fn(Inspection) -> T + Sync) -> Inspected<T> {
    let kept = Mutex::new(BTreeMap::new());
    let observer = |inspection: Inspection| {
        let (function, bytes) = (inspection.search.graph.function, inspection.report.after.bytes);
        let seen = look(inspection);
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.entry((function.original, function.name)).or_insert_with(Vec::new).push((bytes, seen));
    };
    let output = super::run(source, options, &|_, _| {}, Some(&observer));
    // A function is searched again where room is short. Its size tells which search gave the output.
    let reports = output.iter().flat_map(|output| &output.report.functions);
    let final_bytes: BTreeMap<Name, u64> = reports.map(|report| (report.name, report.after.bytes)).collect();
    let mut functions = Vec::new();
    for ((_, name), mut searches) in kept.into_inner().unwrap_or_else(PoisonError::into_inner) {
        let position = searches.iter().position(|(bytes, _)| final_bytes.get(&name) == Some(bytes));
        functions.push((name, searches.swap_remove(position.unwrap_or(0)).1));
    }
    Inspected { output, functions }
}
