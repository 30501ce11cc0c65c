//! What a user does in a browser, whichever it is.

use super::chromium::Chromium;
use super::firefox::Firefox;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub trait Driver {
    /// Runs the WebDriver command of this name, and returns its value.
    fn command(&self, name: &str, parameters: Value) -> Value;
}

/// It fails the test if the page has had a script error by the time that it is dropped.
pub struct Browser(Box<dyn Driver>);

pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(result) = attempt() {
            return Some(result);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    None
}

impl Browser {
    pub fn chromium() -> Browser {
        Browser(Box::new(Chromium::start()))
    }

    pub fn firefox() -> Browser {
        Browser(Box::new(Firefox::start()))
    }

    pub fn open(&self, address: &str) {
        self.assert_no_script_error();
        self.0.command("Navigate", json!({"url": address}));
    }

    pub fn reload(&self) {
        self.assert_no_script_error();
        self.0.command("Refresh", json!({}));
    }

    pub fn back(&self) {
        self.0.command("Back", json!({}));
    }

    /// Opens an address in a new tab, and returns that tab.
    pub fn open_tab(&self, address: &str) -> Value {
        let tab = self.0.command("NewWindow", json!({"type": "tab"}))["handle"].take();
        self.switch_to(&tab);
        self.open(address);
        tab
    }

    pub fn switch_to(&self, tab: &Value) {
        self.0.command("SwitchToWindow", json!({"handle": tab}));
    }

    pub fn close_tab(&self) {
        self.0.command("CloseWindow", json!({}));
    }

    fn find(&self, selector: &str) -> Value {
        self.see(selector, "");
        self.0.command("FindElement", json!({"using": "css selector", "value": selector}))
    }

    fn id_of(&self, selector: &str) -> Value {
        self.find(selector).as_object().unwrap().values().next().unwrap().clone()
    }

    pub fn click(&self, selector: &str) {
        self.0.command("ElementClick", json!({"id": self.id_of(selector)}));
    }

    pub fn double_click(&self, selector: &str) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({"type": kind, "button": 0}));
        let (over, pause) = (self.pointer_over(selector), json!({"type": "pause", "duration": 150}));
        self.move_pointer(json!([over, down, up, pause, down, up]));
    }

    pub fn drag_sideways(&self, selector: &str, pixels: i32) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({"type": kind, "button": 0}));
        let aside = json!({"type": "pointerMove", "origin": "pointer", "x": pixels, "y": 0});
        self.move_pointer(json!([self.pointer_over(selector), down, aside, up]));
    }

    fn pointer_over(&self, selector: &str) -> Value {
        json!({"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0})
    }

    fn move_pointer(&self, actions: Value) {
        self.0.command("PerformActions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]}));
    }

    pub fn type_into(&self, selector: &str, keys: &str) {
        self.0.command("ElementSendKeys", json!({"id": self.id_of(selector), "text": keys}));
    }

    /// Replaces the text of an editor in one edit.
    pub fn paste(&self, selector: &str, text: &str) {
        let script = "const editor = document.querySelector(arguments[0]);
            editor.value = arguments[1];
            editor.dispatchEvent(new InputEvent('input', { inputType: 'insertFromPaste' }));";
        self.run(script, json!([selector, text]));
    }

    /// Chooses the first option whose text contains `wanted`.
    pub fn choose(&self, selector: &str, wanted: &str) {
        self.see(selector, wanted);
        let script = "const menu = document.querySelector(arguments[0]);
            menu.selectedIndex = [...menu.options].findIndex((option) => option.text.includes(arguments[1]));
            menu.dispatchEvent(new Event('change'));";
        self.run(script, json!([selector, wanted]));
    }

    pub fn run(&self, script: &str, arguments: Value) -> Value {
        self.0.command("ExecuteScript", json!({"script": script, "args": arguments}))
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.run(&format!("return {expression}"), json!([]))
    }

    /// Of each element that a selector finds now. For an editor it is the text that is being edited.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .map((element) => (element.matches('textarea') ? element.value : element.textContent));";
        serde_json::from_value(self.run(script, json!([selector]))).unwrap()
    }

    /// Waits until some element's text contains `wanted`, and returns that text.
    #[track_caller]
    pub fn see(&self, selector: &str, wanted: &str) -> String {
        let Some(text) = wait_for(|| self.texts(selector).into_iter().find(|text| text.contains(wanted))) else {
            let page = self.evaluate("document.body.innerText");
            panic!("{selector} holds {:?}, not {wanted:?}, on the page {page}", self.texts(selector));
        };
        text
    }

    /// Waits for all that follows an edit, but the proofs.
    #[track_caller]
    pub fn settle(&self) {
        self.see("body[data-state=done] #view[aria-busy=false]", "");
    }

    fn assert_no_script_error(&self) {
        assert_eq!(self.texts(".crash"), [""; 0]);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_no_script_error();
        }
    }
}
