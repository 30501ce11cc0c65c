//! What the user's rules are worth, and why any of them did nothing. It takes further runs, so it arrives later.

use super::functions::{self, FunctionView};
use super::kernel::Lines;
use crate::authoring::{self, Fate, RuleTrial};
use crate::diagnostic::Source;
use crate::ir::Name;
use crate::pipeline::{Error, Options};
use crate::rules::language::Rule;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, Default, Serialize)]
pub(super) struct Comparison {
    /// The functions without the rules. There are none if the module then has no legal form.
    baseline: Vec<FunctionView>,
    fates: BTreeMap<Name, FateView>,
}

#[derive(Debug, Serialize)]
struct FateView {
    text: String,
    is_used: bool,
}

/// `options` are without `rules`.
pub(super) fn compare(source: &Source, options: &Options, rules: &[Rule], lines: &Lines) -> Result<Comparison, Error> {
    let trial = authoring::try_rules(source, options, rules)?;
    let (baseline, _) = functions::views(source, options, lines, trial.without.as_ref().ok(), Default::default())?;
    let view = |RuleTrial { name, mut fate, .. }| {
        if let Some(at) = fate.location_mut() {
            at.line = at.line.and_then(|line| lines.in_text(line));
        }
        (name, FateView { text: fate.to_string(), is_used: matches!(fate, Fate::Used { .. } | Fate::Enabled) })
    };
    Ok(Comparison { baseline, fates: trial.rules.into_iter().map(view).collect() })
}
