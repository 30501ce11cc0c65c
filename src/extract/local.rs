//! Local search: improves one choice at a time against the true objective.

use super::dag::Dag;
use super::{Choice, ClassId, Loads, MAX_RESOURCES, Selection};

/// Bounds the classes that are visited, per class of the problem and pass.
const STEPS_PER_CLASS: u64 = 200;
/// How often each class is tried.
const MAX_PASSES: usize = 3;

/// A selection with the number of users of each class, so that the effect of one change is found locally.
pub(super) struct LocalSearch<'d> {
    pub selection: Selection,
    pub loads: Vec<Loads>,
    dag: &'d Dag<'d>,
    chosen: Vec<Option<&'d Choice>>,
    users: Vec<i32>,
    /// The objective, with each region at its entry in `peaks`.
    counted: i128,
    peaks: Vec<u64>,
    /// The regions whose loads have changed since their peaks were taken.
    stale: Vec<u32>,
    steps: u64,
    pending: Vec<&'d Choice>,
}

impl<'d> LocalSearch<'d> {
    pub fn new(dag: &'d Dag<'d>, selection: Selection) -> LocalSearch<'d> {
        let regions = dag.problem.weights.len();
        LocalSearch {
            dag,
            chosen: (0..selection.len() as ClassId).map(|class| dag.problem.chosen(&selection, class)).collect(),
            users: vec![0; selection.len()],
            selection,
            loads: vec![[0; MAX_RESOURCES]; regions],
            counted: 0,
            peaks: vec![0; regions],
            stale: Vec::new(),
            steps: 0,
            pending: Vec::new(),
        }
    }

    /// Adds or removes one user of a class.
    pub fn count(&mut self, class: ClassId, change: i32) {
        self.count_user(class, change);
        if let Some(choice) = self.pending.pop() {
            self.count_choice(choice, change);
        }
    }

    #[inline]
    fn count_user(&mut self, class: ClassId, change: i32) {
        self.users[class as usize] += change;
        if self.users[class as usize] == change.max(0) {
            self.pending.extend(self.chosen[class as usize]);
        }
    }

    /// Adds or removes a choice, with all that only it needs.
    fn count_choice(&mut self, choice: &'d Choice, change: i32) {
        let mut next = Some(choice);
        while let Some(choice) = next {
            self.steps += choice.children.len() as u64;
            choice.children.iter().for_each(|&child| self.count_user(child, change));
            self.counted += i128::from(change) * i128::from(choice.additive);
            for &(resource, units) in &choice.uses {
                let load = &mut self.loads[choice.region as usize][resource as usize];
                *load = load.wrapping_add_signed(i64::from(change) * i64::from(units));
                if self.stale.last() != Some(&choice.region) {
                    self.stale.push(choice.region);
                }
            }
            next = self.pending.pop();
        }
    }

    fn cost(&mut self) -> i128 {
        for region in self.stale.drain(..).map(|region| region as usize) {
            let peak = self.loads[region].into_iter().fold(0, u64::max);
            let growth = i128::from(peak) - i128::from(std::mem::replace(&mut self.peaks[region], peak));
            self.counted += growth * i128::from(self.dag.problem.weights[region]);
        }
        self.counted
    }

    pub fn improve(&mut self) {
        for _ in 0..MAX_PASSES {
            let (before, dag) = (self.cost(), self.dag);
            self.steps = 0;
            let is_near = self.within_reach();
            let is_open = |&&class: &&ClassId| is_near[class as usize] && dag.usable[class as usize].len() > 1;
            for &class in dag.order.iter().filter(is_open) {
                // Past the budget, only the choices that decide whole regions are still worth their steps.
                let is_decisive =
                    || dag.choices(class).any(|(_, choice)| choice.uses.is_empty()) && self.users[class as usize] > 0;
                let budget = STEPS_PER_CLASS * dag.order.len() as u64;
                if self.steps < budget || (self.steps < 2 * budget && is_decisive()) {
                    self.reconsider(class);
                }
            }
            if self.cost() == before {
                break;
            }
        }
    }

    /// The classes that are a few instructions at most below some class in use. A change further down rarely
    /// decides anything, and costs as much to weigh.
    fn within_reach(&self) -> Vec<bool> {
        const REACH: u8 = 3;
        let mut reach: Vec<u8> = self.users.iter().map(|&users| if users > 0 { REACH } else { 0 }).collect();
        for &class in self.dag.order.iter().rev() {
            for (_, choice) in self.dag.choices(class) {
                let left = reach[class as usize].saturating_sub(u8::from(!choice.uses.is_empty()));
                choice.children.iter().for_each(|&child| reach[child as usize] = reach[child as usize].max(left));
            }
        }
        reach.into_iter().map(|left| left > 0).collect()
    }

    /// Gives a class the choice that adds least to what is needed now.
    fn reconsider(&mut self, class: ClassId) {
        let is_needed = self.users[class as usize] > 0;
        let mut best = if is_needed { self.cost() } else { i128::MAX };
        let mut counted = self.chosen[class as usize].filter(|_| is_needed);
        let first = self.selection[class as usize].filter(|_| is_needed);
        for (index, choice) in self.dag.choices(class).filter(|&(index, _)| Some(index) != first) {
            self.exchange(counted.replace(choice), Some(choice));
            if self.cost() < best {
                best = self.counted;
                (self.selection[class as usize], self.chosen[class as usize]) = (Some(index), Some(choice));
            }
        }
        self.exchange(counted, self.chosen[class as usize].filter(|_| is_needed));
    }

    /// Adding before removing keeps what both need, so neither walks further than their difference.
    fn exchange(&mut self, old: Option<&'d Choice>, new: Option<&'d Choice>) {
        new.into_iter().for_each(|new| self.count_choice(new, 1));
        old.into_iter().for_each(|old| self.count_choice(old, -1));
    }
}
