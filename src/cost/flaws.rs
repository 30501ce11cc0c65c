//! The instructions of a function that need more than speed.

use super::alignment::atomic_access;
use super::operation::Operation;
use super::{Model, Price, Verdict, narrowing_stores};
use crate::ir::{Flags, Function, InstId, Module, Type};
use crate::ops::{FpMode, Op};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// Why an instruction cannot stay as it is, or should not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flaw {
    /// The back end rejects it.
    Illegal,
    /// The back end accepts it, and computes something else.
    Inexact,
    /// A vector access whose address may lack the alignment that the hardware needs.
    Misaligned,
    /// It compiles, but is slow, unconfirmed or missing from some releases.
    Discouraged,
}

#[derive(Clone, Debug)]
pub struct Flawed {
    pub inst: InstId,
    pub flaw: Flaw,
    /// Such as `fmul <2 x bfloat>`.
    pub operation: String,
}

fn is_float_sum(op: Op, ty: Type) -> bool {
    op.is_float_addition() && ty.lane_type() == Type::F32
}

/// Whether this is a `float` sum whose flags allow the device's adder, which is not IEEE.
pub fn may_use_adder(op: Op, ty: Type, freedoms: Flags) -> bool {
    is_float_sum(op, ty) && freedoms.contains(Flags::REASSOC)
}

impl Model {
    /// Whether this spells the device's own vector addition. In an input, it means that instruction.
    pub fn is_device_sum(&self, op: Op, ty: Type) -> bool {
        is_float_sum(op, ty)
            && ty.is_vector()
            && self.price(op.name(), ty, &[ty, ty], &[None, None]).legal().is_some_and(|price| price.is_inexact)
    }
}

/// The flaws of a function, in order. `fp` says what counts as exact.
pub fn flaws(model: &Model, module: &Module, function: &Function, fp: FpMode) -> Vec<Flawed> {
    let sunk = stores_past_a_mode(model, function);
    let flawed = function.placed_insts().filter_map(|(id, inst)| {
        if sunk.contains(&id) {
            let operation = "store of a narrowing after a change of its mode".to_owned();
            return Some(Flawed { inst: id, flaw: Flaw::Illegal, operation });
        }
        if let Some((ty, align)) = atomic_access(inst)
            && model.is_misaligned(&module.layout, ty, align)
        {
            return Some(Flawed { inst: id, flaw: Flaw::Misaligned, operation: format!("atomic access of {ty}") });
        }
        let operation = Operation::of(model, module, function, inst);
        let flaw = flaw_of(model, module, &operation, inst.flags | fp.implied_flags())?;
        let is_test = operation.name.contains("cmp.") || operation.ty == Type::VOID;
        let ty = operation.operands.first().filter(|_| is_test).unwrap_or(&operation.ty);
        Some(Flawed { inst: id, flaw, operation: format!("{} {ty}", operation.name) })
    });
    flawed.collect()
}

/// The stores at which the back end would run a narrowing under the wrong mode.
pub(super) fn stores_past_a_mode(model: &Model, function: &Function) -> FxHashSet<InstId> {
    narrowing_stores(model, function).iter().filter(|found| found.crosses_a_mode).map(|found| found.store).collect()
}

fn flaw_of(model: &Model, module: &Module, operation: &Operation, freedoms: Flags) -> Option<Flaw> {
    let Operation { name, ty, .. } = *operation;
    let may_be_inexact =
        Op::named(name).is_some_and(|op| may_use_adder(op, ty, freedoms) || model.is_device_sum(op, ty));
    match operation.verdict(model) {
        Verdict::Illegal => Some(Flaw::Illegal),
        _ if operation.align.is_some_and(|align| model.is_misaligned(&module.layout, ty, align)) => {
            Some(Flaw::Misaligned)
        }
        Verdict::Legal(Price { is_inexact: true, .. }) if !may_be_inexact => Some(Flaw::Inexact),
        Verdict::Legal(Price { is_discouraged: true, .. }) => Some(Flaw::Discouraged),
        _ => None,
    }
}
