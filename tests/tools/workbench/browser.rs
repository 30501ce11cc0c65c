//! Headless Chromium, driven through ChromeDriver. Both are found on `PATH`.

use super::client::{Running, exchange};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Browser {
    socket: String,
    session: String,
    _driver: Running,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Browser {
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
        let mut candidates = folders.iter().flat_map(|folder| ["chromium", "chromium-browser"].map(|n| folder.join(n)));
        let chromium = candidates.find(|path| path.is_file()).expect("chromium is not on PATH");
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Running(driver.expect("chromedriver is not on PATH"));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();

        let profile = TempDir::new().unwrap();
        let own_profile = format!("--user-data-dir={}", profile.path().display());
        let mut flags = vec![
            "--headless",
            "--window-size=1500,900",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            &own_profile,
        ];
        // Chromium does not start as root with its sandbox on.
        #[cfg(unix)]
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({"goog:chromeOptions": {"binary": chromium, "args": flags}});
        let (socket, session) = (format!("127.0.0.1:{port}"), "/session".to_owned());
        let mut browser = Browser { socket, session, _driver: driver, _profile: profile };
        let started = browser.post("", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("/session/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let headers = [format!("Host: {}", self.socket)];
        exchange(&self.socket, &format!("{method} {}{path}", self.session), &headers, body)
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let (status, answer) = self.send("POST", path, &body.to_string());
        assert_eq!(status, 200, "{path}: {answer}");
        serde_json::from_str::<Value>(&answer).unwrap()["value"].take()
    }

    fn act_on(&self, selector: &str, action: &str, body: &Value) {
        let found = self.post("/element", &json!({"using": "css selector", "value": selector}));
        let element = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{element}/{action}"), body);
    }

    pub fn open(&self, address: &str) {
        self.post("/url", &json!({"url": address}));
    }

    pub fn click(&self, selector: &str) {
        self.act_on(selector, "click", &json!({}));
    }

    pub fn type_into(&self, selector: &str, keys: &str) {
        self.act_on(selector, "value", &json!({"text": keys}));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits until an element's text contains `wanted`, and returns that text.
    pub fn see(&self, selector: &str, wanted: &str) -> String {
        let began = Instant::now();
        loop {
            let text = self.evaluate(&format!("document.querySelector({})?.textContent", json!(selector)));
            if let Some(text) = text.as_str().filter(|text| text.contains(wanted)) {
                return text.to_owned();
            }
            let page = || self.evaluate("document.body.innerText");
            assert!(began.elapsed() < PATIENCE, "{selector} holds {text}, not {wanted:?}, on the page {}", page());
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.send("DELETE", "", "");
    }
}
