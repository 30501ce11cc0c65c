//! Embeds the data files, so that adding one takes no Rust.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("rules", ".rules", "rule_files.rs")?;
    embed("cost-models", ".toml", "model_files.rs")
}

/// Writes a table of the path and text of each file under `directory` whose name ends in `suffix`.
fn embed(directory: &str, suffix: &str, table: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={directory}");
    let mut paths = Vec::new();
    find_files(directory, suffix, &mut paths)?;
    paths.sort();
    let row = |path| format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),");
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out).join(table), format!("&[{}]", paths.iter().map(row).collect::<String>()))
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
