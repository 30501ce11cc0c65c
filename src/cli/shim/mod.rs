//! `aie-eqsat shim`: a Peano directory whose `llc` and `clang` optimize first.
//!
//! The directory links to everything in the real one, except that those tools are copies of this program.

mod clang;
pub mod last_build;
mod llc;
mod log;
mod options;
mod overflow;
mod retry;
pub mod wrapper;

use super::toolchain::manifest::Manifest;
use super::toolchain::peano::tool_in;
use aie_eqsat::files::{replace_with, uninterrupted};
use anyhow::{Context, ensure};
use options::ShimOptions;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

#[derive(clap::Args)]
pub struct Args {
    /// The real Peano, which holds bin/llc
    #[arg(long, value_name = "DIR")]
    peano: PathBuf,
    /// The directory to make, or an earlier shim to bring up to date
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: ShimOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let peano = args.peano.canonicalize().with_context(|| format!("cannot find {}", args.peano.display()))?;
    ensure!(!Manifest::is_in(&peano), "{} is a shim; --peano takes the real Peano", args.peano.display());
    ensure!(
        tool_in(&peano, "llc").is_file(),
        "{} does not exist; --peano takes the llvm-aie directory, which holds bin/llc",
        tool_in(&args.peano, "llc").display()
    );
    let shim = resolve(&args.output).with_context(|| format!("cannot make {}", args.output.display()))?;
    ensure!(!shim.starts_with(&peano), "the shim must lie outside {}", peano.display());
    let is_update = Manifest::is_in(&shim);
    let is_free = !shim.exists() || shim.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_update || is_free, "{} exists and is not a shim; choose another directory", args.output.display());

    let manifest = Manifest::new(peano.clone(), args.options.checked()?.to_words()?);
    let made = if is_update { populate(&shim, &manifest) } else { create(&shim, &manifest) };
    made.and_then(|()| Ok(link_wheel_metadata(&shim, &peano)?))
        .with_context(|| format!("cannot make {}", shim.display()))?;
    let words = shlex::try_join(manifest.options.iter().map(String::as_str))?;
    let _ = writeln!(
        io::stderr(),
        "made {}, with {}\nGive it to aiecc or aircc as --peano or PEANO_INSTALL_DIR, or to IREE as \
         --iree-amd-aie-peano-install-dir.\nAfter a build, `aie-eqsat last-build` on this directory says what it did.",
        shim.display(),
        if words.is_empty() { "the default options" } else { &words }
    );
    Ok(ExitCode::SUCCESS)
}

/// Like [`Path::canonicalize`], for a path whose last parts need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.canonicalize().or_else(|error| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => Ok(resolve(parent)?.join(name)),
        _ => Err(error),
    })
}

/// A driver that misses a tool falls back to the host's LLVM, so the directory appears whole or not at all.
fn create(shim: &Path, manifest: &Manifest) -> anyhow::Result<()> {
    let parent = shim.parent().unwrap_or(shim);
    if shim.exists() {
        // It may be somebody's working directory, or a mount point.
        return populate(shim, manifest);
    }
    fs::create_dir_all(parent)?;
    uninterrupted(|| {
        let scratch = tempfile::tempdir_in(parent)?;
        let draft = scratch.path().join("shim");
        populate(&draft, manifest)?;
        Ok(fs::rename(draft, shim)?)
    })
}

fn populate(shim: &Path, manifest: &Manifest) -> anyhow::Result<()> {
    let (bin, peano) = (shim.join("bin"), &manifest.peano);
    ensure!(!bin.is_symlink(), "{} is a link, and its target must not be changed", bin.display());
    fs::create_dir_all(&bin)?;
    manifest.write(shim)?;
    for tool in wrapper::TOOLS {
        let path = tool_in(shim, tool);
        if tool_in(peano, tool).is_file() {
            copy_program_to(&path)?;
        } else if path.is_file() {
            fs::remove_file(path)?;
        }
    }
    mirror(peano, shim)?;
    Ok(mirror(&peano.join("bin"), &bin)?)
}

/// Renaming leaves a running tool undisturbed, and replaces a link rather than its target.
fn copy_program_to(path: &Path) -> io::Result<()> {
    let mut program = fs::File::open(env::current_exe()?)?;
    replace_with(path, |draft| {
        io::copy(&mut program, draft)?;
        draft.set_permissions(program.metadata()?.permissions())
    })
}

/// Links to each entry of `real` that `folder` has no file or directory for, and removes all other links.
fn mirror(real: &Path, folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let wanted = real.join(entry.file_name());
        if entry.path().read_link().is_ok_and(|target| target != wanted || !target.exists()) {
            unlink(&entry.path())?;
        }
    }
    real.read_dir()?.try_for_each(|entry| link_into(folder, &entry?.path()))
}

/// mlir-air looks for the wheel's version in a directory beside Peano's.
fn link_wheel_metadata(shim: &Path, peano: &Path) -> io::Result<()> {
    let (Some(beside_shim), Some(beside_peano)) = (shim.parent(), peano.parent()) else { return Ok(()) };
    let metadata_in = |folder: &Path| {
        let is_metadata = |name: &str| name.starts_with("llvm_aie-") && name.ends_with(".dist-info");
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(move |path| path.file_name().and_then(OsStr::to_str).is_some_and(is_metadata))
    };
    // An upgrade of the wheel leaves the old link dangling.
    metadata_in(beside_shim).filter(|path| !path.exists()).try_for_each(|path| unlink(&path))?;
    metadata_in(beside_peano).try_for_each(|path| link_into(beside_shim, &path))
}

/// Does nothing if the name is taken.
fn link_into(folder: &Path, target: &Path) -> io::Result<()> {
    match symlink(target, folder.join(target.file_name().unwrap_or_default())) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}

/// Windows counts a link to a directory as a directory.
fn unlink(link: &Path) -> io::Result<()> {
    fs::remove_file(link).or_else(|error| fs::remove_dir(link).map_err(|_| error))
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(windows)]
fn symlink(target: &Path, link: PathBuf) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}
