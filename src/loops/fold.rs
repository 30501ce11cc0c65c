//! Reductions: lanes run across the outer loop, along the reduction itself, or through its terms alone.

use super::contract::Contraction;
use super::kernel::{Axis, Dim, Expr, ExprId, Fold, Kernel};
use super::tile::{Digit, Known, Tile};
use super::walk::{PlanBuilder, Rest, Tiling};
use crate::graph::{Bits, Graph, Id, Operation, Slice};
use crate::graph::{GraphBuilder, reduce_lanes};
use crate::ir::{Flags, Type};
use crate::ops::{FCmp, Generic, ICmp};
use std::rc::Rc;

/// A fold of at most this many vector steps is written out, so that the loop around it can be pipelined.
const MAX_UNROLLED: u32 = 16;
/// A term of more expressions than this fills the slots without that.
const MAX_UNROLLED_TERM: usize = 12;

#[derive(Clone, Debug)]
pub enum Strategy {
    /// Each lane runs a whole fold, in order.
    Across,
    /// No fold, but a tile of two dimensions.
    Transposed,
    /// `lanes` terms at a time go into each of `copies` accumulators, whose lanes are combined at the end.
    Along {
        lanes: u32,
        copies: u32,
    },
    /// Terms are computed `lanes` at a time, and then added one by one. If it `unpacks`, a float sum stays taken apart
    /// for all the terms of a tile.
    Ordered {
        lanes: u32,
        unpacks: bool,
    },
    Contract(Rc<Contraction>),
}

/// A fold whose step is `accumulator <operation> term`.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub operation: Operation,
    pub term: ExprId,
}

impl Strategy {
    /// A matrix tile would not find registers for all that its loops leave unchanged.
    pub fn hoists_loads(&self) -> bool {
        !matches!(self, Strategy::Contract(contraction) if matches!(**contraction, Contraction::Matrix { .. }))
    }
}

pub fn is_associative(graph: &Graph, operation: Operation) -> bool {
    operation.op.generic().is_some_and(|generic| generic.is_associative(graph.freedoms(operation)))
}

/// The value that an operation leaves its other operand unchanged by.
pub fn identity(graph: &mut GraphBuilder, operation: Operation, ty: Type) -> Option<Id> {
    let bits = operation.op.generic()?.identity(ty)?;
    Some(graph.int(ty, bits as i64))
}

impl Reduction {
    pub fn of(kernel: &Kernel, fold: &Fold) -> Option<Reduction> {
        let Expr::Apply(operation, operands) = &kernel[fold.step].expr else { return None };
        let (&[a, b], true) = (&operands[..], operation.op.is_commutative()) else { return None };
        let mut orders = [(a, b), (b, a)].into_iter();
        let (_, term) = orders.find(|&(first, term)| {
            kernel[first].expr == Expr::Accumulator(fold.level) && kernel[term].accumulators == 0
        })?;
        Some(Reduction { operation: *operation, term })
    }

    /// An extreme of widened values is the widened extreme, which takes half the registers.
    pub fn narrowed(self, kernel: &Kernel) -> (ExprId, Option<Operation>) {
        let Expr::Apply(widening, operands) = &kernel[self.term].expr else { return (self.term, None) };
        let keeps_order = match (widening.op.generic(), self.operation.op.generic()) {
            (Some(Generic::FPExt), Some(combine)) => combine.is_extreme(),
            (Some(Generic::SExt), Some(Generic::SMax | Generic::SMin)) => true,
            (Some(Generic::ZExt), Some(Generic::UMax | Generic::UMin)) => true,
            _ => false,
        };
        if keeps_order { (operands[0], Some(*widening)) } else { (self.term, None) }
    }
}

/// Tile sizes that make `lanes` lanes of dimensions given innermost last: whole small ones, and then part of one.
/// That one comes first in the result.
pub fn fill(dims: &[&Dim], lanes: u32) -> Vec<(Axis, u32)> {
    let (mut sizes, mut taken) = (Vec::new(), 1_u32);
    for (index, dim) in dims.iter().enumerate().rev() {
        let wanted = (lanes >> taken.trailing_zeros()).max(1);
        let whole = dim.constant().filter(|&extent| index > 0 && taken * extent < lanes && extent <= lanes / 2);
        sizes.insert(0, (dim.axis, whole.unwrap_or(wanted)));
        match whole {
            Some(extent) => taken *= extent,
            None => break,
        }
    }
    sizes
}

