//! Runs a [`Program`] from one event to the next.

use super::access::Footprint;
use super::data::{Data, Family, Role};
use super::memory::{Memory, Pointer, World};
use super::program::{Action, Compute, Edge, Initial, Leaf, Offset, Outside, Program, Routine, Slot, Step, Trips};
use super::scopes::Claims;
use super::slack::{Lane, Latitude, Slack, Slacks};
use crate::cost::CONTROL_REGISTERS;
use crate::diagnostic::Span;
use crate::ir::{Name, Type, low_bits, sign_extend};
use crate::ops::{self, Cell, Datum, Filler, Word};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::ops::Range;

/// The deepest nest of calls.
const MAX_DEPTH: usize = 256;

/// Why a machine cannot go on.
#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// Completes "the program ...".
    Undefined(String),
    /// An access or an assumption needs its object to lie elsewhere.
    Misaligned {
        pointer: Pointer,
        align: u64,
    },
    OutOfSteps,
    Unsupported(String),
}

/// Where a machine has paused.
#[derive(Clone, Copy)]
pub enum Pause<'a> {
    Event(&'a Outside, Option<Span>),
    Return(&'a [Leaf], Option<Span>),
}

/// What a machine does when an access is less aligned than it states, at an offset that no input could mend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leniency {
    None,
    FixedOffsets,
    AnyOffset,
}

struct Frame<'a> {
    routine: &'a Routine,
    step: usize,
    registers: Vec<Datum>,
    slack: Vec<Slacks>,
    slots: usize,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub memory: Memory,
    control: [u32; CONTROL_REGISTERS],
    arithmetic: ops::Machine,
    /// Grows by each block's work. Passing `step_limit` is a fault.
    pub steps: u64,
    pub step_limit: u64,
    pub leniency: Leniency,
    pub was_lenient: bool,
    /// Whether control or an address has depended on a value that could as well have been another.
    pub took_liberties: bool,
    /// Whether a run says nothing once it has put values into blocks that may not hold them exactly.
    pub expects_exact_blocks: bool,
    /// The first operation whose results were made up.
    pub opaque: Option<Name>,
    /// For each of [`Program::blocks`], whether it has run.
    pub has_run: Vec<bool>,
    pub blocks_run: usize,
    pub footprint: Footprint,
    /// Its number in the sub-group. Lane 0 has the others as its peers.
    pub lane: u64,
    pub peers: Vec<Machine<'a>>,
    pub(super) waiting: Option<super::sub_group::Waiting<'a>>,
    /// How many a peer has passed.
    pub(super) events: u64,
    pub(super) claims: Claims,
    /// The addresses of the live stack slots.
    pub slots: Vec<Range<u64>>,
    /// Set if the machine keeps each lane's slack.
    latitude: Option<Latitude>,
    symbols: Vec<Pointer>,
    registers: Vec<Datum>,
    /// By register. Empty unless there is a `latitude`.
    slack: Vec<Slacks>,
    routine: &'a Routine,
    step: usize,
    callers: Vec<Frame<'a>>,
    scratch: Vec<Datum>,
    scratch_slack: Vec<Slacks>,
}

pub(super) fn undefined<T>(what: impl Into<String>) -> Result<T, Cause> {
    Err(Cause::Undefined(what.into()))
}

