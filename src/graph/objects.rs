//! The sizes of the objects that a pointer may point into.
//!
//! LLVM takes an access that is larger than a defined global, an `alloca` or an argument in memory to touch nothing in
//! it, and may then move a store to the object past it. Only the store has to show the object: the load's pointer may
//! come from anywhere. So a load may not be widened beyond the size of any object that it may read.

use super::{Aliasing, Id, Kind, VarSource};
use crate::ir::{Compound, Constant, ConstantKind, Function, Global, Inst, InstId, Opcode, Param, Type, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// A pointer, in the graph or in the input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pointer<'a> {
    Class(Id),
    Inst(InstId),
    Param(u32),
    Constant(&'a Constant),
}

impl<'a> Pointer<'a> {
    fn of(value: &'a Value) -> Pointer<'a> {
        match value {
            Value::Inst(id) => Pointer::Inst(*id),
            Value::Param(index) => Pointer::Param(*index),
            Value::Constant(constant) => Pointer::Constant(constant),
        }
    }
}

/// Where a pointer comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// An object of this many bytes.
    Object(u64),
    /// An argument in memory whose size LLVM knows, but we do not.
    Unmeasured,
    /// The caller, who may pass any global, or a stack slot of its own.
    Caller,
    /// The same, through a `noalias` parameter. This function then reaches the object by no other name.
    CallerAlone,
    /// Memory, a call or an integer, which may give any object.
    Anywhere,
}

/// The sizes of the objects that a function can store to by name.
pub struct WritableObjects {
    globals: BTreeSet<u64>,
    locals: BTreeSet<u64>,
    /// Those that its callers in the module can. They count too, since the function may yet be inlined.
    of_callers: BTreeSet<u64>,
}

impl Aliasing<'_, '_> {
    pub fn writable_objects(&self) -> WritableObjects {
        let globals = self.graph.module.globals.iter().filter(|global| !global.is_constant);
        let slots = self.graph.function.placed_insts().filter_map(|(_, inst)| self.size_of_slot(inst));
        let arguments = self.graph.function.params.iter().filter_map(|param| self.size_of_argument(param));
        let globals: BTreeSet<u64> = globals.filter_map(|global| self.size_of_global(global)).collect();
        let mut of_callers = BTreeSet::new();
        if self.may_be_inlined() {
            let others = self.graph.module.functions.iter().filter(|other| other.name != self.graph.function.name);
            of_callers.extend(others.flat_map(Function::placed_insts).filter_map(|(_, inst)| self.size_of_slot(inst)));
            of_callers.extend(&globals);
        }
        WritableObjects { globals, locals: slots.chain(arguments).collect(), of_callers }
    }

    fn may_be_inlined(&self) -> bool {
        let (module, function) = (self.graph.module, self.graph.function);
        let mut insts = module.functions.iter().flat_map(Function::placed_insts);
        function.params.iter().any(|param| param.ty.is_pointer())
            && !module.has_attribute(&function.suffix, "noinline")
            && insts.any(|(_, inst)| inst.callee() == Some(function.name))
    }

    /// How many bytes from a base pointer on are known to exist throughout the function.
    pub fn existing_bytes(&self, base: Id) -> Option<u64> {
        if let Some(global) = self.global_at(base) {
            return global.existing_bytes(&self.graph.module.layout);
        }
        let Kind::Var(var) = self.graph.definition(base).kind else { return None };
        match self.graph.var(var).source {
            VarSource::Param(index) => self.graph.function.params[index as usize].dereferenceable_bytes(),
            VarSource::Inst(id) => self.size_of_slot(&self.graph.function[id]),
            VarSource::Index | VarSource::Fresh => None,
        }
    }

    /// Whether the function has promised not to store through a base pointer.
    pub fn is_read_only(&self, base: Id) -> bool {
        match self.graph.definition(base).kind {
            Kind::Var(var) if let VarSource::Param(index) = self.graph.var(var).source => ["readonly", "readnone"]
                .iter()
                .any(|name| self.graph.function.params[index as usize].has_attribute(name)),
            _ => self.global_at(base).is_some_and(|global| global.is_constant),
        }
    }

    /// Whether a pointer comes from an object of fewer bytes than this.
    pub fn is_from_smaller_object(&self, pointer: Id, bytes: u32) -> bool {
        self.sources_of(pointer).iter().any(|source| matches!(*source, Source::Object(size) if size < bytes.into()))
    }

    /// Whether a load that needs at least `needed` bytes may take whole words.
    pub fn may_widen_load(&self, pointer: Id, needed: u32, word: u32, writable: &WritableObjects) -> bool {
        // An object of less than is needed cannot be the one that is read.
        let has_small = |sizes: &BTreeSet<u64>| sizes.range(u64::from(needed.min(word))..word.into()).next().is_some();
        self.sources_of(pointer).into_iter().all(|source| match source {
            Source::Object(size) => size >= word.into(),
            Source::Unmeasured => false,
            Source::CallerAlone => !has_small(&writable.of_callers),
            Source::Caller => ![&writable.globals, &writable.of_callers].into_iter().any(has_small),
            Source::Anywhere => ![&writable.globals, &writable.locals, &writable.of_callers].into_iter().any(has_small),
        })
    }

    /// Leaves out the objects that LLVM knows no size for.
    fn sources_of(&self, pointer: Id) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut pending = vec![Pointer::Class(pointer)];
        let mut seen = FxHashSet::default();
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            sources.extend(match pointer {
                Pointer::Class(class) => self.follow_class(class, &mut pending),
                Pointer::Inst(id) => self.follow_inst(id, &mut pending),
                Pointer::Param(index) => self.source_of_param(&self.graph.function.params[index as usize]),
                Pointer::Constant(constant) => match &constant.kind {
                    ConstantKind::Global(name) => self
                        .graph
                        .module
                        .global(*name)
                        .and_then(|global| self.size_of_global(global))
                        .map(Source::Object),
                    ConstantKind::Expression(expression) => {
                        pending.extend(expression.operands.iter().map(Pointer::Constant));
                        None
                    }
                    _ => None,
                },
            });
        }
        sources
    }

    /// Adds the pointers that a class derives from to `pending`, or gives its source.
    fn follow_class<'s>(&'s self, class: Id, pending: &mut Vec<Pointer<'s>>) -> Option<Source> {
        let node = self.graph.definition(class);
        match &node.kind {
            Kind::Constant(constant) => pending.push(Pointer::Constant(constant)),
            Kind::Var(var) => match self.graph.var(*var).source {
                VarSource::Inst(id) => pending.push(Pointer::Inst(id)),
                VarSource::Param(index) => pending.push(Pointer::Param(index)),
                VarSource::Index | VarSource::Fresh => return Some(Source::Anywhere),
            },
            Kind::Gep { .. } | Kind::Apply(_)
                if node.children.iter().any(|&child| self.graph.ty(child).is_pointer()) =>
            {
                let pointers = node.children.iter().copied().filter(|&child| self.graph.ty(child).is_pointer());
                pending.extend(pointers.map(Pointer::Class));
            }
            _ => return Some(Source::Anywhere),
        }
        None
    }

    fn follow_inst<'s>(&'s self, id: InstId, pending: &mut Vec<Pointer<'s>>) -> Option<Source> {
        let inst = &self.graph.function[id];
        match inst.opcode {
            Opcode::Alloca { .. } => return self.size_of_slot(inst).map(Source::Object),
            Opcode::Load { .. } => return Some(Source::Anywhere),
            _ => {}
        }
        // A call such as `llvm.ptrmask` may give back a pointer that it took.
        let before = pending.len();
        let pointers = inst.arguments().iter().filter(|operand| self.graph.function.type_of(operand).is_pointer());
        pending.extend(pointers.map(Pointer::of));
        let is_derived = matches!(inst.opcode, Opcode::Gep(_) | Opcode::Phi | Opcode::Simple(_));
        if is_derived && pending.len() > before { None } else { Some(Source::Anywhere) }
    }

    fn source_of_param(&self, param: &Param) -> Option<Source> {
        if type_in_memory(param).is_some() {
            return Some(self.size_of_argument(param).map_or(Source::Unmeasured, Source::Object));
        }
        Some(if param.has_attribute("noalias") { Source::CallerAlone } else { Source::Caller })
    }

    /// An alias stands for a part of a defined global, or for all of it.
    fn size_of_global(&self, global: &Global) -> Option<u64> {
        if global.initializer.is_none() && !global.is_alias {
            return None;
        }
        self.graph.module.layout.size_of(global.ty)
    }

    fn size_of_slot(&self, inst: &Inst) -> Option<u64> {
        let Opcode::Alloca { allocated, .. } = inst.opcode else { return None };
        let count = inst.operands.first().map_or(Some(1), |count| count.as_constant()?.as_splat())?;
        self.graph.module.layout.size_of(allocated)?.checked_mul(count)
    }

    /// Attributes are kept as text, so only a named type has a size. Front ends pass no other.
    fn size_of_argument(&self, param: &Param) -> Option<u64> {
        let name = type_in_memory(param)?.strip_prefix('%')?;
        self.graph.module.layout.size_of(Type::compound(Compound::Named(name.into())))
    }
}

/// The type of an argument that is passed in memory, as spelled.
fn type_in_memory(param: &Param) -> Option<&str> {
    param.attributes.iter().find_map(|attribute| {
        let (name, ty) = attribute.strip_suffix(')')?.split_once('(')?;
        matches!(name.trim(), "byval" | "byref" | "sret" | "inalloca" | "preallocated").then_some(ty.trim())
    })
}
