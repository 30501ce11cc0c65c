//! What a function does with its inputs, as far as that helps to choose them.

use super::data::Role;
use crate::analysis::Cfg;
use crate::ir::{Flags, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::Op;

/// An `and` with a constant below this makes any value fit to be a count or an index.
const SAFE_MASK: u64 = 1 << 10;

pub struct Uses {
    pub params: Vec<Role>,
    pub insts: Vec<Role>,
    /// For each instruction, whether it depends on an integer that comes from outside.
    pub is_variable: Vec<bool>,
    /// For each load of integers, the float type that they are cast to.
    pub cast_to: Vec<Option<Type>>,
    /// For each instruction, whether a sum that may be contracted takes its result.
    pub is_summed: Vec<bool>,
}

impl Uses {
    pub fn new(module: &Module, function: &Function, cfg: &Cfg) -> Uses {
        let count = function.insts.len();
        let mut uses = Uses {
            params: vec![Role::Data; function.params.len()],
            insts: vec![Role::Data; count],
            is_variable: vec![false; count],
            cast_to: vec![None; count],
            is_summed: vec![false; count],
        };
        let exits = cfg.loops.iter().flat_map(|each| &each.exits);
        let mut pending: Vec<_> = exits
            .flat_map(|&(from, _)| &function.terminator(from).operands)
            .map(|value| (value, Role::Count))
            .collect();
        let mut users = vec![Vec::new(); count];
        let mut variable = Vec::new();
        for (id, inst) in function.placed_insts() {
            let (steering, role) = steering_operands(module, inst);
            pending.extend(steering.iter().map(|value| (value, role)));
            for operand in inst.operands.iter().filter_map(Value::as_inst) {
                users[operand.index()].push(id);
                if Op::of(inst).is_some_and(Op::is_float_addition) && inst.flags.contains(Flags::CONTRACT) {
                    let is_passed_on =
                        |id: &InstId| function[*id].is_simple("fneg") || function[*id].is_simple("fpext");
                    let below = |id: &InstId| is_passed_on(id).then(|| function[*id].operands[0].as_inst()).flatten();
                    for term in std::iter::successors(Some(operand), below).take(3) {
                        uses.is_summed[term.index()] = true;
                    }
                }
                if inst.is_simple("bitcast") && inst.ty.is_float() {
                    uses.cast_to[operand.index()] = Some(inst.ty.lane_type());
                }
            }
            let is_input = |value: &Value| matches!(value, Value::Param(_)) && function.type_of(value).is_int();
            if (inst.ty.is_int() && !is_arithmetic(inst)) || inst.operands.iter().any(is_input) {
                variable.push(id);
            }
        }
        while let Some(id) = variable.pop() {
            if !std::mem::replace(&mut uses.is_variable[id.index()], true) {
                variable.extend(&users[id.index()]);
            }
        }
        while let Some((value, role)) = pending.pop() {
            match value {
                _ if !function.type_of(value).is_int() => {}
                Value::Param(index) => uses.params[*index as usize] = role.max(uses.params[*index as usize]),
                Value::Inst(id) if uses.insts[id.index()] < role => {
                    uses.insts[id.index()] = role;
                    let inst = &function[*id];
                    let is_small = |value: &Value| {
                        value.as_constant().and_then(|mask| mask.as_splat()).is_some_and(|mask| mask < SAFE_MASK)
                    };
                    if is_arithmetic(inst) && !(inst.is_simple("and") && inst.operands.iter().any(is_small)) {
                        pending.extend(inst.operands.iter().map(|operand| (operand, role)));
                    }
                }
                _ => {}
            }
        }
        uses
    }
}

fn is_arithmetic(inst: &Inst) -> bool {
    let is_extreme =
        |name: &str| ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"].iter().any(|stem| name.starts_with(stem));
    matches!(inst.opcode, Opcode::Simple(_) | Opcode::Phi) || inst.callee().is_some_and(|name| is_extreme(&name))
}

/// The operands that must be small for the instruction to be defined, or to finish soon.
fn steering_operands<'a>(module: &Module, inst: &'a Inst) -> (&'a [Value], Role) {
    let last = &inst.arguments()[inst.arguments().len().saturating_sub(1)..];
    match (&inst.opcode, inst.callee()) {
        (Opcode::Gep(_) | Opcode::Switch, _) => (&inst.operands, Role::Index),
        (Opcode::Alloca { .. }, _) => (&inst.operands, Role::Count),
        (Opcode::Simple(name), _)
            if matches!(name.as_str(), "shl" | "lshr" | "ashr" | "extractelement" | "insertelement") =>
        {
            (last, Role::Index)
        }
        (_, Some(name)) if name.trim_start_matches("llvm.").starts_with("mem") => {
            (inst.arguments().get(2..3).unwrap_or_default(), Role::Count)
        }
        (_, Some(name)) if module.function(name).is_some_and(|callee| !callee.is_declaration()) => {
            (inst.arguments(), Role::Count)
        }
        _ => (&[], Role::Data),
    }
}
