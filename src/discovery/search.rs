//! Looks for the cheapest expression that agrees with a window on the samples.
//!
//! The bank holds all small expressions. The search works down from the wanted value: it guesses the last instruction
//! and one operand, works out what the other has to be, and looks that up or solves it as a constant. So it reaches
//! expressions of five or six instructions without listing them.

use super::bank::{Bank, Expense, Operands, Source, Step, ValueId, for_each_tuple};
use super::dag::Dag;
use super::goal::{ABSORBING, Goal};
use super::instructions::{Files, Operand};
use super::pressure::CYCLE;
use super::samples::Samples;
use crate::ir::{Type, low_bits};
use crate::ops::{Generic, Op};
use crate::rules::language::TermId;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// A find must save at least this much.
pub const LEAST_GAIN: u32 = CYCLE / 2;
/// How many instructions are guessed around the last two values.
const MAX_GUESSES: usize = 2;
/// The operands that are guessed for one instruction, at each depth.
const GUESSES: [usize; MAX_GUESSES] = [12, 3];
/// The values that are paired with one another for one instruction.
const PAIRED: usize = 160;
/// The operand lists on which an instruction with no inverse is tried, at each depth.
const SCANNED: [usize; MAX_GUESSES + 1] = [8000, 100, 0];
/// A round ends once it has this many counterexamples, since its fingerprints are then too weak.
const MAX_COUNTEREXAMPLES: usize = 6;
/// Comparing this many lanes counts as one step.
const LANES_PER_STEP: u64 = 8;

/// The last instruction, its open operand, and the inverse that gives that from the result and the other operand.
type Sum = (Generic, usize, fn(u64, u64) -> u64);
const SUMS: [Sum; 3] = [
    (Generic::Add, 0, u64::wrapping_sub),
    (Generic::Sub, 0, u64::wrapping_add),
    (Generic::Sub, 1, |wanted, known| known.wrapping_sub(wanted)),
];

/// An expression that has passed every test.
#[derive(Clone)]
pub struct Candidate {
    /// The window's, with more terms.
    pub dag: Dag,
    pub right: TermId,
    pub cost: u32,
}

/// An instruction around the part that is sought. That part goes in place of the operand at `open`.
#[derive(Clone)]
struct Guess {
    step: usize,
    operands: Operands,
    open: usize,
}

#[derive(Clone)]
struct Task {
    goal: Goal,
    /// The outermost first.
    guesses: SmallVec<[Guess; 3]>,
    expense: Expense,
}

pub struct Search<'s> {
    bank: Bank<'s>,
    samples: &'s Samples<'s>,
    /// Only what costs less is of interest.
    bound: u32,
    budget: u64,
    tasks: VecDeque<Task>,
    round: Round,
}

#[derive(Default)]
pub struct Round {
    pub best: Option<Candidate>,
    /// The tests that caught candidates which the fingerprints let through.
    pub counterexamples: Vec<usize>,
    pub effort: u64,
}

impl<'s> Search<'s> {
    pub fn run(bank: Bank<'s>, samples: &'s Samples<'s>, bound: u32, budget: u64) -> Round {
        let width = bank.window.dag[samples.goal].ty.lane_bits();
        let tests = samples.fingerprints.iter().map(|&test| &samples.tests[test]);
        let wanted = tests.clone().map(|test| test.values[samples.goal]).collect();
        let care = tests.map(|test| if test.is_loose { 0 } else { low_bits(u64::MAX, width) }).collect();
        let whole = Task { goal: Goal { width, wanted, care }, guesses: SmallVec::new(), expense: Expense::default() };
        let mut search = Search { bank, samples, bound, budget, tasks: [whole].into(), round: Round::default() };
        while let Some(task) = search.tasks.pop_front().filter(|_| !search.is_over()) {
            if search.affords(task.expense) {
                search.solve(&task);
            }
        }
        Round { effort: search.bank.effort, ..search.round }
    }

    fn is_over(&self) -> bool {
        self.bank.effort >= self.budget || self.round.counterexamples.len() >= MAX_COUNTEREXAMPLES
    }

    fn affords(&self, expense: Expense) -> bool {
        expense.cost(self.bank.window) < self.bound
    }

    fn step(&self, op: impl Into<Op>, width: u32) -> Option<usize> {
        let op = op.into();
        self.bank.steps.iter().position(|step| step.instruction.op == op && step.instruction.ty == Type::int(width))
    }

