//! Lower bounds on each region's busiest resource, and from them on the objective.
//!
//! A region's gate is the class that dominates all of its work, such as the loop of one plan. A bound on the region
//! holds wherever its gate is needed, so it can be charged to the gate's choices like an additive cost.

use super::Progress;
use super::ascent::{Ascent, Restated};
use super::graph::{ChoiceId, Graph};
use super::scope::Scope;
use crate::extract::{ClassId, Loads, MAX_RESOURCES};

/// How many mixtures of resources a thorough bound tries.
const MIXTURES: usize = 5;

/// A mean of a region's resource loads, which its busiest resource cannot be below.
pub struct Mean<T = ChoiceId> {
    pub sum: Restated<T>,
    pub divisor: u64,
}

/// The greatest of some means, which costs `weight` for each `quantum`, or part of one, by which it exceeds `floor`.
pub struct Peak<T = ChoiceId> {
    pub means: Vec<Mean<T>>,
    pub floor: u64,
    pub quantum: u64,
    pub weight: u64,
}

/// The objective is `total` plus the cost of the peaks. That is exact for thorough bounds within budget, and otherwise
/// too low.
pub struct Bounds {
    pub total: Restated,
    /// For each region that has work, its gate and its peak.
    pub gates: Vec<ClassId>,
    pub peaks: Vec<Peak>,
}

impl<T> Peak<T> {
    /// The quanta above the floor at which a mean stands, when its sum is `excess` above its own bound.
    pub fn level(&self, mean: &Mean<T>, excess: u64) -> u64 {
        let above = mean.sum.bound.saturating_add(excess).saturating_sub(self.floor * mean.divisor);
        above.div_ceil(self.quantum * mean.divisor)
    }
}

impl Bounds {
    pub fn new(graph: &Graph, is_thorough: bool, progress: &mut Progress) -> Bounds {
        let weights = &progress.problem.weights;
        let mut work = vec![Vec::new(); weights.len()];
        for id in graph.live_choices().filter(|&id| !graph.node(id).uses.is_empty()) {
            work[graph.node(id).region as usize].push(id);
        }
        let dominators = graph.dominators();
        let mut ascent = Ascent::new(graph);
        let mut charges = vec![0_u64; graph.choices.len()];
        let mut region_of = vec![usize::MAX; graph.choices.len()];
        let (mut gates, mut peaks) = (Vec::new(), Vec::new());
        // Half of the budget is kept for the total, without which the regions' bounds prove nothing.
        let reserve = progress.budget / 2;
        progress.budget -= reserve;
        for (region, choices) in work.iter().enumerate() {
            let classes = || choices.iter().map(|&id| graph.node(id).class);
            let Some(gate) = dominators.common(classes()) else { continue };
            let (mut scope, mut pending) = (Vec::new(), classes().chain([gate]).collect::<Vec<_>>());
            while let Some(class) = pending.pop().filter(|_| progress.budget > 0) {
                if std::mem::replace(&mut region_of[class as usize], region) != region {
                    scope.push(class);
                    let users = graph.users[class as usize].iter().filter(|_| class != gate);
                    pending.extend(users.map(|&id| graph.node(id).class));
                }
            }
            let scope = Scope::new(graph, scope, gate, progress);
            let region = Region { graph, index: region as u32, choices, scope, weight: weights[region] };
            let peak = region.bound(&mut ascent, is_thorough, progress);
            charges[gate as usize] = charges[gate as usize].saturating_add(peak.floor.saturating_mul(region.weight));
            gates.push(gate);
            peaks.push(peak);
        }
        progress.budget += reserve;
        let cost = |id| graph.node(id).additive.saturating_add(charges[graph.node(id).class as usize]);
        let everything = Scope::new(graph, graph.order.clone(), graph.root, progress);
        let (total, witness) = ascent.run(&everything, cost, progress);
        let mut derivation = vec![None; graph.choices.len()];
        witness.into_iter().for_each(|id| derivation[graph.node(id).class as usize] = Some(id));
        graph.selection(&derivation).into_iter().for_each(|selection| progress.offer(selection));
        progress.raise(total.bound);
        Bounds { total, gates, peaks }
    }

