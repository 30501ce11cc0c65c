//! Type inference: builds an [`Instance`] from terms of which only some state a type.
//!
//! Types flow up from operands. An operand without one (a literal, a variable at its first use, or an operation on
//! only those) is *open*. It gets a type when its user's type rule accepts exactly one of a few candidates, so this
//! module knows no operation's signature. An operation that stays open is tried again when its own user fixes its type.

use super::literal::Literal;
use super::{Instance, Term, TermId, TermKind};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::{Constant, Flags, Name, Type};
use crate::ops::{Modes, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Operations inside one another that wait for a type, which bounds the recursion when one comes.
const MAX_OPEN_DEPTH: u32 = 100;
/// Operands of one operation whose types are searched for independently.
const MAX_SEARCHED_OPERANDS: usize = 3;

pub type NodeId = usize;
type Types = SmallVec<[Type; 4]>;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub source: &'a Source,
    pub span: Span,
}

impl Place<'_> {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span, message)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Application {
    pub op: Op,
    pub flags: Flags,
    pub modes: Modes,
    /// The result type, if the rule states it.
    pub stated: Option<Type>,
    pub operands: SmallVec<[NodeId; 4]>,
}

enum NodeKind {
    /// With its `#` or `$`.
    Variable(Name),
    Literal(Literal),
    Apply(Application),
}

struct Node<'a> {
    kind: NodeKind,
    ty: Option<Type>,
    open_depth: u32,
    place: Place<'a>,
}

/// What is known about an operation's types.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    op: Op,
    result: Option<Type>,
    operands: SmallVec<[Option<Type>; 4]>,
}

#[derive(Clone)]
enum Answer {
    Unique(Types, Type),
    Open,
    Impossible(String),
}

/// What makes two terms of an instance the same.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Literal(Constant),
    Apply(Application),
}

/// The terms of the instance being built, and answers that outlive it.
#[derive(Default)]
pub struct Terms<'a> {
    nodes: Vec<Node<'a>>,
    answers: FxHashMap<Question, Answer>,
}

impl<'a> Terms<'a> {
    pub fn variable(&mut self, name: Name, place: Place<'a>) -> NodeId {
        self.push(NodeKind::Variable(name), 0, place)
    }

    pub fn literal(&mut self, literal: Literal, place: Place<'a>) -> NodeId {
        self.push(NodeKind::Literal(literal), 0, place)
    }

    pub fn apply(&mut self, application: Application, place: Place<'a>) -> Result<NodeId, Diagnostic> {
        let open = application.operands.iter().map(|&operand| &self.nodes[operand]).filter(|node| node.ty.is_none());
        let open_depth = open.map(|node| node.open_depth + 1).max().unwrap_or(0);
        if open_depth > MAX_OPEN_DEPTH {
            return Err(place.error("cannot tell the type of this; state one, as in `x: i32`"));
        }
        let id = self.push(NodeKind::Apply(application), open_depth, place);
        self.infer(id, None)?;
        Ok(id)
    }

    fn push(&mut self, kind: NodeKind, open_depth: u32, place: Place<'a>) -> NodeId {
        self.nodes.push(Node { kind, ty: None, open_depth, place });
        self.nodes.len() - 1
    }

    pub fn type_of(&self, id: NodeId) -> Result<Type, Diagnostic> {
        let mut node = &self.nodes[id];
        if let Some(ty) = node.ty {
            return Ok(ty);
        }
        while let NodeKind::Apply(application) = &node.kind
            && let Some(&open) = application.operands.iter().find(|&&operand| self.nodes[operand].ty.is_none())
        {
            node = &self.nodes[open];
        }
        let text = node.place.source.slice(node.place.span);
        Err(node.place.error(format!("cannot tell the type of `{text:.40}`; state it, as in `{text:.40}: i32`")))
    }

    /// Gives an open term this type, or checks that it has it.
    pub fn require(&mut self, id: NodeId, ty: Type, place: Place) -> Result<(), Diagnostic> {
        let ty = if self.is_uniform(id) { ty.lane_type() } else { ty };
        match (&self.nodes[id].kind, self.nodes[id].ty) {
            (_, Some(_)) => {}
            (NodeKind::Apply(_), None) => self.infer(id, Some(ty))?,
            (_, None) => self.nodes[id].ty = Some(ty),
        }
        match self.type_of(id)? {
            found if found == ty => Ok(()),
            found => Err(place.error(format!("this has type {}, where {} is needed", found.short(), ty.short()))),
        }
    }

