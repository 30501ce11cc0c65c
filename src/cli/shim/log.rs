//! The log in a shim's own directory, with one line of JSON for each run.
//!
//! Drivers hide what a tool prints, and IREE works in a folder that it then removes, so this is often the only trace.

use super::retry::Accepted;
use super::wrapper::Wrapper;
use crate::cli::toolchain::object::symbol;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const FILE_NAME: &str = "aie-eqsat-shim.log";
const FORMAT_VERSION: u32 = 1;
/// A log that would outgrow this loses its older half.
const MAX_BYTES: usize = 1 << 20;
/// These two keep one run well below half of that.
const MAX_FUNCTIONS: usize = 256;
const MAX_TEXT_BYTES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Run {
    version: u32,
    /// In seconds since 1970.
    pub started: u64,
    pub ended: u64,
    pub tool: String,
    /// The module that `llc` read, or the object that clang wrote.
    pub file: String,
    /// Why the real tool got the original.
    pub passed_over: Option<String>,
    pub functions: Vec<Gain>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    shim: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Gain {
    pub name: String,
    /// Estimates.
    pub cycles_before: u64,
    pub cycles_after: u64,
    pub per_round: bool,
    /// From the object.
    pub bytes: Option<u64>,
    pub frame: Option<u64>,
    pub left_alone: Option<String>,
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}

fn bounded(text: &str) -> String {
    // Where there were several tries, the last says most.
    let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_TEXT_BYTES));
    format!("{}{}", if start > 0 { "..." } else { "" }, &text[start..])
}

impl Run {
    pub fn start(wrapper: &Wrapper, file: &Path) -> Run {
        Run {
            version: FORMAT_VERSION,
            started: now(),
            ended: 0,
            tool: wrapper.tool.to_owned(),
            file: std::path::absolute(file).unwrap_or_default().display().to_string(),
            passed_over: None,
            functions: Vec::new(),
            warnings: Vec::new(),
            shim: wrapper.shim.clone(),
        }
    }

    pub fn pass_over(self, cause: &anyhow::Error) {
        Run { passed_over: Some(bounded(&format!("{cause:#}"))), ..self }.end();
    }

    pub fn accept(mut self, accepted: &Accepted) {
        let report = &accepted.output.report;
        // Cores and other slow functions matter most, if some must be left out.
        let mut functions: Vec<_> = report.functions.iter().collect();
        if functions.len() > MAX_FUNCTIONS {
            functions.sort_by_key(|function| std::cmp::Reverse(function.before.cycles));
            self.warnings.push(format!("{} cheaper functions are not logged", functions.len() - MAX_FUNCTIONS));
        }
        for function in functions.into_iter().take(MAX_FUNCTIONS) {
            let real = accepted.object.as_ref().and_then(|object| object.functions.get(symbol(&function.name)));
            self.functions.push(Gain {
                name: bounded(&function.name),
                cycles_before: function.before.cycles,
                cycles_after: function.after.cycles,
                per_round: function.after.is_per_round,
                bytes: real.map(|real| real.bytes),
                frame: real.and_then(|real| real.frame),
                left_alone: function.left_alone.map(str::to_owned),
            });
        }
        self.warnings.extend(report.warnings.iter().take(MAX_FUNCTIONS / 4).map(|warning| bounded(warning)));
        self.end();
    }

    /// A shim may be read-only, and a build must not fail for want of a log.
    fn end(mut self) {
        self.ended = now();
        if let Ok(line) = serde_json::to_string(&self) {
            let _ = append(&self.shim.join(FILE_NAME), &(line + "\n"));
        }
    }
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    let mut log = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    let _ = log.lock();
    let old = aie_eqsat::files::read_all(&log)?;
    aie_eqsat::files::uninterrupted(|| {
        if old.len() + line.len() > MAX_BYTES {
            let newer = &old[old.len().saturating_sub(MAX_BYTES / 2)..];
            let start = newer.iter().position(|&byte| byte == b'\n').map_or(newer.len(), |newline| newline + 1);
            log.set_len(0).and_then(|()| log.rewind())?;
            log.write_all(&newer[start..])?;
        }
        log.write_all(line.as_bytes())
    })
}

/// In the order in which they ended. A line that is damaged or of another version is skipped.
pub fn read(shim: &Path) -> io::Result<Vec<Run>> {
    let log = match File::open(shim.join(FILE_NAME)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        opened => opened?,
    };
    let _ = log.lock_shared();
    let bytes = aie_eqsat::files::read_all(&log)?;
    let runs = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Run>(line).ok());
    Ok(runs.filter(|run| run.version == FORMAT_VERSION).collect())
}
