//! The dependence graph of a scheduling region.

use super::address::{Leaf, Stride};
use super::code::{Access, Code, Control, Effect, Step, StepId};
use crate::cost::Model;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many earlier accesses each access is compared with, which keeps long blocks linear.
const WINDOW: usize = 48;
/// The most iterations across which a dependence is followed.
const MAX_DISTANCE: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub latency: u32,
    /// How many iterations earlier `from` runs.
    pub distance: u32,
    /// Whether a value passes along it.
    pub is_data: bool,
}

/// Steps by their place in the region. Within one iteration, edges only come from earlier places.
pub struct Graph<'a> {
    pub model: &'a Model,
    pub steps: Vec<&'a Step>,
    /// The edges into each step.
    pub edges: Vec<SmallVec<[Edge; 3]>>,
    /// The values that it uses from outside.
    pub live_in: Vec<&'a Step>,
    place: FxHashMap<StepId, usize>,
    code: &'a Code,
}

impl<'a> Graph<'a> {
    pub fn new(model: &'a Model, code: &'a Code, ids: &[StepId]) -> Graph<'a> {
        let steps: Vec<_> = ids.iter().map(|&id| &code.steps[id]).collect();
        let place: FxHashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let edges = vec![SmallVec::new(); steps.len()];
        let mut graph = Graph { model, steps, edges, live_in: Vec::new(), place, code };
        let (mut accesses, mut readers) = (Vec::new(), Vec::new());
        let (mut fence, mut writer) = (None, None);
        for to in 0..graph.steps.len() {
            let step = graph.steps[to];
            for (operand, input) in step.inputs.iter().enumerate() {
                if let Some(&from) = graph.place.get(&input.step).filter(|&&from| from < to) {
                    graph.add_data_edge(from, to, operand, 0);
                }
            }
            let mut earlier = Vec::new();
            match step.effect {
                Effect::Access(_) => {
                    earlier.extend(accesses.iter().rev().take(WINDOW).chain(&fence));
                    accesses.push(to);
                }
                Effect::Fence(_) => earlier.extend(accesses.drain(..).chain(fence.replace(to))),
                _ => {}
            }
            match step.control {
                Control::Reads => {
                    earlier.extend(writer);
                    readers.push(to);
                }
                Control::Writes => earlier.extend(readers.drain(..).chain(writer.replace(to))),
                Control::Ignores => {}
            }
            earlier.into_iter().for_each(|from| graph.add_order_edge(from, to, 0..=0));
        }
        graph
    }

    /// Adds the edges between iterations, for a region that is a whole loop. This is quadratic in its effects.
    pub fn close_loop(&mut self) {
        let mut outside = Vec::new();
        for to in 0..self.steps.len() {
            for (operand, input) in self.steps[to].inputs.iter().enumerate() {
                outside.extend((!self.place.contains_key(&input.step)).then_some(input.step));
                let sources = std::iter::successors(Some(input.step), |&id| self.code.steps[id].carried);
                let (source, distance) = sources.zip(0..=MAX_DISTANCE).last().unwrap_or((input.step, 0));
                if let Some(&from) = self.place.get(&source).filter(|_| distance > 0) {
                    self.add_data_edge(from, to, operand, distance);
                }
            }
        }
        outside.sort_unstable();
        outside.dedup();
        self.live_in = outside.into_iter().map(|id| &self.code.steps[id]).collect();
        let has_order = |step: &Step| !matches!(step.effect, Effect::None) || step.control != Control::Ignores;
        let ordered: Vec<_> = (0..self.steps.len()).filter(|&place| has_order(self.steps[place])).collect();
        for (count, &from) in ordered.iter().enumerate() {
            ordered[..count].iter().for_each(|&to| self.add_order_edge(from, to, 1..=MAX_DISTANCE));
        }
    }

    fn add_data_edge(&mut self, from: usize, to: usize, operand: usize, distance: u32) {
        let (producer, consumer) = (self.steps[from], self.steps[to]);
        let [made, used] = [producer, consumer].map(|step| self.model.row(&step.price));
        let file = |step: &Step| self.model.registers_for(step.ty).map(|(file, _)| file);
        let latency = producer.price.latency;
        let early = if used.recurrence.is_some() && file(producer) == file(consumer) {
            let step = if made.recurrence.is_some() { producer } else { consumer };
            step.price.latency.saturating_sub(step.price.recurrence)
        } else if operand == 0 && used.late_input > 0 {
            used.late_input.into()
        } else {
            u32::from(made.bypass && used.bypass)
        };
        let latency = latency.saturating_sub(early).max(latency.min(1));
        self.edges[to].push(Edge { from, latency, distance, is_data: true });
    }

    /// Orders two steps at the least of `distances` at which they conflict.
    fn add_order_edge(&mut self, from: usize, to: usize, mut distances: std::ops::RangeInclusive<u32>) {
        let (first, second) = (self.steps[from], self.steps[to]);
        let nearest = *distances.start();
        let by_memory = match (&first.effect, &second.effect) {
            (Effect::Access(a), Effect::Access(b)) if may_conflict(a, b) => {
                let latency = if a.is_write && !b.is_write { first.price.latency } else { u32::from(a.is_write) };
                distances.find(|&distance| may_overlap(a, b, distance)).map(|distance| (latency, distance))
            }
            (Effect::Access(a), &Effect::Fence(gap)) if a.is_write && gap > 0 => {
                Some((u32::from(gap) + first.price.latency.saturating_sub(1), nearest))
            }
            (Effect::Access(_), &Effect::Fence(gap)) => Some((gap.into(), nearest)),
            (&Effect::Fence(gap), Effect::Access(_) | Effect::Fence(_)) => Some((gap.into(), nearest)),
            _ => None,
        };
        let controls = [first.control, second.control];
        let by_control =
            (controls.contains(&Control::Writes) && !controls.contains(&Control::Ignores)).then_some((1, nearest));
        for (latency, distance) in by_memory.into_iter().chain(by_control) {
            self.edges[to].push(Edge { from, latency, distance, is_data: false });
        }
    }

    /// The orders in which to try scheduling the places. Longest path first hides latency, and the program's own
    /// order finishes one result before it starts the next.
    pub fn orders(&self) -> [Vec<usize>; 2] {
        let mut heights: Vec<u64> = self.steps.iter().map(|step| step.price.latency.into()).collect();
        for to in (0..self.steps.len()).rev() {
            for edge in self.edges[to].iter().filter(|edge| edge.distance == 0) {
                heights[edge.from] = heights[edge.from].max(heights[to] + u64::from(edge.latency));
            }
        }
        let mut order: Vec<_> = (0..self.steps.len()).collect();
        order.sort_by_key(|&place| std::cmp::Reverse(heights[place]));
        [order, (0..self.steps.len()).collect()]
    }
}

