//! The quick test that a user's rules get as they load.

use super::claim::{Claim, Goal};
use super::counterexample::{Counterexample, confirm};
use super::program::Program;
use super::search;
use super::{MAX_DOUBTS, arithmetics_of, distinct_for};
use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::ops::domain::term;
use crate::ops::{Arithmetic, Word};
use crate::rules::language::{Instance, Rule};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;

/// The steps of evaluation that the instances of one rule share.
const STEPS_PER_RULE: u64 = 1 << 21;
/// How many inputs each distinct condition gets, however long or short it is.
const SAMPLES: RangeInclusive<u64> = 200..=20_000;

/// Tries each rule on seeded inputs, with no solver, and gives the first rule that fails with its counterexample.
///
/// Passing is no proof: see [`prove`](super::prove). A rule passes too if one of its operations has no known meaning.
///
/// ```
/// use aie_eqsat::{diagnostic::Source, rules::language, verify};
///
/// let rules = language::parse(&Source::new("mine.rules", "rule halve:  sdiv(x: i32, 2) => ashr(x, 1)"))?;
/// let refutation = verify::refute_by_sampling(&rules).unwrap_err();
/// assert!(refutation.message.starts_with("the rule `halve` is wrong"));
/// # Ok::<(), aie_eqsat::diagnostic::Diagnostic>(())
/// ```
pub fn refute_by_sampling<'r>(rules: impl IntoIterator<Item = &'r Rule>) -> Result<(), Diagnostic> {
    rules.into_iter().try_for_each(|rule| refute(rule, &arithmetics_of(rule)))
}

/// Like [`refute_by_sampling`], for those of the rules that a model loads, with its arithmetic.
pub fn refute_on<'r>(model: &Model, rules: impl IntoIterator<Item = &'r Rule>) -> Result<(), Diagnostic> {
    let mut loaded = rules.into_iter().filter(|rule| model.loads(&rule.targets));
    loaded.try_for_each(|rule| refute(rule, &[model.arithmetic]))
}

fn refute(rule: &Rule, arithmetics: &[Arithmetic]) -> Result<(), Diagnostic> {
    let mut seen = FxHashSet::default();
    for instance in &rule.instances {
        for &arithmetic in distinct_for(instance, arithmetics) {
            if let Err(counterexample) = term::scope(|| sample_instance(rule, instance, arithmetic, &mut seen)) {
                let message = format!("the rule `{}` is wrong: {counterexample}", rule.name);
                return Err(rule.source.error(rule.span, message));
            }
        }
    }
    Ok(())
}

/// `seen` holds the conditions that are already sampled. Most lanes of a vector rule have the same one.
fn sample_instance(
    rule: &Rule,
    instance: &Instance,
    arithmetic: Arithmetic,
    seen: &mut FxHashSet<Program>,
) -> Result<(), Box<Counterexample>> {
    for claim in Claim::all(rule, instance, arithmetic).flatten() {
        let is_new = |goal: &&Goal| seen.insert(Program::compile(&goal.mismatches).0);
        let goals: Vec<&Goal> = claim.goals.iter().filter(is_new).collect();
        let steps = STEPS_PER_RULE / (rule.instances.len() * goals.len()).max(1) as u64;
        for goal in goals {
            sample_goal(&claim, &claim.without_idle_poison(goal), steps)?;
        }
    }
    Ok(())
}

fn sample_goal(claim: &Claim, goal: &Goal, steps: u64) -> Result<(), Box<Counterexample>> {
    let wrong = goal.mismatches.iter().copied().fold(Word::TRUE, Word::and);
    if wrong == Word::FALSE {
        return Ok(());
    }
    let steps_per_sample = term::cone(&[wrong], |_| false).len().max(1) as u64;
    let samples = (steps / steps_per_sample).clamp(*SAMPLES.start(), *SAMPLES.end());
    let mut doubts = 0..MAX_DOUBTS;
    let accept = |hit| doubts.next().and_then(|_| confirm(claim, goal, hit));
    search::sample(claim, [wrong, Word::FALSE, Word::FALSE], samples, accept).map(drop).map_err(Box::new)
}
