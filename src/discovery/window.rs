//! Cuts a loop body into problems that are small enough to search.
//!
//! A window is one value with what it is computed from, down to a few inputs. A replacement saves only the terms that
//! nothing else needs, and may use any other term of the window for nothing. Logic synthesis calls this resubstitution.

use super::dag::Dag;
use super::harvest::Body;
use super::instructions::{Files, Instructions};
use super::pressure::Pressure;
use crate::graph::Range;
use crate::ir::Type;
use crate::ops::{Generic, Modes};
use crate::rules::language::{TermId, TermKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const MAX_INPUTS: usize = 4;
/// A cut may pass through this many inputs on its way to fewer, where paths meet again.
const MAX_FRONTIER: usize = 7;
/// The operations of the small and of the large window of a value.
const SIZES: [usize; 2] = [5, 24];
/// Other values of the loop that follow from the window's.
const MAX_SIDE_TERMS: usize = 10;
/// Sets of terms are bits of a word.
const MAX_TERMS: usize = 64;

#[derive(Clone, Debug)]
pub struct Window {
    pub dag: Dag,
    pub root: TermId,
    /// Terms that a rule may match in place of the root, the closest to the input first.
    pub spellings: Vec<TermId>,
    /// The last term of each recipe in the window, and its place in the first of those.
    pub respelled: Vec<(TermId, TermId)>,
    pub ranges: Vec<Range>,
    /// Of the terms that a replacement may use, nearest to the root first.
    pub reusable: Vec<TermId>,
    /// What each term costs if only the root needs it. The others are there anyway.
    pub costs: Vec<u32>,
    pub files: Vec<Files>,
    /// Where the root's users want it.
    pub demand: Files,
    /// What a replacement saves if it keeps nothing.
    pub cost: u32,
    pub pressure: Pressure,
}

/// Who needs each term of a body, and in which files.
struct Uses {
    users: Vec<Vec<TermId>>,
    is_live: Vec<bool>,
}

pub fn windows(body: &Body, instructions: &Instructions) -> Vec<Window> {
    let count = body.dag.terms.len();
    let mut uses = Uses { users: vec![Vec::new(); count], is_live: vec![false; count] };
    let live = body.dag.cone(&body.roots, |_| false);
    for &term in &live {
        uses.is_live[term] = true;
        body.dag.operands(term).iter().for_each(|&operand| uses.users[operand].push(term));
    }
    let mut found = Vec::new();
    for &root in live.iter().filter(|&&term| body.facts[term].cost > 0) {
        for inside in cuts(body, root) {
            found.extend(window(body, &uses, instructions, root, &inside));
        }
    }
    found
}

fn inputs_of(dag: &Dag, inside: &BTreeSet<TermId>) -> BTreeSet<TermId> {
    let operands = inside.iter().flat_map(|&term| dag.operands(term)).copied();
    operands.filter(|operand| !inside.contains(operand) && dag.bits(*operand).is_none()).collect()
}

/// For each of [`SIZES`], the operations inside the largest cut of that size with few inputs.
fn cuts(body: &Body, root: TermId) -> Vec<BTreeSet<TermId>> {
    let dag = &body.dag;
    let mut inside = BTreeSet::from([root]);
    let mut best = SIZES.map(|_| inside.clone());
    loop {
        let inputs = inputs_of(dag, &inside);
        let size = inside.iter().filter(|&&term| body.facts[term].cost > 0).count();
        for (cut, _) in best.iter_mut().zip(SIZES).filter(|&(_, limit)| size <= limit && inputs.len() <= MAX_INPUTS) {
            cut.clone_from(&inside);
        }
        let added = |term: TermId| {
            let fresh = |each: &&TermId| !inputs.contains(each) && !inside.contains(each) && dag.bits(**each).is_none();
            dag.operands(term).iter().filter(fresh).collect::<BTreeSet<_>>().len()
        };
        let expandable = inputs.iter().copied().filter(|&term| dag.op(term).is_some());
        match expandable.min_by_key(|&term| (added(term), std::cmp::Reverse(term))) {
            Some(next) if size <= SIZES[1] && inputs.len() + added(next) <= MAX_FRONTIER + 1 => inside.insert(next),
            _ => break,
        };
    }
    let mut cuts = best.to_vec();
    cuts.dedup();
    cuts
}

fn window(
    body: &Body,
    uses: &Uses,
    instructions: &Instructions,
    root: TermId,
    inside: &BTreeSet<TermId>,
) -> Option<Window> {
    let from = &body.dag;
    let (mut dag, mut copies) = (Dag::default(), FxHashMap::default());
    let inputs = inputs_of(from, inside);
    for &input in &inputs {
        copies.insert(input, dag.variable(from[input].ty, from.is_uniform_variable(input)));
    }
    let new_root = dag.import(from, root, &mut copies);

    let is_known = |copies: &FxHashMap<_, _>, term: &TermId| copies.contains_key(term) || from.bits(*term).is_some();
    let mut room = MAX_SIDE_TERMS;
    for term in (0..from.terms.len()).filter(|&term| uses.is_live[term]) {
        let TermKind::Apply { flags, operands, .. } = &from[term].kind else { continue };
        let follows = operands.iter().all(|operand| *operand != root && is_known(&copies, operand));
        if room > 0 && follows && flags.is_empty() && !copies.contains_key(&term) && !from.is(term, Generic::Freeze) {
            room -= usize::from(body.facts[term].cost > 0);
            dag.import(from, term, &mut copies);
        }
    }
    // A shift takes its amount as a word. Scalars that do not change cost a loop nothing.
    for &input in inputs.iter().filter(|&&input| from.is_uniform_variable(input)) {
        if from[input].ty.is_int() && from[input].ty.lane_bits() < 32 {
            dag.apply(Generic::ZExt, Modes::default(), Type::I32, &[copies[&input]]);
        }
    }
    let mut reusable: Vec<TermId> = (0..new_root).rev().chain(new_root + 1..dag.terms.len()).collect();
    reusable.retain(|&term| dag.operands(term).iter().all(|&operand| operand != new_root));
    if dag.terms.len() > MAX_TERMS {
        return None;
    }

    // The terms that only the root needs.
    let mut owned = BTreeSet::from([root]);
    for &term in inside.iter().rev() {
        if !body.roots.contains(&term) && uses.users[term].iter().all(|user| owned.contains(user)) {
            owned.insert(term);
        }
    }
    let (mut costs, mut files) = (vec![0; dag.terms.len()], vec![Files::all(); dag.terms.len()]);
    for (&term, &copy) in &copies {
        let source = beneath_casts(from, term);
        files[copy] = body.facts[source].file | demands_on(body, uses, source, &|user| !owned.contains(&user));
    }
    let crossing = |term: TermId| body.pressure.cost(&instructions.crossing(from[term].ty.lane_bits()));
    let mut crossed = BTreeSet::new();
    for &term in &owned {
        costs[copies[&term]] = body.facts[term].cost;
        for (&operand, &wanted) in from.operands(term).iter().zip(&body.facts[term].demands) {
            if !files[copies[&operand]].contains(wanted) && crossed.insert(beneath_casts(from, operand)) {
                costs[copies[&term]] += crossing(operand);
            }
        }
    }
    let demand = demands_on(body, uses, root, &|_| true);
    let cost = costs.iter().sum::<u32>() + if body.facts[root].file.contains(demand) { 0 } else { crossing(root) };

    let mut ranges: FxHashMap<TermId, Range> =
        copies.iter().map(|(&term, &copy)| (copy, body.facts[term].range)).collect();
    let mut speller = Speller { body, uses, copies: &copies, inputs: &inputs, spelled: FxHashMap::default() };
    let casts = uses.users[root].iter().copied().filter(|&user| from.is(user, Generic::Bitcast));
    let outermost = casts.into_iter().find(|&cast| speller.spelling(cast).is_some()).unwrap_or(root);
    let spelled_root = speller.spell(&mut dag, outermost);
    let mut spellings = vec![dag.cast(spelled_root, from[root].ty), new_root];
    spellings.dedup();
    let respelled = inside.iter().filter_map(|term| Some((copies[term], *speller.spelled.get(term)?)));
    let respelled: Vec<(TermId, TermId)> = respelled.filter(|&(copy, _)| copy != new_root).collect();
    for (&term, &spelled) in &speller.spelled {
        let range = ranges.entry(spelled).or_insert(body.facts[term].range);
        *range = body.facts[term].range.clamped(*range);
    }
    let ranges =
        (0..dag.terms.len()).map(|term| ranges.get(&term).copied().unwrap_or(Range::full(dag[term].ty))).collect();
    let pressure = body.pressure.clone();
    Some(Window { dag, root: new_root, spellings, respelled, ranges, reusable, costs, files, demand, cost, pressure })
}

/// Puts back what each whole recipe in a window stands for. A rule on that is shorter, and matches more.
struct Speller<'s> {
    body: &'s Body,
    uses: &'s Uses,
    copies: &'s FxHashMap<TermId, TermId>,
    inputs: &'s BTreeSet<TermId>,
    spelled: FxHashMap<TermId, TermId>,
}

