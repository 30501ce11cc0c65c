//! Keeps apart two intrinsics that the back end takes singly, but not one straight after the other.
//!
//! Extraction chooses each node by itself, so it may well choose such a pair. A copy that the back end cannot see
//! through then goes between them.

use crate::cost::Model;
use crate::ir::{Constant, Function, Inst, InstId, Lane, Opcode, Type, Value};

/// Bounds the casts and register parts that are looked through. The emitter makes no longer chains.
const MAX_RENAMES: u32 = 8;

pub(super) fn separate(function: &mut Function, model: &Model) {
    let Some(copy) = model.remake.as_ref().and_then(|remake| remake.copy.as_deref()) else { return };
    for block in function.block_ids() {
        let mut order = Vec::new();
        for id in function[block].insts.clone() {
            let user = &function[id];
            if let Some(operand) = user.callee().and(user.arguments().first()).cloned()
                && function.type_of(&operand).bits() <= model.vector_bits
                && is_rejected(function, model, user, &operand, MAX_RENAMES)
            {
                let (ty, register) = (function.type_of(&operand), model.vector_register());
                let words = register.with_lanes(ty.bits() / register.lane_bits());
                let mut push = |inst: Inst| {
                    let made: InstId = function.add_inst(inst);
                    order.push(made);
                    Value::Inst(made)
                };
                let cast = push(Inst::new(Opcode::simple("bitcast"), words, vec![operand]));
                let whole = if words == register { cast } else { push(resized(cast, words, register)) };
                let zero = Value::Constant(Constant::zero(Type::I32));
                let copied = push(Inst::call(copy.into(), register, vec![whole.clone(), whole, zero.clone(), zero]));
                let part = if words == register { copied } else { push(resized(copied, register, words)) };
                let restored = push(Inst::new(Opcode::simple("bitcast"), ty, vec![part]));
                function[id].operands[0] = restored;
            }
            order.push(id);
        }
        function.blocks[block.index()].insts = order;
    }
}

fn is_rejected(function: &Function, model: &Model, user: &Inst, operand: &Value, renames: u32) -> bool {
    let Some(source) = operand.as_inst().map(|id| &function[id]) else { return false };
    if let (Some(outer), Some(inner)) = (user.callee(), source.callee()) {
        return model.objection_to_pair(&outer, user.ty, &inner, source.ty).is_some();
    }
    let only_renames = ["bitcast", "shufflevector", "freeze"].iter().any(|name| source.is_simple(name));
    only_renames
        && renames > 0
        && source.operands.iter().any(|operand| is_rejected(function, model, user, operand, renames - 1))
}

/// The start of a vector, or the vector with undefined lanes after it.
fn resized(value: Value, from: Type, to: Type) -> Inst {
    let mask = Constant::from_lanes(Type::I32.with_lanes(to.lanes), (0..to.lanes).map(|lane| Lane::Bits(lane.into())));
    let operands = vec![value, Value::Constant(Constant::undef(from)), Value::Constant(mask)];
    Inst::new(Opcode::simple("shufflevector"), to, operands)
}
