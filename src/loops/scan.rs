//! Scans: running values that go from tile to tile, and that stores read at each point.
//!
//! Where the lanes lie across the scan's dimension, each lane has a running value of its own, and any step will do.
//! Where they lie along it, the step must be one of two kinds:
//!
//! ```text
//! delay   last = x[i]          the steps of the tile, moved up by a lane, with the last tile's last in front
//! prefix  sum = sum + x[i]     x + (x moved up by 1), then by 2, 4, ..., plus the last tile's total
//! ```

use super::fold::{Reduction, identity, is_associative};
use super::kernel::{Axis, Dim, Expr, ExprId, Fold, Kernel, ParallelLoop};
use super::tile::{Known, Tile};
use super::walk::{PlanBuilder, Tiling};
use crate::graph::{Graph, Id, Slice};
use crate::ops::Generic;

/// A scan that has a form with the lanes along it.
pub enum Recurrence {
    Delay,
    Prefix(Reduction),
}

impl Recurrence {
    pub fn of(graph: &Graph, kernel: &Kernel, scan: &Fold) -> Option<Recurrence> {
        if kernel[scan.step].accumulators == 0 {
            return Some(Recurrence::Delay);
        }
        // The product of a tile's own terms may overflow where the running one does not, as after a zero.
        Reduction::of(kernel, scan)
            .filter(|reduction| is_associative(graph, reduction.operation) && !reduction.operation.op.is(Generic::FMul))
            .map(Recurrence::Prefix)
    }
}

impl PlanBuilder<'_, '_> {
    /// Covers a loop with the dimension of its scans innermost, so that their values go round only that.
    pub fn walk_with_scans(&mut self, parallel: &ParallelLoop, tiling: Tiling) -> Option<()> {
        let axis = parallel.order?.axis;
        let scans = self.kernel.scans(parallel.values());
        let (inner, outer): (Vec<Dim>, Vec<Dim>) = parallel.dims.iter().cloned().partition(|dim| dim.axis == axis);
        let one_tile = |this: &mut Self, tile: &Tile, state: Vec<Id>| {
            let mut known = Known::default();
            let nexts =
                scans.iter().zip(state).map(|(&(id, scan), carry)| this.scan(id, scan, axis, carry, tile, &mut known));
            let nexts: Vec<Id> = nexts.collect::<Option<_>>()?;
            this.store(&parallel.stores, tile, known).map(|()| nexts)
        };
        let one_run = |this: &mut Self, across: &Tile, state: Vec<Id>| {
            let inits = scans.iter().map(|(_, scan)| this.value(scan.init, across, &mut Known::default()));
            let inits = inits.collect::<Option<_>>()?;
            this.walk_from(&inner, tiling, across, inits, &one_tile).map(|_| state)
        };
        self.walk(&outer, tiling, Vec::new(), &one_run).map(drop)
    }

    /// Makes the scan known on a tile, and returns what goes on to the next.
    fn scan(&mut self, id: ExprId, scan: &Fold, axis: Axis, carry: Id, tile: &Tile, known: &mut Known) -> Option<Id> {
        let (ty, lanes) = (self.kernel[id].ty, tile.lanes());
        if tile.size_on(axis) == 1 {
            known.insert(id, carry);
            known.extend(self.kernel.find(Expr::Accumulator(scan.level), ty).map(|accumulator| (accumulator, carry)));
            return self.value(scan.step, tile, known);
        }
        let after = match Recurrence::of(self.graph, self.kernel, scan)? {
            Recurrence::Delay => self.value(scan.step, tile, known)?,
            Recurrence::Prefix(Reduction { operation, term }) => {
                let vector = ty.with_lanes(lanes);
                let neutral = identity(self.graph, operation, vector)?;
                let mut sums = self.value(term, tile, known)?;
                for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < lanes) {
                    let earlier = self.moved_up(sums, neutral, distance);
                    sums = self.graph.apply(operation, vector, &[sums, earlier], None);
                }
                let start = self.graph.splat(lanes, carry);
                let after = self.graph.apply(operation, vector, &[start, sums], None);
                // What is stored is most often the value after the step.
                let steps = [[id, term], [term, id]]
                    .map(|operands| self.kernel.find(Expr::Apply(operation, operands[..].into()), ty));
                known.extend(steps.into_iter().flatten().map(|step| (step, after)));
                after
            }
        };
        let start = self.graph.splat(lanes, carry);
        known.insert(id, self.moved_up(after, start, 1));
        Some(self.graph.window(ty, after, (lanes - 1) * ty.bits()))
    }

    /// Lane `i + distance` takes lane `i`, and the first lanes take the last ones of `filler`.
    pub fn moved_up(&mut self, vector: Id, filler: Id, distance: u32) -> Id {
        let ty = self.graph.ty(vector);
        let (moved, kept) = (distance * ty.lane_bits(), ty.bits() - distance * ty.lane_bits());
        self.graph.lanes(ty, &[Slice::of(filler, kept, moved), Slice::of(vector, 0, kept)].into_iter().collect())
    }
}
