//! Carries round a loop only the bits that the next trip reads.
//!
//! LLVM turns the phi of a `short` sum into an `int`, and sign-extends its low half on every trip:
//!
//! ```text
//! sum = phi i32 [0, next];  next = (sum << 16 >> 16) + x     =>     low = phi i16 [0, trunc next];  sum = zext low
//! ```
//!
//! That is sound because every user of the phi drops the upper bits. Their flags may speak of those bits, so they go.

use super::edit::{insert_after_phis, insert_before_terminator};
use crate::cost::Model;
use crate::ir::{BlockId, Cfg, Flags, Function, Inst, InstId, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

pub(super) fn narrow_phis(_: &Module, _: &Model, input: &Function) -> Option<Function> {
    let cfg = Cfg::new(input);
    let headers = cfg.loop_ids().map(|id| cfg[id].header);
    let phis: Vec<(BlockId, InstId)> = headers
        .flat_map(|header| input.insts_of(header).map(move |(id, inst)| (header, id, inst)))
        .filter(|(_, _, inst)| inst.opcode == Opcode::Phi && inst.ty == Type::I32)
        .filter(|(_, _, phi)| phi.blocks.iter().all(|&from| input.terminator(from).opcode == Opcode::Br))
        .map(|(header, id, _)| (header, id))
        .collect();
    let mut users: FxHashMap<InstId, Vec<InstId>> = phis.iter().map(|&(_, phi)| (phi, Vec::new())).collect();
    for (user, inst) in input.placed_insts().filter(|(_, inst)| !matches!(inst.opcode, Opcode::Debug(_))) {
        for used in inst.operands.iter().filter_map(Value::as_inst) {
            users.entry(used).and_modify(|users| users.push(user));
        }
    }
    let mut output = None;
    for (header, phi) in phis {
        let Some(bits @ (8 | 16)) = users[&phi].iter().map(|&user| bits_read(&input[user])).max() else { continue };
        let function = output.get_or_insert_with(|| Function { original: None, ..input.clone() });
        users[&phi].iter().for_each(|&user| function[user].flags = Flags::empty());
        narrow(function, header, phi, Type::int(bits));
    }
    output
}

/// How many low bits of its first operand decide the result.
fn bits_read(user: &Inst) -> u32 {
    let constant = user.operands.get(1).and_then(Value::as_constant).and_then(|constant| constant.as_splat());
    match constant {
        Some(amount @ 0..32) if user.is_simple("shl") => 32 - amount as u32,
        Some(mask) if user.is_simple("and") => u64::BITS - mask.leading_zeros(),
        None if user.is_simple("trunc") => user.ty.bits(),
        _ => 32,
    }
}

fn narrow(function: &mut Function, header: BlockId, phi: InstId, ty: Type) {
    let wide = function[phi].clone();
    let cast = |keyword, ty, value| Inst { span: wide.span, ..Inst::new(Opcode::simple(keyword), ty, vec![value]) };
    // A block that branches here twice has to give one value.
    let mut truncated: FxHashMap<BlockId, InstId> = FxHashMap::default();
    for (value, &from) in wide.operands.iter().zip(&wide.blocks) {
        truncated
            .entry(from)
            .or_insert_with(|| insert_before_terminator(function, from, cast("trunc", ty, value.clone())));
    }
    let operands = wide.blocks.iter().map(|from| Value::Inst(truncated[from])).collect();
    let low = function.add_inst(Inst { ty, operands, ..wide.clone() });
    function.blocks[header.index()].insts.iter_mut().filter(|id| **id == phi).for_each(|id| *id = low);
    function[phi] = cast("zext", wide.ty, Value::Inst(low));
    insert_after_phis(function, header, phi);
}
