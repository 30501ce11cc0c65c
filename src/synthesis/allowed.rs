//! The results that a function may give for each of its inputs.
//!
//! | Mode | A result may be |
//! |---|---|
//! | `exact` | only the *reference*: what LangRef gives, with `exp` and its kin rounded to nearest |
//! | `flush` | also a zero of either sign, where the reference is subnormal or zero |
//! | `fast` | also one bf16 further than any result that `exact` allows. See [`approximate`] for the exceptions |

use super::formula::{Formula, Step, Value};
use crate::ir::{Float, Type};
use crate::ops::domain::{from_f64, to_f64};
use crate::ops::{FpMode, Generic, Op, format_of};

pub(super) const SIGN: u32 = 0x8000;
pub(super) const INFINITY: u32 = 0x7f80;
/// The magnitude of the least normal bf16, which is also the step from one binade to the next.
pub(super) const BINADE: u32 = 0x80;
/// Under `--fp fast`, all results below 2^-100 count as equal.
const TINY: u32 = (127 - 100) * BINADE;
/// One step of a bf16 in those of a `float`, less one, so that a tie does not round two steps away.
const FLOAT_ULPS_PER_BF16: i64 = (1 << 16) - 1;
/// What the default mode allows `exp` and its kin, in units in the last place.
const LIBRARY_ULPS: i64 = 2;
/// How far a factor may be off, as a share of itself. The product is then within two units in the last place of a bf16.
const FACTOR_ERROR: f64 = 1.0 / 128.0;
/// Whole numbers up to this are computed exactly in any mode.
const MAX_WHOLE: f64 = 32.0;

