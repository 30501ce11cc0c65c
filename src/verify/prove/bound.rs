//! Holds an approximation to its stated error.
//!
//! The exact value is the replaced side with all its arithmetic done in double.

use super::claim::Tolerance;
use super::sides::{self, Reading, Unknown, Values, application};
use crate::ir::{Flags, Float, Type};
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{self, Ieee};
use crate::ops::{Datum, Generic, Machine, Word, format_of};
use crate::rules::language::{ErrorBound, Instance, TermId};

pub struct Exact {
    bound: ErrorBound,
    format: Float,
    /// The result; and under flushing, also the result of flushed inputs.
    results: Vec<Datum>,
    /// Every float on the way to the result, with the format that it stands for.
    steps: Vec<(Float, Datum)>,
    /// What the replaced side adds up.
    addends: Vec<Datum>,
}

pub struct Judgement {
    pub is_in_domain: Word,
    pub is_close: Word,
    pub error: Word,
}

fn double(bits: Word) -> Ieee {
    Ieee { format: Float::Double, bits }
}

fn number(value: f64) -> Ieee {
    float::constant(Float::Double, value)
}

fn compute(op: FloatOp, a: Ieee, b: Ieee) -> Ieee {
    double(op.apply(Float::Double, &[a.bits, b.bits]))
}

fn abs(x: Ieee) -> Ieee {
    x.with_sign(Word::FALSE)
}

fn larger(a: Ieee, b: Ieee) -> Ieee {
    double(a.less(b).select(b.bits, a.bits))
}

fn promoted(ty: Type) -> Type {
    if ty.is_float() { Type::F64.with_lanes(ty.lanes) } else { ty }
}

fn promote(datum: &Datum) -> Datum {
    let widened = sides::map_floats(datum, |x| float::convert(x.format, Float::Double, x.bits));
    let cells = widened.cells.iter().map(|cell| crate::ops::Cell::defined(cell.bits));
    Datum { ty: promoted(datum.ty), cells: cells.collect() }
}

/// Every term in double. One that has no meaning there, such as a `bitcast`, counts as an input.
fn in_double(values: &Values, root: TermId, input: impl Fn(&Datum) -> Datum) -> Vec<Datum> {
    let mut exact: Vec<Datum> = Vec::new();
    for id in 0..=root {
        let computed = application(values.instance, id).and_then(|(op, _, operands)| {
            let (op, ty) = (op.underlying(), promoted(values[id].ty));
            let operands = sides::spread(op, ty, operands.iter().map(|&operand| exact[operand].clone()));
            match op.generic() {
                Some(Generic::FPExt | Generic::FPTrunc) => return operands.into_iter().next(),
                Some(Generic::Bitcast | Generic::IsFPClass) => return None,
                _ => op.result_type(&operands.iter().map(|x| x.ty).collect::<Vec<_>>(), Some(ty)).ok()?,
            };
            op.evaluate(&mut Machine::new(0, 0), Flags::empty(), ty, &operands.iter().collect::<Vec<_>>()).ok()
        });
        exact.push(computed.unwrap_or_else(|| promote(&input(&values[id]))));
    }
    exact
}

/// The terms of the sum at `root`, each as its factors.
pub fn added_terms(instance: &Instance, root: TermId) -> Vec<Vec<TermId>> {
    let (mut found, mut is_added) = (Vec::new(), vec![false; root + 1]);
    is_added[root] = true;
    for id in (0..=root).rev() {
        match application(instance, id).map(|(op, _, operands)| {
            (op.underlying().generic().or(op.reduces().filter(|&step| step == Generic::FAdd)), operands)
        }) {
            _ if !is_added[id] => {}
            Some((
                Some(Generic::FAdd | Generic::FSub | Generic::FNeg | Generic::FPExt | Generic::FPTrunc),
                operands,
            )) => {
                operands.iter().for_each(|&operand| is_added[operand] = true);
            }
            Some((Some(Generic::Fma | Generic::FMulAdd), &[a, b, c])) => {
                found.push(vec![a, b]);
                is_added[c] = true;
            }
            _ => found.push(vec![id]),
        }
    }
    found
}

fn product(a: Datum, b: Datum) -> Datum {
    let (mut a, b) = (sides::splat(&a, b.ty.lanes), sides::splat(&b, a.ty.lanes));
    for (cell, b) in a.cells.iter_mut().zip(&b.cells) {
        cell.bits = compute(FloatOp::Mul, double(cell.bits), double(b.bits)).bits;
    }
    a
}

pub fn limit(bound: ErrorBound) -> f64 {
    let (ErrorBound::Ulps(limit) | ErrorBound::Relative(limit) | ErrorBound::OfLargestTerm(limit)) = bound;
    limit
}

