//! The main command.

use super::files;
use super::input::{self, CompilerArgs, Input};
use super::settings::Settings;
use super::toolchain::frontend::Language;
use super::verify::{describe, status};
use aie_eqsat::authoring::{Export, Format};
use aie_eqsat::diagnostic::{Diagnostic, Source};
use aie_eqsat::ir;
use aie_eqsat::pipeline::{self, Dump, Error, FunctionMode, Options};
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
    /// The LLVM text, bitcode, C or C++ to optimize, or - for standard input
    #[arg(value_name = "IN.ll|IN.c|IN.cc", required = true)]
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
    #[command(flatten)]
    compiler: CompilerArgs,
}

/// The output may replace an input that is a module too. Nothing else may replace a file that the command reads or
/// writes.
fn check_destinations(args: &Args) -> anyhow::Result<()> {
    let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> = args.settings.paths().filter(|path| path.exists()).map(place).collect();
    taken.extend(args.input.as_deref().filter(|input| Language::of(input).is_some()).map(place));
    for path in std::iter::once(&args.output).chain(&args.report).chain(&args.egraph) {
        anyhow::ensure!(!taken.contains(&place(path)), "{} is named twice, and would be overwritten", path.display());
        taken.push(place(path));
        taken.extend(args.input.as_deref().filter(|&input| input != "-").map(place));
    }
    let is_binary = args.output.extension().is_some_and(|extension| extension == "o" || extension == "bc");
    anyhow::ensure!(
        !is_binary && Language::of(&args.output).is_none(),
        "the output is LLVM text, so {} is the wrong name for it; end it in .ll",
        args.output.display()
    );
    Ok(())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    check_destinations(&args)?;
    let options = Options { advise: !args.quiet || args.report.is_some(), ..args.settings.into_options()? };
    let Input { source, compiled } = input::read(&args.input.unwrap_or_default(), &args.compiler, &options)?;
    check_function_modes(&source, &options)?;
    args.egraph.iter().try_for_each(|path| export_egraphs(path, &source, &options))?;
    args.dump.into_iter().try_for_each(|stage| print_dump(stage, &source, &options))?;
    let (output, analysis) = with_progress_bar(|progress| {
        if !args.report.as_deref().is_some_and(is_html) {
            return (pipeline::optimize_with_progress(&source, &options, progress), None);
        }
        let (output, analysis) = workbench::analyze(&source, &options);
        (output, Some(analysis))
    });
    let in_kernel = |fault: Diagnostic| compiled.iter().fold(fault, |fault, each| each.origins.apply_to_error(fault));
    let mut output = match output {
        Err(Error::Illegal(lines)) => {
            lines.into_iter().try_for_each(|line| writeln!(std::io::stderr(), "error: {}", in_kernel(line)))?;
            return Ok(ExitCode::FAILURE);
        }
        Err(Error::Internal(fault)) => return Err(Error::Internal(in_kernel(fault)).into()),
        result => result?,
    };
    compiled.iter().for_each(|compiled| compiled.origins.apply_to_report(&mut output.report));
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
    let mut summary: String = if args.quiet { warnings.collect() } else { output.report.to_string() };
    if let Some(compiled) = compiled.filter(|compiled| compiled.is_stand_in || !args.quiet) {
        summary.insert_str(0, &(compiled.provenance + "\n"));
    }
    // The result is written, so a reader of the summary that has gone away changes nothing.
    let _ = std::io::stderr().write_all(summary.as_bytes());
    Ok(ExitCode::SUCCESS)
}

/// A misspelled name would otherwise leave its function in the wrong mode, unseen.
fn check_function_modes(source: &Source, options: &Options) -> anyhow::Result<()> {
    if options.function_modes.is_empty() {
        return Ok(());
    }
    let module = ir::parse(source)?;
    let defined = || module.functions.iter().filter(|each| !each.is_declaration()).map(|function| function.name);
    let inlined: Vec<String> = module.functions.iter().flat_map(|function| module.inlined_into(function)).collect();
    let is_known = |mode: &FunctionMode| {
        defined().any(|name| mode.names(name)) || inlined.iter().any(|name| mode.is_for_source(name))
    };
    if let Some(unknown) = options.function_modes.iter().find(|mode| !is_known(mode)) {
        let names: Vec<String> = defined().map(|name| format!("@{name}")).collect();
        anyhow::bail!(
            "--fp-of {}: {} has no such function; it has {}",
            unknown.function,
            source.name,
            names.join(", ")
        );
    }
    Ok(())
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

/// What `--verify` does. Functions call one another, so all are compared in the loosest mode that any of them has.
pub fn compare_with_input(source: &Source, options: &Options, output: &str) -> anyhow::Result<verify::Comparison> {
    let (before, model) = pipeline::load(source, options.cost.as_deref(), &options.overrides)?;
    let after = ir::parse_with_layout(&Source::new("the output", output), &model.layout)?;
    let fp = before.functions.iter().filter_map(|function| options.own_mode(function.name)).fold(options.fp, Ord::max);
    let settings = verify::Options { fp, device: None, effort: Effort::FULL, seed: 0 };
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
