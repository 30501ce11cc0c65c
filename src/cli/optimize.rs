//! The main command.

use super::files;
use super::settings::Settings;
use super::verify::{describe, status};
use aie_eqsat::authoring::{Export, Format};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir;
use aie_eqsat::pipeline::{self, Dump, Error, Options};
use aie_eqsat::verify::{self, Effort, Outcome};
use aie_eqsat::workbench;
use anyhow::Context;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The LLVM IR text to optimize, or - for standard input
    #[arg(value_name = "IN.ll", required = true)]
    input: Option<PathBuf>,
    /// Where to write the result
    #[arg(short, long, value_name = "OUT.ll", default_value = "-")]
    output: PathBuf,
    /// Also write a report, as data or as a page
    #[arg(long, value_name = "FILE.json|FILE.html")]
    report: Option<PathBuf>,
    /// Test the result against the input, and write it only if they agree
    #[arg(long)]
    verify: bool,
    /// Also write the saturated e-graphs, as egraph-serialize JSON or for Graphviz
    #[arg(long, value_name = "FILE.json|FILE.dot")]
    egraph: Option<PathBuf>,
    /// Also print each function as it is after one stage, to standard error
    #[arg(long, value_enum, value_name = "STAGE")]
    dump: Option<Dump>,
    /// Leave out the summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    settings: Settings,
}

/// The output may replace the input. Nothing else may replace a file that the command reads or writes.
fn check_destinations(args: &Args) -> anyhow::Result<()> {
    let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> = args.settings.paths().filter(|path| path.exists()).map(place).collect();
    for path in std::iter::once(&args.output).chain(&args.report).chain(&args.egraph) {
        anyhow::ensure!(!taken.contains(&place(path)), "{} is named twice, and would be overwritten", path.display());
        taken.push(place(path));
        taken.extend(args.input.as_deref().filter(|&input| input != "-").map(place));
    }
    Ok(())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    check_destinations(&args)?;
    let source = files::read_ir(&args.input.unwrap_or_default())?;
    let options = Options { advise: !args.quiet || args.report.is_some(), ..args.settings.into_options()? };
    args.egraph.iter().try_for_each(|path| export_egraphs(path, &source, &options))?;
    args.dump.into_iter().try_for_each(|stage| print_dump(stage, &source, &options))?;
    let (output, analysis) = with_progress_bar(|progress| {
        if !args.report.as_deref().is_some_and(is_html) {
            return (pipeline::optimize_with_progress(&source, &options, progress), None);
        }
        let (output, analysis) = workbench::analyze(&source, &options);
        (output, Some(analysis))
    });
    let output = match output {
        Err(Error::Illegal(lines)) => {
            lines.iter().try_for_each(|line| writeln!(std::io::stderr(), "error: {line}"))?;
            return Ok(ExitCode::FAILURE);
        }
        result => result?,
    };
    if args.verify {
        let comparison = compare_with_input(&source, &options, &output.text)?;
        write!(std::io::stderr(), "{}", describe(&comparison))?;
        if !matches!(comparison.outcome, Outcome::Same) {
            return Ok(status(&comparison.outcome));
        }
    }
    if let Some(path) = &args.report {
        let report = match &analysis {
            Some(analysis) => workbench::report(&source, &options, analysis)?,
            None => serde_json::to_string_pretty(&output.report)? + "\n",
        };
        files::write(path, &report)?;
    }
    files::write(&args.output, &output.text)?;
    let warnings = output.report.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    let summary = if args.quiet { warnings.collect() } else { output.report.to_string() };
    // The result is written, so a reader of the summary that has gone away changes nothing.
    let _ = std::io::stderr().write_all(summary.as_bytes());
    Ok(ExitCode::SUCCESS)
}

/// Writes the e-graphs even of a module that has no legal form, since they show why.
fn export_egraphs(path: &Path, source: &Source, options: &Options) -> anyhow::Result<()> {
    let format = Format::of(path).context("--egraph takes a file whose name ends in .json or .dot")?;
    let inspected = pipeline::inspect(source, options, |seen| Export::of(&seen));
    let exports: Vec<Export> = inspected.functions.into_iter().map(|(_, export)| export).collect();
    match inspected.output {
        Ok(_) | Err(Error::Illegal(_)) => files::write(path, &format.write(&exports)),
        Err(other) => Err(other.into()),
    }
}

/// Prints even for a module that has no legal form. The run that follows reports that.
fn print_dump(stage: Dump, source: &Source, options: &Options) -> std::io::Result<()> {
    let options = Options { dump: Some(stage), advise: false, ..options.clone() };
    for (name, text) in pipeline::inspect(source, &options, |seen| seen.dump).functions {
        write!(std::io::stderr(), "; @{name}\n{}", text.unwrap_or_default())?;
    }
    Ok(())
}

fn is_html(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["html", "htm"].iter().any(|html| extension.eq_ignore_ascii_case(html)))
}

/// What `--verify` does.
pub fn compare_with_input(source: &Source, options: &Options, output: &str) -> anyhow::Result<verify::Comparison> {
    let (before, model) = pipeline::load(source, options.cost.as_deref(), &options.overrides)?;
    let after = ir::parse_with_layout(&Source::new("the output", output), &model.layout)?;
    let settings = verify::Options { fp: options.fp, device: None, effort: Effort::FULL, seed: 0 };
    Ok(verify::compare_on(&model, &before, &after, &settings))
}

/// Shows a bar on a terminal, once the work has taken long enough to need one.
fn with_progress_bar<T>(work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    const DELAY: Duration = Duration::from_millis(700);
    let bar = ProgressBar::hidden();
    let (running, finished) = std::sync::mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            if finished.recv_timeout(DELAY) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                bar.set_style(
                    ProgressStyle::with_template("{spinner} {wide_bar} {pos}/{len} functions, {elapsed}")
                        .expect("the template is valid"),
                );
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        });
        let _running = running;
        work(&|done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        })
    });
    bar.finish_and_clear();
    result
}
