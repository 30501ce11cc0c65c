//! Greedy extraction that counts shared work once and balances the slots.
//!
//! Each round prices the resources, picks bottom-up the choice whose *set* of needed classes is cheapest, and then
//! improves single choices against the true objective. The next round raises the price of whatever was busiest.
//!
//! Plain tree cost was rejected: an exact recipe reads its operands several times, so along a chain of operations
//! their cost grows exponentially and drowns the choice at hand.

use super::order::children_first;
use super::{Choice, ClassId, Extractor, MAX_RESOURCES, Problem, Selection, Solution};
use std::rc::Rc;

const ROUNDS: usize = 3;
/// A set of needed classes that grows past this is summed up as one member, which keeps long chains linear.
const MAX_SET: usize = 256;
/// Bounds the classes that local search visits, per class of the problem and pass.
const STEPS_PER_CLASS: u64 = 200;

pub struct Greedy;

type Loads = [u64; MAX_RESOURCES];

impl Extractor for Greedy {
    fn extract(&self, problem: &Problem) -> Option<Solution> {
        let order = children_first(problem);
        let mut position = vec![u32::MAX; problem.classes.len()];
        (0..).zip(&order).for_each(|(index, &class)| position[class as usize] = index);
        if problem.roots.iter().any(|&root| position[root as usize] == u32::MAX) {
            return None;
        }
        let is_usable = |class: usize, choice: &Choice| {
            choice.children.iter().all(|&child| position[child as usize] < position[class])
        };
        let usable = problem.classes.iter().enumerate().map(|(class, choices)| {
            (0..choices.len() as u32).filter(|&index| is_usable(class, &choices[index as usize])).collect()
        });
        let dag = Dag { problem, order, usable: usable.collect() };
        let rivals: Vec<ClassId> =
            problem.rivals.iter().copied().filter(|&rival| position[rival as usize] != u32::MAX).collect();

        let mut prices = vec![[1.0; MAX_RESOURCES]; problem.weights.len()];
        let mut best: Option<Solution> = None;
        for _ in 0..ROUNDS {
            let mut search = Search::new(&dag, dag.cheapest_sets(&prices));
            problem.roots.iter().chain(&rivals).for_each(|&root| search.count(root, 1));
            search.improve();
            prices.iter_mut().zip(&search.loads).for_each(|(prices, loads)| favour_idle_resources(prices, loads));
            rivals.iter().for_each(|&rival| search.count(rival, -1));
            search.improve();
            let cost = problem.cost(&search.selection)?;
            match &best {
                Some(earlier) if earlier.cost == cost => break,
                Some(earlier) if earlier.cost < cost => {}
                _ => best = Some(Solution { selection: search.selection, cost, lower_bound: 0 }),
            }
        }
        best
    }
}

fn favour_idle_resources(prices: &mut [f64; MAX_RESOURCES], loads: &Loads) {
    let busiest = loads.iter().copied().max().unwrap_or(0).max(1) as f64;
    prices
        .iter_mut()
        .zip(loads)
        .for_each(|(price, &load)| *price *= 0.15 + 0.85 * (load as f64 / busiest) * (load as f64 / busiest));
    let dearest = prices.iter().copied().fold(0.0, f64::max);
    prices.iter_mut().for_each(|price| *price /= dearest);
}

/// The problem without the choices that could close a cycle.
struct Dag<'p> {
    problem: &'p Problem,
    order: Vec<ClassId>,
    usable: Vec<Vec<u32>>,
}

impl Dag<'_> {
    fn choices(&self, class: ClassId) -> impl Iterator<Item = (u32, &Choice)> {
        self.usable[class as usize]
            .iter()
            .map(move |&index| (index, &self.problem.classes[class as usize][index as usize]))
    }

    /// The classes that every selection needs, as far as single choices show. They cost no choice anything.
    fn forced(&self) -> Vec<bool> {
        let mut is_forced = vec![false; self.usable.len()];
        self.problem.roots.iter().for_each(|&root| is_forced[root as usize] = true);
        for &class in self.order.iter().rev() {
            if is_forced[class as usize] && self.usable[class as usize].len() == 1 {
                self.choices(class)
                    .flat_map(|(_, choice)| &choice.children)
                    .for_each(|&child| is_forced[child as usize] = true);
            }
        }
        is_forced
    }

    fn cheapest_sets(&self, prices: &[[f64; MAX_RESOURCES]]) -> Selection {
        let (is_forced, nothing) = (self.forced(), Rc::<[u32]>::from([]));
        let mut selection = vec![None; self.usable.len()];
        // Members are positions in the order, so a class's own comes last in its sorted set.
        let (mut sets, mut price_at) =
            (vec![nothing.clone(); self.usable.len()], Vec::<f64>::with_capacity(self.order.len()));
        let (mut members, mut best_members, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        for (position, &class) in (0..).zip(&self.order) {
            let (mut best, mut own, mut shared) = (f64::INFINITY, 0.0, None);
            for (index, choice) in self.choices(class) {
                let region = choice.region as usize;
                let slots: f64 = choice
                    .uses
                    .iter()
                    .map(|&(resource, units)| prices[region][resource as usize] * f64::from(units))
                    .sum();
                let price = slots * self.problem.weights[region] as f64 + choice.additive as f64;
                members.clear();
                choice.children.iter().for_each(|&child| merge_into(&mut members, &sets[child as usize], &mut scratch));
                let total = price + members.iter().map(|&member| price_at[member as usize]).sum::<f64>();
                if total < best {
                    (best, own, selection[class as usize]) = (total, price, Some(index));
                    shared = Some(&choice.children)
                        .filter(|children| children.len() == 1 && price <= 1.0)
                        .map(|children| children[0]);
                    std::mem::swap(&mut members, &mut best_members);
                }
            }
            let is_summed = best_members.len() >= MAX_SET;
            price_at.push(if is_summed { best } else { own });
            best_members.truncate(if is_summed { 0 } else { MAX_SET });
            best_members.extend((is_summed || own > 1.0).then_some(position));
            sets[class as usize] = match shared {
                _ if is_forced[class as usize] => nothing.clone(),
                Some(child) => sets[child as usize].clone(),
                None => best_members[..].into(),
            };
        }
        selection
    }
}

