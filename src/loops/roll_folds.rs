//! Brings reductions to their most compact form. Unrolled terms and unrolled inner loops become dimensions of one fold.
//!
//! ```text
//! s = fold c of x[c];  s = fold c of x[32 + c] from s    =>    s = fold k < 2, c of x[32*k + c]
//! ```
//!
//! The terms keep their order, unless the operation is associative.

use super::fold::{Reduction, identity, is_associative};
use super::kernel::{Axis, Dim, Expr, ExprId, FIRST_CHAIN_AXIS, Fold, Kernel, Linear, ParallelLoop};
use super::reroll::{MIN_TERMS, progression, runs_on, shape_of, with_axis};
use crate::graph::{Affine, GraphBuilder, Operation};
use crate::ir::{Constant, Type};
use crate::ops::Generic;
use rustc_hash::FxHashSet;

/// A chain whose links are shared can have exponentially many terms.
const MAX_TERMS: usize = 4096;
/// An inner sum of more terms is cheaper to scale once than term by term.
const MAX_SCALED_TERMS: u32 = 32;

struct Roller<'r, 'a> {
    graph: &'r mut GraphBuilder<'a>,
    kernel: &'r mut Kernel,
    /// The next axis that is free.
    axis: &'r mut Axis,
}

pub fn compact_folds(graph: &mut GraphBuilder, kernel: &mut Kernel, root: ExprId, has_chains: &mut bool) -> ExprId {
    let mut links = FxHashSet::default();
    for user in kernel.listing([root]) {
        let is_link = |&operand: &ExprId| match (&kernel[user].expr, &kernel[operand].expr) {
            (Expr::Apply(outer, _), Expr::Apply(inner, _)) => outer == inner,
            (Expr::Fold(later), Expr::Fold(earlier)) => later.init == operand && later.dims == earlier.dims,
            _ => false,
        };
        links.extend(kernel[user].expr.operands().into_iter().filter(is_link));
    }
    let mut axis = FIRST_CHAIN_AXIS;
    kernel.rewrite(root, |kernel, id, expr| {
        let ty = kernel[id].ty;
        let mut roller = Roller { graph, kernel, axis: &mut axis };
        let rolled = match &expr {
            _ if links.contains(&id) => None,
            Expr::Apply(operation, _) => roller.chain_of_terms(*operation, &expr, ty),
            Expr::Fold(fold) => roller.chain_of_folds(fold),
            _ => None,
        };
        *has_chains |= rolled.is_some();
        match rolled.map_or(expr, Expr::Fold) {
            Expr::Fold(fold) => {
                let fold = absorb_inner_sum(graph, kernel, &fold).unwrap_or(fold);
                Expr::Fold(flatten(kernel, fold))
            }
            other => other,
        }
    })
}

/// For sums whose steps took in several terms until those were gathered.
pub fn absorb_inner_sums(graph: &mut GraphBuilder, kernel: &mut Kernel) {
    kernel.rewrite_roots(|kernel, expr| match expr {
        Expr::Fold(fold) => match absorb_inner_sum(graph, kernel, &fold) {
            Some(absorbed) => Expr::Fold(flatten(kernel, absorbed)),
            None => Expr::Fold(fold),
        },
        other => other,
    });
}

impl Roller<'_, '_> {
    /// The dimensions, outermost first, along which `first` takes on each of some offsets in turn.
    fn spread(&mut self, mut first: ExprId, mut offsets: Vec<Vec<i64>>) -> Option<(Vec<Dim>, ExprId)> {
        let mut steps = Vec::new();
        while offsets.len() > 1 {
            let (count, step) = progression(&offsets);
            let is_like_first =
                |block: &[Vec<i64>]| block.len() == count && progression(block) == (count, step.clone());
            if step.iter().all(|&step| step == 0) || !offsets.chunks(count).all(is_like_first) {
                return None;
            }
            offsets = offsets.into_iter().step_by(count).collect();
            steps.push((count, step));
        }
        if usize::from(*self.axis) + steps.len() > u64::BITS as usize {
            return None;
        }
        let mut dims = Vec::new();
        for (count, step) in steps {
            first = with_axis(self.kernel, first, *self.axis, &step);
            dims.insert(0, Dim { axis: *self.axis, extent: Affine::constant(count as i64) });
            *self.axis += 1;
        }
        Some((dims, first))
    }

    /// Makes one fold of several that each start from the one before, and whose steps differ by offsets alone.
    fn chain_of_folds(&mut self, last: &Fold) -> Option<Fold> {
        let (shape, last_offsets) = shape_of(self.kernel, last.step);
        let mut offsets = vec![last_offsets];
        let mut first = last.clone();
        while let Some(earlier) =
            self.kernel.fold(first.init).filter(|earlier| (&earlier.dims, earlier.level) == (&last.dims, last.level))
        {
            let (earlier_shape, earlier_offsets) = shape_of(self.kernel, earlier.step);
            if earlier_shape != shape {
                break;
            }
            offsets.push(earlier_offsets);
            first = earlier.clone();
        }
        if offsets.len() < 2 {
            return None;
        }
        offsets.reverse();
        let (dims, step) = self.spread(first.step, offsets)?;
        Some(Fold { dims: [dims, first.dims].concat(), step, ..first })
    }

