//! Under `--fp fast`, rounds a `float` exponential to bf16 at once where only bf16 results depend on it.
//!
//! ```text
//! e = exp(x - m);  y[i] = bf16(e);  sum += e     =>     b = bf16(exp(x - m));  y[i] = b;  sum += float(b)
//! ```
//!
//! A rule then computes it to just that precision, and a sum can read it back from where it was stored.
//!
//! That is sound because a relative error passes through products, quotients and sums of positive terms without
//! growing, other than by adding up. The *degree* of a value counts the rounded factors whose errors it may hold. Each
//! is below 1.5 * 2^-8, so a result of degree 2 moves by at most three units in the last place of a bf16.

use crate::cost::Model;
use crate::ir::{Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::{Generic, Op};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_DEGREE: u32 = 2;
/// Bounds the steps from an exponential's argument back to what it is computed from.
const MAX_DEPTH: u32 = 8;

struct Flow<'f> {
    function: &'f Function,
    users: FxHashMap<InstId, Vec<InstId>>,
    /// The values that are never below zero.
    positive: FxHashSet<InstId>,
}

pub(super) fn round_early(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    let library =
        |inst: &Inst| Op::performed_by(module, input, inst).map(Op::underlying).filter(|op| op.is_approximated());
    let calls: Vec<(InstId, Op)> = input.placed_insts().filter_map(|(id, inst)| Some((id, library(inst)?))).collect();
    let is_exponential = |&&(id, op): &&(InstId, Op)| {
        ["llvm.exp", "llvm.exp2", "llvm.exp10"].contains(&op.name()) && input[id].ty.lane_type() == Type::F32
    };
    let exponentials: Vec<InstId> = calls.iter().filter(is_exponential).map(|&(id, _)| id).collect();
    if exponentials.is_empty() {
        return None;
    }
    let flow = Flow::new(input, &exponentials);
    // A function of one bf16 is better synthesized whole, and that may use up the error that is allowed.
    let candidates: Vec<InstId> =
        exponentials.into_iter().filter(|&id| flow.is_summed(id) || !flow.has_one_source(id)).collect();
    let own_degree = |&(id, _): &(InstId, Op)| (id, if candidates.contains(&id) { 1 } else { MAX_DEGREE });
    let degrees = flow.degrees(calls.iter().map(own_degree).collect());
    let mut output: Option<Function> = None;
    let is_rounded_already = |id: InstId| flow.users_of(id).iter().all(|&user| is_narrowing(&input[user]));
    for id in candidates.into_iter().filter(|&id| !is_rounded_already(id) && flow.ends_as_bf16(id, &degrees)) {
        round(output.get_or_insert_with(|| Function { original: None, ..input.clone() }), id, flow.users_of(id));
    }
    output
}

fn generic(inst: &Inst) -> Option<Generic> {
    Op::of(inst)?.generic()
}

fn is_narrowing(inst: &Inst) -> bool {
    generic(inst) == Some(Generic::FPTrunc) && inst.ty.lane_type() == Type::BF16
}

