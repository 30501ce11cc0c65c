//! The value of an expression at every point of a tile, one point to a lane.

use super::kernel::{Axis, Expr, ExprId, Linear};
use super::walk::PlanBuilder;
use crate::graph::{Affine, Id, Operation};
use crate::ir::{Constant, Lane, Type, low_bits};
use crate::ops::Generic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// `size` points along an axis, `step` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digit {
    pub axis: Axis,
    pub size: u32,
    pub step: u32,
}

/// The points that a lane number stands for when it is read in mixed radix, most significant digit first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tile(pub Vec<Digit>);

impl Tile {
    pub fn with(&self, digit: Digit) -> Tile {
        Tile(self.0.iter().copied().chain([digit]).filter(|digit| digit.size > 1).collect())
    }

    /// 0 for a single point, which is computed in scalars.
    pub fn lanes(&self) -> u32 {
        if self.0.is_empty() { 0 } else { self.0.iter().map(|digit| digit.size).product() }
    }

    pub fn axes(&self) -> u64 {
        self.0.iter().fold(0, |axes, digit| axes | 1 << digit.axis)
    }

    pub fn size_on(&self, axis: Axis) -> u32 {
        self.0.iter().filter(|digit| digit.axis == axis).map(|digit| digit.size).product()
    }

    /// For each lane, the sum of what `weight` makes of each digit times that digit's value.
    pub fn spread<T: Clone>(&self, zero: T, weight: impl Fn(&T, Digit, u32) -> T) -> Vec<T> {
        let expand = |sums: Vec<T>, &digit: &Digit| {
            sums.iter()
                .flat_map(|sum| (0..digit.size).map(|value| weight(sum, digit, value * digit.step)).collect::<Vec<_>>())
                .collect()
        };
        self.0.iter().fold(vec![zero], expand)
    }

    /// How far each lane is from the tile's first point.
    pub fn offsets(&self, linear: &Linear) -> Vec<Affine> {
        self.spread(Affine::default(), |sum, digit, distance| match linear.constant_stride(digit.axis) {
            Some(stride) => sum.shifted(stride.wrapping_mul(distance.into())),
            None => sum.plus(&linear.stride(digit.axis).scaled(distance.into())),
        })
    }
}

/// The lanes in which a tile of so many points is computed. Its registers must stay as many.
fn whole_lanes(lanes: u32) -> u32 {
    let whole = lanes.next_power_of_two();
    if (9..=64).contains(&lanes) && 4 * lanes > 3 * whole { whole } else { lanes }
}

/// The classes of expressions that are built already, at one position and on one tile.
pub type Known = FxHashMap<ExprId, Id>;

impl PlanBuilder<'_, '_> {
    /// `known` must give each accumulator that the expression reads.
    pub fn value(&mut self, root: ExprId, tile: &Tile, known: &mut Known) -> Option<Id> {
        let kernel = self.kernel;
        // Folds go first. Whatever was loaded before a fold's loop would hold its registers all the way through.
        let mut pending = vec![root];
        pending.extend(kernel.outermost_folds(root).into_iter().rev());
        while let Some(&id) = pending.last() {
            let operands = if let Expr::Apply(_, operands) = &kernel[id].expr { &operands[..] } else { &[] };
            match operands.iter().find(|operand| !known.contains_key(operand)) {
                _ if known.contains_key(&id) => drop(pending.pop()),
                Some(&operand) => pending.push(operand),
                None => {
                    let class = self.compute(id, tile, known)?;
                    known.insert(id, class);
                }
            }
        }
        Some(self.in_lanes(tile.lanes(), known[&root]))
    }

    pub fn in_lanes(&mut self, lanes: u32, class: Id) -> Id {
        if self.graph.ty(class).is_vector() { class } else { self.graph.splat(lanes, class) }
    }

