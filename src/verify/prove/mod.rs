//! Proves or refutes rules.
//!
//! Both sides of a rule are evaluated on symbolic inputs, with the same meanings that the interpreter runs. That gives,
//! for each lane, a condition under which the rule is wrong. The rule is proven when each of these is shown to be
//! false: because it simplifies away, because no input makes it true, by decision diagrams or by a solver.
//! Lanes whose conditions differ only in their variables are settled once. A counterexample is always confirmed by
//! evaluation, so a refutation does not depend on the solver. `docs/proofs.md` says what exactly is claimed.

mod attempt;
mod bdd;
mod bound;
mod cases;
mod casewise;
mod circuit;
mod claim;
mod counterexample;
mod cut;
mod decide;
mod exhaust;
mod forks;
mod program;
mod record;
mod refute;
mod ring;
mod roundoff;
mod sample;
mod search;
mod sides;
mod smt;
mod solver;
#[cfg(test)]
mod tests;
mod twice;

pub use counterexample::Counterexample;
pub use exhaust::{Exhausted, NotExhausted, digest, exhaust};
pub use record::claims_digest;
pub use refute::{refute_by_sampling, refute_on};
pub(crate) use sample::Sampler;
pub use solver::Solver;

use crate::cost::{Model, built_in_models};
use crate::ops::domain::term;
use crate::ops::{Arithmetic, Word};
use crate::rules::language::{Instance, Rule};
use attempt::Attempt;
use claim::{Claim, Goal};
use counterexample::confirm;
use program::Program;
use rustc_hash::FxHashSet;
use std::fmt;

/// The most steps spent on 100,000 samples of one condition. A longer condition gets fewer samples.
const SAMPLE_STEPS: u64 = 1 << 29;
/// How many hits that cannot be confirmed are looked into, for one condition.
const MAX_DOUBTS: u32 = 50;

#[derive(Clone, Debug)]
pub struct Options {
    pub solver: Option<Solver>,
    /// The solver's time for one query.
    pub seconds: u32,
    /// How many inputs a condition is tested on when it cannot be proven.
    pub samples: u64,
    /// Whether a proof by cases may take minutes.
    pub thorough: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { solver: Some(Solver::Cvc5), seconds: 20, samples: 100_000, thorough: false }
    }
}

/// How a proof went. A rule gets the last of these that any of its parts needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Rewriting,
    Enumeration,
    Diagram,
    Analysis,
    Solver,
    Cases,
    /// Another run proved it, and a record has its digest.
    Record,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proven(Method),
    /// No fault showed in `count` inputs of the parts that could not be proven.
    Tested {
        count: u64,
        reason: String,
        /// For an approximation, in the unit of its bound.
        largest_error: Option<f64>,
    },
    /// It could not even be tested.
    Unchecked(String),
    Refuted(Counterexample),
}

impl Verdict {
    /// The verdict on a rule, from those on two of its parts.
    fn and(self, other: Verdict) -> Verdict {
        use Verdict::*;
        match (self, other) {
            (refuted @ Refuted(_), _) | (_, refuted @ Refuted(_)) => refuted,
            (unchecked @ Unchecked(_), _) | (_, unchecked @ Unchecked(_)) => unchecked,
            (Proven(a), Proven(b)) => Proven(a.max(b)),
            (Proven(_), tested) | (tested, Proven(_)) => tested,
            (Tested { count, reason, largest_error: a }, Tested { count: more, largest_error: b, .. }) => {
                Tested { count: count + more, reason, largest_error: a.into_iter().chain(b).reduce(f64::max) }
            }
        }
    }
}

/// One verdict over all of a rule's instances, in each direction that it claims, and on each built-in target that it
/// names. A rule that names none is judged with AIE2's arithmetic.
pub fn prove(rule: &Rule, options: &Options) -> Verdict {
    prove_with(&arithmetics_of(rule), rule, options)
}

/// Like [`prove`], with the arithmetic of one model.
pub fn prove_on(model: &Model, rule: &Rule, options: &Options) -> Verdict {
    prove_with(&[model.arithmetic], rule, options)
}

fn prove_with(arithmetics: &[Arithmetic], rule: &Rule, options: &Options) -> Verdict {
    let mut prover = Prover { options, seen: FxHashSet::default(), failure: None };
    let mut verdict = Verdict::Proven(Method::Rewriting);
    for instance in &rule.instances {
        for &arithmetic in distinct_for(instance, arithmetics) {
            verdict = verdict.and(term::scope(|| prover.instance(rule, instance, arithmetic)));
            if matches!(verdict, Verdict::Refuted(_)) {
                return verdict;
            }
        }
    }
    verdict
}

