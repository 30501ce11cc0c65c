//! Reductions that keep the input's order: their terms are computed in vectors, and then combined one by one.
//!
//! Half of an exact scalar float addition goes to taking its operands apart, putting the result together, and infinities.
//! A long sum does those once for a tile:
//!
//! ```text
//! if the sum and the terms are all below 2^120, and the sum is not -0 {
//!     unpack the terms in a vector;  unpack the sum;  add each term;  pack the sum
//! } else {
//!     add each term with the general recipe
//! }
//! ```
//!
//! Before that, a longer sum tries to take in [the whole tile at once](super::binade).
//!
//! **Why it is sound.**
//!
//! - A tile has at most 64 terms, so no partial sum overflows. None is -0, which only two -0 give.
//! - The operand with the lesser exponent is shifted right, and rounded to odd. It loses a bit only if it moves past the
//!   guard bits. The other operand is then normal, so at most one leading bit cancels and the odd bit stays below the
//!   half of the last place. A subnormal or zero operand leads only over a multiple of the least subnormal.
//! - A subnormal sum is rounded at a finer place than the format has. But it is exact, so no rounding changes it.

use super::GUARD_FAILURES;
use super::binade::Attempt;
use super::fold::Reduction;
use super::kernel::Fold;
use super::tile::Known;
use super::walk::{PlanBuilder, Tiling, percent_passing};
use crate::graph::{Graph, GraphBuilder, Id, Operation};
use crate::ir::Type;
use crate::ops::{Generic, ICmp, Op};

const FRACTION_BITS: i64 = f32::MANTISSA_DIGITS as i64 - 1;
/// The bits below a `float`'s last place. They put its leading one at bit 28, so a sum stays below 2^30.
const GUARD_BITS: i64 = 5;
/// The bits of 2^120 as a `float`.
const TOO_LARGE: i64 = (127 + 120) << FRACTION_BITS;
/// Fewer terms do not repay the test and the unpacking, and more could overflow.
const UNPACKED_TERMS: std::ops::RangeInclusive<u32> = 4..=64;

/// `significand * 2^(exponent - 155)`, lane by lane. The significand is signed. Its magnitude is from 2^28 to 2^29,
/// unless the exponent is at most 1.
#[derive(Clone, Copy)]
struct Unpacked {
    significand: Id,
    exponent: Id,
}

impl Unpacked {
    /// From the bits of a finite `float`.
    fn of(graph: &mut GraphBuilder, bits: Id) -> Unpacked {
        let magnitude = graph.op_with(Generic::And, bits, i32::MAX.into());
        let field = graph.op_with(Generic::LShr, magnitude, FRACTION_BITS);
        let fraction = graph.op_with(Generic::And, bits, (1 << FRACTION_BITS) - 1);
        let with_leading_one = graph.op_with(Generic::Or, fraction, 1 << FRACTION_BITS);
        // Only a subnormal is less than that.
        let digits = graph.op(Generic::UMin, &[magnitude, with_leading_one]);
        let zero = graph.int(graph.ty(bits), 0);
        let negated = graph.op(Generic::Sub, &[zero, digits]);
        let is_negative = graph.op_with(ICmp::Slt, bits, 0);
        let signed = graph.op(Generic::Select, &[is_negative, negated, digits]);
        Unpacked {
            significand: graph.op_with(Generic::Shl, signed, GUARD_BITS),
            exponent: graph.op_with(Generic::UMax, field, 1),
        }
    }

    /// The bits of a scalar as a `float`, which must hold it exactly.
    fn packed(self, graph: &mut GraphBuilder) -> Id {
        let exponent = graph.op_with(Generic::SMax, self.exponent, 1);
        let underflow = graph.op(Generic::Sub, &[exponent, self.exponent]);
        let shift = graph.plus(underflow, GUARD_BITS);
        let magnitude = absolute(graph, self.significand);
        let digits = graph.op(Generic::LShr, &[magnitude, shift]);
        // The leading one adds itself to the exponent field.
        let field = graph.plus(exponent, -1);
        let field = graph.op_with(Generic::Shl, field, FRACTION_BITS);
        let magnitude = graph.op(Generic::Add, &[field, digits]);
        let sign = graph.op_with(Generic::And, self.significand, i32::MIN.into());
        graph.op(Generic::Or, &[sign, magnitude])
    }