    /// What is the same in every lane stays a scalar.
    fn compute(&mut self, id: ExprId, tile: &Tile, known: &mut Known) -> Option<Id> {
        let (term, point) = (&self.kernel[id], Tile::default());
        let tile = if term.axes & tile.axes() == 0 && term.accumulators == 0 { &point } else { tile };
        match &term.expr {
            Expr::Invariant(class) => Some(*class),
            Expr::Index(linear) => self.index(linear, term.ty, tile),
            Expr::Load { at, .. } => self.load(at, term.ty, tile),
            Expr::Fold(fold) if *tile == point => self.fold(fold, tile, &Known::default()),
            Expr::Fold(fold) => self.fold(fold, tile, known),
            Expr::Gather(gather) => self.gather(gather, term.ty, tile, known),
            Expr::Accumulator(_) | Expr::Scan(_) => None,
            Expr::Apply(operation, operands) => {
                let mut classes: SmallVec<[Id; 4]> = operands.iter().map(|operand| known[operand]).collect();
                let lanes = classes.iter().map(|&class| self.graph.ty(class).lanes).max()?;
                for (index, class) in classes.iter_mut().enumerate() {
                    if !operation.op.is_scalar_operand(index) || operation.op.is(Generic::Select) {
                        *class = self.in_lanes(whole_lanes(lanes), *class);
                    }
                }
                Some(self.apply_in_whole_vectors(*operation, term.ty.with_lanes(lanes), classes))
            }
        }
    }

    /// A tile of 31 points computes in 32 lanes. Rules would otherwise pad and trim around each step of each recipe.
    fn apply_in_whole_vectors(&mut self, operation: Operation, ty: Type, mut operands: SmallVec<[Id; 4]>) -> Id {
        let lanes = whole_lanes(ty.lanes);
        if lanes == ty.lanes {
            return self.graph.apply(operation, ty, &operands, None);
        }
        for operand in &mut operands {
            let short = self.graph.ty(*operand);
            if short.lanes == ty.lanes {
                let known = self.padded.get(operand).copied();
                *operand = known.unwrap_or_else(|| self.graph.window(short.with_lanes(lanes), *operand, 0));
            }
        }
        let whole = self.graph.apply(operation, ty.with_lanes(lanes), &operands, None);
        let trimmed = self.graph.window(ty, whole, 0);
        self.padded.insert(trimmed, whole);
        trimmed
    }

    /// The value of a linear function at the current position.
    pub fn here(&self, linear: &Linear) -> Affine {
        linear
            .strides
            .iter()
            .fold(linear.fixed.clone(), |sum, (&axis, stride)| sum.plus(&stride.times(&self.position_of(axis))))
    }

    pub fn counting(&mut self, ty: Type, values: impl Iterator<Item = i64>) -> Id {
        self.graph
            .literal(Constant::from_lanes(ty, values.map(|value| Lane::Bits(low_bits(value as u64, ty.lane_bits())))))
    }

    fn index(&mut self, linear: &Linear, ty: Type, tile: &Tile) -> Option<Id> {
        let here = self.here(linear);
        if tile.lanes() == 0 {
            return Some(self.graph.evaluate(ty, &here));
        }
        let offsets: Vec<i64> = tile.offsets(linear).iter().map(Affine::as_constant).collect::<Option<_>>()?;
        // The tiles of one trip then share their broadcast.
        let span = offsets[1].wrapping_mul(tile.lanes().into());
        let tiles_on = if here.terms.is_empty() {
            0
        } else {
            here.constant - here.constant.checked_rem(span).unwrap_or(here.constant)
        };
        let first = self.graph.evaluate(ty, &here.shifted(tiles_on.wrapping_neg()));
        let operands =
            [self.graph.splat(tile.lanes(), first), self.counting(ty.with_lanes(tile.lanes()), offsets.into_iter())];
        let numbers = self.graph.op(Generic::Add, &operands);
        Some(self.graph.op_with(Generic::Add, numbers, tiles_on))
    }
}
