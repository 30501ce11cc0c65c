//! Inputs for a window, and what its terms are on them.

use super::dag::Dag;
use super::window::Window;
use crate::graph::Range;
use crate::ir::{Type, low_bits, sign_extend};
use crate::ops::domain::float::Ieee;
use crate::ops::{Arithmetic, Filler, FpMode, Generic, LaneFunction, Machine, Op, Quirks, Word, format_of};
use crate::rules::language::{TermId, TermKind};
use crate::verify::prove::{Counterexample, Sampler};
use smallvec::SmallVec;

/// The samples that a candidate must pass before the prover sees it.
const TESTS: usize = 3000;
/// The samples that tell values apart at first. Counterexamples join them.
const FIRST_FINGERPRINTS: usize = 20;
/// Sets of those are bits of a word.
const MAX_FINGERPRINTS: usize = 64;

#[derive(Clone)]
pub struct Sample {
    /// For each term of the window.
    pub values: Vec<u64>,
    /// One guess at the device's unconfirmed behaviour and at the payloads of its NaNs.
    pub machine: Machine,
    /// Whether the root is a float with more than one right answer: a NaN, or one that the mode may flush.
    pub is_loose: bool,
}

pub struct Samples<'w> {
    window: &'w Window,
    /// The term whose value a candidate must have.
    pub goal: TermId,
    fp: FpMode,
    pub tests: Vec<Sample>,
    /// Indices into `tests`.
    pub fingerprints: Vec<usize>,
}

/// A term's operation, ready to run.
fn function_of(dag: &Dag, term: TermId) -> Option<LaneFunction> {
    let TermKind::Apply { op, flags, modes, operands } = &dag[term].kind else { return None };
    let types: SmallVec<[Type; 5]> = operands.iter().map(|&operand| dag[operand].ty).collect();
    Some(LaneFunction::new(*op, *flags, *modes, dag[term].ty, &types))
}

/// Computes the terms from `values.len()` on, where `variable` gives the inputs. `None` if one is poison.
fn extend(
    dag: &Dag,
    functions: &[Option<LaneFunction>],
    sample: &Sample,
    variable: impl Fn(TermId) -> u64,
) -> Option<Vec<u64>> {
    let (mut values, mut machine) = (sample.values.clone(), sample.machine.clone());
    for (term, function) in functions.iter().enumerate().skip(values.len()) {
        let operands: SmallVec<[u64; 5]> = dag.operands(term).iter().map(|&operand| values[operand]).collect();
        values.push(match function {
            Some(function) => function.call(&mut machine, &operands)?,
            None => dag.bits(term).unwrap_or_else(|| variable(term)),
        });
    }
    Some(values)
}

fn functions_of(dag: &Dag) -> Vec<Option<LaneFunction>> {
    (0..dag.terms.len()).map(|term| function_of(dag, term)).collect()
}

