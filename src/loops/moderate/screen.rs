//! The pass over a loop's inputs that tests whether they are all moderate.

use crate::graph::{Affine, Id};
use crate::ir::Type;
use crate::loops::kernel::{Axis, Dim, Expr, ExprId, Kernel, Linear, Location, ParallelLoop};
use crate::loops::tile::Tile;
use crate::loops::walk::{PlanBuilder, Tiling};
use crate::ops::{Generic, ICmp, format_of};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Rows shorter than this take longer to test than the test saves.
const MIN_ROW: i64 = 8;

/// The elements that some loads read, and no others: a row of neighbours at each point of `dims`.
#[derive(Clone, PartialEq, Eq)]
struct Rows {
    at: Location,
    ty: Type,
    length: Affine,
    dims: Vec<Dim>,
    refuses_minus_zero: bool,
}

pub struct Screen {
    /// An input passes if it is a zero, or has a magnitude from `2^-reach` to `2^reach`.
    pub reach: i32,
    rows: Vec<Rows>,
    /// Each with whether -0 fails.
    invariants: Vec<(Id, bool)>,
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
            (rows.at.base, rows.at.offset.without_constant(), rows.ty, rows.dims.clone(), rows.refuses_minus_zero)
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

impl Screen {
    /// `None` if some input is too scattered to be worth testing.
    pub fn new(
        kernel: &Kernel,
        parallel: &ParallelLoop,
        inputs: &BTreeSet<ExprId>,
        never_minus_zero: &BTreeSet<ExprId>,
        reach: i32,
    ) -> Option<Screen> {
        let (mut rows, mut invariants, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        // Folds that share an axis need not share its extent, so each load is met with the dimensions around it.
        let mut pending: Vec<(ExprId, Vec<Dim>)> =
            parallel.values().map(|root| (root, parallel.dims.clone())).collect();
        while let Some((id, mut dims)) = pending.pop() {
            match &kernel[id].expr {
                _ if !seen.insert((id, dims.clone())) => {}
                Expr::Load { at, .. } if inputs.contains(&id) => {
                    dims.retain(|dim| at.offset.moves_along(dim.axis));
                    let (length, refuses_minus_zero) = (Affine::constant(1), never_minus_zero.contains(&id));
                    rows.push(Rows { at: at.clone(), ty: kernel[id].ty, length, dims, refuses_minus_zero });
                }
                Expr::Fold(fold) => {
                    pending.extend([(fold.init, dims.clone()), (fold.step, [&dims[..], &fold.dims].concat())]);
                }
                other => pending.extend(other.operands().into_iter().map(|operand| (operand, dims.clone()))),
            }
        }
        for id in inputs {
            if let Expr::Invariant(class) = kernel[*id].expr {
                invariants.push((class, never_minus_zero.contains(id)));
            }
        }
        let rows = merged(rows);
        let is_testable = |rows: &Rows| match rows.length.as_constant() {
            Some(length) => u32::try_from(length).is_ok() && (length >= MIN_ROW || rows.dims.is_empty()),
            // Any other length is seldom a whole number of tiles.
            None => rows.length.constant == 0,
        };
        rows.iter().all(is_testable).then_some(Screen { reach, rows, invariants })
    }
}

impl PlanBuilder<'_, '_> {
    /// Whether every input passes. Rows that are as long as the loop's own `row` may count on its least number of
    /// trips.
    ///
    /// Doubling a float's bits drops its sign. The greatest of those bounds the magnitudes from above. The greatest of
    /// their negations bounds them from below, and a zero counts for neither.
    pub fn screen(&mut self, screen: &Screen, (row, least_trips): (&Affine, u32)) -> Option<Id> {
        let mut passes = self.graph.int(Type::I1, 1);
        for &(class, refuses_minus_zero) in &screen.invariants {
            let ty = self.graph.ty(class);
            let keys = self.keys(class, refuses_minus_zero);
            let is_moderate = self.are_within(keys, ty, screen.reach)?;
            passes = self.graph.op(Generic::And, &[passes, is_moderate]);
        }
        for ty in [Type::BF16, Type::F32] {
            let mut pending: Vec<&Rows> = screen.rows.iter().filter(|rows| rows.ty == ty).collect();
            if pending.is_empty() {
                continue;
            }
            let lanes = self.graph.model.vector_bits / ty.bits();
            let mut greatest = vec![self.graph.int(Type::int(ty.bits()).with_lanes(lanes), 0); 2];
            while let Some(&first) = pending.first() {
                let alike: Vec<&Rows> =
                    pending.extract_if(.., |rows| (&rows.length, &rows.dims) == (&first.length, &first.dims)).collect();
                greatest = self.screen_rows(&alike, greatest, if first.length == *row { least_trips } else { 1 })?;
            }
            let are_moderate = self.are_within([greatest[0], greatest[1]], ty, screen.reach)?;
            passes = self.graph.op(Generic::And, &[passes, are_moderate]);
        }
        Some(passes)
    }

