//! Both ends of a worker process.
//!
//! A worker reads one task as a line of JSON, prints the answer and exits. Its input stays open for as long as the
//! answer is wanted. So it ends early when a newer task takes its place, and when the server dies in any way.

use super::kernel::Compiler;
use super::tabs::locked;
use super::task::Task;
use crate::pipeline::Options;
use std::io::{self, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Mutex;

/// A queue with room for one: each task ends the one before it.
#[derive(Default)]
pub(super) struct Lane {
    /// The process number and the input of the newest worker.
    newest: Mutex<Option<(u32, ChildStdin)>>,
}

impl Lane {
    /// The answer as JSON, or `None` if a newer task ended this one.
    pub fn run(&self, mut command: Command, task: &Task) -> io::Result<Option<Vec<u8>>> {
        let newest = || locked(&self.newest);
        let line = serde_json::to_string(task)? + "\n";
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let worker = {
            let mut newest = newest();
            *newest = None;
            let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            let mut input = worker.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
            // A worker that does not read has failed, and its own message says more.
            let _ = input.write_all(line.as_bytes());
            *newest = Some((worker.id(), input));
            worker
        };
        let (number, output) = (worker.id(), worker.wait_with_output()?);
        if newest().take_if(|(newest, _)| *newest == number).is_none() {
            return Ok(None);
        }
        match String::from_utf8_lossy(&output.stderr).trim() {
            _ if output.status.success() => Ok(Some(output.stdout)),
            "" => Err(io::Error::other(format!("the worker ended with {}", output.status))),
            message => Err(io::Error::other(message.to_owned())),
        }
    }

    pub fn stop(&self) {
        *locked(&self.newest) = None;
    }
}

/// Is a worker. `rules_name` is the name of the edited rule file, which is its rules' default family.
pub fn work(options: Options, rules_name: &str, compiler: Compiler) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task = serde_json::from_str(&line)?;
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // The worker leads a process group, so this ends its solver or compiler too.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(rustix::process::getpid(), rustix::process::Signal::KILL);
        std::process::exit(1);
    });
    let mut stdout = io::stdout().lock();
    stdout.write_all(&task.answer(options, rules_name, compiler)?)?;
    Ok(stdout.flush()?)
}
