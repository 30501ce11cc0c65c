//! Finds where a declarative rule's left side matches, and builds its right side there.

use super::language::{Instance, TermId, TermKind};
use crate::graph::{Graph, GraphBuilder, Id, Operation, Range};
use crate::ir::{Compound, Flags, Type};
use crate::ops::Generic;
use smallvec::SmallVec;

/// Bounds the matches of one rule at one node, which multiply with the alternatives of each operand.
const MAX_MATCHES: usize = 16;

/// A rule of more terms than this is built on whole registers. On part of one, each step would be padded by itself.
const LONG_RECIPE: usize = 40;

#[derive(Clone)]
pub(crate) struct Match {
    /// The class of each term of the left side. A constant or uniform variable holds a scalar.
    classes: Vec<Option<Id>>,
    /// Whether the match went through no refinement and ignored no flag, so that an equality still is one.
    pub is_exact: bool,
    /// Whether the match went on into the scalar behind a splat, so that scalars may stand for vectors.
    has_scalars: bool,
}

/// One instance of a rule, at one node.
pub(crate) struct Site<'s> {
    pub instance: &'s Instance,
    pub root: Id,
    /// What a lane-wise instance's scalars stand for.
    lanes: u32,
}

impl<'s> Site<'s> {
    pub fn new(graph: &Graph, instance: &'s Instance, root: Id) -> Site<'s> {
        Site { instance, root, lanes: if instance.is_lanewise { graph.ty(root).lanes } else { 0 } }
    }

    pub fn matches(&self, graph: &mut GraphBuilder) -> Vec<Match> {
        let mut found = Vec::new();
        if graph.ty(self.root) == self.lifted(self.instance.left) {
            let mut start =
                Match { classes: vec![None; self.instance.terms.len()], is_exact: true, has_scalars: false };
            start.classes[self.instance.left] = Some(graph.find(self.root));
            self.match_node(graph, self.instance.left, self.root, &start, &[], &mut found);
        }
        found
    }

    fn lifted(&self, term: TermId) -> Type {
        let ty = self.instance.terms[term].ty;
        match ty.as_compound() {
            _ if self.lanes == 0 => ty,
            Some(Compound::Struct { fields, packed }) => Type::compound(Compound::Struct {
                fields: fields.iter().map(|field| field.with_lanes(self.lanes)).collect(),
                packed: *packed,
            }),
            _ => ty.with_lanes(self.lanes),
        }
    }

    /// Matches one node against an `Apply` term, and then the pairs still `pending`.
    fn match_node(
        &self,
        graph: &mut GraphBuilder,
        term: TermId,
        id: Id,
        state: &Match,
        pending: &[(TermId, Id)],
        found: &mut Vec<Match>,
    ) {
        let TermKind::Apply { op, flags, modes, operands } = &self.instance.terms[term].kind else { return };
        let Some(operation) = graph.node(id).operation() else { return };
        let mut orders = [operation.op == *op, op.swapped() == Some(operation.op)];
        if orders == [false; 2] || operation.modes != *modes || !graph.freedoms(operation).contains(*flags) {
            return;
        }
        let mut children = graph.node(id).children.clone();
        if orders == [true; 2] && self.are_interchangeable(operands) {
            // The other order would only mirror the result. A steady operand goes second, where recipes fold it.
            let [first, second] = [0, 1].map(|index| graph.uniform(children[index]).is_some());
            orders[usize::from(!first || second)] = false;
        }
        let mut state = state.clone();
        state.is_exact &= operation.flags == Flags::empty() && flags.is_empty() && graph.node(id).place.is_none();
        for is_allowed in orders {
            if is_allowed && children.len() == operands.len() {
                let mut pending: SmallVec<[_; 8]> = pending.into();
                pending.extend(operands.iter().copied().zip(children.iter().copied()));
                self.match_rest(graph, state.clone(), &pending, found);
            }
            if children.len() < 2 || (children[0] == children[1] && orders[0]) {
                break;
            }
            children.swap(0, 1);
        }
    }

    /// Whether the first two operands are variables that neither the rest of the left side nor a condition looks at.
    fn are_interchangeable(&self, operands: &[TermId]) -> bool {
        let Instance { terms, left, conditions, .. } = self.instance;
        let uses = |variable: TermId| {
            let users = terms[..=*left].iter().map(|term| match &term.kind {
                TermKind::Apply { operands, .. } => operands.iter().filter(|&&operand| operand == variable).count(),
                _ => 0,
            });
            users.sum::<usize>()
        };
        let is_free = |&term: &TermId| matches!(terms[term].kind, TermKind::Variable(_)) && uses(term) == 1;
        conditions.is_empty() && operands.iter().take(2).all(is_free)
    }

    fn match_rest(
        &self,
        graph: &mut GraphBuilder,
        mut state: Match,
        mut pending: &[(TermId, Id)],
        found: &mut Vec<Match>,
    ) {
        while let Some((&(term, class), rest)) = pending.split_last() {
            pending = rest;
            let (wanted, class) = (&self.instance.terms[term], graph.find(class));
            let has_type = graph.ty(class) == self.lifted(term) || (state.has_scalars && graph.ty(class) == wanted.ty);
            let value = match &wanted.kind {
                _ if graph.ty(class).element != wanted.ty.element && !has_type => None,
                TermKind::Variable(_) | TermKind::Apply { .. } => has_type.then_some(class),
                TermKind::UniformVariable(_) => graph.uniform(class),
                TermKind::ConstantVariable(_) => graph
                    .constant(class)
                    .and_then(|constant| constant.as_splat())
                    .map(|bits| graph.int(wanted.ty, bits as i64)),
                TermKind::Literal(literal) => graph.constant_class(class).filter(|&constant| {
                    graph.constant(constant).is_some_and(|known| {
                        known == literal || (known.as_splat().is_some() && known.as_splat() == literal.as_splat())
                    })
                }),
            };
            let Some(value) = value else { return };
            state.is_exact &= graph.constant_class(class).is_none_or(|constant| graph.find(constant) == class);
            if matches!(wanted.kind, TermKind::Literal(_)) {
                continue;
            }
            match state.classes[term].replace(value) {
                Some(earlier) if graph.find(earlier) != value => return,
                None if matches!(wanted.kind, TermKind::Apply { .. }) => {
                    let is_exact = state.is_exact;
                    let mut alternatives = graph.alternatives(class);
                    // A splat of `fpext(x)` is also `fpext` of a splat of `x`.
                    if self.lanes > 0
                        && graph.constant(class).is_none()
                        && let Some(scalar) = graph.uniform(class).filter(|&scalar| scalar != class)
                    {
                        state.has_scalars = true;
                        alternatives.extend(graph.alternatives(scalar));
                    }
                    for id in alternatives {
                        state.is_exact = is_exact && graph.find(id) == class;
                        if found.len() < MAX_MATCHES {
                            self.match_node(graph, term, id, &state, pending, found);
                        }
                    }
                    return;
                }
                _ => {}
            }
        }
        found.push(state);
    }

    /// The classes that the variables are bound to, which decide the right side.
    pub fn variables(&self, found: &Match) -> SmallVec<[Id; 6]> {
        let terms = self.instance.terms.iter().zip(&found.classes);
        terms.filter(|(term, _)| !matches!(term.kind, TermKind::Apply { .. })).filter_map(|(_, class)| *class).collect()
    }

    pub fn conditions_hold(&self, graph: &mut GraphBuilder, found: &mut Match) -> bool {
        self.instance.conditions.iter().all(|&condition| {
            let class = self.build(graph, condition, found);
            graph.range(class) == Range::TRUE
        })
    }

    pub fn build_right(&self, graph: &mut GraphBuilder, found: &mut Match) -> Id {
        let (ty, whole) = (graph.ty(self.root), self.lanes.next_multiple_of((graph.model.vector_bits / 32).max(1)));
        let is_numeric = |class: &Id| graph.ty(*class).is_numeric();
        if whole > self.lanes
            && graph.model.vectorizes_loops()
            && self.instance.terms.len() > LONG_RECIPE
            && found.classes.iter().flatten().all(is_numeric)
        {
            for class in found.classes.iter_mut().flatten() {
                if graph.ty(*class).is_vector() {
                    *class = graph.window(graph.ty(*class).with_lanes(whole), *class, 0);
                }
            }
            found.is_exact = false;
            let padded = Site { lanes: whole, ..*self }.build_right(graph, found);
            return graph.window(ty, padded, 0);
        }
        let class = self.build(graph, self.instance.right, found);
        if graph.ty(class).is_vector() { class } else { graph.splat(ty.lanes.max(self.lanes), class) }
    }

    /// Whether the right side reads every variable of the left. If not, the left cannot stand in for it everywhere.
    pub fn keeps_variables(&self) -> bool {
        let mut is_used = vec![false; self.instance.terms.len()];
        is_used[self.instance.right] = true;
        self.instance.terms.iter().enumerate().rev().all(|(index, term)| match &term.kind {
            TermKind::Apply { operands, .. } if is_used[index] => {
                operands.iter().for_each(|&operand| is_used[operand] = true);
                true
            }
            TermKind::Variable(_) => is_used[index],
            other => !matches!(other, TermKind::UniformVariable(_)),
        })
    }

    /// A term that depends only on constants and uniform values is built once, as a scalar.
    pub fn build(&self, graph: &mut GraphBuilder, term: TermId, found: &mut Match) -> Id {
        if let Some(class) = found.classes[term] {
            return class;
        }
        let mut ty = self.instance.terms[term].ty;
        let class = match &self.instance.terms[term].kind {
            TermKind::Literal(constant) => graph.literal(constant.clone()),
            TermKind::Apply { op, flags, modes, operands } => {
                let mut classes: SmallVec<[Id; 4]> =
                    operands.iter().map(|&operand| self.build(graph, operand, found)).collect();
                if classes.iter().any(|&class| graph.ty(class).is_vector() || graph.ty(class).as_compound().is_some()) {
                    ty = self.lifted(term);
                }
                let lanes = if self.instance.is_lanewise {
                    classes.iter().map(|&class| graph.ty(class).lanes).max().unwrap_or(0)
                } else {
                    ty.lanes
                };
                let is_lanewise = self.instance.is_lanewise || (op.is_lanewise() && !op.is(Generic::Bitcast));
                for (index, class) in classes.iter_mut().enumerate() {
                    let may_stay =
                        op.is_scalar_operand(index) && (!op.is(Generic::Select) || !self.instance.is_lanewise);
                    if is_lanewise && !may_stay && graph.ty(*class).lanes == 0 && graph.ty(*class).is_numeric() {
                        *class = graph.splat(lanes, *class);
                    }
                }
                let operation = Operation { op: *op, flags: *flags, modes: *modes };
                graph.apply(operation, ty, &classes, graph.node(self.root).place)
            }
            _ => unreachable!("the left side binds every variable"),
        };
        found.classes[term] = Some(class);
        class
    }
}
