//! Loops become dimensions and folds, and branches become selects.

use super::{CARRIED, Lifter, MEMORY_LEVEL, TOO_LARGE, Written};
use crate::graph::{Id, Kind, LoopId};
use crate::ir::{Flags, Type};
use crate::vectorize::Refusal;
use crate::vectorize::kernel::{Axis, Dim, Expr, ExprId, Fold, Store};

impl Lifter<'_, '_> {
    /// Levels count up within the enclosing loop only, so that unrolled copies of a fold come out equal.
    fn new_level(&mut self) -> Result<u8, Refusal> {
        let level = self.levels;
        self.levels += 1;
        if level < MEMORY_LEVEL { Ok(level) } else { Err(TOO_LARGE) }
    }

    pub(super) fn counted_loop(&mut self, id: LoopId, children: &[Id]) -> Result<(), Refusal> {
        let (info, parts) = (self.graph.loop_info(id).clone(), self.graph.loop_parts(id, children));
        if !self.is_invariant(parts.trips, 0) {
            return Err("an inner loop's trip count changes from trip to trip");
        } else if info.carried.iter().chain(&info.outputs).any(|&var| self.graph.var(var).ty.is_vector()) {
            return Err("it carries vectors from trip to trip already");
        }
        let (axis, outer_levels, first_written) = (self.dims.len() as Axis, self.levels, self.written.len());
        let dim = Dim { axis, extent: self.graph.affine_of(parts.trips, 32) };
        if dim.extent.as_constant().is_some_and(|trips| Some(trips) != self.graph.integer(parts.trips) || trips < 1) {
            return Err(TOO_LARGE);
        }
        let inits: Vec<ExprId> = parts.inits.iter().map(|&init| self.lane(init, 0, 0)).collect::<Result<_, _>>()?;
        for &var in &info.carried {
            let accumulator = Expr::Accumulator(self.new_level()?);
            self.vars.insert(var, self.kernel.add(accumulator, self.graph.var(var).ty));
        }
        self.indices.push((info.index, axis));
        self.dims.push(dim.clone());
        self.statement(parts.body)?;
        let ends = parts.nexts.iter().chain(parts.lasts).map(|&end| self.lane(end, 0, 0));
        let mut ends: Vec<ExprId> = ends.collect::<Result<_, _>>()?;
        // One such variable may be handed on to another.
        let mut open: Vec<usize> = (0..inits.len()).collect();
        while let Some((place, value)) = open
            .iter()
            .enumerate()
            .find_map(|(place, &var)| Some((place, self.handed_on(&dim, inits[var], ends[var])?)))
        {
            let held = self.vars[&info.carried[open.remove(place)]];
            let stored = self.written[first_written..].iter_mut().map(|written| &mut written.store.value);
            stored.chain(&mut ends).for_each(|user| *user = self.kernel.replace(*user, held, value));
        }
        let mut folds = Vec::new();
        for var in open {
            let (level, init, step, next) = (outer_levels + var as u8, inits[var], ends[var], parts.nexts[var]);
            let own = 1_u64 << level;
            let siblings = ((1_u64 << info.carried.len()) - 1) << outer_levels & !own;
            if self.kernel[step].accumulators & siblings == 0 {
                let fold = Expr::Fold(Fold { dims: vec![dim.clone()], level, init, step });
                folds.push((next, step, self.kernel.add(fold, self.kernel[step].ty)));
            }
        }
        // Plans count in 32 bits, which is sure to be enough only for a loop that walks through memory.
        if self.moving_axes >> axis & 1 == 0 && self.graph.ty(parts.trips) != Type::I32 {
            return Err(TOO_LARGE);
        }
        self.dims.pop();
        self.levels = outer_levels;
        // Without `noalias`, a compiler keeps a sum in a register but still stores it on every trip.
        for written in
            self.written[first_written..].iter_mut().filter(|written| written.store.at.offset.axes() >> axis & 1 == 0)
        {
            if let Some(&(.., fold)) =
                folds.iter().find(|&&(_, step, _)| step == written.store.value && written.dims.last() == Some(&dim))
            {
                (written.store.value, _) = (fold, written.dims.pop());
                self.kernel.overwrites = true;
            }
        }
        let carried = ((1_u64 << info.carried.len()) - 1) << outer_levels;
        if self.written[first_written..]
            .iter()
            .any(|written| self.kernel[written.store.value].accumulators & carried != 0)
        {
            return Err(CARRIED);
        }
        for ((&output, &last), &end) in info.outputs.iter().zip(parts.lasts).zip(&ends[inits.len()..]) {
            let fold = folds.iter().find(|&&(next, ..)| next == last).map(|&(.., fold)| fold);
            let value = fold.or_else(|| self.on_last_trip(&dim, end)).ok_or(CARRIED)?;
            self.vars.insert(output, value);
            self.kernel.results.extend((axis == 0).then_some((output, value)));
        }
        Ok(())
    }

    pub(super) fn conditional(&mut self, children: &[Id]) -> Result<(), Refusal> {
        let holds_loop = |arm: Id| {
            self.graph.node(arm).children.iter().any(|&child| matches!(self.graph.node(child).kind, Kind::Loop(_)))
        };
        if let Some(arm) = (1..=2).find(|&arm| holds_loop(children[arm])).filter(|_| !self.is_conditional)
            && self.is_invariant(children[0], 0)
        {
            let condition = self.graph.op_with("xor", children[0], (arm == 2).into());
            self.kernel.conditions.push(condition);
            return self.statement(children[arm]);
        }
        let condition = self.lane(children[0], 0, 0)?;
        let (outer, was_conditional) = (self.vars.clone(), std::mem::replace(&mut self.is_conditional, true));
        let mut arms = Vec::new();
        for &arm in &children[1..] {
            let first = self.written.len();
            self.statement(arm)?;
            let written = self.written.split_off(first);
            written.iter().for_each(|written| _ = self.positions.remove(&written.store.at));
            arms.push((std::mem::replace(&mut self.vars, outer.clone()), written));
        }
        self.is_conditional = was_conditional;
        let [(taken_vars, taken), (other_vars, other)] = &arms[..] else { unreachable!("a branch has two arms") };
        let mut bound: Vec<_> = taken_vars
            .iter()
            .filter(|(var, _)| !outer.contains_key(var))
            .filter_map(|(&var, &a)| Some((var, a, *other_vars.get(&var)?)))
            .collect();
        bound.sort();
        for (var, a, b) in bound {
            let value = self.apply("select", Flags::empty(), self.kernel[a].ty, &[condition, a, b]);
            self.vars.insert(var, value);
        }
        const ONE_SIDED: Refusal = "it stores only under a condition; storing the old value otherwise would lift that";
        if taken.len() != other.len() {
            return Err(ONE_SIDED);
        }
        for first in taken {
            let ty = self.kernel[first.store.value].ty;
            let second = other
                .iter()
                .find(|second| second.store.at == first.store.at && self.kernel[second.store.value].ty == ty)
                .ok_or(ONE_SIDED)?;
            let value = self.apply("select", Flags::empty(), ty, &[condition, first.store.value, second.store.value]);
            self.write(Written {
                dims: self.dims.clone(),
                store: Store { at: first.store.at.clone(), value },
                since: first.since,
                start: None,
            })?;
        }
        Ok(())
    }
}
