//! What a function's integers come to, once its run-time sizes are given values.
//!
//! Estimates need trip counts. Guessing each loop's count by itself would compare an input and its output on different
//! work, since a plan covers the same points with other loops. So the guess is made once, for the arguments and loaded
//! values that the bounds derive from, and every count and size test is computed from those:
//!
//! ```text
//! %n = 1024      %tiles = lshr i32 %n, 5      32 trips
//!                %rest = and i32 %n, 31       the tail does not run
//! ```
//!
//! These values only ever steer estimates. Nothing that is emitted relies on them.

use super::{Cfg, Counted, LoopId};
use crate::ir::{BlockId, Constant, ConstantKind, Flags, Function, Inst, InstId, Layout, Name, Opcode, Type, Value};
use crate::ops::{Generic, Modes, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Bounds and size tests are far shallower than this.
const MAX_DEPTH: u32 = 48;

/// A value that a function learns only when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unknown {
    Param(u32),
    /// The result of a load or a call, by its position in the text, which the output's copy of it shares.
    Read(u32),
}

/// The run-time sizes at which one function is estimated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    /// A pointer's value is its distance in bytes from the start of its buffer.
    pub values: BTreeMap<Unknown, i64>,
    /// Those whose values are only a default.
    pub guessed: Vec<Unknown>,
    /// The steps of a loop whose count does not follow from those.
    pub other_trips: u64,
}

impl Unknown {
    /// The unknown that a value is, if it is not computed from others.
    pub fn of(function: &Function, value: &Value) -> Option<Unknown> {
        match value {
            Value::Param(index) => Some(Unknown::Param(*index)),
            Value::Inst(id) => Unknown::read_by(&function[*id]),
            Value::Constant(_) => None,
        }
    }

