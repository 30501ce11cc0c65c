//! Which values are the same in all lanes of a sub-group, where the IR describes one lane.
//!
//! Everything starts uniform and loses that until nothing changes. A value made in a loop that lanes may leave on
//! different trips is not uniform, since each lane keeps the last one that it saw.

use super::Cfg;
use crate::ir::{Element, Flags, Function, Inst, Opcode, Type, Value};
use crate::ops::{Effects, Op};

/// Past this many passes, nothing but constants and parameters counts as uniform.
const MAX_PASSES: usize = 32;

/// Only constant memory is taken to read the same in all lanes.
const CONSTANT_SPACE: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct Uniformity {
    params: Vec<bool>,
    insts: Vec<bool>,
}

impl Uniformity {
    pub fn new(function: &Function) -> Uniformity {
        // The implicit arguments that differ from lane to lane, the local ids, are all `i16`.
        let is_kernel = function.prefix.split(' ').any(|word| word == "spir_kernel");
        let params = function.params.iter().map(|param| is_kernel && param.ty != Type::I16).collect();
        let mut known = Uniformity { params, insts: vec![true; function.insts.len()] };
        let cfg = Cfg::new(function);
        if (0..MAX_PASSES).all(|_| known.refine(function, &cfg)) {
            known.insts.fill(false);
        }
        known
    }

    pub fn holds_for(&self, value: &Value) -> bool {
        match value {
            Value::Constant(_) => true,
            Value::Param(index) => self.params.get(*index as usize) == Some(&true),
            Value::Inst(id) => self.insts.get(id.index()) == Some(&true),
        }
    }

    /// Returns whether anything changed.
    fn refine(&mut self, function: &Function, cfg: &Cfg) -> bool {
        let diverges = |known: &Self, block| {
            let branch = function.terminator(block);
            branch.blocks.len() > 1 && !branch.operands.first().is_some_and(|tested| known.holds_for(tested))
        };
        let mut splits_lanes: Vec<bool> = Vec::new();
        for shape in &cfg.loops {
            // An exit under a divergent branch divides the lanes as well as a divergent exit does.
            let divides =
                |&(from, _): &_| diverges(self, from) || !shape.latches.iter().all(|&latch| cfg.dominates(from, latch));
            let is_split = (shape.exits.iter().any(divides) || shape.latches.len() > 1)
                && shape.blocks.iter().any(|&block| diverges(self, block));
            splits_lanes.push(is_split || shape.parent.is_some_and(|parent| splits_lanes[parent.0 as usize]));
        }
        // For each block that has been passed, the divergent branches before it in reverse postorder.
        let (mut before, mut count, mut has_changed) = (vec![None; function.blocks.len()], 0, false);
        for &block in &cfg.order {
            let ways_in = cfg.predecessors(block).iter().filter(|&&from| !cfg.dominates(block, from));
            let is_reducible = ways_in.clone().all(|from| before[from.index()].is_some());
            let has_met = ways_in.count() <= 1
                || cfg.immediate_dominator(block).and_then(|top| before[top.index()]) == Some(count);
            if !is_reducible {
                self.insts.fill(false);
                return false;
            }
            before[block.index()] = Some(count);
            let is_split = cfg.loop_of(block).is_some_and(|id| splits_lanes[id.0 as usize]);
            for (id, inst) in function.insts_of(block) {
                if self.insts[id.index()] && (is_split || !self.follows(function, inst, has_met)) {
                    (self.insts[id.index()], has_changed) = (false, true);
                }
            }
            count += usize::from(diverges(self, block));
        }
        has_changed
    }

    fn follows(&self, function: &Function, inst: &Inst, has_met: bool) -> bool {
        let passes_on = match (&inst.opcode, Op::of(inst)) {
            (_, Some(op)) if op.is_convergent() => {
                return inst.arguments().iter().skip(1).all(|value| self.holds_for(value));
            }
            (_, Some(op)) => op.effects() == Effects::Pure,
            (Opcode::Phi, _) => has_met,
            (Opcode::Gep(_), _) => true,
            (Opcode::Load { .. }, _) => {
                !inst.flags.contains(Flags::VOLATILE)
                    && matches!(function.type_of(&inst.operands[0]).element, Element::Ptr { space: CONSTANT_SPACE, .. })
            }
            _ => false,
        };
        passes_on && inst.arguments().iter().all(|value| self.holds_for(value))
    }
}
