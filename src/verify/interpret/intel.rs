//! Decodes what Intel's compilers add: pinned globals, sub-group reductions and joint-matrix element calls.

use super::decode::{Decoded, Decoder};
use super::program::{Action, Leaf, Outside, Reach, Slot};
use super::sub_group::Wave;
use crate::analysis::{PinnedAccess, behind_bitcasts};
use crate::ir::{BlockId, Inst, InstId, Name, Opcode, Value};
use crate::ops::{ElementCall, Op, Reduction, RegionOp};

impl Decoder<'_> {
    /// A load of a pinned global only names registers, so each of its users reads them anew.
    pub fn read_registers(&mut self, block: BlockId, inst: &Inst) -> Decoded {
        let function = self.function;
        if inst.opcode == Opcode::Phi || inst.is_simple("bitcast") {
            return Ok(());
        }
        let phis =
            inst.blocks.iter().flat_map(|&next| function.insts_of(next)).filter(|(_, phi)| phi.opcode == Opcode::Phi);
        let passed = phis.flat_map(|(_, phi)| phi.operands.iter().zip(&phi.blocks)).filter(|(_, from)| **from == block);
        for value in inst.operands.iter().chain(passed.map(|(value, _)| value)) {
            self.reload(value)?;
        }
        // A write into the global's own value happens in place, at the store.
        if let Some(PinnedAccess::Store(global)) = PinnedAccess::of(self.module, function, inst)
            && let Some(write) = behind_bitcasts(function, &inst.operands[0]).map(|id| &function[id])
            && Op::of(write).and_then(RegionOp::of) == Some(RegionOp::Write)
            && write.arguments().first().and_then(|old| self.viewed(old)) == Some(global)
        {
            write.operands.iter().try_for_each(|value| self.reload(value))?;
            self.recompute(&inst.operands[0])?;
        }
        Ok(())
    }

    fn viewed(&self, value: &Value) -> Option<Name> {
        match PinnedAccess::of(self.module, self.function, &self.function[behind_bitcasts(self.function, value)?])? {
            PinnedAccess::Load(global) => Some(global),
            PinnedAccess::Store(_) => None,
        }
    }

    fn reload(&mut self, value: &Value) -> Decoded {
        if self.viewed(value).is_some() { self.recompute(value) } else { Ok(()) }
    }

    /// Runs a value's chain of bitcasts again, with the instruction that it starts from.
    fn recompute(&mut self, value: &Value) -> Decoded {
        let function = self.function;
        let first = behind_bitcasts(function, value);
        let inner = |&id: &InstId| function[id].operands[0].as_inst().filter(|_| Some(id) != first);
        for id in std::iter::successors(value.as_inst(), inner).collect::<Vec<_>>().into_iter().rev() {
            let (inst, to) = (&function[id], self.slot(&Value::Inst(id))?);
            match PinnedAccess::of(self.module, function, inst) {
                Some(_) => self.load(id, inst, Some(1), None, to)?,
                None => self.value(inst, Some(id), to)?,
            }
        }
        Ok(())
    }

    /// The outside sees the element itself, however it is passed.
    pub fn element_call(&mut self, id: InstId, inst: &Inst, name: Name, site: ElementCall) -> Decoded {
        let (element, pointer) =
            (Leaf { slot: self.temporary(site.element), ty: site.element }, &inst.operands[site.pointer]);
        let mut operands = Vec::new();
        for (index, argument) in inst.arguments().iter().enumerate() {
            if index != site.pointer {
                operands.push(Leaf { slot: self.slot(argument)?, ty: self.function.type_of(argument) });
            } else if !site.is_result {
                let load = Inst::new(Opcode::Load { align: None }, site.element, vec![pointer.clone()]);
                self.load(id, &load, None, None, element.slot)?;
                operands.push(element);
            }
        }
        let result = if site.is_result { element } else { Leaf { slot: self.slot(&Value::Inst(id))?, ty: inst.ty } };
        let outside = Outside {
            name,
            operands,
            results: vec![result],
            role: self.uses.insts[id.index()],
            reach: Reach::Everything,
        };
        self.push(Action::Event(Box::new(outside)), result.slot);
        if site.is_result { self.store_leaf(inst, pointer, element) } else { Ok(()) }
    }

    pub fn wave(&mut self, id: InstId, inst: &Inst, slots: &[Slot], to: Slot) -> Decoded {
        let number = inst.operands[1].as_constant().and_then(|number| number.as_signed());
        let reduction =
            number.and_then(|number| Reduction::numbered(number, inst.ty)).ok_or("the reduction is not known")?;
        if !self.program.routines.is_empty() {
            return Err("a sub-group reduction is in a called function".to_owned());
        }
        let (loops, rank) = self.position_of(id).ok_or("the call is unreachable")?;
        let predicate = Some(slots[2]).filter(|_| slots.len() == 4);
        self.program.has_waves = true;
        let wave = Wave { step: reduction.step, ty: inst.ty.lane_type(), value: slots[0], predicate, loops, rank };
        self.push(Action::Wave(Box::new(wave)), to);
        Ok(())
    }
}
