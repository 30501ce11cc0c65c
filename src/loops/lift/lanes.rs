//! One lane of a value as a scalar expression, and a pointer as a location.

use super::{Lifter, of_lane};
use crate::graph::{Access, Affine, Id, Kind, Node, Operation, VarSource};
use crate::ir::{Flags, Type};
use crate::loops::Refusal;
use crate::loops::kernel::{Expr, ExprId, Linear, Location};
use crate::ops::{FpMode, Generic, ICmp, Op};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Bounds the scalar expressions of one nest, and the recursion into one of them.
const MAX_TERMS: usize = 200_000;
const MAX_DEPTH: u32 = 600;

impl Lifter<'_, '_> {
    pub(super) fn apply(&mut self, op: impl Into<Op>, flags: Flags, ty: Type, operands: &[ExprId]) -> ExprId {
        self.kernel.add(Expr::Apply(Operation { flags, ..Operation::plain(op) }, operands.into()), ty)
    }

    /// A division that cannot trap, so that it may run in lanes and on paths where the input does not. Plans give an
    /// unsigned one a safe divisor, and a signed one is the unsigned one of the magnitudes.
    fn division(&mut self, operation: Operation, [a, b]: [ExprId; 2], ty: Type) -> Option<ExprId> {
        /// Wider ones have no vector form.
        const MAX_BITS: u32 = 32;
        let none = Flags::empty();
        let (unsigned, is_signed) = match operation.op.generic().filter(|_| ty.bits() <= MAX_BITS)? {
            generic @ (Generic::UDiv | Generic::URem) => (generic, false),
            Generic::SDiv => (Generic::UDiv, true),
            Generic::SRem => (Generic::URem, true),
            _ => return None,
        };
        if !is_signed {
            return Some(self.apply(unsigned, none, ty, &[a, b]));
        }
        let [zero, no] = [ty, Type::I1].map(|ty| self.kernel.add(Expr::Invariant(self.graph.int(ty, 0)), ty));
        let sizes = [a, b].map(|operand| self.apply(Generic::Abs, none, ty, &[operand, no]));
        let size = self.apply(unsigned, none, ty, &sizes);
        let sign = if unsigned == Generic::UDiv { self.apply(Generic::Xor, none, ty, &[a, b]) } else { a };
        let is_negative = self.apply(Generic::ICmp(ICmp::Slt), none, Type::I1, &[sign, zero]);
        let negated = self.apply(Generic::Sub, none, ty, &[zero, size]);
        Some(self.apply(Generic::Select, none, ty, &[is_negative, negated, size]))
    }

    pub(super) fn is_invariant(&self, class: Id) -> bool {
        self.graph.position_of(class) < self.start
    }

    pub(super) fn linear(&mut self, mut affine: Affine) -> Option<Linear> {
        let mut linear = Linear::default();
        for &(index, axis) in
            self.indices.iter().filter(|(index, _)| affine.atoms().any(|atom| atom == *index)).collect::<Vec<_>>()
        {
            linear = linear.with_stride(axis, affine.coefficient(index));
            affine = affine.substituted(index, &Affine::default());
        }
        let atoms: Vec<Id> = linear.strides.values().chain([&affine]).flat_map(Affine::atoms).collect();
        atoms.into_iter().all(|atom| self.is_invariant(atom)).then_some(Linear { fixed: affine, ..linear })
    }

    pub(super) fn location(&mut self, pointer: Id) -> Result<Location, Refusal> {
        let address = self.graph.polynomials().address_of(pointer);
        if !self.is_invariant(address.base) {
            return Err(Refusal::VaryingBase);
        }
        match self.linear(address.offset.clone()) {
            Some(offset) => Ok(Location { base: address.base, offset }),
            None => Err(self.why_not_linear(&address.offset)),
        }
    }

    fn why_not_linear(&mut self, offset: &Affine) -> Refusal {
        let mut refusal = Refusal::NonlinearAddress;
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Id> = offset.atoms().collect();
        while let Some(class) = pending.pop() {
            if !seen.insert(class) || self.is_invariant(class) {
                continue;
            }
            let node = self.graph.node(class);
            match node.kind {
                Kind::Load(_) => return Refusal::AddressFromData,
                Kind::Var(var) if self.graph.var(var).source != VarSource::Index => {
                    refusal = Refusal::AddressFromVariable;
                }
                _ => pending.extend(&node.children),
            }
        }
        refusal
    }

    /// An access that may not run promises nothing about its base.
    pub(super) fn note_alignment(&mut self, base: Id, access: Access, is_conditional: bool) {
        let natural = self.kernel.natural.entry(base).or_insert(u32::MAX);
        *natural = access.alignment.bytes().min(*natural);
        if !is_conditional {
            let known = self.kernel.alignments.entry(base).or_insert(access.base);
            *known = known.best(access.base);
        }
    }

