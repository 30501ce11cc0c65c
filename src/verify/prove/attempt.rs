//! The order in which the methods are tried on one condition, and how much work each gets.

use super::claim::{Claim, Inputs};
use super::counterexample::Assignment;
use super::decide::{Decision, decide};
use super::program::Program;
use super::search::{self, Enumerated};
use super::solver::Answer;
use super::{Method, Prover, cases, casewise, circuit, cut, ring, smt};
use crate::ir::Type;
use crate::ops::Word;

/// The samples that come before any attempt at a proof. Most wrong rules end here.
const FIRST_SAMPLES: u64 = 2000;
/// The most steps spent on one enumeration.
const ENUMERATION_STEPS: u64 = 1 << 30;
/// The fuel for a first try with decision diagrams, which is cheaper than starting a solver.
const SHORT_FUEL: u64 = 1 << 21;
/// The fuel for each case of a float's leading one.
const CASE_FUEL: u64 = 1 << 24;
/// The fuel where decision diagrams are the best hope.
const LONG_FUEL: u64 = 1 << 27;
/// The fuel for all the cases of a condition on several floats, which lasts some seconds.
const CASEWISE_FUEL: u64 = 1 << 28;
/// The same under [`super::Options::thorough`].
const THOROUGH_FUEL: u64 = 1 << 34;

/// What came of trying to show that a condition is never true.
pub enum Attempt {
    Never(Method),
    Hit(Assignment),
    Open(String),
}

impl Prover<'_> {
    /// An approximation is measured against functions that only evaluation knows, so it is not `is_exact`.
    pub(super) fn attempt(&mut self, claim: &Claim, condition: Word, is_exact: bool) -> Attempt {
        if condition == Word::FALSE {
            return Attempt::Never(Method::Rewriting);
        }
        if let Err(hit) = search::sample(claim, [condition, Word::TRUE, Word::FALSE], FIRST_SAMPLES, Some) {
            return Attempt::Hit(hit);
        }
        if !is_exact {
            let reason = "an approximation with too many inputs to try them all";
            return self.enumerate(claim, condition).unwrap_or_else(|| Attempt::Open(reason.to_owned()));
        }
        if cut::cuts(claim, condition).iter().any(|cut| cut.conditions.iter().all(|&part| is_never(&cut.inputs, part)))
        {
            return Attempt::Never(Method::Diagram);
        }
        let (cases, mut method) = (cases::split(condition, &claim.assumed), Method::Rewriting);
        for &case in &cases {
            match self.settle(claim, case) {
                Attempt::Never(needed) => method = method.max(needed),
                // The hit lacks the variables that the case has replaced.
                Attempt::Hit(_) if case != condition => return self.settle(claim, condition),
                other => return other,
            }
        }
        Attempt::Never(method)
    }

    fn settle(&mut self, claim: &Claim, condition: Word) -> Attempt {
        let merged = ring::merge_polynomials(condition);
        if merged == Word::FALSE {
            return Attempt::Never(Method::Rewriting);
        }
        let spelled = circuit::spell_out_floats(merged);
        if let Some(attempt) = by_diagram(&claim.inputs, spelled, SHORT_FUEL).or_else(|| self.enumerate(claim, merged))
        {
            return attempt;
        }
        if let Some(failure) = &self.failure {
            return Attempt::Open(failure.clone());
        }
        if is_never_by_leading_one(&claim.inputs, spelled) {
            return Attempt::Never(Method::Diagram);
        }
        if let Some(attempt) = self.by_cases(&claim.inputs, merged) {
            return attempt;
        }
        let long = suits_diagrams(&claim.inputs, spelled).then(|| by_diagram(&claim.inputs, spelled, LONG_FUEL));
        let attempt = long.flatten().unwrap_or_else(|| self.by_solver(merged, spelled));
        if let Attempt::Open(reason) = &attempt {
            self.failure = Some(reason.clone());
        }
        attempt
    }

    fn enumerate(&mut self, claim: &Claim, condition: Word) -> Option<Attempt> {
        match search::enumerate(condition, ENUMERATION_STEPS) {
            Enumerated::Hit(hit) => Some(Attempt::Hit(hit)),
            Enumerated::Residue(residue) => {
                let rest = by_diagram(&claim.inputs, circuit::spell_out_floats(residue), SHORT_FUEL);
                matches!(rest, Some(Attempt::Never(_))).then_some(Attempt::Never(Method::Enumeration))
            }
            Enumerated::TooMany => None,
        }
    }

    fn by_cases(&self, inputs: &Inputs, condition: Word) -> Option<Attempt> {
        let fuel = if self.options.thorough { THOROUGH_FUEL } else { CASEWISE_FUEL };
        match casewise::decide(inputs, condition, fuel) {
            (Decision::Never, _) => Some(Attempt::Never(Method::Cases)),
            (Decision::Hit(values), variables) => Some(Attempt::Hit(variables.into_iter().zip(values).collect())),
            (Decision::Unknown, _) => None,
        }
    }

    /// `spelled` is `condition` with its float operations as circuits.
    fn by_solver(&self, condition: Word, spelled: Word) -> Attempt {
        let Some(solver) = self.options.solver else { return Attempt::Open("no solver was used".to_owned()) };
        let check = |program: &Program, abstracts| solver.check(&smt::query(program, abstracts), self.options.seconds);
        let (outline, _) = Program::compile(&[condition]);
        let costly: Vec<_> = outline.steps.iter().filter(|step| smt::is_costly(step)).map(|step| step.kind).collect();
        if let [a, b] = costly[..]
            && a == b
            && matches!(check(&outline, true), Answer::Unsatisfiable)
        {
            return Attempt::Never(Method::Solver);
        }
        let (program, variables) = Program::compile(&[spelled]);
        match check(&program, false) {
            Answer::Unsatisfiable => Attempt::Never(Method::Solver),
            Answer::Model(bits) => {
                let values: Vec<Word> =
                    variables.iter().zip(bits).map(|(x, bits)| Word::new(x.width(), bits)).collect();
                match program.runner()(&values)[0] {
                    Word::TRUE => Attempt::Hit(variables.into_iter().zip(values).collect()),
                    _ => Attempt::Open("it depends on a function that the solver does not know".to_owned()),
                }
            }
            Answer::None(reason) => Attempt::Open(reason),
        }
    }
}

