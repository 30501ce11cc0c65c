//! Puts the model's verdicts and figures beside Peano's, for each row's probe and each example.

use super::measure::{Compiler, Figures, Measured};
use super::mend;
use aie_eqsat::cost::{self, Model, Probe};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir;
use aie_eqsat::pipeline::{self, Error, Options};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

const EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/example_files.rs"));

#[derive(Serialize)]
pub struct Examination {
    pub architecture: String,
    /// Whether the calls of library routines were linked too.
    pub can_link: bool,
    pub probes: Vec<Comparison>,
    pub rows_without_probe: Vec<String>,
    pub examples: Vec<Comparison>,
    /// What `--set` takes.
    pub overrides: Vec<String>,
}

#[derive(Serialize)]
pub struct Comparison {
    /// Of the row or the example.
    pub name: String,
    /// A probe's operation.
    pub form: Option<String>,
    pub verdict: Verdict,
    /// Why Peano refused it, or why its result could not be read.
    pub cause: Option<String>,
    pub functions: BTreeMap<String, Pair>,
    pub module: String,
    /// Peano's messages, or its assembly where the figures differ.
    pub evidence: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    BothAccept,
    BothRefuse,
    OnlyPeanoRefuses,
    OnlyModelRefuses,
    /// Peano's result could not be read, or the model says that it does not link and that could not be tried.
    Untested,
}

#[derive(Serialize)]
pub struct Pair {
    pub model: Figures,
    pub peano: Figures,
}

impl Pair {
    /// Sizes in bytes are left out, since they follow the bundles and never agree to the byte.
    pub fn differs(&self) -> bool {
        self.model != Figures { bytes: self.model.bytes, ..self.peano.clone() }
    }
}

impl Examination {
    /// Whether Peano refuses something that the optimizer would give it.
    pub fn has_refusals(&self) -> bool {
        self.probes.iter().chain(&self.examples).any(|each| each.verdict == Verdict::OnlyPeanoRefuses)
    }
}

pub fn examine(
    model: &Model,
    given: &[String],
    compiler: &Compiler,
    progress: &ProgressBar,
) -> anyhow::Result<Examination> {
    let rows = model.probes();
    let probed: Vec<(&str, &Probe)> = rows.iter().filter_map(|(row, probe)| Some((*row, probe.as_ref()?))).collect();
    progress.set_length((probed.len() + EXAMPLES.len()) as u64);
    let try_probe = |&(row, probe): &(&str, &Probe)| {
        progress.inc(1);
        Ok(Comparison { form: Some(probe.form.clone()), ..compare(row, &probe.text, model, compiler)? })
    };
    let probes: Vec<Comparison> = probed.par_iter().map(try_probe).collect::<anyhow::Result<_>>()?;

    let options = Options { cost: Some(model.name.clone()), overrides: given.to_vec(), ..Options::default() };
    let try_example = |&(name, text): &(&str, &str)| {
        progress.inc(1);
        let text = text.replace("target triple = \"aie2\"", &format!("target triple = \"{}\"", compiler.architecture));
        match pipeline::optimize(&Source::new(name, &text), &options) {
            Ok(output) => compare(name, &output.text, model, compiler).map(Some),
            // The given overrides leave it no legal form, so Peano would never see it.
            Err(Error::Illegal(_)) => Ok(None),
            Err(other) => Err(other.into()),
        }
    };
    let examples: Vec<Option<Comparison>> = EXAMPLES.par_iter().map(try_example).collect::<anyhow::Result<_>>()?;
    let examples: Vec<Comparison> = examples.into_iter().flatten().collect();
    Ok(Examination {
        architecture: compiler.architecture.clone(),
        can_link: compiler.can_link,
        overrides: mend::overrides(model, given, &probes, &examples),
        probes,
        rows_without_probe: rows.iter().filter(|(_, probe)| probe.is_none()).map(|&(row, _)| row.to_owned()).collect(),
        examples,
    })
}

/// By function. `None` if the model calls the module illegal.
pub fn estimate(text: &str, model: &Model) -> anyhow::Result<Option<BTreeMap<String, Figures>>> {
    let module = ir::parse_with_layout(&Source::new("probe.ll", text), &model.layout)?;
    let figures = module.functions.iter().filter(|function| !function.is_declaration()).map(|function| {
        let estimate = cost::estimate(model, &module, function);
        let mut loops: Vec<u64> = estimate.loops.iter().map(|each| each.cycles_per_iteration).collect();
        loops.sort();
        let figures = Figures { bundles: estimate.bundles, loops, frame: estimate.frame, bytes: estimate.bytes };
        (function.name.to_string(), figures)
    });
    Ok(cost::check(model, &module).is_empty().then(|| figures.collect()))
}

fn compare(name: &str, text: &str, model: &Model, compiler: &Compiler) -> anyhow::Result<Comparison> {
    let mut comparison = Comparison {
        name: name.to_owned(),
        form: None,
        verdict: Verdict::BothAccept,
        cause: None,
        functions: BTreeMap::new(),
        module: text.to_owned(),
        evidence: None,
    };
    // One result that cannot be read must not cost the report, which is then needed most.
    let measured = match compiler.compile(text) {
        Ok(measured) => measured,
        Err(error) => {
            return Ok(Comparison { verdict: Verdict::Untested, cause: Some(format!("{error:#}")), ..comparison });
        }
    };
    match (estimate(text, model)?, measured) {
        (estimates, Measured::Refused { cause, messages }) => {
            comparison.verdict = if estimates.is_some() { Verdict::OnlyPeanoRefuses } else { Verdict::BothRefuse };
            (comparison.cause, comparison.evidence) = (Some(cause), Some(messages));
        }
        (None, Measured::Compiled { assembly, is_link_untested, .. }) => {
            comparison.verdict = if is_link_untested { Verdict::Untested } else { Verdict::OnlyModelRefuses };
            comparison.evidence = Some(assembly);
        }
        (Some(estimates), Measured::Compiled { mut functions, assembly, .. }) => {
            for (name, model) in estimates {
                let peano = functions.remove(&name).unwrap_or_default();
                comparison.functions.insert(name, Pair { model, peano });
            }
            comparison.evidence = comparison.functions.values().any(Pair::differs).then_some(assembly);
        }
    }
    Ok(comparison)
}
