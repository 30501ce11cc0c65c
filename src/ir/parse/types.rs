//! Types.

use super::cursor::too_deep;
use super::{Kind, Layout, Name, Parsed, Parser, Reference, Span, Token, Type, fail, limits};
use crate::ir::{Compound, Element, Shared};
use rustc_hash::FxHashMap;

/// A type that is one word, other than a pointer.
fn word_type(word: &str) -> Option<Type> {
    let other = || Type::scalar(Element::Other(word.into()));
    let width = || word[1..].parse().ok().filter(|_| word.as_bytes()[1].is_ascii_digit());
    match word {
        "void" => Some(Type::VOID),
        "half" => Some(Type::F16),
        "bfloat" => Some(Type::BF16),
        "float" => Some(Type::F32),
        "double" => Some(Type::F64),
        "fp128" | "x86_fp80" | "ppc_fp128" | "x86_mmx" | "x86_amx" | "token" | "label" | "metadata" => Some(other()),
        _ if word.starts_with('i') => width().map(Type::int),
        _ if word.starts_with('b') => width().map(|_| other()),
        _ => None,
    }
}

pub(super) fn starts_type(token: Token) -> bool {
    token.kind == Kind::Local
        || matches!(token.text, "<" | "[" | "{" | "ptr" | "target")
        || word_type(token.text).is_some()
}

