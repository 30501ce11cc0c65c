//! Core-guided search, on what the bounds leave open.
//!
//! The invariant is that a selection costs `bound`, plus the weights of its true soft literals, plus the levels of
//! peaks that have no literal yet. The solver is asked to avoid every soft literal. A core of literals that it cannot
//! avoid together moves their least weight to the bound, and becomes a peak that charges for each true one after the
//! first. Peaks and cycles get their clauses only once an answer has taken advantage of their absence.

use super::Progress;
use super::ascent::Restated;
use super::bounds::{Bounds, Mean, Peak};
use super::encode::{Literal, Solver};
use super::graph::{ChoiceId, Derivation, Graph};
use crate::extract::ClassId;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The most levels of one peak that get a literal.
const MAX_LEVELS: u64 = 4096;

/// The ratio between the heaviest and the lightest literals that are taken up together.
const STRATUM: u64 = 4;

struct Charge {
    peak: Peak<Literal>,
    /// The bound when it was made. No selection costs less than this plus the peak.
    base: u64,
    /// For each level from 1, a literal that holds if the peak reaches it.
    levels: Vec<Literal>,
    /// For each mean, the level up to which it has clauses.
    encoded: Vec<u64>,
}

struct Search<'a, 'b> {
    graph: &'a Graph,
    progress: &'a mut Progress<'b>,
    solver: Solver,
    /// By choice and by class. `None` for one that is not live.
    chosen: Vec<Option<Literal>>,
    needed: Vec<Option<Literal>>,
    bound: u64,
    soft: BTreeMap<Literal, u64>,
    /// The literals that were soft until their weight alone filled the gap.
    banned: FxHashSet<Literal>,
    /// Each refers only to choices and to the levels of earlier ones.
    charges: Vec<Charge>,
}

pub fn close_gap(graph: &Graph, bounds: Bounds, progress: &mut Progress) {
    let mut search = Search {
        graph,
        progress,
        solver: Solver::new(),
        chosen: vec![None; graph.nodes.len()],
        needed: vec![None; graph.choices.len()],
        bound: bounds.total.bound,
        soft: BTreeMap::new(),
        banned: FxHashSet::default(),
        charges: Vec::new(),
    };
    search.encode_graph();
    let total = search.translate(&bounds.total);
    search.soft.extend(total.reduced);
    search.require_cuts(graph.root, &bounds.total);
    total.cuts.into_iter().for_each(|(cut, weight)| search.charge_beyond_first(cut, weight));
    for (gate, Peak { means, floor, quantum, weight }) in bounds.gates.into_iter().zip(bounds.peaks) {
        means.iter().for_each(|mean| search.require_cuts(gate, &mean.sum));
        let means = means.iter().map(|mean| Mean { sum: search.translate(&mean.sum), divisor: mean.divisor }).collect();
        search.charge(Peak { means, floor, quantum, weight });
    }
    search.run();
}

impl Search<'_, '_> {
    fn encode_graph(&mut self) {
        let graph = self.graph;
        for &class in &graph.order {
            let (needed, mut choices) = (self.solver.literal(), graph.choices[class as usize].clone());
            // The solver rules out later variables first, so it tends to be left with the first choice. That should be
            // the best selection's, and otherwise one that leads downwards: arbitrary choices form cycles.
            let best = self.progress.best.selection.get(class as usize).copied().flatten();
            let top = |id| graph.node(id).children.iter().map(|&child| graph.rank[child as usize]).max();
            choices.sort_by_key(|&id| (Some(graph.node(id).index) != best, top(id)));
            self.needed[class as usize] = Some(needed);
            for &id in &choices {
                self.chosen[id as usize] = Some(if choices.len() == 1 { needed } else { self.solver.literal() });
            }
            if choices.len() > 1 {
                self.solver.add(choices.iter().filter_map(|&id| self.chosen[id as usize]).chain([-needed]));
            }
        }
        for (id, chosen) in graph.live_choices().filter_map(|id| Some((id, self.chosen[id as usize]?))) {
            for child in graph.node(id).children.iter().filter_map(|&child| self.needed[child as usize]) {
                self.solver.add([-chosen, child]);
            }
        }
        self.solver.add(self.needed[graph.root as usize]);
    }

    /// The graph implies these clauses, but only by way of its having no cycles.
    fn require_cuts(&mut self, goal: ClassId, sum: &Restated) {
        let Some(needed) = self.needed[goal as usize] else { return };
        for (cut, _) in &sum.cuts {
            self.solver.add(cut.iter().filter_map(|&id| self.chosen[id as usize]).chain([-needed]));
        }
    }

