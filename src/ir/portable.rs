//! Respelling a module in the syntax that Peano 19, 21 and 22 all parse.
//!
//! Each Peano is a snapshot from before the LLVM release of its number, so the common ground is the syntax of LLVM 18,
//! less what later versions removed. The module is printed, the parser points out every place whose spelling depends on
//! the version, and only those places are edited. Dropping a flag or an attribute only takes a promise away from the
//! compiler, so the result refines the input.

use super::parse::{Site, parse_with_sites};
use super::print::splice;
use super::{Constant, ConstantKind, Element, Flags, Function, Inst, InstId, Module, Opcode, Value, float, lexer};
use crate::diagnostic::{Diagnostic, Source, Span};
use std::collections::BTreeMap;

/// The attributes, linkages and other qualifiers of LLVM 18, but for its calling conventions.
const PORTABLE_ATTRIBUTES: &str = "\
    addrspace align alignstack allocalign allockind allocptr allocsize alwaysinline appending argmemonly \
    available_externally builtin byref byval code_model cold comdat common convergent \
    coro_only_destroy_when_complete dead_on_unwind default dereferenceable dereferenceable_or_null \
    disable_sanitizer_instrumentation dllexport dllimport dso_local dso_preemptable elementtype extern_weak external \
    externally_initialized fn_ret_thunk_extern gc hidden hot immarg inaccessiblemem_or_argmemonly \
    inaccessiblememonly inalloca inlinehint inreg internal jumptable linkonce linkonce_odr local_unnamed_addr memory \
    minsize mustprogress naked nest no_sanitize_address no_sanitize_hwaddress noalias nobuiltin nocallback nocapture \
    nocf_check noduplicate nofpclass nofree noimplicitfloat noinline nomerge nonlazybind nonnull noprofile norecurse \
    noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid optdebug \
    optforfuzzing optnone optsize partition personality preallocated prefix presplitcoroutine private prologue \
    protected readnone readonly returned returns_twice safestack sanitize_address sanitize_address_dyninit \
    sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread section shadowcallstack signext skipprofile \
    speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp swiftasync swifterror swiftself \
    thread_local unnamed_addr uwtable vscale_range weak weak_odr willreturn writable writeonly zeroext";

/// How the members of metadata nodes that LLVM 18 lacks begin.
const NEWER_FIELDS: [&str; 11] = [
    "atomGroup:",
    "atomRank:",
    "keyInstructions:",
    "num_extra_inhabitants:",
    "specification:",
    "enumKind:",
    "bitStride:",
    "dataSize:",
    "sourceLanguageVersion:",
    "isArtificial:",
    "coroSuspendIdx:",
];

/// The constant expressions that LLVM 22 still has.
const LASTING_EXPRESSIONS: [&str; 12] = [
    "add",
    "sub",
    "xor",
    "trunc",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "bitcast",
    "addrspacecast",
    "extractelement",
    "insertelement",
    "shufflevector",
];

/// Rewrites whatever some Peano cannot parse, and declares every callee. All other text stays as it is.
///
/// The module is parsed again, so its spans then refer to its new text. It fails only if that text is ill formed.
pub fn make_portable(module: &mut Module) -> Result<(), Diagnostic> {
    module.declare_callees();
    module.functions.iter_mut().for_each(expand_removed_expressions);
    let printed = Source::new(&module.source.name, &module.to_string());
    let (parsed, sites) = parse_with_sites(&printed, &module.layout, true)?;
    let mut editor = Editor { module: &parsed, edits: Vec::new(), declarations: BTreeMap::new(), dropped: Vec::new() };
    sites.into_iter().for_each(|(span, site)| editor.respell(span, site));
    editor.drop_block_comments();
    *module = match editor.finish() {
        Some(text) => parse_with_sites(&Source::new(&printed.name, &text), &module.layout, false)?.0,
        None => parsed,
    };
    Ok(())
}

struct Editor<'a> {
    module: &'a Module,
    edits: Vec<(Span, String)>,
    /// The debug intrinsics that are now called, each with its number of arguments.
    declarations: BTreeMap<String, usize>,
    /// Where the attributes that were dropped start, in order.
    dropped: Vec<u32>,
}

