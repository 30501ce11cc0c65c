//! Finds the polynomial that an integer or a pointer stands for.
//!
//! With `%j = shl i32 %i, 1`, the pointer `getelementptr i16, ptr %a, i32 %j` is the address `a + 4*i`. What cannot be
//! looked into, such as a load, is an *atom* of the polynomial.
//!
//! Offsets wrap at the pointer's index width, so arithmetic at that width or above needs no `nsw` to be exact.
//! On AIE2, whose indices have 20 bits, that covers nearly everything.
//!
//! A polynomial that was found at some width equals the sign extension of its class modulo two to that width, and
//! says nothing of the bits above. Arithmetic that is narrower is looked into only if it cannot wrap. So a polynomial
//! may be evaluated at its own width or a narrower one, and a wider use has to ask for a polynomial of its own.

use super::{Address, Affine, Graph, Id, Kind, Node, Range};
use crate::ir::{Compound, Flags};
use crate::ops::Generic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Bounds the recursion into one index expression. Anything deeper is opaque.
const MAX_DEPTH: u32 = 48;

/// Larger divisors and masks are not looked into.
const MAX_DIVISOR: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct Cache {
    addresses: FxHashMap<Id, Address>,
    /// By class and width.
    integers: FxHashMap<(Id, u32), Affine>,
}

/// The integers and pointers of a graph as polynomials.
pub struct Polynomials<'g, 'a> {
    graph: &'g Graph<'a>,
}

impl<'a> Graph<'a> {
    pub fn polynomials(&self) -> Polynomials<'_, 'a> {
        Polynomials { graph: self }
    }
}

impl Polynomials<'_, '_> {
    pub fn address_of(&self, pointer: Id) -> Address {
        self.address_within(pointer, MAX_DEPTH)
    }

    /// An integer class as a polynomial that wraps at `bits` bits.
    pub fn affine_of(&self, class: Id, bits: u32) -> Affine {
        self.affine_within(class, bits, MAX_DEPTH)
    }

    fn address_within(&self, pointer: Id, depth: u32) -> Address {
        if let Some(known) = self.graph.polynomials.borrow().addresses.get(&pointer) {
            return known.clone();
        }
        let found = depth.checked_sub(1).and_then(|depth| self.decompose_pointer(pointer, depth));
        let address = found.unwrap_or(Address { base: pointer, offset: Affine::default() });
        self.graph.polynomials.borrow_mut().addresses.insert(pointer, address.clone());
        address
    }

    fn decompose_pointer(&self, pointer: Id, depth: u32) -> Option<Address> {
        let node = self.graph.definition(pointer).clone();
        let (layout, bits) = (&self.graph.module.layout, self.graph.index_bits(pointer));
        let mut indexed = match node.kind {
            _ if node.ty.is_vector() => return None,
            Kind::Gep { source, .. } => source,
            _ if node.is(Generic::Bitcast) => return Some(self.address_within(node.children[0], depth)),
            _ => return None,
        };
        let Address { base, mut offset } = self.address_within(node.children[0], depth);
        for (position, &index) in node.children[1..].iter().enumerate() {
            if position > 0 && matches!(layout.resolve(indexed).as_compound(), Some(Compound::Struct { .. })) {
                let (at, field) = layout.member(indexed, self.graph.integer(index)? as u64)?;
                (offset, indexed) = (offset.shifted(at as i64), field);
                continue;
            }
            indexed = if position > 0 { layout.member_type(indexed, 0)? } else { indexed };
            offset = offset.plus(&self.affine_of(index, bits).scaled(layout.size_of(indexed)? as i64));
        }
        offset.is_small().then(|| Address { base, offset: offset.wrapped(bits) })
    }

    fn affine_within(&self, class: Id, bits: u32, depth: u32) -> Affine {
        if let Some(known) = self.graph.polynomials.borrow().integers.get(&(class, bits)) {
            return known.clone();
        }
        let mut found = depth.checked_sub(1).and_then(|depth| self.decompose_integer(class, bits, depth));
        // The input's own spelling goes first, since rewriting drops the flags that say that it cannot wrap.
        let simplest = self.graph.simplest(class);
        if found.is_none() && simplest != class && depth > 0 {
            found = Some(self.affine_within(simplest, bits, depth - 1));
        }
        let affine = found.filter(Affine::is_small).map_or(Affine::atom(class), |affine| affine.wrapped(bits));
        self.graph.polynomials.borrow_mut().integers.insert((class, bits), affine.clone());
        affine
    }

    /// The least and the greatest value that a polynomial takes as a true integer.
    pub fn interval(&self, affine: &Affine) -> Option<Range> {
        let mut sum = Range::exactly(affine.constant);
        for (monomial, coefficient) in &affine.terms {
            let times = |product: Range, &atom: &Id| Range::of(Generic::Mul, &[product, self.graph.range(atom)], 64);
            let term = monomial.iter().try_fold(Range::exactly(*coefficient), times)?;
            sum = Range::of(Generic::Add, &[sum, term], 64)?;
        }
        Some(sum)
    }

