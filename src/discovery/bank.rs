//! The values that one or two instructions can make from a window's terms, each with its fingerprint.
//!
//! Of those that agree on every sample, only the cheapest is kept. A value is just bits, so an integer instruction may
//! take a float.

use super::instructions::{Files, Instruction, Instructions, Operand};
use super::pressure::CYCLE;
use super::samples::Samples;
use super::window::Window;
use crate::ir::{Flags, Type, low_bits, sign_extend};
use crate::ops::domain::{from_f64, to_f64};
use crate::ops::{LaneFunction, Machine, Modes, format_of};
use crate::rules::language::TermId;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// A constant that the loop does not have yet takes a register.
pub const NEW_CONSTANT: u32 = CYCLE / 6;
/// The operand lists that one instruction is tried on, in the first level and in the second.
const TUPLES: [usize; 2] = [700, 400];
/// How many steps one float operation counts for.
const FLOAT_STEPS: u64 = 5;

pub type ValueId = usize;
pub type Operands = SmallVec<[ValueId; 5]>;

/// An instruction in one setting of the modes.
pub struct Step<'i> {
    pub instruction: &'i Instruction,
    pub modes: Modes,
    pub cost: u32,
    pub function: LaneFunction,
    /// The steps of the budget that one lane of it takes.
    pub effort: u64,
    /// Whether its modes are likely enough to be of use for the bank to hold its results.
    pub is_common: bool,
}

#[derive(Clone, Debug)]
pub enum Source {
    Term(TermId),
    Constant(u64),
    Apply(usize, Operands),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variation {
    Constant,
    Uniform,
    Varying,
}

/// New instructions, and the set of the window's own terms that have to stay.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expense {
    pub added: u32,
    pub kept: u64,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub source: Source,
    pub width: u32,
    pub files: Files,
    pub variation: Variation,
    pub expense: Expense,
    pub cost: u32,
}

pub struct Bank<'b> {
    pub window: &'b Window,
    pub steps: &'b [Step<'b>],
    instructions: &'b Instructions,
    pub values: Vec<Value>,
    /// One for each sample.
    pub machines: Vec<Machine>,
    columns: Vec<u64>,
    by_fingerprint: FxHashMap<(u32, bool, u64), ValueId>,
    /// The window's terms, and constants that may suit them, for each type of operand.
    seeds: FxHashMap<Type, Vec<ValueId>>,
    /// Amounts to shift by, likely ones first.
    shifts: Vec<ValueId>,
    likely_shifts: usize,
    /// What the instructions gave, and the seeds, cheapest first.
    by_width: FxHashMap<u32, Vec<ValueId>>,
    /// The steps of the budget that building it took.
    pub effort: u64,
}

impl Expense {
    pub fn with(self, other: Expense) -> Expense {
        Expense { added: self.added.saturating_add(other.added), kept: self.kept | other.kept }
    }

    pub fn plus(self, cost: u32) -> Expense {
        Expense { added: self.added.saturating_add(cost), ..self }
    }

    pub fn cost(self, window: &Window) -> u32 {
        let (mut total, mut kept) = (self.added, self.kept);
        while kept != 0 {
            total = total.saturating_add(window.costs[kept.trailing_zeros() as usize]);
            kept &= kept - 1;
        }
        total
    }
}

/// The instructions that may serve in a window, in each setting of their modes.
pub fn steps<'i>(window: &Window, instructions: &'i Instructions) -> Vec<Step<'i>> {
    let types: Vec<Type> = window.dag.terms.iter().map(|term| term.ty).collect();
    let suits = |ty: Type| match ty.lane_bits() {
        _ if ty.is_float() => types.iter().any(|ty| ty.is_float()),
        bits => bits <= 32 || types.iter().any(|ty| ty.is_int() && ty.lane_bits() >= 32),
    };
    let pressure = &window.pressure;
    let mut steps = Vec::new();
    for instruction in &instructions.all {
        let operand_types: Vec<Type> = instruction.operands.iter().map(|&(ty, _)| ty).collect();
        let lanes = instruction.operands.iter().filter(|(_, operand)| matches!(operand, Operand::Lanes(_)));
        if !suits(instruction.ty) || !lanes.clone().all(|&(ty, _)| suits(ty)) {
            continue;
        }
        let is_float = operand_types.iter().any(|ty| ty.is_float());
        let read = instruction.op.modes_read();
        let widens = operand_types[0].lane_bits() < instruction.ty.lane_bits();
        let each =
            |is_read: bool, all: &[u8]| if is_read { all.iter().copied().map(Some).collect() } else { vec![None] };
        let saturations = if widens { &[pressure.saturations.first().copied().unwrap_or(0)][..] } else { &[0, 1] };
        for rounding in each(read.rounding, &Modes::ROUNDINGS) {
            for saturation in each(read.saturation, saturations) {
                let modes = Modes { rounding, saturation };
                let usual = if is_float { 12 } else { 0 };
                steps.push(Step {
                    instruction,
                    modes,
                    cost: pressure.cost_in(instruction, modes),
                    function: LaneFunction::new(instruction.op, Flags::empty(), modes, instruction.ty, &operand_types),
                    effort: if is_float { FLOAT_STEPS } else { 1 },
                    is_common: rounding.is_none_or(|mode| mode == usual || pressure.roundings.contains(&mode)),
                });
            }
        }
    }
    steps
}

