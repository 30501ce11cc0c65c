//! Which plans each part of a kernel is offered, and the tests for alignment and other paths around them.

mod guard_once;

use super::Refusal;
use super::contract::Contraction;
use super::fold::{Reduction, Strategy, fill, is_associative};
use super::kernel::{Axis, Dim, Expr, ExprId, Fold, Kernel, Location, Order, ParallelLoop};
use super::ordered::is_softened_sum;
use super::scan::Recurrence;
use super::tile::{Known, Tile};
use super::walk::{PlanBuilder, Rest, Tiling, percent_passing};
use crate::graph::{Carrier, Graph, GraphBuilder, Id, RegionId, Var};
use crate::ir::Type;
use crate::ops::{FpMode, Generic};
use crate::rules::native::Context;

/// A parallel loop, or a fold that gives a result of the nest.
#[derive(Clone, Copy)]
pub enum Part<'k> {
    Loop(&'k ParallelLoop),
    Result(Var, ExprId),
}

#[derive(Clone)]
pub struct Plan {
    /// The tile of the parallel loop. The first axis is the one along which a row runs.
    sizes: Vec<(Axis, u32)>,
    strategy: Strategy,
    /// Whether the guard asks that each run-time extent is a whole number of tiles.
    is_exact: bool,
    /// How many of them it then asks for at least.
    least_trips: u32,
}