    /// Takes the simplest alternative of the class. If that has no scalar form, any other will do.
    pub(super) fn lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        if let Some(&known) = self.lanes.get(&(class, lane)) {
            return known;
        }
        if depth > MAX_DEPTH || self.kernel.size() > MAX_TERMS {
            return Err(Refusal::TooLarge);
        }
        // An alternative that leads back to this class meets this entry, and is passed over.
        self.lanes.insert((class, lane), Err(Refusal::TooLarge));
        let simplest = self.graph.simplest(class);
        let mut lifted = self.new_lane(simplest, lane, depth + 1);
        if lifted.is_err() {
            let others = self.graph.alternatives(class).into_iter().filter(|&other| other != simplest);
            lifted = others.map(|other| self.new_lane(other, lane, depth + 1)).find(Result::is_ok).unwrap_or(lifted);
        }
        self.lanes.insert((class, lane), lifted);
        lifted
    }

    /// A four-bit lane of some bytes, extended: a shift and a mask of its byte. The first of two is in the low bits.
    fn extended_nibble(&mut self, node: &Node, lane: u32, depth: u32) -> Option<Result<ExprId, Refusal>> {
        let extend = [Generic::ZExt, Generic::SExt].into_iter().find(|&extend| node.is(extend))?;
        let nibbles = self.graph.node(node.children[0]);
        let bytes =
            *nibbles.children.first().filter(|_| nibbles.is(Generic::Bitcast) && nibbles.ty.lane_bits() == 4)?;
        if self.graph.ty(bytes).lane_type() != Type::I8 || node.ty.lane_bits() < 8 {
            return None;
        }
        Some(self.lane(bytes, lane / 2, depth).map(|byte| {
            let mut with = |op: Generic, value: ExprId, constant: i64| {
                let constant = self.kernel.add(Expr::Invariant(self.graph.int(Type::I8, constant)), Type::I8);
                self.apply(op, Flags::empty(), Type::I8, &[value, constant])
            };
            let mut nibble =
                if lane.is_multiple_of(2) { with(Generic::And, byte, 15) } else { with(Generic::LShr, byte, 4) };
            if extend == Generic::SExt {
                let biased = with(Generic::Xor, nibble, 8);
                nibble = with(Generic::Sub, biased, 8);
            }
            let ty = node.ty.lane_type();
            if ty == Type::I8 { nibble } else { self.apply(extend, Flags::empty(), ty, &[nibble]) }
        }))
    }

    fn new_lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        let node = self.graph.node(class).clone();
        let (ty, bits) = (node.ty.lane_type(), node.ty.lane_bits());
        if !ty.is_numeric() {
            return Err(Refusal::NotNumeric(ty));
        }
        if let Some(moved) = self.graph.bits_of(&node).map(|map| map.window(lane * bits, bits))
            && let &[slice] = moved.slices()
            && let Some(source) =
                slice.source.filter(|&source| self.graph.ty(source).lane_bits() == bits && slice.from % bits == 0)
        {
            let value = self.lane(source, slice.from / bits, depth)?;
            return Ok(if self.kernel[value].ty == ty {
                value
            } else {
                self.apply(Generic::Bitcast, Flags::empty(), ty, &[value])
            });
        }
        if self.is_invariant(class) {
            let scalar = self.graph.window(ty, class, lane * bits);
            return Ok(self.kernel.add(Expr::Invariant(scalar), ty));
        }
        if ty.is_int() && !node.ty.is_vector() && bits >= 8 && node.place.is_none() {
            let affine = self.graph.polynomials().affine_of(class, bits);
            if let Some(linear) = self.linear(affine) {
                return Ok(self.kernel.add(Expr::Index(linear), ty));
            }
        }
        if let Some(extended) = self.extended_nibble(&node, lane, depth) {
            return extended;
        }
        match node.kind {
            Kind::Var(var) => self.vars.get(&var).copied().ok_or(Refusal::Carried),
            Kind::Load(access) => {
                let is_conditional = node.place.is_some_and(|place| self.conditional_places.contains(&place));
                let at = match self.location(node.children[0]) {
                    Ok(start) => of_lane(&start, node.ty, lane)?,
                    Err(_) if let Some(&chosen) = self.loaded.get(&(class, lane)) => return chosen,
                    Err(refusal @ (Refusal::AddressFromData | Refusal::AddressFromVariable)) if !is_conditional => {
                        return self.gather(&node, access, depth).map_err(|_| refusal);
                    }
                    Err(refusal) => return Err(refusal),
                };
                self.note_alignment(at.base, access, is_conditional);
                let footprint = self.footprint(at, ty);
                if is_conditional {
                    self.speculated.push(footprint);
                } else {
                    self.certain.insert(footprint);
                }
                self.loaded.get(&(class, lane)).copied().unwrap_or(Err(Refusal::OrderedInstruction))
            }
            Kind::Apply(operation) if node.place.is_some() => {
                let &[dividend, divisor] = &node.children[..] else { return Err(Refusal::Division) };
                let operands = [self.lane(dividend, lane, depth)?, self.lane(divisor, lane, depth)?];
                self.division(operation, operands, ty).ok_or(Refusal::Division)
            }
            Kind::Apply(operation) if operation.op.is_lanewise_at(node.ty, &self.graph.types(&node.children)) => {
                let operand =
                    |&child: &Id| self.lane(child, if self.graph.ty(child).is_vector() { lane } else { 0 }, depth);
                let operands: SmallVec<[ExprId; 3]> = node.children.iter().map(operand).collect::<Result<_, _>>()?;
                let operation @ Operation { flags, .. } = for_any_lane(operation);
                if node.is(Generic::FMulAdd) && (flags.contains(Flags::REASSOC) || self.graph.fp >= FpMode::Fast) {
                    let product = self.apply(Generic::FMul, flags, ty, &operands[..2]);
                    return Ok(self.apply(Generic::FAdd, flags, ty, &[operands[2], product]));
                }
                Ok(self.kernel.add(Expr::Apply(operation, operands), ty))
            }
            Kind::Apply(operation) if operation.op.is_device_intrinsic() => Err(Refusal::Intrinsic(node.name())),
            _ => Err(Refusal::AcrossLanes(node.name())),
        }
    }
}

/// Lanes that are computed but not used must not become poison, and unrolled copies differ in these flags.
pub(super) fn for_any_lane(operation: Operation) -> Operation {
    let flags = operation.flags & (Flags::FAST - Flags::NNAN - Flags::NINF);
    Operation { flags, ..operation }
}