/// Whether the back end must keep two accesses in order if their addresses can meet.
fn may_conflict(a: &Access, b: &Access) -> bool {
    let is_global = |leaf| matches!(leaf, Leaf::Global(_));
    let are_distinct = matches!((a.object, b.object), (Some((x, x_alone)), Some((y, y_alone)))
        if x != y && (x_alone || y_alone || (is_global(x) && is_global(y))));
    let excludes =
        |a: &Access, b: &Access| !a.scopes[0].is_empty() && a.scopes[0].iter().all(|s| b.scopes[1].contains(s));
    (a.is_volatile && b.is_volatile)
        || ((a.is_write || b.is_write) && !are_distinct && !excludes(a, b) && !excludes(b, a))
}

/// Whether `second`, `distance` iterations after `first`, may touch the same bytes.
fn may_overlap(first: &Access, second: &Access, distance: u32) -> bool {
    let moved = match first.stride {
        _ if first.is_volatile && second.is_volatile => return true,
        _ if first.address.terms != second.address.terms => return !draw_apart(first, second, distance),
        _ if distance == 0 => 0,
        Stride::Constant(stride) => stride.wrapping_mul(distance.into()),
        Stride::Invariant | Stride::Irregular => return true,
    };
    let gap = second.address.offset.wrapping_add(moved).wrapping_sub(first.address.offset);
    -second.bytes < gap && gap < first.bytes
}

/// Whether two streams through one buffer are clear of each other in the first iteration, and get no closer.
fn draw_apart(first: &Access, second: &Access, distance: u32) -> bool {
    let (Stride::Constant(first_step), Stride::Constant(second_step)) = (first.stride, second.stride) else {
        return false;
    };
    let (Some(first_start), Some(second_start)) = (&first.start, &second.start) else { return false };
    let moved = second_step.wrapping_mul(distance.into());
    let gap = second_start.offset.wrapping_add(moved).wrapping_sub(first_start.offset);
    first_start.terms == second_start.terms
        && ((gap >= first.bytes && second_step >= first_step) || (gap <= -second.bytes && second_step <= first_step))
}