    fn translate(&self, sum: &Restated) -> Restated<Literal> {
        let literal = |id: &ChoiceId| self.chosen[*id as usize];
        let cuts = sum.cuts.iter().map(|(cut, weight)| (cut.iter().filter_map(literal).collect::<Vec<_>>(), *weight));
        Restated {
            bound: sum.bound,
            reduced: sum.reduced.iter().filter_map(|(id, cost)| Some((literal(id)?, *cost))).collect(),
            cuts: cuts.filter(|(cut, _)| cut.len() > 1).collect(),
        }
    }

    fn charge(&mut self, peak: Peak<Literal>) {
        self.charges.push(Charge { encoded: vec![0; peak.means.len()], peak, base: self.bound, levels: Vec::new() });
    }

    fn charge_beyond_first(&mut self, literals: Vec<Literal>, weight: u64) {
        let sum =
            Restated { reduced: literals.into_iter().map(|literal| (literal, 1)).collect(), ..Restated::default() };
        self.charge(Peak { means: vec![Mean { sum, divisor: 1 }], floor: 1, quantum: 1, weight });
    }

    /// Returns `None` where the budget or the limit on levels ends the search.
    fn run(&mut self) -> Option<()> {
        // Heavy literals are settled first: their cores are small, and each answer rules out more of them.
        let mut threshold = self.next_threshold(u64::MAX).unwrap_or(1);
        while !self.progress.is_over() {
            let gap = self.progress.bar().saturating_sub(self.bound);
            for (literal, _) in self.soft.extract_if(.., |_, weight| *weight >= gap) {
                self.solver.add([-literal]);
                self.banned.insert(literal);
            }
            let avoided: Vec<_> = self.soft.iter().filter(|soft| *soft.1 >= threshold).map(|soft| *soft.0).collect();
            if !self.solver.can_avoid(&avoided, self.progress)? {
                self.relax(self.solver.core(&avoided));
            } else if !self.refine(threshold)? && !self.progress.is_over() {
                threshold = self.next_threshold(threshold).or((threshold > 1).then_some(1))?;
            }
        }
        Some(())
    }

    fn next_threshold(&self, above: u64) -> Option<u64> {
        let weights = self.soft.values().copied().chain(self.charges.iter().map(|charge| charge.peak.weight));
        Some(weights.filter(|&weight| weight < above).max()?.div_ceil(STRATUM))
    }

    /// Shrinking cores first was tried, and cost more calls than it saved.
    fn relax(&mut self, core: Vec<Literal>) {
        let weight = core.iter().map(|literal| self.soft[literal]).min().unwrap_or(u64::MAX);
        self.bound = self.bound.saturating_add(weight);
        self.progress.raise(self.bound);
        for literal in &core {
            let rest = self.soft.remove(literal).map_or(0, |soft| soft - weight);
            self.soft.extend((rest > 0).then_some((*literal, rest)));
        }
        self.solver.add(core.iter().copied());
        if core.len() > 1 {
            self.charge_beyond_first(core, weight);
        }
    }

    /// Looks at the solver's answer. Returns whether it took advantage of clauses that were missing, and adds them.
    fn refine(&mut self, threshold: u64) -> Option<bool> {
        let graph = self.graph;
        let mut is_chosen = vec![false; graph.nodes.len()];
        for id in graph.live_choices() {
            is_chosen[id as usize] = self.chosen[id as usize].is_some_and(|literal| self.solver.holds(literal));
        }
        let mut derivation = graph.derive(|id| is_chosen[id as usize]);
        self.progress.spend(graph.size() + graph.nodes.len() / 16);
        let is_cyclic = derivation[graph.root as usize].is_none();
        if is_cyclic {
            self.forbid_cycles(&is_chosen, &derivation);
            // Most cycles are accidents that save nothing, and an answer with those mended serves just as well.
            let is_free = |literal: Literal| !self.soft.contains_key(&literal) && !self.banned.contains(&literal);
            derivation = graph.mend(|id| is_chosen[id as usize], |id| self.chosen[id as usize].is_some_and(is_free));
            self.progress.spend(graph.size());
        }
        let Some(selection) = graph.selection(&derivation) else { return Some(true) };
        self.progress.offer(selection);
        let needed = graph.needed(|class| derivation[class as usize], graph.root);
        let mut holding: FxHashSet<_> = needed.into_iter().filter_map(|id| self.chosen[id as usize]).collect();
        let mut has_added = false;
        for index in 0..self.charges.len() {
            let Charge { peak, encoded, .. } = &self.charges[index];
            let levels = peak.means.iter().map(|mean| peak.level(mean, excess(&mean.sum, &holding)));
            let Some((mean, level)) = levels.enumerate().max_by_key(|&(mean, level)| (level, encoded[mean])) else {
                continue;
            };
            self.progress.spend(peak.means.iter().map(|mean| mean.sum.reduced.len() + mean.sum.cuts.len()).sum());
            if level > encoded[mean] && peak.weight >= threshold {
                self.encode(index, mean, level)?;
                has_added = true;
            }
            holding.extend(self.charges[index].levels.iter().take(level as usize));
        }
        let is_paid = |literal| {
            self.soft.get(literal).is_some_and(|&weight| weight >= threshold) || self.banned.contains(literal)
        };
        Some(has_added || (is_cyclic && (threshold == 1 || holding.iter().any(is_paid))))
    }