    fn solve(&mut self, task: &Task) {
        let goal = &task.goal;
        if let Some(bits) = goal.constant() {
            let constant = self.bank.constant(goal.width, bits);
            self.offer(task, None, &[constant]);
        }
        let is_affordable = |&value: &ValueId| self.affords(task.expense.with(self.bank.values[value].expense));
        let all = self.bank.of_width(goal.width).iter().copied();
        let values: Vec<ValueId> =
            all.take_while(|&each| self.bank.values[each].cost < self.bound).filter(is_affordable).collect();
        self.bank.effort += (values.len() * goal.care.len()) as u64 / LANES_PER_STEP;
        let cared = goal.cared_for();
        let mut hits: Vec<(ValueId, u64)> = Vec::new();
        for &value in &values {
            let column = self.bank.column(value);
            match cared & goal.samples(|sample| goal.is_met(sample, column[sample])) {
                0 => {}
                met if met == cared => self.offer(task, None, &[value]),
                met => hits.push((value, met)),
            }
        }
        for op in ABSORBING {
            self.absorbing(task, op, &values);
        }
        self.selects(task, hits);
        self.sums(task, &values);
        self.changes_of_width(task);
        self.scan(task);
    }

    fn guess(&mut self, task: &Task, goal: Goal, step: usize, operands: &[ValueId], open: usize) {
        let known = operands.iter().enumerate().filter(|&(index, _)| index != open);
        let start = task.expense.plus(self.bank.steps[step].cost);
        let expense = known.fold(start, |sum, (_, &value)| sum.with(self.bank.values[value].expense));
        if task.guesses.len() < MAX_GUESSES && self.affords(expense) {
            let guess = Guess { step, operands: operands.into(), open };
            self.tasks.push_back(Task {
                goal,
                guesses: task.guesses.iter().cloned().chain([guess]).collect(),
                expense,
            });
        }
    }

    fn guess_count(task: &Task) -> usize {
        GUESSES.get(task.guesses.len()).copied().unwrap_or(0)
    }

    /// Those of `values` that leave room for a step.
    fn beside_step(&self, task: &Task, step: usize, values: &[ValueId]) -> Vec<ValueId> {
        let spent = task.expense.plus(self.bank.steps[step].cost);
        values.iter().copied().filter(|&value| self.affords(spent.with(self.bank.values[value].expense))).collect()
    }

    fn absorbing(&mut self, task: &Task, op: Generic, values: &[ValueId]) {
        let goal = &task.goal;
        let is_logic = matches!(op, Generic::And | Generic::Or);
        let Some(step) = self.step(op, goal.width).filter(|_| is_logic || goal.is_of_whole_lanes()) else { return };
        let constant = goal.tightest_constant(op).map(|bits| self.bank.constant(goal.width, bits));
        let admitted = constant.iter().chain(values).copied().filter(|&value| goal.admits(op, self.bank.column(value)));
        let admitted = self.beside_step(task, step, &admitted.collect::<Vec<_>>());
        let rests = admitted.iter().map(|&value| (value, goal.beside(op, self.bank.column(value))));
        let mut rests: Vec<(ValueId, Goal)> =
            rests.filter(|(_, rest)| rest.size() < goal.size()).take(PAIRED).collect();
        self.bank.effort += (values.len() + rests.len() * admitted.len().min(4 * PAIRED)) as u64 / LANES_PER_STEP;
        for (first, rest) in &rests {
            for &second in admitted.iter().take(4 * PAIRED) {
                if self.bank.column(second).iter().enumerate().all(|(sample, &bits)| rest.is_met(sample, bits)) {
                    self.offer(task, Some(step), &[second, *first]);
                }
            }
        }
        // An operand is promising if it settles much for its cost.
        rests.sort_by_key(|(value, rest)| {
            u64::from(self.bank.values[*value].cost + CYCLE) * 1024 / u64::from(goal.size() - rest.size())
        });
        for (known, rest) in rests.into_iter().take(Self::guess_count(task) / 2) {
            self.guess(task, rest, step, &[known, known], 0);
        }
    }

