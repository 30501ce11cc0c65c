//! The workbench and the HTML report, in a browser.

mod answers;
mod browser;
mod chromium;
#[path = "../../suite/workbench/client.rs"]
mod client;
mod examples;
mod firefox;
mod lost_work;
mod truth;

use aie_eqsat::workbench::SAMPLE_IR;
use browser::Browser;
use client::{MARKUP_IR, aie_eqsat, start_workbench};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// WebDriver's name for the key.
const BACKSPACE: char = '\u{e003}';
const INPUT: &str = "#input textarea";
const RULES: &str = "#rules textarea";
const VALUES: &str = "select[aria-label=Value]";

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)
}

#[test]
fn a_wrong_rule_is_refuted_then_mended_proven_and_saved() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.ll"), SAMPLE_IR).unwrap();
    let (_server, address) = start_workbench(folder.path(), &["in.ll", "--rules", "mine.rules"]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.see("#cycles", "faster");

    browser.type_into(RULES, "rule squares: (a: i16 + b) * (a + b) - (a - b) * (a - b) => (a * b) << c");
    browser.see("#rules .fault", "c");
    browser.see("#rule-problems", "c is not defined");

    browser.type_into(RULES, &format!("{BACKSPACE}1"));
    browser.see(".verdict", "refuted");
    browser.see(".counterexample", "right");
    browser.see("#notices", "refuted rule squares");

    browser.type_into(RULES, &format!("{BACKSPACE}2"));
    browser.settle();
    browser.see("#cards:not(.stale) .verdict", "proven");
    browser.see(".fate", "used");
    let gain = browser.see("#results:not(.stale) #gain b", "→").replace(',', "");
    let [without, with] = [0, 1].map(|side| gain.split('→').nth(side).unwrap().trim().parse::<u64>().unwrap());
    assert!(with < without, "{gain}");
    assert_eq!(browser.see("#notices", ""), "");
    for (tab, selector, wanted) in [
        ("#tab-graph", ".box.focus", "squares"),
        ("#tab-graph", ".box.focus .node.extracted", "squares"),
        ("#tab-plans", ".winner", "vectorized"),
        ("#tab-schedule", ".slots", "load"),
        ("#tab-growth", ".figures", "squaresyoursin the output"),
    ] {
        browser.click(tab);
        browser.see(selector, wanted);
    }

    browser.click("#save");
    browser.see("#saved", "Saved");
    let cycles = |arguments: &[&str]| {
        let mut command = aie_eqsat(folder.path(), &["in.ll", "-o", "out.ll", "-q", "--report", "report.json"]);
        assert!(command.args(arguments).status().unwrap().success());
        let report: Value = serde_json::from_slice(&fs::read(folder.path().join("report.json")).unwrap()).unwrap();
        report["functions"][0]["after"]["cycles"].as_u64().unwrap()
    };
    assert_eq!((cycles(&[]), cycles(&["--rules", "mine.rules"])), (without, with));
}

#[test]
fn markup_in_names_stays_text() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("<u id=ran>.ll"), MARKUP_IR).unwrap();
    let report = aie_eqsat(folder.path(), &["<u id=ran>.ll", "--report", "report.html"]).output().unwrap();
    assert!(report.status.success());
    let (_server, workbench) = start_workbench(folder.path(), &["<u id=ran>.ll"]);
    let browser = Browser::chromium();
    for address in [workbench, format!("file://{}/report.html", folder.path().display())] {
        browser.open(&address);
        browser.see("#function", "</script><script>window.ran=1</script>");
        for (tab, wanted) in [
            ("#tab-code", "<!--<script>"),
            ("#tab-graph", "<img src=x onerror=window.ran=1>"),
            ("#tab-plans", "No loop"),
            ("#tab-schedule", "<b id=ran>"),
            ("#tab-growth", "Phase"),
        ] {
            browser.click(tab);
            browser.see("#view", wanted);
            assert_eq!(browser.evaluate("'ran' in window || document.images.length > 0"), false, "{tab}");
        }
    }
}

#[test]
fn it_works_in_firefox() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &["--rules", "mine.rules"]);
    let browser = Browser::firefox();
    browser.open(&address);
    browser.type_into(RULES, "rule wrong: x: i16 + y => x");
    browser.see(".verdict", "refuted");
    browser.reload();
    browser.see(RULES, "rule wrong");
    browser.click("#save");
    browser.see("#saved", "Saved");
    assert!(fs::read_to_string(folder.path().join("mine.rules")).unwrap().contains("rule wrong"));
    browser.settle();
    examples::tour(&browser, "the sample");
}
