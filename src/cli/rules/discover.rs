//! `aie-eqsat rules discover`.

use super::{counted, files, print};
use crate::cli::settings::Settings;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::discovery::{self, Discovery, Effort, Event, InputReport};
use aie_eqsat::experiment::Shard;
use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The modules whose hot loops are searched
    #[arg(value_name = "IN.ll", required = true)]
    inputs: Vec<PathBuf>,
    /// The rule file to write. It is kept up to date as the run goes on
    #[arg(short, long, value_name = "FOUND.rules")]
    output: PathBuf,
    /// The most steps for one expression. A step is one operation on one sample
    #[arg(long, value_name = "COUNT", default_value_t = Effort::default().steps)]
    steps: u64,
    /// The most expressions of one input that a round searches, the dearest first
    #[arg(long, value_name = "COUNT", default_value_t = Effort::default().expressions)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    expressions: usize,
    /// How often to search an input, each time with the rules found so far
    #[arg(long, value_name = "COUNT", default_value_t = Effort::default().rounds)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How many threads to use [default: one for each processor]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// Search only the Kth of N shares of the inputs, with K from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Overwrite the output if it exists
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let output = &args.output;
    ensure!(output != "-", "the rules are written as they are found, so -o needs a file");
    ensure!(args.replace || !output.exists(), "{} exists; give another name, or --replace", output.display());
    let folder = std::path::absolute(output)?.with_file_name("");
    ensure!(folder.is_dir(), "cannot write {}: its folder does not exist", output.display());
    ensure!(!output.is_dir(), "cannot write {}: it is a folder", output.display());
    // A search takes minutes, so it must not start if its result cannot be kept.
    tempfile::tempfile_in(&folder).with_context(|| format!("cannot write {}", output.display()))?;
    let share = args.shard.unwrap_or(Shard::WHOLE).share_of(args.inputs.len());
    let sources: Vec<Source> = share.map(|index| files::read_ir(&args.inputs[index])).collect::<anyhow::Result<_>>()?;
    ensure!(!sources.is_empty(), "this shard has none of the inputs; give at most as many shards as inputs");
    let named: Vec<PathBuf> = args.settings.paths().map(Path::to_owned).collect();
    let options = args.settings.into_options()?;
    let rule_files = options.rules.iter().map(|rule| Path::new(&*rule.source.name));
    let mut read = args
        .inputs
        .iter()
        .chain(&named)
        .map(PathBuf::as_path)
        .chain(rule_files)
        .filter_map(|path| path.canonicalize().ok());
    let is_read = output.canonicalize().is_ok_and(|output| read.any(|path| path == output));
    ensure!(!is_read, "{} is one of the inputs; give -o another name", output.display());
    let effort = Effort { steps: args.steps, expressions: args.expressions, rounds: args.rounds, ..Effort::default() };

    let bar =
        ProgressBar::new(0).with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} expressions, {elapsed}")?);
    let observer = |event: Event| match event {
        Event::Harvested(count) => bar.inc_length(count as u64),
        Event::Searched => bar.inc(1),
        // If this fails, the last write fails too and says why.
        Event::Found(text) => drop(files::write(output, text)),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.map_or(0, NonZeroUsize::get));
    let found = pool.build()?.install(|| discovery::discover(&sources, &options, &effort, &observer));
    bar.finish_and_clear();
    let Discovery { text, rules, inputs } = found?;
    files::write(output, &text)?;
    let lines: String = inputs.iter().map(summary).collect();
    print(&format!("{lines}{} written to {}\n", counted(rules as u64, "rule", "rules"), output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn summary(input: &InputReport) -> String {
    let InputReport { name, before, after, expressions, cut_short, unproven, proven, paid, dropped } = input;
    let cycles = |count: &Option<u64>| count.map_or("no legal form".to_owned(), |count| count.to_string());
    let searched = match *expressions as u64 {
        0 => "no hot loop has lane-wise vector code".to_owned(),
        count => format!(
            "{} searched, {cut_short} until the steps ran out; {proven} proven, {unproven} without a proof, \
             {paid} that paid",
            counted(count, "expression", "expressions")
        ),
    };
    let dropped = if *dropped > 0 { format!("; {dropped} left out for slowing another input") } else { String::new() };
    format!("{name}: estimated {} -> {} cycles\n  {searched}{dropped}\n", cycles(before), cycles(after))
}
