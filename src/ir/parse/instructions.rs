//! The instructions that have an [`Opcode`] of their own.

use super::body::Hole;
use super::types::starts_type;
use super::{Constant, Kind, Parsed, Parser, Site, Token, Type, fail};
use crate::ir::keywords::{self, Form};
use crate::ir::{Call, Compound, ConstantKind, Element, Inst, Opcode, Value};
use smallvec::SmallVec;

impl Parser<'_> {
    /// From the keyword up to the metadata.
    pub(super) fn instruction(&mut self, is_named: bool) -> Parsed<Inst> {
        self.body.holes.clear();
        (self.body.is_opaque, self.body.is_guess) = (false, false);
        if self.token.text.starts_with("#dbg_") {
            return self.debug_record();
        }
        let keyword = self.expect_kind(Kind::Word, "an instruction")?;
        let start = keyword.span.start;
        let inst = match (keywords::form(keyword.text), keyword.text) {
            (None | Some(Form::Opaque), _) => return self.opaque_instruction(keyword, is_named),
            (_, "load" | "store") if self.at("atomic") => return self.opaque_instruction(keyword, is_named),
            (_, "call") => self.call(None)?,
            (_, "tail" | "musttail" | "notail") => self.expect("call").and_then(|()| self.call(Some(keyword.text)))?,
            (Some(form), _) => {
                if form == Form::Cast {
                    self.site(start, || Site::Cast);
                }
                let mut flags = self.flags(keyword.text)?;
                while self.at_unknown_flag(keyword.text) {
                    self.take();
                    self.body.is_opaque = true;
                    flags |= self.flags(keyword.text)?;
                }
                Inst { flags, ..self.after_flags(keyword, form)? }
            }
        };
        if inst.callee().is_some_and(|name| name.starts_with("llvm.dbg.")) {
            return Ok(self.debug_since(start));
        }
        if self.body.is_opaque || self.fixed(inst.ty) != inst.ty {
            // Phis and terminators keep their opcodes, since control flow must stay visible.
            if inst.opcode != Opcode::Phi && !inst.is_terminator() {
                return Ok(self.opaque_since(start, inst.ty, false));
            }
        }
        Ok(inst)
    }

    fn after_flags(&mut self, keyword: Token, form: Form) -> Parsed<Inst> {
        match keyword.text {
            "load" => {
                let ty = self.value_type()?;
                let (_, address) = self.next_operand()?;
                Ok(Inst::new(Opcode::Load { align: self.optional_alignment()? }, ty, vec![address]))
            }
            "store" => {
                let operands = vec![self.operand()?.1, self.next_operand()?.1];
                Ok(Inst::new(Opcode::Store { align: self.optional_alignment()? }, Type::VOID, operands))
            }
            "alloca" => self.alloca(),
            "phi" => self.phi(),
            "br" => self.branch(),
            "switch" => self.switch(),
            "ret" if self.at("void") && self.second().text != "(" => {
                self.take();
                Ok(Inst::new(Opcode::Ret, Type::VOID, Vec::new()))
            }
            "ret" => Ok(Inst::new(Opcode::Ret, Type::VOID, vec![self.operand()?.1])),
            "unreachable" => Ok(Inst::new(Opcode::Unreachable, Type::VOID, Vec::new())),
            _ => self.computation(keyword, form),
        }
    }

    /// An instruction whose type follows from its operands.
    fn computation(&mut self, keyword: Token, form: Form) -> Parsed<Inst> {
        let mut opcode = match keyword.text {
            "icmp" | "fcmp" => self.comparison(keyword.text)?,
            "getelementptr" => Opcode::Gep(self.value_type().and_then(|source| self.expect(",").map(|()| source))?),
            "extractvalue" => Opcode::ExtractValue(Vec::new()),
            "insertvalue" => Opcode::InsertValue(Vec::new()),
            _ => Opcode::simple(keyword.text),
        };
        let (mut operands, mut target) = (SmallVec::<[_; 3]>::new(), None);
        operands.push(self.operand()?);
        match (form, &opcode) {
            (Form::Cast, _) => target = Some(self.expect("to").and_then(|()| self.value_type())?),
            (Form::IntBinary | Form::FloatBinary | Form::Compare, _) => {
                let ty = operands[0].0;
                operands.push((ty, self.expect(",").and_then(|()| self.value(ty))?));
            }
            (Form::Operands(count), _) => {
                for _ in 1..count {
                    operands.push(self.next_operand()?);
                }
            }
            (_, Opcode::InsertValue(_)) => operands.push(self.next_operand()?),
            _ => {}
        }
        while form == Form::Special && self.eat_operand_comma() {
            match &mut opcode {
                Opcode::ExtractValue(path) | Opcode::InsertValue(path) => path.push(self.number("an index")?),
                _ => operands.push(self.operand()?),
            }
        }
        let typed: SmallVec<[_; 3]> = operands.iter().map(|(ty, value)| (*ty, value.as_constant())).collect();
        let ty = self.result_type(&opcode, &typed, target).or_else(|message| fail(keyword.span, message))?;
        drop(typed);
        Ok(Inst::new(opcode, ty, operands.into_iter().map(|(_, value)| value).collect()))
    }

    fn next_operand(&mut self) -> Parsed<(Type, Value)> {
        self.expect(",")?;
        self.operand()
    }

    fn optional_alignment(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect("align")?;
        self.alignment().map(Some)
    }

    fn alloca(&mut self) -> Parsed<Inst> {
        let allocated = self.value_type()?;
        let (mut operands, mut align, mut space) = (Vec::new(), None, 0);
        while self.eat_operand_comma() {
            if self.eat("align") {
                align = Some(self.alignment()?);
            } else if self.at("addrspace") {
                space = self.address_space()?;
            } else {
                operands.push(self.operand()?.1);
            }
        }
        Ok(Inst::new(Opcode::Alloca { allocated, align }, self.pointer_to(allocated, space), operands))
    }

    fn phi(&mut self) -> Parsed<Inst> {
        let mut phi = Inst::new(Opcode::Phi, self.value_type()?, Vec::new());
        while if phi.blocks.is_empty() { self.at("[") } else { self.eat_operand_comma() } {
            self.expect("[")?;
            phi.operands.push(self.value(phi.ty)?);
            self.expect(",")?;
            phi.blocks.push(self.block_name()?);
            self.expect("]")?;
        }
        Ok(phi)
    }

    fn branch(&mut self) -> Parsed<Inst> {
        let mut branch = Inst::new(Opcode::Br, Type::VOID, Vec::new());
        if !self.at("label") {
            branch.operands.push(self.operand()?.1);
            self.expect(",")?;
            branch.blocks.push(self.label()?);
            self.expect(",")?;
        }
        branch.blocks.push(self.label()?);
        Ok(branch)
    }

    fn switch(&mut self) -> Parsed<Inst> {
        let mut switch = Inst::new(Opcode::Switch, Type::VOID, vec![self.operand()?.1]);
        self.expect(",")?;
        switch.blocks.push(self.label()?);
        self.expect("[")?;
        while !self.eat("]") {
            switch.operands.push(Value::Constant(self.typed_constant()?));
            self.expect(",")?;
            switch.blocks.push(self.label()?);
        }
        Ok(switch)
    }

    /// What follows `call`, `invoke` or `callbr`, up to any successors.
    pub(super) fn call(&mut self, tail: Option<&str>) -> Parsed<Inst> {
        let flags = self.flags("call")?;
        let start = self.here();
        self.attributes(|parser| starts_type(parser.token) || parser.second().kind == Kind::Global)?;
        let mut call =
            Call { tail: tail.map(Into::into), prefix: self.text_since(start).to_owned(), ..Call::default() };
        let mut ty = self.ty()?;
        if let Some(Compound::Function { result, .. }) = ty.as_compound() {
            (call.signature, ty) = (Some(ty), *result);
        }
        let callee = self.callee()?;
        let (start, mut operands, mut arguments, mut forwards) = (self.here(), Vec::new(), Vec::new(), false);
        let mut argument = |parser: &mut Self| {
            let start = parser.here();
            let (attributes, value) = parser.argument()?;
            call.arguments.push(attributes);
            operands.push(value);
            arguments.push(parser.since(start));
            Ok(())
        };
        self.expect("(")?;
        self.list(")", |parser| parser.unless_ellipsis(&mut forwards, &mut argument))?;
        self.body.is_opaque |= forwards;
        if let Some(&ConstantKind::Global(name)) = callee.as_constant().map(|callee| &callee.kind)
            && name.starts_with("llvm.")
        {
            self.site(start, || Site::Intrinsic { name, arguments, is_call: true });
        }
        let start = self.here();
        self.attributes(|parser| {
            let word = parser.token;
            word.kind == Kind::Word && (word.starts_line || word.text == "to" || keywords::form(word.text).is_some())
        })?;
        call.suffix = self.text_since(start).to_owned();
        if self.eat("[") {
            call.bundles = self.list("]", |parser| {
                let tag = parser.string()?;
                parser.expect("(")?;
                let values = parser.list(")", |parser| parser.argument().map(|(_, value)| operands.push(value)))?;
                Ok((tag.into(), values.len() as u32))
            })?;
        }
        operands.push(callee);
        Ok(Inst { flags, ..Inst::new(Opcode::Call(Box::new(call)), ty, operands) })
    }

    /// A callee has no type in the text. A direct one gets `ptr`, as in [`Inst::call`].
    fn callee(&mut self) -> Parsed<Value> {
        let start = self.here();
        let callee = match self.token.kind {
            Kind::Local => return self.local(None),
            Kind::Global => Constant { ty: Type::PTR, kind: ConstantKind::Global(self.global_name()?) },
            _ if keywords::form(self.token.text).is_some() => self.expression()?,
            _ => self.constant(Type::PTR)?,
        };
        self.body.holes.push((self.since(start), Hole::Value(Value::Constant(callee.clone()))));
        Ok(Value::Constant(callee))
    }

    fn argument(&mut self) -> Parsed<(Vec<String>, Value)> {
        let ty = self.value_type()?;
        if !matches!(ty.element, Element::Other(name) if name == "metadata") {
            let attributes = self.attributes(|parser| parser.at_constant() || starts_type(parser.token))?;
            return Ok((attributes.into_iter().map(str::to_owned).collect(), self.value(ty)?));
        }
        let (start, holes) = (self.here(), self.body.holes.len());
        self.metadata()?;
        self.body.is_opaque |= self.body.holes[holes..].iter().any(|(_, hole)| !hole.is_constant());
        Ok((Vec::new(), Value::Constant(Constant { ty, kind: ConstantKind::Text(self.text_since(start).into()) })))
    }
}
