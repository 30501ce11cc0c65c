//! Constants and constant expressions.

use super::{Constant, Kind, Lane, Parsed, Parser, Reference, Site, Span, Type, fail, limits};
use crate::ir::keywords::{self, Form};
use crate::ir::{Compound, ConstantKind, Element, Expression, Opcode, float, low_bits, names, typing};

/// The low 64 bits of an integer literal.
fn integer(word: &str) -> Option<u64> {
    let digits = |digits: &str, radix: u32| {
        let step = |value: u64, c: char| Some(value.wrapping_mul(radix.into()).wrapping_add(c.to_digit(radix)?.into()));
        digits.chars().try_fold(0, step).filter(|_| !digits.is_empty())
    };
    match word.get(..3) {
        Some("u0x") => digits(&word[3..], 16),
        // LLVM takes the highest bit that is set for the sign.
        Some("s0x") => digits(&word[3..], 16).map(|bits| bits | (u64::MAX << bits.checked_ilog2().unwrap_or(63)) << 1),
        _ => word.strip_prefix('-').map_or(digits(word, 10), |rest| digits(rest, 10).map(u64::wrapping_neg)),
    }
}

impl Parser<'_> {
    pub(super) fn at_constant(&self) -> bool {
        let word = self.token.text;
        match word {
            "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "splat" | "c" => true,
            "<" | "[" | "{" | "asm" | "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth" => true,
            _ if self.token.kind != Kind::Word => self.token.kind == Kind::Global,
            _ => self.at_number() || keywords::form(word).is_some(),
        }
    }

    fn at_number(&self) -> bool {
        let word = self.token.text;
        self.token.kind == Kind::Word
            && (word.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
                || matches!(word.get(..3), Some("u0x" | "s0x"))
                || float::is_keyword_like_literal(word))
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let first = self.token;
        if !self.at_constant() {
            return self.expected(&format!("a value of type `{ty}`"));
        }
        match self.nested(|parser| parser.constant_if_typed(ty))? {
            Some(constant) if constant.ty == ty => Ok(constant),
            Some(constant) => fail(first.span, format!("this constant has type `{}`, not `{ty}`", constant.ty)),
            None if first.kind == Kind::Mark => fail(first.span, format!("this constant does not have type `{ty}`")),
            None => fail(first.span, format!("`{:.40}` is not a value of type `{ty}`", first.text)),
        }
    }

    /// `None` if the constant cannot have the type.
    fn constant_if_typed(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let (first, is_pointer) = (self.token, ty.is_pointer() && !ty.is_vector());
        if self.at_number() {
            return self.number_literal(ty);
        }
        if first.kind == Kind::Global {
            let name = self.take_name();
            self.references.push((first.span, Reference::Global(name, Some(ty))));
            return Ok(is_pointer.then_some(Constant { ty, kind: ConstantKind::Global(name) }));
        }
        if keywords::form(first.text).is_some() {
            return self.expression().map(Some);
        }
        let kind = match self.take().text {
            "true" | "false" if ty == Type::I1 => return self.filled(ty, Lane::Bits((first.text == "true").into())),
            "zeroinitializer" => return self.filled(ty, Lane::Bits(0)),
            "undef" => return self.filled(ty, Lane::Undef),
            "poison" => return self.filled(ty, Lane::Poison),
            "splat" => return self.splat(ty, first.span.start),
            "<" | "[" | "{" => return self.aggregate(ty, first.text),
            "null" if is_pointer => ConstantKind::Zero,
            "none" if matches!(ty.element, Element::Other(_)) => ConstantKind::Text("none".into()),
            "c" => {
                let bytes = names::unescape(self.string()?);
                let ty = Type::compound(Compound::Array(bytes.len() as u64, Type::I8));
                return Ok(Some(Constant { ty, kind: ConstantKind::Bytes(bytes.into()) }));
            }
            "asm" | "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth" if is_pointer => {
                self.address(first.text)?;
                ConstantKind::Text(self.text_since(first.span.start).into())
            }
            _ => return Ok(None),
        };
        Ok(Some(Constant { ty, kind }))
    }

    fn number_literal(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let word = self.take();
        let mut payload = None;
        if word.text.ends_with("nan") && self.eat("(") {
            let digits = self.token.text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
            payload = Some(digits.map_or_else(|| self.expected("a payload in hexadecimal"), Ok)?);
            self.take();
            self.expect(")")?;
        }
        let spelled =
            |parser: &Self| Constant { ty, kind: ConstantKind::Text(parser.text_since(word.span.start).into()) };
        match ty.element {
            _ if ty.is_vector() => Ok(None),
            Element::Int(bits @ ..=64) => {
                integer(word.text).map_or(Ok(None), |value| self.filled(ty, Lane::Bits(low_bits(value, bits))))
            }
            Element::Int(_) => Ok(integer(word.text).map(|_| spelled(self))),
            Element::Float(format) => {
                let Some(bits) = float::parse(format, word.text, payload) else { return Ok(None) };
                self.site(word.span.start, || Site::Literal(Constant::splat(ty, bits)));
                self.filled(ty, Lane::Bits(bits))
            }
            Element::Other(_) => Ok(Some(spelled(self))),
            _ => Ok(None),
        }
    }

    /// The constant that has `lane` everywhere. Only a numeric type may be given bits other than 0.
    fn filled(&mut self, ty: Type, lane: Lane) -> Parsed<Option<Constant>> {
        self.count_lanes(ty)?;
        let make = || match lane {
            Lane::Bits(bits) => Constant::splat(ty, bits),
            Lane::Undef => Constant::undef(ty),
            Lane::Poison => Constant::poison(ty),
        };
        Ok(Some(self.literals.entry((ty, lane)).or_insert_with(make).clone()))
    }

    fn count_lanes(&mut self, ty: Type) -> Parsed<()> {
        self.constant_lanes += u64::from(ty.lanes);
        if self.constant_lanes > limits::MAX_CONSTANT_LANES {
            let limit = limits::MAX_CONSTANT_LANES;
            let end = Span { start: self.taken_to, end: self.taken_to };
            return fail(end, format!("the module's vector constants pass the limit of {limit} lanes in all"));
        }
        Ok(())
    }

    fn splat(&mut self, ty: Type, start: u32) -> Parsed<Option<Constant>> {
        self.expect("(")?;
        let lane = self.typed_constant()?;
        self.expect(")")?;
        let fixed = self.fixed(ty);
        if !fixed.is_vector() || lane.ty != fixed.lane_type() {
            return Ok(None);
        }
        if fixed != ty {
            return Ok(Some(Constant { ty, kind: ConstantKind::Text(self.text_since(start).into()) }));
        }
        let constant = match lane.lanes() {
            Some(lanes) => self.filled(ty, lanes[0])?,
            None => {
                // Each lane is printed in full, so a long one counts as several.
                let lanes = self.text_since(start).len().div_ceil(32);
                (0..lanes).try_for_each(|_| self.count_lanes(ty))?;
                Some(Constant { ty, kind: ConstantKind::Members(vec![lane; ty.lanes as usize].into()) })
            }
        };
        if let Some(constant) = &constant {
            self.site(start, || Site::Literal(constant.clone()));
        }
        Ok(constant)
    }

    fn aggregate(&mut self, ty: Type, open: &str) -> Parsed<Option<Constant>> {
        let is_packed = open == "<" && self.eat("{");
        let (count, close) = match (open, self.module.layout.resolve(ty).as_compound()) {
            ("<", None) if ty.is_vector() && !is_packed => (ty.lanes.into(), ">"),
            ("[", Some(Compound::Array(length, _))) => (*length, "]"),
            ("<", Some(Compound::Struct { fields, packed: true })) if is_packed => (fields.len() as u64, "}"),
            ("{", Some(Compound::Struct { fields, packed: false })) => (fields.len() as u64, "}"),
            _ => return Ok(None),
        };
        let (start, mut index) = (self.here(), 0);
        let members = self.list(close, |parser| {
            let (span, member) = (parser.token.span, parser.typed_constant()?);
            index += 1;
            match parser.module.layout.member_type(ty, index - 1) {
                Some(wanted) if wanted != member.ty => {
                    fail(span, format!("expected `{wanted}`, found `{}`", member.ty))
                }
                _ => Ok(member),
            }
        })?;
        if is_packed {
            self.expect(">")?;
        }
        if index != count {
            return fail(self.since(start), format!("`{ty}` has {count} members, but this constant has {index}"));
        }
        self.count_lanes(ty)?;
        let lanes = || members.iter().map(|member| member.lanes().map(|lanes| lanes[0])).collect::<Option<_>>();
        let kind = match ty.is_numeric().then(lanes).flatten() {
            Some(lanes) => ConstantKind::Lanes(lanes),
            // The printer cannot tell from a type's name that it is packed.
            None if is_packed && self.body.is_open && self.module.layout.resolve(ty) != ty => {
                ConstantKind::Text(format!("<{{ {}", self.text_since(start)).into())
            }
            None => ConstantKind::Members(members.into()),
        };
        Ok(Some(Constant { ty, kind }))
    }

    /// What follows the keyword of an address that stays text.
    fn address(&mut self, keyword: &str) -> Parsed<()> {
        match keyword {
            "asm" => {
                while self.token.kind == Kind::Word {
                    self.take();
                }
                self.string().and_then(|_| self.expect(",")).and_then(|()| self.string()).map(drop)
            }
            "blockaddress" => {
                self.expect("(")?;
                let function = self.global_name()?;
                self.expect(",")?;
                let block = self.expect_kind(Kind::Local, "a block")?;
                self.references.push((block.span, Reference::Block(function, super::body::Symbol::of(block)?)));
                self.expect(")")
            }
            "ptrauth" => self.expect("(").and_then(|()| self.list(")", Self::typed_constant)).map(drop),
            _ => self.global_name().map(drop),
        }
    }

    /// A reference to a global that comes without a type.
    pub(super) fn global_name(&mut self) -> Parsed<super::Name> {
        if self.token.kind != Kind::Global {
            return self.expected("the name of a global");
        }
        let (span, name) = (self.token.span, self.take_name());
        self.references.push((span, Reference::Global(name, None)));
        Ok(name)
    }

    pub(super) fn expression(&mut self) -> Parsed<Constant> {
        let keyword = self.take();
        let form = keywords::form(keyword.text);
        if form == Some(Form::Cast) {
            self.site(keyword.span.start, || Site::Cast);
        }
        let flags = self.flags(keyword.text)?;
        let mut has_range = self.in_range()?;
        let mut opcode = match form {
            Some(Form::Compare) => self.comparison(keyword.text)?,
            Some(Form::IntBinary | Form::FloatBinary | Form::Cast | Form::Operands(_)) => Opcode::simple(keyword.text),
            _ if keyword.text == "getelementptr" => Opcode::Gep(Type::VOID),
            _ if keyword.text == "extractvalue" => Opcode::ExtractValue(Vec::new()),
            _ if keyword.text == "insertvalue" => Opcode::InsertValue(Vec::new()),
            _ => return fail(keyword.span, format!("expected a value, found `{}`", keyword.text)),
        };
        self.expect("(")?;
        if let Opcode::Gep(source) = &mut opcode {
            *source = self.ty()?;
            self.expect(",")?;
        }
        let (mut operands, mut target) = (Vec::new(), None);
        self.list(")", |parser| {
            has_range |= parser.in_range()?;
            match &mut opcode {
                Opcode::ExtractValue(path) | Opcode::InsertValue(path) if parser.at_number() => {
                    path.push(parser.number("an index")?);
                }
                _ => operands.push(parser.typed_constant()?),
            }
            if form == Some(Form::Cast) {
                target = Some(parser.expect("to").and_then(|()| parser.value_type())?);
            }
            Ok(())
        })?;
        let typed: Vec<_> = operands.iter().map(|operand| (operand.ty, Some(operand))).collect();
        let ty = self.result_type(&opcode, &typed, target).or_else(|message| fail(keyword.span, message))?;
        let is_scalable = typed.iter().any(|&(ty, _)| self.fixed(ty) != ty);
        let kind = match has_range || is_scalable {
            true => ConstantKind::Text(self.text_since(keyword.span.start).into()),
            false => ConstantKind::Expression(Expression { opcode, flags, operands }.into()),
        };
        Ok(Constant { ty, kind })
    }

    fn in_range(&mut self) -> Parsed<bool> {
        let start = self.here();
        let is_present = self.eat("inrange");
        if is_present {
            self.skip_parentheses()?;
            self.site(start, || Site::InRange);
        }
        Ok(is_present)
    }

    pub(super) fn comparison(&mut self, keyword: &str) -> Parsed<Opcode> {
        if !keywords::predicates(keyword).contains(&self.token.text) {
            return self.expected(&format!("a predicate of `{keyword}`"));
        }
        Ok(Opcode::simple(&[keyword, self.take().text].join(".")))
    }

    /// [`typing::result_type`], extended to scalable vectors.
    pub(super) fn result_type(
        &mut self,
        opcode: &Opcode,
        operands: &[typing::Operand],
        target: Option<Type>,
    ) -> Result<Type, String> {
        let is_scalable = |ty: Type| self.fixed(ty) != ty;
        if matches!(opcode, Opcode::InsertValue(_))
            || !operands.iter().map(|&(ty, _)| ty).chain(target).any(is_scalable)
        {
            return typing::result_type(&self.module.layout, opcode, operands, target);
        }
        let fixed: Vec<_> = operands.iter().map(|&(ty, constant)| (self.fixed(ty), constant)).collect();
        let ty = typing::result_type(&self.module.layout, opcode, &fixed, target.map(|ty| self.fixed(ty)))?;
        Ok(target.unwrap_or_else(|| if ty.is_vector() { self.make_scalable(ty) } else { ty }))
    }
}
