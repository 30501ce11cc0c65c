//! Loops become dimensions and folds, and branches become selects.
//!
//! **Widths.** A dimension's extent stands for the number of trips wherever a plan turns the loop round, merges it or
//! goes to its last trip. So it must be right at the width of every index and address that moves along it. The count
//! is known or tested to be below 2^31, which makes it equal to its own sign extension, and it is decomposed at the
//! widest of those widths, never at a narrower one.
//!
//! **Branches.** Both arms are computed, and a `select` drops the one that the input skips, with any poison in it.
//! Divisions are made safe. An arm that does not store to a location writes back what was there. `finish` checks that
//! each load may run, and that the input loads or stores each location that is written back, whichever arms it takes.

use super::memory::{Cell, Scope};
use super::{Lifter, MAX_LOOPS, MEMORY_LEVEL};
use crate::graph::{Id, Kind, LoopId};
use crate::ir::{Flags, Type};
use crate::loops::Refusal;
use crate::loops::kernel::{Axis, Dim, Expr, ExprId, Fold, Location};
use crate::loops::transform::GUARD_PERCENT;
use crate::ops::{Generic, ICmp};
use rustc_hash::FxHashSet;

/// The most trips that a dimension may have.
const MAX_TRIPS: i64 = i32::MAX as i64;

/// What changes from trip to trip of one loop, and so means nothing outside it.
struct Running {
    /// A bit for the level of each carried variable.
    levels: u64,
    /// The loads of cells that every trip stores to.
    loads: FxHashSet<ExprId>,
}

/// A carried variable, as a fold.
struct Reduced {
    /// The class and the expression of its value on the next trip.
    next: Id,
    step: ExprId,
    fold: ExprId,
}

impl Lifter<'_, '_> {
    /// Levels count up within the enclosing loop only, so that unrolled copies of a fold come out equal.
    fn new_level(&mut self) -> Result<u8, Refusal> {
        let level = self.levels;
        self.levels += 1;
        if level < MEMORY_LEVEL { Ok(level) } else { Err(Refusal::TooManyCarried) }
    }

    pub(super) fn counted_loop(&mut self, id: LoopId, children: &[Id]) -> Result<(), Refusal> {
        let info = self.graph.loop_info(id).clone();
        let parts = self.graph.loop_parts(id, children);
        if self.dims.len() >= MAX_LOOPS {
            return Err(Refusal::TooDeep);
        }
        if !self.is_invariant(parts.trips) {
            return Err(Refusal::VaryingTripCount);
        }
        if info.carried.iter().chain(&info.outputs).any(|&var| self.graph.var(var).ty.is_vector()) {
            return Err(Refusal::CarriesVectors);
        }
        let axis = self.dims.len() as Axis;
        self.kernel.input_loops += 1;
        let outer_levels = self.levels;
        let inits: Vec<ExprId> = parts.inits.iter().map(|&init| self.lane(init, 0, 0)).collect::<Result<_, _>>()?;
        let mut held = Vec::new();
        for &var in &info.carried {
            let level = self.new_level()?;
            let accumulator = self.kernel.add(Expr::Accumulator(level), self.graph.var(var).ty);
            self.vars.insert(var, accumulator);
            held.push(accumulator);
        }

        self.indices.push((info.index, axis));
        self.dims.push(Dim { axis, extent: self.graph.polynomials().affine_of(parts.trips, 32) });
        self.scopes.push(Scope::trip(axis));
        self.statement(parts.body)?;
        let ends = parts.nexts.iter().chain(parts.lasts).map(|&end| self.lane(end, 0, 0));
        let mut ends: Vec<ExprId> = ends.collect::<Result<_, _>>()?;
        let mut trip = self.close_scope();
        self.dims.pop();
        self.levels = outer_levels;

        let running = Running {
            levels: ((1_u64 << info.carried.len()) - 1) << outer_levels,
            loads: self.read_before_loop(axis, &mut trip, &mut ends)?,
        };
        let dim = self.dimension(axis, parts.trips, &trip, &ends)?;
        // One variable that is handed on may be handed on to another.
        let mut open: Vec<usize> = (0..inits.len()).collect();
        while let Some((place, value)) = open
            .iter()
            .enumerate()
            .find_map(|(place, &var)| Some((place, self.handed_on(&dim, inits[var], ends[var])?)))
        {
            let users = trip.cells.iter_mut().map(|cell| &mut cell.value).chain(&mut ends);
            self.kernel.substitute(users, &[(held[open.remove(place)], value)].into_iter().collect());
        }
        let mut reductions = Vec::new();
        let mut folds = Vec::new();
        for var in open {
            let step = ends[var];
            let fold = Fold { dims: vec![dim.clone()], level: outer_levels + var as u8, init: inits[var], step };
            folds.push(fold.clone());
            // A variable that no trip changes keeps its first value.
            let fold =
                if step == held[var] { inits[var] } else { self.kernel.add(Expr::Fold(fold), self.kernel[step].ty) };
            reductions.push(Reduced { next: parts.nexts[var], step, fold });
        }
        if trip.cells.iter().all(|cell| cell.dims.is_empty()) {
            let scans = self.scans_of(folds);
            let moving = trip.cells.iter_mut().filter(|cell| cell.at.offset.moves_along(axis));
            self.kernel.substitute(moving.map(|cell| &mut cell.value), &scans);
        }

        for cell in trip.cells {
            let cell = self.after_loop(&dim, cell, &reductions)?;
            self.check_leaves_loop(cell.value, &running)?;
            self.write(cell)?;
        }
        for ((&output, &last), &end) in info.outputs.iter().zip(parts.lasts).zip(&ends[inits.len()..]) {
            let fold = reductions.iter().find(|reduced| reduced.next == last).map(|reduced| reduced.fold);
            self.check_leaves_loop(fold.unwrap_or(end), &running)?;
            let value = fold.or_else(|| self.on_last_trip(&dim, end)).ok_or(Refusal::LastValue)?;
            self.vars.insert(output, value);
            if axis == 0 {
                self.kernel.results.push((output, value));
            }
        }
        Ok(())
    }

