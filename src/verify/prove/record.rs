//! Names what was checked, so that a long run need not be repeated until that changes.

use super::claim::Claim;
use super::program::Program;
use super::{arithmetics_of, distinct_for};
use crate::ops::Word;
use crate::ops::domain::term;
use crate::rules::language::Rule;
use hmac_sha256::Hash;

const DIGEST_BYTES: usize = 8;

/// A hash of every condition that [`super::prove`] has to show false. It changes with the rule, its definitions and
/// the meanings of its operations. `None` if the rule cannot be evaluated.
pub fn claims_digest(rule: &Rule) -> Option<String> {
    let (arithmetics, mut hash) = (arithmetics_of(rule), Hash::new());
    for instance in &rule.instances {
        for &arithmetic in distinct_for(instance, &arithmetics) {
            term::scope(|| {
                for claim in Claim::all(rule, instance, arithmetic) {
                    claim.ok()?.goals.iter().for_each(|goal| hash.update(listing(&goal.mismatches)));
                }
                Some(())
            })?;
        }
    }
    Some(abbreviated(hash))
}

fn listing(conditions: &[Word]) -> String {
    let Program { slots, inputs, steps, outputs } = Program::compile(conditions).0;
    let slots: Vec<_> = slots.iter().map(|slot| (slot.width(), slot.known())).collect();
    let steps: Vec<_> = steps.iter().map(|step| (step.result, step.kind, &step.operands)).collect();
    format!("{slots:?} {inputs:?} {steps:?} {outputs:?}\n")
}

pub fn abbreviated(hash: Hash) -> String {
    hash.finalize()[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}