    /// The choices that no selection cheaper than `cost` can hold.
    pub fn hopeless(&self, graph: &Graph, cost: u64) -> Vec<ChoiceId> {
        let mut extra = vec![0_u64; graph.nodes.len()];
        // A choice has reduced costs only in the means of its own region.
        for (peak, mean) in self.peaks.iter().flat_map(|peak| peak.means.iter().map(move |mean| (peak, mean))) {
            for &(id, reduced) in &mean.sum.reduced {
                extra[id as usize] = extra[id as usize].max(peak.level(mean, reduced).saturating_mul(peak.weight));
            }
        }
        self.total
            .reduced
            .iter()
            .for_each(|&(id, reduced)| extra[id as usize] = extra[id as usize].saturating_add(reduced));
        graph.live_choices().filter(|&id| self.total.bound.saturating_add(extra[id as usize]) >= cost).collect()
    }
}

struct Region<'a> {
    graph: &'a Graph,
    index: u32,
    /// Those that load a resource.
    choices: &'a [ChoiceId],
    /// The classes on the paths from the gate to those choices.
    scope: Scope,
    weight: u64,
}

impl Region<'_> {
    /// Bounds one resource at a time, and then mixtures: a mean of two is the better bound where work can move
    /// between them. Each mixture leans towards the resource that the last one's best derivation overloaded.
    fn bound(&self, ascent: &mut Ascent, is_thorough: bool, progress: &mut Progress) -> Peak {
        let units = self.choices.iter().flat_map(|&id| &self.graph.node(id).uses);
        let quantum = units.fold(0, |divisor, &(_, units)| gcd(divisor, units.into()));
        let mut peak = Peak { means: Vec::new(), floor: 0, quantum, weight: quantum.saturating_mul(self.weight) };
        let mut untried = self.loads(self.choices);
        let mut shares = [0; MAX_RESOURCES];
        let mut best = 0;
        while untried[busiest(&untried)] > peak.floor && progress.budget > 0 {
            let mut alone = [0; MAX_RESOURCES];
            alone[busiest(&untried)] = 1;
            untried[busiest(&untried)] = 0;
            let loads = self.add_mean(&mut peak, &alone, ascent, progress);
            if std::mem::replace(&mut best, peak.floor) < peak.floor || peak.means.len() == 1 {
                shares = alone;
                shares[busiest(&loads)] += u64::from(loads[busiest(&loads)] > peak.floor);
            }
            if !is_thorough && peak.floor.saturating_mul(self.weight) >= progress.bar() {
                break;
            }
        }
        for _ in 0..if is_thorough { MIXTURES } else { 0 } {
            if shares.iter().filter(|&&share| share > 0).count() < 2 || progress.budget == 0 {
                break;
            }
            let loads = self.add_mean(&mut peak, &shares, ascent, progress);
            if loads[busiest(&loads)] <= peak.floor {
                break;
            }
            shares[busiest(&loads)] += 1;
        }
        peak
    }

    /// Returns the loads of a derivation that does well by the new mean.
    fn add_mean(&self, peak: &mut Peak, shares: &Loads, ascent: &mut Ascent, progress: &mut Progress) -> Loads {
        let cost = |id| {
            let node = self.graph.node(id);
            let uses = node.uses.iter().filter(|_| node.region == self.index);
            uses.map(|&(resource, units)| shares[resource as usize] * u64::from(units)).sum()
        };
        let (sum, witness) = ascent.run(&self.scope, cost, progress);
        let divisor = shares.iter().sum();
        peak.floor = peak.floor.max(sum.bound.div_ceil(divisor).next_multiple_of(peak.quantum));
        peak.means.push(Mean { sum, divisor });
        self.loads(&witness)
    }

    fn loads(&self, choices: &[ChoiceId]) -> Loads {
        let mut loads = [0; MAX_RESOURCES];
        for node in choices.iter().map(|&id| self.graph.node(id)).filter(|node| node.region == self.index) {
            node.uses.iter().for_each(|&(resource, units)| loads[resource as usize] += u64::from(units));
        }
        loads
    }
}

fn busiest(loads: &Loads) -> usize {
    (0..MAX_RESOURCES).max_by_key(|&resource| loads[resource]).unwrap_or(0)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
