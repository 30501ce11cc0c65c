//! Serves the page on loopback, and answers it.

use super::guard::Guard;
use super::html::{self, Document, Start};
use super::rule_file::RuleFile;
use super::task::Task;
use super::worker::Lane;
use crate::ops::FpMode;
use oxhttp::model::header::{CACHE_CONTROL, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use oxhttp::model::{Body, HeaderValue, Request, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

/// The IR and the rules together, as JSON.
const MAX_BODY_BYTES: u64 = 32 << 20;
/// A browser opens about six.
const MAX_CONNECTIONS: usize = 128;

pub struct Session {
    pub fp: FpMode,
    pub ir: Document,
    /// What the rule editor holds while there is no file to read.
    pub rules: Document,
    pub rule_file: Option<RuleFile>,
    /// Makes a command that calls [`super::work`].
    pub worker: Box<dyn Fn() -> Command + Send + Sync>,
}

pub struct Server {
    /// Where the page is. Whoever knows this can use it.
    pub address: String,
    listener: oxhttp::ListeningServer,
}

struct Site {
    guard: Guard,
    session: Session,
    analyses: Lane,
    previews: Lane,
    comparisons: Lane,
    proofs: Lane,
}

#[derive(Deserialize)]
struct Save {
    text: String,
    /// What the page believes the file holds. Without it, anything is overwritten.
    replaces: Option<String>,
}

struct Refusal(StatusCode, String);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        Refusal(StatusCode::INTERNAL_SERVER_ERROR, format!("{:#}", error.into()))
    }
}

impl Server {
    /// Port 0 takes any that is free.
    pub fn start(session: Session, port: u16) -> io::Result<Server> {
        // The HTTP library does not tell which port it was given, so one is found beforehand.
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
        let (analyses, previews, comparisons, proofs) = Default::default();
        let site = Site { guard: Guard::new(socket.port())?, session, analyses, previews, comparisons, proofs };
        let address = site.guard.address();
        let server = oxhttp::Server::new(move |request| site.respond(request));
        Ok(Server { address, listener: server.bind(socket).with_max_concurrent_connections(MAX_CONNECTIONS).spawn()? })
    }

    /// Serves until the process ends.
    pub fn wait(self) -> io::Result<()> {
        self.listener.join()
    }
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let (status, kind, body) = match self.route(request) {
            Ok((kind, body)) => (StatusCode::OK, kind, body),
            Err(Refusal(status, reason)) => (status, "text/plain; charset=utf-8", reason.into()),
        };
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        let headers = [
            (CONTENT_TYPE, kind),
            (CACHE_CONTROL, "no-store"),
            (REFERRER_POLICY, "same-origin"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (X_FRAME_OPTIONS, "DENY"),
        ];
        response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }

    /// The type of the answer, and its bytes.
    fn route(&self, request: &mut Request<Body>) -> Result<(&'static str, Vec<u8>), Refusal> {
        let path = self.guard.admit(request).map_err(|reason| Refusal(StatusCode::FORBIDDEN, reason.to_owned()))?;
        let json = match (request.method().as_str(), path) {
            ("GET", "") => return Ok(("text/html; charset=utf-8", self.page()?.into())),
            ("POST", "analyze") => self.delegate(&self.analyses, Task::Analyze(read_json(request)?))?,
            ("POST", "preview") => self.delegate(&self.previews, Task::Preview(read_json(request)?))?,
            ("POST", "compare") => self.delegate(&self.comparisons, Task::Compare(read_json(request)?))?,
            ("POST", "prove") => self.delegate(&self.proofs, Task::Prove(read_json(request)?))?,
            ("POST", "save") => self.save(read_json(request)?).map(|()| b"{}".to_vec())?,
            _ => return Err(Refusal(StatusCode::NOT_FOUND, "there is no such page".to_owned())),
        };
        Ok(("application/json", json))
    }

    /// The rule file is read each time, so that reloading the page shows what is on disk.
    fn page(&self) -> Result<String, Refusal> {
        let Session { fp, ir, rules, rule_file, .. } = &self.session;
        let on_disk = rule_file.as_ref().map(RuleFile::read);
        let text = on_disk.transpose()?.flatten().unwrap_or_else(|| rules.text.clone());
        let rules = Document { name: rules.name.clone(), text };
        Ok(html::page(&Start { fp: *fp, ir: ir.clone(), rules, can_save: rule_file.is_some(), ..Start::default() })?)
    }

    fn delegate(&self, lane: &Lane, task: Task) -> Result<Vec<u8>, Refusal> {
        let superseded =
            || Refusal(StatusCode::CONFLICT, "a newer edit, perhaps in another tab, ended this one".into());
        lane.run((self.session.worker)(), &task)?.ok_or_else(superseded)
    }

    fn save(&self, Save { text, replaces }: Save) -> Result<(), Refusal> {
        let Some(file) = &self.session.rule_file else {
            return Err(Refusal(StatusCode::FORBIDDEN, "no rule file was named with --rules".to_owned()));
        };
        if replaces.is_some() && file.read()?.is_some_and(|on_disk| Some(on_disk) != replaces) {
            return Err(Refusal(StatusCode::CONFLICT, "The file has changed on disk.".to_owned()));
        }
        Ok(file.write(&text)?)
    }
}

fn read_json<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, Refusal> {
    let mut bytes = Vec::new();
    if request.body_mut().take(MAX_BODY_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BODY_BYTES {
        let reason = format!("the text is larger than the workbench's limit of {} MiB", MAX_BODY_BYTES >> 20);
        return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason));
    }
    serde_json::from_slice(&bytes).map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.to_string()))
}
