//! Widens a rule step by step, for as long as samples do not refute it. The prover then picks among the steps.

use super::dag::Dag;
use super::draft::{Condition, Draft};
use super::instructions::Instructions;
use crate::cost::Model;
use crate::graph::Range;
use crate::ir::{Constant, Flags, Type, sign_extend};
use crate::ops::{Generic, Modes, Op};
use crate::rules::language::{Term, TermId, TermKind};
use crate::verify::refute_on;

const INTEGER_LANES: [Type; 3] = [Type::I8, Type::I16, Type::I32];

struct Generalizer<'g> {
    model: &'g Model,
    instructions: &'g Instructions,
    /// Each is more general than the one before.
    drafts: Vec<Draft>,
}

/// The rule and its generalizations, from the narrowest to the widest.
pub fn generalizations(draft: Draft, model: &Model, instructions: &Instructions) -> Vec<Draft> {
    let mut generalizer = Generalizer { model, instructions, drafts: vec![draft] };
    generalizer.over_operands();
    generalizer.over_flags_and_modes();
    generalizer.over_ranges();
    generalizer.over_constants();
    generalizer.over_types();
    generalizer.drafts
}

pub fn passes_samples(draft: &Draft, model: &Model) -> bool {
    draft.is_closed() && draft.parse().is_ok_and(|rule| refute_on(model, [&rule]).is_ok())
}

impl Generalizer<'_> {
    fn current(&self) -> Draft {
        self.drafts.last().expect("the first draft stays").clone()
    }

    /// Returns whether the draft was taken.
    fn attempt(&mut self, draft: Draft) -> bool {
        let passes = passes_samples(&draft, self.model);
        self.drafts.extend(passes.then_some(draft));
        passes
    }

    /// Makes a variable of each part of the left side whose form does not matter, and undoes each needless `freeze`.
    fn over_operands(&mut self) {
        for term in self.current().left_terms().into_iter().rev().skip(1) {
            let mut draft = self.current();
            if draft.dag.op(term).is_some() && draft.left_terms().contains(&term) {
                draft.dag.terms[term].kind = TermKind::Variable(format!("x{term}").as_str().into());
                self.attempt(draft);
            }
        }
        for term in self.current().new_terms() {
            let mut draft = self.current();
            if draft.dag.is(term, Generic::Freeze) {
                let thawed = draft.dag.operands(term)[0];
                replace_on_right(&mut draft, &[(term, thawed)]);
                self.attempt(draft);
            }
        }
    }

    fn over_flags_and_modes(&mut self) {
        for term in self.current().left_terms() {
            let mut draft = self.current();
            if let TermKind::Apply { flags, .. } = &mut draft.dag.terms[term].kind
                && !std::mem::replace(flags, Flags::empty()).is_empty()
            {
                self.attempt(draft);
            }
        }
        let relaxations: [fn(Modes) -> Modes; 2] =
            [|modes| Modes { rounding: None, ..modes }, |modes| Modes { saturation: None, ..modes }];
        for term in self.current().new_terms() {
            for relax in relaxations {
                let mut draft = self.current();
                let was_selected = self.is_selected(&draft.dag, term);
                let TermKind::Apply { modes, .. } = &mut draft.dag.terms[term].kind else { continue };
                let before = std::mem::replace(modes, relax(*modes));
                if before != *modes && (!was_selected || self.is_selected(&draft.dag, term)) {
                    self.attempt(draft);
                }
            }
        }
    }

    fn is_selected(&self, dag: &Dag, term: TermId) -> bool {
        let TermKind::Apply { modes, .. } = dag[term].kind else { return false };
        self.instructions.matching(dag, term).any(|(instruction, _)| instruction.selected_modes.contains(&modes))
    }

    fn over_ranges(&mut self) {
        let start = self.current();
        for term in start.left_terms().into_iter().filter(|&term| start.dag.is_variable(term)) {
            let Some(&(_, Condition::Within(known))) = start.conditions.iter().find(|(each, _)| *each == term) else {
                continue;
            };
            let spans = (1..start.dag[term].ty.lane_bits()).rev().map(|bits| i64::MAX >> (63 - bits));
            let wider = spans.flat_map(|max| [Range { min: -max - 1, max }, Range { min: 0, max }]);
            let mut wider = wider.filter(|range| range.hull(known) == *range && *range != known);
            wider.any(|range| {
                let mut draft = self.current();
                draft.conditions.retain(|(each, _)| *each != term);
                if range != Range::full(start.dag[term].ty) {
                    draft.conditions.push((term, Condition::Within(range)));
                }
                self.attempt(draft)
            });
        }
    }

    fn over_constants(&mut self) {
        for term in self.current().left_terms() {
            let start = self.current();
            let ty = start.dag[term].ty;
            let Some(bits) = start.dag.bits(term).filter(|&bits| bits != 0 && INTEGER_LANES.contains(&ty)) else {
                continue;
            };
            let value = sign_extend(bits, ty.lane_bits());
            let ranges = [Range { min: 0, ..Range::full(ty) }, Range { min: 1, max: i64::from(ty.lane_bits()) - 1 }];
            let ranges =
                ranges.into_iter().filter(|range| (range.min..=range.max).contains(&value)).map(Condition::Within);
            let conditions = ranges.chain(bits.is_power_of_two().then_some(Condition::PowerOfTwo));
            let variants = with_variable_constant(start, term);
            [None].into_iter().chain(conditions.map(Some)).any(|condition| {
                variants.iter().any(|draft| {
                    let mut draft = draft.clone();
                    draft.conditions.extend(condition.map(|condition| (term, condition)));
                    self.attempt(draft)
                })
            });
        }
    }

    /// A rule on one integer type may hold on the others.
    fn over_types(&mut self) {
        let start = self.current();
        let terms = start.dag.cone(&[start.left, start.right], |_| false);
        let mut types = terms.iter().map(|&term| start.dag[term].ty).filter(|&ty| ty != Type::I1);
        let Some(own) = types.next().filter(|&own| INTEGER_LANES.contains(&own) && types.all(|ty| ty == own)) else {
            return;
        };
        let holds = |&ty: &Type| passes_samples(&Draft { types: Some((own, vec![ty])), ..start.clone() }, self.model);
        let all: Vec<Type> = INTEGER_LANES.iter().copied().filter(holds).collect();
        if all.len() > 1 && all.contains(&own) {
            self.drafts.push(Draft { types: Some((own, all)), ..start });
        }
    }
}

