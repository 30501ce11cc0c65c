//! Keeps poison in one lane from spoiling its neighbours.
//!
//! To the rules, poison moves with its bits. But a `bitcast` to wider lanes spreads it over each of them, and
//! intrinsics take every vector in one type. So whatever could make poison that reaches such a cast is disarmed.

use crate::cost::Model;
use crate::ir::{BlockId, Constant, Flags, Function, Inst, InstId, Lane, Opcode, Type, Value};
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
    let can_freeze = |ty: Type| model.price("freeze", ty, &[ty], &[]).legal().is_some();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) || !passes_poison(&function[id]) {
            continue;
        }
        function[id].flags -= PROMISES;
        if makes_poison(function, &function[id]) && can_freeze(function[id].ty) {
            to_freeze.insert(Value::Inst(id));
            continue;
        }
        // A scalar that goes into every lane has no neighbour to spoil.
        let is_insertion = function[id].is_simple("insertelement");
        for index in 0..function[id].data_operands().len() {
            let operand = function[id].operands[index].clone();
            let ty = function.type_of(&operand);
            if comes_from_outside(function, &operand) && (ty.is_vector() || is_insertion) && can_freeze(ty) {
                to_freeze.insert(operand);
            } else if let Value::Constant(constant) = &mut function[id].operands[index] {
                without_poison(constant);
            } else {
                pending.extend(operand.as_inst());
            }
        }
    }
    freeze(function, &to_freeze);
}

/// Whether another function could have made it poison.
fn comes_from_outside(function: &Function, value: &Value) -> bool {
    match *value {
        Value::Param(index) => !function.params[index as usize].has_attribute("noundef"),
        Value::Inst(id) => matches!(function[id].opcode, Opcode::Call(_)) && Op::of(&function[id]).is_none(),
        Value::Constant(_) => false,
    }
}

/// Memory holds only bits, and a pointer that is poison may not be used at all.
fn passes_poison(inst: &Inst) -> bool {
    !inst.ty.is_pointer()
        && !inst.is_simple("freeze")
        && (matches!(inst.opcode, Opcode::Simple(_) | Opcode::Phi | Opcode::ExtractValue(_)) || Op::of(inst).is_some())
}

/// Whether it can give poison from operands that are not, even without flags.
fn makes_poison(function: &Function, inst: &Inst) -> bool {
    let last = inst.arguments().last().and_then(Value::as_constant);
    let is_below = |limit: u32| last.and_then(Constant::as_splat).is_some_and(|bits| bits < limit.into());
    match &inst.opcode {
        Opcode::Simple(name) => match name.as_str() {
            "fptosi" | "fptoui" => true,
            "shl" | "lshr" | "ashr" => !is_below(inst.ty.lane_bits()),
            "extractelement" | "insertelement" => !is_below(function.type_of(&inst.operands[0]).lanes),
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

fn freeze(function: &mut Function, values: &FxHashSet<Value>) {
    let mut frozen = FxHashMap::default();
    for block in function.block_ids().filter(|_| !values.is_empty()) {
        let params = (0..function.params.len() as u32).filter(|_| block == BlockId::ENTRY).map(Value::Param);
        let insts = std::mem::take(&mut function.blocks[block.index()].insts);
        for value in params.chain(insts.into_iter().map(Value::Inst)) {
            function.blocks[block.index()].insts.extend(value.as_inst());
            if values.contains(&value) {
                let copy = function.add_inst(Inst::new(Opcode::simple("freeze"), function.type_of(&value), Vec::new()));
                function.blocks[block.index()].insts.push(copy);
                frozen.insert(value, copy);
            }
        }
    }
    for operand in function.insts.iter_mut().flat_map(|inst| &mut inst.operands).filter(|_| !frozen.is_empty()) {
        if let Some(&copy) = frozen.get(operand) {
            *operand = Value::Inst(copy);
        }
    }
    frozen.into_iter().for_each(|(value, copy)| function[copy].operands.push(value));
}
