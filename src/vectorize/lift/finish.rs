//! The stores of a lifted nest become sweeps, and those that revisit a location become folds.

use super::{CARRIED, DEPENDENT, Lifter, MEMORY_LEVEL, Written};
use crate::graph::Id;
use crate::vectorize::Refusal;
use crate::vectorize::kernel::{Dim, Expr, ExprId, Fold, Kernel, Linear, Location, Store, Sweep, axes_of};
use rustc_hash::{FxHashMap, FxHashSet};

impl Lifter<'_, '_> {
    /// Whether every address of a load lies in a global, so that it may run where the input skips it.
    fn is_in_bounds(&self, load: ExprId, dims: &[Dim]) -> Option<bool> {
        let Expr::Load { at, .. } = &self.kernel[load].expr else { return None };
        let size = self.graph.module.layout.size_of(self.graph.global_at(at.base)?.ty)?;
        let (mut low, mut high) = (at.offset.fixed.as_constant()?, at.offset.fixed.as_constant()?);
        for dim in dims {
            let reach = at.offset.constant_stride(dim.axis)?.checked_mul(i64::from(dim.constant()?) - 1)?;
            (low, high) = (low + reach.min(0), high + reach.max(0));
        }
        Some(low >= 0 && (high + self.kernel.bytes(load)) as u64 <= size)
    }

    fn mixed_bases(&self) -> FxHashSet<Id> {
        // For each base, the strides of its stores if they all have the same.
        let mut stores: FxHashMap<Id, Option<Linear>> = FxHashMap::default();
        for Store { at, .. } in self.written.iter().map(|written| &written.store) {
            let strides = at.offset.without_constant();
            stores.entry(at.base).or_insert(Some(strides.clone())).take_if(|common| *common != strides);
        }
        let loads = self.kernel.loads(self.last_read.keys().copied()).map(|(at, _)| at);
        let differs =
            |at: &&Location| stores.get(&at.base).is_some_and(|common| *common != Some(at.offset.without_constant()));
        loads.filter(differs).map(|at| at.base).collect()
    }

    pub(super) fn finish(mut self) -> Result<Kernel, Refusal> {
        let is_safe = |speculated @ (load, dims): &(ExprId, Vec<Dim>)| {
            let is_stored =
                matches!(&self.kernel[*load].expr, Expr::Load { at, .. } if self.positions.contains_key(at));
            is_stored || self.certain.contains(speculated) || self.is_in_bounds(*load, dims) == Some(true)
        };
        if !self.speculated.iter().all(is_safe) {
            return Err(
                "it loads only under a condition, from memory that may not exist otherwise; loading first would lift that",
            );
        }
        self.kernel.mixed = self.mixed_bases();
        let mut changing = FxHashMap::default();
        for Written { mut dims, mut store, since, start } in std::mem::take(&mut self.written) {
            let ty = self.kernel[store.value].ty;
            let running = self.kernel.add(Expr::Load { at: store.at.clone(), is_output: false }, ty);
            let repeated: Vec<Dim> = dims.extract_if(.., |dim| store.at.offset.axes() >> dim.axis & 1 == 0).collect();
            if self.last_read.get(&running).is_some_and(|&read| read > since)
                || start.is_some_and(|(_, depth)| depth != dims.len())
            {
                return Err(DEPENDENT);
            }
            changing.extend((start.is_some() || !repeated.is_empty()).then_some((running, self.kernel.sweeps.len())));
            self.kernel.overwrites |= !repeated.is_empty();
            let init = start.map_or(running, |(value, _)| value);
            if !repeated.is_empty() {
                let accumulator = self.kernel.add(Expr::Accumulator(MEMORY_LEVEL), ty);
                let step =
                    Some(self.kernel.replace(store.value, running, accumulator)).filter(|&step| step != store.value);
                let fold = Fold {
                    dims: repeated,
                    level: MEMORY_LEVEL,
                    init,
                    step: step.ok_or("every trip stores to the same place")?,
                };
                store.value = self.kernel.add(Expr::Fold(fold), ty);
            } else if start.is_some() {
                store.value = self.kernel.replace(store.value, running, init);
            }
            if self.kernel[store.value].axes & !axes_of(&dims) != 0 || self.kernel[store.value].accumulators != 0 {
                return Err(CARRIED);
            }
            self.kernel.sweeps.push(Sweep { dims, stores: vec![store] });
        }
        // Where memory holds a running value, only its own fold knows what a load of it gives.
        let reads_another = |(index, sweep): (usize, &Sweep)| {
            self.kernel.listing(sweep.values()).iter().any(|id| changing.get(id).is_some_and(|&owner| owner != index))
        };
        if !changing.is_empty() && self.kernel.sweeps.iter().enumerate().any(reads_another) {
            return Err(DEPENDENT);
        }
        Ok(self.kernel)
    }
}