impl<'a> Editor<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.module.source.slice(span)
    }

    fn replace(&mut self, start: u32, end: u32, text: impl Into<String>) {
        self.edits.push((Span { start, end }, text.into()));
    }

    /// Removes a word together with the space before it.
    fn remove(&mut self, span: Span) {
        let has_space = self.text(Span { start: 0, end: span.start }).ends_with(' ');
        self.replace(span.start - u32::from(has_space), span.end, "");
    }

    fn respell(&mut self, span: Span, site: Site) {
        let text = self.text(span);
        match site {
            Site::Attribute => self.attribute(span),
            // LLVM refuses an empty group, and ignores the uses of a missing one.
            Site::Group { members }
                if self.dropped.iter().rev().take_while(|&&start| start > span.start).count() == members =>
            {
                self.remove(span);
            }
            Site::Flag { keyword, flag } if is_newer_flag(&keyword, flag) => self.remove(span),
            // Its result is as wide as an index, and `ptrtoint` to that width gives the same bits.
            Site::Cast if text == "ptrtoaddr" => self.replace(span.start, span.end, "ptrtoint"),
            Site::InRange => self.remove(span),
            Site::Literal(constant) => match constant.ty.element {
                Element::Float(format) if !constant.ty.is_vector() && float::parse_classic(format, text).is_some() => {}
                _ => self.replace(span.start, span.end, constant.to_string()),
            },
            Site::Field => {
                let Some(field) = text.trim_start().strip_prefix(',').map(str::trim_start) else { return };
                let is_weights = || self.text(Span { start: 0, end: span.start }).ends_with("!\"branch_weights\"");
                if NEWER_FIELDS.iter().any(|name| field.starts_with(name)) || field == "!\"expected\"" && is_weights() {
                    self.replace(span.start, span.end, "");
                }
            }
            Site::DebugRecord { arguments } => self.debug_record(span, &arguments),
            Site::Intrinsic { name, arguments, is_call } => self.intrinsic(&name, &arguments, is_call),
            Site::Group { .. } | Site::Flag { .. } | Site::Cast => {}
        }
    }

    fn attribute(&mut self, span: Span) {
        let text = self.text(span);
        let words: Vec<_> = lexer::tokens(text).map(|token| token.text).collect();
        // A calling convention is no hint, so it is never dropped.
        let is_convention =
            |word: &str| word.ends_with("cc") || ["cc", "spir_", "aie"].iter().any(|start| word.starts_with(start));
        match words[..] {
            ["captures", "(", "none", ")"] => self.replace(span.start, span.end, "nocapture"),
            ["memory", "(", ref effects @ .., ")"] => {
                if let Some(older) = older_memory_effects(effects) {
                    self.replace(span.start, span.end, older);
                }
            }
            [first, ..] if first.starts_with(['"', '#']) || is_convention(first) || is_portable_attribute(first) => {}
            _ => {
                self.dropped.push(span.start);
                self.remove(span);
            }
        }
    }

    /// `#dbg_value(a, b, c, location)` becomes `call void @llvm.dbg.value(metadata a, ...), !dbg location`.
    fn debug_record(&mut self, span: Span, arguments: &[Span]) {
        let kind = lexer::token_at(self.text(span), 0).text.trim_start_matches("#dbg_");
        let ("value" | "declare" | "assign" | "label", [passed @ .., location]) = (kind, arguments) else {
            return self.remove(span);
        };
        let name = format!("llvm.dbg.{kind}");
        let mut end = span.start;
        for (index, argument) in passed.iter().enumerate() {
            let before = if index == 0 { format!("call void @{name}(metadata ") } else { ", metadata ".to_owned() };
            self.replace(std::mem::replace(&mut end, argument.end), argument.start, before);
        }
        self.replace(end, location.start, "), !dbg ");
        self.replace(location.end, span.end, "");
        self.declarations.insert(name, passed.len());
    }

    /// Puts back the arguments that LLVM 22 took from some intrinsics. It still reads their older forms.
    fn intrinsic(&mut self, name: &str, arguments: &[Span], is_call: bool) {
        let mut parts = name.split('.').skip(1);
        let address = match (parts.next(), parts.next(), arguments) {
            (Some("lifetime"), Some("start" | "end"), [address]) => {
                return self.replace(address.start, address.start, if is_call { "i64 -1, " } else { "i64 immarg, " });
            }
            (Some("masked"), Some("load" | "gather"), [address, _, _]) => *address,
            (Some("masked"), Some("store" | "scatter"), [_, address, _]) => *address,
            _ => return,
        };
        let mut align = "1";
        let mut tokens = lexer::tokens(self.text(address));
        if let Some((keyword, number)) = tokens.find(|token| token.text == "align").zip(tokens.next()) {
            align = number.text;
            self.remove(Span { start: address.start + keyword.span.start, end: address.start + number.span.end });
        }
        self.replace(address.end, address.end, format!(", i32 {}", if is_call { align } else { "immarg" }));
    }

    fn drop_block_comments(&mut self) {
        let text = &*self.module.source.text;
        if !text.contains("/*") {
            return;
        }
        let mut start = 0;
        let end_of_text = Span::new(text.len(), text.len());
        for next in lexer::tokens(text).map(|token| token.span).chain([end_of_text]) {
            let mut rest = self.text(Span { start, end: next.start });
            while let Some(open) = rest.find([';', '/']) {
                let (is_block, comment) = (rest[open..].starts_with('/'), &rest[open..]);
                let end =
                    if is_block { comment[2..].find("*/").map(|end| end + 4) } else { comment.find(['\n', '\r']) };
                rest = &comment[end.unwrap_or(comment.len())..];
                if is_block {
                    self.replace(next.start - comment.len() as u32, next.start - rest.len() as u32, " ");
                }
            }
            start = next.end;
        }
    }

    /// The new text, if anything changed.
    fn finish(self) -> Option<String> {
        if self.edits.is_empty() {
            return None;
        }
        let mut text = splice(&self.module.source.text, self.edits);
        for (name, count) in self.declarations.iter().filter(|(name, _)| !self.module.defines(name.as_str().into())) {
            text += &format!("\ndeclare void @{name}({})\n", vec!["metadata"; *count].join(", "));
        }
        Some(text)
    }
}

