//! Serves the page on loopback, and answers it.

use super::guard::Guard;
use super::html::{self, Document, Start};
use super::kernel::Rejection;
use super::rule_file::{RuleFile, Saving};
use super::tabs::Tabs;
use super::task::Task;
use super::{Drafts, Language, examples, targets};
use crate::pipeline::Options;
use oxhttp::model::header::{CACHE_CONTROL, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS};
use oxhttp::model::{Body, HeaderValue, Request, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::time::Duration;

/// The input and the rules together, as JSON.
const MAX_BODY_BYTES: u64 = 32 << 20;
/// A browser opens about six.
const MAX_CONNECTIONS: usize = 128;
/// How long a connection may be silent, so that idle ones cannot use up all the others. A worker may take longer.
const MAX_SILENCE: Duration = Duration::from_secs(5);
const RULE_GUIDE: &str = include_str!("../../docs/rules.md");
const JSON: &str = "application/json";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub struct Session {
    /// What the workers start from.
    pub options: Options,
    pub input: Document,
    pub language: Language,
    /// What the rule editor holds while there is no file to read.
    pub rules: Document,
    pub rule_file: Option<RuleFile>,
    pub drafts: Option<Drafts>,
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
    tabs: Tabs,
}

/// The fields of a request that are for the server, and not for a worker.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    /// Tells one open page from another.
    tab: String,
    /// A task ends the one before it in its lane. By default each kind of task has one.
    lane: Option<String>,
    run: u64,
    page: usize,
    draft: String,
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
        let site = Site { guard: Guard::new(socket.port())?, session, tabs: Tabs::default() };
        let address = site.guard.address();
        let server = oxhttp::Server::new(move |request| site.respond(request)).bind(socket);
        let listener =
            server.with_global_timeout(MAX_SILENCE).with_max_concurrent_connections(MAX_CONNECTIONS).spawn()?;
        Ok(Server { address, listener })
    }

    /// Serves until the process ends.
    pub fn wait(self) -> io::Result<()> {
        self.listener.join()
    }
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let (status, kind, body) =
            self.route(request).unwrap_or_else(|Refusal(status, reason)| (status, PLAIN_TEXT, reason.into()));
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

    /// The status and type of the answer, and its bytes.
    fn route(&self, request: &mut Request<Body>) -> Result<(StatusCode, &'static str, Vec<u8>), Refusal> {
        let path = self.guard.admit(request).map_err(|reason| Refusal(StatusCode::FORBIDDEN, reason.to_owned()))?;
        match (request.method().as_str(), path.to_owned().as_str()) {
            ("GET", "") => Ok((StatusCode::OK, "text/html; charset=utf-8", self.page()?.into())),
            ("GET", "rules.md") => Ok((StatusCode::OK, PLAIN_TEXT, RULE_GUIDE.into())),
            ("POST", "save") => {
                let saving = self.save(&read_json(request)?)?;
                let status = if matches!(saving, Saving::Saved) { StatusCode::OK } else { StatusCode::CONFLICT };
                Ok((status, JSON, serde_json::to_vec(&saving)?))
            }
            ("POST", path) => Ok((StatusCode::OK, JSON, self.answer(path, read_json(request)?)?)),
            _ => Err(Refusal(StatusCode::NOT_FOUND, "there is no such page".to_owned())),
        }
    }

    /// The rule file is read each time, so that reloading the page shows what is on disk.
    fn page(&self) -> Result<String, Refusal> {
        let Session { options, input, language, rules, rule_file, drafts, .. } = &self.session;
        let on_disk = rule_file.as_ref().map(RuleFile::read);
        let text = on_disk.transpose()?.flatten().unwrap_or_else(|| rules.text.clone());
        Ok(html::page(&Start::Workbench {
            fp: options.fp,
            cost: options.cost.as_deref(),
            targets: targets::all(),
            input,
            language: *language,
            rules: Document { name: rules.name.clone(), text },
            can_save: rule_file.is_some(),
            has_loaded_rules: !options.rules.is_empty(),
            examples: examples::all(),
            drafts: drafts.as_ref().map(Drafts::all).unwrap_or_default(),
        })?)
    }

    fn answer(&self, path: &str, mut body: Value) -> Result<Vec<u8>, Refusal> {
        let envelope: Envelope = decode(&body)?;
        match path {
            "classes" => {
                let gone = || Refusal(StatusCode::GONE, "the workbench no longer has this e-graph".to_owned());
                return self.tabs.get(&envelope.tab).page(envelope.run, envelope.page).ok_or_else(gone);
            }
            "keep" => self.drafts()?.keep(&decode(&body)?)?,
            "forget" => self.drafts()?.forget(&envelope.draft)?,
            "stop" => self
                .tabs
                .get(&envelope.tab)
                .lane(&envelope.lane.unwrap_or_default())
                .iter()
                .for_each(|lane| lane.stop()),
            "close" => self.tabs.close(&envelope.tab),
            task => {
                if let Some(fields) = body.as_object_mut() {
                    fields.insert("task".to_owned(), task.into());
                }
                return self.delegate(envelope.lane.as_deref().unwrap_or(task), &envelope, &decode(&body)?);
            }
        }
        Ok(b"{}".to_vec())
    }

    fn delegate(&self, lane: &str, envelope: &Envelope, task: &Task) -> Result<Vec<u8>, Refusal> {
        let tab = self.tabs.get(&envelope.tab);
        let lane = tab.lane(lane).ok_or_else(|| Refusal(StatusCode::BAD_REQUEST, "too many lanes".to_owned()))?;
        let mut worker = (self.session.worker)();
        let answer = if let Task::Compile { kernel, .. } = task {
            // A worker that is ended early cannot remove its own files.
            let scratch = tempfile::tempdir()?;
            worker.env("TMPDIR", scratch.path());
            match lane.run(worker, task) {
                Err(messages) => return Ok(serde_json::to_vec(&Rejection::of(kernel, &messages.to_string()))?),
                answer => answer?,
            }
        } else {
            lane.run(worker, task)?
        };
        let answer =
            answer.ok_or_else(|| Refusal(StatusCode::CONFLICT, "a newer request ended this one".to_owned()))?;
        Ok(tab.keep_pages(envelope.run, &answer))
    }

    fn save(&self, body: &Value) -> Result<Saving, Refusal> {
        let unnamed = || Refusal(StatusCode::FORBIDDEN, "no rule file was named with --rules".to_owned());
        Ok(self.session.rule_file.as_ref().ok_or_else(unnamed)?.save(decode(body)?)?)
    }

    fn drafts(&self) -> anyhow::Result<&Drafts> {
        self.session.drafts.as_ref().ok_or_else(|| anyhow::anyhow!("there is no home folder to keep drafts in"))
    }
}

fn read_json(request: &mut Request<Body>) -> Result<Value, Refusal> {
    let mut bytes = Vec::new();
    if request.body_mut().take(MAX_BODY_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BODY_BYTES {
        let reason = format!("the text is larger than the workbench's limit of {} MiB", MAX_BODY_BYTES >> 20);
        return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason));
    }
    serde_json::from_slice(&bytes).map_err(bad_request)
}

fn decode<T: DeserializeOwned>(body: &Value) -> Result<T, Refusal> {
    T::deserialize(body).map_err(bad_request)
}

fn bad_request(error: serde_json::Error) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, error.to_string())
}