/// What becomes of a function's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Use {
    AsItIs,
    /// It is a `float` factor of a product that is rounded to bf16. Under `--fp fast` a bf16 stands in for it.
    Factor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Allowed {
    Anything,
    Nan,
    /// Bit patterns from `low` to `high`. As floats, they have one sign.
    Between {
        reference: u32,
        low: u32,
        high: u32,
        or_zero: bool,
    },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Results {
    pub input: Type,
    pub ty: Type,
    /// By the input's bits.
    pub allowed: Vec<Allowed>,
}

impl Results {
    /// `None` if the function is undefined somewhere.
    pub fn of(function: &Formula, fp: FpMode, usage: Use) -> Option<Results> {
        let (input, computed) = (function.ty(Formula::INPUT), function.result_type());
        let ty = if usage == Use::Factor { Type::BF16 } else { computed };
        let mut results = Results { input, ty, allowed: Vec::new() };
        let inputs = results.inputs();
        let references = function.evaluate(&inputs, &[], &|_| 0)?;
        let is_reinterpreted = function.operations().last().is_some_and(|(_, op)| op.is(Generic::Bitcast));
        let exact = |&reference: &Option<u64>| match reference {
            None => Allowed::Anything,
            Some(bits) if is_reinterpreted && usage == Use::AsItIs => only(bits),
            Some(bits) => exactly(computed, ty, bits, fp),
        };
        results.allowed = references.iter().map(exact).collect();
        if fp >= FpMode::Fast
            && input == Type::BF16
            && ty == Type::BF16
            && !is_reinterpreted
            && function.operations().any(|(_, op)| is_inexact(op))
        {
            let hulls = hulls(function, &inputs, &references, usage)?;
            for ((allowed, input), hull) in results.allowed.iter_mut().zip(inputs).zip(hulls) {
                *allowed = approximate(*allowed, input.into(), hull, usage);
            }
        }
        Some(results)
    }

    pub fn inputs(&self) -> Vec<u16> {
        (0..=u16::MAX >> (16 - self.input.bits())).collect()
    }

    pub fn allows(&self, input: u32, bits: u64) -> bool {
        let number = || format_of(self.ty).map(|format| to_f64(format, bits));
        match self.allowed[input as usize] {
            Allowed::Anything => true,
            Allowed::Nan => number().is_some_and(f64::is_nan),
            Allowed::Between { low, high, or_zero, .. } => {
                (low.into()..=high.into()).contains(&bits) || (or_zero && number() == Some(0.0))
            }
        }
    }
}

/// Sums and products alone are cheap under `--fp fast` as they are, and users count on those being exact for short
/// numbers.
fn is_inexact(op: Op) -> bool {
    op.is_approximated() || op.is(Generic::FDiv) || op.name() == "llvm.sqrt"
}

fn only(bits: u64) -> Allowed {
    Allowed::Between { reference: bits as u32, low: bits as u32, high: bits as u32, or_zero: false }
}

fn exactly(computed: Type, ty: Type, bits: u64, fp: FpMode) -> Allowed {
    let (Some(from), Some(format)) = (format_of(computed), format_of(ty)) else { return only(bits) };
    let number = to_f64(from, bits);
    if number.is_nan() {
        return Allowed::Nan;
    }
    let reference = from_f64(format, number) as u32;
    let or_zero = fp >= FpMode::Flush && number.abs() < to_f64(format, 1 << format.fraction_bits());
    Allowed::Between { reference, low: reference, high: reference, or_zero }
}

/// For each input, the least and the greatest number that `--fp fast` allows.
fn hulls(function: &Formula, inputs: &[u16], references: &[Option<u64>], usage: Use) -> Option<Vec<(f64, f64)>> {
    let format = format_of(function.result_type())?;
    let number = |bits: Option<u64>| bits.map_or(f64::NAN, |bits| to_f64(format, bits));
    let mut hulls: Vec<(f64, f64)> = references.iter().map(|&bits| (number(bits), number(bits))).collect();
    let (steady, first_copy) = with_steady_jumps(function);
    let mut include = |nudge: &dyn Fn(Value) -> i64| {
        for direction in [-1, 1] {
            let nudged = steady.evaluate(inputs, &[], &|value| {
                value.0.checked_sub(first_copy).map_or(0, |original| direction * nudge(Value(original)))
            })?;
            for (hull, bits) in hulls.iter_mut().zip(nudged).filter(|(_, bits)| number(*bits).is_finite()) {
                *hull = (hull.0.min(number(bits)), hull.1.max(number(bits)));
            }
        }
        Some(())
    };
    let roundings = if usage == Use::AsItIs { last_roundings(function) } else { Vec::new() };
    let library_error = |value: Value| match &function.steps[value.0] {
        // The last rounding's unit is all that such a call gets, as a unit of a bf16 is much.
        (Type::BF16, Step::Apply(call, _)) if call.op.is_approximated() => (!roundings.contains(&value)).into(),
        (_, Step::Apply(call, _)) if call.op.is_approximated() => LIBRARY_ULPS,
        _ => 0,
    };
    if function.operations().any(|(_, op)| op.is_approximated()) {
        include(&library_error)?;
    }
    if usage == Use::AsItIs && roundings != [function.result()] {
        let unit = |value: Value| if function.ty(value) == Type::F32 { FLOAT_ULPS_PER_BF16 } else { 1 };
        include(&|value| if roundings.contains(&value) { unit(value) } else { 0 })?;
        return Some(hulls);
    }
    let widened = |(low, high): (f64, f64)| match usage {
        Use::AsItIs => (neighbour(low, -1), neighbour(high, 1)),
        Use::Factor => (low - low.abs() * FACTOR_ERROR, high + high.abs() * FACTOR_ERROR),
    };
    Some(hulls.into_iter().map(widened).collect())
}

/// The function with a second copy of its steps, and the number of the first step of that copy. There, a comparison, a
/// `floor` or any other step with a jump gives what it gives in the first. So an error in the copy moves no jump.
fn with_steady_jumps(function: &Formula) -> (Formula, usize) {
    use Generic::*;
    let is_continuous = |op: Op| {
        let is_arithmetic = matches!(op.generic(), Some(FAdd | FSub | FMul | Fma | FMulAdd | FPExt | FPTrunc));
        is_arithmetic || is_choice(op) || is_inexact(op)
    };
    if function.operations().all(|(_, op)| is_continuous(op)) {
        return (function.clone(), 0);
    }
    let (mut doubled, mut copies) = (function.clone(), Vec::<Value>::new());
    for (index, (ty, step)) in function.steps.iter().enumerate() {
        let (copy, stands_for_it) = match step {
            Step::Apply(operation, operands) if is_continuous(operation.op.underlying()) => {
                (Step::Apply(*operation, operands.iter().map(|operand| copies[operand.0]).collect()), true)
            }
            _ => (step.clone(), false),
        };
        let copy = doubled.push(*ty, copy);
        copies.push(if stands_for_it { copy } else { Value(index) });
    }
    (doubled, function.steps.len())
}

/// Whether it only picks, bounds or gives another sign.
fn is_choice(op: Op) -> bool {
    use Generic::*;
    matches!(op.generic(), Some(Select | FNeg | FAbs | MaxNum | MinNum | Maximum | Minimum))
}

/// The last steps that compute something, before choices and the rounding to bf16. What a choice passes on as it came,
/// or a bound itself, stays exact.
fn last_roundings(function: &Formula) -> Vec<Value> {
    use Generic::*;
    let is_chosen_float = |value: Value| match &function.steps[value.0] {
        (Type::F32, Step::Apply(operation, _)) => is_choice(operation.op.underlying()),
        _ => false,
    };
    let (mut is_reached, mut roundings) = (vec![false; function.steps.len()], Vec::new());
    is_reached[function.result().0] = true;
    for (index, (ty, step)) in function.steps.iter().enumerate().rev() {
        let Step::Apply(operation, operands) = step else { continue };
        if !is_reached[index] || ![Type::BF16, Type::F32].contains(ty) {
            continue;
        }
        let op = operation.op.underlying();
        if is_choice(op) || (op.is(FPTrunc) && is_chosen_float(operands[0])) {
            operands.iter().for_each(|operand| is_reached[operand.0] = true);
        } else if is_inexact(op) || matches!(op.generic(), Some(FPTrunc | FAdd | FSub | FMul | Fma | FMulAdd)) {
            roundings.push(Value(index));
        }
    }
    roundings
}

/// The next bf16 up or down.
fn neighbour(number: f64, direction: i32) -> f64 {
    let magnitude = from_f64(Float::BFloat, number.abs()) as i32;
    let rank = (if number.is_sign_negative() { -magnitude } else { magnitude }) + direction;
    to_f64(Float::BFloat, u64::from(rank.unsigned_abs().min(INFINITY))).copysign(rank.into())
}

/// The bf16 in a hull that have the reference's sign.
///
/// - A small whole result of a whole input stays exact, so that 0 gives 0.
/// - Below [`TINY`], the stated error does not hold, as for every short form.
/// - A finite result stays finite, so that a product with zero is no NaN.
/// - An infinite input that would give NaN, as minus infinity does in SiLU, may give anything.
fn approximate(exact: Allowed, input: u32, (least, greatest): (f64, f64), usage: Use) -> Allowed {
    let Allowed::Between { reference, or_zero, .. } = exact else {
        return if input & !SIGN == INFINITY { Allowed::Anything } else { exact };
    };
    let number = |bits: u32| to_f64(Float::BFloat, bits.into());
    let is_whole = |bits: u32| number(bits).fract() == 0.0 && number(bits).abs() <= MAX_WHOLE;
    let (sign, magnitude) = (reference & SIGN, reference & !SIGN);
    let is_loose_zero = magnitude == 0 && input & !SIGN != 0 && greatest - least > number(TINY);
    if least == greatest || (is_whole(input) && is_whole(reference) && !is_loose_zero) {
        return exact;
    }
    let (near, far) = if sign == 0 { (least.max(0.0), greatest) } else { ((-greatest).max(0.0), -least) };
    let nearest = |bound: f64| from_f64(Float::BFloat, bound) as u32 & !SIGN;
    let mut low = (nearest(near) + u32::from(number(nearest(near)) < near)).min(magnitude);
    let mut high = nearest(far).saturating_sub((number(nearest(far)) > far).into()).min(INFINITY - 1).max(magnitude);
    if magnitude < TINY {
        (low, high) = (0, high.max(TINY));
    } else if magnitude == INFINITY && near.is_finite() && usage == Use::Factor {
        return only((sign | (INFINITY - 1)).into());
    }
    Allowed::Between { reference, low: sign | low, high: sign | high, or_zero: or_zero || low == 0 }
}