    /// One loop over rows of one shape.
    fn screen_rows(&mut self, alike: &[&Rows], greatest: Vec<Id>, least_trips: u32) -> Option<Vec<Id>> {
        let Rows { ty, length, dims, .. } = alike[0];
        let axis: Axis = (0..).find(|&axis| dims.iter().all(|dim| dim.axis != axis))?;
        let dims = [&dims[..], &[Dim { axis, extent: length.clone() }]].concat();
        let keys_type = self.graph.ty(greatest[0]);
        let tiling = Tiling { sizes: &[(axis, keys_type.lanes)], is_exact: true, least_trips, ..Tiling::SCALAR };
        self.walk(&dims, tiling, greatest, &|this, tile: &Tile, mut greatest| {
            for rows in alike {
                let offset: Linear = rows.at.offset.clone().with_stride(axis, Affine::constant(rows.size()));
                let mut values = this.load(&Location { base: rows.at.base, offset }, *ty, tile)?;
                if tile.lanes() < keys_type.lanes {
                    let zeros = this.graph.int(keys_type, 0);
                    values = this.graph.concat(ty.with_lanes(keys_type.lanes), &[values, zeros]);
                }
                for (so_far, key) in greatest.iter_mut().zip(this.keys(values, rows.refuses_minus_zero)) {
                    *so_far = this.graph.op(Generic::UMax, &[*so_far, key]);
                }
            }
            Some(greatest)
        })
    }

    /// The doubled bits, and their negation.
    fn keys(&mut self, values: Id, refuses_minus_zero: bool) -> [Id; 2] {
        let ty = self.graph.ty(values);
        let integer = Type::int(ty.lane_bits()).with_lanes(ty.lanes);
        let bits = self.graph.reinterpreted(integer, values);
        // The input may load poison that it never uses. That must neither be branched on nor hide another value.
        let bits = self.graph.op(Generic::Freeze, &[bits]);
        let (zero, mut doubled) = (self.graph.int(integer, 0), self.graph.op(Generic::Add, &[bits, bits]));
        if refuses_minus_zero {
            let is_minus_zero = self.graph.op_with(ICmp::Eq, bits, 1 << (ty.lane_bits() - 1));
            let tiny = self.graph.int(integer, 1);
            doubled = self.graph.op(Generic::Select, &[is_minus_zero, tiny, doubled]);
        }
        [doubled, self.graph.op(Generic::Sub, &[zero, doubled])]
    }

    fn are_within(&mut self, [doubled, negated]: [Id; 2], ty: Type, reach: i32) -> Option<Id> {
        let fraction_bits = format_of(ty)?.fraction_bits();
        let key = |exponent: i32| i64::from(f32::MAX_EXP - 1 + exponent) << (fraction_bits + 1);
        let is_huge = self.graph.op_with(ICmp::Ugt, doubled, key(reach));
        let is_tiny = self.graph.op_with(ICmp::Ugt, negated, -key(-reach));
        let fails = self.graph.op(Generic::Or, &[is_huge, is_tiny]);
        let mask = self.graph.reinterpreted(Type::int(self.graph.ty(fails).lane_count()), fails);
        Some(self.graph.op_with(ICmp::Eq, mask, 0))
    }
}
