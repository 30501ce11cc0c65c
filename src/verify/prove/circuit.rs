//! IEEE addition, multiplication, division and `fma` as bit-vector terms.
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
    let &[a, b, ..] = operands else { return None };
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
        FloatOp::Fma if format != Float::Double => return Some(fused(a, b, Ieee { format, bits: operands[2] })),
        _ => return None,
    };
    let number = is_infinite.select(float::infinity(format, finite.negative), finite.round(format, Underflow::Gradual));
    Some((a.is_unordered(b) | is_invalid).select(float::quiet_nan(format), number))
}

fn sum(a: Ieee, b: Ieee) -> Scaled {
    let swaps = a.magnitude().ult(b.magnitude());
    let [large, small] = [(b, a), (a, b)].map(|(x, y)| Ieee { bits: swaps.select(x.bits, y.bits), ..a }.scaled());
    ordered_sum(large, small, [a.sign(), b.sign()])
}

/// With a guard bit, a round bit and a sticky bit. `signs` are those of the terms, in either order.
fn ordered_sum(large: Scaled, small: Scaled, signs: [Word; 2]) -> Scaled {
    let widened = |x: Scaled| Word::FALSE.above(x.magnitude).above(Word::new(3, 0));
    let aligned = widened(small).shift_right_sticky(large.exponent - small.exponent);
    let magnitude = widened(large) + aligned.negate_if(signs[0] ^ signs[1]);
    let negative = magnitude.is(0).select(signs[0] & signs[1], large.negative);
    Scaled { negative, magnitude, exponent: large.exponent - large.exponent.like(3) }
}

fn product(a: Ieee, b: Ieee) -> Scaled {
    let (x, y) = (a.scaled(), b.scaled());
    let width = 2 * x.magnitude.width();
    let magnitude = x.magnitude.zext(width) * y.magnitude.zext(width);
    Scaled { negative: x.negative ^ y.negative, magnitude, exponent: x.exponent + y.exponent }
}

/// `a * b + c`
fn fused(a: Ieee, b: Ieee, c: Ieee) -> Word {
    let (format, x) = (a.format, normalized(product(a, b)));
    let y = normalized(Scaled { magnitude: c.scaled().magnitude.zext(x.magnitude.width()), ..c.scaled() });
    let is_less = x.exponent.slt(y.exponent) | x.exponent.equals(y.exponent) & x.magnitude.ult(y.magnitude);
    let swaps = x.magnitude.is(0) | y.magnitude.any() & is_less;
    let [large, small] = [(y, x), (x, y)].map(|(swapped, kept)| Scaled {
        negative: swaps.select(swapped.negative, kept.negative),
        magnitude: swaps.select(swapped.magnitude, kept.magnitude),
        exponent: swaps.select(swapped.exponent, kept.exponent),
    });
    let finite = ordered_sum(large, small, [x.negative, y.negative]).round(format, Underflow::Gradual);
    let has_infinite_factor = a.is_infinite() | b.is_infinite();
    let is_invalid = has_infinite_factor & (a.is_zero() | b.is_zero() | c.is_infinite() & (x.negative ^ y.negative));
    let number =
        has_infinite_factor.select(float::infinity(format, x.negative), c.is_infinite().select(c.bits, finite));
    (a.is_unordered(b) | c.is_nan() | is_invalid).select(float::quiet_nan(format), number)
}

fn normalized(value: Scaled) -> Scaled {
    let (magnitude, distance) = value.magnitude.normalize();
    Scaled { magnitude, exponent: value.exponent - distance.zext(EXPONENT_WIDTH), ..value }
}

/// With at least a guard bit, and then a sticky bit.
fn quotient(a: Ieee, b: Ieee) -> Scaled {
    let [(x, x_exponent), (y, y_exponent)] =
        [a.scaled(), b.scaled()].map(normalized).map(|value| (value.magnitude, value.exponent));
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
            let (format, mut sampler) = (crate::ops::format_of(ty).unwrap(), Sampler::new(vec![ty; 3], Vec::new()));
            for _ in 0..20_000 {
                let values = sampler.draw();
                for (op, count) in [(FloatOp::Add, 2), (FloatOp::Mul, 2), (FloatOp::Div, 2), (FloatOp::Fma, 3)] {
                    let operands = &values[..count];
                    let Some(result) = circuit(op, format, operands) else { continue };
                    assert_eq!(result, op.apply(format, operands), "{op:?} {format:?} {operands:x?}");
                }
            }
        }
    }
}
