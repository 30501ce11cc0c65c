//! The page answers "why", and is comfortable to ask.

use super::browser::Browser;
use super::client::start_workbench;
use super::truth::HARD_RULE;
use super::{INPUT, RULES, VALUES, example};
use aie_eqsat::workbench::SAMPLE_IR;
use std::fs;
use tempfile::TempDir;

/// WebDriver's names for the keys.
const ENTER: &str = "\u{e007}";
const RIGHT: &str = "\u{e014}";

fn number(text: &str) -> f64 {
    text.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn winners_have_totals_and_margins_and_one_selection_links_the_views() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[example("square.ll").to_str().unwrap()]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.settle();

    browser.click("#before [data-line='12']");
    browser.see("#input .selected", "%squares = fmul");
    browser.see("#after .selected", "mul");
    browser.click("#tab-schedule");
    browser.see(".issue.selected", "mul");
    browser.click("#tab-graph");
    browser.see(".box.focus", "fmul");

    browser.choose(VALUES, "%squares");
    browser.see(".outcome", "A plan restates the green row: vectorized");
    browser.type_into(".outcome .operand", ENTER);
    browser.see(".box.focus .type", "<32 x bfloat>");
    browser.see("#back", "%squares");
    browser.back();
    browser.see(".box.focus .name", "%squares");

    browser.click("#tab-code");
    browser.type_into("#tab-code", RIGHT);
    browser.see(".reason", "beats the next plan by");
    let totals: Vec<f64> = browser.texts(".contest td:nth-child(4)").iter().map(|total| number(total)).collect();
    assert!(totals.len() > 2 && totals.is_sorted(), "{totals:?}");
    browser.see(".winner", "vectorized, 32 lanes");

    browser.choose("#input-menu", "waves.ll");
    browser.settle();
    browser.click("#tab-graph");
    browser.choose(VALUES, "%v7");
    browser.see(".box.focus .name", "%v7");
    browser.see(".outcome", "wins by");
    let winner = number(&browser.see(".box.focus .extracted .total", ""));
    assert!(browser.texts(".box.focus .node:not(.extracted) .total").iter().all(|total| number(total) > winner));

    browser.choose("#input-menu", "blend_u8.ll");
    browser.settle();
    browser.click("#tab-schedule");
    browser.see(".role", "main loop");
    assert_eq!(browser.texts(".role"), ["main loop", "fallback", "tail"]);
    assert_eq!(browser.texts(".loop h3"), ["Line 13"; 3]);
}

#[test]
fn pasted_c_is_compiled_and_targets_and_modes_stand_side_by_side() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[]);
    let browser = Browser::chromium();
    browser.open(&address);
    let kernel = fs::read_to_string(example("square.c")).unwrap();
    browser.paste(INPUT, &kernel.replace("* in[i]", "* /* größe */ missing"));
    browser.see("#notices .problem", "undeclared identifier 'missing'");
    assert_eq!(browser.texts("#input .fault"), ["missing"]);

    browser.paste(INPUT, &kernel);
    browser.settle();
    browser.see("#summary", "line 3: vectorized");
    browser.click("#tab-variants");
    let cycles = |cell: &str| number(&browser.see(&format!("#variant-{cell} b"), ""));
    assert!(cycles("aie2-flush") < cycles("aie2-exact"));
    let on_aie2p = cycles("aie2p-flush");
    // The table is drawn anew for each cell, so a click is safe only after the last.
    browser.see("#variant-aie2p-block b", "");
    browser.click("#variant-aie2p-flush");
    browser.settle();
    assert_eq!(number(browser.see("#cycles b", "→").split('→').nth(1).unwrap()), on_aie2p);

    browser.reload();
    browser.see("#variant-aie2p-flush[aria-pressed=true]", "");
    assert_eq!(browser.evaluate("[target.value, fp.value, language.value].join()"), "aie2p,flush,c");

    // Neither the last kernel's language nor its Intel target is held against the next.
    browser.click("#tab-code");
    browser.choose("#input-menu", "waves.ll");
    let guarded =
        "// As aie::add does.\n#ifdef __cplusplus\nextern \"C\"\n#endif\nint one(int *restrict p) { return *p; }";
    let templated = "template <int N> static int get() { return N; }\nextern \"C\" int two() { return get<2>(); }";
    for (text, name, function) in
        [(guarded, "kernel.c", "@one"), (templated, "kernel.cc", "@two"), (&kernel, "kernel.c", "@square")]
    {
        browser.paste(INPUT, text);
        assert_eq!(browser.texts("#input-name")[0].trim_end_matches(" (draft)"), name);
        browser.see("#results:not(.stale) #summary", function);
    }
}

