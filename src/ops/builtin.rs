//! Which calls of a library's names may be taken for the operations that those names usually stand for.

use super::Op;
use crate::ir::{Function, Inst, Module, Opcode};

impl Op {
    /// Like [`Op::of`], but `None` for a call that has to stay a call: of a function that the module defines, or
    /// one that is `nobuiltin` or `strictfp`.
    pub fn performed_by(module: &Module, caller: &Function, inst: &Inst) -> Option<Op> {
        let op = Op::of(inst)?;
        let (Opcode::Call(call), Some(callee)) = (&inst.opcode, inst.callee()) else { return Some(op) };
        let is_defined = module.function(callee).is_some_and(|function| !function.is_declaration());
        let is_strict = !callee.starts_with("llvm.") && module.has_attribute(&call.suffix, "strictfp");
        if is_defined || is_strict || is_nobuiltin(module, caller, inst) { None } else { Some(op) }
    }
}

/// Whether a call is of the program's own function, whatever library routine has the same name.
pub fn is_nobuiltin(module: &Module, caller: &Function, inst: &Inst) -> bool {
    let (Opcode::Call(call), Some(callee)) = (&inst.opcode, inst.callee()) else { return false };
    if callee.starts_with("llvm.") {
        return false;
    }
    if module.has_attribute(&caller.suffix, "no-builtins")
        || module.has_attribute(&caller.suffix, &format!("no-builtin-{callee}"))
    {
        return true;
    }
    let is_declared_so =
        module.function(callee).is_some_and(|callee| module.has_attribute(&callee.suffix, "nobuiltin"));
    // `builtin` on the call overrides the declaration.
    (is_declared_so || module.has_attribute(&call.suffix, "nobuiltin"))
        && !module.has_attribute(&call.suffix, "builtin")
}
