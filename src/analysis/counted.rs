//! Induction variables, and loops whose trip count is known on entry.

use super::{Cfg, LoopId};
use crate::ir::{BlockId, Constant, Element, Flags, Function, InstId, Layout, Opcode, Value, low_bits, sign_extend};
use crate::ops::{Generic, ICmp, Op};
use rustc_hash::FxHashSet;

/// A phi of a loop header that grows by a constant on every trip: an integer, each lane of a vector alike, or a
/// pointer by that many bytes.
#[derive(Clone, Debug)]
pub struct Induction {
    pub phi: InstId,
    pub start: Value,
    pub step: i64,
    /// The wrap flags of the addition that steps it.
    pub flags: Flags,
}

/// A loop with one way in, one way round and one way out, which it takes once
/// `counter + offset <predicate> bound` is false.
#[derive(Clone, Debug)]
pub struct Counted {
    pub entering: BlockId,
    pub latch: BlockId,
    pub exit: BlockId,
    /// Whether the header tests before the body, rather than the latch after it.
    pub tests_first: bool,
    pub inductions: Vec<Induction>,
    pub counter: Induction,
    pub offset: i64,
    pub predicate: ICmp,
    /// Defined outside the loop.
    pub bound: Value,
    /// The width at which the test compares.
    pub bits: u32,
}

impl Induction {
    /// The constant `c` for which `value` is this induction plus `c`.
    pub fn offset_of(&self, function: &Function, layout: &Layout, value: &Value) -> Option<i64> {
        offset_from(function, layout, value, self, &[])
    }
}

impl Counted {
    pub fn find(function: &Function, layout: &Layout, cfg: &Cfg, id: LoopId) -> Option<Counted> {
        let shape = &cfg[id];
        let (&[(exiting, exit)], &[entering, latch]) = (&shape.exits[..], cfg.predecessors(shape.header)) else {
            return None;
        };
        let branch = function.terminator(exiting);
        if shape.latches != [latch] || branch.opcode != Opcode::Br || ![latch, shape.header].contains(&exiting) {
            return None;
        }
        let test = &function[branch.operands.first()?.as_inst()?];
        let Generic::ICmp(tested) = Op::of(test)?.generic()? else { return None };
        let stays = if branch.blocks[0] == exit { tested.negated() } else { tested };

        let inside: FxHashSet<InstId> = shape.blocks.iter().flat_map(|&b| function[b].insts.iter().copied()).collect();
        let inductions = find_inductions(function, layout, shape.header, [entering, latch]);
        let (counter, offset, predicate, bound) =
            [(0, stays), (1, stays.swapped())].into_iter().find_map(|(side, predicate)| {
                let bound = &test.operands[1 - side];
                let is_invariant = bound.as_inst().is_none_or(|id| !inside.contains(&id));
                let found = inductions.iter().find_map(|induction| {
                    Some((
                        induction.clone(),
                        offset_from(function, layout, &test.operands[side], induction, &inductions)?,
                    ))
                });
                found.filter(|_| is_invariant).map(|(counter, offset)| (counter, offset, predicate, bound.clone()))
            })?;
        let (tests_first, ty) = (exiting != latch, function.type_of(&bound));
        let bits = match ty.element {
            Element::Ptr { .. } if predicate.is_signed() || counter.flags.is_empty() => return None,
            Element::Ptr { space, .. } => layout.index_bits(space),
            _ => ty.bits(),
        };
        Some(Counted { entering, latch, exit, tests_first, inductions, counter, offset, predicate, bound, bits })
    }

    /// How often the body runs, where the start and the bound are constants and the counter does not wrap.
    pub fn constant_trips(&self) -> Option<u64> {
        let read = |bits: u64| match self.predicate.is_unsigned() {
            true => i128::from(low_bits(bits, self.bits)),
            false => i128::from(sign_extend(bits, self.bits)),
        };
        let first = read(self.counter.start.as_constant()?.as_splat()?.wrapping_add_signed(self.offset));
        let (bound, step) = (read(self.bound.as_constant()?.as_splat()?), i128::from(self.counter.step));
        let distance = (bound - first) * step.signum();
        let passes = match (self.predicate, step > 0) {
            (ICmp::Ne, _) => return self.passes_until_equal((bound - first) as u64),
            (ICmp::Eq, _) => i128::from(first == bound),
            (ICmp::Slt | ICmp::Ult, true) | (ICmp::Sgt | ICmp::Ugt, false) => {
                (distance + step.abs() - 1).div_euclid(step.abs()).max(0)
            }
            (ICmp::Sle | ICmp::Ule, true) | (ICmp::Sge | ICmp::Uge, false) => {
                (distance.div_euclid(step.abs()) + 1).max(0)
            }
            _ => return None,
        };
        let last = first + passes * step;
        u64::try_from(passes + i128::from(!self.tests_first)).ok().filter(|_| read(last as u64) == last)
    }

