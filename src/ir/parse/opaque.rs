//! Instructions that stay text, with holes for their values and blocks.
//!
//! One scanner reads them all, the known and the yet to be invented: an instruction is a run of keywords, types,
//! operands and labels that ends where the next one starts.

use super::body::Hole;
use super::types::starts_type;
use super::{Kind, Parsed, Parser, Site, Token, Type, fail};
use crate::ir::{Compound, Element, Inst, Opcode, Piece, Template, Value, keywords, names};

impl Hole {
    pub(super) fn is_constant(&self) -> bool {
        matches!(self, Hole::Value(Value::Constant(_)))
    }
}

/// The known word that `word` is one slip of the finger away from.
fn likely_meant(word: &str, mut known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    known.find(|known| known.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(word, known) == 1)
}

/// Whether a later LLVM might make a word an instruction or a flag. One that has a meaning already is a slip.
fn may_be_new_keyword(word: &str) -> bool {
    let is_taken = matches!(word, "to" | "x" | "align" | "define" | "declare" | "atomic" | "null" | "undef" | "poison")
        || keywords::form(word).is_some()
        || keywords::flag(word).is_some();
    !is_taken && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

impl Parser<'_> {
    /// Whether a word that we do not know stands where a flag can, such as `inalloca`.
    pub(super) fn at_unknown_flag(&self, keyword: &str) -> bool {
        let word = self.token;
        if word.kind != Kind::Word || starts_type(word) || word.starts_line || !may_be_new_keyword(word.text) {
            return false;
        }
        let next = self.second();
        let is_followed = match keyword {
            "icmp" | "fcmp" => keywords::predicates(keyword).contains(&next.text),
            "phi" | "br" | "switch" | "ret" | "unreachable" => false,
            _ => starts_type(next) && !self.body.defines(next) || keywords::flag(next.text).is_some(),
        };
        is_followed && likely_meant(word.text, keywords::FLAGS.iter().map(|&(name, _)| name)).is_none()
    }

    pub(super) fn opaque_instruction(&mut self, keyword: Token, is_named: bool) -> Parsed<Inst> {
        let is_known = keywords::form(keyword.text).is_some();
        let unknown = |hint: &str| fail(keyword.span, format!("`{:.40}` is not an instruction{hint}", keyword.text));
        if !is_known {
            if matches!(keyword.text, "define" | "declare" | "attributes") {
                return unknown("; the function above has no closing `}`");
            } else if let Some(meant) = likely_meant(keyword.text, keywords::INSTRUCTIONS.iter().copied()) {
                return unknown(&format!("; did you mean `{meant}`?"));
            } else if !may_be_new_keyword(keyword.text) || starts_type(keyword) {
                return unknown("");
            }
        }
        let mut types = Vec::new();
        match keyword.text {
            "invoke" | "callbr" => types.push(self.call(None)?.ty),
            // Its operation is spelled like an instruction.
            "atomicrmw" => {
                while self.token.kind == Kind::Word && !starts_type(self.token) {
                    self.take();
                }
            }
            _ => {}
        }
        let target = self.scan_operands(&mut types)?;
        let has_blocks = self.body.holes.iter().any(|(_, hole)| matches!(hole, Hole::Block(_)));
        let ty = match keyword.text {
            "invoke" | "callbr" | "landingpad" | "load" => types.first().copied(),
            "atomicrmw" | "va_arg" => types.get(1).copied(),
            "cmpxchg" => {
                types.get(1).map(|&ty| Type::compound(Compound::Struct { fields: vec![ty, Type::I1], packed: false }))
            }
            "catchswitch" | "catchpad" | "cleanuppad" => Some(Type::scalar(Element::Other("token".into()))),
            _ if is_known => Some(Type::VOID),
            _ if types.is_empty() && !has_blocks => return unknown(""),
            _ if is_named => target.or(types.first().copied()),
            _ => Some(Type::VOID),
        };
        let Some(ty) = ty else { return self.expected("an operand") };
        self.body.is_guess = !is_known;
        let is_terminator = has_blocks || matches!(keyword.text, "resume" | "indirectbr" | "cleanupret");
        Ok(self.opaque_since(keyword.span.start, ty, is_terminator))
    }

    /// Reads to the end of the instruction and collects the types in it. Gives the one after `to`, if there is one.
    fn scan_operands(&mut self, types: &mut Vec<Type>) -> Parsed<Option<Type>> {
        let (mut depth, mut target, mut last) = (0u32, None, "");
        while depth > 0 || matches!(last, "," | "to") || !self.at_instruction_end() {
            let token = self.token;
            let is_value = token.kind == Kind::Local
                && !self.named_types.contains_key(&names::canonical(&token.text[1..]).as_ref().into());
            // A bracket opens an array type only if a length follows.
            let is_list = token.text == "[" && self.second().text.parse::<u64>().is_err();
            if self.at("label") {
                self.label()?;
            } else if is_value {
                self.local(None)?;
            } else if starts_type(token) && !is_list {
                let ty = self.ty()?;
                types.push(ty);
                target = if last == "to" { Some(ty) } else { target };
                let is_next_line = self.token.starts_line && self.at_instruction_end();
                let is_operand = self.at_constant() || self.token.kind == Kind::Local && self.second().text != "=";
                if is_operand && !is_next_line && ty != Type::VOID && last != "to" {
                    self.value(ty)?;
                }
            } else {
                match (token.kind, token.text) {
                    (Kind::End | Kind::Unclosed | Kind::Label, _) | (_, "}") => return self.expected("an operand"),
                    (_, "(" | "[") => depth += 1,
                    (_, ")" | "]") if depth == 0 => return self.expected("an operand"),
                    (_, ")" | "]") => depth -= 1,
                    _ => {}
                }
                self.take();
            }
            last = token.text;
        }
        Ok(target)
    }

    fn at_instruction_end(&self) -> bool {
        match (self.token.kind, self.token.text) {
            (Kind::End | Kind::Label, _) | (_, "}") => true,
            (_, "to" | "unwind" | "catch" | "filter" | "cleanup" | "[") => false,
            (_, ",") => self.second().kind == Kind::Metadata,
            (Kind::Local, _) => self.second().text == "=",
            (_, word) => self.token.starts_line || keywords::form(word).is_some() || word.starts_with("#dbg_"),
        }
    }

    pub(super) fn debug_record(&mut self) -> Parsed<Inst> {
        let start = self.take().span.start;
        self.expect("(")?;
        let arguments = self.list(")", |parser| {
            let start = parser.here();
            parser.metadata().map(|()| parser.since(start))
        })?;
        self.site(start, || Site::DebugRecord { arguments });
        Ok(self.debug_since(start))
    }

    pub(super) fn debug_since(&mut self, start: u32) -> Inst {
        self.body.holes.retain(|(_, hole)| !hole.is_constant());
        self.template_since(start, Type::VOID, Opcode::Debug)
    }

    pub(super) fn opaque_since(&mut self, start: u32, ty: Type, is_terminator: bool) -> Inst {
        self.template_since(start, ty, |template| Opcode::Other { template, is_terminator })
    }

    fn template_since(&mut self, mut start: u32, ty: Type, opcode: impl FnOnce(Template) -> Opcode) -> Inst {
        let (mut pieces, mut operands, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for (span, hole) in self.body.holes.drain(..) {
            pieces.push(Piece::Text(self.text[start as usize..span.start as usize].to_owned()));
            match hole {
                Hole::Value(value) => {
                    pieces.push(Piece::Operand(operands.len() as u32));
                    operands.push(value);
                }
                Hole::Block(block) => {
                    pieces.push(Piece::Block(blocks.len() as u32));
                    blocks.push(block);
                }
            }
            start = span.end;
        }
        pieces.push(Piece::Text(self.text_since(start).to_owned()));
        Inst { blocks, ..Inst::new(opcode(Template(pieces)), ty, operands) }
    }
}