/// Rebuilds the terms that the rule adds, with the first of each pair replaced by the second.
pub fn replace_on_right(draft: &mut Draft, replacements: &[(TermId, TermId)]) {
    let kept = draft.left_terms().into_iter().map(|term| (term, term));
    let before = draft.dag.clone();
    draft.right = draft.dag.import(&before, draft.right, &mut kept.chain(replacements.iter().copied()).collect());
}

/// The rule with a variable for one literal of its left side. The other literals stay, or those of the right side
/// follow from it, or those of both.
fn with_variable_constant(mut draft: Draft, term: TermId) -> Vec<Draft> {
    let (new_terms, left_terms) = (draft.new_terms(), draft.left_terms());
    let mut formulas = |terms: Vec<TermId>| -> Vec<(TermId, TermId)> {
        let literals: Vec<TermId> = terms
            .into_iter()
            .filter(|&each| each != term && draft.dag.bits(each).is_some_and(|bits| bits != 0))
            .collect();
        literals.into_iter().filter_map(|other| Some((other, derivation(&mut draft.dag, term, other)?))).collect()
    };
    let (on_right, on_left) = (formulas(new_terms), formulas(left_terms));
    let free = |draft: &mut Draft, term: TermId| {
        draft.dag.terms[term].kind = TermKind::ConstantVariable(format!("k{term}").as_str().into());
        draft.conditions.retain(|(each, _)| *each != term);
    };
    free(&mut draft, term);
    let mut variants = vec![draft.clone()];
    if !on_right.is_empty() {
        replace_on_right(&mut draft, &on_right);
        variants.push(draft.clone());
    }
    for &(other, formula) in &on_left {
        free(&mut draft, other);
        draft.conditions.push((other, Condition::Equals(formula)));
    }
    variants.extend((!on_left.is_empty()).then_some(draft));
    variants
}

/// A short formula that gives the literal `wanted` from the literal `known`.
fn derivation(dag: &mut Dag, known: TermId, wanted: TermId) -> Option<TermId> {
    let (ty, result) = (dag[known].ty, dag[wanted].ty);
    // These are terms of their own, since an equal literal of the rule may yet become a variable.
    let [zero, one, ones, sign] = [0, 1, u64::MAX, 1 << (ty.lane_bits() - 1)].map(|bits| {
        dag.terms.push(Term { kind: TermKind::Literal(Constant::splat(ty, bits)), ty });
        dag.terms.len() - 1
    });
    let no = dag.literal(Type::I1, 0);
    let formulas = [
        (Generic::Sub, [zero, known]),
        (Generic::Xor, [known, ones]),
        (Generic::Sub, [known, one]),
        (Generic::Add, [known, one]),
        (Generic::Shl, [one, known]),
        (Generic::LShr, [sign, known]),
        (Generic::Cttz, [known, no]),
    ];
    let formulas = formulas.map(|(op, operands)| dag.apply(op, Modes::default(), ty, &operands));
    [known].into_iter().chain(formulas).find_map(|formula| {
        let resized = match result.lane_bits().cmp(&ty.lane_bits()) {
            _ if !result.is_int() || result == Type::I1 => return None,
            std::cmp::Ordering::Equal => formula,
            std::cmp::Ordering::Less => dag.apply(Generic::Trunc, Modes::default(), result, &[formula]),
            std::cmp::Ordering::Greater => dag.apply(Generic::SExt, Modes::default(), result, &[formula]),
        };
        (fold(dag, resized)?.as_splat() == dag.bits(wanted)).then_some(resized)
    })
}

fn fold(dag: &Dag, term: TermId) -> Option<Constant> {
    if let TermKind::Literal(constant) = &dag[term].kind {
        return Some(constant.clone());
    }
    let operands: Vec<Constant> = dag.operands(term).iter().map(|&each| fold(dag, each)).collect::<Option<_>>()?;
    let op: Op = dag.op(term)?;
    op.fold(Flags::empty(), Modes::default(), dag[term].ty, &operands.iter().collect::<Vec<_>>())
}