impl<'f> Flow<'f> {
    fn new(function: &'f Function, exponentials: &[InstId]) -> Flow<'f> {
        let mut users: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
        for (user, inst) in function.placed_insts().filter(|(_, inst)| !matches!(inst.opcode, Opcode::Debug(_))) {
            inst.operands.iter().filter_map(Value::as_inst).for_each(|used| users.entry(used).or_default().push(user));
        }
        // Sums, products and phis are taken to be positive until one of their operands is seen not to be.
        let keeps_sign = |inst: &Inst| {
            inst.opcode == Opcode::Phi || matches!(generic(inst), Some(Generic::FAdd | Generic::FMul | Generic::FDiv))
        };
        let floats = function.placed_insts().filter(|(_, inst)| inst.ty.is_float() && keeps_sign(inst));
        let mut pending: Vec<InstId> = floats.map(|(id, _)| id).collect();
        let mut flow = Flow { function, users, positive: pending.iter().chain(exponentials).copied().collect() };
        while let Some(id) = pending.pop() {
            let has_doubt =
                keeps_sign(&function[id]) && !function[id].operands.iter().all(|operand| flow.is_positive(operand));
            if has_doubt && flow.positive.remove(&id) {
                pending.extend(flow.users_of(id));
            }
        }
        flow
    }

    fn users_of(&self, id: InstId) -> &[InstId] {
        self.users.get(&id).map_or(&[], Vec::as_slice)
    }

    fn is_positive(&self, value: &Value) -> bool {
        match value {
            Value::Inst(id) => self.positive.contains(id),
            Value::Constant(constant) => constant.as_signed().is_some_and(|bits| bits >= 0),
            Value::Param(_) => false,
        }
    }

    /// Whether the relative error of an instruction is at most that of its operands, or their sum for a product.
    fn passes_error_on(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        match generic(inst) {
            Some(Generic::FMul | Generic::FDiv | Generic::FNeg | Generic::Select) => true,
            Some(Generic::FAdd) => self.positive.contains(&id),
            _ => inst.opcode == Opcode::Phi,
        }
    }

    /// A degree stops one above the most that is allowed, which a running product soon reaches.
    fn degrees(&self, mut degrees: FxHashMap<InstId, u32>) -> FxHashMap<InstId, u32> {
        let mut pending: Vec<InstId> = degrees.keys().flat_map(|&id| self.users_of(id)).copied().collect();
        while let Some(id) = pending.pop() {
            let inst = &self.function[id];
            let operands = inst.operands.iter().filter_map(|operand| degrees.get(&operand.as_inst()?).copied());
            let is_product = matches!(generic(inst), Some(Generic::FMul | Generic::FDiv));
            let degree = if is_product { operands.sum() } else { operands.max().unwrap_or(0) }.min(MAX_DEGREE + 1);
            if self.passes_error_on(id) && degrees.get(&id).is_none_or(|&known| known < degree) {
                degrees.insert(id, degree);
                pending.extend(self.users_of(id));
            }
        }
        degrees
    }

    /// The instructions that the error of a value reaches, up to those that do not pass it on.
    fn reached_from(&self, start: InstId) -> FxHashSet<InstId> {
        let (mut reached, mut pending) = (FxHashSet::default(), self.users_of(start).to_vec());
        while let Some(id) = pending.pop() {
            if reached.insert(id) && self.passes_error_on(id) {
                pending.extend(self.users_of(id));
            }
        }
        reached
    }

    fn ends_as_bf16(&self, start: InstId, degrees: &FxHashMap<InstId, u32>) -> bool {
        let is_harmless =
            |&id: &InstId| is_narrowing(&self.function[id]) || (self.passes_error_on(id) && degrees[&id] <= MAX_DEGREE);
        self.reached_from(start).iter().all(is_harmless)
    }

    fn is_summed(&self, start: InstId) -> bool {
        let reached = self.reached_from(start);
        let is_running_sum = |&id: &InstId| {
            let is_phi_of_it = |operand: InstId| {
                self.function[operand].opcode == Opcode::Phi
                    && self.function[operand].operands.contains(&Value::Inst(id))
            };
            generic(&self.function[id]) == Some(Generic::FAdd)
                && self.function[id].operands.iter().filter_map(Value::as_inst).any(is_phi_of_it)
        };
        reached.iter().any(is_running_sum)
    }

    /// Whether it is computed from constants and one value of at most 16 bits.
    fn has_one_source(&self, start: InstId) -> bool {
        let mut sources = FxHashSet::default();
        let mut pending: Vec<(&Value, u32)> = self.function[start].arguments().iter().map(|value| (value, 0)).collect();
        while let Some((value, depth)) = pending.pop() {
            let computed =
                value.as_inst().map(|id| &self.function[id]).filter(|inst| Op::of(inst).is_some_and(Op::is_lanewise));
            match computed {
                _ if value.as_constant().is_some() => {}
                _ if self.function.type_of(value).lane_bits() <= 16 => drop(sources.insert(value)),
                Some(inst) if depth < MAX_DEPTH => {
                    pending.extend(inst.arguments().iter().map(|operand| (operand, depth + 1)))
                }
                _ => return false,
            }
        }
        sources.len() == 1
    }
}

fn round(function: &mut Function, id: InstId, users: &[InstId]) {
    let (wide, span) = (function[id].ty, function[id].span);
    let cast = |keyword, ty, value| Inst { span, ..Inst::new(Opcode::simple(keyword), ty, vec![Value::Inst(value)]) };
    let rounded = function.add_inst(cast("fptrunc", Type::BF16.with_lanes(wide.lanes), id));
    let widened = function.add_inst(cast("fpext", wide, rounded));
    for block in &mut function.blocks {
        if let Some(place) = block.insts.iter().position(|&each| each == id) {
            block.insts.splice(place + 1..place + 1, [rounded, widened]);
        }
    }
    for &user in users {
        if !is_narrowing(&function[user]) {
            let operands = function[user].operands.iter_mut();
            operands
                .filter(|operand| operand.as_inst() == Some(id))
                .for_each(|operand| *operand = Value::Inst(widened));
        }
    }
}
