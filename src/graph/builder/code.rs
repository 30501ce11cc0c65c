//! Scalar statements in the making: sequences, branches and loops, and the values that come out of them.

use crate::graph::{Graph, GraphBuilder, Id, Kind, LoopInfo, LoopParts, Node, Range, RegionId, Var, VarInfo};
use crate::ir::Type;

/// The statements of one region, so far.
pub struct Code {
    pub region: RegionId,
    pub statements: Vec<Id>,
    /// Some loads whose memory has not changed by the end of the statements.
    pub unchanged: Vec<Id>,
}

/// What one trip of a loop gives.
pub struct Trip {
    /// For each carried variable, its value on the next trip.
    pub nexts: Vec<Id>,
    /// The values that are wanted after the last trip.
    pub lasts: Vec<Id>,
}

impl Code {
    pub fn new(region: RegionId) -> Code {
        Code { region, statements: Vec::new(), unchanged: Vec::new() }
    }

    pub fn push(&mut self, graph: &Graph, statement: Id) {
        let access = |id: Id, ty: Type| {
            let pointer = *graph.node(id).children.last().expect("an access has a pointer");
            (graph.polynomials().address_of(pointer), graph.module.layout.store_size(ty).unwrap_or(u64::MAX))
        };
        let node = graph.node(statement);
        match node.kind {
            Kind::Mark => {
                let value = graph.value_at(statement);
                self.unchanged.extend(value.filter(|&value| matches!(graph.node(value).kind, Kind::Load(_))));
            }
            Kind::Store(_) => {
                let (stored, stored_size) = access(statement, graph.ty(node.children[0]));
                self.unchanged.retain(|&load| {
                    let (loaded, size) = access(load, graph.ty(load));
                    !graph.aliasing().may_overlap((&loaded, size), (&stored, stored_size))
                });
            }
            Kind::Bind(_) => {}
            _ => self.unchanged.clear(),
        }
        /// Keeps long sequences linear.
        const MAX_UNCHANGED: usize = 80;
        self.unchanged.drain(..self.unchanged.len().saturating_sub(MAX_UNCHANGED));
        self.statements.push(statement);
    }

    /// An arm of a branch at the end of the statements, that runs `share` of the time.
    pub fn arm(&self, graph: &mut GraphBuilder, share: f64) -> Code {
        Code { unchanged: self.unchanged.clone(), ..Code::new(graph.new_region(self.region, share)) }
    }

    pub fn bind(&mut self, graph: &mut GraphBuilder, var: Var, value: Id) {
        let place = graph.new_place(self.region);
        self.statements.push(graph.add(Node::statement(Kind::Bind(var), place, &[value])));
    }

    /// Adds a branch between two arms, each with some values. Returns those values as they are after it.
    pub fn branch(
        &mut self,
        graph: &mut GraphBuilder,
        condition: Id,
        percent: Option<u8>,
        mut arms: [(Code, Vec<Id>); 2],
    ) -> Vec<Id> {
        let mut merged = Vec::new();
        for position in 0..arms[0].1.len() {
            let var = graph.new_var(VarInfo::fresh(graph.ty(arms[0].1[position]), self.region));
            arms.iter_mut().for_each(|(arm, values)| arm.bind(graph, var, values[position]));
            merged.push(graph.read(var));
        }
        let arms = arms.each_ref().map(|(arm, _)| (arm.region, &arm.statements[..]));
        let branch = graph.branch(self.region, condition, percent, arms);
        self.push(graph, branch);
        merged
    }

    /// Adds a loop that stands for some trips of the one that `like` describes. `body` gets the trip number and the
    /// carried values. Returns what the last trip gives as [`Trip::lasts`].
    ///
    /// `trips` must be from 1 to `max_trips` wherever this code runs, if that is given.
    pub fn repeat(
        &mut self,
        graph: &mut GraphBuilder,
        like: &LoopInfo,
        (trips, max_trips): (Id, Option<i64>),
        inits: &[Id],
        body: impl FnOnce(&mut GraphBuilder, &mut Code, Id, &[Id]) -> Trip,
    ) -> Vec<Id> {
        let old = *graph.region(like.body_region);
        let usual = old.frequency / graph.region(old.parent).frequency.max(f64::MIN_POSITIVE);
        let known = Range { min: 1, max: max_trips.unwrap_or(i64::MAX) };
        let count = if max_trips.is_some() { graph.range(trips).clamped(known) } else { graph.range(trips) };
        let mut info = graph.open_loop_within(self.region, trips, count, usual.clamp(1.0, known.max as f64));
        info.name = like.name;
        info.source = like.source;
        info.keeps_trip_count = like.keeps_trip_count;
        info.unchanged.clone_from(&self.unchanged);
        info.carried =
            inits.iter().map(|&init| graph.new_var(VarInfo::fresh(graph.ty(init), info.body_region))).collect();
        let carried: Vec<Id> = info.carried.iter().map(|&var| graph.read(var)).collect();
        let mut inner = Code::new(info.body_region);
        let Trip { nexts, lasts } = body(graph, &mut inner, info.index, &carried);

        let last_trip = graph.plus(trips, -1);
        let mut kept = Vec::new();
        let mut results = Vec::new();
        for last in lasts {
            results.push(graph.at_trip(last, info.index, last_trip).unwrap_or_else(|| {
                let output = graph.new_var(VarInfo::fresh(graph.ty(last), self.region));
                kept.push(last);
                info.outputs.push(output);
                graph.read(output)
            }));
        }
        let body = graph.seq(info.body_region, &inner.statements);
        let statement = graph.close_loop(info, LoopParts { trips, body, inits, nexts: &nexts, lasts: &kept });
        self.push(graph, statement);
        results
    }
}

impl GraphBuilder<'_> {
    /// A value of a loop's body on another trip, if it follows from the loop's index alone.
    pub fn at_trip(&mut self, value: Id, index: Id, trip: Id) -> Option<Id> {
        let start = self.position_of(index);
        self.substitute(value, &|graph, class| {
            if class == index { Some(trip) } else { (graph.position_of(class) < start).then_some(class) }
        })
    }
}
