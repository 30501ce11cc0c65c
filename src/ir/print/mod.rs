//! A module as text. Whatever still has its `original` is copied from the source; the rest is printed from the data,
//! in spellings that every LLVM from 14 on reads, flags and pointer types aside.

mod constant;
mod function;

use super::lexer::{self, Kind};
use super::{Flags, Function, Global, Module, Name, keywords, names};
use crate::diagnostic::Span;
use function::Printer;
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter, Write};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.has_positional_references || self.functions.iter().all(|function| function.original.is_some()) {
            return self.write_items(f);
        }
        let mut text = String::new();
        self.write_items(&mut text)?;
        f.write_str(&self.mend_positional_references(&text))
    }
}

impl Module {
    fn write_items(&self, out: &mut impl Write) -> fmt::Result {
        let mut copied_to = 0;
        for &(span, name) in &self.places {
            out.write_str(self.source.slice(Span { start: copied_to, end: span.start }))?;
            self.write_item(out, name)?;
            copied_to = span.end;
        }
        let placed: FxHashSet<_> = self.places.iter().map(|&(_, name)| name).collect();
        let all =
            self.globals.iter().map(|global| global.name).chain(self.functions.iter().map(|function| function.name));
        let added: Vec<_> = all.filter(|name| !placed.contains(name)).collect();
        let rest = &self.source.text[copied_to as usize..];
        let is_whole = self.source.text.is_empty() || rest.ends_with('\n');
        match is_whole && added.is_empty() && self.added_nodes.is_empty() {
            true => out.write_str(rest)?,
            false => writeln!(out, "{}", rest.trim_end())?,
        }
        for name in added {
            out.write_char('\n')?;
            self.write_item(out, name)?;
            out.write_char('\n')?;
        }
        if !self.added_nodes.is_empty() {
            out.write_char('\n')?;
        }
        self.added_nodes.iter().try_for_each(|(number, node)| writeln!(out, "!{number} = {node}"))
    }

    fn write_item(&self, out: &mut impl Write, name: Name) -> fmt::Result {
        match (self.function(name), self.global(name)) {
            (Some(&Function { original: Some(span), .. }), _) | (_, Some(&Global { original: Some(span), .. })) => {
                out.write_str(self.source.slice(span))
            }
            (Some(function), _) => write!(out, "{}", Printer::new(function)),
            (_, Some(global)) => write!(out, "{global}"),
            (None, None) => Ok(()),
        }
    }

    /// Drops `uselistorder`, which counts uses that may be gone, and points each `blockaddress` of a numbered block
    /// in a reprinted function at the name that the parser gave that block.
    fn mend_positional_references(&self, text: &str) -> String {
        let (mut edits, mut tokens) = (Vec::new(), lexer::tokens(text));
        while let Some(token) = tokens.next() {
            if matches!(token.text, "uselistorder" | "uselistorder_bb") {
                let starts_indices = |open: &lexer::Token| {
                    open.text == "{" && lexer::token_at(text, open.span.end).text.parse::<u32>().is_ok()
                };
                let close = tokens.find(starts_indices).and_then(|_| tokens.find(|token| token.text == "}"));
                edits.extend(close.map(|close| (Span { end: close.span.end, ..token.span }, String::new())));
            } else if token.text == "blockaddress"
                && let [_, function, _, block] = tokens.by_ref().take(4).collect::<Vec<_>>()[..]
                && (function.kind, block.kind) == (Kind::Global, Kind::Local)
                && block.text[1..].parse::<u32>().is_ok()
                && self
                    .function(Name::from(&names::canonical(&function.text[1..])))
                    .is_some_and(|f| f.original.is_none())
            {
                edits.push((block.span, format!("%\"{}\"", &block.text[1..])));
            }
        }
        splice(text, edits)
    }
}

/// Replaces each span by its text. An edit that lies within another is dropped.
pub(super) fn splice(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.start != span.end, std::cmp::Reverse(span.end)));
    let (mut result, mut copied_to) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        if span.start as usize >= copied_to {
            result.push_str(&text[copied_to..span.start as usize]);
            result.push_str(&replacement);
            copied_to = span.end as usize;
        }
    }
    result + &text[copied_to..]
}

impl Display for Global {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kind = if self.is_alias {
            "alias"
        } else if self.is_constant {
            "constant"
        } else {
            "global"
        };
        write!(f, "@{} ={} {kind} {}", self.name, spaced(&self.prefix), self.ty)?;
        if let Some(initializer) = &self.initializer {
            write!(f, " {initializer}")?;
        }
        match self.align {
            Some(align) if self.suffix.is_empty() => write!(f, ", align {align}"),
            _ if self.suffix.starts_with(',') => f.write_str(&self.suffix),
            _ => spaced(&self.suffix).fmt(f),
        }
    }
}

/// A space and the text, or nothing if the text is empty.
fn spaced(text: &str) -> impl Display {
    fmt::from_fn(move |f| if text.is_empty() { Ok(()) } else { write!(f, " {text}") })
}

fn commas<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

/// Each flag with a space before it.
fn flag_words(flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        let mut rest = flags;
        for (word, flag) in keywords::FLAGS {
            if rest.contains(flag) {
                rest -= flag;
                write!(f, " {word}")?;
            }
        }
        Ok(())
    })
}

/// A simple opcode with its flags, which stand between a comparison's keyword and its predicate.
fn keyword_and_flags(name: Name, flags: Flags) -> impl Display {
    let (keyword, predicate) = name.as_str().split_once('.').unwrap_or((name.as_str(), ""));
    fmt::from_fn(move |f| {
        write!(f, "{keyword}{}{}", flag_words(flags & keywords::allowed_flags(keyword)), spaced(predicate))
    })
}
