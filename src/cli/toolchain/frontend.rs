//! C and C++ to LLVM text, by Peano's clang or by a host clang that stands in for it.

use super::peano::Peano;
use aie_eqsat::cost::Model;
use anyhow::{Context, bail, ensure};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// A remark that is asked for makes clang track source lines, without putting debug sections in the object.
pub const TRACK_LOCATIONS: &str = "-Rpass=^$";
const COMMON_FLAGS: [&str; 4] = ["-O2", "-fno-discard-value-names", TRACK_LOCATIONS, "-fdebug-compilation-dir=."];
/// RISC-V is a 32-bit target that has `__bf16` and computes it in `float`. The rest is what Peano's driver does.
const STAND_IN_FLAGS: [&str; 11] = [
    "--target=riscv32-unknown-elf",
    "-fsigned-char",
    "-fno-math-errno",
    "-fno-builtin-memset",
    "-fno-builtin-memcpy",
    "-fno-builtin-memmove",
    "-fno-threadsafe-statics",
    "-fno-exceptions",
    "-fno-ident",
    "-Xclang",
    "-disable-llvm-passes",
];
/// What Peano's clang defines for every NPU. A kernel's `#if` then goes the way that it does there.
const STAND_IN_MACROS: [&str; 5] = ["-U__riscv", "-D__aie__", "-D__AIENGINE__", "-D__AIECC__", "-D__PEANO__"];
/// Peano's own releases come first. Older ones lack `__bf16` on RISC-V.
const HOST_CLANGS: [&str; 8] =
    ["clang-19", "clang-20", "clang-21", "clang-22", "clang-23", "clang-24", "clang", "clang-18"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "c" => Some(Language::C),
            "cc" | "cpp" | "cxx" | "C" => Some(Language::Cxx),
            _ => None,
        }
    }
}

pub struct Kernel<'a> {
    pub path: &'a Path,
    pub language: Language,
    /// The user's own, which come last and so prevail.
    pub flags: Vec<OsString>,
}

pub struct Compiled {
    pub text: Vec<u8>,
    /// Which compiler it was, for the summary.
    pub provenance: String,
    pub is_stand_in: bool,
}

/// The compiler's own warnings and errors go to standard error.
pub fn compile(kernel: &Kernel, model: &Model, peano: Option<&Peano>) -> anyhow::Result<Compiled> {
    let name = kernel.path.display();
    fs::File::open(kernel.path).with_context(|| format!("cannot read {name}"))?;
    let Some(architecture) = super::npu_of(model) else {
        bail!("C and C++ are compiled only for the NPUs; for the model `{}`, give LLVM text", model.name);
    };
    let triple = format!("{architecture}-none-unknown-elf");
    if let Some(clang) = peano.and_then(|peano| peano.tool("clang")) {
        let text = emit_llvm(Command::new(&clang).arg(format!("--target={triple}")), kernel)?;
        let provenance = format!("{name}: compiled for {architecture} by {}", clang.display());
        return Ok(Compiled { text, provenance, is_stand_in: false });
    }
    let (clang, opt) = host_tools().with_context(|| {
        format!(
            "cannot compile {name}: there is no Peano, and no clang 18 or later with its opt on PATH; \
             name Peano with --peano DIR, install clang and llvm, or give LLVM text"
        )
    })?;
    let text = stand_in(kernel, &clang, &opt, &model.layout, &triple)?;
    let clang = clang.file_name().unwrap_or_default().display();
    let provenance = format!(
        "{name}: compiled for {architecture} by the host's {clang}, standing in for Peano's; --peano names that"
    );
    Ok(Compiled { text, provenance, is_stand_in: true })
}

/// A clang, and the `opt` of the same release.
fn host_tools() -> Option<(PathBuf, PathBuf)> {
    HOST_CLANGS.iter().find_map(|name| {
        let clang = which::which(name).ok()?;
        let beside = which::which_in("opt", clang.canonicalize().ok()?.parent(), ".");
        let opt = beside.or_else(|_| which::which(name.replace("clang", "opt"))).ok()?;
        Some((clang, opt))
    })
}

