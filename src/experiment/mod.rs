//! Experiments: the optimizer run on every combination of a plan's inputs and settings.
//!
//! Each combination is a *cell*, with a key that hashes all that decides its result: the build, the input, the
//! model, the rules and the options. A finished cell is appended to a journal under that key. Resuming, sharding and
//! merging are then all one thing: read the journals, and take the rows whose keys the plan asks for.
//!
//! ```
//! use aie_eqsat::experiment::{Folder, Plan, Results, Shard};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("f.ll"), "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}")?;
//! let text = "version = 1\ninputs = ['f.ll']\ncost = ['generic']\ndisable = [[], ['simplify']]";
//! std::fs::write(folder.path().join("plan.toml"), text)?;
//!
//! let plan = Plan::read(&folder.path().join("plan.toml"))?;
//! let mut results = Folder::open(&folder.path().join("results"), &plan, Shard::WHOLE, false)?;
//! results.run(1, &|_| {})?;
//! let Results { rows, .. } = results.results()?;
//! assert!(rows[0].functions[0].cycles < rows[1].functions[0].cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod folder;
mod journal;
mod plan;
mod plot;
mod results;
mod summary;

pub use cell::{Measure, Row, Status};
pub use folder::{Folder, Shard};
pub use plan::{Plan, Variant};
pub use results::{Provenance, Results};

use crate::diagnostic::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

/// Of plans, journals and results.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Malformed(#[from] Diagnostic),
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} holds {what}; choose another folder with -o, or pass --replace", path.display())]
    Occupied { path: PathBuf, what: String },
    #[error("another run is writing to {}", .0.display())]
    Busy(PathBuf),
    #[error("{} changed during the run; run the plan again", .0.display())]
    Changed(PathBuf),
    #[error(
        "{missing} of {total} cells have no row for this build and these files, the first being {first}; \
         run the plan without --merge to fill them in"
    )]
    Incomplete { missing: usize, total: usize, first: String },
    #[error("cannot start a thread: {0}")]
    Thread(#[from] rayon::ThreadPoolBuildError),
}

fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { action, path: path.to_owned(), cause }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::File::open(path).and_then(crate::files::read_all).map_err(cannot("read", path))
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    crate::files::replace(path, text).map_err(cannot("write", path))
}

/// As `sha256sum` prints it.
fn sha256(bytes: &[u8]) -> String {
    hmac_sha256::Hash::hash(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A name as JSON and the other formats spell it.
fn spelled(value: &impl serde::Serialize) -> String {
    match serde_json::json!(value) {
        serde_json::Value::String(text) => text,
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    }
}
