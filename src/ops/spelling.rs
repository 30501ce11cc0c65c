//! From instructions to operations, and back.

use super::Op;
use super::vocabulary::{DOUBLE_TRUNC, Spelling, Suffix};
use crate::ir::{Inst, Name, Opcode, Type, Value};

impl Op {
    /// The operation that an instruction performs on `inst.arguments()`.
    ///
    /// It goes by name alone. A module may give a library name another signature, so check [`Op::result_type`].
    pub fn of(inst: &Inst) -> Option<Op> {
        match &inst.opcode {
            Opcode::Simple(keyword) => Op::named(keyword),
            Opcode::ExtractValue(path) if path.len() == 1 => Op::named(&format!("extractvalue.{}", path[0])),
            Opcode::InsertValue(path) if path.len() == 1 => Op::named(&format!("insertvalue.{}", path[0])),
            Opcode::Call(call) if call.bundles.is_empty() => Op::called(&inst.callee()?),
            _ => None,
        }
    }

    /// The operation behind a function's name.
    pub fn called(callee: &str) -> Option<Op> {
        if callee == "trunc" {
            return Op::named(DOUBLE_TRUNC);
        }
        let (mut stem, mut suffixes) = (callee, 0);
        loop {
            match Op::named(stem).map(|op| (op, op.definition().spelling)) {
                Some((op, Spelling::Call)) if suffixes == 0 => return Some(op),
                Some((op, Spelling::Overloaded(wanted))) if suffixes <= wanted.len() => return Some(op),
                _ => {}
            }
            stem = stem.rsplit_once('.').filter(|(_, suffix)| Type::from_short(suffix).is_some())?.0;
            suffixes += 1;
        }
    }

    /// The function that the operation calls at these types, if it is spelled as a call.
    pub fn callee(self, ty: Type, operands: &[Type]) -> Option<Name> {
        let suffixes = match self.definition().spelling {
            Spelling::Call => &[],
            Spelling::CallOf(function) => return Some(function.into()),
            Spelling::Overloaded(suffixes) => suffixes,
            _ => return None,
        };
        let types = suffixes.iter().map(|suffix| match suffix {
            Suffix::Result => ty,
            Suffix::Operand(index) => operands[*index],
        });
        Some(types.fold(self.name().to_owned(), |name, ty| name + "." + &ty.short()).into())
    }

    /// The instruction that performs the operation. A virtual one becomes a call of its own name, for dumps.
    pub fn instruction(self, ty: Type, types: &[Type], operands: Vec<Value>) -> Inst {
        let opcode = match self.definition().spelling {
            Spelling::Keyword => Opcode::simple(self.name()),
            Spelling::ExtractValue(field) => Opcode::ExtractValue(vec![field]),
            Spelling::InsertValue(field) => Opcode::InsertValue(vec![field]),
            _ => return Inst::call(self.callee(ty, types).unwrap_or_else(|| self.name().into()), ty, operands),
        };
        Inst::new(opcode, ty, operands)
    }
}
