//! The only file that the workbench writes. It is named at the start, and no request names a path.

use crate::diagnostic::Source;
use crate::files;
use anyhow::Context;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;

pub struct RuleFile(PathBuf);

impl RuleFile {
    /// The file need not exist, but its folder must.
    pub fn open(path: PathBuf) -> anyhow::Result<RuleFile> {
        let has_folder = std::path::absolute(&path)?.parent().is_some_and(|folder| folder.is_dir());
        anyhow::ensure!(has_folder, "cannot save to {}: its folder does not exist", path.display());
        let file = RuleFile(path);
        file.read()?;
        Ok(file)
    }

    /// With line ends as an editor in the page has them. `None` if it does not exist yet.
    pub(super) fn read(&self) -> anyhow::Result<Option<String>> {
        let name = self.0.display();
        let bytes = match File::open(&self.0).and_then(files::read_all) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("cannot read {name}"))?,
        };
        let text = str::from_utf8(&bytes).with_context(|| format!("{name} is not UTF-8 text"))?;
        Ok(Some(Source::new("", text).text.to_string()))
    }

    pub(super) fn write(&self, text: &str) -> anyhow::Result<()> {
        files::replace(&self.0, text).with_context(|| format!("cannot write {}", self.0.display()))
    }
}
