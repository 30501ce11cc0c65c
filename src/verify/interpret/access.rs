//! A machine's loads and stores, with their checks of bounds and alignment.

use super::data::Role;
use super::machine::{Cause, Leniency, Machine, undefined};
use super::memory::{Pointer, Wish, World};
use super::program::{Access, Slot, Step};
use super::slack::{Lane, Slack};
use crate::diagnostic::Span;
use crate::ir::{Type, low_bits};
use crate::ops::{Cell, Datum, LookUp};

/// The most loads that are remembered as the inputs of a store.
const REMEMBERED_LOADS: usize = 6;

/// What a machine has accessed.
#[derive(Default)]
pub struct Footprint {
    /// By object, the addresses that must exist for the accesses to be in bounds, and the accesses that need them.
    pub extents: Vec<Option<Extent>>,
    /// Whether the part of a load that may stick out counts too, as it does when measuring a buffer.
    pub counts_overhang: bool,
    /// An address to explain.
    pub watched: Option<u64>,
    /// The loads that led up to the last store to `watched`, and that store.
    pub inputs: Vec<Loaded>,
    pub store: Option<Span>,
    recent: Vec<Loaded>,
    has_stored: bool,
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub start: (u64, Option<Span>),
    pub end: (u64, Option<Span>),
}

#[derive(Clone)]
pub struct Loaded {
    pub pointer: Pointer,
    pub ty: Type,
    pub lanes: Vec<Cell>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Load,
    /// A load that need only overlap its object.
    Overhang,
    Store,
}

