//! Quoting and escaping. LLVM lets one name have many spellings; these functions give each name one.

use std::borrow::Cow;
use std::fmt::Write;

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// The bytes that the inside of a string stands for.
pub(super) fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let Some(&first) = rest.first() {
        let (byte, length) = match rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => digit(high).zip(digit(low)).map_or((first, 1), |(h, l)| ((h * 16 + l) as u8, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// The inside of a string that stands for `bytes`. Letters beyond ASCII stay readable if `keep_letters` is set.
pub(super) fn escape(bytes: &[u8], keep_letters: bool) -> String {
    let mut text = String::with_capacity(bytes.len());
    let hex = |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match matches!(c, ' '..='~') && !matches!(c, '"' | '\\') || keep_letters && c.is_alphanumeric() {
                true => text.push(c),
                false => hex(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        hex(&mut text, chunk.invalid());
    }
    text
}

/// A name as it may follow `%` or `@`.
pub(super) fn quote(name: &str) -> Cow<'_, str> {
    let is_plain = name.bytes().all(is_name_byte) && name.starts_with(|c: char| !c.is_ascii_digit());
    if is_plain { name.into() } else { format!("\"{}\"", name.replace('"', "\\22")).into() }
}

/// The name that a spelling stands for, without quotes.
pub(super) fn unquote(spelling: &str) -> Cow<'_, str> {
    match spelling.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => escape(&unescape(inside), true).into(),
        None => spelling.into(),
    }
}

/// The one spelling of a global's or a type's name.
pub(super) fn canonical(spelling: &str) -> Cow<'_, str> {
    if spelling.starts_with('"') { quote(&unquote(spelling)).into_owned().into() } else { spelling.into() }
}
