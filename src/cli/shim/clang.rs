//! The shim's `clang` and `clang++`: optimize a kernel on its way from source to object.
//!
//! Clang's own driver, asked with `-###`, says what a command line means: it expands the response files, and names the
//! object, the dependency file and the target. If that is one job that compiles source to an object, the job is run
//! in two halves, with the optimizer between them. Anything else, and any failure, goes to the real driver unchanged.

use super::log::Run;
use super::options::is_mistake;
use super::retry::{self, Accepted, Request};
use super::wrapper::{Wrapper, say};
use crate::cli::{files, toolchain};
use anyhow::{bail, ensure};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

/// With one of these, the front end and the back end write the same file or print the same text, or the back end writes
/// a file that a trial would overwrite.
const SHARED_OUTPUTS: [&str; 8] = [
    "-v",
    "-serialize-diagnostic-file",
    "-split-dwarf-output",
    "-opt-record-file",
    "-stack-usage-file",
    "-ftime-trace",
    "-ftime-report",
    "-coverage-notes-file",
];

pub fn run(wrapper: &Wrapper, arguments: Vec<OsString>) -> anyhow::Result<ExitCode> {
    if let Some(job) = Job::of(wrapper, &arguments) {
        let (request, _) = wrapper.request()?;
        let run = Run::start(wrapper, job.output().as_ref());
        match job.compile(&arguments, request) {
            Ok(accepted) => {
                run.accept(&accepted);
                return Ok(ExitCode::SUCCESS);
            }
            Err(error) if is_mistake(&error) => return Err(wrapper.in_options(error)),
            Err(error) => run.pass_over(&error),
        }
    }
    wrapper.hand_over(&arguments, None)
}

/// Whether an argument is `-MJ`, or a response file that may hold it.
fn asks_for_database(argument: &OsString) -> bool {
    let argument = argument.to_string_lossy();
    match argument.strip_prefix('@') {
        Some(file) => fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("-MJ")),
        None => argument.starts_with("-MJ"),
    }
}

/// A command of the compiler proper, which ends in `-o OBJECT -x LANGUAGE SOURCE`.
struct Job {
    /// From the program up to those five.
    options: Vec<String>,
    ending: [String; 5],
    /// What the driver itself had to say.
    warnings: String,
}

impl Job {
    fn of(wrapper: &Wrapper, arguments: &[OsString]) -> Option<Job> {
        let may_compile = |argument: &OsString| argument == "-c" || argument.as_encoded_bytes().starts_with(b"@");
        if !arguments.iter().any(may_compile) || arguments.iter().any(|argument| argument == "-###") {
            return None;
        }
        let colours = io::stderr().is_terminal().then_some("-fcolor-diagnostics");
        // A `--driver-mode` is found wherever it stands, so these can come first.
        let listing = toolchain::run(Command::new(&wrapper.real).arg("-###").args(colours).args(arguments)).ok()?;
        let text = str::from_utf8(&listing.stderr).ok().filter(|_| listing.failure.is_none())?;
        let (jobs, remarks): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with(" \""));
        let [job] = jobs[..] else { return None };
        let words = shlex::split(job)?;
        let (options, ending) = words.split_last_chunk::<5>()?;
        let compiles = options.get(1)? == "-cc1" && options.iter().any(|option| option == "-emit-obj");
        let has_error = remarks.iter().any(|line| line.contains("error: "));
        let warnings = remarks.iter().filter(|line| line.contains("warning: ")).map(|line| format!("{line}\n"));
        let job = Job { options: options.to_vec(), ending: ending.clone(), warnings: warnings.collect() };
        (compiles && !has_error && ending[0] == "-o" && ending[2] == "-x").then_some(job)
    }

    fn output(&self) -> &str {
        &self.ending[1]
    }

    fn source(&self) -> &str {
        &self.ending[4]
    }

    fn check_that_it_splits(&self, arguments: &[OsString]) -> anyhow::Result<()> {
        let level = self.options.iter().rev().find(|option| option.starts_with("-O"));
        ensure!(level.is_some_and(|level| level != "-O0"), "it is compiled at -O0");
        ensure!(self.source() != "-" && self.output() != "-", "it is compiled from or to a standard stream");
        ensure!(Path::new(self.source()).is_file(), "its source is not a file that can be read twice");
        let is_shared = |option: &&String| SHARED_OUTPUTS.iter().any(|shared| option.split('=').next() == Some(shared));
        // A target feature that is switched off is spelled like an option.
        let mut options = self.options.windows(2).filter(|pair| pair[0] != "-target-feature").map(|pair| &pair[1]);
        if let Some(option) = options.find(is_shared) {
            bail!("its output for {option} would change");
        }
        // The driver writes that file itself, and only when it runs its jobs.
        ensure!(!arguments.iter().any(asks_for_database), "its output for -MJ would be lost");
        Ok(())
    }

    /// Prints the compiler's messages only once all has gone well, since the real driver would print them again.
    fn compile(&self, arguments: &[OsString], request: Request) -> anyhow::Result<Accepted> {
        self.check_that_it_splits(arguments)?;
        let scratch = tempfile::tempdir()?;
        let module = scratch.path().join("kernel.ll");
        // Only the locations show that a function with a mode of its own was inlined.
        let locations = (!request.options.function_modes.is_empty()).then_some(toolchain::frontend::TRACK_LOCATIONS);
        let front = toolchain::run(self.front_end(&module).args(locations))?;
        ensure!(front.failure.is_none(), "it does not compile: {}", front.cause());

        let (_, bytes) = files::read_bytes(&module)?;
        let accepted =
            retry::optimize(&format!("{} as LLVM text", self.source()), &bytes, request, &|module, object| {
                let mut trial = self.back_end(module, object.as_ref());
                trial.args(["-ffunction-sections", "-fstack-size-section"]);
                trial
            })?;
        files::write(&module, &accepted.output.text)?;
        let back = toolchain::run(&mut self.back_end(&module, self.output().as_ref()))?;
        ensure!(back.failure.is_none(), "its object was not written: {}", back.cause());
        let _ = io::stdout().write_all(&front.stdout);
        say([self.warnings.as_bytes(), &front.stderr, &back.stderr].concat());
        Ok(accepted)
    }

    /// This half also writes the dependency file. Values keep their names, which `--assume` goes by.
    fn front_end(&self, module: &Path) -> Command {
        let options = self.options[1..].iter().filter(|&option| option != "-discard-value-names");
        let mut command = Command::new(&self.options[0]);
        command.args(options.map(|option| if option == "-emit-obj" { "-emit-llvm" } else { option }));
        command.arg("-o").arg(module).args(&self.ending[2..]);
        command
    }

    /// LLVM's optimizer has run in the first half. Run again, it could turn legal vector code back into illegal.
    fn back_end(&self, module: &Path, object: &OsStr) -> Command {
        let mut command = Command::new(&self.options[0]);
        command
            .args(&self.options[1..])
            .args(["-Wno-unknown-warning-option", "-disable-llvm-passes", "-o"])
            .arg(object)
            .args(["-x", "ir"])
            .arg(module);
        command
    }
}
