//! An instruction as the model sees it: a name, types and constants.

use super::{Model, Verdict};
use crate::ir::{Constant, Flags, Function, Inst, Module, Opcode, Piece, Type};
use crate::ops::{Op, is_nobuiltin};
use smallvec::SmallVec;

pub(super) struct Operation<'a> {
    pub name: &'static str,
    pub op: Option<Op>,
    /// The result's type, or for a store the stored type.
    pub ty: Type,
    pub operands: SmallVec<[Type; 4]>,
    pub constants: SmallVec<[Option<&'a Constant>; 4]>,
    /// The alignment that a load or store claims.
    pub align: Option<u32>,
}

/// For each of a function's instructions, a bit for each operand that its price takes to be a constant.
pub fn immediates(model: &Model, module: &Module, function: &Function) -> Vec<u32> {
    let mut immediates = vec![0; function.insts.len()];
    for (id, inst) in function.placed_insts() {
        let price = Operation::of(model, module, function, inst).verdict(model).legal();
        immediates[id.index()] = price.map_or(0, |price| price.immediates);
    }
    immediates
}

impl<'a> Operation<'a> {
    pub fn of(model: &Model, module: &Module, function: &Function, inst: &'a Inst) -> Operation<'a> {
        let operands: SmallVec<[Type; 4]> = inst.arguments().iter().map(|value| function.type_of(value)).collect();
        let ty = if matches!(inst.opcode, Opcode::Store { .. }) { operands[0] } else { inst.ty };
        let op = Op::performed_by(module, function, inst);
        let name = match &inst.opcode {
            Opcode::Simple(keyword) => keyword.as_str(),
            Opcode::Call(_) => match op {
                Some(op) => in_order(model, op.name(), inst.flags),
                None => callee_name(model, module, function, inst, &operands),
            },
            Opcode::ExtractValue(_) => "extractvalue",
            Opcode::InsertValue(_) => "insertvalue",
            Opcode::Gep(_) => "getelementptr",
            Opcode::Load { .. } => "load",
            Opcode::Store { .. } => "store",
            Opcode::Alloca { .. } => "alloca",
            Opcode::Phi => "phi",
            Opcode::Br => "br",
            Opcode::Switch => "switch",
            Opcode::Ret => "ret",
            Opcode::Unreachable => "unreachable",
            Opcode::Debug(_) => "llvm.dbg.value",
            Opcode::Other { template, .. } => match template.0.first() {
                Some(Piece::Text(text)) => keyword_of(text),
                _ => "",
            },
        };
        let align = match inst.opcode {
            Opcode::Load { align } | Opcode::Store { align } => {
                Some(align.unwrap_or_else(|| module.layout.align_of(ty).map_or(1, |align| align.min(1 << 16) as u32)))
            }
            _ => None,
        };
        let constants = inst.arguments().iter().map(|value| value.as_constant()).collect();
        Operation { name, op, ty, operands, constants, align }
    }

    pub fn verdict(&self, model: &Model) -> Verdict {
        match self.align {
            Some(align) => model.price_access(self.name, self.ty, align),
            None => model.price(self.name, self.ty, &self.operands, &self.constants),
        }
    }
}

/// The name under which the model knows a call that is no operation.
fn callee_name(model: &Model, module: &Module, function: &Function, inst: &Inst, operands: &[Type]) -> &'static str {
    let Some(callee) = inst.callee() else { return "call" };
    if module.function(callee).is_some_and(|callee| !callee.is_declaration()) {
        return "call";
    }
    let name = callee.as_str().trim_matches('"');
    // The program brings its own function of this name, so it does not matter what the library lacks.
    let is_in_library = || {
        let price = model.price(name, inst.ty, operands, &[]).legal();
        price.is_some_and(|price| !price.is_discouraged && !price.is_inexact)
    };
    if is_nobuiltin(module, function, inst) && !is_in_library() { "call" } else { name }
}

/// A float reduction that must keep its order is another operation, where the model has a row for it.
fn in_order(model: &Model, name: &'static str, flags: Flags) -> &'static str {
    let ordered = match name {
        "llvm.vector.reduce.fadd" => "llvm.vector.reduce.fadd.ordered",
        "llvm.vector.reduce.fmul" => "llvm.vector.reduce.fmul.ordered",
        _ => return name,
    };
    if !flags.contains(Flags::REASSOC) && model.lists(ordered) { ordered } else { name }
}

/// The name for an instruction that the IR keeps as text. An atomic access is not the plain one that models list.
fn keyword_of(text: &str) -> &'static str {
    match text.split_whitespace().next().unwrap_or_default() {
        "load" | "store" => "atomic",
        keyword => ustr::ustr(keyword).as_str(),
    }
}
