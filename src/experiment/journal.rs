//! Rows on disk, one JSON object to a line. A journal is only appended to, so a kill can damage only its last line.

use super::{Error, Row, cannot};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// Locked against other runs for as long as it lives.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Journal, Error> {
        let mut file =
            File::options().read(true).append(true).create(true).open(&path).map_err(cannot("write", &path))?;
        // Some cluster file systems have no locks, and a run there is better than none.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Busy(path));
        }
        end_torn_line(&mut file).map_err(cannot("write", &path))?;
        Ok(Journal { file, path })
    }

    pub fn append(&mut self, row: &Row) -> Result<(), Error> {
        self.file.write_all((super::spelled(row) + "\n").as_bytes()).map_err(cannot("write", &self.path))
    }
}

/// Keeps the next row from being joined to half of an earlier one.
fn end_torn_line(file: &mut File) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    if last == [b'\n'] { Ok(()) } else { file.write_all(b"\n") }
}

/// Hands over the rows of every journal in a folder. A damaged line is no row, so its cell just runs again.
pub(super) fn read_all(folder: &Path, mut take: impl FnMut(Row) -> Result<(), Error>) -> Result<(), Error> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(cannot("read", folder))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file());
    paths.sort();
    for path in paths {
        for line in BufReader::new(File::open(&path).map_err(cannot("read", &path))?).split(b'\n') {
            if let Ok(row) = serde_json::from_slice(&line.map_err(cannot("read", &path))?) {
                take(row)?;
            }
        }
    }
    Ok(())
}
