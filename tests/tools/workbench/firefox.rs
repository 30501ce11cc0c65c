//! Headless Firefox from `PATH`. It is driven through its own Marionette protocol, which needs no driver.

use super::browser::{Driver, PATIENCE, wait_for};
use super::client::Running;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Any free port, and none of the traffic that a new profile starts by itself.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
"#;

pub struct Firefox {
    connection: RefCell<BufReader<TcpStream>>,
    _process: Running,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Firefox {
        let program = which::which("firefox").or_else(|_| which::which("firefox-esr")).expect("firefox is not on PATH");
        let profile = TempDir::new().unwrap();
        fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new(program);
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Running(command.spawn().unwrap());
        let port = || fs::read_to_string(profile.path().join("MarionetteActivePort")).ok()?.trim().parse::<u16>().ok();
        let stream =
            wait_for(|| TcpStream::connect((Ipv4Addr::LOCALHOST, port()?)).ok()).expect("firefox did not start");
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let firefox =
            Firefox { connection: RefCell::new(BufReader::new(stream)), _process: process, _profile: profile };
        let _greeting = firefox.receive();
        firefox.command("NewSession", json!({"timeouts": {"script": PATIENCE.as_millis()}}));
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&self) -> Value {
        let (mut connection, mut length) = (self.connection.borrow_mut(), Vec::new());
        connection.read_until(b':', &mut length).unwrap();
        let mut message = vec![0; str::from_utf8(&length).unwrap().trim_end_matches(':').parse().unwrap()];
        connection.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}

impl Driver for Firefox {
    fn command(&self, name: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{name}"), parameters]).to_string();
        self.connection.borrow_mut().get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{name}: {}", answer[2]);
        answer[3]["value"].take()
    }
}
