//! Loads and stores: what each address is aligned to, and which loads repeat what is already known.

use super::Importer;
use crate::graph::{Access, Address, Affine, Alignment, Graph, Id, Kind, VarSource};
use crate::ir::{BlockId, Inst, InstId, Name, Opcode, Type};
use crate::ops::{Effects, Generic, Hint, ICmp, Op};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Bounds the accesses that each store is compared with, which keeps long blocks linear.
const MAX_REMEMBERED: usize = 48;
/// Bounds the latest loads that a loop may take up again, such as the taps of a filter.
const MAX_UNCHANGED: usize = 80;

pub(super) type Loads = Vec<(Address, u64, Id)>;

pub(super) struct Memory {
    /// Values known to be in memory, oldest first.
    contents: VecDeque<(Address, u64, Id)>,
    /// Loads whose memory is as they found it. Unlike `contents`, these are kept from block to block.
    pub unchanged: Loads,
    /// What pinned globals are known to hold.
    pub registers: FxHashMap<Name, Id>,
    /// For each base, what `llvm.assume` promised and in which block.
    assumed: FxHashMap<Id, Vec<(BlockId, Alignment)>>,
    /// What vector accesses claim for each address, less its constant part.
    claimed: FxHashMap<Address, Alignment>,
    trusts_alignment: bool,
    pub has_false_alignment: bool,
}

pub(super) struct KnownValues {
    contents: VecDeque<(Address, u64, Id)>,
    unchanged: Loads,
}

impl Memory {
    pub fn new(trusts_alignment: bool) -> Memory {
        let (contents, unchanged, registers, assumed, claimed) = Default::default();
        Memory { contents, unchanged, registers, assumed, claimed, trusts_alignment, has_false_alignment: false }
    }

    pub fn forget_contents(&mut self) {
        self.forget_values();
        self.registers.clear();
    }

    /// Leaves what is known of the registers.
    pub fn forget_values(&mut self) {
        self.contents.clear();
        self.unchanged.clear();
    }

    /// What is known of scalars, which cost little to keep in registers across a branch.
    pub fn known_values(&self, graph: &Graph) -> KnownValues {
        let is_kept =
            |(.., value): &&(Address, u64, Id)| graph.model.vectorizes_loops() && !graph.ty(*value).is_vector();
        KnownValues {
            contents: self.contents.iter().filter(is_kept).cloned().collect(),
            unchanged: self.unchanged.clone(),
        }
    }

    /// For a point that `known` dominates, with no store on the way.
    pub fn restore(&mut self, known: &KnownValues) {
        self.contents.clone_from(&known.contents);
        self.unchanged.clone_from(&known.unchanged);
    }

    fn remember(&mut self, address: Address, size: u64, value: Id) {
        if self.contents.len() == MAX_REMEMBERED {
            self.contents.pop_front();
        }
        self.contents.push_back((address, size, value));
    }
}

impl Importer<'_, '_> {
    pub(super) fn load(&mut self, ty: Type, pointer: Id, align: Option<u32>) -> Id {
        let (address, access) = self.access(pointer, ty, align);
        let address = self.in_own_space(address);
        let mut contents = self.memory.contents.iter();
        if let Some(&(.., value)) = contents.find(|(known, _, value)| *known == address && self.graph.ty(*value) == ty)
        {
            return value;
        }
        let place = self.statement(Kind::Mark, &[]);
        let value = self.graph.load(ty, pointer, access, place);
        if !ty.is_vector() {
            self.memory.unchanged.drain(..self.memory.unchanged.len().saturating_sub(MAX_UNCHANGED - 1));
            self.memory.unchanged.push((address.clone(), self.size_of(ty), value));
        }
        self.memory.remember(address, self.size_of(ty), value);
        value
    }

    pub(super) fn store(&mut self, value: Id, pointer: Id, align: Option<u32>) {
        let ty = self.graph.ty(value);
        let ((address, access), size) = (self.access(pointer, ty, align), self.size_of(ty));
        self.statement(Kind::Store(access), &[value, pointer]);
        let address = self.in_own_space(address);
        let survives = |(known, known_size, _): &(Address, u64, Id)| {
            !self.graph.aliasing().may_overlap((known, *known_size), (&address, size))
        };
        self.memory.contents.retain(survives);
        self.memory.unchanged.retain(survives);
        self.memory.remember(address, size, value);
    }

    /// A volatile access stays whole, but is emitted with the `align` that it really has. That may be more than it
    /// states, which makes it safe, or less, which shows it up as misaligned.
    pub(super) fn note_volatile_access(&mut self, id: InstId, align: Option<u32>) {
        let inst = &self.function[id];
        let ty = if inst.ty == Type::VOID { self.function.type_of(&inst.operands[0]) } else { inst.ty };
        if self.needed_alignment(ty) > 1 {
            let pointer = self.value(&inst.operands[inst.operands.len() - 1]);
            let (_, access) = self.access(pointer, ty, align);
            self.graph.note_volatile_alignment(id, access.alignment.bytes());
        }
    }

    /// The most that any vector in a type needs.
    fn needed_alignment(&self, ty: Type) -> u32 {
        let model = self.graph.model;
        if ty.as_compound().is_none() {
            return model.required_alignment(ty);
        }
        let members = model.aligned_members(&self.graph.module.layout, ty);
        members.iter().map(|member| model.required_alignment(member.ty)).max().unwrap_or(1)
    }

