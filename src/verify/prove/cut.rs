//! Splits a claim on three floats into two claims on two, at a value that both sides compute on the way.
//!
//! The lemma says that the two values agree, except in a NaN's payload and in what the device flushes. The rest is the
//! original condition with any two such values in their place. If neither can be wrong, neither can the original.

use super::claim::{Claim, Inputs};
use super::program::Program;
use super::sides::replaced_terms;
use crate::ir::{Float, Type};
use crate::ops::domain::float::Ieee;
use crate::ops::domain::term::{substitute, variable};
use crate::ops::{Word, format_of};

/// Bounds the work on a long recipe, which has many values.
const MAX_CUTS: usize = 4;

pub struct Cut {
    /// The lemma is wrong, and the rest is wrong.
    pub conditions: [Word; 2],
    pub inputs: Inputs,
}

/// The cuts at two values of one type that depend on the same inputs, but not on all those of `wrong`.
pub fn cuts(claim: &Claim, wrong: Word) -> Vec<Cut> {
    let support = |word: Word| {
        let mut inputs = Program::compile(&[word]).1;
        inputs.retain(|input| claim.inputs.contains_key(input));
        inputs.sort();
        inputs
    };
    if support(wrong).len() != 3 {
        return Vec::new();
    }
    let values = |side, other| -> Vec<(Type, Word, Vec<Word>)> {
        let data = replaced_terms(claim.values.instance, side, other).into_iter().map(|id| &claim.values[id]);
        let floats = data.filter(|datum| datum.ty.is_float() && datum.cells.len() == 1);
        floats.map(|datum| (datum.ty, datum.cells[0].bits, support(datum.cells[0].bits))).collect()
    };
    let (befores, afters) = (values(claim.from, claim.to), values(claim.to, claim.from));
    let pairs = befores.iter().flat_map(|before| afters.iter().map(move |after| (before, after)));
    let alike = pairs.filter(|(before, after)| before.0 == after.0 && before.2 == after.2 && before.2.len() == 2);
    alike.take(MAX_CUTS).filter_map(|(before, after)| cut(claim, wrong, before.0, before.1, after.1)).collect()
}

fn cut(claim: &Claim, wrong: Word, ty: Type, before: Word, after: Word) -> Option<Cut> {
    let format = format_of(ty)?;
    let lemma = !variant(format, before, after).equals(after);
    let value = variable(format.bits());
    let other = variant(format, value, variable(format.bits()));
    let rest = substitute(wrong, &mut [(before, value), (after, other)].into_iter().collect());
    let mut inputs = claim.inputs.clone();
    inputs.insert(value, ty);
    Some(Cut { conditions: [lemma, rest], inputs })
}

/// `wish` if that is a NaN for a NaN, or a zero for what is at most the least normal number. Otherwise `value`.
fn variant(format: Float, value: Word, wish: Word) -> Word {
    let (x, y) = (Ieee { format, bits: value }, Ieee { format, bits: wish });
    let vanishes = x.magnitude().is_below((1 << format.fraction_bits()) + 1) & y.is_zero();
    (x.is_nan() & y.is_nan()).select(wish, vanishes.select(y.sign().above(y.magnitude().like(0)), value))
}
