//! Reading a file within a limit, and writing one without ever leaving half of it.

#[cfg(unix)]
mod signals;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// Far above any module, rule file or plan in real use.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub fn read_all(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        ..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
    }
}

/// Replaces a file in one step, so that a failure or an interruption leaves the old one.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let existing = path.metadata().ok();
    // Renaming over a device or a pipe would remove it.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, text);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    replace_with(&path, |draft| {
        if let Some(metadata) = existing {
            draft.set_permissions(metadata.permissions())?;
        }
        draft.write_all(text.as_bytes())
    })
}

/// Has `fill` write a temporary file beside `path`, and then renames it. No temporary file is left behind.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    uninterrupted(|| {
        let folder = path.parent().unwrap_or(path);
        let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        fill(draft.as_file_mut())?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

/// Runs `work` to its end. On Unix, a signal that would stop the process meanwhile takes effect afterwards.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let _deferral = signals::Deferral::begin();
    work()
}
