//! The stores of a lifted nest become parallel loops, once every load may run and is known to read memory as it was on
//! entry.

use super::memory::{Cell, Scope};
use super::{Footprint, Lifter};
use crate::loops::Refusal;
use crate::loops::kernel::{Expr, Kernel, Location, ParallelLoop, State, Store, axes_of};
use rustc_hash::{FxHashMap, FxHashSet};

impl Lifter<'_, '_> {
    /// Whether every address of a load lies in memory that is known to exist, so that it may run where the input skips
    /// it.
    fn is_in_bounds(&self, Footprint { at, bytes, dims }: &Footprint) -> Option<bool> {
        let size = self.graph.aliasing().existing_bytes(at.base)?;
        let mut low = at.offset.fixed.as_constant()?;
        let mut high = low.checked_add(*bytes)?;
        for dim in dims {
            let reach = at.offset.constant_stride(dim.axis)?.checked_mul(i64::from(dim.constant()?) - 1)?;
            low = low.checked_add(reach.min(0))?;
            high = high.checked_add(reach.max(0))?;
        }
        Some(low >= 0 && high as u64 <= size)
    }

    fn may_run(&self, load: &Footprint) -> bool {
        self.touched.contains(load) || self.lies_between_accesses(load) || self.is_in_bounds(load) == Some(true)
    }

    /// A load that the input may never run says nothing true of its address.
    fn forget_speculated_alignments(&mut self) {
        for load in &self.speculated {
            if self.touched.contains(load) || self.lies_between_accesses(load) {
                continue;
            }
            let start = self.graph.aliasing().declared_alignment(load.at.base).plus(&load.at.offset.fixed).bytes();
            let steps = load.dims.iter().map(|dim| load.at.offset.constant_stride(dim.axis).unwrap_or(1));
            let proven = 1 << steps.fold(i64::from(start), |bits, stride| bits | stride).trailing_zeros();
            self.kernel.natural.entry(load.at.base).and_modify(|natural| *natural = proven.min(*natural));
        }
    }

    /// Whether each point also touches bytes before a load and after it, as `a[i - 1]` and `a[i + 1]` do for `a[i]`.
    fn lies_between_accesses(&self, load: &Footprint) -> bool {
        /// Further neighbours are not looked for.
        const MAX_STEPS: i64 = 4;
        let has_neighbour = |side: i64| {
            (1..=MAX_STEPS).any(|steps| {
                let at = Location { base: load.at.base, offset: load.at.offset.shifted(side * steps * load.bytes) };
                self.touched.contains(&Footprint { at, ..load.clone() })
            })
        };
        has_neighbour(-1) && has_neighbour(1)
    }

    /// The input's own access shows that the bytes are not a DMA's, and the declaration that they can be written.
    fn may_write_back(&self, store: &Footprint) -> bool {
        self.touched.contains(store) && !self.graph.aliasing().is_read_only(store.at.base)
    }

    /// A store to every other element, where the input loads the ones between, writes those back. Whole vectors can
    /// then be stored.
    fn fill_gaps(&mut self, stores: &mut Scope) {
        for cell in stores.cells.clone() {
            let (bytes, ty) = (self.kernel.bytes(cell.value), self.kernel[cell.value].ty);
            let is_alone = stores.cells.iter().filter(|other| other.at.base == cell.at.base).count() == 1;
            if !is_alone
                || cell.dims.last().is_none_or(|dim| cell.at.offset.constant_stride(dim.axis) != Some(2 * bytes))
            {
                continue;
            }
            let gaps =
                [-bytes, bytes].map(|shift| Location { base: cell.at.base, offset: cell.at.offset.shifted(shift) });
            let mut gaps = gaps.into_iter().map(|at| Footprint { at, bytes, dims: cell.dims.clone() });
            if let Some(gap) = gaps.find(|gap| self.may_write_back(gap)) {
                let value = self.kernel.add(Expr::Load { at: gap.at.clone(), state: State::Entry }, ty);
                stores.add(Cell { at: gap.at.clone(), value, dims: cell.dims });
                self.stored.insert(gap);
            }
        }
    }

    /// Gives each load its final state. Re-rolling can make any load look like a store that it overlaps, so only here
    /// can it be told which loads come before a store to just their own bytes.
    fn settle_loads(&mut self, stores: &Scope) {
        let loads = self.certain.iter().chain(&self.speculated);
        let unpaired: FxHashSet<&Location> =
            loads.filter(|&load| !self.stored.contains(load)).map(|load| &load.at).collect();
        let mut settled = FxHashMap::default();
        for id in self.kernel.listing(self.kernel.roots()) {
            let Expr::Load { at, state } = self.kernel[id].expr.clone() else { continue };
            let is_stored = stores.cell(&at).is_some();
            let state = match state {
                State::Entry if is_stored && !unpaired.contains(&at) => State::BeforeStore,
                State::Unknown => {
                    self.kernel.moved.insert(at.clone());
                    State::Entry
                }
                _ => continue,
            };
            settled.insert(id, self.kernel.add(Expr::Load { at, state }, self.kernel[id].ty));
        }
        self.kernel.substitute_everywhere(&settled);
    }

    pub(super) fn finish(mut self) -> Result<Kernel, Refusal> {
        let mut stores = self.close_scope();
        if !self.written_back.iter().all(|store| self.may_write_back(store)) {
            return Err(Refusal::ConditionalStore);
        }
        /// Keeps the search for stores to one base short.
        const MAX_CELLS: usize = 8;
        if stores.cells.len() <= MAX_CELLS && self.kernel.input_loops == 1 {
            self.fill_gaps(&mut stores);
        }
        if !self.speculated.iter().all(|load| self.may_run(load)) {
            return Err(Refusal::ConditionalLoad);
        }
        self.forget_speculated_alignments();
        for Cell { at, value, dims } in stores.cells.iter().cloned() {
            if self.kernel[value].axes & !axes_of(&dims) != 0 || self.kernel[value].accumulators != 0 {
                return Err(Refusal::Carried);
            }
            self.kernel.loops.push(ParallelLoop::new(dims, Store { at, value }));
        }
        // Only the loop that a scan belongs to carries it from tile to tile.
        let listing = self.kernel.listing(self.kernel.roots());
        let folds = listing.into_iter().filter(|&id| self.kernel.fold(id).is_some());
        if !self.kernel.scans(folds.chain(self.kernel.results.iter().map(|&(_, value)| value))).is_empty() {
            return Err(Refusal::Carried);
        }
        self.settle_loads(&stores);
        Ok(self.kernel)
    }
}
