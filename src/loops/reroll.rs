//! Brings a kernel to its most compact form: repeated stores and terms become dimensions, and dimensions that run
//! on from one another merge. Sixteen short vectors in a loop, a square nest and an unrolled one all end up alike.
//!
//! Each step renumbers the points of a parallel loop, or the terms of a fold in their order, and leaves what a point computes
//! alone. Turning a dimension round and merging two put an extent into the indices that move along it, which is exact
//! because a [`Dim`] holds at their width. Two dimensions merge only if their product is sure to fit one.

use super::fold::is_associative;
use super::kernel::{
    Axis, Dim, Expr, ExprId, FIRST_CHAIN_AXIS, FIRST_ROLLED_AXIS, Fold, Kernel, Linear, ParallelLoop, State,
};
use crate::graph::{Affine, GraphBuilder, Operation};
use crate::ir::Type;
use crate::ops::Generic;
use rustc_hash::FxHashMap;

/// A sum needs this many like terms to be taken for an unrolled loop.
const MIN_TERMS: usize = 8;

/// An expression without the constant parts of its addresses and indices, which come beside it.
type Shape = Vec<(Expr, Type)>;

fn shape_of(kernel: &Kernel, root: ExprId) -> (Shape, Vec<i64>) {
    let (mut positions, mut shape, mut offsets) = (FxHashMap::default(), Vec::new(), Vec::new());
    for id in kernel.listing([root]) {
        let mut expr = kernel[id].expr.clone().map_operands(|operand| positions[&operand]);
        if let Some(linear) = expr.linear_mut() {
            offsets.push(std::mem::take(&mut linear.fixed.constant));
        }
        positions.insert(id, ExprId::at(shape.len()));
        shape.push((expr, kernel[id].ty));
    }
    (shape, offsets)
}

fn difference(later: &[i64], earlier: &[i64]) -> Vec<i64> {
    later.iter().zip(earlier).map(|(later, earlier)| later.wrapping_sub(*earlier)).collect()
}

/// How many of the offsets, from the first on, are evenly spaced, and their spacing.
fn progression(offsets: &[Vec<i64>]) -> (usize, Vec<i64>) {
    let Some(step) = offsets.get(1).map(|second| difference(second, &offsets[0])) else { return (1, Vec::new()) };
    (1 + offsets.windows(2).take_while(|pair| difference(&pair[1], &pair[0]) == step).count(), step)
}

fn with_axis(kernel: &mut Kernel, root: ExprId, axis: Axis, steps: &[i64]) -> ExprId {
    let mut steps = steps.iter();
    kernel.map_linears(root, |linear| {
        linear.clone().with_stride(axis, Affine::constant(steps.next().copied().unwrap_or(0)))
    })
}

/// Returns whether anything was re-rolled. Without `rolls_stores`, like stores stay side by side in their parallel loop.
pub fn reroll(graph: &mut GraphBuilder, kernel: &mut Kernel, rolls_stores: bool) -> bool {
    reuse_outputs(kernel);
    let stores = kernel.loops.len();
    let mut has_chains = false;
    let mut loops = std::mem::take(&mut kernel.loops);
    for parallel in &mut loops {
        parallel.stores[0].value = compact_folds(graph, kernel, parallel.stores[0].value, &mut has_chains);
    }
    for index in 0..kernel.results.len() {
        kernel.results[index].1 = compact_folds(graph, kernel, kernel.results[index].1, &mut has_chains);
    }
    if rolls_stores {
        for axis in FIRST_ROLLED_AXIS..FIRST_CHAIN_AXIS {
            let count = loops.len();
            loops = roll_stores(kernel, loops, axis);
            if loops.len() == count {
                break;
            }
        }
    }
    let is_rolled = has_chains || loops.len() < stores;
    for mut parallel in loops {
        merge_dims(kernel, &mut parallel);
        match kernel.loops.iter_mut().rev().take(MIN_TERMS).find(|known| known.dims == parallel.dims) {
            Some(known) => known.stores.extend(parallel.stores),
            None => kernel.loops.push(parallel),
        }
    }
    is_rolled
}

