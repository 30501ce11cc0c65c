//! `aie-eqsat verify`: do two modules agree?

use super::{TROUBLE, files};
use aie_eqsat::cost::Model;
use aie_eqsat::ir::{self, Module};
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline;
use aie_eqsat::verify::{Comparison, Effort, Options, Outcome, compare, compare_on};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The original module, which has the meaning that LLVM's LangRef gives it
    before: PathBuf,
    /// The module to test; for an NPU it runs as Peano would compile it
    after: PathBuf,
    /// How far floating-point results may depart from the original's
    #[arg(long, value_enum, default_value_t)]
    fp: FpMode,
    /// The cost model that gives the device, and the data layout where a module states none [default: by its triple]
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<String>,
    /// Whether AFTER runs as on an NPU core, or by LangRef [default: by its triple]
    #[arg(long, value_name = "BOOL")]
    device: Option<bool>,
    /// Run this many times as many trials
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    effort: u32,
    /// Draw other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (before, after) = (args.read(&args.before)?, args.read(&args.after)?);
    let options =
        Options { fp: args.fp, device: args.device, effort: Effort::FULL.times(args.effort), seed: args.seed };
    let comparison = match args.cost.as_deref().filter(|_| args.device.is_none()) {
        Some(name) => compare_on(&Model::load(name, &[])?, &before, &after, &options),
        None => compare(&before, &after, &options),
    };
    files::print(&describe(&comparison))?;
    Ok(status(&comparison.outcome))
}

impl Args {
    /// A module for no known target keeps LLVM's default layout.
    fn read(&self, path: &Path) -> anyhow::Result<Module> {
        let source = files::read_ir(path)?;
        match pipeline::load(&source, self.cost.as_deref(), &[]) {
            Err(pipeline::Error::Model(_)) if self.cost.is_none() => Ok(ir::parse(&source)?),
            loaded => Ok(loaded?.0),
        }
    }
}

pub fn status(outcome: &Outcome) -> ExitCode {
    match outcome {
        Outcome::Same => ExitCode::SUCCESS,
        Outcome::Different(_) => ExitCode::FAILURE,
        Outcome::CannotTell(_) => ExitCode::from(TROUBLE),
    }
}

/// A line or paragraph for each function.
pub fn describe(comparison: &Comparison) -> String {
    let lines = comparison.functions.iter().map(|tested| {
        let lines: Vec<_> = tested.unrun_lines.iter().map(usize::to_string).collect();
        match (&tested.outcome, tested.trials) {
            (Outcome::Same, 0) => format!("same: @{} is unchanged\n", tested.name),
            (Outcome::Same, trials) if lines.is_empty() => format!("same: @{} in {trials} trials\n", tested.name),
            (Outcome::Same, trials) => {
                format!("same: @{} in {trials} trials; no trial reached line {}\n", tested.name, lines.join(", "))
            }
            (outcome, _) => format!("{outcome}\n"),
        }
    });
    if comparison.functions.is_empty() { "same: no function is defined\n".to_owned() } else { lines.collect() }
}
