use super::*;
use crate::extract::{Choice, ClassId};
use fastrand::Rng;

/// A problem with sharing, cycles, empty classes and several regions.
fn random_problem(rng: &mut Rng, classes: u32) -> Problem {
    let weights: Vec<u64> = (0..rng.usize(1..4)).map(|_| [0, 1, 1, 3, 20][rng.usize(..5)]).collect();
    let (scale, most_additive) = (rng.u32(1..4), [0, 3, 30][rng.usize(..3)]);
    let choice = |rng: &mut Rng, class: u32| {
        let child = |rng: &mut Rng| if rng.u8(..5) == 0 { rng.u32(..classes) } else { rng.u32(class + 1..=classes) };
        Choice {
            children: (0..rng.usize(..4)).map(|_| child(rng)).filter(|&child| child < classes).collect(),
            region: rng.u32(..weights.len() as u32),
            uses: (0..rng.usize(..3)).map(|_| (rng.u8(..3), scale * rng.u32(1..5))).collect(),
            additive: rng.u64(..=most_additive),
        }
    };
    let alternatives = |rng: &mut Rng| if rng.u8(..30) == 0 { 0 } else { rng.usize(1..4) };
    Problem {
        classes: (0..classes).map(|class| (0..alternatives(rng)).map(|_| choice(rng, class)).collect()).collect(),
        roots: (0..rng.usize(1..4)).map(|_| rng.u32(..classes.div_ceil(2))).collect(),
        rivals: (0..classes).filter(|_| rng.u8(..4) == 0).collect(),
        weights,
    }
}

/// Tries every way to choose for the classes that turn out to be needed.
fn brute_force(problem: &Problem, selection: &mut Selection, pending: &[ClassId]) -> Option<u64> {
    let Some((&class, rest)) = pending.split_last() else { return problem.cost(selection) };
    if selection[class as usize].is_some() {
        return brute_force(problem, selection, rest);
    }
    let costs = (0..).zip(&problem.classes[class as usize]).filter_map(|(index, choice)| {
        selection[class as usize] = Some(index);
        let cost = brute_force(problem, selection, &[rest, &choice.children].concat());
        selection[class as usize] = None;
        cost
    });
    costs.min()
}

#[test]
fn agrees_with_brute_force() {
    let mut rng = Rng::with_seed(1);
    let mut feasible = 0;
    for case in 0..5000 {
        let problem = random_problem(&mut rng, 2 + case % 11);
        let best = brute_force(&problem, &mut vec![None; problem.classes.len()], &problem.roots);
        let solution = Exact::default().extract(&problem);
        assert_eq!(solution.as_ref().map(|found| (found.cost, found.lower_bound)), best.zip(best), "{problem:?}");
        assert_eq!(solution.and_then(|found| problem.cost(&found.selection)), best);
        feasible += u32::from(best.is_some());
    }
    assert!(feasible > 4000);
}

#[test]
fn a_short_budget_leaves_a_true_bound_and_no_worse_selection() {
    let mut rng = Rng::with_seed(2);
    let mut unproven = 0;
    for case in 0..1500 {
        let problem = random_problem(&mut rng, 12);
        let Some(start) = (Exact { budget: 0, grain: 1 }).extract(&problem) else { continue };
        let best = brute_force(&problem, &mut vec![None; problem.classes.len()], &problem.roots).unwrap();
        let found = Exact { budget: 1 << (case % 13), grain: 1 }.improve(&problem, start.clone());
        assert!(found.lower_bound <= best && found.cost <= start.cost, "{problem:?}");
        assert_eq!(problem.cost(&found.selection), Some(found.cost));
        unproven += u32::from(found.lower_bound < found.cost);
    }
    assert!(unproven > 100);
}

#[test]
fn a_coarse_grain_agrees_with_brute_force_once_rounded() {
    let mut rng = Rng::with_seed(3);
    for case in 0..1500 {
        let (problem, grain) = (random_problem(&mut rng, 12), 2 + case % 20);
        let Some(found) = (Exact { grain, ..Exact::default() }).extract(&problem) else { continue };
        let best = brute_force(&problem, &mut vec![None; problem.classes.len()], &problem.roots).unwrap();
        assert!(found.lower_bound <= best, "{problem:?}");
        assert_eq!([found.cost, found.lower_bound].map(|cost| cost.div_ceil(grain)), [best.div_ceil(grain); 2]);
    }
}

#[test]
fn balancing_two_slots_beats_the_cheapest_sum() {
    let on = |resource, units| Choice { uses: [(resource, units)].into_iter().collect(), ..Choice::default() };
    let problem = Problem {
        classes: vec![vec![on(0, 1), on(1, 2)]; 90],
        roots: (0..90).collect(),
        weights: vec![1],
        ..Problem::default()
    };
    let solution = Exact::default().extract(&problem).unwrap();
    assert_eq!((solution.cost, solution.lower_bound), (60, 60));
}

#[test]
fn a_long_chain_needs_no_deep_recursion() {
    let length = 100_000;
    let link = |class: u32| Choice {
        children: (class + 1..length).take(1).collect(),
        uses: [(0, 1)].into_iter().collect(),
        ..Choice::default()
    };
    let classes = (0..length).map(|class| vec![link(class)]).collect();
    let problem = Problem { classes, roots: vec![0], weights: vec![1], ..Problem::default() };
    assert_eq!(Exact::default().extract(&problem).unwrap().lower_bound, u64::from(length));
}
