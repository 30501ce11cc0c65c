//! Sums of products on the multiplier's matrix and convolution modes.
//!
//! The shapes come from the selection rules for `matrix.*` and `window.*`, so a rule file can add a mode.
//! A contraction stands for the one fold that it was found in, even where another has the same factors.

use super::fold::Reduction;
use super::kernel::{Axis, Dim, ExprId, Fold, Kernel, Location, ParallelLoop, axes_of};
use super::tile::{Digit, Known, Tile};
use super::walk::{PlanBuilder, Tiling};
use crate::graph::{Graph, Id, Operation};
use crate::ir::Type;
use crate::ops::{FpMode, Generic, Op};
use crate::rules::RuleSet;

/// The two factors of a term, as narrow as they are, and whether each is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Factors([(ExprId, bool); 2]);

/// One mode of the multiplier, and which factor is its first operand.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    op: Op,
    /// The step of the fold that it computes, and a bit for each axis of that fold.
    step: ExprId,
    axes: u64,
    factors: [ExprId; 2],
    /// The two operands and the accumulator.
    types: [Type; 3],
}

#[derive(Clone, Debug)]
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
        || (is_float && (kernel[reduction.term].ty == Type::F32 || graph.fp == FpMode::Fast));
    let product =
        kernel.operands_of(reduction.term, if is_float { Generic::FMul } else { Generic::Mul }).filter(|_| is_sum)?;
    let narrow = |factor: ExprId| {
        let extended = [(Generic::SExt, true), (Generic::ZExt, false), (Generic::FPExt, true)]
            .into_iter()
            .find_map(|(extension, is_signed)| Some((kernel.operands_of(factor, extension)?[0], is_signed)));
        extended.unwrap_or((factor, true))
    };
    Some(Factors([narrow(product[0]), narrow(product[1])]))
}

/// The modes that take these factors, in either order, into an accumulator that is wide enough.
fn modes(rules: &RuleSet, kernel: &Kernel, stem: &str, Factors(factors): Factors, fold: &Fold) -> Vec<Mode> {
    let sum = kernel[fold.step].ty;
    let mut modes = Vec::new();
    for [(a, a_is_signed), (b, b_is_signed)] in [factors, [factors[1], factors[0]]] {
        let sign = |is_signed: bool| if is_signed { 's' } else { 'u' };
        let name = if sum.is_float() {
            format!("{stem}.fmac")
        } else {
            format!("{stem}.mac.{}{}", sign(a_is_signed), sign(b_is_signed))
        };
        let Some(op) = Op::named(&name) else { continue };
        let fits = |types: &[Type; 3]| {
            (types[0].lane_type(), types[1].lane_type()) == (kernel[a].ty, kernel[b].ty)
                && types[2].lane_bits() >= sum.bits()
        };
        modes.extend(
            rules.selected_operands(op).filter_map(|types| types.try_into().ok()).filter(fits).map(|types| Mode {
                op,
                step: fold.step,
                axes: axes_of(&fold.dims),
                factors: [a, b],
                types,
            }),
        );
    }
    modes.sort_by_key(|mode| mode.types[2].lane_bits());
    modes
}

