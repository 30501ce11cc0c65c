//! Modulo scheduling of a loop of one run.
//!
//! Each initiation interval is tried in turn, from the bound that the busiest resource sets. Steps go to their
//! earliest free cycle. Where that breaks a dependence between iterations, its target is held back and the attempt is
//! repeated. A schedule must also fit the stages that the trip count allows, and the register files.

use super::board::{Board, Cycle, Placement};
use super::code::{Bank, Closing, Code, Run, Step, StepId};
use super::dependence::{Edge, Graph};
use super::list::Schedule;
use super::lower::register_type;
use crate::cost::{MAX_MODEL_RESOURCES, Model, Pipeliner, UNITS_PER_CYCLE};
use std::collections::BTreeMap;

/// How often one interval is tried with steps held back.
const ROUNDS: usize = 6;
/// Longer bodies are not pipelined, whatever the model allows: closing the loop is quadratic.
const MAX_STEPS: usize = 2048;

pub struct Pipeline {
    /// One iteration, from its first cycle until its last result lands.
    pub schedule: Schedule,
    pub interval: Cycle,
    pub stages: u64,
    /// The tests of the trip count that it needs in front.
    pub guards: u64,
    /// Whether the code around the loop can share bundles with its prologue and epilogue.
    pub overlaps: bool,
}

/// The best pipeline that beats `unpipelined` cycles per iteration, if any, and what stands in the way of a better one.
pub fn pipeline(
    model: &Model,
    code: &Code,
    run: &Run,
    trips: Option<u64>,
    unpipelined: Cycle,
) -> (Option<Pipeline>, String) {
    let ids: Vec<_> = run.steps.iter().copied().chain(run.exit).collect();
    let (bound, mut obstacle) = lower_bound(model, code, run, &ids);
    let late = if run.closing == Closing::ZeroOverhead { model.loops.late_pipeliner } else { Pipeliner::default() };
    let pipeliners = [late, model.loops.early_pipeliner];
    let trips = trips.unwrap_or(1);
    let stages_of = |pipeliner: &Pipeliner, interval: Cycle| match interval <= pipeliner.interval.into() {
        true => trips.saturating_add(pipeliner.guards.into()).min(pipeliner.stages.into()),
        false => 0,
    };
    let allowed =
        |interval: Cycle| pipeliners.iter().map(|pipeliner| stages_of(pipeliner, interval)).max().unwrap_or(0);
    if bound >= unpipelined {
        return (None, obstacle);
    }
    if run.closing == Closing::Uncounted || allowed(bound) < 2 || ids.len() > MAX_STEPS {
        // A body that keeps its busiest slot nearly full has little to gain from a pipeline.
        return (None, if 4 * bound >= 3 * unpipelined { obstacle } else { "latency".into() });
    }
    let mut graph = Graph::new(model, code, &ids);
    graph.close_loop();
    let [first, second] = graph.orders();
    for interval in (bound..unpipelined).take_while(|&interval| allowed(interval) >= 2) {
        let attempt = |order| attempt(&graph, order, interval, allowed(interval));
        match attempt(&first).or_else(|_| attempt(&second)) {
            Err(cause) => obstacle = cause.map_or(obstacle, str::to_owned),
            Ok((placements, stages)) => {
                let lands = |(step, placement): (&&Step, &Placement)| placement.start + Cycle::from(step.price.latency);
                let length = graph.steps.iter().zip(&placements).map(lands).max().unwrap_or(0).max(interval);
                let schedule =
                    Schedule { placements: ids.iter().copied().zip(placements).collect(), length, occupied: 0 };
                let overlaps = stages <= stages_of(&late, interval);
                let guards = stages.saturating_sub(trips);
                return (Some(Pipeline { schedule, interval, stages, guards, overlaps }), obstacle);
            }
        }
    }
    (None, obstacle)
}

/// The least interval that the slots, the memory banks and the branch allow, and which of them sets it.
fn lower_bound(model: &Model, code: &Code, run: &Run, ids: &[StepId]) -> (Cycle, String) {
    let steps = || ids.iter().map(|&id| &code.steps[id]);
    let mut banks = BTreeMap::<Bank, Cycle>::new();
    for (step, bank) in steps().filter_map(|step| Some((step, step.access()?.bank?))) {
        *banks.entry(bank).or_default() += Cycle::from(step.price.repeat);
    }
    let branch = run.exit.map_or(0, |exit| {
        Cycle::from(model.branches.delay_slots) + 1 + Cycle::from(!code.steps[exit].inputs.is_empty())
    });
    let mut units = [0.0; MAX_MODEL_RESOURCES];
    for step in steps() {
        let hold = model.row(&step.price).hold.unwrap_or(1).into();
        for (resource, load) in model.issues(&step.price).iter().flat_map(|&issue| model.table.loads(issue, hold)) {
            units[resource as usize] += f64::from(load) * f64::from(step.price.repeat);
        }
    }
    let slots = units.into_iter().map(|units| units / f64::from(UNITS_PER_CYCLE)).zip(model.resources());
    let others = [(banks.into_values().max().unwrap_or(0) as f64, "memory bank"), (branch as f64, "branch")];
    let (cycles, name) = slots.chain(others).fold((0.0, "latency"), |a, b| if b.0 > a.0 { b } else { a });
    ((cycles.ceil() as Cycle).max(1), name.to_owned())
}

