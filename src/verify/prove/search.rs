//! Looks for inputs that make a condition true, by running it: on samples, or on every input.

use super::claim::Claim;
use super::counterexample::Assignment;
use super::forks::Runner;
use super::program::Program;
use super::sample::Sampler;
use crate::ir::Type;
use crate::ops::Word;
use crate::ops::domain::term::Kind;
use crate::rules::language::TermKind;

/// The most input bits that are enumerated.
const MAX_BITS: u32 = 24;
/// The most one-bit inputs, such as modes, that are followed besides.
const MAX_FLAGS: usize = 20;
/// About what it costs to follow a fork.
const STEPS_PER_FORK: u64 = 8;
/// The most distinct conditions on unspecified choices that an enumeration may leave for the solver.
const MAX_RESIDUES: usize = 64;

#[derive(Default)]
pub struct Sampled {
    /// How many samples the rule applied to.
    pub count: u64,
    pub largest_error: f64,
}

/// Runs `samples` inputs, and stops early with the first hit that `accept` makes something of.
pub fn sample<T>(
    claim: &Claim,
    [wrong, applies, error]: [Word; 3],
    samples: u64,
    mut accept: impl FnMut(Assignment) -> Option<T>,
) -> Result<Sampled, T> {
    let (program, variables) = Program::compile(&[wrong, applies, error]);
    let type_of = |word: &Word| claim.inputs.get(word).copied().filter(|ty| ty.is_numeric());
    let types = variables.iter().map(|word| type_of(word).unwrap_or(Type::int(word.width()))).collect();
    let terms = claim.values.instance.terms.iter().enumerate();
    let literals = terms.filter(|(_, term)| matches!(term.kind, TermKind::Literal(_)));
    let mut sampler = Sampler::new(types, literals.map(|(id, _)| claim.values[id].cells[0].bits).collect());
    let poisons: Vec<usize> = (0..variables.len()).filter(|&index| claim.poisons.contains(&variables[index])).collect();

    let (mut run, mut sampled, mut inputs) = (program.runner(), Sampled::default(), Vec::new());
    for round in 0..samples {
        inputs.clear();
        inputs.extend_from_slice(sampler.draw());
        // Poison hides every other fault, so most rounds have none.
        poisons.iter().filter(|_| round % 8 != 7).for_each(|&index| inputs[index] = Word::FALSE);
        let outputs = run(&inputs);
        if outputs[0] == Word::TRUE {
            accept(variables.iter().copied().zip(inputs.iter().copied()).collect()).map_or(Ok(()), Err)?;
        } else if outputs[1] == Word::TRUE {
            sampled.count += 1;
            sampled.largest_error = sampled.largest_error.max(outputs[2].known().map_or(0.0, f64::from_bits));
        }
    }
    Ok(sampled)
}

pub enum Enumerated {
    Hit(Assignment),
    /// No input is a hit, unless unspecified choices can make this condition true. Its other inputs are flags.
    Residue(Word),
    TooMany,
}

/// Runs every input, if that takes at most `budget` steps. Choices such as NaN payloads stay symbolic meanwhile.
pub fn enumerate(wrong: Word, budget: u64) -> Enumerated {
    let (program, variables) = Program::compile(&[wrong]);
    let is_input = |word: &Word| word.definition().is_some_and(|term| term.kind != Kind::Choice);
    let all: Vec<usize> = (0..variables.len()).filter(|&index| is_input(&variables[index])).collect();
    let (flags, enumerated): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&index| variables[index].width() == 1);
    let bits: u32 = enumerated.iter().map(|&index| variables[index].width()).sum();
    if bits > MAX_BITS || flags.len() > MAX_FLAGS || (program.steps.len() as u64) << bits > budget {
        return Enumerated::TooMany;
    }
    let mut runner = Runner::new(&program, &variables, budget / STEPS_PER_FORK);
    let (mut inputs, mut residues) = (variables.clone(), Vec::new());
    flags.iter().for_each(|&flag| inputs[flag] = Word::FALSE);
    for mut case in 0..1u64 << bits {
        for &index in &enumerated {
            inputs[index] = Word::new(variables[index].width(), case);
            case >>= variables[index].width();
        }
        let Some(outcome) = runner.run(&mut inputs, &flags) else { return Enumerated::TooMany };
        match outcome {
            Word::FALSE => {}
            Word::TRUE => return Enumerated::Hit(all.iter().map(|&i| (variables[i], inputs[i])).collect()),
            residue if residues.contains(&residue) => {}
            _ if residues.len() == MAX_RESIDUES => return Enumerated::TooMany,
            residue => residues.push(residue),
        }
    }
    Enumerated::Residue(residues.into_iter().fold(Word::FALSE, Word::or))
}
