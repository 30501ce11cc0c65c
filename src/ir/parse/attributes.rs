//! Attributes, linkage, calling conventions and flags: the keywords around types and operands.

use super::{Flags, Kind, Parsed, Parser, Site, fail};
use crate::ir::keywords;

impl<'a> Parser<'a> {
    /// Takes attributes until `ends` holds or something else comes, and gives each as spelled.
    pub(super) fn attributes(&mut self, ends: impl Fn(&Self) -> bool) -> Parsed<Vec<&'a str>> {
        let mut attributes = Vec::new();
        while self.at_attribute() && !ends(self) {
            attributes.push(self.attribute()?);
        }
        Ok(attributes)
    }

    fn at_attribute(&self) -> bool {
        match self.token.kind {
            Kind::Word => self.token.text.starts_with(|c: char| c.is_ascii_alphabetic()),
            Kind::Hash => self.token.text.as_bytes()[1].is_ascii_digit(),
            kind => kind == Kind::String,
        }
    }

    fn attribute(&mut self) -> Parsed<&'a str> {
        let first = self.take();
        match first.text {
            "align" if !self.at("=") && !self.at("(") => _ = self.alignment()?,
            "cc" => _ = self.number::<u32>("the number of a calling convention")?,
            "section" | "partition" | "gc" | "code_model" => _ = self.string()?,
            "personality" | "prefix" | "prologue" => _ = self.typed_constant()?,
            _ if first.kind == Kind::String && self.eat("=") => _ = self.string()?,
            _ if self.eat("=") => _ = self.number::<u64>("a number")?,
            _ => self.skip_parentheses()?,
        }
        self.site(first.span.start, || Site::Attribute);
        Ok(self.text_since(first.span.start))
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let span = self.token.span;
        match self.number::<u64>("an alignment")? {
            // LLVM's greatest alignment, which it infers for null, is read as half of it.
            align if align.is_power_of_two() && align <= 1 << 32 => Ok(align.min(1 << 31) as u32),
            _ => fail(span, "an alignment must be a power of two, up to 2^32"),
        }
    }

    pub(super) fn flags(&mut self, keyword: &str) -> Parsed<Flags> {
        let mut flags = Flags::empty();
        while let Some(flag) = keywords::flag(self.token.text) {
            let word = self.take();
            if !keywords::allowed_flags(keyword).contains(flag) {
                return fail(word.span, format!("`{keyword}` cannot be `{}`", word.text));
            }
            self.site(word.span.start, || Site::Flag { keyword: keyword.into(), flag });
            flags |= flag;
        }
        Ok(flags)
    }
}
