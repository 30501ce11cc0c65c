//! The samples in `tests/released` still open.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::experiment::{Folder, Plan, Row, Shard};
use aie_eqsat::pipeline::{self, Options};
use aie_eqsat::rules::language;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/1").join(name)
}

fn source(name: &str) -> Source {
    Source::new(name, &fs::read_to_string(sample(name)).unwrap())
}

/// Every field of `old` is in `new`, with the same kind of value. Rules come and go, so their names are no fields.
#[track_caller]
fn assert_keeps_fields(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(_), _) if path.ends_with(".rules") => {}
        (Value::Object(fields), _) => {
            for (name, value) in fields {
                let kept = new.get(name).unwrap_or_else(|| panic!("{path}.{name} is gone"));
                assert_keeps_fields(value, kept, &format!("{path}.{name}"));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps_fields(old, new, path));
        }
        _ => assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}"),
    }
}

#[test]
fn the_model_and_the_rules_still_vectorize_and_the_report_keeps_its_fields() {
    let rules = language::parse(&source("blend.rules")).unwrap();
    let cost = sample("aie2.toml").to_str().map(str::to_owned);
    let output = pipeline::optimize(&source("blend_u8.ll"), &Options { cost, rules, ..Options::default() }).unwrap();
    let function = &output.report.functions[0];
    assert!(function.after.cycles * 40 < function.before.cycles, "{}", output.report);

    let old: Value = serde_json::from_str(&source("report.json").text).unwrap();
    assert_keeps_fields(&old, &serde_json::to_value(&output.report).unwrap(), "report");
}

#[test]
fn the_definitions_of_built_in_files_are_still_offered() {
    assert_eq!(language::parse(&source("borrowed.rules")).unwrap().len(), 2);
}

#[test]
fn the_plan_runs_in_the_folder_of_its_results_and_their_rows_stay() {
    let journal = source("results/rows.jsonl").text;
    for line in journal.lines() {
        let row: Row = serde_json::from_str(line).unwrap();
        assert_eq!(serde_json::to_value(&row).unwrap(), serde_json::from_str::<Value>(line).unwrap());
    }

    let folder = tempfile::tempdir().unwrap();
    for name in ["plan.json", "rows.jsonl", "results.json", "results.csv"] {
        fs::copy(sample("results").join(name), folder.path().join(name)).unwrap();
    }
    let plan = Plan::read(&sample("plan.toml")).unwrap();
    let mut results = Folder::open(folder.path(), &plan, Shard::WHOLE, false).unwrap();
    results.run(1, &|_| {}).unwrap();
    assert_eq!(results.results().unwrap().rows.len(), 2);

    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("rows.jsonl").starts_with(&*journal));
    assert_eq!(read("results.csv").lines().next(), source("results/results.csv").text.lines().next());
    let [old, new] = [&*source("results/results.json").text, &read("results.json")].map(serde_json::from_str::<Value>);
    assert_keeps_fields(&old.unwrap(), &new.unwrap(), "results");
}
