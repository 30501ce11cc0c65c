//! Splits a condition into cases, by putting simpler terms in place of its variables.
//!
//! `x / #c` is hard for any `#c` and trivial for each power of two, and a product is a short polynomial only once it
//! is plain that its factors are extended. The cases cover every value that meets the conditions.

use super::decide::{Decision, decide};
use super::program::Program;
use crate::ir::Type;
use crate::ops::Word;
use crate::ops::domain::term::substitute;

/// The most values that a variable is split into.
const MAX_VALUES: usize = 64;
/// The work allowed for one question about a condition.
const FUEL: u64 = 100_000;

/// Conditions of which one can be true if `wrong` can, given that it implies each of `assumed`.
pub fn split(wrong: Word, assumed: &[Word]) -> Vec<Word> {
    let mut cases = vec![wrong];
    for variable in Program::compile(&[wrong]).1 {
        let is_about = |condition: &Word| Program::compile(&[*condition]).1 == [variable];
        let Some(holds) = assumed.iter().copied().filter(is_about).reduce(Word::and) else { continue };
        let values = few_values(variable, holds, MAX_VALUES / cases.len().max(1));
        let values = values.unwrap_or_else(|| vec![extension(variable, holds)]);
        let with = |case: Word, value: Word| substitute(case, &mut [(variable, value)].into_iter().collect());
        cases = cases.iter().flat_map(|&case| values.iter().map(move |&value| with(case, value))).collect();
    }
    cases
}

/// One condition for each place where the magnitude of `float` can have its leading one, and one for zero. In each
/// case, normalizing the float is a shift by a constant.
pub fn by_leading_one(wrong: Word, float: Word) -> impl Iterator<Item = Word> {
    let places = float.width() - 1;
    let sign = float & float.like(1) << places;
    let magnitudes = (0..places).map(move |place| {
        let leading_one = float.like(1) << place;
        leading_one | float & (leading_one - float.like(1))
    });
    let values = magnitudes.map(move |magnitude| sign | magnitude).chain([sign]);
    values.map(move |value| substitute(wrong, &mut [(float, value)].into_iter().collect()))
}

fn solve(variable: Word, condition: Word) -> Decision {
    let (program, inputs) = Program::compile(&[condition]);
    decide(&program, &vec![Some(Type::int(variable.width())); inputs.len()], FUEL)
}

fn few_values(variable: Word, mut holds: Word, most: usize) -> Option<Vec<Word>> {
    let mut values = Vec::new();
    while values.len() <= most {
        let value = match solve(variable, holds) {
            Decision::Never => return Some(values),
            Decision::Hit(hit) => *hit.first()?,
            Decision::Unknown => return None,
        };
        holds = holds & !variable.equals(value);
        values.push(value);
    }
    None
}

/// The variable without the bits that the condition fixes: those that are zero, or copies of the sign.
fn extension(variable: Word, holds: Word) -> Word {
    let width = variable.width();
    let is_implied = |&form: &Word| matches!(solve(variable, holds & !variable.equals(form)), Decision::Never);
    let extended = (1..width).flat_map(|kept| [Word::zext, Word::sext].map(|to| to(variable.slice(0, kept), width)));
    let truncated = (1..width).rev().map(|zeros| variable >> zeros << zeros);
    extended.chain(truncated).find(is_implied).unwrap_or(variable)
}
