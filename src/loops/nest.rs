//! Takes one nest from statements to a guarded choice among plans, or says why it has none.

use super::distribute::distribute;
use super::idioms::canonicalize_reductions;
use super::kernel::{Dim, ExprId, Kernel, axes_of};
use super::lift::{Run, lift};
use super::plans::Part;
use super::{GUARD_FAILURES, Refusal, dependence, guard, reroll, roll_folds};
use crate::graph::{Code, Copier, Graph, GraphBuilder, Id, Kind, RegionId};
use crate::ops::FpMode;
use crate::rules::native::Context;

/// A kernel that is still this large after re-rolling is straight-line code, which plans would only multiply.
const MAX_BODY: usize = 600;
const MAX_PARALLEL_LOOPS: usize = 16;
/// Storing this much may take less time than a test for overlap, so such a run stays a choice as it was written.
const MAX_UNGUARDED_REGISTERS: u64 = 8;

/// Adds the kernel of a run, with all its plans, as an alternative to `class`. A kernel that was re-rolled is worth
/// adding even with no vector plan, and then the result says why it has none.
pub fn offer_plans(
    graph: &mut GraphBuilder,
    context: &mut Context,
    run: &Run,
    class: Id,
) -> Result<Option<Refusal>, Refusal> {
    if graph.model.word_bytes().is_none() {
        return Err(Refusal::NoVectorMemory);
    }
    if run.statements.iter().any(|&statement| holds_unplanned(graph, context, statement)) {
        return Err(Refusal::Withdrawn);
    }
    let (mut kernel, is_rolled) = independent_kernel(graph, run)?;
    kernel.number = context.nests.len() as u32;
    if let Some(kernels) = &mut context.kernels {
        kernels.push((class, kernel.to_string()));
    }
    let parts: Vec<_> = Part::all(&kernel).map(|part| (part, part.plans(graph, context, &kernel))).collect();
    let mut scalar_because = None;
    if parts.iter().all(|(_, plans)| plans.is_empty()) {
        let refusal = why_no_plan(graph, context, run, &kernel);
        if !is_rolled {
            return Err(refusal);
        }
        scalar_because = Some(refusal);
    }

    let region = graph.new_region(run.region, 1.0);
    let known_nests = context.nests.len();
    let known_plans = context.plans.len();
    let offers: Option<Vec<(Id, Option<Refusal>)>> =
        parts.iter().map(|(part, plans)| part.offer(graph, context, &kernel, region, plans, class)).collect();
    let unbuilt_because = offers.iter().flatten().find_map(|&(_, refusal)| refusal).unwrap_or(Refusal::NoPlanFits);
    let has_plans = context.plans.len() > known_plans;
    let statements: Vec<Id> = match offers {
        Some(offers) if has_plans || is_rolled => offers.into_iter().map(|(statement, _)| statement).collect(),
        _ => {
            context.nests.truncate(known_nests);
            context.plans.retain(|_, (nest, _)| *nest != class);
            return Err(unbuilt_because);
        }
    };
    if !has_plans {
        scalar_because.get_or_insert(unbuilt_because);
    }
    let holds = guard::holds(graph, &kernel);
    let is_guarded = graph.integer(holds) != Some(-1);
    let cold = graph.new_region(run.region, GUARD_FAILURES);
    let original = if is_guarded { fallback(graph, run, cold) } else { Vec::new() };
    let whole = graph.branch(run.region, holds, Some(99), [(region, &statements), (cold, &original)]);
    graph.refine(class, whole);
    context.nests.push(class);
    if is_rolled {
        if !is_guarded || repays_a_guard(graph, run) {
            context.superseded.insert(class);
        }
        context.plans.insert(whole, (class, "re-rolled, but scalar".into()));
    }
    Ok(scalar_because)
}

/// The kernel of a run in its most compact form whose points are independent, and whether anything was re-rolled.
fn independent_kernel(graph: &mut GraphBuilder, run: &Run) -> Result<(Kernel, bool), Refusal> {
    let mut lifted = lift(graph, run)?;
    if repeats_a_fold(&lifted) {
        return Err(Refusal::RepeatsReduction);
    }
    canonicalize_reductions(graph, &mut lifted, false);
    let has_scans = !lifted.scans(lifted.roots()).is_empty();
    let refusal = if has_scans {
        Refusal::Carried
    } else {
        // Rolling only some fields of a record, as the three colours of a pixel with alpha, leaves loops that
        // interleave.
        let has_records = (2..=MAX_PARALLEL_LOOPS).contains(&lifted.loops.len()) && !lifted.loops[0].dims.is_empty();
        let mut outcome = compacted(graph, lifted.clone(), true);
        if outcome.is_err() && has_records {
            outcome = compacted(graph, lifted.clone(), false);
        }
        match outcome {
            Err(refusal) => refusal,
            independent => return independent,
        }
    };
    distribute(&mut lifted).map_err(|_| refusal)?;
    canonicalize_reductions(graph, &mut lifted, true);
    Ok((tested(graph, lifted, true).map_err(|_| refusal)?, false))
}

