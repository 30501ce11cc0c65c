//! Input in C or C++: having it compiled, and leading the module's lines back to it.

use super::Document;
use super::analysis::Problem;
use crate::diagnostic::{Diagnostic, Source};
use crate::pipeline::Options;
use crate::report::{Origins, Report};
use crate::{files, ir};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Ir,
    C,
    Cxx,
}

/// Compiles a file for the model of the options. The compiler's own messages go to standard error.
pub type Compiler<'c> = &'c dyn Fn(&Path, &Options) -> anyhow::Result<Compiled>;

#[derive(Serialize)]
pub struct Compiled {
    pub ir: String,
    /// Which compiler it was.
    pub provenance: String,
}

/// Why a kernel did not compile.
#[derive(Serialize)]
pub(super) struct Rejection {
    problems: Vec<Problem>,
    /// All that the compiler said, if none of its errors is in the kernel's own text.
    failure: Option<String>,
}

pub(super) fn compile(
    kernel: &Document,
    language: Language,
    options: &Options,
    compiler: Compiler,
) -> anyhow::Result<Compiled> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(if language == Language::Cxx { "kernel.cc" } else { "kernel.c" });
    // Messages and debug locations then have the kernel's name, and not the temporary file's.
    let name: String = kernel.name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    fs::write(&path, format!("#line 1 \"{name}\"\n{}", Source::new("", &kernel.text).text))?;
    let Compiled { ir, provenance } = compiler(&path, options)?;
    let [ir, provenance] = [ir, provenance].map(|text| text.replace(&*path.to_string_lossy(), "kernel"));
    Ok(Compiled { ir, provenance: provenance.replacen("kernel", &kernel.name, 1) })
}

impl Rejection {
    pub fn of(kernel: &Document, messages: &str) -> Rejection {
        let problem = |message: &str| {
            let mut parts = message.strip_prefix(&kernel.name)?.strip_prefix(':')?.splitn(3, ':');
            let (line, byte): (usize, usize) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let message = parts.next()?.trim_start().trim_start_matches("fatal ").strip_prefix("error: ")?;
            let text = kernel.text.lines().nth(line.checked_sub(1)?).unwrap_or_default();
            let column = text[..text.floor_char_boundary(byte.saturating_sub(1))].chars().count() + 1;
            Some(Problem { line, column, message: message.to_owned() })
        };
        let problems: Vec<Problem> = messages.lines().filter_map(problem).collect();
        Rejection { failure: problems.is_empty().then(|| messages.to_owned()), problems }
    }
}

/// Leads from the lines of a module to those of the text that the user wrote. For LLVM text they are the same.
pub(super) struct Lines {
    /// The name of the kernel, and where each line comes from.
    kernel: Option<(String, Origins)>,
}

impl Lines {
    /// A module counts as compiled if its debug locations point into the file that it is named after.
    pub fn of(source: &Source, edited: Option<&Document>) -> Lines {
        let name = source.name.strip_prefix("./").unwrap_or(&source.name);
        let module = source.text.contains("!DIFile(").then(|| ir::parse(source).ok()).flatten();
        let module = module.filter(|module| Origins::of(module, |_| None).mention(name));
        let read = |file: &str| match edited {
            Some(kernel) if file == name => Some(Source::new(file, &kernel.text)),
            _ => {
                let bytes = Path::new(file).is_file().then(|| File::open(file).and_then(files::read_all).ok())??;
                Some(Source::new(file, &String::from_utf8_lossy(&bytes)))
            }
        };
        Lines { kernel: module.map(|module| (name.to_owned(), Origins::of(&module, read))) }
    }

    /// `None` for a line that comes from a header, or from nowhere.
    pub fn in_text(&self, line: usize) -> Option<usize> {
        let Some((name, origins)) = &self.kernel else { return Some(line) };
        origins.of_line(line).filter(|origin| origin.file == *name).map(|origin| origin.line)
    }

    /// The error at its place in the user's text, or else wherever it is.
    pub fn in_editor(&self, error: Diagnostic) -> Result<Diagnostic, Diagnostic> {
        let Some((_, origins)) = &self.kernel else { return Ok(error) };
        let is_in_text = self.in_text(error.line).is_some();
        let error = origins.apply_to_error(error);
        if is_in_text { Ok(error) } else { Err(error) }
    }

    /// As the command would report it.
    pub fn report(&self, report: &Report) -> Report {
        let mut report = report.clone();
        self.kernel.iter().for_each(|(_, origins)| origins.apply_to_report(&mut report));
        report
    }
}
