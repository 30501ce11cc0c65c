//! Rewrites a scalar nest into an equal one that may have plans.
//!
//! | Transformation | Removes |
//! |---|---|
//! | [`hoist`] | A load that gives the same index on every trip |
//! | [`unswitch`] | A branch on a value that does not change |
//! | [`induction`] | A carried pointer or integer that grows by the same amount on each trip |
//! | [`split`] | A comparison of the index, as at a border or under a mask |
//! | [`strip_mine`] | A quotient or a remainder of the index |
//! | [`selection`] | The carried values of a search for an extreme or for the last match |
//! | [`peel`] | A value from the trip before, or one that is wanted after the last trip |
//!
//! Each builds its result from copies of the loop's body, so none needs to know what the body does. The result is one
//! more alternative for the nest, and is planned, or transformed again, like the input.

mod hoist;
mod induction;
mod peel;
mod selection;
mod split;
mod strip_mine;
mod unswitch;

use super::{GUARD_FAILURES, Refusal, lift};
use crate::graph::{Code, Copier, Graph, GraphBuilder, Id, Kind, LoopInfo, Position, Trip};
use crate::ops::ICmp;

/// The branch weight of a guard whose other arm is the loop as it was. Nothing in that arm is planned.
pub const GUARD_PERCENT: u8 = 99;
/// Under a guard, trip counts are at most this. Sums of a few such numbers cannot wrap.
const MAX_TRIPS: i64 = 1 << 24;
/// A nest of more nodes is not copied.
const MAX_NODES: usize = 2000;

/// Adds statements that do what the loop does, and returns its outputs. If it does not apply, it adds nothing.
type Transformation = fn(&mut GraphBuilder, &Target, &mut Code) -> Option<Vec<Id>>;

/// One loop of a nest.
struct Target {
    statement: Id,
    info: LoopInfo,
    trips: Id,
    body: Id,
    /// For each carried variable: its class, its first value and its next one.
    carried: Vec<Id>,
    inits: Vec<Id>,
    nexts: Vec<Id>,
    lasts: Vec<Id>,
    /// Whether it is the outermost loop of the nest that is being planned.
    is_root: bool,
    /// Why that nest has no plan, if it has none.
    refusal: Option<Refusal>,
}

/// The nest after the first transformation that applies to it, as statements of its own region.
pub fn transformed(graph: &mut GraphBuilder, nest: Id, refusal: Refusal) -> Option<Vec<Id>> {
    let transformations: [Transformation; 7] = [
        hoist::hoist_loads,
        induction::substitute,
        unswitch::unswitch,
        split::split,
        strip_mine::strip_mine,
        selection::search_for_winner,
        peel::peel,
    ];
    let loops = copyable_loops(graph, nest)?;
    transformations.into_iter().find_map(|transformation| {
        loops.iter().find_map(|&target| apply(graph, transformation, nest, target, Some(refusal)))
    })
}

/// For a nest that may have plans as it is, but whose plans would compute both arms of a branch.
pub fn unswitched(graph: &mut GraphBuilder, nest: Id) -> Option<Vec<Id>> {
    copyable_loops(graph, nest)?;
    apply(graph, unswitch::unswitch, nest, nest, None)
}

/// The loops of a nest, outermost first. `None` if it is too large, or holds an effect that cannot be copied.
fn copyable_loops(graph: &Graph, nest: Id) -> Option<Vec<Id>> {
    let Kind::Loop(info) = graph.node(nest).kind else { return None };
    let nodes = graph.simplest_nodes_since(graph.position_of(graph.loop_info(info).index), &[nest]);
    let is_copyable = |&id: &Id| match graph.node(id).kind {
        Kind::Effect { .. } => lift::is_hint(graph, id),
        _ => !graph.ty(id).is_vector() || graph.node(id).place.is_none(),
    };
    let loops = nodes.iter().copied().filter(|&id| matches!(graph.node(id).kind, Kind::Loop(_)));
    (nodes.len() <= MAX_NODES && nodes.iter().all(is_copyable)).then(|| loops.collect())
}

