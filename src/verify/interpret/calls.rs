//! Decodes calls: of the module's own functions, of operations, of intrinsics with effects, and of the unknown.

use super::decode::{Decoded, Decoder, position_or_push};
use super::program::{Action, Leaf, Outside, Reach, Slot};
use crate::ir::{Call, Constant, ConstantKind, Element, Inst, InstId, Name, Opcode, Type, Value};
use crate::ops::{Effects, ElementCall, Hint, LookUp, Op};

/// How far below an assumption to look for the pointer that it is about.
const ASSUMPTION_DEPTH: u32 = 4;

impl Decoder<'_> {
    pub fn call(&mut self, id: InstId, inst: &Inst, call: &Call, to: Slot) -> Decoded {
        let name = inst.callee().ok_or("the call is indirect")?;
        let intrinsic = name.as_str().strip_prefix("llvm.").unwrap_or_default();
        match Hint::of(inst) {
            Some(Hint::Lifetime | Hint::Nothing) => return Ok(()),
            Some(Hint::ScopeDeclaration) => {
                self.push(Action::RenewScopes, to);
                return Ok(());
            }
            Some(Hint::Assumption) | None => {}
        }
        let arguments = inst.arguments();
        let slots = arguments.iter().map(|argument| self.slot(argument)).collect::<Decoded<Vec<_>>>()?;
        let stem = intrinsic.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name.as_str());
        let action = match (stem, &slots[..]) {
            _ if self.module.function(name).is_some_and(|callee| !callee.is_declaration()) => {
                return self.enter(name, inst, call, slots, to);
            }
            ("memcpy" | "memmove" | "memset", &[target, source, length, ..]) => {
                if to.len > 0 {
                    self.push(Action::Copy(target), to);
                }
                match stem {
                    "memset" => Action::FillBytes { to: target, byte: source, length },
                    _ => Action::CopyBytes { to: target, from: source, length, may_overlap: stem == "memmove" },
                }
            }
            ("assume", &[condition]) if !intrinsic.is_empty() => return self.assume(inst, call, condition),
            ("expect", &[value, ..]) if !intrinsic.is_empty() => Action::Copy(value),
            ("masked", [_, _, _, ..]) if !intrinsic.is_empty() => return self.masked(id, inst, intrinsic, &slots, to),
            (_, &[register]) if name == self.semantics.device.get_control => Action::GetControl(register),
            (_, &[register, value]) if name == self.semantics.device.set_control => Action::SetControl(register, value),
            (_, [_]) if intrinsic.starts_with("genx.vload") => return self.load(id, inst, Some(1), None, to),
            (_, [_, _]) if intrinsic.starts_with("genx.vstore") => return self.store(inst, Some(1), None),
            (_, [_, _, _, ..]) if Op::of(inst).is_some_and(Op::is_convergent) => {
                return self.wave(id, inst, &slots, to);
            }
            (_, &[addresses])
                if (addresses.len, to.len) == (8, 8)
                    && let Some(look_up) = Op::of(inst).and_then(LookUp::of) =>
            {
                Action::LookUp(look_up, addresses)
            }
            _ if let Some(site) = ElementCall::of(&self.module.layout, inst) => {
                return self.element_call(id, inst, name, site);
            }
            _ => return self.foreign(id, inst, call, name, to),
        };
        self.push(action, to);
        Ok(())
    }

    fn enter(&mut self, name: Name, inst: &Inst, call: &Call, mut slots: Vec<Slot>, to: Slot) -> Decoded {
        let callee = self.module.function(name).ok_or("the callee is missing")?;
        let types = inst.arguments().iter().map(|argument| self.function.type_of(argument));
        if callee.result != inst.ty || !types.eq(callee.params.iter().map(|param| param.ty)) {
            return Err(format!("the call does not fit the type of @{name}"));
        }
        if call.arguments.iter().flatten().any(|attribute| attribute.starts_with("byval")) {
            slots = self.copies_by_value(inst, call, slots)?;
        }
        let routine = position_or_push(self.callees, name);
        self.push(Action::Call(routine, slots), to);
        Ok(())
    }

    fn copies_by_value(&mut self, inst: &Inst, call: &Call, mut slots: Vec<Slot>) -> Decoded<Vec<Slot>> {
        for ((slot, attributes), argument) in slots.iter_mut().zip(&call.arguments).zip(inst.arguments()) {
            let Some(spelling) = attributes.iter().find_map(|attribute| attribute.strip_prefix("byval")) else {
                continue;
            };
            let named = spelling.strip_prefix("(%").and_then(|rest| rest.strip_suffix(')'));
            let ty = match self.function.type_of(argument).element {
                Element::Ptr { pointee: Some(pointee), .. } => Some(*pointee.get()),
                _ => named.map(|name| Type::compound(crate::ir::Compound::Named(name.into()))),
            };
            let size = ty
                .and_then(|ty| self.module.layout.size_of(ty))
                .ok_or("the size of a `byval` argument is not known")?;
            let (copy, length) =
                (self.temporary(Type::PTR), self.slot(&Value::Constant(Constant::splat(Type::I64, size)))?);
            self.push(Action::Alloca { size, count: None, align: 64 }, copy);
            self.push(Action::CopyBytes { to: copy, from: *slot, length, may_overlap: true }, Slot::default());
            *slot = copy;
        }
        Ok(slots)
    }

    fn assume(&mut self, inst: &Inst, call: &Call, condition: Slot) -> Decoded {
        let about =
            self.tested_pointer(&inst.operands[0], ASSUMPTION_DEPTH).map(|pointer| self.slot(&pointer)).transpose()?;
        self.push(Action::Assume { condition, about }, Slot::default());
        let mut rest = &inst.operands[1..];
        for &(tag, count) in &call.bundles {
            let operands;
            (operands, rest) = rest.split_at(count as usize);
            if let ("align", [pointer, align, offset @ ..]) = (tag.as_str(), operands) {
                let offset = offset.first().map(|offset| self.slot(offset)).transpose()?;
                let (pointer, align) = (self.slot(pointer)?, self.slot(align)?);
                self.push(Action::AssumeAligned { pointer, align, offset }, Slot::default());
            }
        }
        Ok(())
    }

    fn tested_pointer(&self, value: &Value, depth: u32) -> Option<Value> {
        if self.function.type_of(value).is_pointer() {
            return Some(value.clone());
        }
        let operands = match value {
            Value::Inst(id) if matches!(self.function[*id].opcode, Opcode::Simple(_)) => {
                self.function[*id].operands.clone()
            }
            Value::Constant(Constant { kind: ConstantKind::Expression(expression), .. }) => {
                expression.operands.iter().cloned().map(Value::Constant).collect()
            }
            _ => return None,
        };
        operands.iter().find_map(|operand| self.tested_pointer(operand, depth.checked_sub(1)?))
    }

    /// Up to LLVM 21 the alignment is an operand. Since then it is an attribute of the pointer.
    fn masked(&mut self, id: InstId, inst: &Inst, intrinsic: &str, slots: &[Slot], to: Slot) -> Decoded {
        let (arguments, last) = (inst.arguments(), slots.len() - 1);
        let stated = |at: usize| arguments[at].as_constant().and_then(Constant::as_splat).filter(|_| slots.len() == 4);
        let align = |at| Some(stated(at).unwrap_or(1) as u32);
        match intrinsic.split('.').nth(1) {
            Some("load" | "gather") => {
                self.push(Action::Copy(slots[last]), to);
                self.load(id, inst, align(1), Some(slots[last - 1]), to)
            }
            Some("store" | "scatter") => self.store(inst, align(2), Some(slots[last])),
            _ => Err(format!("the meaning of `llvm.{intrinsic}` is not known")),
        }
    }

    /// An operation, or else a function that is known only by its effects.
    fn foreign(&mut self, id: InstId, inst: &Inst, call: &Call, name: Name, to: Slot) -> Decoded {
        let op = Op::of(inst);
        let is_pure = match op {
            Some(op) => op.effects() != Effects::Ordered,
            None => {
                let texts = [Some(&call.suffix), self.module.function(name).map(|callee| &callee.suffix)];
                let says = |attribute| texts.iter().flatten().any(|text| self.module.has_attribute(text, attribute));
                says("memory(none)") || says("readnone")
            }
        };
        if op.is_some() && is_pure && self.value(inst, Some(id), to).is_ok() {
            return Ok(());
        }
        let mut operands = Vec::new();
        for argument in inst.arguments() {
            let slot = self.slot(argument)?;
            operands.extend(self.leaves(slot, self.function.type_of(argument))?.into_iter().map(|(_, leaf)| leaf));
        }
        let results: Vec<Leaf> = self.leaves(to, inst.ty)?.into_iter().map(|(_, leaf)| leaf).collect();
        let reach = match name.as_str().strip_prefix("llvm.") {
            None => Reach::Everything,
            Some(_) if name.contains("acquire") || name.contains("release") => Reach::Memory,
            Some(_) if operands.iter().any(|operand| operand.ty.is_pointer()) => Reach::Memory,
            Some(_) => Reach::Nothing,
        };
        let outside = Box::new(Outside { name, operands, results, role: self.uses.insts[id.index()], reach });
        self.push(if is_pure { Action::Opaque(outside) } else { Action::Event(outside) }, to);
        Ok(())
    }
}
