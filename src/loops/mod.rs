//! `vectorize-joint`: loop nests, unrolled runs and short vectors gain vector plans.
//!
//! ```text
//! statements -> kernel -> re-rolled kernel -> run-time conditions -> one statement per plan
//!               lift       reroll             dependence, guard      plans, walk, tile, fold
//! ```
//!
//! Loops are never unrolled into lanes. A nest is lifted to a [`kernel::Kernel`]: stores of scalar expressions over
//! an iteration space, in which unrolled copies and the lanes of short vectors are just more dimensions. Each plan
//! restates the body in generic operations on a tile of that space, and is added as an alternative. The other rules
//! then lower it, and extraction decides. So the graph grows with the body, not with the trip count.

mod access;
mod attempts;
mod binade;
mod contract;
mod dependence;
mod distribute;
mod fold;
mod guard;
mod idioms;
mod kernel;
mod lift;
mod moderate;
mod nest;
mod ordered;
mod plans;
mod print;
mod refusal;
mod reroll;
mod roll_folds;
mod scan;
#[cfg(test)]
mod tests;
mod tile;
mod transform;
mod walk;

use crate::graph::{Graph, GraphBuilder, Id, Kind, Node, Position, RegionId};
use crate::ir::InstId;
use crate::rules::native::{Context, Native, Stage};
use lift::Run;
use refusal::Refusal;
use rustc_hash::FxHashSet;

/// How often a run-time guard is taken to fail. It sets how much code the other path is worth.
const GUARD_FAILURES: f64 = 1.0 / 32.0;

pub const RULES: &[Native] = &[Native {
    family: "vectorize-joint",
    stage: Stage::Plan,
    ..Native::lowering(
        "plan-nest",
        "re-rolls a loop nest or a run of stores, and offers its vector plans",
        |kind| *kind == Kind::Seq,
        plan_sequence,
    )
}];

/// Offers plans for the loops of a sequence, and for its runs of loads and stores.
fn plan_sequence(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    if context.planned.contains(&id) {
        return;
    }
    let Node { children, place, .. } = graph.node(id).clone();
    let region = graph.region_of_node(id);
    let is_straight = |graph: &Graph, statement: Id| {
        matches!(graph.node(statement).kind, Kind::Mark | Kind::Store(_)) || lift::is_hint(graph, statement)
    };
    let groups: Vec<Vec<Id>> =
        children.chunk_by(|&a, &b| is_straight(graph, a) && is_straight(graph, b)).map(<[Id]>::to_vec).collect();
    let mut regrouped = Vec::new();
    for group in groups {
        let is_loop = matches!(graph.node(group[0]).kind, Kind::Loop(_));
        if is_loop {
            attempts::plan_loop(graph, context, group[0]);
        }
        let run = if is_loop { None } else { plan_run(graph, context, &group, region) };
        regrouped.extend(run.unwrap_or(group));
    }
    if regrouped[..] != children[..] {
        let sequence = graph.add(Node { kind: Kind::Seq, ty: graph.ty(id), place, children: regrouped.into() });
        context.planned.insert(sequence);
        context.superseded.insert(id);
        graph.refine(id, sequence);
    }
}

/// The statements that replace a straight run: the marks whose values are used beyond it, then one class with plans.
fn plan_run(graph: &mut GraphBuilder, context: &mut Context, group: &[Id], region: RegionId) -> Option<Vec<Id>> {
    /// Fewer lanes than this gain nothing from a plan.
    const MIN_LANES: u32 = 8;
    let stores: Vec<Id> = group.iter().copied().filter(|&id| matches!(graph.node(id).kind, Kind::Store(_))).collect();
    if stores.iter().map(|&store| graph.ty(graph.node(store).children[0]).lane_count()).sum::<u32>() < MIN_LANES {
        return None;
    }
    let (&first_store, &last_store) = (stores.first()?, stores.last()?);
    let (inside, after) = group.split_at(group.iter().position(|&id| id == last_store)? + 1);
    let bases: FxHashSet<Id> =
        stores.iter().map(|&store| graph.polynomials().address_of(graph.node(store).children[1]).base).collect();
    let members = FxHashSet::from_iter(inside.iter().copied());
    let mut contained = FxHashSet::default();
    let (mut before, mut statements) = (Vec::new(), Vec::new());
    for &statement in inside {
        let escaping = graph
            .value_at(statement)
            .filter(|&value| escapes(graph, context, value, &members, graph.position_of(last_store), &mut contained));
        let Some(value) = escaping else {
            statements.push(statement);
            continue;
        };
        // A load that is used later moves ahead of the run, so no store of the run before it may change it.
        let Kind::Load(_) = graph.node(value).kind else { return None };
        let base = graph.polynomials().address_of(graph.node(value).children[0]).base;
        let is_after_store = graph.position_of(statement) > graph.position_of(first_store);
        if is_after_store && !bases.iter().all(|&stored| graph.aliasing().are_apart(base, stored)) {
            return None;
        }
        before.push(statement);
    }
    let first: Option<InstId> = graph.origin_of(first_store).inst;
    graph.origin.inst = first;
    let class = graph.seq(region, &statements);
    nest::offer_plans(
        graph,
        context,
        &Run { statements: inside.to_vec(), start: graph.position_of(inside[0]), region },
        class,
    )
    .ok()?;
    context.planned.insert(class);
    Some([&before[..], &[class], after].concat())
}

/// Whether anything but the run's own statements needs a value. `contained` remembers those that nothing does.
fn escapes(
    graph: &Graph,
    context: &Context,
    value: Id,
    run: &FxHashSet<Id>,
    end: Position,
    contained: &mut FxHashSet<Id>,
) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
    while let Some(class) = pending.pop() {
        if run.contains(&class) || contained.contains(&class) || !seen.insert(class) {
            continue;
        }
        let node = graph.node(class);
        let is_placed_outside = node.place.is_some() && (node.is_statement() || graph.position_of(class) > end);
        if is_placed_outside || context.roots.contains(&class) {
            return true;
        }
        pending.extend(graph.users(class).filter(|&user| graph.origin_of(user).rule.is_none()));
    }
    contained.extend(seen);
    false
}
