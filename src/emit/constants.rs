//! Makes vector constants where they are used.
//!
//! Peano builds each vector constant once, on entry, and spills it if registers run out. An exact recipe has a dozen,
//! which is most of a core's stack. A broadcast in the block that needs it takes a slot instead.

use crate::cost::Remake;
use crate::ir::{Constant, Function, Inst, InstId, Lane, Opcode, Type, Value, low_bits};
use crate::ops::{Effects, Modes, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// A constant that has gone unused for this many instructions is made again rather than kept.
const MAX_IDLE: usize = 48;

struct Rematerializer<'r> {
    function: &'r mut Function,
    intrinsics: &'r Remake,
    immediates: &'r [u32],
    wanted: FxHashSet<Value>,
    /// The vector instructions that depend on constants alone.
    derived: FxHashSet<InstId>,
    /// What stands for each value in the current block, and the position of its last use.
    made: FxHashMap<Value, (InstId, usize)>,
    order: Vec<InstId>,
}

/// The vector constants of a function, by how seldom each would have to be made. `frequencies` are by block.
pub fn cheapest_to_rematerialize(function: &Function, frequencies: &[f64]) -> Vec<Constant> {
    let (mut numbers, mut costs) = (FxHashMap::default(), Vec::new());
    for block in function.block_ids() {
        let mut last_uses: FxHashMap<&Constant, usize> = FxHashMap::default();
        for (position, (_, inst)) in function.insts_of(block).enumerate() {
            let constants = inst.data_operands().iter().filter_map(Value::as_constant);
            for constant in constants.filter(|constant| Repeated::of(constant).is_some()) {
                let number = *numbers.entry(constant).or_insert(costs.len());
                costs.resize(costs.len().max(number + 1), (0.0, constant));
                if last_uses.insert(constant, position).is_none_or(|last| position - last >= MAX_IDLE) {
                    costs[number].0 += frequencies[block.index()];
                }
            }
        }
    }
    costs.sort_by(|a, b| f64::total_cmp(&a.0, &b.0));
    costs.into_iter().map(|(_, constant)| constant.clone()).collect()
}

/// A vector that repeats one word, throughout or in its lower half with zeros above.
struct Repeated {
    word: u64,
    is_padded: bool,
}

impl Repeated {
    /// Zeros are wanted everywhere, so they keep their register.
    fn of(constant: &Constant) -> Option<Repeated> {
        let bits =
            Some(constant.ty.lane_bits()).filter(|bits| constant.ty.bits() > 64 && matches!(bits, 8 | 16 | 32))?;
        let word_of = |lanes: &[Lane]| lanes.iter().rev().try_fold(0, |word, lane| Some(word << bits | lane.bits()?));
        let words: Vec<u64> = constant.lanes()?.chunks(32 / bits as usize).map(word_of).collect::<Option<_>>()?;
        let (word, (low, high)) = (words[0], words.split_at(words.len() / 2));
        let is_all = |words: &[u64], word: u64| words.iter().all(|&each| each == word);
        (word != 0 && is_all(low, word) && (is_all(high, word) || is_all(high, 0)))
            .then(|| Repeated { word, is_padded: high[0] == 0 })
    }
}

