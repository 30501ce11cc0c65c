//! Embeds the data files, so that adding one takes no Rust, and a hash that tells one build from another.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("rules", ".rules", "rule_files.rs")?;
    embed("cost-models", ".toml", "model_files.rs")?;
    embed("examples/kernels", ".ll", "example_files.rs")?;
    hash_sources()
}

/// An experiment must not keep rows from before an edit to the optimizer, though the version is the same.
fn hash_sources() -> io::Result<()> {
    /// What only shows results.
    const FRONT_ENDS: [&str; 3] = ["src/cli/", "src/main.rs", "src/workbench/"];
    let (mut paths, mut hasher) = (Vec::new(), DefaultHasher::new());
    for (directory, suffix) in [("src", ".rs"), ("rules", ".rules"), ("cost-models", ".toml")] {
        find_files(directory, suffix, &mut paths)?;
    }
    paths.retain(|path| !FRONT_ENDS.iter().any(|front_end| path.starts_with(front_end)));
    paths.sort();
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
        hasher.write(fs::read_to_string(path)?.replace("\r\n", "\n").as_bytes());
    }
    write_out("build_hash", format!("{:016x}", hasher.finish()))
}

fn write_out(name: &str, text: String) -> io::Result<()> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out).join(name), text)
}

/// Writes a table of the path and text of each file under `directory` whose name ends in `suffix`.
fn embed(directory: &str, suffix: &str, table: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={directory}");
    let mut paths = Vec::new();
    find_files(directory, suffix, &mut paths)?;
    paths.sort();
    let row = |path| format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),");
    write_out(table, format!("&[{}]", paths.iter().map(row).collect::<String>()))
}

fn find_files(directory: &str, suffix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let path = format!("{directory}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            find_files(&path, suffix, paths)?;
        } else if path.ends_with(suffix) {
            paths.push(path);
        }
    }
    Ok(())
}
