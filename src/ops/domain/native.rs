//! The IEEE operations that are primitives of the domain, and their values on known bits.
//!
//! A format narrower than double is computed in double and rounded once more. For the basic operations that is
//! exact, because double has more than twice the precision. The rest comes from `libm`, which is pure Rust and so
//! gives the same bits on every machine.

use super::Word;
use super::float::{self, Ieee};
use super::term::{Kind, intern};
use crate::ir::Float;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Div,
    Rem,
    Sqrt,
    Fma,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Tanh,
    Atan,
    Atan2,
    Erf,
    Pow,
}

impl FloatOp {
    /// Rounds to nearest even. A NaN result is the default quiet one.
    pub fn apply(self, format: Float, operands: &[Word]) -> Word {
        let mut values = [0.0; 3];
        for (value, operand) in values.iter_mut().zip(operands) {
            match operand.known() {
                Some(bits) => *value = to_f64(format, bits),
                None => return self.term(format, operands),
            }
        }
        Word::new(format.bits(), from_f64(format, self.compute(format, values)))
    }

    fn term(self, format: Float, operands: &[Word]) -> Word {
        if self != FloatOp::Pow && operands.iter().any(|&bits| Ieee { format, bits }.is_nan() == Word::TRUE) {
            return float::quiet_nan(format);
        }
        let mut operands = operands.to_vec();
        if matches!(self, FloatOp::Add | FloatOp::Mul | FloatOp::Fma) {
            operands[..2].sort();
        }
        intern(Kind::Float(self, format), format.bits(), &operands)
    }

    fn compute(self, format: Float, [a, b, c]: [f64; 3]) -> f64 {
        match self {
            FloatOp::Add => a + b,
            FloatOp::Mul => a * b,
            FloatOp::Div => a / b,
            FloatOp::Rem => libm::fmod(a, b),
            FloatOp::Sqrt => a.sqrt(),
            FloatOp::Fma if format == Float::Double => libm::fma(a, b, c),
            FloatOp::Fma => sum_rounded_to_odd(a * b, c),
            FloatOp::Exp => libm::exp(a),
            FloatOp::Exp2 => libm::exp2(a),
            // `libm::exp10` can be 3 ULP off, which is too coarse to judge an approximation by.
            FloatOp::Exp10 => libm::pow(10.0, a),
            FloatOp::Expm1 => libm::expm1(a),
            FloatOp::Log => libm::log(a),
            FloatOp::Log2 => libm::log2(a),
            FloatOp::Log10 => libm::log10(a),
            FloatOp::Log1p => libm::log1p(a),
            FloatOp::Sin => libm::sin(a),
            FloatOp::Cos => libm::cos(a),
            FloatOp::Tan => libm::tan(a),
            FloatOp::Tanh => libm::tanh(a),
            FloatOp::Atan => libm::atan(a),
            FloatOp::Atan2 => libm::atan2(a, b),
            FloatOp::Erf => libm::erf(a),
            FloatOp::Pow => libm::pow(a, b),
        }
    }
}

/// A sum that can be rounded again to a narrower format without the error of double rounding.
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_share = sum - a;
    let error = (a - (sum - b_share)) + (b - b_share);
    match sum.is_finite() && error != 0.0 && sum.to_bits() & 1 == 0 {
        true if error > 0.0 => sum.next_up(),
        true => sum.next_down(),
        false => sum,
    }
}

/// The value of a float's bits.
pub fn to_f64(format: Float, bits: u64) -> f64 {
    match format {
        Float::Double => f64::from_bits(bits),
        Float::Single => f32::from_bits(bits as u32).into(),
        Float::BFloat => f32::from_bits((bits as u32) << 16).into(),
        Float::Half => f64::from_bits(convert_known(format, Float::Double, bits)),
    }
}

/// The bits of the nearest float, with ties to even.
pub fn from_f64(format: Float, value: f64) -> u64 {
    match format {
        Float::Double if !value.is_nan() => value.to_bits(),
        Float::Single if !value.is_nan() => (value as f32).to_bits().into(),
        _ => convert_known(Float::Double, format, value.to_bits()),
    }
}

fn convert_known(from: Float, to: Float, bits: u64) -> u64 {
    float::convert(from, to, Word::new(from.bits(), bits)).known().expect("known bits convert to known bits")
}