/// Visits at most `limit` ways to pick one item from each list. Longer lists lose their ends first.
pub fn for_each_tuple(lists: &[&[ValueId]], limit: usize, mut visit: impl FnMut(&[ValueId]) -> bool) {
    let mut lengths: Operands = lists.iter().map(|list| list.len().min(limit)).collect();
    while lengths.iter().copied().fold(1, usize::saturating_mul) > limit {
        let longest = lengths.iter_mut().max().expect("an instruction has operands");
        *longest -= 1 + *longest / 16;
    }
    if lengths.contains(&0) {
        return;
    }
    let mut positions: Operands = lists.iter().map(|_| 0).collect();
    let mut tuple: Operands = lists.iter().map(|list| list[0]).collect();
    while visit(&tuple) {
        let Some(next) = (0..lists.len()).find(|&index| positions[index] + 1 < lengths[index]) else { return };
        positions[..next].fill(0);
        positions[next] += 1;
        (0..=next).for_each(|index| tuple[index] = lists[index][positions[index]]);
    }
}

impl<'b> Bank<'b> {
    /// Holds only what costs less than `bound`.
    pub fn new(
        window: &'b Window,
        instructions: &'b Instructions,
        steps: &'b [Step],
        samples: &Samples,
        bound: u32,
    ) -> Bank<'b> {
        let mut bank = Bank {
            window,
            steps,
            instructions,
            values: Vec::new(),
            machines: samples.fingerprints.iter().map(|&test| samples.tests[test].machine.clone()).collect(),
            columns: Vec::new(),
            by_fingerprint: FxHashMap::default(),
            seeds: FxHashMap::default(),
            shifts: Vec::new(),
            likely_shifts: 0,
            by_width: FxHashMap::default(),
            effort: 0,
        };
        bank.sow(samples, bound);
        for step in (0..steps.len()).filter(|&step| steps[step].is_common) {
            bank.grow(step, None, TUPLES[0], bound);
        }
        bank.sort();
        // The search itself finds sums, logic and selects of two values, so the second level has only the rest.
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.is_common) {
            for (position, &(ty, operand)) in step.instruction.operands.iter().enumerate() {
                let lanes = step.instruction.operands.iter().filter(|(_, each)| matches!(each, Operand::Lanes(_)));
                let is_compared = step.instruction.ty == Type::I1 && ty != Type::I1;
                let Operand::Lanes(file) = operand else { continue };
                if lanes.count() == 1 || is_compared || file == Files::ACCUMULATOR {
                    bank.grow(index, Some(position), TUPLES[1], bound);
                }
            }
        }
        bank.sort();
        bank
    }

    pub fn column(&self, value: ValueId) -> &[u64] {
        &self.columns[value * self.machines.len()..][..self.machines.len()]
    }

    pub fn of_width(&self, width: u32) -> &[ValueId] {
        self.by_width.get(&width).map_or(&[], Vec::as_slice)
    }

    pub fn seeds(&self, ty: Type) -> &[ValueId] {
        self.seeds.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// What it costs to have lanes that are in `files` in `wanted` as well.
    pub fn crossing(&self, width: u32, files: Files, wanted: Files) -> u32 {
        if files.contains(wanted) { 0 } else { self.window.pressure.cost(&self.instructions.crossing(width)) }
    }

    /// The choices for each operand of a step: any value at the `deep` position, and seeds at the others.
    pub fn choices(&self, step: &Step, deep: Option<usize>, has_all_shifts: bool) -> Vec<Vec<ValueId>> {
        /// Seeds beside a deep operand are few, so that it can range far.
        const SEEDS_BESIDE_DEEP: usize = 8;
        let list = |(position, &(ty, operand)): (usize, &(Type, Operand))| match operand {
            Operand::Fixed(bits) => {
                let is_it = |value: &Value| {
                    value.width == ty.lane_bits() && matches!(value.source, Source::Constant(each) if each == bits)
                };
                self.values.iter().position(is_it).into_iter().collect()
            }
            Operand::Uniform => {
                self.shifts[..if has_all_shifts { self.shifts.len() } else { self.likely_shifts }].to_vec()
            }
            Operand::Lanes(file) if deep == Some(position) => {
                let is_apt = |&value: &ValueId| {
                    let Value { source, files, variation, .. } = &self.values[value];
                    *variation == Variation::Varying && (files.contains(file) || matches!(source, Source::Term(_)))
                };
                self.of_width(ty.lane_bits()).iter().copied().filter(is_apt).collect()
            }
            Operand::Lanes(_) => {
                self.seeds(ty).iter().copied().take(deep.map_or(usize::MAX, |_| SEEDS_BESIDE_DEEP)).collect()
            }
        };
        step.instruction.operands.iter().enumerate().map(list).collect()
    }

    pub fn expense(&self, step: &Step, operands: &[ValueId]) -> Expense {
        let mut expense = Expense::default().plus(step.cost);
        for (index, (&operand, (_, kind))) in operands.iter().zip(&step.instruction.operands).enumerate() {
            let value = &self.values[operand];
            if let Operand::Lanes(wanted) = kind
                && !operands[..index].contains(&operand)
            {
                expense = expense.with(value.expense).plus(self.crossing(value.width, value.files, *wanted));
            }
        }
        expense
    }

    /// One lane of a step, on one sample.
    pub fn evaluate(&mut self, step: &Step, operands: &[ValueId], sample: usize) -> Option<u64> {
        let bits: SmallVec<[u64; 5]> = operands.iter().map(|&operand| self.column(operand)[sample]).collect();
        self.effort += step.effort;
        step.function.call(&mut self.machines[sample], &bits)
    }

    fn grow(&mut self, index: usize, deep: Option<usize>, limit: usize, bound: u32) {
        let step = &self.steps[index];
        let lists = self.choices(step, deep, false);
        let lists: Vec<&[ValueId]> = lists.iter().map(Vec::as_slice).collect();
        let mut column = Vec::new();
        for_each_tuple(&lists, limit / step.effort as usize, |operands| {
            let is_mirrored = step.instruction.op.is_commutative() && deep.is_none() && operands[0] > operands[1];
            let varies = operands.iter().any(|&operand| self.values[operand].variation == Variation::Varying);
            let expense = self.expense(step, operands);
            let cost = expense.cost(self.window);
            if varies && !is_mirrored && cost < bound {
                column.clear();
                column.extend((0..self.machines.len()).map_while(|sample| self.evaluate(step, operands, sample)));
                let (source, variation) = (Source::Apply(index, operands.into()), Variation::Varying);
                let (width, files) = (step.instruction.ty.lane_bits(), step.instruction.file);
                if column.len() == self.machines.len() {
                    self.insert(Value { source, width, files, variation, expense, cost }, &column);
                }
            }
            true
        });
    }

    /// Gives the value's number, unless an equal one is as cheap.
    fn insert(&mut self, value: Value, column: &[u64]) -> Option<ValueId> {
        let key = (value.width, value.files == Files::ACCUMULATOR, FxBuildHasher.hash_one(column));
        if self.by_fingerprint.get(&key).is_some_and(|&known| self.values[known].cost <= value.cost) {
            return None;
        }
        self.by_fingerprint.insert(key, self.values.len());
        Some(self.push(value, column))
    }

    fn push(&mut self, value: Value, column: &[u64]) -> ValueId {
        self.values.push(value);
        self.columns.extend(column);
        self.values.len() - 1
    }

    /// The number of a constant, which need not be a seed.
    pub fn constant(&mut self, width: u32, bits: u64) -> ValueId {
        let bits = low_bits(bits, width);
        let column = vec![bits; self.machines.len()];
        let key = (width, false, FxBuildHasher.hash_one(&column));
        if let Some(&known) =
            self.by_fingerprint.get(&key).filter(|&&known| matches!(self.values[known].source, Source::Constant(_)))
        {
            return known;
        }
        let dag = &self.window.dag;
        let is_there =
            (0..dag.terms.len()).any(|term| dag[term].ty.lane_bits() == width && dag.bits(term) == Some(bits));
        let cost = if is_there || width == 1 { 0 } else { NEW_CONSTANT };
        let (expense, variation) = (Expense::default().plus(cost), Variation::Constant);
        self.by_fingerprint.insert(key, self.values.len());
        self.push(
            Value { source: Source::Constant(bits), width, files: Files::all(), variation, expense, cost },
            &column,
        )
    }

    fn sort(&mut self) {
        let mut all: Vec<ValueId> = self.by_fingerprint.values().copied().collect();
        all.sort_unstable_by_key(|&value| (self.values[value].cost, value));
        self.by_width.clear();
        all.into_iter().for_each(|value| self.by_width.entry(self.values[value].width).or_default().push(value));
    }

    fn sow(&mut self, samples: &Samples, bound: u32) {
        let (window, dag) = (self.window, &self.window.dag);
        let mut terms = Vec::new();
        for &term in window.reusable.iter().filter(|&&term| dag.bits(term).is_none()) {
            let cone = dag.cone(&[term], |_| false);
            let kept = cone.iter().filter(|&&part| window.costs[part] > 0).fold(0, |set, part| set | 1 << part);
            let is_uniform = cone.iter().all(|&part| !dag.is_variable(part) || dag.is_uniform_variable(part));
            let expense = Expense { added: 0, kept };
            let value = Value {
                source: Source::Term(term),
                width: dag[term].ty.lane_bits(),
                files: window.files[term],
                variation: if is_uniform { Variation::Uniform } else { Variation::Varying },
                expense,
                cost: expense.cost(window),
            };
            let column: Vec<u64> = samples.fingerprints.iter().map(|&test| samples.tests[test].values[term]).collect();
            terms.extend((value.cost < bound).then(|| self.insert(value, &column)).flatten());
        }
        let literals: Vec<(Type, u64)> =
            (0..dag.terms.len()).rev().filter_map(|term| Some((dag[term].ty, dag.bits(term)?))).collect();
        let mut types: Vec<Type> =
            self.steps.iter().flat_map(|step| &step.instruction.operands).map(|&(ty, _)| ty).collect();
        types.sort_unstable();
        types.dedup();
        for ty in types {
            let fitting: Vec<ValueId> =
                terms.iter().copied().filter(|&each| self.values[each].width == ty.lane_bits()).collect();
            let constants: Vec<ValueId> =
                constants_for(ty, &literals).map(|bits| self.constant(ty.lane_bits(), bits)).collect();
            // Lists are cut short, so the likeliest of both kinds come first.
            let mut seeds = Vec::new();
            for rank in 0..fitting.len().max(constants.len()) {
                for &seed in [fitting.get(rank), constants.get(rank)].into_iter().flatten() {
                    seeds.extend((!seeds.contains(&seed)).then_some(seed));
                }
            }
            self.seeds.insert(ty, seeds);
        }
        let amounts = literals
            .iter()
            .filter(|(ty, _)| ty.is_int())
            .flat_map(|&(_, bits)| [bits, if bits.is_power_of_two() { bits.ilog2().into() } else { 0 }]);
        let likely: Vec<u64> = [0].into_iter().chain(amounts.filter(|&bits| bits < 64)).collect();
        let is_amount =
            |&value: &ValueId| self.values[value].width == 32 && self.values[value].variation == Variation::Uniform;
        self.shifts = terms.iter().copied().filter(is_amount).collect();
        for (rank, amount) in likely.iter().copied().chain(1..32).enumerate() {
            let shift = self.constant(32, amount);
            self.shifts.extend((!self.shifts.contains(&shift)).then_some(shift));
            if rank < likely.len() {
                self.likely_shifts = self.shifts.len();
            }
        }
    }
}

