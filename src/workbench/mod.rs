//! The workbench and the HTML report: one page, served with editors or saved without them.
//!
//! The page is plain HTML, CSS and JavaScript in `page/`. It draws an [`Analysis`], and knows nothing of the engine.
//! The server does no compiling, optimizing or proving itself. Each request runs in a worker process, so that an edit
//! can end the work for the text before it at once, and so that no input can take the server down.

mod analysis;
mod classes;
mod code;
mod comparison;
mod drafts;
mod edit;
mod examples;
mod functions;
mod guard;
mod html;
mod kernel;
mod label;
mod picture;
mod rule_file;
mod rule_list;
mod server;
mod tabs;
mod targets;
mod task;
mod worker;

pub use analysis::{Analysis, analyze};
pub use drafts::Drafts;
pub use html::{Document, report};
pub use kernel::{Compiled, Compiler, Language};
pub use rule_file::RuleFile;
pub use server::{Server, Session};
pub use worker::work;

/// What the editors hold when no file is named.
pub const SAMPLE_IR: &str = include_str!("page/sample.ll");
pub const SAMPLE_RULES: &str = include_str!("page/sample.rules");
/// What a new rule file starts as.
pub const BLANK_RULES: &str = include_str!("page/blank.rules");
