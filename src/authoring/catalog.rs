//! Every rule, declarative or native, in one form.

use super::{duplicates::place, spelling};
use crate::ir::Name;
use crate::ops::FpMode;
use crate::rules::language::{self, Phase, Rule};
use crate::{legalize, passes};
use serde::Serialize;

/// How many levels of a left side its summary spells out.
const SUMMARY_DEPTH: u32 = 2;

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub name: Name,
    pub family: Name,
    /// `simplify`, `soften`, `select` or `native`.
    pub phase: &'static str,
    /// The targets that load it, with commas between them. `None` stands for all.
    pub target: Option<Name>,
    /// The weakest `--fp` mode under which it holds.
    pub fp: FpMode,
    /// `FILE:LINE`, unless the rule is native.
    pub source: Option<String>,
    /// What a native rule does, or the left side of a declarative rule's first instance.
    pub summary: String,
}

pub(super) fn listed(targets: &[impl AsRef<str>]) -> Option<Name> {
    let names: Vec<&str> = targets.iter().map(AsRef::as_ref).collect();
    (!names.is_empty()).then(|| names.join(", ").into())
}

/// The built-in rules and `extra`, by family.
pub fn catalog(extra: &[Rule]) -> Vec<Entry> {
    let in_rust = |name: &str, family: &str, targets: &[&str], summary: &str| Entry {
        name: name.into(),
        family: family.into(),
        phase: "native",
        target: listed(targets),
        fp: FpMode::Exact,
        source: None,
        summary: summary.to_owned(),
    };
    let natives =
        legalize::native_rules().into_iter().map(|rule| in_rust(rule.name, rule.family, rule.targets, rule.summary));
    let passes =
        passes::all().map(|pass| Entry { fp: pass.fp, ..in_rust(pass.name, pass.family, pass.targets, pass.summary) });
    let declared = language::built_in().iter().chain(extra).map(|rule| Entry {
        name: rule.name,
        family: rule.family,
        phase: match rule.phase {
            Phase::Simplify => "simplify",
            Phase::Soften => "soften",
            Phase::Select => "select",
        },
        target: listed(&rule.targets),
        fp: rule.fp,
        source: Some(place(rule)),
        summary: rule.instances.first().map_or_else(String::new, |first| {
            format!(
                "{}: {}",
                spelling::term(first, first.left, SUMMARY_DEPTH),
                spelling::ty(first.terms[first.left].ty)
            )
        }),
    });
    let mut entries: Vec<Entry> = natives.chain(passes).chain(declared).collect();
    entries.sort_by_key(|entry| entry.family.as_str());
    entries
}