fn merge_into(members: &mut Vec<u32>, more: &[u32], scratch: &mut Vec<u32>) {
    if members.last() < more.first() || more.is_empty() {
        return members.extend_from_slice(more);
    }
    scratch.clear();
    let (mut left, mut right) = (&members[..], more);
    while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
        scratch.push(a.min(b));
        (left, right) = (&left[usize::from(a <= b)..], &right[usize::from(b <= a)..]);
    }
    scratch.extend(left.iter().chain(right));
    std::mem::swap(members, scratch);
}

/// A selection with the number of users of each class, so that the effect of one change is found locally.
struct Search<'d> {
    dag: &'d Dag<'d>,
    selection: Selection,
    users: Vec<i32>,
    loads: Vec<Loads>,
    cost: i128,
    steps: u64,
    pending: Vec<ClassId>,
}

impl<'d> Search<'d> {
    fn new(dag: &'d Dag<'d>, selection: Selection) -> Search<'d> {
        let (users, loads) = (vec![0; selection.len()], vec![[0; MAX_RESOURCES]; dag.problem.weights.len()]);
        Search { dag, selection, users, loads, cost: 0, steps: 0, pending: Vec::new() }
    }

    /// Adds or removes one user of a class.
    fn count(&mut self, class: ClassId, change: i32) {
        self.pending.push(class);
        self.settle(change);
    }

    fn count_choice(&mut self, choice: &Choice, change: i32) {
        self.charge(choice, change);
        self.settle(change);
    }

    fn settle(&mut self, change: i32) {
        while let Some(class) = self.pending.pop() {
            self.steps += 1;
            self.users[class as usize] += change;
            if self.users[class as usize] == change.max(0) {
                let choice =
                    self.dag.problem.chosen(&self.selection, class).expect("every class in the order has a choice");
                self.charge(choice, change);
            }
        }
    }

    fn charge(&mut self, choice: &Choice, change: i32) {
        self.pending.extend(&choice.children);
        self.cost += i128::from(change) * i128::from(choice.additive);
        if !choice.uses.is_empty() {
            let loads = &mut self.loads[choice.region as usize];
            let before = loads.iter().copied().max();
            for &(resource, units) in &choice.uses {
                loads[resource as usize] =
                    loads[resource as usize].wrapping_add_signed(i64::from(change) * i64::from(units));
            }
            let growth = i128::from(loads.iter().copied().max().unwrap_or(0)) - i128::from(before.unwrap_or(0));
            self.cost += growth * i128::from(self.dag.problem.weights[choice.region as usize]);
        }
    }

    fn improve(&mut self) {
        const MAX_PASSES: usize = 3;
        for _ in 0..MAX_PASSES {
            let (before, dag) = (self.cost, self.dag);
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
            if self.cost == before {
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
        let dag = self.dag;
        let mut current = dag.problem.chosen(&self.selection, class).filter(|_| self.users[class as usize] > 0);
        let mut best = if current.is_some() { self.cost } else { i128::MAX };
        for (index, choice) in dag.choices(class) {
            if current.is_some_and(|current| std::ptr::eq(current, choice)) {
                continue;
            }
            // Adding before removing keeps what both need, so neither walks further than their difference.
            self.count_choice(choice, 1);
            current.into_iter().for_each(|current| self.count_choice(current, -1));
            let is_better = self.cost < best;
            if is_better {
                (best, self.selection[class as usize]) = (self.cost, Some(index));
            }
            if is_better && current.is_some() {
                current = Some(choice);
            } else {
                current.into_iter().for_each(|current| self.count_choice(current, 1));
                self.count_choice(choice, -1);
            }
        }
    }
}
