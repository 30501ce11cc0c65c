//! Orders the statements of a loop whose trips depend on one another, by the distances of those dependences.
//!
//! ```text
//! for i { c[i] = a[i];  a[i + 1] = b[i] }    =>    for i { a[i + 1] = b[i] };  for i { c[i] = a[i] }
//! ```
//!
//! A lifted trip makes all its loads, and then all its stores. Take a store and another access with the same base and
//! strides, where the store on trip `t` has the address of the other on trip `t + d`.
//!
//! | The other | `d` | Must come first |
//! |---|---|---|
//! | Load | above 0 | The store, whose value is loaded `d` trips later |
//! | Load | up to 0 | The load |
//! | Store | above 0 | This store, which the other overwrites |
//!
//! Each store and each result is a *statement*. Statements that must each come before the other form one group, and the
//! groups become loops of their own, in an order that keeps every pair. Within a group the tiles run in order, with
//! loads before stores. That keeps the second row always, and the first if a tile has at most `d` points. A group with
//! the third stays scalar, and so holds back no other.

use super::Refusal;
use super::kernel::{Dim, Expr, ExprId, Kernel, Location, Order, ParallelLoop};
use super::reroll::arrange_dims;

/// Every pair of statements is compared.
const MAX_STATEMENTS: usize = 16;

struct Access<'k> {
    statement: usize,
    at: &'k Location,
    size: i64,
    is_store: bool,
}

struct Dependence {
    first: usize,
    second: usize,
    /// The most points that a tile with both statements may have. `None` if they meet only within one trip.
    max_points: Option<u32>,
}

/// For a kernel as it was lifted, with one store in each loop.
pub fn distribute(kernel: &mut Kernel) -> Result<(), Refusal> {
    let dims = kernel.loops.first().ok_or(Refusal::Carried)?.dims.clone();
    let roots: Vec<ExprId> = kernel.roots().collect();
    let runs_with_stores = |&(_, result): &(_, ExprId)| {
        kernel.listing([result]).into_iter().filter_map(|id| kernel.fold(id)).all(|fold| fold.dims == dims)
    };
    let is_perfect_nest = kernel.input_loops == dims.len()
        && kernel.loops.iter().all(|parallel| parallel.dims == dims)
        && kernel.results.iter().all(runs_with_stores);
    if dims.is_empty() || !is_perfect_nest || roots.len() > MAX_STATEMENTS {
        return Err(Refusal::LoadMeetsStore);
    }
    // A scan belongs to the innermost loop.
    let has_scans = !kernel.scans(roots.iter().copied()).is_empty();
    let mut carriers: Vec<&Dim> = dims.iter().skip(if has_scans { dims.len() - 1 } else { 0 }).collect();
    let leading = &kernel.loops[0].stores[0].at.offset;
    carriers.sort_by_key(|dim| std::cmp::Reverse(leading.constant_stride(dim.axis).map(i64::unsigned_abs)));
    let accesses = accesses(kernel, &roots);
    let found = carriers.into_iter().find_map(|dim| Some((dim.clone(), dependences(kernel, &accesses, &dims, dim)?)));
    let (carrier, dependences) = found.ok_or(Refusal::LoadMeetsStore)?;

    let lifted = std::mem::take(&mut kernel.loops);
    for group in groups(roots.len(), &dependences) {
        if let Some(&result) = group.iter().find(|&&statement| statement >= lifted.len()) {
            if group.len() > 1 {
                return Err(Refusal::ReducesOverwritten);
            }
            kernel.loops_before.insert(kernel.results[result - lifted.len()].0, kernel.loops.len());
            continue;
        }
        let inside = dependences.iter().filter(|each| group.contains(&each.first) && group.contains(&each.second));
        let scans = kernel.scans(group.iter().map(|&statement| roots[statement]));
        let max_points = inside.filter_map(|each| each.max_points).chain(scans.first().map(|_| u32::MAX)).min();
        let mut parallel = ParallelLoop {
            dims: dims.clone(),
            stores: group.iter().map(|&statement| lifted[statement].stores[0].clone()).collect(),
            order: max_points.map(|max_points| Order { axis: carrier.axis, max_points, is_descending: false }),
            is_as_written: false,
            turned_axes: 0,
        };
        arrange_dims(kernel, &mut parallel);
        kernel.loops.push(parallel);
    }
    Ok(())
}

