//! Guard once: one test of a loop's inputs, in place of a repair of each float operation.
//!
//! ```text
//! if aligned and every input is a zero or of moderate size { the loop, in short recipes }
//! else                                                     { the loop, in the general ones }
//! ```
//!
//! The test is a pass of its own (`rows`), or is made while the short loop runs (`watch`).
//!
//! **Why it is sound.** The test covers exactly the elements that the loop loads, and a loop whose loads could see its own
//! stores is not taken. From that test `bounds` derives a range for each value. `rewrite` uses a `moderate` operation only
//! where the ranges rule out its poison, and restores the signs of zeros. So both arms give IEEE 754's bits.
//!
//! A loop of only `normal` operations is tested from below alone. The lower bounds then still hold for its finite values.

mod arithmetic;
mod bounds;
mod rewrite;
mod rows;
mod screen;
mod watch;

use super::kernel::{Expr, ExprId, Kernel, ParallelLoop, Store, axes_of};
use crate::graph::GraphBuilder;
use crate::ir::{Flags, Type};
use crate::ops::{FpMode, Generic, Op};
use rewrite::{Rewriter, SUMS};
pub use rows::Rows;
use screen::{OR_EXPONENT, Screen};
use std::collections::BTreeSet;
pub use watch::Watch;

/// The exponents within which inputs may be asked to lie. Longer products need a shorter reach. Below the last,
/// ordinary data would often fail.
const REACHES: [i32; 7] = [1 - OR_EXPONENT, 56, 44, 36, 30, 24, 20];
/// Bounds the inputs for which a loop is rewritten again, to see what it saves if they are never -0.
const MAX_SIGNS_TRIED: usize = 8;

/// A parallel loop in `moderate` operations, with the test that it needs.
pub struct Moderated {
    pub kernel: Kernel,
    pub parallel: ParallelLoop,
    pub screen: Screen,
}

/// A way to test a loop's loads.
pub enum Test {
    Before(Vec<Rows>),
    During(Vec<Watch>),
}

impl Moderated {
    /// With the longest reach that leaves as few general operations as any.
    pub fn of(graph: &mut GraphBuilder, kernel: &Kernel, parallel: &ParallelLoop) -> Option<Moderated> {
        let Census { floats, bf16s, may_vary, .. } = Census::of(kernel, parallel);
        let could_gain = (graph.fp < FpMode::Fast && floats > 0) || (graph.fp == FpMode::Exact && bf16s > 0);
        if parallel.order.is_some() || may_vary || !could_gain {
            return None;
        }
        let at_reach = |&reach: &i32| Moderated::at(graph, kernel, parallel, reach, BTreeSet::new());
        let best = REACHES.iter().filter_map(at_reach).min_by_key(|moderated| {
            let left = moderated.census();
            (left.floats, left.bf16s)
        })?;
        if !best.is_all_bf16() {
            return Some(best);
        }
        (graph.fp == FpMode::Exact).then(|| best.without_signs_of_sums(graph, kernel, parallel))
    }

    /// Whether its arithmetic is all in single steps on bf16, of which even the general recipes are short.
    pub fn is_all_bf16(&self) -> bool {
        !self.screen.is_capped && self.census().floats == 0
    }

    /// Whether it has `float` sums that nothing else in their loop shares the rounding mode with.
    pub fn has_sums_alone(&self) -> bool {
        let is_alone = |id: ExprId| match &self.kernel[id].expr {
            Expr::Apply(operation, _) => SUMS.iter().any(|&[_, alone]| alone == operation.op.name()),
            _ => false,
        };
        self.kernel.listing(self.parallel.values()).into_iter().any(is_alone)
    }

    pub fn tests(&self) -> Vec<Test> {
        let Moderated { kernel, parallel, screen } = self;
        // A pass over an input takes over half as long as repairing a bf16 operation, and data that fails pays for both.
        let is_worth_a_pass = !self.is_all_bf16() || 2 * self.census().normals >= 3 * streams(kernel, parallel);
        let rows = Rows::all(kernel, parallel, screen).filter(|_| is_worth_a_pass);
        // A call in place cannot be watched, and the general recipes for `float` would make it several times slower.
        let may_be_in_place = kernel.apart.iter().flatten().next().is_some();
        let is_of_use =
            |watches: &Vec<Watch>| rows.is_none() || (!watches.is_empty() && (self.is_all_bf16() || !may_be_in_place));
        let watches = Watch::all(kernel, parallel, screen).filter(is_of_use);
        watches.map(Test::During).into_iter().chain(rows.map(Test::Before)).collect()
    }

