//! A whole module: functions and globals as data, and everything else as the source text around them.

use super::{Constant, ConstantKind, Function, Inst, Layout, Name, Opcode, Param, Type};
use crate::diagnostic::{Source, Span};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source: Source,
    pub triple: Option<String>,
    pub layout: Layout,
    /// Whether pointers have pointee types, as in LLVM 14. New pointers in such a module need them too.
    pub has_typed_pointers: bool,
    /// Variables, aliases and ifuncs. Add to them with [`Module::add_global`].
    pub globals: Vec<Global>,
    /// Definitions and declarations. Add to them with [`Module::add_function`].
    pub functions: Vec<Function>,
    /// Where each function and global stood in the source, in order.
    pub(super) places: Vec<(Span, Name)>,
    /// Each name's index in `functions` or `globals`.
    pub(super) symbols: FxHashMap<Name, usize>,
    /// The text between the braces of each attribute group.
    pub(super) groups: FxHashMap<u32, Span>,
    /// The text after each `!N =`.
    pub(super) nodes: FxHashMap<u32, Span>,
    /// Whether some text counts the uses of a value, or names a block of another function by its number.
    pub(super) has_positional_references: bool,
    /// The nodes made since parsing, by number.
    pub(super) added_nodes: std::collections::BTreeMap<u32, String>,
    /// The lowest number above those of all nodes.
    pub(super) next_node: u32,
}

#[derive(Clone, Debug)]
pub struct Global {
    /// As spelled after the `@`.
    pub name: Name,
    /// The type of the contents.
    pub ty: Type,
    pub space: u32,
    pub is_constant: bool,
    /// An alias or ifunc, which may share its storage with any other global. It has no initializer.
    pub is_alias: bool,
    pub initializer: Option<Constant>,
    pub align: Option<u32>,
    /// The text between `=` and `global` or `constant`: linkage, visibility, address space.
    pub prefix: String,
    /// The text after the type and initializer: section, alignment, attributes.
    pub suffix: String,
    /// Where the global stands in the source. While this is set, the printer copies that text.
    pub original: Option<Span>,
}

impl Global {
    /// Its size, unless it is weak and so may be null.
    pub fn existing_bytes(&self, layout: &Layout) -> Option<u64> {
        layout.size_of(self.ty).filter(|_| !self.prefix.split_whitespace().any(|word| word == "extern_weak"))
    }
}

impl Module {
    pub fn function(&self, name: Name) -> Option<&Function> {
        self.look_up(name, &self.functions, |function| function.name)
    }

    pub fn global(&self, name: Name) -> Option<&Global> {
        self.look_up(name, &self.globals, |global| global.name)
    }