fn accesses<'k>(kernel: &'k Kernel, roots: &[ExprId]) -> Vec<Access<'k>> {
    let mut accesses = Vec::new();
    for (statement, &root) in roots.iter().enumerate() {
        if let Some(parallel) = kernel.loops.get(statement) {
            accesses.push(Access { statement, at: &parallel.stores[0].at, size: kernel.bytes(root), is_store: true });
        }
        for id in kernel.listing([root]) {
            if let Expr::Load { at, .. } = &kernel[id].expr {
                accesses.push(Access { statement, at, size: kernel.bytes(id), is_store: false });
            }
        }
    }
    accesses
}

/// `None` unless accesses with the same base and strides meet only at points that differ along `carrier` alone.
fn dependences(kernel: &Kernel, accesses: &[Access], dims: &[Dim], carrier: &Dim) -> Option<Vec<Dependence>> {
    let mut found = Vec::new();
    for store in accesses.iter().filter(|access| access.is_store) {
        let strides = store.at.offset.without_constant();
        let stride =
            strides.constant_stride(carrier.axis).filter(|stride| stride.unsigned_abs() >= store.size as u64)?;
        for other in accesses
            .iter()
            .filter(|other| other.at.base == store.at.base && other.at.offset.without_constant() == strides)
        {
            let gap = store.at.offset.fixed.constant.checked_sub(other.at.offset.fixed.constant)?;
            let past_a_step = gap.rem_euclid(stride.abs());
            if other.size != store.size {
                return None;
            }
            if past_a_step != 0 {
                // They interleave, as the fields of a record do.
                (dims.len() == 1 && (store.size..=stride.abs() - store.size).contains(&past_a_step)).then_some(())?;
                continue;
            }
            let distance = gap / stride;
            if !has_own_cells(store, dims, carrier, distance.abs())? {
                return None;
            }
            if carrier.constant().is_some_and(|extent| distance.abs() >= extent.into()) {
                continue;
            }
            let (writer, reader) = (store.statement, other.statement);
            found.push(match (other.is_store, distance) {
                (true, ..=0) => continue,
                (true, _) => Dependence { first: writer, second: reader, max_points: Some(1) },
                (false, 0) => Dependence { first: reader, second: writer, max_points: None },
                (false, ..0) => Dependence { first: reader, second: writer, max_points: Some(u32::MAX) },
                // The input made this load on an earlier trip, and so perhaps before the store.
                (false, _) if kernel.moved.contains(other.at) => return None,
                (false, _) => {
                    Dependence { first: writer, second: reader, max_points: Some(u32::try_from(distance).ok()?) }
                }
            });
        }
    }
    Some(found)
}

/// Whether no two points of a store share a byte, even with `extra` more points on the carrier.
fn has_own_cells(store: &Access, dims: &[Dim], carrier: &Dim, extra: i64) -> Option<bool> {
    let mut steps = Vec::new();
    for dim in dims {
        let extent = dim.constant().map(|extent| i64::from(extent) + if dim == carrier { extra } else { 0 });
        steps.push((store.at.offset.constant_stride(dim.axis)?.checked_abs()?, extent));
    }
    steps.sort_unstable();
    // Nothing steps over the outermost dimension, so its extent may be unknown.
    let mut span = Some(store.size);
    for (stride, extent) in steps {
        if stride < span? {
            return Some(false);
        }
        span = extent.and_then(|extent| span?.checked_add(stride.checked_mul(extent - 1)?));
    }
    Some(true)
}

/// The strongly connected sets of statements, each after all that must come before it.
fn groups(count: usize, dependences: &[Dependence]) -> Vec<Vec<usize>> {
    // By statement, a bit for itself and for each statement that must come before it.
    let mut earlier: Vec<u32> = (0..count).map(|statement| 1 << statement).collect();
    for _ in 0..count {
        for dependence in dependences {
            earlier[dependence.second] |= earlier[dependence.first];
        }
    }
    let mut statements: Vec<usize> = (0..count).collect();
    statements.sort_by_key(|&statement| (earlier[statement].count_ones(), earlier[statement]));
    statements.chunk_by(|&a, &b| earlier[a] == earlier[b]).map(<[usize]>::to_vec).collect()
}
