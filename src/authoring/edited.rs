//! The rules that an author is at work on, kept apart from the built-in ones.

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::Name;
use crate::legalize;
use crate::pipeline::Options;
use crate::rules::RuleInfo;
use crate::rules::language::{self, Rule};
use rustc_hash::FxHashSet;

/// Bounds the calls of one rule that are tried as the cause of an error.
const MAX_SUSPECTS: usize = 64;

/// Like [`language::parse`], but a fault inside a built-in definition is put at the author's own call of it.
pub fn parse_rules(source: &Source) -> Result<Vec<Rule>, Diagnostic> {
    language::parse(source).map_err(|error| {
        if error.file == *source.name {
            return error;
        }
        let start = failing_rule(&source.text, &error.message).unwrap_or_default();
        let at = failing_call(source, start).unwrap_or(start);
        source.error(Span::new(at, at), format!("{} (at {}:{})", error.message, error.file, error.line))
    })
}

/// Where the rule that a message names starts.
fn failing_rule(text: &str, message: &str) -> Option<usize> {
    let name = message.strip_prefix("in rule `")?.split('`').next()?;
    let is_start = |&at: &usize| {
        let mut words = text[at..].split(|letter: char| letter.is_whitespace() || letter == ':');
        let is_first_on_line = text[..at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
        is_first_on_line && words.next() == Some("rule") && words.find(|word| !word.is_empty()) == Some(name)
    };
    text.match_indices("rule").map(|(at, _)| at).find(is_start)
}

/// Calls are expanded in the order in which they end, and expansion stops at the first fault. So the call that failed
/// is the last one whose name, once misspelled, is reported in place of that fault.
fn failing_call(source: &Source, rule_start: usize) -> Option<usize> {
    let text = &*source.text;
    let is_reached = |&name: &usize| {
        let misspelled = format!("{}misspelled_{}", &text[..name], &text[name..]);
        language::parse(&Source::new(&source.name, &misspelled)).is_err_and(|error| error.file == *source.name)
    };
    let (mut open, mut calls) = (Vec::new(), Vec::new());
    for (offset, letter) in text[rule_start..].char_indices() {
        let before = &text[..rule_start + offset];
        if letter == '(' {
            let name = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.".contains(letter)).len();
            open.push(Some(name).filter(|&name| name < before.len()));
        } else if letter == ')' {
            calls.extend(open.pop().flatten());
        }
    }
    calls.into_iter().take(MAX_SUSPECTS).rev().find(is_reached)
}

/// The engine keeps its counts by name. So a rule with the name of a built-in one, or of one that `options` load, is
/// renamed to `FAMILY/NAME`, unless `--disable` leaves both out.
pub fn with_distinct_names(rules: &[Rule], options: &Options) -> Vec<Rule> {
    let known = RuleInfo::all(&legalize::native_rules(), &options.rules).into_iter().map(|rule| rule.name);
    let taken: FxHashSet<Name> = known.filter(|name| !options.disabled.iter().any(|off| *name == *off)).collect();
    let mut distinct = rules.to_vec();
    for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| taken.contains(&rule.name)) {
        let name = Name::from(format!("{}/{}", rule.family, rule.name).as_str());
        distinct[index].name = name;
        for other in distinct.iter_mut().filter(|other| other.unless.contains(&rule.name)) {
            other.unless.push(name);
        }
    }
    distinct
}
