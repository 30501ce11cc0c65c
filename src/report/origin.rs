//! Takes the lines of a report, or of an error, back to the C or C++ that the module was compiled from.

use super::Report;
use crate::diagnostic::{Diagnostic, Source};
use crate::ir::{Cfg, Function, Inst, Module, debug_field};
use serde::Serialize;
use std::collections::BTreeMap;

/// A place in a source file, from the module's debug locations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The whole line. It is empty if the file could not be read.
    pub text: String,
}

/// By line of the module.
pub struct Origins {
    instructions: BTreeMap<usize, Origin>,
    /// Where each loop starts, by the first line of its header.
    loops: BTreeMap<usize, Origin>,
}

impl Origins {
    /// `read` gives the source file of a name.
    pub fn of(module: &Module, read: impl Fn(&str) -> Option<Source>) -> Origins {
        let mut origins = Origins { instructions: BTreeMap::new(), loops: BTreeMap::new() };
        for function in module.functions.iter().filter(|function| !function.is_declaration()) {
            origins.add_function(module, function);
        }
        let mut files = BTreeMap::new();
        for origin in origins.instructions.values_mut().chain(origins.loops.values_mut()) {
            let lines: &Vec<String> = files.entry(origin.file.clone()).or_insert_with(|| {
                read(&origin.file).map_or(Vec::new(), |source| source.text.lines().map(str::to_owned).collect())
            });
            origin.text = lines.get(origin.line - 1).cloned().unwrap_or_default();
        }
        origins
    }

    fn add_function(&mut self, module: &Module, function: &Function) {
        let line_of = |inst: &Inst| Some(module.source.line_of(inst.span?));
        let subprogram = function.suffix.split_once("!dbg ").and_then(|(_, rest)| rest.split_whitespace().next());
        let mut last = subprogram.and_then(|node| place_of(module, node));
        self.instructions.extend(function.original.map(|span| module.source.line_of(span)).zip(last.clone()));
        for (_, inst) in function.placed_insts() {
            // An instruction that an optimizer made or merged has no place, and takes that of the one before it.
            last = inst.attachment("dbg").and_then(|node| place_of(module, &node)).or(last);
            self.instructions.extend(line_of(inst).zip(last.clone()));
        }
        for each in &Cfg::new(function).loops {
            let branch = function.terminator(each.latches[0]);
            let list = branch.attachment("llvm.loop").and_then(|node| module.metadata(&node)).unwrap_or_default();
            let start = list.split([',', '{', '}']).find_map(|node| place_of(module, node.trim()));
            let start = start.or_else(|| self.instructions.get(&line_of(branch)?).cloned());
            self.loops.extend(line_of(&function[function[each.header].insts[0]]).zip(start));
        }
    }

    /// Where a line of the module comes from. The first line of a loop stands for the loop.
    pub fn of_line(&self, line: usize) -> Option<&Origin> {
        self.loops.get(&line).or(self.instructions.get(&line))
    }

    pub(crate) fn mention(&self, file: &str) -> bool {
        self.instructions.values().any(|origin| origin.file == file)
    }

    pub fn apply_to_report(&self, report: &mut Report) {
        for function in &mut report.functions {
            for each in &mut function.loops {
                each.origin = self.of_line(each.line).cloned();
                each.line = each.origin.as_ref().map_or(each.line, |origin| origin.line);
            }
            function.loops.sort_by_key(|each| each.line);
            for line in function.assumed.sizes.iter_mut().filter_map(|size| size.line.as_mut()) {
                *line = self.instructions.get(line).map_or(*line, |origin| origin.line);
            }
        }
    }

    pub fn apply_to_error(&self, error: Diagnostic) -> Diagnostic {
        let Some(Origin { file, line, column, text }) = self.instructions.get(&error.line).cloned() else {
            return error;
        };
        // Clang counts bytes.
        let column = text[..text.floor_char_boundary(column.saturating_sub(1))].chars().count() + 1;
        Diagnostic { file, line, column, source_line: text, message: error.message }
    }
}

/// Of a `DILocation` or a `DISubprogram`.
fn place_of(module: &Module, node: &str) -> Option<Origin> {
    let text = module.metadata(node)?;
    let line = debug_field(text, "line")?.parse().ok().filter(|&line| line > 0)?;
    let column = debug_field(text, "column").and_then(|column| column.parse().ok()).unwrap_or(1);
    let file =
        debug_field(text, "file").or_else(|| debug_field(module.metadata(debug_field(text, "scope")?)?, "file"))?;
    let (_, name) = module.metadata(file)?.split_once("filename: \"")?;
    let file = unescaped(name.split('"').next()?);
    Some(Origin { file: file.strip_prefix("./").unwrap_or(&file).to_owned(), line, column, text: String::new() })
}

/// LLVM spells a backslash twice, and any other odd byte as a backslash and two hexadecimal digits.
fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let byte = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'\\'));
        rest = if byte.is_some() { &after[2..] } else { after.strip_prefix('\\').unwrap_or(after) };
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
