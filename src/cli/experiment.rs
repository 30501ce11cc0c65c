//! `aie-eqsat experiment`.

use super::files;
use aie_eqsat::experiment::{Folder, Plan, Row, Shard};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

/// Keeps the last words short. The results have every failure.
const MAX_FAILURES_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The inputs and the settings to combine
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,
    /// The folder for the results. Cells that it already has are not run again [default: PLAN.results]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// How many cells to run at once [default: one for each processor]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// Run only the Kth of N shares of the cells, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Run nothing, and make the results from the rows that shards left in the output folder or in these
    #[arg(long, value_name = "DIR", num_args = 0.., conflicts_with = "shard")]
    merge: Option<Vec<PathBuf>>,
    /// Use the folder even if it holds other files or another plan's results
    #[arg(long)]
    replace: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let plan = Plan::read(&args.plan)?;
    let path = args.output.unwrap_or_else(|| PathBuf::from(&plan.provenance.plan).with_extension("results"));
    let mut folder = Folder::open(&path, &plan, args.shard.unwrap_or(Shard::WHOLE), args.replace)?;
    let mut summary = match &args.merge {
        Some(others) => {
            others.iter().try_for_each(|other| folder.merge(other))?;
            format!("{} cells merged", folder.rows().count())
        }
        None => {
            let (kept, due) = (folder.rows().count(), folder.missing());
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cells, {eta} left")?;
            let bar = ProgressBar::new((kept + due) as u64).with_style(style).with_position(kept as u64);
            let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
            folder.run(jobs, &|_| bar.inc(1))?;
            bar.finish_and_clear();
            format!("{due} cells run, {kept} kept from an earlier run")
        }
    };

    let failures: Vec<&Row> = folder.rows().filter(|row| row.status.is_failure()).collect();
    let status = if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    for row in failures.iter().take(MAX_FAILURES_SHOWN) {
        writeln!(
            std::io::stderr(),
            "{}",
            format!("failed: {}: {}", row.input, row.message).replace(char::is_control, " ")
        )?;
    }
    summary += &format!(", {} failed", failures.len());
    if args.shard.is_some_and(|shard| shard != Shard::WHOLE) {
        writeln!(std::io::stderr(), "{summary}; once every shard is done, run the plan with --merge")?;
    } else {
        files::print(&folder.results()?.summary())?;
        writeln!(std::io::stderr(), "{summary}; the results are in {}", path.display())?;
    }
    Ok(status)
}
