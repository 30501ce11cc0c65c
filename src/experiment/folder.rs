//! The folder of a plan's results: whose it is, which cells it has, and running those that it lacks.

use super::journal::{self, Journal};
use super::{Error, FORMAT_VERSION, Plan, Results, Row, cannot, cell, read, write};
use crate::authoring::Format;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

const OWNER_FILE: &str = "plan.json";
const EXPORT_FOLDER: &str = "egraphs";

/// The `index`th of `count` shares of a plan's cells, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

pub struct Folder<'p> {
    plan: &'p Plan,
    path: PathBuf,
    shard: Shard,
    journal: Journal,
    numbers: FxHashMap<String, usize>,
    rows: Vec<Option<Row>>,
}

/// The plan that a folder belongs to.
#[derive(Serialize, Deserialize)]
struct Owner {
    version: u32,
    plan: String,
    axes: serde_json::Value,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };

    /// Its positions among so many items.
    pub fn share_of(self, items: usize) -> impl DoubleEndedIterator<Item = usize> {
        (self.index - 1..items).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("expected K/N, with K from 1 to N"),
        }
    }
}

impl<'p> Folder<'p> {
    /// Makes the folder, or reads the rows that it has. One that holds anything else is refused unless `may_replace`.
    pub fn open(path: &Path, plan: &'p Plan, shard: Shard, may_replace: bool) -> Result<Folder<'p>, Error> {
        std::fs::create_dir_all(path).map_err(cannot("make the folder", path))?;
        let owner =
            Owner { version: FORMAT_VERSION, plan: plan.provenance.plan.clone(), axes: plan.provenance.axes.clone() };
        if let Some(what) = stranger(path, &owner)?.filter(|_| !may_replace) {
            return Err(Error::Occupied { path: path.to_owned(), what });
        }
        let name = match shard {
            Shard::WHOLE => "rows.jsonl".to_owned(),
            Shard { index, count } => format!("rows-{index}-of-{count}.jsonl"),
        };
        write(&path.join(OWNER_FILE), &format!("{:#}\n", serde_json::json!(owner)))?;
        let journal = Journal::open(path.join(name))?;
        let numbers = (0..plan.cell_count()).map(|number| (plan.key(number), number)).collect();
        let mut folder =
            Folder { plan, path: path.to_owned(), shard, journal, numbers, rows: vec![None; plan.cell_count()] };
        journal::read_all(path, |row| {
            if let Some(number) = folder.wanted(&row, path) {
                folder.rows[number] = Some(row);
            }
            Ok(())
        })?;
        Ok(folder)
    }

    /// Copies in the rows of another folder that this one lacks.
    pub fn merge(&mut self, other: &Path) -> Result<(), Error> {
        journal::read_all(other, |row| {
            let Some(number) = self.wanted(&row, other) else { return Ok(()) };
            for format in exported(self.plan, &row) {
                let text = std::fs::read_to_string(export_path(other, &row, format)).map_err(cannot("read", other))?;
                write_export(&self.path, &row, format, &text)?;
            }
            self.journal.append(&row)?;
            self.rows[number] = Some(row);
            Ok(())
        })
    }

    /// The cell that a row from `folder` would fill.
    fn wanted(&self, row: &Row, folder: &Path) -> Option<usize> {
        let has_exports = || exported(self.plan, row).all(|format| export_path(folder, row, format).is_file());
        self.numbers.get(&row.key).copied().filter(|&number| self.rows[number].is_none() && has_exports())
    }

    fn own_cells(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        self.shard.share_of(self.rows.len())
    }

    /// The rows that this shard has so far.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.own_cells().filter_map(|number| self.rows[number].as_ref())
    }

    /// How many cells of this shard have no row.
    pub fn missing(&self) -> usize {
        self.own_cells().count() - self.rows().count()
    }

    /// Runs the missing cells of this shard, `jobs` at a time, and shows each row to `progress` once it is on disk.
    pub fn run(&mut self, jobs: usize, progress: &(dyn Fn(&Row) + Sync)) -> Result<(), Error> {
        let due: Vec<usize> = self.own_cells().rev().filter(|&number| self.rows[number].is_none()).collect();
        let (jobs, plan, path) = (jobs.clamp(1, due.len().max(1)), self.plan, &self.path);
        let shared = Mutex::new((due, &mut self.journal, &mut self.rows));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            // A cell has one thread to itself, so that its time does not include another's stolen work.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            for number in std::iter::from_fn(|| lock().0.pop()) {
                let (row, exports) = pool.install(|| cell::run(plan, number));
                plan.check_model(&row.options)?;
                exported(plan, &row)
                    .try_for_each(|format| write_export(path, &row, format, &format.write(&exports)))?;
                let (_, journal, rows) = &mut *lock();
                journal.append(&row)?;
                progress(&row);
                rows[number] = Some(row);
            }
            Ok(())
        };
        // Load the built-in rules now, or the first cell would be timed with them.
        crate::rules::language::built_in();
        let workers = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
        workers.broadcast(|_| work().inspect_err(|_: &Error| lock().0.clear())).into_iter().collect()
    }

    /// Writes the tables and plots, if every cell of the plan has its row.
    pub fn results(self) -> Result<Results, Error> {
        if let Some(number) = self.rows.iter().position(Option::is_none) {
            let (missing, total) = (self.rows.iter().filter(|row| row.is_none()).count(), self.rows.len());
            return Err(Error::Incomplete { missing, total, first: self.plan.cell(number).0.name.clone() });
        }
        let (provenance, variants) = (self.plan.provenance.clone(), self.plan.variants.clone());
        let results = Results { provenance, variants, rows: self.rows.into_iter().flatten().collect() };
        results.files().iter().try_for_each(|(name, text)| write(&self.path.join(name), text))?;
        Ok(results)
    }
}

/// What a folder holds that is not this plan's.
fn stranger(path: &Path, wanted: &Owner) -> Result<Option<String>, Error> {
    // Listed first: a shard that starts at the same moment writes the owner's file before any other.
    let mut entries = path.read_dir().map_err(cannot("read", path))?.flatten();
    let has_files = entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    if !path.join(OWNER_FILE).exists() {
        return Ok(has_files.then(|| "files that no experiment wrote".to_owned()));
    }
    Ok(match serde_json::from_slice::<Owner>(&read(&path.join(OWNER_FILE))?) {
        Ok(owner) if owner.version != FORMAT_VERSION => Some(format!("results of version {}", owner.version)),
        Ok(owner) if owner.plan != wanted.plan => Some(format!("the results of another plan, {}", owner.plan)),
        Ok(owner) => (owner.axes != wanted.axes).then(|| format!("the results of {} with other settings", owner.plan)),
        Err(_) => Some(format!("a {OWNER_FILE} that this release cannot read")),
    })
}

fn exported(plan: &Plan, row: &Row) -> impl Iterator<Item = Format> {
    plan.exports.iter().copied().filter(|_| !row.status.is_failure())
}

fn export_path(folder: &Path, row: &Row, format: Format) -> PathBuf {
    folder.join(EXPORT_FOLDER).join(&row.key).with_extension(format.extension())
}

fn write_export(folder: &Path, row: &Row, format: Format, text: &str) -> Result<(), Error> {
    std::fs::create_dir_all(folder.join(EXPORT_FOLDER)).map_err(cannot("write to", folder))?;
    write(&export_path(folder, row, format), text)
}