impl Speller<'_> {
    /// `None` unless the window holds all that the spelling is computed from.
    fn spelling(&self, term: TermId) -> Option<TermId> {
        let dag = &self.body.dag;
        let is_known = |part: TermId| self.copies.contains_key(&part) || dag.bits(part).is_some();
        let is_at_hand = |part: TermId| match is_known(part) {
            true => part < term || dag.op(part).is_none(),
            false => !self.uses.is_live[part] && !dag.is_variable(part),
        };
        self.body.facts[term].spelling.filter(|&spelling| dag.cone(&[spelling], is_known).into_iter().all(is_at_hand))
    }

    fn spell(&mut self, dag: &mut Dag, term: TermId) -> TermId {
        if self.inputs.contains(&term) {
            return self.copies[&term];
        }
        if let Some(&spelled) = self.spelled.get(&term) {
            return spelled;
        }
        let mut kind = self.body.dag[self.spelling(term).unwrap_or(term)].kind.clone();
        if let TermKind::Apply { operands, .. } = &mut kind {
            operands.iter_mut().for_each(|operand| *operand = self.spell(dag, *operand));
        }
        let spelled = dag.add(kind, self.body.dag[term].ty);
        self.spelled.insert(term, spelled);
        spelled
    }
}

fn beneath_casts(dag: &Dag, mut term: TermId) -> TermId {
    while dag.is(term, Generic::Bitcast) || dag.is(term, Generic::Freeze) {
        term = dag.operands(term)[0];
    }
    term
}

/// The files in which those of a term's users that `counts` want it, or want its bits.
fn demands_on(body: &Body, uses: &Uses, term: TermId, counts: &dyn Fn(TermId) -> bool) -> Files {
    let mut files = Files::empty();
    for &user in &uses.users[term] {
        if beneath_casts(&body.dag, user) != user {
            files |= demands_on(body, uses, user, counts);
        } else if counts(user) {
            let wanted = body.dag.operands(user).iter().zip(&body.facts[user].demands);
            files |= wanted.filter(|(operand, _)| **operand == term).map(|(_, file)| *file).collect();
        }
    }
    files
}
