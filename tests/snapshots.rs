//! Holds the output for every example and benchmark file to `tests/snapshots.txt`, so that a refactoring can be shown
//! to change nothing. It takes minutes unoptimized: run it with `cargo test --release --test snapshots`.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, Options};
use rayon::prelude::*;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const FOLDERS: [&str; 3] = ["examples/kernels", "benchmark/kernels", "benchmark/operators"];

/// The file, the mode, the estimated cycles and bytes, and a digest of the output.
fn snapshot(name: &str, fp: FpMode) -> String {
    let text = std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap();
    let options = Options { cost: Some("aie2".into()), fp, ..Options::default() };
    let output = pipeline::optimize(&Source::new(name, &text), &options).unwrap();
    let cycles = output.report.functions.iter().map(|function| function.after.cycles).max().unwrap();
    let bytes: u64 = output.report.functions.iter().map(|function| function.after.bytes).sum();
    let digest = hmac_sha256::Hash::hash(output.text.as_bytes());
    let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{name} {fp:?}: {cycles} cycles, {bytes} bytes, {digest}\n")
}

#[test]
fn outputs_are_as_recorded() {
    let mut cases = Vec::new();
    for folder in FOLDERS {
        for entry in std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap() {
            let name = format!("{folder}/{}", entry.unwrap().file_name().display());
            if name.ends_with(".ll") {
                cases.extend([(name.clone(), FpMode::Exact), (name, FpMode::Fast)]);
            }
        }
    }
    cases.sort();
    let found: String = cases.par_iter().map(|(name, fp)| snapshot(name, *fp)).collect();
    let path = Path::new(ROOT).join("tests/snapshots.txt");
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(&path, &found).unwrap();
    }
    let recorded = std::fs::read_to_string(path).unwrap();
    let changes = similar::TextDiff::from_lines(&recorded, &found).unified_diff().context_radius(0).to_string();
    assert!(changes.is_empty(), "{changes}\nIf that is meant, UPDATE_EXPECTED=1 records it.");
}
