//! Private arrays, on a target that keeps one in registers only if unrolling makes every index a constant.

use super::address::{Addresses, Leaf};
use crate::analysis::{Cfg, Counted};
use crate::cost::Model;
use crate::ir::{Function, InstId, Module, Opcode};
use rustc_hash::FxHashSet;

/// Whether the back end unrolls a loop fully.
pub fn is_unrolled(model: &Model, counted: Option<&Counted>) -> bool {
    model.loops.unroll_limit > 0
        && counted.and_then(Counted::constant_trips).is_some_and(|trips| trips <= model.loops.unroll_limit.into())
}

/// The loads and stores that reach an array in memory by a run-time index.
pub fn indexed_accesses(
    model: &Model,
    module: &Module,
    function: &Function,
    cfg: &Cfg,
    addresses: &Addresses,
) -> FxHashSet<InstId> {
    if model.loops.indexed_access_cycles == 0 {
        return FxHashSet::default();
    }
    let loops = cfg.loop_ids().filter_map(|id| Counted::find(function, &module.layout, cfg, id));
    let counters = loops.filter(|counted| is_unrolled(model, Some(counted))).flat_map(|counted| counted.inductions);
    let counters: FxHashSet<Leaf> = counters
        .filter(|counter| counter.start.as_constant().is_some())
        .map(|counter| Leaf::Inst(counter.phi))
        .collect();
    let is_array = |leaf: Leaf| matches!(leaf, Leaf::Inst(id) if matches!(function[id].opcode, Opcode::Alloca { .. }));
    let (mut in_memory, mut indexed) = (FxHashSet::default(), Vec::new());
    for (id, inst) in
        function.placed_insts().filter(|(_, inst)| matches!(inst.opcode, Opcode::Load { .. } | Opcode::Store { .. }))
    {
        let terms = inst.operands.last().map(|pointer| addresses.sum(pointer).terms).unwrap_or_default();
        if let Some(&(array, _)) = terms.iter().find(|&&(leaf, _)| is_array(leaf) && terms.len() > 1) {
            indexed.push((id, array));
            in_memory.extend(terms.iter().any(|(leaf, _)| *leaf != array && !counters.contains(leaf)).then_some(array));
        }
    }
    indexed.into_iter().filter(|(_, array)| in_memory.contains(array)).map(|(id, _)| id).collect()
}