    fn is_uniform(&self, id: NodeId) -> bool {
        matches!(self.nodes[id].kind, NodeKind::Variable(name) if name.starts_with('$'))
    }

    fn infer(&mut self, id: NodeId, wanted: Option<Type>) -> Result<(), Diagnostic> {
        let NodeKind::Apply(application) = &self.nodes[id].kind else { return Ok(()) };
        let (Application { op, stated, operands, .. }, place) = (application.clone(), self.nodes[id].place);
        let result = stated.or(wanted);
        let known = operands.iter().filter_map(|&operand| self.nodes[operand].ty).chain(result);
        let splat_lanes = if op.is_lanewise() { known.map(|ty| ty.lanes).max().unwrap_or(0) } else { 0 };
        let as_used = |&operand: &NodeId| {
            self.nodes[operand].ty.map(|ty| if self.is_uniform(operand) { ty.with_lanes(splat_lanes) } else { ty })
        };
        let question = Question { op, result, operands: operands.iter().map(as_used).collect() };
        match self.answers.entry(question).or_insert_with_key(Question::answer).clone() {
            Answer::Unique(types, ty) => {
                for (&operand, ty) in operands.iter().zip(types) {
                    self.require(operand, ty, self.nodes[operand].place)?;
                }
                self.nodes[id].ty = Some(ty);
                Ok(())
            }
            Answer::Open => Ok(()),
            Answer::Impossible(why) => Err(place.error(why)),
        }
    }

    /// The terms that the roots reach, each once. Leaves `self` ready for the next instance.
    pub fn finish(&mut self, left: NodeId, right: NodeId, conditions: &[NodeId]) -> Result<Instance, Diagnostic> {
        let on_left = self.reached_from(&[left]);
        let is_used = self.reached_from(&[&[left, right], conditions].concat());
        let mut terms: Vec<Term> = Vec::with_capacity(self.nodes.len());
        let mut term_of: Vec<TermId> = vec![0; self.nodes.len()];
        let mut seen = FxHashMap::with_capacity_and_hasher(self.nodes.len(), Default::default());
        for (id, node) in self.nodes.iter().enumerate().filter(|&(id, _)| is_used[id]) {
            let ty = self.type_of(id)?;
            let identity = match &node.kind {
                NodeKind::Variable(name) if !on_left[id] => {
                    return Err(node.place.error(format!("the left side does not bind `{name}`")));
                }
                NodeKind::Variable(name) => {
                    term_of[id] = terms.len();
                    terms.push(Term { kind: variable(*name), ty });
                    continue;
                }
                NodeKind::Literal(literal) => {
                    Identity::Literal(literal.typed(ty).map_err(|why| node.place.error(why))?)
                }
                NodeKind::Apply(application) => Identity::Apply(Application {
                    stated: Some(ty),
                    operands: application.operands.iter().map(|&operand| term_of[operand]).collect(),
                    ..*application
                }),
            };
            term_of[id] = *seen.entry(identity).or_insert_with_key(|identity| {
                terms.push(Term { kind: identity.kind(), ty });
                terms.len() - 1
            });
        }
        if !matches!(self.nodes[left].kind, NodeKind::Apply(_)) {
            return Err(self.nodes[left].place.error("the left side must be an operation"));
        }
        self.nodes.clear();
        let is_lanewise = terms.iter().all(|term| {
            !term.ty.is_vector() && !matches!(term.kind, TermKind::Apply { op, .. } if !holds_at_any_lane_count(op))
        });
        let conditions = conditions.iter().map(|&condition| term_of[condition]).collect();
        Ok(Instance { terms, left: term_of[left], right: term_of[right], conditions, is_lanewise })
    }

    fn reached_from(&self, roots: &[NodeId]) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        roots.iter().for_each(|&root| is_reached[root] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let (true, NodeKind::Apply(application)) = (is_reached[id], &node.kind) {
                application.operands.iter().for_each(|&operand| is_reached[operand] = true);
            }
        }
        is_reached
    }
}

