//! Decodes address arithmetic, loads and stores.

use super::data::Role;
use super::decode::{Decoded, Decoder};
use super::program::{Access, Action, Leaf, Offset, Slot};
use crate::ir::{Compound, Constant, Element, Flags, Inst, InstId, Type, Value};

impl Decoder<'_> {
    pub fn offset(&mut self, inst: &Inst, element: Type, operands: &[Slot]) -> Decoded<Action> {
        let layout = &self.module.layout;
        let Element::Ptr { space, .. } = inst.ty.element else { return Err("an address is not a pointer".to_owned()) };
        let may_wrap = !inst.flags.intersects(Flags::INBOUNDS | Flags::NUSW);
        let (base, index_bits) = (operands[0], layout.index_bits(space));
        let mut offset = Offset { base, constant: 0, terms: Default::default(), index_bits, may_wrap };
        let mut ty = Type::compound(Compound::Array(0, element));
        for (index, &slot) in inst.operands.iter().zip(operands).skip(1) {
            let is_field = matches!(layout.resolve(ty).as_compound(), Some(Compound::Struct { .. }));
            let field = index.as_constant().and_then(Constant::as_splat).filter(|_| is_field);
            let (bytes, member) =
                layout.member(ty, field.unwrap_or(1)).ok_or_else(|| format!("`{ty}` cannot be indexed"))?;
            match field {
                Some(_) => offset.constant = offset.constant.wrapping_add(bytes as i64),
                None => {
                    offset.terms.push((slot, self.function.type_of(index).lane_bits().min(index_bits), bytes as i64))
                }
            }
            ty = member;
        }
        Ok(Action::Offset(Box::new(offset)))
    }

    /// A load of the type of `inst` from its first operand.
    pub fn load(&mut self, id: InstId, inst: &Inst, align: Option<u32>, mask: Option<Slot>, to: Slot) -> Decoded {
        for (mut access, slot) in self.accesses(inst, &inst.operands[0], to, inst.ty, align, mask)? {
            let cast_to = self.uses.cast_to[id.index()].filter(|float| float.lane_bits() <= access.ty.lane_bits());
            access.wanted = (cast_to.unwrap_or(access.wanted.0), self.uses.insts[id.index()]);
            self.program.has_counts |= access.wanted.1 == Role::Count;
            self.program.loads_pointers |= access.ty.is_pointer();
            self.push(Action::Load(Box::new(access)), slot);
        }
        Ok(())
    }

    /// A store of the first operand of `inst` to its second.
    pub fn store(&mut self, inst: &Inst, align: Option<u32>, mask: Option<Slot>) -> Decoded {
        let (value, pointer) = (&inst.operands[0], &inst.operands[1]);
        let from = self.slot(value)?;
        for (access, slot) in self.accesses(inst, pointer, from, self.function.type_of(value), align, mask)? {
            self.push(Action::Store(Box::new(access), slot), Slot::default());
        }
        Ok(())
    }

    /// A store, on behalf of `inst`, of a value that has no name.
    pub fn store_leaf(&mut self, inst: &Inst, pointer: &Value, leaf: Leaf) -> Decoded {
        for (access, slot) in self.accesses(inst, pointer, leaf.slot, leaf.ty, None, None)? {
            self.push(Action::Store(Box::new(access), slot), Slot::default());
        }
        Ok(())
    }

    fn accesses(
        &mut self,
        inst: &Inst,
        pointer: &Value,
        data: Slot,
        ty: Type,
        align: Option<u32>,
        mask: Option<Slot>,
    ) -> Decoded<Vec<(Access, Slot)>> {
        let layout = &self.module.layout;
        if layout.is_big_endian() {
            return Err("memory is big-endian".to_owned());
        }
        let stated = align.map(u64::from).or(layout.align_of(ty)).unwrap_or(1).max(1);
        let is_fixed = pointer.as_inst().is_none_or(|id| !self.uses.is_variable[id.index()]);
        let scoped = self.program.scopes.classify(self.module, inst);
        let pointer = self.slot(pointer)?;
        let accesses = self.leaves(data, ty)?.into_iter().map(|(offset, Leaf { slot, ty })| {
            let (size, lane_size) = layout
                .store_size(ty)
                .zip(layout.store_size(ty.lane_type()))
                .ok_or_else(|| format!("`{ty}` has no size"))?;
            let lane_size = if size == lane_size * u64::from(ty.lane_count()) { lane_size } else { 0 };
            let align = if offset == 0 { stated } else { 1 };
            let is_vector_access = self.semantics.is_device && ty.is_vector() && mask.is_none();
            let device_align = if is_vector_access { self.semantics.device.imposed_alignment(size, align) } else { 1 };
            let wanted = (ty.lane_type(), Role::Data);
            Ok((
                Access { pointer, offset, ty, lane_size, size, align, device_align, is_fixed, mask, scoped, wanted },
                slot,
            ))
        });
        accesses.collect()
    }
}
