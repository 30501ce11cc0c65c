//! The terms behind symbolic words. They are hash-consed, so equal structure means equal words.
//!
//! Terms live in an arena of the current thread, which lets words be plain values with operators.
//! A symbolic word must not leave the [`scope`] that made it.

use super::{FloatOp, Word};
use crate::ir::Float;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;

/// Operands have smaller numbers than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TermId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Variable(u32),
    /// A variable that is named by its operand: one word always gets the same choice.
    Choice,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    Select,
    Concat,
    Slice {
        low: u32,
        width: u32,
    },
    /// IEEE arithmetic on bit patterns. A NaN result is the default quiet one.
    Float(FloatOp, Float),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub kind: Kind,
    pub width: u32,
    pub operands: SmallVec<[Word; 3]>,
}

#[derive(Default)]
struct Arena {
    terms: Vec<Term>,
    ids: FxHashMap<Term, TermId>,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
}

/// Runs `body` with an empty arena, and frees its terms afterwards.
pub fn scope<T>(body: impl FnOnce() -> T) -> T {
    let outer = ARENA.take();
    let result = body();
    ARENA.set(outer);
    result
}

/// A word about which nothing is known.
pub fn variable(width: u32) -> Word {
    intern(Kind::Variable(ARENA.with_borrow(|arena| arena.terms.len() as u32)), width, &[])
}

/// A word about which nothing is known, except that it is the same whenever `key` is the same term.
pub fn choice(width: u32, key: Word) -> Word {
    intern(Kind::Choice, width, &[key])
}

/// Rebuilds `word` with some terms replaced. `replaced` also remembers the work done.
pub fn substitute(word: Word, replaced: &mut FxHashMap<Word, Word>) -> Word {
    for term in cone(&[word], |word| replaced.contains_key(&word)) {
        let Some(Term { kind, operands, .. }) = term.definition() else { continue };
        let operands: SmallVec<[Word; 3]> = operands.iter().map(|x| *replaced.get(x).unwrap_or(x)).collect();
        replaced.insert(term, kind.apply(&operands).unwrap_or(term));
    }
    *replaced.get(&word).unwrap_or(&word)
}

/// Rebuilds `root` from its leaves up, and lets `change` replace each term on the way.
pub fn rewrite(root: Word, mut change: impl FnMut(Word) -> Option<Word>) -> Word {
    let mut rebuilt = FxHashMap::default();
    for word in cone(&[root], |_| false) {
        let same = substitute(word, &mut rebuilt);
        rebuilt.insert(word, change(same).unwrap_or(same));
    }
    *rebuilt.get(&root).unwrap_or(&root)
}

/// The terms that `roots` depend on, operands first, without those that `skips` cuts off.
/// The order follows the structure alone, so terms of one shape list their parts alike.
pub fn cone(roots: &[Word], skips: impl Fn(Word) -> bool) -> Vec<Word> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut stack: Vec<(Word, bool)> = roots.iter().map(|&root| (root, false)).collect();
    while let Some((word, is_ready)) = stack.pop() {
        if is_ready {
            order.push(word);
        } else if let Some(term) = word.definition().filter(|_| !skips(word) && seen.insert(word)) {
            stack.push((word, true));
            // The operand of a choice only names it.
            stack.extend(term.operands.iter().filter(|_| term.kind != Kind::Choice).map(|&operand| (operand, false)));
        }
    }
    order
}

pub(super) fn intern(kind: Kind, width: u32, operands: &[Word]) -> Word {
    let term = Term { kind, width, operands: operands.into() };
    let id = ARENA.with_borrow_mut(|Arena { terms, ids }| {
        *ids.entry(term).or_insert_with_key(|term| {
            terms.push(term.clone());
            TermId(terms.len() as u32 - 1)
        })
    });
    Word::from_term(width, id)
}

impl Word {
    /// What a symbolic word stands for.
    pub fn definition(self) -> Option<Term> {
        self.term().map(|id| ARENA.with_borrow(|arena| arena.terms[id.0 as usize].clone()))
    }
}

impl Kind {
    /// The operation on other operands, or `None` for a variable.
    #[inline(always)]
    pub fn apply(self, x: &[Word]) -> Option<Word> {
        Some(match self {
            Kind::Variable(_) | Kind::Choice => return None,
            Kind::And => x[0] & x[1],
            Kind::Or => x[0] | x[1],
            Kind::Xor => x[0] ^ x[1],
            Kind::Add => x[0] + x[1],
            Kind::Sub => x[0] - x[1],
            Kind::Mul => x[0] * x[1],
            Kind::UDiv => x[0].udiv(x[1]),
            Kind::URem => x[0].urem(x[1]),
            Kind::Shl => x[0].lshl(x[1]),
            Kind::LShr => x[0].lshr(x[1]),
            Kind::AShr => x[0].ashr(x[1]),
            Kind::Eq => x[0].equals(x[1]),
            Kind::Ult => x[0].ult(x[1]),
            Kind::Slt => x[0].slt(x[1]),
            Kind::Select => x[0].select(x[1], x[2]),
            Kind::Concat => x[0].above(x[1]),
            Kind::Slice { low, width } => x[0].slice(low, width),
            Kind::Float(op, format) => op.apply(format, x),
        })
    }
}
