//! Proves that the points of a kernel are independent, or says what to test at run time.
//!
//! Accesses with the same base and strides form a family. Within a family that is stored to, each point must have
//! a cell of memory to itself. Two families must lie apart, except that an output may sit exactly on an input.
//!
//! So accesses meet only at one point of one family, where they have the same location. That is what lifting took for
//! granted when it gave each load its state. A load may meet a store there only if it reads [`State::BeforeStore`],
//! and a plan does all the loads of a point before its stores.
//!
//! An output may sit on an input only if its parallel loop has one store and stores once to each
//! place: each load then comes before the one store that meets it, since that store's value depends on it. A scan
//! does not qualify, because its store may depend on earlier trips alone.
//!
//! Sizes and distances are compared at the width of the pointer's index. No buffer wraps round the end of memory.

use super::Refusal;
use super::kernel::{Dim, Expr, ExprId, Gather, Kernel, Linear, Location, State, Test};
use crate::graph::{Address, Affine, Graph, GraphBuilder, Id};
use crate::ir::Type;
use crate::ops::{Generic, ICmp};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// More tests than this cost more code than the plan is likely to be worth.
const MAX_TESTS: usize = 24;
/// Bounds the pairs of families that are compared.
const MAX_FAMILIES: usize = 256;

struct Family {
    /// The parallel loop that it belongs to, or none for the results.
    parallel: Option<usize>,
    base: Id,
    strides: Linear,
    dims: Vec<Dim>,
    /// The constant offset and size of each access, and whether it stores.
    members: Vec<(i64, i64, bool)>,
    /// The offsets of the loads that no store may meet.
    unpaired: Vec<i64>,
}

/// `is_distributed` says that `distribute` has dealt with the accesses that have the same base and strides.
pub fn add_tests(graph: &mut GraphBuilder, kernel: &mut Kernel, is_distributed: bool) -> Result<(), Refusal> {
    check_gathers(graph, kernel)?;
    let families = families(kernel).ok_or(Refusal::TooManyFamilies)?;
    if straddles_wrap(graph, &families) {
        return Err(Refusal::WrappingOffsets);
    }
    let mut tests = Vec::new();
    for (index, family) in families.iter().enumerate().filter(|(_, family)| family.is_stored()) {
        if !is_distributed {
            family.has_own_cells(graph, &mut tests)?;
        }
        let others = families
            .iter()
            .enumerate()
            .filter(|&(position, other)| position != index && (position > index || !other.is_stored()));
        for (_, other) in others {
            // Strides that became equal only when one of the loops was turned round do not count.
            let is_ordered = is_distributed
                && (family.base, &family.strides) == (other.base, &other.strides)
                && family.turned_axes(kernel) == other.turned_axes(kernel);
            if !is_ordered && !graph.aliasing().are_apart(family.base, other.base) {
                let may_coincide = !kernel.overwrites
                    && family.parallel.map(|parallel| &kernel.loops[parallel]).is_some_and(|parallel| {
                        parallel.stores.len() == 1 && kernel.scans(parallel.values()).is_empty()
                    })
                    && family.mirrors(other);
                let refusal = family.refusal_of_meeting(other);
                let (apart, coincides) = family.is_apart_from(graph, other, 0, &mut tests).ok_or(refusal)?;
                let is_apart = apart.holds;
                let mut test = apart;
                if may_coincide && let Some(lead) = family.lead_of(other, kernel) {
                    let is_ahead = is_at_least(graph, family.base, &lead, &Affine::default());
                    test.holds = graph.op(Generic::Or, &[is_apart, is_ahead.holds]);
                    test.margins.push(lead);
                } else if may_coincide {
                    test.holds = graph.op(Generic::Or, &[is_apart, coincides]);
                }
                tests.push(test);
                let words_apart = match other.overhang(graph, kernel) {
                    // The back end is told nothing of loads through a base that is stored to.
                    _ if other.base == family.base => None,
                    0 => may_coincide.then_some(is_apart),
                    margin => family.is_apart_from(graph, other, margin, &mut Vec::new()).map(|(apart, _)| apart.holds),
                };
                kernel.apart.get_or_insert_default().extend(words_apart);
            }
        }
    }
    tests.retain(|test| graph.integer(test.holds) != Some(-1));
    kernel.tests = tests;
    if kernel.conditions.len() + kernel.tests.len() > MAX_TESTS { Err(Refusal::TooManyTests) } else { Ok(()) }
}

