//! Merges terms that are the same polynomial.
//!
//! A wide product built from narrow ones is hopeless for a SAT solver, and easy as algebra. Write each word as a sum
//! of its bits times powers of two, multiply out with `b * b = b`, and keep the coefficients modulo the word's range.
//! Words with the same polynomial are equal. Anything but `+`, `-`, `*` and bit placement is an opaque source of bits.

use crate::ir::low_bits;
use crate::ops::Word;
use crate::ops::domain::term::{Kind, cone, rewrite};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The most pairs of monomials that one product is expanded into.
const MAX_PAIRS: usize = 1 << 14;

/// From sorted sets of one-bit words to their coefficients, none of them zero.
type Polynomial = BTreeMap<SmallVec<[Word; 2]>, u64>;

/// An equal word, in which each term stands for all that share its polynomial.
pub fn merge_polynomials(root: Word) -> Word {
    let is_product = |word: &Word| word.definition().is_some_and(|term| term.kind == Kind::Mul);
    if !cone(&[root], |_| false).iter().any(is_product) {
        return root;
    }
    let (mut polynomials, mut representatives) = (Polynomials::default(), FxHashMap::default());
    rewrite(root, |word| {
        (word.width() > 1).then(|| *representatives.entry((word.width(), polynomials.of(word))).or_insert(word))
    })
}

#[derive(Default)]
struct Polynomials(FxHashMap<Word, Rc<Polynomial>>);

fn add(sum: &mut Polynomial, monomial: &[Word], coefficient: u64, width: u32) {
    let total = low_bits(sum.remove(monomial).unwrap_or(0).wrapping_add(coefficient), width);
    sum.extend((total != 0).then(|| (monomial.into(), total)));
}

fn add_all(sum: &mut Polynomial, other: &Polynomial, factor: u64, width: u32) {
    other.iter().for_each(|(monomial, coefficient)| add(sum, monomial, coefficient.wrapping_mul(factor), width));
}

fn add_product(sum: &mut Polynomial, a: &Polynomial, b: &Polynomial, width: u32) {
    for ((x, m), (y, n)) in a.iter().flat_map(|left| b.iter().map(move |right| (left, right))) {
        let mut monomial: SmallVec<[Word; 4]> = x.iter().chain(y).copied().collect();
        monomial.sort();
        monomial.dedup();
        add(sum, &monomial, m.wrapping_mul(*n), width);
    }
}

/// The word as an unsigned number, exactly.
fn add_bits(sum: &mut Polynomial, word: Word, width: u32) {
    for index in 0..word.width() {
        match word.bit(index) {
            Word::FALSE => {}
            Word::TRUE => add(sum, &[], 1 << index, width),
            bit => add(sum, &[bit], 1 << index, width),
        }
    }
}

impl Polynomials {
    /// A polynomial that is congruent to the word modulo its range. Operands come first, so the recursion is shallow.
    fn of(&mut self, word: Word) -> Rc<Polynomial> {
        if let Some(known) = self.0.get(&word) {
            return known.clone();
        }
        let (mut sum, width) = (Polynomial::new(), word.width());
        let term = word.definition().filter(|_| width > 1);
        match term.as_ref().map(|term| (term.kind, &term.operands[..])) {
            Some((kind @ (Kind::Add | Kind::Sub), &[a, b])) => {
                sum = Polynomial::clone(&self.of(a));
                add_all(&mut sum, &self.of(b), if kind == Kind::Add { 1 } else { u64::MAX }, width);
            }
            Some((Kind::Mul, &[a, b])) if self.of(a).len() * self.of(b).len() <= MAX_PAIRS => {
                add_product(&mut sum, &self.of(a), &self.of(b), width);
            }
            Some((Kind::URem, &[a, b])) => sum = Polynomial::clone(&self.of(a - a.udiv(b) * b)),
            // A negation under a condition is a product with 1 or -1.
            Some((Kind::Select, &[condition, a, b])) if a == -b => {
                sum = Polynomial::clone(&self.of(b));
                add_product(&mut sum, &[([condition][..].into(), u64::MAX - 1)].into(), &self.of(b), width);
            }
            Some((Kind::Slice { low: 0, .. }, &[whole])) => add_all(&mut sum, &self.of(whole), 1, width),
            Some((Kind::Concat, &[high, low])) => {
                add_all(&mut sum, &self.of(high), 1 << low.width(), width);
                add_bits(&mut sum, low, width);
            }
            _ => add_bits(&mut sum, word, width),
        }
        self.0.entry(word).or_insert(Rc::new(sum)).clone()
    }
}