/// Checked arithmetic counts: the members of its result take the lane count.
fn holds_at_any_lane_count(op: Op) -> bool {
    op.is_lanewise() || op.name().ends_with(".with.overflow") || op.name().starts_with("extractvalue")
}

fn variable(spelling: Name) -> TermKind {
    match (spelling.strip_prefix('#'), spelling.strip_prefix('$')) {
        (Some(name), _) => TermKind::ConstantVariable(name.into()),
        (_, Some(name)) => TermKind::UniformVariable(name.into()),
        _ => TermKind::Variable(spelling),
    }
}

impl Identity {
    fn kind(&self) -> TermKind {
        match self {
            Identity::Literal(constant) => TermKind::Literal(constant.clone()),
            &Identity::Apply(Application { op, flags, modes, ref operands, .. }) => {
                TermKind::Apply { op, flags, modes, operands: operands.to_vec() }
            }
        }
    }
}

impl Question {
    fn answer(&self) -> Answer {
        let lanes = self.operands.iter().flatten().chain(&self.result).map(|ty| ty.lanes).max().unwrap_or(0);
        let from_signature = |index| {
            let has_lanes = self.op.is_lanewise() && !self.op.is_scalar_operand(index);
            self.op.operand_type(index).map(|ty| if has_lanes { ty.with_lanes(lanes) } else { ty })
        };
        // The condition of a vector `select` may or may not have lanes.
        let is_fixed = |index| !self.op.is_scalar_operand(index) || lanes == 0 || index > 0;
        let operands = self.operands.iter().enumerate();
        let operands = operands.map(|(index, ty)| ty.or_else(|| from_signature(index).filter(|_| is_fixed(index))));
        Question { operands: operands.collect(), ..*self }.search(lanes)
    }

    fn search(&self, lanes: u32) -> Answer {
        let open = self.operands.iter().filter(|ty| ty.is_none()).count();
        if open == 0 {
            return self.check(&[]).unwrap_or_else(Answer::Impossible);
        }
        let candidates = self.candidates(lanes);
        let mut fits: Vec<_> = candidates.iter().filter_map(|&ty| self.check(&vec![ty; open]).ok()).take(2).collect();
        if fits.is_empty() && (2..=MAX_SEARCHED_OPERANDS).contains(&open) {
            let count = candidates.len();
            let guess =
                |number: usize| (0..open as u32).map(|digit| candidates[number / count.pow(digit) % count]).collect();
            let guesses = (0..count.pow(open as u32)).map(guess);
            fits = guesses.filter_map(|guess: Types| self.check(&guess).ok()).take(2).collect();
        }
        match fits.len() {
            0 if open < self.operands.len() && open <= MAX_SEARCHED_OPERANDS => {
                self.check(&vec![candidates[0]; open]).unwrap_or_else(Answer::Impossible)
            }
            1 => fits.remove(0),
            _ => Answer::Open,
        }
    }

    /// The types in sight, the last operand's first, and then the common elements as scalars and at their lane count.
    fn candidates(&self, lanes: u32) -> Vec<Type> {
        let in_sight: Types = self.operands.iter().rev().chain([&self.result]).flatten().copied().collect();
        let common = [Type::I32, Type::I1, Type::I16, Type::I64, Type::I8, Type::F32, Type::BF16];
        let mut candidates = vec![];
        for ty in in_sight.into_iter().chain(common.map(|ty| ty.with_lanes(lanes))).chain([Type::I32, Type::I1]) {
            if !candidates.contains(&ty) {
                candidates.push(ty);
            }
        }
        candidates
    }

    /// Applies the operation's type rule, with `guesses` for the open operands.
    fn check(&self, guesses: &[Type]) -> Result<Answer, String> {
        let mut guesses = guesses.iter().copied();
        let types: Types = self.operands.iter().filter_map(|ty| ty.or_else(|| guesses.next())).collect();
        let ty = self.op.result_type(&types, self.result)?;
        match self.result {
            Some(wanted) if wanted != ty => {
                Err(format!("`{}` gives {} here, where {} is needed", self.op.name(), ty.short(), wanted.short()))
            }
            _ => Ok(Answer::Unique(types, ty)),
        }
    }
}
