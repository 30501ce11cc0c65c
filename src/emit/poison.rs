//! Keeps poison in one lane from spoiling its neighbours.
//!
//! To the rules, poison moves with its bits. But a `bitcast` to wider lanes spreads it over each of them, and
//! intrinsics take every vector in one type. So whatever could make poison that reaches such a cast is disarmed.

use crate::cost::{Model, Verdict};
use crate::ir::{BlockId, Constant, Flags, Function, Inst, InstId, Lane, Module, Opcode, Piece, Type, Value};
use crate::ops::{Generic, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The flags that promise something, on pain of poison.
const PROMISES: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF).union(Flags::VOLATILE).complement();

/// `casts` are the bitcasts that rules made.
pub(super) fn contain(module: &Module, function: &mut Function, model: &Model, casts: &[InstId]) {
    let widens = |&id: &InstId| {
        let from = function.type_of(&function[id].operands[0]);
        from.is_vector() && from.is_numeric() && from.lane_bits() < function[id].ty.lane_bits()
    };
    // Each instruction comes with whether it is a scalar on its way into one lane. A scalar that goes into every
    // lane has no neighbour to spoil.
    let mut pending: Vec<(InstId, bool)> = casts.iter().copied().filter(widens).map(|id| (id, false)).collect();
    let mut seen = FxHashSet::default();
    let mut to_freeze = FxHashSet::default();
    while let Some((id, is_one_lane)) = pending.pop() {
        if !seen.insert((id, is_one_lane)) || !passes_poison(module, function, &function[id]) {
            continue;
        }
        function[id].flags -= PROMISES;
        if makes_poison(function, &function[id]) && can_freeze(model, function[id].ty) {
            to_freeze.insert(Value::Inst(id));
            continue;
        }
        let takes_one_lane = is_one_lane || inserts_a_scalar(function, &function[id]);
        for index in 0..function[id].data_operands().len() {
            let operand = function[id].operands[index].clone();
            let ty = function.type_of(&operand);
            let is_one_lane = takes_one_lane && !ty.is_vector();
            if let Value::Constant(constant) = &operand {
                function[id].operands[index] = Value::Constant(defined(model, &function[id], constant));
            } else if !comes_from_outside(module, function, &operand) {
                pending.extend(operand.as_inst().map(|source| (source, is_one_lane)));
            } else if (ty.is_vector() || is_one_lane) && can_freeze(model, ty) {
                // The result of an `invoke` exists only on the edge, so a phi that takes it is frozen in its place.
                let is_on_edge = function[id].opcode == Opcode::Phi && is_invoked(function, &operand);
                to_freeze.insert(if is_on_edge { Value::Inst(id) } else { operand });
            } else if ty.is_vector() && keeps_lanes_apart(function, &function[id]) && can_freeze(model, function[id].ty)
            {
                to_freeze.insert(Value::Inst(id));
            } else if can_freeze_by_lane(model, ty) && function[id].opcode != Opcode::Phi {
                to_freeze.insert(operand);
            } else if can_freeze_by_lane(model, ty) {
                to_freeze.insert(Value::Inst(id));
            }
        }
    }
    freeze(function, model, &to_freeze);
}

fn can_freeze(model: &Model, ty: Type) -> bool {
    model.price("freeze", ty, &[ty], &[]).legal().is_some()
}

/// Whether a short vector can be taken apart, and put together again as one integer.
fn can_freeze_by_lane(model: &Model, ty: Type) -> bool {
    if !ty.is_vector() || !ty.is_numeric() || ty.bits() > 64 {
        return false;
    }
    let index = Constant::zero(Type::I32);
    model.price("extractelement", ty.lane_type(), &[ty, Type::I32], &[None, Some(&index)]).legal().is_some()
        && model.price("bitcast", ty, &[Type::int(ty.bits())], &[None]).legal().is_some()
}

/// Whether it is `insertelement`, or an intrinsic that puts a scalar beside the lanes of a vector.
fn inserts_a_scalar(function: &Function, inst: &Inst) -> bool {
    let takes_vector = inst.arguments().iter().any(|operand| function.type_of(operand).is_vector());
    let is_lane_move = matches!(inst.opcode, Opcode::Call(_)) && Op::of(inst).is_some_and(Op::moves_lanes);
    inst.is_simple("insertelement") || (is_lane_move && takes_vector && inst.ty.is_vector())
}

/// Whether a poison lane of an operand spoils no other bits of the result.
fn keeps_lanes_apart(function: &Function, inst: &Inst) -> bool {
    !inst.is_simple("bitcast") || function.type_of(&inst.operands[0]).lane_bits() >= inst.ty.lane_bits()
}

/// Whether another function could have made it poison.
fn comes_from_outside(module: &Module, function: &Function, value: &Value) -> bool {
    match *value {
        Value::Param(index) => !function.params[index as usize].has_attribute("noundef"),
        Value::Inst(id) => {
            let is_call = matches!(function[id].opcode, Opcode::Call(_)) || is_invoked(function, value);
            is_call && Op::performed_by(module, function, &function[id]).is_none()
        }
        Value::Constant(_) => false,
    }
}

fn is_invoked(function: &Function, value: &Value) -> bool {
    value.as_inst().is_some_and(|id| function[id].is_terminator())
}

/// Memory holds only bits, and a pointer that is poison may not be used at all.
fn passes_poison(module: &Module, function: &Function, inst: &Inst) -> bool {
    !inst.ty.is_pointer()
        && !inst.is_simple("freeze")
        && (matches!(inst.opcode, Opcode::Simple(_) | Opcode::Phi | Opcode::ExtractValue(_))
            || Op::performed_by(module, function, inst).is_some())
}

