//! Addresses as a base pointer plus a polynomial in loop indices and opaque integers.
//!
//! Offsets wrap at the pointer's index width, so arithmetic at that width or above needs no `nsw` to be exact.
//! On AIE2, whose indices have 20 bits, that covers nearly everything.
//!
//! A polynomial that was found at some width equals the sign extension of its class modulo two to that width, and
//! says nothing of the bits above. Arithmetic that is narrower is looked into only if it cannot wrap. So a polynomial
//! may be evaluated at its own width or a narrower one, and a wider use has to ask for a polynomial of its own.

use super::{Graph, Id, Kind, Range};
use crate::ir::{Compound, Flags, Type, sign_extend};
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

/// Bounds the recursion into one index expression. Anything deeper is opaque.
const MAX_DEPTH: u32 = 48;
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

    fn wrapped(&self, bits: u32) -> Affine {
        Affine::collect(
            self.all_terms().map(|(monomial, coefficient)| (monomial, sign_extend(coefficient as u64, bits))),
        )
    }

    fn is_small(&self) -> bool {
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

impl Graph<'_> {
    pub fn address_of(&mut self, pointer: Id) -> Address {
        self.address_within(pointer, MAX_DEPTH)
    }

    /// An integer class as a polynomial that wraps at `bits` bits.
    pub fn affine_of(&mut self, class: Id, bits: u32) -> Affine {
        self.affine_within(class, bits, MAX_DEPTH)
    }

    fn address_within(&mut self, pointer: Id, depth: u32) -> Address {
        if let Some(known) = self.addresses.get(&pointer) {
            return known.clone();
        }
        let found = depth.checked_sub(1).and_then(|depth| self.decompose_pointer(pointer, depth));
        let address = found.unwrap_or(Address { base: pointer, offset: Affine::default() });
        self.addresses.insert(pointer, address.clone());
        address
    }

    fn decompose_pointer(&mut self, pointer: Id, depth: u32) -> Option<Address> {
        let node = self.definition(pointer).clone();
        let (layout, bits) = (&self.module.layout, self.index_bits(pointer));
        let mut indexed = match node.kind {
            _ if node.ty.is_vector() => return None,
            Kind::Gep { source, .. } => source,
            _ if node.name() == "bitcast" => return Some(self.address_within(node.children[0], depth)),
            _ => return None,
        };
        let Address { base, mut offset } = self.address_within(node.children[0], depth);
        for (position, &index) in node.children[1..].iter().enumerate() {
            if position > 0 && matches!(layout.resolve(indexed).as_compound(), Some(Compound::Struct { .. })) {
                let (at, field) = layout.member(indexed, self.integer(index)? as u64)?;
                (offset, indexed) = (offset.shifted(at as i64), field);
                continue;
            }
            indexed = if position > 0 { layout.member_type(indexed, 0)? } else { indexed };
            offset = offset.plus(&self.affine_of(index, bits).scaled(layout.size_of(indexed)? as i64));
        }
        offset.is_small().then(|| Address { base, offset: offset.wrapped(bits) })
    }

    fn affine_within(&mut self, class: Id, bits: u32, depth: u32) -> Affine {
        if let Some(known) = self.affines.get(&(class, bits)) {
            return known.clone();
        }
        let mut found = depth.checked_sub(1).and_then(|depth| self.decompose_integer(class, bits, depth));
        // The input's own spelling goes first, since rewriting drops the flags that say that it cannot wrap.
        let simplest = self.simplest(class);
        if found.is_none() && simplest != class && depth > 0 {
            found = Some(self.affine_within(simplest, bits, depth - 1));
        }
        let affine = found.filter(Affine::is_small).map_or(Affine::atom(class), |affine| affine.wrapped(bits));
        self.affines.insert((class, bits), affine.clone());
        affine
    }

    fn decompose_integer(&mut self, class: Id, bits: u32, depth: u32) -> Option<Affine> {
        if let Some(value) = self.integer(class) {
            return Some(Affine::constant(value));
        }
        let node = self.definition(class).clone();
        let (operation, width) = (node.operation()?, node.ty.bits());
        let ranges: SmallVec<[Range; 2]> = node.children.iter().map(|&child| self.range(child)).collect();
        let cannot_wrap = operation.flags.contains(Flags::NSW)
            || Range::of(node.name(), &ranges, width).is_some_and(|range| range.fits(width));
        let is_exact = width >= bits || cannot_wrap;
        let (first, second) = (*node.children.first()?, node.children.last().and_then(|&last| self.integer(last)));
        let extends_nothing =
            self.ty(first).bits() >= bits || ranges[0].min >= 0 || operation.flags.contains(Flags::NNEG);
        let mut operand = |index: usize| self.affine_within(node.children[index], bits, depth);
        Some(match node.name() {
            "sext" => operand(0),
            "zext" if extends_nothing => operand(0),
            "trunc" if is_exact => operand(0),
            "add" if is_exact => operand(0).plus(&operand(1)),
            "sub" if is_exact => operand(0).minus(&operand(1)),
            "mul" if is_exact => operand(0).times(&operand(1)),
            "shl" if is_exact => operand(0).scaled(1 << second.filter(|amount| (0..63).contains(amount))?),
            "xor" if second == Some(-1) => operand(0).scaled(-1).shifted(-1),
            "or" if operation.flags.contains(Flags::DISJOINT) => operand(0).plus(&operand(1)),
            "or" => {
                let (left, added) = (operand(0), second.filter(|&added| added >= 0)?);
                let is_disjoint =
                    added & left.constant == 0 && added.checked_shr(left.variable_zeros()).unwrap_or(0) == 0;
                is_disjoint.then(|| left.shifted(added))?
            }
            _ => return None,
        })
    }

    /// Computes an address with the terms that change least often first, so that they can leave loops.
    pub fn pointer_at(&mut self, address: &Address) -> Id {
        let ty = self.index_type(address.base);
        let mut terms: Vec<(Id, i64)> =
            address.offset.terms.iter().map(|(monomial, stride)| (self.product(ty, monomial), *stride)).collect();
        terms.sort_by_key(|&(index, _)| self.region(self.region_of(index)).depth);
        let pointer = terms.into_iter().fold(address.base, |pointer, (index, stride)| {
            let zero = self.int(ty, 0);
            let index = if stride < 0 { self.op("sub", &[zero, index]) } else { index };
            self.step_pointer(pointer, stride.unsigned_abs(), index)
        });
        self.offset_pointer(pointer, address.offset.constant)
    }

    pub fn evaluate(&mut self, ty: Type, affine: &Affine) -> Id {
        let zero = self.int(ty, 0);
        let sum = affine.terms.iter().fold(zero, |sum, (monomial, coefficient)| {
            let product = self.product(ty, monomial);
            let term = self.times(product, coefficient.wrapping_abs());
            self.op(if *coefficient < 0 { "sub" } else { "add" }, &[sum, term])
        });
        self.plus(sum, affine.constant)
    }

    fn product(&mut self, ty: Type, monomial: &Monomial) -> Id {
        let factors: Monomial = monomial.iter().map(|&atom| self.resize("sext", ty, atom)).collect();
        factors[1..].iter().fold(factors[0], |product, &factor| self.op("mul", &[product, factor]))
    }
}
