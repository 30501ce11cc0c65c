//! A rule file as written, before names mean anything.

use super::{ErrorBound, Phase, Shapes};
use crate::diagnostic::{Source, Span};
use crate::ir::Name;
use crate::ops::FpMode;

pub struct File {
    pub source: Source,
    /// The built-in files whose definitions this one uses.
    pub imports: Vec<Word>,
    pub definitions: Vec<Definition>,
    pub rules: Vec<RuleText>,
}

#[derive(Clone, Copy)]
pub struct Word {
    pub name: Name,
    pub span: Span,
}

pub struct Definition {
    pub name: Word,
    pub parameters: Vec<Word>,
    pub body: Expression,
    pub source: Source,
}

/// What the directives before a rule say about it.
#[derive(Clone)]
pub struct Section {
    pub family: Name,
    pub targets: Vec<Name>,
    pub phase: Phase,
}

pub struct RuleText {
    pub name: Word,
    pub section: Section,
    pub loops: Vec<Loop>,
    pub fp: FpMode,
    pub until: Option<FpMode>,
    pub unless: Vec<Word>,
    pub shapes: Shapes,
    pub error: Option<ErrorBound>,
    pub left: Expression,
    pub is_equality: bool,
    pub right: Expression,
    pub conditions: Vec<Expression>,
    pub span: Span,
}

/// `for names in choices`.
pub struct Loop {
    pub names: Vec<Word>,
    pub choices: Vec<Expression>,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

pub enum ExpressionKind {
    /// With its `#` or `$`, if it has one.
    Name(Name),
    Integer(i128),
    /// As spelled, since its rounding depends on its type.
    Float(Name),
    /// `(a, b)`.
    Tuple(Vec<Expression>),
    /// `[a, b]`.
    List(Vec<Expression>),
    /// `value: type`.
    Typed(Box<[Expression; 2]>),
    /// Infix operators are calls too.
    Call(Box<Call>),
    Let(Vec<Binding>, Box<Expression>),
}

/// `callee<result>[attributes](arguments)`.
pub struct Call {
    pub callee: Word,
    pub result: Option<Expression>,
    pub attributes: Vec<(Word, Option<Expression>)>,
    pub arguments: Vec<Expression>,
}

/// `let names = value`.
pub struct Binding {
    pub names: Vec<Word>,
    pub value: Expression,
}
