//! Saves, sets and restores the control registers.
//!
//! A loop in which nothing can see the registers keeps its mode from its preheader to its exits. Everywhere else
//! the caller's value is back at the end of each block, and before each call, lock and return.
//!
//! An innermost loop that needs several modes sets each in the trip that reads it. Peano's early pipeliner ties a
//! write only to the readers in its own trip, so a write at the end of one trip may come too late for the next.

use super::Draft;
use crate::analysis::Cfg;
use crate::cost::Control;
use crate::ir::{BlockId, Constant, Inst, InstId, Opcode, Type, Value};
use crate::ops::{Hint, Modes, Op};

/// What a register holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Callers,
    Mode(u8),
    /// Anything. The caller's value has been saved.
    Unknown,
}

pub(super) fn set_modes(draft: &mut Draft, control: &Control) {
    let cfg = Cfg::new(&draft.function);
    Register { control, number: control.rounding, pick: |modes| modes.rounding }.set(draft, &cfg);
    Register { control, number: control.saturation, pick: |modes| modes.saturation }.set(draft, &cfg);
}

struct Register<'a> {
    control: &'a Control,
    number: u32,
    pick: fn(&Modes) -> Option<u8>,
}

impl Register<'_> {
    /// What must be in the register when an instruction runs, if it matters.
    fn demand(&self, draft: &Draft, id: InstId) -> Option<State> {
        match draft.needs.get(&id) {
            Some(modes) => (self.pick)(modes).map(State::Mode),
            None => may_see_modes(&draft.function[id]).then_some(State::Callers),
        }
    }

    /// The state on entry to and on exit from each block.
    fn boundaries(&self, draft: &Draft, cfg: &Cfg) -> Vec<(State, State)> {
        let function = &draft.function;
        let mut boundaries = vec![(State::Callers, State::Callers); function.blocks.len()];
        let mut is_innermost = vec![true; cfg.loops.len()];
        cfg.loops.iter().filter_map(|shape| shape.parent).for_each(|parent| is_innermost[parent.0 as usize] = false);
        for (shape, is_innermost) in cfg.loops.iter().zip(is_innermost) {
            let &[entering, _] = cfg.predecessors(shape.header) else { continue };
            let has_own_edges = function.successors(entering).len() == 1
                && shape.exits.iter().all(|&(_, to)| cfg.predecessors(to).len() == 1);
            if has_own_edges && let Some(state) = self.state_in_loop(draft, &shape.blocks, is_innermost) {
                shape.blocks.iter().for_each(|block| boundaries[block.index()] = (state, state));
                shape.exits.iter().for_each(|(_, to)| boundaries[to.index()].0 = state);
                boundaries[entering.index()].1 = state;
            }
        }
        boundaries
    }

    /// The state between the blocks of a loop, if the loop has one of its own.
    fn state_in_loop(&self, draft: &Draft, blocks: &[BlockId], is_innermost: bool) -> Option<State> {
        let insts = || blocks.iter().flat_map(|&block| &draft.function[block].insts).copied();
        let demands: Vec<State> = insts().filter_map(|id| self.demand(draft, id)).collect();
        let first = *demands.iter().find(|&&demand| demand != State::Callers)?;
        let is_mixed = demands.iter().any(|&demand| demand != first);
        // What such an instruction writes becomes the caller's value, so that cannot be saved once for all trips.
        let writes = |id: InstId| !draft.needs.contains_key(&id) && may_write_modes(&draft.function[id], self.control);
        if is_mixed && is_innermost && !insts().any(writes) {
            return Some(State::Unknown);
        }
        if demands.contains(&State::Callers) { None } else { Some(first) }
    }

    fn set(&self, draft: &mut Draft, cfg: &Cfg) {
        let boundaries = self.boundaries(draft, cfg);
        let mut saved_in: Vec<Option<InstId>> = vec![None; boundaries.len()];
        for &block in &cfg.order {
            let (mut state, on_exit) = boundaries[block.index()];
            // The caller's value, unless the register may have been given a newer one.
            let mut saved = if state == State::Callers { None } else { saved_in[cfg.predecessors(block)[0].index()] };
            let mut order = Vec::new();
            for id in std::mem::take(&mut draft.function.blocks[block.index()].insts) {
                let demand = if draft.function[id].is_terminator() { Some(on_exit) } else { self.demand(draft, id) };
                if let Some(wanted) = demand.filter(|&wanted| wanted != state) {
                    if saved.is_none() {
                        saved = Some(self.call(draft, &self.control.get, Type::I32, None));
                        order.extend(saved);
                    }
                    let value = match wanted {
                        State::Callers => saved.map(Value::Inst),
                        State::Mode(mode) => Some(word(mode.into())),
                        State::Unknown => None,
                    };
                    if value.is_some() {
                        order.push(self.call(draft, &self.control.set, Type::VOID, value));
                    }
                    state = wanted;
                }
                if demand == Some(State::Callers) && may_write_modes(&draft.function[id], self.control) {
                    saved = None;
                }
                order.push(id);
            }
            draft.function.blocks[block.index()].insts = order;
            saved_in[block.index()] = saved;
        }
    }

    fn call(&self, draft: &mut Draft, callee: &str, ty: Type, value: Option<Value>) -> InstId {
        let call = Inst::call(callee.into(), ty, [word(self.number)].into_iter().chain(value).collect());
        let id = draft.function.add_inst(Inst { name: (ty != Type::VOID).then(|| "callers.mode".into()), ..call });
        draft.needs.insert(id, Modes::default());
        id
    }
}

/// Whether an instruction is a write of a control register, or a call of something unknown that may hold one.
pub(super) fn may_write_modes(inst: &Inst, control: &Control) -> bool {
    let is_known_intrinsic = inst.callee().is_some_and(|name| name.starts_with("llvm.")) && Op::of(inst).is_some();
    let is_write = inst.callee().is_some_and(|name| name == control.set.as_str());
    is_write || (may_see_modes(inst) && !is_known_intrinsic)
}

/// Whether an instruction of the input may read or write the control registers.
fn may_see_modes(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::Call(_) | Opcode::Other { .. }) && Hint::of(inst).is_none()
}

pub(super) fn word(value: u32) -> Value {
    Value::Constant(Constant::splat(Type::I32, value.into()))
}
