//! Brings the other spellings of a reduction to the form `accumulator <operation> term`.

use super::fold::{identity, is_associative};
use super::kernel::{Expr, ExprId, Fold, Kernel};
use crate::graph::{Graph, GraphBuilder, Operation};
use crate::ir::{Flags, Type};
use crate::ops::{FCmp, FpMode, Generic, ICmp};

/// Longer than any unrolled step.
const MAX_LINKS: usize = 256;

/// One link of a fold's step: the running value before it, and the term that it takes in.
#[derive(Clone, Copy)]
struct Link {
    operation: Operation,
    before: ExprId,
    term: ExprId,
    /// Whether it is a float comparison and a choice, which unlike `maxnum` never lets go of a NaN that it starts with.
    keeps_nan: bool,
    is_subtracted: bool,
}

struct Canonicalizer<'r, 'a> {
    graph: &'r mut GraphBuilder<'a>,
    kernel: &'r mut Kernel,
}

/// With `gathers`, a step that takes in several terms combines them first.
pub fn canonicalize_reductions(graph: &mut GraphBuilder, kernel: &mut Kernel, gathers: bool) {
    kernel.rewrite_roots(|kernel, expr| match &expr {
        Expr::Fold(fold) => Canonicalizer { graph, kernel }.fold(fold, gathers).unwrap_or(expr),
        Expr::Apply(fused, operands) if is_never_fused(graph, *fused, kernel[operands[0]].ty) => {
            Canonicalizer { graph, kernel }.with_product_as_term(operands).unwrap_or(expr)
        }
        _ => expr,
    });
}

/// Whether it is an `fmuladd` that every rule computes as a product and a sum. Taking it apart then changes no path's
/// bits.
pub fn is_never_fused(graph: &Graph, operation: Operation, ty: Type) -> bool {
    operation.op.is(Generic::FMulAdd)
        && !graph.freedoms(operation).contains(Flags::REASSOC)
        && (ty == Type::F32 || graph.fp == FpMode::Exact)
}

fn operation(generic: impl Into<Generic>, flags: Flags) -> Operation {
    Operation { flags, ..Operation::plain(generic.into()) }
}

impl Canonicalizer<'_, '_> {
    fn apply(&mut self, operation: Operation, ty: Type, operands: &[ExprId]) -> ExprId {
        self.kernel.add(Expr::Apply(operation, operands.into()), ty)
    }

    /// `a * b + running` as a sum, whose terms can then be computed ahead of it.
    fn with_product_as_term(&mut self, operands: &[ExprId]) -> Option<Expr> {
        let &[a, b, running] = operands else { return None };
        if [a, b, running].map(|operand| self.kernel[operand].accumulators != 0) != [false, false, true] {
            return None;
        }
        let product = self.apply(Operation::plain(Generic::FMul), self.kernel[a].ty, &[a, b]);
        Some(Expr::Apply(Operation::plain(Generic::FAdd), [running, product][..].into()))
    }

    fn fold(&mut self, fold: &Fold, gathers: bool) -> Option<Expr> {
        let (ty, mut links, mut running) = (self.kernel[fold.step].ty, Vec::new(), fold.step);
        while self.kernel[running].expr != Expr::Accumulator(fold.level) {
            let link = self.link(running).filter(|link| is_associative(self.graph, link.operation))?;
            links.push(link);
            running = Some(link.before).filter(|_| links.len() < MAX_LINKS)?;
        }
        let Link { operation: combine, keeps_nan, .. } = *links.first()?;
        if links.iter().any(|link| (link.operation, link.keeps_nan) != (combine, keeps_nan)) {
            return None;
        }
        let subtracts = links.iter().all(|link| link.is_subtracted);
        let term = |&link: &Link| if subtracts { link.term } else { self.signed_term(link) };
        let mut terms: Vec<ExprId> = links.iter().rev().map(term).collect();
        if gathers {
            terms = terms.into_iter().reduce(|a, b| self.apply(combine, ty, &[a, b])).into_iter().collect();
        }
        let step = terms.into_iter().fold(running, |running, term| self.apply(combine, ty, &[running, term]));
        if subtracts {
            let init = self.kernel.add(Expr::Invariant(identity(self.graph, combine, ty)?), ty);
            let total = self.kernel.add(Expr::Fold(Fold { step, init, ..fold.clone() }), ty);
            let subtract = operation(if ty.is_float() { Generic::FSub } else { Generic::Sub }, combine.flags);
            return Some(Expr::Apply(subtract, [fold.init, total][..].into()));
        }
        let canonical = Expr::Fold(Fold { step, ..fold.clone() });
        if !keeps_nan {
            return Some(canonical);
        }
        let extreme = self.kernel.add(canonical, ty);
        let is_nan = self.apply(operation(FCmp::Uno, Flags::empty()), Type::I1, &[fold.init, fold.init]);
        Some(Expr::Apply(operation(Generic::Select, Flags::empty()), [is_nan, fold.init, extreme].into()))
    }

