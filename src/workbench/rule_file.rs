//! The only one of the user's files that the workbench writes. It is named at the start, and no request names a path.

use super::tabs::locked;
use crate::diagnostic::Source;
use crate::files;
use anyhow::Context;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct RuleFile {
    path: PathBuf,
    /// Held from the check of the file to its replacement, so that two pages cannot both pass the check.
    saving: Mutex<()>,
}

#[derive(Deserialize)]
pub(super) struct Save {
    text: String,
    /// What the page believes the file holds. Anything else there is never overwritten.
    replaces: Option<String>,
    #[serde(default)]
    even_if_read_only: bool,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub(super) enum Saving {
    Saved,
    Conflict { on_disk: String },
    ReadOnly,
}

impl RuleFile {
    /// The file need not exist, but its folder must.
    pub fn open(path: PathBuf) -> anyhow::Result<RuleFile> {
        let has_folder = std::path::absolute(&path)?.parent().is_some_and(|folder| folder.is_dir());
        anyhow::ensure!(has_folder, "cannot save to {}: its folder does not exist", path.display());
        let file = RuleFile { path, saving: Mutex::default() };
        file.read()?;
        Ok(file)
    }

    /// With line ends as an editor in the page has them. `None` if it does not exist yet.
    pub(super) fn read(&self) -> anyhow::Result<Option<String>> {
        Ok(self.read_as_it_is()?.as_deref().map(as_edited))
    }

    pub(super) fn save(&self, Save { text, replaces, even_if_read_only }: Save) -> anyhow::Result<Saving> {
        let _alone = locked(&self.saving);
        let old = self.read_as_it_is()?;
        let unseen = old.as_deref().map(as_edited).filter(|on_disk| Some(on_disk) != replaces.as_ref());
        if let Some(on_disk) = unseen.filter(|on_disk| *on_disk != text) {
            return Ok(Saving::Conflict { on_disk });
        }
        if !even_if_read_only && self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Ok(Saving::ReadOnly);
        }
        let text = spelled_like(old.as_deref().unwrap_or_default(), &text);
        files::replace(&self.path, &text).with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(Saving::Saved)
    }

    fn read_as_it_is(&self) -> anyhow::Result<Option<String>> {
        let name = self.path.display();
        let bytes = match File::open(&self.path).and_then(files::read_all) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("cannot read {name}"))?,
        };
        Ok(Some(String::from_utf8(bytes).with_context(|| format!("{name} is not UTF-8 text"))?))
    }
}

fn as_edited(text: &str) -> String {
    Source::new("", text).text.to_string()
}

/// With the byte-order mark of the old text, and the line ends of its first line.
fn spelled_like(old: &str, text: &str) -> String {
    let has_crlf = old.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r'));
    let mut text = as_edited(text).replace('\n', if has_crlf { "\r\n" } else { "\n" });
    if old.starts_with(BYTE_ORDER_MARK) {
        text.insert(0, BYTE_ORDER_MARK);
    }
    text
}
