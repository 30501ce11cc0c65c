//! The file that marks a directory as a shim, and holds its settings.

use crate::cli::files;
use anyhow::Context;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "aie-eqsat-shim.toml";
/// Version 1 had no options.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub peano: PathBuf,
    /// As on a command line, one word each.
    #[serde(default)]
    pub options: Vec<String>,
}

impl Manifest {
    pub fn new(peano: PathBuf, options: Vec<String>) -> Manifest {
        Manifest { version: FORMAT_VERSION, peano, options }
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE_NAME).exists()
    }

    pub fn read(shim: &Path) -> anyhow::Result<Manifest> {
        let path = shim.join(FILE_NAME);
        let text = files::read_text(&path)
            .with_context(|| format!("{} is not a directory made by `aie-eqsat shim`", shim.display()))?
            .text;
        let renew = || format!("{} is damaged or from another version; run `aie-eqsat shim` again", path.display());
        let manifest: Manifest = toml::from_str(&text).with_context(renew)?;
        (1..=FORMAT_VERSION).contains(&manifest.version).then_some(manifest).with_context(renew)
    }

    pub fn write(&self, shim: &Path) -> anyhow::Result<()> {
        files::write(&shim.join(FILE_NAME), &toml::to_string(self)?)
    }
}