    /// `hits` has the values that meet the goal on some samples, and which those are.
    fn selects(&mut self, task: &Task, mut hits: Vec<(ValueId, u64)>) {
        let (goal, cared) = (&task.goal, task.goal.cared_for());
        let Some(step) = self.step(Generic::Select, goal.width) else { return };
        let spent = task.expense.plus(self.bank.steps[step].cost);
        // The values that the goal takes most often are worth trying as constants.
        let mut wanted: Vec<u64> =
            (0..goal.care.len()).filter(|sample| cared >> sample & 1 == 1).map(|each| goal.wanted[each]).collect();
        wanted.sort_unstable();
        for same in wanted.chunk_by(u64::eq).filter(|same| 4 * same.len() >= wanted.len()) {
            hits.push((
                self.bank.constant(goal.width, same[0]),
                cared & goal.samples(|each| goal.is_met(each, same[0])),
            ));
        }
        hits.sort_by_key(|&(value, met)| (self.bank.values[value].cost, met.count_zeros()));
        let mut arms: Vec<(ValueId, u64)> = Vec::new();
        for (value, met) in hits {
            let is_new = arms.len() < PAIRED && arms.iter().all(|&(_, other)| met & !other != 0);
            arms.extend((is_new && self.affords(spent.with(self.bank.values[value].expense))).then_some((value, met)));
        }
        let arm_for = |samples: u64| arms.iter().find(|&&(_, met)| samples & !met == 0).map(|&(value, _)| value);
        let mut halves = Vec::new();
        for flag in self.beside_step(task, step, self.bank.of_width(1)) {
            self.bank.effort += (goal.care.len() + arms.len()) as u64 / LANES_PER_STEP;
            let set = cared & goal.samples(|sample| self.bank.column(flag)[sample] == 1);
            match (arm_for(set), arm_for(cared & !set)) {
                _ if set == 0 || set == cared => {}
                (Some(then), Some(otherwise)) => self.offer(task, Some(step), &[flag, then, otherwise]),
                (Some(then), None) => halves.push((flag, then, 2, cared & !set)),
                (None, Some(otherwise)) => halves.push((flag, otherwise, 1, set)),
                (None, None) => {}
            }
        }
        let cost = |value: ValueId| self.bank.values[value].cost;
        halves.sort_by_key(|&(flag, arm, _, rest)| (cost(flag) + cost(arm), rest.count_ones()));
        for (flag, arm, open, rest) in halves.into_iter().take(Self::guess_count(task)) {
            self.guess(task, goal.only(rest), step, &[flag, arm, arm], open);
        }
        let pairs = arms.iter().flat_map(|a| arms.iter().map(move |b| (a, b))).filter(|(a, b)| a.1 | b.1 == cared);
        for (&(then, set), &(otherwise, clear)) in pairs.take(Self::guess_count(task) / 3) {
            let bits = |samples: u64| (0..goal.care.len()).map(|sample| samples >> sample & 1).collect();
            let flag = Goal { width: 1, wanted: bits(set), care: bits(set ^ clear) };
            self.guess(task, flag, step, &[then, then, otherwise], 0);
        }
    }

    fn sums(&mut self, task: &Task, values: &[ValueId]) {
        /// The samples that a value is looked up by.
        const KEY_SAMPLES: usize = 6;
        let goal = &task.goal;
        let Some(add) = self.step(Generic::Add, goal.width) else { return };
        let values = self.beside_step(task, add, values);
        let Some(&any) = values.first() else { return };
        let care = goal.through_sum(self.bank.column(any), u64::wrapping_sub).care;
        let keyed: Vec<usize> = (0..care.len()).filter(|&sample| care[sample] != 0).rev().take(KEY_SAMPLES).collect();
        let key = |bits: &dyn Fn(usize) -> u64| {
            let lanes: SmallVec<[u64; KEY_SAMPLES]> = keyed.iter().map(|&sample| bits(sample) & care[sample]).collect();
            FxBuildHasher.hash_one(lanes)
        };
        let mut by_key: FxHashMap<u64, SmallVec<[ValueId; 2]>> = FxHashMap::default();
        values
            .iter()
            .for_each(|&value| by_key.entry(key(&|each| self.bank.column(value)[each])).or_default().push(value));
        self.bank.effort += 4 * values.len() as u64;
        for (op, open, invert) in SUMS {
            let Some(step) = self.step(op, goal.width) else { continue };
            for &known in &values {
                let inverse = |sample: usize| invert(goal.wanted[sample], self.bank.column(known)[sample]);
                let mut others =
                    by_key.get(&key(&inverse)).map_or(SmallVec::new(), |same| same[..same.len().min(PAIRED)].into());
                let steady = keyed.first().map(|&first| inverse(first)).filter(|&bits| key(&|_| bits) == key(&inverse));
                others.extend(steady.map(|bits| self.bank.constant(goal.width, bits)));
                for other in others as SmallVec<[ValueId; 2]> {
                    self.offer(task, Some(step), &if open == 0 { [other, known] } else { [known, other] });
                }
            }
            let seeds = self.bank.seeds(Type::int(goal.width)).to_vec();
            for known in seeds.into_iter().take(if task.guesses.is_empty() { GUESSES[0] } else { 0 }) {
                self.guess(task, goal.through_sum(self.bank.column(known), invert), step, &[known, known], open);
            }
        }
    }