#[test]
fn a_runaway_is_named_and_a_hard_proof_holds_up_no_other() {
    let folder = TempDir::new().unwrap();
    let idle = "define i32 @idle(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";
    fs::write(folder.path().join("in.ll"), format!("{SAMPLE_IR}{idle}")).unwrap();
    let (_server, address) = start_workbench(folder.path(), &["in.ll"]);
    let browser = Browser::chromium();
    browser.open(&format!("{address}#function=idle&view=growth"));
    browser.paste(RULES, "rule grow: x: i16 * y => (x + 1) * y - y");
    browser.see(".runaway", "grow runs away in @quarter_squares");
    browser.choose("#function", "quarter_squares");
    browser.see(".growth table:first-child tr:nth-child(2)", "growyoursruns away");
    browser.paste(RULES, "phase select\nrule late: x: i16 + y => (x + 1) + (y - 1)");
    browser.see(".runaway", "late runs away");
    // Here the built-in rules go on to give each sum thousands of refinements.
    browser.paste(RULES, "rule early: x: i16 + y => (x + 1) + (y - 1)");
    browser.choose("#input-menu", "blend_u8.ll");
    browser.see(".runaway", "early runs away in @blend_u8");

    // The caret is on the hard rule, which therefore goes first.
    browser.paste(RULES, &format!("rule one: x: i8 + x => x * 2\nrule two: x: i8 - x => 0\n{HARD_RULE}"));
    browser.see("#cards:not(.stale) .card:nth-child(1) .verdict", "proven");
    browser.see("#cards:not(.stale) .card:nth-child(2) .verdict", "proven");
    assert_eq!(browser.texts(".card:nth-child(3) .verdict"), ["proving…"]);
}

#[test]
fn the_layout_holds_still_wraps_and_resizes() {
    let folder = TempDir::new().unwrap();
    fs::copy(example("blend.rules"), folder.path().join("mine.rules")).unwrap();
    let (_server, address) = start_workbench(folder.path(), &["--rules", "mine.rules"]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.settle();
    let size_of =
        |id: &str, extent: &str| browser.evaluate(&format!("document.getElementById('{id}').{extent}")).as_f64();
    let is_within = |inner: &str, outer: &str| {
        let script =
            "const [a, b] = [...arguments].map((each) => document.querySelector(each).getBoundingClientRect());
            return a.top >= b.top - 1 && a.top + 19 <= b.bottom;";
        browser.run(script, serde_json::json!([inner, outer])) == true
    };
    let height = size_of("rules", "clientHeight");
    browser.type_into(RULES, "rule fourth: x: i8 - x =>");
    browser.see("#rule-problems .problem", "");
    assert_eq!(size_of("rules", "clientHeight"), height);
    browser.type_into(RULES, " 0");
    browser.settle();
    browser.see(".card.current", "fourth");
    browser.see(".card.current .verdict", "proven");
    assert_eq!(size_of("rules", "clientHeight"), height);
    assert!(is_within(".card.current", "#cards") && is_within("#rules .line:last-child", "#rules"));

    let overflow =
        "[...document.querySelectorAll('.listing .text')].some((text) => text.scrollWidth > text.clientWidth + 8)";
    assert_eq!(browser.evaluate(overflow), false);
    let width = size_of("sources", "clientWidth").unwrap();
    browser.drag_sideways("#split-sources", 200);
    browser.type_into("#split-sources", RIGHT);
    browser.reload();
    assert!(size_of("sources", "clientWidth").unwrap() > width + 220.0);
    browser.open(&format!("{address}{}", browser.evaluate("guide.getAttribute('href')").as_str().unwrap()));
    browser.see("body", "# Writing rules");
}

#[test]
fn the_button_discovers_rules_for_the_selected_loop_and_keeps_what_was_typed() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.ll"), include_str!("../../suite/discovery/detours.ll")).unwrap();
    fs::write(folder.path().join("mine.rules"), "version 1\nrule mine: x: i8 - x => 0").unwrap();
    let (_server, address) = start_workbench(folder.path(), &["in.ll", "--cost", "aie2", "--rules", "mine.rules"]);
    let browser = Browser::chromium();
    browser.open(&address);
    browser.settle();

    browser.click("#before [data-line='33']");
    browser.see("#discover", "line 33");
    browser.click("#discover");
    browser.see(".discovery", "No hot loop at line 33");

    browser.click("#before [data-line='26']");
    browser.see("#discover", "line 26");
    browser.click("#discover");
    browser.see(".discovery", "added 1 proven rule");
    browser.settle();
    browser.see("#cards:not(.stale) .card:nth-child(2) .verdict", "proven");
    browser.see(".card:nth-child(2) .fate", "used");
    let rules = browser.see(RULES, "llvm.smin");
    assert!(rules.starts_with("version 1\nrule mine") && !rules.contains("found-add"), "{rules}");
}
