//! Copies a test that follows a join into the exit of a loop before it, where it runs while the pipeline drains.

use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, Inst, InstId, Opcode, Value};
use rustc_hash::FxHashMap;

/// The most instructions that are copied, the branch included.
const MAX_COPIED: usize = 3;

/// An instruction, its block, and which of its operands is meant.
type Use = (InstId, BlockId, usize);

pub(super) fn copy_tests(function: &mut Function) {
    let cfg = Cfg::new(function);
    let tails: Vec<(BlockId, BlockId)> =
        cfg.order.iter().filter_map(|&join| Some((exit_before(function, &cfg, join)?, join))).collect();
    let mut uses: FxHashMap<InstId, Vec<Use>> = FxHashMap::default();
    uses.extend(tails.iter().flat_map(|&(_, join)| &function[join].insts).map(|&id| (id, Vec::new())));
    for &block in cfg.order.iter().filter(|_| !tails.is_empty()) {
        for (user, inst) in function.insts_of(block) {
            for (index, id) in
                inst.operands.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_inst()?)))
            {
                uses.entry(id).and_modify(|uses| uses.push((user, block, index)));
            }
        }
    }
    for (exit, join) in tails {
        copy_into(function, &cfg, &uses, exit, join);
    }
}

/// The exit of a one-block loop that leads to `join`, if that holds no more than a test.
fn exit_before(function: &Function, cfg: &Cfg, join: BlockId) -> Option<BlockId> {
    let copied = || function.insts_of(join).map(|(_, inst)| inst).filter(|inst| inst.opcode != Opcode::Phi);
    let is_small = |inst: &Inst| inst.opcode == Opcode::Br || (inst.is_simple("icmp.ne") && !inst.ty.is_vector());
    let stays = |block: BlockId| cfg.loop_of(block) == cfg.loop_of(join) && !cfg.dominates(block, join);
    let is_test = copied().count() <= MAX_COPIED
        && copied().all(is_small)
        && matches!(*function.successors(join), [a, b] if a != b && stays(a) && stays(b));
    let is_exit = |&&block: &&BlockId| {
        matches!(*cfg.predecessors(block), [body] if function.successors(body).contains(&body))
            && function.successors(block) == [join]
            && stays(block)
    };
    cfg.predecessors(join).iter().find(is_exit).copied().filter(|_| is_test)
}

/// Gives up if some later use of the join's values is reached by way of both its successors.
fn copy_into(
    function: &mut Function,
    cfg: &Cfg,
    uses: &FxHashMap<InstId, Vec<Use>>,
    exit: BlockId,
    join: BlockId,
) -> Option<()> {
    let (insts, successors) = (function[join].insts.clone(), function.successors(join).to_vec());
    let mut repairs = Vec::new();
    for &id in &insts {
        for &(user, block, index) in &uses[&id] {
            let at = if function[user].opcode == Opcode::Phi { *function[user].blocks.get(index)? } else { block };
            (function[user].operands.get(index)?.as_inst() == Some(id)).then_some(())?;
            if at != join {
                let arm = successors.iter().find(|&&arm| cfg.predecessors(arm) == [join] && cfg.dominates(arm, at))?;
                repairs.push((id, *arm, user, index));
            }
        }
    }
    let mut copies: FxHashMap<InstId, Value> = FxHashMap::default();
    let copy_of = |copies: &FxHashMap<InstId, Value>, value: &Value| {
        value.as_inst().and_then(|id| copies.get(&id)).unwrap_or(value).clone()
    };
    function.blocks[exit.index()].insts.pop();
    for &id in &insts {
        let copy = match function[id].blocks.iter().position(|&from| from == exit) {
            Some(place) if function[id].opcode == Opcode::Phi => {
                function[id].blocks.remove(place);
                function[id].operands.remove(place)
            }
            _ => {
                let operands = function[id].operands.iter().map(|value| copy_of(&copies, value)).collect();
                let copy = function.add_inst(Inst { operands, ..function[id].clone() });
                function.blocks[exit.index()].insts.push(copy);
                Value::Inst(copy)
            }
        };
        copies.insert(id, copy);
    }
    for phi in successors.iter().flat_map(|&arm| function[arm].insts.clone()).collect::<Vec<_>>() {
        let inst = &mut function[phi];
        if let Some(place) = inst.blocks.iter().position(|&from| from == join).filter(|_| inst.opcode == Opcode::Phi) {
            inst.operands.push(copy_of(&copies, &inst.operands[place]));
            inst.blocks.push(exit);
        }
    }
    let mut merged = FxHashMap::default();
    for (id, arm, user, index) in repairs {
        let phi = *merged.entry((id, arm)).or_insert_with(|| {
            let phi = Inst::new(Opcode::Phi, function[id].ty, vec![Value::Inst(id), copies[&id].clone()]);
            let phi = function.add_inst(Inst { blocks: vec![join, exit], ..phi });
            function.blocks[arm.index()].insts.insert(0, phi);
            phi
        });
        function[user].operands[index] = Value::Inst(phi);
    }
    Some(())
}
