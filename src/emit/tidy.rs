//! Removes the values and blocks that lowering made in case they were needed.

use super::Draft;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Flags, Function, InstId, Opcode, Value};

pub(super) fn remove_dead_values(draft: &mut Draft) {
    let function = &mut draft.function;
    let is_removable = |id: InstId| match function[id].opcode {
        Opcode::Load { .. } => !function[id].flags.contains(Flags::VOLATILE),
        Opcode::Phi | Opcode::Simple(_) => true,
        _ => false,
    };
    let mut is_live = vec![false; function.insts.len()];
    let mut pending: Vec<InstId> = function.placed_insts().map(|(id, _)| id).filter(|&id| !is_removable(id)).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id.index()], true) && !matches!(function[id].opcode, Opcode::Debug(_)) {
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| is_live[id.index()]));
    draft.floating.retain(|id| is_live[id.index()]);
}

/// Joins each block to a predecessor that leads only to it, skips empty blocks, and sorts the rest.
pub(super) fn merge_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &block in &cfg.order {
        while !function[block].insts.is_empty()
            && let Some(next) = sole_successor(function, block)
            && cfg.predecessors(next).len() == 1
            && function[function[next].insts[0]].opcode != Opcode::Phi
        {
            let absorbed = std::mem::take(&mut function.blocks[next.index()]);
            let kept = &mut function.blocks[block.index()];
            kept.name = kept.name.or(absorbed.name.filter(|_| block != BlockId::ENTRY));
            kept.insts.pop();
            kept.insts.extend(absorbed.insts);
            for successor in function.successors(block).to_vec() {
                rename_predecessor(function, successor, next, block);
            }
        }
    }
    sort_blocks(function);
    skip_empty_blocks(function);
    sort_blocks(function);
}

fn sole_successor(function: &Function, block: BlockId) -> Option<BlockId> {
    let branch = function.terminator(block);
    branch
        .blocks
        .first()
        .copied()
        .filter(|&next| branch.opcode == Opcode::Br && branch.blocks.len() == 1 && next != block)
}

fn skip_empty_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &block in cfg.order.iter().rev() {
        if let (&[from], &[jump]) = (cfg.predecessors(block), &function[block].insts[..])
            && let Some(next) = sole_successor(function, block)
            && function[jump].metadata.iter().all(|(kind, _)| *kind == "dbg")
            && function.terminator(from).opcode == Opcode::Br
            && !function.successors(from).contains(&next)
            // A hardware loop is set up in its preheader.
            && cfg.loop_of(next).is_none_or(|id| cfg[id].header != next)
            && let Some(&branch) = function[from].insts.last()
        {
            function[branch].blocks.iter_mut().filter(|target| **target == block).for_each(|target| *target = next);
            rename_predecessor(function, next, block, from);
        }
    }
}

fn rename_predecessor(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    let Function { blocks, insts, .. } = function;
    for id in &blocks[block.index()].insts {
        let phi = &mut insts[id.index()];
        if phi.opcode != Opcode::Phi {
            break;
        }
        phi.blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
    }
}

/// Keeps the blocks that the entry reaches, in reverse postorder.
fn sort_blocks(function: &mut Function) {
    let successors =
        function.blocks.iter().map(|block| block.insts.last().map_or(&[][..], |&last| &function[last].blocks));
    let order = Cfg::from_successors(&successors.collect::<Vec<_>>()).order;
    let mut renumbered = vec![BlockId::ENTRY; function.blocks.len()];
    (0..).zip(&order).for_each(|(position, block)| renumbered[block.index()] = BlockId(position));
    function.blocks = order.iter().map(|block| std::mem::take(&mut function.blocks[block.index()])).collect();
    for id in function.blocks.iter().flat_map(|block| &block.insts) {
        function.insts[id.index()].blocks.iter_mut().for_each(|block| *block = renumbered[block.index()]);
    }
}
