//! IEEE addition, multiplication and division as bit-vector terms.
//!
//! A solver's own theory of floats shares nothing with the device's datapath, so it has to discover that two
//! multipliers are one. These are built from the same pieces as the datapath, and hash-consing finds that out.

use crate::ir::Float;
use crate::ops::Word;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{self, EXPONENT_WIDTH, Ieee, Scaled, Underflow};
use crate::ops::domain::term::{Kind, rewrite};

/// An equal word, with each float operation that fits in words spelled out.
pub fn spell_out_floats(root: Word) -> Word {
    rewrite(root, |word| {
        let term = word.definition()?;
        let Kind::Float(op, format) = term.kind else { return None };
        circuit(op, format, &term.operands)
    })
}

fn circuit(op: FloatOp, format: Float, operands: &[Word]) -> Option<Word> {
    let &[a, b] = operands else { return None };
    let (a, b) = (Ieee { format, bits: a }, Ieee { format, bits: b });
    let (finite, is_infinite, is_invalid) = match op {
        FloatOp::Add => {
            let is_invalid = a.is_infinite() & b.is_infinite() & (a.sign() ^ b.sign());
            (sum(a, b), a.is_infinite() | b.is_infinite(), is_invalid)
        }
        FloatOp::Mul if format != Float::Double => {
            let is_infinite = a.is_infinite() | b.is_infinite();
            (product(a, b), is_infinite, is_infinite & (a.is_zero() | b.is_zero()))
        }
        FloatOp::Div if format != Float::Double => {
            let is_invalid = a.is_zero() & b.is_zero() | a.is_infinite() & b.is_infinite();
            (quotient(a, b), a.is_infinite() | b.is_zero(), is_invalid)
        }
        _ => return None,
    };
    let number = is_infinite.select(float::infinity(format, finite.negative), finite.round(format, Underflow::Gradual));
    Some((a.is_unordered(b) | is_invalid).select(float::quiet_nan(format), number))
}

/// With a guard bit, a round bit and a sticky bit.
fn sum(a: Ieee, b: Ieee) -> Scaled {
    let swaps = a.magnitude().ult(b.magnitude());
    let [large, small] = [(b, a), (a, b)].map(|(x, y)| Ieee { bits: swaps.select(x.bits, y.bits), ..a }.scaled());
    let widened = |x: Scaled| Word::FALSE.above(x.magnitude).above(Word::new(3, 0));
    let aligned = widened(small).shift_right_sticky(large.exponent - small.exponent);
    let magnitude = widened(large) + aligned.negate_if(a.sign() ^ b.sign());
    let negative = magnitude.is(0).select(a.sign() & b.sign(), large.negative);
    Scaled { negative, magnitude, exponent: large.exponent - large.exponent.like(3) }
}

fn product(a: Ieee, b: Ieee) -> Scaled {
    let (x, y) = (a.scaled(), b.scaled());
    let width = 2 * x.magnitude.width();
    let magnitude = x.magnitude.zext(width) * y.magnitude.zext(width);
    Scaled { negative: x.negative ^ y.negative, magnitude, exponent: x.exponent + y.exponent }
}

/// With at least a guard bit, and then a sticky bit.
fn quotient(a: Ieee, b: Ieee) -> Scaled {
    let [(x, x_exponent), (y, y_exponent)] = [a.scaled(), b.scaled()].map(|value| {
        let (normal, distance) = value.magnitude.normalize();
        (normal, value.exponent - distance.zext(EXPONENT_WIDTH))
    });
    let extra = x.width() + 1;
    let dividend = x.above(Word::new(extra, 0));
    let divisor = y.zext(dividend.width());
    let digits = dividend.udiv(divisor).slice(0, extra + 1).above(dividend.urem(divisor).any());
    Scaled {
        negative: a.sign() ^ b.sign(),
        magnitude: b.is_infinite().select(digits.like(0), digits),
        exponent: x_exponent - y_exponent - x_exponent.like(i64::from(extra) + 1),
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::Sampler;
    use super::*;
    use crate::ir::Type;

    #[test]
    fn circuits_match_the_processor() {
        for ty in [Type::F16, Type::BF16, Type::F32, Type::F64] {
            let (format, mut sampler) = (crate::ops::format_of(ty).unwrap(), Sampler::new(vec![ty; 2], Vec::new()));
            for _ in 0..20_000 {
                let operands = sampler.draw();
                for op in [FloatOp::Add, FloatOp::Mul, FloatOp::Div] {
                    let Some(result) = circuit(op, format, operands) else { continue };
                    assert_eq!(result, op.apply(format, operands), "{op:?} {format:?} {operands:x?}");
                }
            }
        }
    }
}