/// Digits that cover at most `most` points of some dimensions, split into blocks of `least`.
fn digits(mut dims: Vec<&Dim>, stride: impl Fn(Axis) -> Option<i64>, least: u32, most: u32) -> Option<[Vec<Digit>; 2]> {
    dims.sort_by_key(|dim| stride(dim.axis).map_or(i64::MAX, i64::abs));
    let ([mut outer, mut inner], mut taken) = ([Vec::new(), Vec::new()], 1);
    for dim in dims {
        let size =
            (most.max(least) / taken).min(dim.constant().map_or(u32::MAX, |extent| 1 << extent.trailing_zeros()));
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
        let word_bits = graph.model.memory.access_bits;
        let accumulator_bits = graph.model.accumulator_bits();
        let matrix = |mode: Mode, share: u32| {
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
            let columns = digits(only(b, a), |axis| strides(Some(stored), axis), n, word_bits / b_type.lane_bits())?;
            let row_bits = Tile(columns.concat()).lanes() * c_type.lane_bits();
            let rows = digits(
                only(a, b),
                |axis| strides(Some(stored), axis),
                m,
                1 << (accumulator_bits / share / row_bits).max(1).ilog2(),
            )?;
            let inner = digits(
                fold.dims.iter().collect(),
                |axis| strides(first_load(a), axis),
                k,
                word_bits / a_type.lane_bits(),
            )?;
            Some(Contraction::Matrix { mode, rows, columns, inner })
        };
        let window = |mode: Mode| {
            let ([x, h], outputs) = (mode.factors, parallel.dims.last()?.axis);
            let slides = |dim: &&Dim| {
                dim.constant().is_some()
                    && kernel.linears([x]).all(|linear| linear.stride(dim.axis) == linear.stride(outputs))
            };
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
            if is_new_shape && matrix(mode, 1).is_some() {
                fitting.push(mode);
            }
        }
        // Every shape is offered, with all the accumulators and with half of them. Extraction has their prices.
        let blocks = fitting.into_iter().flat_map(|mode| [1, 2].map(|share| matrix(mode, share))).flatten();
        let mut found: Vec<Contraction> =
            blocks.chain(modes(rules, kernel, "window", factors, fold).into_iter().find_map(window)).collect();
        found.dedup_by_key(|contraction| (contraction.mode().types, contraction.tile()));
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
        let state = (0..tile.lanes() / accumulator.lanes)
            .map(|index| self.graph.window(resting, start, index * accumulator.bits()))
            .collect();
        let accumulate = |this: &mut Self, a: Id, b: Id, sum: &mut Id| {
            let operands = [a, b, this.graph.reinterpreted(accumulator, *sum)];
            let next = this.graph.apply(Operation::plain(mode.op), accumulator, &operands, None);
            *sum = this.graph.window(resting, next, 0);
        };
        let state = match contraction {
            Contraction::Matrix { rows, columns, inner, .. } => {
                let block = Tile(inner.concat());
                let sizes: Vec<(Axis, u32)> = fold.dims.iter().map(|dim| (dim.axis, block.size_on(dim.axis))).collect();
                let [height, depth, width] =
                    [rows, inner, columns].map(|digits| Tile(digits[0].clone()).lanes().max(1));
                self.walk(
                    &fold.dims,
                    Tiling { sizes: &sizes, is_exact: true, ..Tiling::SCALAR },
                    state,
                    &|this, _, mut state| {
                        let a = this.value(
                            mode.factors[0],
                            &Tile([&rows[0][..], &inner[0], &rows[1], &inner[1]].concat()),
                            &mut Known::default(),
                        )?;
                        let b = this.value(
                            mode.factors[1],
                            &Tile([&inner[0][..], &columns[0], &inner[1], &columns[1]].concat()),
                            &mut Known::default(),
                        )?;
                        for (k, (index, sum)) in
                            (0..depth).flat_map(|k| (0..height * width).map(move |index| (k, (index, index as usize))))
                        {
                            let a =
                                this.graph.window(mode.types[0], a, (index / width * depth + k) * mode.types[0].bits());
                            let b =
                                this.graph.window(mode.types[1], b, (k * width + index % width) * mode.types[1].bits());
                            accumulate(this, a, b, &mut state[sum]);
                        }
                        Some(state)
                    },
                )?
            }
            &Contraction::Window { outputs, taps, .. } => {
                let (step, sizes) = (mode.types[1].lanes, [(taps, self.graph.model.vectors.taps_per_trip)]);
                self.walk(
                    &fold.dims,
                    Tiling { sizes: &sizes, unroll: 4, ..Tiling::SCALAR },
                    state,
                    &|this, block, mut state| {
                        let (first_output, first_tap, count) =
                            (this.position_of(outputs), this.position_of(taps), block.size_on(taps));
                        let all_taps = this.value(mode.factors[1], block, &mut Known::default())?;
                        let zero = this.graph.int(mode.types[1], 0);
                        let all_taps = this.graph.joined(&[all_taps, zero]);
                        for (group, sum) in (0..).zip(&mut state) {
                            let span = Tile::default().with(Digit {
                                axis: outputs,
                                size: accumulator.lanes + count - 1,
                                step: 1,
                            });
                            let position = first_output.shifted((group * accumulator.lanes).into());
                            let x = this.at(outputs, position, |this| {
                                this.at(taps, first_tap.clone(), |this| {
                                    this.value(mode.factors[0], &span, &mut Known::default())
                                })
                            })?;
                            for tap in (0..count).step_by(step as usize) {
                                let window = this.graph.window(mode.types[0], x, tap * mode.types[0].lane_bits());
                                let h = this.graph.lanes(
                                    mode.types[1],
                                    &all_taps.window(tap * mode.types[1].lane_bits(), mode.types[1].bits()),
                                );
                                accumulate(this, window, h, sum);
                            }
                        }
                        Some(state)
                    },
                )?
            }
        };
        let sums = self.graph.concat(wide, &state);
        let sums = self.graph.cast(if ty.is_float() { Generic::FPTrunc } else { Generic::Trunc }, ty, sums);
        Some(if starts_inside { sums } else { self.graph.apply(reduction.operation, ty, &[init, sums], None) })
    }
}