/// Whether it can give poison from operands that are not, even without flags.
fn makes_poison(function: &Function, inst: &Inst) -> bool {
    let last = inst.arguments().last().and_then(Value::as_constant);
    let is_below = |limit: u32| last.and_then(Constant::as_splat).is_some_and(|bits| bits < limit.into());
    match Op::of(inst).and_then(Op::generic) {
        Some(Generic::FPToSI | Generic::FPToUI) => true,
        Some(Generic::Shl | Generic::LShr | Generic::AShr) => !is_below(inst.ty.lane_bits()),
        Some(Generic::ExtractElement | Generic::InsertElement) => !is_below(function.type_of(&inst.operands[0]).lanes),
        Some(Generic::ShuffleVector) => {
            last.and_then(Constant::lanes).is_some_and(|lanes| lanes.iter().any(|lane| lane.bits().is_none()))
        }
        // Their second operand says whether the edge case is poison.
        Some(Generic::Abs | Generic::Ctlz | Generic::Cttz) => !is_below(1),
        _ => false,
    }
}

/// A constant operand without poison. Nor does it keep `undef`, which some tools take for poison, unless the user
/// is an intrinsic of the target, which sees only bits, or the target cannot build the constant otherwise.
fn defined(model: &Model, user: &Inst, constant: &Constant) -> Constant {
    let Some(lanes) = constant.lanes().filter(|lanes| lanes.iter().any(|lane| lane.bits().is_none())) else {
        return constant.clone();
    };
    let filled_with = |filler: Lane| {
        Constant::from_lanes(constant.ty, lanes.iter().map(|&lane| if lane.bits().is_some() { lane } else { filler }))
    };
    // Repeating a lane keeps a splat a splat.
    let filled = filled_with(Lane::Bits(lanes.iter().find_map(|lane| lane.bits()).unwrap_or(0)));
    let is_unused_register = lanes.iter().all(|lane| lane.bits().is_none()) && model.marks_accumulators();
    let sees_only_bits =
        (user.callee().is_some() || is_unused_register) && Op::of(user).is_some_and(|op| !op.is_lanewise());
    let is_legal = model.price("constant", constant.ty, &[], &[Some(&filled)]) != Verdict::Illegal;
    if is_legal && !sees_only_bits { filled } else { filled_with(Lane::Undef) }
}

/// Makes every user of these values take a frozen copy.
fn freeze(function: &mut Function, model: &Model, values: &FxHashSet<Value>) {
    if values.is_empty() {
        return;
    }
    let mut frozen = FxHashMap::default();
    let originals = function.insts.len();
    for block in function.block_ids() {
        let mut order = Vec::new();
        // What is defined, and has no copy yet because phis and landing pads lead their block.
        let mut due: Vec<Value> = Vec::new();
        if block == BlockId::ENTRY {
            due.extend((0..function.params.len() as u32).map(Value::Param));
        }
        for id in std::mem::take(&mut function.blocks[block.index()].insts) {
            let is_leading = function[id].opcode == Opcode::Phi || is_landing_pad(&function[id]);
            if !is_leading {
                for value in due.drain(..).filter(|value| values.contains(value)) {
                    let copy = add_freeze(function, model, &value, &mut order);
                    frozen.insert(value, copy);
                }
                // An `invoke` ends its block, so each user has its own copy.
                for index in 0..function[id].operands.len() {
                    let operand = function[id].operands[index].clone();
                    let is_debug = matches!(function[id].opcode, Opcode::Debug(_));
                    if is_invoked(function, &operand) && values.contains(&operand) && !is_debug {
                        function[id].operands[index] = add_freeze(function, model, &operand, &mut order);
                    }
                }
            }
            order.push(id);
            due.push(Value::Inst(id));
        }
        function.blocks[block.index()].insts = order;
    }
    for operand in function.insts[..originals].iter_mut().flat_map(|inst| &mut inst.operands) {
        if let Some(copy) = frozen.get(operand) {
            operand.clone_from(copy);
        }
    }
}

fn is_landing_pad(inst: &Inst) -> bool {
    let Opcode::Other { template, .. } = &inst.opcode else { return false };
    matches!(template.0.first(), Some(Piece::Text(text)) if text.starts_with("landingpad"))
}

fn add_freeze(function: &mut Function, model: &Model, value: &Value, order: &mut Vec<InstId>) -> Value {
    let ty = function.type_of(value);
    let mut add = |name: &str, ty: Type, operands: Vec<Value>| {
        let id = function.add_inst(Inst::new(Opcode::simple(name), ty, operands));
        order.push(id);
        Value::Inst(id)
    };
    if can_freeze(model, ty) {
        return add("freeze", ty, vec![value.clone()]);
    }
    let number = |ty: Type, number: u32| Value::Constant(Constant::splat(ty, number.into()));
    let whole = Type::int(ty.bits());
    let mut packed = number(whole, 0);
    for index in 0..ty.lanes {
        let lane = add("extractelement", ty.lane_type(), vec![value.clone(), number(Type::I32, index)]);
        let mut bits = add("freeze", ty.lane_type(), vec![lane]);
        if ty.is_float() {
            bits = add("bitcast", Type::int(ty.lane_bits()), vec![bits]);
        }
        if ty.lanes > 1 {
            bits = add("zext", whole, vec![bits]);
        }
        if index > 0 {
            bits = add("shl", whole, vec![bits, number(whole, index * ty.lane_bits())]);
            bits = add("or", whole, vec![packed, bits]);
        }
        packed = bits;
    }
    add("bitcast", ty, vec![packed])
}
