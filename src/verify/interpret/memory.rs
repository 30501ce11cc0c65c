//! Memory: objects at real addresses, whose contents are made up when they are first read.
//!
//! The machines of one trial share a [`World`], which holds what no machine has written, and each has a [`Memory`] of
//! its own writes. So a trial costs what the program touches, no buffer's size or element type need be known
//! beforehand, and forgetting both layers stands for a DMA transfer.

use super::data::{Data, Role};
use super::slack::{Lane, Slack, is_nan};
use crate::ir::{Float, Type, low_bits};
use crate::ops::{Cell, Word, format_of};
use rustc_hash::FxHashMap;
use std::ops::Range;

const PAGE_BITS: u32 = 8;

/// No page holds two objects, unless they overlap on purpose.
pub const PAGE: u64 = 1 << PAGE_BITS;

/// An address with its provenance, as it is held in a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    /// Counted from 1. A pointer made from an integer has 0, and may access whatever lies at its address.
    pub object: u16,
    pub address: u64,
}

impl Pointer {
    pub const ADDRESS_BITS: u32 = 48;

    /// The objects from here on are a machine's own stack slots.
    pub const FIRST_SLOT: u16 = 0x8000;

    pub fn unpack(bits: u64) -> Pointer {
        Pointer { object: (bits >> Pointer::ADDRESS_BITS) as u16, address: low_bits(bits, Pointer::ADDRESS_BITS) }
    }

    pub fn pack(self) -> u64 {
        u64::from(self.object) << Pointer::ADDRESS_BITS | low_bits(self.address, Pointer::ADDRESS_BITS)
    }
}

/// A global, or the buffer behind a pointer parameter.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub address: u64,
    /// The addresses that may be accessed. For a buffer, this is only the room that it has been given.
    pub bounds: Range<u64>,
    pub is_buffer: bool,
    pub is_constant: bool,
    /// Whether it is a global that the module defines, so that LLVM knows its size.
    pub is_defined: bool,
    /// The declared type of every element, if there is one.
    pub element: Option<Type>,
    pub sharing: Sharing,
}

/// Who else writes an object while the program waits at a lock or in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Private,
    /// Only the second module has it, so nobody else reads it either.
    Scratch,
    /// A few integers: what the program wrote is its own state, and the rest are settings from the host.
    Settings,
    Shared,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Unset,
    Exact,
    Within,
    Any,
}

/// A byte, and the lane that it was stored as a part of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Byte {
    state: State,
    bits: u8,
    poison: u8,
    undef: u8,
    /// The same byte of the ends of a [`Slack::Within`].
    ends: [u8; 2],
    /// The byte's place in its lane, and the lane's size.
    pub place: u8,
    pub size: u8,
    pub float: Option<Float>,
    /// Whether that lane was a NaN, whose bits stay free even when some are overwritten.
    is_in_nan: bool,
    object: u16,
    /// Since the last event.
    pub is_written: bool,
}

#[derive(Default)]
struct Pages {
    /// For each page of the address space, 1 more than its index in `bytes`, or 0.
    table: Vec<u32>,
    bytes: Vec<(u64, Box<[Byte; PAGE as usize]>)>,
}

/// How to make up the bytes that a read is the first to see.
#[derive(Clone, Copy)]
pub struct Wish {
    pub ty: Type,
    pub role: Role,
    pub object: u16,
}

pub struct World<'a> {
    /// Object `n` is at index `n - 1`.
    pub objects: Vec<Object>,
    /// The buffers that pointers found in memory point to, in turn.
    pub pointees: Vec<u16>,
    /// The addresses that each machine keeps its stack slots at.
    pub stack: Range<u64>,
    pub data: Data<'a>,
    pages: Pages,
}

#[derive(Default)]
pub struct Memory {
    pages: Pages,
    /// The addresses outside the stack that were written since the last event.
    pub written: Vec<u64>,
    /// The same for loads, as one bit for each byte of a block of 64.
    loaded: FxHashMap<u64, u64>,
}

