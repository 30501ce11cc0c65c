//! Global code motion: each pure value goes as late as its users allow, but out of every loop that it can leave.

use super::Draft;
use super::order::Orderer;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Constant, Function, InstId, Opcode, Value};

pub(super) fn place_values(draft: &mut Draft) {
    let cfg = Cfg::new(&draft.function);
    let home = choose_blocks(&draft.function, &draft.floating, &cfg);
    let mut residents = vec![Vec::new(); draft.function.blocks.len()];
    for &id in &draft.floating {
        residents[home[id.index()].expect("a live value has a user").index()].push(id);
    }
    for &block in &cfg.order {
        for id in draft.function[block].insts.clone() {
            if let Opcode::Debug(_) = draft.function[id].opcode {
                forget_unavailable(&mut draft.function, id, |value| {
                    home[value.index()].is_some_and(|from| cfg.dominates(from, block))
                });
            }
        }
    }
    let mut orderer = Orderer::new(draft);
    let orders: Vec<_> = draft
        .function
        .blocks
        .iter()
        .zip(&residents)
        .map(|(block, floating)| orderer.block(&block.insts, floating))
        .collect();
    draft.function.blocks.iter_mut().zip(orders).for_each(|(block, order)| block.insts = order);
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
    let mut inner_loops = vec![0; cfg.loops.len()];
    cfg.loops.iter().filter_map(|shape| shape.parent).for_each(|parent| inner_loops[parent.0 as usize] += 1);
    for &id in floating.iter().rev() {
        let (Some(earliest), Some(mut block)) = (home[id.index()], latest[id.index()]) else { continue };
        while let Some(outside) = cfg.loop_of(block).and_then(|around| cfg.immediate_dominator(cfg[around].header))
            && may_hoist
            // A vector that left a loop of several loops would hold its registers while the others run.
            && !(function[id].ty.is_vector() && cfg.loop_of(block).is_some_and(|around| inner_loops[around.0 as usize] > 1))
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

pub(super) fn forget_unavailable(function: &mut Function, record: InstId, is_available: impl Fn(InstId) -> bool) {
    let kept = |value: &Value| match value.as_inst() {
        Some(id) if !is_available(id) => Value::Constant(Constant::undef(function[id].ty)),
        _ => value.clone(),
    };
    function[record].operands = function[record].operands.iter().map(kept).collect();
}
