//! `aie-eqsat rules try`.

use super::counted;
use crate::cli::files;
use crate::cli::settings::{Settings, read_rules};
use aie_eqsat::authoring::{self, RuleTrial, Trial};
use aie_eqsat::pipeline::Output;
use aie_eqsat::report::FunctionReport;
use aie_eqsat::rules::Stop;
use std::fmt::Write as _;
use std::io::{IsTerminal, Write as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The rule file to try, or a folder of them
    #[arg(value_name = "RULES")]
    tried: PathBuf,
    /// The module to try it on, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// Run again whenever the rules, the module or the cost model change
    #[arg(long)]
    watch: bool,
    /// Leave out the diff
    #[arg(long)]
    no_diff: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if !args.watch {
        super::print(&attempt(&args)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    anyhow::ensure!(args.input != *"-" && args.tried != *"-", "--watch needs files, not standard input");
    let watched: Vec<&Path> = [&*args.tried, &args.input].into_iter().chain(args.settings.paths()).collect();
    loop {
        let before = stamps(&watched);
        // A fault in a file is the usual state between two saves.
        let text = attempt(&args).unwrap_or_else(|error| format!("error: {error:#}\n"));
        if std::io::stdout().is_terminal() {
            files::print(CLEAR_SCREEN)?;
        }
        super::print(&text)?;
        writeln!(std::io::stderr(), "waiting for a change; Ctrl-C stops")?;
        while stamps(&watched) == before {
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

/// When each file was last written, and its size. Editors replace files, so only paths can be watched.
fn stamps(paths: &[&Path]) -> Vec<Option<(SystemTime, u64)>> {
    let inside = paths.iter().filter_map(|path| path.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
    let rule_files = inside.filter(|path| path.extension().is_some_and(|extension| extension == "rules"));
    let mut files: Vec<PathBuf> =
        paths.iter().filter(|path| !path.is_dir()).map(PathBuf::from).chain(rule_files).collect();
    files.sort();
    files.iter().map(|file| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok()).collect()
}

fn attempt(args: &Args) -> anyhow::Result<String> {
    let (rules, source) = (read_rules(&args.tried)?, files::read_ir(&args.input)?);
    anyhow::ensure!(!rules.is_empty(), "{} holds no rule", args.tried.display());
    let Trial { without, with, rules: tried } =
        authoring::try_rules(&source, &args.settings.clone().into_unchecked_options()?, &rules)?;
    let mut text: String =
        authoring::duplicates(&rules).iter().map(|warning| format!("warning: {warning}\n")).collect();
    text.extend(tried.iter().map(describe));
    text.extend(with.iter().flat_map(|with| &with.report.functions).filter_map(runaway));
    match (without, with) {
        (Ok(without), Ok(with)) => text += &comparison(&without, &with, !args.no_diff)?,
        (Err(_), Ok(with)) => write!(text, "\nthe module has a legal form only with these rules\n{}", with.report)?,
        (_, Err(lines)) => writeln!(text, "\nthe module has no legal form with these rules\n{lines}")?,
    }
    Ok(text)
}

pub fn describe(RuleTrial { name, stats, fate }: &RuleTrial) -> String {
    let counts = [
        counted(stats.matches, "match", "matches"),
        counted(stats.rewrites, "rewrite", "rewrites"),
        counted(stats.nodes, "new node", "new nodes"),
    ];
    format!("{name}: {}\n  {fate}\n", counts.join(", "))
}

fn runaway(function: &FunctionReport) -> Option<String> {
    let rules = function.rules.iter().filter(|_| function.saturation != Stop::Saturated);
    let (rule, stats) = rules.max_by_key(|(_, stats)| stats.nodes)?;
    let cause = function.runaway_sentence().unwrap_or_else(|| format!("{rule} added the most nodes, {}", stats.nodes));
    Some(format!("warning: a budget ended the search of @{}; {cause}\n", function.name))
}

fn comparison(without: &Output, with: &Output, has_diff: bool) -> anyhow::Result<String> {
    if without.text == with.text {
        return Ok("\nthe output is the same with and without these rules\n".to_owned());
    }
    let mut text = "\n".to_owned();
    for (old, new) in without.report.functions.iter().zip(&with.report.functions) {
        let (name, old, new) = (new.name, old.after, new.after);
        let change = i128::from(new.cycles) - i128::from(old.cycles);
        let cycles = format!("{} -> {} cycles ({change:+})", old.cycles, new.cycles);
        writeln!(text, "@{name}: estimated {cycles}, {} -> {} bytes", old.bytes, new.bytes)?;
    }
    if has_diff {
        let diff = similar::TextDiff::from_lines(&without.text, &with.text);
        write!(text, "\n{}", diff.unified_diff().header("without the rules", "with the rules"))?;
    }
    Ok(text)
}
