//! Restates the other spellings of a reduction as `accumulator <operation> term`.

use super::fold::{identity, is_associative};
use super::kernel::{Expr, ExprId, Fold, Kernel};
use crate::graph::{Graph, Operation};
use crate::ir::{Flags, Type};
use crate::ops::Op;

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

struct Restater<'r, 'a> {
    graph: &'r mut Graph<'a>,
    kernel: &'r mut Kernel,
}

/// With `gathers`, a step that takes in several terms combines them first.
pub fn restate_reductions(graph: &mut Graph, kernel: &mut Kernel, gathers: bool) {
    let mut restate = |kernel: &mut Kernel, root: ExprId| {
        kernel.rewrite(root, |kernel, _, expr| match &expr {
            Expr::Fold(fold) => Restater { graph, kernel }.fold(fold, gathers).unwrap_or(expr),
            _ => expr,
        })
    };
    let (mut sweeps, mut results) = (std::mem::take(&mut kernel.sweeps), std::mem::take(&mut kernel.results));
    let stored = sweeps.iter_mut().flat_map(|sweep| &mut sweep.stores).map(|store| &mut store.value);
    stored.chain(results.iter_mut().map(|(_, value)| value)).for_each(|value| *value = restate(kernel, *value));
    (kernel.sweeps, kernel.results) = (sweeps, results);
}

fn operation(name: &str, flags: Flags) -> Operation {
    Operation { flags, ..Operation::plain(Op::named(name).expect("the vocabulary has every LLVM operation")) }
}

impl Restater<'_, '_> {
    fn apply(&mut self, operation: Operation, ty: Type, operands: &[ExprId]) -> ExprId {
        self.kernel.add(Expr::Apply(operation, operands.into()), ty)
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
            let subtract = operation(if ty.is_float() { "fsub" } else { "sub" }, combine.flags);
            return Some(Expr::Apply(subtract, [fold.init, total][..].into()));
        }
        let restated = Expr::Fold(Fold { step, ..fold.clone() });
        if !keeps_nan {
            return Some(restated);
        }
        let extreme = self.kernel.add(restated, ty);
        let is_nan = self.apply(operation("fcmp.uno", Flags::empty()), Type::I1, &[fold.init, fold.init]);
        Some(Expr::Apply(operation("select", Flags::empty()), [is_nan, fold.init, extreme].into()))
    }

    fn signed_term(&mut self, Link { term, is_subtracted, .. }: Link) -> ExprId {
        let ty = self.kernel[term].ty;
        match (is_subtracted, ty.is_float()) {
            (false, _) => term,
            (true, true) => self.apply(operation("fneg", Flags::empty()), ty, &[term]),
            (true, false) => {
                let zero = self.kernel.add(Expr::Invariant(self.graph.int(ty, 0)), ty);
                self.apply(operation("sub", Flags::empty()), ty, &[zero, term])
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
        match (outer.op.name(), &operands[..], &runs[..]) {
            ("sub" | "fsub", &[before, term], [true, false]) => {
                let add = operation(if ty.is_float() { "fadd" } else { "add" }, outer.flags);
                Some(Link { is_subtracted: true, ..link(add, before, term) })
            }
            (_, &[before, term], [true, false]) | (_, &[term, before], [false, true]) if outer.op.is_commutative() => {
                Some(link(outer, before, term))
            }
            ("select", &[condition, a, b], [false, true, true]) => self.conditional(outer, condition, [a, b]),
            ("select", &[condition, term, before], [true, false, true]) => {
                self.extreme(outer, condition, term, before, false)
            }
            ("select", &[condition, before, term], [true, true, false]) => {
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
        let (kind, predicate) = compare.op.name().split_once('.').filter(|(_, predicate)| predicate.len() == 3)?;
        let is_swapped = [[term, before], [before, term]].iter().position(|order| sides[..] == *order)? == 1;
        let is_greater = ["lt", "le", "gt", "ge"].iter().position(|name| *name == &predicate[1..])? >= 2;
        let end = if is_greater ^ is_swapped ^ is_negated { "max" } else { "min" };
        let skips_nan = predicate.starts_with('o') != is_negated;
        let operation = match kind {
            "icmp" => operation(&format!("llvm.{}{end}", &predicate[..1]), Flags::empty()),
            "fcmp" if skips_nan && self.graph.freedoms(select).contains(Flags::NSZ) => {
                operation(&format!("llvm.{end}num"), Flags::NSZ)
            }
            _ => return None,
        };
        Some(Link { operation, before, term, keeps_nan: kind == "fcmp", is_subtracted: false })
    }
}
