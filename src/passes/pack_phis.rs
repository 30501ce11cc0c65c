//! Scalar phis that stand for the lanes of one vector become a vector phi.
//!
//! A phi belongs to the skeleton, so this restates the function: lanes are inserted before each edge and extracted
//! after the phi. The rules on lane maps and packs then take those moves away where they can.

use crate::cost::Model;
use crate::ir::{BlockId, Constant, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn pack_phis(_: &Module, model: &Model, input: &Function) -> Option<Function> {
    if !model.lists("pack.phi") && !model.lists("pack.uniform.phi") {
        return None;
    }
    let groups = Some(phi_groups(model, input)).filter(|groups| !groups.is_empty())?;
    let mut function = Function { original: None, ..input.clone() };
    let index = |lane: usize| Value::Constant(Constant::splat(Type::I32, lane as u64));
    for (block, phis) in groups {
        let first = &input[phis[0]];
        let ty = first.ty.with_lanes(phis.len() as u32);
        let mut packed: FxHashMap<BlockId, Value> = FxHashMap::default();
        for &from in &first.blocks {
            let lanes = phis.iter().filter_map(|&phi| incoming(&input[phi], from));
            let vector = lanes.enumerate().fold(Value::Constant(Constant::undef(ty)), |vector, (lane, value)| {
                let insert = Inst::new(Opcode::simple("insertelement"), ty, vec![vector, value.clone(), index(lane)]);
                let id = function.add_inst(Inst { span: first.span, ..insert });
                let insts = &mut function.blocks[from.index()].insts;
                insts.insert(insts.len() - 1, id);
                Value::Inst(id)
            });
            packed.insert(from, vector);
        }
        let operands = first.blocks.iter().map(|from| packed[from].clone()).collect();
        let vector = function.add_inst(Inst { ty, operands, ..first.clone() });
        for (lane, &phi) in phis.iter().enumerate() {
            let extract = Inst::new(Opcode::simple("extractelement"), first.ty, vec![Value::Inst(vector), index(lane)]);
            function[phi] = Inst { name: input[phi].name, span: input[phi].span, ..extract };
        }
        let Function { blocks, insts, .. } = &mut function;
        blocks[block.index()].insts.insert(0, vector);
        blocks[block.index()].insts.sort_by_key(|id| insts[id.index()].opcode != Opcode::Phi);
    }
    Some(function)
}

fn incoming(phi: &Inst, from: BlockId) -> Option<&Value> {
    Some(&phi.operands[phi.blocks.iter().position(|&block| block == from)?])
}

/// Walks from each seed through groups of like instructions, and keeps the groups that are phis of one block.
fn phi_groups(model: &Model, function: &Function) -> Vec<(BlockId, Vec<InstId>)> {
    let blocks = function.block_ids().flat_map(|block| function.insts_of(block).map(move |(id, _)| (id, block)));
    let block_of: FxHashMap<InstId, BlockId> = blocks.collect();
    let mut pending = lanes_carried(function);
    pending.extend(function.placed_insts().filter_map(|(id, _)| lanes_inserted(function, id)));
    let (mut seen, mut taken, mut groups) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    while let Some(group) = pending.pop() {
        let Some(ids) = group.iter().map(Value::as_inst).collect::<Option<Vec<InstId>>>() else { continue };
        let first = &function[ids[0]];
        let is_alike = |&id: &InstId| {
            let inst = &function[id];
            (inst.ty, inst.operands.len(), block_of[&id], Op::of(inst), inst.opcode == Opcode::Phi)
                == (first.ty, first.operands.len(), block_of[&ids[0]], Op::of(first), first.opcode == Opcode::Phi)
        };
        if first.ty.is_vector()
            || !ids.iter().all(is_alike)
            || FxHashSet::from_iter(&ids).len() < ids.len()
            || !seen.insert(ids.clone())
        {
            continue;
        }
        let ty = first.ty.with_lanes(ids.len() as u32);
        let leaves_by_branch =
            |&from: &BlockId| matches!(function.terminator(from).opcode, Opcode::Br | Opcode::Switch);
        if first.opcode != Opcode::Phi {
            let operands = (0..first.arguments().len()).filter(|_| Op::of(first).is_some());
            pending.extend(operands.map(|index| ids.iter().map(|&id| function[id].operands[index].clone()).collect()));
        } else if model.may_pack("phi", ty, &vec![ty; first.blocks.len()], false)
            && first.blocks.iter().all(leaves_by_branch)
            && ids.iter().all(|id| !taken.contains(id))
        {
            let along = |&from: &BlockId| {
                ids.iter().map(|&id| incoming(&function[id], from).cloned()).collect::<Option<Vec<_>>>()
            };
            pending.extend(first.blocks.iter().filter_map(along));
            taken.extend(ids.iter().copied());
            groups.push((block_of[&ids[0]], ids));
        }
    }
    groups
}

fn constant_lane(value: &Value) -> Option<usize> {
    usize::try_from(value.as_constant()?.as_splat()?).ok()
}

/// The scalars of a chain of inserts that ends here and fills its vector, each lane once.
fn lanes_inserted(function: &Function, last: InstId) -> Option<Vec<Value>> {
    let is_insert = |id: &InstId| function[*id].is_simple("insertelement");
    let lanes = Some(last)
        .filter(is_insert)
        .map(|id| function[id].ty.lanes as usize)
        .filter(|&lanes| (2..=64).contains(&lanes))?;
    let mut found = vec![None; lanes];
    for id in std::iter::successors(Some(last), |&id| function[id].operands[0].as_inst().filter(is_insert)).take(lanes)
    {
        *found.get_mut(constant_lane(&function[id].operands[2])?)? = Some(function[id].operands[1].clone());
    }
    found.into_iter().collect()
}

/// The phis of a block that between them take every lane of one vector.
fn lanes_carried(function: &Function) -> Vec<Vec<Value>> {
    let mut found = std::collections::BTreeMap::new();
    for block in function.block_ids() {
        for (id, phi) in function.insts_of(block).filter(|(_, inst)| inst.opcode == Opcode::Phi) {
            let sources = phi.operands.iter().filter_map(Value::as_inst).map(|source| &function[source]);
            for extract in sources.filter(|source| source.is_simple("extractelement")) {
                let lanes = function.type_of(&extract.operands[0]).lanes.clamp(2, 64) as usize;
                let group = found.entry((block, extract.operands[0].clone())).or_insert_with(|| vec![None; lanes]);
                if let Some(slot) = constant_lane(&extract.operands[1]).and_then(|lane| group.get_mut(lane)) {
                    slot.get_or_insert(Value::Inst(id));
                }
            }
        }
    }
    found.into_values().filter_map(|group| group.into_iter().collect()).collect()
}