    /// The dimension of a loop that stores `trip` and computes `ends`.
    fn dimension(&mut self, axis: Axis, trips: Id, trip: &Scope, ends: &[ExprId]) -> Result<Dim, Refusal> {
        let mut bits = 32;
        // Each trip then has bytes of its own, and no memory has room for 2^31 of those.
        let mut walks_memory = false;
        for cell in trip.cells.iter().filter(|cell| cell.at.offset.moves_along(axis)) {
            bits = bits.max(self.graph.index_bits(cell.at.base));
            walks_memory = true;
        }
        for id in self.kernel.listing(trip.cells.iter().map(|cell| cell.value).chain(ends.iter().copied())) {
            match &self.kernel[id].expr {
                Expr::Index(linear) if linear.moves_along(axis) => bits = bits.max(self.kernel[id].ty.bits()),
                Expr::Gather(gather) if gather.at.offset.moves_along(axis) => {
                    bits = bits.max(self.graph.index_bits(gather.at.base))
                }
                Expr::Load { at, .. } if at.offset.moves_along(axis) => {
                    bits = bits.max(self.graph.index_bits(at.base));
                    walks_memory |= at.offset.constant_stride(axis).is_some();
                }
                _ => {}
            }
        }
        let extent = self.graph.polynomials().affine_of(trips, bits);
        let is_out_of_range = |count: i64| !(1..=MAX_TRIPS).contains(&count);
        if [extent.as_constant(), self.graph.integer(trips)].into_iter().flatten().any(is_out_of_range) {
            return Err(Refusal::TooManyTrips);
        }
        let range = self.graph.range(trips);
        if !walks_memory && (is_out_of_range(range.min) || is_out_of_range(range.max)) {
            let last_trip = self.graph.plus(trips, -1);
            let fits = self.graph.op_with(ICmp::Ult, last_trip, MAX_TRIPS);
            self.require(fits);
        }
        Ok(Dim { axis, extent })
    }

    /// What all the trips of a loop make of a cell that one trip stores to.
    fn after_loop(&mut self, dim: &Dim, mut cell: Cell, reductions: &[Reduced]) -> Result<Cell, Refusal> {
        if cell.at.offset.moves_along(dim.axis) {
            cell.dims.insert(0, dim.clone());
            return Ok(cell);
        }
        self.kernel.overwrites = true;
        // Without `noalias`, a compiler keeps a sum in a register but still stores it on every trip.
        cell.value = match reductions.iter().find(|reduced| reduced.step == cell.value) {
            Some(reduced) => reduced.fold,
            None => match self.fold_in_memory(dim, &cell)? {
                Some(fold) => fold,
                None if cell.dims.is_empty() => self.on_last_trip(dim, cell.value).ok_or(Refusal::SameCellEveryTrip)?,
                None => return Err(Refusal::SameCellEveryTrip),
            },
        };
        Ok(cell)
    }

