//! Puts the page together as one file that needs nothing from anywhere.

use super::Analysis;
use super::comparison::{Comparison, compare};
use crate::diagnostic::Source;
use crate::ops::FpMode;
use crate::pipeline::Options;
use serde::Serialize;

const MARKUP: &str = include_str!("page/index.html");
const STYLE: &str =
    concat!(include_str!("page/layout.css"), include_str!("page/editor.css"), include_str!("page/views.css"));
/// The files share one scope, and the last one starts the page.
const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/highlight.js"),
    include_str!("page/editor.js"),
    include_str!("page/summary.js"),
    include_str!("page/cards.js"),
    include_str!("page/code.js"),
    include_str!("page/boxes.js"),
    include_str!("page/graph.js"),
    include_str!("page/schedule.js"),
    include_str!("page/growth.js"),
    include_str!("page/results.js"),
    include_str!("page/report.js"),
    include_str!("page/requests.js"),
    include_str!("page/proofs.js"),
    include_str!("page/saving.js"),
    include_str!("page/workbench.js"),
    include_str!("page/main.js"),
);

/// The text in one of the editors.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Document {
    pub name: String,
    pub text: String,
}

/// What the page starts with.
#[derive(Default, Serialize)]
pub(super) struct Start<'a> {
    pub fp: FpMode,
    pub ir: Document,
    pub rules: Document,
    pub can_save: bool,
    /// Makes the page a report.
    pub analysis: Option<&'a Analysis>,
    pub comparison: Comparison,
}

impl Document {
    pub fn of(source: &Source) -> Document {
        Document { name: source.name.to_string(), text: source.text.to_string() }
    }
}

/// The read-only page for one run. If `options` add rules, it optimizes again to tell what they were worth.
pub fn report(input: &Source, options: &Options, analysis: &Analysis) -> anyhow::Result<String> {
    let comparison = match options.rules.as_slice() {
        [] => Comparison::default(),
        rules => compare(input, &Options { rules: Vec::new(), advise: false, ..options.clone() }, rules)?,
    };
    let ir = Document { name: input.name.to_string(), text: String::new() };
    Ok(page(&Start { fp: options.fp, ir, analysis: Some(analysis), comparison, ..Start::default() })?)
}

pub(super) fn page(start: &Start) -> serde_json::Result<String> {
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = serde_json::to_string(start)?.replace('<', "\\u003c");
    let markup = MARKUP.replacen("</head>", &format!("<style>\n{STYLE}</style>\n</head>"), 1);
    Ok(format!(
        "{markup}<script type=\"application/json\" id=\"start\">{data}</script>\n\
         <script type=\"module\">\n{SCRIPT}</script>\n</body>\n</html>\n"
    ))
}
