//! Runs a rule with up to 32 bits of input on every input. That is too many for the interpreter, so each condition is
//! compiled by the host's C++ compiler.
//!
//! It is less than a proof: unspecified bits, NaN payloads, unstated modes and a device's open points are drawn once
//! for each input, and no input is poison.

mod source;

use super::claim::{Claim, Goal};
use super::counterexample::{Counterexample, confirm};
use super::program::Program;
use super::record::abbreviated;
use super::{arithmetics_of, distinct_for};
use crate::ops::Word;
use crate::ops::domain::term;
use crate::rules::language::Rule;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use source::{Feed, source};
use std::path::Path;
use std::process::Command;

const MAX_BITS: u32 = 32;
/// The harness runs this many cases at once.
const MIN_BITS: u32 = 4;
/// One process runs two to this power of the cases.
const SHARD_BITS: u32 = 26;

/// What came of running a rule on every input.
#[derive(Debug)]
pub enum Exhausted {
    Holds {
        /// The cases that it applied to, summed over its distinct conditions.
        count: u64,
        /// For an approximation, in the unit of its bound.
        largest_error: Option<f64>,
    },
    Refuted(Box<Counterexample>),
}

/// Why a rule could not be run on every input.
#[derive(Debug, thiserror::Error)]
pub enum NotExhausted {
    #[error("it has {0} bits of input, and the limit is {MAX_BITS}")]
    TooManyBits(u32),
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Failed(String),
}

/// One distinct lane of a claim, ready to compile.
struct Check<'c> {
    claim: &'c Claim<'c>,
    goal: Goal,
    variables: Vec<Word>,
    bits: u32,
    source: String,
}

/// What one process found.
struct Shard {
    is_wrong: bool,
    count: u64,
    largest_error: f64,
    /// Of the wrong case, if there is one.
    inputs: Vec<u64>,
}

/// A hash of what [`exhaust`] would run. It changes with the rule, its definitions and the meanings of its operations.
pub fn digest(rule: &Rule) -> Result<String, NotExhausted> {
    let mut hash = hmac_sha256::Hash::new();
    each_check(rule, |check| {
        hash.update(&check.source);
        Ok(None)
    })?;
    Ok(abbreviated(hash))
}

/// Runs each instance on each built-in target that the rule names. `compiler` is GCC's or clang's C++ driver.
pub fn exhaust(rule: &Rule, compiler: &Path) -> Result<Exhausted, NotExhausted> {
    // An instance with too many inputs should not be met only after minutes on the others.
    digest(rule)?;
    let (mut count, mut largest_error) = (0, 0.0_f64);
    let counterexample = each_check(rule, |check| {
        for shard in run(&check.source, check.bits, compiler).map_err(NotExhausted::Failed)? {
            if shard.is_wrong {
                return check.confirmed(&shard.inputs).map(Some);
            }
            (count, largest_error) = (count + shard.count, largest_error.max(shard.largest_error));
        }
        Ok(None)
    })?;
    if counterexample.is_none() && count == 0 {
        return Err(NotExhausted::Unsupported("no input meets its conditions".to_owned()));
    }
    let holds = Exhausted::Holds { count, largest_error: rule.error.map(|_| largest_error) };
    Ok(counterexample.map_or(holds, |counterexample| Exhausted::Refuted(Box::new(counterexample))))
}

/// Stops at the first counterexample.
fn each_check(
    rule: &Rule,
    mut visit: impl FnMut(&Check) -> Result<Option<Counterexample>, NotExhausted>,
) -> Result<Option<Counterexample>, NotExhausted> {
    let (arithmetics, mut seen) = (arithmetics_of(rule), FxHashSet::default());
    for instance in &rule.instances {
        for &arithmetic in distinct_for(instance, &arithmetics) {
            let found = term::scope(|| {
                for claim in Claim::all(rule, instance, arithmetic) {
                    let claim = claim.map_err(|unknown| NotExhausted::Unsupported(unknown.0))?;
                    for goal in &claim.goals {
                        let check = Check::of(&claim, goal)?;
                        if seen.insert(check.source.clone())
                            && let Some(counterexample) = visit(&check)?
                        {
                            return Ok(Some(counterexample));
                        }
                    }
                }
                Ok(None)
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
    }
    Ok(None)
}

impl<'c> Check<'c> {
    fn of(claim: &'c Claim<'c>, goal: &Goal) -> Result<Check<'c>, NotExhausted> {
        let goal = claim.without_idle_poison(goal);
        let wrong = goal.mismatches.iter().copied().fold(Word::TRUE, Word::and);
        let (program, variables) = Program::compile(&[wrong, goal.applies, goal.error.unwrap_or(Word::new(64, 0))]);
        let mut bits = 0;
        let feed = |variable: &Word| {
            if claim.inputs.contains_key(variable) {
                bits += variable.width();
                Feed::Case(bits - variable.width())
            } else if claim.poisons.contains(variable) {
                Feed::Zero
            } else {
                Feed::Scrambled
            }
        };
        let feeds: Vec<Feed> = variables.iter().map(feed).collect();
        if bits > MAX_BITS {
            return Err(NotExhausted::TooManyBits(bits));
        }
        let source = source(&program, &feeds).map_err(NotExhausted::Unsupported)?;
        Ok(Check { claim, goal, variables, bits, source })
    }

    /// So a refutation does not depend on the compiler or its library.
    fn confirmed(&self, inputs: &[u64]) -> Result<Counterexample, NotExhausted> {
        let values = self.variables.iter().zip(inputs).map(|(&word, &bits)| (word, Word::new(word.width(), bits)));
        confirm(self.claim, &self.goal, values.collect())
            .ok_or_else(|| NotExhausted::Failed(format!("evaluation does not confirm a fault at {inputs:#x?}")))
    }
}

fn run(source: &str, bits: u32, compiler: &Path) -> Result<Vec<Shard>, String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let (file, program) = (folder.path().join("check.cc"), folder.path().join("check"));
    std::fs::write(&file, [include_str!("harness.cc"), source].concat())
        .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    let flags = ["-std=c++17", "-O2", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-w", "-o"];
    output_of(Command::new(compiler).args(flags).arg(&program).arg(&file))?;
    let shard_bits = bits.clamp(MIN_BITS, SHARD_BITS);
    let shard = |index: u64| {
        let range = [index, index + 1].map(|bound| (bound << shard_bits).to_string());
        let printed = output_of(Command::new(&program).args(range))?;
        match printed.split_whitespace().map(str::parse).collect::<Result<Vec<u64>, _>>().as_deref() {
            Ok(&[is_wrong, count, error, ref inputs @ ..]) => Ok(Shard {
                is_wrong: is_wrong != 0,
                count: count >> MIN_BITS.saturating_sub(bits),
                largest_error: f64::from_bits(error),
                inputs: inputs.to_vec(),
            }),
            _ => Err(format!("the compiled check printed `{printed}`")),
        }
    };
    (0..1_u64 << bits.saturating_sub(SHARD_BITS)).into_par_iter().map(shard).collect()
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("{name} did not run: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name} failed with {}: {}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
