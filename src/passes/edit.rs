//! Edits of a function that several passes make.

use crate::ir::{BlockId, Constant, Function, Inst, InstId, Opcode, Value};
use crate::ops::Op;
use rustc_hash::FxHashMap;

/// What stands for each instruction that is to go. A replacement may be replaced in turn.
#[derive(Default)]
pub(super) struct Replacements(FxHashMap<InstId, Value>);

impl Replacements {
    pub fn insert(&mut self, id: InstId, value: Value) {
        let value = self.resolve(&value);
        self.0.insert(id, value);
    }

    pub fn has(&self, id: InstId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn resolve<'v>(&'v self, mut value: &'v Value) -> Value {
        while let Some(replacement) = value.as_inst().and_then(|id| self.0.get(&id)) {
            value = replacement;
        }
        value.clone()
    }

    /// Points every use at its replacement, and removes the instructions that have one.
    pub fn apply(&self, function: &mut Function) {
        for operand in function.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            *operand = self.resolve(operand);
        }
        for block in &mut function.blocks {
            block.insts.retain(|&id| !self.has(id));
        }
    }
}

/// Removes the instructions for which `is_removable` holds and that only such instructions use, with the debug
/// records that name them.
pub(super) fn remove_unused(function: &mut Function, is_removable: impl Fn(InstId) -> bool) {
    let is_debug = |id: InstId| matches!(function[id].opcode, Opcode::Debug(_));
    let mut is_kept = vec![false; function.insts.len()];
    let placed = || function.placed_insts().map(|(id, _)| id);
    let mut pending: Vec<InstId> = placed().filter(|&id| !is_removable(id) && !is_debug(id)).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_kept[id.index()], true) {
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    for id in placed().filter(|&id| is_debug(id)) {
        is_kept[id.index()] = function[id].operands.iter().filter_map(Value::as_inst).all(|used| is_kept[used.index()]);
    }
    for block in &mut function.blocks {
        block.insts.retain(|id| is_kept[id.index()]);
    }
}

pub(super) fn insert_before_terminator(function: &mut Function, block: BlockId, inst: Inst) -> InstId {
    let id = function.add_inst(inst);
    let insts = &mut function.blocks[block.index()].insts;
    insts.insert(insts.len() - 1, id);
    id
}

pub(super) fn insert_after_phis(function: &mut Function, block: BlockId, id: InstId) {
    let phis = function.insts_of(block).take_while(|(_, inst)| inst.opcode == Opcode::Phi).count();
    function.blocks[block.index()].insts.insert(phis, id);
}

/// Whether it is arithmetic on scalars that may run anywhere.
pub(super) fn cannot_trap(inst: &Inst) -> bool {
    let divisor = inst.operands.last().and_then(Value::as_constant).and_then(Constant::as_signed);
    match inst.opcode {
        Opcode::Gep(_) => true,
        Opcode::Simple(_) | Opcode::Call(_) if inst.ty.is_numeric() && !inst.ty.is_vector() => Op::of(inst)
            .is_some_and(|op| op.generic().is_some() && (!op.may_trap() || divisor.is_some_and(|divisor| divisor > 0))),
        _ => false,
    }
}
