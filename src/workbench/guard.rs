//! Decides whether a request comes from the workbench's own page.
//!
//! Any site that the user visits can send requests to loopback, and so can the machine's other users. `Host` stops a
//! site whose name is made to resolve here, `Origin` stops one that posts across sites, and the token stops the rest.

use oxhttp::model::header::{HOST, ORIGIN};
use oxhttp::model::{Method, Request};
use std::io;

pub(super) struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Guard> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Guard { port, token: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// The path after the token, or why the request is refused.
    pub fn admit<'r, B>(&self, request: &'r Request<B>) -> Result<&'r str, &'static str> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(HOST).unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if !["127.0.0.1", "localhost"].contains(&name) || port != self.port.to_string() {
            return Err("the workbench answers only at the host and port that it printed");
        }
        let is_own = |origin: &str| origin.strip_prefix("http://") == Some(host);
        if !header(ORIGIN).map_or(request.method() == Method::GET, is_own) {
            return Err("the workbench answers only its own page");
        }
        match request.uri().path().strip_prefix('/').and_then(|path| path.split_once('/')) {
            Some((token, rest)) if self.is_token(token) => Ok(rest),
            _ => Err("open the whole address that the workbench printed when it started"),
        }
    }

    /// Takes the same time wherever a guess goes wrong.
    fn is_token(&self, guess: &str) -> bool {
        let difference = guess.bytes().zip(self.token.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        guess.len() == self.token.len() && difference == 0
    }
}
