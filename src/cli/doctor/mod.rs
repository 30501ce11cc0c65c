//! `aie-eqsat doctor`: hold the cost models against a real Peano.

mod compare;
mod measure;
mod mend;
mod summary;

use super::files;
use super::toolchain::peano::Peano;
use aie_eqsat::cost::Model;
use anyhow::{Context, ensure};
use compare::Examination;
use indicatif::ProgressBar;
use measure::Compiler;
use serde::Serialize;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const MODELS: [&str; 2] = ["aie2", "aie2p"];
const REPORT_NAME: &str = "report.json";
const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The Peano to try, or a shim of it [default: PEANO_INSTALL_DIR, or the llvm-aie wheel]
    #[arg(long, value_name = "DIR")]
    peano: Option<PathBuf>,
    /// Try only this model [default: each NPU that this Peano has]
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<String>,
    /// Override a field of the models, as to confirm that earlier overrides mend the differences
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// The folder for the report and the overrides
    #[arg(short, long, value_name = "DIR", default_value = "aie-eqsat-doctor")]
    output: PathBuf,
}

/// The file to attach to a bug report. It holds nothing of the user's own code or paths.
#[derive(Serialize)]
struct Report {
    version: u32,
    tool_version: &'static str,
    system: String,
    /// What `llc --version` prints.
    peano: String,
    overrides: Vec<String>,
    models: Vec<Examination>,
    /// The models that this Peano could not be tried on, each with the cause.
    skipped: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let peano = Peano::find(args.peano.as_deref())?.context("no Peano was found; name it with --peano DIR")?;
    let names = args.cost.as_deref().map_or(MODELS.to_vec(), |name| vec![name]);
    let models = names.iter().map(|name| Model::load(name, &args.overrides)).collect::<Result<Vec<_>, _>>()?;
    let mut report = Report {
        version: FORMAT_VERSION,
        tool_version: env!("CARGO_PKG_VERSION"),
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        peano: measure::version(&peano)?,
        overrides: args.overrides.clone(),
        models: Vec::new(),
        skipped: Vec::new(),
    };
    let mut ready = Vec::new();
    for model in &models {
        match Compiler::new(&peano, model) {
            Ok(compiler) => ready.push((model, compiler)),
            Err(error) => report.skipped.push(format!("{}: {error:#}", model.name)),
        }
    }
    ensure!(!ready.is_empty(), "{} is not a working Peano:\n  {}", peano.root().display(), report.skipped.join("\n  "));
    fs::create_dir_all(&args.output).with_context(|| format!("cannot make {}", args.output.display()))?;

    for (model, compiler) in ready {
        let progress = ProgressBar::no_length();
        report.models.push(compare::examine(model, &args.overrides, &compiler, &progress)?);
        progress.finish_and_clear();
    }
    let mut text = String::new();
    for examination in &report.models {
        summary::write(&mut text, examination)?;
        text += &write_overrides(&args.output, examination, &args.overrides)?;
    }
    let path = args.output.join(REPORT_NAME);
    files::write(&path, &(serde_json::to_string_pretty(&report)? + "\n"))?;
    report.skipped.iter().for_each(|cause| text += &format!("skipped {cause}\n"));
    text += &format!("To report this, attach {}. It holds none of your code.\n", path.display());
    let _ = std::io::stdout().write_all(text.as_bytes());
    let is_unsafe = report.models.iter().any(Examination::has_refusals);
    Ok(if is_unsafe { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The file is written even if it is empty, so that none from an earlier Peano stays. Gives the lines that tell of it.
fn write_overrides(folder: &Path, examination: &Examination, given: &[String]) -> anyhow::Result<String> {
    let path = folder.join(format!("{}.options", examination.architecture));
    let settings = given.iter().chain(&examination.overrides);
    let lines = settings.map(|setting| Ok(format!("--set {}\n", shlex::try_quote(setting)?)));
    files::write(&path, &lines.collect::<anyhow::Result<String>>()?)?;
    if examination.overrides.is_empty() {
        return Ok(String::new());
    }
    let (count, path) = (examination.overrides.len(), path.display().to_string());
    let architecture = &examination.architecture;
    let command =
        format!("xargs aie-eqsat shim --peano PEANO -o SHIM --cost {architecture} < {}", shlex::try_quote(&path)?);
    Ok(format!("  overrides written: {count}. To use them, add your shim's other options to:\n    {command}\n"))
}
