//! Global code motion: each pure value goes as late as its users allow, but out of every loop that it can leave.

use super::Draft;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Constant, Flags, Function, InstId, Opcode, Value};

pub(super) fn place_values(draft: &mut Draft) {
    let cfg = Cfg::new(&draft.function);
    let home = choose_blocks(&draft.function, &draft.floating, &cfg);
    let mut is_waiting = vec![false; home.len()];
    let mut residents = vec![Vec::new(); draft.function.blocks.len()];
    for &id in &draft.floating {
        is_waiting[id.index()] = true;
        residents[home[id.index()].expect("a live value has a user").index()].push(id);
    }
    let function = &mut draft.function;
    for &block in &cfg.order {
        let mut fixed = std::mem::take(&mut function.blocks[block.index()].insts);
        let terminator = fixed.pop();
        let (mut order, mut loads) = (Vec::new(), Vec::new());
        for id in fixed {
            match function[id].opcode {
                // A load waits for its first user, or for the next effect, which shortens its live range.
                Opcode::Load { .. } if !function[id].flags.contains(Flags::VOLATILE) => {
                    is_waiting[id.index()] = true;
                    loads.push(id);
                    continue;
                }
                Opcode::Debug(_) => forget_unavailable(function, id, |value| {
                    home[value.index()].is_some_and(|from| cfg.dominates(from, block))
                }),
                _ => {}
            }
            append_operands(function, id, &mut is_waiting, &mut order);
            append_waiting(function, std::mem::take(&mut loads), &mut is_waiting, &mut order);
            order.push(id);
        }
        append_waiting(
            function,
            [std::mem::take(&mut residents[block.index()]), loads].concat(),
            &mut is_waiting,
            &mut order,
        );
        order.extend(terminator);
        function.blocks[block.index()].insts = order;
    }
}

fn choose_blocks(function: &Function, floating: &[InstId], cfg: &Cfg) -> Vec<Option<BlockId>> {
    let mut home: Vec<Option<BlockId>> = vec![None; function.insts.len()];
    let mut latest: Vec<Option<BlockId>> = home.clone();
    let note_use = |latest: &mut [Option<BlockId>], value: &Value, block: BlockId| {
        if let Some(id) = value.as_inst() {
            latest[id.index()] = Some(latest[id.index()].map_or(block, |other| cfg.common_dominator(block, other)));
        }
    };
    for &block in &cfg.order {
        for (id, inst) in function.insts_of(block) {
            home[id.index()] = Some(block);
            match inst.opcode {
                Opcode::Debug(_) => {}
                Opcode::Phi => {
                    inst.operands.iter().zip(&inst.blocks).for_each(|(value, &from)| note_use(&mut latest, value, from))
                }
                _ => inst.operands.iter().for_each(|value| note_use(&mut latest, value, block)),
            }
        }
    }
    for &id in floating {
        let sources = function[id].operands.iter().filter_map(|value| home[value.as_inst()?.index()]);
        home[id.index()] = Some(sources.fold(BlockId::ENTRY, |a, b| if cfg.dominates(a, b) { b } else { a }));
    }
    // The result of an `invoke` exists only after its block has ended.
    let may_hoist = cfg.order.iter().all(|&block| !matches!(function.terminator(block).opcode, Opcode::Other { .. }));
    for &id in floating.iter().rev() {
        let (Some(earliest), Some(mut block)) = (home[id.index()], latest[id.index()]) else { continue };
        while let Some(outside) = cfg.loop_of(block).and_then(|around| cfg.immediate_dominator(cfg[around].header))
            && may_hoist
            && cfg.dominates(earliest, outside)
            && cfg.depth(outside) < cfg.depth(block)
        {
            block = outside;
        }
        home[id.index()] = Some(block);
        function[id].operands.iter().for_each(|value| note_use(&mut latest, value, block));
    }
    home
}

/// Values of dominating blocks are no longer waiting, so only this block's own are appended.
fn append_operands(function: &Function, root: InstId, is_waiting: &mut [bool], order: &mut Vec<InstId>) {
    let mut path = vec![root];
    while let Some(&id) = path.last() {
        let operands = function[id].operands.iter().filter(|_| function[id].opcode != Opcode::Phi);
        match operands.filter_map(Value::as_inst).find(|operand| is_waiting[operand.index()]) {
            Some(operand) => {
                is_waiting[operand.index()] = false;
                path.push(operand);
            }
            None => order.extend(path.pop().filter(|&id| id != root)),
        }
    }
}

fn append_waiting(function: &Function, values: Vec<InstId>, is_waiting: &mut [bool], order: &mut Vec<InstId>) {
    for id in values {
        if std::mem::take(&mut is_waiting[id.index()]) {
            append_operands(function, id, is_waiting, order);
            order.push(id);
        }
    }
}

fn forget_unavailable(function: &mut Function, record: InstId, is_available: impl Fn(InstId) -> bool) {
    let kept = |value: &Value| match value.as_inst() {
        Some(id) if !is_available(id) => Value::Constant(Constant::undef(function[id].ty)),
        _ => value.clone(),
    };
    function[record].operands = function[record].operands.iter().map(kept).collect();
}
