//! The plans of a [`Moderated`] loop, with their test and their other path.

use super::{Part, Plan};
use crate::graph::{GraphBuilder, Id, RegionId};
use crate::ir::Type;
use crate::loops::GUARD_FAILURES;
use crate::loops::fold::{Strategy, fill};
use crate::loops::kernel::{Dim, Kernel};
use crate::loops::moderate::{Moderated, Test};
use crate::loops::walk::{PlanBuilder, Tiling, percent_passing};
use crate::ops::Generic;
use crate::rules::native::Context;

/// The fewest and the most trips that a run-time loop is asked to have, if it is expected to. They let its short body be
/// pipelined.
const PIPELINED_TRIPS: [u32; 2] = [4, 16];
/// A call that is this many times shorter than expected still takes the short path.
const SHORTER_CALLS: u32 = 8;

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
        if across.is_empty() {
            return Vec::new();
        }
        let Some(moderated) = Moderated::of(graph, kernel, parallel) else { return Vec::new() };
        let tests = moderated.tests();
        if tests.is_empty() {
            return Vec::new();
        }
        let cold = graph.new_region(region, GUARD_FAILURES);
        let scalar = Plan::new(Vec::new(), Strategy::Across);
        let Ok(general) = self.statement(graph, kernel, cold, |builder| self.build(builder, &scalar)) else {
            return Vec::new();
        };
        // The general recipes for `float` may fit the stack only in few lanes.
        let has_floats = kernel.listing(parallel.values()).into_iter().any(|id| kernel[id].ty == Type::F32);
        let vectorized = if moderated.is_all_bf16() {
            self.ordinary_path(graph, kernel, cold, &across[0])
        } else {
            self.general_path(graph, kernel, cold, &across[if has_floats { across.len() - 1 } else { 0 }])
        };
        let Some(vectorized) = vectorized else { return Vec::new() };
        // That of a sum has few constants and a long chain of steps, so it gains from more.
        if moderated.has_sums_alone()
            && across.len() > 1
            && let Some(wider) = self.general_path(graph, kernel, cold, &across[across.len() - 2])
        {
            graph.refine_side_path(vectorized, wider);
        }
        graph.refine(general, vectorized);
        context.general_paths.push(general);
        // Each step of an ordered sum waits for the one before, so more sums in flight fill the slots.
        if parallel.values().any(|value| kernel.has_fold(value)) {
            let dims: Vec<&Dim> = parallel.dims.iter().collect();
            across.push(Plan::new(fill(&dims, 2 * across[0].lanes()), Strategy::Across));
        }
        let mut offers = Vec::new();
        for (plan, test) in across.iter().flat_map(|plan| tests.iter().map(move |test| (plan, test))) {
            let part = Part::Loop(&moderated.parallel);
            let build =
                |builder: &mut PlanBuilder| part.build_guarded(builder, &moderated, test, plan, (cold, general));
            if let Ok(statement) = part.statement(graph, &moderated.kernel, region, build) {
                offers.push((statement, format!("{}, fastest on {}", plan.describe(), moderated.screen.describe())));
            }
        }
        offers
    }

    /// A plan for any data, with its own test of alignment. A call in place, or of an odd length, then loses little to
    /// the guard.
    fn ordinary_path(self, graph: &mut GraphBuilder, kernel: &Kernel, region: RegionId, plan: &Plan) -> Option<Id> {
        let build = |builder: &mut PlanBuilder| {
            if self.guards_each_row(builder, plan) {
                return self.build(builder, plan);
            }
            let (guard, aligned) = builder.assuming(|builder| {
                builder.assumptions.as_mut()?.is_apart = false;
                builder.arm(1.0, |builder| self.build(builder, plan).map(|()| Vec::new()))
            })?;
            let unaligned = builder.arm(guard.failures, |builder| {
                if builder.graph.integer(guard.holds) != Some(-1) {
                    builder.is_unaligned = true;
                    self.build(builder, plan)?;
                }
                Some(Vec::new())
            })?;
            builder.either(guard.holds, percent_passing(guard.failures), [aligned, unaligned]);
            Some(())
        };
        self.statement(graph, kernel, region, build).ok()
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
        test: &Test,
        plan: &Plan,
        (cold, general): (RegionId, Id),
    ) -> Option<()> {
        let [fewest, most] = PIPELINED_TRIPS;
        let least_trips = match &moderated.parallel.dims[..] {
            [row] if builder.expected_extent(row) >= fewest * plan.lanes() => {
                (builder.expected_extent(row) / plan.lanes() / SHORTER_CALLS).clamp(fewest, most)
            }
            _ => 1,
        };
        let plan = Plan { is_exact: true, least_trips, ..plan.clone() };
        let row = &moderated.parallel.dims.last()?.extent;
        let arms = |builder: &mut PlanBuilder| {
            let tested = builder.arm(1.0, |builder| {
                let loads_pass = match test {
                    Test::Before(rows) => {
                        let parallel = builder.parallel.take();
                        let passes = builder.screen_rows(rows, (row, plan.lanes(), plan.least_trips));
                        builder.parallel = parallel;
                        passes?
                    }
                    Test::During(watches) => {
                        let tiling = Tiling {
                            sizes: &plan.sizes,
                            is_exact: true,
                            least_trips: plan.least_trips,
                            ..Tiling::SCALAR
                        };
                        builder.walk_watching(&moderated.parallel, tiling, watches)?
                    }
                };
                let invariants_pass = moderated.screen.invariants_pass(builder.graph, &moderated.kernel)?;
                Some(vec![builder.graph.op(Generic::And, &[loads_pass, invariants_pass])])
            })?;
            let short = builder.arm(1.0, |builder| {
                if let Test::Before(_) = test {
                    self.build(builder, &plan)?;
                }
                Some(Vec::new())
            })?;
            Some((tested, short))
        };
        // Long recipes take far longer than their loads, so the least alignment will do.
        let (guard, (tested, short)) = match moderated.is_all_bf16() {
            true => builder.assuming(arms)?,
            false => builder.in_lesser_words(|builder| builder.assuming(arms))?,
        };
        let untested = builder.arm(guard.failures, |builder| Some(vec![builder.graph.int(Type::I1, 0)]))?;
        let percent = percent_passing(guard.failures);
        let passes = builder.either(guard.holds, percent, [tested, untested])[0];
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