impl<'b, 'a> PlanBuilder<'b, 'a> {
    pub fn fold(&mut self, fold: &Fold, tile: &Tile, outer: &Known) -> Option<Id> {
        let accumulators = outer.iter().filter(|(id, _)| matches!(self.kernel[**id].expr, Expr::Accumulator(_)));
        let accumulators: Known = accumulators.map(|(&id, &class)| (id, class)).collect();
        let init = self.value(fold.init, tile, &mut accumulators.clone())?;
        let reduction = Reduction::of(self.kernel, fold).filter(|_| self.partial.is_none());
        let may_regroup = |reduction: &Reduction| is_associative(self.graph, reduction.operation);
        match (self.strategy.clone(), reduction, reduction.filter(may_regroup)) {
            (Strategy::Along { lanes, copies }, _, Some(reduction)) => {
                self.along(fold, reduction, tile, init, lanes, copies)
            }
            (Strategy::Ordered { lanes, unpacks }, Some(reduction), _) if tile.lanes() == 0 => {
                self.ordered(fold, reduction, init, lanes, unpacks)
            }
            (Strategy::Contract(contraction), _, Some(reduction)) if contraction.fits(fold, tile) => {
                self.contract(&contraction, fold, reduction, tile, init)
            }
            _ => self.across(fold, tile, init, &accumulators),
        }
    }

    /// The type in which a running value goes round a loop. Sums of products live in accumulator registers.
    fn resting_type(&self, step: ExprId, ty: Type) -> Type {
        let Expr::Apply(operation, operands) = &self.kernel[step].expr else { return ty };
        let is_in_accumulator = match operation.op.generic() {
            Some(Generic::FAdd) => ty.lane_type() == Type::F32 && is_associative(self.graph, *operation),
            Some(Generic::Add) => {
                ty.lane_bits() == 32
                    && ty.lanes.is_multiple_of(self.graph.model.vectors.multiplier_lanes)
                    && operands.iter().any(|&operand| self.kernel.operands_of(operand, Generic::Mul).is_some())
            }
            _ => ["moderate.fmac", "moderate.fmac.alone", "moderate.sum.alone"].contains(&operation.op.name()),
        };
        if is_in_accumulator { self.accumulator_type(ty) } else { ty }
    }

    pub fn accumulator_type(&self, ty: Type) -> Type {
        let wide = self.graph.model.accumulator_of(ty.bits());
        if ty.bits().is_multiple_of(self.graph.model.vector_bits) && self.graph.pricing().has_register_for(wide) {
            wide
        } else {
            ty
        }
    }

    fn across(&mut self, fold: &Fold, tile: &Tile, init: Id, outer: &Known) -> Option<Id> {
        let (kernel, ty) = (self.kernel, self.graph.ty(init));
        let accumulator =
            kernel.listing([fold.step]).into_iter().find(|&id| kernel[id].expr == Expr::Accumulator(fold.level));
        let steps = fold.dims.iter().try_fold(1_u32, |steps, dim| steps.checked_mul(dim.constant()?));
        let is_short = |steps: u32| {
            steps <= MAX_UNROLLED
                && steps as usize * kernel.listing([fold.step]).len() <= MAX_UNROLLED as usize * MAX_UNROLLED_TERM
        };
        let unroll = if tile.lanes() > 0 && !kernel.has_fold(fold.step) && steps.is_some_and(is_short) {
            MAX_UNROLLED
        } else {
            1
        };
        let resting = self.resting_type(fold.step, ty);
        let state = vec![self.graph.window(resting, init, 0)];
        let state = self.walk(&fold.dims, Tiling { unroll, ..Tiling::SCALAR }, state, &|this, _, state| {
            let mut known = outer.clone();
            known.extend(accumulator.map(|id| (id, this.graph.reinterpreted(ty, state[0]))));
            let next = this.value(fold.step, tile, &mut known)?;
            Some(vec![this.graph.window(resting, next, 0)])
        })?;
        Some(self.graph.reinterpreted(ty, state[0]))
    }

