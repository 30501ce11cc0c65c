//! Builds terms in a normal form.
//!
//! The aim is that two ways of moving the same bits into the same arithmetic end as one term, so that most
//! selection rules need no solver. Every step here is trusted by the prover, and tested against evaluation.

use super::Word;
use super::term::{Kind, Term, intern};

/// The term `kind(operands)`, of which at least one operand is symbolic.
#[cold]
pub(super) fn build(kind: Kind, operands: &[Word]) -> Word {
    let simpler = match (kind, operands) {
        (Kind::Slice { low, width }, &[x]) => slice(x, low, width),
        (Kind::Select, &[condition, then, otherwise]) => select(condition, then, otherwise),
        (Kind::Concat, &[high, low]) => concat(high, low),
        // Known words sort first, so after this a constant is on the right.
        (Kind::And | Kind::Or | Kind::Xor | Kind::Add | Kind::Mul | Kind::Eq, &[a, b]) if a < b => kind.apply(&[b, a]),
        (_, &[a, b]) => {
            assert_eq!(a.width(), b.width(), "the operands of {kind:?} differ in width");
            binary(kind, a, b)
        }
        _ => None,
    };
    let width = match kind {
        Kind::Slice { width, .. } => width,
        Kind::Concat => operands[0].width() + operands[1].width(),
        Kind::Eq | Kind::Ult | Kind::Slt => 1,
        _ => operands[operands.len() - 1].width(),
    };
    simpler.unwrap_or_else(|| intern(kind, width, operands))
}

/// The `x` of `!x`.
fn negated(word: Word) -> Option<Word> {
    word.definition()
        .filter(|term| term.kind == Kind::Xor && term.operands[1] == word.like(-1))
        .map(|term| term.operands[0])
}

fn slice(x: Word, low: u32, width: u32) -> Option<Word> {
    if width == x.width() {
        return Some(x);
    }
    let Term { kind, operands, .. } = x.definition()?;
    let part = |word: Word| word.slice(low, width);
    match (kind, &operands[..]) {
        (Kind::Slice { low: base, .. }, &[whole]) => Some(whole.slice(base + low, width)),
        (Kind::Concat, &[high, rest]) => Some(match rest.width() {
            split if low >= split => high.slice(low - split, width),
            split if low + width <= split => part(rest),
            split => high.slice(0, low + width - split).above(rest.slice(low, split - low)),
        }),
        (Kind::Select, &[condition, a, b]) if a.known().is_some() && b.known().is_some() => {
            Some(condition.select(part(a), part(b)))
        }
        (Kind::And | Kind::Or | Kind::Xor, &[a, b]) if b.known().is_some() => kind.apply(&[part(a), part(b)]),
        _ => None,
    }
}

fn concat(high: Word, low: Word) -> Option<Word> {
    let (upper, lower) = (high.definition()?, low.definition()?);
    match (upper.kind, lower.kind) {
        (Kind::Slice { low: split, .. }, Kind::Slice { low: base, width })
            if upper.operands == lower.operands && base + width == split =>
        {
            Some(upper.operands[0].slice(base, width + high.width()))
        }
        _ => None,
    }
}

fn select(condition: Word, then: Word, otherwise: Word) -> Option<Word> {
    assert_eq!((condition.width(), then.width()), (1, otherwise.width()), "a select is ill-typed");
    if then == otherwise {
        return Some(then);
    }
    if let Some(opposite) = negated(condition) {
        return Some(opposite.select(otherwise, then));
    }
    match (then, otherwise) {
        (Word::TRUE, other) => Some(condition | other),
        (Word::FALSE, other) => Some(!condition & other),
        (other, Word::TRUE) => Some(!condition | other),
        (other, Word::FALSE) => Some(condition & other),
        _ => None,
    }
}

fn binary(kind: Kind, a: Word, b: Word) -> Option<Word> {
    let (zero, ones, width) = (a.like(0), a.like(-1), a.width());
    let are_opposite = || negated(a) == Some(b) || negated(b) == Some(a);
    match kind {
        Kind::And | Kind::Or if a == b => return Some(a),
        Kind::Xor | Kind::Sub if a == b => return Some(zero),
        Kind::Eq | Kind::Ult | Kind::Slt if a == b => return Some(Word::from_bool(kind == Kind::Eq)),
        Kind::And if are_opposite() => return Some(zero),
        Kind::Or if are_opposite() => return Some(ones),
        Kind::Eq if width == 1 => return Some(!(a ^ b)),
        _ => {}
    }
    let constant = b.known()?;
    let amount = constant.min(width.into()) as u32;
    match kind {
        Kind::And | Kind::Mul if b == zero => return Some(zero),
        Kind::Or | Kind::Xor | Kind::Add | Kind::Sub | Kind::Shl | Kind::LShr | Kind::AShr if b == zero => {
            return Some(a);
        }
        Kind::And if b == ones => return Some(a),
        Kind::Or if b == ones => return Some(ones),
        Kind::Ult if b == zero => return Some(Word::FALSE),
        Kind::Slt if b == zero => return Some(a.sign()),
        Kind::Mul if constant.is_power_of_two() => return Some(a << constant.ilog2()),
        Kind::UDiv if constant.is_power_of_two() => return Some(a >> constant.ilog2()),
        Kind::URem if constant.is_power_of_two() => return Some(a & (b - b.like(1))),
        Kind::Shl | Kind::LShr if amount == width => return Some(zero),
        Kind::Shl => return Some(a.slice(0, width - amount).above(Word::new(amount, 0))),
        Kind::LShr => return Some(a.slice(amount, width - amount).zext(width)),
        Kind::AShr => return Some(a.slice(amount.min(width - 1), (width - amount).max(1)).sext(width)),
        _ => {}
    }
    let inner = a.definition()?;
    match (kind, inner.kind, &inner.operands[..]) {
        (Kind::Xor, Kind::Xor, &[x, c]) if c.known().is_some() => Some(x ^ (c ^ b)),
        (_, Kind::Select, &[condition, x, y]) if x.known().is_some() && y.known().is_some() => {
            Some(condition.select(kind.apply(&[x, b])?, kind.apply(&[y, b])?))
        }
        (Kind::Eq, Kind::Or, &[_, c]) if c.known().is_some_and(|set| set & !constant != 0) => Some(Word::FALSE),
        (Kind::Eq, Kind::Select, &[condition, c, x]) if c.known().is_some() && c != b && condition == x.equals(b) => {
            Some(Word::FALSE)
        }
        (Kind::Eq, Kind::Concat, &[high, low]) => {
            Some(high.equals(b.slice(low.width(), high.width())) & low.equals(b.slice(0, low.width())))
        }
        _ => None,
    }
}