    /// The operands at the ends of a chain of one operation, in order.
    fn terms_of(&self, operation: Operation, expr: &Expr, may_regroup: bool) -> Vec<ExprId> {
        let kernel = &*self.kernel;
        let is_link = |id: ExprId| matches!(&kernel[id].expr, Expr::Apply(inner, _) if *inner == operation);
        // In a strict sum, each link has one term and goes on in its other operand. The terms come out last first.
        let strict_order = |pair: &mut [ExprId]| {
            if !may_regroup && (is_link(pair[1]) || kernel[pair[1]].accumulators != 0) {
                pair.swap(0, 1);
            }
        };
        let mut terms = Vec::new();
        let mut pending = expr.operands().to_vec();
        strict_order(&mut pending);
        while terms.len() < MAX_TERMS
            && let Some(id) = pending.pop()
        {
            if is_link(id) && (may_regroup || pending.is_empty()) {
                let length = pending.len();
                pending.extend(kernel[id].expr.operands());
                strict_order(&mut pending[length..]);
            } else {
                terms.push(id);
            }
        }
        terms.reverse();
        terms
    }

    /// Makes a fold of `((first + t0) + t1) + ...`, where the terms differ by offsets alone.
    fn chain_of_terms(&mut self, operation: Operation, expr: &Expr, ty: Type) -> Option<Fold> {
        let may_regroup = is_associative(self.graph, operation);
        if !may_regroup && !operation.op.is(Generic::FAdd) {
            return None;
        }
        let terms = self.terms_of(operation, expr, may_regroup);
        let kernel = &*self.kernel;
        let shapes: Vec<_> = terms.iter().map(|&term| (shape_of(kernel, term), term)).collect();
        let ((usual, _), _) = shapes.iter().filter(|(_, term)| kernel[*term].accumulators == 0).nth(terms.len() / 3)?;
        let (mut like, others): (Vec<_>, Vec<_>) = shapes.iter().partition(|((shape, _), _)| shape == usual);
        let start = match others[..] {
            [] => None,
            [&(_, other)] if may_regroup || other == terms[0] => Some(other),
            _ => return None,
        };
        let is_unrolled_step = start.is_some_and(|start| matches!(kernel[start].expr, Expr::Accumulator(_)));
        let least = if is_unrolled_step || kernel.has_fold(like[0].1) { 2 } else { MIN_TERMS };
        if terms.len() >= MAX_TERMS || like.len() < least {
            return None;
        }
        if may_regroup {
            like.sort_by_key(|((_, offsets), _)| offsets);
        }
        let init = match start {
            Some(start) => start,
            None => self.kernel.add(Expr::Invariant(identity(self.graph, operation, ty)?), ty),
        };
        let level = *self.axis;
        let offsets: Vec<Vec<i64>> = like.iter().map(|((_, offsets), _)| offsets.clone()).collect();
        // A small stencil in two dimensions is better left as it is.
        if progression(&offsets).0 < least {
            return None;
        }
        let (dims, term) = self.spread(like[0].1, offsets)?;
        let operands = [self.kernel.add(Expr::Accumulator(level), ty), term];
        let step = self.kernel.add(Expr::Apply(operation, operands[..].into()), ty);
        Some(Fold { dims, level, init, step })
    }
}

/// Makes one fold of a sum of sums. A short inner sum may be scaled first, as a group of quantized weights is.
fn absorb_inner_sum(graph: &mut GraphBuilder, kernel: &mut Kernel, outer: &Fold) -> Option<Fold> {
    let Reduction { operation, term } =
        Reduction::of(kernel, outer).filter(|each| is_associative(graph, each.operation))?;
    let ty = kernel[term].ty;
    let (sum, scaling) = match (&kernel[term].expr, operation.op.generic()?) {
        (Expr::Fold(_), _) => (term, None),
        (Expr::Apply(product, factors), add @ (Generic::Add | Generic::FAdd))
            if product.op.is(if add == Generic::Add { Generic::Mul } else { Generic::FMul })
                && is_associative(graph, *product) =>
        {
            let side = factors.iter().position(|&factor| kernel.fold(factor).is_some())?;
            (factors[side], Some((*product, factors[1 - side])))
        }
        _ => return None,
    };
    let inner = kernel.fold(sum)?.clone();
    let reduction = Reduction::of(kernel, &inner).filter(|each| each.operation == operation)?;
    let Expr::Invariant(start) = kernel[inner.init].expr else { return None };
    let is_sum_from_zero =
        operation.op.is(Generic::FAdd) && graph.constant(start).and_then(Constant::as_splat) == Some(0);
    if !is_sum_from_zero && Some(start) != identity(graph, operation, ty) {
        return None;
    }
    let mut term = reduction.term;
    if let Some((product, scale)) = scaling {
        let terms = inner.dims.iter().try_fold(1, |terms: u32, dim| terms.checked_mul(dim.constant()?))?;
        if terms > MAX_SCALED_TERMS || kernel.has_fold(scale) {
            return None;
        }
        term = kernel.add(Expr::Apply(product, [term, scale][..].into()), ty);
    }
    let accumulator = kernel.add(Expr::Accumulator(outer.level), ty);
    let step = kernel.add(Expr::Apply(operation, [accumulator, term][..].into()), ty);
    Some(Fold { dims: [&outer.dims[..], &inner.dims].concat(), step, ..outer.clone() })
}