    /// The polynomials for which `whole` is `quotient * divisor + remainder`, if the remainder is below the divisor.
    fn divided(&self, whole: &Affine, divisor: i64) -> Option<(Affine, Affine)> {
        let mut quotient = Affine::constant(whole.constant.div_euclid(divisor));
        let mut remainder = Affine::constant(whole.constant.rem_euclid(divisor));
        for (monomial, coefficient) in &whole.terms {
            match coefficient % divisor {
                0 => quotient.terms.push((monomial.clone(), coefficient / divisor)),
                _ => remainder.terms.push((monomial.clone(), *coefficient)),
            }
        }
        let range = self.interval(&remainder)?;
        (range.min >= 0 && range.max < divisor).then_some((quotient, remainder))
    }

    /// A quotient, a remainder or a field of bits, as in `(8*q + r) >> 3`, which is `q` if `r` is below 8.
    ///
    /// The operand's polynomial holds modulo two to its width. That is enough for its low bits. A quotient needs the
    /// polynomial to be the operand's true value, which it is if it cannot be negative or wrap.
    fn part_of(&self, node: &Node, generic: Generic, bits: u32, depth: u32) -> Option<Affine> {
        use Generic::*;
        let (LShr | AShr | UDiv | SDiv | URem | SRem | And | Xor, &[operand, right]) = (generic, &node.children[..])
        else {
            return None;
        };
        let (right, width) = (self.graph.integer(right)?, node.ty.bits());
        if node.ty.is_vector() || right.unsigned_abs() > MAX_DIVISOR {
            return None;
        }
        let whole = self.affine_within(operand, width, depth);
        let is_exact = || self.interval(&whole).is_some_and(|range| range.min >= 0 && range.fits(width));
        match generic {
            LShr | AShr if (0..width.min(MAX_DIVISOR.ilog2()).into()).contains(&right) => {
                let (quotient, _) = self.divided(&whole, 1 << right)?;
                (bits + right as u32 <= width || is_exact()).then_some(quotient)
            }
            UDiv | SDiv if right > 0 && is_exact() => Some(self.divided(&whole, right)?.0),
            URem | SRem if right > 0 && is_exact() => Some(self.divided(&whole, right)?.1),
            And if right < 0 && right.unsigned_abs().is_power_of_two() && (bits <= width || is_exact()) => {
                Some(whole.minus(&self.divided(&whole, -right)?.1))
            }
            And | Xor if right > 0 => {
                let (_, low) = self.divided(&whole, 2 << right.ilog2())?;
                let unit = 1 << right.trailing_zeros();
                match (generic, low.as_constant()) {
                    (And, Some(low)) => Some(Affine::constant(low & right)),
                    (And, None) if ((right + unit) as u64).is_power_of_two() => {
                        Some(self.divided(&low, unit)?.0.scaled(unit))
                    }
                    (Xor, Some(low)) if bits <= width || is_exact() => Some(whole.shifted((low ^ right) - low)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn decompose_integer(&self, class: Id, bits: u32, depth: u32) -> Option<Affine> {
        if let Some(value) = self.graph.integer(class) {
            return Some(Affine::constant(value));
        }
        let node = self.graph.definition(class).clone();
        let (operation, width) = (node.operation()?, node.ty.bits());
        let generic = operation.op.generic()?;
        let ranges: SmallVec<[Range; 2]> = node.children.iter().map(|&child| self.graph.range(child)).collect();
        let cannot_wrap = operation.flags.contains(Flags::NSW)
            || Range::of(generic, &ranges, width).is_some_and(|range| range.fits(width));
        let is_exact = width >= bits || cannot_wrap;
        let (first, second) =
            (*node.children.first()?, node.children.last().and_then(|&last| self.graph.integer(last)));
        let extends_nothing =
            self.graph.ty(first).bits() >= bits || ranges[0].min >= 0 || operation.flags.contains(Flags::NNEG);
        let operand = |index: usize| self.affine_within(node.children[index], bits, depth);
        if let Some(part) = self.part_of(&node, generic, bits, depth) {
            return Some(part);
        }
        Some(match generic {
            Generic::SExt => operand(0),
            Generic::ZExt if extends_nothing => operand(0),
            Generic::Trunc if is_exact => operand(0),
            Generic::Add if is_exact => operand(0).plus(&operand(1)),
            Generic::Sub if is_exact => operand(0).minus(&operand(1)),
            Generic::Mul if is_exact => operand(0).times(&operand(1)),
            Generic::Shl if is_exact => operand(0).scaled(1 << second.filter(|amount| (0..63).contains(amount))?),
            Generic::Xor if second == Some(-1) => operand(0).scaled(-1).shifted(-1),
            Generic::Or if operation.flags.contains(Flags::DISJOINT) => operand(0).plus(&operand(1)),
            Generic::Or => {
                let (left, added) = (operand(0), second.filter(|&added| added >= 0)?);
                let is_disjoint =
                    added & left.constant == 0 && added.checked_shr(left.variable_zeros()).unwrap_or(0) == 0;
                is_disjoint.then(|| left.shifted(added))?
            }
            _ => return None,
        })
    }
}