fn compacted(graph: &mut GraphBuilder, mut kernel: Kernel, rolls_stores: bool) -> Result<(Kernel, bool), Refusal> {
    let is_rolled = reroll::reroll(graph, &mut kernel, rolls_stores);
    canonicalize_reductions(graph, &mut kernel, true);
    roll_folds::absorb_inner_sums(graph, &mut kernel);
    roll_folds::expand_folds_over_records(&mut kernel);
    Ok((tested(graph, kernel, false)?, is_rolled))
}

/// The kernel with the run-time tests that it needs, if it is small enough and those can pass.
fn tested(graph: &mut GraphBuilder, mut kernel: Kernel, is_distributed: bool) -> Result<Kernel, Refusal> {
    if kernel.loops.len() > MAX_PARALLEL_LOOPS {
        return Err(Refusal::UnlikeStores);
    }
    if kernel.listing(kernel.roots()).len() > MAX_BODY {
        return Err(Refusal::TooLarge);
    }
    dependence::add_tests(graph, &mut kernel, is_distributed)?;
    if !guard::can_pass(graph, &kernel) {
        return Err(Refusal::GuardFails);
    }
    Ok(kernel)
}

/// For a kernel none of whose parts has a plan.
fn why_no_plan(graph: &mut GraphBuilder, context: &Context, run: &Run, kernel: &Kernel) -> Refusal {
    let refusals: Vec<Refusal> = Part::all(kernel).filter_map(|part| part.why_no_plan(graph, kernel)).collect();
    let refusal = match refusals.iter().find(|&&refusal| refusal != Refusal::TooShort) {
        Some(&refusal) => refusal,
        None if refusals.is_empty() => return Refusal::NoEffect,
        None => return Refusal::TooShort,
    };
    let has_plans = |graph: &mut GraphBuilder| {
        independent_kernel(graph, run)
            .is_ok_and(|(kernel, _)| Part::all(&kernel).any(|part| !part.plans(graph, context, &kernel).is_empty()))
    };
    let is_planned_if_fast = graph.fp < FpMode::Fast && graph.as_if(FpMode::Fast, has_plans);
    if is_planned_if_fast { Refusal::OrderedReduction } else { refusal }
}

/// Whether a statement is, or has inside it, a loop or a store that [`Context::unplanned`] names.
fn holds_unplanned(graph: &Graph, context: &Context, statement: Id) -> bool {
    let node = graph.node(statement);
    let key = match node.kind {
        Kind::Loop(info) => graph.loop_info(info).source.map(|(_, branch)| branch),
        Kind::Store(_) => graph.origin_of(statement).inst,
        _ => None,
    };
    if key.is_some_and(|inst| context.unplanned.contains(&inst)) {
        return true;
    }
    let mut inner = node.children.iter().filter(|&&child| graph.node(child).is_statement());
    inner.any(|&child| holds_unplanned(graph, context, child))
}

fn repays_a_guard(graph: &Graph, run: &Run) -> bool {
    let nodes = || run.statements.iter().map(|&statement| graph.node(statement));
    let stores = nodes().filter(|node| matches!(node.kind, Kind::Store(_)));
    let bits: u64 = stores.map(|store| u64::from(graph.ty(store.children[0]).bits())).sum();
    nodes().any(|node| matches!(node.kind, Kind::Loop(_)))
        || bits > MAX_UNGUARDED_REGISTERS * u64::from(graph.model.vector_bits)
}

/// Whether some fold stands inside a parallel loop or another fold along which it does not vary. It would be computed
/// afresh at each point, and if it is the result of a sibling loop, it shares that loop's axis.
fn repeats_a_fold(kernel: &Kernel) -> bool {
    let fold_at = |id: ExprId| Some((id, kernel.fold(id)?));
    let repeats = |dims: &[Dim], root: ExprId| {
        let mut folds = kernel.listing([root]).into_iter().filter_map(fold_at);
        folds.any(|(id, fold)| axes_of(dims) & (!kernel[id].axes | axes_of(&fold.dims)) != 0)
    };
    let folds: Vec<_> = kernel.listing(kernel.roots()).into_iter().filter_map(fold_at).collect();
    !folds.is_empty()
        && (kernel.loops.iter().any(|parallel| parallel.values().any(|value| repeats(&parallel.dims, value)))
            || folds.iter().any(|(_, fold)| repeats(&fold.dims, fold.step)))
}

/// The input's own statements, for when its buffers overlap.
fn fallback(graph: &mut GraphBuilder, run: &Run, region: RegionId) -> Vec<Id> {
    let mut code = Code::new(region);
    let mut copier = Copier::new(run.start);
    run.statements.iter().for_each(|&statement| copier.statement(graph, statement, &mut code));
    if let Kind::Loop(info) = graph.node(run.statements[0]).kind {
        for output in graph.loop_info(info).outputs.clone() {
            let old = graph.read(output);
            let value = copier.value(graph, old);
            code.bind(graph, output, value);
        }
    }
    code.statements
}
