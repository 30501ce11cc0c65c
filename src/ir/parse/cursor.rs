//! Moving through the tokens.

use super::{Kind, Name, Parsed, Parser, Span, Token, fail, lexer, limits};
use crate::ir::names;

impl<'a> Parser<'a> {
    pub(super) fn take(&mut self) -> Token<'a> {
        self.taken_to = self.token.span.end;
        std::mem::replace(&mut self.token, lexer::token_at(self.text, self.taken_to))
    }

    /// The token after the next.
    pub(super) fn second(&self) -> Token<'a> {
        lexer::token_at(self.text, self.token.span.end)
    }

    pub(super) fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.take()).is_some()
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.take()) } else { self.expected(what) }
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let end_of_last = Span { start: self.taken_to, end: self.taken_to };
        let shown: String =
            self.token.text.chars().take(40).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
        match self.token.kind {
            Kind::End => fail(end_of_last, format!("expected {what}, but the file ends here")),
            Kind::Unclosed if self.token.text.starts_with('/') => fail(self.token.span, "this comment has no `*/`"),
            Kind::Unclosed => fail(self.token.span, "this string has no closing quote"),
            // It may be invisible, as a no-break space is.
            Kind::Mark if let Some(code) = self.token.text.chars().find(|c| !c.is_ascii_graphic()).map(u32::from) => {
                fail(
                    self.token.span,
                    format!("the character U+{code:04X} may stand only within quotes or in a comment"),
                )
            }
            _ => fail(self.token.span, format!("expected {what}, found `{shown}`")),
        }
    }

    /// Where the next token starts.
    pub(super) fn here(&self) -> u32 {
        self.token.span.start
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn since(&self, start: u32) -> Span {
        Span { start, end: self.taken_to.max(start) }
    }

    pub(super) fn text_since(&self, start: u32) -> &'a str {
        self.slice(self.since(start))
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        let number = self.token.text.parse().or_else(|_| self.expected(what))?;
        self.take();
        Ok(number)
    }

    /// The inside of a string, escapes and all.
    pub(super) fn string(&mut self) -> Parsed<&'a str> {
        self.expect_kind(Kind::String, "a string").map(|token| &token.text[1..token.text.len() - 1])
    }

    /// Takes `@name`, or the `%name` of a type.
    pub(super) fn take_name(&mut self) -> Name {
        Name::from(&names::canonical(&self.take().text[1..]))
    }

    /// Items with commas between them, and then `close`.
    pub(super) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes a comma, unless it is the one before an instruction's metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(",") && self.second().kind != Kind::Metadata && self.eat(",")
    }

    /// Skips a parenthesized text, if one comes next.
    pub(super) fn skip_parentheses(&mut self) -> Parsed<()> {
        let (open, mut depth) = (self.token.span, 0u32);
        while depth > 0 || self.at("(") {
            match self.take().text {
                "" => return fail(open, "this `(` is never closed"),
                "(" => depth += 1,
                ")" if depth == 1 => break,
                ")" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Every recursion of the grammar goes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::MAX_NESTING {
            return too_deep(self.token.span);
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }
}

pub(super) fn too_deep<T>(span: Span) -> Parsed<T> {
    fail(span, format!("this is nested deeper than the limit of {} levels", limits::MAX_NESTING))
}
