//! The rows of a whole plan, with where they came from, as JSON and CSV.

use super::summary::Summary;
use super::{FORMAT_VERSION, Measure, Row, Variant, spelled};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// A hash of the source, rules and models that the library was built from.
const BUILD: &str = include_str!(concat!(env!("OUT_DIR"), "/build_hash"));

const MEASURES: [&str; 12] = [
    "function",
    "cycles_before",
    "cycles",
    "bytes_before",
    "bytes",
    "stack",
    "objective",
    "lower_bound",
    "optimal",
    "saturation",
    "nodes",
    "classes",
];

/// What it takes to get the same rows again. Files are listed with their SHA-256.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    pub version: u32,
    pub tool_version: &'static str,
    pub build: &'static str,
    /// The name of the plan's file, and what it says.
    pub plan: String,
    pub axes: Value,
    pub inputs: BTreeMap<String, String>,
    pub models: BTreeMap<String, String>,
    /// In the order in which they load.
    pub rules: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub variants: Vec<Variant>,
    /// For each input, a row for each variant.
    pub rows: Vec<Row>,
}

impl Provenance {
    pub(super) fn new(plan: &Path, axes: Value) -> Provenance {
        Provenance {
            version: FORMAT_VERSION,
            tool_version: env!("CARGO_PKG_VERSION"),
            build: BUILD,
            plan: plan.file_name().unwrap_or_default().display().to_string(),
            axes,
            inputs: BTreeMap::new(),
            models: BTreeMap::new(),
            rules: Vec::new(),
        }
    }

    pub(super) fn credit(&self) -> String {
        format!("{}, aie-eqsat {} (build {})", self.plan, self.tool_version, self.build)
    }
}

impl Results {
    /// Each variant against the first, as a Markdown table.
    pub fn summary(&self) -> String {
        Summary::new(self).table()
    }

    pub(super) fn files(&self) -> Vec<(&'static str, String)> {
        let summary = Summary::new(self);
        vec![
            ("results.json", format!("{:#}\n", json!(self))),
            ("results.csv", self.csv()),
            ("summary.md", format!("{}\n{}\n", summary.table(), super::summary::as_text(&self.provenance.credit()))),
            ("cycles.svg", summary.cycles().svg(&self.provenance)),
            ("ratios.svg", summary.ratios().svg(&self.provenance)),
            ("seconds.svg", summary.seconds().svg(&self.provenance)),
        ]
    }

    /// A line for each function of each cell, or one without a function for a cell that has none.
    fn csv(&self) -> String {
        let mut lines = Vec::new();
        for row in &self.rows {
            let measures = row.functions.iter().map(Some).chain(row.functions.is_empty().then_some(None));
            lines.extend(measures.map(|measure| self.columns(row, measure)));
        }
        let header = lines.first().map(|line| line.iter().map(|(name, _)| field(name)).collect::<Vec<_>>());
        let records = lines.iter().map(|line| line.iter().map(|(_, text)| field(text)).collect());
        header.into_iter().chain(records).map(|record| record.join(",") + "\n").collect()
    }

    fn columns(&self, row: &Row, measure: Option<&Measure>) -> Vec<(&'static str, String)> {
        let (Provenance { version, tool_version, build, models, rules, .. }, measure) =
            (&self.provenance, json!(measure));
        let rules: Vec<&str> = rules.iter().map(|(_, hash)| hash.as_str()).collect();
        let mut columns = vec![("input", row.input.clone())];
        columns.extend(row.options.fields());
        columns.push(("status", spelled(&row.status)));
        columns.extend(MEASURES.map(|name| (name, spelled(&measure[name]))));
        columns.extend([
            ("seconds", row.seconds.to_string()),
            ("message", row.message.clone()),
            ("input_sha256", row.input_sha256.clone()),
            ("output_sha256", spelled(&row.output_sha256)),
            ("model_sha256", spelled(&row.options.cost.as_ref().and_then(|name| models.get(name)))),
            ("rules_sha256", rules.join(" ")),
            ("key", row.key.clone()),
            ("tool_version", (*tool_version).to_owned()),
            ("build", (*build).to_owned()),
            ("version", version.to_string()),
        ]);
        columns
    }
}

/// Quotes as RFC 4180 does, also for the readers that split at `;` or a tab. A spreadsheet would run a field that
/// starts like a formula, so that gets an apostrophe. No number here is negative.
fn field(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', ';', '"', '\t', '\r', '\n']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
