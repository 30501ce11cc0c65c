//! Saves, sets and restores the control registers.
//!
//! A loop in which nothing can see the registers keeps its mode from its preheader to its exits. Everywhere else
//! the caller's value is back at the end of each block, and before each call, lock and return.

use super::Draft;
use crate::analysis::Cfg;
use crate::cost::Control;
use crate::ir::{Constant, Inst, InstId, Opcode, Type, Value};
use crate::ops::Modes;

/// What a register holds: a mode, or `None` for the caller's value.
type State = Option<u8>;

pub(super) fn set_modes(draft: &mut Draft, control: &Control) {
    let cfg = Cfg::new(&draft.function);
    Register { control, number: control.rounding, pick: |modes| modes.rounding }.set(draft, &cfg);
    Register { control, number: control.saturation, pick: |modes| modes.saturation }.set(draft, &cfg);
}

struct Register<'a> {
    control: &'a Control,
    number: u32,
    pick: fn(&Modes) -> State,
}

impl Register<'_> {
    /// What must be in the register when an instruction runs, if it matters.
    fn demand(&self, draft: &Draft, id: InstId) -> Option<State> {
        let inst = &draft.function[id];
        let is_hint = inst.callee().is_some_and(|name| name == "llvm.assume" || name.starts_with("llvm.lifetime."));
        match draft.needs.get(&id) {
            Some(modes) => (self.pick)(modes).map(Some),
            None => (matches!(inst.opcode, Opcode::Call(_) | Opcode::Other { .. }) && !is_hint).then_some(None),
        }
    }

    /// The state on entry to and on exit from each block.
    fn boundaries(&self, draft: &Draft, cfg: &Cfg) -> Vec<(State, State)> {
        let function = &draft.function;
        let mut boundaries = vec![(None, None); function.blocks.len()];
        for shape in &cfg.loops {
            let &[entering, _] = cfg.predecessors(shape.header) else { continue };
            let has_own_edges = function.successors(entering).len() == 1
                && shape.exits.iter().all(|&(_, to)| cfg.predecessors(to).len() == 1);
            let insts = shape.blocks.iter().flat_map(|&block| &function[block].insts);
            let demands: Vec<State> = insts.filter_map(|&id| self.demand(draft, id)).collect();
            if let Some(&mode) = demands.first().filter(|_| has_own_edges && !demands.contains(&None)) {
                shape.blocks.iter().for_each(|block| boundaries[block.index()] = (mode, mode));
                shape.exits.iter().for_each(|(_, to)| boundaries[to.index()].0 = mode);
                boundaries[entering.index()].1 = mode;
            }
        }
        boundaries
    }

    fn set(&self, draft: &mut Draft, cfg: &Cfg) {
        let boundaries = self.boundaries(draft, cfg);
        let mut saved_in: Vec<Option<InstId>> = vec![None; boundaries.len()];
        for &block in &cfg.order {
            let (mut state, on_exit) = boundaries[block.index()];
            let mut saved = state.and_then(|_| saved_in[cfg.predecessors(block)[0].index()]);
            let mut order = Vec::new();
            for id in std::mem::take(&mut draft.function.blocks[block.index()].insts) {
                let demand = if draft.function[id].is_terminator() { Some(on_exit) } else { self.demand(draft, id) };
                if let Some(wanted) = demand.filter(|&wanted| wanted != state) {
                    if state.is_none() {
                        saved = Some(self.call(draft, &self.control.get, Type::I32, None));
                        order.extend(saved);
                    }
                    let value = wanted.map(|mode| word(mode.into())).or(saved.map(Value::Inst));
                    order.push(self.call(draft, &self.control.set, Type::VOID, value));
                    state = wanted;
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

fn word(value: u32) -> Value {
    Value::Constant(Constant::splat(Type::I32, value.into()))
}