/// A schedule at this interval and its stage count, or the cause of failure. No cause means that the slots are full.
fn attempt(
    graph: &Graph,
    order: &[usize],
    interval: Cycle,
    stages: u64,
) -> Result<(Vec<Placement>, u64), Option<&'static str>> {
    let due = |edge: &Edge, placements: &[Placement]| {
        (placements[edge.from].start + Cycle::from(edge.latency)).saturating_sub(Cycle::from(edge.distance) * interval)
    };
    let mut held = vec![0; order.len()];
    for _ in 0..ROUNDS {
        let mut board = Board::new(graph.model, &graph.steps, Some(interval));
        let mut placements = vec![Placement::default(); order.len()];
        for &place in order {
            let earliest = graph.edges[place].iter().map(|edge| due(edge, &placements)).fold(held[place], Cycle::max);
            placements[place] = board.place(graph.steps[place], earliest).ok_or(None)?;
        }
        let mut is_valid = true;
        for (place, edges) in graph.edges.iter().enumerate() {
            let earliest = edges.iter().map(|edge| due(edge, &placements)).max().unwrap_or(0);
            if earliest > placements[place].start {
                (held[place], is_valid) = (earliest, false);
            }
        }
        if !is_valid {
            continue;
        }
        sink_sources(graph, order, interval, &mut board, &mut placements);
        let cycles = || placements.iter().flat_map(|placement| &placement.instructions).map(|&(cycle, _)| cycle);
        let (first, last) = (cycles().min().unwrap_or(0), cycles().max().unwrap_or(0));
        let needed = (last - first) / interval + 1;
        if needed > stages {
            return Err(Some("stages"));
        }
        if !fits_registers(graph, interval, &placements) {
            return Err(Some("registers"));
        }
        for placement in &mut placements {
            placement.start = placement.start.saturating_sub(first);
            placement.instructions.iter_mut().for_each(|(cycle, _)| *cycle -= first);
        }
        return Ok((placements, needed));
    }
    Err(Some("recurrence"))
}

/// Moves each step that takes no fewer registers than it frees down to its first use, to shorten lifetimes.
fn sink_sources(graph: &Graph, order: &[usize], interval: Cycle, board: &mut Board, placements: &mut [Placement]) {
    let mut successors = vec![Vec::new(); order.len()];
    for (to, edges) in graph.edges.iter().enumerate() {
        edges.iter().filter(|edge| edge.from != to).for_each(|edge| successors[edge.from].push((to, *edge)));
    }
    let bits = |place: usize| register_type(graph.steps[place].ty).bits();
    for &place in order.iter().rev().filter(|&&place| successors[place].iter().any(|(_, edge)| edge.is_data)) {
        let latest = successors[place].iter().map(|&(to, edge)| {
            let reads =
                placements[to].instructions.iter().map(|&(cycle, _)| cycle).fold(placements[to].start, Cycle::min);
            (reads + Cycle::from(edge.distance) * interval).saturating_sub(edge.latency.into())
        });
        let Some(latest) = latest.min() else { continue };
        let is_held = |edge: &&Edge| {
            let mut others = successors[edge.from].iter().filter(|&&(to, edge)| to != place && edge.is_data);
            others.any(|&(to, edge)| edge.distance > 0 || placements[to].start >= latest)
        };
        let inputs = graph.edges[place].iter().filter(|edge| edge.is_data && edge.distance == 0);
        if inputs.filter(|edge| !is_held(edge)).map(|edge| bits(edge.from)).sum::<u32>() <= bits(place) {
            board.sink(graph.steps[place], &mut placements[place], latest);
        }
    }
}

/// A value takes its registers from the cycle in which it lands until its last use, in every overlapping iteration.
fn fits_registers(graph: &Graph, interval: Cycle, placements: &[Placement]) -> bool {
    let size = |step: &Step| graph.model.registers_for(register_type(step.ty));
    let mut sizes: Vec<_> = graph.steps.iter().map(|step| size(step)).collect();
    let mut idle: Vec<Option<Cycle>> = vec![None; placements.len()];
    for (to, edges) in graph.edges.iter().enumerate().rev() {
        for edge in edges.iter().filter(|edge| edge.is_data) {
            let used = placements[to].start + Cycle::from(edge.distance) * interval;
            let waits = used.saturating_sub(placements[edge.from].start + Cycle::from(edge.latency));
            // An operation without code only renames its operands, so the last cycle is its own.
            let mut lifetime = waits + Cycle::from(!placements[to].instructions.is_empty());
            // A piece that is joined to others stays where it is, and lives as long as the whole.
            if let (Some((file, whole)), Some((piece_file, piece))) = (&mut sizes[to], size(graph.steps[edge.from]))
                && placements[to].instructions.is_empty()
                && (*file, edge.distance) == (piece_file, 0)
            {
                *whole = whole.saturating_sub(piece);
                lifetime += idle[to].unwrap_or(0);
            }
            idle[edge.from] = idle[edge.from].max(Some(lifetime));
        }
    }
    let mut taken = vec![vec![0; interval as usize]; graph.model.registers.len()];
    for (file, count) in graph.live_in.iter().filter_map(|step| size(step)) {
        taken[file].iter_mut().for_each(|taken| *taken += u64::from(count));
    }
    for (((step, placement), lifetime), size) in graph.steps.iter().zip(placements).zip(idle).zip(sizes) {
        // A phi's registers are those of the value that it carries.
        let (Some((file, count)), Some(lifetime), None) = (size, lifetime, step.carried) else { continue };
        let lands = placement.start + Cycle::from(step.price.latency);
        for offset in 0..interval.min(lifetime) {
            taken[file][((lands + offset) % interval) as usize] +=
                u64::from(count) * (lifetime - offset).div_ceil(interval);
        }
    }
    taken.iter().zip(graph.model.registers.values()).all(|(taken, file)| taken.iter().all(|&n| n <= file.count.into()))
}
