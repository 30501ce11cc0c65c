//! The paths of a command line, where `-` is a standard stream and an error names the file.

use super::toolchain::frontend::Language;
use super::toolchain::{bitcode, peano::Peano};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::files::{read_all, replace};
use aie_eqsat::ir;
use anyhow::Context;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// The name to show for a path, and its bytes. `-` is standard input.
pub fn read_bytes(path: &Path) -> anyhow::Result<(String, Vec<u8>)> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if path == "-" { read_all(io::stdin()) } else { File::open(path).and_then(read_all) };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    Ok((name, bytes))
}

/// The text of a module, or advice if the file is something else, such as MLIR.
pub fn read_ir(path: &Path) -> anyhow::Result<Source> {
    anyhow::ensure!(
        Language::of(path).is_none(),
        "only the main command compiles {}; give this one the main command's output, or clang's from -S -emit-llvm",
        path.display()
    );
    read_ir_with(path, None)
}

/// `peano` is where to look first for the tool that reads bitcode.
pub fn read_ir_with(path: &Path, peano: Option<&Path>) -> anyhow::Result<Source> {
    let (name, mut bytes) = read_bytes(path)?;
    if bitcode::is_bitcode(&bytes) {
        bytes = bitcode::disassemble(&name, &bytes, Peano::find(peano)?.as_ref())?;
    }
    Ok(ir::read_source(&name, &bytes)?)
}

pub fn read_text(path: &Path) -> anyhow::Result<Source> {
    let (name, bytes) = read_bytes(path)?;
    let text = str::from_utf8(&bytes).with_context(|| format!("{name} is not UTF-8 text"))?;
    Ok(Source::new(&name, text))
}

/// Unlike `print!`, this returns an error where the pipe is closed or the disk is full.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).context("cannot write to standard output")
}

/// Replaces a file in one step, so that a failure or an interruption leaves the old one. `-` is standard output.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    if path == "-" {
        return print(text);
    }
    replace(path, text).with_context(|| format!("cannot write {}", path.display()))
}
