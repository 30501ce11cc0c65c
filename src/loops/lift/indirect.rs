//! Loads whose address depends on data: table look-ups, and loads through a choice between two pointers.

use super::{Lifter, of_lane};
use crate::graph::{Access, Address, Affine, Alignment, Node};
use crate::ir::Flags;
use crate::loops::Refusal;
use crate::loops::kernel::{Expr, ExprId, Gather, Location};
use crate::ops::Generic;

/// Bounds the choices that lead to one pointer.
const MAX_CHOICES: u32 = 4;

impl Lifter<'_, '_> {
    /// A load that runs on every trip, from a linear address plus a multiple of one value. It has no state of memory,
    /// so `dependence` has to show that the nest stores nowhere in its reach.
    pub(super) fn gather(&mut self, load: &Node, access: Access, depth: u32) -> Result<ExprId, Refusal> {
        let Address { base, offset } = self.graph.polynomials().address_of(load.children[0]);
        let is_data = |atom| !self.is_invariant(atom) && self.indices.iter().all(|&(index, _)| index != atom);
        let atom = offset.atoms().find(|&atom| is_data(atom)).ok_or(Refusal::AddressFromData)?;
        let scale = offset.coefficient(atom).as_constant().and_then(|scale| u32::try_from(scale).ok());
        let rest = self.linear(offset.substituted(atom, &Affine::default()));
        let (Some(scale), Some(offset), false) = (scale, rest, load.ty.is_vector()) else {
            return Err(Refusal::AddressFromData);
        };
        let at = of_lane(&Location { base, offset }, load.ty, 0)?;
        let index = self.lane(atom, 0, depth)?;
        // A row that data picks is loaded as a row, by the inner loop's own plan.
        let is_row = at.offset.strides.keys().any(|&axis| self.kernel[index].axes >> axis == 0);
        if is_row || self.kernel[index].accumulators != 0 {
            return Err(Refusal::AddressFromData);
        }
        let range = self.graph.range(atom);
        let gather = Gather { at, index, scale, indices: (range.min, range.max), alignment: access.alignment.bytes() };
        Ok(self.kernel.add(Expr::Gather(gather), load.ty))
    }

    /// `*(c ? p : q)` as `c ? *p : *q`. Both loads count as conditional.
    pub(super) fn load_through_select(&mut self, load: &Node) -> Option<ExprId> {
        let address = self.graph.polynomials().address_of(load.children[0]);
        if load.ty.is_vector() || !self.graph.node(address.base).is(Generic::Select) {
            return None;
        }
        self.load_from(address, load, MAX_CHOICES)
    }

    fn load_from(&mut self, address: Address, load: &Node, choices: u32) -> Option<ExprId> {
        let base = self.graph.node(address.base).clone();
        if self.is_invariant(address.base) {
            let at =
                of_lane(&Location { base: address.base, offset: self.linear(address.offset)? }, load.ty, 0).ok()?;
            let declared =
                Access { base: self.graph.aliasing().declared_alignment(at.base), ..Access::aligned(Alignment::NONE) };
            self.note_alignment(at.base, declared, false);
            self.speculated.push(self.footprint(at.clone(), load.ty));
            return self.read(&at, load.ty).ok();
        }
        let choices = choices.checked_sub(1).filter(|_| base.is(Generic::Select))?;
        let mut operands = vec![self.lane(base.children[0], 0, 0).ok()?];
        for &pointer in &base.children[1..] {
            let Address { base, offset } = self.graph.polynomials().address_of(pointer);
            operands.push(self.load_from(Address { base, offset: offset.plus(&address.offset) }, load, choices)?);
        }
        Some(self.apply(Generic::Select, Flags::empty(), load.ty, &operands))
    }
}
