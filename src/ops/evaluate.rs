//! Runs an operation's meaning, and adds what all meanings share: poison, fast-math flags and undefined behaviour.

use super::datum::{Cells, numeric_fields, regroup};
use super::domain::FloatOp;
use super::domain::float::Ieee;
use super::vocabulary::Meaning;
use super::{Arithmetic, Cell, Datum, Fault, Machine, Modes, Op, Quirks, Word};
use crate::ir::{Constant, Element, Flags, Float, Type};
use smallvec::SmallVec;

/// One application of an operation.
pub(super) struct Call<'a> {
    pub machine: &'a mut Machine,
    pub flags: Flags,
    pub ty: Type,
    pub operands: &'a [&'a Datum],
}

/// One lane of an application. Indexing gives the bits of that lane of an operand.
pub(super) struct LaneCall<'a> {
    pub machine: &'a mut Machine,
    pub flags: Flags,
    pub ty: Type,
    pub operands: &'a [&'a Datum],
    pub cells: SmallVec<[Cell; 6]>,
    poison: Word,
}

impl Op {
    /// The result on well-typed operands, which may be symbolic.
    pub fn evaluate(self, machine: &mut Machine, flags: Flags, ty: Type, operands: &[&Datum]) -> Result<Datum, Fault> {
        let definition = self.definition();
        let is_among = |mode: Word, modes: &[u8]| mode.known().is_none_or(|mode| modes.contains(&(mode as u8)));
        if definition.modes_read.rounding && !is_among(machine.rounding, &Modes::ROUNDINGS)
            || definition.modes_read.saturation && !is_among(machine.saturation, &Modes::SATURATIONS)
            || ty.lane_bits() > 64
            || operands.iter().any(|operand| operand.ty.lane_bits() > 64)
        {
            return Err(Fault::Unknown);
        }
        let earlier = std::mem::replace(&mut machine.undefined, Word::FALSE);
        let mut call = Call { machine, flags, ty, operands };
        let cells = match &definition.meaning {
            Meaning::Lane(meaning) => {
                let on_device = definition.on_device.as_ref().filter(|_| call.machine.device);
                Ok(call.each_lane(|lane| on_device.and_then(|instead| instead(lane)).unwrap_or_else(|| meaning(lane))))
            }
            Meaning::Whole(meaning) => meaning(&mut call),
            Meaning::Moves => self.move_lanes(&mut call),
            Meaning::Unknown => Err(Fault::Unknown),
        };
        let undefined = std::mem::replace(&mut machine.undefined, earlier);
        if undefined == Word::TRUE {
            return Err(Fault::Undefined);
        }
        machine.undefined = earlier | undefined;
        let mut cells = cells?;
        if ty.is_numeric() && cells.iter().any(|cell| cell.bits.width() != ty.lane_bits()) {
            cells = regroup(&cells, ty.lane_bits());
        }
        Ok(Datum { ty, cells })
    }

    /// The constant that the operation gives, unless it traps, or depends on an unstated mode or on arithmetic
    /// with `undef`. The result is the same on every machine.
    pub fn fold(self, flags: Flags, modes: Modes, ty: Type, operands: &[&Constant]) -> Option<Constant> {
        self.fold_assuming(Quirks::default(), flags, modes, ty, operands)
    }

    /// Like [`Op::fold`] on a device with this arithmetic. What depends on an unconfirmed quirk does not fold.
    pub fn fold_on(
        self,
        arithmetic: Arithmetic,
        flags: Flags,
        modes: Modes,
        ty: Type,
        operands: &[&Constant],
    ) -> Option<Constant> {
        let fold = |guess: u8| self.fold_assuming(arithmetic.assuming(guess), flags, modes, ty, operands);
        let constant = fold(0)?;
        let is_certain = arithmetic.is_certain() || self.generic().is_some();
        (is_certain || fold(u8::MAX).as_ref() == Some(&constant)).then_some(constant)
    }