    /// The goal as half of a wider lane, or as an extension of a narrower one.
    fn changes_of_width(&mut self, task: &Task) {
        let goal = &task.goal;
        for (index, step) in
            self.bank.steps.iter().enumerate().filter(|(_, step)| step.instruction.ty == Type::int(goal.width))
        {
            let (op, from) = (step.instruction.op, step.instruction.operands[0].0.lane_bits());
            let is_reachable = |sample: usize| {
                let narrow = low_bits(goal.wanted[sample], from);
                step.function
                    .call(&mut self.bank.machines[sample].clone(), &[narrow])
                    .is_some_and(|bits| goal.is_met(sample, bits))
            };
            let inner = match op.generic() {
                Some(Generic::Trunc) => goal.at_width(from, 0),
                Some(Generic::SExt | Generic::ZExt) if (0..goal.care.len()).all(is_reachable) => goal.at_width(from, 0),
                _ => continue,
            };
            self.guess(task, inner, index, &[0], 0);
        }
    }

    /// Tries the instructions that have no handy inverse, each on a wide choice of one operand.
    fn scan(&mut self, task: &Task) {
        let goal = &task.goal;
        let cared: Vec<usize> = (0..goal.care.len()).filter(|&sample| goal.care[sample] != 0).collect();
        let has_inverse = |step: &Step| {
            let solved = ABSORBING.iter().chain(&[Generic::Add, Generic::Sub, Generic::Select]);
            solved.into_iter().any(|&op| step.instruction.op.is(op))
        };
        // Few instructions give a flag, and the bank's flags are a small share of all.
        let limit = SCANNED[task.guesses.len()] * if goal.width == 1 && !task.guesses.is_empty() { 20 } else { 1 };
        for (index, step) in self.bank.steps.iter().enumerate() {
            let is_apt = step.instruction.ty.lane_bits() == goal.width && (step.is_common || task.guesses.is_empty());
            if limit == 0 || !is_apt || has_inverse(step) || !self.affords(task.expense.plus(step.cost)) {
                continue;
            }
            let lanes =
                step.instruction.operands.iter().enumerate().filter(|(_, (_, kind))| matches!(kind, Operand::Lanes(_)));
            let limit = limit / step.effort as usize / if step.is_common { 1 } else { 4 };
            let positions = lanes.map(|(position, _)| Some(position));
            // Seeds alone are few enough to meet every shift.
            for deep in positions.chain(task.guesses.is_empty().then_some(None)) {
                let lists = self.bank.choices(step, deep, deep.is_none());
                for_each_tuple(&lists.iter().map(Vec::as_slice).collect::<Vec<_>>(), limit, |operands| {
                    let mut meets = |&sample: &usize| {
                        self.bank.evaluate(step, operands, sample).is_some_and(|bits| goal.is_met(sample, bits))
                    };
                    if cared.iter().all(&mut meets) {
                        self.offer(task, Some(index), operands);
                    }
                    !self.is_over()
                });
            }
        }
    }

