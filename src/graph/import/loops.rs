//! Counted loops become statement nodes, and their induction variables functions of the trip number.

use super::Importer;
use crate::analysis::{self, Cfg, Counted, Structured};
use crate::graph::{Carrier, Id, LoopParts, RegionId};
use crate::ir::{BlockId, Function, InstId, Opcode, Type, Value};
use crate::ops::{Generic, ICmp};

const MAX_INDEX_LANES: u32 = 8;

/// An induction, with the class of its start.
struct Stepping {
    phi: InstId,
    start: Id,
    step: i64,
}

/// For each loop, its instructions that are used outside it.
pub(super) fn escaping_values(function: &Function, cfg: &Cfg) -> Vec<Vec<InstId>> {
    let mut loop_of = vec![None; function.insts.len()];
    for &block in &cfg.order {
        function[block].insts.iter().for_each(|id| loop_of[id.index()] = cfg.loop_of(block));
    }
    let mut escaping = vec![Vec::new(); cfg.loops.len()];
    for &block in &cfg.order {
        let users = function.insts_of(block).filter(|(_, inst)| !matches!(inst.opcode, Opcode::Debug(_)));
        for used in users.flat_map(|(_, inst)| &inst.operands).filter_map(Value::as_inst) {
            let around = std::iter::successors(loop_of[used.index()], |&id| cfg[id].parent);
            around.take_while(|&id| !cfg.contains(id, block)).for_each(|id| escaping[id.0 as usize].push(used));
        }
    }
    for values in &mut escaping {
        values.sort();
        values.dedup();
    }
    escaping
}

impl Importer<'_, '_> {
    pub(super) fn counted_loop(&mut self, id: analysis::LoopId) {
        let structured = &self.structured[&id];
        let (counted, header) = (&structured.counted, self.cfg[id].header);
        self.graph.origin.inst = self.function[counted.latch].insts.last().copied();
        let (runs, trips) = self.trip_count(counted);
        let steppings: Vec<Stepping> = self.phis_of(header).filter_map(|phi| self.stepping(phi, counted)).collect();
        let carried: Vec<InstId> =
            self.phis_of(header).filter(|&phi| steppings.iter().all(|known| known.phi != phi)).collect();
        if !counted.tests_first {
            let escaping = self.escaping[id.0 as usize].clone();
            let lasts: Vec<Value> = escaping.iter().map(|&inst| Value::Inst(inst)).collect();
            let values = self.run_loop(structured, header, trips, &steppings, &carried, &lasts);
            escaping.iter().zip(values).for_each(|(inst, value)| self.values[inst.index()] = Some(value));
            return;
        }

        let inits: Vec<Id> = carried.iter().map(|&phi| self.incoming(phi, counted.entering)).collect();
        let round = |phi: &InstId| self.function[*phi].blocks.iter().position(|&from| from == counted.latch);
        let nexts: Vec<Value> =
            carried.iter().filter_map(|phi| Some(self.function[*phi].operands[round(phi)?].clone())).collect();
        let finals = match self.graph.integer(runs) {
            Some(0) => inits,
            Some(_) => self.run_loop(structured, header, trips, &steppings, &carried, &nexts),
            None => {
                let results: Vec<Carrier> = carried.iter().map(|&phi| self.carrier_for(phi)).collect();
                let [entered, skipped] = [1.0, 0.0].map(|times| self.graph.new_region(self.region, times));
                let unchanged = self.memory.unchanged.clone();
                let (mut taken, lasts) = self.within(entered, |this| {
                    this.memory.unchanged = unchanged;
                    this.run_loop(structured, header, trips, &steppings, &carried, &nexts)
                });
                taken.extend(self.bind_all(entered, &results, &lasts));
                let other = self.bind_all(skipped, &results, &inits);
                self.statements.push(self.graph.branch(
                    self.region,
                    runs,
                    None,
                    [(entered, &taken), (skipped, &other)],
                ));
                results.iter().map(|result| result.value).collect()
            }
        };
        // The header runs once more, to find that the loop is over.
        carried.iter().zip(finals).for_each(|(phi, value)| self.values[phi.index()] = Some(value));
        let none = self.graph.int(self.graph.ty(trips), 0);
        let done = self.graph.op(Generic::Select, &[runs, trips, none]);
        self.set_steppings(&steppings, done);
        self.block(header);
    }

    fn bind_all(&mut self, region: RegionId, carriers: &[Carrier], values: &[Id]) -> Vec<Id> {
        carriers.iter().zip(values).flat_map(|(carrier, &value)| self.graph.bind(region, carrier, value)).collect()
    }