impl Pages {
    /// The bytes of a lane, set or not, if they lie in one page that exists.
    #[inline]
    fn lane(&self, address: u64, size: u64) -> Option<&[Byte]> {
        let index = self.table.get((address >> PAGE_BITS) as usize)?.checked_sub(1)?;
        let start = (address % PAGE) as usize;
        self.bytes[index as usize].1.get(start..start + size as usize)
    }

    /// The bytes from `address` to the end of its page.
    #[inline]
    fn rest_of_page(&mut self, address: u64) -> &mut [Byte] {
        let page = (address >> PAGE_BITS) as usize;
        if self.table.get(page).is_none_or(|&index| index == 0) {
            self.add(page);
        }
        &mut self.bytes[self.table[page] as usize - 1].1[(address % PAGE) as usize..]
    }

    #[inline]
    fn get(&self, address: u64) -> Option<&Byte> {
        let index = self.table.get((address >> PAGE_BITS) as usize)?.checked_sub(1)?;
        Some(&self.bytes[index as usize].1[(address % PAGE) as usize]).filter(|byte| byte.state != State::Unset)
    }

    #[inline]
    fn get_mut(&mut self, address: u64) -> &mut Byte {
        &mut self.rest_of_page(address)[0]
    }

    fn add(&mut self, page: usize) {
        self.table.resize(self.table.len().max(page + 1), 0);
        self.bytes.push((page as u64 * PAGE, Box::new([Byte::default(); PAGE as usize])));
        self.table[page] = self.bytes.len() as u32;
    }

    /// Forgets the objects that are shared, or have the sharing `also`.
    fn forget(&mut self, objects: &[Object], also: Sharing) {
        self.bytes.retain(|(start, _)| {
            self.table[(start >> PAGE_BITS) as usize] = 0;
            let owner = objects.iter().find(|object| object.bounds.start < start + PAGE && *start < object.bounds.end);
            !owner.is_some_and(|owner| owner.sharing == Sharing::Shared || owner.sharing == also)
        });
        for (index, (start, _)) in self.bytes.iter().enumerate() {
            self.table[(start >> PAGE_BITS) as usize] = index as u32 + 1;
        }
    }
}

