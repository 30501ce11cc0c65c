//! Sums of products on the multiplier's matrix and convolution modes.
//!
//! The shapes come from the selection rules for `matrix.*` and `window.*`, so a rule file can add a mode.
//! A contraction stands for the one fold that it was found in, even where another has the same factors.

use super::fold::Reduction;
use super::kernel::{Axis, Dim, Expr, ExprId, Fold, Kernel, Location, ParallelLoop, axes_of};
use super::tile::{Digit, Known, Tile};
use super::walk::{PlanBuilder, Tiling};
use crate::graph::{Affine, Graph, Id, Operation, Slice};
use crate::ir::Type;
use crate::ops::{FpMode, Generic, Op};
use crate::rules::RuleSet;

/// The two factors of a term, as narrow as they are, and whether each is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Factors([(ExprId, bool); 2]);

/// One mode of the multiplier, and which factor is its first operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    op: Op,
    /// The step of the fold that it computes, and a bit for each axis of that fold.
    step: ExprId,
    axes: u64,
    factors: [ExprId; 2],
    /// The two operands and the accumulator.
    types: [Type; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contraction {
    /// Each group is the digits that number the instructions of a block, and those within one instruction.
    Matrix { mode: Mode, rows: [Vec<Digit>; 2], columns: [Vec<Digit>; 2], inner: [Vec<Digit>; 2] },
    /// The first factor slides along `outputs` and `taps` alike.
    Window { mode: Mode, outputs: Axis, taps: Axis },
}

fn factors(graph: &Graph, kernel: &Kernel, reduction: Reduction) -> Option<Factors> {
    let is_float = reduction.operation.op.is(Generic::FAdd);
    // Summing bf16 in float is more exact than the input, and so a different result.
    let is_sum = reduction.operation.op.is(Generic::Add)
        || (is_float && (kernel[reduction.term].ty == Type::F32 || graph.fp >= FpMode::Fast));
    // A product that its type holds in full may be widened before it is added.
    let widened = kernel.operands_of(reduction.term, Generic::SExt).map(|operands| operands[0]);
    let term = widened.unwrap_or(reduction.term);
    let product = kernel.operands_of(term, if is_float { Generic::FMul } else { Generic::Mul }).filter(|_| is_sum)?;
    let narrow = |factor: ExprId| {
        let extended = [(Generic::SExt, true), (Generic::ZExt, false), (Generic::FPExt, true)]
            .into_iter()
            .find_map(|(extension, is_signed)| Some((kernel.operands_of(factor, extension)?[0], is_signed)));
        extended.unwrap_or((factor, true))
    };
    let factors = [narrow(product[0]), narrow(product[1])];
    let needed_bits = factors.iter().map(|&(factor, _)| kernel[factor].ty.bits()).sum::<u32>()
        + u32::from(!factors[0].1 && !factors[1].1);
    (widened.is_none() || needed_bits <= kernel[term].ty.bits()).then_some(Factors(factors))
}

/// The modes that take these factors, in either order, into an accumulator that is wide enough.
fn modes(rules: &RuleSet, kernel: &Kernel, stem: &str, Factors(factors): Factors, fold: &Fold) -> Vec<Mode> {
    let sum = kernel[fold.step].ty;
    let mut modes = Vec::new();
    for [(a, a_is_signed), (b, b_is_signed)] in [factors, [factors[1], factors[0]]] {
        let sign = |is_signed: bool| if is_signed { 's' } else { 'u' };
        let names = match sum.is_float() {
            // Only `--fp block` has selection rules for the second.
            true => vec![format!("{stem}.fmac"), format!("{stem}.block.fmac")],
            false => vec![format!("{stem}.mac.{}{}", sign(a_is_signed), sign(b_is_signed))],
        };
        let fits = |types: &[Type; 3]| {
            (types[0].lane_type(), types[1].lane_type()) == (kernel[a].ty, kernel[b].ty)
                && types[2].lane_bits() >= sum.bits()
        };
        for op in names.iter().filter_map(|name| Op::named(name)) {
            let shapes = rules.selected_operands(op).filter_map(|types| types.try_into().ok()).filter(fits);
            modes.extend(shapes.map(|types| Mode {
                op,
                step: fold.step,
                axes: axes_of(&fold.dims),
                factors: [a, b],
                types,
            }));
        }
    }
    modes.sort_by_key(|mode| mode.types[2].lane_bits());
    modes
}

/// Digits that cover at most `most` points of some dimensions, split into blocks of `least`. With `overlaps`, a block
/// need not divide the innermost dimension.
fn digits(
    mut dims: Vec<&Dim>,
    stride: impl Fn(Axis) -> Option<i64>,
    [least, most]: [u32; 2],
    overlaps: bool,
) -> Option<[Vec<Digit>; 2]> {
    dims.sort_by_key(|dim| stride(dim.axis).map_or(i64::MAX, i64::abs));
    let (mut outer, mut inner, mut taken) = (Vec::new(), Vec::new(), 1);
    for dim in dims {
        let longest = match dim.constant() {
            Some(extent) if overlaps && taken == 1 && extent >= least => 1 << extent.ilog2(),
            Some(extent) => 1 << extent.trailing_zeros(),
            None => u32::MAX,
        };
        let size = (most.max(least) / taken).min(longest);
        let within = size.min((least / taken).max(1));
        inner.insert(0, Digit { axis: dim.axis, size: within, step: 1 });
        outer.insert(0, Digit { axis: dim.axis, size: size / within, step: within });
        taken *= size;
    }
    (taken >= least).then(|| [outer, inner].map(|digits| digits.into_iter().filter(|digit| digit.size > 1).collect()))
}

impl Contraction {
    /// The ways to compute a fold inside a parallel loop.
    pub fn find(
        graph: &Graph,
        rules: &RuleSet,
        kernel: &Kernel,
        parallel: &ParallelLoop,
        fold: &Fold,
        reduction: Reduction,
    ) -> Vec<Contraction> {
        let Some(factors) = factors(graph, kernel, reduction) else { return Vec::new() };
        let stored = &parallel.stores[0].at;
        let first_load = |factor: ExprId| kernel.loads([factor]).next().map(|(at, _)| at);
        let strides = |at: Option<&Location>, axis: Axis| at.and_then(|at| at.offset.constant_stride(axis));
        let word_bits = graph.model.tile_row_bits();
        let accumulator_bits = graph.model.accumulator_bits();
        // The lanes that an overlapping block computes again are dropped, but a gather would load through them.
        let has_gathers =
            kernel.listing(parallel.values()).into_iter().any(|id| matches!(kernel[id].expr, Expr::Gather(_)));
        let matrix = |mode: Mode, share: u32, overlaps: bool, depth_bits: u32| {
            let overlaps = overlaps && !has_gathers;
            let ([a, b], [a_type, b_type, c_type]) = (mode.factors, mode.types);
            let m = (a_type.lanes * c_type.lanes / b_type.lanes).isqrt();
            let (k, n) = (a_type.lanes / m, c_type.lanes / m);
            let only = |factor: ExprId, other: ExprId| {
                parallel
                    .dims
                    .iter()
                    .filter(|dim| (kernel[factor].axes & !kernel[other].axes) >> dim.axis & 1 == 1)
                    .collect::<Vec<_>>()
            };
            // A block takes whole words of both factors, and as many rows as there are accumulators for.
            let columns =
                digits(only(b, a), |axis| strides(Some(stored), axis), [n, word_bits / b_type.lane_bits()], overlaps)?;
            let row_bits = Tile(columns.concat()).lanes() * c_type.lane_bits();
            let rows = digits(
                only(a, b),
                |axis| strides(Some(stored), axis),
                [m, 1 << (accumulator_bits / share / row_bits).max(1).ilog2()],
                overlaps,
            )?;
            let inner = digits(
                fold.dims.iter().collect(),
                |axis| strides(first_load(a), axis),
                [k, depth_bits / a_type.lane_bits()],
                overlaps,
            )?;
            Some(Contraction::Matrix { mode, rows, columns, inner })
        };
        let window = |mode: Mode| {
            let ([x, h], outputs) = (mode.factors, parallel.dims.last()?.axis);
            let slides =
                |dim: &&Dim| kernel.linears([x]).all(|linear| linear.stride(dim.axis) == linear.stride(outputs));
            let taps =
                fold.dims.iter().find(slides).filter(|_| (kernel[x].axes & !kernel[h].axes) >> outputs & 1 == 1)?.axis;
            Some(Contraction::Window { mode, outputs, taps })
        };
        let matrices = modes(rules, kernel, "matrix", factors, fold);
        // Whichever factor holds the columns that the result is stored along is the better second operand.
        let runs_along_store =
            |mode: &&Mode| parallel.dims.last().is_some_and(|dim| kernel[mode.factors[1]].axes >> dim.axis & 1 == 1);
        let mut fitting: Vec<Mode> = Vec::new();
        for &mode in matrices.iter().filter(runs_along_store).chain(&matrices) {
            let is_new_shape = fitting.iter().all(|known| known.types != mode.types);
            if is_new_shape && matrix(mode, 1, true, word_bits).is_some() {
                fitting.push(mode);
            }
        }
        // Every shape is offered, with all the accumulators and with half of them. Extraction has their prices.
        let mut found: Vec<Contraction> = Vec::new();
        for mode in fitting {
            for (share, overlaps) in [(1, false), (2, false), (1, true), (2, true)] {
                found.extend(matrix(mode, share, overlaps, word_bits).filter(|block| !found.contains(block)));
            }
            // Rows that start inside a word take two loads and a shift each, and a deep block of those would spill.
            let is_skewed = kernel.loads(mode.factors).any(|(at, size)| {
                let mut strides = at.offset.strides.values().filter_map(Affine::as_constant);
                strides.any(|stride| stride > size && stride % i64::from(word_bits / 16) != 0)
            });
            if is_skewed {
                found.extend(matrix(mode, 1, true, 0).filter(|block| !found.contains(block)));
                found.extend(matrix(mode, 2, true, 0).filter(|block| !found.contains(block)));
            }
        }
        found.extend(modes(rules, kernel, "window", factors, fold).into_iter().find_map(window));
        found
    }

    /// The tile that a matrix block computes, in the order of its accumulators' lanes.
    pub fn tile(&self) -> Option<Tile> {
        match self {
            Contraction::Matrix { rows, columns, .. } => {
                Some(Tile([&rows[0][..], &columns[0], &rows[1], &columns[1]].concat()))
            }
            Contraction::Window { .. } => None,
        }
    }

    fn mode(&self) -> Mode {
        let (Contraction::Matrix { mode, .. } | Contraction::Window { mode, .. }) = self;
        *mode
    }

    pub fn describe(&self) -> String {
        match self {
            Contraction::Matrix { rows, columns, inner, .. } => {
                let [m, k, n] = [rows, inner, columns].map(|digits| Tile(digits[1].clone()).lanes());
                let [height, width] = [rows, columns].map(|digits| Tile(digits.concat()).lanes());
                format!("in {m}x{k}x{n} matrix products, on blocks of {height}x{width}")
            }
            Contraction::Window { mode, .. } => {
                format!("in convolutions of {} outputs and {} taps", mode.types[2].lanes, mode.types[1].lanes)
            }
        }
    }

    pub fn fits(&self, fold: &Fold, tile: &Tile) -> bool {
        self.mode().step == fold.step
            && self.mode().axes == axes_of(&fold.dims)
            && match self {
                Contraction::Matrix { .. } => self.tile().as_ref() == Some(tile),
                Contraction::Window { mode, outputs, .. } => {
                    matches!(tile.0[..], [digit] if digit.axis == *outputs && digit.size % mode.types[2].lanes == 0)
                }
            }
    }
}

impl PlanBuilder<'_, '_> {
    pub fn contract(
        &mut self,
        contraction: &Contraction,
        fold: &Fold,
        reduction: Reduction,
        tile: &Tile,
        init: Id,
    ) -> Option<Id> {
        let (mode, ty) = (contraction.mode(), self.graph.ty(init));
        let (accumulator, wide) = (mode.types[2], mode.types[2].with_lanes(tile.lanes()));
        let resting = self.accumulator_type(accumulator);
        // Widening the start would cost more than adding it afterwards, unless it is a constant.
        let starts_inside = wide == ty || self.graph.constant(init).is_some();
        let start = if starts_inside {
            self.graph.cast(if ty.is_float() { Generic::FPExt } else { Generic::SExt }, wide, init)
        } else {
            self.graph.int(wide, 0)
        };
        let mut sums: Vec<Id> = (0..tile.lanes() / accumulator.lanes)
            .map(|index| self.graph.window(resting, start, index * accumulator.bits()))
            .collect();
        match contraction {
            Contraction::Matrix { rows, columns, inner, .. } => {
                // An accumulator whose points an earlier block has covered is left as it starts.
                let are_new = self.new_lanes(tile);
                let is_needed = |&index: &usize| {
                    are_new.chunks(accumulator.lanes as usize).nth(index).is_some_and(|lanes| lanes.contains(&true))
                };
                let needed: Vec<usize> = (0..sums.len()).filter(is_needed).collect();
                let block = Tile(inner.concat());
                let sizes: Vec<(Axis, u32)> = fold.dims.iter().map(|dim| (dim.axis, block.size_on(dim.axis))).collect();
                let tiling = Tiling { sizes: &sizes, is_exact: true, overlaps: true, ..Tiling::SCALAR };
                let state = needed.iter().map(|&index| sums[index]).collect();
                let step =
                    |this: &mut Self, _: &Tile, state| this.matrix_step(mode, [rows, inner, columns], &needed, state);
                let state = self.walk(&fold.dims, tiling, state, &step)?;
                needed.iter().zip(state).for_each(|(&index, sum)| sums[index] = sum);
            }
            &Contraction::Window { outputs, taps, .. } => {
                let sizes = [(taps, self.graph.model.vectors.taps_per_trip)];
                let step = |this: &mut Self, block: &Tile, state| this.window_step(mode, [outputs, taps], block, state);
                sums = self.walk(&fold.dims, Tiling { sizes: &sizes, unroll: 4, ..Tiling::SCALAR }, sums, &step)?;
            }
        }
        let sums = self.graph.concat(wide, &sums);
        let sums = self.graph.cast(if ty.is_float() { Generic::FPTrunc } else { Generic::Trunc }, ty, sums);
        Some(if starts_inside { sums } else { self.graph.apply(reduction.operation, ty, &[init, sums], None) })
    }

    /// One instruction. The sum keeps the type that it rests in.
    fn accumulate(&mut self, mode: Mode, a: Id, b: Id, sum: Id) -> Id {
        let operands = [a, b, self.graph.reinterpreted(mode.types[2], sum)];
        let next = self.graph.apply(Operation::plain(mode.op), mode.types[2], &operands, None);
        self.graph.window(self.graph.ty(sum), next, 0)
    }

    /// Adds one block of the inner dimension to the accumulators with these numbers.
    fn matrix_step(
        &mut self,
        mode: Mode,
        digits: [&[Vec<Digit>; 2]; 3],
        numbers: &[usize],
        mut sums: Vec<Id>,
    ) -> Option<Vec<Id>> {
        let [rows, inner, columns] = digits;
        let [_, depth, width] = digits.map(|digits| Tile(digits[0].clone()).lanes().max(1));
        let a =
            self.factor(mode.factors[0], &Tile([&rows[0][..], &inner[0], &rows[1], &inner[1]].concat()), mode.axes)?;
        let b = self.factor(
            mode.factors[1],
            &Tile([&inner[0][..], &columns[0], &inner[1], &columns[1]].concat()),
            mode.axes,
        )?;
        let are_new = self.new_lanes(&Tile(inner.concat()));
        let steps = (0..depth).zip(are_new.chunks(are_new.len() / depth as usize));
        for (k, _) in steps.filter(|(_, terms)| terms.contains(&true)) {
            for (&number, sum) in numbers.iter().zip(&mut sums) {
                let (row, column) = (number as u32 / width, number as u32 % width);
                let a = self.graph.window(mode.types[0], a, (row * depth + k) * mode.types[0].bits());
                let b = self.graph.window(mode.types[1], b, (k * width + column) * mode.types[1].bits());
                *sum = self.accumulate(mode, a, b, *sum);
            }
        }
        Some(sums)
    }

    /// A factor on a tile, with zeros for the terms that an earlier block has added. Both factors get them, since zero
    /// times an infinity is no zero.
    fn factor(&mut self, factor: ExprId, tile: &Tile, fold_axes: u64) -> Option<Id> {
        let value = self.value(factor, tile, &mut Known::default())?;
        let all = self.repeated.clone();
        self.repeated.retain(|axis, _| fold_axes >> axis & 1 == 1);
        let are_new = self.new_lanes(tile);
        self.repeated = all;
        if !are_new.contains(&false) {
            return Some(value);
        }
        let ty = self.graph.ty(value);
        let per_register = (self.graph.model.vector_bits / ty.lane_bits()) as usize;
        let mut parts = Vec::new();
        for (index, lanes) in (0..).zip(are_new.chunks(per_register)) {
            let register = ty.with_lanes(lanes.len() as u32);
            let part = self.graph.window(register, value, index * self.graph.model.vector_bits);
            let zero = self.graph.int(register, 0);
            let bits = ty.lane_bits();
            let kept =
                (0..).zip(lanes).map(|(lane, &is_new)| Slice::of(if is_new { part } else { zero }, lane * bits, bits));
            parts.push(self.graph.lanes(register, &kept.collect()));
        }
        Some(self.graph.concat(ty, &parts))
    }

    /// Adds the taps of `block` to the accumulators of consecutive outputs.
    fn window_step(
        &mut self,
        mode: Mode,
        [outputs, taps]: [Axis; 2],
        block: &Tile,
        mut sums: Vec<Id>,
    ) -> Option<Vec<Id>> {
        let [window_type, taps_type, accumulator] = mode.types;
        let (first_output, count) = (self.position_of(outputs), block.size_on(taps));
        let all_taps = self.value(mode.factors[1], block, &mut Known::default())?;
        let zero = self.graph.int(taps_type, 0);
        let all_taps = self.graph.joined(&[all_taps, zero]);
        for (group, sum) in (0..).zip(&mut sums) {
            let span = Tile::default().with(Digit { axis: outputs, size: accumulator.lanes + count - 1, step: 1 });
            let position = first_output.shifted((group * accumulator.lanes).into());
            let x = self.at(outputs, position, |this| this.value(mode.factors[0], &span, &mut Known::default()))?;
            for tap in (0..count).step_by(taps_type.lanes as usize) {
                let window = self.graph.window(window_type, x, tap * window_type.lane_bits());
                let h = self.graph.lanes(taps_type, &all_taps.window(tap * taps_type.lane_bits(), taps_type.bits()));
                *sum = self.accumulate(mode, window, h, *sum);
            }
        }
        Some(sums)
    }
}