    /// The dimensions of a fold with the one that its loads run along last.
    fn by_stride<'f>(&self, fold: &'f Fold, term: ExprId) -> Vec<&'f Dim> {
        let strides = |dim: &Dim| {
            self.kernel
                .loads([term])
                .filter_map(|(at, _)| at.offset.constant_stride(dim.axis))
                .filter(|&stride| stride != 0)
                .map(i64::abs)
                .min()
        };
        let mut dims: Vec<&Dim> = fold.dims.iter().collect();
        dims.sort_by_key(|dim| std::cmp::Reverse(strides(dim).unwrap_or(i64::MAX)));
        dims
    }

    /// Lanes run along the reduction. For a sum of 128 terms with 32 lanes and 2 copies:
    ///
    /// ```text
    /// a = 0;  b = 0
    /// for i in 0, 64 { a += terms[i..i + 32];  b += terms[i + 32..i + 64] }
    /// init + the sum of the lanes of (a + b)
    /// ```
    ///
    /// The copies hide the latency of the addition. Each point of `rows` has accumulators of its own, and one lane of
    /// the result. Between trips an accumulator has its *resting* type, which keeps it in the right register file.
    fn along(
        &mut self,
        fold: &Fold,
        reduction: Reduction,
        rows: &Tile,
        init: Id,
        lanes: u32,
        copies: u32,
    ) -> Option<Id> {
        let (operation, (term, widening)) = (reduction.operation, reduction.narrowed(self.kernel));
        let (dims, copies) = (self.by_stride(fold, term), if self.is_fallback() { 1 } else { copies });
        let mut sizes = fill(&dims, lanes);
        let (axis, size) = sizes[0];
        let ty = self.kernel[term].ty.with_lanes(sizes.iter().map(|&(_, size)| size).product());
        let listing = self.kernel.listing([term]);
        let is_short = listing.len() <= MAX_UNROLLED_TERM;
        let channels =
            if operation.op.is(Generic::FAdd) && is_short { self.graph.model.vectors.float_channels } else { 1 };
        sizes[0].1 *= copies * channels;
        // A running extreme that is never NaN needs only a comparison and a choice.
        let is_never_nan = self.graph.freedoms(operation).contains(Flags::NSZ)
            && matches!(self.kernel[fold.init].expr, Expr::Invariant(start) if self.is_number(start));
        let (neutral, replaced_if) = match operation.op.generic()? {
            // The device's adder never gives -0, and reassociation does not promise to keep the sign of a zero sum.
            Generic::FAdd => (self.graph.int(ty, 0), None),
            Generic::MaxNum if is_never_nan => {
                (identity(self.graph, Operation::plain(Generic::Maximum), ty)?, Some(FCmp::Olt))
            }
            Generic::MinNum if is_never_nan => {
                (identity(self.graph, Operation::plain(Generic::Minimum), ty)?, Some(FCmp::Ogt))
            }
            _ => (identity(self.graph, operation, ty)?, None),
        };
        let resting = if widening.is_some() { ty } else { self.resting_type(fold.step, ty) };
        let points = rows.spread(Vec::new(), |point, digit, distance| [&point[..], &[(digit.axis, distance)]].concat());
        let state = vec![self.graph.window(resting, neutral, 0); points.len() * copies as usize];
        let kernel = self.kernel;
        let row = dims[dims.len() - 1];
        let moving = kernel.loads([term]).filter(|(at, _)| at.offset.moves_along(axis));
        let heads: Vec<u32> = moving.map(|(at, _)| self.points_before_boundary(at, row, size, false)).collect();
        let has_common_head = row.axis == axis && points.len() == 1 && heads.iter().all(|&head| head == heads[0]);
        let has_gathers = listing.iter().any(|&id| matches!(kernel[id].expr, Expr::Gather(_)));
        let tiling = Tiling {
            sizes: &sizes,
            unroll: if copies == 1 && !has_gathers && is_short { MAX_UNROLLED / 2 } else { 1 },
            head: heads.first().copied().filter(|_| has_common_head).unwrap_or(0),
            rest: if has_gathers { Rest::Scalar } else { Rest::Partial(size) },
            ..Tiling::SCALAR
        };
        let dims: Vec<Dim> = dims.into_iter().cloned().collect();
        let state = self.walk(&dims, tiling, state, &|this, tile, mut state| {
            let (start, count) = (this.position_of(axis), tile.size_on(axis));
            for (row, point) in points.iter().enumerate() {
                for (number, first) in (0..count).step_by(size as usize).enumerate() {
                    let others = tile.0.iter().filter(|digit| digit.axis != axis);
                    let part = others.fold(
                        Tile::default().with(Digit { axis, size: size.min(count - first), step: 1 }),
                        |part, &digit| part.with(digit),
                    );
                    let terms = this.at(axis, start.shifted(first.into()), |this| {
                        this.at_point(point, &|this| this.value(term, &part, &mut Known::default()))
                    })?;
                    let terms = this.padded(terms, neutral, ty.lanes / size);
                    let running = &mut state[row * copies as usize + number / channels as usize];
                    let sum = this.graph.reinterpreted(ty, *running);
                    let sum = if let Some(comparison) = replaced_if {
                        let is_replaced = this.graph.op(comparison, &[sum, terms]);
                        let select = Operation { flags: Flags::NSZ, ..Operation::plain(Generic::Select) };
                        this.graph.apply(select, ty, &[is_replaced, terms, sum], None)
                    } else if this.graph.constant_class(sum) == Some(neutral) && channels == 1 {
                        terms
                    } else {
                        this.graph.apply(operation, ty, &[sum, terms], None)
                    };
                    *running = this.graph.window(resting, sum, 0);
                }
            }
            Some(state)
        })?;
        let sums: Vec<Id> = state.iter().map(|&sum| self.graph.reinterpreted(ty, sum)).collect();
        let sums = sums
            .chunks(copies as usize)
            .filter_map(|sums| sums.iter().copied().reduce(|a, b| self.graph.apply(operation, ty, &[a, b], None)));
        let sums: Vec<Id> = sums.collect();
        let (totals, result) = (self.totals(operation, sums), self.graph.ty(init));
        let totals = widening.map_or(totals, |widening| self.graph.apply(widening, result, &[totals], None));
        Some(self.graph.apply(operation, result, &[init, totals], None))
    }

    fn is_number(&self, class: Id) -> bool {
        let is_ordered = Operation::plain(Generic::FCmp(FCmp::Ord));
        self.graph.ty(class).is_float()
            && self.graph.fold(is_ordered, Type::I1, &[class, class]).is_some_and(|answer| answer.as_splat() == Some(1))
    }

    fn at_point<T>(&mut self, point: &[(Axis, u32)], build: &dyn Fn(&mut Self) -> T) -> T {
        match point {
            [] => build(self),
            [(axis, distance), rest @ ..] => {
                self.at(*axis, self.position_of(*axis).shifted((*distance).into()), |this| this.at_point(rest, build))
            }
        }
    }

    /// Fills the lanes that a short or partial tile lacks with the neutral value. Each point has `width` lanes.
    fn padded(&mut self, terms: Id, neutral: Id, width: u32) -> Id {
        let ty = self.graph.ty(neutral);
        let terms = if self.graph.ty(terms) == ty { terms } else { self.graph.concat(ty, &[terms, neutral]) };
        let Some((_, count)) = self.partial else { return terms };
        let numbers = Type::int(ty.lane_bits().clamp(8, 32));
        let count = self.graph.resize(Generic::ZExt, numbers, count);
        let operands = [
            self.counting(numbers.with_lanes(ty.lanes), (0..ty.lanes).map(|lane| (lane / width).into())),
            self.graph.splat(ty.lanes, count),
        ];
        let exists = self.graph.op(ICmp::Ult, &operands);
        self.graph.op(Generic::Select, &[exists, terms, neutral])
    }

    /// One lane for each vector: the combination of all its lanes. Several vectors share their shuffles.
    fn totals(&mut self, operation: Operation, sums: Vec<Id>) -> Id {
        let ty = self.graph.ty(sums[0]);
        let (rows, bits, register) = (sums.len() as u32, ty.lane_bits(), self.graph.model.vector_bits / ty.lane_bits());
        if rows == 1 || !ty.lanes.is_power_of_two() {
            let totals: Vec<Id> = sums.iter().map(|&sum| reduce_lanes(self.graph, operation, sum, ty.lanes)).collect();
            return self.graph.concat(ty.with_lanes(rows * u32::from(rows > 1)), &totals);
        }
        let (mut all, mut lanes) = (self.graph.concat(ty.with_lanes(rows * ty.lanes), &sums), ty.lanes);
        // The last steps repeat their lanes to fill a register, since a shuffle takes nothing less.
        let least = if rows.is_power_of_two() { register.min(rows * ty.lanes / 2) } else { 0 };
        while lanes > 1 {
            // Whole registers pair up for free. Within one, even and odd lanes take one shuffle each.
            let run = if lanes > register { lanes / 2 } else { 1 };
            let (present, halved) = (self.graph.ty(all).lanes, ty.with_lanes(least.max(rows * lanes / 2)));
            let side = |side: u32| {
                (0..halved.lanes / run)
                    .map(|pair| Slice::of(all, (2 * pair + side) * run % present * bits, run * bits))
                    .collect::<Bits>()
            };
            let operands = [side(0), side(1)].map(|side| self.graph.lanes(halved, &side));
            (all, lanes) = (self.graph.apply(operation, halved, &operands, None), lanes / 2);
        }
        self.graph.window(ty.with_lanes(rows), all, 0)
    }
}
