//! Testing a loop's inputs while it runs, which loads each only once. If they fail, the general loop runs after it.
//!
//! **Why it is sound.** On data that fails, the short loop stores poison, and the general one then stores to all the same
//! places. That reads what the first loop read, since no base is both loaded from and stored to, and the guard tests that the buffers are apart. The poison does no
//! other harm, since the loop has no address, divisor or bound that depends on data.
//!
//! Two inputs that are only added to each other need one test. If the larger is at least `2^(1 - reach)`, either both
//! pass their own tests or the sum is above `2^-reach`. If it is a zero, so is the other.

use super::screen::{Extremes, Limit, OR_EXPONENT, Screen};
use crate::graph::Id;
use crate::loops::kernel::{Expr, ExprId, Kernel, ParallelLoop};
use crate::loops::tile::{Known, Tile};
use crate::loops::walk::{PlanBuilder, Tiling};
use crate::ops::{Generic, Op};
use std::collections::BTreeSet;

/// One load, or the larger of two, and its test.
pub struct Watch {
    loads: Vec<ExprId>,
    limits: Vec<Limit>,
}

impl Watch {
    /// `None` if the loop cannot be run on trial.
    pub fn all(kernel: &Kernel, parallel: &ParallelLoop, screen: &Screen) -> Option<Vec<Watch>> {
        let listing = kernel.listing(parallel.values());
        let is_repeatable = |&id: &ExprId| match &kernel[id].expr {
            Expr::Invariant(_) | Expr::Index(_) => true,
            Expr::Load { at, .. } => parallel.stores.iter().all(|store| store.at.base != at.base),
            Expr::Apply(operation, _) => !operation.op.may_trap(),
            _ => false,
        };
        if !listing.iter().all(is_repeatable) {
            return None;
        }
        let mut loads: BTreeSet<ExprId> = screen.inputs.clone();
        loads.retain(|&input| matches!(kernel[input].expr, Expr::Load { .. }));
        let mut watches = Vec::new();
        let least = 1 - screen.reach;
        for terms in listing.iter().filter_map(|&id| sole_terms(kernel, &listing, id)) {
            let refuses_minus_zero = terms.iter().any(|term| screen.never_minus_zero.contains(term));
            let has_one_test = !screen.is_capped && (least == OR_EXPONENT || !refuses_minus_zero);
            if has_one_test && terms.iter().all(|term| loads.contains(term)) {
                loads.retain(|load| !terms.contains(load));
                watches.push(Watch { loads: terms.into(), limits: screen.limits(least, refuses_minus_zero) });
            }
        }
        watches.extend(loads.into_iter().map(|load| Watch { loads: vec![load], limits: screen.limits_of(load) }));
        Some(watches)
    }
}

/// The terms of a `normal.fadd`, without any negation, if no other float is computed from them.
fn sole_terms(kernel: &Kernel, listing: &[ExprId], sum: ExprId) -> Option<[ExprId; 2]> {
    let Expr::Apply(operation, operands) = &kernel[sum].expr else { return None };
    if operation.op != Op::known("normal.fadd") {
        return None;
    }
    let is_used_only_by = |value: ExprId, user: ExprId| {
        let is_other_user = |&id: &ExprId| id != user && kernel[id].expr.operands().contains(&value);
        listing.iter().copied().filter(is_other_user).all(|other| !kernel[other].ty.is_float())
    };
    let term = |operand: ExprId| {
        let (term, user) = match kernel.operands_of(operand, Generic::FNeg) {
            Some(negated) => (negated[0], operand),
            None => (operand, sum),
        };
        (is_used_only_by(operand, sum) && is_used_only_by(term, user)).then_some(term)
    };
    Some([term(operands[0])?, term(operands[1])?])
}

impl PlanBuilder<'_, '_> {
    /// Runs the loop, and gives whether its loads all passed.
    pub fn walk_watching(&mut self, parallel: &ParallelLoop, tiling: Tiling, watches: &[Watch]) -> Option<Id> {
        let kernel = self.kernel;
        self.require_apart()?;
        let mut extremes = Extremes::new(watches.iter().map(|watch| (kernel[watch.loads[0]].ty, &watch.limits[..])));
        extremes.may_multiply = true;
        let state = extremes.start(self.graph);
        let state = self.walk(&parallel.dims, tiling, state, &|this, tile: &Tile, mut state| {
            let mut known = Known::default();
            for Watch { loads, limits } in watches {
                let values: Vec<Id> =
                    loads.iter().map(|&load| this.value(load, tile, &mut known)).collect::<Option<_>>()?;
                extremes.take_in(this.graph, &mut state, &values, limits);
            }
            this.store(&parallel.stores, tile, known).map(|()| state)
        })?;
        extremes.are_within(self.graph, &state)
    }
}
