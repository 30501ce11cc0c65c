//! LLVM text to a [`Module`], by recursive descent in one pass.
//!
//! The grammar is the union of LLVM 14 to 24. Attributes, metadata and unknown instructions are read by shape rather
//! than from a list, so that a newer LLVM's additions pass through. The parser checks that each use of a name agrees
//! with its definition; [`super::check_function`] checks the rest.

mod attributes;
mod body;
mod constants;
mod cursor;
mod instructions;
mod items;
mod metadata;
mod opaque;
mod types;

use super::lexer::{self, Kind, Token};
use super::{Constant, Flags, Lane, Layout, Module, Name, Type, input, limits};
use crate::diagnostic::{Diagnostic, Source, Span};
use rustc_hash::FxHashMap;

/// Parses and type-checks a module.
///
/// ```
/// use aie_eqsat::{diagnostic::Source, ir};
///
/// let text = "define i32 @twice(i32 %x) {\n  %y = shl i32 %x, 1\n  ret i32 %y\n}\n";
/// let module = ir::parse(&Source::new("twice.ll", text))?;
/// assert_eq!(module.functions[0].name, "twice");
/// assert_eq!(module.to_string(), text);
/// # Ok::<(), aie_eqsat::diagnostic::Diagnostic>(())
/// ```
pub fn parse(source: &Source) -> Result<Module, Diagnostic> {
    parse_with_layout(source, "")
}

/// Like [`parse`], with the data layout to assume if the module states none.
pub fn parse_with_layout(source: &Source, default: &str) -> Result<Module, Diagnostic> {
    let layout = Layout::parse(default).map_err(|message| source.error(Span::default(), message))?;
    parse_with_sites(source, &layout, false).map(|(module, _)| module)
}

/// A place whose spelling may depend on the version of LLVM.
#[derive(Debug)]
pub(super) enum Site {
    /// An attribute, linkage or calling convention with its arguments.
    Attribute,
    /// The definition of an attribute group, after its members.
    Group {
        members: usize,
    },
    Flag {
        keyword: Name,
        flag: Flags,
    },
    /// The keyword of a cast.
    Cast,
    InRange,
    /// A `splat` or a float.
    Literal(Constant),
    /// A member of a metadata node, with the comma before it.
    Field,
    DebugRecord {
        arguments: Vec<Span>,
    },
    /// The parameters of an intrinsic's declaration, or the arguments of a call to it.
    Intrinsic {
        name: Name,
        arguments: Vec<Span>,
        is_call: bool,
    },
}

pub(super) type Sites = Vec<(Span, Site)>;

/// The sites come inner before outer, and only if `wants_sites` is set.
pub(super) fn parse_with_sites(
    source: &Source,
    layout: &Layout,
    wants_sites: bool,
) -> Result<(Module, Sites), Diagnostic> {
    if source.text.len() > limits::MAX_FILE_BYTES {
        return Err(Source::new(&source.name, "").error(Span::default(), input::too_large()));
    }
    let attempt = |has_typed_pointers| {
        let module = Module { source: source.clone(), layout: layout.clone(), has_typed_pointers, ..Module::default() };
        let mut parser = Parser::new(&source.text, module, wants_sites);
        parser.items().map_err(|fault| source.error(fault.span, fault.message))?;
        parser.module.functions.iter().try_for_each(|function| super::check_function(&parser.module, function))?;
        Ok((parser.module, parser.sites.unwrap_or_default()))
    };
    // From LLVM 17 on, `T*` is a way to spell `ptr`, so a module is still valid if its pointee types disagree.
    if has_only_typed_pointers(&source.text) { attempt(true).or_else(|_| attempt(false)) } else { attempt(false) }
}

fn has_only_typed_pointers(text: &str) -> bool {
    let mut pointers = lexer::tokens(text).filter(|token| matches!(token.text, "*" | "ptr")).peekable();
    text.contains('*') && pointers.peek().is_some() && pointers.all(|token| token.text == "*")
}

struct Fault {
    span: Span,
    message: String,
}

type Parsed<T> = Result<T, Box<Fault>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault { span, message: message.into() }))
}

/// A use of something that may be defined further down.
enum Reference {
    Global(Name, Option<Type>),
    Type(Name),
    Node(u32),
    Block(Name, body::Symbol),
}

struct Parser<'a> {
    text: &'a str,
    /// The next token.
    token: Token<'a>,
    /// Where the last token that was taken ends.
    taken_to: u32,
    nesting: u32,
    module: Module,
    body: body::Body,
    references: Vec<(Span, Reference)>,
    /// Each named type's definition. An opaque one has no body.
    named_types: FxHashMap<Name, (Span, Option<Type>)>,
    /// For each scalable vector type, the fixed vector with its least length.
    scalable: FxHashMap<Name, Type>,
    /// The numbered blocks of each function, for `blockaddress`.
    numbered_blocks: FxHashMap<(Name, u32), super::BlockId>,
    /// Equal literals share their lanes.
    literals: FxHashMap<(Type, Lane), Constant>,
    constant_lanes: u64,
    sites: Option<Sites>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, module: Module, wants_sites: bool) -> Parser<'a> {
        Parser {
            text,
            token: lexer::token_at(text, 0),
            taken_to: 0,
            nesting: 0,
            module,
            body: body::Body::default(),
            references: Vec::new(),
            named_types: FxHashMap::default(),
            scalable: FxHashMap::default(),
            numbered_blocks: FxHashMap::default(),
            literals: FxHashMap::default(),
            constant_lanes: 0,
            sites: wants_sites.then(Vec::new),
        }
    }

    /// Notes that the text from `start` to the last token taken is a site.
    fn site(&mut self, start: u32, site: impl FnOnce() -> Site) {
        let span = self.since(start);
        if let Some(sites) = &mut self.sites {
            sites.push((span, site()));
        }
    }
}