    fn signed_term(&mut self, Link { term, is_subtracted, .. }: Link) -> ExprId {
        let ty = self.kernel[term].ty;
        match (is_subtracted, ty.is_float()) {
            (false, _) => term,
            (true, true) => self.apply(operation(Generic::FNeg, Flags::empty()), ty, &[term]),
            (true, false) => {
                let zero = self.kernel.add(Expr::Invariant(self.graph.int(ty, 0)), ty);
                self.apply(operation(Generic::Sub, Flags::empty()), ty, &[zero, term])
            }
        }
    }

    fn link(&mut self, id: ExprId) -> Option<Link> {
        let (Expr::Apply(outer, operands), ty) = (self.kernel[id].expr.clone(), self.kernel[id].ty) else {
            return None;
        };
        let runs: Vec<bool> = operands.iter().map(|&operand| self.kernel[operand].accumulators != 0).collect();
        let link = |operation: Operation, before: ExprId, term: ExprId| Link {
            operation,
            before,
            term,
            keeps_nan: false,
            is_subtracted: false,
        };
        match (outer.op.generic(), &operands[..], &runs[..]) {
            (Some(Generic::Sub | Generic::FSub), &[before, term], [true, false]) => {
                let add = operation(if ty.is_float() { Generic::FAdd } else { Generic::Add }, outer.flags);
                Some(Link { is_subtracted: true, ..link(add, before, term) })
            }
            (_, &[before, term], [true, false]) | (_, &[term, before], [false, true]) if outer.op.is_commutative() => {
                Some(link(outer, before, term))
            }
            (Some(Generic::Select), &[condition, a, b], [false, true, true]) => {
                self.conditional(outer, condition, [a, b])
            }
            (Some(Generic::Select), &[condition, term, before], [true, false, true]) => {
                self.extreme(outer, condition, term, before, false)
            }
            (Some(Generic::Select), &[condition, before, term], [true, true, false]) => {
                self.extreme(outer, condition, term, before, true)
            }
            _ => None,
        }
    }

    /// `condition ? running + term : running` takes in the term or the operation's identity.
    fn conditional(&mut self, select: Operation, condition: ExprId, arms: [ExprId; 2]) -> Option<Link> {
        let (ty, updated) = (self.kernel[arms[0]].ty, usize::from(arms[1] > arms[0]));
        let link = self.link(arms[updated]).filter(|link| link.before == arms[1 - updated] && !link.keeps_nan)?;
        let mut terms = [self.kernel.add(Expr::Invariant(identity(self.graph, link.operation, ty)?), ty); 2];
        terms[updated] = link.term;
        Some(Link { term: self.apply(select, ty, &[condition, terms[0], terms[1]]), ..link })
    }

    /// `term > running ? term : running`. Lanes would find another of two zeros first, so a zero's sign must be free.
    fn extreme(
        &mut self,
        select: Operation,
        test: ExprId,
        term: ExprId,
        before: ExprId,
        is_negated: bool,
    ) -> Option<Link> {
        let Expr::Apply(compare, sides) = &self.kernel[test].expr else { return None };
        let mut comparison = compare.op.generic()?;
        if sides[..] == [before, term] {
            comparison = comparison.swapped()?;
        } else if sides[..] != [term, before] {
            return None;
        }
        // From here on, the term is taken if `term <comparison> before`.
        let extreme = match comparison {
            Generic::ICmp(predicate) => match if is_negated { predicate.negated() } else { predicate } {
                ICmp::Sgt | ICmp::Sge => Generic::SMax,
                ICmp::Slt | ICmp::Sle => Generic::SMin,
                ICmp::Ugt | ICmp::Uge => Generic::UMax,
                ICmp::Ult | ICmp::Ule => Generic::UMin,
                ICmp::Eq | ICmp::Ne => return None,
            },
            Generic::FCmp(predicate) if self.graph.freedoms(select).contains(Flags::NSZ) => {
                match if is_negated { predicate.negated() } else { predicate } {
                    FCmp::Ogt | FCmp::Oge => Generic::MaxNum,
                    FCmp::Olt | FCmp::Ole => Generic::MinNum,
                    _ => return None,
                }
            }
            _ => return None,
        };
        let keeps_nan = matches!(comparison, Generic::FCmp(_));
        let operation = operation(extreme, if keeps_nan { Flags::NSZ } else { Flags::empty() });
        Some(Link { operation, before, term, keeps_nan, is_subtracted: false })
    }
}