/// Writes out each fold over the few fields of a record. Lanes then run across the records, whose fields are loaded
/// together. Sums of products stay, for the matrix modes.
pub fn expand_folds_over_records(kernel: &mut Kernel) {
    const MAX_FIELDS: u32 = 8;
    kernel.rewrite_roots(|kernel, expr| {
        let Expr::Fold(fold) = &expr else { return expr };
        let [dim] = &fold.dims[..] else { return expr };
        let Some(fields @ 2..=MAX_FIELDS) = dim.constant() else { return expr };
        let is_of_records = kernel.loads([fold.step]).any(|(at, size)| {
            let mut strides = at.offset.strides.values().filter_map(Affine::as_constant);
            at.offset.constant_stride(dim.axis) == Some(size)
                && strides.any(|stride| stride == size * i64::from(fields))
        });
        let listing = kernel.listing([fold.step]);
        let multiplies = listing.iter().any(|&id| {
            [Generic::Mul, Generic::FMul].into_iter().any(|product| kernel.operands_of(id, product).is_some())
        });
        if !is_of_records || multiplies || kernel.has_fold(fold.step) || !kernel.scans([fold.step]).is_empty() {
            return expr;
        }
        let mut running = fold.init;
        for field in 0..i64::from(fields) {
            let at_field = |linear: &Linear| {
                let fixed = linear.fixed.plus(&linear.stride(dim.axis).scaled(field));
                Linear { fixed, ..linear.without_axis(dim.axis) }
            };
            let mut step = kernel.map_linears(fold.step, at_field);
            let accumulator = kernel.add(Expr::Accumulator(fold.level), kernel[fold.step].ty);
            kernel.substitute([&mut step], &[(accumulator, running)].into_iter().collect());
            running = step;
        }
        kernel[running].expr.clone()
    });
}

/// Turns round each dimension of a sum along which a load moves against the stores, as `x[i - k]` does in a filter.
/// That load is then a window that slides along both.
pub fn slide_with_stores(graph: &GraphBuilder, kernel: &mut Kernel, parallel: &mut ParallelLoop) {
    let Some(row) = parallel.dims.last().map(|dim| dim.axis) else { return };
    let store = &mut parallel.stores[0];
    store.value = kernel.rewrite(store.value, |kernel, _, mut expr| {
        let Expr::Fold(fold) = &mut expr else { return expr };
        if !Reduction::of(kernel, fold)
            .is_some_and(|each| is_associative(graph, each.operation) && !kernel.has_fold(each.term))
        {
            return expr;
        }
        for dim in fold.dims.clone() {
            let moves_against = kernel.loads([fold.step]).any(|(at, size)| {
                (at.offset.constant_stride(row), at.offset.constant_stride(dim.axis)) == (Some(size), Some(-size))
            });
            if moves_against {
                fold.step = kernel.map_linears(fold.step, |linear| linear.turned_round(&dim));
            }
        }
        expr
    });
}

/// Whether two dimensions that `step` runs on along have fewer than 2^31 points together. Memory has no room for more.
fn product_fits(kernel: &Kernel, step: ExprId, outer: &Dim, inner: &Dim) -> bool {
    if kernel[step].axes >> inner.axis & 1 == 0 {
        return false;
    }
    let points = outer.extent.times(&inner.extent).as_constant();
    points.is_some_and(|points| i32::try_from(points).is_ok())
        || kernel.loads([step]).any(|(at, _)| at.offset.constant_stride(inner.axis).is_some_and(|stride| stride != 0))
}

/// Makes one fold of a fold whose step is another, and merges its dimensions where their order allows.
fn flatten(kernel: &mut Kernel, mut fold: Fold) -> Fold {
    if let Expr::Fold(inner) = kernel[fold.step].expr.clone()
        && kernel[inner.init].expr == Expr::Accumulator(fold.level)
        && kernel[inner.step].accumulators >> fold.level & 1 == 0
        && inner.level != fold.level
    {
        fold = Fold { dims: [fold.dims, inner.dims].concat(), init: fold.init, ..inner };
    }
    while let Some(outer) = fold.dims.windows(2).position(|pair| {
        runs_on(kernel.linears([fold.step]), &pair[0], &pair[1]) && product_fits(kernel, fold.step, &pair[0], &pair[1])
    }) {
        let Dim { axis, extent } = fold.dims.remove(outer);
        fold.dims[outer].extent = fold.dims[outer].extent.times(&extent);
        fold.step = kernel.map_linears(fold.step, |linear| linear.without_axis(axis));
    }
    fold
}
