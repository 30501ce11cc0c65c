//! Undoes what an optimizer does to save loads, since values in registers hide the shape of a nest.
//!
//! It hoists the taps of a filter out of their loop, and hands what one trip has loaded to the next.
//!
//! A load that is put back reads [`State::Entry`] only if import has seen no store that may change it since. A load
//! that is moved to another trip has no place in the input's order, so it reads [`State::Unknown`]. Either reads only
//! bytes that the input loads too. Moving an index is exact, because a dimension holds at its width.

use super::lanes::for_any_lane;
use super::{Lifter, of_lane};
use crate::graph::{Id, Kind};
use crate::loops::kernel::{Dim, Expr, ExprId, Linear, Location, State};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Fewer values than this from one buffer are not taken for the terms of an unrolled loop.
const MIN_TAPS: usize = 8;
/// A value that is handed on is a load and a few operations on it.
const MAX_DEPTH: u32 = 4;

impl Lifter<'_, '_> {
    /// A value from before the nest, in terms of loads that would still give the same.
    fn reloaded(&mut self, class: Id, depth: u32) -> Option<ExprId> {
        let node = Some(self.graph.node(class).clone()).filter(|node| node.ty.is_numeric() && !node.ty.is_vector())?;
        match node.kind {
            Kind::Load(access) if self.unchanged.contains(&class) => {
                let at = of_lane(&self.location(node.children[0]).ok()?, node.ty, 0).ok()?;
                self.note_alignment(at.base, access, false);
                Some(self.kernel.add(Expr::Load { at, state: State::Entry }, node.ty))
            }
            Kind::Apply(operation) if node.place.is_none() && operation.op.is_lanewise() => {
                let depth = depth.checked_sub(1)?;
                let loads: SmallVec<[_; 3]> = node.children.iter().map(|&child| self.reloaded(child, depth)).collect();
                loads.iter().flatten().next()?;
                let or_invariant = |(load, &child): (Option<ExprId>, &Id)| {
                    load.unwrap_or_else(|| self.kernel.add(Expr::Invariant(child), self.graph.ty(child)))
                };
                let operands = loads.into_iter().zip(&node.children).map(or_invariant).collect();
                Some(self.kernel.add(Expr::Apply(for_any_lane(operation), operands), node.ty))
            }
            _ => None,
        }
    }

    pub(super) fn reload_taps(&mut self) {
        let listing = self.kernel.listing(self.scopes[0].cells.iter().map(|cell| cell.value));
        let mut taps: FxHashMap<Id, Vec<(ExprId, ExprId)>> = FxHashMap::default();
        for id in listing {
            if let Expr::Invariant(class) = self.kernel[id].expr
                && let Some(tap) = self.reloaded(class, 1)
                && let Some((at, _)) = self.kernel.loads([tap]).next()
            {
                taps.entry(at.base).or_default().push((id, tap));
            }
        }
        let cells = &mut self.scopes[0].cells;
        let is_apart = |base: Id| cells.iter().all(|cell| self.graph.aliasing().are_apart(base, cell.at.base));
        taps.retain(|&base, taps| taps.len() >= MIN_TAPS && is_apart(base));
        let taps: FxHashMap<ExprId, ExprId> = taps.into_values().flatten().collect();
        self.kernel.substitute(cells.iter_mut().map(|cell| &mut cell.value), &taps);
    }

    /// For a variable that starts as `init` and then holds the last trip's `step`: its value in terms of this trip,
    /// if `init` is what a trip before the first would have given.
    pub(super) fn handed_on(&mut self, dim: &Dim, init: ExprId, step: ExprId) -> Option<ExprId> {
        let moves = |(at, _): (&Location, i64)| at.offset.moves_along(dim.axis);
        if !self.is_plain(step) || !self.kernel.loads([step]).all(moves) {
            return None;
        }
        let earlier =
            self.moved(step, |linear| Linear { fixed: linear.fixed.minus(&linear.stride(dim.axis)), ..linear.clone() });
        let first = self.kernel.map_linears(earlier, |linear| linear.without_axis(dim.axis));
        let init = match self.kernel[init].expr {
            Expr::Invariant(class) if dim.axis == 0 => self.reloaded(class, MAX_DEPTH)?,
            _ => init,
        };
        (first == self.moved(init, Linear::clone)).then_some(earlier)
    }

    /// What an expression is on the last trip, if it needs nothing from the trips before.
    pub(super) fn on_last_trip(&mut self, dim: &Dim, value: ExprId) -> Option<ExprId> {
        let at_end = |linear: &Linear| {
            let fixed = linear.fixed.plus(&linear.stride(dim.axis).times(&dim.extent.shifted(-1)));
            Linear { fixed, ..linear.without_axis(dim.axis) }
        };
        self.is_plain(value).then(|| self.moved(value, at_end))
    }

    fn is_plain(&self, value: ExprId) -> bool {
        self.kernel[value].accumulators == 0
            && !self.kernel.has_fold(value)
            && self.kernel.scans([value]).is_empty()
            && self.speculated.is_empty()
    }

    fn moved(&mut self, value: ExprId, map: impl Fn(&Linear) -> Linear) -> ExprId {
        self.kernel.rewrite(value, |_, _, mut expr| {
            if let Some(linear) = expr.linear_mut() {
                *linear = map(linear);
            }
            if let Expr::Load { state, .. } = &mut expr {
                *state = State::Unknown;
            }
            expr
        })
    }
}
