//! Values that cannot float, although they write no memory: convergent calls, and reads of registers.

use super::Importer;
use crate::analysis::{PinnedAccess, behind_bitcasts};
use crate::graph::{Id, Kind, Node, Operation, Place};
use crate::ir::{Function, Inst, InstId, Opcode, Value};
use crate::ops::{Effects, Op, RegionOp};
use rustc_hash::FxHashSet;

/// A run of instructions in one block, over which the active lanes stay the same and no effect needs a convergent
/// call's result. Its convergent calls share one place at its end, so they may be reordered and joined.
pub(super) struct Stretch {
    place: Place,
    /// The instructions that wait for that place.
    dependents: FxHashSet<InstId>,
}

impl Importer<'_, '_> {
    pub(super) fn convergent(&mut self, id: InstId, op: Op, inst: &Inst) -> Id {
        let operands = self.values(inst.arguments());
        let stretch = self.stretch.get_or_insert_with(|| Stretch {
            place: self.graph.new_place(self.region),

            dependents: FxHashSet::default(),
        });
        stretch.dependents.insert(id);
        let operation = Operation { flags: inst.flags, ..Operation::plain(op) };
        self.graph.add(Node { place: Some(stretch.place), ..Node::value(Kind::Apply(operation), inst.ty, &operands) })
    }

    /// Ends the stretch unless this instruction can be part of it.
    pub(super) fn extend_stretch(&mut self, id: InstId, inst: &Inst, op: Option<Op>) {
        let Some(stretch) = &mut self.stretch else { return };
        let waits =
            inst.operands.iter().filter_map(Value::as_inst).any(|operand| stretch.dependents.contains(&operand));
        let is_pure = op.is_some_and(|op| op.effects() == Effects::Pure || op.is_convergent());
        let floats = matches!(inst.opcode, Opcode::Gep(_)) || (is_pure && !op.is_some_and(Op::may_trap));
        let keeps_lanes =
            is_pure || matches!(inst.opcode, Opcode::Load { .. } | Opcode::Store { .. } | Opcode::Debug(_));
        if floats {
            stretch.dependents.extend(waits.then_some(id));
        } else if waits || !keeps_lanes {
            self.end_stretch();
        }
    }

    pub(super) fn end_stretch(&mut self) {
        if let Some(Stretch { place, .. }) = self.stretch.take() {
            let mark = self.graph.add(Node::statement(Kind::Mark, place, &[]));

            self.statements.push(mark);
        }
    }

    /// A load of a pinned global is what the last load was, or a small constant that was just stored. Any other stored
    /// value is not forwarded, since the next write would then no longer be in place.
    pub(super) fn pinned(&mut self, id: InstId, inst: &Inst, access: PinnedAccess) -> Option<Id> {
        let (PinnedAccess::Load(global) | PinnedAccess::Store(global)) = access;
        let is_whole =
            |pointer: &Value| self.function.type_of(pointer).is_pointer() && is_start(self.function, pointer);
        let is_whole = inst.arguments().last().is_some_and(is_whole);
        if let Some(&known) = self.memory.registers.get(&global).filter(|_| access == PinnedAccess::Load(global))
            && is_whole
            && self.graph.ty(known) == inst.ty
        {
            return Some(known);
        }
        let effect = self.effect(id);
        self.statements.push(effect);
        let held = match access {
            PinnedAccess::Load(_) => self.values[id.index()],
            PinnedAccess::Store(_) => {
                self.memory.forget_values();
                let stored = self.value(&inst.operands[0]);
                self.graph
                    .constant_class(stored)
                    .filter(|_| self.graph.ty(stored).bits() <= 2 * self.graph.model.vector_bits)
            }
        };
        self.memory.registers.remove(&global);
        self.memory.registers.extend(held.filter(|_| is_whole).map(|held| (global, held)));
        None
    }
}

/// Whether a pointer into a global is the global itself.
fn is_start(function: &Function, pointer: &Value) -> bool {
    let is_global = |value: &Value| {
        value.as_constant().is_some_and(|constant| matches!(constant.kind, crate::ir::ConstantKind::Global(_)))
    };
    is_global(pointer)
        || pointer.as_inst().is_some_and(|id| function[id].is_simple("bitcast") && is_global(&function[id].operands[0]))
}

/// The regions that stay as they are. One next to a predefined register is the real move to or from it, and the
/// operand of the 4-bit upconversion has to keep its shape.
pub(super) fn fixed_regions(function: &Function) -> FxHashSet<InstId> {
    let calls = |id: InstId, stem: &str| function[id].callee().is_some_and(|name| name.starts_with(stem));
    let is_region = |id: InstId, kind: RegionOp| Op::of(&function[id]).and_then(RegionOp::of) == Some(kind);
    let sources = |id: InstId| function[id].arguments().iter().filter_map(|value| behind_bitcasts(function, value));
    let is_register = |id: InstId| calls(id, "llvm.genx.read.predef.reg");
    let reads_register = |id: InstId| is_region(id, RegionOp::Read) && sources(id).any(is_register);
    let mut fixed = FxHashSet::default();
    for (id, _) in
        function.placed_insts().filter(|(_, inst)| inst.callee().is_some_and(|name| name.starts_with("llvm.")))
    {
        if calls(id, "llvm.genx.write.predef.reg") {
            fixed.extend(sources(id).filter(|&source| is_region(source, RegionOp::Write)));
        } else if calls(id, "llvm.vc.internal.packed.4bit.upconvert") {
            fixed.extend(sources(id).filter(|&source| is_region(source, RegionOp::Read)));
        } else if calls(id, "llvm.genx.")
            && (reads_register(id)
                || is_region(id, RegionOp::Write)
                    && sources(id).any(|source| is_register(source) || reads_register(source)))
        {
            fixed.insert(id);
        }
    }
    fixed
}