/// The first byte that a gather may load, from its location, and how many there are. `None` if they are too many to
/// test.
fn reach(gather: &Gather, size: i64) -> Option<(i64, i64)> {
    const MAX_BYTES: i64 = 1 << 16;
    let (least, most) = gather.indices;
    let [first, last] = [least, most]
        .map(|index| index.checked_mul(gather.scale.into()).filter(|bytes| bytes.unsigned_abs() <= MAX_BYTES as u64));
    Some((first?, last? - first? + size))
}

/// A gather must be from a buffer that is never stored to, or have a reach that can be tested.
fn check_gathers(graph: &Graph, kernel: &Kernel) -> Result<(), Refusal> {
    for id in kernel.listing(kernel.roots()) {
        let Expr::Gather(gather) = &kernel[id].expr else { continue };
        let is_testable = reach(gather, kernel.bytes(id)).is_some();
        let is_safe = |stored: Id| {
            graph.aliasing().are_apart(stored, gather.at.base) || (is_testable && stored != gather.at.base)
        };
        if !kernel.loops.iter().flat_map(|parallel| &parallel.stores).all(|store| is_safe(store.at.base)) {
            return Err(Refusal::AddressFromData);
        }
    }
    Ok(())
}

/// Whether two constant offsets from one base lie closer the other way round the index's range. The proofs below
/// subtract them as plain integers.
fn straddles_wrap(graph: &Graph, families: &[Family]) -> bool {
    families.iter().filter(|family| family.is_stored()).any(|stored| {
        let half_range = 1_u64 << (graph.index_bits(stored.base) - 1);
        families.iter().filter(|other| other.base == stored.base).any(|other| {
            let ((low, high), (other_low, other_high)) = (stored.cell(), other.cell());
            high.max(other_high).abs_diff(low.min(other_low)) > half_range
        })
    })
}

fn families(kernel: &Kernel) -> Option<Vec<Family>> {
    let mut families: Vec<Family> = Vec::new();
    let mut add = |parallel: Option<usize>, at: &Location, dims: &[Dim], size: i64, loaded: Option<State>| {
        let strides = at.offset.without_constant();
        let dims: Vec<Dim> = dims.iter().filter(|dim| strides.strides.contains_key(&dim.axis)).cloned().collect();
        let is_same = |known: &Family| {
            (known.parallel, known.base, &known.strides, &known.dims) == (parallel, at.base, &strides, &dims)
        };
        let position = families.iter().position(is_same).unwrap_or(families.len());
        if position == families.len() {
            families.push(Family { parallel, base: at.base, strides, dims, members: Vec::new(), unpaired: Vec::new() });
        }
        families[position].members.push((at.offset.fixed.constant, size, loaded.is_none()));
        if loaded.is_some_and(|state| state != State::BeforeStore) {
            families[position].unpaired.push(at.offset.fixed.constant);
        }
        (families.len() <= MAX_FAMILIES).then_some(())
    };
    let loops = kernel
        .loops
        .iter()
        .enumerate()
        .map(|(index, parallel)| (Some(index), &parallel.dims[..], parallel.values().collect::<Vec<_>>()));
    for (parallel, dims, roots) in
        loops.chain([(None, &[][..], kernel.results.iter().map(|&(_, value)| value).collect())])
    {
        for store in parallel.iter().flat_map(|&parallel| &kernel.loops[parallel].stores) {
            add(parallel, &store.at, dims, kernel.bytes(store.value), None)?;
        }
        // Folds that share an axis need not share its extent, so each load is met with the dimensions around it.
        let (mut seen, mut pending): (FxHashSet<(ExprId, Vec<Dim>)>, Vec<_>) =
            (Default::default(), roots.into_iter().map(|root| (root, dims.to_vec())).collect());
        while let Some((id, dims)) = pending.pop() {
            match &kernel[id].expr {
                _ if !seen.insert((id, dims.clone())) => {}
                Expr::Load { at, state } if *state != State::Exit => {
                    add(parallel, at, &dims, kernel.bytes(id), Some(*state))?
                }
                Expr::Gather(gather) => {
                    if let Some((first, bytes)) = reach(gather, kernel.bytes(id)) {
                        let at = Location { base: gather.at.base, offset: gather.at.offset.shifted(first) };
                        add(parallel, &at, &dims, bytes, Some(State::Entry))?;
                    }
                    pending.push((gather.index, dims));
                }
                Expr::Fold(fold) => {
                    pending.extend([(fold.init, dims.clone()), (fold.step, [&dims[..], &fold.dims].concat())])
                }
                other => pending.extend(other.operands().into_iter().map(|operand| (operand, dims.clone()))),
            }
        }
    }
    Some(families)
}

