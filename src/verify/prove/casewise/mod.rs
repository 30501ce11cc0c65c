//! Decides a condition on several floats with one decision diagram for each of many cases.
//!
//! No order of the bits suits every distance between two exponents, and none suits a product. But once the distance is
//! fixed, bits of equal weight can be neighbours, and a product that both sides share can be a variable.
//!
//! A case is a list of facts, each of which gives one word's value. It is sound because a case is only ever replaced
//! by one case for each value that some word can take in it, and is only closed when its diagram is `FALSE`. Which
//! words are split on, and the order of the bits, affect only the time.

mod evaluator;
mod plan;
mod polynomial;
#[cfg(test)]
mod tests;

use super::claim::Inputs;
use super::decide::Decision;
use crate::ops::Word;
use evaluator::{Evaluator, Stop};
use plan::Plan;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most fuel for one case.
const CASE_FUEL: u64 = 1 << 28;

/// That a slot of the program has a value.
#[derive(Clone, Copy)]
struct Fact {
    slot: u32,
    value: u64,
}

struct Search {
    plan: Plan,
    /// For all the cases together.
    fuel: u64,
    spent: AtomicU64,
}

/// The decision, and the variable behind each value of a hit.
pub fn decide(inputs: &Inputs, condition: Word, fuel: u64) -> (Decision, Vec<Word>) {
    let Some((plan, variables)) = Plan::new(inputs, condition) else { return (Decision::Unknown, Vec::new()) };
    let search = Search { plan, fuel, spent: AtomicU64::new(0) };
    match decide_case(&search, &[]) {
        // Cases that run side by side can overdraw. The verdict must not depend on how many did.
        Decision::Never if search.spent.into_inner() >= fuel => (Decision::Unknown, variables),
        decision => (decision, variables),
    }
}

fn decide_case(search: &Search, facts: &[Fact]) -> Decision {
    let fuel = search.fuel.saturating_sub(search.spent.load(Ordering::Relaxed)).min(CASE_FUEL);
    let mut evaluator = Evaluator::new(&search.plan, facts, fuel);
    let finding = examine(&mut evaluator, search.plan.splits.get(facts.len()).copied());
    let fuel_left = evaluator.fuel();
    drop(evaluator);
    // A case of constants takes no fuel, but it does take time.
    search.spent.fetch_add(fuel - fuel_left + search.plan.program.steps.len() as u64, Ordering::Relaxed);
    let parts = match finding {
        // Without fuel, diagrams mean nothing.
        _ if fuel_left == 0 => return Decision::Unknown,
        Finding::Parts(parts) => parts,
        Finding::Decided(decision) => return decision,
    };
    let decisions = parts.into_par_iter().map(|fact| decide_case(search, &[facts, &[fact]].concat()));
    decisions.find_first(|decision| !matches!(decision, Decision::Never)).unwrap_or(Decision::Never)
}

enum Finding {
    Decided(Decision),
    /// Wherever the condition is true in the case, one of these holds.
    Parts(Vec<Fact>),
}

fn examine(evaluator: &mut Evaluator, planned_split: Option<u32>) -> Finding {
    let outcome = evaluator.enter_case().and_then(|()| match planned_split {
        Some(slot) => Err(Stop::Split(slot)),
        None => evaluator.find_hit(),
    });
    match outcome {
        Ok(values) => Finding::Decided(Decision::Hit(values)),
        Err(Stop::Impossible) => Finding::Decided(Decision::Never),
        Err(Stop::TooHard) => Finding::Decided(Decision::Unknown),
        Err(Stop::Split(slot)) => match evaluator.possible_values(slot) {
            Some(values) => Finding::Parts(values.into_iter().map(|value| Fact { slot, value }).collect()),
            None => Finding::Decided(Decision::Unknown),
        },
    }
}
