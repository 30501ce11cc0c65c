//! Seeded inputs that favour the places where rules go wrong.

use crate::ir::{Float, Type};
use crate::ops::domain::float::bias;
use crate::ops::{Word, format_of};
use fastrand::Rng;

pub struct Sampler {
    random: Rng,
    types: Vec<Type>,
    /// The rule's own literals. Their neighbours are where its branches switch.
    literals: Vec<Word>,
    values: Vec<Word>,
}

impl Sampler {
    pub fn new(types: Vec<Type>, literals: Vec<Word>) -> Sampler {
        Sampler { random: Rng::with_seed(0x5eed), types, literals, values: Vec::new() }
    }

    /// A value for each of the types.
    pub fn draw(&mut self) -> &[Word] {
        self.values.clear();
        // Some faults need every input to be ordinary at once, which independent draws of many inputs never give.
        let is_calm = self.random.u8(..4) == 0;
        for index in 0..self.types.len() {
            let ty = self.types[index];
            let width = ty.lane_bits();
            let bits = match (self.random.u8(..10), format_of(ty)) {
                (_, Some(format)) if is_calm => self.ordinary(format),
                _ if is_calm || width == 1 => self.random.u64(..),
                (0, _) => self.random.u64(..),
                (1, _) => near(&mut self.random, &self.values, width),
                (2, _) => near(&mut self.random, &self.literals, width),
                (_, Some(format)) => self.float(format),
                (_, None) => self.integer(width),
            };
            self.values.push(Word::new(width, bits));
        }
        &self.values
    }

    fn integer(&mut self, width: u32) -> u64 {
        match self.random.u8(..6) {
            0 => self.random.i64(-2..3) as u64,
            1 => self.random.u64(..=u64::from(width) + 1),
            2 | 4 => {
                let sparse = (0..self.random.u8(1..3)).fold(0, |bits, _| bits | 1 << self.random.u32(..width));
                u64::wrapping_add_signed(sparse, self.random.i64(-1..2))
            }
            3 => (self.random.i64(..) >> self.random.u32(64 - width..64)) as u64,
            _ => runs(&mut self.random, width),
        }
    }

    fn ordinary(&mut self, format: Float) -> u64 {
        let exponent = bias(format) + self.random.i64(-6..8);
        assemble(format, self.random.bool(), exponent, self.random.u64(..))
    }

    fn float(&mut self, format: Float) -> u64 {
        let (bias, precision) = (bias(format), i64::from(format.fraction_bits()) + 3);
        let random = &mut self.random;
        let earlier = random.choice(&self.values).filter(|value| value.width() == format.bits());
        let earlier = earlier.and_then(|value| value.slice(format.fraction_bits(), format.exponent_bits()).known());
        let exponent = match (random.u8(..8), earlier.map(|field| field as i64)) {
            (0, _) => 0,
            (1, _) => [1, 2 * bias, 2 * bias + 1, 2 * bias + 1][random.usize(..4)],
            (2, _) => bias + random.i64(-precision..66),
            (3, _) => bias + random.i64(-2..8),
            // Beside an earlier value in a sum, or making a product with it that only just underflows or overflows.
            (4, Some(other)) => other + random.i64(-precision..=precision),
            (5, Some(other)) => bias - other + [random.i64(-precision..2), 2 * bias][random.usize(..2)],
            _ => random.i64(0..=2 * bias),
        };
        let fraction = [0, random.u64(..), runs(random, format.fraction_bits()), runs(random, format.fraction_bits())];
        assemble(format, random.bool(), exponent.clamp(0, 2 * bias + 1), fraction[random.usize(..4)])
    }
}

fn assemble(format: Float, negative: bool, exponent: i64, fraction: u64) -> u64 {
    let high = u64::from(negative) << format.exponent_bits() | exponent as u64;
    high << format.fraction_bits() | crate::ir::low_bits(fraction, format.fraction_bits())
}

/// A few runs of equal bits.
fn runs(random: &mut Rng, width: u32) -> u64 {
    (0..random.u8(1..5)).fold(0, |bits, _| bits ^ u64::MAX << random.u32(..width))
}

/// One of `others` or a neighbour of it, sometimes with the sign bit flipped.
fn near(random: &mut Rng, others: &[Word], width: u32) -> u64 {
    let other = random.choice(others).and_then(|other| other.known()).unwrap_or(0);
    other.wrapping_add_signed([-1, 0, 0, 1][random.usize(..4)]) ^ u64::from(random.u8(..3) == 0) << (width - 1)
}
