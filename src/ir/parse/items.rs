//! The top level of a module.

use super::body::Symbol;
use super::types::starts_type;
use super::{Kind, Layout, Name, Parsed, Parser, Reference, Site, Span, fail, input};
use crate::ir::{Element, Function, Global, Param, keywords};
use rustc_hash::FxHashSet;

impl Parser<'_> {
    pub(super) fn items(&mut self) -> Parsed<()> {
        while self.token.kind != Kind::End {
            let first = self.token.span;
            self.item().or_else(|fault| match input::looks_like_mlir(self.text) {
                true => fail(first, input::MLIR_ADVICE),
                false => Err(fault),
            })?;
        }
        self.resolve_references()?;
        self.define_named_types()
    }

    fn item(&mut self) -> Parsed<()> {
        match (self.token.kind, self.token.text) {
            (_, "define" | "declare") => self.function(),
            (Kind::Global, _) => self.global(),
            (Kind::Local, _) => self.named_type(),
            (Kind::Metadata, _) => self.metadata_definition(),
            (_, "attributes") => self.attribute_group(),
            (_, "target") => self.target(),
            (_, "uselistorder" | "uselistorder_bb") => self.use_list_order(),
            (_, "source_filename") => {
                self.take();
                self.expect("=").and_then(|()| self.string()).map(drop)
            }
            (_, "module") => {
                self.take();
                self.expect("asm")?;
                self.skip_parentheses()?;
                self.string()?;
                self.attributes(|parser| parser.token.kind != Kind::String).map(drop)
            }
            (_, "^") => {
                self.take();
                self.number::<u32>("the number of a summary entry")?;
                self.expect("=")?;
                self.expect_kind(Kind::Label, "the kind of a summary entry")?;
                if self.at("(") { self.skip_parentheses() } else { self.number::<u64>("a number").map(drop) }
            }
            (Kind::Word, word) if word.starts_with('$') => {
                self.take();
                self.expect("=").and_then(|()| self.expect("comdat"))?;
                self.expect_kind(Kind::Word, "a selection kind").map(drop)
            }
            _ => self.expected("LLVM IR: a function, global, type, attribute group or metadata"),
        }
    }

    /// Whether a list of attributes has run into the next item.
    fn at_item(&self) -> bool {
        matches!(
            self.token.text,
            "define"
                | "declare"
                | "attributes"
                | "target"
                | "source_filename"
                | "module"
                | "uselistorder"
                | "uselistorder_bb"
        )
    }

    fn target(&mut self) -> Parsed<()> {
        self.take();
        let is_triple = self.eat("triple");
        if !is_triple && !self.eat("datalayout") {
            return self.expected("`triple` or `datalayout`");
        }
        self.expect("=")?;
        let (span, text) = (self.token.span, self.string()?);
        if is_triple {
            self.module.triple = (!text.is_empty()).then(|| text.to_owned());
        } else if !text.is_empty() {
            let stated = Layout::parse(text).or_else(|message| fail(span, message))?;
            self.module.layout.restate(stated);
        }
        Ok(())
    }

    fn named_type(&mut self) -> Parsed<()> {
        let (span, name) = (self.token.span, self.take_name());
        self.expect("=")?;
        if !self.eat("type") {
            return self.expected("`type` (an instruction must stand inside a function)");
        }
        let body = if self.eat("opaque") { None } else { Some(self.value_type()?) };
        if self.named_types.insert(name, (span, body)).is_some() {
            return fail(span, format!("the type `%{name}` is defined twice"));
        }
        if let Some(body) = body {
            self.module.layout.define(name, body);
        }
        Ok(())
    }

    fn metadata_definition(&mut self) -> Parsed<()> {
        let name = self.take();
        self.expect("=")?;
        let start = self.here();
        self.metadata()?;
        let node = self.since(start);
        let Ok(number) = name.text[1..].parse::<u32>() else { return Ok(()) };
        if number > u32::MAX / 2 {
            return fail(name.span, "this number is too large for a name");
        }
        self.module.next_node = self.module.next_node.max(number + 1);
        match self.module.nodes.insert(number, node) {
            Some(_) => fail(name.span, format!("`{}` is defined twice", name.text)),
            None => Ok(()),
        }
    }

    fn attribute_group(&mut self) -> Parsed<()> {
        let start = self.take().span.start;
        let number = self.token.text.strip_prefix('#').and_then(|number| number.parse().ok());
        let Some(number) = number else { return self.expected("the number of an attribute group") };
        self.take();
        self.expect("=").and_then(|()| self.expect("{"))?;
        let inside = self.here();
        let members = self.attributes(Self::at_item)?.len();
        self.module.groups.insert(number, self.since(inside));
        self.expect("}")?;
        self.site(start, || Site::Group { members });
        Ok(())
    }

    /// A directive that only restores the order of LLVM's use lists.
    pub(super) fn use_list_order(&mut self) -> Parsed<()> {
        self.module.has_positional_references = true;
        while !(self.take().text == "," && self.at("{") && self.second().text.parse::<u32>().is_ok()) {
            if self.token.kind == Kind::End {
                return self.expected("a list of indices");
            }
        }
        self.take();
        self.list("}", |parser| parser.number::<u32>("an index")).map(drop)
    }

    fn global(&mut self) -> Parsed<()> {
        let (name_span, name) = (self.token.span, self.take_name());
        self.expect("=")?;
        let start = self.here();
        let is_kind = |parser: &Self| matches!(parser.token.text, "global" | "constant" | "alias" | "ifunc");
        let mut words =
            self.attributes(|parser| is_kind(parser) || parser.at("addrspace") || starts_type(parser.token))?;
        let mut space = self.address_space()?;
        words.extend(self.attributes(|parser| is_kind(parser) || starts_type(parser.token))?);
        let prefix = self.text_since(start).to_owned();
        if !is_kind(self) {
            return self.expected("`global` or `constant`");
        }
        let kind = self.take().text;
        let is_alias = matches!(kind, "alias" | "ifunc");
        let ty = if is_alias { self.ty()? } else { self.value_type()? };
        let is_defined = !is_alias && !words.iter().any(|&word| matches!(word, "external" | "extern_weak"));
        let initializer = if is_defined { Some(self.constant(ty)?) } else { None };
        let (start, mut align) = (self.here(), None);
        if is_alias {
            self.expect(",")?;
            let target =
                if keywords::form(self.token.text).is_some() { self.expression() } else { self.typed_constant() };
            if let Element::Ptr { space: target_space, .. } = target?.ty.element {
                space = target_space;
            }
        }
        while self.eat(",") {
            if self.token.kind == Kind::Metadata {
                self.attachment()?;
            } else if self.eat("align") {
                align = Some(self.alignment()?);
            } else if self.attributes(Self::at_item)?.is_empty() {
                return self.expected("a property of the global, such as `align`");
            }
        }
        self.attributes(|parser| parser.token.kind == Kind::Word)?;
        let (suffix, whole) = (self.text_since(start).to_owned(), self.since(name_span.start));
        self.claim(name, name_span, whole)?;
        let (is_constant, original) = (kind == "constant", Some(whole));
        self.module.add_global(Global {
            name,
            ty,
            space,
            is_constant,
            is_alias,
            initializer,
            align,
            prefix,
            suffix,
            original,
        });
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let keyword = self.take();
        let start = self.here();
        while self.token.kind == Kind::Metadata {
            self.attachment()?;
        }
        self.attributes(|parser| starts_type(parser.token) || parser.second().kind == Kind::Global)?;
        let prefix = self.text_since(start).to_owned();
        let result = if self.at("void") { self.ty()? } else { self.value_type()? };
        if self.token.kind != Kind::Global {
            return self.expected("the name of the function");
        }
        let (name_span, name) = (self.token.span, self.take_name());
        let (params, variadic) = self.parameters(name)?;
        let is_definition = keyword.text == "define";
        let start = self.here();
        self.attributes(|parser| parser.at_item() || keywords::form(parser.token.text).is_some())?;
        while is_definition && self.token.kind == Kind::Metadata {
            self.attachment()?;
        }
        let (suffix, blocks, insts) = (self.text_since(start).to_owned(), Vec::new(), Vec::new());
        let mut function = Function { name, result, params, variadic, prefix, suffix, blocks, insts, original: None };
        if is_definition {
            self.function_body(&mut function)?;
        }
        self.body = Default::default();
        let whole = self.since(keyword.span.start);
        self.claim(name, name_span, whole)?;
        self.module.add_function(Function { original: Some(whole), ..function });
        Ok(())
    }

    fn parameters(&mut self, function: Name) -> Parsed<(Vec<Param>, bool)> {
        let (start, mut variadic, mut arguments) = (self.here(), false, Vec::new());
        self.expect("(")?;
        let mut parameter = |parser: &mut Self| {
            let start = parser.here();
            let ty = parser.value_type()?;
            let attributes =
                parser.attributes(|parser| starts_type(parser.token))?.into_iter().map(str::to_owned).collect();
            let name = (parser.token.kind == Kind::Local).then(|| parser.take());
            arguments.push(parser.since(start));
            Ok(Param { ty, attributes, name: parser.define_parameter(name, ty)? })
        };
        let params = self.list(")", |parser| parser.unless_ellipsis(&mut variadic, &mut parameter))?;
        if function.starts_with("llvm.") {
            self.site(start, || Site::Intrinsic { name: function, arguments, is_call: false });
        }
        Ok((params.into_iter().flatten().collect(), variadic))
    }

    fn claim(&mut self, name: Name, name_span: Span, whole: Span) -> Parsed<()> {
        if self.module.symbols.contains_key(&name) {
            return fail(name_span, format!("`@{name}` is defined twice"));
        }
        self.module.places.push((whole, name));
        Ok(())
    }

    fn resolve_references(&mut self) -> Parsed<()> {
        let mut block_names: Option<FxHashSet<_>> = None;
        for (span, reference) in std::mem::take(&mut self.references) {
            let is_defined = match reference {
                Reference::Type(name) => self.named_types.contains_key(&name),
                Reference::Node(number) => self.module.nodes.contains_key(&number),
                Reference::Global(name, None) => name.starts_with("llvm.") || self.module.defines(name),
                Reference::Global(name, Some(ty)) => {
                    let global = self.module.global(name);
                    if let Some(actual) = global.map(|global| self.pointer_to(global.ty, global.space))
                        && actual != ty
                    {
                        return fail(span, format!("`@{name}` has type `{actual}`, not `{ty}`"));
                    }
                    self.module.defines(name)
                }
                Reference::Block(function, Symbol::Name(block)) => {
                    let functions = self.module.functions.iter();
                    let all = functions.flat_map(|f| f.blocks.iter().map(|block| (f.name, block.name)));
                    block_names.get_or_insert_with(|| all.collect()).contains(&(function, Some(block)))
                }
                Reference::Block(function, Symbol::Number(number)) => self.pin_block(function, number),
            };
            if !is_defined {
                return fail(span, format!("`{}` is not defined", self.slice(span)));
            }
        }
        Ok(())
    }

    /// Names a numbered block whose address is taken after its number, so that renumbering does not lose it.
    fn pin_block(&mut self, function: Name, number: u32) -> bool {
        let Some(block) = self.numbered_blocks.get(&(function, number)) else { return false };
        let index = self.module.symbols[&function];
        self.module.functions[index].blocks[block.index()].name = Some(number.to_string().into());
        self.module.has_positional_references = true;
        true
    }
}
