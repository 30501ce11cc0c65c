//! Puts the page together as one file that needs nothing from anywhere.

use super::classes::Class;
use super::comparison::{Comparison, compare};
use super::drafts::Draft;
use super::examples::Example;
use super::kernel::Lines;
use super::{Analysis, Language};
use crate::diagnostic::Source;
use crate::ops::FpMode;
use crate::pipeline::Options;
use serde::{Deserialize, Serialize};

macro_rules! page_files {
    ($($name:literal),* $(,)?) => { concat!($(include_str!(concat!("page/", $name))),*) };
}

const MARKUP: &str = page_files!("index.html");
const STYLE: &str = page_files!("layout.css", "editor.css", "views.css", "graph.css");
/// The files share one scope, and the last one starts the page.
const SCRIPT: &str = page_files!(
    "dom.js",
    "highlight.js",
    "editor.js",
    "listing.js",
    "panes.js",
    "place.js",
    "notices.js",
    "summary.js",
    "cards.js",
    "code.js",
    "classes.js",
    "boxes.js",
    "graph.js",
    "plans.js",
    "schedule.js",
    "growth.js",
    "variants.js",
    "results.js",
    "report.js",
    "requests.js",
    "proofs.js",
    "drafts.js",
    "questions.js",
    "saving.js",
    "input-pane.js",
    "rules-pane.js",
    "discovery.js",
    "workbench.js",
    "main.js",
);

/// The text in one of the editors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub name: String,
    pub text: String,
}

/// What the page starts with.
#[derive(Serialize)]
#[serde(tag = "mode", rename_all = "lowercase")]
pub(super) enum Start<'a> {
    Workbench {
        fp: FpMode,
        /// What `--cost` named.
        cost: Option<&'a str>,
        targets: Vec<String>,
        input: &'a Document,
        language: Language,
        rules: Document,
        can_save: bool,
        has_loaded_rules: bool,
        examples: Vec<Example>,
        drafts: Vec<Draft>,
    },
    Report {
        fp: FpMode,
        name: &'a str,
        analysis: &'a Analysis,
        pages: Vec<&'a [Class]>,
        comparison: Comparison,
    },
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
        rules => {
            let bare = Options { rules: Vec::new(), advise: false, ..options.clone() };
            compare(input, &bare, rules, &Lines::of(input, None))?
        }
    };
    let pages = analysis.pages().collect();
    Ok(page(&Start::Report { fp: options.fp, name: &input.name, analysis, pages, comparison })?)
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
