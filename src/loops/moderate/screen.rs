//! What a loop's inputs are tested for, and the running extremes that show it.
//!
//! A float's bits are turned into a *key*, such that the worst key of a run of values says whether any is past a limit.
//! +0 is past none, so it pads a short vector.

use crate::graph::{GraphBuilder, Id, Operation};
use crate::ir::Type;
use crate::loops::kernel::{Expr, ExprId, Kernel};
use crate::ops::{Generic, ICmp, Op, format_of};
use std::collections::BTreeSet;

/// A magnitude is at least 2 to this power just if one of its exponent's two top bits is set. So `a | b` can stand for the larger.
pub const OR_EXPONENT: i32 = -63;

/// The values that fail. Each limit has the exponent of the nearest magnitude that passes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// Larger magnitudes, infinities and NaNs.
    Huge(i32),
    /// Smaller magnitudes, but no zero.
    Tiny(i32),
    /// Smaller positive numbers.
    TinyPositive(i32),
    /// Smaller negative numbers, and -0.
    TinyNegative(i32),
}

pub struct Screen {
    /// An input passes if it is a zero, or has a magnitude from `2^-reach` to `2^reach`.
    pub reach: i32,
    /// Without a cap, larger magnitudes, infinities and NaNs pass too.
    pub is_capped: bool,
    pub inputs: BTreeSet<ExprId>,
    /// The inputs for which -0 fails.
    pub never_minus_zero: BTreeSet<ExprId>,
}

impl Screen {
    pub fn limits_of(&self, input: ExprId) -> Vec<Limit> {
        self.limits(-self.reach, self.never_minus_zero.contains(&input))
    }

    pub fn limits(&self, least: i32, refuses_minus_zero: bool) -> Vec<Limit> {
        let mut limits = match refuses_minus_zero {
            true => vec![Limit::TinyPositive(least), Limit::TinyNegative(least)],
            false => vec![Limit::Tiny(least)],
        };
        limits.extend(self.is_capped.then_some(Limit::Huge(self.reach)));
        limits
    }

    /// Whether the inputs that come from outside the loop all pass.
    pub fn invariants_pass(&self, graph: &mut GraphBuilder, kernel: &Kernel) -> Option<Id> {
        let mut tests = Vec::new();
        for &input in &self.inputs {
            let Expr::Invariant(class) = kernel[input].expr else { continue };
            let bits = frozen_bits(graph, class);
            for limit in self.limits_of(input) {
                let key = limit.key(graph, &[bits]);
                tests.push(limit.is_passed_by(graph, key, kernel[input].ty)?);
            }
        }
        Some(all(graph, tests))
    }

    /// The data that passes, for the summary.
    pub fn describe(&self) -> String {
        let Screen { reach, is_capped, .. } = self;
        let zeros = if self.never_minus_zero.is_empty() { "zeros" } else { "+0" };
        match is_capped {
            true => format!("{zeros} and magnitudes from 2^-{reach} to 2^{reach}"),
            // A test of two terms at once starts a binade higher.
            false => format!("{zeros} and magnitudes from 2^{} up", 1 - reach),
        }
    }
}

impl Limit {
    /// The key of one value, or of the larger of two. Doubling the bits drops the sign, and negating them puts the small
    /// magnitudes last, apart from zero.
    fn key(self, graph: &mut GraphBuilder, bits: &[Id]) -> Id {
        let doubled = |graph: &mut GraphBuilder, bits: Id| graph.op(Generic::Add, &[bits, bits]);
        let value = match (self, bits) {
            (Limit::Tiny(least), &[a, b]) if least != OR_EXPONENT => {
                let both = [doubled(graph, a), doubled(graph, b)];
                graph.op(Generic::UMax, &both)
            }
            _ => {
                let merged = if bits.len() == 1 { bits[0] } else { graph.op(Generic::Or, bits) };
                if matches!(self, Limit::Huge(_) | Limit::Tiny(_)) { doubled(graph, merged) } else { merged }
            }
        };
        match self {
            Limit::Huge(_) | Limit::TinyNegative(_) => value,
            Limit::Tiny(_) | Limit::TinyPositive(_) => {
                let zero = graph.int(graph.ty(value), 0);
                graph.op(Generic::Sub, &[zero, value])
            }
        }
    }

    /// The operation that gives the worse of two keys.
    fn worse(self) -> Generic {
        if matches!(self, Limit::TinyNegative(_)) { Generic::SMin } else { Generic::UMax }
    }

