//! Unsaved text of the editors, kept on disk. The browser's own storage goes by the port, which a restart changes.

use super::Language;
use crate::files;
use anyhow::Context;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The newest drafts that are kept for one working directory.
const MAX_DRAFTS: usize = 40;
const ID_DIGITS: usize = 16;

/// A folder with one file for each draft, so that neither two pages nor two servers write the same file.
pub struct Drafts(PathBuf);

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    id: String,
    /// `input` or `rules`.
    editor: String,
    name: String,
    language: Language,
    text: String,
    /// What the file held when the editing began.
    base: String,
    /// In milliseconds since 1970.
    time: u64,
    /// Whether it was put aside for another text. It is then offered, but not restored.
    is_shelved: bool,
}

impl Drafts {
    /// Those of the working directory, in the user's folder for state. `None` if there is no such folder.
    pub fn of_working_directory() -> Option<Drafts> {
        let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let state = named("XDG_STATE_HOME").or_else(|| named("LOCALAPPDATA"));
        let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")))?;
        let hash = hmac_sha256::Hash::hash(env::current_dir().ok()?.as_os_str().as_encoded_bytes());
        let key: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Some(Drafts(state.join("aie-eqsat/drafts").join(key)))
    }

    /// The newest first. A file that cannot be read is passed over, and left alone.
    pub(super) fn all(&self) -> Vec<Draft> {
        let paths = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut drafts: Vec<Draft> = paths.filter_map(|path| self.read(&path)).collect();
        drafts.sort_by_key(|draft| Reverse(draft.time));
        drafts
    }

    /// A newer text under the same id stays: a tab may put aside its old copy of a draft that another still edits.
    pub(super) fn keep(&self, draft: &Draft) -> anyhow::Result<()> {
        let path = self.path_of(&draft.id)?;
        if self.read(&path).is_some_and(|kept| kept.time > draft.time) {
            return Ok(());
        }
        let is_new = !path.exists();
        create_private_folder(&self.0)
            .and_then(|()| files::replace(&path, &serde_json::to_string(draft)?))
            .with_context(|| format!("cannot write {}", path.display()))?;
        if is_new {
            self.prune()?;
        }
        Ok(())
    }

    /// Repeats go first. Opening a draft copies it, so browsing the list would otherwise push out other texts.
    fn prune(&self) -> anyhow::Result<()> {
        let (drafts, mut texts) = (self.all(), FxHashSet::default());
        let (distinct, repeats): (Vec<_>, Vec<_>) =
            drafts.iter().partition(|draft| texts.insert((&draft.editor, &draft.text)));
        distinct.iter().chain(&repeats).skip(MAX_DRAFTS).try_for_each(|old| self.forget(&old.id))
    }

    fn read(&self, path: &Path) -> Option<Draft> {
        let draft: Draft = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        (self.path_of(&draft.id).ok()? == path).then_some(draft)
    }

    pub(super) fn forget(&self, id: &str) -> anyhow::Result<()> {
        let path = self.path_of(id)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.with_context(|| format!("cannot remove {}", path.display())),
        }
    }

    fn path_of(&self, id: &str) -> anyhow::Result<PathBuf> {
        let is_id = id.len() == ID_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        anyhow::ensure!(is_id, "a draft goes by {ID_DIGITS} hexadecimal digits");
        Ok(self.0.join(id).with_extension("json"))
    }
}

fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
