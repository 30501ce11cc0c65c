//! Brings a kernel to its most compact form: repeated stores and terms become dimensions, and dimensions that run
//! on from one another merge. Sixteen short vectors in a loop, a square nest and an unrolled one all end up alike.
//!
//! Each step renumbers the points of a parallel loop, or the terms of a fold in their order, and leaves what a point
//! computes alone. Turning a dimension round and merging two put an extent into the indices that move along it, which
//! is exact because a [`Dim`] holds at their width. Two dimensions merge only if their product is sure to fit one.

use super::kernel::{
    Axis, Dim, Expr, ExprId, FIRST_CHAIN_AXIS, FIRST_ROLLED_AXIS, Kernel, Linear, ParallelLoop, State,
};
use super::roll_folds::{compact_folds, slide_with_stores};
use crate::graph::{Affine, GraphBuilder};
use crate::ir::Type;
use rustc_hash::FxHashMap;

/// A sum needs this many like terms to be taken for an unrolled loop.
pub(super) const MIN_TERMS: usize = 8;

/// An expression without the constant parts of its addresses and indices, which come beside it.
pub(super) type Shape = Vec<(Expr, Type)>;

pub(super) fn shape_of(kernel: &Kernel, root: ExprId) -> (Shape, Vec<i64>) {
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
pub(super) fn progression(offsets: &[Vec<i64>]) -> (usize, Vec<i64>) {
    let Some(step) = offsets.get(1).map(|second| difference(second, &offsets[0])) else { return (1, Vec::new()) };
    (1 + offsets.windows(2).take_while(|pair| difference(&pair[1], &pair[0]) == step).count(), step)
}

pub(super) fn with_axis(kernel: &mut Kernel, root: ExprId, axis: Axis, steps: &[i64]) -> ExprId {
    let mut steps = steps.iter();
    kernel.map_linears(root, |linear| {
        linear.clone().with_stride(axis, Affine::constant(steps.next().copied().unwrap_or(0)))
    })
}

/// Returns whether anything was re-rolled. Without `rolls_stores`, like stores stay side by side in their parallel
/// loop.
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
        slide_with_stores(graph, kernel, &mut parallel);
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
                parallel.is_as_written = false;
                parallel.dims.push(Dim { axis, extent: Affine::constant(count as i64) });
            }
            rolled.push(parallel);
            first += count;
        }
    }
    rolled
}

/// Whether `outer` steps exactly over all of `inner` everywhere.
pub(super) fn runs_on<'l>(mut linears: impl Iterator<Item = &'l Linear>, outer: &Dim, inner: &Dim) -> bool {
    linears.all(|linear| linear.stride(outer.axis) == linear.stride(inner.axis).times(&inner.extent))
}

fn change_linears(kernel: &mut Kernel, parallel: &mut ParallelLoop, change: &dyn Fn(&Linear) -> Linear) {
    parallel.is_as_written = false;
    for store in &mut parallel.stores {
        store.at.offset = change(&store.at.offset);
        store.value = kernel.map_linears(store.value, change);
    }
}

/// Makes the first store walk up memory, innermost dimension last. A dimension with an order is then taken from its
/// other end, and one with a scan stays as it is.
pub(super) fn arrange_dims(kernel: &mut Kernel, parallel: &mut ParallelLoop) {
    let has_scans = !kernel.scans(parallel.values()).is_empty();
    for dim in parallel.dims.clone() {
        let order = parallel.order.as_mut().filter(|order| order.axis == dim.axis);
        let walks_down = parallel.stores[0].at.offset.constant_stride(dim.axis).is_some_and(|stride| stride < 0);
        if walks_down && !(has_scans && order.is_some()) {
            order.into_iter().for_each(|order| order.is_descending = true);
            parallel.turned_axes |= 1 << dim.axis;
            change_linears(kernel, parallel, &|linear| linear.turned_round(&dim));
        }
    }
    let offset = &parallel.stores[0].at.offset;
    parallel.dims.sort_by_key(|dim| std::cmp::Reverse(offset.constant_stride(dim.axis).map_or(i64::MAX, i64::abs)));
}

fn merge_dims(kernel: &mut Kernel, parallel: &mut ParallelLoop) {
    arrange_dims(kernel, parallel);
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
        change_linears(kernel, parallel, &|linear| linear.without_axis(gone));
    }
}
