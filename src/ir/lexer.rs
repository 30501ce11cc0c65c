//! Tokens. The lexer holds no state, so looking ahead is lexing from a later offset.

use super::names::is_name_byte;
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type such as `i32`, a number, a comdat or `...`.
    Word,
    /// A word or string with a colon after it: a block's name, or a field's.
    Label,
    String,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name` or `!7`
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    /// Any other character.
    Mark,
    /// A string or comment that does not end.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// With any sigil, quotes or colon, so that no two kinds share a text.
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

/// The first token at or after `offset`.
pub(super) fn token_at(text: &str, offset: u32) -> Token<'_> {
    let bytes = text.as_bytes();
    let (mut start, mut starts_line) = (offset as usize, offset == 0);
    let (kind, end) = loop {
        match &bytes[start..] {
            [] => break (Kind::End, start),
            [b'\n' | b'\r', ..] => (start, starts_line) = (start + 1, true),
            [b' ' | b'\t', ..] => start += 1,
            [b';', ..] => start = run(bytes, start, |byte| !matches!(byte, b'\n' | b'\r')),
            [b'/', b'*', ..] => match text[start + 2..].find("*/") {
                Some(length) => start += length + 4,
                None => break (Kind::Unclosed, text.len()),
            },
            _ => break scan(text, start),
        }
    };
    Token { kind, text: &text[start..end], span: Span::new(start, end), starts_line }
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::successors(Some(token_at(text, 0)), |last| Some(token_at(text, last.span.end)))
        .take_while(|token| token.kind != Kind::End)
}

fn scan(text: &str, start: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let string = |kind, quote: usize| match text[quote + 1..].find('"') {
        Some(length) => (kind, quote + length + 2),
        None => (Kind::Unclosed, text.len()),
    };
    let (kind, end) = match bytes[start..] {
        [b'%', b'"', ..] => return string(Kind::Local, start + 1),
        [b'@', b'"', ..] => return string(Kind::Global, start + 1),
        [b'$', b'"', ..] => return string(Kind::Word, start + 1),
        [b'%', next, ..] if is_name_byte(next) => return (Kind::Local, run(bytes, start + 1, is_name_byte)),
        [b'@', next, ..] if is_name_byte(next) => return (Kind::Global, run(bytes, start + 1, is_name_byte)),
        [b'#', next, ..] if is_name_byte(next) => return (Kind::Hash, run(bytes, start + 1, is_name_byte)),
        [b'!', next, ..] if is_name_byte(next) || next == b'\\' => {
            return (Kind::Metadata, run(bytes, start + 1, |byte| is_name_byte(byte) || byte == b'\\'));
        }
        [b'"', ..] => string(Kind::String, start),
        [first, ..] if is_name_byte(first) || first == b'+' => (Kind::Word, run(bytes, start + 1, is_name_byte)),
        _ => return (Kind::Mark, text.ceil_char_boundary(start + 1)),
    };
    match bytes[end..] {
        [b':', ..] => (Kind::Label, end + 1),
        // An exponent's sign.
        [b'+', ..] if kind == Kind::Word && b"eEpP".contains(&bytes[end - 1]) => {
            (kind, run(bytes, end + 1, is_name_byte))
        }
        // The length in `<4x i32>`.
        _ if bytes[start].is_ascii_digit() && bytes[end - 1] == b'x' => (kind, end - 1),
        _ => (kind, end),
    }
}

fn run(bytes: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| !belongs(byte)).map_or(bytes.len(), |length| from + length)
}
