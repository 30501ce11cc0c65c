//! The sizes of the objects that a pointer may point into.
//!
//! LLVM takes an access that is larger than a defined global or an `alloca` to touch nothing in it, and may then
//! move a store to the object past it. So a load may not be widened beyond the size of its object.

use super::{Graph, Id, Kind, VarSource};
use crate::ir::{Constant, ConstantKind, InstId, Opcode, Value};
use rustc_hash::FxHashSet;

/// A pointer, in the graph or in the input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pointer<'a> {
    Class(Id),
    Inst(InstId),
    Constant(&'a Constant),
}

impl<'a> Pointer<'a> {
    fn of(value: &'a Value) -> Option<Pointer<'a>> {
        match value {
            Value::Inst(id) => Some(Pointer::Inst(*id)),
            Value::Constant(constant) => Some(Pointer::Constant(constant)),
            Value::Param(_) => None,
        }
    }
}

impl Graph<'_> {
    /// Whether a pointer may point into a defined global or an `alloca` of fewer bytes than this.
    pub fn may_be_in_smaller_object(&self, pointer: Id, bytes: u32) -> bool {
        let layout = &self.module.layout;
        let mut pending = vec![Pointer::Class(pointer)];
        let mut seen = FxHashSet::default();
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            let mut size = None;
            match pointer {
                Pointer::Class(class) => match &self.definition(class).kind {
                    Kind::Constant(constant) => pending.push(Pointer::Constant(constant)),
                    Kind::Var(var) if let VarSource::Inst(id) = self.var(*var).source => {
                        pending.push(Pointer::Inst(id))
                    }
                    Kind::Gep { .. } | Kind::Apply(_) => {
                        let operands = self.definition(class).children.iter().copied();
                        pending.extend(operands.filter(|&operand| self.ty(operand).is_pointer()).map(Pointer::Class));
                    }
                    _ => {}
                },
                Pointer::Inst(id) => {
                    let inst = &self.function[id];
                    match inst.opcode {
                        Opcode::Alloca { allocated, .. } => {
                            let count = inst.operands.first().map_or(Some(1), |count| count.as_constant()?.as_splat());
                            size = count.and_then(|count| layout.size_of(allocated)?.checked_mul(count));
                        }
                        Opcode::Load { .. } => {}
                        // A call such as `llvm.ptrmask` may give back a pointer that it took.
                        _ => {
                            let operands = inst.arguments().iter();
                            let pointers = operands.filter(|operand| self.function.type_of(operand).is_pointer());
                            pending.extend(pointers.filter_map(Pointer::of));
                        }
                    }
                }
                Pointer::Constant(constant) => match &constant.kind {
                    ConstantKind::Global(name) => {
                        let defined = self.module.global(*name).filter(|global| global.initializer.is_some());
                        size = defined.and_then(|global| layout.size_of(global.ty));
                    }
                    ConstantKind::Expression(expression) => {
                        pending.extend(expression.operands.iter().map(Pointer::Constant))
                    }
                    _ => {}
                },
            }
            if size.is_some_and(|size| size < bytes.into()) {
                return true;
            }
        }
        false
    }
}