    /// Takes constant time unless the public lists have been reordered or have grown behind the index.
    fn look_up<'a, T>(&self, name: Name, list: &'a [T], name_of: fn(&T) -> Name) -> Option<&'a T> {
        let search = || list.iter().find(|item| name_of(item) == name);
        let Some(&index) = self.symbols.get(&name) else {
            return if self.symbols.len() == self.functions.len() + self.globals.len() { None } else { search() };
        };
        let is_in_place = self.functions.get(index).is_some_and(|function| function.name == name)
            || self.globals.get(index).is_some_and(|global| global.name == name);
        if is_in_place { list.get(index).filter(|item| name_of(item) == name) } else { search() }
    }

    pub fn add_function(&mut self, function: Function) {
        self.symbols.insert(function.name, self.functions.len());
        self.functions.push(function);
    }

    pub fn add_global(&mut self, global: Global) {
        self.symbols.insert(global.name, self.globals.len());
        self.globals.push(global);
    }

    /// Whether a prefix or suffix text, or an attribute group that it names, holds an attribute.
    ///
    /// `attribute` is a keyword (`noalias`, `memory`), a keyword with its argument (`memory(none)`),
    /// or a string attribute's key, with or without its quotes.
    pub fn has_attribute(&self, text: &str, attribute: &str) -> bool {
        let matches = |word: &str| {
            word == attribute
                || word.split(['(', '=']).next().is_some_and(|key| key.trim_matches('"') == attribute.trim_matches('"'))
        };
        self.attributes(text).any(matches)
    }

    /// The attributes in a prefix or suffix text, with each `#N` replaced by its group's.
    pub fn attributes<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        split_outside_brackets(text, char::is_whitespace).flat_map(|word| {
            let group = word.strip_prefix('#').and_then(|number| self.groups.get(&number.parse().ok()?));
            split_outside_brackets(group.map_or(word, |&span| self.source.slice(span)), char::is_whitespace)
        })
    }

    /// The text after `!N =`, for a `node` spelled `!N`.
    pub fn metadata(&self, node: &str) -> Option<&str> {
        let number = node.strip_prefix('!')?.parse().ok()?;
        let added = || self.added_nodes.get(&number).map(String::as_str);
        self.nodes.get(&number).map(|&span| self.source.slice(span)).or_else(added)
    }

    /// Adds a metadata node and gives its name, `!N`. `text` gets that name too, for a node that refers to itself.
    fn add_metadata(&mut self, text: impl FnOnce(&str) -> String) -> Name {
        let name = format!("!{}", self.next_node);
        self.added_nodes.insert(self.next_node, text(&name));
        self.next_node += 1;
        name.into()
    }

    /// The properties in a branch's `llvm.loop` attachment, each as `!{...}`. Debug locations are left out.
    pub fn loop_properties(&self, branch: &Inst) -> Vec<String> {
        let Some(attachment) = branch.attachment("llvm.loop") else { return Vec::new() };
        let attachment = attachment.as_str();
        let list =
            if attachment.starts_with("!{") { Some(attachment) } else { self.metadata(attachment).and_then(tuple) };
        split_outside_brackets(list.unwrap_or_default(), |c| c == ',')
            .filter(|&entry| entry != attachment || entry.starts_with("!{"))
            .filter_map(|entry| tuple(self.metadata(entry).unwrap_or(entry)))
            .map(|property| format!("!{{{property}}}"))
            .collect()
    }

    /// Turns each `llvm.loop` attachment that is a list of properties into the self-referential node that LLVM wants.
    pub fn number_loop_metadata(&mut self) {
        let mut functions = std::mem::take(&mut self.functions);
        for function in functions.iter_mut().filter(|function| function.original.is_none()) {
            for id in function.blocks.iter().filter_map(|block| block.insts.last()) {
                for (kind, node) in &mut function.insts[id.index()].metadata {
                    if *kind == "llvm.loop" && node.starts_with("!{") {
                        *node = self.add_metadata(|name| format!("distinct !{{{name}, {node}}}"));
                    }
                }
            }
        }
        self.functions = functions;
    }

    /// Declares every directly called function that the module lacks, with the types of its first call.
    pub fn declare_callees(&mut self) {
        for index in 0..self.functions.len() {
            let caller = &self.functions[index];
            let calls = caller.placed_insts().filter(|(_, inst)| inst.callee().is_some_and(|name| !self.defines(name)));
            let missing: Vec<_> = calls.filter_map(|(_, call)| declaration_for(caller, call)).collect();
            for declaration in missing {
                if !self.defines(declaration.name) {
                    self.add_function(declaration);
                }
            }
        }
    }

    /// Whether a function or a global has this name.
    pub fn defines(&self, name: Name) -> bool {
        self.function(name).is_some() || self.global(name).is_some()
    }
}

fn declaration_for(caller: &Function, call: &Inst) -> Option<Function> {
    let (Opcode::Call(details), ConstantKind::Global(name)) =
        (&call.opcode, &call.operands.last()?.as_constant()?.kind)
    else {
        return None;
    };
    let (types, variadic) = match details.signature.and_then(Type::as_compound) {
        Some(super::Compound::Function { params, variadic, .. }) => (params.clone(), *variadic),
        _ => (call.arguments().iter().map(|argument| caller.type_of(argument)).collect(), false),
    };
    // A call whose convention differs from its callee's is undefined.
    let convention = details.prefix.split(' ').find(|word| word.ends_with("cc") || word.starts_with("spir_"));
    Some(Function {
        name: *name,
        result: call.ty,
        params: types.into_iter().map(|ty| Param { ty, attributes: Vec::new(), name: None }).collect(),
        variadic,
        prefix: convention.unwrap_or_default().to_owned(),
        suffix: String::new(),
        blocks: Vec::new(),
        insts: Vec::new(),
        original: None,
    })
}

/// The text between the braces of `!{...}` or `distinct !{...}`.
pub(crate) fn tuple(node: &str) -> Option<&str> {
    node.trim_start_matches("distinct").trim_start().strip_prefix("!{")?.strip_suffix('}')
}

/// The trimmed, non-empty pieces of `text` between separators that stand outside strings and brackets.
pub(crate) fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut depth, mut in_string) = (0, false);
    let splits = move |c: char| {
        match c {
            '"' => in_string = !in_string,
            '(' | '{' if !in_string => depth += 1,
            ')' | '}' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0 && !in_string && is_separator(c)
    };
    text.split(splits).map(str::trim).filter(|piece| !piece.is_empty())
}