    pub fn read_by(inst: &Inst) -> Option<Unknown> {
        let is_read = match inst.opcode {
            Opcode::Load { .. } => true,
            Opcode::Call(_) => Op::of(inst).is_none_or(|op| !op.is_lanewise()),
            _ => false,
        };
        if is_read && inst.ty.is_int() && !inst.ty.is_vector() { Some(Unknown::Read(inst.span?.start)) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Guess {
    /// For an address, its offset in its buffer.
    value: i64,
    buffer: Option<Buffer>,
    /// An address, or a counter in the middle of its loop, is only typical. It gives trip counts, but decides no
    /// branch.
    is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Buffer {
    Param(u32),
    Global(Name),
    /// That of whichever pointer it is compared with. It is for a pointer that only marks the end of a loop.
    Any,
}

impl Guess {
    fn certain(value: i64) -> Guess {
        Guess { value, buffer: None, is_certain: true }
    }

    fn address(buffer: Buffer, offset: i64) -> Guess {
        Guess { value: offset, buffer: Some(buffer), is_certain: false }
    }

    /// Whether the difference of the two is known. It is not for two buffers, which may lie anywhere.
    fn is_comparable(self, other: Guess) -> bool {
        self.buffer == other.buffer || [self.buffer, other.buffer].contains(&Some(Buffer::Any))
    }
}

/// Evaluates values along one path through a function, which its user reveals block by block.
pub struct Evaluator<'a> {
    function: &'a Function,
    layout: &'a Layout,
    cfg: &'a Cfg,
    sizes: &'a Sizes,
    /// For each block that the path enters by one edge alone, where that edge comes from.
    came_from: FxHashMap<BlockId, BlockId>,
    /// For each induction of a loop with a known count: its loop, start and step, and its value's steps on leaving.
    inductions: FxHashMap<InstId, (LoopId, Guess, i64, Guess)>,
    /// Where each phi stands.
    phi_blocks: FxHashMap<InstId, BlockId>,
    known: FxHashMap<(InstId, Option<LoopId>), Option<Guess>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(function: &'a Function, layout: &'a Layout, cfg: &'a Cfg, sizes: &'a Sizes) -> Evaluator<'a> {
        let (came_from, inductions, phi_blocks, known) = Default::default();
        Evaluator { function, layout, cfg, sizes, came_from, inductions, phi_blocks, known }
    }

    /// Notes that the path comes to `block` from `from` and from nowhere else.
    pub fn enter(&mut self, block: BlockId, from: BlockId) {
        self.came_from.insert(block, from);
        let phis = self.function.insts_of(block).take_while(|(_, inst)| inst.opcode == Opcode::Phi);
        self.phi_blocks.extend(phis.map(|(phi, _)| (phi, block)));
    }

    /// How often the body of a loop runs. Its inductions have values from then on.
    pub fn enter_loop(&mut self, id: LoopId, counted: &Counted) -> Option<u64> {
        let start = self.guess(&counted.counter.start, counted.entering, MAX_DEPTH)?;
        let bound = self.guess(&counted.bound, counted.entering, MAX_DEPTH)?;
        if !start.is_comparable(bound) {
            return None;
        }
        let number = |guess: Guess| Value::Constant(Constant::splat(Type::I64, guess.value as u64));
        let mut concrete = Counted { bound: number(bound), ..counted.clone() };
        concrete.counter.start = number(start);
        let trips = concrete.constant_trips()?;
        let last_step = i64::try_from(trips).ok()? - i64::from(!counted.tests_first);
        let last_step = Guess { is_certain: start.is_certain && bound.is_certain, ..Guess::certain(last_step) };
        for induction in &counted.inductions {
            if let Some(first) = self.guess(&induction.start, counted.entering, MAX_DEPTH) {
                self.inductions.insert(induction.phi, (id, first, induction.step, last_step));
            }
        }
        Some(trips)
    }

    /// The successor that a block's branch or switch is certain to take, by its position among them.
    pub fn decide(&mut self, block: BlockId) -> Option<usize> {
        let branch = self.function.terminator(block);
        if self.sizes.values.is_empty() || !matches!(branch.opcode, Opcode::Br | Opcode::Switch) {
            return None;
        }
        let (tested, cases) = branch.operands.split_first()?;
        let tested = self.guess(tested, block, MAX_DEPTH)?;
        if !tested.is_certain {
            return None;
        }
        if branch.opcode == Opcode::Br {
            return Some(usize::from(tested.value == 0));
        }
        let is_match = |case: &Value| case.as_constant().and_then(Constant::as_signed) == Some(tested.value);
        Some(cases.iter().position(is_match).map_or(0, |case| case + 1))
    }

    /// A value as the block `at` sees it.
    fn guess(&mut self, value: &Value, at: BlockId, depth: u32) -> Option<Guess> {
        let ty = self.function.type_of(value);
        if ty.is_vector() || !(ty.is_pointer() || (ty.is_int() && ty.is_numeric())) {
            return None;
        }
        let given = Unknown::of(self.function, value).and_then(|unknown| self.sizes.values.get(&unknown));
        if let Some(&value) = given {
            return Some(if ty.is_pointer() { Guess::address(Buffer::Any, value) } else { Guess::certain(value) });
        }
        let id = match value {
            Value::Inst(id) => *id,
            Value::Param(index) => return ty.is_pointer().then(|| Guess::address(Buffer::Param(*index), 0)),
            Value::Constant(Constant { kind: ConstantKind::Global(name), .. }) => {
                return Some(Guess::address(Buffer::Global(*name), 0));
            }
            Value::Constant(constant) => return constant.as_signed().map(Guess::certain),
        };
        let key = (id, self.cfg.loop_of(at));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let guess = self.compute(id, at, depth.checked_sub(1)?);
        self.known.insert(key, guess);
        guess
    }

    fn compute(&mut self, id: InstId, at: BlockId, depth: u32) -> Option<Guess> {
        let inst = &self.function[id];
        match inst.opcode {
            Opcode::Phi => self.phi(id, at, depth),
            Opcode::Gep(source) => {
                let [base, index] = &inst.operands[..] else { return None };
                let base = self.guess(base, at, depth)?;
                let index = self.guess(index, at, depth)?;
                let offset = index.value.wrapping_mul(self.layout.size_of(source)? as i64);
                Some(Guess { value: base.value.wrapping_add(offset), ..base })
            }
            _ if inst.is_simple("ptrtoint") => self.guess(&inst.operands[0], at, depth),
            _ if inst.ty.is_pointer() => None,
            _ => self.operation(inst, at, depth),
        }
    }

    fn phi(&mut self, phi: InstId, at: BlockId, depth: u32) -> Option<Guess> {
        if let Some(&(id, first, step, last_step)) = self.inductions.get(&phi) {
            let is_inside = self.cfg.contains(id, at);
            let steps = if is_inside { last_step.value / 2 } else { last_step.value };
            let is_certain = !is_inside && first.is_certain && last_step.is_certain;
            return Some(Guess { value: first.value.wrapping_add(step.wrapping_mul(steps)), is_certain, ..first });
        }
        let from = self.came_from[self.phi_blocks.get(&phi)?];
        let inst = &self.function[phi];
        let position = inst.blocks.iter().position(|&block| block == from)?;
        self.guess(&inst.operands[position], at, depth)
    }

    fn operation(&mut self, inst: &Inst, at: BlockId, depth: u32) -> Option<Guess> {
        let op = Op::of(inst).filter(|op| op.is_lanewise())?;
        let guesses: Vec<Option<Guess>> = inst.arguments().iter().map(|value| self.guess(value, at, depth)).collect();
        // A guard fails on a size that does not suit it, whatever its tests of addresses give.
        let deciding = match op.generic() {
            Some(Generic::And) => Some(Guess::certain(0)),
            Some(Generic::Or) => Some(Guess::certain(-1)),
            _ => None,
        };
        if deciding.is_some() && guesses.contains(&deciding) {
            return deciding;
        }
        if let (Some(Generic::Select), &[condition, chosen, other]) = (op.generic(), &guesses[..]) {
            match condition {
                Some(Guess { value, is_certain: true, .. }) => return if value == 0 { other } else { chosen },
                _ if chosen == other => return chosen,
                _ => {}
            }
        }
        let mut constants = Vec::new();
        for (guess, operand) in guesses.iter().zip(inst.arguments()) {
            let ty = self.function.type_of(operand);
            if ty.is_pointer() {
                return None;
            }
            constants.push(Constant::splat(ty, guess.as_ref()?.value as u64));
        }
        let folded = op.fold(Flags::empty(), Modes::default(), inst.ty, &Vec::from_iter(&constants))?;
        let is_certain = guesses.iter().flatten().all(|guess| guess.is_certain);
        let buffer = match (op.generic(), &guesses[..]) {
            (_, guesses) if guesses.iter().flatten().all(|guess| guess.buffer.is_none()) => None,
            (Some(Generic::Add | Generic::Sub), &[Some(left), Some(right)]) if right.buffer.is_none() => left.buffer,
            (Some(Generic::ZExt | Generic::Trunc), &[Some(operand)]) => operand.buffer,
            (Some(Generic::Sub), &[Some(left), Some(right)]) if left.is_comparable(right) => None,
            // Its low bits, in a buffer that is taken to be aligned.
            (Some(Generic::And), &[_, Some(mask)]) if mask.buffer.is_none() && mask.value >= 0 => None,
            _ => return None,
        };
        Some(Guess { value: folded.as_signed()?, buffer, is_certain })
    }
}
