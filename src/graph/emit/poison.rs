//! Keeps poison in one lane from spoiling its neighbours.
//!
//! To the rules, poison moves with its bits. But a `bitcast` to wider lanes spreads it over each of them, and
//! intrinsics take every vector in one type. So whatever could make poison that reaches such a cast is disarmed.

use crate::cost::Model;
use crate::ir::{Constant, Flags, Function, Inst, InstId, Lane, Opcode, Value};
use crate::ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

/// The flags that promise something, on pain of poison.
const PROMISES: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF).union(Flags::VOLATILE).complement();

/// `casts` are the bitcasts that rules made.
pub(super) fn contain(function: &mut Function, model: &Model, casts: &[InstId]) {
    let widens = |&id: &InstId| {
        let from = function.type_of(&function[id].operands[0]);
        from.is_vector() && from.is_numeric() && from.lane_bits() < function[id].ty.lane_bits()
    };
    let mut pending: Vec<InstId> = casts.iter().copied().filter(widens).collect();
    let (mut seen, mut to_freeze) = (FxHashSet::default(), FxHashSet::default());
    while let Some(id) = pending.pop() {
        let inst = &mut function[id];
        if !seen.insert(id) || !passes_poison(inst) {
            continue;
        }
        inst.flags -= PROMISES;
        if makes_poison(inst) && model.price("freeze", inst.ty, &[inst.ty], &[]).legal().is_some() {
            to_freeze.insert(id);
            continue;
        }
        let data = inst.arguments().len() - usize::from(inst.is_simple("shufflevector"));
        for operand in &mut inst.operands[..data] {
            match operand {
                Value::Inst(source) => pending.push(*source),
                Value::Constant(constant) => without_poison(constant),
                Value::Param(_) => {}
            }
        }
    }
    freeze(function, &to_freeze);
}

/// Memory holds only bits, and a pointer that is poison may not be used at all.
fn passes_poison(inst: &Inst) -> bool {
    !inst.ty.is_pointer()
        && !inst.is_simple("freeze")
        && (matches!(inst.opcode, Opcode::Simple(_) | Opcode::Phi | Opcode::ExtractValue(_)) || Op::of(inst).is_some())
}

/// Whether it can give poison from operands that are not, even without flags.
fn makes_poison(inst: &Inst) -> bool {
    let last = inst.arguments().last().and_then(Value::as_constant);
    let is_below = |limit: u32| last.and_then(Constant::as_splat).is_some_and(|bits| bits < limit.into());
    match &inst.opcode {
        Opcode::Simple(name) => match name.as_str() {
            "fptosi" | "fptoui" => true,
            "shl" | "lshr" | "ashr" => !is_below(inst.ty.lane_bits()),
            "extractelement" | "insertelement" => last.is_none(),
            "shufflevector" => {
                last.and_then(Constant::lanes).is_some_and(|lanes| lanes.iter().any(|lane| lane.bits().is_none()))
            }
            _ => false,
        },
        // Their second operand says whether the edge case is poison.
        _ => {
            inst.callee()
                .is_some_and(|name| ["llvm.abs.", "llvm.ctlz.", "llvm.cttz."].iter().any(|stem| name.starts_with(stem)))
                && !is_below(1)
        }
    }
}

fn without_poison(constant: &mut Constant) {
    if let Some(lanes) = constant.lanes().filter(|lanes| lanes.contains(&Lane::Poison)) {
        let lanes = lanes.iter().map(|&lane| if lane == Lane::Poison { Lane::Undef } else { lane });
        *constant = Constant::from_lanes(constant.ty, lanes.collect::<Vec<_>>());
    }
}

fn freeze(function: &mut Function, values: &FxHashSet<InstId>) {
    let mut frozen = FxHashMap::default();
    for block in function.block_ids().filter(|_| !values.is_empty()) {
        for id in std::mem::take(&mut function.blocks[block.index()].insts) {
            function.blocks[block.index()].insts.push(id);
            if values.contains(&id) {
                let copy = function.add_inst(Inst::new(Opcode::simple("freeze"), function[id].ty, Vec::new()));
                function.blocks[block.index()].insts.push(copy);
                frozen.insert(id, copy);
            }
        }
    }
    for operand in function.insts.iter_mut().flat_map(|inst| &mut inst.operands).filter(|_| !frozen.is_empty()) {
        if let Some(&copy) = operand.as_inst().and_then(|id| frozen.get(&id)) {
            *operand = Value::Inst(copy);
        }
    }
    frozen.into_iter().for_each(|(id, copy)| function[copy].operands.push(Value::Inst(id)));
}
