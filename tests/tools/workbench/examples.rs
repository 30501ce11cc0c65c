//! Every shipped example, in the page and in the report.

use super::browser::Browser;
use super::client::{aie_eqsat, start_workbench};
use super::example;
use serde_json::json;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

#[track_caller]
pub fn tour(browser: &Browser, name: &str) {
    let counts = browser.run(include_str!("tour.js"), json!([]));
    let has_seen = |what: &str, least: u64| counts[what].as_u64() >= Some(least);
    assert!(has_seen("views", 5) && has_seen("values", 3) && has_seen("operands", 1), "{name}: {counts}");
}

/// Relative to `examples`.
fn names() -> Vec<String> {
    let root = example("");
    let pattern = |ending| format!("{}/**/*.{ending}", glob::Pattern::escape(root.to_str().unwrap()));
    let paths = ["ll", "c"].into_iter().flat_map(|ending| glob::glob(&pattern(ending)).unwrap().map(Result::unwrap));
    let names: Vec<String> = paths.map(|path| path.strip_prefix(&root).unwrap().display().to_string()).collect();
    assert!(names.len() >= 20, "{names:?}");
    names
}

/// Writes `report.html`, and returns the summary.
fn optimize(folder: &Path, name: &str) -> String {
    let (text, file) = (fs::read_to_string(example(name)).unwrap(), name.rsplit('/').next().unwrap());
    fs::write(folder.join(file), &text).unwrap();
    let mut command = aie_eqsat(folder, &[file, "-o", "out.ll", "--report", "report.html"]);
    // An example whose triple fits several models names one in a comment.
    if let Some((_, rest)) = text.split_once("--cost ") {
        command.args(["--cost", rest.lines().next().unwrap()]);
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{name}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn every_view_and_value_of_every_example_opens_in_the_page() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.paste(super::RULES, "");
    for name in names() {
        browser.choose("#input-menu", &name);
        browser.see("body:is([data-state=shown], [data-state=done]) #input-name", &name);
        tour(&browser, &name);
    }
}

#[test]
fn every_view_and_value_of_every_example_opens_in_the_report() {
    let folder = TempDir::new().unwrap();
    let browser = Browser::chromium();
    for name in names() {
        optimize(folder.path(), &name);
        browser.open("about:blank");
        browser.open(&format!("file://{}/report.html", folder.path().display()));
        tour(&browser, &name);
    }
}

#[test]
fn the_page_and_the_report_say_all_that_the_command_says() {
    const LINES: &str = ".provenance, #summary :is(.heading, .sentence, .detail)";
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[]);
    let browser = Browser::chromium();
    for (name, telling) in [("kernels/gemm_bf16.ll", "--fp fast"), ("square.c", "square.c:3"), ("intel/waves.ll", "@")]
    {
        let summary = optimize(folder.path(), name);
        let expected: Vec<&str> = summary.lines().map(str::trim_start).collect();
        assert!(summary.contains(telling), "{summary}");
        browser.open(&address);
        browser.paste(super::RULES, "");
        browser.choose("#input-menu", name);
        browser.settle();
        assert_eq!(browser.texts(LINES), expected);

        browser.open(&format!("file://{}/report.html", folder.path().display()));
        let heading = expected.iter().position(|line| line.starts_with('@')).unwrap();
        assert_eq!(browser.texts(LINES), expected[heading..]);
    }
}
