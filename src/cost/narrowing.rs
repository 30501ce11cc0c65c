//! Narrowings that the back end selects at their store.
//!
//! If the only user of an `srs`, a `pack` or a narrowing to bf16 is a store in the same block, Peano makes one
//! instruction of the two, where the store is. It looks through bitcasts and concatenations, and it does not look
//! at what lies between. So this stores a value that was rounded under mode 0:
//!
//! ```text
//! %n = call @llvm.aie2.v16accfloat.to.v16bf16(%x)    ; under mode 12
//! call @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
//! store %n, ptr %p
//! ```

use super::Model;
use crate::ir::{BlockId, Constant, Function, Inst, InstId, Opcode, Type, Value};
use crate::ops::{ModesRead, Op};
use rustc_hash::FxHashMap;

/// A store, and the narrowings that are selected with it.
pub struct NarrowingStore {
    pub block: BlockId,
    pub store: InstId,
    /// In the block's order.
    pub narrowings: Vec<InstId>,
    /// The narrowings, and the bitcasts and concatenations that lead from them to the store, in the block's order.
    pub chain: Vec<InstId>,
    /// The numbers of the control registers that the narrowings read.
    pub registers: Vec<u32>,
    /// Whether one of those is written between a narrowing and the store.
    pub crosses_a_mode: bool,
}

/// Whether a store can take this instruction in.
pub fn is_narrowing(model: &Model, inst: &Inst) -> bool {
    inst.callee().is_some_and(|name| model.fusion("store", Type::VOID, &name, inst.ty).is_some())
}

/// The parts that an instruction lays end to end, if that is all that it does.
pub fn concatenated<'i>(function: &Function, inst: &'i Inst) -> Option<&'i [Value]> {
    if inst.callee().is_some_and(|name| name.starts_with("llvm.") && name.contains(".concat.")) {
        return Some(inst.arguments());
    }
    let mask = inst.operands.get(2).filter(|_| inst.is_simple("shufflevector"))?.as_constant()?.lanes()?;
    let is_in_order = (0..).zip(mask).all(|(lane, pick)| pick.bits() == Some(lane));
    (is_in_order && inst.ty.lanes == 2 * function.type_of(&inst.operands[0]).lanes).then(|| &inst.operands[..2])
}

/// The stores of a function that take narrowings in, in order.
pub fn narrowing_stores(model: &Model, function: &Function) -> Vec<NarrowingStore> {
    let Some(control) = &model.control else { return Vec::new() };
    let mut uses = vec![0_u32; function.insts.len()];
    for (_, inst) in function.placed_insts().filter(|(_, inst)| !matches!(inst.opcode, Opcode::Debug(_))) {
        inst.operands.iter().filter_map(Value::as_inst).for_each(|used| uses[used.index()] += 1);
    }
    let mut found = Vec::new();
    for block in function.block_ids() {
        // Of the vectors so far that have one user.
        let mut positions: FxHashMap<InstId, usize> = FxHashMap::default();
        let mut last_writes: FxHashMap<u32, usize> = FxHashMap::default();
        for (position, (id, inst)) in function.insts_of(block).enumerate() {
            if inst.ty.is_vector() && uses[id.index()] == 1 {
                positions.insert(id, position);
            } else if inst.callee().is_some_and(|name| name == control.set.as_str()) {
                let number = inst.operands[0].as_constant().and_then(Constant::as_splat);
                for register in [control.rounding, control.saturation] {
                    if number.is_none_or(|number| number == u64::from(register)) {
                        last_writes.insert(register, position);
                    }
                }
            } else if matches!(inst.opcode, Opcode::Store { .. }) {
                let mut chain = Vec::new();
                collect_chain(model, function, &positions, &inst.operands[0], &mut chain);
                if chain.is_empty() {
                    continue;
                }
                chain.sort_unstable_by_key(|link| positions[link]);
                let narrowings: Vec<InstId> =
                    chain.iter().copied().filter(|&link| is_narrowing(model, &function[link])).collect();
                let mut registers = Vec::new();
                let mut crosses_a_mode = false;
                for narrowing in &narrowings {
                    let read = modes_read(&function[*narrowing]);
                    for (register, is_read) in
                        [(control.rounding, read.rounding), (control.saturation, read.saturation)]
                    {
                        if is_read && !registers.contains(&register) {
                            registers.push(register);
                            crosses_a_mode |= last_writes.get(&register).is_some_and(|&at| at > positions[narrowing]);
                        }
                    }
                }
                found.push(NarrowingStore { block, store: id, narrowings, chain, registers, crosses_a_mode });
            }
        }
    }
    found
}

/// Adds the narrowings behind a stored value, and what leads to them.
fn collect_chain(
    model: &Model,
    function: &Function,
    positions: &FxHashMap<InstId, usize>,
    value: &Value,
    chain: &mut Vec<InstId>,
) {
    let before = chain.len();
    let mut next = value.as_inst();
    while let Some(id) = next.filter(|id| positions.contains_key(id)) {
        let inst = &function[id];
        chain.push(id);
        if is_narrowing(model, inst) {
            return;
        }
        if let Some(parts) = concatenated(function, inst) {
            let links = chain.len();
            // Each part is at most half as wide, which bounds the depth.
            for part in parts.iter().filter(|part| function.type_of(part).bits() <= inst.ty.bits() / 2) {
                collect_chain(model, function, positions, part, chain);
            }
            if chain.len() > links {
                return;
            }
        }
        next = if inst.is_simple("bitcast") { inst.operands[0].as_inst() } else { None };
    }
    chain.truncate(before);
}

fn modes_read(narrowing: &Inst) -> ModesRead {
    let Some(op) = Op::of(narrowing) else { return ModesRead { rounding: true, saturation: true } };
    let shift = narrowing.arguments().get(1).and_then(Value::as_constant).and_then(Constant::as_splat);
    // A shift by zero drops no bit.
    let is_exact = op.name().ends_with(".srs") && shift == Some(0);
    ModesRead { rounding: op.modes_read().rounding && !is_exact, ..op.modes_read() }
}
