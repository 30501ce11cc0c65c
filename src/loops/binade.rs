//! A tile of an ordered `float` sum in one go, for as long as the sum stays in its binade.
//!
//! Within a binade the floats are evenly spaced. So each addition moves the sum by its term, rounded to whole *steps*, and
//! the steps add as integers, in any order. Only a term that lies halfway depends on the sum so far, and on no more than
//! its parity.
//!
//! **Why it is sound.**
//!
//! - Every term is tested to be below a quarter of the binade's start. Added to 1.5 times that start, or to half of that,
//!   it stays within one binade, or rounds to its end, which is one step further in bits too. The device's adder, like IEEE's, then rounds it to even steps, or to even half steps.
//! - A term lies halfway just if it is an odd number of half steps, exactly. The even number of steps is right for an even
//!   sum, and the other neighbour for an odd one. The sum is even afterwards.
//! - Every partial sum is tested to lie strictly inside the binade. So the exact sum that it was rounded from lay there
//!   too, and IEEE 754 rounds it on the same steps.

use super::kernel::{Expr, ExprId, Fold, Kernel, State};
use super::walk::PlanBuilder;
use crate::graph::{GraphBuilder, Id, Operation};
use crate::ir::Type;
use crate::ops::{Generic, ICmp, Op};

/// One in a `float`'s exponent field.
const BINADE: i64 = 1 << (f32::MANTISSA_DIGITS - 1);
const EXPONENT_MASK: i64 = 0xff * BINADE;
/// The exponent fields of the sums that are taken. Half a step is then a normal number.
const LEAST_FIELD: i64 = 32;
const MOST_FIELD: i64 = 254;
/// The attempt takes a fifth as long as adding the terms one by one, so a lesser share hardly repays its code.
const LEAST_SHARE: f64 = 0.3;
/// Each lane has a bit in an `i32`.
const MAX_LANES: u32 = 32;

/// The sum's bits after a tile, which are right if `holds`.
pub struct Attempt {
    pub bits: Id,
    pub holds: Id,
}

/// Whether a term is one that is seldom negative.
fn is_one_signed(kernel: &Kernel, term: ExprId) -> bool {
    let (op, operands) = match &kernel[term].expr {
        Expr::Apply(operation, operands) => (operation.op, operands),
        Expr::Load { at, state: State::Exit } => {
            let mut stores = kernel.loops.iter().flat_map(|parallel| &parallel.stores);
            return stores.find(|store| store.at == *at).is_some_and(|store| is_one_signed(kernel, store.value));
        }
        _ => return false,
    };
    match op.generic() {
        Some(Generic::FPExt | Generic::FPTrunc) => is_one_signed(kernel, operands[0]),
        Some(Generic::FMul) => operands[0] == operands[1],
        Some(Generic::FAbs) => true,
        _ => ["llvm.exp", "llvm.exp2", "llvm.sqrt"].map(Op::known).contains(&op.underlying()),
    }
}

impl PlanBuilder<'_, '_> {
    /// The share of a sum's tiles that should stay in their binade, if that repays the attempt. A growing sum leaves it
    /// each time that it doubles. The other curve is fitted to sums of normal random terms, in tiles of 16.
    pub fn share_within_binade(&self, fold: &Fold, term: ExprId, lanes: u32) -> Option<f64> {
        let terms: f64 = fold.dims.iter().map(|dim| f64::from(self.expected_extent(dim))).product();
        let tiles = (terms / f64::from(lanes)).max(1.0);
        let leaving =
            if is_one_signed(self.kernel, term) { (tiles.log2() + 1.0) / tiles } else { 1.75 / tiles.powf(0.25) };
        Some(1.0 - leaving).filter(|&share| share >= LEAST_SHARE && lanes <= MAX_LANES)
    }

    /// From the frozen bits of a sum, and of at most [`MAX_LANES`] terms.
    pub fn add_within_binade(&mut self, sum: Id, terms: Id) -> Attempt {
        let lanes = self.graph.ty(terms).lanes;
        let mut partial = steps_of(self.graph, sum, terms);
        let zeros = self.graph.int(self.graph.ty(terms), 0);
        for distance in doublings_below(lanes) {
            let earlier = self.moved_up(partial, zeros, distance);
            partial = self.graph.op(Generic::Add, &[partial, earlier]);
        }
        let graph = &mut *self.graph;
        let total = graph.window(Type::I32, partial, (lanes - 1) * Type::I32.bits());

        let fraction = graph.op_with(Generic::And, sum, BINADE - 1);
        let fraction_less_one = graph.plus(fraction, -1);
        let starts = graph.splat(lanes, fraction_less_one);
        let fractions_less_one = graph.op(Generic::Add, &[starts, partial]);
        let leave = graph.op_with(ICmp::Uge, fractions_less_one, BINADE - 1);

        let field = graph.op_with(Generic::And, sum, EXPONENT_MASK);
        let quarter = graph.plus(field, -2 * BINADE);
        let operands = [graph.op_with(Generic::And, terms, i32::MAX.into()), graph.splat(lanes, quarter)];
        let are_large = graph.op(ICmp::Uge, &operands);
        let failures = [leave, are_large].map(|flags| mask_of(graph, flags));
        let failures = graph.op(Generic::Or, &failures);

        let above_least = graph.plus(field, -LEAST_FIELD * BINADE);
        let tests = [
            graph.op_with(ICmp::Eq, failures, 0),
            graph.op_with(ICmp::Ule, above_least, (MOST_FIELD - LEAST_FIELD) * BINADE),
        ];
        Attempt { bits: graph.op(Generic::Add, &[sum, total]), holds: graph.op(Generic::And, &tests) }
    }
}

