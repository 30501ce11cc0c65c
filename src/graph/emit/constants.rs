//! Makes vector constants where they are used.
//!
//! Peano builds each vector constant once, on entry, and spills it if registers run out. An exact recipe has a dozen,
//! which is most of a core's stack. A broadcast in the block that needs it takes a slot instead.

use crate::cost::Remake;
use crate::ir::{Constant, Function, Inst, InstId, Opcode, Type, Value};
use crate::ops::{Effects, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// A constant that has gone unused for this many instructions is made again rather than kept.
const MAX_IDLE: usize = 48;

struct Remaker<'r> {
    function: &'r mut Function,
    intrinsics: &'r Remake,
    register: Type,
    /// The vector instructions that depend on constants alone.
    derived: FxHashSet<InstId>,
    /// What stands for each value in the current block, and the position of its last use.
    made: FxHashMap<Value, (InstId, usize)>,
    order: Vec<InstId>,
}

pub fn remake_constants(function: &mut Function, intrinsics: &Remake, vector_bits: u32) {
    let mut derived = FxHashSet::default();
    for (id, inst) in
        function.placed_insts().filter(|(_, inst)| inst.ty.is_vector() && !inst.is_simple("insertelement"))
    {
        let is_constant = |operand: &Value| {
            operand.as_constant().is_some() || operand.as_inst().is_some_and(|id| derived.contains(&id))
        };
        derived.extend(
            (Op::of(inst).is_some_and(|op| op.effects() == Effects::Pure) && inst.operands.iter().all(is_constant))
                .then_some(id),
        );
    }
    let register = Type::I32.with_lanes(vector_bits / 32);
    let mut remaker =
        Remaker { function, intrinsics, register, derived, made: FxHashMap::default(), order: Vec::new() };
    for block in remaker.function.block_ids() {
        remaker.made.clear();
        for id in std::mem::take(&mut remaker.function.blocks[block.index()].insts) {
            if !remaker.derived.contains(&id) && !matches!(remaker.function[id].opcode, Opcode::Phi | Opcode::Debug(_))
            {
                remaker.function[id].operands = remaker.operands(&remaker.function[id].clone());
            }
            remaker.order.push(id);
        }
        remaker.function.blocks[block.index()].insts = std::mem::take(&mut remaker.order);
    }
    let Remaker { function, derived, .. } = remaker;
    let mut is_used = vec![false; function.insts.len()];
    let kept = function.placed_insts().filter(|(id, _)| !derived.contains(id));
    let mut pending: Vec<InstId> = kept.flat_map(|(_, inst)| &inst.operands).filter_map(Value::as_inst).collect();
    while let Some(id) = pending.pop() {
        if derived.contains(&id) && !std::mem::replace(&mut is_used[id.index()], true) {
            pending.extend(function[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| !derived.contains(id) || is_used[id.index()]));
}

impl Remaker<'_> {
    fn operands(&mut self, inst: &Inst) -> Vec<Value> {
        let masks = usize::from(inst.is_simple("shufflevector"));
        let (values, mask) = inst.operands.split_at(inst.operands.len() - masks);
        values
            .iter()
            .map(|operand| self.remade(operand).map_or(operand.clone(), Value::Inst))
            .chain(mask.iter().cloned())
            .collect()
    }

    fn remade(&mut self, value: &Value) -> Option<InstId> {
        let id = match (self.made.get(value), value) {
            (Some(&(id, used)), _) if self.order.len() - used < MAX_IDLE => id,
            (_, Value::Inst(id)) if self.derived.contains(id) => {
                let inst = self.function[*id].clone();
                let operands = self.operands(&inst);
                self.push(Inst { operands, ..inst })
            }
            (_, Value::Constant(constant)) => self.broadcast(constant)?,
            _ => return None,
        };
        self.made.insert(value.clone(), (id, self.order.len()));
        Some(id)
    }

    fn push(&mut self, inst: Inst) -> InstId {
        let id = self.function.add_inst(inst);
        self.order.push(id);
        id
    }

    /// Zeros are wanted everywhere, so they keep their register.
    fn broadcast(&mut self, constant: &Constant) -> Option<InstId> {
        let (ty, lane) = (constant.ty, constant.as_splat().filter(|&lane| lane != 0)?);
        let (bits, is_half) = (ty.lane_bits(), 2 * ty.bits() == self.register.bits());
        if !matches!(bits, 8 | 16 | 32) || !(is_half || ty.bits() == self.register.bits()) {
            return None;
        }
        let word = |value: u64| Value::Constant(Constant::splat(Type::I32, value));
        let repeated = (0..32 / bits).fold(0, |word, _| word << bits | lane);
        let mut id =
            self.push(Inst::call(self.intrinsics.broadcast.as_str().into(), self.register, vec![word(repeated)]));
        if is_half {
            let half = self.register.with_lanes(self.register.lanes / 2);
            id = self.push(Inst::call(self.intrinsics.half.as_str().into(), half, vec![Value::Inst(id), word(0)]));
        }
        Some(if self.function[id].ty == ty {
            id
        } else {
            self.push(Inst::new(Opcode::simple("bitcast"), ty, vec![Value::Inst(id)]))
        })
    }
}
