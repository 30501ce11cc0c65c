//! The main command.

use super::files;
use super::verify::{describe, status};
use aie_eqsat::authoring::{Export, Format};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, Error, ExtractorKind, Options};
use aie_eqsat::rules::Budget;
use aie_eqsat::rules::language::{self, Rule};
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
    /// Leave out the summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    settings: Settings,
}

/// The options that decide what the optimizer does, for every command that runs it.
#[derive(clap::Args, Clone)]
pub struct Settings {
    /// A built-in cost model or a model file [default: chosen by the module's triple]
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<String>,
    /// Override a field of the cost model
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// How far floating-point results may depart from LLVM's LangRef
    #[arg(long, value_enum, default_value_t, value_name = "MODE")]
    fp: FpMode,
    /// Add the rules of a file, or of each .rules file in a folder
    #[arg(long = "rules", value_name = "PATH")]
    pub rule_paths: Vec<PathBuf>,
    /// Leave out a rule or a family of rules
    #[arg(long = "disable", value_name = "FAMILY|RULE")]
    disabled: Vec<String>,
    /// How to choose a program from the e-graph
    #[arg(long, value_enum, default_value_t)]
    extractor: ExtractorKind,
    /// How many nodes optional rules may add to each function's e-graph
    #[arg(long, value_name = "NODES", default_value_t = Budget::default().nodes)]
    node_budget: usize,
    /// Emit every function from its e-graph, even where the input was as good
    #[arg(long)]
    rewrite_all: bool,
}

impl Settings {
    pub fn into_options(self) -> anyhow::Result<Options> {
        let Settings { cost, overrides, fp, rule_paths, disabled, extractor, node_budget, rewrite_all } = self;
        let mut rules = Vec::new();
        for path in &rule_paths {
            rules.extend(read_rules(path)?);
        }
        let budget = Budget { nodes: node_budget, ..Budget::default() };
        Ok(Options { cost, overrides, fp, rules, disabled, extractor, budget, rewrite_all, advise: false })
    }

    /// The files and folders that these settings may name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.rule_paths.iter().map(PathBuf::as_path).chain(self.cost.as_deref().map(Path::new))
    }
}

/// The rules of a file, or of each `.rules` file in a folder.
pub fn read_rules(path: &Path) -> anyhow::Result<Vec<Rule>> {
    if !path.is_dir() {
        return Ok(language::parse(&files::read_text(path)?)?);
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut paths = entries.with_context(|| format!("cannot read {}", path.display()))?;
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|extension| extension == "rules"));
    anyhow::ensure!(!paths.is_empty(), "{} holds no .rules file", path.display());
    paths.sort();
    Ok(paths.iter().map(|path| read_rules(path)).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

/// The output may replace the input, but a report or an export may replace neither.
fn check_destinations(args: &Args) -> anyhow::Result<()> {
    let place = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> = args.input.iter().chain([&args.output]).filter(|path| *path != "-").map(place).collect();
    for path in args.report.iter().chain(&args.egraph).filter(|path| *path != "-") {
        anyhow::ensure!(!taken.contains(&place(path)), "{} is named twice, and would be overwritten", path.display());
        taken.push(place(path));
    }
    Ok(())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    check_destinations(&args)?;
    let source = files::read_ir(&args.input.unwrap_or_default())?;
    let options = Options { advise: !args.quiet || args.report.is_some(), ..args.settings.into_options()? };
    args.egraph.iter().try_for_each(|path| export_egraphs(path, &source, &options))?;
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

fn is_html(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["html", "htm"].iter().any(|html| extension.eq_ignore_ascii_case(html)))
}

/// What `--verify` does.
pub fn compare_with_input(source: &Source, options: &Options, output: &str) -> anyhow::Result<verify::Comparison> {
    let (before, model) = pipeline::load(source, options.cost.as_deref(), &options.overrides)?;
    let after = ir::parse_with_layout(&Source::new("the output", output), &model.layout)?;
    let settings =
        verify::Options { fp: options.fp, device: Some(model.control.is_some()), effort: Effort::FULL, seed: 0 };
    Ok(verify::compare(&before, &after, &settings))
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