    /// Makes a mean of a charge count, at least up to the first level that it hides.
    fn encode(&mut self, index: usize, mean: usize, level: u64) -> Option<()> {
        let Charge { peak, base, levels, encoded } = &mut self.charges[index];
        let fatal = self.progress.bar().saturating_sub(*base).div_ceil(peak.weight).max(1);
        let top = (level + 1).min(2 * encoded[mean] + 2).min(fatal);
        if top <= encoded[mean] {
            self.solver.add([-levels[top as usize - 1]]);
            return Some(());
        }
        encoded[mean] = Some(top).filter(|&top| top <= MAX_LEVELS)?;
        while levels.len() < top as usize {
            let literal = self.solver.literal();
            levels.last().into_iter().for_each(|&below| self.solver.add([-literal, below]));
            levels.push(literal);
            self.soft.insert(literal, peak.weight);
        }
        let mean = &peak.means[mean];
        let cap = (peak.floor + (top - 1) * peak.quantum) * mean.divisor - mean.sum.bound + 1;
        for (excess, literal) in self.solver.excess(&mean.sum, cap, self.progress)? {
            if let Some(level) = peak.level(mean, excess).checked_sub(1) {
                self.solver.add([-literal, levels[level as usize]]);
            }
        }
        if top == fatal {
            self.solver.add([-levels[top as usize - 1]]);
        }
        Some(())
    }

    /// For each cycle in the answer, requires that whoever needs its classes takes a choice that leads out of them.
    fn forbid_cycles(&mut self, is_chosen: &[bool], derivation: &Derivation) {
        let graph = self.graph;
        let chosen_in = |class: ClassId| graph.choices[class as usize].iter().filter(|&&id| is_chosen[id as usize]);
        let stuck_child =
            |id: ChoiceId| graph.node(id).children.iter().find(|&&child| derivation[child as usize].is_none());
        let mut walk_of = vec![None; graph.choices.len()];
        for &start in graph.order.iter().filter(|&&class| derivation[class as usize].is_none()) {
            let mut class = Some(start);
            while let Some(fresh) = class.filter(|&class| walk_of[class as usize].is_none()) {
                walk_of[fresh as usize] = Some(start);
                class = chosen_in(fresh).next().and_then(|&id| stuck_child(id)).copied();
            }
            let Some(on_cycle) = class.filter(|&class| walk_of[class as usize] == Some(start)) else { continue };
            let (mut zone, mut members, mut done) = (vec![on_cycle], FxHashSet::from_iter([on_cycle]), 0);
            while let Some(&class) = zone.get(done) {
                done += 1;
                zone.extend(chosen_in(class).filter_map(|&id| stuck_child(id)).filter(|&&child| members.insert(child)));
            }
            let leaves = |id: &&ChoiceId| graph.node(**id).children.iter().all(|child| !members.contains(child));
            let exits = zone.iter().flat_map(|&class| &graph.choices[class as usize]).filter(leaves);
            let is_entered = self.solver.literal();
            self.solver.add(exits.filter_map(|&id| self.chosen[id as usize]).chain([-is_entered]));
            for needed in zone.iter().filter_map(|&class| self.needed[class as usize]) {
                self.solver.add([-needed, is_entered]);
            }
        }
    }
}

/// What a restated sum has above its bound.
fn excess(sum: &Restated<Literal>, holding: &FxHashSet<Literal>) -> u64 {
    let reduced = sum.reduced.iter().filter(|(literal, _)| holding.contains(literal)).map(|&(_, cost)| cost);
    let hits = |cut: &[Literal]| cut.iter().filter(|literal| holding.contains(literal)).count() as u64;
    reduced.chain(sum.cuts.iter().map(|(cut, weight)| hits(cut).saturating_sub(1) * weight)).sum()
}