impl<'a> World<'a> {
    pub fn new(objects: Vec<Object>, pointees: Vec<u16>, stack: Range<u64>, data: Data<'a>) -> World<'a> {
        World { objects, pointees, stack, data, pages: Pages::default() }
    }

    pub fn object(&self, id: u16) -> Option<&Object> {
        self.objects.get(usize::from(id).checked_sub(1)?)
    }

    /// The object that an address lies in; of overlapping buffers, the nearest that starts at or below it.
    pub fn object_at(&self, address: u64) -> Option<u16> {
        let holders = self.objects.iter().zip(1..).filter(|(object, _)| object.bounds.contains(&address));
        holders.min_by_key(|(object, _)| address.wrapping_sub(object.address)).map(|(_, id)| id)
    }

    /// A fresh value of a scalar type.
    pub fn make_up(&mut self, ty: Type, role: Role) -> Lane {
        if !ty.is_pointer() {
            return Lane::known(ty, self.data.lane(ty, role));
        }
        let Some(&object) = self.pointees.first() else { return Lane::known(ty, 0) };
        self.pointees.rotate_left(1);
        Lane::known(ty, Pointer { object, address: self.objects[usize::from(object) - 1].address }.pack())
    }

    /// Lets the outside write everything that it shares with the program.
    pub fn refill(&mut self, memories: [&mut Memory; 2]) {
        self.pages.forget(&self.objects, Sharing::Settings);
        for memory in memories {
            memory.pages.forget(&self.objects, Sharing::Shared);
        }
    }

    /// Makes up the byte at `address` and its neighbours, for a read of the bytes of `lane`.
    fn fill(&mut self, address: u64, lane: Range<u64>, wish: Wish) -> Byte {
        let declared = self.object(wish.object).and_then(|object| Some((object.element?, object.address)));
        let (ty, origin) = match declared {
            Some((element, start)) if wish.ty.is_int() && element.is_float() => (element, start),
            _ => (wish.ty, lane.start),
        };
        let size = if ty.is_numeric() { ty.lane_bits().div_ceil(8).into() } else { lane.end - lane.start };
        let start = address.saturating_sub((address as i64 - origin as i64).rem_euclid(size as i64) as u64);
        for (at, made) in (start..start + size).zip(split(size, ty, self.make_up(ty, wish.role))) {
            let byte = self.pages.get_mut(at);
            if byte.state == State::Unset {
                // Unlike a NaN that the program stored, one that it was given has definite bits.
                *byte = Byte { float: None, is_in_nan: false, ..made };
            }
        }
        *self.pages.get_mut(address)
    }
}

#[inline]
fn split(size: u64, ty: Type, Lane { cell, slack }: Lane) -> impl Iterator<Item = Byte> {
    let (state, ends) = match slack {
        Slack::Exact => (State::Exact, [0; 2]),
        Slack::Within(low, high) => (State::Within, [low, high]),
        Slack::Any => (State::Any, [0; 2]),
    };
    let (mut bits, mut object) = (cell.value(), 0);
    if ty.is_pointer() {
        Pointer { object, address: bits } = Pointer::unpack(bits);
    }
    let (poison, float, size) = (cell.poison.known().unwrap_or(0), format_of(ty), size as u8);
    let is_in_nan = float.is_some_and(|float| is_nan(float, bits));
    // What pads a lane to whole bytes is not specified.
    let undef = cell.undef | !low_bits(u64::MAX, cell.bits.width());
    (0..size).map(move |place| {
        let part = |whole: u64| (whole >> (8 * place)) as u8;
        let (bits, poison, undef, ends) = (part(bits), part(poison), part(undef), [part(ends[0]), part(ends[1])]);
        Byte { state, bits, poison, undef, ends, place, size, float, is_in_nan, object, is_written: false }
    })
}

impl Byte {
    /// Whether both are plainly the same.
    pub fn is_same(self, other: Byte) -> bool {
        (self.state, other.state, self.bits, self.poison) == (State::Exact, State::Exact, other.bits, other.poison)
    }

    pub fn points_to_stack(self) -> bool {
        self.object >= Pointer::FIRST_SLOT
    }
}

impl Memory {
    /// What this machine wrote at an address, if anything.
    pub fn own(&self, address: u64) -> Byte {
        self.pages.get(address).copied().unwrap_or_default()
    }

    /// One byte of a read of the bytes of `lane`.
    #[inline]
    pub fn byte(&self, world: &mut World, address: u64, lane: Range<u64>, wish: Wish) -> Byte {
        match self.pages.get(address).or_else(|| world.pages.get(address)) {
            Some(&byte) => byte,
            None if world.stack.contains(&address) => {
                let junk = (address.wrapping_mul(0x9e37_79b9) >> 16) as u8;
                Byte { state: State::Exact, bits: junk, undef: u8::MAX, size: 1, ..Byte::default() }
            }
            None => world.fill(address, lane, wish),
        }
    }

    /// Reads a lane of type `ty` that takes `size` bytes, at most 8.
    #[inline]
    pub fn read(&self, world: &mut World, address: u64, size: u64, ty: Type, wish: Wish) -> Lane {
        match self.read_plain(world, address, size) {
            Some(bits) if !ty.is_pointer() => Lane::known(ty, bits),
            _ => self.read_any(world, address, size, ty, wish),
        }
    }

