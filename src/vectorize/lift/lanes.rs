//! One lane of a value as a scalar expression, and a pointer as a location.

use super::{CARRIED, Lifter, TOO_LARGE, lane_bytes};
use crate::graph::{Access, Affine, Id, Kind, Operation};
use crate::ir::{Flags, Type};
use crate::ops::{FpMode, Op};
use crate::vectorize::Refusal;
use crate::vectorize::kernel::{Expr, ExprId, Linear, Location};
use smallvec::SmallVec;

/// Bounds the scalar expressions of one nest, and the recursion into one of them.
const MAX_TERMS: usize = 200_000;
const MAX_DEPTH: u32 = 600;

const UNEVEN: Refusal =
    "an address depends on data, or does not move in even steps; a copy into a plain row would free the rest";

impl Lifter<'_, '_> {
    pub(super) fn apply(&mut self, name: &str, flags: Flags, ty: Type, operands: &[ExprId]) -> ExprId {
        let op = Op::named(name).expect("the vocabulary has every LLVM instruction");
        self.kernel.add(Expr::Apply(Operation { flags, ..Operation::plain(op) }, operands.into()), ty)
    }

    pub(super) fn is_invariant(&mut self, class: Id, depth: u32) -> bool {
        if class < self.oldest {
            return true;
        } else if let Some(&known) = self.invariance.get(&class) {
            return known;
        }
        let node = self.graph.node(class).clone();
        let floats = depth < MAX_DEPTH && node.place.is_none() && !matches!(node.kind, Kind::Var(_));
        let is_invariant = floats && node.children.iter().all(|&child| self.is_invariant(child, depth + 1));
        self.invariance.insert(class, is_invariant);
        is_invariant
    }

    fn linear(&mut self, mut affine: Affine) -> Option<Linear> {
        let mut linear = Linear::default();
        for &(index, axis) in
            self.indices.iter().filter(|(index, _)| affine.atoms().any(|atom| atom == *index)).collect::<Vec<_>>()
        {
            linear = linear.with_stride(axis, affine.coefficient(index));
            affine = affine.substituted(index, &Affine::default());
        }
        let atoms: Vec<Id> = linear.strides.values().chain([&affine]).flat_map(Affine::atoms).collect();
        atoms.into_iter().all(|atom| self.is_invariant(atom, 0)).then_some(Linear { fixed: affine, ..linear })
    }

    pub(super) fn location(&mut self, pointer: Id, access: Access, is_conditional: bool) -> Result<Location, Refusal> {
        let address = self.graph.address_of(pointer);
        let offset = self.linear(address.offset).filter(|_| self.is_invariant(address.base, 0));
        self.moving_axes |= offset.as_ref().map_or(0, Linear::axes);
        let natural = self.kernel.natural.entry(address.base).or_insert(u32::MAX);
        *natural = access.alignment.bytes().min(*natural);
        if !is_conditional {
            let known = self.kernel.alignments.entry(address.base).or_insert(access.base);
            *known = known.best(access.base);
        }
        Ok(Location { base: address.base, offset: offset.ok_or(UNEVEN)? })
    }

    pub(super) fn lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        if let Some(&known) = self.lanes.get(&(class, lane)) {
            return Ok(known);
        } else if depth > MAX_DEPTH || self.kernel.size() > MAX_TERMS {
            return Err(TOO_LARGE);
        }
        let id = self.new_lane(class, lane, depth + 1)?;
        self.lanes.insert((class, lane), id);
        Ok(id)
    }

    fn new_lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        const BY_HAND: Refusal = "it works across lanes, or uses the target's intrinsics already";
        let node = self.graph.node(class).clone();
        let (ty, bits) = (node.ty.lane_type(), node.ty.lane_bits());
        if !ty.is_numeric() {
            return Err("it computes with pointers or aggregates");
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
                self.apply("bitcast", Flags::empty(), ty, &[value])
            });
        }
        if self.is_invariant(class, 0) {
            let scalar = self.graph.window(ty, class, lane * bits);
            return Ok(self.kernel.add(Expr::Invariant(scalar), ty));
        }
        if ty.is_int() && !node.ty.is_vector() && bits >= 8 && node.place.is_none() {
            let affine = self.graph.affine_of(class, bits);
            if let Some(linear) = self.linear(affine) {
                return Ok(self.kernel.add(Expr::Index(linear), ty));
            }
        }
        match node.kind {
            Kind::Var(var) => self.vars.get(&var).copied().ok_or(CARRIED),
            Kind::Load(access) => {
                let is_conditional = node.place.is_some_and(|place| self.conditional_places.contains(&place));
                let at = self.location(node.children[0], access, is_conditional)?;
                let at = Location { base: at.base, offset: at.offset.shifted(i64::from(lane) * lane_bytes(ty)?) };
                let load = self.kernel.add(Expr::Load { at, is_output: false }, ty);
                self.last_read.entry(load).and_modify(|last| *last = class.max(*last)).or_insert(class);
                let dims =
                    self.dims.iter().filter(|dim| self.kernel[load].axes >> dim.axis & 1 == 1).cloned().collect();
                match is_conditional {
                    true => self.speculated.push((load, dims)),
                    false => drop(self.certain.insert((load, dims))),
                }
                Ok(load)
            }
            Kind::Apply(_) if node.place.is_some() => {
                Err("the target divides only through library calls; a constant divisor would lift that")
            }
            Kind::Apply(operation) if operation.op.is_lanewise_at(node.ty, &self.graph.types(&node.children)) => {
                let operand =
                    |&child: &Id| self.lane(child, if self.graph.ty(child).is_vector() { lane } else { 0 }, depth);
                let operands: SmallVec<[ExprId; 3]> = node.children.iter().map(operand).collect::<Result<_, _>>()?;
                let operation @ Operation { flags, .. } = for_any_lane(operation);
                if node.name() == "llvm.fmuladd" && (flags.contains(Flags::REASSOC) || self.graph.fp == FpMode::Fast) {
                    let product = self.apply("fmul", flags, ty, &operands[..2]);
                    return Ok(self.apply("fadd", flags, ty, &[operands[2], product]));
                }
                Ok(self.kernel.add(Expr::Apply(operation, operands), ty))
            }
            _ => Err(BY_HAND),
        }
    }
}

/// Lanes that are computed but not used must not become poison, and unrolled copies differ in these flags.
pub(super) fn for_any_lane(operation: Operation) -> Operation {
    let flags = operation.flags & (Flags::FAST - Flags::NNAN - Flags::NINF);
    Operation { flags, ..operation }
}
