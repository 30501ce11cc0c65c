//! Arguments for loops that count from a large start to a large end.
//!
//! Two numbers drawn at random are never a few trips apart, and small ones say nothing about what happens at 2^31 or
//! 2^32. So the start is put at such a boundary, and the end is solved for: each exit test is evaluated for the first
//! two trips, which gives the distance left and the step, and one argument is moved until the distance is right.

use crate::ir::{BlockId, Cfg, Constant, Flags, Function, Inst, InstId, LoopId, Opcode, Value, low_bits, sign_extend};
use crate::ops::{Modes, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A counter that is further than this from its end would not reach it in a trial.
const FAR: u64 = 1 << 20;

/// The most instructions that one walk over an expression visits.
const FUEL: u32 = 64;

/// Narrower counters cannot reach the boundaries.
const LEAST_BITS: u32 = 32;

pub struct Counters<'a> {
    function: &'a Function,
    cfg: Cfg,
    /// The loop whose header holds each phi.
    loop_of_phi: FxHashMap<InstId, LoopId>,
    exits: Vec<Exit<'a>>,
    /// The parameters that some counter starts from.
    starts: BTreeSet<usize>,
}

/// An exit test that depends on parameters.
struct Exit<'a> {
    of: LoopId,
    comparison: &'a Inst,
    params: BTreeSet<usize>,
}

/// The value of each parameter that is a scalar integer.
pub type Integers = [Option<u64>];

impl<'a> Counters<'a> {
    pub fn new(function: &'a Function) -> Counters<'a> {
        let cfg = Cfg::new(function);
        let mut loop_of_phi = FxHashMap::default();
        for (number, each) in (0..).zip(&cfg.loops) {
            let phis = function.insts_of(each.header).filter(|(_, inst)| inst.opcode == Opcode::Phi);
            loop_of_phi.extend(phis.map(|(id, _)| (id, LoopId(number))));
        }
        let mut counters = Counters { function, cfg, loop_of_phi, exits: Vec::new(), starts: BTreeSet::new() };
        counters.starts = counters.find_starts();
        counters.exits = counters.find_exits();
        counters
    }

    fn find_starts(&self) -> BTreeSet<usize> {
        let mut starts = BTreeSet::new();
        for (&phi, &of) in &self.loop_of_phi {
            let ty = self.function[phi].ty;
            if ty.is_int() && ty.lane_bits() >= LEAST_BITS {
                starts.extend(self.params_in(self.incoming(phi, of, false)));
            }
        }
        starts.retain(|&param| self.function.params[param].ty.lane_bits() >= LEAST_BITS);
        starts
    }

    fn find_exits(&self) -> Vec<Exit<'a>> {
        let function = self.function;
        let comparison_of = |block: BlockId| {
            let condition = &function[function.terminator(block).operands.first()?.as_inst()?];
            let is_icmp = matches!(condition.opcode, Opcode::Simple(name) if name.starts_with("icmp"));
            is_icmp.then_some(condition)
        };
        let mut exits = Vec::new();
        for (number, each) in (0..).zip(&self.cfg.loops) {
            for comparison in each.exits.iter().filter_map(|&(from, _)| comparison_of(from)) {
                let params = self.params_in(&comparison.operands);
                if !params.is_empty() {
                    exits.push(Exit { of: LoopId(number), comparison, params });
                }
            }
        }
        exits
    }