    /// Whether every lane of some keys passes. They are those of floats of type `ty`, or their upper halves. A half
    /// cannot tell the limit from its neighbours, so the limit itself then fails too.
    fn is_passed_by(self, graph: &mut GraphBuilder, keys: Id, ty: Type) -> Option<Id> {
        let fraction_bits = format_of(ty)?.fraction_bits();
        let power = |exponent: i32| i64::from(f32::MAX_EXP - 1 + exponent) << fraction_bits;
        let dropped = ty.bits() - graph.ty(keys).lane_bits();
        let greatest = |key: i64| (key >> dropped) - i64::from(dropped > 0);
        let fails = match self {
            Limit::Huge(most) => graph.op_with(ICmp::Ugt, keys, greatest(2 * power(most))),
            Limit::Tiny(least) => graph.op_with(ICmp::Ugt, keys, greatest(-2 * power(least))),
            Limit::TinyPositive(least) => graph.op_with(ICmp::Ugt, keys, greatest(-power(least))),
            Limit::TinyNegative(least) => {
                graph.op_with(ICmp::Slt, keys, (power(least) - (1 << (ty.bits() - 1))) >> dropped)
            }
        };
        let mask = graph.reinterpreted(Type::int(graph.ty(fails).lane_count()), fails);
        Some(graph.op_with(ICmp::Eq, mask, 0))
    }
}

/// The values that a testing loop carries: a register of the worst keys so far, for each type and limit. Of a `float`'s
/// key it keeps the upper half, so that a register takes twice as many.
pub struct Extremes {
    kinds: Vec<(Type, Limit)>,
    /// Whether a key may come from the multiplier. That pays beside other work. In a pass of its own it gains little,
    /// and its constant takes a register from the loop that follows.
    pub may_multiply: bool,
}

impl Extremes {
    pub fn new<'l>(tests: impl Iterator<Item = (Type, &'l [Limit])>) -> Extremes {
        let mut kinds = Vec::new();
        for kind in tests.flat_map(|(ty, limits)| limits.iter().map(move |&limit| (ty, limit))) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        Extremes { kinds, may_multiply: false }
    }

    /// How many values one register of keys takes.
    pub fn lanes(graph: &GraphBuilder) -> u32 {
        graph.model.vector_bits / Type::I16.bits()
    }

    pub fn start(&self, graph: &mut GraphBuilder) -> Vec<Id> {
        vec![graph.int(Type::I16.with_lanes(Extremes::lanes(graph)), 0); self.kinds.len()]
    }

    /// Takes in the lanes of one value, or the larger of two in each lane. Two can be tested only from below, and for
    /// -0 only at [`OR_EXPONENT`].
    pub fn take_in(&self, graph: &mut GraphBuilder, state: &mut [Id], values: &[Id], limits: &[Limit]) {
        let ty = graph.ty(values[0]);
        let chunk = ty.with_lanes(Extremes::lanes(graph));
        let whole = ty.with_lanes(ty.lane_count().next_multiple_of(chunk.lanes));
        let padded: Vec<Id> = values.iter().map(|&value| padded_with_zeros(graph, value, whole)).collect();
        for start in (0..whole.bits()).step_by(chunk.bits() as usize) {
            let mut bits = Vec::new();
            for &value in &padded {
                let part = graph.window(chunk, value, start);
                bits.push(frozen_bits(graph, part));
            }
            for (so_far, &(lane_type, limit)) in state.iter_mut().zip(&self.kinds) {
                if lane_type == ty.with_lanes(0) && limits.contains(&limit) {
                    let mut key = limit.key(graph, &bits);
                    if self.may_multiply
                        && let (Limit::Tiny(_), Type::BF16, &[bits]) = (limit, lane_type, &bits[..])
                    {
                        let product = graph.op_with(Generic::Mul, bits, -2);
                        graph.refine(product, key);
                        key = product;
                    }
                    let key = upper_halfword(graph, key);
                    *so_far = graph.op(limit.worse(), &[*so_far, key]);
                }
            }
        }
    }

    pub fn are_within(&self, graph: &mut GraphBuilder, state: &[Id]) -> Option<Id> {
        let tests = self.kinds.iter().zip(state).map(|(&(ty, limit), &keys)| limit.is_passed_by(graph, keys, ty));
        let tests: Vec<Id> = tests.collect::<Option<_>>()?;
        Some(all(graph, tests))
    }
}

fn upper_halfword(graph: &mut GraphBuilder, keys: Id) -> Id {
    let halfwords = Type::I16.with_lanes(graph.ty(keys).lanes);
    if graph.ty(keys) == halfwords {
        return keys;
    }
    graph.apply(Operation::plain(Op::known("lane.high")), halfwords, &[keys], None)
}

fn padded_with_zeros(graph: &mut GraphBuilder, value: Id, whole: Type) -> Id {
    if graph.ty(value) == whole {
        return value;
    }
    let zeros = graph.int(Type::int(whole.lane_bits()).with_lanes(whole.lanes), 0);
    graph.concat(whole, &[value, zeros])
}

/// The input may load poison that it never uses. That must neither be branched on nor hide another value.
fn frozen_bits(graph: &mut GraphBuilder, value: Id) -> Id {
    let ty = graph.ty(value);
    let bits = graph.reinterpreted(Type::int(ty.lane_bits()).with_lanes(ty.lanes), value);
    graph.op(Generic::Freeze, &[bits])
}

fn all(graph: &mut GraphBuilder, tests: Vec<Id>) -> Id {
    let truth = graph.int(Type::I1, 1);
    tests.into_iter().fold(truth, |so_far, test| graph.op(Generic::And, &[so_far, test]))
}
