//! Joint-matrix element calls by value.
//!
//! Each call keeps its name and changes its signature. The load or store that takes the place of the pointer is then
//! forwarded like any other, after which the stack slot is dead.

use crate::cost::Model;
use crate::ir::{Constant, Element, Flags, Function, Inst, Module, Opcode, Param, Shared, Type, Value};
use crate::ops::ElementCall;

pub fn pass_elements_by_value(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    let site = |inst: &Inst| {
        let is_declared = module.function(inst.callee()?)?.is_declaration();
        ElementCall::of(&module.layout, inst).filter(|_| is_declared)
    };
    input.placed_insts().find_map(|(_, inst)| site(inst))?;
    let mut function = Function { original: None, ..input.clone() };
    for block in input.block_ids() {
        function.blocks[block.index()].insts.clear();
        for (id, inst) in input.insts_of(block) {
            let Some(site) = site(inst) else {
                function.blocks[block.index()].insts.push(id);
                continue;
            };
            let located = |made: Inst| {
                let metadata = inst.attachment("dbg").map(|location| ("dbg".into(), location));
                Inst { span: inst.span, metadata: metadata.into_iter().collect(), ..made }
            };
            let pointer = inst.operands[site.pointer].clone();
            let field = field_of(&site, input.type_of(&pointer), pointer);
            let field = Value::Inst(function.append(block, located(field)));
            let mut call = inst.clone();
            let Opcode::Call(details) = &mut call.opcode else { continue };
            details.signature = None;
            if site.is_result {
                details.arguments.remove(site.pointer);
                call.operands.remove(site.pointer);
                (call.ty, call.name) = (site.element, Some("element".into()));
            } else {
                details.arguments[site.pointer].clear();
                let load = Inst::new(Opcode::Load { align: Some(2) }, site.element, vec![field.clone()]);
                call.operands[site.pointer] = Value::Inst(function.append(block, located(load)));
            }
            function[id] = call;
            function.blocks[block.index()].insts.push(id);
            if site.is_result {
                let store = Inst::new(Opcode::Store { align: Some(2) }, Type::VOID, vec![Value::Inst(id), field]);
                function.append(block, located(store));
            }
        }
    }
    Some(function)
}

fn field_of(site: &ElementCall, ty: Type, pointer: Value) -> Inst {
    let ty = match ty.element {
        Element::Ptr { space, pointee: Some(_) } => {
            Type::scalar(Element::Ptr { space, pointee: Some(Shared::new(site.element)) })
        }
        _ => ty,
    };
    let zero = Value::Constant(Constant::zero(Type::I32));
    Inst { flags: Flags::INBOUNDS, ..Inst::new(Opcode::Gep(site.wrapper), ty, vec![pointer, zero.clone(), zero]) }
}

/// Gives each declaration the signature that the calls in `input` now have.
pub fn redeclare_element_calls(module: &mut Module, input: &Function) {
    for (_, inst) in input.placed_insts() {
        let Some(site) = ElementCall::of(&module.layout, inst) else { continue };
        let is_due = |callee: &&mut Function| {
            Some(callee.name) == inst.callee()
                && callee.is_declaration()
                && callee.original.is_some()
                && site.pointer < callee.params.len()
        };
        let Some(callee) = module.functions.iter_mut().find(is_due) else { continue };
        callee.original = None;
        if site.is_result {
            callee.params.remove(site.pointer);
            callee.result = site.element;
        } else {
            callee.params[site.pointer] = Param { ty: site.element, attributes: Vec::new(), name: None };
        }
    }
}
