//! The overrides that bring a model nearer to what Peano did.
//!
//! None of them allows anything new: one probe that compiles does not show that its whole row does, or does so rightly.

use super::compare::{Comparison, Pair, Verdict, estimate};
use super::measure::Figures;
use aie_eqsat::cost::{Model, Probe};
use rayon::prelude::*;
use std::slice;

/// Bounds the search for a row's latency.
const MAX_LATENCY: u64 = 64;
/// One bundle more or less is often a move of an argument, or a nop for alignment.
const LEAST_MENDED_BUNDLES: u64 = 2;
/// The least frame or code whose error says something about those that fill a core.
const LEAST_TELLING_BYTES: u64 = 256;

pub fn overrides(model: &Model, given: &[String], probes: &[Comparison], examples: &[Comparison]) -> Vec<String> {
    let load = |setting: &String| Model::load(&model.name, &[given, slice::from_ref(setting)].concat()).ok();
    let mend = |probe: &Comparison| match probe.verdict {
        Verdict::OnlyPeanoRefuses => forbid(probe, &load),
        Verdict::BothAccept => fit_latency(probe, &load),
        _ => None,
    };
    let mut overrides: Vec<String> = probes.par_iter().filter_map(mend).collect();
    overrides.extend(widen_reserves(model, examples));
    overrides
}

type Load<'a> = &'a (dyn Fn(&String) -> Option<Model> + Sync);

/// A new row, which is tried before all others, for the probed operation at its types.
fn forbid(probe: &Comparison, load: Load) -> Option<String> {
    let (row, form) = (&probe.name, probe.form.as_ref()?);
    let setting = format!("ops.refused_{row}={{ forms = [\"{form}\"], illegal = \"this Peano refuses it\" }}");
    estimate(&probe.module, &load(&setting)?).ok()?.is_none().then_some(setting)
}

/// The least latency at which the probe is estimated at Peano's bundles. A probe that fits in the delay slots of its
/// return says nothing of the latency, and one with a frame has other code around the operation.
fn fit_latency(probe: &Comparison, load: Load) -> Option<String> {
    let Pair { model, peano } = probe.functions.get(Probe::FUNCTION)?;
    if model.bundles.abs_diff(peano.bundles) < LEAST_MENDED_BUNDLES || model.frame > 0 || peano.frame > 0 {
        return None;
    }
    let setting = |latency: u64| format!("ops.{}.latency={latency}", probe.name);
    let bundles =
        |latency: u64| Some(estimate(&probe.module, &load(&setting(latency))?).ok()??.get(Probe::FUNCTION)?.bundles);
    let latencies: Vec<u64> = (1..=MAX_LATENCY).collect();
    let latency =
        *latencies.get(latencies.partition_point(|&each| bundles(each).is_some_and(|ours| ours < peano.bundles)))?;
    let is_determined = bundles(latency + 1) > Some(peano.bundles);
    (bundles(latency) == Some(peano.bundles) && is_determined).then(|| setting(latency))
}

/// Shrinks the shares of a memory until the example that was most underestimated would still fit.
fn widen_reserves(model: &Model, examples: &[Comparison]) -> Vec<String> {
    let least_ratio = |size: fn(&Figures) -> u64| {
        let pairs = examples.iter().flat_map(|example| example.functions.values());
        let telling = pairs.filter(|pair| size(&pair.peano) >= LEAST_TELLING_BYTES);
        telling.map(|pair| size(&pair.model) as f64 / size(&pair.peano) as f64).fold(1.0, f64::min)
    };
    let (core, library) = (model.memory.core_share, model.memory.library_share);
    let mut overrides = Vec::new();
    for (memory, ratio, core, library) in [
        ("stack", least_ratio(|figures| figures.frame), core.stack, library.stack),
        ("program", least_ratio(|figures| figures.bytes), core.program, library.program),
    ] {
        // A share of next to nothing would refuse every module, and the shim checks the real sizes anyway.
        let share = (ratio.max(0.5) * 100.0).floor() / 100.0;
        if share < core {
            overrides.push(format!("memory.core_share.{memory}={share:.2}"));
            overrides.push(format!("memory.library_share.{memory}={:.3}", library * share / core));
        }
    }
    overrides
}
