//! Test data, made up a lane at a time as the program asks for it.

use crate::ir::{Element, Float, Type, low_bits};
use crate::ops::domain::float::from_f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Floats from a bell curve, and integers of moderate size.
    Ordinary,
    /// Small whole numbers, whose sums and products are exact in any order.
    Whole,
    /// Ordinary, but half are zeros of either sign.
    Zeros,
    /// Any bit pattern.
    Bits,
    /// Extremes, subnormals, infinities, NaNs, and the neighbours of the program's constants.
    Edges,
    /// Ordinary with a few edges, which gets past guards that test a whole vector.
    RareEdges,
    /// All of about one magnitude, often an extreme one.
    Scaled,
    /// Ordinary floats, and integers at or next to the program's constants, which turn its branches.
    Landmarks,
}

impl Family {
    pub fn name(self) -> &'static str {
        ["ordinary", "whole", "zeros", "bits", "edges", "rare-edges", "scaled", "landmark"][self as usize]
    }
}

/// What the program does with an integer. Most values of a count or an index would only make it fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Data,
    Index,
    Count,
}

/// The largest count or index at each degree of tameness. The last also holds for integer data.
const TAME_LIMITS: [i64; 4] = [i64::MAX, 70, 17, 3];

#[derive(Clone, Debug)]
pub struct Data<'a> {
    pub family: Family,
    /// The trip count that this trial is about.
    pub count: i64,
    /// An index into the limits on counts, raised when the program faults or runs too long.
    pub tameness: usize,
    pub has_drawn_count: bool,
    /// Set once a count has been found to need this, as it does for a loop that tests it only at the end.
    pub has_positive_counts: bool,
    /// Constants of the program.
    landmarks: &'a [(Type, u64)],
    random: fastrand::Rng,
    /// Fixes the magnitude of [`Family::Scaled`].
    scale: u64,
}

impl<'a> Data<'a> {
    pub const TAMEST: usize = TAME_LIMITS.len() - 1;

    pub fn new(family: Family, count: i64, landmarks: &'a [(Type, u64)], seed: u64) -> Data<'a> {
        let mut random = fastrand::Rng::with_seed(seed);
        Data {
            family,
            count,
            tameness: 0,
            has_drawn_count: false,
            has_positive_counts: false,
            landmarks,
            scale: random.u64(..),
            random,
        }
    }

    pub fn lane(&mut self, ty: Type, role: Role) -> u64 {
        let family = match self.family {
            Family::RareEdges if self.random.u8(..40) == 0 => Family::Edges,
            family => family,
        };
        let bits = match ty.element {
            Element::Float(float) => self.float(float, family),
            Element::Int(width) => self.int(width.min(64), family, role) as u64,
            _ => self.random.u64(..),
        };
        low_bits(bits, if ty.is_numeric() { ty.lane_bits() } else { 64 })
    }

    pub fn tamed(&self, count: i64) -> i64 {
        let limit = TAME_LIMITS[self.tameness];
        let count = if count < 1 && self.has_positive_counts { 3 - count } else { count };
        if count > limit { limit - count % 3 } else { count }
    }

    fn int(&mut self, width: u32, family: Family, role: Role) -> i64 {
        let is_wild = self.tameness == 0 && matches!(family, Family::Bits | Family::Edges | Family::Landmarks);
        self.has_drawn_count |= role == Role::Count;
        let count = match (role, self.random.u8(..4)) {
            (Role::Count, 0 | 1) => Some(self.count),
            (Role::Count, 2) => Some(self.random.i64(0..=self.count.abs())),
            (Role::Count, _) => Some(self.random.i64(0..=16)),
            (Role::Index, _) if !is_wild && width > 8 => Some(self.random.i64(0..16)),
            _ => (self.tameness == Data::TAMEST).then(|| self.random.i64(1..4)),
        };
        if let Some(count) = count {
            return if role == Role::Count { self.tamed(count) } else { count.min(TAME_LIMITS[self.tameness]) };
        }
        let top = 1i64 << (width - 1);
        match family {
            Family::Whole => self.random.i64(-4..=4),
            Family::Zeros if self.random.bool() => 0,
            Family::Ordinary | Family::Zeros | Family::RareEdges => self.random.i64(-1000..=1000),
            Family::Bits => self.random.i64(..),
            Family::Landmarks => {
                let landmark = self.landmark(Type::int(width)).unwrap_or(0) as i64;
                landmark.wrapping_add(self.pick(&[0, 0, -1, 1]))
            }
            Family::Scaled => self.random.i64(..) >> (63 - self.scale % u64::from(width)),
            Family::Edges => {
                let power = 1i64 << self.random.u32(..width);
                let landmark = self.landmark(Type::int(width)).unwrap_or(0) as i64;
                let centre = self.pick(&[0, 0, top, top, power, power.wrapping_neg(), landmark, landmark]);
                centre.wrapping_add(self.random.i64(-1..=1))
            }
        }
    }

    fn float(&mut self, float: Float, family: Family) -> u64 {
        let (fraction_bits, infinite) = (float.fraction_bits(), (1u64 << float.exponent_bits()) - 1);
        let (bias, sign) = (infinite / 2, u64::from(self.random.bool()) << (float.bits() - 1));
        let (fraction, precision) = (low_bits(self.random.u64(..), fraction_bits), u64::from(fraction_bits));
        match family {
            Family::Whole => from_f64(float, self.random.i8(-4..=4).into()),
            Family::Zeros if self.random.bool() => sign,
            Family::Ordinary | Family::Zeros | Family::RareEdges | Family::Landmarks => {
                from_f64(float, ((0..3).map(|_| self.random.f64()).sum::<f64>() - 1.5) * 2.0)
            }
            Family::Bits => self.random.u64(..),
            // Where sums, and then products, underflow or overflow; and where conversions to integers do.
            Family::Scaled => {
                let centres =
                    [0, 0, precision, bias / 2 - 2, bias / 2 - 5, infinite - 3, bias + bias / 2, bias + 7, bias + 14];
                let centre = centres[(self.scale % centres.len() as u64) as usize];
                sign | (centre + self.random.u64(..3)) << fraction_bits | fraction
            }
            Family::Edges if self.random.u8(..6) == 0 => {
                let landmark = self.landmark(Type::scalar(Element::Float(float))).unwrap_or(0);
                landmark.wrapping_add_signed(self.random.i64(-1..=1))
            }
            Family::Edges => {
                let near_one = (bias - 2 + self.random.u64(..36)).min(infinite);
                let exponent =
                    self.pick(&[0, 0, 0, 1, bias / 2 - 2, bias, near_one, near_one, infinite - 1, infinite, infinite]);
                // A single bit with random ones above it is a tie for some narrowing.
                let bit = 1 << self.random.u32(..fraction_bits);
                let bf16_tie = (fraction >> 16 << 16 | 0x8000) & ((1 << fraction_bits) - 1);
                let fractions =
                    [0, 0, 0, 1, (1 << fraction_bits) - 1, bit, fraction & !(bit - 1) | bit, bf16_tie, fraction];
                sign | exponent << fraction_bits | self.pick(&fractions)
            }
        }
    }

    fn landmark(&mut self, ty: Type) -> Option<u64> {
        // Integers are widened before they are compared, so any integer constant may matter.
        let fitting = || self.landmarks.iter().filter(|(other, _)| *other == ty || (ty.is_int() && other.is_int()));
        fitting().nth(self.random.usize(..fitting().count().max(1))).map(|&(_, bits)| bits)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }
}
