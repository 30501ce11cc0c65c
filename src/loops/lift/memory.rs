//! The state of memory while a nest is lifted, and what each load reads from it.
//!
//! Stores are kept by [`Location`], in a scope for each loop body and arm that is open. A load is looked up where
//! it stands in the input, from the innermost scope outwards:
//!
//! - If this trip has stored to its location, it is the stored value.
//! - Otherwise it reads the state in which the trip began, [`State::Trip`].
//!
//! When the loop closes, its stores are known. A load of `Trip` from a location that every trip stores to is a
//! running value, like a phi. Any other reads what the location held before the loop, so it is looked up again there.
//! Outside all loops that is [`State::Entry`].
//!
//! This is sound if accesses meet only where their locations are equal, and on the same trip of each loop that moves
//! them. `dependence` proves or tests just that, for every store and every load that is left. A load that became a
//! stored value needs no proof of its own, because no other store meets the one that it came from.

use super::{Lifter, MEMORY_LEVEL};
use crate::ir::{Flags, Type};
use crate::loops::Refusal;
use crate::loops::kernel::{Axis, Dim, Expr, ExprId, Fold, Location, State};
use crate::ops::Generic;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a scope has left at one location.
#[derive(Clone)]
pub(super) struct Cell {
    pub at: Location,
    pub value: ExprId,
    /// The closed loops along which the location moves, outermost first.
    pub dims: Vec<Dim>,
}

/// The stores of the whole run, of one trip of a loop, or of one arm of a branch.
#[derive(Default)]
pub(super) struct Scope {
    /// The loop's axis, if it is a trip.
    axis: Option<Axis>,
    pub cells: Vec<Cell>,
    positions: FxHashMap<Location, usize>,
}

impl Scope {
    pub fn trip(axis: Axis) -> Scope {
        Scope { axis: Some(axis), ..Scope::default() }
    }

    /// For a location that has no cell yet.
    pub fn add(&mut self, cell: Cell) {
        self.positions.insert(cell.at.clone(), self.cells.len());
        self.cells.push(cell);
    }

    pub fn cell(&self, at: &Location) -> Option<&Cell> {
        Some(&self.cells[*self.positions.get(at)?])
    }
}

impl Lifter<'_, '_> {
    pub(super) fn close_scope(&mut self) -> Scope {
        self.scopes.pop().expect("a scope is closed once")
    }

    /// The latest store to a location in the current trip, or else the state in which that trip began.
    pub(super) fn latest_store(&self, at: &Location) -> Result<&Cell, State> {
        for scope in self.scopes.iter().rev() {
            if let Some(cell) = scope.cell(at) {
                return Ok(cell);
            }
            if let Some(axis) = scope.axis {
                return Err(State::Trip(axis));
            }
        }
        Err(State::Entry)
    }

    /// What a load gives at the current point of the input.
    pub(super) fn read(&mut self, at: &Location, ty: Type) -> Result<ExprId, Refusal> {
        match self.latest_store(at) {
            Err(state) => Ok(self.kernel.add(Expr::Load { at: at.clone(), state }, ty)),
            // Sibling loops share an axis, but need not cover the same points.
            Ok(cell) if !cell.dims.is_empty() => Err(Refusal::ReadsEarlierLoop),
            Ok(&Cell { value, .. }) => self.reinterpreted(value, ty),
        }
    }

    pub(super) fn reinterpreted(&mut self, value: ExprId, ty: Type) -> Result<ExprId, Refusal> {
        let stored = self.kernel[value].ty;
        if stored == ty {
            Ok(value)
        } else if stored.bits() == ty.bits() {
            Ok(self.apply(Generic::Bitcast, Flags::empty(), ty, &[value]))
        } else {
            Err(Refusal::MixedSizes)
        }
    }

    /// A store replaces an earlier one to the same bytes.
    pub(super) fn write(&mut self, cell: Cell) -> Result<(), Refusal> {
        let scope = self.scopes.last_mut().expect("the run has a scope");
        let Some(&position) = scope.positions.get(&cell.at) else {
            scope.add(cell);
            return Ok(());
        };
        let earlier = &mut scope.cells[position];
        if self.kernel.bytes(earlier.value) != self.kernel.bytes(cell.value) {
            return Err(Refusal::MixedSizes);
        }
        if earlier.dims != cell.dims {
            return Err(Refusal::StoresMeet);
        }
        earlier.value = cell.value;
        self.kernel.overwrites = true;
        Ok(())
    }

    /// Restates what a closed loop stores, and the values in `ends`, in terms of memory as it was before the loop.
    /// Returns the loads that cannot be, because they are running values.
    pub(super) fn read_before_loop(
        &mut self,
        axis: Axis,
        trip: &mut Scope,
        ends: &mut [ExprId],
    ) -> Result<FxHashSet<ExprId>, Refusal> {
        let mut running = FxHashSet::default();
        let mut earlier = FxHashMap::default();
        for id in self.kernel.listing(trip.cells.iter().map(|cell| cell.value).chain(ends.iter().copied())) {
            let Expr::Load { at, state } = self.kernel[id].expr.clone() else { continue };
            if state != State::Trip(axis) {
                continue;
            }
            if !at.offset.moves_along(axis) && trip.cell(&at).is_some() {
                running.insert(id);
            } else {
                earlier.insert(id, self.read(&at, self.kernel[id].ty)?);
            }
        }
        self.kernel.substitute(trip.cells.iter_mut().map(|cell| &mut cell.value).chain(ends), &earlier);
        Ok(running)
    }

    /// What a loop leaves in a cell that each of its trips updates from the value that it finds there.
    pub(super) fn fold_in_memory(&mut self, dim: &Dim, cell: &Cell) -> Result<Option<ExprId>, Refusal> {
        let ty = self.kernel[cell.value].ty;
        let running = self.kernel.add(Expr::Load { at: cell.at.clone(), state: State::Trip(dim.axis) }, ty);
        if !self.kernel.listing([cell.value]).contains(&running) {
            return Ok(None);
        }
        let init = self.read(&cell.at, ty)?;
        let fold = match self.kernel.fold(cell.value) {
            // An inner loop goes on with the same running value, so the two are one fold.
            Some(inner)
                if inner.level >= MEMORY_LEVEL
                    && inner.init == running
                    && !self.kernel.listing([inner.step]).contains(&running) =>
            {
                Fold { dims: [std::slice::from_ref(dim), &inner.dims].concat(), init, ..inner.clone() }
            }
            _ => {
                let level = MEMORY_LEVEL + dim.axis;
                let accumulator = self.kernel.add(Expr::Accumulator(level), ty);
                let step = self.kernel.replace(cell.value, running, accumulator);
                Fold { dims: vec![dim.clone()], level, init, step }
            }
        };
        Ok(Some(self.kernel.add(Expr::Fold(fold), ty)))
    }
}
