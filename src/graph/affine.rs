//! Addresses as a base pointer plus a polynomial in loop indices and opaque integers.

use super::Id;
use crate::ir::sign_extend;
use smallvec::{SmallVec, smallvec};

/// A product of classes, sorted. Each is sign-extended or truncated to the index width.
pub type Monomial = SmallVec<[Id; 2]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Affine {
    /// Sorted, and without zero coefficients.
    pub terms: Vec<(Monomial, i64)>,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub base: Id,
    /// In bytes.
    pub offset: Affine,
}

/// Bounds the size of a polynomial. Anything larger is opaque.
const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 3;

impl Affine {
    pub fn constant(constant: i64) -> Affine {
        Affine { terms: Vec::new(), constant }
    }

    pub fn atom(class: Id) -> Affine {
        Affine { terms: vec![(smallvec![class], 1)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn collect(terms: impl IntoIterator<Item = (Monomial, i64)>) -> Affine {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort();
        terms.dedup_by(|(monomial, extra), (kept, sum)| {
            let is_like = monomial == kept;
            *sum = sum.wrapping_add(if is_like { *extra } else { 0 });
            is_like
        });
        terms.retain(|&(_, coefficient)| coefficient != 0);
        let constant =
            if terms.first().is_some_and(|(monomial, _)| monomial.is_empty()) { terms.remove(0).1 } else { 0 };
        Affine { terms, constant }
    }

    fn all_terms(&self) -> impl Iterator<Item = (Monomial, i64)> {
        self.terms.iter().cloned().chain([(Monomial::new(), self.constant)])
    }

    pub fn plus(&self, other: &Affine) -> Affine {
        Affine::collect(self.all_terms().chain(other.all_terms()))
    }

    pub fn minus(&self, other: &Affine) -> Affine {
        self.plus(&other.scaled(-1))
    }

    pub fn shifted(&self, amount: i64) -> Affine {
        Affine { terms: self.terms.clone(), constant: self.constant.wrapping_add(amount) }
    }

    pub fn scaled(&self, factor: i64) -> Affine {
        self.times(&Affine::constant(factor))
    }

    pub fn times(&self, other: &Affine) -> Affine {
        Affine::collect(self.all_terms().flat_map(|(left, a)| {
            other.all_terms().map(move |(mut product, b)| {
                product.extend_from_slice(&left);
                product.sort();
                (product, a.wrapping_mul(b))
            })
        }))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Id> {
        self.terms.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// What `atom` is multiplied by. It still holds the atom if the polynomial is not linear in it.
    pub fn coefficient(&self, atom: Id) -> Affine {
        Affine::collect(self.all_terms().filter_map(|(mut monomial, coefficient)| {
            monomial.remove(monomial.iter().position(|&factor| factor == atom)?);
            Some((monomial, coefficient))
        }))
    }

    /// For a polynomial that is linear in `atom`.
    pub fn substituted(&self, atom: Id, value: &Affine) -> Affine {
        self.plus(&self.coefficient(atom).times(&value.minus(&Affine::atom(atom))))
    }

    /// The number of low bits that are zero in every term but the constant.
    pub fn variable_zeros(&self) -> u32 {
        self.terms.iter().map(|(_, coefficient)| coefficient.trailing_zeros()).min().unwrap_or(64)
    }

    pub(super) fn wrapped(&self, bits: u32) -> Affine {
        Affine::collect(
            self.all_terms().map(|(monomial, coefficient)| (monomial, sign_extend(coefficient as u64, bits))),
        )
    }

    pub(super) fn is_small(&self) -> bool {
        self.terms.len() <= MAX_TERMS && self.terms.iter().all(|(monomial, _)| monomial.len() <= MAX_DEGREE)
    }
}

impl Address {
    pub fn shifted(&self, bytes: i64) -> Address {
        Address { base: self.base, offset: self.offset.shifted(bytes) }
    }

    /// How many bytes past `other` this is, if that is constant. It holds modulo two to the index width.
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        let is_parallel = self.base == other.base && self.offset.terms == other.offset.terms;
        is_parallel.then(|| self.offset.constant.wrapping_sub(other.offset.constant))
    }
}
