//! Greedy extraction that counts shared work once and balances the slots.
//!
//! Each round prices the resources, picks bottom-up the choice whose *set* of needed classes is cheapest, and then
//! improves single choices against the true objective. The next round raises the price of whatever was busiest.
//!
//! Plain tree cost was rejected: an exact recipe reads its operands several times, so along a chain of operations
//! their cost grows exponentially and drowns the choice at hand.

use super::dag::Dag;
use super::local::LocalSearch;
use super::{ClassId, Extractor, Loads, MAX_RESOURCES, Problem, Solution};

/// How often the resources are priced.
const ROUNDS: usize = 3;

pub struct Greedy;

impl Extractor for Greedy {
    fn extract(&self, problem: &Problem) -> Option<Solution> {
        let dag = Dag::new(problem)?;
        let mut prices = vec![[1.0; MAX_RESOURCES]; problem.weights.len()];
        let mut best: Option<Solution> = None;
        for _ in 0..ROUNDS {
            let mut search = LocalSearch::new(&dag, dag.cheapest_sets(&prices));
            problem.roots.iter().chain(&dag.rivals).for_each(|&root| search.count(root, 1));
            search.improve();
            prices.iter_mut().zip(&search.loads).for_each(|(prices, loads)| favour_idle_resources(prices, loads));
            dag.rivals.iter().for_each(|&rival| search.count(rival, -1));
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

/// The choices of a first guess, for the classes that the roots and all the rivals need.
pub(super) fn rough_selection(problem: &Problem) -> Option<Vec<(ClassId, u32)>> {
    let dag = Dag::new(problem)?;
    let mut selection = dag.cheapest_sets(&vec![[1.0; MAX_RESOURCES]; problem.weights.len()]);
    let (mut pending, mut choices) = ([&problem.roots[..], &dag.rivals].concat(), Vec::new());
    while let Some(class) = pending.pop() {
        if let Some(index) = selection[class as usize].take() {
            pending.extend(&problem.classes[class as usize][index as usize].children);
            choices.push((class, index));
        }
    }
    Some(choices)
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
