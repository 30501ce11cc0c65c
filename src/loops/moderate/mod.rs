//! Guard once: one test of a loop's inputs, in place of a repair of each float operation.
//!
//! ```text
//! if aligned and every input is a zero or of moderate size { the loop, in short recipes }
//! else                                                     { the loop, in the general ones }
//! ```
//!
//! **Why it is sound.** `screen` tests exactly the elements that the loop loads, before it stores anything, and a loop
//! whose loads could see its own stores is not taken. From that test `bounds` derives a range for each value. `rewrite`
//! uses a `moderate` operation only where the ranges rule out its poison, and restores the signs of zeros. So both arms
//! give IEEE 754's bits.
//!
//! Testing within the loop, and redoing it on a failure, would load each input once. But it needs the inputs to
//! survive, and holds registers that the recipes are short of.

mod bounds;
mod rewrite;
mod screen;

use super::kernel::{Expr, ExprId, Kernel, ParallelLoop, Store, axes_of};
use crate::graph::GraphBuilder;
use crate::ir::{Flags, Type};
use crate::ops::{FpMode, Generic};
use rewrite::Rewriter;
use screen::Screen;
use std::collections::BTreeSet;

/// The exponents within which inputs may be asked to lie. Longer products need a shorter reach. Below the last,
/// ordinary data would often fail.
const REACHES: [i32; 5] = [56, 44, 36, 30, 24];

/// A parallel loop in `moderate` operations, with the test that it needs.
pub struct Moderated {
    pub kernel: Kernel,
    pub parallel: ParallelLoop,
    pub screen: Screen,
}

impl Moderated {
    /// With the longest reach that leaves as few general operations as any.
    pub fn of(graph: &mut GraphBuilder, kernel: &Kernel, parallel: &ParallelLoop) -> Option<Moderated> {
        let Arithmetic { floats, bf16s, may_vary } = Arithmetic::of(kernel, parallel);
        // Testing an input takes over half as long as repairing a bf16 operation, and data that fails pays for both.
        let outweighs_the_test = bf16s > 0 && 2 * bf16s >= 3 * streams(kernel, parallel);
        let could_gain = (graph.fp < FpMode::Fast && floats > 0) || (graph.fp == FpMode::Exact && outweighs_the_test);
        if parallel.order.is_some() || may_vary || !could_gain {
            return None;
        }
        REACHES.iter().filter_map(|&reach| Moderated::at(graph, kernel, parallel, reach)).min_by_key(|moderated| {
            let left = Arithmetic::of(&moderated.kernel, &moderated.parallel);
            (left.floats, left.bf16s)
        })
    }

    fn at(graph: &mut GraphBuilder, kernel: &Kernel, parallel: &ParallelLoop, reach: i32) -> Option<Moderated> {
        let mut rewriter = Rewriter::new(graph, kernel, reach);
        let store = |store: &Store| Store { at: store.at.clone(), value: rewriter.rewrite(store.value) };
        let rewritten = ParallelLoop { stores: parallel.stores.iter().map(store).collect(), ..parallel.clone() };
        let Rewriter { kernel, relies_on, never_minus_zero, .. } = rewriter;
        let used: Vec<&BTreeSet<ExprId>> =
            kernel.listing(rewritten.values()).iter().filter_map(|id| relies_on.get(id)).collect();
        if used.is_empty() {
            return None;
        }
        let inputs: BTreeSet<ExprId> = used.iter().copied().flatten().chain(&never_minus_zero).copied().collect();
        let screen = Screen::new(&kernel, parallel, &inputs, &never_minus_zero, reach)?;
        Some(Moderated { kernel, parallel: rewritten, screen })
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

/// The general sums and products of a loop.
#[derive(Default)]
struct Arithmetic {
    floats: usize,
    bf16s: usize,
    /// Whether it has `exp` or its kin, or a sum that may be reassociated. Their recipes depend on how their operands
    /// are spelled, so the two arms might differ in a last bit.
    may_vary: bool,
}

impl Arithmetic {
    fn of(kernel: &Kernel, parallel: &ParallelLoop) -> Arithmetic {
        let mut arithmetic = Arithmetic::default();
        for id in kernel.listing(parallel.values()) {
            let Expr::Apply(operation, _) = &kernel[id].expr else { continue };
            let op = operation.op.underlying();
            let count = match op.generic() {
                Some(Generic::FAdd | Generic::FSub | Generic::FMul) => 1,
                Some(Generic::FMulAdd) => 2,
                _ => 0,
            };
            arithmetic.floats += count * usize::from(kernel[id].ty == Type::F32);
            arithmetic.bf16s += count * usize::from(kernel[id].ty == Type::BF16);
            let is_sum = matches!(op.generic(), Some(Generic::FAdd | Generic::FSub | Generic::FMulAdd | Generic::Fma));
            arithmetic.may_vary |= op.is_approximated() || (is_sum && operation.flags.contains(Flags::REASSOC));
        }
        arithmetic
    }
}
