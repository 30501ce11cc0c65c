//! `aie-eqsat workbench`.

use super::files;
use super::settings::Settings;
use aie_eqsat::cost::Model;
use aie_eqsat::workbench::{self, Document, RuleFile, Server, Session};
use anyhow::Context;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// Set for a worker, which is otherwise started just as the server was.
const WORKER_VARIABLE: &str = "AIE_EQSAT_WORKBENCH_WORKER";
/// What the edited rules are called where no file is named for them.
const DEFAULT_RULES_NAME: &str = "mine.rules";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "The last --rules file is opened for editing, and Save writes to it. It need not exist yet.")]
pub struct Args {
    /// The LLVM IR text to start with, or - for standard input [default: a sample]
    #[arg(value_name = "IN.ll")]
    input: Option<PathBuf>,
    /// The port to listen on, at 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let edited = args.settings.rule_paths.pop_if(|path| !path.is_dir());
    let rules_name = edited.as_deref().unwrap_or(Path::new(DEFAULT_RULES_NAME)).display().to_string();
    let is_piped = args.settings.rule_paths.iter().chain(&edited).any(|path| path == "-");
    anyhow::ensure!(!is_piped, "the workbench cannot take rules from standard input; name a file");
    let options = args.settings.into_unchecked_options()?;
    if std::env::var_os(WORKER_VARIABLE).is_some() {
        workbench::work(options, &rules_name)?;
        return Ok(ExitCode::SUCCESS);
    }

    // What the page cannot mend is reported now.
    options.cost.as_ref().map(|cost| Model::load(cost, &options.overrides)).transpose()?;
    let rule_file = edited.map(RuleFile::open).transpose()?;
    let (ir, rules) = match &args.input {
        Some(path) => (Document::of(&files::read_ir(path)?), workbench::BLANK_RULES),
        None => (Document { name: "sample.ll".into(), text: workbench::SAMPLE_IR.into() }, workbench::SAMPLE_RULES),
    };
    let program = std::env::current_exe().context("cannot find this program's own file")?;
    let worker = Box::new(move || {
        let mut command = Command::new(&program);
        command.args(std::env::args_os().skip(1)).env(WORKER_VARIABLE, "1");
        command
    });
    let rules = Document { name: rules_name, text: rules.to_owned() };
    let (session, port) = (Session { fp: options.fp, ir, rules, rule_file, worker }, args.port.unwrap_or(0));
    let server = Server::start(session, port).with_context(|| format!("cannot listen on 127.0.0.1:{port}"))?;
    writeln!(std::io::stderr(), "Open this address in a browser. Ctrl-C stops the workbench.")?;
    files::print(&format!("{}\n", server.address))?;
    server.wait()?;
    Ok(ExitCode::SUCCESS)
}