impl Machine<'_> {
    pub(super) fn load(&mut self, access: &Access, step: &Step, world: &mut World) -> Result<(), Cause> {
        let (to, ty) = (step.to, access.ty.lane_type());
        let wish = |pointer: Pointer| Wish { ty: access.wanted.0, role: access.wanted.1, object: pointer.object };
        if access.mask.is_some() {
            for lane in to.lanes() {
                if let Some(pointer) = self.enabled_lane(access, lane, Kind::Load, step, world)? {
                    let read = self.memory.read(world, pointer.address, access.lane_size, ty, wish(pointer));
                    self.set(to, lane, self.as_loaded(read, pointer));
                }
            }
            return Ok(());
        }
        let pointer = self.aligned(access, 0, world)?;
        let is_aligned = pointer.address.is_multiple_of(access.size.min(self.program.device.access_bytes));
        let may_overhang = self.program.may_overhang && access.ty.is_vector() && is_aligned;
        let pointer =
            self.check(pointer, access.size, if may_overhang { Kind::Overhang } else { Kind::Load }, step, world)?;
        self.claim(access, pointer.address, false)?;
        if access.lane_size == 0 {
            let wish = Wish { ty: Type::I8, ..wish(pointer) };
            let bytes: Vec<_> =
                (0..access.size).map(|at| self.memory.read(world, pointer.address + at, 1, Type::I8, wish)).collect();
            to.lanes().zip(regroup(&bytes, ty.lane_bits())).for_each(|(at, lane)| self.set(to, at, lane));
        } else {
            for (at, address) in to.lanes().zip((pointer.address..).step_by(access.lane_size as usize)) {
                let lane = self.memory.read(world, address, access.lane_size, ty, wish(pointer));
                self.set(to, at, self.as_loaded(lane, pointer));
            }
        }
        if self.footprint.watched.is_some() && pointer.object < Pointer::FIRST_SLOT {
            self.footprint.remember(Loaded {
                pointer,
                ty: access.ty,
                lanes: to.lanes().map(|lane| self.get(to, lane).cell).collect(),
            });
        }
        Ok(())
    }

    /// The bits beyond each entry are unconfirmed, and so could be anything.
    pub(super) fn look_up(
        &mut self,
        look_up: LookUp,
        addresses: Slot,
        step: &Step,
        world: &mut World,
    ) -> Result<(), Cause> {
        const JUNK: u64 = 0xa5c3_96e1_7b2d_f04b;
        let size = u64::from(look_up.entry_bytes);
        for number in 0..4 {
            let given = self.decisive(addresses, (look_up.first_lane + number) as usize, "looks up at")?;
            let pointer = Pointer { object: 0, address: look_up.entry_address(number, given) };
            let pointer = self.check(pointer, size, Kind::Load, step, world)?;
            let ty = Type::int(8 * look_up.entry_bytes);
            let wish = Wish { ty, role: Role::Data, object: pointer.object };
            let Lane { cell: entry, slack } = self.memory.read(world, pointer.address, size, ty, wish);
            let rest = 64 - ty.bits();
            let whole = match rest {
                0 => entry,
                _ => Cell { undef: low_bits(u64::MAX, rest), ..Cell::known(rest, low_bits(JUNK, rest)) }.above(entry),
            };
            let slack = if slack == Slack::Exact { slack } else { Slack::Any };
            for half in 0..2 {
                self.set(step.to, (2 * number + half) as usize, Lane { cell: whole.slice(32 * half, 32), slack });
            }
        }
        Ok(())
    }

    /// LangRef spreads poison over the lane that is loaded. The device reads junk for just those bits.
    fn as_loaded(&self, Lane { cell, slack }: Lane, from: Pointer) -> Lane {
        let cell = match self.program.holds_only_bits && from.object < Pointer::FIRST_SLOT {
            true => {
                Cell { undef: cell.undef | cell.poison.known().unwrap_or(0), ..Cell::defined(cell.bits ^ cell.poison) }
            }
            false => cell.poison_if(cell.poison.any()),
        };
        Lane { cell, slack }
    }

    pub(super) fn store(&mut self, access: &Access, from: Slot, step: &Step, world: &mut World) -> Result<(), Cause> {
        let ty = access.ty.lane_type();
        if access.mask.is_some() {
            for lane in from.lanes() {
                if let Some(pointer) = self.enabled_lane(access, lane, Kind::Store, step, world)? {
                    let value = self.get(from, lane);
                    self.memory.write(world, pointer.address, access.lane_size, ty, value);
                }
            }
            return Ok(());
        }
        let pointer = self.aligned(access, 0, world)?;
        let start = self.check(pointer, access.size, Kind::Store, step, world)?.address;
        self.claim(access, start, true)?;
        if access.lane_size == 0 {
            let lanes: Vec<_> = from.lanes().map(|at| self.get(from, at)).collect();
            for (address, byte) in (start..).zip(regroup(&lanes, 8)) {
                self.memory.write(world, address, 1, Type::I8, byte);
            }
        } else {
            for (at, address) in from.lanes().zip((start..).step_by(access.lane_size as usize)) {
                let value = self.get(from, at);
                self.memory.write(world, address, access.lane_size, ty, value);
            }
        }
        Ok(())
    }

    fn claim(&mut self, access: &Access, start: u64, is_write: bool) -> Result<(), Cause> {
        let admit = |scoped| self.claims.admit(&self.program.scopes, scoped, start..start + access.size, is_write);
        if access.scoped.is_none_or(admit) {
            Ok(())
        } else {
            undefined("accesses bytes against its `!noalias` metadata")
        }
    }

    pub(super) fn alloca(
        &mut self,
        size: u64,
        count: Option<Slot>,
        align: u64,
        to: Slot,
        world: &World,
    ) -> Result<(), Cause> {
        let count = count.map_or(Ok(1), |count| self.decisive(count, 0, "sizes a stack slot by"))?;
        // No more aligned than it asks to be.
        let start =
            (self.slots.last().map_or(world.stack.start, |slot| slot.end) + 1).next_multiple_of(2 * align) + align;
        let end =
            size.checked_mul(count).and_then(|size| size.checked_add(start)).filter(|&end| end <= world.stack.end);
        let object = u16::try_from(self.slots.len()).ok().and_then(|index| index.checked_add(Pointer::FIRST_SLOT));
        let (Some(end), Some(object)) = (end, object) else {
            return Err(Cause::Unsupported("the stack is full".into()));
        };
        self.spend((end - start) / 16)?;
        self.memory.clear(start..end);
        self.slots.push(start..end);
        self.set(to, 0, Lane::known(Type::PTR, Pointer { object, address: start }.pack()));
        Ok(())
    }

    pub(super) fn copy_bytes(
        &mut self,
        to: Slot,
        from: Slot,
        length: Slot,
        may_overlap: bool,
        step: &Step,
        world: &mut World,
    ) -> Result<(), Cause> {
        let Some((to, length)) = self.bytes(to, length, Kind::Store, step, world)? else { return Ok(()) };
        let from = Pointer::unpack(self.decisive(from, 0, "copies from")?);
        let from = self.check(from, length, Kind::Load, step, world)?;
        if !may_overlap && (1..length).contains(&from.address.abs_diff(to)) {
            return super::machine::undefined("copies between ranges that partly overlap");
        }
        let wish = Wish { ty: Type::I8, role: Role::Data, object: from.object };
        let bytes: Vec<_> =
            (from.address..from.address + length).map(|at| self.memory.byte(world, at, at..at + 1, wish)).collect();
        (to..).zip(bytes).for_each(|(address, byte)| self.memory.put(world, address, byte));
        Ok(())
    }

    pub(super) fn fill_bytes(
        &mut self,
        to: Slot,
        byte: Slot,
        length: Slot,
        step: &Step,
        world: &mut World,
    ) -> Result<(), Cause> {
        let Some((to, length)) = self.bytes(to, length, Kind::Store, step, world)? else { return Ok(()) };
        let byte = self.get(byte, 0);
        (to..to + length).for_each(|address| self.memory.write(world, address, 1, Type::I8, byte));
        Ok(())
    }

    /// The address and length of a run of bytes, unless it is empty.
    fn bytes(
        &mut self,
        pointer: Slot,
        length: Slot,
        kind: Kind,
        step: &Step,
        world: &World,
    ) -> Result<Option<(u64, u64)>, Cause> {
        let length = self.decisive(length, 0, "takes a length from")?;
        if length == 0 {
            return Ok(None);
        }
        let pointer = Pointer::unpack(self.decisive(pointer, 0, "accesses memory through")?);
        let pointer = self.check(pointer, length, kind, step, world)?;
        self.spend(length / 4)?;
        Ok(Some((pointer.address, length)))
    }

    fn enabled_lane(
        &mut self,
        access: &Access,
        lane: usize,
        kind: Kind,
        step: &Step,
        world: &World,
    ) -> Result<Option<Pointer>, Cause> {
        if access.lane_size == 0 {
            return Err(Cause::Unsupported("a masked access has lanes of less than a byte".into()));
        }
        if access.mask.map(|mask| self.decisive(mask, lane, "masks an access by")).transpose()? == Some(0) {
            return Ok(None);
        }
        let mut pointer = self.aligned(access, lane, world)?;
        if access.pointer.len == 1 {
            pointer.address += lane as u64 * access.lane_size;
        }
        self.check(pointer, access.lane_size, kind, step, world).map(Some)
    }

    fn aligned(&mut self, access: &Access, lane: usize, world: &World) -> Result<Pointer, Cause> {
        let mut pointer = Pointer::unpack(self.decisive(access.pointer, lane, "accesses memory through")?);
        pointer.address += access.offset;
        let align = access.align.max(access.device_align);
        if pointer.address & (align - 1) == 0 {
            return Ok(pointer);
        }
        // Build drivers delete alignments and `opt` invents new ones, so an offset that belies one outweighs it.
        let id = if pointer.object == 0 { world.object_at(pointer.address).unwrap_or(0) } else { pointer.object };
        let start = world.object(id).map(|object| object.address);
        let is_belied = start.is_none_or(|start| !pointer.address.wrapping_sub(start).is_multiple_of(align));
        if is_belied && self.leniency >= if access.is_fixed { Leniency::FixedOffsets } else { Leniency::AnyOffset } {
            self.was_lenient = true;
            return Ok(pointer);
        }
        Err(Cause::Misaligned { pointer, align })
    }

    /// Checks and records an access. Returns the pointer with the provenance that it turned out to have.
    fn check(
        &mut self,
        mut pointer: Pointer,
        size: u64,
        kind: Kind,
        step: &Step,
        world: &World,
    ) -> Result<Pointer, Cause> {
        let (first, after) = (pointer.address, pointer.address.saturating_add(size));
        let (start, end) = if kind == Kind::Overhang { (after - 1, first + 1) } else { (first, after) };
        if pointer.object == 0 {
            let slot = self.slots.iter().position(|slot| slot.start <= start && end <= slot.end);
            let object = || world.object_at(first).or(world.object_at(after - 1));
            pointer.object = slot.map(|index| Pointer::FIRST_SLOT + index as u16).or_else(object).unwrap_or(0);
        }
        let verb = if kind == Kind::Store { "stores" } else { "loads" };
        let (name, origin, bounds) =
            match (pointer.object.checked_sub(Pointer::FIRST_SLOT), world.object(pointer.object)) {
                (Some(slot), _) => match self.slots.get(usize::from(slot)) {
                    Some(bounds) => ("a stack slot", bounds.start, bounds),
                    None => return undefined(format!("{verb} through a pointer to a stack slot that is gone")),
                },
                (_, Some(object)) if object.is_constant && kind == Kind::Store => {
                    return undefined(format!("stores to the constant {}", object.name));
                }
                (_, Some(object)) => (object.name.as_str(), object.address, &object.bounds),
                _ => return undefined(format!("{verb} at address {first:#x}, where there is no object")),
            };
        if start < bounds.start || end > bounds.end {
            return undefined(format!(
                "{verb} {size} bytes at offset {} of {name}, out of bounds",
                first as i64 - origin as i64
            ));
        }
        // LLVM's alias analysis takes such an access for one of some other object, and may move it past a store.
        let is_sized = world.object(pointer.object).is_none_or(|object| object.is_defined);
        if self.program.keeps_to_object_sizes && is_sized && size > bounds.end - bounds.start {
            return undefined(format!("{verb} {size} bytes of {name}, which is smaller than that"));
        }
        if pointer.object < Pointer::FIRST_SLOT {
            if kind != Kind::Store {
                self.memory.note_load(first..after);
            }
            let (start, end) = if self.footprint.counts_overhang { (first, after) } else { (start, end) };
            self.footprint.extend(pointer.object, Extent { start: (start, step.span), end: (end, step.span) });
            if let Some(watched) = self.footprint.watched.filter(|_| kind == Kind::Store) {
                self.footprint.has_stored = true;
                if (first..after).contains(&watched) {
                    (self.footprint.inputs, self.footprint.store) = (self.footprint.recent.clone(), step.span);
                }
            }
        }
        Ok(pointer)
    }
}