/// How many steps each term adds to the sum's magnitude.
fn steps_of(graph: &mut GraphBuilder, sum: Id, terms: Id) -> Id {
    let lanes = graph.ty(terms).lanes;
    let start = graph.op_with(Generic::And, sum, -BINADE);
    let middle = graph.op_with(Generic::Or, start, BINADE / 2);
    let lower_middle = graph.plus(middle, -BINADE);
    let [(steps, _), (half_steps, on_half_steps)] = [middle, lower_middle].map(|anchor| {
        let anchors = graph.splat(lanes, anchor);
        let moved = on_adder(graph, "acc.fadd", [anchors, terms]);
        (graph.op(Generic::Sub, &[moved, anchors]), on_adder(graph, "acc.fsub", [moved, anchors]))
    });
    let is_exact = graph.op(ICmp::Eq, &[on_half_steps, terms]);
    let halfway = [mask_of(graph, is_exact), mask_of_odd(graph, half_steps)];
    let halfway = graph.op(Generic::And, &halfway);
    let odd_steps = mask_of_odd(graph, steps);
    let after_odd_sum = halfway_after_odd_sum(graph, sum, odd_steps, halfway, lanes);

    let after_odd_sum = graph.resize(Generic::ZExt, Type::int(lanes), after_odd_sum);
    let takes_other = graph.reinterpreted(Type::I1.with_lanes(lanes), after_odd_sum);
    let other_neighbour = graph.op(Generic::Sub, &[half_steps, steps]);
    graph.op(Generic::Select, &[takes_other, other_neighbour, steps])
}

/// Of the `halfway` lanes, those that meet an odd sum. The sum's parity there is that of the steps since the last such
/// lane, or since the tile's start.
fn halfway_after_odd_sum(graph: &mut GraphBuilder, sum: Id, odd_steps: Id, halfway: Id, lanes: u32) -> Id {
    let flips = [graph.op_with(Generic::Shl, odd_steps, 1), graph.op_with(Generic::And, sum, 1)];
    let mut since_start = graph.op(Generic::Or, &flips);
    for distance in doublings_below(lanes) {
        let earlier = graph.op_with(Generic::Shl, since_start, distance.into());
        since_start = graph.op(Generic::Xor, &[since_start, earlier]);
    }
    // A carry runs from each halfway lane through the lanes between, and so hands its parity to the next.
    let at_halfway = graph.op(Generic::And, &[since_start, halfway]);
    let addends = [graph.op_with(Generic::Shl, at_halfway, 1), graph.op_with(Generic::Xor, halfway, -1)];
    let at_last_halfway = graph.op(Generic::Add, &addends);
    let since_last = graph.op(Generic::Xor, &[since_start, at_last_halfway]);
    graph.op(Generic::And, &[since_last, halfway])
}

fn doublings_below(lanes: u32) -> impl Iterator<Item = u32> {
    (0..).map(|power| 1 << power).take_while(move |&distance| distance < lanes)
}

/// An operation of the device's adder, on the bits of floats.
fn on_adder(graph: &mut GraphBuilder, name: &str, operands: [Id; 2]) -> Id {
    let integers = graph.ty(operands[0]);
    let floats = operands.map(|bits| graph.reinterpreted(Type::F32.with_lanes(integers.lanes), bits));
    let result = graph.apply(Operation::plain(Op::known(name)), graph.ty(floats[0]), &floats, None);
    graph.reinterpreted(integers, result)
}

/// An `i32` with a bit for each lane.
fn mask_of(graph: &mut GraphBuilder, flags: Id) -> Id {
    let mask = graph.reinterpreted(Type::int(graph.ty(flags).lanes), flags);
    graph.resize(Generic::ZExt, Type::I32, mask)
}

fn mask_of_odd(graph: &mut GraphBuilder, numbers: Id) -> Id {
    let last_bits = graph.op_with(Generic::And, numbers, 1);
    let are_odd = graph.op_with(ICmp::Ne, last_bits, 0);
    mask_of(graph, are_odd)
}
