//! What the program does when it is started as one of a shim's tools.
//!
//! Whatever cannot be optimized goes to the real tool as it came, so the shim never breaks a build that worked.
//! A mistake in the user's own options does stop the build, since it would otherwise switch the optimizer off unseen.

use super::options::{self, ShimOptions};
use super::retry::Request;
use super::{clang, llc};
use crate::cli::toolchain::manifest::{self, Manifest};
use crate::cli::toolchain::peano::tool_in;
use anyhow::{Context, ensure};
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// The tools that a shim replaces.
pub const TOOLS: [&str; 3] = ["llc", "clang", "clang++"];

/// One start of a shim's tool.
pub struct Wrapper {
    pub shim: PathBuf,
    pub tool: &'static str,
    /// The same tool of the real Peano.
    pub real: PathBuf,
    stored_options: Vec<String>,
}

/// The tool under whose name the program was started, if any.
pub fn wanted_tool() -> Option<&'static str> {
    let tool_at = |path: &Path| TOOLS.into_iter().find(|&tool| path.file_stem().is_some_and(|stem| stem == tool));
    env::args_os().next().and_then(|name| tool_at(name.as_ref())).or_else(|| tool_at(&env::current_exe().ok()?))
}

pub fn run(tool: &'static str) -> anyhow::Result<ExitCode> {
    let program = env::current_exe()?.canonicalize()?;
    let shim = program.ancestors().nth(2).unwrap_or(&program).to_owned();
    let manifest = Manifest::read(&shim).with_context(|| format!("this {tool} is aie-eqsat"))?;
    let real = tool_in(&manifest.peano, tool);
    let target =
        real.canonicalize().with_context(|| format!("cannot find {}; run `aie-eqsat shim` again", real.display()))?;
    let is_shim = target.ancestors().nth(2).is_some_and(Manifest::is_in);
    ensure!(!is_shim, "{} is a shim too; run `aie-eqsat shim` again with the real Peano", real.display());

    let wrapper = Wrapper { shim, tool, real, stored_options: manifest.options };
    let arguments = env::args_os().skip(1).collect();
    if tool == "llc" { llc::run(&wrapper, arguments) } else { clang::run(&wrapper, arguments) }
}

impl Wrapper {
    /// What to optimize with, and whether to keep quiet.
    pub fn request(&self) -> anyhow::Result<(Request, bool)> {
        let ShimOptions { verify, quiet, settings } =
            ShimOptions::read(&self.stored_options).map_err(|error| self.in_options(error))?;
        let mut options = settings.into_options().map_err(|error| self.in_options(error))?;
        // A design's buffers may leave no data memory, which only its link would show. A later override prevails.
        options.overrides.insert(0, "memory.table_bytes=0".to_owned());
        Ok((Request { options, verify, architecture: None, frames_add_up: false }, quiet))
    }

    pub fn in_options(&self, error: anyhow::Error) -> anyhow::Error {
        if self.stored_options.is_empty() {
            return error.context(format!("in {}", options::VARIABLE));
        }
        error.context(format!("in {} or {}", self.shim.join(manifest::FILE_NAME).display(), options::VARIABLE))
    }

    /// Lets the real tool finish the job. It holds `lock` until it ends.
    pub fn hand_over(&self, arguments: &[OsString], lock: Option<File>) -> anyhow::Result<ExitCode> {
        become_tool(Command::new(&self.real).args(arguments), lock)
            .with_context(|| format!("cannot run {}", self.real.display()))
    }
}

/// A driver that does not listen must still get its object file.
pub fn say(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Replaces this process, so that the driver's signals reach the tool and its status, a crash included, reaches the
/// driver.
#[cfg(unix)]
fn become_tool(tool: &mut Command, lock: Option<File>) -> io::Result<ExitCode> {
    if let Some(lock) = &lock {
        rustix::io::fcntl_setfd(lock, rustix::io::FdFlags::empty())?;
    }
    Err(std::os::unix::process::CommandExt::exec(tool))
}

#[cfg(not(unix))]
fn become_tool(tool: &mut Command, _lock: Option<File>) -> io::Result<ExitCode> {
    // An `ExitCode` holds 8 bits of the 32.
    std::process::exit(tool.status()?.code().unwrap_or(1))
}
