//! What the program does under the name `llc`: optimize the input, then become the real `llc`.
//!
//! A module that the optimizer cannot handle goes to `llc` as it came, so the shim never breaks a build that worked.
//! A mistake in the user's own options does stop the build, since it would otherwise switch the optimizer off unseen.

use super::{FORMAT_VERSION, MANIFEST, Manifest, llc_in};
use crate::cli::optimize::compare_with_input;
use crate::cli::settings::Settings;
use crate::cli::{files, verify::describe};
use aie_eqsat::cost::{Model, ModelError};
use aie_eqsat::pipeline::{self, Error, Options, Output};
use aie_eqsat::verify::Outcome;
use anyhow::{Context, anyhow, ensure};
use clap::Parser;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub const OPTIONS_VARIABLE: &str = "AIE_EQSAT_OPTIONS";

#[derive(Parser)]
#[command(name = OPTIONS_VARIABLE, no_binary_name = true, disable_help_flag = true)]
struct ShimOptions {
    /// Use the result only if a test shows that it agrees with the input
    #[arg(long)]
    verify: bool,
    /// Leave the summary out of standard error
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    settings: Settings,
}

/// Whether the program was started under the name `llc`.
pub fn is_wanted() -> bool {
    let is_llc = |path: &Path| path.file_stem().is_some_and(|stem| stem == "llc");
    env::args_os().next().is_some_and(|name| is_llc(name.as_ref()))
        || env::current_exe().is_ok_and(|path| is_llc(&path))
}

pub fn run() -> anyhow::Result<ExitCode> {
    let mut llc = Command::new(real_llc()?);
    let mut line = CommandLine(env::args_os().skip(1).collect());
    let log = match line.input() {
        Some(position) => optimize_input(&mut line, position)?,
        None if ["o", "march", "filetype"].iter().any(|name| line.option(name).is_some()) => {
            say("aie-eqsat: not optimized: the command line does not name exactly one .ll file\n");
            None
        }
        None => None,
    };
    hand_over(llc.args(line.0), log).with_context(|| format!("cannot run {}", llc.get_program().display()))
}

fn real_llc() -> anyhow::Result<PathBuf> {
    let program = env::current_exe()?.canonicalize()?;
    let path = program.ancestors().nth(2).unwrap_or(&program).join(MANIFEST);
    let text =
        files::read_text(&path).context("this llc is aie-eqsat, but not in a directory made by `aie-eqsat shim`")?.text;
    let renew = || format!("{} is damaged or from another version; run `aie-eqsat shim` again", path.display());
    let manifest = toml::from_str(&text).ok().filter(|manifest: &Manifest| manifest.version == FORMAT_VERSION);
    let llc = llc_in(&manifest.with_context(renew)?.peano);
    let real =
        llc.canonicalize().with_context(|| format!("cannot find {}; run `aie-eqsat shim` again", llc.display()))?;
    let is_shim = real.ancestors().nth(2).is_some_and(|root| root.join(MANIFEST).exists());
    ensure!(!is_shim, "{} is a shim too; run `aie-eqsat shim` again with the real Peano", llc.display());
    Ok(llc)
}

/// The arguments meant for `llc`.
struct CommandLine(Vec<OsString>);

impl CommandLine {
    /// The position of the one `.ll` file that is not the output.
    fn input(&self) -> Option<usize> {
        let mut positions = (0..self.0.len()).filter(|&position| {
            let bytes = self.0[position].as_encoded_bytes();
            let is_output = position > 0 && matches!(self.0[position - 1].to_str(), Some("-o" | "--o"));
            bytes.ends_with(b".ll") && !bytes.starts_with(b"-") && !is_output
        });
        positions.next().filter(|_| positions.next().is_none())
    }

    /// LLVM takes one dash or two, and the value after `=` or as the next argument. The last one counts.
    fn option(&self, name: &str) -> Option<String> {
        self.0.iter().enumerate().rev().find_map(|(position, argument)| {
            let argument = argument.to_string_lossy();
            match argument.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => self.0.get(position + 1).map(|value| value.to_string_lossy().into_owned()),
                rest => rest.strip_prefix('=').map(str::to_owned),
            }
        })
    }

    /// Without `-o`, `llc` names its output after its input, and that must stay the original's name.
    fn replace_input(&mut self, position: usize, path: PathBuf) {
        let original = PathBuf::from(std::mem::replace(&mut self.0[position], path.into()));
        let extension = match self.option("filetype").as_deref() {
            _ if self.option("o").is_some() => return,
            None | Some("asm") => "s",
            Some("obj") => "o",
            Some(_) => return,
        };
        self.0.splice(0..0, ["-o".into(), original.with_extension(extension).into()]);
    }
}

