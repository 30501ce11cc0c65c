//! Source text, positions in it, and errors that point at them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A named text: a module, a rule file or a cost model.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub name: Arc<str>,
    pub text: Arc<str>,
    newlines: Arc<OnceLock<Vec<u32>>>,
    searches: Arc<Mutex<Searches>>,
}

/// By word, where each occurrence ends.
type Searches = BTreeMap<&'static str, Arc<[usize]>>;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A fault in a user's file, with its place and cause.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Diagnostic {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    pub source_line: String,
    pub message: String,
}

impl Source {
    /// Drops a byte-order mark and turns CRLF or CR line ends into LF, so that later stages see one form.
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into();
        Source { name: name.into(), text, ..Source::default() }
    }

    /// The text after each occurrence of a word. The search is made once, however many functions ask.
    pub(crate) fn after_each(&self, word: &'static str) -> impl Iterator<Item = &str> {
        let search = || self.text.match_indices(word).map(|(at, _)| at + word.len()).collect();
        let ends =
            self.searches.lock().unwrap_or_else(PoisonError::into_inner).entry(word).or_insert_with(search).clone();
        (0..ends.len()).map(move |index| &self.text[ends[index]..])
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn line_of(&self, span: Span) -> usize {
        let newlines = self.newlines.get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at as u32).collect());
        newlines.partition_point(|&newline| newline < span.start) + 1
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let before = self.before(span);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Diagnostic {
            file: self.name.to_string(),
            line: self.line_of(span),
            column: before[line_start..].chars().count() + 1,
            source_line: self.text[line_start..].lines().next().unwrap_or_default().to_owned(),
            message: message.into(),
        }
    }

    fn before(&self, span: Span) -> &str {
        &self.text[..self.text.floor_char_boundary(span.start as usize)]
    }
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Characters shown on each side of the caret: one line can hold a whole constant table.
        const CONTEXT: usize = 100;
        let skipped = self.column.saturating_sub(CONTEXT + 1);
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let shown: String = self.source_line.chars().skip(skipped).take(2 * CONTEXT).map(printable).collect();
        writeln!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)?;
        write!(f, "  {shown}\n  {:>width$}", "^", width = self.column - skipped)
    }
}

impl std::error::Error for Diagnostic {}