impl<'a> Machine<'a> {
    /// `symbols` has the address of each of [`Program::symbols`], and `arguments` the lanes of all parameters.
    pub fn new(
        program: &'a Program,
        symbols: Vec<Pointer>,
        arguments: &[Lane],
        filler: Filler,
        latitude: Option<Latitude>,
    ) -> Machine<'a> {
        let routine = &program.routines[0];
        let mut machine = Machine {
            program,
            memory: Memory::default(),
            control: [0; CONTROL_REGISTERS],
            arithmetic: ops::Machine {
                filler,
                quirks: program.device.arithmetic.assuming(0),
                ..ops::Machine::new(0, 0)
            },
            steps: 0,
            step_limit: u64::MAX,
            leniency: Leniency::None,
            was_lenient: false,
            took_liberties: false,
            expects_exact_blocks: false,
            opaque: None,
            has_run: vec![false; program.blocks.len()],
            blocks_run: 1,
            footprint: Footprint::default(),
            lane: 0,
            peers: Vec::new(),
            waiting: None,
            events: 0,
            claims: Claims::default(),
            slots: Vec::new(),
            latitude,
            symbols,
            registers: routine.registers.clone(),
            slack: vec![Slacks::new(); if latitude.is_some() { routine.registers.len() } else { 0 }],
            routine,
            step: 0,
            callers: Vec::new(),
            scratch: Vec::new(),
            scratch_slack: Vec::new(),
        };
        for ((slot, at), &lane) in
            routine.params.iter().flat_map(|&slot| slot.lanes().map(move |at| (slot, at))).zip(arguments)
        {
            machine.set(slot, at, lane);
        }
        machine.has_run[0] = true;
        machine.steps = program.blocks[0].work.into();
        machine
    }

    /// Gives the symbols for which `is_initial` holds their initializers.
    pub fn initialize(&mut self, world: &World, is_initial: impl Fn(Pointer) -> bool) {
        for (&symbol, pieces) in
            self.symbols.iter().zip(&self.program.initializers).filter(|(symbol, _)| is_initial(**symbol))
        {
            for (offset, piece) in pieces {
                let mut write = |at: u64, size, ty, bits| {
                    self.memory.write(world, symbol.address + at, size, ty, Lane::known(ty, bits))
                };
                match *piece {
                    Initial::Lane(ty, size, bits) => write(*offset, size, ty, bits),
                    Initial::Zeros(length) => (*offset..offset + length).for_each(|at| write(at, 1, Type::I8, 0)),
                    Initial::Address(size, target, by) => {
                        let Pointer { object, address } = self.symbols[target];
                        write(*offset, size, Type::PTR, Pointer { object, address: address.wrapping_add(by) }.pack());
                    }
                }
            }
        }
        self.memory.settle();
    }

    pub fn is_in_callee(&self) -> bool {
        !self.callers.is_empty()
    }

    /// `guess` has a bit for each of the device's unconfirmed quirks that holds.
    pub fn assume_quirks(&mut self, guess: u8) {
        self.arithmetic.quirks = self.program.device.arithmetic.assuming(guess);
    }

    pub fn control(&self) -> [u32; CONTROL_REGISTERS] {
        self.control
    }

    pub fn set_control(&mut self, register: usize, value: u32) {
        self.control[register] = value;
        self.arithmetic.rounding = Word::new(4, self.control[self.program.device.rounding].into());
        self.arithmetic.saturation = Word::new(2, self.control[self.program.device.saturation].into());
    }

    /// Runs to the next event, or to the entry's return. After an event, set its results and call this again.
    pub fn run(&mut self, world: &mut World) -> Result<Pause<'a>, Fault> {
        loop {
            let step = &self.routine.steps[self.step];
            self.step += 1;
            match self.execute(step, world) {
                Ok(None) => {}
                Ok(Some(pause)) => return Ok(pause),
                Err(cause) => return Err(Fault { cause, span: step.span }),
            }
        }
    }

    /// A lane of a slot. A scalar stands for any lane.
    #[inline]
    pub fn get(&self, slot: Slot, lane: usize) -> Lane {
        let (register, at) = (slot.register as usize, slot.at as usize + if slot.len == 1 { 0 } else { lane });
        let slack = self.slack.get(register).and_then(|slacks| slacks.get(at)).copied();
        Lane { cell: self.registers[register].cells[at], slack: slack.unwrap_or(Slack::Exact) }
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lane: usize, Lane { cell, slack }: Lane) {
        let (cells, at) = (&mut self.registers[slot.register as usize].cells, slot.at as usize + lane);
        cells[at] = cell;
        if let Some(slacks) = self.slack.get_mut(slot.register as usize) {
            slacks.resize(cells.len(), Slack::Exact);
            slacks[at] = slack;
        }
    }

    /// The bits of a lane that decides what happens next. `what` completes "the program ... poison".
    #[inline]
    pub(super) fn decisive(&mut self, slot: Slot, lane: usize, what: &str) -> Result<u64, Cause> {
        let Lane { cell, slack } = self.get(slot, lane);
        self.took_liberties |= slack != Slack::Exact || cell.undef != 0;
        if cell.is_poison() { undefined(format!("{what} poison")) } else { Ok(cell.value()) }
    }

    #[inline]
    fn execute(&mut self, step: &'a Step, world: &mut World) -> Result<Option<Pause<'a>>, Cause> {
        let to = step.to;
        match &step.action {
            Action::Compute(compute) => self.compute(compute, to)?,
            &Action::Copy(from) => to.lanes().for_each(|lane| self.set(to, lane, self.get(from, lane))),
            Action::Symbol(index) => self.set(to, 0, Lane::known(Type::PTR, self.symbols[*index].pack())),
            Action::Offset(offset) => to.lanes().for_each(|lane| self.offset(offset, to, lane)),
            &Action::Expose(from, bits) => {
                self.convert(from, to, |pointer| {
                    Ok(low_bits(sign_extend(pointer, Pointer::ADDRESS_BITS) as u64, bits))
                })?;
            }
            &Action::Forge(from, bits) => self.convert(from, to, |address| match low_bits(address, bits) {
                address if sign_extend(address, Pointer::ADDRESS_BITS) as u64 == address => {
                    Ok(Pointer { object: 0, address }.pack())
                }
                _ => undefined("makes a pointer outside the address space"),
            })?,
            Action::Load(access) => self.load(access, step, world)?,
            &Action::LookUp(look_up, addresses) => self.look_up(look_up, addresses, step, world)?,
            Action::Store(access, from) => self.store(access, *from, step, world)?,
            &Action::Alloca { size, count, align } => self.alloca(size, count, align, to, world)?,
            &Action::CopyBytes { to, from, length, may_overlap } => {
                self.copy_bytes(to, from, length, may_overlap, step, world)?
            }
            &Action::FillBytes { to, byte, length } => self.fill_bytes(to, byte, length, step, world)?,
            &Action::Assume { condition, about } => self.assume(condition, about)?,
            &Action::AssumeAligned { pointer, align, offset } => {
                let value = |slot| self.get(slot, 0).cell.value();
                let (bits, align) = (value(pointer), value(align));
                if align.is_power_of_two() && !bits.wrapping_sub(offset.map_or(0, value)).is_multiple_of(align) {
                    return Err(Cause::Misaligned { pointer: Pointer::unpack(bits), align });
                }
            }
            Action::RenewScopes => self.claims.renew(),
            &Action::GetControl(register) => {
                let value = self.control[self.control_register(register)?];
                self.set(to, 0, Lane::known(Type::I32, value.into()));
            }
            &Action::SetControl(register, value) => {
                let (register, value) =
                    (self.control_register(register)?, self.decisive(value, 0, "sets a control register to")?);
                self.set_control(register, value as u32);
            }
            Action::Call(routine, arguments) => self.call(&self.program.routines[*routine], arguments)?,
            Action::Event(outside) => return Ok(Some(Pause::Event(outside, step.span))),
            Action::Opaque(outside) => {
                let inputs: Vec<_> = outside.operands.iter().map(|leaf| leaf.slot).collect();
                self.opaque(outside.name, &inputs, &outside.results);
            }
            Action::Wave(wave) => return self.reduce(wave, to, self.step, world),
            Action::Jump(edge) => self.follow(edge)?,
            Action::Switch(tested, cases, default) => {
                let value = self.decisive(*tested, 0, "branches on")?;
                self.follow(cases.iter().find(|(case, _)| *case == value).map_or(default, |(_, edge)| edge))?;
            }
            Action::Return(result, leaves) => match self.callers.pop() {
                Some(caller) => self.resume(caller, *result),
                None => return Ok(Some(Pause::Return(leaves, step.span))),
            },
            Action::Unreachable => return undefined("reaches `unreachable`"),
            Action::Unsupported(reason) => return Err(Cause::Unsupported(reason.clone())),
        }
        Ok(None)
    }

    #[inline]
    fn compute(&mut self, compute: &Compute, to: Slot) -> Result<(), Cause> {
        self.arithmetic.device = compute.is_device;
        if !self.take_shortcut(compute, to) {
            self.evaluate(compute, to)?;
        } else if self.latitude.is_some() {
            self.track(compute, to);
        }
        Ok(())
    }

    #[inline]
    fn take_shortcut(&mut self, compute: &Compute, to: Slot) -> bool {
        let Some(shortcut) = &compute.shortcut else { return false };
        let register = to.register as usize;
        if to.len == 1 {
            let mut result = [self.registers[register].cells[0]];
            let is_taken = shortcut.apply(&self.registers, &compute.operands, &mut result).is_some();
            self.registers[register].cells[0] = result[0];
            return is_taken;
        }
        let mut result = std::mem::take(&mut self.registers[register].cells);
        let is_taken = shortcut.apply(&self.registers, &compute.operands, &mut result).is_some();
        self.registers[register].cells = result;
        is_taken
    }

    /// Works out the slack of a result, if the machine keeps it.
    fn track(&mut self, compute: &Compute, to: Slot) {
        let Some(latitude) = self.latitude else { return };
        let register = to.register as usize;
        let is_exact = |&at: &u32| self.slack[at as usize].iter().all(|&slack| slack == Slack::Exact);
        if !compute.may_loosen() && compute.operands.iter().all(is_exact) {
            self.slack[register].clear();
            return;
        }
        let operands: SmallVec<[&Datum; 6]> = compute.operands.iter().map(|&at| &self.registers[at as usize]).collect();
        let slacks: SmallVec<[&[Slack]; 6]> = compute.operands.iter().map(|&at| &self.slack[at as usize][..]).collect();
        let slack = latitude.track(compute, &self.arithmetic, &operands, &slacks, &self.registers[register]);
        drop(slacks);
        self.slack[register] = slack;
    }

    #[inline(never)]
    fn evaluate(&mut self, compute: &Compute, to: Slot) -> Result<(), Cause> {
        let operands: SmallVec<[&Datum; 6]> = compute.operands.iter().map(|&at| &self.registers[at as usize]).collect();
        let mut result = match compute.op.evaluate(&mut self.arithmetic, compute.flags, compute.ty, &operands) {
            Ok(result) => result,
            Err(ops::Fault::Undefined) => {
                return undefined(format!("gives `{}` operands on which it is undefined", compute.op));
            }
            Err(ops::Fault::Unknown) => {
                let whole = |&register: &u32| Slot {
                    register,
                    at: 0,
                    len: self.registers[register as usize].cells.len() as u32,
                };
                let inputs: Vec<_> = compute.operands.iter().map(whole).collect();
                drop(operands);
                self.opaque(compute.op.name().into(), &inputs, &[Leaf { slot: to, ty: compute.ty }]);
                return Ok(());
            }
        };
        let is_small_and_whole = |cell: &Cell| {
            let value = f32::from_bits(cell.value() as u32);
            value.fract() == 0.0 && value.abs() <= i8::MAX.into()
        };
        if self.expects_exact_blocks
            && compute.op.rounds_to_blocks()
            && !operands[0].cells.iter().all(is_small_and_whole)
        {
            self.opaque.get_or_insert(compute.op.name().into());
        }
        if compute.shape.regroups() {
            // LangRef spreads poison over the new lanes, and LLVM's folders act on that.
            result.cells.iter_mut().for_each(|cell| *cell = cell.poison_if(cell.poison.any()));
        }
        drop(operands);
        self.registers[to.register as usize] = result;
        self.track(compute, to);
        Ok(())
    }

    fn convert(&mut self, from: Slot, to: Slot, convert: impl Fn(u64) -> Result<u64, Cause>) -> Result<(), Cause> {
        for lane in to.lanes() {
            let source = self.get(from, lane);
            let bits = if source.cell.is_poison() { 0 } else { convert(source.cell.value())? };
            let cell = Cell::computed(Word::new(self.get(to, lane).cell.bits.width(), bits), &[source.cell]);
            self.set(
                to,
                lane,
                Lane { cell, slack: if source.slack == Slack::Exact { Slack::Exact } else { Slack::Any } },
            );
        }
        Ok(())
    }

    #[inline]
    fn offset(&mut self, offset: &Offset, to: Slot, lane: usize) {
        let Lane { mut cell, mut slack } = self.get(offset.base, lane);
        let (mut bytes, mut is_poison) = (i128::from(offset.constant), false);
        for &(slot, bits, stride) in &offset.terms {
            let index = self.get(slot, lane);
            slack = if index.slack == Slack::Exact { slack } else { Slack::Any };
            (is_poison, cell.undef) = (is_poison | index.cell.is_poison(), cell.undef | index.cell.undef);
            bytes = bytes.wrapping_add(i128::from(sign_extend(index.cell.value(), bits)) * i128::from(stride));
        }
        is_poison |= !offset.may_wrap && i128::from(sign_extend(bytes as u64, offset.index_bits.min(64))) != bytes;
        let Pointer { object, address } = Pointer::unpack(cell.value());
        cell.bits = Word::new(
            64,
            Pointer { object, address: low_bits(address.wrapping_add(bytes as u64), offset.index_bits) }.pack(),
        );
        self.set(to, lane, Lane { cell: cell.poison_if(Word::from_bool(is_poison)), slack });
    }

    fn assume(&mut self, condition: Slot, about: Option<Slot>) -> Result<(), Cause> {
        if self.decisive(condition, 0, "assumes")? == 1 {
            return Ok(());
        }
        match about.map(|slot| Pointer::unpack(self.get(slot, 0).cell.value())) {
            Some(pointer) => Err(Cause::Misaligned { pointer, align: 2 << pointer.address.trailing_zeros().min(32) }),
            None => undefined("breaks an `llvm.assume`"),
        }
    }

    fn control_register(&mut self, register: Slot) -> Result<usize, Cause> {
        let index = self.decisive(register, 0, "takes a control register's number from")? as usize;
        if index < CONTROL_REGISTERS { Ok(index) } else { undefined(format!("uses control register {index}")) }
    }

    /// Every lane of some values, with its type.
    pub fn lanes(&self, leaves: &[Leaf]) -> impl Iterator<Item = (Type, Lane)> {
        leaves
            .iter()
            .flat_map(move |leaf| leaf.slot.lanes().map(move |lane| (leaf.ty.lane_type(), self.get(leaf.slot, lane))))
    }

    /// Gives `results` values that depend on nothing but the name and `inputs`.
    fn opaque(&mut self, name: Name, inputs: &[Slot], results: &[Leaf]) {
        self.opaque.get_or_insert(name);
        let inputs: Vec<_> = inputs
            .iter()
            .flat_map(|&slot| slot.lanes().map(move |at| (slot, at)))
            .map(|(slot, at)| self.get(slot, at))
            .collect();
        let slack = if inputs.iter().all(|lane| lane.slack == Slack::Exact) { Slack::Exact } else { Slack::Any };
        let defined_bits = |&Lane { cell, .. }| if cell.is_poison() { 0 } else { cell.value() & !cell.undef };
        self.make_up((name.as_str(), inputs.iter().map(defined_bits).collect::<Vec<_>>()), results, slack);
    }

    /// The same lane gets the same results for the same key.
    pub(super) fn make_up(&mut self, key: impl std::hash::Hash, results: &[Leaf], slack: Slack) {
        let seed = rustc_hash::FxBuildHasher.hash_one((key, self.lane));
        let mut data = Data::new(Family::Ordinary, 1, &[], seed);
        for &Leaf { slot, ty } in results {
            for at in slot.lanes() {
                let bits = data.lane(if ty.is_numeric() { ty.lane_type() } else { Type::I16 }, Role::Data);
                self.set(slot, at, Lane { cell: Cell::known(self.get(slot, at).cell.bits.width(), bits), slack });
            }
        }
    }

    fn call(&mut self, routine: &'a Routine, arguments: &[Slot]) -> Result<(), Cause> {
        if self.callers.len() == MAX_DEPTH {
            return Err(Cause::OutOfSteps);
        }
        let slack = vec![Slacks::new(); if self.latitude.is_some() { routine.registers.len() } else { 0 }];
        let caller = Frame {
            routine: std::mem::replace(&mut self.routine, routine),
            step: self.step,
            registers: std::mem::replace(&mut self.registers, routine.registers.clone()),
            slack: std::mem::replace(&mut self.slack, slack),
            slots: self.slots.len(),
        };
        for (from, to) in arguments.iter().zip(&routine.params) {
            self.registers[to.register as usize].clone_from(&caller.registers[from.register as usize]);
            if self.latitude.is_some() {
                self.slack[to.register as usize].clone_from(&caller.slack[from.register as usize]);
            }
        }
        self.callers.push(caller);
        self.claims.renew();
        self.spend(routine.registers.len() as u64 / 8)?;
        self.follow(&routine.entry)
    }

    fn resume(&mut self, caller: Frame<'a>, result: Slot) {
        let lanes: SmallVec<[_; 2]> = result.lanes().map(|lane| self.get(result, lane)).collect();
        (self.routine, self.step, self.registers, self.slack) =
            (caller.routine, caller.step, caller.registers, caller.slack);
        self.slots.truncate(caller.slots);
        let to = self.routine.steps[self.step - 1].to;
        lanes.into_iter().enumerate().for_each(|(at, lane)| self.set(to, at, lane));
    }

    fn follow(&mut self, edge: &Edge) -> Result<(), Cause> {
        if edge.is_tangled {
            copy_in_parallel(&edge.moves, &mut self.registers, &mut self.scratch);
        } else {
            for &(from, to) in &edge.moves {
                if let Ok([from, to]) = self.registers.get_disjoint_mut([from as usize, to as usize]) {
                    to.cells.iter_mut().zip(&from.cells).for_each(|(to, from)| *to = *from);
                }
            }
        }
        if self.latitude.is_some() {
            copy_in_parallel(&edge.moves, &mut self.slack, &mut self.scratch_slack);
        }
        for trips in &edge.trips {
            let &(Trips::Enter(counter) | Trips::Repeat(counter) | Trips::Leave(counter, _)) = trips;
            let repeats = self.get(counter, 0).cell.value();
            match trips {
                Trips::Enter(_) => self.set(counter, 0, Lane::known(Type::I64, 0)),
                Trips::Repeat(_) => self.set(counter, 0, Lane::known(Type::I64, repeats + 1)),
                Trips::Leave(_, promised) if promised.contains(&repeats) => {}
                Trips::Leave(..) => {
                    return undefined(format!("leaves a loop after {repeats} repeats, against its `itercount.range`"));
                }
            }
        }
        self.step = edge.step as usize;
        self.blocks_run += usize::from(!std::mem::replace(&mut self.has_run[edge.block as usize], true));
        self.spend(self.program.blocks[edge.block as usize].work.into())
    }

    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Cause> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit { Err(Cause::OutOfSteps) } else { Ok(()) }
    }
}

fn copy_in_parallel<T: Clone>(moves: &[(u32, u32)], registers: &mut [T], scratch: &mut Vec<T>) {
    scratch.extend(moves.iter().map(|&(from, _)| registers[from as usize].clone()));
    for (&(_, to), value) in moves.iter().zip(scratch.drain(..)) {
        registers[to as usize] = value;
    }
}

/// Completes "the program ...".
impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Cause::Undefined(what) => f.write_str(what),
            Cause::Misaligned { pointer, align } => {
                write!(f, "needs address {:#x} to be aligned to {align} bytes", pointer.address)
            }
            Cause::OutOfSteps => f.write_str("runs past the limit on steps or on nested calls"),
            Cause::Unsupported(reason) => write!(f, "cannot be run: {reason}"),
        }
    }
}
