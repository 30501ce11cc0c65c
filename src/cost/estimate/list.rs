//! List scheduling of one run.
//!
//! The pipeline is exposed, so a region ends only when every result has landed. Its jump, call or return issues the
//! delay slots before that end, or later if it has to wait for its own operand.

use super::board::{Board, Cycle, Placement, stall};
use super::code::{Code, Run, Step, StepId};
use super::dependence::Graph;
use crate::cost::Model;

/// In a region this short, or outside loops, a second order of scheduling is not worth its time.
const FEW_STEPS: usize = 16;

#[derive(Default)]
pub struct Schedule {
    pub placements: Vec<(StepId, Placement)>,
    /// The bundles until the last result lands.
    pub length: Cycle,
    /// How many of them hold an instruction.
    pub occupied: u64,
}

pub fn schedule(model: &Model, code: &Code, run: &Run) -> Schedule {
    let mut schedule = Schedule::default();
    let ids: Vec<_> = run.steps.iter().copied().chain(run.exit).collect();
    for region in ids.split_inclusive(|&id| code.steps[id].is_call()) {
        let jumps = region.last().is_some_and(|&last| code.steps[last].is_call() || Some(last) == run.exit);
        let graph = Graph::new(model, code, region);
        let tried =
            graph.orders().into_iter().take(if run.around.is_some() && region.len() > FEW_STEPS { 2 } else { 1 });
        let best = tried.map(|order| schedule_region(&graph, region, &order, jumps)).min_by_key(|found| found.length);
        schedule.extend(best.unwrap_or_default());
    }
    schedule
}

impl Schedule {
    fn extend(&mut self, mut next: Schedule) {
        let instructions = next.placements.iter_mut().flat_map(|(_, placement)| &mut placement.instructions);
        instructions.for_each(|(cycle, _)| *cycle += self.length);
        self.placements.append(&mut next.placements);
        self.length += next.length;
        self.occupied += next.occupied;
    }
}

fn schedule_region(graph: &Graph, ids: &[StepId], order: &[usize], jumps: bool) -> Schedule {
    let model = graph.model;
    let jump = jumps.then(|| ids.len() - 1);
    let returns = jump.is_some_and(|jump| graph.steps[jump].name == "ret");
    let mut board = Board::new(model, &graph.steps, None);
    let mut placements = vec![Placement::default(); ids.len()];
    let ready = |placements: &[Placement], place: usize, wanted: &dyn Fn(&Step) -> bool| {
        let edges = graph.edges[place].iter().filter(|edge| wanted(graph.steps[edge.from]));
        edges.map(|edge| placements[edge.from].start + Cycle::from(edge.latency)).max().unwrap_or(0)
    };
    let (mut length, mut occupied) = (0, 0);
    for place in order.iter().copied().filter(|&place| Some(place) != jump) {
        let step = graph.steps[place];
        placements[place] = board.place(step, ready(&placements, place, &|_| true)).unwrap_or_default();
        let is_store = step.access().is_some_and(|access| access.is_write);
        let lands = step.price.latency.max(if returns && is_store { model.memory.store_drain.into() } else { 0 });
        length = length.max(placements[place].start + Cycle::from(lands));
    }
    if let Some(jump) = jump {
        let (step, shadow) = (graph.steps[jump], Cycle::from(model.branches.delay_slots) + 1);
        // Arguments and results need only land in time for the code at the other end.
        let is_awaited = |input: &Step| !step.is_call() && (!returns || input.name == "reload");
        let issues = model.issues(&step.price).len() as Cycle;
        // The instructions that come with a call, such as conversions, are not scheduled one by one.
        length += issues.saturating_sub(1);
        let cycle = ready(&placements, jump, &is_awaited).max(length.saturating_sub(shadow));
        let slots = board.room_for(step, cycle);
        if slots.is_none() {
            length += 1;
            let displaced = placements.iter_mut().flat_map(|placement| &mut placement.instructions);
            displaced.filter(|(at, _)| *at >= cycle).for_each(|(at, _)| *at += 1);
        }
        let slots = slots.or(board.room_for(step, Cycle::MAX / 2)).unwrap_or(0);
        placements[jump] = Placement { start: cycle, instructions: [(cycle, slots)].into_iter().collect() };
        length = length.max(cycle + shadow);
        occupied = issues;
    }
    let stalls: Cycle = graph.steps.iter().filter(|step| !step.is_call()).map(|step| stall(model, step)).sum();
    let placements = ids.iter().copied().zip(placements).collect();
    Schedule { placements, length: length + stalls, occupied: occupied + board.occupied() + stalls }
}
