//! What a result depends on besides the operands: control registers, and the choices that a meaning leaves open.

use super::domain::float::{self, Ieee};
use super::domain::term;
use super::{Cell, Modes, Quirks, Word};
use crate::ir::{Float, low_bits};

#[derive(Clone, Debug)]
pub struct Machine {
    /// `crRnd`, in 4 bits.
    pub rounding: Word,
    /// `crSat`, in 2 bits.
    pub saturation: Word,
    pub quirks: Quirks,
    /// Whether generic operations compute what Peano makes of them, in place of what LangRef says.
    pub device: bool,
    /// Whether `llvm.fmuladd` rounds once.
    pub fuses: bool,
    pub filler: Filler,
    /// The condition under which a symbolic evaluation has met undefined behaviour.
    pub undefined: Word,
}

/// What unspecified bits and NaN payloads hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    Zero,
    /// Bits drawn from this seed. Many are all ones, which is a NaN in every format.
    Noise(u64),
    /// Fresh variables.
    Symbolic,
}

/// Why an operation gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the behaviour is undefined")]
    Undefined,
    #[error("the meaning is not known")]
    Unknown,
}

impl Machine {
    pub fn new(rounding: u8, saturation: u8) -> Machine {
        let (rounding, saturation) = (Word::new(4, rounding.into()), Word::new(2, saturation.into()));
        Machine {
            rounding,
            saturation,
            quirks: Quirks::default(),
            device: false,
            fuses: false,
            filler: Filler::Zero,
            undefined: Word::FALSE,
        }
    }

    /// Sets the registers that `modes` states, and leaves the others.
    pub fn set_modes(&mut self, modes: Modes) {
        self.rounding = modes.rounding.map_or(self.rounding, |mode| Word::new(4, mode.into()));
        self.saturation = modes.saturation.map_or(self.saturation, |mode| Word::new(2, mode.into()));
    }

    /// Bits that could be anything, but are not poison.
    pub fn unspecified(&mut self, width: u32) -> Cell {
        let bits = match &mut self.filler {
            Filler::Zero => Word::new(width, 0),
            Filler::Noise(seed) => {
                *seed = seed.wrapping_add(1);
                Word::new(width, noise(*seed))
            }
            Filler::Symbolic => term::variable(width),
        };
        Cell { undef: low_bits(u64::MAX, width), ..Cell::defined(bits) }
    }

    /// Bits that could be anything, but are the same each time that the same `result` asks.
    pub(super) fn choice(&self, width: u32, result: Word) -> Word {
        match self.filler {
            Filler::Zero => Word::new(width, 0),
            Filler::Noise(seed) => Word::new(width, noise(seed >> 32)),
            Filler::Symbolic => term::choice(width, result),
        }
    }

    /// Gives the NaN that an IEEE operation returned any sign and any quiet payload.
    #[inline]
    pub(super) fn any_nan(&self, format: Float, bits: Word) -> Word {
        match (Ieee { format, bits }).is_nan() {
            Word::FALSE => bits,
            is_nan => is_nan.select(self.choice(bits.width(), bits) | float::quiet_nan(format), bits),
        }
    }
}

fn noise(seed: u64) -> u64 {
    let mut random = fastrand::Rng::with_seed(seed);
    if random.bool() { u64::MAX } else { random.u64(..) }
}
