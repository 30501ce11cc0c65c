//! Which nodes may be emitted, and at what price.

use super::{Graph, Id, Kind, Operation};
use crate::cost::{Flaw, Price, Verdict, may_use_adder};
use crate::ir::{Constant, Type};
use smallvec::SmallVec;

/// Up to this many lanes, one operation per lane is always on offer.
pub const FEW_LANES: u32 = 4;

/// The cost model's verdicts on the nodes of a graph.
pub struct Pricing<'g, 'a> {
    graph: &'g Graph<'a>,
}

impl<'a> Graph<'a> {
    pub fn pricing(&self) -> Pricing<'_, 'a> {
        Pricing { graph: self }
    }
}

impl Pricing<'_, '_> {
    pub fn price(&self, id: Id) -> Result<Price, Flaw> {
        let node = self.graph.node(id);
        // What the model has never heard of passes through, but no rule may introduce it.
        let judged = |verdict: Verdict| match verdict {
            Verdict::Unknown if self.graph.origin_of(id).rule.is_none() => Ok(Price::default()),
            verdict => verdict.legal().ok_or(Flaw::Illegal),
        };
        match &node.kind {
            Kind::Lanes(_) | Kind::Regroup(_) | Kind::LoadPrefix(_) | Kind::StorePrefix(_) => Err(Flaw::Illegal),
            Kind::Constant(constant) if constant.ty.is_vector() => {
                judged(self.graph.model.price("constant", node.ty, &[], &[Some(constant)]))
            }
            Kind::Call { cycles, .. } => {
                let mut price = judged(self.graph.model.price("call", node.ty, &[], &[]))?;
                price.serial = price.serial.saturating_add(*cycles);
                Ok(price)
            }
            Kind::Gep { .. } => {
                judged(self.graph.model.price("getelementptr", node.ty, &self.graph.types(&node.children), &[]))
            }
            Kind::Load(access) | Kind::Store(access) => {
                let ty = if node.is_statement() { self.graph.ty(node.children[0]) } else { node.ty };
                let price = judged(self.graph.model.price(node.name(), ty, &[], &[]))?;
                if self.graph.model.is_misaligned(&self.graph.module.layout, ty, access.alignment.bytes()) {
                    return Err(Flaw::Misaligned);
                }
                Ok(price)
            }
            Kind::Apply(operation)
                if self.graph.is_uniform(id)
                    && let Some(price) = self.graph.model.price_uniform(
                        operation.op.name(),
                        node.ty,
                        &self.graph.types(&node.children),
                    ) =>
            {
                Ok(price)
            }
            Kind::Apply(operation) => {
                let price = judged(self.verdict(
                    *operation,
                    node.ty,
                    &self.graph.types(&node.children),
                    &self.graph.constants(&node.children),
                ))?;
                self.exact(*operation, node.ty, price)
            }
            Kind::Effect { inst, .. } => {
                let inst = &self.graph.function[*inst];
                let Some(callee) = inst.callee() else { return Ok(Price::default()) };
                if callee.starts_with("llvm.masked.") && self.graph.model.word_bytes().is_some() {
                    return Err(Flaw::Illegal);
                }
                let types: Vec<Type> =
                    inst.arguments().iter().map(|operand| self.graph.function.type_of(operand)).collect();
                let constants: Vec<_> = inst.arguments().iter().map(|operand| operand.as_constant()).collect();
                let price = |name: &str| self.graph.model.price(name, inst.ty, &types, &constants).legal();
                let mut price = price(&callee).or_else(|| price("call")).unwrap_or_default();
                // The bits count operands, of which only some are children.
                price.immediates = 0;
                Ok(price)
            }
            _ => Ok(Price::default()),
        }
    }

    /// Whether a node needs no better form: it is exact, and neither a library call nor discouraged.
    pub fn is_native(&self, id: Id) -> bool {
        self.price(id).is_ok_and(|price| !price.is_call && !price.is_discouraged)
    }

    /// Whether a node is a native scalar operation, or so few of them that no vector form could win.
    pub fn is_best_as_scalars(&self, id: Id) -> bool {
        let node = self.graph.node(id);
        match node.operation() {
            Some(operation) if node.ty.is_vector() => {
                let types: SmallVec<[Type; 4]> =
                    node.children.iter().map(|&child| self.graph.ty(child).lane_type()).collect();
                node.ty.lanes <= FEW_LANES && self.would_be_native(operation, node.ty.lane_type(), &types, &[])
            }
            _ => self.is_native(id),
        }
    }

    /// Whether a rule that made this operation would make a native node.
    pub fn would_be_native(
        &self,
        operation: Operation,
        ty: Type,
        operands: &[Type],
        constants: &[Option<&Constant>],
    ) -> bool {
        let price = self.verdict(operation, ty, operands, constants).legal();
        price
            .and_then(|price| self.exact(operation, ty, price).ok())
            .is_some_and(|price| !price.is_call && !price.is_discouraged)
    }

    /// Whether a phi can have this type.
    pub fn has_register_for(&self, ty: Type) -> bool {
        !ty.is_vector()
            || !ty.is_numeric()
            || !matches!(self.graph.model.price("phi", ty, &[ty], &[None]), Verdict::Illegal)
    }

    fn verdict(&self, operation: Operation, ty: Type, operands: &[Type], constants: &[Option<&Constant>]) -> Verdict {
        match self.graph.model.price(operation.op.name(), ty, operands, constants) {
            _ if operation.op.is_virtual() => Verdict::Illegal,
            Verdict::Legal(price) if price.is_call && ty.is_vector() => Verdict::Illegal,
            verdict => verdict,
        }
    }

    fn exact(&self, operation: Operation, ty: Type, price: Price) -> Result<Price, Flaw> {
        if price.is_inexact && !may_use_adder(operation.op, ty, self.graph.freedoms(operation)) {
            return Err(Flaw::Inexact);
        }
        Ok(price)
    }
}