    fn fold_assuming(
        self,
        quirks: Quirks,
        flags: Flags,
        modes: Modes,
        ty: Type,
        operands: &[&Constant],
    ) -> Option<Constant> {
        let read = self.modes_read();
        let is_unstated = read.rounding && modes.rounding.is_none() || read.saturation && modes.saturation.is_none();
        if is_unstated || !ty.is_numeric() && numeric_fields(ty).is_none() {
            return None;
        }
        let mut machine = Machine { quirks, ..Machine::new(0, 0) };
        machine.set_modes(modes);
        let data: Option<Vec<Datum>> = operands.iter().map(|c| Datum::from_constant(c, &mut machine)).collect();
        let result = self.evaluate(&mut machine, flags, ty, &data.as_ref()?.iter().collect::<Vec<_>>()).ok()?;
        // Where the device's result is unconfirmed, its meaning says poison. The device itself gives some bits.
        let has_poison = |datum: &Datum| datum.cells.iter().any(|cell| cell.is_poison());
        if self.is_device_intrinsic() && has_poison(&result) && !data.iter().flatten().any(has_poison) {
            return None;
        }
        let is_vague = result.cells.iter().any(|cell| cell.undef != 0 && !cell.is_poison());
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
        let constants: Vec<_> = operands.iter().copied().map(Some).collect();
        if is_vague && self.lane_map(ty, &types, &constants).is_none() {
            return None;
        }
        result.to_constant()
    }

    fn move_lanes(self, call: &mut Call) -> Result<Cells, Fault> {
        let types: SmallVec<[Type; 4]> = call.operands.iter().map(|operand| operand.ty).collect();
        let width = call.ty.lane_bits();
        let mut moved = |control: Option<(usize, u64)>| {
            let constant = |(index, operand): (usize, &&Datum)| match control {
                Some((steering, value)) if steering == index => Some(Constant::splat(operand.ty, value)),
                _ => (operand.ty == Type::I32).then(|| operand.to_constant()).flatten(),
            };
            let constants: SmallVec<[_; 4]> = call.operands.iter().enumerate().map(constant).collect();
            let constants: SmallVec<[_; 4]> = constants.iter().map(Option::as_ref).collect();
            let map = self.lane_map(call.ty, &types, &constants).ok_or(Fault::Unknown)?;
            Ok(map.apply(call.operands, width, call.machine))
        };
        let Some((operand, limit)) = self.definition().control else { return moved(None) };
        let control = call.operands[operand].cells[0];
        let mut cells = Cells::from_elem(Cell::poison(width), call.ty.lane_count() as usize);
        for value in (0..limit.into()).filter(|&value| control.bits.known().is_none_or(|known| known == value)) {
            let is_chosen = Cell::computed(control.bits.is(value as i64), &[control]);
            for (cell, chosen) in cells.iter_mut().zip(moved(Some((operand, value)))?) {
                *cell = is_chosen.select(chosen, *cell);
            }
        }
        Ok(cells)
    }
}

/// A lane-wise operation at fixed types and modes, for running many times on known bits.
pub struct LaneFunction {
    op: Op,
    flags: Flags,
    modes: Modes,
    ty: Type,
    /// Only their types count.
    operands: SmallVec<[Datum; 3]>,
}

impl LaneFunction {
    pub fn new(op: Op, flags: Flags, modes: Modes, ty: Type, operands: &[Type]) -> LaneFunction {
        LaneFunction { op, flags, modes, ty, operands: operands.iter().map(|&ty| Datum::from_bits(ty, [0])).collect() }
    }

    /// `None` where the result is poison, or the behaviour undefined.
    pub fn call(&self, machine: &mut Machine, bits: &[u64]) -> Option<u64> {
        machine.set_modes(self.modes);
        let LaneFunction { op, flags, ty, .. } = *self;
        let Meaning::Lane(meaning) = &op.definition().meaning else {
            let data: SmallVec<[Datum; 3]> =
                self.operands.iter().zip(bits).map(|(operand, &bits)| Datum::from_bits(operand.ty, [bits])).collect();
            let cell = op.evaluate(machine, flags, ty, &data.iter().collect::<SmallVec<[_; 3]>>()).ok()?.cells[0];
            return (!cell.is_poison()).then(|| cell.value());
        };
        let operands: SmallVec<[&Datum; 5]> = self.operands.iter().collect();
        let cells = operands.iter().zip(bits).map(|(operand, &bits)| Cell::known(operand.ty.lane_bits(), bits));
        let mut lane =
            LaneCall { machine, flags, ty, cells: cells.collect(), operands: &operands, poison: Word::FALSE };
        let result = meaning(&mut lane);
        let is_defined = lane.poison | std::mem::replace(&mut lane.machine.undefined, Word::FALSE) == Word::FALSE;
        result.known().filter(|_| is_defined)
    }
}

