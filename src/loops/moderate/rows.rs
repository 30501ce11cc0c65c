//! The pass that tests a loop's inputs before the loop runs.

use super::screen::{Extremes, Limit, Screen};
use crate::graph::{Affine, Id};
use crate::ir::Type;
use crate::loops::kernel::{Axis, Dim, Expr, ExprId, Kernel, Linear, Location, ParallelLoop};
use crate::loops::tile::Tile;
use crate::loops::walk::{PlanBuilder, Tiling};
use rustc_hash::FxHashSet;

/// Rows shorter than this take longer to test than the test saves.
const MIN_ROW: i64 = 8;

/// The elements that some loads read, and no others: a row of neighbours at each point of `dims`.
#[derive(Clone, PartialEq, Eq)]
pub struct Rows {
    at: Location,
    ty: Type,
    length: Affine,
    dims: Vec<Dim>,
    limits: Vec<Limit>,
}

impl Rows {
    fn size(&self) -> i64 {
        (self.ty.bits() / 8).into()
    }

    /// Lengthens the row by each dimension that steps along it without leaving a gap. No axis stands twice among them,
    /// since `nest` refuses a fold that shares one with a loop around it.
    fn absorb_dims(&mut self) {
        for dim in &self.dims {
            if self.at.offset.constant_stride(dim.axis).is_some_and(|stride| stride < 0) {
                self.at.offset = self.at.offset.turned_round(dim);
            }
        }
        while let Some((position, step)) = (0..).zip(&self.dims).find_map(|(at, dim)| Some((at, self.step_of(dim)?))) {
            let dim = self.dims.remove(position);
            self.length = self.length.plus(&step.times(&dim.extent.shifted(-1)));
            self.at.offset = self.at.offset.without_axis(dim.axis);
        }
    }

    fn step_of(&self, dim: &Dim) -> Option<Affine> {
        let stride = self.at.offset.stride(dim.axis);
        if stride == self.length.scaled(self.size()) {
            return Some(self.length.clone());
        }
        self.elements_within(stride.as_constant()?).map(Affine::constant)
    }

    /// So many bytes as elements, if another row that starts there would leave no gap.
    fn elements_within(&self, bytes: i64) -> Option<i64> {
        let elements = bytes / self.size();
        (bytes % self.size() == 0 && (0..=self.length.as_constant().unwrap_or(1)).contains(&elements))
            .then_some(elements)
    }

    /// Takes in rows that start within these, or right after them.
    fn absorb(&mut self, other: &Rows) -> Option<()> {
        let shape = |rows: &Rows| {
            (rows.at.base, rows.at.offset.without_constant(), rows.ty, rows.dims.clone(), rows.limits.clone())
        };
        (shape(self) == shape(other)).then_some(())?;
        let start = self.elements_within(other.at.offset.fixed.constant.checked_sub(self.at.offset.fixed.constant)?)?;
        let excess = other.length.shifted(start).minus(&self.length).as_constant()?;
        self.length = self.length.shifted(excess.max(0));
        Some(())
    }
}

/// Merges rows that touch, so that the taps of a filter or the fields of a record are tested once.
fn merged(mut all: Vec<Rows>) -> Vec<Rows> {
    loop {
        all.iter_mut().for_each(Rows::absorb_dims);
        all.sort_by_key(|rows| rows.at.offset.fixed.constant);
        let mut fewer: Vec<Rows> = Vec::new();
        for rows in &all {
            if !fewer.iter_mut().any(|earlier| earlier.absorb(rows).is_some()) {
                fewer.push(rows.clone());
            }
        }
        if fewer.len() == all.len() {
            return fewer;
        }
        all = fewer;
    }
}

impl Rows {
    /// Those of all the loads that are tested. `None` if some are too scattered to be worth it.
    pub fn all(kernel: &Kernel, parallel: &ParallelLoop, screen: &Screen) -> Option<Vec<Rows>> {
        let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
        // Folds that share an axis need not share its extent, so each load is met with the dimensions around it.
        let mut pending: Vec<(ExprId, Vec<Dim>)> =
            parallel.values().map(|root| (root, parallel.dims.clone())).collect();
        while let Some((id, mut dims)) = pending.pop() {
            match &kernel[id].expr {
                _ if !seen.insert((id, dims.clone())) => {}
                Expr::Load { at, .. } if screen.inputs.contains(&id) => {
                    dims.retain(|dim| at.offset.moves_along(dim.axis));
                    let (length, limits) = (Affine::constant(1), screen.limits_of(id));
                    rows.push(Rows { at: at.clone(), ty: kernel[id].ty, length, dims, limits });
                }
                Expr::Fold(fold) => {
                    pending.extend([(fold.init, dims.clone()), (fold.step, [&dims[..], &fold.dims].concat())]);
                }
                other => pending.extend(other.operands().into_iter().map(|operand| (operand, dims.clone()))),
            }
        }
        let rows = merged(rows);
        let is_testable = |rows: &Rows| {
            rows.length
                .as_constant()
                .is_none_or(|length| u32::try_from(length).is_ok() && (length >= MIN_ROW || rows.dims.is_empty()))
        };
        rows.iter().all(is_testable).then_some(rows)
    }
}

impl PlanBuilder<'_, '_> {
    /// Whether all the rows pass. Those that are as long as the loop's own `row` may count on its least number of
    /// trips, of so many lanes.
    pub fn screen_rows(&mut self, all: &[Rows], (row, lanes, least_trips): (&Affine, u32, u32)) -> Option<Id> {
        let extremes = Extremes::new(all.iter().map(|rows| (rows.ty, &rows.limits[..])));
        let mut state = extremes.start(self.graph);
        let mut pending: Vec<&Rows> = all.iter().collect();
        while let Some(&first) = pending.first() {
            let is_alike =
                |rows: &mut &Rows| (rows.ty, &rows.length, &rows.dims) == (first.ty, &first.length, &first.dims);
            let alike: Vec<&Rows> = pending.extract_if(.., is_alike).collect();
            let least_trips = if first.length == *row { least_trips } else { 1 };
            state = self.screen_alike(&alike, &extremes, state, (lanes, least_trips))?;
        }
        extremes.are_within(self.graph, &state)
    }

    /// One loop over rows of one shape.
    fn screen_alike(
        &mut self,
        alike: &[&Rows],
        extremes: &Extremes,
        state: Vec<Id>,
        (most_lanes, least_trips): (u32, u32),
    ) -> Option<Vec<Id>> {
        let Rows { ty, length, dims, .. } = alike[0];
        let axis: Axis = (0..).find(|&axis| dims.iter().all(|dim| dim.axis != axis))?;
        let dims = [&dims[..], &[Dim { axis, extent: length.clone() }]].concat();
        // A run-time row of floats need only be a whole number of the loop's own tiles.
        let lanes = Extremes::lanes(self.graph).min(most_lanes.max(self.graph.model.vector_bits / ty.bits()));
        let sizes = [(axis, if length.as_constant().is_some() { Extremes::lanes(self.graph) } else { lanes })];
        let tiling = Tiling { sizes: &sizes, is_exact: true, least_trips, ..Tiling::SCALAR };
        self.walk(&dims, tiling, state, &|this, tile: &Tile, mut state| {
            for rows in alike {
                let offset: Linear = rows.at.offset.clone().with_stride(axis, Affine::constant(rows.size()));
                let values = this.load(&Location { base: rows.at.base, offset }, *ty, tile)?;
                extremes.take_in(this.graph, &mut state, &[values], &rows.limits);
            }
            Some(state)
        })
    }
}
