//! Restates the float arithmetic of a kernel in the `moderate` operations, wherever its [`Bounds`] allow.
//!
//! Those operations give +0 for any zero, and ignore the sign of a zero operand. So between them no sign is repaired.
//! Where a value leaves them, its sign bit is set again from the signs of the inputs: that of a product is theirs
//! combined, and a sum is
//! -0 only if both terms are.

use super::bounds::{BF16_DIGITS, Bounds};
use crate::graph::{GraphBuilder, Id, Operation, Range};
use crate::ir::{Flags, Type};
use crate::loops::idioms::is_never_fused;
use crate::loops::kernel::{Expr, ExprId, Fold, Kernel};
use crate::ops::{FpMode, Generic, ICmp, Op};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The bits of 1.0 as a bf16.
const ONE: i64 = 0x3f80;

/// A value that is moderate if some inputs are.
#[derive(Clone)]
struct Moderate {
    bounds: Bounds,
    inputs: BTreeSet<ExprId>,
    /// The value itself.
    exact: ExprId,
    /// The same but for the sign of a zero: as a `float`, as a bf16 if it is one, and as a product of two bf16 if it is
    /// that.
    wide: ExprId,
    narrow: Option<ExprId>,
    factors: Option<[ExprId; 2]>,
    /// Whether its sign bit is set. `None` if it never is.
    sign: Option<ExprId>,
    /// True if it is -0, and only if its sign bit is set. `None` if it is never -0.
    zero_sign: Option<ExprId>,
}

pub struct Rewriter<'r, 'a> {
    graph: &'r mut GraphBuilder<'a>,
    pub kernel: Kernel,
    /// The exponent that no input's may exceed, either way.
    reach: i32,
    /// By the expressions of the original.
    rewritten: FxHashMap<ExprId, ExprId>,
    moderates: FxHashMap<ExprId, Moderate>,
    ranges: FxHashMap<ExprId, Range>,
    /// For each `moderate` operation, the inputs on whose test it relies.
    pub relies_on: FxHashMap<ExprId, BTreeSet<ExprId>>,
    /// The inputs whose test must also refuse -0.
    pub never_minus_zero: BTreeSet<ExprId>,
}

