//! Restates the float arithmetic of a kernel in the `moderate` operations, wherever its [`Bounds`] allow.

use super::arithmetic::Moderate;
use super::bounds::Bounds;
use crate::graph::{GraphBuilder, Id, Operation, Range};
use crate::ir::{Constant, Flags, Type};
use crate::loops::idioms::is_never_fused;
use crate::loops::kernel::{Expr, ExprId, Fold, Kernel};
use crate::ops::{FpMode, Generic, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Each sum, and its name in a loop that rounds nothing else.
pub const SUMS: [[&str; 2]; 2] = [["moderate.fmac", "moderate.fmac.alone"], ["moderate.sum", "moderate.sum.alone"]];

pub struct Rewriter<'r, 'a> {
    pub graph: &'r mut GraphBuilder<'a>,
    pub kernel: Kernel,
    /// The exponent that no input's may exceed, either way.
    reach: i32,
    /// By the expressions of the original.
    rewritten: FxHashMap<ExprId, ExprId>,
    moderates: FxHashMap<ExprId, Moderate>,
    roundings: FxHashMap<ExprId, Moderate>,
    ranges: FxHashMap<ExprId, Range>,
    /// For each `moderate` operation, the inputs on whose test it relies.
    pub relies_on: FxHashMap<ExprId, BTreeSet<ExprId>>,
    /// The inputs whose test must also refuse -0.
    pub never_minus_zero: BTreeSet<ExprId>,
}

impl<'r, 'a> Rewriter<'r, 'a> {
    pub fn new(graph: &'r mut GraphBuilder<'a>, kernel: &Kernel, reach: i32) -> Self {
        let (rewritten, moderates, roundings, ranges, relies_on, never_minus_zero) = Default::default();
        Rewriter {
            graph,
            kernel: kernel.clone(),
            reach,
            rewritten,
            moderates,
            roundings,
            ranges,
            relies_on,
            never_minus_zero,
        }
    }

    pub fn rewrite(&mut self, root: ExprId) -> ExprId {
        for id in self.kernel.listing([root]) {
            if self.rewritten.contains_key(&id) {
                continue;
            }
            let expr = self.kernel[id].expr.clone().map_operands(|operand| self.rewritten[&operand]);
            let ty = self.kernel[id].ty;
            let mut new = self.kernel.add(expr, ty);
            if ty.is_int() && ty.bits() <= 64 {
                self.ranges.insert(id, self.range_of(id));
            } else if [Type::BF16, Type::F32].contains(&ty)
                && let Some(moderate) = self.analyse(id, new)
            {
                new = moderate.exact;
                self.moderates.insert(id, moderate);
            }
            self.rewritten.insert(id, new);
        }
        self.rewritten[&root]
    }

    fn range_of(&self, id: ExprId) -> Range {
        let ty = self.kernel[id].ty;
        let range = match &self.kernel[id].expr {
            Expr::Invariant(class) => Some(self.graph.range(*class)),
            Expr::Apply(operation, operands) => {
                let ranges: Option<Vec<Range>> =
                    operands.iter().map(|operand| self.ranges.get(operand).copied()).collect();
                let bits = self.kernel[operands[0]].ty.bits();
                operation.op.generic().zip(ranges).and_then(|(op, ranges)| Range::of(op, &ranges, bits))
            }
            _ => None,
        };
        range.filter(|range| range.fits(ty.bits())).unwrap_or(Range::full(ty))
    }

    /// `plain` is the same operation on the rewritten operands.
    fn analyse(&mut self, id: ExprId, plain: ExprId) -> Option<Moderate> {
        let ty = self.kernel[id].ty;
        match self.kernel[id].expr.clone() {
            Expr::Invariant(class) => self.invariant(id, class),
            Expr::Load { .. } => Some(self.input(id)),
            Expr::Apply(operation, operands) => self.apply(operation, &operands, plain),
            Expr::Fold(fold) => self.running_sum(&fold, ty),
            _ => None,
        }
    }

    fn input(&mut self, id: ExprId) -> Moderate {
        let input = self.opaque(id, Bounds::tested(self.kernel[id].ty, self.reach), [id].into());
        Moderate { zero_sign: input.zero_sign.filter(|_| !self.never_minus_zero.contains(&id)), ..input }
    }

    fn invariant(&mut self, id: ExprId, class: Id) -> Option<Moderate> {
        let ty = self.kernel[id].ty;
        if let Some(constant) = self.graph.constant(class) {
            let bits = (constant.as_splat()? as u32) << (32 - ty.bits());
            let mut moderate = self.opaque(id, Bounds::of_constant(f32::from_bits(bits))?, BTreeSet::new());
            if moderate.narrow.is_some() {
                let narrow = self.constant(Type::BF16, (bits >> 16).into());
                (moderate.narrow, moderate.factors) = (Some(narrow), Some(self.times_one(narrow)));
            }
            moderate.sign = moderate.sign.filter(|_| bits >> 31 == 1);
            moderate.zero_sign = moderate.sign.filter(|_| bits << 1 == 0);
            return Some(moderate);
        }
        let definition = self.graph.definition(class);
        if definition.is(Generic::FPExt) && self.graph.ty(definition.children[0]) == Type::BF16 {
            let narrow = self.kernel.add(Expr::Invariant(definition.children[0]), Type::BF16);
            return Some(Moderate { exact: id, ..self.input(narrow) });
        }
        Some(self.input(id))
    }

    fn apply(&mut self, operation: Operation, operands: &[ExprId], plain: ExprId) -> Option<Moderate> {
        use Generic::*;
        let ty = self.kernel[plain].ty;
        let known: Vec<Option<Moderate>> =
            operands.iter().map(|operand| self.moderates.get(operand).cloned()).collect();
        let operand = |position: usize| known[position].clone();
        let ignores_zeros = self.graph.freedoms(operation).contains(Flags::NSZ);
        match operation.op.generic()? {
            convert @ (SIToFP | UIToFP) if self.kernel[operands[0]].ty.bits() <= 32 => {
                let mut range = self.ranges[&operands[0]];
                if convert == UIToFP && range.min < 0 {
                    range = Range { min: 0, max: (1 << self.kernel[operands[0]].ty.bits()) - 1 };
                }
                let moderate = self.opaque(plain, Bounds::of_integer(range, ty), BTreeSet::new());
                let mut integer = self.rewritten[&operands[0]];
                // The sign is cheapest to take in short lanes.
                if self.kernel[integer].ty.bits() > Type::I16.bits() && range.fits(Type::I16.bits()) {
                    integer = self.op(Trunc, Type::I16, &[integer]);
                }
                let sign = (range.min < 0).then(|| self.is_negative(integer));
                Some(Moderate { sign, zero_sign: None, ..moderate })
            }
            FPExt => Some(Moderate { exact: plain, ..operand(0)? }),
            FPTrunc => self.rounded(operands[0]),
            FNeg => Some(Moderate { exact: plain, ..self.negated(operand(0)?) }),
            FAbs => {
                let Moderate { bounds, inputs, .. } = operand(0)?;
                Some(Moderate { sign: None, zero_sign: None, ..self.opaque(plain, bounds, inputs) })
            }
            Select | MaxNum | MinNum | Maximum | Minimum => {
                let (a, b) = (operand(operands.len() - 2)?, operand(operands.len() - 1)?);
                Some(self.opaque(plain, a.bounds.either(b.bounds), &a.inputs | &b.inputs))
            }
            FMul => self.product(operand(0)?, operand(1)?, ty, ignores_zeros),
            FAdd => self.sum(operand(0)?, operand(1)?, ty, ignores_zeros),
            FSub => {
                let term = self.negated(operand(1)?);
                self.sum(operand(0)?, term, ty, ignores_zeros)
            }
            FMulAdd if is_never_fused(self.graph, operation, ty) => {
                let term = self.product(operand(0)?, operand(1)?, ty, false)?;
                self.sum(operand(2)?, term, ty, ignores_zeros)
            }
            _ => None,
        }
    }

    /// The terms that a fold adds to its accumulator at each step, in order.
    fn terms_of(&mut self, fold: &Fold) -> Option<Vec<Moderate>> {
        let (mut terms, mut running) = (Vec::new(), fold.step);
        while self.kernel[running].expr != Expr::Accumulator(fold.level) {
            let Expr::Apply(operation, operands) = self.kernel[running].expr.clone() else { return None };
            let &[a, b] = &operands[..] else { return None };
            // A value that reads an accumulator is never moderate by itself.
            let (before, term) = match (operation.op.generic()?, self.moderates.get(&a), self.moderates.get(&b)) {
                (Generic::FAdd, None, Some(term)) => (a, term.clone()),
                (Generic::FAdd, Some(term), None) => (b, term.clone()),
                (Generic::FSub, None, Some(term)) => (a, self.negated(term.clone())),
                _ => return None,
            };
            terms.insert(0, term);
            running = before;
        }
        Some(terms)
    }

    fn running_sum(&mut self, fold: &Fold, ty: Type) -> Option<Moderate> {
        let (start, terms) = (self.moderates.get(&fold.init)?.clone(), self.terms_of(fold)?);
        let bounds = terms.iter().try_fold(start.bounds, |bounds, term| bounds.running_sum(term.bounds, ty))?;
        let inputs = terms.iter().fold(start.inputs.clone(), |inputs, term| &inputs | &term.inputs);

        // A sum that starts at no -0 never is one, which spares every step a repair.
        let is_input = start.inputs.contains(&fold.init);
        let may_be_minus_zero = start.zero_sign.is_some() && !is_input && self.graph.fp == FpMode::Exact;
        self.never_minus_zero.extend(is_input.then_some(fold.init));
        let running = |this: &mut Self, value: ExprId| {
            let opaque = this.opaque(value, bounds, inputs.clone());
            Moderate { zero_sign: opaque.zero_sign.filter(|_| may_be_minus_zero), ..opaque }
        };
        let mut step = self.kernel.add(Expr::Accumulator(fold.level), ty);
        for term in terms {
            let so_far = running(self, step);
            step = self.sum(so_far, term, ty, false)?.exact;
            if self.rounds_only_sums([step]) {
                step = self.as_alone(step);
            }
        }
        let total = self.kernel.add(Expr::Fold(Fold { init: start.exact, step, ..fold.clone() }), ty);
        Some(running(self, total))
    }

    /// The stored values of a loop, with its sums marked as `alone` if it rounds nothing else.
    pub fn with_sums_alone(&mut self, roots: Vec<ExprId>) -> Vec<ExprId> {
        if !self.rounds_only_sums(roots.iter().copied()) {
            return roots;
        }
        let mut marked: FxHashMap<ExprId, ExprId> = FxHashMap::default();
        for id in self.kernel.listing(roots.iter().copied()) {
            let expr = self.kernel[id].expr.clone().map_operands(|operand| marked[&operand]);
            let copy = self.kernel.add(expr, self.kernel[id].ty);
            if let Some(inputs) = self.relies_on.get(&id).cloned() {
                self.relies_on.entry(copy).or_default().extend(inputs);
            }
            marked.insert(id, self.as_alone(copy));
        }
        roots.iter().map(|root| marked[root]).collect()
    }

    fn rounds_only_sums(&self, roots: impl IntoIterator<Item = ExprId>) -> bool {
        use Generic::*;
        self.kernel.listing(roots).into_iter().all(|id| match &self.kernel[id].expr {
            Expr::Apply(Operation { op, .. }, _) if self.kernel[id].ty.is_float() => {
                matches!(op.generic(), Some(FNeg | FAbs | FPExt | Select | Bitcast))
                    || *op == Op::known("moderate.fmul")
                    || SUMS.as_flattened().contains(&op.name())
            }
            _ => true,
        })
    }

    fn as_alone(&mut self, id: ExprId) -> ExprId {
        let Expr::Apply(operation, operands) = self.kernel[id].expr.clone() else { return id };
        let Some([_, alone]) = SUMS.iter().find(|[name, _]| *name == operation.op.name()) else { return id };
        let inputs = self.relies_on[&id].clone();
        self.moderate_op(alone, Type::F32, &operands, &inputs)
    }

    /// An expression of the original, rounded to bf16. Rounding keeps signs and order, so it moves into the arms of a
    /// choice, where it shortens their recipes.
    fn rounded(&mut self, id: ExprId) -> Option<Moderate> {
        use Generic::*;
        if let Some(known) = self.roundings.get(&id) {
            return Some(known.clone());
        }
        let value = self.moderates.get(&id)?.clone();
        let rounded = match self.kernel[id].expr.clone() {
            Expr::Apply(choice, operands)
                if matches!(choice.op.generic(), Some(Select | MaxNum | MinNum | Maximum | Minimum)) =>
            {
                let (conditions, &[a, b]) = operands.split_last_chunk()?;
                let condition = conditions.first().map(|&condition| self.on_rounded(condition));
                let operands = condition.into_iter().chain([self.rounded(a)?.exact, self.rounded(b)?.exact]).collect();
                let chosen = self.kernel.add(Expr::Apply(Operation::plain(choice.op), operands), Type::BF16);
                self.opaque(chosen, value.bounds.rounded(Type::BF16), value.inputs)
            }
            _ => self.narrowed(value),
        };
        self.roundings.insert(id, rounded.clone());
        Some(rounded)
    }

    /// A moderate `float` compares with zero as it does once it is rounded.
    fn on_rounded(&mut self, condition: ExprId) -> ExprId {
        let is_zero = |id: ExprId| matches!(self.kernel[id].expr, Expr::Invariant(class) if self.graph.constant(class).and_then(Constant::as_splat) == Some(0));
        if let Expr::Apply(comparison, operands) = self.kernel[condition].expr.clone()
            && matches!(comparison.op.generic(), Some(Generic::FCmp(_)))
            && self.kernel[operands[0]].ty == Type::F32
            && is_zero(operands[1])
            && self.moderates.get(&operands[0]).is_some_and(|value| self.relies_on.contains_key(&value.wide))
            && let Some(rounded) = self.rounded(operands[0])
        {
            let zero = self.constant(Type::BF16, 0);
            return self.op(comparison.op, Type::I1, &[rounded.exact, zero]);
        }
        self.rewritten[&condition]
    }
}