/// `immediates` has, for each instruction, a bit for each operand that is only legal as a constant.
pub fn rematerialize_constants(
    function: &mut Function,
    constants: &[Constant],
    immediates: &[u32],
    intrinsics: &Remake,
) {
    let wanted: FxHashSet<Value> = constants.iter().cloned().map(Value::Constant).collect();
    let mut derived = FxHashSet::default();
    for (id, inst) in
        function.placed_insts().filter(|(_, inst)| inst.ty.is_vector() && !inst.is_simple("insertelement"))
    {
        let is_rematerialized =
            |operand: &Value| wanted.contains(operand) || operand.as_inst().is_some_and(|id| derived.contains(&id));
        if inst.operands.iter().all(|operand| operand.as_constant().is_some() || is_rematerialized(operand))
            && inst.operands.iter().any(is_rematerialized)
            && is_the_same_anywhere(inst)
        {
            derived.insert(id);
        }
    }
    let mut rematerializer = Rematerializer {
        function,
        intrinsics,
        immediates,
        wanted,
        derived,
        made: FxHashMap::default(),
        order: Vec::new(),
    };
    for block in rematerializer.function.block_ids() {
        rematerializer.made.clear();
        for id in std::mem::take(&mut rematerializer.function.blocks[block.index()].insts) {
            if !rematerializer.derived.contains(&id)
                && !matches!(rematerializer.function[id].opcode, Opcode::Phi | Opcode::Debug(_))
            {
                rematerializer.function[id].operands = rematerializer.operands(id);
            }
            rematerializer.order.push(id);
        }
        rematerializer.function.blocks[block.index()].insts = std::mem::take(&mut rematerializer.order);
    }
    let Rematerializer { function, derived, .. } = rematerializer;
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

/// Whether an instruction reads no control register, or gives one constant whatever they hold.
fn is_the_same_anywhere(inst: &Inst) -> bool {
    let Some(op) = Op::of(inst) else { return false };
    if op.effects() != Effects::ReadsControl {
        return op.effects() == Effects::Pure;
    }
    let constants: Option<Vec<&Constant>> = inst.data_operands().iter().map(Value::as_constant).collect();
    let Some(constants) = constants else { return false };
    let mut results = Modes::ROUNDINGS.iter().flat_map(|&rounding| {
        Modes::SATURATIONS.map(|saturation| {
            let modes = Modes { rounding: Some(rounding), saturation: Some(saturation) };
            op.fold(inst.flags, modes, inst.ty, &constants)
        })
    });
    let first = results.next().flatten();
    first.is_some() && !inst.ty.is_float() && results.all(|result| result == first)
}

impl Rematerializer<'_> {
    fn operands(&mut self, id: InstId) -> Vec<Value> {
        let (mut operands, count) = (self.function[id].operands.clone(), self.function[id].data_operands().len());
        for (index, operand) in operands.iter_mut().enumerate().take(count) {
            let is_immediate = index < 32 && self.immediates[id.index()] >> index & 1 == 1;
            if !is_immediate && let Some(rematerialized) = self.rematerialized(operand) {
                *operand = Value::Inst(rematerialized);
            }
        }
        operands
    }

    fn rematerialized(&mut self, value: &Value) -> Option<InstId> {
        let id = match (self.made.get(value), value) {
            (Some(&(id, used)), _) if self.order.len() - used < MAX_IDLE => id,
            (_, Value::Inst(id)) if self.derived.contains(id) => {
                let inst = self.function[*id].clone();
                let operands = self.operands(*id);
                self.push(Inst { operands, ..inst })
            }
            (_, Value::Constant(constant)) if self.wanted.contains(value) => self.broadcast(constant)?,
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

    /// The start of a register, or several copies of it.
    fn resized(&mut self, register: InstId, bits: u32) -> InstId {
        let words = Type::I32.with_lanes(self.function[register].ty.bits() / 32);
        let cast = self.push(Inst::new(Opcode::simple("bitcast"), words, vec![Value::Inst(register)]));
        let ty = Type::I32.with_lanes(bits / 32);
        let mask = Constant::from_lanes(ty, (0..ty.lanes).map(|lane| Lane::Bits((lane % words.lanes).into())));
        let operands = vec![Value::Inst(cast), Value::Constant(Constant::undef(words)), Value::Constant(mask)];
        self.push(Inst::new(Opcode::simple("shufflevector"), ty, operands))
    }

    fn broadcast(&mut self, constant: &Constant) -> Option<InstId> {
        let (ty, Repeated { word, is_padded }) = (constant.ty, Repeated::of(constant)?);
        let Remake { broadcast, half, join, .. } = self.intrinsics;
        let broadcast = Op::called(broadcast)?;
        let word_type = broadcast.operand_type(0).filter(|word| word.bits() == 32)?;
        let register = broadcast.result_type(&[word_type], None).ok()?;
        let half_type = register.with_lanes(register.lanes / 2);
        let fits = match half {
            Some(_) if is_padded => ty.bits() == register.bits() && join.is_some(),
            Some(_) => ty.bits() == register.bits() || ty.bits() == half_type.bits(),
            None => !is_padded && ty.bits().is_power_of_two(),
        };
        if !fits {
            return None;
        }
        let lane = |index: u32| Lane::Bits(low_bits(word >> (index * word_type.lane_bits()), word_type.lane_bits()));
        let word = Value::Constant(Constant::from_lanes(word_type, (0..word_type.lane_count()).map(lane)));
        let mut id = self.push(Inst::call(broadcast.name().into(), register, vec![word]));
        if let Some(half) = half.as_ref().filter(|_| is_padded || ty.bits() == half_type.bits()) {
            let low = Value::Constant(Constant::zero(Type::I32));
            id = self.push(Inst::call(half.as_str().into(), half_type, vec![Value::Inst(id), low]));
        }
        if let Some(join) = join.as_ref().filter(|_| is_padded) {
            let halves = vec![Value::Inst(id), Value::Constant(Constant::zero(half_type))];
            id = self.push(Inst::call(join.as_str().into(), register, halves));
        }
        if self.function[id].ty.bits() != ty.bits() {
            id = self.resized(id, ty.bits());
        }
        Some(if self.function[id].ty == ty {
            id
        } else {
            self.push(Inst::new(Opcode::simple("bitcast"), ty, vec![Value::Inst(id)]))
        })
    }
}