fn emit_llvm(clang: &mut Command, kernel: &Kernel) -> anyhow::Result<Vec<u8>> {
    if kernel.language == Language::Cxx {
        clang.arg("-std=c++20");
    }
    // A name that starts with one of these would be an option or a response file.
    let is_misread = matches!(kernel.path.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    let path = Path::new(if is_misread { "." } else { "" }).join(kernel.path);
    clang.args(COMMON_FLAGS).args(&kernel.flags).args(["-S", "-emit-llvm", "-o", "-"]).arg(path);
    let finished = super::run(clang)?;
    let _ = io::stderr().write_all(&finished.stderr);
    if let Some(failure) = finished.failure {
        bail!("{} did not compile {} ({failure})", clang.get_program().display(), kernel.path.display());
    }
    let is_module = String::from_utf8_lossy(&finished.stdout).lines().any(|line| line.starts_with("target triple"));
    ensure!(is_module, "with these compiler flags, clang makes no LLVM module of {}", kernel.path.display());
    Ok(finished.stdout)
}

/// Only the front end targets RISC-V. The optimizer then runs under the NPU's data layout and with no target, so that
/// addresses are 20 bits wide as in Peano's output.
fn stand_in(kernel: &Kernel, clang: &Path, opt: &Path, layout: &str, triple: &str) -> anyhow::Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("math.h"), include_str!("math.h"))?;
    let generation = if triple.starts_with("aie2p") { "-D__AIE_ARCH__=21" } else { "-D__AIE_ARCH__=20" };
    let mut clang = Command::new(clang);
    clang.args(STAND_IN_FLAGS).args(STAND_IN_MACROS).arg(generation).arg("-idirafter").arg(scratch.path());
    let raw = emit_llvm(&mut clang, kernel)?;
    let module = scratch.path().join("kernel.ll");
    fs::write(&module, untargeted(&String::from_utf8_lossy(&raw), layout))?;

    let mut opt = Command::new(opt);
    opt.args(["-passes=default<O2>", "-vectorize-loops=false", "-vectorize-slp=false", "-S"]);
    let finished = super::run_on(&mut opt, fs::File::open(module)?.into())?;
    ensure!(finished.failure.is_none(), "opt failed on {}: {}", kernel.path.display(), finished.cause());
    let text = String::from_utf8_lossy(&finished.stdout);
    Ok(text.replacen("\ntarget datalayout", &format!("\ntarget triple = \"{triple}\"\ntarget datalayout"), 1).into())
}

/// The module with another data layout, and without what names RISC-V.
fn untargeted(text: &str, layout: &str) -> String {
    let node_of = |line: &str| Some(line.split_once(" = ")?.0.to_owned());
    let is_of_target = |line: &&str| {
        line.starts_with('!') && ["!\"target-abi\"", "!\"riscv-isa\""].iter().any(|flag| line.contains(flag))
    };
    let dropped: Vec<String> = text.lines().filter(is_of_target).filter_map(node_of).collect();
    let rewrite = |line: &str| {
        if line.starts_with("target datalayout") {
            format!("target datalayout = \"{layout}\"")
        } else if let Some(flags) = line.strip_prefix("!llvm.module.flags = !{") {
            let flags = flags.trim_end_matches('}').split(", ").filter(|flag| !dropped.iter().any(|node| node == flag));
            format!("!llvm.module.flags = !{{{}}}", flags.collect::<Vec<_>>().join(", "))
        } else if line.starts_with("attributes ") {
            line.split(' ').filter(|word| !word.starts_with("\"target-")).collect::<Vec<_>>().join(" ")
        } else {
            line.to_owned()
        }
    };
    text.lines().filter(|line| !line.starts_with("target triple")).map(|line| rewrite(line) + "\n").collect()
}
