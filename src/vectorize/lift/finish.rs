//! The stores of a lifted nest become sweeps, once every load may run and is known to read memory as it was on entry.

use super::memory::{Cell, Scope};
use super::{Footprint, Lifter};
use crate::graph::Id;
use crate::vectorize::Refusal;
use crate::vectorize::kernel::{Expr, Kernel, Linear, State, Store, Sweep, axes_of};
use rustc_hash::{FxHashMap, FxHashSet};

impl Lifter<'_, '_> {
    /// Whether every address of a load lies in a global, so that it may run where the input skips it.
    fn is_in_bounds(&self, Footprint { at, bytes, dims }: &Footprint) -> Option<bool> {
        let global = self.graph.global_at(at.base)?;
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

    fn may_run(&self, load: &Footprint, stores: &Scope) -> bool {
        // `dependence` refuses a load that shares a location with a store but not its size and its extents.
        let is_stored = stores.cell(&load.at).is_some();
        is_stored || self.certain.contains(load) || self.is_in_bounds(load) == Some(true)
    }

    fn mixed_bases(&self, stores: &Scope) -> FxHashSet<Id> {
        // For each base, the strides of its stores if they all have the same.
        let mut strides_of: FxHashMap<Id, Option<Linear>> = FxHashMap::default();
        for Cell { at, .. } in &stores.cells {
            let strides = at.offset.without_constant();
            strides_of.entry(at.base).or_insert(Some(strides.clone())).take_if(|common| *common != strides);
        }
        let mut mixed = FxHashSet::default();
        for (at, _) in self.kernel.loads(self.kernel.roots()) {
            if strides_of.get(&at.base).is_some_and(|common| *common != Some(at.offset.without_constant())) {
                mixed.insert(at.base);
            }
        }
        mixed
    }

    /// A load of unknown state gives what was there on entry, unless the nest stores to its location.
    fn settle_moved_loads(&mut self, stores: &Scope) -> Result<(), Refusal> {
        let mut settled = FxHashMap::default();
        for id in self.kernel.listing(self.kernel.roots()) {
            let Expr::Load { at, state: State::Unknown } = self.kernel[id].expr.clone() else { continue };
            if stores.cell(&at).is_some() {
                return Err(Refusal::LoadMeetsStore);
            }
            settled.insert(id, self.kernel.add(Expr::Load { at, state: State::Entry }, self.kernel[id].ty));
        }
        self.kernel.substitute_everywhere(&settled);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Kernel, Refusal> {
        let stores = self.close_scope();
        if !self.speculated.iter().all(|load| self.may_run(load, &stores)) {
            return Err(Refusal::ConditionalLoad);
        }
        for Cell { at, value, dims } in stores.cells.iter().cloned() {
            if self.kernel[value].axes & !axes_of(&dims) != 0 || self.kernel[value].accumulators != 0 {
                return Err(Refusal::Carried);
            }
            self.kernel.sweeps.push(Sweep { dims, stores: vec![Store { at, value }] });
        }
        self.settle_moved_loads(&stores)?;
        self.kernel.mixed = self.mixed_bases(&stores);
        Ok(self.kernel)
    }
}
