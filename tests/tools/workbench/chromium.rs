//! Headless Chromium, driven through ChromeDriver. Both are found on `PATH`.

use super::browser::{Driver, PATIENCE};
use super::client::{Running, exchange};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub struct Chromium {
    socket: String,
    session: String,
    _driver: Running,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Chromium {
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
            "--window-size=1366,768",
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
        let wanted = json!({"goog:chromeOptions": {"binary": chromium, "args": flags}, "timeouts": {"script": PATIENCE.as_millis()}});
        let (socket, session) = (format!("127.0.0.1:{port}"), "/session".to_owned());
        let mut browser = Chromium { socket, session, _driver: driver, _profile: profile };
        let started = browser.request("POST", "", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("/session/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let headers = [format!("Host: {}", self.socket)];
        exchange(&self.socket, &format!("{method} {}{path}", self.session), &headers, body)
    }

    fn request(&self, method: &str, path: &str, body: &Value) -> Value {
        let (status, answer) = self.send(method, path, &body.to_string());
        assert_eq!(status, 200, "{path}: {answer}");
        serde_json::from_str::<Value>(&answer).unwrap()["value"].take()
    }
}

impl Driver for Chromium {
    fn command(&self, name: &str, parameters: Value) -> Value {
        let element = format!("/element/{}", parameters["id"].as_str().unwrap_or_default());
        let path = match name {
            "Navigate" => "/url",
            "Refresh" => "/refresh",
            "Back" => "/back",
            "FindElement" => "/element",
            "ElementClick" => &format!("{element}/click"),
            "ElementSendKeys" => &format!("{element}/value"),
            "ExecuteScript" => "/execute/sync",
            "PerformActions" => "/actions",
            "NewWindow" => "/window/new",
            "SwitchToWindow" | "CloseWindow" => "/window",
            _ => panic!("no path is known for {name}"),
        };
        self.request(if name == "CloseWindow" { "DELETE" } else { "POST" }, path, &parameters)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.send("DELETE", "", "");
    }
}
