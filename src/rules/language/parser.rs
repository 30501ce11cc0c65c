//! Text to [`File`], by recursive descent. Layout is free, except that nothing separates a callee from its brackets.

use super::syntax::*;
use super::{ErrorBound, Phase, Shapes};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::Name;
use crate::ops::FpMode;
use std::path::Path;

const VERSION: &str = "1";
const MAX_FILE_BYTES: usize = 4 << 20;
/// Brackets and operators inside one another.
const MAX_NESTING: usize = 100;
const KEYWORDS: [&str; 11] = ["version", "use", "family", "target", "phase", "def", "rule", "for", "in", "let", "if"];
/// Each with the integer operation that it stands for and its precedence, which is Rust's.
const OPERATORS: [(&str, &str, u8); 7] = [
    ("|", "or", 1),
    ("^", "xor", 2),
    ("&", "and", 3),
    ("<<", "shl", 4),
    ("+", "add", 5),
    ("-", "sub", 5),
    ("*", "mul", 6),
];

const MODES: [(&str, FpMode); 4] =
    [("exact", FpMode::Exact), ("flush", FpMode::Flush), ("fast", FpMode::Fast), ("block", FpMode::Block)];

type Parsed<T> = Result<T, Diagnostic>;

pub fn parse_file(source: &Source) -> Parsed<File> {
    if source.text.len() > MAX_FILE_BYTES {
        return Err(source.error(Span::default(), format!("a rule file may have at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let mut parser = Parser { source, at: 0, end: 0, nesting: 0 };
    parser.advance(0);
    parser.file()
}

struct Parser<'a> {
    source: &'a Source,
    /// The start of the next token.
    at: usize,
    /// The end of the last token.
    end: usize,
    nesting: usize,
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn prefix(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accepts(c)).unwrap_or(text.len())]
}

impl<'a> Parser<'a> {
    fn file(&mut self) -> Parsed<File> {
        let mut file = File { source: self.source.clone(), imports: vec![], definitions: vec![], rules: vec![] };
        let stem = Path::new(&*self.source.name).file_stem().unwrap_or_default().to_string_lossy();
        let mut section = Section { family: Name::from(&stem), targets: vec![], phase: Phase::Simplify };
        if self.eat_word("version") && !self.eat_word(VERSION) {
            return Err(self.error(format!("this program reads version {VERSION} of the rule language")));
        }
        while !self.rest().is_empty() {
            if self.eat_word("use") {
                file.imports.push(self.label("the name of a built-in rule file")?);
            } else if self.eat_word("family") {
                section.family = self.label("the name of a family")?.name;
            } else if self.eat_word("target") {
                section.targets =
                    self.one_or_more(|parser| Ok(parser.label("the name of a target, or `any`")?.name))?;
                if section.targets.iter().any(|&name| name == "any") {
                    section.targets.clear();
                }
            } else if self.eat_word("phase") {
                section.phase = self.one_of(&[
                    ("simplify", Phase::Simplify),
                    ("soften", Phase::Soften),
                    ("select", Phase::Select),
                ])?;
            } else if self.eat_word("def") {
                let name = self.name()?;
                let definition = self.definition(name);
                file.definitions.push(definition.map_err(|error| within(error, &format!("`{}`", name.name)))?);
            } else if self.peek_word() == "rule" {
                let start = self.at;
                self.eat_word("rule");
                let name = self.label("the name of the rule")?;
                let rule = self.rule(name, section.clone(), start);
                file.rules.push(rule.map_err(|error| within(error, &format!("rule `{}`", name.name)))?);
            } else {
                return Err(self.expected("`rule`, `def`, `use`, `family`, `target` or `phase`"));
            }
        }
        Ok(file)
    }

    fn definition(&mut self, name: Word) -> Parsed<Definition> {
        let parameters = if self.eat("(") { self.separated(")", Self::name)? } else { vec![] };
        self.expect("=")?;
        Ok(Definition { name, parameters, body: self.expression()?, source: self.source.clone() })
    }

    fn rule(&mut self, name: Word, section: Section, start: usize) -> Parsed<RuleText> {
        let (mut loops, mut fp, mut until, mut shapes, mut error) = (vec![], FpMode::Exact, None, Shapes::Any, None);
        let mut unless = vec![];
        while !self.eat(":") {
            if self.eat_word("for") {
                let names = self.names()?;
                if !self.eat_word("in") {
                    return Err(self.expected("`in`"));
                }
                loops.push(Loop { names, choices: self.one_or_more(Self::primary)? });
            } else if self.eat_word("fp") {
                fp = self.one_of(&MODES)?;
            } else if self.eat_word("until") {
                until = Some(self.one_of(&MODES[1..])?);
            } else if self.eat_word("unless") {
                unless.extend(self.one_or_more(|parser| parser.label("the name of a rule"))?);
            } else if self.eat_word("on") {
                shapes = self.one_of(&[("scalars", Shapes::Scalars), ("vectors", Shapes::Vectors)])?;
            } else if self.eat_word("error") {
                error = Some(self.error_bound()?);
            } else {
                return Err(self.expected("`:`, `for`, `on`, `fp`, `until`, `unless` or `error`"));
            }
        }
        let left = self.expression()?;
        let is_equality = !self.eat("=>");
        if is_equality && !self.eat("=") {
            return Err(self.expected("`=>` or `=`"));
        }
        let right = self.expression()?;
        let conditions = if self.eat_word("if") { self.one_or_more(Self::expression)? } else { vec![] };
        let span = Span::new(start, self.end);
        Ok(RuleText {
            name,
            section,
            loops,
            fp,
            until,
            unless,
            shapes,
            error,
            left,
            is_equality,
            right,
            conditions,
            span,
        })
    }

    fn error_bound(&mut self) -> Parsed<ErrorBound> {
        let size = self.primary()?;
        let amount = match size.kind {
            ExpressionKind::Integer(value) => Some(value as f64),
            ExpressionKind::Float(text) => {
                super::literal::float_bits(&text, crate::ir::Float::Double).map(f64::from_bits)
            }
            _ => None,
        };
        let Some(amount) = amount.filter(|amount| amount.is_finite() && *amount > 0.0) else {
            return Err(self.source.error(size.span, "an error bound is a positive number"));
        };
        self.one_of(&[
            ("ulp", ErrorBound::Ulps(amount)),
            ("relative", ErrorBound::Relative(amount)),
            ("of_largest_term", ErrorBound::OfLargestTerm(amount)),
        ])
    }

    fn expression(&mut self) -> Parsed<Expression> {
        let (start, outer) = (self.at, self.nesting);
        self.nest()?;
        let mut bindings = vec![];
        while self.eat_word("let") {
            let names = self.names()?;
            self.expect("=")?;
            bindings.push(Binding { names, value: self.infix(0)? });
        }
        let body = self.infix(0)?;
        self.nesting = outer;
        Ok(if bindings.is_empty() { body } else { self.since(start, ExpressionKind::Let(bindings, Box::new(body))) })
    }

    /// Operands joined by operators that bind more tightly than `precedence`.
    fn infix(&mut self, precedence: u8) -> Parsed<Expression> {
        let (start, outer) = (self.at, self.nesting);
        let mut left = self.primary()?;
        if self.eat(":") {
            let ty = self.primary()?;
            left = self.since(start, ExpressionKind::Typed(Box::new([left, ty])));
        }
        while let Some(&(symbol, name, tightness)) =
            OPERATORS.iter().find(|(symbol, _, tightness)| *tightness > precedence && self.rest().starts_with(symbol))
        {
            self.nest()?;
            let callee = Word { name: name.into(), span: self.advance(symbol.len()) };
            let arguments = vec![left, self.infix(tightness)?];
            let call = Call { callee, result: None, attributes: vec![], arguments };
            left = self.since(start, ExpressionKind::Call(Box::new(call)));
        }
        self.nesting = outer;
        Ok(left)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let (start, rest) = (self.at, self.rest());
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        let kind = if unsigned.starts_with(|c: char| c.is_ascii_digit())
            || matches!(prefix(unsigned, continues_name), "inf" | "nan")
        {
            self.number()?
        } else if self.eat("(") {
            let mut members = self.separated(")", Self::expression)?;
            if members.len() == 1 { members.remove(0).kind } else { ExpressionKind::Tuple(members) }
        } else if self.eat("[") {
            ExpressionKind::List(self.separated("]", Self::expression)?)
        } else if let Some(name) = rest.strip_prefix(['#', '$']).filter(|name| name.starts_with(starts_name)) {
            let length = 1 + prefix(name, continues_name).len();
            ExpressionKind::Name(self.take(length).name)
        } else {
            let name = self.name().map_err(|_| self.expected("a value"))?;
            self.call(name)?
        };
        Ok(self.since(start, kind))
    }

    fn call(&mut self, callee: Word) -> Parsed<ExpressionKind> {
        if self.at != self.end || !self.rest().starts_with(['<', '[', '(']) || self.rest().starts_with("<<") {
            return Ok(ExpressionKind::Name(callee.name));
        }
        let mut call = Call { callee, result: None, attributes: vec![], arguments: vec![] };
        if self.eat("<") {
            call.result = Some(self.expression()?);
            self.expect(">")?;
        }
        if self.eat("[") {
            call.attributes = self.separated("]", |parser| {
                Ok((parser.name()?, if parser.eat("=") { Some(parser.expression()?) } else { None }))
            })?;
        }
        self.expect("(")?;
        call.arguments = self.separated(")", Self::expression)?;
        Ok(ExpressionKind::Call(Box::new(call)))
    }

    fn number(&mut self) -> Parsed<ExpressionKind> {
        let rest = self.rest();
        let sign = usize::from(rest.starts_with('-'));
        let is_hex = rest[sign..].starts_with("0x");
        let exponent_mark = if is_hex { 'p' } else { 'e' };
        let mut length = sign + prefix(&rest[sign..], continues_name).len();
        if rest[..length].ends_with(exponent_mark) && rest[length..].starts_with(['+', '-']) {
            length += 1 + prefix(&rest[length + 1..], continues_name).len();
        }
        let digits = rest[sign..length].replace('_', "");
        let integer = if is_hex { u64::from_str_radix(&digits[2..], 16) } else { digits.parse() };
        let kind = match integer {
            Ok(value) => ExpressionKind::Integer(if sign == 1 { -i128::from(value) } else { value.into() }),
            Err(_) if super::literal::is_float(&digits) => {
                ExpressionKind::Float(rest[..length].replace('_', "").into())
            }
            Err(_) => return Err(self.error("this is neither a float nor an integer of at most 64 bits")),
        };
        self.advance(length);
        Ok(kind)
    }

    /// `a` or `(a, b, ...)`.
    fn names(&mut self) -> Parsed<Vec<Word>> {
        if !self.eat("(") {
            return Ok(vec![self.name()?]);
        }
        let names = self.one_or_more(Self::name)?;
        self.expect(")")?;
        Ok(names)
    }

    fn name(&mut self) -> Parsed<Word> {
        match self.peek_word() {
            word if word.starts_with(starts_name) && !KEYWORDS.contains(&word) => Ok(self.take(word.len())),
            _ => Err(self.expected("a name")),
        }
    }

    /// A name that may hold hyphens and slashes.
    fn label(&mut self, what: &str) -> Parsed<Word> {
        match prefix(self.rest(), |c| continues_name(c) || c == '-' || c == '/') {
            "" => Err(self.expected(what)),
            label => Ok(self.take(label.len())),
        }
    }

    fn one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        choices.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, choice)| choice).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
            self.expected(&format!("one of {}", words.join(", ")))
        })
    }

    fn one_or_more<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn separated<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![];
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.rest().starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn nest(&mut self) -> Parsed<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.error(format!("nested more than {MAX_NESTING} deep; name the parts with `let`")));
        }
        Ok(())
    }

    fn since(&self, start: usize, kind: ExpressionKind) -> Expression {
        Expression { kind, span: Span::new(start, self.end) }
    }

    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn peek_word(&self) -> &'a str {
        prefix(self.rest(), continues_name)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.rest().starts_with(word) && self.peek_word() == word && self.eat(word)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn take(&mut self, length: usize) -> Word {
        Word { name: self.rest()[..length].into(), span: self.advance(length) }
    }

    /// Passes a token, and the space and comments after it. `#name` is a variable and not a comment.
    fn advance(&mut self, length: usize) -> Span {
        let span = Span::new(self.at, self.at + length);
        self.end = self.at + length;
        let mut rest = self.source.text[self.end..].trim_start();
        while rest.strip_prefix('#').is_some_and(|comment| !comment.starts_with(starts_name)) {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        self.at = self.source.text.len() - rest.len();
        span
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => {
                return self.source.error(Span::new(self.end, self.end), format!("expected {what}, but the file ends"));
            }
            (_, Some('#')) => "a constant variable (a comment has a space after its `#`)".to_owned(),
            ("", Some(symbol)) => format!("`{}`", symbol.escape_debug()),
            (word, _) => format!("`{word:.40}`"),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(Span::new(self.at, self.at), message)
    }
}

/// Names the rule or definition in which a fault lies.
pub fn within(mut error: Diagnostic, context: &str) -> Diagnostic {
    error.message = format!("in {context}: {}", error.message);
    error
}
