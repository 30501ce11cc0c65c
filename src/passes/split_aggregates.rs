//! A phi of a struct becomes a phi for each member, so that a counter or a sum inside it can be seen.
//!
//! The members are extracted before each edge and inserted again after the phis, which leaves every value as it was.
//! An extraction from a chain of insertions is then replaced by what was inserted.

use super::edit::{Replacements, remove_unused};
use crate::cost::Model;
use crate::ir::{
    BlockId, Cfg, Compound, Constant, ConstantKind, Function, Inst, InstId, Layout, Module, Opcode, Type, Value,
};

/// A larger aggregate stays whole.
const MAX_MEMBERS: usize = 256;

/// The path to a member that is no aggregate, and its type.
type Leaf = (Vec<u32>, Type);

pub(super) fn split_aggregates(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    let mut function = None;
    let mut replacements = Replacements::default();
    for block in input.block_ids() {
        for (id, phi) in input.insts_of(block).filter(|(_, inst)| inst.opcode == Opcode::Phi) {
            // The result of an `invoke` cannot be taken apart before its edge.
            let has_plain_edges =
                phi.blocks.iter().all(|&from| matches!(input.terminator(from).opcode, Opcode::Br | Opcode::Switch));
            let is_pad = input.insts_of(block).any(|(_, inst)| matches!(inst.opcode, Opcode::Other { .. }));
            if phi.ty.as_compound().is_some()
                && has_plain_edges
                && !is_pad
                && let Some(leaves) = leaves_of(&module.layout, phi.ty)
            {
                let function = function.get_or_insert_with(|| Function { original: None, ..input.clone() });
                replacements.insert(id, split_phi(function, block, phi, &leaves));
            }
        }
    }
    let mut function = function?;
    replacements.apply(&mut function);
    forward_members(&mut function);
    let moves_member =
        |inst: &Inst| matches!(inst.opcode, Opcode::InsertValue(_) | Opcode::ExtractValue(_) | Opcode::Phi);
    let is_removable: Vec<bool> = function.insts.iter().map(moves_member).collect();
    remove_unused(&mut function, |id| is_removable[id.index()]);
    Some(function)
}

fn leaves_of(layout: &Layout, ty: Type) -> Option<Vec<Leaf>> {
    let count = match layout.resolve(ty).as_compound() {
        None => return Some(vec![(Vec::new(), ty)]),
        Some(Compound::Struct { fields, .. }) => fields.len() as u64,
        Some(Compound::Array(length, _)) => *length,
        Some(_) => return None,
    };
    let mut leaves = Vec::new();
    for index in 0..count {
        let inner = leaves_of(layout, layout.member_type(ty, index)?).filter(|inner| !inner.is_empty())?;
        leaves.extend(inner.into_iter().map(|(path, leaf)| ([&[index as u32], &path[..]].concat(), leaf)));
        if leaves.len().max(index as usize) > MAX_MEMBERS {
            return None;
        }
    }
    Some(leaves)
}

/// Adds the phis of the members, and returns the aggregate that they make.
fn split_phi(function: &mut Function, block: BlockId, phi: &Inst, leaves: &[Leaf]) -> Value {
    let mut whole = Value::Constant(Constant::poison(phi.ty));
    let mut insertions = Vec::new();
    for (path, ty) in leaves {
        let mut operands: Vec<Value> = Vec::new();
        for (value, &from) in phi.operands.iter().zip(&phi.blocks) {
            // Two edges from one block must bring the same value.
            if let Some(earlier) = phi.blocks[..operands.len()].iter().position(|&known| known == from) {
                operands.push(operands[earlier].clone());
                continue;
            }
            let extract = Inst::new(Opcode::ExtractValue(path.clone()), *ty, vec![value.clone()]);
            let extract = function.add_inst(Inst { span: phi.span, ..extract });
            let insts = &mut function.blocks[from.index()].insts;
            insts.insert(insts.len() - 1, extract);
            operands.push(Value::Inst(extract));
        }
        let member = function.add_inst(Inst { ty: *ty, operands, flags: Default::default(), ..phi.clone() });
        function.blocks[block.index()].insts.insert(0, member);
        let insert = Inst::new(Opcode::InsertValue(path.clone()), phi.ty, vec![whole, Value::Inst(member)]);
        let insert = function.add_inst(Inst { span: phi.span, ..insert });
        insertions.push(insert);
        whole = Value::Inst(insert);
    }
    let phis = function.insts_of(block).take_while(|(_, inst)| inst.opcode == Opcode::Phi).count();
    function.blocks[block.index()].insts.splice(phis..phis, insertions);
    whole
}

fn forward_members(function: &mut Function) {
    let mut replacements = Replacements::default();
    for block in Cfg::new(function).order {
        for (id, _) in function.insts_of(block) {
            if let Some(member) = inserted_member(function, id, &replacements) {
                replacements.insert(id, member);
            }
        }
    }
    replacements.apply(function);
}

/// What an `extractvalue` gives, if that was inserted or is part of a constant.
fn inserted_member(function: &Function, extract: InstId, replacements: &Replacements) -> Option<Value> {
    let Opcode::ExtractValue(path) = &function[extract].opcode else { return None };
    let mut whole = replacements.resolve(&function[extract].operands[0]);
    for _ in 0..4 * MAX_MEMBERS {
        if let Value::Constant(constant) = &whole {
            return constant_member(constant, path, function[extract].ty).map(Value::Constant);
        }
        let insert = &function[whole.as_inst()?];
        let Opcode::InsertValue(written) = &insert.opcode else { return None };
        if written == path {
            return Some(insert.operands[1].clone());
        }
        if written.starts_with(path) || path.starts_with(written) {
            return None;
        }
        whole = replacements.resolve(&insert.operands[0]);
    }
    None
}

fn constant_member(constant: &Constant, path: &[u32], ty: Type) -> Option<Constant> {
    let Some((&index, rest)) = path.split_first() else { return Some(constant.clone()) };
    match &constant.kind {
        ConstantKind::Members(members) => constant_member(members.get(index as usize)?, rest, ty),
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Some(Constant::zero(ty)),
        _ => None,
    }
}
