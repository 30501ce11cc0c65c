//! The nearest miss: a matcher that goes on past a difference, counts what agrees, and says what differed first.

use super::{Fate, Location, spelling};
use crate::graph::{GraphBuilder, Id};
use crate::ir::Type;
use crate::rules::language::{Instance, TermId, TermKind, qualifiers};

/// Bounds the comparisons at one root, which multiply with the alternatives of each operand.
const MAX_COMPARISONS: u32 = 400;
/// An operation that agrees counts for more than a variable, which nearly anything fits.
const WEIGHT_OF_OPERATION: u32 = 4;

#[derive(Clone)]
struct Fit {
    agreed: u32,
    difference: Option<String>,
    bound: Vec<(TermId, Id)>,
}

struct Comparer<'c, 'a> {
    graph: &'c mut GraphBuilder<'a>,
    instance: &'c Instance,
    comparisons: u32,
}

/// How near an instance comes to matching a node that has its root's operation.
pub(super) fn nearest_miss(graph: &mut GraphBuilder, instance: &Instance, root: Id) -> Fate {
    let at = Location::of(graph, root);
    let start = Fit { agreed: 0, difference: None, bound: Vec::new() };
    let fit = Comparer { graph, instance, comparisons: 0 }.node(instance.left, root, start);
    let reason = fit.difference.unwrap_or_else(|| "no one choice of the operands' alternatives fits".to_owned());
    Fate::NoMatch { at, reason, agreed: fit.agreed }
}

impl Fit {
    fn expect(&mut self, holds: bool, difference: impl FnOnce() -> String) {
        self.agreed += u32::from(holds);
        if !holds && self.difference.is_none() {
            self.difference = Some(difference());
        }
    }

    fn better(self, other: Fit) -> Fit {
        if (other.agreed, other.difference.is_none()) > (self.agreed, self.difference.is_none()) { other } else { self }
    }
}

impl Comparer<'_, '_> {
    fn class(&mut self, term: TermId, class: Id, mut fit: Fit) -> Fit {
        let (class, kind) = (self.graph.find(class), &self.instance.terms[term].kind);
        if let Some(&(_, earlier)) = fit.bound.iter().find(|&&(bound, _)| bound == term) {
            fit.expect(earlier == class, || {
                format!("`{}` would be both `{}` and `{}`", self.wanted(term), self.found(earlier), self.found(class))
            });
            return fit;
        }
        fit.bound.extend((!matches!(kind, TermKind::Literal(_))).then_some((term, class)));
        let splat = self.graph.constant(class).and_then(|constant| constant.as_splat());
        let (holds, needed) = match kind {
            TermKind::Apply { .. } => {
                let fits = self.graph.alternatives(class).into_iter().map(|id| self.node(term, id, fit.clone()));
                return fits.reduce(Fit::better).unwrap_or(fit);
            }
            TermKind::Variable(_) => (true, ""),
            TermKind::UniformVariable(_) => (self.graph.uniform(class).is_some(), "the same in every lane, for "),
            TermKind::ConstantVariable(_) => (splat.is_some(), "a constant with one value in every lane, for "),
            TermKind::Literal(literal) => {
                (self.graph.constant(class) == Some(literal) || (splat.is_some() && splat == literal.as_splat()), "")
            }
        };
        // A constant with another value is nearer than no constant at all.
        fit.agreed += u32::from(matches!(kind, TermKind::Literal(_)) && splat.is_some());
        fit.expect(holds, || format!("`{}` is not {needed}`{}`", self.found(class), self.wanted(term)));
        self.expect_type(term, class, &mut fit);
        fit
    }

    fn node(&mut self, term: TermId, id: Id, mut fit: Fit) -> Fit {
        let TermKind::Apply { op, flags, modes, operands } = &self.instance.terms[term].kind else { return fit };
        let node = self.graph.node(id).clone();
        let found = node.operation().map(|operation| operation.op);
        let orders = [found == Some(*op), found.is_some() && found == op.swapped()];
        let Some(operation) = node.operation().filter(|_| orders != [false; 2]) else {
            fit.expect(false, || {
                format!("`{}` is not `{}`", spelling::expression(self.graph, id, 1), self.wanted(term))
            });
            return fit;
        };
        fit.agreed += WEIGHT_OF_OPERATION;
        self.expect_type(term, id, &mut fit);
        let missing = *flags - self.graph.freedoms(operation);
        fit.expect(missing.is_empty(), || format!("`{op}` lacks {}", qualifiers(missing, Default::default())));
        fit.expect(operation.modes == *modes, || {
            let wanted = qualifiers(Default::default(), *modes);
            format!("`{}` does not have the modes of `{op}{wanted}`", spelling::label(self.graph, id))
        });
        self.comparisons += 1;
        if self.comparisons > MAX_COMPARISONS {
            return fit;
        }
        let orders = (0..2).filter(|&order| orders[order]).map(|order| {
            let mut children = node.children.clone();
            if order == 1 && children.len() > 1 {
                children.swap(0, 1);
            }
            operands.iter().zip(children).fold(fit.clone(), |fit, (&operand, child)| self.class(operand, child, fit))
        });
        orders.reduce(Fit::better).unwrap_or(fit)
    }

    fn expect_type(&self, term: TermId, class: Id, fit: &mut Fit) {
        let (wanted, found) = (&self.instance.terms[term], self.graph.ty(class));
        let has_any_lanes =
            self.instance.is_lanewise || !matches!(wanted.kind, TermKind::Variable(_) | TermKind::Apply { .. });
        let shape = |ty: Type| if has_any_lanes { ty.lane_type() } else { ty };
        let is_struct = found.as_compound().is_some();
        fit.expect(is_struct || shape(found) == shape(wanted.ty), || {
            let (found, wanted) = (spelling::ty(found), spelling::ty(wanted.ty));
            format!("`{}` has the type {found}, and the rule is for {wanted}", self.found(class))
        });
    }

    fn wanted(&self, term: TermId) -> String {
        spelling::term(self.instance, term, 2)
    }

    fn found(&self, class: Id) -> String {
        let name = spelling::input_value(self.graph, class).and_then(|inst| spelling::value_name(self.graph, inst));
        name.map_or_else(|| spelling::expression(self.graph, class, 1), str::to_owned)
    }
}
