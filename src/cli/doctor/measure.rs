//! What the real Peano makes of one module.

use crate::cli::toolchain::object::Object;
use crate::cli::toolchain::peano::{Peano, tool_in};
use crate::cli::toolchain::{self, Finished, assembly};
use aie_eqsat::cost::{Model, Probe};
use anyhow::{Context, bail, ensure};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Enough for an error and the passes that a crash was in.
const MAX_MESSAGE_LINES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figures {
    pub bundles: u64,
    /// The cycles of an iteration of each innermost loop, the shortest first, since Peano reorders blocks.
    pub loops: Vec<u64>,
    pub frame: u64,
    pub bytes: u64,
}

pub enum Measured {
    Compiled { functions: BTreeMap<String, Figures>, assembly: String, is_link_untested: bool },
    Refused { cause: String, messages: String },
}

pub struct Compiler<'a> {
    peano: &'a Peano,
    pub architecture: String,
    /// Whether its clang links a function that calls nothing.
    pub can_link: bool,
}

pub fn version(peano: &Peano) -> anyhow::Result<String> {
    let finished = toolchain::run(Command::new(tool_in(peano.root(), "llc")).arg("--version"))?;
    ensure!(finished.failure.is_none(), "llc --version failed: {}", finished.cause());
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}

impl<'a> Compiler<'a> {
    /// Tries the simplest function first, so that a broken installation does not pass for a hundred differences.
    pub fn new(peano: &'a Peano, model: &Model) -> anyhow::Result<Compiler<'a>> {
        let architecture = toolchain::npu_of(model).context("it is not a model of an NPU")?.to_owned();
        let mut compiler = Compiler { peano, architecture, can_link: false };
        let scratch = tempfile::tempdir()?;
        let simplest = format!("define void @{}() {{\n  ret void\n}}\n", Probe::FUNCTION);
        match compiler.compile_in(scratch.path(), &simplest)? {
            Measured::Refused { cause, .. } => bail!("llc does not compile an empty function: {cause}"),
            Measured::Compiled { functions, .. } => {
                ensure!(functions.contains_key(Probe::FUNCTION), "llc's assembly is in a form that is not known");
            }
        }
        compiler.can_link = compiler.link(scratch.path(), Probe::FUNCTION).is_ok_and(|linked| linked.failure.is_none());
        Ok(compiler)
    }

    pub fn compile(&self, text: &str) -> anyhow::Result<Measured> {
        self.compile_in(tempfile::tempdir()?.path(), text)
    }

    fn compile_in(&self, scratch: &Path, text: &str) -> anyhow::Result<Measured> {
        fs::write(scratch.join("probe.ll"), text)?;
        for output in [["--filetype=asm", "-o", "probe.s"], ["--filetype=obj", "-o", "probe.o"]] {
            let mut llc = Command::new(tool_in(self.peano.root(), "llc"));
            llc.current_dir(scratch).args(["probe.ll", "-O2", &format!("--march={}", self.architecture)]);
            let finished = toolchain::run(llc.args(["--function-sections", "--stack-size-section"]).args(output))?;
            if finished.failure.is_some() {
                return Ok(self.refusal(&finished));
            }
        }
        let assembly = fs::read_to_string(scratch.join("probe.s")).context("llc wrote no assembly")?;
        let object = Object::read(&scratch.join("probe.o"))?;
        // Peano compiles calls of some routines that its libraries lack.
        let needs_link = !object.undefined.is_empty();
        if let Some(entry) = object.functions.keys().next().filter(|_| needs_link && self.can_link) {
            let linked = self.link(scratch, entry)?;
            if linked.failure.is_some() {
                return Ok(self.refusal(&linked));
            }
        }
        let figures = |(name, mut schedule): (String, assembly::Schedule)| {
            let real = object.functions.get(&name).cloned().unwrap_or_default();
            schedule.loops.sort();
            let frame = real.frame.unwrap_or(schedule.frame);
            (name, Figures { bundles: schedule.bundles, loops: schedule.loops, frame, bytes: real.bytes })
        };
        let functions = assembly::read(&assembly).into_iter().map(figures).collect();
        Ok(Measured::Compiled { functions, assembly, is_link_untested: needs_link && !self.can_link })
    }

    fn link(&self, scratch: &Path, entry: &str) -> anyhow::Result<Finished> {
        let mut clang = Command::new(tool_in(self.peano.root(), "clang"));
        clang.current_dir(scratch).arg(format!("--target={}-none-unknown-elf", self.architecture));
        toolchain::run(clang.args(["-nostartfiles", &format!("-Wl,--entry={entry}"), "probe.o", "-o", "probe.elf"]))
    }

    /// The report may be published, so the messages lose Peano's path.
    fn refusal(&self, finished: &Finished) -> Measured {
        let anonymous = |text: String| text.replace(&*self.peano.root().to_string_lossy(), "PEANO");
        let messages = finished.errors().lines().take(MAX_MESSAGE_LINES).collect::<Vec<_>>().join("\n");
        Measured::Refused { cause: anonymous(finished.cause()), messages: anonymous(messages) }
    }
}
