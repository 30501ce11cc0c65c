//! Removes the stack slots that nothing reads, which is what forwarding leaves of a value passed through memory.

use super::Draft;
use crate::ir::{Flags, InstId, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Returns whether there were any. Their addresses and what was stored in them may then be dead too.
pub(super) fn remove_unread_slots(draft: &mut Draft) -> bool {
    let function = &mut draft.function;
    let allocas = function.placed_insts().filter(|(_, inst)| matches!(inst.opcode, Opcode::Alloca { .. }));
    let mut slot_of: FxHashMap<InstId, InstId> = allocas.map(|(id, _)| (id, id)).collect();
    if slot_of.is_empty() {
        return false;
    }
    for &id in &draft.floating {
        let inst = &function[id];
        let keeps_slot =
            matches!(inst.opcode, Opcode::Gep(_)) || inst.is_simple("bitcast") || inst.is_simple("addrspacecast");
        let slot = inst.operands.first().and_then(|pointer| slot_of.get(&pointer.as_inst()?)).copied();
        slot_of.extend(slot.filter(|_| keeps_slot).map(|slot| (id, slot)));
    }
    let slot = |value: &Value| slot_of.get(&value.as_inst()?).copied();
    let (mut read, mut writers) = (FxHashSet::default(), Vec::new());
    for id in function.placed_insts().map(|(id, _)| id).chain(draft.floating.iter().copied()) {
        let inst = &function[id];
        for (index, slot) in inst.operands.iter().enumerate().filter_map(|(index, value)| Some((index, slot(value)?))) {
            let is_store =
                matches!(inst.opcode, Opcode::Store { .. }) && index == 1 && !inst.flags.contains(Flags::VOLATILE);
            if is_store || inst.callee().is_some_and(|name| name.starts_with("llvm.lifetime.")) {
                writers.push((id, slot));
            } else if !slot_of.contains_key(&id) {
                read.insert(slot);
            }
        }
    }
    let allocas = slot_of.iter().filter(|(id, slot)| id == slot).map(|(&id, &slot)| (id, slot));
    let dead: FxHashSet<InstId> =
        writers.into_iter().chain(allocas).filter(|(_, slot)| !read.contains(slot)).map(|(id, _)| id).collect();
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| !dead.contains(id)));
    !dead.is_empty()
}
