//! Other orders for the blocks of a function that spills.
//!
//! The first order follows the input, which suits a pipeline better. So the scheduler chooses among them.

use crate::cost::Model;
use crate::ir::{Flags, Function, Inst, InstId, Module, Opcode, Value};
use crate::ops::{Effects, LookUp, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many of the instructions that could go next are compared, which keeps long blocks linear.
const WINDOW: usize = 32;

/// An instruction of the block. Numbers are places in the first order.
#[derive(Default)]
pub(super) struct Item {
    /// What must come before it.
    after: SmallVec<[usize; 4]>,
    followers: u32,
    /// The item whose registers hold its result: itself, unless it only renames another.
    owner: usize,
    /// The owners of its operands.
    reads: SmallVec<[usize; 3]>,
    /// What its result takes of the vector registers.
    bits: u32,
    is_live: bool,
    /// Whether its result is a scalar, such as a mask.
    is_scalar: bool,
    /// Whether it needs nothing of the block but others of its kind, so that it can wait for its first user.
    can_wait: bool,
}

pub(super) fn reorder(module: &Module, function: &mut Function, model: &Model, order: fn(Vec<Item>) -> Vec<usize>) {
    for block in function.block_ids() {
        let insts = &function[block].insts;
        let insts = &insts[..insts.len() - 1];
        // A landing pad leads its block, as phis do.
        let leading = insts.iter().take_while(|&&id| matches!(function[id].opcode, Opcode::Phi | Opcode::Other { .. }));
        let (start, body) = (leading.clone().count(), &insts[leading.count()..]);
        let order: Vec<InstId> = order(items(module, function, model, body)).into_iter().map(|at| body[at]).collect();
        function.blocks[block.index()].insts[start..][..order.len()].copy_from_slice(&order);
    }
}

fn items(module: &Module, function: &Function, model: &Model, body: &[InstId]) -> Vec<Item> {
    let places: FxHashMap<InstId, usize> = body.iter().copied().zip(0..).collect();
    let (mut items, mut effect, mut readers) = (Vec::<Item>::new(), None, Vec::new());
    for (place, inst) in body.iter().map(|&id| &function[id]).enumerate() {
        let mut after: SmallVec<[usize; 4]> =
            inst.operands.iter().filter_map(|operand| places.get(&Value::as_inst(operand)?).copied()).collect();
        let mut reads: SmallVec<[usize; 3]> = after.iter().map(|&operand| items[operand].owner).collect();
        reads.sort_unstable();
        reads.dedup();
        reads.retain(|owner| items[*owner].bits > 0 && !matches!(inst.opcode, Opcode::Debug(_)));
        let effects = effects_of(module, function, inst);
        let bits = model.vector_register_bits(inst.ty);
        let is_narrower = |owner: usize| bits > 0 && bits < items[owner].bits && effects == Effects::Pure;
        let is_view = matches!(inst.opcode, Opcode::ExtractValue(_)) || inst.is_simple("bitcast");
        let (owner, bits) = match reads[..] {
            [owner] if (is_view && bits > 0) || is_narrower(owner) => (owner, 0),
            _ => (place, bits),
        };
        match effects {
            Effects::Pure => {}
            Effects::ReadsControl => {
                after.extend(effect);
                readers.push(place);
            }
            _ => after.extend(readers.drain(..).chain(effect.replace(place))),
        }
        after.iter().for_each(|&earlier| items[earlier].followers += 1);
        let can_wait =
            inst.ty.is_vector() && effects == Effects::Pure && after.iter().all(|&operand| items[operand].can_wait);
        let is_scalar = inst.ty.is_numeric() && !inst.ty.is_vector();
        items.push(Item { after, owner, reads, bits, is_scalar, can_wait, ..Item::default() });
    }
    items
}

/// A load or a division counts as reading the control registers: each stays between the effects around it.
fn effects_of(module: &Module, function: &Function, inst: &Inst) -> Effects {
    match (&inst.opcode, Op::performed_by(module, function, inst)) {
        (Opcode::Gep(_) | Opcode::ExtractValue(_) | Opcode::Debug(_), _) => Effects::Pure,
        (Opcode::Load { .. }, _) if !inst.flags.contains(Flags::VOLATILE) => Effects::ReadsControl,
        (_, Some(op)) if LookUp::of(op).is_some() => Effects::ReadsControl,
        (_, Some(op)) if op.is_convergent() => Effects::Ordered,
        (_, Some(op)) if op.may_trap() && op.effects() == Effects::Pure => Effects::ReadsControl,
        (_, op) => op.map_or(Effects::Ordered, Op::effects),
    }
}

/// From the end backwards, whatever keeps fewest vectors live.
pub(super) fn backwards(mut items: Vec<Item>) -> Vec<usize> {
    let last = items.iter().zip(0..).filter(|(item, _)| item.followers == 0);
    let mut ready: BTreeSet<(bool, usize)> = last.map(|(item, place)| (item.can_wait, place)).collect();
    let mut order = Vec::new();
    loop {
        let growth = |&&(_, place): &&(bool, usize)| {
            let woken = items[place].reads.iter().map(|&owner| &items[owner]).filter(|owner| !owner.is_live);
            let growth = woken.map(|owner| owner.bits).sum::<u32>().saturating_sub(items[place].bits);
            if items[place].can_wait { 0 } else { growth }
        };
        let Some(&(can_wait, place)) = ready.iter().rev().take(WINDOW).min_by_key(growth) else { break };
        ready.remove(&(can_wait, place));
        order.push(place);
        std::mem::take(&mut items[place].reads).into_iter().for_each(|owner| items[owner].is_live = true);
        for earlier in std::mem::take(&mut items[place].after) {
            items[earlier].followers -= 1;
            ready.extend((items[earlier].followers == 0).then_some((items[earlier].can_wait, earlier)));
        }
    }
    order.reverse();
    order
}

/// Finishes one operand before it starts the next. A mask goes first, since it waits in no vector register and may be
/// the last use of one. Then the longest chain does, so that little waits while it runs.
pub(super) fn depth_first(mut items: Vec<Item>) -> Vec<usize> {
    let mut depths = vec![0_usize; items.len()];
    for place in 0..items.len() {
        let mut after = std::mem::take(&mut items[place].after);
        depths[place] = after.iter().map(|&earlier| depths[earlier] + 1).max().unwrap_or(0);
        after.sort_by_key(|&earlier| Reverse((items[earlier].is_scalar, depths[earlier])));
        items[place].after = after;
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; items.len()]);
    for root in (0..items.len()).filter(|&place| items[place].followers == 0) {
        let mut path = vec![(root, items[root].after.iter())];
        while let Some((place, rest)) = path.last_mut() {
            if let Some(&earlier) = rest.find(|&&earlier| !is_placed[earlier]) {
                path.push((earlier, items[earlier].after.iter()));
            } else {
                is_placed[*place] = true;
                order.push(*place);
                path.pop();
            }
        }
    }
    order
}