    /// Whether the counter is sure to meet its bound without wrapping past it, so that the trips can be computed.
    pub fn has_trip_count(&self, function: &Function) -> bool {
        let is_number = |value: &Value| value.as_constant().is_some_and(|constant| constant.ty.is_int());
        if is_number(&self.counter.start) && is_number(&self.bound) {
            return self.constant_trips().is_some();
        }
        let (step, flags, is_unsigned) = (self.counter.step, self.counter.flags, self.predicate.is_unsigned());
        // The flags speak for the test only if it reads the counter just before or just after its step.
        let flags = if [0, step].contains(&self.offset) { flags } else { Flags::empty() };
        let has_headroom = self.bound.as_inst().is_some_and(|id| {
            let spare = |operand| self.bits - function.type_of(operand).bits();
            let extends = function[id].is_simple("zext") && (step > 0 || !is_unsigned)
                || function[id].is_simple("sext") && !is_unsigned;
            extends && step.unsigned_abs().ilog2() + 2 < spare(&function[id].operands[0])
        });
        let cannot_wrap = has_headroom
            || flags.contains(if is_unsigned { Flags::NUW } else { Flags::NSW }) && (step > 0 || !is_unsigned);
        match (self.predicate, step > 0) {
            (ICmp::Ne, _) => {
                step.unsigned_abs() == 1 || flags.intersects(Flags::NUW | Flags::NSW) || self.lands_on_bound(function)
            }
            (ICmp::Slt | ICmp::Ult, true) | (ICmp::Sgt | ICmp::Ugt, false) => step.unsigned_abs() == 1 || cannot_wrap,
            (ICmp::Sle | ICmp::Ule, true) | (ICmp::Sge | ICmp::Uge, false) => cannot_wrap,
            _ => false,
        }
    }

    /// The shape that unrolling leaves: a power-of-two step from a multiple of it, up to a bound masked to one.
    fn lands_on_bound(&self, function: &Function) -> bool {
        let stride = self.counter.step.unsigned_abs();
        let is_multiple = |value: &Value| {
            match value {
                Value::Inst(id) if function[*id].is_simple("and") => {
                    function[*id].operands[1].as_constant().and_then(Constant::as_splat)
                }
                other => other.as_constant().and_then(Constant::as_splat),
            }
            .is_some_and(|bits| bits.is_multiple_of(stride))
        };
        stride.is_power_of_two()
            && self.offset.unsigned_abs().is_multiple_of(stride)
            && is_multiple(&self.counter.start)
            && is_multiple(&self.bound)
    }

    fn passes_until_equal(&self, difference: u64) -> Option<u64> {
        let distance = low_bits(difference.wrapping_mul(self.counter.step.signum() as u64), self.bits);
        let stride = self.counter.step.unsigned_abs();
        (distance / stride).checked_add(u64::from(!self.tests_first)).filter(|_| distance.is_multiple_of(stride))
    }
}

fn find_inductions(function: &Function, layout: &Layout, header: BlockId, sources: [BlockId; 2]) -> Vec<Induction> {
    let phis = function.insts_of(header).filter(|(_, inst)| inst.opcode == Opcode::Phi);
    phis.filter(|(_, inst)| {
        (inst.ty.is_int() && inst.ty.is_numeric()) || (inst.ty.is_pointer() && !inst.ty.is_vector())
    })
    .filter_map(|(phi, inst)| {
        let [first, round] = sources.map(|source| inst.blocks.iter().position(|&from| from == source));
        let (first, round) = (first?, round?);
        let mut induction = Induction { phi, start: inst.operands[first].clone(), step: 0, flags: Flags::empty() };
        let step = offset_from(function, layout, &inst.operands[round], &induction, &[])?;
        induction.step = if inst.ty.is_pointer() { step } else { sign_extend(step as u64, inst.ty.lane_bits()) };
        let adder = &function[inst.operands[round].as_inst()?];
        if adder.is_simple("add") && adder.operands[0] == Value::Inst(phi) {
            induction.flags = adder.flags;
        } else if adder.flags.contains(Flags::INBOUNDS) && adder.operands[0] == Value::Inst(phi) {
            // No object wraps round the end of memory.
            induction.flags = Flags::NUW;
        }
        (induction.step != 0).then_some(induction)
    })
    .collect()
}

/// The constant `c` for which `value` is `induction + c`.
fn offset_from(
    function: &Function,
    layout: &Layout,
    value: &Value,
    induction: &Induction,
    known: &[Induction],
) -> Option<i64> {
    /// Unrolling leaves chains of additions this long at most; unreachable code can hold a cycle.
    const MAX_CHAIN: usize = 256;
    let (mut id, mut offset) = (value.as_inst()?, 0_i64);
    for _ in 0..MAX_CHAIN {
        if id == induction.phi {
            return Some(offset);
        }
        let inst = &function[id];
        let [left, right] = &inst.operands[..] else { return None };
        let (left, right) =
            if inst.is_simple("add") && left.as_constant().is_some() { (right, left) } else { (left, right) };
        let amount = right.as_constant()?.as_signed()?;
        // Before `or disjoint` existed, an unroller's `or` into bits that the counter leaves clear had no flag.
        let fills_clear_bits = || {
            let start = induction.start.as_constant().and_then(|start| start.as_signed());
            let clear = start.map_or(0, |start| (start | induction.step).trailing_zeros());
            !known.is_empty() && left.as_inst() == Some(induction.phi) && (amount as u64).checked_shr(clear) == Some(0)
        };
        let adds = inst.is_simple("add")
            || (inst.is_simple("or") && (inst.flags.contains(Flags::DISJOINT) || fills_clear_bits()));
        offset = match adds {
            true => offset.wrapping_add(amount),
            false if inst.is_simple("sub") => offset.wrapping_sub(amount),
            false if let Opcode::Gep(source) = inst.opcode => {
                offset.wrapping_add(amount.wrapping_mul(layout.size_of(source)? as i64))
            }
            false => return None,
        };
        id = left.as_inst()?;
    }
    None
}