    /// The sum of two scalars, rounded to nearest even.
    fn plus(self, graph: &mut GraphBuilder, term: Unpacked) -> Unpacked {
        let term_leads = graph.op(ICmp::Slt, &[self.exponent, term.exponent]);
        let leading = graph.op(Generic::Select, &[term_leads, term.significand, self.significand]);
        let trailing = graph.op(Generic::Select, &[term_leads, self.significand, term.significand]);
        let exponent = graph.op(Generic::Select, &[term_leads, term.exponent, self.exponent]);
        let difference = graph.op(Generic::Sub, &[self.exponent, term.exponent]);
        let distance = absolute(graph, difference);
        let aligned = shifted_to_odd(graph, trailing, distance);
        let total = graph.op(Generic::Add, &[leading, aligned]);

        // The leading one goes to bit 29, where rounding up cannot reach the sign.
        let (magnitude, zero_is_poison) = (absolute(graph, total), graph.int(Type::I1, 0));
        let leading_zeros = graph.op(Generic::Ctlz, &[magnitude, zero_is_poison]);
        let shift = graph.plus(leading_zeros, -2);
        let normalized = graph.op(Generic::Shl, &[total, shift]);
        let digits = shifted_to_even(graph, normalized, GUARD_BITS + 1);

        let exponent = graph.plus(exponent, 1);
        let exponent = graph.op(Generic::Sub, &[exponent, shift]);
        let (cancels, least) = (graph.op_with(ICmp::Eq, total, 0), graph.int(Type::I32, 0));
        Unpacked {
            significand: graph.op_with(Generic::Shl, digits, GUARD_BITS),
            exponent: graph.op(Generic::Select, &[cancels, least, exponent]),
        }
    }
}

fn absolute(graph: &mut GraphBuilder, value: Id) -> Id {
    let least_is_poison = graph.int(Type::I1, 0);
    graph.op(Generic::Abs, &[value, least_is_poison])
}

/// Shifts right by any distance, and sets the last bit if that loses any.
fn shifted_to_odd(graph: &mut GraphBuilder, value: Id, distance: Id) -> Id {
    let distance = graph.op_with(Generic::UMin, distance, 31);
    let kept = graph.op(Generic::AShr, &[value, distance]);
    let restored = graph.op(Generic::Shl, &[kept, distance]);
    let is_inexact = graph.op(ICmp::Ne, &[restored, value]);
    let sticky = graph.cast(Generic::ZExt, Type::I32, is_inexact);
    graph.op(Generic::Or, &[kept, sticky])
}

/// Shifts right, to the nearest integer, and on a tie to the even one.
fn shifted_to_even(graph: &mut GraphBuilder, value: Id, distance: i64) -> Id {
    let floor = graph.op_with(Generic::AShr, value, distance);
    let parity = graph.op_with(Generic::And, floor, 1);
    let biased = graph.plus(value, (1 << (distance - 1)) - 1);
    let biased = graph.op(Generic::Add, &[biased, parity]);
    graph.op_with(Generic::AShr, biased, distance)
}

/// A poison term only made the input's sum poison, so it must not reach a branch.
fn float_bits(graph: &mut GraphBuilder, value: Id) -> Id {
    let bits = graph.reinterpreted(Type::I32.with_lanes(graph.ty(value).lanes), value);
    graph.op(Generic::Freeze, &[bits])
}

/// Whether a sum may take in these terms while it is unpacked.
fn are_ordinary(graph: &mut GraphBuilder, sum: Id, terms: Id) -> Id {
    let [sum_is_large, terms_are_large] = [sum, terms].map(|bits| {
        let magnitude = graph.op_with(Generic::And, bits, i32::MAX.into());
        graph.op_with(ICmp::Uge, magnitude, TOO_LARGE)
    });
    let mask = graph.reinterpreted(Type::int(graph.ty(terms).lanes), terms_are_large);
    let any_is_large = graph.op_with(ICmp::Ne, mask, 0);
    let is_minus_zero = graph.op_with(ICmp::Eq, sum, i32::MIN.into());
    let fails = graph.op(Generic::Or, &[sum_is_large, is_minus_zero]);
    let fails = graph.op(Generic::Or, &[fails, any_is_large]);
    graph.op_with(Generic::Xor, fails, 1)
}

/// Whether it is a `float` sum that the target has to spell out in integers.
pub fn is_softened_sum(graph: &Graph, operation: Operation, ty: Type) -> bool {
    operation.op.is(Generic::FAdd) && ty == Type::F32 && !graph.pricing().would_be_native(operation, ty, &[ty, ty], &[])
}