/// A result reads back what a parallel loop of the same loop has stored, rather than computing it again.
fn reuse_outputs(kernel: &mut Kernel) {
    let stored: Vec<_> = kernel
        .loops
        .iter()
        .filter(|parallel| parallel.dims.len() == 1)
        .map(|parallel| parallel.stores[0].clone())
        .collect();
    let stored: FxHashMap<_, _> = stored
        .into_iter()
        .filter(|store| matches!(kernel[store.value].expr, Expr::Apply(..)))
        .map(|store| (store.value, store.at))
        .collect();
    for index in 0..kernel.results.len() {
        let reload = |_: &mut Kernel, id, expr| {
            stored.get(&id).map_or(expr, |at| Expr::Load { at: at.clone(), state: State::Exit })
        };
        kernel.results[index].1 = kernel.rewrite(kernel.results[index].1, reload);
    }
}

fn roll_stores(kernel: &mut Kernel, loops: Vec<ParallelLoop>, axis: Axis) -> Vec<ParallelLoop> {
    let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<(Vec<i64>, ParallelLoop)>>::new());
    for parallel in loops {
        let (at, (shape, offsets)) = (&parallel.stores[0].at, shape_of(kernel, parallel.stores[0].value));
        let number = *numbers
            .entry((parallel.dims.clone(), at.base, at.offset.without_constant(), shape))
            .or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(([&[at.offset.fixed.constant], &offsets[..]].concat(), parallel));
    }
    let mut rolled = Vec::new();
    for mut group in groups {
        group.sort_by(|a, b| a.0.cmp(&b.0));
        let (offsets, loops): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let mut first = 0;
        while let Some(mut parallel) = loops.get(first).cloned() {
            let (count, steps) = progression(&offsets[first..]);
            if count > 1 {
                let store = &mut parallel.stores[0];
                store.at.offset = store.at.offset.clone().with_stride(axis, Affine::constant(steps[0]));
                store.value = with_axis(kernel, store.value, axis, &steps[1..]);
                parallel.dims.push(Dim { axis, extent: Affine::constant(count as i64) });
            }
            rolled.push(parallel);
            first += count;
        }
    }
    rolled
}

/// Whether `outer` steps exactly over all of `inner` everywhere.
fn runs_on<'l>(mut linears: impl Iterator<Item = &'l Linear>, outer: &Dim, inner: &Dim) -> bool {
    linears.all(|linear| linear.stride(outer.axis) == linear.stride(inner.axis).times(&inner.extent))
}

fn merge_dims(kernel: &mut Kernel, parallel: &mut ParallelLoop) {
    let change = |kernel: &mut Kernel, parallel: &mut ParallelLoop, change: &dyn Fn(&Linear) -> Linear| {
        let store = &mut parallel.stores[0];
        (store.at.offset, store.value) = (change(&store.at.offset), kernel.map_linears(store.value, change));
    };
    // The points may come in any order, so a dimension that runs backwards is turned round.
    for Dim { axis, extent } in parallel.dims.clone() {
        if parallel.stores[0].at.offset.constant_stride(axis).is_some_and(|stride| stride < 0) {
            change(kernel, parallel, &|linear| {
                let fixed = linear.fixed.plus(&linear.stride(axis).times(&extent.shifted(-1)));
                Linear { fixed, ..linear.clone() }.with_stride(axis, linear.stride(axis).scaled(-1))
            });
        }
    }
    loop {
        let (store, dims) = (&parallel.stores[0], &parallel.dims);
        let linears: Vec<&Linear> = kernel.linears([store.value]).chain([&store.at.offset]).collect();
        let mut pairs = (0..dims.len()).flat_map(|outer| (0..dims.len()).map(move |inner| (outer, inner)));
        let can_go = |&(outer, inner): &(usize, usize)| {
            outer != inner
                && (dims[outer].constant() == Some(1) || runs_on(linears.iter().copied(), &dims[outer], &dims[inner]))
        };
        let Some((outer, inner)) = pairs.find(can_go) else { break };
        parallel.dims[inner].extent = parallel.dims[inner].extent.times(&parallel.dims[outer].extent);
        let gone = parallel.dims.remove(outer).axis;
        change(kernel, parallel, &|linear| linear.without_axis(gone));
    }
    let offset = parallel.stores[0].at.offset.clone();
    parallel.dims.sort_by_key(|dim| std::cmp::Reverse(offset.constant_stride(dim.axis).unwrap_or(i64::MAX)));
}

