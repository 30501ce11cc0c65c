//! `aie-eqsat last-build`: what a shim did in the latest build.

use super::log::{self, Gain, Run};
use crate::cli::files;
use crate::cli::toolchain::manifest::Manifest;
use aie_eqsat::report::Cycles;
use anyhow::{Context, ensure};
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    /// The directory that `aie-eqsat shim` made
    #[arg(value_name = "SHIM")]
    shim: PathBuf,
    /// Runs that lie further apart than this belong to different builds
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    pause: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    Manifest::read(&args.shim)?;
    let runs = log::read(&args.shim).with_context(|| format!("cannot read the log of {}", args.shim.display()))?;
    ensure!(
        !runs.is_empty(),
        "{} has logged no build; see that the driver is given it as its Peano, that the driver's cache is cleared, and \
         that the directory is writable",
        args.shim.display()
    );
    let mut text = String::new();
    write_build(&mut text, &last_build(&runs, args.pause))?;
    files::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// The runs since the last pause, by file. Of two runs on one file, the later counts.
fn last_build(runs: &[Run], pause: u64) -> Vec<&Run> {
    let (mut by_file, mut start) = (BTreeMap::new(), None);
    for run in runs.iter().rev() {
        if start.is_some_and(|start: u64| start.saturating_sub(run.ended) > pause) {
            break;
        }
        start = Some(run.started.min(start.unwrap_or(u64::MAX)));
        by_file.entry(&run.file).or_insert(run);
    }
    by_file.into_values().collect()
}

fn write_build(out: &mut String, runs: &[&Run]) -> fmt::Result {
    for run in runs {
        writeln!(out, "{} ({})", run.file, run.tool)?;
        run.passed_over.iter().try_for_each(|cause| writeln!(out, "  passed over: {}", cause.replace('\n', "\n  ")))?;
        run.functions.iter().try_for_each(|gain| write_gain(out, gain))?;
        run.warnings.iter().try_for_each(|warning| writeln!(out, "  warning: {warning}"))?;
    }
    let passed_over = runs.iter().filter(|run| run.passed_over.is_some()).count();
    let age = log::now().saturating_sub(runs.iter().map(|run| run.ended).max().unwrap_or(0));
    let age = indicatif::HumanDuration(Duration::from_secs(age));
    writeln!(out, "{} optimized and {passed_over} passed over, {age} ago", runs.len() - passed_over)
}

fn write_gain(out: &mut String, gain: &Gain) -> fmt::Result {
    let (before, after) = (Cycles(gain.cycles_before), Cycles(gain.cycles_after));
    let unit = if gain.per_round { "round" } else { "call" };
    let factor = gain.cycles_before as f64 / gain.cycles_after.max(1) as f64;
    write!(out, "  @{}: estimated {before} -> {after} cycles per {unit}, {factor:.1} times as fast", gain.name)?;
    gain.bytes.iter().try_for_each(|bytes| write!(out, "; {bytes} bytes of code"))?;
    gain.frame.iter().try_for_each(|frame| write!(out, " and a frame of {frame}"))?;
    gain.left_alone.iter().try_for_each(|reason| write!(out, "; left alone, because {reason}"))?;
    writeln!(out)
}
