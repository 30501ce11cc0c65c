//! The plans of a [`Moderated`] loop, with their test and their other path.

use super::{Part, Plan};
use crate::graph::{GraphBuilder, Id, RegionId};
use crate::ir::Type;
use crate::loops::GUARD_FAILURES;
use crate::loops::fold::{Strategy, fill};
use crate::loops::kernel::{Dim, Kernel};
use crate::loops::moderate::Moderated;
use crate::loops::walk::{PlanBuilder, percent_passing};
use crate::rules::native::Context;

/// The trips that a run-time loop is asked to have, if it is expected to. They let its short body be pipelined.
const PIPELINED_TRIPS: u32 = 4;

impl Part<'_> {
    /// A statement for each plan, and its description.
    pub(super) fn guarded_once(
        self,
        graph: &mut GraphBuilder,
        context: &mut Context,
        kernel: &Kernel,
        region: RegionId,
        plans: &[Plan],
    ) -> Vec<(Id, String)> {
        let mut across: Vec<Plan> = plans
            .iter()
            .filter(|plan| plan.is_by_rows() && matches!(plan.strategy, Strategy::Across))
            .cloned()
            .collect();
        let Part::Loop(parallel) = self else { return Vec::new() };
        // The general recipes for `float` fit the stack only in few lanes.
        let has_floats = kernel.listing(parallel.values()).into_iter().any(|id| kernel[id].ty == Type::F32);
        let Some(other) = (if has_floats { across.last() } else { across.first() }).cloned() else { return Vec::new() };
        // Such a length is seldom a whole number of tiles.
        if parallel.dims.last().is_none_or(|row| row.constant().is_none() && row.extent.constant != 0) {
            return Vec::new();
        }
        let Some(moderated) = Moderated::of(graph, kernel, parallel) else { return Vec::new() };
        let cold = graph.new_region(region, GUARD_FAILURES);
        let scalar = Plan::new(Vec::new(), Strategy::Across);
        let Ok(general) = self.statement(graph, kernel, cold, |builder| self.build(builder, &scalar)) else {
            return Vec::new();
        };
        let Some(vectorized) = self.general_path(graph, kernel, cold, &other) else { return Vec::new() };
        graph.refine(general, vectorized);
        context.general_paths.push(general);
        // Each step of an ordered sum waits for the one before, so more sums in flight fill the slots.
        if parallel.values().any(|value| kernel.has_fold(value)) {
            let dims: Vec<&Dim> = parallel.dims.iter().collect();
            across.push(Plan::new(fill(&dims, 2 * across[0].lanes()), Strategy::Across));
        }
        let offer = |plan: &Plan| {
            let part = Part::Loop(&moderated.parallel);
            let build = |builder: &mut PlanBuilder| part.build_guarded(builder, &moderated, plan, (cold, general));
            let statement = part.statement(graph, &moderated.kernel, region, build).ok()?;
            let reach = moderated.screen.reach;
            Some((
                statement,
                format!("{}, fastest on zeros and magnitudes from 2^-{reach} to 2^{reach}", plan.describe()),
            ))
        };
        across.iter().filter_map(offer).collect()
    }

    /// A plan for any data at any address.
    fn general_path(self, graph: &mut GraphBuilder, kernel: &Kernel, region: RegionId, plan: &Plan) -> Option<Id> {
        let known_to_be_aligned = |builder: &mut PlanBuilder| {
            let (guard, ()) =
                builder.in_lesser_words(|builder| builder.assuming(|builder| self.build(builder, plan)))?;
            (builder.graph.integer(guard.holds) == Some(-1)).then_some(())
        };
        let unaligned = |builder: &mut PlanBuilder, plan: &Plan| {
            builder.is_unaligned = true;
            self.build(builder, plan)
        };
        // A load that is not along the row cannot be cut short, but whole tiles of a constant extent need not be.
        let whole_tiles = Plan { is_exact: true, ..plan.clone() };
        self.statement(graph, kernel, region, known_to_be_aligned)
            .or_else(|_| self.statement(graph, kernel, region, |builder| unaligned(builder, plan)))
            .or_else(|_| self.statement(graph, kernel, region, |builder| unaligned(builder, &whole_tiles)))
            .ok()
    }

    fn build_guarded(
        self,
        builder: &mut PlanBuilder,
        moderated: &Moderated,
        plan: &Plan,
        (cold, general): (RegionId, Id),
    ) -> Option<()> {
        let is_long = match &moderated.parallel.dims[..] {
            [row] => builder.expected_extent(row) >= PIPELINED_TRIPS * plan.lanes(),
            _ => false,
        };
        let plan = Plan { is_exact: true, least_trips: if is_long { PIPELINED_TRIPS } else { 1 }, ..plan.clone() };
        let row = &moderated.parallel.dims.last()?.extent;
        let arms = |builder: &mut PlanBuilder| {
            let parallel = builder.parallel.take();
            let test =
                builder.arm(1.0, |builder| Some(vec![builder.screen(&moderated.screen, (row, plan.least_trips))?]));
            builder.parallel = parallel;
            Some((test?, builder.arm(1.0, |builder| self.build(builder, &plan).map(|()| Vec::new()))?))
        };
        // The recipes take far longer than the loads, so the least alignment will do.
        let (guard, (test, short)) = builder.in_lesser_words(|builder| builder.assuming(arms))?;
        let untested = builder.arm(guard.failures, |builder| Some(vec![builder.graph.int(Type::I1, 0)]))?;
        let percent = percent_passing(guard.failures);
        let passes = builder.either(guard.holds, percent, [test, untested])[0];
        let region = builder.frame().region;
        let branch = builder.graph.branch(
            region,
            passes,
            Some(percent),
            [(short.region, &short.statements), (cold, &[general])],
        );
        builder.frame().statements.push(branch);
        Some(())
    }
}