impl PlanBuilder<'_, '_> {
    pub fn ordered(&mut self, fold: &Fold, reduction: Reduction, init: Id, lanes: u32, unpacks: bool) -> Option<Id> {
        let (operation, ty) = (reduction.operation, self.graph.ty(init));
        let sizes = [(fold.dims.last()?.axis, lanes.max(1))];
        let tiling = Tiling { sizes: &sizes, ..Tiling::SCALAR };
        let state = self.walk(&fold.dims, tiling, vec![init], &|this, tile, state| {
            let terms = this.value(reduction.term, tile, &mut Known::default())?;
            if unpacks && UNPACKED_TERMS.contains(&tile.lanes()) && is_softened_sum(this.graph, operation, ty) {
                match this.share_within_binade(fold, reduction.term, lanes).filter(|_| tile.lanes() == lanes) {
                    Some(share) => this.add_at_once_or_unpacked(state[0], terms, share),
                    None => this.add_while_unpacked(state[0], terms),
                }
            } else {
                this.combine_each(operation, state[0], terms)
            }
        })?;
        Some(state[0])
    }

    fn combine_each(&mut self, operation: Operation, start: Id, terms: Id) -> Option<Vec<Id>> {
        let (ty, lanes) = (self.graph.ty(start), self.graph.ty(terms).lanes);
        // Each step waits for the last, so a long one gains nothing from being written out for every lane.
        if lanes > 1 && !self.graph.pricing().would_be_native(operation, ty, &[ty, ty], &[]) {
            return self.for_each_lane(lanes, vec![start], |graph, lane, running| {
                let term = graph.op(Generic::ExtractElement, &[terms, lane]);
                vec![graph.apply(operation, ty, &[running[0], term], None)]
            });
        }
        let combine = |running: Id, lane: u32| {
            let term = self.graph.window(ty, terms, lane * ty.bits());
            self.graph.apply(operation, ty, &[running, term], None)
        };
        Some(vec![(0..lanes.max(1)).fold(start, combine)])
    }

    fn add_at_once_or_unpacked(&mut self, start: Id, terms: Id, share: f64) -> Option<Vec<Id>> {
        let [start_bits, term_bits] = [start, terms].map(|value| float_bits(self.graph, value));
        let Attempt { bits, holds } = self.add_within_binade(start_bits, term_bits);
        let at_once = self.arm(share, |this| Some(vec![this.graph.reinterpreted(Type::F32, bits)]))?;
        let unpacked = self.arm(1.0 - share, |this| this.add_while_unpacked(start, terms))?;
        Some(self.either(holds, percent_passing(1.0 - share), [at_once, unpacked]))
    }

    fn add_while_unpacked(&mut self, start: Id, terms: Id) -> Option<Vec<Id>> {
        let lanes = self.graph.ty(terms).lanes;
        let [start_bits, term_bits] = [start, terms].map(|value| float_bits(self.graph, value));
        let unpacked = self.arm(1.0, |this| {
            let [sum, terms] = [start_bits, term_bits].map(|bits| Unpacked::of(this.graph, bits));
            let sum = this.for_each_lane(lanes, vec![sum.significand, sum.exponent], |graph, lane, sum| {
                let term = Unpacked {
                    significand: graph.op(Generic::ExtractElement, &[terms.significand, lane]),
                    exponent: graph.op(Generic::ExtractElement, &[terms.exponent, lane]),
                };
                let next = Unpacked { significand: sum[0], exponent: sum[1] }.plus(graph, term);
                vec![next.significand, next.exponent]
            })?;
            let bits = Unpacked { significand: sum[0], exponent: sum[1] }.packed(this.graph);
            Some(vec![this.graph.reinterpreted(Type::F32, bits)])
        })?;
        let inline = Operation::plain(Op::known("inline.fadd"));
        let general = self.arm(GUARD_FAILURES, |this| {
            this.for_each_lane(lanes, vec![start], |graph, lane, sum| {
                let term = graph.op(Generic::ExtractElement, &[terms, lane]);
                vec![graph.apply(inline, Type::F32, &[sum[0], term], None)]
            })
        })?;
        let passes = are_ordinary(self.graph, start_bits, term_bits);
        Some(self.either(passes, percent_passing(GUARD_FAILURES), [unpacked, general]))
    }

    fn for_each_lane(
        &mut self,
        lanes: u32,
        state: Vec<Id>,
        step: impl FnOnce(&mut GraphBuilder, Id, &[Id]) -> Vec<Id>,
    ) -> Option<Vec<Id>> {
        let trips = self.graph.int(Type::I32, lanes.into());
        self.repeat(trips, lanes.into(), lanes, state, |this, lane, state| Some(step(this.graph, lane, &state)))
    }
}
