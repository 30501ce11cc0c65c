//! Metadata. It stays text; the parser finds where it ends and what it refers to.

use super::types::starts_type;
use super::{Kind, Name, Parsed, Parser, Reference, Site};

impl Parser<'_> {
    /// A reference, string, tuple, specialized node or typed value.
    pub(super) fn metadata(&mut self) -> Parsed<()> {
        self.nested(|parser| {
            parser.eat("distinct");
            let first = parser.token;
            if first.kind == Kind::Metadata {
                parser.take();
                match first.text[1..].parse() {
                    Ok(number) => parser.references.push((first.span, Reference::Node(number))),
                    Err(_) => parser.expect("(").and_then(|()| parser.fields(")"))?,
                }
                Ok(())
            } else if parser.eat("!") {
                if parser.eat("{") { parser.fields("}") } else { parser.string().map(drop) }
            } else if starts_type(first) {
                parser.operand().map(drop)
            } else {
                parser.expected("metadata")
            }
        })
    }

    fn fields(&mut self, close: &str) -> Parsed<()> {
        let mut start = self.taken_to;
        let field = |parser: &mut Self| {
            let is_named = parser.token.kind == Kind::Label;
            if is_named {
                parser.take();
            }
            if is_named && parser.eat("{") {
                parser.nested(|parser| parser.fields("}"))?;
            } else if matches!(parser.token.kind, Kind::Word | Kind::String)
                && !starts_type(parser.token)
                && !parser.at("distinct")
            {
                parser.take();
                while parser.eat("|") {
                    parser.expect_kind(Kind::Word, "a flag")?;
                }
            } else {
                parser.metadata()?;
            }
            parser.site(start, || Site::Field);
            start = parser.taken_to;
            Ok(())
        };
        self.list(close, field).map(drop)
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Parsed<(Name, Name)> {
        let kind = self.expect_kind(Kind::Metadata, "a metadata attachment or the next instruction")?;
        if self.token.kind != Kind::Metadata && !self.at("!") {
            return self.expected("a metadata node");
        }
        let start = self.here();
        self.metadata()?;
        Ok((kind.text[1..].into(), self.text_since(start).into()))
    }
}
