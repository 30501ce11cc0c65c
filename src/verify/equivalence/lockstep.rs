//! One trial: both machines run to their next event, are compared, get the same answer from outside, and go on.

use super::setup::attribute_number;
use super::subject::Subject;
use crate::diagnostic::Span;
use crate::ir::{Element, Name, Type};
use crate::ops::Modes;
use crate::verify::interpret::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An endless core is stopped once it has passed one event this often without running new code.
const ROUNDS: u32 = 3;
pub const FEWEST_ROUNDS: u32 = 2;

/// And once it has taken this share of the steps asked for, or this many times more while some effects have not run.
const ROUND_SHARE: u64 = 64;
const PATIENCE: u64 = 16;
const LEAST_ROUND_STEPS: u64 = 1 << 10;

/// The second machine may take a fixed number of steps, and this many for each of the first's.
const SLOWDOWN: (u64, u64) = (1 << 20, 512);

pub enum Ending {
    Agreed,
    /// They agreed, but the original's results could all have been anything.
    Unbounded,
    Differed(Mismatch),
    /// The original cannot finish this trial.
    Invalid(Fault),
    /// The second machine cannot, though it may not be wrong.
    Stuck(Fault),
}

/// Each array has the original first.
pub enum Mismatch {
    Fault(Fault),
    /// The calls reached, or `None` for the return.
    Event([(Option<Name>, Option<Span>); 2]),
    Value {
        place: Place,
        ty: Type,
        lanes: Box<[Lane; 2]>,
    },
    StrayStore(u64),
    StrayLoad {
        object: u16,
        address: u64,
        span: Option<Span>,
    },
}

pub enum Place {
    Memory(u64),
    /// A lane of the operands of a call, or of the result.
    Operand(Option<Name>, usize),
    Control(Option<Name>, usize),
    /// A byte of a stack slot that was passed to a call.
    Slot(u64),
}

pub struct Lockstep<'a> {
    pub world: World<'a>,
    pub machines: [Machine<'a>; 2],
    pub arguments: Vec<Lane>,
    /// How many have passed.
    pub events: u64,
    /// An endless core is stopped once it has passed one event this often without running new code.
    pub rounds: u32,
    /// The most steps that the second machine may take, however many the first has taken.
    pub most_steps: u64,
    subject: &'a Subject<'a>,
    /// The index among the objects of the first parameter's buffer.
    first_buffer: usize,
    random: fastrand::Rng,
    /// The stack slots that the outside knows, in each machine.
    escaped: Vec<[Range<u64>; 2]>,
    /// Whether a compared value had bounds, and whether one had none.
    has_seen: [bool; 2],
}

impl Mismatch {
    pub fn address(&self) -> Option<u64> {
        match *self {
            Mismatch::Value { place: Place::Memory(address), .. } | Mismatch::StrayStore(address) => Some(address),
            _ => None,
        }
    }
}