impl Exact {
    pub fn new(
        values: &Values,
        root: TermId,
        readings: &[Reading],
        bound: ErrorBound,
        lanes: u32,
    ) -> Result<Exact, Unknown> {
        let format = format_of(values[root].ty).ok_or_else(|| Unknown("an error bound needs a float result".into()))?;
        let exact = in_double(values, root, Datum::clone);
        let mut results = vec![sides::splat(&exact[root], lanes)];
        if let Some(&reading) = readings.iter().find(|reading| reading.flushes_operands) {
            results.push(sides::splat(&in_double(values, root, |input| sides::flush(input, reading))[root], lanes));
        }
        let is_used = sides::reachable(values.instance, root);
        let term = |factors: Vec<TermId>| factors.iter().map(|&factor| exact[factor].clone()).reduce(product);
        let addends: Vec<Datum> = added_terms(values.instance, root).into_iter().filter_map(term).collect();
        let steps = (0..=root).filter(|&id| is_used[id]);
        let steps = steps.filter_map(|id| Some((format_of(values[id].ty)?, exact[id].clone())));
        let steps = steps.chain(addends.iter().map(|addend| (format, addend.clone()))).collect();
        Ok(Exact { bound, format, results, steps, addends })
    }

    /// The lanes of `datum` that bear on one lane of the result.
    fn bearing_on<'d>(&self, lane: usize, datum: &'d Datum) -> impl Iterator<Item = Ieee> + use<'d> {
        let is_lanewise = datum.cells.len() == self.results[0].cells.len();
        let cells = if is_lanewise { &datum.cells[lane..=lane] } else { &datum.cells[..] };
        cells.iter().map(|cell| double(cell.bits))
    }

    pub fn judge(&self, lane: usize, bits: Word, tolerance: Tolerance) -> Judgement {
        let after = Ieee { format: self.format, bits };
        let (mut error, mut is_close) = (number(f64::INFINITY), Word::FALSE);
        for result in &self.results {
            let exact = double(result.cells[lane].bits);
            let rounded = Ieee { format: self.format, bits: float::convert(Float::Double, self.format, exact.bits) };
            let measured = self.measure(lane, exact, after);
            // A match with the rounded result that is not even near it has been flushed, or is a special value.
            let is_excused = tolerance.accepts(rounded, after) & (after.is_zero() | !after.is_finite());
            let measured = double(is_excused.select(number(0.0).bits, measured.bits));
            is_close = is_close | !measured.is_nan() & !number(limit(self.bound)).less(measured);
            error = double(measured.less(error).select(measured.bits, error.bits));
        }
        let is_in_domain = match self.bound {
            ErrorBound::Ulps(_) => Word::TRUE,
            _ => (self.steps.iter())
                .flat_map(|(format, step)| self.bearing_on(lane, step).map(|x| is_moderate(x, *format)))
                .fold(Word::TRUE, Word::and),
        };
        Judgement { is_in_domain, is_close, error: error.bits }
    }

    /// The error in the unit of the bound.
    fn measure(&self, lane: usize, exact: Ieee, after: Ieee) -> Ieee {
        let bias = float::bias(self.format) as i32;
        let mut got = double(float::convert(self.format, Float::Double, after.bits));
        let unit = match self.bound {
            ErrorBound::Ulps(_) => {
                // Next to a finite result, infinity is one step past the largest float.
                let beyond = number(libm::ldexp(1.0, bias + 1)).with_sign(got.sign());
                got = double(got.is_infinite().select(beyond.bits, got.bits));
                let binade = double(exact.exponent_field().zext(12).above(Word::new(52, 0)));
                let step = number(libm::ldexp(1.0, -(self.format.fraction_bits() as i32)));
                compute(FloatOp::Mul, larger(binade, number(libm::ldexp(1.0, 1 - bias))), step)
            }
            ErrorBound::Relative(_) => abs(exact),
            ErrorBound::OfLargestTerm(_) => {
                self.addends.iter().flat_map(|addend| self.bearing_on(lane, addend)).map(abs).fold(number(0.0), larger)
            }
        };
        let error = compute(FloatOp::Div, abs(compute(FloatOp::Add, got, exact.negated())), unit);
        // Under a bound in ULPs a zero is a special value, whose sign must be right.
        let at_zero = match self.bound {
            ErrorBound::Ulps(_) => number(f64::INFINITY).bits,
            _ => got.is_zero().select(number(0.0).bits, error.bits),
        };
        double(exact.is_zero().select(at_zero, error.bits))
    }
}

/// Values from `2^-reach` to `2^reach` are moderate: far from where `format` underflows and overflows.
pub fn reach(format: Float) -> i32 {
    match format {
        Float::Half => 14,
        Float::BFloat | Float::Single => 100,
        Float::Double => 960,
    }
}

/// Whether a double is zero or moderate.
fn is_moderate(x: Ieee, format: Float) -> Word {
    let [least, most] = [-1, 1].map(|sign| number(libm::ldexp(1.0, sign * reach(format))));
    x.is_zero() | least.less(abs(x)) & abs(x).less(most)
}
