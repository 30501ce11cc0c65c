//! Plans a nest as it is, and failing that, as the transformations leave it.

use super::lift::Run;
use super::{Refusal, nest, transform};
use crate::graph::{Graph, GraphBuilder, Id, Kind};
use crate::rules::native::Context;

/// Bounds the transformations that are tried for one nest of the input, and how many may follow one another.
const MAX_TRANSFORMATIONS: u32 = 24;
const MAX_DEPTH: u32 = 8;
/// Each of these doubles some of the code.
const MAX_UNSWITCHES: u32 = 7;
/// Bounds the nodes that the transformations of one function may leave behind without a plan.
const MAX_WASTED_NODES: usize = 20_000;

/// How much of a statement has vector plans.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Planned {
    Nothing,
    InnerLoops,
    WholeNest,
}

#[derive(Default)]
struct WastedNodes(usize);

struct Planner<'p, 'a, 's> {
    graph: &'p mut GraphBuilder<'a>,
    context: &'p mut Context<'s>,
    transformations: u32,
    unswitches: u32,
}

/// If the nest gets no plan, the runner comes to the loops inside it next.
pub fn plan_loop(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    Planner { graph, context, transformations: 0, unswitches: 0 }.nest(id, 0);
}

impl Planner<'_, '_, '_> {
    /// Returns whether the nest has a vector plan. `depth` counts the transformations that made it.
    fn nest(&mut self, id: Id, depth: u32) -> bool {
        let Kind::Loop(info) = self.graph.node(id).kind else { return false };
        let Some((_, branch)) = self.graph.loop_info(info).source else { return false };
        // Only the input and the last copies are offered plans of their own, not the copies between them.
        if depth > 0 && self.unswitch(id, depth) {
            return true;
        }
        self.graph.origin.inst = Some(branch);
        let start = self.graph.position_of(self.graph.loop_info(info).index);
        let run = Run { statements: vec![id], start, region: self.graph.region_of_node(id) };
        let outcome = nest::offer_plans(self.graph, self.context, &run, id);
        let refusal = match outcome {
            Ok(None) => {
                if depth == 0 {
                    self.unswitch(id, depth);
                }
                cover(self.graph, self.context, id, None);
                return true;
            }
            Ok(Some(refusal)) | Err(refusal) => refusal,
        };
        if refusal.may_yield() && self.offer(id, depth, |graph| transform::transformed(graph, id, refusal)) {
            self.context.remarks.remove(&branch);
            return true;
        }
        if depth == 0 && outcome.is_ok() {
            cover(self.graph, self.context, id, Some(refusal));
        } else if depth == 0 {
            self.context.remarks.insert(branch, refusal.to_string());
        }
        false
    }

    fn unswitch(&mut self, id: Id, depth: u32) -> bool {
        if self.unswitches == MAX_UNSWITCHES {
            return false;
        }
        self.unswitches += 1;
        let is_offered = self.offer(id, depth, |graph| transform::unswitched(graph, id));
        self.unswitches -= u32::from(!is_offered);
        is_offered
    }

    /// Adds what `transform` makes of a nest as an alternative, if that has plans which the nest's own loops would not.
    fn offer(&mut self, id: Id, depth: u32, transform: impl FnOnce(&mut GraphBuilder) -> Option<Vec<Id>>) -> bool {
        let is_spent =
            self.transformations == MAX_TRANSFORMATIONS || self.context.memo::<WastedNodes>().0 > MAX_WASTED_NODES;
        if is_spent || depth == MAX_DEPTH {
            return false;
        }
        let (nodes, nests) = (self.graph.node_count(), self.context.nests.len());
        let Some(statements) = transform(self.graph) else { return false };
        self.transformations += 1;
        let class = self.graph.seq(self.graph.region_of_node(id), &statements);
        let is_innermost = outermost_loops(self.graph, self.graph.node(id).children[1]).is_empty();
        let needed = if is_innermost { Planned::InnerLoops } else { Planned::WholeNest };
        if self.statement(class, depth + 1, needed) < needed {
            self.context.nests.truncate(nests);
            self.context.plans.retain(|_, (nest, _)| usize::from(*nest) < nodes);
            if depth == 0 {
                self.context.memo::<WastedNodes>().0 += self.graph.node_count() - nodes;
            }
            return false;
        }
        self.graph.refine(id, class);
        self.context.nests.push(id);
        cover(self.graph, self.context, id, None);
        true
    }

    /// Plans the loops of a statement. Those inside a nest without plans are planned only if that can meet the need.
    fn statement(&mut self, statement: Id, depth: u32, needed: Planned) -> Planned {
        let (mut planned, mut unplanned) = (Planned::Nothing, Vec::new());
        for id in outermost_loops(self.graph, statement) {
            if self.nest(id, depth) {
                planned = Planned::WholeNest;
            } else {
                unplanned.push(id);
            }
        }
        if planned.max(Planned::InnerLoops) >= needed {
            for id in unplanned {
                let inner = self.statement(self.graph.node(id).children[1], depth, Planned::InnerLoops);
                planned = planned.max(inner.min(Planned::InnerLoops));
            }
        }
        planned
    }
}

/// The loops of a statement that are inside no other, without those that run only where a guard fails.
fn outermost_loops(graph: &Graph, statement: Id) -> Vec<Id> {
    let node = graph.node(statement);
    let inner = match node.kind {
        Kind::Loop(_) => return vec![statement],
        Kind::Seq => &node.children[..],
        Kind::If { percent: Some(transform::GUARD_PERCENT) } => &node.children[1..2],
        Kind::If { .. } => &node.children[1..],
        _ => &[],
    };
    inner.iter().flat_map(|&child| outermost_loops(graph, child)).collect()
}

/// Keeps the statements inside a nest from being planned again by themselves. If the nest was only re-rolled, each of
/// its loops is told why.
fn cover(graph: &Graph, context: &mut Context, statement: Id, scalar_because: Option<Refusal>) {
    context.planned.insert(statement);
    if let Some(refusal) = scalar_because
        && let Kind::Loop(info) = graph.node(statement).kind
        && let Some((_, branch)) = graph.loop_info(info).source
    {
        context.remarks.insert(branch, refusal.to_string());
    }
    for &child in graph.node(statement).children.iter().filter(|&&child| graph.node(child).is_statement()) {
        cover(graph, context, child, scalar_because);
    }
}
