//! Where the real Peano is.

use super::manifest::Manifest;
use anyhow::{Context, ensure};
use std::env;
use std::path::{Path, PathBuf};

/// The variable that aiecc and aircc read too.
const VARIABLE: &str = "PEANO_INSTALL_DIR";

/// A Peano directory that is not a shim.
pub struct Peano(PathBuf);

pub fn tool_in(root: &Path, name: &str) -> PathBuf {
    root.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION)
}

impl Peano {
    /// A shim stands for the Peano behind it.
    pub fn at(path: &Path) -> anyhow::Result<Peano> {
        let root = path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
        let root = if Manifest::is_in(&root) { Manifest::read(&root)?.peano } else { root };
        let llc = tool_in(&root, "llc");
        ensure!(
            llc.is_file(),
            "{} does not exist; Peano is the llvm-aie directory, which holds bin/llc",
            llc.display()
        );
        Ok(Peano(root))
    }

    /// The one that is given, or else the environment's, or else the wheel in the Python environment at hand.
    pub fn find(given: Option<&Path>) -> anyhow::Result<Option<Peano>> {
        if let Some(path) = given {
            return Peano::at(path).map(Some);
        }
        if let Some(path) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            return Peano::at(path.as_ref()).map(Some).with_context(|| format!("in {VARIABLE}"));
        }
        let own_prefix = env::current_exe().ok().and_then(|program| Some(program.ancestors().nth(2)?.to_owned()));
        let prefixes = env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain(own_prefix);
        let patterns = prefixes.flat_map(|prefix| {
            let prefix = glob::Pattern::escape(&prefix.to_string_lossy());
            ["lib/python*", "Lib"].map(|library| format!("{prefix}/{library}/site-packages/llvm-aie"))
        });
        let mut wheels = patterns.filter_map(|pattern| glob::glob(&pattern).ok()).flatten().flatten();
        Ok(wheels.find_map(|wheel| Peano::at(&wheel).ok()))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        Some(tool_in(&self.0, name)).filter(|path| path.is_file())
    }
}