impl<'a> Lockstep<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        world: World<'a>,
        machines: [Machine<'a>; 2],
        arguments: Vec<Lane>,
        first_buffer: usize,
        random: fastrand::Rng,
    ) -> Lockstep<'a> {
        Lockstep {
            world,
            machines,
            arguments,
            events: 0,
            rounds: ROUNDS,
            most_steps: u64::MAX,
            subject,
            first_buffer,
            random,
            escaped: Vec::new(),
            has_seen: [false; 2],
        }
    }

    pub fn run(&mut self) -> Ending {
        match self.advance().and_then(|()| self.compare_extents().map_err(Ending::Differed)) {
            Ok(()) if self.has_seen == [false, true] => Ending::Unbounded,
            Ok(()) => Ending::Agreed,
            Err(ending) => ending,
        }
    }

    fn advance(&mut self) -> Result<(), Ending> {
        let (mut repeats, mut blocks_run) = (FxHashMap::default(), 0);
        loop {
            let [before, after] = &mut self.machines;
            let expected = before.run(&mut self.world).map_err(Ending::Invalid)?;
            after.step_limit = self.most_steps.min(SLOWDOWN.0 + SLOWDOWN.1 * before.steps);
            // Only the device suffers from an invented alignment that is left as it was.
            if before.was_lenient && !self.subject.is_device {
                after.leniency = before.leniency;
            }
            let actual = after.run(&mut self.world).map_err(|fault| match fault.cause {
                Cause::Undefined(_) | Cause::Misaligned { .. } => Ending::Differed(Mismatch::Fault(fault)),
                Cause::OutOfSteps | Cause::Unsupported(_) => Ending::Stuck(fault),
            })?;
            self.compare([expected, actual]).map_err(Ending::Differed)?;
            let (Pause::Event(expected, _), Pause::Event(actual, _)) = (expected, actual) else { return Ok(()) };
            if std::mem::replace(&mut blocks_run, self.machines[0].blocks_run) < self.machines[0].blocks_run {
                repeats.clear();
            }
            let repeats = repeats.entry(std::ptr::from_ref(expected)).or_insert(0);
            *repeats += 1;
            if *repeats >= self.rounds && self.has_run_enough() {
                return Ok(());
            }
            self.answer([expected, actual]);
        }
    }

    fn has_run_enough(&self) -> bool {
        let machine = &self.machines[0];
        let budget = (self.subject.options.effort.steps / ROUND_SHARE).max(LEAST_ROUND_STEPS);
        let is_covered = || {
            machine.program.blocks.iter().zip(&machine.has_run).all(|(block, &has_run)| has_run || !block.has_effects)
        };
        self.work() >= budget * PATIENCE || (self.work() >= budget && is_covered())
    }

    /// The original's steps, with several for each event.
    pub fn work(&self) -> u64 {
        self.machines[0].steps + 16 * self.events
    }

    fn compare(&mut self, pauses: [Pause; 2]) -> Result<(), Mismatch> {
        let parts = pauses.map(|pause| match pause {
            Pause::Event(outside, span) => (Some(outside.name), span, &outside.operands[..]),
            Pause::Return(leaves, span) => (None, span, leaves),
        });
        let (name, types) =
            (parts[0].0, |side: usize| parts[side].2.iter().map(|leaf| super::without_pointee(leaf.ty)));
        if name != parts[1].0 || !types(0).eq(types(1)) {
            return Err(Mismatch::Event(parts.map(|(name, span, _)| (name, span))));
        }
        let lanes: Vec<_> = self.machines[0].lanes(parts[0].2).zip(self.machines[1].lanes(parts[1].2)).collect();
        for (index, ((ty, expected), (_, actual))) in lanes.into_iter().enumerate() {
            if !(ty.is_pointer() && self.escape([expected, actual])) {
                self.compare_lanes(Place::Operand(name, index), ty, [expected, actual])?;
            }
        }
        let control = self.machines.each_ref().map(Machine::control);
        if let Some(register) = (0..control[0].len()).find(|&register| control[0][register] != control[1][register]) {
            let lanes = Box::new(control.map(|values| Lane::known(Type::I32, values[register].into())));
            return Err(Mismatch::Value { place: Place::Control(name, register), ty: Type::I32, lanes });
        }
        self.compare_memory()?;
        let machines = &self.machines;
        self.escaped.retain(|slots| name.is_some() && (0..2).all(|side| machines[side].slots.contains(&slots[side])));
        for [before, after] in self.escaped.clone() {
            for (offset, addresses) in before.zip(after).enumerate() {
                self.compare_byte(addresses.into(), |_| Place::Slot(offset as u64))?;
            }
        }
        Ok(())
    }

    /// Pairs two stack slots, if both pointers lie equally far into one.
    fn escape(&mut self, pointers: [Lane; 2]) -> bool {
        let slot = |side: usize| {
            let Pointer { object, address } = Pointer::unpack(pointers[side].cell.value());
            let slot = self.machines[side].slots.get(usize::from(object.checked_sub(Pointer::FIRST_SLOT)?))?;
            Some((slot.clone(), address.wrapping_sub(slot.start)))
        };
        let Some((before, after)) = slot(0).zip(slot(1)).filter(|(before, after)| before.1 == after.1) else {
            return false;
        };
        let slots = [before.0, after.0];
        if !self.escaped.contains(&slots) {
            self.escaped.push(slots);
        }
        true
    }

    fn compare_lanes(&mut self, place: Place, ty: Type, lanes: [Lane; 2]) -> Result<(), Mismatch> {
        let [mut expected, mut actual] = lanes;
        if ty.is_pointer() {
            for lane in [&mut expected, &mut actual] {
                lane.cell.bits = lane.cell.bits.like(Pointer::unpack(lane.cell.value()).address as i64);
            }
        }
        self.has_seen[usize::from(expected.slack == Slack::Any)] = true;
        let with_bits = |bits: u64| crate::ops::Cell { bits: actual.cell.bits.like(bits as i64), ..actual.cell };
        let ends = if let Slack::Within(low, high) = actual.slack { Some([low, high].map(with_bits)) } else { None };
        let mut possible = [actual.cell].into_iter().chain(ends.into_iter().flatten());
        match possible.find(|&cell| !self.subject.latitude().allows(ty, expected, cell)) {
            Some(cell) => Err(Mismatch::Value { place, ty, lanes: Box::new([expected, Lane { cell, ..actual }]) }),
            None => Ok(()),
        }
    }

    fn compare_memory(&mut self) -> Result<(), Mismatch> {
        for at in 0..self.machines[0].memory.written.len() {
            let address = self.machines[0].memory.written[at];
            self.compare_byte([address; 2], Place::Memory)?;
        }
        for at in 0..self.machines[1].memory.written.len() {
            let address = self.machines[1].memory.written[at];
            let object = || self.world.object_at(address).and_then(|id| self.world.object(id));
            if self.machines[0].memory.own(address).is_written
                || object().is_some_and(|object| object.sharing == Sharing::Scratch)
            {
                continue;
            }
            // A byte that the original loads here is no DMA's, so it may be written back unchanged.
            if !self.machines[0].memory.was_loaded(address) {
                return Err(Mismatch::StrayStore(address));
            }
            self.compare_byte([address; 2], Place::Memory)?;
        }
        self.machines.iter_mut().for_each(|machine| machine.memory.settle());
        Ok(())
    }

    /// Compares a byte, or if need be the whole lane that the original stored it in.
    fn compare_byte(&mut self, addresses: [u64; 2], place: impl Fn(u64) -> Place) -> Result<(), Mismatch> {
        let [expected, actual] = [0, 1].map(|side| self.machines[side].memory.own(addresses[side]));
        if expected.is_same(actual) || (expected.points_to_stack() && actual.points_to_stack()) {
            self.has_seen[0] = true;
            return Ok(());
        }
        let is_intact = (0..expected.size).all(|place| {
            let byte =
                self.machines[0].memory.own((addresses[0] + u64::from(place)).wrapping_sub(expected.place.into()));
            (byte.place, byte.size, byte.float) == (place, expected.size, expected.float)
        });
        let (back, size, ty) = match (is_intact && expected.size > 0, expected.float) {
            (true, Some(float)) => (expected.place, expected.size, Type::scalar(Element::Float(float))),
            (true, None) => (expected.place, expected.size, Type::int(8 * u32::from(expected.size))),
            (false, _) => (0, 1, Type::I8),
        };
        let starts = addresses.map(|address| address.saturating_sub(back.into()));
        let wish = Wish { ty, role: Role::Data, object: 0 };
        let lanes =
            [0, 1].map(|side| self.machines[side].memory.read(&mut self.world, starts[side], size.into(), ty, wish));
        self.compare_lanes(place(starts[0]), ty, lanes)
    }

    /// A buffer is taken to be just as large as the original's accesses and attributes show.
    fn compare_extents(&self) -> Result<(), Mismatch> {
        let params = self.subject.functions[0].params.iter().filter(|param| param.ty.is_pointer());
        let promised: Vec<_> = params.map(|param| attribute_number(param, "dereferenceable").unwrap_or(0)).collect();
        for (id, object) in (1..).zip(&self.world.objects).filter(|(_, object)| object.is_buffer) {
            let [known, needed] =
                self.machines.each_ref().map(|machine| machine.footprint.extents.get(id).copied().flatten());
            let Some(needed) = needed else { continue };
            let promised =
                (id - 1).checked_sub(self.first_buffer).and_then(|at| promised.get(at)).copied().unwrap_or(0);
            let start = known.map_or(object.address, |known| known.start.0.min(object.address));
            let end = known.map_or(0, |known| known.end.0).max(object.address + promised);
            let stray = match () {
                _ if needed.start.0 < start => needed.start,
                _ if needed.end.0 > end => (needed.end.0 - 1, needed.end.1),
                _ => continue,
            };
            return Err(Mismatch::StrayLoad { object: id as u16, address: stray.0, span: stray.1 });
        }
        Ok(())
    }

    /// Does to both machines what the outside might do during a call.
    fn answer(&mut self, calls: [&Outside; 2]) {
        self.events += 1;
        for (expected, actual) in calls[0].results.iter().zip(&calls[1].results) {
            for at in expected.slot.lanes().take(actual.slot.len as usize) {
                let lane = self.world.make_up(expected.ty.lane_type(), calls[0].role);
                self.machines[0].set(expected.slot, at, lane);
                self.machines[1].set(actual.slot, at, lane);
            }
        }
        let [before, after] = &mut self.machines;
        // The peers of a sub-group run at times of their own, so their memory has to stay as it is.
        if calls[0].reach >= Reach::Memory && !before.program.has_waves && !after.program.has_waves {
            self.world.refill([&mut before.memory, &mut after.memory]);
            for addresses in self.escaped.iter().flat_map(|[before, after]| before.clone().zip(after.clone())) {
                let byte = self.world.make_up(Type::I8, Role::Data);
                before.memory.write(&self.world, addresses.0, 1, Type::I8, byte);
                after.memory.write(&self.world, addresses.1, 1, Type::I8, byte);
            }
        }
        // Kernels are known to leave their own modes behind.
        if calls[0].reach == Reach::Everything && self.random.bool() {
            let device = self.subject.programs[1].device;
            for (register, values) in
                [(device.rounding, &Modes::ROUNDINGS[..]), (device.saturation, &Modes::SATURATIONS)]
            {
                let value = values[self.random.usize(..values.len())].into();
                self.machines.iter_mut().for_each(|machine| machine.set_control(register, value));
            }
        }
    }
}