fn arithmetics_of(rule: &Rule) -> Vec<Arithmetic> {
    let models = built_in_models().filter(|model| !rule.targets.is_empty() && model.loads(&rule.targets));
    let mut arithmetics: Vec<Arithmetic> = models.map(|model| model.arithmetic).collect();
    arithmetics.dedup();
    if arithmetics.is_empty() { vec![Arithmetic::default()] } else { arithmetics }
}

/// Devices differ only in their floats.
fn distinct_for<'a>(instance: &Instance, arithmetics: &'a [Arithmetic]) -> &'a [Arithmetic] {
    if instance.terms.iter().any(|term| term.ty.is_float()) { arithmetics } else { &arithmetics[..1] }
}

struct Prover<'a> {
    options: &'a Options,
    /// The conditions that are already part of the verdict.
    seen: FxHashSet<Program>,
    /// Once one part has resisted every method the rule cannot be proven, so the others get only the cheap ones.
    failure: Option<String>,
}

impl Prover<'_> {
    fn instance(&mut self, rule: &Rule, instance: &Instance, arithmetic: Arithmetic) -> Verdict {
        let mut verdict = Verdict::Proven(Method::Rewriting);
        for claim in Claim::all(rule, instance, arithmetic) {
            let claim = match claim {
                Ok(claim) => claim,
                Err(sides::Unknown(reason)) => return verdict.and(Verdict::Unchecked(reason)),
            };
            for goal in &claim.goals {
                if self.seen.insert(Program::compile(&goal.mismatches).0) {
                    verdict = verdict.and(self.goal(rule, &claim, &claim.without_idle_poison(goal)));
                }
                if matches!(verdict, Verdict::Refuted(_)) {
                    return verdict;
                }
            }
        }
        verdict
    }

    fn goal(&mut self, rule: &Rule, claim: &Claim, goal: &Goal) -> Verdict {
        let wrong = goal.mismatches.iter().copied().fold(Word::TRUE, Word::and);
        // Matching any one reading is enough, and is far easier to show than a choice among them all.
        let singles = goal.mismatches.iter().copied().filter(|&single| single != wrong);
        let mut reason = "the left side has unspecified bits".to_owned();
        let rounds_twice = twice::is_harmless(claim, rule.error);
        for condition in singles.chain([wrong]).filter(|_| !rounds_twice) {
            let attempt = match self.attempt(claim, condition, goal.error.is_none()) {
                Attempt::Never(method) => return Verdict::Proven(method),
                Attempt::Hit(assignment) => confirm(claim, goal, assignment),
                Attempt::Open(why) => {
                    reason = why;
                    break;
                }
            };
            if let Some(counterexample) = attempt {
                return Verdict::Refuted(counterexample);
            }
        }

        let is_bounded = |bound| {
            claim.from == claim.values.instance.left
                && roundoff::is_within(claim.values.instance, bound, claim.arithmetic)
        };
        let is_analysed = (rounds_twice || rule.error.is_some_and(is_bounded))
            && matches!(self.attempt(claim, goal.spoils, true), Attempt::Never(_));
        let steps = term::cone(&[wrong], |_| false).len() as u64;
        let samples =
            self.options.samples.min(self.options.samples.max(100_000) / 100_000 * SAMPLE_STEPS / steps.max(1));
        let mut doubts = 0..MAX_DOUBTS;
        let outputs = [wrong, goal.applies, goal.error.unwrap_or(Word::FALSE)];
        match search::sample(claim, outputs, samples, |hit| doubts.next().and_then(|_| confirm(claim, goal, hit))) {
            Err(counterexample) => Verdict::Refuted(counterexample),
            Ok(_) if is_analysed => Verdict::Proven(Method::Analysis),
            Ok(sampled) if sampled.count == 0 => Verdict::Unchecked(format!("no sample met its conditions; {reason}")),
            Ok(sampled) => Verdict::Tested {
                count: sampled.count,
                reason,
                largest_error: goal.error.map(|_| sampled.largest_error),
            },
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Proven(Method::Rewriting) => f.write_str("proven by rewriting"),
            Verdict::Proven(Method::Enumeration) => f.write_str("proven on every input"),
            Verdict::Proven(Method::Analysis) => f.write_str("proven by rounding-error analysis"),
            Verdict::Proven(Method::Diagram) => f.write_str("proven by a decision diagram"),
            Verdict::Proven(Method::Solver) => f.write_str("proven by the solver"),
            Verdict::Proven(Method::Cases) => f.write_str("proven by cases"),
            Verdict::Proven(Method::Record) => f.write_str("proven in a recorded run"),
            Verdict::Tested { count, reason, largest_error } => {
                write!(f, "tested only, on {count} inputs: {reason}")?;
                largest_error.map_or(Ok(()), |error| write!(f, "; the largest error was {error:.3e}"))
            }
            Verdict::Unchecked(reason) => write!(f, "not checked: {reason}"),
            Verdict::Refuted(counterexample) => write!(f, "refuted: {counterexample}"),
        }
    }
}