    /// Adds the loop statement, and returns what `lasts` are on its last trip.
    fn run_loop(
        &mut self,
        shape: &Structured,
        header: BlockId,
        trips: Id,
        steppings: &[Stepping],
        carried: &[InstId],
        lasts: &[Value],
    ) -> Vec<Id> {
        let counted = &shape.counted;
        let branch = *self.function[counted.latch].insts.last().expect("a block has a terminator");
        let expected = self.graph.expected().unknown_trips() as f64 / counted.counter.step.unsigned_abs() as f64;
        let most = Some(self.graph.range(trips)).filter(|range| range.min >= 0).map_or(i64::MAX, |range| range.max);
        let mut info = self.graph.open_loop(self.region, trips, expected.min(most as f64).max(1.0));
        (info.name, info.source) = (self.function[header].name, Some((header, branch)));
        info.keeps_trip_count = true;
        info.unchanged = self.memory.unchanged.iter().map(|&(.., load)| load).collect();
        let starts: Vec<Id> = carried.iter().map(|&phi| self.incoming(phi, counted.entering)).collect();
        let (statements, (carriers, lasts)) = self.within(info.body_region, |this| {
            this.set_steppings(steppings, info.index);
            let carriers: Vec<Carrier> = carried.iter().map(|&phi| this.carrier_for(phi)).collect();
            this.chain(&shape.body);
            (carriers, this.values(lasts))
        });
        let (mut inits, mut nexts, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for ((carrier, &phi), start) in carriers.iter().zip(carried).zip(starts) {
            let next = self.incoming(phi, counted.latch);
            inits.extend(self.graph.split_for(carrier, start));
            nexts.extend(self.graph.split_for(carrier, next));
            info.carried.extend(&carrier.pieces);
        }
        self.graph.origin.inst = Some(branch);
        let last_trip = self.graph.plus(trips, -1);
        let depth = self.graph.region(self.region).depth;
        let values = lasts.into_iter().map(|last| {
            let outside = |graph: &crate::graph::GraphBuilder, class| match class == info.index {
                true => Some(last_trip),
                false => (graph.region(graph.region_of(class)).depth <= depth).then_some(class),
            };
            self.graph.substitute(last, &outside).unwrap_or_else(|| {
                let output = self.graph.carrier(crate::graph::VarInfo::fresh(self.graph.ty(last), self.region));
                kept.extend(self.graph.split_for(&output, last));
                info.outputs.extend(&output.pieces);
                output.value
            })
        });
        let values: Vec<Id> = values.collect();
        let body = self.graph.seq(info.body_region, &statements);
        self.statements
            .push(self.graph.close_loop(info, LoopParts { trips, body, inits: &inits, nexts: &nexts, lasts: &kept }));
        values
    }

    fn stepping(&mut self, phi: InstId, counted: &Counted) -> Option<Stepping> {
        let step = counted.inductions.iter().find(|induction| induction.phi == phi)?.step;
        // A vector that fills registers is cheaper to carry than to make afresh on each trip.
        let ty = self.function[phi].ty;
        (ty.lanes <= MAX_INDEX_LANES || !self.graph.pricing().has_register_for(ty)).then(|| Stepping {
            phi,
            start: self.incoming(phi, counted.entering),
            step,
        })
    }

    /// Gives each stepping phi its value after `trips` trips.
    fn set_steppings(&mut self, steppings: &[Stepping], trips: Id) {
        for &Stepping { phi, start, step } in steppings {
            self.graph.origin.inst = Some(phi);
            let ty = self.graph.ty(start);
            let count = self.graph.resize(
                Generic::ZExt,
                if ty.is_pointer() { self.graph.index_type(start) } else { ty.lane_type() },
                trips,
            );
            self.values[phi.index()] = Some(if ty.is_pointer() {
                let count = self.graph.times(count, step.signum());
                let stepped = self.graph.step_pointer(start, step.unsigned_abs(), count);
                self.graph.cast(Generic::Bitcast, ty, stepped)
            } else {
                let distance = self.graph.times(count, step.wrapping_abs());
                let distance = self.graph.splat(ty.lanes, distance);
                let value = self.graph.op(if step > 0 { Generic::Add } else { Generic::Sub }, &[start, distance]);
                self.vector_inductions.extend(ty.is_vector().then_some(value));
                value
            });
        }
    }

    /// Whether the body runs at all, and how often if it does.
    fn trip_count(&mut self, counted: &Counted) -> (Id, Id) {
        if let Some(trips) = counted.constant_trips() {
            let ty = if i32::try_from(trips).is_ok() { Type::I32 } else { Type::I64 };
            return (self.graph.int(Type::I1, (trips > 0).into()), self.graph.int(ty, trips as i64));
        }
        let (start, bound) = (self.value(&counted.counter.start), self.value(&counted.bound));
        let graph = &mut *self.graph;
        let [start, bound] = [start, bound].map(|end| match graph.ty(end).is_pointer() {
            true => graph.cast(Generic::PtrToInt, Type::int(counted.bits.max(32)), end),
            false => end,
        });
        let first = graph.plus(start, counted.offset);
        let passes_once = graph.op(counted.predicate, &[first, bound]);
        let (high, low) = if counted.counter.step > 0 { (bound, first) } else { (first, bound) };
        let distance = match graph.integer(low) {
            Some(low) => graph.plus(high, low.wrapping_neg()),
            None => graph.op(Generic::Sub, &[high, low]),
        };
        let stride = counted.counter.step.unsigned_abs();
        let is_strict = matches!(counted.predicate, ICmp::Slt | ICmp::Ult | ICmp::Sgt | ICmp::Ugt);
        let steps = graph.plus(distance, -i64::from(is_strict));
        let steps = match stride.is_power_of_two() {
            true => graph.op_with(Generic::LShr, steps, stride.ilog2().into()),
            false => graph.op_with(Generic::UDiv, steps, stride as i64),
        };
        // A count that is known to fit gets a counter of 32 bits, which hardware loops need.
        let is_short = counted.bits <= 32
            || graph.range(high).max.checked_sub(graph.range(low).min).is_some_and(|most| most < u32::MAX.into());
        let ty = if is_short { Type::I32 } else { Type::I64 };
        let steps = graph.resize(Generic::ZExt, ty, steps);
        let passes = graph.plus(steps, (counted.predicate != ICmp::Ne).into());
        if counted.tests_first {
            return (passes_once, passes);
        }
        let (one, trips) = (graph.int(ty, 1), graph.plus(passes, 1));
        let trips =
            if counted.predicate == ICmp::Ne { trips } else { graph.op(Generic::Select, &[passes_once, trips, one]) };
        (graph.int(Type::I1, 1), trips)
    }
}
