//! The values of a function's parameters at which its branches turn.

use crate::ir::{Constant, Function, Opcode, Value};

/// How many instructions may lie between a branch and a parameter that decides it.
const DEPTH: u32 = 4;

/// For each parameter, the constants in the conditions that it is part of.
pub fn turning_points(function: &Function) -> Vec<Vec<i64>> {
    let mut points = vec![Vec::new(); function.params.len()];
    for block in function.block_ids() {
        let branch = function.terminator(block);
        if let (Opcode::Br | Opcode::Switch, [tested, cases @ ..]) = (&branch.opcode, &branch.operands[..]) {
            trace(function, tested, &constants(cases), DEPTH, &mut points);
        }
    }
    points
}

fn constants(values: &[Value]) -> Vec<i64> {
    let scalars = values.iter().filter_map(Value::as_constant).filter(|constant| constant.ty.is_int());
    scalars.filter_map(Constant::as_signed).collect()
}

/// `met` has the constants between the branch and `value`.
fn trace(function: &Function, value: &Value, met: &[i64], depth: u32, points: &mut [Vec<i64>]) {
    match value {
        Value::Param(index) => points[*index as usize].extend(met),
        Value::Inst(id) if depth > 0 && matches!(function[*id].opcode, Opcode::Simple(_)) => {
            let operands = &function[*id].operands;
            let met = [met, &constants(operands)].concat();
            for operand in operands {
                trace(function, operand, &met, depth - 1, points);
            }
        }
        _ => {}
    }
}
