//! What the page asks of a worker.

use super::edit::{Edit, for_target};
use super::kernel::{self, Compiler};
use super::rule_list::{self, Claim};
use super::{Analysis, Document, Language};
use crate::diagnostic::Source;
use crate::pipeline::{ExtractorKind, Options};
use serde::{Deserialize, Serialize};

/// As JSON, the field `task` names it. So does the path of the request.
#[derive(Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "lowercase")]
pub(super) enum Task {
    Compile {
        kernel: Document,
        language: Language,
        target: Option<String>,
    },
    Analyze(Edit),
    /// The same without the solver and the checker, to show while those work.
    Preview(Edit),
    Compare(Edit),
    /// The summaries in full, with what other modes and more room would gain.
    Advise(Edit),
    /// The figures alone, for one cell of the table of targets and modes.
    Estimate(Edit),
    Discover {
        edit: Edit,
        line: Option<usize>,
    },
    List {
        rules: String,
    },
    Prove(Claim),
    /// Samples the rules that are loaded but not edited.
    Refute {
        target: Option<String>,
    },
}

impl Task {
    /// As one line of JSON. An analysis is followed by one more for each page of its classes.
    pub fn answer(&self, session: Options, rules_name: &str, compiler: Compiler) -> anyhow::Result<Vec<u8>> {
        Ok(match self {
            Task::Compile { kernel, language, target } => {
                let options = for_target(session, target.as_deref())?;
                serde_json::to_vec(&kernel::compile(kernel, *language, &options, compiler)?)?
            }
            Task::Analyze(edit) => with_pages(&edit.analyze(session, rules_name)?)?,
            Task::Preview(edit) => {
                let hasty = Options { extractor: ExtractorKind::Greedy, skip_checker: true, ..session };
                with_pages(&edit.analyze(hasty, rules_name)?)?
            }
            Task::Compare(edit) => serde_json::to_vec(&edit.compare(session, rules_name)?)?,
            Task::Advise(edit) => serde_json::to_vec(&edit.outline(Options { advise: true, ..session }, rules_name)?)?,
            Task::Estimate(edit) => serde_json::to_vec(&edit.outline(session, rules_name)?)?,
            Task::Discover { edit, line } => serde_json::to_vec(&edit.discover(session, rules_name, *line)?)?,
            Task::List { rules } => serde_json::to_vec(&rule_list::list(&Source::new(rules_name, rules), &session))?,
            Task::Prove(claim) => serde_json::to_vec(&claim.prove(session, rules_name)?)?,
            Task::Refute { target } => serde_json::to_vec(&rule_list::refutations(session, target.as_deref())?)?,
        })
    }
}

fn with_pages(analysis: &Analysis) -> serde_json::Result<Vec<u8>> {
    let mut lines = serde_json::to_vec(analysis)?;
    for page in analysis.pages() {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, page)?;
    }
    Ok(lines)
}