fn compact_folds(graph: &mut GraphBuilder, kernel: &mut Kernel, root: ExprId, has_chains: &mut bool) -> ExprId {
    let listing = kernel.listing([root]);
    let is_link = |user: ExprId, operand: ExprId| match (&kernel[user].expr, &kernel[operand].expr) {
        (Expr::Apply(outer, _), Expr::Apply(inner, _)) => outer == inner,
        _ => false,
    };
    let links = listing
        .iter()
        .flat_map(|&user| kernel[user].expr.operands().into_iter().filter(move |&operand| is_link(user, operand)));
    let links: rustc_hash::FxHashSet<ExprId> = links.collect();
    let mut axis = FIRST_CHAIN_AXIS;
    kernel.rewrite(root, |kernel, id, expr| {
        let ty = kernel[id].ty;
        let rolled = match &expr {
            Expr::Apply(operation, _) if !links.contains(&id) && axis < 64 => {
                roll_chain(graph, kernel, *operation, &expr, ty, axis)
            }
            _ => None,
        };
        axis += u8::from(rolled.is_some());
        *has_chains |= rolled.is_some();
        match rolled.map_or(expr, Expr::Fold) {
            Expr::Fold(fold) => Expr::Fold(flatten(kernel, fold)),
            other => other,
        }
    })
}

/// Restates `((first + t0) + t1) + ...` as a fold, where the terms differ by evenly spaced offsets alone.
fn roll_chain(
    graph: &mut GraphBuilder,
    kernel: &mut Kernel,
    operation: Operation,
    expr: &Expr,
    ty: Type,
    axis: Axis,
) -> Option<Fold> {
    /// A chain whose links are shared can have exponentially many terms.
    const MAX_TERMS: usize = 4096;
    let is_free = is_associative(graph, operation);
    if !is_free && !operation.op.is(Generic::FAdd) {
        return None;
    }
    let (mut terms, mut pending) = (Vec::new(), expr.operands().to_vec());
    let is_link = |id: ExprId| matches!(&kernel[id].expr, Expr::Apply(inner, _) if *inner == operation);
    // In a strict sum, each link has one term and goes on in its other operand. The terms come out last first.
    let strict_order = |pair: &mut [ExprId]| {
        if !is_free && (is_link(pair[1]) || kernel[pair[1]].accumulators != 0) {
            pair.swap(0, 1);
        }
    };
    strict_order(&mut pending);
    while let Some(id) = pending.pop().filter(|_| terms.len() < MAX_TERMS) {
        if is_link(id) && (is_free || pending.is_empty()) {
            let length = pending.len();
            pending.extend(kernel[id].expr.operands());
            strict_order(&mut pending[length..]);
        } else {
            terms.push(id);
        }
    }
    terms.reverse();
    let shapes: Vec<_> = terms.iter().map(|&term| shape_of(kernel, term)).collect();
    let usual =
        &shapes.iter().zip(&terms).filter(|(_, term)| kernel[**term].accumulators == 0).nth(terms.len() / 3)?.0.0;
    let (mut like, others): (Vec<_>, Vec<_>) = shapes.iter().zip(&terms).partition(|((shape, _), _)| shape == usual);
    let is_unrolled_step = others.len() == 1 && matches!(kernel[*others[0].1].expr, Expr::Accumulator(_));
    if terms.len() >= MAX_TERMS
        || like.len() < if is_unrolled_step { 2 } else { MIN_TERMS }
        || others.len() > 1
        || others.iter().any(|(_, other)| !is_free && **other != terms[0])
    {
        return None;
    }
    if is_free {
        like.sort_by_key(|((_, offsets), _)| offsets);
    }
    let (count, steps) = progression(&like.iter().map(|((_, offsets), _)| offsets.clone()).collect::<Vec<_>>());
    if count < like.len() || steps.iter().all(|&step| step == 0) {
        return None;
    }
    let init = match others.first() {
        Some((_, other)) => **other,
        None => kernel.add(Expr::Invariant(super::fold::identity(graph, operation, ty)?), ty),
    };
    let operands = [kernel.add(Expr::Accumulator(axis), ty), with_axis(kernel, *like[0].1, axis, &steps)];
    let step = kernel.add(Expr::Apply(operation, operands[..].into()), ty);
    Some(Fold { dims: vec![Dim { axis, extent: Affine::constant(count as i64) }], level: axis, init, step })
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
