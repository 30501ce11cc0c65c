//! Rules that say nothing new: those with another's name, another's two sides, or two sides that are the same.

use crate::diagnostic::Diagnostic;
use crate::ir::Name;
use crate::legalize;
use crate::rules::language::{self, Instance, Phase, Rule, Shapes, TermId, TermKind};
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// An instance, free of the names of its variables and the order of commutative operands.
struct Fingerprint {
    sides: [u64; 2],
    conditions: Vec<u64>,
}

/// The complaints about `rules`, each of which is compared with the built-in rules and with those before it.
/// `rules` may be the built-in ones themselves.
pub fn duplicates(rules: &[Rule]) -> Vec<Diagnostic> {
    let built_in = if std::ptr::eq(rules, language::built_in()) { &[] } else { language::built_in() };
    let mut names: FxHashMap<Name, String> =
        legalize::native_rules().into_iter().map(|native| (native.name.into(), "a native rule".to_owned())).collect();
    let mut known: FxHashMap<[u64; 2], Vec<(&Rule, Vec<u64>)>> = FxHashMap::default();
    let mut complaints = Vec::new();
    for (index, rule) in built_in.iter().chain(rules).enumerate() {
        let prints: Vec<Fingerprint> = rule.instances.iter().map(Fingerprint::of).collect();
        let mut messages = Vec::new();
        if let Some(other) = names.get(&rule.name) {
            messages.push(format!("{other} has the name `{}` too, so reports cannot tell them apart", rule.name));
        }
        if prints.iter().all(|print| print.sides[0] == print.sides[1]) {
            messages.push(format!("the two sides of `{}` are the same", rule.name));
        }
        let original = |print: &Fingerprint| {
            let is_original = |(other, conditions): &&(&Rule, Vec<u64>)| {
                covers(other, rule) && conditions.iter().all(|condition| print.conditions.contains(condition))
            };
            known.get(&print.sides)?.iter().find(is_original).map(|&(other, _)| other)
        };
        let originals: Vec<&Rule> = prints.iter().filter_map(original).collect();
        if let Some(other) = originals.first() {
            let part = format!(", in {} of its {} instances", originals.len(), prints.len());
            let part = if originals.len() < prints.len() { part.as_str() } else { "" };
            messages.push(format!("`{}` repeats `{}` at {}{part}", rule.name, other.name, place(other)));
        }
        if index >= built_in.len() {
            complaints.extend(messages.into_iter().map(|message| rule.source.error(rule.span, message)));
        }
        names.entry(rule.name).or_insert_with(|| format!("the rule at {}", place(rule)));
        prints.into_iter().for_each(|print| known.entry(print.sides).or_default().push((rule, print.conditions)));
    }
    complaints
}

pub(super) fn place(rule: &Rule) -> String {
    format!("{}:{}", rule.source.name, rule.source.line_of(rule.span))
}

/// Whether `other` is loaded and tried wherever `rule` is.
fn covers(other: &Rule, rule: &Rule) -> bool {
    let has_targets = !rule.targets.is_empty() && rule.targets.iter().all(|target| other.targets.contains(target));
    (other.targets.is_empty() || has_targets)
        && other.fp <= rule.fp
        && other.until.is_none_or(|end| rule.until.is_some_and(|until| until <= end))
        && (other.shapes == Shapes::Any || other.shapes == rule.shapes)
        && (other.phase == Phase::Simplify || other.phase == rule.phase)
        && other.unless.iter().all(|special| rule.unless.contains(special))
}

impl Fingerprint {
    fn of(instance: &Instance) -> Fingerprint {
        // Variables are numbered as a walk of the left side meets them, with commutative operands sorted by shape.
        let shapes = hashes(instance, &uses(instance));
        let (mut numbers, mut count, mut pending) = (vec![0; instance.terms.len()], 0, vec![instance.left]);
        while let Some(term) = pending.pop() {
            if numbers[term] == 0 {
                count += 1;
                numbers[term] = count;
                pending.extend(operands(instance, term, &shapes).into_iter().rev());
            }
        }
        let hashes = hashes(instance, &numbers);
        let conditions = instance.conditions.iter().map(|&condition| hashes[condition]).collect();
        Fingerprint { sides: [hashes[instance.left], hashes[instance.right]], conditions }
    }
}

/// How often the two sides use each term, which tells most variables apart before they have numbers.
fn uses(instance: &Instance) -> Vec<usize> {
    let mut uses = vec![0; instance.terms.len()];
    uses[instance.left] += 1;
    uses[instance.right] += 1;
    for (id, term) in instance.terms.iter().enumerate().rev() {
        if let TermKind::Apply { operands, .. } = &term.kind
            && uses[id] > 0
        {
            // A use on the left counts double, since `(a ^ b) ^ a => b` uses both variables twice.
            operands.iter().for_each(|&operand| uses[operand] += 1 + usize::from(id <= instance.left));
        }
    }
    uses
}

/// A hash of each term, in which a variable is known by its number.
fn hashes(instance: &Instance, numbers: &[usize]) -> Vec<u64> {
    let (hasher, mut hashes) = (BuildHasherDefault::<DefaultHasher>::default(), Vec::new());
    for (id, term) in instance.terms.iter().enumerate() {
        let own = match &term.kind {
            TermKind::Literal(constant) => hasher.hash_one(constant),
            TermKind::Apply { op, flags, modes, .. } => {
                let operands: Vec<u64> = operands(instance, id, &hashes).iter().map(|&each| hashes[each]).collect();
                hasher.hash_one((op, flags, modes, operands))
            }
            variable => hasher.hash_one((std::mem::discriminant(variable), numbers[id])),
        };
        hashes.push(hasher.hash_one((own, term.ty)));
    }
    hashes
}

fn operands(instance: &Instance, term: TermId, hashes: &[u64]) -> Vec<TermId> {
    let TermKind::Apply { op, operands, .. } = &instance.terms[term].kind else { return Vec::new() };
    let mut operands = operands.clone();
    if let Some(pair) = operands.get_mut(..2).filter(|_| op.is_commutative()) {
        pair.sort_by_key(|&operand| hashes[operand]);
    }
    operands
}
