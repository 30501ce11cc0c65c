//! The rule file that holds what a run has found.

use super::explore::{Find, RuleText};
use crate::cost::Model;
use std::fmt::Write;

/// A rule that has made an input faster.
#[derive(Clone, Debug)]
pub struct Kept {
    pub find: Find,
    pub gain: Option<Gain>,
}

/// The scheduler's estimates for one input, with the rules that were then in force.
#[derive(Clone, Debug)]
pub struct Gain {
    pub input: String,
    /// `None` if the input had no legal form.
    pub without: Option<u64>,
    pub with: u64,
}

pub fn text<'k>(model: &Model, rules: impl IntoIterator<Item = &'k Kept>) -> String {
    let targets: Vec<&str> = model.rule_targets.iter().map(|target| target.as_ref()).collect();
    let mut text =
        String::from("# Found by `aie-eqsat rules discover`, and proven. Cycles are the scheduler's estimates.\n");
    text += "version 1\nfamily found\n";
    text +=
        &format!("target {}\nphase soften\n", if targets.is_empty() { "any".to_owned() } else { targets.join(", ") });
    let (mut written, mut selections): (Vec<&RuleText>, Vec<&RuleText>) = (Vec::new(), Vec::new());
    for Kept { find, gain } in rules {
        if written.contains(&&find.rule) {
            continue;
        }
        written.push(&find.rule);
        text += "\n";
        if let Some(Gain { input, without, with }) = gain {
            let input = input.replace(char::is_control, " ");
            let without = without.map_or("has no legal form".to_owned(), |cycles| cycles.to_string());
            let _ = writeln!(text, "# {input} takes {with} cycles with this rule, and {without} without.");
        }
        let _ = write!(text, "rule {}{}", find.rule.name, find.rule.body);
        for selection in &find.selections {
            selections.extend((!selections.contains(&selection)).then_some(selection));
        }
    }
    if !selections.is_empty() {
        text += "\n# ---- The instructions that those need, and that no other rule selects\nphase select\n";
    }
    selections.iter().for_each(|rule| _ = write!(text, "\nrule {}{}", rule.name, rule.body));
    text
}
