//! The instructions of a function that need more than speed.

use super::operation::Operation;
use super::{Model, Price, Verdict};
use crate::ir::{Function, InstId, Module, Type};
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

/// Whether this is a `float` sum. One that the input wrote may stay as the back end makes it.
pub fn is_float_sum(name: &str, ty: Type) -> bool {
    matches!(name, "fadd" | "fsub") && ty.lane_type() == Type::F32
}

pub fn flaws(model: &Model, module: &Module, function: &Function) -> Vec<Flawed> {
    let flawed = function.placed_insts().filter_map(|(id, inst)| {
        let operation = Operation::of(model, module, function, inst);
        let flaw = match operation.verdict(model) {
            Verdict::Illegal => Flaw::Illegal,
            _ if operation.align.is_some_and(|align| align < model.required_alignment(operation.ty)) => {
                Flaw::Misaligned
            }
            Verdict::Legal(Price { is_inexact: true, .. }) if !is_float_sum(operation.name, operation.ty) => {
                Flaw::Inexact
            }
            Verdict::Legal(Price { is_discouraged: true, .. }) => Flaw::Discouraged,
            _ => return None,
        };
        let is_test = operation.name.contains("cmp.") || operation.ty == Type::VOID;
        let ty = operation.operands.first().filter(|_| is_test).unwrap_or(&operation.ty);
        Some(Flawed { inst: id, flaw, operation: format!("{} {ty}", operation.name) })
    });
    flawed.collect()
}