fn input_types(inputs: &Inputs, variables: &[Word]) -> Vec<Option<Type>> {
    variables.iter().map(|variable| inputs.get(variable).copied()).collect()
}

/// Whether a decision diagram shows that the condition is never true.
pub fn is_never(inputs: &Inputs, condition: Word) -> bool {
    let spelled = circuit::spell_out_floats(ring::merge_polynomials(condition));
    let fuel = if suits_diagrams(inputs, spelled) { LONG_FUEL } else { SHORT_FUEL };
    matches!(by_diagram(inputs, spelled, fuel), Some(Attempt::Never(_)))
}

/// Like [`is_never`] for a condition on one float and one integer, as with `ldexp`. A single diagram would have to
/// hold every shift of a subnormal for every value of the integer.
fn is_never_by_leading_one(inputs: &Inputs, condition: Word) -> bool {
    let variables = Program::compile(&[condition]).1.into_iter().filter(|variable| inputs.contains_key(variable));
    let (floats, integers): (Vec<Word>, Vec<Word>) = variables.partition(|variable| inputs[variable].is_float());
    let (&[float], [_]) = (&floats[..], &integers[..]) else { return false };
    cases::by_leading_one(condition, float)
        .all(|case| case == Word::FALSE || matches!(by_diagram(inputs, case, CASE_FUEL), Some(Attempt::Never(_))))
}

fn by_diagram(inputs: &Inputs, condition: Word, fuel: u64) -> Option<Attempt> {
    let (program, variables) = Program::compile(&[condition]);
    match decide(&program, &input_types(inputs, &variables), fuel) {
        Decision::Never => Some(Attempt::Never(Method::Diagram)),
        Decision::Hit(values) => Some(Attempt::Hit(variables.into_iter().zip(values).collect())),
        Decision::Unknown => None,
    }
}

/// Whether much fuel is likely to pay: on one input, or on two floats of which one is short. With two wide floats no
/// order of the bits suits every distance between the exponents, and a diagram for each distance is still too large.
fn suits_diagrams(inputs: &Inputs, condition: Word) -> bool {
    let types: Vec<Type> = input_types(inputs, &Program::compile(&[condition]).1).into_iter().flatten().collect();
    match types[..] {
        [_] => true,
        [a, b] => a.is_float() && b.is_float() && a.bits().min(b.bits()) == 16,
        _ => false,
    }
}
