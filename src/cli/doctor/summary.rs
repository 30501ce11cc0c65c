//! What `doctor` prints of one model.

use super::compare::{Comparison, Examination, Pair, Verdict};
use std::fmt::{self, Write};

pub fn write(out: &mut String, examination: &Examination) -> fmt::Result {
    let Examination { architecture, probes, rows_without_probe, examples, can_link, .. } = examination;
    let agrees = |each: &&Comparison| match each.verdict {
        Verdict::BothAccept => !each.functions.values().any(Pair::differs),
        other => other == Verdict::BothRefuse,
    };
    let [probes_agreeing, examples_agreeing] = [probes, examples].map(|list| list.iter().filter(agrees).count());
    writeln!(
        out,
        "{architecture}: {probes_agreeing} of {} probes and {examples_agreeing} of {} examples agree; {} rows have no probe",
        probes.len(),
        examples.len(),
        rows_without_probe.len()
    )?;
    if !can_link {
        writeln!(out, "  this Peano's clang did not link, so missing library routines were not looked for")?;
    }
    let mut differing: Vec<&Comparison> = probes.iter().chain(examples).filter(|each| !agrees(each)).collect();
    differing.sort_by_key(|each| (each.verdict != Verdict::OnlyPeanoRefuses, each.verdict == Verdict::BothAccept));
    differing.into_iter().try_for_each(|each| write_difference(out, each))
}

fn write_difference(out: &mut String, comparison: &Comparison) -> fmt::Result {
    let form = comparison.form.as_ref().map_or(String::new(), |form| format!(", `{form}`"));
    let subject = format!("{}{form}", comparison.name);
    match comparison.verdict {
        Verdict::OnlyPeanoRefuses => {
            writeln!(out, "  {subject}: Peano refuses it: {}", comparison.cause.as_deref().unwrap_or_default())
        }
        Verdict::OnlyModelRefuses => writeln!(out, "  {subject}: Peano accepts it, and the model does not"),
        Verdict::Untested => {
            comparison.cause.iter().try_for_each(|cause| writeln!(out, "  {subject}: not tested: {cause}"))
        }
        Verdict::BothRefuse => Ok(()),
        Verdict::BothAccept => {
            comparison.functions.iter().filter(|(_, pair)| pair.differs()).try_for_each(|(name, pair)| {
                let function = if comparison.functions.len() > 1 { format!(", @{name}") } else { String::new() };
                writeln!(out, "  {subject}{function}: {}", differences(pair).join("; "))
            })
        }
    }
}

fn differences(Pair { model, peano }: &Pair) -> Vec<String> {
    let figures = [
        ("bundles", model.bundles.to_string(), peano.bundles.to_string()),
        ("loop cycles", format!("{:?}", model.loops), format!("{:?}", peano.loops)),
        ("frame", model.frame.to_string(), peano.frame.to_string()),
    ];
    let differing = figures.into_iter().filter(|(_, ours, theirs)| ours != theirs);
    differing.map(|(what, ours, theirs)| format!("{what} {theirs}, estimated {ours}")).collect()
}