    pub(super) fn note_effect(&mut self, inst: &Inst, op: Option<Op>) {
        let leaves_memory = matches!(
            inst.opcode,
            Opcode::Simple(_) | Opcode::ExtractValue(_) | Opcode::InsertValue(_) | Opcode::Alloca { .. }
        );
        if Hint::of(inst) == Some(Hint::Assumption) {
            self.note_assumption(inst);
        } else if !leaves_memory && op.is_none_or(|op| op.effects() == Effects::Ordered) {
            self.memory.forget_contents();
        }
    }

    /// Reads both spellings of a promise of alignment: an `"align"` bundle, and `ptrtoint`, `and`, `icmp eq 0`.
    fn note_assumption(&mut self, inst: &Inst) {
        let Opcode::Call(call) = &inst.opcode else { return };
        let operands = self.values(&inst.operands);
        let mut promises = Vec::new();
        let mut rest = &operands[call.arguments.len()..];
        for &(tag, count) in &call.bundles {
            if let ("align", &[pointer, bytes]) = (tag.as_str(), &rest[..count as usize]) {
                promises.push((pointer, self.graph.integer(bytes)));
            }
            rest = &rest[count as usize..];
        }
        let operands_of = |class: Id, generic: Generic| {
            Some(self.graph.definition(class)).filter(|node| node.is(generic)).map(|node| &node.children[..])
        };
        if let Some(&[masked, zero]) = operands.first().and_then(|&condition| operands_of(condition, ICmp::Eq.into()))
            && self.graph.integer(zero) == Some(0)
            && let Some(&[bits, mask]) = operands_of(masked, Generic::And)
            && let Some(&[pointer]) =
                operands_of(operands_of(bits, Generic::ZExt).map_or(bits, |narrow| narrow[0]), Generic::PtrToInt)
        {
            promises.push((pointer, self.graph.integer(mask).and_then(|mask| mask.checked_add(1))));
        }
        for (pointer, bytes) in promises {
            let Some(bytes) = bytes.and_then(|bytes| u32::try_from(bytes).ok()).filter(|bytes| bytes.is_power_of_two())
            else {
                continue;
            };
            let address = self.graph.polynomials().address_of(pointer);
            let of_base = Alignment::of(bytes).plus(&address.offset.scaled(-1));
            self.memory.assumed.entry(address.base).or_default().push((self.block, of_base));
        }
    }

    /// A stack slot is the same bytes in whichever address space it is reached through.
    fn in_own_space(&mut self, address: Address) -> Address {
        let cast = self.graph.definition(address.base);
        if !cast.is(Generic::AddrSpaceCast) || !self.graph.aliasing().is_on_stack(address.base) {
            return address;
        }
        let inner = self.graph.polynomials().address_of(cast.children[0]);
        self.in_own_space(Address { base: inner.base, offset: inner.offset.plus(&address.offset) })
    }

    fn size_of(&self, ty: Type) -> u64 {
        self.graph.module.layout.store_size(ty).unwrap_or(u64::MAX)
    }

    fn access(&mut self, pointer: Id, ty: Type, align: Option<u32>) -> (Address, Access) {
        let address = self.graph.polynomials().address_of(pointer);
        let promises = self.memory.assumed.get(&address.base).into_iter().flatten().rev().take(MAX_REMEMBERED);
        let promises = promises.filter(|&&(block, _)| self.cfg.dominates(block, self.block));
        let base = promises
            .fold(self.graph.aliasing().declared_alignment(address.base), |known, &(_, promise)| known.best(promise));
        let natural = |ty| self.graph.module.layout.align_of(ty).map_or(1, |bytes| bytes.min(1 << 31) as u32);
        let mut stated = Alignment::of(align.unwrap_or(natural(ty)));
        let needed = self.needed_alignment(ty);
        // Any buffer of such lanes has this much, whoever wrote the `align`.
        let of_lane = if ty.is_vector() { natural(ty.lane_type()) } else { 1 };
        if needed > 1 && !self.memory.trusts_alignment {
            stated = stated.capped(of_lane);
        } else if needed > 1 && stated.modulus > of_lane {
            self.memory.has_false_alignment |= self.is_false_claim(&address, base, stated.capped(needed));
            stated = stated.capped(needed);
        }
        let alignment = base.plus(&address.offset).best(stated);
        let base = base.best(stated.plus(&address.offset.scaled(-1)));
        (address, Access { base, ..Access::aligned(alignment) })
    }

    /// Drivers delete every `align`, after which LLVM assumes the natural one. Arithmetic can show that up.
    fn is_false_claim(&mut self, address: &Address, base: Alignment, claim: Alignment) -> bool {
        let is_index = |atom: Id| match self.graph.definition(atom).kind {
            Kind::Var(var) => self.graph.var(var).source == VarSource::Index && self.graph.range(atom).max > 0,
            _ => false,
        };
        let mut strides =
            address.offset.terms.iter().filter(|(monomial, _)| matches!(monomial[..], [atom] if is_index(atom)));
        let steps_off = strides.any(|(_, stride)| stride % i64::from(claim.modulus) != 0);
        // No allocator puts a buffer just so far from a boundary that an odd offset lands on one.
        let usual = if self.graph.aliasing().global_at(address.base).is_some() { base.best(claim) } else { base };
        let variable = Address { base: address.base, offset: Affine { constant: 0, ..address.offset.clone() } };
        let implied = claim.shifted(address.offset.constant.wrapping_neg());
        let earlier = *self.memory.claimed.entry(variable).or_insert(implied);
        steps_off || earlier.contradicts(implied) || usual.plus(&address.offset).contradicts(claim)
    }
}
