//! Sums, products and roundings of moderate values, as kernel expressions.
//!
//! The operations with a bf16 operand give +0 for any zero, and ignore the sign of a zero operand. So between them no sign is
//! repaired. Where a value leaves them, its sign bit is set again from the signs of the inputs: that of a product is theirs
//! combined, and a sum is -0 only if both terms are.

use super::bounds::{BF16_DIGITS, Bounds};
use super::rewrite::Rewriter;
use crate::graph::Operation;
use crate::ir::Type;
use crate::loops::kernel::{Expr, ExprId};
use crate::ops::{Generic, ICmp, Op};
use std::collections::BTreeSet;

/// The bits of 1.0 as a bf16.
const ONE: i64 = 0x3f80;

/// A value that is moderate if some inputs are.
#[derive(Clone)]
pub(super) struct Moderate {
    pub bounds: Bounds,
    pub inputs: BTreeSet<ExprId>,
    /// The value itself.
    pub exact: ExprId,
    /// The same but for the sign of a zero: as a `float`, as a bf16 if it is one, and as a product of two bf16 if it is
    /// that.
    pub wide: ExprId,
    pub narrow: Option<ExprId>,
    pub factors: Option<[ExprId; 2]>,
    /// The `normal` operation that gives it as a bf16, if it is a sum or a product of two bf16.
    pub step: Option<(&'static str, [ExprId; 2])>,
    /// Whether its sign bit is set. `None` if it never is.
    pub sign: Option<ExprId>,
    /// True if it is -0, and only if its sign bit is set. `None` if it is never -0.
    pub zero_sign: Option<ExprId>,
}

impl Rewriter<'_, '_> {
    pub(super) fn product(&mut self, a: Moderate, b: Moderate, ty: Type, ignores_zeros: bool) -> Option<Moderate> {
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
                let product = self.moderate_op("moderate.product", ty, &[a.exact, b.exact], &inputs);
                return Some(self.opaque(product, bounds, inputs));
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
        product.step = a.narrow.zip(b.narrow).map(|(a, b)| ("normal.fmul", [a, b]));
        Some(self.in_type(product, ty))
    }

    pub(super) fn sum(&mut self, a: Moderate, b: Moderate, ty: Type, ignores_zeros: bool) -> Option<Moderate> {
        let (bounds, inputs) = (a.bounds.sum(b.bounds)?, &a.inputs | &b.inputs);
        let zero_signs = a.zero_sign.zip(b.zero_sign).filter(|_| !ignores_zeros);
        let zero_sign = zero_signs.map(|(a, b)| self.op(Generic::And, Type::I1, &[a, b]));
        let (factors, other) = match (a.factors, b.factors) {
            (Some(first), Some(second)) => (second, self.moderate_op("moderate.fmul", Type::F32, &first, &inputs)),
            (None, Some(factors)) => (factors, a.wide),
            (Some(factors), None) => (factors, b.wide),
            (None, None) => {
                let sum = self.moderate_op("moderate.sum", ty, &[a.exact, b.exact], &inputs);
                return Some(self.opaque(sum, bounds, inputs));
            }
        };
        let wide = self.moderate_op("moderate.fmac", Type::F32, &[factors[0], factors[1], other], &inputs);
        let step = a.narrow.zip(b.narrow).map(|(a, b)| ("normal.fadd", [a, b]));
        let sum = Moderate { step, ..self.signed(wide, zero_sign, bounds, inputs) };
        Some(self.in_type(sum, ty))
    }

    /// A sum or product of two bf16 is the same whether or not it is first rounded to `float`.
    fn in_type(&mut self, value: Moderate, ty: Type) -> Moderate {
        if ty == Type::F32 { value } else { self.narrowed(value) }
    }

    pub(super) fn narrowed(&mut self, value: Moderate) -> Moderate {
        let bounds = value.bounds.rounded(Type::BF16);
        if !self.relies_on.contains_key(&value.wide) {
            let plain = self.op(Generic::FPTrunc, Type::BF16, &[value.exact]);
            return self.opaque(plain, bounds, value.inputs);
        }
        let narrow = match value.step {
            Some((name, operands)) => self.moderate_op(name, Type::BF16, &operands, &value.inputs),
            None => self.moderate_op("moderate.narrow", Type::BF16, &[value.wide], &value.inputs),
        };
        let narrowed = self.signed(narrow, value.zero_sign, bounds, value.inputs);
        Moderate { sign: value.sign.and(narrowed.sign), ..narrowed }
    }

    pub(super) fn negated(&mut self, value: Moderate) -> Moderate {
        let truth = self.constant(Type::I1, -1);
        let sign = Some(value.sign.map_or(truth, |sign| self.op(Generic::Xor, Type::I1, &[sign, truth])));
        let mut negated = |id: ExprId| self.op(Generic::FNeg, self.kernel[id].ty, &[id]);
        Moderate {
            exact: negated(value.exact),
            wide: negated(value.wide),
            narrow: value.narrow.map(&mut negated),
            factors: value.factors.map(|[a, b]| [a, negated(b)]),
            step: None,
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
    pub(super) fn opaque(&mut self, exact: ExprId, bounds: Bounds, inputs: BTreeSet<ExprId>) -> Moderate {
        let (wide, narrow) = if self.kernel[exact].ty == Type::BF16 {
            (self.op(Generic::FPExt, Type::F32, &[exact]), Some(exact))
        } else {
            let is_bf16 = bounds.digits <= BF16_DIGITS;
            (exact, is_bf16.then(|| self.moderate_op("moderate.narrow", Type::BF16, &[exact], &inputs)))
        };
        let (factors, sign) = (narrow.map(|narrow| self.times_one(narrow)), Some(self.sign_of(exact)));
        Moderate { bounds, inputs, exact, wide, narrow, factors, step: None, sign, zero_sign: sign }
    }

    pub(super) fn times_one(&mut self, narrow: ExprId) -> [ExprId; 2] {
        [narrow, self.constant(Type::BF16, ONE)]
    }

    fn sign_of(&mut self, value: ExprId) -> ExprId {
        let bits = self.bits(value);
        self.is_negative(bits)
    }

    pub(super) fn is_negative(&mut self, integer: ExprId) -> ExprId {
        let zero = self.constant(self.kernel[integer].ty, 0);
        self.op(Generic::ICmp(ICmp::Slt), Type::I1, &[integer, zero])
    }

    fn bits(&mut self, value: ExprId) -> ExprId {
        self.op(Generic::Bitcast, Type::int(self.kernel[value].ty.bits()), &[value])
    }

    pub(super) fn constant(&mut self, ty: Type, bits: i64) -> ExprId {
        self.kernel.add(Expr::Invariant(self.graph.int(ty, bits)), ty)
    }

    pub(super) fn op(&mut self, op: impl Into<Op>, ty: Type, operands: &[ExprId]) -> ExprId {
        self.kernel.add(Expr::Apply(Operation::plain(op), operands.into()), ty)
    }

    pub(super) fn moderate_op(
        &mut self,
        name: &str,
        ty: Type,
        operands: &[ExprId],
        inputs: &BTreeSet<ExprId>,
    ) -> ExprId {
        let id = self.op(Op::known(name), ty, operands);
        self.relies_on.entry(id).or_default().extend(inputs);
        id
    }
}
