//! Removes two things that hide a loop's trip count.
//!
//! - Unoptimized code computes a bound such as `n / 8` in the header, on every trip. It moves ahead of the loop, which
//!   is sound because it touches no memory and cannot trap.
//! - A `switch` whose default is `unreachable` looks like a second way out. The default is never taken, so it may as
//!   well lead to the last case.

use super::edit::cannot_trap;
use crate::cost::Model;
use crate::ir::{BlockId, Cfg, Function, InstId, LoopId, Module, Opcode, Value};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

pub(super) fn tidy_loops(_: &Module, _: &Model, input: &Function) -> Option<Function> {
    let cfg = Cfg::new(input);
    let mut function = Cow::Borrowed(input);
    for &block in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        drop_unreachable_default(&mut function, block);
    }
    for id in cfg.loop_ids() {
        hoist_bound(&mut function, &cfg, id);
    }
    match function {
        Cow::Borrowed(_) => None,
        Cow::Owned(function) => Some(Function { original: None, ..function }),
    }
}

fn drop_unreachable_default(function: &mut Cow<Function>, block: BlockId) {
    let switch = function.terminator(block);
    if switch.opcode != Opcode::Switch || switch.blocks.len() < 2 {
        return;
    }
    let default = &function[switch.blocks[0]].insts;
    if function[default[0]].opcode != Opcode::Unreachable {
        return;
    }
    let id = *function[block].insts.last().expect("a block has a terminator");
    let switch = &mut function.to_mut()[id];
    switch.operands.pop();
    switch.blocks.swap_remove(0);
    // The weights were for the old list of targets.
    switch.metadata.retain(|(kind, _)| *kind != "prof");
}

fn hoist_bound(function: &mut Cow<Function>, cfg: &Cfg, id: LoopId) {
    let shape = &cfg[id];
    let &[entering, _] = cfg.predecessors(shape.header) else { return };
    let tests_first = shape.exits.iter().any(|&(from, _)| from == shape.header) && shape.blocks.len() > 1;
    if !tests_first || function.terminator(entering).opcode != Opcode::Br {
        return;
    }
    let mut varying: FxHashSet<InstId> =
        shape.blocks.iter().flat_map(|&block| &function[block].insts).copied().collect();
    let mut hoisted = Vec::new();
    for (id, inst) in function.insts_of(shape.header) {
        let is_cheap = !inst.ty.is_float() && inst.callee().is_none() && cannot_trap(inst);
        if is_cheap && inst.operands.iter().filter_map(Value::as_inst).all(|used| !varying.contains(&used)) {
            varying.remove(&id);
            hoisted.push(id);
        }
    }
    if hoisted.is_empty() {
        return;
    }
    let blocks = &mut function.to_mut().blocks;
    blocks[shape.header.index()].insts.retain(|id| varying.contains(id));
    let before = &mut blocks[entering.index()].insts;
    before.splice(before.len() - 1..before.len() - 1, hoisted);
}