fn is_portable_attribute(word: &str) -> bool {
    static WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| PORTABLE_ATTRIBUTES.split(' ').collect());
    WORDS.contains(word)
}

fn is_newer_flag(keyword: &str, flag: Flags) -> bool {
    match keyword {
        "getelementptr" => flag != Flags::INBOUNDS,
        "trunc" | "icmp" | "uitofp" | "sitofp" | "fptrunc" | "fpext" => true,
        _ => false,
    }
}

/// Folds the locations that LLVM 18 lacks into those that they were split from. `None` if there are none.
fn older_memory_effects(words: &[&str]) -> Option<String> {
    const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
    let access = |word: &str| ACCESSES.iter().position(|&access| access == word).unwrap_or(3);
    let (mut default, mut arguments, mut inaccessible) = (0, None, None);
    let (mut errno, mut target, mut has_newer) = (0, 0, false);
    for effect in words.split(|&word| word == ",") {
        match *effect {
            [only] => default = access(only),
            ["argmem:", word] => arguments = Some(access(word)),
            ["inaccessiblemem:", word] => inaccessible = Some(access(word)),
            [location, word] if location.starts_with("target_mem") => {
                (target, has_newer) = (target | access(word), true)
            }
            [_, word] => (errno, has_newer) = (errno | access(word), true),
            _ => return None,
        }
    }
    let other = default | errno;
    let named =
        [("argmem", arguments.unwrap_or(default)), ("inaccessiblemem", inaccessible.unwrap_or(default) | target)];
    let named = named.iter().filter(|&&(_, access)| access != other);
    let mut effects: Vec<_> = named.map(|&(location, access)| format!("{location}: {}", ACCESSES[access])).collect();
    if other != 0 || effects.is_empty() {
        effects.insert(0, ACCESSES[other].to_owned());
    }
    has_newer.then(|| format!("memory({})", effects.join(", ")))
}

fn has_removed_expression(constant: &Constant) -> bool {
    let ConstantKind::Expression(expression) = &constant.kind else { return false };
    let lasts = match &expression.opcode {
        Opcode::Simple(name) => LASTING_EXPRESSIONS.contains(&name.as_str()),
        opcode => matches!(opcode, Opcode::Gep(_)),
    };
    !lasts || expression.operands.iter().any(has_removed_expression)
}

/// Computes by instructions the constant expressions, such as `and` and `icmp`, that only older versions have.
fn expand_removed_expressions(function: &mut Function) {
    let is_removed = |value: &Value| value.as_constant().is_some_and(has_removed_expression);
    if !function.placed_insts().any(|(_, inst)| inst.operands.iter().any(is_removed)) {
        return;
    }
    function.original = None;
    // A phi's operand is computed at the end of its predecessor, once for all edges from there.
    let mut on_edges = BTreeMap::new();
    let mut at_ends = vec![Vec::new(); function.blocks.len()];
    for block in function.block_ids() {
        let mut insts = Vec::new();
        for id in function[block].insts.clone() {
            for index in 0..function[id].operands.len() {
                let Value::Constant(constant) = function[id].operands[index].clone() else { continue };
                function[id].operands[index] = if function[id].opcode == Opcode::Phi {
                    let from = function[id].blocks[index];
                    let compute = || expand(function, &constant, &mut at_ends[from.index()]);
                    on_edges.entry((from, constant.clone())).or_insert_with(compute).clone()
                } else {
                    expand(function, &constant, &mut insts)
                };
            }
            insts.push(id);
        }
        function.blocks[block.index()].insts = insts;
    }
    for (block, computed) in function.blocks.iter_mut().zip(at_ends) {
        let terminator = block.insts.len() - 1;
        block.insts.splice(terminator..terminator, computed);
    }
}

fn expand(function: &mut Function, constant: &Constant, insts: &mut Vec<InstId>) -> Value {
    match &constant.kind {
        ConstantKind::Expression(expression) if has_removed_expression(constant) => {
            let operands = expression.operands.iter().map(|operand| expand(function, operand, insts)).collect();
            let inst = Inst { flags: expression.flags, ..Inst::new(expression.opcode.clone(), constant.ty, operands) };
            insts.push(function.add_inst(inst));
            Value::Inst(insts[insts.len() - 1])
        }
        _ => Value::Constant(constant.clone()),
    }
}