impl Call<'_> {
    /// An operand's bits in lanes of `width`.
    pub fn view(&self, operand: usize, width: u32) -> Cells {
        self.operands[operand].view(width)
    }

    pub fn scalar(&self, operand: usize) -> Cell {
        self.operands[operand].cells[0]
    }

    /// The value of an operand without which the meaning is not known.
    pub fn setting(&self, operand: usize) -> Result<u64, Fault> {
        let cell = self.scalar(operand);
        cell.bits.known().filter(|_| cell.undef == 0 && cell.poison.known() == Some(0)).ok_or(Fault::Unknown)
    }

    /// Runs the meaning of one lane on each lane of the first operand.
    #[inline]
    pub fn each_lane(&mut self, meaning: impl Fn(&mut LaneCall) -> Word) -> Cells {
        let Call { flags, ty, operands, .. } = *self;
        let cells = operands.iter().map(|operand| operand.cells[0]).collect();
        let mut lane = LaneCall { machine: self.machine, flags, ty, operands, cells, poison: Word::FALSE };
        let mut results = Cells::with_capacity(operands[0].cells.len());
        for index in 0..operands[0].cells.len() {
            for (cell, operand) in lane.cells.iter_mut().zip(operands) {
                *cell = *operand.cells.get(index).unwrap_or(cell);
            }
            lane.poison = Word::FALSE;
            let mut bits = meaning(&mut lane);
            if flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
                bits = lane.apply_fast_math(bits);
            }
            results.push(Cell::computed(bits, &lane.cells).poison_if(lane.poison));
        }
        results
    }
}

/// The format of a float type's lanes.
pub fn format_of(ty: Type) -> Option<Float> {
    match ty.element {
        Element::Float(format) => Some(format),
        _ => None,
    }
}

/// Whether `nnan` or `ninf` rules out these bits of a lane of type `ty`.
pub(super) fn breaks_flags(flags: Flags, ty: Type, bits: Word) -> Word {
    let Some(x) = format_of(ty).map(|format| Ieee { format, bits }) else { return Word::FALSE };
    let has = |flag| Word::from_bool(flags.contains(flag));
    has(Flags::NNAN) & x.is_nan() | has(Flags::NINF) & x.is_infinite()
}

impl LaneCall<'_> {
    /// The width of a result lane.
    pub fn width(&self) -> u32 {
        self.ty.lane_bits()
    }

    /// The format of a float result.
    pub fn format(&self) -> Float {
        format_of(self.ty).expect("the signature has a float result")
    }

    pub fn float(&self, operand: usize) -> Ieee {
        Ieee { format: format_of(self.operands[operand].ty).expect("the signature has a float"), bits: self[operand] }
    }

    /// An IEEE operation in the result's format.
    pub fn ieee(&self, op: FloatOp, operands: &[Word]) -> Word {
        self.machine.any_nan(self.format(), op.apply(self.format(), operands))
    }

    pub fn poison_if(&mut self, condition: Word) {
        self.poison = self.poison | condition;
    }

    /// Makes the result poison if the operation has `flag` and the promise of that flag is broken.
    #[inline]
    pub fn promises(&mut self, flag: Flags, is_broken: impl FnOnce(&Self) -> Word) {
        if self.flags.contains(flag) {
            self.poison = self.poison | is_broken(self);
        }
    }

    pub fn undefined_if(&mut self, condition: Word) {
        self.machine.undefined = self.machine.undefined | condition;
    }

    fn apply_fast_math(&mut self, bits: Word) -> Word {
        let operands = self.operands.iter().zip(&self.cells).map(|(operand, cell)| (operand.ty, cell.bits));
        let broken = operands.chain([(self.ty, bits)]).map(|(ty, bits)| breaks_flags(self.flags, ty, bits));
        self.poison = broken.fold(self.poison, Word::or);
        match format_of(self.ty).filter(|_| self.flags.contains(Flags::NSZ)) {
            Some(format) => {
                let x = Ieee { format, bits };
                x.with_sign(x.sign() ^ x.is_zero() & self.machine.choice(1, bits)).bits
            }
            None => bits,
        }
    }
}

impl std::ops::Index<usize> for LaneCall<'_> {
    type Output = Word;

    #[inline(always)]
    fn index(&self, operand: usize) -> &Word {
        &self.cells[operand].bits
    }
}
