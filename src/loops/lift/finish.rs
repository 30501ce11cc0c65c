//! The stores of a lifted nest become parallel loops, once every load may run and is known to read memory as it was on entry.

use super::memory::{Cell, Scope};
use super::{Footprint, Lifter};
use crate::loops::Refusal;
use crate::loops::kernel::{Expr, Kernel, Location, ParallelLoop, State, Store, axes_of};
use rustc_hash::{FxHashMap, FxHashSet};

impl Lifter<'_, '_> {
    /// Whether every address of a load lies in a global, so that it may run where the input skips it.
    fn is_in_bounds(&self, Footprint { at, bytes, dims }: &Footprint) -> Option<bool> {
        let global = self.graph.aliasing().global_at(at.base)?;
        let size = self.graph.module.layout.size_of(global.ty)?;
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
        self.stored.contains(load) || self.certain.contains(load) || self.is_in_bounds(load) == Some(true)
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
                State::Unknown => State::Entry,
                _ => continue,
            };
            settled.insert(id, self.kernel.add(Expr::Load { at, state }, self.kernel[id].ty));
        }
        self.kernel.substitute_everywhere(&settled);
    }

    pub(super) fn finish(mut self) -> Result<Kernel, Refusal> {
        let stores = self.close_scope();
        if !self.speculated.iter().all(|load| self.may_run(load)) {
            return Err(Refusal::ConditionalLoad);
        }
        for Cell { at, value, dims } in stores.cells.iter().cloned() {
            if self.kernel[value].axes & !axes_of(&dims) != 0 || self.kernel[value].accumulators != 0 {
                return Err(Refusal::Carried);
            }
            self.kernel.loops.push(ParallelLoop { dims, stores: vec![Store { at, value }] });
        }
        self.settle_loads(&stores);
        Ok(self.kernel)
    }
}