impl Family {
    fn is_stored(&self) -> bool {
        self.members.iter().any(|&(.., is_store)| is_store)
    }

    fn turned_axes(&self, kernel: &Kernel) -> u64 {
        self.parallel.map_or(0, |parallel| kernel.loops[parallel].turned_axes)
    }

    /// The first byte of one point's cell, and the byte after its last.
    fn cell(&self) -> (i64, i64) {
        self.members
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &(offset, size, _)| (low.min(offset), high.max(offset + size)))
    }

    /// Whether `other` loads, at each point, what this stores there if the two have the same base.
    fn mirrors(&self, other: &Family) -> bool {
        let is_one_access =
            |family: &Family| family.members.iter().all(|&(offset, size, _)| (offset, offset + size) == family.cell());
        let length = |family: &Family| family.cell().1 - family.cell().0;
        (self.parallel, &self.strides.strides, &self.dims, length(self))
            == (other.parallel, &other.strides.strides, &other.dims, length(other))
            && is_one_access(self)
            && is_one_access(other)
    }

    /// How far a mirroring load runs ahead of this store, if the two walk up one buffer in the input's order. Plans
    /// keep that order, so with a lead that is not negative every load still comes before the store that meets it.
    fn lead_of(&self, other: &Family, kernel: &Kernel) -> Option<Affine> {
        let parallel = &kernel.loops[self.parallel?];
        let [dim] = &parallel.dims[..] else { return None };
        let walks_up = parallel.is_as_written
            && parallel.order.is_none()
            && !parallel.values().any(|value| kernel.has_fold(value))
            && self.strides.constant_stride(dim.axis).is_some_and(|stride| stride > 0);
        let [here, there] = [self, other].map(|family| family.strides.fixed.shifted(family.cell().0));
        (self.base == other.base && walks_up).then(|| there.minus(&here))
    }

    /// For a family that is stored to, and another that overlaps it.
    fn refusal_of_meeting(&self, other: &Family) -> Refusal {
        if other.is_stored() {
            Refusal::StoresMeet
        } else if other.parallel.is_none() && !other.dims.is_empty() {
            Refusal::ReducesOverwritten
        } else {
            Refusal::LoadMeetsStore
        }
    }

    fn has_own_cells(&self, graph: &mut GraphBuilder, tests: &mut Vec<Test>) -> Result<(), Refusal> {
        // Lifting has checked the order of accesses to one location, but not of those that overlap in part.
        let mut members = self.members.clone();
        members.sort_unstable();
        for pair in members.windows(2) {
            let [(start, size, is_store), (next, next_size, is_next_store)] = [pair[0], pair[1]];
            if start + size <= next {
                continue;
            } else if size != next_size {
                return Err(Refusal::MixedSizes);
            } else if is_store && is_next_store {
                return Err(Refusal::StoresMeet);
            } else if start != next || (is_next_store && self.unpaired.contains(&start)) {
                return Err(Refusal::LoadMeetsStore);
            }
        }
        let mut rows = Vec::new();
        if self.nests(graph, self.cell().1 - self.cell().0, &mut rows).is_some() {
            tests.extend(rows);
            return Ok(());
        }
        // Accesses further apart than a step, as in the two halves of a row, may still never meet.
        let widest = members.iter().map(|&(_, size, _)| size).max().unwrap_or(0);
        self.nests(graph, widest, tests).ok_or(Refusal::StoresMeet)?;
        // For each distance and size, whether it lies between two stores.
        let mut gaps: BTreeMap<(i64, i64), bool> = BTreeMap::new();
        for &(start, size, _) in members.iter().filter(|&&(.., is_store)| is_store) {
            for &(other, other_size, is_store) in members.iter().filter(|&&(other, ..)| other != start) {
                *gaps.entry(((other - start).abs(), size.max(other_size))).or_default() |= is_store;
            }
        }
        for ((gap, size), is_between_stores) in gaps {
            let refusal = if is_between_stores { Refusal::StoresMeet } else { Refusal::LoadMeetsStore };
            self.never_spans(graph, &self.dims, gap, size, tests).ok_or(refusal)?;
        }
        Ok(())
    }

    /// Succeeds if each dimension steps over all that lies inside it, where a point has a cell of this size.
    fn nests(&self, graph: &mut GraphBuilder, cell: i64, tests: &mut Vec<Test>) -> Option<()> {
        let mut span = Affine::constant(cell);
        for dim in self.dims.iter().rev().filter(|dim| dim.constant() != Some(1)) {
            let stride = self.strides.stride(dim.axis);
            match stride.minus(&span).as_constant() {
                Some(room) => (room >= 0).then_some(())?,
                None => tests.push(is_at_least(graph, self.base, &stride, &span)),
            }
            span = span.plus(&stride.times(&dim.extent.shifted(-1)));
        }
        Some(())
    }

    /// Succeeds if no moves along some nested dimensions come within `size` bytes of `gap`.
    fn never_spans(
        &self,
        graph: &mut GraphBuilder,
        dims: &[Dim],
        gap: i64,
        size: i64,
        tests: &mut Vec<Test>,
    ) -> Option<()> {
        /// Each dimension doubles the cases.
        const MAX_DIMS: usize = 4;
        let dims = &dims[dims.iter().take_while(|dim| dim.constant() == Some(1)).count()..];
        let Some((dim, inner)) = dims.split_first() else { return (gap >= size).then_some(()) };
        let stride = self.strides.constant_stride(dim.axis).filter(|&stride| stride > 0 && dims.len() <= MAX_DIMS)?;
        for steps in [gap / stride, gap / stride + 1] {
            let is_in_reach = dim.constant().is_none_or(|extent| steps < extent.into());
            if is_in_reach && self.never_spans(graph, inner, (gap - steps * stride).abs(), size, tests).is_none() {
                (dim.constant().is_none() && steps > 1).then_some(())?;
                let extent = graph.evaluate(Type::I32, &dim.extent);
                let holds = graph.op_with(ICmp::Ule, extent, steps.min(i32::MAX.into()));
                tests.push(Test { holds, margins: vec![Affine::constant(steps).minus(&dim.extent)] });
            }
        }
        Some(())
    }

    /// The lowest address and the number of bytes from there on.
    fn extent(&self, graph: &mut GraphBuilder, tests: &mut Vec<Test>) -> (Address, Affine) {
        let (low, high) = self.cell();
        let (mut start, mut size) = (self.strides.fixed.shifted(low), Affine::constant(high - low));
        for dim in &self.dims {
            let (stride, steps) = (self.strides.stride(dim.axis), dim.extent.shifted(-1));
            match stride.as_constant() {
                Some(..0) => (start, size) = (start.plus(&stride.times(&steps)), size.minus(&stride.times(&steps))),
                known => {
                    tests.extend(known.is_none().then(|| is_at_least(graph, self.base, &stride, &Affine::default())));
                    size = size.plus(&stride.times(&steps));
                }
            }
        }
        (Address { base: self.base, offset: start }, size)
    }

    /// How far past either end an aligned path may load, since it takes whole words.
    fn overhang(&self, graph: &mut GraphBuilder, kernel: &Kernel) -> i64 {
        let word = graph.model.word_bytes().map_or(1, i64::from);
        let residue = kernel.alignments.get(&self.base).map_or(0, |base| base.residue.into());
        let (start, size) = self.extent(graph, &mut Vec::new());
        if self.is_stored() || (residue | start.offset.constant | size.constant) % word == 0 { 0 } else { word - 1 }
    }

    /// Whether the two lie `margin` bytes apart, and whether they start at the same byte. `None` if they are known to
    /// overlap.
    fn is_apart_from(
        &self,
        graph: &mut GraphBuilder,
        other: &Family,
        margin: i64,
        tests: &mut Vec<Test>,
    ) -> Option<(Test, Id)> {
        let [(here, size), (there, other_size)] = [self, other].map(|family| family.extent(graph, tests));
        if let Some(distance) = there.distance_from(&here) {
            let lower_size = if distance >= 0 { &size } else { &other_size };
            return lower_size
                .as_constant()
                .filter(|&size| size <= distance.abs())
                .map(|_| (Test { holds: graph.int(Type::I1, 1), margins: Vec::new() }, graph.int(Type::I1, 0)));
        }
        let ty = graph.index_type(self.base);
        let (distances, coincides, margins) = if here.base == there.base {
            // The base and all that the two have in common cancel, so the test can leave the loops around the nest.
            let ahead = there.offset.minus(&here.offset);
            let behind = ahead.scaled(-1);
            let distances = [graph.evaluate(ty, &ahead), graph.evaluate(ty, &behind)];
            let coincides = graph.op_with(ICmp::Eq, distances[0], 0);
            (distances, coincides, vec![ahead.minus(&size), behind.minus(&other_size)])
        } else {
            let [here, there] = [here, there].map(|address| {
                let pointer = graph.pointer_at(&address);
                graph.pointer_bits(pointer)
            });
            let distances = [graph.op(Generic::Sub, &[there, here]), graph.op(Generic::Sub, &[here, there])];
            (distances, graph.op(ICmp::Eq, &[here, there]), Vec::new())
        };
        let [ahead, behind] = [(distances[0], &size), (distances[1], &other_size)].map(|(distance, size)| {
            let distance = wrapped(graph, self.base, distance);
            let size = graph.evaluate(ty, &size.shifted(margin));
            let size = wrapped(graph, self.base, size);
            graph.op(ICmp::Uge, &[distance, size])
        });
        Some((Test { holds: graph.op(Generic::And, &[ahead, behind]), margins }, coincides))
    }
}

/// A number of bytes as the addresses of `base` count it.
fn wrapped(graph: &mut GraphBuilder, base: Id, bytes: Id) -> Id {
    graph.op_with(Generic::And, bytes, crate::ir::low_bits(u64::MAX, graph.index_bits(base)) as i64)
}

/// Tests that a stride is neither negative nor less than `least`.
fn is_at_least(graph: &mut GraphBuilder, base: Id, stride: &Affine, least: &Affine) -> Test {
    let margins = vec![stride.minus(least)];
    let [stride, least] = [stride, least].map(|bytes| {
        let bytes = graph.evaluate(graph.index_type(base), bytes);
        wrapped(graph, base, bytes)
    });
    let is_positive = graph.op_with(ICmp::Ult, stride, 1 << (graph.index_bits(base) - 1));
    let is_enough = graph.op(ICmp::Uge, &[stride, least]);
    Test { holds: graph.op(Generic::And, &[is_positive, is_enough]), margins }
}
