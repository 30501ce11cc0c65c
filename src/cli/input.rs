//! The main command's input: LLVM text, bitcode, or a kernel in C or C++.

use super::files;
use super::toolchain::frontend::{self, Kernel, Language};
use super::toolchain::peano::Peano;
use aie_eqsat::cost::Model;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir;
use aie_eqsat::pipeline::Options;
use aie_eqsat::report::Origins;
use anyhow::ensure;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A C file has no triple to choose a model by.
const DEFAULT_MODEL: &str = "aie2";

#[derive(clap::Args)]
#[command(next_help_heading = "C and C++")]
pub struct CompilerArgs {
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<OsString>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    macros: Vec<OsString>,
    /// The Peano whose clang and llvm-dis to use [default: PEANO_INSTALL_DIR, or the llvm-aie wheel]
    #[arg(long, value_name = "DIR")]
    peano: Option<PathBuf>,
    /// Further flags for clang
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<OsString>,
}

pub struct Input {
    pub source: Source,
    /// For a kernel in C or C++.
    pub compiled: Option<Compilation>,
}

pub struct Compilation {
    pub origins: Origins,
    /// Which compiler made the module.
    pub provenance: String,
    pub is_stand_in: bool,
}

pub fn read(path: &Path, args: &CompilerArgs, options: &Options) -> anyhow::Result<Input> {
    let mut flags: Vec<OsString> = Vec::new();
    flags.extend(args.includes.iter().flat_map(|folder| ["-I".into(), folder.clone()]));
    flags.extend(args.macros.iter().flat_map(|definition| ["-D".into(), definition.clone()]));
    flags.extend(args.flags.iter().cloned());
    let Some(language) = Language::of(path) else {
        ensure!(flags.is_empty(), "compiler flags are for a .c or .cc file, and {} is neither", path.display());
        return Ok(Input { source: files::read_ir_with(path, args.peano.as_deref())?, compiled: None });
    };
    let model = Model::load(options.cost.as_deref().unwrap_or(DEFAULT_MODEL), &options.overrides)?;
    let peano = Peano::find(args.peano.as_deref())?;
    let frontend::Compiled { text, provenance, is_stand_in } =
        frontend::compile(&Kernel { path, language, flags }, &model, peano.as_ref())?;
    let source = ir::read_source(&path.display().to_string(), &text)?;
    // A fault in the syntax is at a line of the module, not of the kernel.
    let module = ir::parse(&Source::new(&format!("{} as LLVM text", path.display()), &source.text))?;
    let read_file = |name: &str| {
        let (name, bytes) = Path::new(name).is_file().then(|| files::read_bytes(name.as_ref()).ok())??;
        Some(Source::new(&name, &String::from_utf8_lossy(&bytes)))
    };
    let origins = Origins::of(&module, read_file);
    Ok(Input { source, compiled: Some(Compilation { origins, provenance, is_stand_in }) })
}
