//! A word as a polynomial in the diagrams of some bits, so that a product is recognized however it was put together.

use crate::ir::low_bits;
use crate::verify::prove::bdd::{Diagrams, Edge, FALSE, TRUE};
use crate::verify::prove::decide::{Bits, add};
use std::collections::BTreeMap;

/// Two bits, the lesser edge first, and their coefficient. `TRUE` stands for a missing bit.
type Monomial = ([Edge; 2], u64);

/// Sorted, and with no coefficient zero. The arithmetic is modulo 2^64, so it is right for every narrower word.
#[derive(Clone, PartialEq)]
pub struct Polynomial(Vec<Monomial>);

/// `constant + (varying << shift)`
pub struct Parts {
    pub constant: u64,
    pub varying: Polynomial,
    pub shift: u32,
}

impl FromIterator<Monomial> for Polynomial {
    fn from_iter<I: IntoIterator<Item = Monomial>>(monomials: I) -> Polynomial {
        let mut sums = BTreeMap::new();
        for (bits, coefficient) in monomials.into_iter().filter(|(bits, _)| !bits.contains(&FALSE)) {
            let sum: &mut u64 = sums.entry(bits).or_default();
            *sum = sum.wrapping_add(coefficient);
        }
        Polynomial(sums.into_iter().filter(|&(_, sum)| sum != 0).collect())
    }
}

impl Polynomial {
    pub fn of(bits: &[Edge]) -> Polynomial {
        Polynomial::product(bits, &[TRUE])
    }

    pub fn product(a: &[Edge], b: &[Edge]) -> Polynomial {
        let row = |(i, &x): (u32, &Edge)| {
            (i..).zip(b).map(move |(place, &y)| ([x.min(y), x.max(y)], 1_u64.unbounded_shl(place)))
        };
        (0..).zip(a).flat_map(row).collect()
    }

    /// `self + factor * other`
    pub fn plus(self, factor: u64, other: &Polynomial) -> Polynomial {
        let scaled = other.0.iter().map(|&(bits, coefficient)| (bits, coefficient.wrapping_mul(factor)));
        self.0.into_iter().chain(scaled).collect()
    }

    /// Parts whose sum is congruent to this in `width` bits.
    pub fn parts(&self, width: u32) -> Parts {
        let reduced = self.0.iter().map(|&(bits, coefficient)| (bits, low_bits(coefficient, width)));
        let (fixed, varying): (Vec<Monomial>, Vec<Monomial>) = reduced.partition(|&(bits, _)| bits == [TRUE, TRUE]);
        let shift = varying.iter().map(|(_, coefficient)| coefficient.trailing_zeros()).fold(width - 1, u32::min);
        Parts {
            constant: fixed.first().map_or(0, |&(_, coefficient)| coefficient),
            varying: varying.into_iter().map(|(bits, coefficient)| (bits, coefficient >> shift)).collect(),
            shift,
        }
    }

    /// A bound on its value as a natural number, unless that overflows.
    pub fn bound(&self) -> Option<u64> {
        self.0.iter().try_fold(0_u64, |sum, &(_, coefficient)| sum.checked_add(coefficient))
    }

    pub fn evaluate(&self, diagrams: &mut Diagrams, width: usize) -> Bits {
        self.0.iter().fold(vec![FALSE; width], |sum, &([x, y], coefficient)| {
            let both = diagrams.and(x, y);
            let term: Bits = (0..width).map(|bit| if coefficient >> bit & 1 == 1 { both } else { FALSE }).collect();
            add(diagrams, &sum, &term, FALSE)
        })
    }

    /// For a renumbering that keeps their order.
    pub fn edges(&mut self) -> impl Iterator<Item = &mut Edge> {
        self.0.iter_mut().flat_map(|(bits, _)| bits)
    }
}
