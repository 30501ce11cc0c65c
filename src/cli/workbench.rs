//! `aie-eqsat workbench`.

use super::files;
use super::input::{self, CompilerArgs};
use super::settings::Settings;
use super::toolchain::frontend;
use aie_eqsat::cost::Model;
use aie_eqsat::pipeline::Options;
use aie_eqsat::workbench::{self, Compiled, Document, Drafts, Language, RuleFile, Server, Session};
use anyhow::Context;
use std::ffi::OsString;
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
    /// The LLVM text, C or C++ to start with, or - for standard input [default: a sample]
    #[arg(value_name = "IN.ll|IN.c|IN.cc")]
    input: Option<PathBuf>,
    /// The port to listen on, at 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    compiler: CompilerArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let edited = args.settings.rule_paths.pop_if(|path| !path.is_dir());
    let rules_name = edited.as_deref().unwrap_or(Path::new(DEFAULT_RULES_NAME)).display().to_string();
    let is_piped = args.settings.rule_paths.iter().chain(&edited).any(|path| path == "-");
    anyhow::ensure!(!is_piped, "the workbench cannot take rules from standard input; name a file");
    let options = args.settings.into_unchecked_options()?;
    if std::env::var_os(WORKER_VARIABLE).is_some() {
        workbench::work(options, &rules_name, &|path, options| compile(path, &args.compiler, options))?;
        return Ok(ExitCode::SUCCESS);
    }

    // What the page cannot mend is reported now.
    options.cost.as_ref().map(|cost| Model::load(cost, &options.overrides)).transpose()?;
    let rule_file = edited.map(RuleFile::open).transpose()?;
    let language = match args.input.as_deref().and_then(frontend::Language::of) {
        Some(frontend::Language::C) => Language::C,
        Some(frontend::Language::Cxx) => Language::Cxx,
        None => Language::Ir,
    };
    let (input, rules) = match &args.input {
        Some(path) if language != Language::Ir => (Document::of(&files::read_text(path)?), workbench::BLANK_RULES),
        Some(path) => (Document::of(&files::read_ir(path)?), workbench::BLANK_RULES),
        None => (Document { name: "sample.ll".into(), text: workbench::SAMPLE_IR.into() }, workbench::SAMPLE_RULES),
    };
    let program = std::env::current_exe().context("cannot find this program's own file")?;
    let header_path = header_path(args.input.as_deref());
    let worker = Box::new(move || {
        let mut command = Command::new(&program);
        command.args(std::env::args_os().skip(1)).env(WORKER_VARIABLE, "1").env("CPATH", &header_path);
        command
    });
    let rules = Document { name: rules_name, text: rules.to_owned() };
    let drafts = Drafts::of_working_directory();
    let session = Session { options, input, language, rules, rule_file, drafts, worker };
    let port = args.port.unwrap_or(0);
    let server = Server::start(session, port).with_context(|| format!("cannot listen on 127.0.0.1:{port}"))?;
    writeln!(std::io::stderr(), "Open this address in a browser. Ctrl-C stops the workbench.")?;
    files::print(&format!("{}\n", server.address))?;
    server.wait()?;
    Ok(ExitCode::SUCCESS)
}

fn compile(path: &Path, args: &CompilerArgs, options: &Options) -> anyhow::Result<Compiled> {
    let input = input::read(path, args, options)?;
    let provenance = input.compiled.map(|compiled| compiled.provenance).unwrap_or_default();
    Ok(Compiled { ir: input.source.text.to_string(), provenance })
}

/// The editor's text is compiled from a temporary file, so clang has to be told of the headers beside the real one.
fn header_path(input: Option<&Path>) -> OsString {
    let folder = input.and_then(Path::parent).filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let inherited = std::env::var_os("CPATH");
    let folders = std::iter::once(folder.to_owned()).chain(inherited.iter().flat_map(std::env::split_paths));
    // A folder whose name holds the separator cannot be listed. `-I` still reaches it.
    std::env::join_paths(folders).unwrap_or_else(|_| inherited.clone().unwrap_or_default())
}