    /// The integer parameters that some values are computed from.
    fn params_in<'v>(&'v self, values: impl IntoIterator<Item = &'v Value>) -> BTreeSet<usize> {
        let mut pending: std::collections::VecDeque<&Value> = values.into_iter().collect();
        let mut params = BTreeSet::new();
        for _ in 0..FUEL {
            let Some(value) = pending.pop_front() else { break };
            match value {
                _ if !self.function.type_of(value).is_int() => {}
                Value::Param(index) => _ = params.insert(*index as usize),
                Value::Inst(id) => match self.loop_of_phi.get(id) {
                    Some(&of) => pending.extend(self.incoming(*id, of, false)),
                    None => pending.extend(self.function[*id].arguments()),
                },
                Value::Constant(_) => {}
            }
        }
        params
    }

    pub fn has_starts(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Has the counters start at `base` and take `trips` trips. Changes nothing if no arguments do that.
    pub fn start_at(&self, base: i64, trips: i64, arguments: &mut Integers) {
        let mut moved = arguments.to_vec();
        for &param in &self.starts {
            moved[param] = moved[param].map(|_| self.truncated(param, base as u64));
        }
        if self.shorten(trips, &mut moved) {
            arguments.copy_from_slice(&moved);
        }
    }

    /// Gives `trips` trips to each loop that would run far too long. Returns whether none is left.
    pub fn shorten(&self, trips: i64, arguments: &mut Integers) -> bool {
        for exit in &self.exits {
            if !self.is_far(exit, arguments) {
                continue;
            }
            let (starts, ends): (Vec<usize>, Vec<usize>) =
                exit.params.iter().partition(|param| self.starts.contains(param));
            let solve = |&param: &usize| Some((param, self.solve(exit, param, trips, arguments)?));
            if let Some((param, value)) = ends.iter().chain(&starts).find_map(solve) {
                arguments[param] = Some(value);
            }
        }
        !self.exits.iter().any(|exit| self.is_far(exit, arguments))
    }

    fn is_far(&self, exit: &Exit, arguments: &Integers) -> bool {
        self.distance(exit, false, arguments).is_some_and(|distance| distance.unsigned_abs() > FAR)
    }

    /// The value of one parameter for which the operands of an exit test meet after `trips` trips.
    fn solve(&self, exit: &Exit, param: usize, trips: i64, arguments: &Integers) -> Option<u64> {
        let first = self.distance(exit, false, arguments)?;
        let step = self.distance(exit, true, arguments)?.wrapping_sub(first);
        let wanted = step.checked_mul(1 - trips.max(2))?;
        let value = arguments[param]?;
        let distance_at = |value: u64| {
            let mut changed = arguments.to_vec();
            changed[param] = Some(self.truncated(param, value));
            self.distance(exit, false, &changed)
        };
        let slope = distance_at(value.wrapping_add(1))?.wrapping_sub(first);
        let solution = value.wrapping_add_signed(wanted.wrapping_sub(first).checked_div(slope)?);
        let is_near = step != 0 && distance_at(solution)?.unsigned_abs() <= FAR;
        is_near.then(|| self.truncated(param, solution))
    }

    fn truncated(&self, param: usize, value: u64) -> u64 {
        low_bits(value, self.function.params[param].ty.lane_bits())
    }

    /// The difference between the operands of an exit test, in its loop's first or second trip.
    fn distance(&self, exit: &Exit, is_second_trip: bool, arguments: &Integers) -> Option<i64> {
        let advanced = is_second_trip.then_some(exit.of);
        let mut fuel = FUEL;
        let left = self.evaluate(&exit.comparison.operands[0], advanced, arguments, &mut fuel)?;
        let right = self.evaluate(&exit.comparison.operands[1], advanced, arguments, &mut fuel)?;
        Some(sign_extend(left.as_splat()?.wrapping_sub(right.as_splat()?), left.ty.lane_bits()))
    }

    /// An integer in the first trip of every loop, but the second of `advanced`.
    fn evaluate(
        &self,
        value: &Value,
        advanced: Option<LoopId>,
        arguments: &Integers,
        fuel: &mut u32,
    ) -> Option<Constant> {
        let ty = self.function.type_of(value);
        if !ty.is_int() || ty.is_vector() || ty.lane_bits() > 64 {
            return None;
        }
        let id = match value {
            Value::Constant(constant) => return Some(constant.clone()),
            Value::Param(index) => return Some(Constant::splat(ty, arguments[*index as usize]?)),
            Value::Inst(id) => *id,
        };
        *fuel = fuel.checked_sub(1)?;
        if let Some(&of) = self.loop_of_phi.get(&id) {
            let is_repeat = advanced == Some(of);
            let advanced = if is_repeat { None } else { advanced };
            return self.evaluate(self.incoming(id, of, is_repeat)?, advanced, arguments, fuel);
        }
        let inst = &self.function[id];
        let op = Op::of(inst).filter(|op| op.is_lanewise())?;
        let operands = inst.arguments().iter().map(|operand| self.evaluate(operand, advanced, arguments, fuel));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        op.result_type(&operands.iter().map(|operand| operand.ty).collect::<Vec<_>>(), Some(ty)).ok()?;
        op.fold(Flags::empty(), Modes::default(), ty, &operands.iter().collect::<Vec<_>>())
    }

    /// What a header's phi takes on entry to its loop, or on a repeat.
    fn incoming(&self, phi: InstId, of: LoopId, is_repeat: bool) -> Option<&'a Value> {
        let phi = &self.function[phi];
        let at = phi.blocks.iter().position(|&block| self.cfg.contains(of, block) == is_repeat)?;
        Some(&phi.operands[at])
    }
}
