//! Loads and stores of structs and arrays that hold vectors.
//!
//! The back end accesses each member by itself, so a vector in an aggregate needs its alignment like any other.
//! Import does the same, and the rules for vectors then apply. Padding is neither read nor written, as LangRef allows.

use super::Importer;
use crate::graph::{Id, Operation};
use crate::ir::{Compound, Constant, Type};
use crate::ops::Op;

/// Bounds the accesses that one instruction becomes. A larger aggregate stays whole.
const MAX_BYTES: u64 = 4096;

/// One member of an aggregate.
struct Member {
    ty: Type,
    offset: u64,
    insert: Op,
    extract: Op,
}

impl Importer<'_, '_> {
    pub(super) fn load_members(&mut self, ty: Type, pointer: Id, align: Option<u32>) -> Id {
        let Some(members) = self.members_to_access(ty) else { return self.load(ty, pointer, align) };
        let mut whole = self.graph.literal(Constant::poison(ty));
        for member in members {
            let (pointer, align) = self.member_address(ty, &member, pointer, align);
            let value = self.load_members(member.ty, pointer, align);
            whole = self.graph.apply(Operation::plain(member.insert), ty, &[whole, value], None);
        }
        whole
    }

    pub(super) fn store_members(&mut self, value: Id, pointer: Id, align: Option<u32>) {
        let ty = self.graph.ty(value);
        let Some(members) = self.members_to_access(ty) else { return self.store(value, pointer, align) };
        for member in members {
            let (pointer, align) = self.member_address(ty, &member, pointer, align);
            let part = self.graph.apply(Operation::plain(member.extract), member.ty, &[value], None);
            self.store_members(part, pointer, align);
        }
    }

    fn member_address(&mut self, ty: Type, member: &Member, pointer: Id, align: Option<u32>) -> (Id, Option<u32>) {
        let whole = align.map(u64::from).or(self.graph.module.layout.align_of(ty)).unwrap_or(1);
        let align = 1 << (whole | member.offset).trailing_zeros().min(31);
        let pointer = self.graph.offset_pointer(pointer, member.offset as i64);
        (self.graph.pointer_to(member.ty, pointer), Some(align))
    }

    /// `None` for a type that is accessed as a whole.
    fn members_to_access(&self, ty: Type) -> Option<Vec<Member>> {
        let layout = &self.graph.module.layout;
        let count = self.member_count(ty)?;
        if layout.size_of(ty)? > MAX_BYTES || self.graph.model.aligned_members(layout, ty).is_empty() {
            return None;
        }
        let member = |index: u64| {
            let (offset, ty) = layout.member(ty, index)?;
            let insert = Op::named(&format!("insertvalue.{index}"))?;
            let extract = Op::named(&format!("extractvalue.{index}"))?;
            Some(Member { ty, offset, insert, extract })
        };
        (0..count).map(member).collect()
    }

    fn member_count(&self, ty: Type) -> Option<u64> {
        match self.graph.module.layout.resolve(ty).as_compound()? {
            Compound::Struct { fields, .. } => Some(fields.len() as u64),
            Compound::Array(length, _) => Some(*length),
            _ => None,
        }
    }
}
