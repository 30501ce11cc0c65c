//! The shim's `llc`: optimize the input, then become the real `llc`.

use super::log::Run;
use super::options::is_mistake;
use super::retry::{self, Accepted, Request};
use super::wrapper::{Wrapper, say};
use crate::cli::files;
use anyhow::{anyhow, ensure};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub fn run(wrapper: &Wrapper, arguments: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let mut line = CommandLine(arguments);
    let log = match line.input() {
        Some(position) => optimize_input(wrapper, &mut line, position)?,
        None if ["o", "march", "filetype"].iter().any(|name| line.option(name).is_some()) => {
            let cause = anyhow!("the command line does not name exactly one .ll file");
            say(format!("aie-eqsat: not optimized: {cause}\n"));
            Run::start(wrapper, line.option("o").unwrap_or_default().as_ref()).pass_over(&cause);
            None
        }
        None => None,
    };
    wrapper.hand_over(&line.0, log)
}

/// The arguments meant for `llc`.
#[derive(Clone)]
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

    /// The position of an option, and its value if that follows an `=`. LLVM takes one dash or two. The last one
    /// counts.
    fn find(&self, name: &str) -> Option<(usize, Option<String>)> {
        self.0.iter().enumerate().rev().find_map(|(position, argument)| {
            match argument.to_string_lossy().strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => Some((position, None)),
                rest => Some((position, Some(rest.strip_prefix('=')?.to_owned()))),
            }
        })
    }

    fn option(&self, name: &str) -> Option<String> {
        let (position, value) = self.find(name)?;
        value.or_else(|| Some(self.0.get(position + 1)?.to_string_lossy().into_owned()))
    }

    fn remove_option(&mut self, name: &str) {
        while let Some((position, value)) = self.find(name) {
            let end = self.0.len().min(position + 1 + usize::from(value.is_none()));
            self.0.drain(position..end);
        }
    }

    fn is_at_o0(&self) -> bool {
        self.find("O0").is_some() || self.option("O").is_some_and(|level| level == "0")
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

    /// The same options, for a trial.
    fn for_trial(&self, position: usize, module: &Path, object: &Path) -> Vec<OsString> {
        let mut line = self.clone();
        line.0[position] = module.into();
        line.remove_option("o");
        line.remove_option("filetype");
        for flag in ["function-sections", "stack-size-section"] {
            if line.find(flag).is_none() {
                line.0.push(format!("--{flag}").into());
            }
        }
        line.0.extend(["--filetype=obj".into(), "-o".into(), object.into()]);
        line.0
    }
}

/// Points the command line at the optimized module, if there is one. Gives the log, which is also the lock that keeps
/// a second run on the same input from replacing that module before `llc` has read it.
fn optimize_input(wrapper: &Wrapper, line: &mut CommandLine, position: usize) -> anyhow::Result<Option<File>> {
    let (request, quiet) = wrapper.request()?;
    let input = PathBuf::from(&line.0[position]);
    let run = Run::start(wrapper, &input);
    let [module, report, log] =
        ["eqsat.ll", "eqsat.json", "eqsat.log"].map(|extension| input.with_extension(extension));
    let pass_over = |run: Run, cause: anyhow::Error| {
        run.pass_over(&cause);
        format!("aie-eqsat: {} goes to llc unoptimized: {cause:#}\n", input.display())
    };

    let mut log = match input.metadata().and_then(|_| open_log(&log)) {
        Ok(log) => log,
        Err(error) => {
            say(pass_over(run, anyhow!(error).context("cannot read it, or write beside it")));
            return Ok(None);
        }
    };
    let written = optimize(wrapper, line, position, request).and_then(|accepted| {
        files::write(&report, &(serde_json::to_string_pretty(&accepted.output.report)? + "\n"))?;
        files::write(&module, &accepted.output.text).map(|()| accepted)
    });
    let (logged, shown) = match written {
        Ok(accepted) => {
            run.accept(&accepted);
            line.replace_input(position, module);
            let report = accepted.output.report;
            let warnings = report.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
            (report.to_string(), quiet.then_some(warnings))
        }
        Err(error) => {
            // What an earlier run left would pass for this run's.
            let _ = (fs::remove_file(module), fs::remove_file(report));
            if is_mistake(&error) {
                return Err(wrapper.in_options(error));
            }
            (pass_over(run, error), None)
        }
    };
    let _ = log.write_all(logged.as_bytes());
    say(shown.unwrap_or(logged));
    Ok(Some(log))
}

fn open_log(path: &Path) -> io::Result<File> {
    let log = File::options().write(true).create(true).truncate(false).open(path)?;
    // Some network file systems have no locks. Runs on different inputs need none.
    let _ = log.lock();
    log.set_len(0).map(|()| log)
}

fn optimize(wrapper: &Wrapper, line: &CommandLine, position: usize, request: Request) -> anyhow::Result<Accepted> {
    ensure!(!line.is_at_o0(), "it is compiled at -O0");
    let input = Path::new(&line.0[position]);
    let architecture = line.option("march").or_else(|| line.option("mtriple"));
    let is_iree = input.ends_with("input.opt.ll") && line.find("stack-size-section").is_some();
    let (name, bytes) = files::read_bytes(input)?;
    retry::optimize(&name, &bytes, Request { architecture, frames_add_up: is_iree, ..request }, &|module, object| {
        let mut llc = Command::new(&wrapper.real);
        llc.args(line.for_trial(position, module, object));
        llc
    })
}
