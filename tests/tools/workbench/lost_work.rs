//! Nothing that was typed, and nothing that someone else saved, is lost.

use super::browser::{Browser, wait_for};
use super::client::start_workbench;
use super::{INPUT, RULES};
use serde_json::json;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

fn wait_for_draft(folder: &Path, text: &str) {
    let pattern = format!("{}/state/**/*.json", glob::Pattern::escape(folder.to_str().unwrap()));
    let holds_text = |path| fs::read_to_string(path).is_ok_and(|draft| draft.contains(text));
    wait_for(|| glob::glob(&pattern).unwrap().flatten().any(holds_text).then_some(())).expect("no draft has the text");
}

#[test]
fn a_conflict_shows_both_versions_is_checked_again_and_keeps_the_loser() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("mine.rules");
    let on_disk = || fs::read_to_string(&file).unwrap();
    fs::write(&file, "# start\r\n").unwrap();
    let (_server, address) = start_workbench(folder.path(), &["--rules", "mine.rules"]);
    let browser = Browser::chromium();
    browser.open(&address);

    fs::write(&file, "# start\r\n# theirs\r\n").unwrap();
    browser.paste(RULES, "# start\n# mine\n");
    browser.double_click("#save");
    browser.see("#mine .marked", "# mine");
    browser.see("#theirs .marked", "# theirs");
    assert_eq!(on_disk(), "# start\r\n# theirs\r\n");

    fs::write(&file, "# newer\r\n").unwrap();
    browser.click("#answer-mine");
    browser.see("#theirs .marked", "# newer");
    assert_eq!(on_disk(), "# newer\r\n");
    browser.click("#answer-mine");
    browser.see("#saved", "Saved");
    assert_eq!(on_disk(), "# start\r\n# mine\r\n");
    browser.choose("#rules-menu", "as it was on disk");
    browser.see(RULES, "# newer");

    browser.paste(RULES, "# second thoughts\n");
    fs::write(&file, "# last word\n").unwrap();
    browser.click("#save");
    browser.click("#answer-theirs");
    browser.see(RULES, "# last word");
    browser.choose("#rules-menu", "mine.rules, ");
    browser.see(RULES, "# second thoughts");

    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    browser.click("#save");
    browser.see("dialog", "mine.rules is read-only");
    assert_eq!(on_disk(), "# last word\n");
    browser.click("#answer-replace");
    browser.see("#saved", "Saved");
    assert_eq!(on_disk(), "# second thoughts\n");
}

#[test]
fn drafts_outlive_a_reload_an_example_and_the_server() {
    let folder = TempDir::new().unwrap();
    let (server, address) = start_workbench(folder.path(), &["--rules", "mine.rules"]);
    let browser = Browser::chromium();
    let first_tab = browser.open_tab(&address);
    browser.paste(INPUT, "; my kernel, größe");
    browser.paste(RULES, "# my rule");
    browser.reload();
    browser.see(INPUT, "; my kernel, größe");
    browser.see(RULES, "# my rule");

    browser.choose("#input-menu", "square.ll");
    browser.see(INPUT, "@square");
    browser.choose("#input-menu", "sample.ll, ");
    browser.see(INPUT, "; my kernel");

    browser.open_tab(&address);
    browser.see(RULES, "# my rule");
    browser.paste(RULES, "# another tab's rule");
    wait_for_draft(folder.path(), "another tab");
    browser.close_tab();
    browser.switch_to(&first_tab);
    browser.reload();
    browser.see(RULES, "# my rule");

    drop(server);
    browser.paste(RULES, "# typed with no server");
    browser.click("#save");
    browser.see("#notices", "does not answer");
    let port = address.split([':', '/']).nth(4).unwrap();
    let (server, address) = start_workbench(folder.path(), &["--rules", "mine.rules", "--port", port]);
    browser.click("#save");
    browser.see(".notice:has(#download-instead)", "Open its new address");
    browser.open_tab(&address);
    browser.see(RULES, "# typed with no server");
    wait_for_draft(folder.path(), "typed with no server");

    // While the old server holds its port, the new one cannot be given the same.
    let (_on_another_port, address) = start_workbench(folder.path(), &["--rules", "mine.rules"]);
    drop(server);
    browser.open_tab(&address);
    browser.see(INPUT, "; my kernel");
    browser.see(RULES, "# typed with no server");
}

#[test]
fn no_tab_overwrites_the_draft_of_another() {
    let folder = TempDir::new().unwrap();
    let (_server, address) = start_workbench(folder.path(), &[]);
    let browser = Browser::chromium();
    let write = |text: &str| {
        browser.paste(RULES, text);
        wait_for_draft(folder.path(), text);
    };
    let first_tab = browser.open_tab(&address);
    write("# early");

    // The second tab holds an old copy of the first one's draft when it starts its own.
    let second_tab = browser.open_tab(&address);
    browser.see(RULES, "# early");
    browser.switch_to(&first_tab);
    write("# late");
    browser.switch_to(&second_tab);
    write("# second tab");
    browser.switch_to(&first_tab);
    browser.reload();
    assert_eq!(browser.texts(RULES), ["# late"]);

    // Like a duplicate, a tab that a page opens starts with a copy of that page's storage.
    browser.run("window.twin = open(location.href)", json!([]));
    wait_for(|| browser.evaluate("twin.document.querySelector('#rules textarea')?.value").as_str().map(drop)).unwrap();
    let script = "const editor = twin.document.querySelector('#rules textarea');
        editor.value = '# duplicate';
        editor.dispatchEvent(new twin.InputEvent('input'));";
    browser.run(script, json!([]));
    wait_for_draft(folder.path(), "# duplicate");
    browser.reload();
    assert_eq!(browser.texts(RULES), ["# late"]);
}