/// The constants to try as an operand of this type, given those that the window has.
fn constants_for(ty: Type, literals: &[(Type, u64)]) -> impl Iterator<Item = u64> {
    let (width, sign) = (ty.lane_bits(), 1 << (ty.lane_bits() - 1));
    let own = literals.iter().filter(|(each, _)| each.lane_bits() == width).map(|&(_, bits)| bits);
    let all: Vec<u64> = match format_of(ty) {
        Some(format) => {
            let floats = literals.iter().filter_map(|&(each, bits)| Some(to_f64(format_of(each)?, bits)));
            let values = [1.0].into_iter().chain(floats).chain([-1.0, 0.0]);
            values.map(|value| from_f64(format, value)).chain(own).collect()
        }
        None => {
            let integers = literals.iter().filter(|(each, _)| each.is_int());
            let others = integers.map(|&(each, bits)| sign_extend(bits, each.lane_bits()) as u64);
            let related = own.clone().flat_map(|bits| [bits.wrapping_neg(), !bits, bits.wrapping_sub(1)]);
            let powers = others.clone().filter(|&bits| bits < width.into()).map(|bits| 1 << bits);
            own.chain([1, u64::MAX, 0, sign, sign - 1]).chain(others).chain(related).chain(powers).collect()
        }
    };
    all.into_iter()
}