/// How deep a type nests, without looking into named types.
fn depth(ty: Type) -> u32 {
    let deepest = |types: &[Type]| types.iter().copied().map(depth).max().unwrap_or(0);
    1 + match (ty.element, ty.as_compound()) {
        (Element::Ptr { pointee: Some(pointee), .. }, _) => depth(*pointee.get()),
        (_, Some(Compound::Array(_, element))) => depth(*element),
        (_, Some(Compound::Struct { fields, .. })) => deepest(fields),
        (_, Some(Compound::Function { result, params, .. })) => depth(*result).max(deepest(params)),
        _ => 0,
    }
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let mut ty = self.nested(Self::base_type)?;
        loop {
            let suffix = self.token.span;
            ty = match self.token.text {
                "*" | "addrspace" => {
                    let space = self.address_space()?;
                    self.expect("*")?;
                    if ty == Type::VOID {
                        return fail(suffix, "there is no pointer to `void`; write `ptr`");
                    }
                    self.pointer_to(ty, space)
                }
                "(" => self.nested(|parser| parser.function_type(ty))?,
                _ => return Ok(ty),
            };
            if depth(ty) > limits::MAX_NESTING {
                return too_deep(suffix);
            }
        }
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        let start = self.here();
        let ty = self.ty()?;
        if ty == Type::VOID || matches!(ty.as_compound(), Some(Compound::Function { .. })) {
            return fail(self.since(start), format!("no value has the type `{ty}`"));
        }
        Ok(ty)
    }

    pub(super) fn pointer_to(&self, pointee: Type, space: u32) -> Type {
        Type::scalar(Element::Ptr { space, pointee: self.module.has_typed_pointers.then(|| Shared::new(pointee)) })
    }

    /// `addrspace(N)`, or 0 if it is left out.
    pub(super) fn address_space(&mut self) -> Parsed<u32> {
        if !self.eat("addrspace") {
            return Ok(0);
        }
        self.expect("(")?;
        let space = self.number("the number of an address space")?;
        self.expect(")").map(|()| space)
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let first = self.token;
        if let Some(ty) = word_type(first.text) {
            if ty.is_int() && !(1..=limits::MAX_INT_BITS).contains(&ty.lane_bits()) {
                return fail(first.span, format!("an integer has 1 to {} bits", limits::MAX_INT_BITS));
            }
            self.take();
            return Ok(ty);
        }
        if first.kind == Kind::Local {
            let name = self.take_name();
            if !self.named_types.contains_key(&name) {
                if self.body.defines(first) {
                    return fail(first.span, format!("expected a type, found the value `{}`", first.text));
                }
                self.references.push((first.span, Reference::Type(name)));
            }
            return Ok(Type::compound(Compound::Named(name)));
        }
        if !starts_type(first) {
            return self.expected("a type");
        }
        match self.take().text {
            "ptr" => Ok(Type::scalar(Element::Ptr { space: self.address_space()?, pointee: None })),
            "{" => Ok(Type::compound(Compound::Struct { fields: self.list("}", Self::value_type)?, packed: false })),
            "<" if self.eat("{") => {
                let fields = self.list("}", Self::value_type)?;
                self.expect(">").map(|()| Type::compound(Compound::Struct { fields, packed: true }))
            }
            "<" => self.vector_type(),
            "[" => {
                let length = self.number("the length of an array")?;
                self.expect("x")?;
                let element = self.value_type()?;
                self.expect("]").map(|()| Type::compound(Compound::Array(length, element)))
            }
            _ => {
                self.expect("(")?;
                let parameters = self.list(")", |parser| match starts_type(parser.token) {
                    true => parser.ty().map(|ty| ty.to_string()),
                    false if matches!(parser.token.kind, Kind::String | Kind::Word) => Ok(parser.take().text.into()),
                    false => parser.expected("a parameter of a target type"),
                })?;
                Ok(Type::scalar(Element::Other(format!("target({})", parameters.join(", ")).into())))
            }
        }
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let is_scalable = self.eat("vscale");
        if is_scalable {
            self.expect("x")?;
        }
        let count = self.token.span;
        let lanes: u64 = self.number("the number of lanes")?;
        if !(1..=limits::MAX_LANES.into()).contains(&lanes) {
            return fail(count, format!("a vector has at least one lane, and the limit is {}", limits::MAX_LANES));
        }
        self.expect("x")?;
        let start = self.here();
        let lane = self.value_type()?;
        if self.fixed(lane).is_vector() || lane.as_compound().is_some() {
            return fail(self.since(start), format!("the lanes of a vector cannot be `{lane}`"));
        }
        self.expect(">")?;
        let fixed = lane.with_lanes(lanes as u32);
        Ok(if is_scalable { self.make_scalable(fixed) } else { fixed })
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        self.expect("(")?;
        let mut variadic = false;
        let params = self.list(")", |parser| parser.unless_ellipsis(&mut variadic, Self::value_type))?;
        Ok(Type::compound(Compound::Function { result, params: params.into_iter().flatten().collect(), variadic }))
    }

    /// A member of a parameter list, or the `...` that ends one.
    pub(super) fn unless_ellipsis<T>(
        &mut self,
        variadic: &mut bool,
        member: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        *variadic = self.eat("...");
        match *variadic {
            true if self.at(")") => Ok(None),
            true => self.expected("`)`"),
            false => member(self).map(Some),
        }
    }

    pub(super) fn make_scalable(&mut self, fixed: Type) -> Type {
        let name = format!("<vscale x {} x {}>", fixed.lanes, fixed.lane_type()).into();
        self.scalable.insert(name, fixed);
        Type::scalar(Element::Other(name))
    }

    /// A scalable vector type as the fixed one of its least length, and any other type as it is.
    pub(super) fn fixed(&self, ty: Type) -> Type {
        match ty.element {
            Element::Other(name) => self.scalable.get(&name).copied().unwrap_or(ty),
            _ => ty,
        }
    }

    /// Measures the named types, now that all of them and the data layout are known.
    pub(super) fn define_named_types(&mut self) -> Parsed<()> {
        let mut order: Vec<_> = self.named_types.iter().map(|(&name, &(span, _))| (span, name)).collect();
        order.sort();
        let mut walk =
            NamedTypes { bodies: &self.named_types, layout: &mut self.module.layout, depths: FxHashMap::default() };
        for (span, name) in order {
            if walk.define(Type::compound(Compound::Named(name)), limits::MAX_NESTING).is_none() {
                let limit = limits::MAX_NESTING;
                return fail(
                    span,
                    format!("`%{name}` contains itself, or nests deeper than the limit of {limit} levels"),
                );
            }
        }
        Ok(())
    }
}

struct NamedTypes<'a> {
    bodies: &'a FxHashMap<Name, (Span, Option<Type>)>,
    layout: &'a mut Layout,
    depths: FxHashMap<Name, u32>,
}

impl NamedTypes<'_> {
    /// Defines the named types within `ty`, inner ones first. Gives its depth, unless that is more than `room`.
    fn define(&mut self, ty: Type, room: u32) -> Option<u32> {
        let room = room.checked_sub(1)?;
        let inner = match ty.as_compound() {
            Some(Compound::Array(_, element)) => self.define(*element, room)?,
            Some(Compound::Struct { fields, .. }) => {
                fields.iter().try_fold(0, |deepest, &field| Some(self.define(field, room)?.max(deepest)))?
            }
            Some(&Compound::Named(name)) => match (self.depths.get(&name), self.bodies.get(&name)) {
                (Some(&depth), _) => depth,
                (None, Some(&(_, Some(body)))) => {
                    let depth = self.define(body, room)?;
                    self.layout.define(name, body);
                    self.depths.insert(name, depth);
                    depth
                }
                _ => 0,
            },
            _ => 0,
        };
        (inner <= room).then_some(inner + 1)
    }
}