impl<'w> Samples<'w> {
    /// `None` if the window is poison on nearly all inputs.
    pub fn new(window: &'w Window, arithmetic: Arithmetic, fp: FpMode) -> Option<Samples<'w>> {
        let dag = &window.dag;
        let variables: Vec<TermId> = (0..dag.terms.len()).filter(|&term| dag.is_variable(term)).collect();
        let literal = |term: TermId| Some(Word::new(dag[term].ty.lane_bits(), dag.bits(term)?));
        let literals = (0..dag.terms.len()).filter_map(literal).collect();
        let mut sampler = Sampler::new(variables.iter().map(|&term| dag[term].ty).collect(), literals);
        let mut samples = Samples { window, goal: window.root, fp, tests: Vec::new(), fingerprints: Vec::new() };
        let functions = functions_of(dag);
        for round in 0..2 * TESTS as u64 {
            let drawn = sampler.draw();
            let input = |term: TermId| {
                let bits =
                    variables.iter().zip(drawn).find(|(each, _)| **each == term).and_then(|(_, word)| word.known());
                within(bits.unwrap_or(0), dag[term].ty, window.ranges[term])
            };
            let quirks = arithmetic.assuming([0, u8::MAX, round as u8 >> 2][round as usize % 3]);
            samples.tests.extend(sample(dag, &functions, quirks, round, input));
            if samples.tests.len() == TESTS {
                break;
            }
        }
        if samples.tests.len() < TESTS / 10 {
            return None;
        }
        // The input's own spelling leaves more open than its recipe, unless the recipe only approximates it.
        let is_exact = |&goal: &TermId| {
            let trial = Samples { goal, tests: Vec::new(), fingerprints: Vec::new(), ..samples };
            samples.tests.iter().all(|test| trial.accepts(test, test.values[window.root]))
        };
        samples.goal = window.spellings.iter().copied().find(is_exact).unwrap_or(window.root);
        for index in 0..samples.tests.len() {
            samples.tests[index].is_loose = samples.is_loose(&samples.tests[index]);
        }
        samples.choose_fingerprints();
        Some(samples)
    }

    /// Starts with samples that send each flag and each extreme of the window both ways.
    fn choose_fingerprints(&mut self) {
        let dag = &self.window.dag;
        let strict = || (0..self.tests.len()).filter(|&index| !self.tests[index].is_loose);
        let mut chosen: Vec<usize> = strict().take(FIRST_FINGERPRINTS).collect();
        for term in 0..dag.terms.len() {
            let branch = |index: usize| {
                let values = &self.tests[index].values;
                match dag.operands(term).last() {
                    _ if dag[term].ty == Type::I1 => values[term] == 1,
                    last => last.is_some_and(|&operand| values[operand] == values[term]),
                }
            };
            for way in [false, true].into_iter().filter(|_| dag.op(term).is_some()) {
                let missing = 2_usize.saturating_sub(chosen.iter().filter(|&&index| branch(index) == way).count());
                let more: Vec<usize> =
                    strict().filter(|index| branch(*index) == way && !chosen.contains(index)).take(missing).collect();
                chosen.extend(more);
            }
        }
        chosen.truncate(MAX_FINGERPRINTS / 2);
        self.fingerprints = chosen;
    }

    fn float(&self, sample: &Sample, term: TermId) -> Option<Ieee> {
        let mut source = term;
        while self.window.dag.is(source, Generic::Bitcast) && !self.window.dag[source].ty.is_float() {
            source = self.window.dag.operands(source)[0];
        }
        let format = format_of(self.window.dag[source].ty)?;
        Some(Ieee { format, bits: Word::new(format.bits(), sample.values[term]) })
    }

    /// Whether the goal is float arithmetic as LangRef has it, rather than the device's or a move of bits.
    fn is_arithmetic(&self) -> bool {
        let dag = &self.window.dag;
        let term = if dag.is(self.goal, Generic::Bitcast) { dag.operands(self.goal)[0] } else { self.goal };
        let computes = |op: Op| !op.is_virtual() && !op.is(Generic::Select) && !op.keeps_nans();
        dag[term].ty.is_float() && dag.op(term).is_some_and(computes)
    }

    fn has_subnormal_input(&self, sample: &Sample) -> bool {
        let inputs = (0..self.window.dag.terms.len()).filter(|&term| self.window.dag.is_variable(term));
        inputs.filter_map(|term| self.float(sample, term)).any(|x| x.is_tiny() & !x.is_zero() == Word::TRUE)
    }

    fn is_loose(&self, sample: &Sample) -> bool {
        let Some(wanted) = self.float(sample, self.goal).filter(|_| self.is_arithmetic()) else { return false };
        let may_flush = self.fp >= FpMode::Flush && (is_least(wanted) || self.has_subnormal_input(sample));
        wanted.is_nan() == Word::TRUE || may_flush
    }

    /// Whether these bits may be a right result. For a loose sample the prover has the last word.
    pub fn accepts(&self, sample: &Sample, bits: u64) -> bool {
        if bits == sample.values[self.goal] {
            return true;
        }
        let Some(wanted) = self.float(sample, self.goal).filter(|_| self.is_loose(sample)) else { return false };
        let given = Ieee { bits: Word::new(wanted.bits.width(), bits), ..wanted };
        match wanted.is_nan() {
            Word::TRUE => given.is_nan() == Word::TRUE,
            _ => self.has_subnormal_input(sample) || is_least(given),
        }
    }

    /// The first test on which `candidate` is wrong, and how many it took. `dag` is the window's with more terms.
    pub fn first_failure(&self, dag: &Dag, candidate: TermId, likely: &[usize]) -> (Option<usize>, usize) {
        let functions = functions_of(dag);
        let fails = |&(_, index): &(usize, usize)| {
            let test = &self.tests[index];
            extend(dag, &functions, test, |_| 0).is_none_or(|values| !self.accepts(test, values[candidate]))
        };
        let order = likely.iter().copied().chain(0..self.tests.len());
        order.enumerate().find(fails).map_or((None, self.tests.len()), |(tried, index)| (Some(index), tried + 1))
    }

    pub fn has_room(&self) -> bool {
        self.fingerprints.len() < MAX_FINGERPRINTS
    }

    /// Returns whether the test is new among the fingerprints, and there was room for it.
    pub fn promote(&mut self, test: usize) -> bool {
        let is_added = self.has_room() && !self.fingerprints.contains(&test);
        self.fingerprints.extend(is_added.then_some(test));
        is_added
    }

    /// Adds the prover's counterexample to a rule over the window's own variables. Returns whether it is of use.
    pub fn learn(&mut self, counterexample: &Counterexample) -> bool {
        let dag = &self.window.dag;
        let input = |term: TermId| match dag[term].kind {
            TermKind::Variable(name) | TermKind::UniformVariable(name) => counterexample.bits_of(name).unwrap_or(0),
            _ => 0,
        };
        let Some(mut new) = sample(dag, &functions_of(dag), counterexample.quirks, 0, input) else { return false };
        new.is_loose = self.is_loose(&new);
        self.tests.push(new);
        self.promote(self.tests.len() - 1)
    }
}

/// Whether a float is no larger than the least normal number.
fn is_least(x: Ieee) -> bool {
    x.magnitude().known().is_some_and(|size| size <= 1 << x.format.fraction_bits())
}

fn sample(
    dag: &Dag,
    functions: &[Option<LaneFunction>],
    quirks: Quirks,
    seed: u64,
    input: impl Fn(TermId) -> u64,
) -> Option<Sample> {
    let machine = Machine { quirks, filler: Filler::Noise(seed << 32), ..Machine::new(0, 0) };
    let blank = Sample { values: Vec::new(), machine, is_loose: false };
    Some(Sample { values: extend(dag, functions, &blank, input)?, ..blank })
}

/// Moves bits into a range. A quarter of those outside it go to one of its ends.
fn within(bits: u64, ty: Type, range: Range) -> u64 {
    let value = sign_extend(bits, ty.lane_bits());
    if !ty.is_int() || (range.min..=range.max).contains(&value) {
        return bits;
    }
    let mixed = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let moved = match mixed >> 61 {
        0 => range.min,
        1 => range.max,
        _ => range.min.wrapping_add(((mixed >> 8) % range.max.abs_diff(range.min).saturating_add(1)) as i64),
    };
    low_bits(moved as u64, ty.lane_bits())
}