/// Points the command line at the optimized module, if there is one. Gives the log, which is also the lock that keeps
/// a second run on the same input from replacing that module before `llc` has read it.
fn optimize_input(line: &mut CommandLine, position: usize) -> anyhow::Result<Option<File>> {
    let in_variable = || format!("in {OPTIONS_VARIABLE}");
    let ShimOptions { verify, quiet, settings } = read_options().with_context(in_variable)?;
    let options = settings.into_options().with_context(in_variable)?;
    let input = PathBuf::from(&line.0[position]);
    let [module, report, log] =
        ["eqsat.ll", "eqsat.json", "eqsat.log"].map(|extension| input.with_extension(extension));
    let not_optimized =
        |cause: anyhow::Error| format!("aie-eqsat: {} goes to llc unoptimized: {cause:#}\n", input.display());

    let mut log = match input.metadata().and_then(|_| open_log(&log)) {
        Ok(log) => log,
        Err(error) => {
            say(&not_optimized(anyhow!(error).context("cannot read it, or write beside it")));
            return Ok(None);
        }
    };
    let architecture = line.option("march").or_else(|| line.option("mtriple"));
    let written = optimize(&input, architecture.as_deref(), options, verify).and_then(|output| {
        files::write(&report, &(serde_json::to_string_pretty(&output.report)? + "\n"))?;
        files::write(&module, &output.text).map(|()| output.report)
    });
    let (logged, shown) = match written {
        Ok(report) => {
            line.replace_input(position, module);
            let warnings = report.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
            (report.to_string(), quiet.then_some(warnings))
        }
        Err(error) => {
            // What an earlier run left would pass for this run's.
            let _ = (fs::remove_file(module), fs::remove_file(report));
            if is_in_options(&error) {
                return Err(error.context(in_variable()));
            }
            (not_optimized(error), None)
        }
    };
    let _ = log.write_all(logged.as_bytes());
    say(&shown.unwrap_or(logged));
    Ok(Some(log))
}

fn read_options() -> anyhow::Result<ShimOptions> {
    let text = env::var_os(OPTIONS_VARIABLE).unwrap_or_default();
    let words =
        shlex::split(OsStr::to_str(&text).context("the text is not UTF-8")?).context("a quote is not closed")?;
    ShimOptions::try_parse_from(words)
        .map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ").trim_end()))
}

fn open_log(path: &Path) -> io::Result<File> {
    let log = File::options().write(true).create(true).truncate(false).open(path)?;
    // Some network file systems have no locks. Runs on different inputs need none.
    let _ = log.lock();
    log.set_len(0).map(|()| log)
}

fn optimize(input: &Path, architecture: Option<&str>, mut options: Options, verify: bool) -> anyhow::Result<Output> {
    // `llc` believes its command line rather than the module, so the model must fit both.
    if architecture.is_some() {
        let model = Model::select(options.cost.as_deref(), architecture, &options.overrides).map_err(Error::Model)?;
        options.cost.get_or_insert(model.name);
    }
    let (name, bytes) = files::read_bytes(input)?;
    let work = || {
        let source = aie_eqsat::ir::read_source(&name, &bytes)?;
        let output = pipeline::optimize(&source, &options)?;
        if verify {
            let comparison = compare_with_input(&source, &options, &output.text)?;
            ensure!(
                matches!(comparison.outcome, Outcome::Same),
                "--verify says:\n{}",
                describe(&comparison).trim_end()
            );
        }
        Ok(output)
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!("internal fault, please report it with this input"))?
}

fn is_in_options(error: &anyhow::Error) -> bool {
    use ModelError::{BadOverride, Malformed, Unreadable};
    matches!(
        error.downcast_ref(),
        Some(
            Error::Rules(_) | Error::WrongRule(_) | Error::Model(Unreadable { .. } | Malformed(_) | BadOverride { .. })
        )
    )
}

/// A driver that does not listen must still get its object file.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Replaces this process, so that the driver's signals reach `llc` and its status, a crash included, reaches the
/// driver.
#[cfg(unix)]
fn hand_over(llc: &mut Command, lock: Option<File>) -> io::Result<ExitCode> {
    if let Some(lock) = &lock {
        rustix::io::fcntl_setfd(lock, rustix::io::FdFlags::empty())?;
    }
    Err(std::os::unix::process::CommandExt::exec(llc))
}

#[cfg(not(unix))]
fn hand_over(llc: &mut Command, _lock: Option<File>) -> io::Result<ExitCode> {
    // An `ExitCode` holds 8 bits of the 32.
    std::process::exit(llc.status()?.code().unwrap_or(1))
}
