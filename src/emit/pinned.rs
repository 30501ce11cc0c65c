//! Keeps views of pinned globals from being read after a store. See [`crate::analysis::view_uses`].
//!
//! To the e-graph a view is a value like any other, since its equalities are true. Here a region that would read it
//! too late moves up to the load, and any other late user reads a copy. So does an ordinary instruction, which
//! LLVM's passes would feel free to move.

use crate::analysis::{self, PinnedAccess, ViewUse};
use crate::ir::{Constant, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::{Op, RegionOp};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub(super) fn protect_views(module: &Module, function: &mut Function) {
    let uses = analysis::view_uses(module, function);
    if !uses.is_empty() {
        hoist_reads(function, &uses);
        copy_views(module, function);
    }
    remove_unused_views(module, function);
}

/// Bitcasts that a hoisted read needs go with it.
fn hoist_reads(function: &mut Function, uses: &[ViewUse]) {
    let is_direct_read = |inst: &Inst| {
        Op::of(inst).and_then(RegionOp::of) == Some(RegionOp::Read)
            && inst.arguments().iter().skip(1).all(|operand| operand.as_constant().is_some())
    };
    let needs_copy = |found: &&ViewUse| found.is_clobbered && !is_direct_read(&function[found.user]);
    let copied: FxHashSet<InstId> = uses.iter().filter(needs_copy).map(|found| found.load).collect();
    let (mut after, mut moved) = (FxHashMap::<InstId, Vec<InstId>>::default(), FxHashSet::default());
    for found in uses.iter().filter(|found| found.is_clobbered && !copied.contains(&found.load)) {
        let operand = |&id: &InstId| function[id].operands[0].as_inst().filter(|&operand| operand != found.load);
        let chain: Vec<InstId> = std::iter::successors(Some(found.user), operand).collect();
        after.entry(found.load).or_default().extend(chain.into_iter().rev().filter(|&id| moved.insert(id)));
    }
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| !moved.contains(id)));
    insert_after(function, after);
}

fn copy_views(module: &Module, function: &mut Function) {
    let is_ordinary = |inst: &Inst| {
        inst.opcode != Opcode::Phi
            && !inst.callee().is_some_and(|name| name.starts_with("llvm.genx.") || name.starts_with("llvm.vc."))
            && PinnedAccess::of(module, function, inst).is_none()
    };
    let mut uses = analysis::view_uses(module, function);
    uses.retain(|found| found.is_clobbered || is_ordinary(&function[found.user]));
    let mut after = FxHashMap::<InstId, Vec<InstId>>::default();
    let mut copies = BTreeMap::<(InstId, Type), InstId>::new();
    for ViewUse { load, user, operand, .. } in uses {
        let (ty, wanted) = (function[load].ty, function.type_of(&function[user].operands[operand]));
        let Some(read) = whole_read(load, ty) else { continue };
        let mut made = |ty: Type, inst: Inst| {
            *copies.entry((load, ty)).or_insert_with(|| {
                let id = function.add_inst(Inst { name: Some("copy".into()), span: function[load].span, ..inst });
                after.entry(load).or_default().push(id);
                id
            })
        };
        let copy = made(ty, read);
        let cast = made(wanted, Inst::new(Opcode::simple("bitcast"), wanted, vec![Value::Inst(copy)]));
        function[user].operands[operand] = Value::Inst(cast);
    }
    insert_after(function, after);
}

/// `None` for a type that no region can have.
fn whole_read(load: InstId, ty: Type) -> Option<Inst> {
    let constant = |ty: Type, value: u32| Value::Constant(Constant::splat(ty, value.into()));
    let shape = [0, ty.lanes, 1].map(|value| constant(Type::I32, value));
    let rest = [constant(Type::I16, 0), Value::Constant(Constant::undef(Type::I32))];
    let (op, types) = (RegionOp::Read.on(ty), [ty, Type::I32, Type::I32, Type::I32, Type::I16, Type::I32]);
    op.result_type(&types, Some(ty)).ok()?;
    Some(op.instruction(ty, &types, [&[Value::Inst(load)], &shape[..], &rest].concat()))
}

fn insert_after(function: &mut Function, mut after: FxHashMap<InstId, Vec<InstId>>) {
    for block in &mut function.blocks {
        let with_followers = |id: InstId| [id].into_iter().chain(after.remove(&id).into_iter().flatten());
        block.insts = std::mem::take(&mut block.insts).into_iter().flat_map(with_followers).collect();
    }
}

fn remove_unused_views(module: &Module, function: &mut Function) {
    let is_view = |id: InstId| matches!(PinnedAccess::of(module, function, &function[id]), Some(PinnedAccess::Load(_)));
    if !function.placed_insts().any(|(id, _)| is_view(id)) {
        return;
    }
    let is_optional = |id: InstId| analysis::behind_bitcasts(function, &Value::Inst(id)).is_some_and(is_view);
    let required = function.placed_insts().filter(|&(id, _)| !is_optional(id));
    let mut pending: Vec<InstId> = required.map(|(id, _)| id).collect();
    let mut kept = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if kept.insert(id) {
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| kept.contains(id)));
}