    fn census(&self) -> Census {
        Census::of(&self.kernel, &self.parallel)
    }

    /// Restoring the sign of a bf16 sum takes longer than the sum. So -0 fails the test wherever that saves a repair.
    fn without_signs_of_sums(self, graph: &mut GraphBuilder, kernel: &Kernel, parallel: &ParallelLoop) -> Moderated {
        let length = |moderated: &Moderated| moderated.kernel.listing(moderated.parallel.values()).len();
        let is_load = |input: &ExprId| matches!(self.kernel[*input].expr, Expr::Load { .. });
        let loads: Vec<ExprId> = self.screen.inputs.iter().copied().filter(is_load).take(MAX_SIGNS_TRIED).collect();
        loads.into_iter().fold(self, |best, input| {
            let never_minus_zero = &best.screen.never_minus_zero | &BTreeSet::from([input]);
            let rival = Moderated::at(graph, kernel, parallel, best.screen.reach, never_minus_zero);
            rival.filter(|rival| length(rival) < length(&best)).unwrap_or(best)
        })
    }

    fn at(
        graph: &mut GraphBuilder,
        kernel: &Kernel,
        parallel: &ParallelLoop,
        reach: i32,
        never_minus_zero: BTreeSet<ExprId>,
    ) -> Option<Moderated> {
        let mut rewriter = Rewriter::new(graph, kernel, reach);
        rewriter.never_minus_zero = never_minus_zero;
        let values = parallel.values().map(|value| rewriter.rewrite(value)).collect();
        let values = rewriter.with_sums_alone(values);
        let stores = parallel.stores.iter().zip(values).map(|(store, value)| Store { at: store.at.clone(), value });
        let parallel = ParallelLoop { stores: stores.collect(), ..parallel.clone() };
        let Rewriter { kernel, relies_on, never_minus_zero, .. } = rewriter;
        let used: Vec<&BTreeSet<ExprId>> =
            kernel.listing(parallel.values()).iter().filter_map(|id| relies_on.get(id)).collect();
        if used.is_empty() {
            return None;
        }
        let inputs = used.iter().copied().flatten().chain(&never_minus_zero).copied().collect();
        let is_capped = used.len() > Census::of(&kernel, &parallel).normals;
        Some(Moderated { kernel, parallel, screen: Screen { reach, is_capped, inputs, never_minus_zero } })
    }
}

/// How many floats of its own each point loads.
fn streams(kernel: &Kernel, parallel: &ParallelLoop) -> usize {
    let is_streamed = |&id: &ExprId| {
        let term = &kernel[id];
        matches!(term.expr, Expr::Load { .. }) && term.ty.is_float() && term.axes == axes_of(&parallel.dims)
    };
    kernel.listing(parallel.values()).into_iter().filter(is_streamed).count()
}

/// The sums and products of a loop.
#[derive(Default)]
struct Census {
    /// The general ones.
    floats: usize,
    bf16s: usize,
    /// The `normal` ones.
    normals: usize,
    /// Whether it has `exp` or its kin, or a sum that may be reassociated. Their recipes depend on how their operands
    /// are spelled, so the two arms might differ in a last bit.
    may_vary: bool,
}

impl Census {
    fn of(kernel: &Kernel, parallel: &ParallelLoop) -> Census {
        let mut census = Census::default();
        for id in kernel.listing(parallel.values()) {
            let Expr::Apply(operation, _) = &kernel[id].expr else { continue };
            let op = operation.op.underlying();
            let count = match op.generic() {
                Some(Generic::FAdd | Generic::FSub | Generic::FMul) => 1,
                Some(Generic::FMulAdd) => 2,
                _ => 0,
            };
            census.floats += count * usize::from(kernel[id].ty == Type::F32);
            census.bf16s += count * usize::from(kernel[id].ty == Type::BF16);
            census.normals += usize::from([Op::known("normal.fadd"), Op::known("normal.fmul")].contains(&op));
            let is_sum = matches!(op.generic(), Some(Generic::FAdd | Generic::FSub | Generic::FMulAdd | Generic::Fma));
            census.may_vary |= op.is_approximated() || (is_sum && operation.flags.contains(Flags::REASSOC));
        }
        census
    }
}
