//! Outside compilers: finding them, running them, and reading what they make.

pub mod assembly;
pub mod bitcode;
pub mod frontend;
pub mod manifest;
pub mod object;
pub mod peano;

use aie_eqsat::cost::Model;
use anyhow::Context;
use std::fs::File;
use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

/// A tool that takes longer is taken to hang.
const PATIENCE: Duration = Duration::from_secs(600);

/// How a tool ended, and what it printed.
pub struct Finished {
    /// Why it counts as failed, such as `exit status: 1`.
    pub failure: Option<String>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    pub fn errors(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }

    /// The line of its messages that best says why it failed.
    pub fn cause(&self) -> String {
        const MAX_CHARACTERS: usize = 300;
        let errors = self.errors();
        let is_cause = |line: &&str| ["error", "ERROR", "Assertion"].iter().any(|word| line.contains(word));
        let line = errors.lines().find(is_cause).or(self.failure.as_deref()).unwrap_or_default();
        line.trim().replace(char::is_control, " ").chars().take(MAX_CHARACTERS).collect()
    }
}

/// LLVM names the function in GlobalISel's errors, in the stack dump of a crash, and in a back end's diagnostics.
pub fn failed_function(errors: &str) -> Option<&str> {
    let between = |start: &str, end: char| errors.split_once(start)?.1.split(end).next();
    let name = between("(in function: ", ')').or_else(|| between("on function '@", '\''));
    let name = name.or_else(|| errors.split_once(" in function ")?.1.split_whitespace().next())?;
    Some(name.trim_matches(['"', '\'']))
}

/// The architecture of a model that is an NPU's.
pub fn npu_of(model: &Model) -> Option<&str> {
    model.triples.first().map(String::as_str).filter(|triple| triple.starts_with("aie"))
}

pub fn run(command: &mut Command) -> anyhow::Result<Finished> {
    run_on(command, Stdio::null())
}

pub fn run_on(command: &mut Command, stdin: Stdio) -> anyhow::Result<Finished> {
    capture(command.stdin(stdin)).with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// Files, unlike pipes, never make the tool wait for a reader.
fn capture(command: &mut Command) -> io::Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    end_with_this_process(command);
    let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let failure = match child.wait_timeout(PATIENCE)? {
        Some(status) => (!status.success()).then(|| status.to_string()),
        None => {
            child.kill().and_then(|()| child.wait())?;
            Some(format!("it did not end within {} seconds", PATIENCE.as_secs()))
        }
    };
    let read = |mut file: File| file.rewind().and_then(|()| aie_eqsat::files::read_all(file));
    Ok(Finished { failure, stdout: read(stdout)?, stderr: read(stderr)? })
}

/// A driver that kills the shim knows nothing of its trials.
#[cfg(target_os = "linux")]
fn end_with_this_process(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    let hook = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: the hook makes one system call, and neither allocates nor locks.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, hook) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_this_process(_: &mut Command) {}
