//! The page says nothing that is not so.

use super::browser::Browser;
use super::client::start_workbench;
use super::{RULES, VALUES, example};
use aie_eqsat::workbench::{SAMPLE_IR, SAMPLE_RULES};
use serde_json::json;
use std::fs;
use tempfile::TempDir;

/// No solver settles it within its time.
pub const HARD_RULE: &str = "rule hard: udiv(udiv(x: i64, y), z) => udiv(udiv(x, z), y)\n";

#[test]
fn verdicts_and_lines_are_those_of_the_text_on_the_screen() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("earlier.rules"), "\nrule mistaken: sdiv(x: i32, 2) => ashr(x, 1)").unwrap();
    let (server, address) = start_workbench(folder.path(), &["--rules", "earlier.rules", "--rules", "mine.rules"]);
    let browser = Browser::chromium();
    let first_tab = browser.open_tab(&address);
    browser.see("#notices", "earlier.rules:2: the rule mistaken is wrong");
    let line_of = |text: &str| SAMPLE_IR.lines().position(|line| line.contains(text)).unwrap() + 1;
    browser.see(".cause", &format!("line {})", line_of("%y = sub")));

    // The rule has done away with this value, so no plan restates it.
    browser.click("#tab-graph");
    browser.choose(VALUES, "%sum2 =");
    browser.see(".outcome", "A rewrite took it into %y");
    assert_eq!(browser.texts(".box.focus .extracted"), [""; 0]);

    browser.paste(RULES, "");
    browser.settle();
    browser.click("#tab-graph");
    let values = browser.texts(&format!("{VALUES} option"));
    let vectorized = values.iter().filter(|value| value.ends_with("(vectorized)"));
    let mut lines: Vec<usize> = vectorized.map(|value| value.split(':').next().unwrap().parse().unwrap()).collect();
    lines.dedup();
    assert_eq!(lines, Vec::from_iter((line_of("%a = load")..=line_of("%y = sub")).chain([line_of("store")])));

    // Another tab, and its end, leave this one's proof running.
    browser.paste(RULES, HARD_RULE);
    browser.see("#cards:not(.stale) .verdict", "proving");
    browser.open_tab(&address);
    browser.paste(RULES, SAMPLE_RULES);
    browser.see("#cards:not(.stale) .verdict", "proven");
    browser.close_tab();
    browser.switch_to(&first_tab);
    browser.paste(RULES, &format!("{SAMPLE_RULES}{HARD_RULE}"));
    browser.see("#cards:not(.stale) .verdict", "proven");
    assert!(!browser.see("#cards", "hard").contains("not checked"));

    drop(server);
    browser.paste(RULES, &SAMPLE_RULES.replace("<< 2", "<< 1"));
    browser.see("#notices", "does not answer");
    browser.see("#cards.stale .verdict", "proven");
    assert_eq!(browser.texts("#rules .marked"), [""; 0]);
}

#[test]
fn a_rule_gets_its_own_fate_and_its_own_errors() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[example("kernels/blend_u8.ll").to_str().unwrap()]);
    let browser = Browser::chromium();
    browser.open(&address);
    for (rule, fate, detail) in [
        ("rule shift-right: udiv(x: i32, 8) => lshr(x, 3)", "no match", "has the name shift-right too"),
        ("rule divide: lshr(x: i16, 2) => udiv(x, 4)", "lost", "line 23"),
        ("rule subtract: x: i16 * 3 => (x << 2) - x", "lost on cost", "line 17"),
    ] {
        browser.paste(RULES, rule);
        browser.settle();
        let card = browser.see(".card", detail);
        assert!(browser.see(".fate", "").starts_with(fate), "{card}");
    }
    browser.paste(RULES, "\nrule t: is_nan(x: i16) => false");
    browser.see("#rule-problems", "2:9");
    assert_eq!(browser.texts("#rules .fault"), ["is_nan"]);
}

#[test]
fn a_preview_is_dimmed_if_the_full_run_then_fails() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.settle();
    let script = "const real = fetch;
        window.fetch = (path, request) =>
            path === 'analyze' ? new Promise((_, reject) => (window.fail = reject)) : real(path, request);";
    browser.run(script, json!([]));
    browser.paste(RULES, "");
    browser.see("body:has(#results:not(.stale)) #status", "Greedy result");
    browser.evaluate("fail()");
    browser.see("body:has(#results.stale) #status", "No result");
}
