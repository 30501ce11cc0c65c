//! The order in which the methods are tried on one condition, and how much work each gets.

use super::claim::Claim;
use super::counterexample::Assignment;
use super::decide::{Decision, Input, decide};
use super::program::Program;
use super::search::{self, Enumerated};
use super::solver::Answer;
use super::{Method, Prover, cases, circuit, ring, smt};
use crate::ir::{Float, Type};
use crate::ops::Word;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::Ieee;
use crate::ops::domain::term::{Kind, substitute};

/// The samples that come before any attempt at a proof. Most wrong rules end here.
const FIRST_SAMPLES: u64 = 2000;
/// The most steps spent on one enumeration.
const ENUMERATION_STEPS: u64 = 1 << 30;
/// The fuel for a first try with decision diagrams, which is cheaper than starting a solver.
const SHORT_FUEL: u64 = 1 << 21;
/// The fuel where decision diagrams are the best hope.
const LONG_FUEL: u64 = 1 << 27;
/// The fuel for each of the 56 alignments of a sum of floats.
const ALIGNMENT_FUEL: u64 = 1 << 25;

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
        if let Some(attempt) = by_diagram(claim, spelled, SHORT_FUEL).or_else(|| self.enumerate(claim, merged)) {
            return attempt;
        }
        if let Some(failure) = &self.failure {
            return Attempt::Open(failure.clone());
        }
        let attempt = by_long_diagrams(claim, merged, spelled).unwrap_or_else(|| self.by_solver(merged, spelled));
        if let Attempt::Open(reason) = &attempt {
            self.failure = Some(reason.clone());
        }
        attempt
    }

    fn enumerate(&mut self, claim: &Claim, condition: Word) -> Option<Attempt> {
        match search::enumerate(condition, ENUMERATION_STEPS) {
            Enumerated::Hit(hit) => Some(Attempt::Hit(hit)),
            Enumerated::Residue(residue) => {
                let rest = by_diagram(claim, circuit::spell_out_floats(residue), SHORT_FUEL);
                matches!(rest, Some(Attempt::Never(_))).then_some(Attempt::Never(Method::Enumeration))
            }
            Enumerated::TooMany => None,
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

fn inputs(claim: &Claim, variables: &[Word]) -> Vec<Input> {
    variables.iter().map(|variable| Input { ty: claim.inputs.get(variable).copied(), offset: 0 }).collect()
}

fn by_diagram(claim: &Claim, condition: Word, fuel: u64) -> Option<Attempt> {
    let (program, variables) = Program::compile(&[condition]);
    match decide(&program, &inputs(claim, &variables), fuel) {
        Decision::Never => Some(Attempt::Never(Method::Diagram)),
        Decision::Hit(values) => Some(Attempt::Hit(variables.into_iter().zip(values).collect())),
        Decision::Unknown => None,
    }
}

/// Spends much fuel where that is likely to pay: on one input, on two floats of which one is short, or on a sum.
fn by_long_diagrams(claim: &Claim, condition: Word, spelled: Word) -> Option<Attempt> {
    let (program, variables) = Program::compile(&[condition]);
    let typed: Vec<(Word, Type)> = variables.iter().filter_map(|x| Some((*x, *claim.inputs.get(x)?))).collect();
    let adds = program.steps.iter().any(|step| step.kind == Kind::Float(FloatOp::Add, Float::Single));
    match typed[..] {
        [(a, Type::F32), (b, Type::F32)] if adds => by_alignments(claim, spelled, a, b),
        [_] => by_diagram(claim, spelled, LONG_FUEL),
        [(_, a), (_, b)] if a.is_float() && b.is_float() && a.bits().min(b.bits()) == 16 => {
            by_diagram(claim, spelled, LONG_FUEL)
        }
        _ => None,
    }
}

fn by_alignments(claim: &Claim, condition: Word, a: Word, b: Word) -> Option<Attempt> {
    let float = |bits| Ieee { format: Float::Single, bits };
    for cases::Alignment { value, offsets } in cases::alignments(float(a), float(b)) {
        let (program, variables) = Program::compile(&[substitute(condition, &mut [(b, value)].into_iter().collect())]);
        let mut inputs = inputs(claim, &variables);
        for (input, &variable) in inputs.iter_mut().zip(&variables) {
            input.offset = offsets[usize::from(variable == b)];
        }
        match decide(&program, &inputs, ALIGNMENT_FUEL) {
            Decision::Never => {}
            Decision::Hit(values) => {
                let mut hit: Assignment = variables.into_iter().zip(values).collect();
                hit.insert(b, super::counterexample::value(value, &mut hit.clone()));
                return Some(Attempt::Hit(hit));
            }
            Decision::Unknown => return None,
        }
    }
    Some(Attempt::Never(Method::Diagram))
}
