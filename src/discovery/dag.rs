//! Expressions with shared terms, in the rule language's own representation.

use crate::ir::{Constant, Flags, Type};
use crate::ops::{Generic, Modes, Op};
use crate::rules::language::{Term, TermId, TermKind};
use rustc_hash::FxHashMap;

/// Operands come before their users, and equal terms are one.
#[derive(Clone, Debug, Default)]
pub struct Dag {
    pub terms: Vec<Term>,
}

impl Dag {
    pub fn add(&mut self, kind: TermKind, ty: Type) -> TermId {
        let term = Term { kind, ty };
        self.terms.iter().position(|known| *known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    pub fn literal(&mut self, ty: Type, bits: u64) -> TermId {
        self.add(TermKind::Literal(Constant::splat(ty, bits)), ty)
    }

    pub fn apply(&mut self, op: impl Into<Op>, modes: Modes, ty: Type, operands: &[TermId]) -> TermId {
        self.add(TermKind::Apply { op: op.into(), flags: Flags::empty(), modes, operands: operands.to_vec() }, ty)
    }

    /// The same bits as another type.
    pub fn cast(&mut self, mut term: TermId, ty: Type) -> TermId {
        while self[term].ty != ty && self.is(term, Generic::Bitcast) {
            term = self.operands(term)[0];
        }
        match self.bits(term) {
            _ if self[term].ty == ty => term,
            Some(bits) => self.literal(ty, bits),
            None => self.apply(Generic::Bitcast, Modes::default(), ty, &[term]),
        }
    }

    /// A new variable, named by its position among those of its kind.
    pub fn variable(&mut self, ty: Type, is_uniform: bool) -> TermId {
        let count = (0..self.terms.len()).filter(|&term| self.is_variable(term)).count();
        let name = match (b'a'..=b'h').nth(count) {
            Some(letter) => char::from(letter).to_string(),
            None => format!("x{count}"),
        };
        let kind = if is_uniform { TermKind::UniformVariable } else { TermKind::Variable };
        self.add(kind(name.as_str().into()), ty)
    }

    pub fn operands(&self, term: TermId) -> &[TermId] {
        match &self[term].kind {
            TermKind::Apply { operands, .. } => operands,
            _ => &[],
        }
    }

    pub fn op(&self, term: TermId) -> Option<Op> {
        match self[term].kind {
            TermKind::Apply { op, .. } => Some(op),
            _ => None,
        }
    }

    pub fn is(&self, term: TermId, generic: Generic) -> bool {
        self.op(term).is_some_and(|op| op.is(generic))
    }

    /// The lanes of a literal.
    pub fn bits(&self, term: TermId) -> Option<u64> {
        match &self[term].kind {
            TermKind::Literal(constant) => constant.as_splat(),
            _ => None,
        }
    }

    pub fn is_variable(&self, term: TermId) -> bool {
        !matches!(self[term].kind, TermKind::Literal(_) | TermKind::Apply { .. })
    }

    pub fn is_uniform_variable(&self, term: TermId) -> bool {
        matches!(self[term].kind, TermKind::UniformVariable(_))
    }

    /// The terms that `roots` need, in order, without looking below those that `is_end`.
    pub fn cone(&self, roots: &[TermId], is_end: impl Fn(TermId) -> bool) -> Vec<TermId> {
        let mut is_needed = vec![false; self.terms.len()];
        roots.iter().for_each(|&root| is_needed[root] = true);
        for term in (0..self.terms.len()).rev() {
            if is_needed[term] && !is_end(term) {
                self.operands(term).iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        (0..self.terms.len()).filter(|&term| is_needed[term]).collect()
    }

    /// Copies a term of `from` with all that it needs. `copies` has the terms that are already copied, or replaced.
    pub fn import(&mut self, from: &Dag, term: TermId, copies: &mut FxHashMap<TermId, TermId>) -> TermId {
        if let Some(&copy) = copies.get(&term) {
            return copy;
        }
        let mut kind = from[term].kind.clone();
        if let TermKind::Apply { operands, .. } = &mut kind {
            operands.iter_mut().for_each(|operand| *operand = self.import(from, *operand, copies));
        }
        let copy = self.add(kind, from[term].ty);
        copies.insert(term, copy);
        copy
    }
}

impl std::ops::Index<TermId> for Dag {
    type Output = Term;

    fn index(&self, term: TermId) -> &Term {
        &self.terms[term]
    }
}