impl<'k> Part<'k> {
    pub fn all(kernel: &'k Kernel) -> impl Iterator<Item = Part<'k>> {
        let loops =
            kernel.loops.iter().enumerate().map(|(position, parallel)| ((position, true), Part::Loop(parallel)));
        let results = kernel.results.iter().map(|&(var, value)| {
            ((kernel.loops_before.get(&var).copied().unwrap_or(usize::MAX), false), Part::Result(var, value))
        });
        let mut parts: Vec<_> = loops.chain(results).collect();
        parts.sort_by_key(|&(position, _)| position);
        parts.into_iter().map(|(_, part)| part)
    }

    /// For a part with no plans. `None` if it is a single value, with nothing to vectorize.
    pub fn why_no_plan(self, graph: &Graph, kernel: &Kernel) -> Option<Refusal> {
        if let Part::Loop(parallel @ ParallelLoop { order: Some(_), .. }) = self
            && is_long(graph, &parallel.dims)
        {
            let has_scans = !kernel.scans(parallel.values()).is_empty();
            return Some(if has_scans { Refusal::Carried } else { Refusal::LoadMeetsStore });
        }
        let Some(fold) = kernel.listing(self.roots()).into_iter().rev().find_map(|id| kernel.fold(id)) else {
            return matches!(self, Part::Loop(_)).then_some(Refusal::TooShort);
        };
        if !is_long(graph, &fold.dims) {
            return Some(Refusal::TooShort);
        }
        Some(match Reduction::of(kernel, fold) {
            Some(reduction) if kernel.has_fold(reduction.term) => Refusal::NoPlanFits,
            Some(reduction) if is_reduction(graph, reduction) => Refusal::StridedReduction,
            _ => Refusal::Carried,
        })
    }

    fn roots(self) -> Vec<ExprId> {
        match self {
            Part::Loop(parallel) => parallel.values().collect(),
            Part::Result(_, value) => vec![value],
        }
    }

    /// The statement that computes the part: in scalars, with each plan as an alternative. With it comes why the last
    /// plan that could not be built failed.
    pub fn offer(
        self,
        graph: &mut GraphBuilder,
        context: &mut Context,
        kernel: &Kernel,
        region: RegionId,
        plans: &[Plan],
        nest: Id,
    ) -> Option<(Id, Option<Refusal>)> {
        let strategy = if matches!(self, Part::Result(..)) {
            Strategy::Ordered { lanes: 1, unpacks: false }
        } else {
            Strategy::Across
        };
        let scalar = Plan::new(Vec::new(), strategy);
        let class = self.statement(graph, kernel, region, |builder| self.build(builder, &scalar)).ok()?;
        // Only one plan is ever emitted, so they can all share the path for buffers that are not aligned.
        let mut cold = None;
        let mut slow = None;
        let mut refusal = None;
        for plan in plans {
            let guarded = |builder: &mut PlanBuilder| {
                if self.guards_each_row(builder, plan) {
                    return self.build(builder, plan);
                }
                let (guard, fast) = builder
                    .assuming(|builder| builder.arm(1.0, |builder| self.build(builder, plan).map(|()| Vec::new())))?;
                let is_aligned = guard.holds;
                let cold = *cold.get_or_insert_with(|| builder.graph.new_region(region, guard.failures));
                if slow.is_none() && builder.graph.integer(is_aligned) != Some(-1) {
                    slow = self.second_path(builder.graph, kernel, cold, &scalar, plans);
                }
                let branch = builder.graph.branch(
                    region,
                    is_aligned,
                    Some(percent_passing(guard.failures)),
                    [(fast.region, &fast.statements), (cold, slow.as_slice())],
                );
                builder.frame().statements.push(branch);
                (slow.is_some() || builder.graph.integer(is_aligned) == Some(-1)).then_some(())
            };
            match self.statement(graph, kernel, region, guarded) {
                Ok(planned) => {
                    graph.refine(class, planned);
                    context.plans.insert(planned, (nest, plan.describe().into()));
                }
                Err(cause) => refusal = Some(cause),
            }
        }
        for (planned, description) in self.guarded_once(graph, context, kernel, region, plans) {
            graph.refine(class, planned);
            context.plans.insert(planned, (nest, description.into()));
        }
        context.nests.push(class);
        Some((class, refusal))
    }

    /// For buffers that fail a plan's guard: the smallest plan in the model's lesser words, if it has any, and then the
    /// slow path. Where room is short, scalars stand for both.
    fn second_path(
        self,
        graph: &mut GraphBuilder,
        kernel: &Kernel,
        region: RegionId,
        scalar: &Plan,
        plans: &[Plan],
    ) -> Option<Id> {
        if graph.model.lesser_word_bytes().is_none() {
            return self.slow_path(graph, kernel, region, scalar, plans);
        }
        let cold = graph.new_region(region, 0.5);
        let slow = self.slow_path(graph, kernel, cold, scalar, plans)?;
        let guarded = |builder: &mut PlanBuilder, plan: &Plan| {
            let arm =
                |builder: &mut PlanBuilder| builder.arm(1.0, |builder| self.build(builder, plan).map(|()| Vec::new()));
            let (guard, fast) = builder.in_lesser_words(|builder| builder.assuming(arm))?;
            let arms = [(fast.region, &fast.statements[..]), (cold, &[slow][..])];
            let branch = builder.graph.branch(region, guard.holds, Some(percent_passing(guard.failures)), arms);
            builder.frame().statements.push(branch);
            Some(())
        };
        let lesser = plans
            .iter()
            .rev()
            .find_map(|plan| self.statement(graph, kernel, region, |builder| guarded(builder, plan)).ok());
        let Some(lesser) = lesser else { return self.slow_path(graph, kernel, region, scalar, plans) };
        let class = self.statement(graph, kernel, region, |builder| self.build(builder, scalar)).ok()?;
        graph.refine_side_path(class, lesser);
        Some(class)
    }

    /// Scalars, or the smallest plan that can do without alignment.
    fn slow_path(
        self,
        graph: &mut GraphBuilder,
        kernel: &Kernel,
        region: RegionId,
        scalar: &Plan,
        plans: &[Plan],
    ) -> Option<Id> {
        let class = self.statement(graph, kernel, region, |builder| self.build(builder, scalar)).ok()?;
        let mut unaligned = plans
            .iter()
            .rev()
            .filter(|plan| !plan.is_exact && matches!(plan.strategy, Strategy::Across | Strategy::Along { .. }));
        let vector = unaligned.find_map(|plan| {
            self.statement(graph, kernel, region, |builder| {
                builder.is_unaligned = true;
                self.build(builder, plan)
            })
            .ok()
        });
        vector.into_iter().for_each(|vector| graph.refine_side_path(class, vector));
        Some(class)
    }

    fn statement(
        self,
        graph: &mut GraphBuilder,
        kernel: &'k Kernel,
        region: RegionId,
        build: impl FnOnce(&mut PlanBuilder) -> Option<()>,
    ) -> Result<Id, Refusal> {
        let mut builder = PlanBuilder::new(graph, kernel, kernel.listing(self.roots()));
        builder.parallel = if let Part::Loop(parallel) = self { Some(parallel) } else { None };
        let (statements, ()) = builder.within(region, None, |builder| build(builder)).ok_or(builder.refusal)?;
        Ok(graph.seq(region, &statements))
    }

    /// Whether rows differ in length or alignment at run time, so that one test before the nest will not do.
    fn guards_each_row(self, builder: &PlanBuilder, plan: &Plan) -> bool {
        let (parallel, axis) = match (self, plan.sizes.first()) {
            (Part::Loop(parallel), Some(&(axis, _))) if plan.is_by_rows() => (parallel, axis),
            _ => return false,
        };
        let word = builder.graph.model.lesser_word_bytes().unwrap_or(builder.word);
        let is_regular = |dim: &Dim| match plan.sizes.iter().find(|&&(tiled, _)| tiled == dim.axis) {
            Some(_) => dim.axis != axis || dim.constant().is_some(),
            None => parallel.stores.iter().all(|store| {
                store.at.offset.constant_stride(dim.axis).is_some_and(|stride| stride % i64::from(word) == 0)
            }),
        };
        !parallel.dims.iter().all(is_regular)
    }

    fn build(self, builder: &mut PlanBuilder, plan: &Plan) -> Option<()> {
        builder.strategy = plan.strategy.clone();
        let parallel = match self {
            Part::Loop(parallel) => parallel,
            Part::Result(var, value) => {
                let (value, region) =
                    (builder.value(value, &Tile::default(), &mut Known::default())?, builder.frame().region);
                let binds = builder.graph.bind(region, &Carrier { pieces: vec![var], value }, value);
                builder.frame().statements.extend(binds);
                return Some(());
            }
        };
        let block = if let Strategy::Contract(contraction) = &plan.strategy { contraction.tile() } else { None };
        let (axis, size) = plan.sizes.first().copied().unwrap_or((0, 1));
        let descending = parallel.order.filter(|order| order.is_descending).map(|order| order.axis);
        let leading = &parallel.stores[0].at;
        let alike = parallel.stores.iter().map(|store| &store.at).filter(|at| at.base == leading.base);
        let lowest = alike.min_by_key(|at| at.offset.fixed.constant)?;
        let head = match parallel.dims.iter().find(|dim| dim.axis == axis) {
            Some(dim) if plan.is_by_rows() => {
                builder.points_before_boundary(lowest, dim, size, descending == Some(axis))
            }
            _ => 0,
        };
        let kernel = builder.kernel;
        let has_gathers = builder.listing.iter().any(|&id| matches!(kernel[id].expr, Expr::Gather(_)));
        // The spare lanes of a partial tile would break an order, or be gathered from anywhere.
        let may_be_partial = plan.is_by_rows() && parallel.order.is_none() && !has_gathers;
        let tiling = Tiling {
            sizes: &plan.sizes,
            is_exact: plan.is_exact,
            least_trips: plan.least_trips,
            overlaps: block.is_some(),
            descending,
            unroll: if plan.is_by_rows() && builder.listing.len() <= 16 && !has_gathers { 2 } else { 1 },
            head,
            rest: if may_be_partial { Rest::Either(size) } else { Rest::Scalar },
        };
        if !kernel.scans(parallel.values()).is_empty() {
            return builder.walk_with_scans(parallel, tiling);
        }
        let store = |builder: &mut PlanBuilder, tile: &Tile, state: Vec<Id>| {
            builder.store(&parallel.stores, block.as_ref().unwrap_or(tile), Known::default()).map(|()| state)
        };
        builder.walk(&parallel.dims, tiling, Vec::new(), &store).map(drop)
    }

    pub fn plans(self, graph: &Graph, context: &Context, kernel: &Kernel) -> Vec<Plan> {
        let listing = kernel.listing(self.roots());
        let varying = listing
            .iter()
            .filter(|&&id| kernel[id].axes != 0 && kernel[id].ty.bits() >= 8)
            .chain(&self.roots())
            .map(|&id| kernel[id].ty.bits())
            .min();
        // The multiplier takes its full count of narrow lanes even where they come from wider ones.
        let multiplier_lanes = graph.model.vectors.multiplier_lanes;
        let widest = (graph.model.vector_bits / varying.unwrap_or(32).max(8)).max(multiplier_lanes);
        let widths = [widest, widest / 2];
        let folds: Vec<&Fold> = listing
            .iter()
            .filter_map(|&id| if let Expr::Fold(fold) = &kernel[id].expr { Some(fold) } else { None })
            .collect();
        let reduction = folds.last().and_then(|fold| Some((*fold, Reduction::of(kernel, fold)?)));
        let free = reduction.filter(|(_, reduction)| is_associative(graph, reduction.operation));
        let runs_along = |dims: &[Dim], roots: &[ExprId]| {
            dims.iter().any(|dim| {
                kernel.loads(roots.iter().copied()).any(|(at, size)| {
                    at.offset.constant_stride(dim.axis).is_some_and(|stride| (1..=2 * size).contains(&stride.abs()))
                })
            })
        };
        let along = free
            .filter(|(_, reduction)| !kernel.has_fold(reduction.term))
            .filter(|(fold, reduction)| is_long(graph, &fold.dims) && runs_along(&fold.dims, &[reduction.term]))
            .map(|(fold, reduction)| {
                let term = kernel[reduction.narrowed(kernel).0].ty;
                // With two channels, a float multiplier takes its second product from further lanes by itself.
                let has_product = kernel.operands_of(reduction.term, Generic::Mul).is_some()
                    || (graph.model.vectors.float_channels == 1
                        && kernel.operands_of(reduction.term, Generic::FMul).is_some());
                (fold, if has_product { multiplier_lanes } else { graph.model.vector_bits / term.bits().max(8) })
            });
        let plan = Plan::new;
        let ordered = reduction
            .filter(|(fold, _)| is_long(graph, &fold.dims))
            .map(|(_, reduction)| ordered_plans(graph, kernel, reduction, widths[1]))
            .unwrap_or_default();
        // Bytes fill a register only in more lanes than a float sum has.
        let has_bytes = varying == Some(8);
        let wider = along.map(|(_, lanes)| lanes).filter(|&lanes| has_bytes && lanes < multiplier_lanes);
        let Part::Loop(parallel) = self else {
            let Some((_, lanes)) = along else { return ordered };
            let shapes = wider.map(|_| (multiplier_lanes, 1)).into_iter().chain([(lanes, 2), (lanes, 4)]);
            return shapes.map(|(lanes, copies)| plan(Vec::new(), Strategy::Along { lanes, copies })).collect();
        };

        if let Some(order) = parallel.order {
            let sizes = ordered_tiles(graph, kernel, parallel, order, widths);
            return sizes.into_iter().map(|size| plan(vec![size], Strategy::Across)).collect();
        }
        let dims: Vec<&Dim> = parallel.dims.iter().collect();
        let contractions = free
            .map(|(fold, reduction)| Contraction::find(graph, context.rules, kernel, parallel, fold, reduction))
            .unwrap_or_default();
        let is_scattered = |&(at, size): &(&Location, i64)| {
            dims.last()
                .is_some_and(|dim| at.offset.constant_stride(dim.axis).is_none_or(|stride| stride.abs() > 4 * size))
        };
        let scattered = kernel.loads(parallel.values()).find(is_scattered);
        let mut plans = Vec::new();
        if let Some((fold, lanes)) = along.filter(|_| contractions.is_empty() || scattered.is_some()) {
            let is_short = fold
                .dims
                .iter()
                .try_fold(1, |terms: u32, dim| terms.checked_mul(dim.constant()?))
                .is_some_and(|terms| terms <= 8 * lanes);
            let rows = dims.last().and_then(|dim| Some((dim.axis, dim.constant()?.min(if is_short { 8 } else { 4 }))));
            // Eight rows share their last shuffles best, but their sums may not fit the accumulators.
            let fewer = rows.filter(|&(_, rows)| rows > 4).map(|(axis, _)| (axis, 4));
            plans.extend(
                rows.into_iter().chain(fewer).map(|rows| plan(vec![rows], Strategy::Along { lanes, copies: 1 })),
            );
            let pair = rows.filter(|&(_, rows)| rows >= 2).map(|(axis, _)| (axis, 2));
            plans.extend(
                wider.map(|_| plan(pair.into_iter().collect(), Strategy::Along { lanes: multiplier_lanes, copies: 1 })),
            );
            plans.push(plan(Vec::new(), Strategy::Along { lanes, copies: 2 }));
        }
        // A load that runs along another dimension than the stores do is turned round in square tiles.
        if let Some((at, size)) = scattered.filter(|_| folds.is_empty())
            && let Some(other) = dims.iter().find(|dim| at.offset.constant_stride(dim.axis) == Some(size))
        {
            let word = i64::from(graph.model.tile_row_bits() / 8);
            let side = |dim: &Dim, size: i64| (dim.axis, dim.constant().unwrap_or(u32::MAX).min((word / size) as u32));
            let sizes = vec![side(dims[dims.len() - 1], kernel.bytes(parallel.stores[0].value)), side(other, size)];
            plans.push(Plan { is_exact: true, ..plan(sizes, Strategy::Transposed) });
        }
        if is_long(graph, &parallel.dims)
            && (scattered.is_none()
                || plans.iter().all(|plan| plan.is_exact && dims.iter().any(|dim| dim.constant().is_none())))
        {
            let widths = &widths[usize::from(!contractions.is_empty())..];
            // Short rows of a run-time length spend more on their own guards than on their work.
            if dims.len() > 1 && dims.last().is_some_and(|dim| dim.constant().is_none()) && scattered.is_none() {
                plans.extend(
                    widths.iter().map(|&lanes| Plan { is_exact: true, ..plan(fill(&dims, lanes), Strategy::Across) }),
                );
            }
            plans.extend(widths.iter().map(|&lanes| plan(fill(&dims, lanes), Strategy::Across)));
            // Between bytes, the recipes for floats may fit the stack only at one register of those.
            let float_lanes = graph.model.vector_bits / Type::F32.bits();
            let has_floats = listing.iter().any(|&id| kernel[id].axes != 0 && kernel[id].ty == Type::F32);
            if has_floats && graph.fp < FpMode::Fast && widths.iter().all(|&lanes| lanes > float_lanes) {
                plans.push(plan(fill(&dims, float_lanes), Strategy::Across));
            }
        }
        // Where the rows are few or far apart, each ordered sum may be better off by itself.
        if free.is_none() && (scattered.is_some() || plans.is_empty()) {
            plans.extend(ordered);
        }
        for contraction in contractions {
            let sizes = match contraction.tile() {
                Some(tile) => parallel.dims.iter().map(|dim| (dim.axis, tile.size_on(dim.axis))).collect(),
                None => fill(&dims[dims.len() - 1..], widest),
            };
            plans.push(Plan {
                is_exact: contraction.tile().is_some(),
                ..plan(sizes, Strategy::Contract(contraction.into()))
            });
        }
        plans
    }
}

/// The plans that compute a reduction's terms in vectors, and keep their order.
fn ordered_plans(graph: &Graph, kernel: &Kernel, reduction: Reduction, lanes: u32) -> Vec<Plan> {
    let has_arithmetic = kernel.listing([reduction.term]).len() > 2;
    let plain = has_arithmetic.then_some(Strategy::Ordered { lanes, unpacks: false });
    // It is faster, but needs more stack.
    let unpacked = (!is_associative(graph, reduction.operation)
        && is_softened_sum(graph, reduction.operation, kernel[reduction.term].ty))
    .then_some(Strategy::Ordered { lanes: graph.model.vector_bits / Type::F32.bits(), unpacks: true });
    unpacked.into_iter().chain(plain).map(|strategy| Plan::new(Vec::new(), strategy)).collect()
}

/// The tiles along its row that keep a loop's order.
fn ordered_tiles(
    graph: &Graph,
    kernel: &Kernel,
    parallel: &ParallelLoop,
    order: Order,
    widths: [u32; 2],
) -> Vec<(Axis, u32)> {
    const MIN_LANES: u32 = 8;
    let Some(row) = parallel.dims.last().filter(|&row| is_long(graph, std::slice::from_ref(row))) else {
        return Vec::new();
    };
    let mut most = u32::MAX;
    if row.axis == order.axis {
        let has_vector_form = |&(_, scan): &(ExprId, &Fold)| Recurrence::of(graph, kernel, scan).is_some();
        most =
            if kernel.scans(parallel.values()).iter().all(has_vector_form) { 1 << order.max_points.ilog2() } else { 1 };
    }
    let mut sizes: Vec<(Axis, u32)> = widths.map(|lanes| (row.axis, lanes.min(most))).into();
    sizes.retain(|&(_, lanes)| lanes >= MIN_LANES);
    sizes.dedup();
    sizes
}

/// Whether some `--fp` mode lets the terms be combined in any order.
fn is_reduction(graph: &Graph, reduction: Reduction) -> bool {
    is_associative(graph, reduction.operation)
        || matches!(reduction.operation.op.generic(), Some(Generic::FAdd | Generic::FMul))
}

/// Whether some dimensions can hold enough points to be worth a vector.
fn is_long(graph: &Graph, dims: &[Dim]) -> bool {
    const MIN_POINTS: i64 = 8;
    let most = |dim: &Dim| {
        let terms = dim.extent.terms.iter().map(|(monomial, factor)| {
            monomial.iter().fold(factor.abs(), |most, &atom| {
                most.saturating_mul(graph.range(atom).max.max(graph.range(atom).min.saturating_neg()))
            })
        });
        terms.fold(dim.extent.constant, i64::saturating_add)
    };
    dims.iter().map(most).fold(1, i64::saturating_mul) >= MIN_POINTS
}

impl Plan {
    fn new(sizes: Vec<(Axis, u32)>, strategy: Strategy) -> Plan {
        Plan { sizes, strategy, is_exact: false, least_trips: 1 }
    }

    /// Whether its tile is a stretch of a row, which can be cut short.
    fn is_by_rows(&self) -> bool {
        !self.sizes.is_empty()
            && !self.is_exact
            && (matches!(self.strategy, Strategy::Across)
                || matches!(&self.strategy, Strategy::Contract(contraction) if contraction.tile().is_none()))
    }

    fn lanes(&self) -> u32 {
        self.sizes.iter().map(|&(_, size)| size).product()
    }

    fn describe(&self) -> String {
        let lanes = self.lanes();
        match &self.strategy {
            Strategy::Across => format!("vectorized, {lanes} lanes at a time"),
            Strategy::Transposed => {
                format!("vectorized, in transposed tiles of {}x{}", self.sizes[0].1, self.sizes[1].1)
            }
            Strategy::Along { lanes: terms, copies } => {
                format!("vectorized along its reduction, in {} accumulators of {terms} lanes", lanes * copies)
            }
            Strategy::Ordered { lanes, .. } => {
                format!("its terms are vectorized, {lanes} lanes at a time, and added in order")
            }
            Strategy::Contract(contraction) => format!("vectorized {}", contraction.describe()),
        }
    }
}