fn apply(
    graph: &mut GraphBuilder,
    transformation: Transformation,
    nest: Id,
    statement: Id,
    refusal: Option<Refusal>,
) -> Option<Vec<Id>> {
    let target = Target::new(graph, statement, statement == nest, refusal);
    let mut code = target.in_its_place(graph);
    let outputs = transformation(graph, &target, &mut code)?;
    target.info.outputs.iter().zip(outputs).for_each(|(&var, value)| code.bind(graph, var, value));
    if target.is_root {
        return Some(code.statements);
    }
    let root = Target::new(graph, nest, true, refusal);
    let mut whole = root.in_its_place(graph);
    let mut copier = root.copier(graph);
    copier.redirect_statement(statement, code.statements);
    let outputs = root.copy(graph, copier, &mut whole);
    root.info.outputs.iter().zip(outputs).for_each(|(&var, value)| whole.bind(graph, var, value));
    Some(whole.statements)
}

impl Target {
    fn new(graph: &mut GraphBuilder, statement: Id, is_root: bool, refusal: Option<Refusal>) -> Target {
        let node = graph.node(statement).clone();
        let Kind::Loop(id) = node.kind else { unreachable!("only loops are transformed") };
        let info = LoopInfo { keeps_trip_count: false, ..graph.loop_info(id).clone() };
        let parts = graph.loop_parts(id, &node.children);
        Target {
            statement,
            trips: parts.trips,
            body: parts.body,
            carried: info.carried.iter().map(|&var| graph.read(var)).collect(),
            inits: parts.inits.to_vec(),
            nexts: parts.nexts.to_vec(),
            lasts: parts.lasts.to_vec(),
            info,
            is_root,
            refusal,
        }
    }

    fn in_its_place(&self, graph: &Graph) -> Code {
        Code { unchanged: self.info.unchanged.clone(), ..Code::new(graph.region_of_node(self.statement)) }
    }

    fn start(&self, graph: &Graph) -> Position {
        graph.position_of(self.info.index)
    }

    fn is_invariant(&self, graph: &Graph, class: Id) -> bool {
        graph.position_of(class) < self.start(graph)
    }

    /// The statements and values inside the loop.
    fn nodes(&self, graph: &Graph) -> Vec<Id> {
        graph.simplest_nodes_since(self.start(graph), &[self.statement])
    }

    fn copier(&self, graph: &Graph) -> Copier {
        Copier::new(self.start(graph))
    }

    /// Adds a copy of the whole loop, and returns its outputs.
    fn copy(&self, graph: &mut GraphBuilder, mut copier: Copier, code: &mut Code) -> Vec<Id> {
        copier.statement(graph, self.statement, code);
        let outputs: Vec<Id> = self.info.outputs.iter().map(|&var| graph.read(var)).collect();
        copier.values(graph, &outputs)
    }

    /// Adds the trip with this number, which finds `state` in the carried variables.
    fn trip(&self, graph: &mut GraphBuilder, mut copier: Copier, code: &mut Code, number: Id, state: &[Id]) -> Trip {
        copier.replace(self.info.index, number);
        self.carried.iter().zip(state).for_each(|(&class, &value)| copier.replace(class, value));
        copier.statement(graph, self.body, code);
        Trip { nexts: copier.values(graph, &self.nexts), lasts: copier.values(graph, &self.lasts) }
    }

    /// Whether the loop has from `least` to `most` trips.
    fn has_trips(&self, graph: &mut GraphBuilder, least: i64, most: i64) -> Id {
        let beyond = graph.plus(self.trips, -least);
        graph.op_with(ICmp::Ule, beyond, most - least)
    }

    /// Adds what `build` makes, to run where `condition` holds, and the loop as it is for the other case.
    fn guarded(
        &self,
        graph: &mut GraphBuilder,
        code: &mut Code,
        condition: Id,
        build: impl FnOnce(&mut GraphBuilder, &mut Code) -> Vec<Id>,
    ) -> Option<Vec<Id>> {
        let range = graph.range(condition);
        if range.min == range.max {
            return (range.min != 0).then(|| build(graph, code));
        }
        let mut likely = code.arm(graph, 1.0);
        let outputs = build(graph, &mut likely);
        let mut cold = code.arm(graph, GUARD_FAILURES);
        let cold_outputs = self.copy(graph, self.copier(graph), &mut cold);
        Some(code.branch(graph, condition, Some(GUARD_PERCENT), [(likely, outputs), (cold, cold_outputs)]))
    }
}