    /// Tests the expression that has a step on `operands`, or the one value, inside the task's guesses.
    fn offer(&mut self, task: &Task, step: Option<usize>, operands: &[ValueId]) {
        self.bank.effort += 1;
        let innermost = step.map(|step| Guess { step, operands: operands.into(), open: usize::MAX });
        let layers: SmallVec<[&Guess; 4]> = innermost.iter().chain(task.guesses.iter().rev()).collect();
        let start = operands[0];
        let cost = self.cost(start, &layers);
        if cost >= self.bound || self.is_over() {
            return;
        }
        let samples = self.samples;
        let is_right = |sample: usize| {
            let test = &samples.tests[samples.fingerprints[sample]];
            self.evaluate(start, &layers, sample).is_some_and(|bits| samples.accepts(test, bits))
        };
        if !(0..samples.fingerprints.len()).rev().all(is_right) {
            return;
        }
        let mut dag = self.bank.window.dag.clone();
        let mut right = self.build(&mut dag, start);
        for layer in &layers {
            let operand = |(index, &value): (usize, &ValueId)| {
                if index == layer.open { right } else { self.build(&mut dag, value) }
            };
            let operands: Vec<TermId> = layer.operands.iter().enumerate().map(operand).collect();
            right = apply(&mut dag, &self.bank.steps[layer.step], &operands);
        }
        let right = dag.cast(right, dag[self.bank.window.root].ty);
        let (failure, tried) = self.samples.first_failure(&dag, right, &self.round.counterexamples);
        self.bank.effort += (tried * (1 + dag.terms.len() - self.bank.window.dag.terms.len()) + dag.terms.len()) as u64;
        match failure {
            Some(test) if self.round.counterexamples.contains(&test) || !self.samples.has_room() => {}
            Some(test) => self.round.counterexamples.push(test),
            None if right == self.bank.window.root => {}
            None => {
                self.bound = cost;
                self.round.best = Some(Candidate { dag, right, cost });
            }
        }
    }

    /// `layers` are the instructions around `start`, the innermost first. One with no open operand replaces it.
    fn cost(&self, start: ValueId, layers: &[&Guess]) -> u32 {
        let value = &self.bank.values[start];
        let (mut expense, mut width, mut files) = (value.expense, value.width, value.files);
        for layer in layers {
            let step = &self.bank.steps[layer.step];
            expense = match step.instruction.operands.get(layer.open) {
                None => self.bank.expense(step, &layer.operands),
                Some((_, kind)) => {
                    let wanted = if let Operand::Lanes(file) = kind { *file } else { Files::empty() };
                    let known = layer.operands.iter().enumerate().filter(|&(index, _)| index != layer.open);
                    let crossed = expense.plus(step.cost).plus(self.bank.crossing(width, files, wanted));
                    known.map(|(_, &each)| &self.bank.values[each]).fold(crossed, |sum, value| {
                        sum.with(value.expense).plus(self.bank.crossing(value.width, value.files, Files::VECTOR))
                    })
                }
            };
            (width, files) = (step.instruction.ty.lane_bits(), step.instruction.file);
        }
        expense.plus(self.bank.crossing(width, files, self.bank.window.demand)).cost(self.bank.window)
    }

    fn evaluate(&mut self, start: ValueId, layers: &[&Guess], sample: usize) -> Option<u64> {
        let mut inner = self.bank.column(start)[sample];
        for layer in layers {
            let mut bits: SmallVec<[u64; 5]> = smallvec![inner; layer.operands.len()];
            for (index, &value) in layer.operands.iter().enumerate().filter(|&(index, _)| index != layer.open) {
                bits[index] = self.bank.column(value)[sample];
            }
            self.bank.effort += 1;
            inner = self.bank.steps[layer.step].function.call(&mut self.bank.machines[sample], &bits)?;
        }
        Some(inner)
    }

    fn build(&self, dag: &mut Dag, value: ValueId) -> TermId {
        let value = &self.bank.values[value];
        match &value.source {
            Source::Term(term) => *term,
            Source::Constant(bits) => dag.literal(Type::int(value.width), *bits),
            Source::Apply(step, operands) => {
                let operands: Vec<TermId> = operands.iter().map(|&operand| self.build(dag, operand)).collect();
                apply(dag, &self.bank.steps[*step], &operands)
            }
        }
    }
}

fn apply(dag: &mut Dag, step: &Step, operands: &[TermId]) -> TermId {
    let typed = operands.iter().zip(&step.instruction.operands).map(|(&operand, &(ty, _))| dag.cast(operand, ty));
    let typed: Vec<TermId> = typed.collect();
    dag.apply(step.instruction.op, step.modes, step.instruction.ty, &typed)
}
