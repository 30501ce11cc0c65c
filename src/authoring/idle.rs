//! Why a rule that was loaded added nothing. The engine's own matcher is run again on the saturated e-graph.

use super::miss::nearest_miss;
use super::{Fate, Location, spelling};
use crate::graph::{Graph, Id, Range};
use crate::ops::Op;
use crate::pipeline::Inspection;
use crate::rules::Stop;
use crate::rules::language::{Instance, Phase, Rule, TermKind};
use crate::rules::matcher::{Match, Site};
use rustc_hash::FxHashMap;

/// Bounds the pairs of an instance and a node that are searched for a near miss, and the matches that are judged.
const MAX_MISSES: usize = 2_000;
const MAX_MATCHES: usize = 200;
/// How many levels of a condition are spelled out.
const CONDITION_DEPTH: u32 = 4;

/// The nodes of each operation, oldest first, so that the input's own come before those that rules made.
pub(super) struct Roots(FxHashMap<Op, Vec<Id>>);

impl Roots {
    pub fn new(graph: &Graph) -> Roots {
        let mut nodes: FxHashMap<Op, Vec<Id>> = FxHashMap::default();
        for id in (0..graph.node_count()).map(Id::from) {
            if let Some(operation) = graph.node(id).operation() {
                nodes.entry(operation.op).or_default().push(id);
            }
        }
        Roots(nodes)
    }

    fn of(&self, instance: &Instance) -> impl Iterator<Item = Id> {
        let op = root_operation(instance);
        let mirror = op.and_then(Op::swapped).filter(|&mirror| Some(mirror) != op);
        op.into_iter().chain(mirror).filter_map(|op| self.0.get(&op)).flatten().copied()
    }
}

fn root_operation(instance: &Instance) -> Option<Op> {
    match instance.terms[instance.left].kind {
        TermKind::Apply { op, .. } => Some(op),
        _ => None,
    }
}

pub(super) fn fate(seen: &mut Inspection, roots: &Roots, rule: &Rule) -> Fate {
    let operation = rule.instances.first().and_then(root_operation).map_or("", Op::name).to_owned();
    let (mut best, mut judged) = (Fate::NoOperation { operation }, 0);
    let mut misses = Vec::new();
    for instance in &rule.instances {
        for id in roots.of(instance) {
            let site = Site::new(&seen.search.graph, instance, id);
            let matches = site.matches(&mut seen.search.graph);
            if matches.is_empty() {
                let has_other_type = seen.search.graph.ty(id).element != instance.terms[instance.left].ty.element;
                misses.push((has_other_type, id, instance));
            }
            for found in matches {
                best = best.furthest(judge(seen, rule, &site, found));
                judged += 1;
            }
            if judged >= MAX_MATCHES {
                return best;
            }
        }
    }
    misses.sort_by_key(|&(has_other_type, id, _)| (has_other_type, id));
    let misses = misses.into_iter().take(if judged == 0 { MAX_MISSES } else { 0 });
    misses.fold(best, |best, (_, id, instance)| best.furthest(nearest_miss(&mut seen.search.graph, instance, id)))
}

fn judge(seen: &mut Inspection, rule: &Rule, site: &Site, mut found: Match) -> Fate {
    let (at, unbuilt) = (Location::of(&seen.search.graph, site.root), found.clone());
    if let Some(reason) = schedule_objection(seen, rule, site) {
        return Fate::Skipped { at, reason };
    }
    let graph = &mut seen.search.graph;
    for &condition in &site.instance.conditions {
        let class = site.build(graph, condition, &mut found);
        if graph.range(class) != Range::TRUE {
            let verdict = if graph.integer(class) == Some(0) { "is false" } else { "cannot be shown true" };
            let known = format!("{verdict}{}", bindings(graph, site, &unbuilt));
            return Fate::Refused { at, condition: spelling::term(site.instance, condition, CONDITION_DEPTH), known };
        }
    }
    let right = site.build_right(graph, &mut found);
    let (class, right) = (graph.find(site.root), graph.find(right));
    if class == right || graph.refinements(class).any(|known| known == right) {
        let earlier = graph.steps().iter().find(|step| (graph.find(step.from), graph.find(step.to)) == (class, right));
        return Fate::Redundant { at, earlier: earlier.and_then(|step| step.rule) };
    }
    let reason = match seen.search.saturation.stop {
        Stop::NodeBudget => "the node budget had ended the search; --node-budget raises it",
        Stop::RoundBudget => "the round budget had ended the search",
        Stop::Runaway if seen.search.saturation.stats.get(&rule.name).is_some_and(|stats| stats.is_stopped) => {
            "it had been stopped for rewriting its own results"
        }
        Stop::Saturated | Stop::Runaway => {
            "rules had finished with that node: a plan replaced it, or no program needs it"
        }
    };
    Fate::Skipped { at, reason: reason.to_owned() }
}

/// Why the schedule passes over a node for this rule, whatever its operands are.
fn schedule_objection(seen: &Inspection, rule: &Rule, site: &Site) -> Option<String> {
    let (graph, id) = (&seen.search.graph, site.root);
    let has_rewritten = |&&other: &&_| {
        graph.steps().iter().any(|step| step.rule == Some(other) && graph.find(step.from) == graph.find(id))
    };
    let is_vector = graph.ty(id).is_vector();
    let takes_member = graph.node(id).children.iter().any(|&operand| graph.ty(operand).as_compound().is_some());
    Some(if site.instance.is_lanewise && !rule.shapes.admits(graph.ty(id).lanes) {
        format!("the rule says `on {}`", if is_vector { "scalars" } else { "vectors" })
    } else if graph.origin_of(id).is_final {
        "that is one of the target's own lane moves, which no rule rewrites".to_owned()
    } else if graph.constant(id).is_some() {
        "that value is a known constant".to_owned()
    } else if rule.phase == Phase::Soften && !takes_member && graph.pricing().is_best_as_scalars(id) {
        "`phase soften` skips scalars that the target has; `phase simplify` does not".to_owned()
    } else {
        format!("it gives way to {}, by its `unless` clause", rule.unless.iter().find(has_rewritten)?)
    })
}

/// What is known of the variables, such as ` with #c = 6, x in 0..=255`.
fn bindings(graph: &Graph, site: &Site, found: &Match) -> String {
    let terms = site.instance.terms.iter().enumerate();
    let variables = terms.filter(|(_, term)| !matches!(term.kind, TermKind::Apply { .. } | TermKind::Literal(_)));
    let known = variables.zip(site.variables(found)).map(|((term, _), class)| {
        let (name, range) = (spelling::term(site.instance, term, 0), graph.range(class));
        match graph.constant_class(class) {
            Some(constant) => format!("{name} = {}", spelling::label(graph, constant)),
            None if range == Range::full(graph.ty(class)) => format!("{name} unknown"),
            None => format!("{name} in {}..={}", range.min, range.max),
        }
    });
    Some(known.collect::<Vec<_>>().join(", "))
        .filter(|list| !list.is_empty())
        .map_or_else(String::new, |list| format!(" with {list}"))
}
