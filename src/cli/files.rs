//! Reading the user's files, and writing results without ever leaving half of one.

use aie_eqsat::diagnostic::Source;
use anyhow::Context;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// Far above any module, rule file or plan in real use.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// The name to show for a path, and its bytes. `-` is standard input.
pub fn read_bytes(path: &Path) -> anyhow::Result<(String, Vec<u8>)> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let mut read = |reader: &mut dyn Read| reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length =
        if path == "-" { read(&mut io::stdin()) } else { File::open(path).and_then(|mut file| read(&mut file)) };
    let length = length.with_context(|| format!("cannot read {name}"))?;
    anyhow::ensure!(length as u64 <= MAX_FILE_BYTES, "{name} is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
    Ok((name, bytes))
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

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let existing = path.metadata().ok();
    // Renaming over a device or a pipe would remove it.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, text);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