    /// The bits of a lane that is all in one layer, exact and defined, as most are.
    #[inline]
    fn read_plain(&self, world: &World, address: u64, size: u64) -> Option<u64> {
        if address % PAGE + size > PAGE {
            return None;
        }
        let bytes = match self.pages.lane(address, size) {
            Some(own) if own.iter().any(|byte| byte.state != State::Unset) => own,
            _ => world.pages.lane(address, size)?,
        };
        let mut bits = 0;
        for byte in bytes.iter().rev() {
            if byte.state != State::Exact || byte.poison | byte.undef != 0 || byte.is_in_nan {
                return None;
            }
            bits = bits << 8 | u64::from(byte.bits);
        }
        Some(bits)
    }

    fn read_any(&self, world: &mut World, address: u64, size: u64, ty: Type, wish: Wish) -> Lane {
        let (float, lane) = (format_of(ty), address..address + size);
        let (mut bits, mut poison, mut undef, mut ends, mut object) = (0, 0, 0, [0, 0], 0);
        let (mut is_exact, mut is_within) = (true, true);
        for place in 0..size {
            let byte = self.byte(world, address + place, lane.clone(), wish);
            let placed = |part: u8| u64::from(part) << (8 * place);
            (bits, poison, undef) =
                (bits | placed(byte.bits), poison | placed(byte.poison), undef | placed(byte.undef));
            (ends, object) = ([ends[0] | placed(byte.ends[0]), ends[1] | placed(byte.ends[1])], byte.object);
            let is_as_stored = (byte.place, byte.size, byte.float) == (place as u8, size as u8, float);
            is_exact &= byte.state == State::Exact && (is_as_stored || !byte.is_in_nan);
            is_within &= byte.state == State::Within && is_as_stored;
        }
        let slack = match (is_exact, is_within) {
            (true, _) => Slack::Exact,
            (_, true) => Slack::Within(ends[0], ends[1]),
            _ => Slack::Any,
        };
        let bits = if ty.is_pointer() { Pointer { object, address: bits }.pack() } else { bits };
        let width = Lane::width(ty);
        let poison = Word::new(width, poison);
        Lane { cell: Cell { bits: Word::new(width, bits), poison, undef: low_bits(undef, width) }, slack }
    }

    pub fn write(&mut self, world: &World, address: u64, size: u64, ty: Type, lane: Lane) {
        let bytes = (address..).zip(split(size, ty, lane));
        if address % PAGE + size > PAGE {
            return bytes.for_each(|(at, byte)| self.put(world, at, byte));
        }
        let is_seen = !world.stack.contains(&address);
        for ((at, byte), old) in bytes.zip(self.pages.rest_of_page(address)) {
            if is_seen && !old.is_written {
                self.written.push(at);
            }
            *old = Byte { is_written: true, ..byte };
        }
    }

    #[inline]
    pub fn put(&mut self, world: &World, address: u64, byte: Byte) {
        let old = std::mem::replace(self.pages.get_mut(address), Byte { is_written: true, ..byte });
        if !old.is_written && !world.stack.contains(&address) {
            self.written.push(address);
        }
    }

    /// Makes a stack slot uninitialized.
    pub fn clear(&mut self, addresses: Range<u64>) {
        for address in addresses {
            if self.pages.get(address).is_some() {
                *self.pages.get_mut(address) = Byte::default();
            }
        }
    }

    pub fn note_load(&mut self, addresses: Range<u64>) {
        for block in addresses.start / 64..addresses.end.div_ceil(64) {
            let (first, after) = (addresses.start.saturating_sub(64 * block), (addresses.end - 64 * block).min(64));
            *self.loaded.entry(block).or_default() |= low_bits(u64::MAX, after as u32) & u64::MAX << first;
        }
    }

    /// Whether the byte was loaded since the last event.
    pub fn was_loaded(&self, address: u64) -> bool {
        self.loaded.get(&(address / 64)).is_some_and(|bits| bits >> (address % 64) & 1 == 1)
    }

    /// Starts a new stretch between events.
    pub fn settle(&mut self) {
        self.loaded.clear();
        for address in self.written.drain(..) {
            self.pages.get_mut(address).is_written = false;
        }
    }
}