    /// Only its own fold knows a running value, so nothing else that outlives the loop may read one.
    fn check_leaves_loop(&self, value: ExprId, running: &Running) -> Result<(), Refusal> {
        if !running.loads.is_empty() && self.kernel.listing([value]).iter().any(|id| running.loads.contains(id)) {
            return Err(Refusal::ReadsRunningValue);
        }
        if self.kernel[value].accumulators & running.levels != 0 {
            return Err(Refusal::Carried);
        }
        Ok(())
    }

    /// Leaves the nest as it is unless a condition holds. Conditions must come in the order that the input meets them.
    fn require(&mut self, condition: Id) {
        if self.graph.integer(condition) != Some(-1) && !self.kernel.conditions.contains(&condition) {
            self.kernel.conditions.push(condition);
        }
    }

    fn holds_loop(&self, statement: Id) -> bool {
        let node = self.graph.node(statement);
        match node.kind {
            Kind::Loop(_) => true,
            Kind::Seq | Kind::If { .. } => node.children.iter().any(|&child| self.holds_loop(child)),
            _ => false,
        }
    }

    pub(super) fn conditional(&mut self, children: &[Id], percent: Option<u8>) -> Result<(), Refusal> {
        let &[condition, taken, other] = children else { unreachable!("a branch has a condition and two arms") };
        let (arm, is_negated) = match (self.holds_loop(taken), self.holds_loop(other)) {
            (false, false) => return self.select_between(condition, [taken, other]),
            (true, true) if percent == Some(GUARD_PERCENT) => (taken, false),
            (true, true) => return Err(Refusal::LoopsInBothArms),
            (true, false) => (taken, false),
            (false, true) => (other, true),
        };
        if !self.is_invariant(condition) {
            return Err(Refusal::LoopUnderVaryingCondition);
        }
        let enters = self.graph.op_with(Generic::Xor, condition, is_negated.into());
        self.require(enters);
        self.statement(arm)
    }

    fn select_between(&mut self, condition: Id, arms: [Id; 2]) -> Result<(), Refusal> {
        let condition = self.lane(condition, 0, 0)?;
        let outer = self.vars.clone();
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        let mut lifted = Vec::new();
        let mut touched = Vec::new();
        let before = std::mem::take(&mut self.touched);
        for arm in arms {
            self.scopes.push(Scope::default());
            self.statement(arm)?;
            touched.push(std::mem::take(&mut self.touched));
            lifted.push((std::mem::replace(&mut self.vars, outer.clone()), self.close_scope()));
        }
        self.is_conditional = was_conditional;
        self.touched = before;
        self.touched.extend(touched[0].intersection(&touched[1]).cloned());
        let [(taken_vars, taken), (other_vars, other)] = &lifted[..] else { unreachable!("a branch has two arms") };

        let mut bound: Vec<_> = taken_vars
            .iter()
            .filter(|(var, _)| !outer.contains_key(var))
            .filter_map(|(&var, &a)| Some((var, a, *other_vars.get(&var)?)))
            .collect();
        bound.sort();
        for (var, a, b) in bound {
            let value = self.apply(Generic::Select, Flags::empty(), self.kernel[a].ty, &[condition, a, b]);
            self.vars.insert(var, value);
        }
        let only_in_other = other.cells.iter().filter(|cell| taken.cell(&cell.at).is_none());
        for Cell { at, value, .. } in taken.cells.iter().chain(only_in_other) {
            let ty = self.kernel[*value].ty;
            let a = self.stored_after(taken, at, ty)?;
            let b = self.stored_after(other, at, ty)?;
            let b = self.reinterpreted(b, ty)?;
            // What is written back must keep its bits, and a choice between floats may lose the sign of a zero.
            let keeps_bits = ty.is_float() && self.written_back.iter().rev().any(|kept| kept.at == *at);
            let chosen = if keeps_bits { Type::int(ty.bits()) } else { ty };
            let operands = [condition, self.reinterpreted(a, chosen)?, self.reinterpreted(b, chosen)?];
            let value = self.apply(Generic::Select, Flags::empty(), chosen, &operands);
            let value = self.reinterpreted(value, ty)?;
            self.write(Cell { at: at.clone(), value, dims: Vec::new() })?;
        }
        Ok(())
    }

    /// What a location holds at the end of an arm.
    fn stored_after(&mut self, arm: &Scope, at: &Location, ty: Type) -> Result<ExprId, Refusal> {
        if let Some(cell) = arm.cell(at) {
            return Ok(cell.value);
        }
        if self.latest_store(at).is_ok() {
            // The other arm stores over this.
            self.kernel.overwrites = true;
        } else {
            self.written_back.push(self.footprint(at.clone(), ty));
            self.speculated.push(self.footprint(at.clone(), ty));
        }
        self.read(at, ty)
    }
}