impl<'r, 'a> Rewriter<'r, 'a> {
    pub fn new(graph: &'r mut GraphBuilder<'a>, kernel: &Kernel, reach: i32) -> Self {
        let (rewritten, moderates, ranges, relies_on, never_minus_zero) = Default::default();
        Rewriter { graph, kernel: kernel.clone(), reach, rewritten, moderates, ranges, relies_on, never_minus_zero }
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
        self.opaque(id, Bounds::tested(self.kernel[id].ty, self.reach), [id].into())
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
                Some(Moderate { sign: moderate.sign.filter(|_| range.min < 0), zero_sign: None, ..moderate })
            }
            FPExt => Some(Moderate { exact: plain, ..operand(0)? }),
            FPTrunc => Some(self.narrowed(operand(0)?, plain)),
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
            step = self.as_accumulation(step);
        }
        let total = self.kernel.add(Expr::Fold(Fold { init: start.exact, step, ..fold.clone() }), ty);
        Some(running(self, total))
    }

    /// Marks a step that is one `moderate.fmac`, of factors that take no rounding.
    fn as_accumulation(&mut self, step: ExprId) -> ExprId {
        let Expr::Apply(operation, operands) = self.kernel[step].expr.clone() else { return step };
        let is_rounded = |id: ExprId| {
            let is_computed =
                matches!(&self.kernel[id].expr, Expr::Apply(operation, _) if !operation.op.is(Generic::FNeg));
            is_computed && self.kernel[id].ty == Type::BF16
        };
        if operation.op != Op::known("moderate.fmac") || self.kernel.listing([step]).into_iter().any(is_rounded) {
            return step;
        }
        let inputs = self.relies_on[&step].clone();
        self.moderate_op("moderate.accumulate", Type::F32, &operands, &inputs)
    }

    fn product(&mut self, a: Moderate, b: Moderate, ty: Type, ignores_zeros: bool) -> Option<Moderate> {
        let (bounds, inputs) = (a.bounds.product(b.bounds)?, &a.inputs | &b.inputs);
        let (name, operands) = match (&a, &b) {
            (Moderate { narrow: Some(a), .. }, Moderate { narrow: Some(b), .. }) => ("moderate.fmul", vec![*a, *b]),
            (Moderate { narrow: Some(narrow), .. }, other) | (other, Moderate { narrow: Some(narrow), .. }) => {
                ("moderate.scale", vec![*narrow, other.wide])
            }
            (Moderate { factors: Some([a, b]), .. }, other) | (other, Moderate { factors: Some([a, b]), .. }) => {
                ("moderate.scale2", vec![*a, *b, other.wide])
            }
            _ => {
                let plain = self.op(Generic::FMul, ty, &[a.exact, b.exact]);
                return Some(self.opaque(plain, bounds, inputs));
            }
        };
        let wide = self.moderate_op(name, Type::F32, &operands, &inputs);
        let sign = match (a.sign, b.sign) {
            (Some(a), Some(b)) => (a != b).then(|| self.op(Generic::Xor, Type::I1, &[a, b])),
            (a, b) => a.or(b),
        };
        let mut product = self.signed(wide, sign.filter(|_| !ignores_zeros), bounds, inputs);
        if !ignores_zeros {
            product.sign = sign;
        }
        product.factors = a.narrow.zip(b.narrow).map(<[ExprId; 2]>::from).or(product.factors);
        Some(self.in_type(product, ty))
    }

    fn sum(&mut self, a: Moderate, b: Moderate, ty: Type, ignores_zeros: bool) -> Option<Moderate> {
        let (bounds, inputs) = (a.bounds.sum(b.bounds)?, &a.inputs | &b.inputs);
        let zero_signs = a.zero_sign.zip(b.zero_sign).filter(|_| !ignores_zeros);
        let zero_sign = zero_signs.map(|(a, b)| self.op(Generic::And, Type::I1, &[a, b]));
        let (factors, other) = match (a.factors, b.factors) {
            (Some(first), Some(second)) => (second, self.moderate_op("moderate.fmul", Type::F32, &first, &inputs)),
            (None, Some(factors)) => (factors, a.wide),
            (Some(factors), None) => (factors, b.wide),
            (None, None) => {
                let plain = self.op(Generic::FAdd, ty, &[a.exact, b.exact]);
                return Some(self.opaque(plain, bounds, inputs));
            }
        };
        let wide = self.moderate_op("moderate.fmac", Type::F32, &[factors[0], factors[1], other], &inputs);
        let sum = self.signed(wide, zero_sign, bounds, inputs);
        Some(self.in_type(sum, ty))
    }

    /// A sum or product of two bf16 is the same whether or not it is first rounded to `float`.
    fn in_type(&mut self, value: Moderate, ty: Type) -> Moderate {
        if ty == Type::F32 {
            return value;
        }
        let plain = self.op(Generic::FPTrunc, ty, &[value.exact]);
        self.narrowed(value, plain)
    }

    fn narrowed(&mut self, value: Moderate, plain: ExprId) -> Moderate {
        let bounds = value.bounds.rounded(Type::BF16);
        if !self.relies_on.contains_key(&value.wide) {
            return self.opaque(plain, bounds, value.inputs);
        }
        let narrow = self.moderate_op("moderate.narrow", Type::BF16, &[value.wide], &value.inputs);
        let narrowed = self.signed(narrow, value.zero_sign, bounds, value.inputs);
        Moderate { sign: value.sign.and(narrowed.sign), ..narrowed }
    }

    fn negated(&mut self, value: Moderate) -> Moderate {
        let truth = self.constant(Type::I1, -1);
        let sign = Some(value.sign.map_or(truth, |sign| self.op(Generic::Xor, Type::I1, &[sign, truth])));
        let mut negated = |id: ExprId| self.op(Generic::FNeg, self.kernel[id].ty, &[id]);
        Moderate {
            exact: negated(value.exact),
            wide: negated(value.wide),
            narrow: value.narrow.map(&mut negated),
            factors: value.factors.map(|[a, b]| [a, negated(b)]),
            sign,
            zero_sign: sign,
            ..value
        }
    }

    /// The result of a `moderate` operation, which is +0 where `zero_sign` may ask for -0.
    fn signed(
        &mut self,
        value: ExprId,
        zero_sign: Option<ExprId>,
        bounds: Bounds,
        inputs: BTreeSet<ExprId>,
    ) -> Moderate {
        let moderate = Moderate { zero_sign, ..self.opaque(value, bounds, inputs) };
        let Some(zero_sign) = zero_sign else { return moderate };
        let ty = self.kernel[value].ty;
        let (bits, integer) = (self.bits(value), Type::int(ty.bits()));
        let sign_bit = self.constant(integer, 1 << (ty.bits() - 1));
        let negative = self.op(Generic::Or, integer, &[bits, sign_bit]);
        let chosen = self.op(Generic::Select, integer, &[zero_sign, negative, bits]);
        let exact = self.op(Generic::Bitcast, ty, &[chosen]);
        Moderate { exact, sign: Some(self.sign_of(exact)), ..moderate }
    }

    /// A value of which only the bounds are known.
    fn opaque(&mut self, exact: ExprId, bounds: Bounds, inputs: BTreeSet<ExprId>) -> Moderate {
        let (wide, narrow) = if self.kernel[exact].ty == Type::BF16 {
            (self.op(Generic::FPExt, Type::F32, &[exact]), Some(exact))
        } else {
            let is_bf16 = bounds.digits <= BF16_DIGITS;
            (exact, is_bf16.then(|| self.moderate_op("moderate.narrow", Type::BF16, &[exact], &inputs)))
        };
        let (factors, sign) = (narrow.map(|narrow| self.times_one(narrow)), Some(self.sign_of(exact)));
        Moderate { bounds, inputs, exact, wide, narrow, factors, sign, zero_sign: sign }
    }

    fn times_one(&mut self, narrow: ExprId) -> [ExprId; 2] {
        [narrow, self.constant(Type::BF16, ONE)]
    }

    fn sign_of(&mut self, value: ExprId) -> ExprId {
        let bits = self.bits(value);
        let zero = self.constant(self.kernel[bits].ty, 0);
        self.op(Generic::ICmp(ICmp::Slt), Type::I1, &[bits, zero])
    }

    fn bits(&mut self, value: ExprId) -> ExprId {
        self.op(Generic::Bitcast, Type::int(self.kernel[value].ty.bits()), &[value])
    }

    fn constant(&mut self, ty: Type, bits: i64) -> ExprId {
        self.kernel.add(Expr::Invariant(self.graph.int(ty, bits)), ty)
    }

    fn op(&mut self, op: impl Into<Op>, ty: Type, operands: &[ExprId]) -> ExprId {
        self.kernel.add(Expr::Apply(Operation::plain(op), operands.into()), ty)
    }

    fn moderate_op(&mut self, name: &str, ty: Type, operands: &[ExprId], inputs: &BTreeSet<ExprId>) -> ExprId {
        let id = self.op(Op::known(name), ty, operands);
        self.relies_on.entry(id).or_default().extend(inputs);
        id
    }
}
