//! What a part of a candidate has to be on each sample, for the whole to be right.
//!
//! A goal may allow more than is right. That only costs time, since every candidate is then run as a whole.

use crate::ir::{low_bits, sign_extend};
use crate::ops::Generic;

#[derive(Clone, Debug)]
pub struct Goal {
    pub width: u32,
    pub wanted: Vec<u64>,
    /// The bits that matter.
    pub care: Vec<u64>,
}

/// The operations for which `op(a, op(a, b))` is `op(a, b)`, so that each operand can be checked by itself.
pub const ABSORBING: [Generic; 6] =
    [Generic::And, Generic::Or, Generic::UMin, Generic::UMax, Generic::SMin, Generic::SMax];

impl Goal {
    fn all_bits(&self) -> u64 {
        low_bits(u64::MAX, self.width)
    }

    pub fn is_met(&self, sample: usize, bits: u64) -> bool {
        (bits ^ self.wanted[sample]) & self.care[sample] == 0
    }

    /// The set of samples for which `holds`.
    pub fn samples(&self, holds: impl Fn(usize) -> bool) -> u64 {
        (0..self.care.len()).fold(0, |set, sample| set | u64::from(holds(sample)) << sample)
    }

    pub fn cared_for(&self) -> u64 {
        self.samples(|sample| self.care[sample] != 0)
    }

    /// Whether each sample matters in all its bits or in none.
    pub fn is_of_whole_lanes(&self) -> bool {
        self.care.iter().all(|&care| care == 0 || care == self.all_bits())
    }

    /// The one constant that meets it, with zeros where no sample cares.
    pub fn constant(&self) -> Option<u64> {
        let bits = self.wanted.iter().zip(&self.care).fold(0, |bits, (wanted, care)| bits | wanted & care);
        (0..self.care.len()).all(|sample| self.is_met(sample, bits)).then_some(bits)
    }

    /// Whether `column` can be an operand of one of the [`ABSORBING`] operations.
    pub fn admits(&self, op: Generic, column: &[u64]) -> bool {
        let signed = |bits: u64| sign_extend(bits, self.width);
        column.iter().zip(&self.wanted).zip(&self.care).all(|((&bits, &wanted), &care)| match op {
            Generic::And => wanted & !bits & care == 0,
            Generic::Or => bits & !wanted & care == 0,
            _ if care == 0 => true,
            Generic::UMin => bits >= wanted,
            Generic::UMax => bits <= wanted,
            Generic::SMin => signed(bits) >= signed(wanted),
            _ => signed(bits) <= signed(wanted),
        })
    }

    /// The constant that does most for such an operation, among those that it admits.
    pub fn tightest_constant(&self, op: Generic) -> Option<u64> {
        let samples = self.wanted.iter().zip(&self.care).filter(|(_, care)| **care != 0);
        let wanted = samples.clone().map(|(&wanted, _)| wanted);
        match op {
            Generic::And => samples.map(|(wanted, care)| wanted & care).reduce(|a, b| a | b),
            Generic::Or => samples.map(|(wanted, care)| wanted | !care).reduce(|a, b| a & b),
            Generic::UMin => wanted.max(),
            Generic::UMax => wanted.min(),
            Generic::SMin => wanted.max_by_key(|&bits| sign_extend(bits, self.width)),
            _ => wanted.min_by_key(|&bits| sign_extend(bits, self.width)),
        }
    }

    /// What is left to the other operand of such an operation.
    pub fn beside(&self, op: Generic, column: &[u64]) -> Goal {
        let care = column.iter().enumerate().map(|(sample, &bits)| match op {
            Generic::And => self.care[sample] & bits,
            Generic::Or => self.care[sample] & !bits,
            _ if self.is_met(sample, bits) => 0,
            _ => self.care[sample],
        });
        Goal { care: care.collect(), ..self.clone() }
    }

    /// The same goal on fewer samples.
    pub fn only(&self, samples: u64) -> Goal {
        let care =
            self.care.iter().enumerate().map(|(sample, &care)| if samples >> sample & 1 == 1 { care } else { 0 });
        Goal { care: care.collect(), ..self.clone() }
    }

    /// A goal whose wanted bits follow from these by `invert`. Carries make all lower bits matter.
    pub fn through_sum(&self, column: &[u64], invert: fn(u64, u64) -> u64) -> Goal {
        let wanted = self.wanted.iter().zip(column).map(|(&wanted, &bits)| invert(wanted, bits) & self.all_bits());
        let care = self.care.iter().map(|care| u64::MAX.checked_shr(care.leading_zeros()).unwrap_or(0));
        Goal { width: self.width, wanted: wanted.collect(), care: care.collect() }
    }

    /// The goal for a lane of another width, whose bits from `low` up become the result's.
    pub fn at_width(&self, width: u32, low: u32) -> Goal {
        let moved = |bits: &u64| low_bits(bits << low, width);
        Goal { width, wanted: self.wanted.iter().map(moved).collect(), care: self.care.iter().map(moved).collect() }
    }

    /// How many bits matter.
    pub fn size(&self) -> u32 {
        self.care.iter().map(|care| care.count_ones()).sum()
    }
}
