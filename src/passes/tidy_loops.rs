//! Removes three things that hide a loop's trip count.
//!
//! - Unoptimized code computes a bound such as `n / 8` in the header, on every trip. It moves ahead of the loop, which
//!   is sound because it touches no memory and cannot trap.
//! - A `switch` whose default is `unreachable` looks like a second way out. The default is never taken, so it may as
//!   well lead to the last case.
//! - LLVM spells a loop of two trips with a flag that is set on the first. It gets a counter instead, and each phi of two
//!   constants becomes the line through them.

use super::edit::{cannot_trap, insert_after_phis, insert_before_terminator};
use crate::cost::Model;
use crate::ir::{BlockId, Cfg, Constant, Function, Inst, InstId, LoopId, Module, Opcode, Type, Value, low_bits};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::cmp::Ordering;

pub(super) fn tidy_loops(_: &Module, _: &Model, input: &Function) -> Option<Function> {
    let cfg = Cfg::new(input);
    let mut function = Cow::Borrowed(input);
    for &block in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        drop_unreachable_default(&mut function, block);
    }
    for id in cfg.loop_ids() {
        hoist_bound(&mut function, &cfg, id);
        count_two_trips(&mut function, &cfg, id);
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

fn count_two_trips(function: &mut Cow<Function>, cfg: &Cfg, id: LoopId) -> Option<()> {
    let header = cfg[id].header;
    let (&[entering, latch], &[(exiting, _)]) = (cfg.predecessors(header), &cfg[id].exits[..]) else { return None };
    // For each phi of two integer constants: its value on the first trip, and on the second.
    let pair_of = |phi: &Inst| {
        let from =
            |block: BlockId| phi.operands[phi.blocks.iter().position(|&from| from == block)?].as_constant()?.as_splat();
        (phi.opcode == Opcode::Phi && phi.ty.is_int() && !phi.ty.is_vector())
            .then(|| Some([from(entering)?, from(latch)?]))?
    };
    let pairs: Vec<(InstId, [u64; 2])> =
        function.insts_of(header).filter_map(|(id, phi)| Some((id, pair_of(phi)?))).collect();
    let branch = function.terminator(latch);
    let (flag, stays_on) = (branch.operands.first()?.as_inst()?, u64::from(branch.blocks[0] == header));
    if exiting != latch || branch.opcode != Opcode::Br || !pairs.contains(&(flag, [stays_on, 1 - stays_on])) {
        return None;
    }
    let function = function.to_mut();
    let span = function[flag].span;
    let int = |ty: Type, bits: u64| Value::Constant(Constant::splat(ty, low_bits(bits, ty.bits())));
    let simple = |keyword: &str, ty: Type, operands: Vec<Value>| Inst {
        span,
        ..Inst::new(Opcode::simple(keyword), ty, operands)
    };
    let phi =
        Inst { blocks: vec![entering, latch], span, ..Inst::new(Opcode::Phi, Type::I32, vec![int(Type::I32, 0)]) };
    let counter = function.add_inst(phi);
    let next = insert_before_terminator(
        function,
        latch,
        simple("add", Type::I32, vec![Value::Inst(counter), int(Type::I32, 1)]),
    );
    function[counter].operands.push(Value::Inst(next));
    let keyword = if stays_on == 1 { "icmp.ne" } else { "icmp.eq" };
    let test = insert_before_terminator(
        function,
        latch,
        simple(keyword, Type::I1, vec![Value::Inst(next), int(Type::I32, 2)]),
    );
    let branch = *function[latch].insts.last()?;
    function[branch].operands[0] = Value::Inst(test);
    function.blocks[header.index()].insts.insert(0, counter);
    for (phi, [first, second]) in pairs {
        let ty = function[phi].ty;
        let cast = match ty.bits().cmp(&32) {
            Ordering::Less => "trunc",
            Ordering::Equal => "bitcast",
            Ordering::Greater => "zext",
        };
        let trip = function.add_inst(simple(cast, ty, vec![Value::Inst(counter)]));
        let change = function.add_inst(simple("mul", ty, vec![Value::Inst(trip), int(ty, second.wrapping_sub(first))]));
        function[phi] = simple("add", ty, vec![Value::Inst(change), int(ty, first)]);
        function.blocks[header.index()].insts.retain(|&id| id != phi);
        [phi, change, trip].into_iter().for_each(|id| insert_after_phis(function, header, id));
    }
    Some(())
}