impl Footprint {
    fn extend(&mut self, object: u16, by: Extent) {
        if self.extents.len() <= object.into() {
            self.extents.resize(usize::from(object) + 1, None);
        }
        let extent = self.extents[usize::from(object)].get_or_insert(by);
        if by.start.0 < extent.start.0 {
            extent.start = by.start;
        }
        if by.end.0 > extent.end.0 {
            extent.end = by.end;
        }
    }

    fn remember(&mut self, loaded: Loaded) {
        if std::mem::take(&mut self.has_stored) {
            self.recent.clear();
        }
        if self.recent.len() == REMEMBERED_LOADS {
            self.recent.remove(0);
        }
        self.recent.push(loaded);
    }
}

/// Cuts lanes into ones of another width. What pads the last is not specified.
fn regroup(lanes: &[Lane], width: u32) -> impl Iterator<Item = Lane> + use<> {
    let slack = if lanes.iter().all(|lane| lane.slack == Slack::Exact) { Slack::Exact } else { Slack::Any };
    let padding = Cell { undef: (1 << 7) - 1, ..Cell::known(7, 0) };
    let bits = Datum { ty: Type::VOID, cells: lanes.iter().map(|lane| lane.cell).chain([padding]).collect() };
    bits.view(width).into_iter().map(move |cell| Lane { cell, slack })
}
