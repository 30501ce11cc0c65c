//! What one lane of the vector unit computes. The intrinsics and the virtual operations both come down to this.

use crate::ir::Float;
use crate::ops::domain::float::{self, EXPONENT_WIDTH, Ieee, Scaled, Underflow};
use crate::ops::{Machine, Quirk, Word};
use smallvec::SmallVec;

/// The bits of an aligned term: 23 of fraction, and 2 before the point, since a product can be up to 4.
const TERM_WIDTH: u32 = 25;
/// The bits that [`Quirk::FinerGrid`] adds.
const FINER_BITS: u32 = 3;
/// The widest shift of `srs` and `ups` that is relied on.
const MAX_SHIFT: u32 = 59;

/// One input of the float adder.
#[derive(Clone, Copy)]
pub struct Addend {
    /// Its magnitude has 23 fraction bits, and is not normalized.
    value: Scaled,
    is_zero: Word,
    is_infinite: Word,
    is_nan: Word,
    is_product: bool,
}

fn bf16(bits: Word) -> Ieee {
    Ieee { format: Float::BFloat, bits }
}

impl Addend {
    /// An accumulator lane.
    pub fn of(bits: Word) -> Addend {
        let x = Ieee { format: Float::Single, bits };
        let value = Scaled { magnitude: x.scaled().magnitude.zext(TERM_WIDTH), ..x.scaled() };
        Addend { value, is_zero: x.is_zero(), is_infinite: x.is_infinite(), is_nan: x.is_nan(), is_product: false }
    }

    /// The exact product of two bf16 lanes.
    pub fn product(a: Word, b: Word) -> Addend {
        let (a, b) = (bf16(a), bf16(b));
        let (x, y) = (a.scaled(), b.scaled());
        let magnitude = (x.magnitude.zext(16) * y.magnitude.zext(16)).above(Word::new(TERM_WIDTH - 16, 0));
        let exponent = x.exponent + y.exponent - x.exponent.like((TERM_WIDTH - 16).into());
        let is_infinite = a.is_infinite() | b.is_infinite();
        let has_zero = a.is_zero() | b.is_zero();
        Addend {
            value: Scaled { negative: x.negative ^ y.negative, magnitude, exponent },
            is_zero: has_zero,
            is_infinite,
            is_nan: a.is_unordered(b) | is_infinite & has_zero,
            is_product: true,
        }
    }

    /// A product of two blocks: a signed integer below 2^24, times 2^exponent.
    pub fn block_product(integer: Word, exponent: Word) -> Addend {
        let (normal, distance) = integer.abs().slice(0, TERM_WIDTH - 1).normalize();
        let exponent = exponent - distance.zext(EXPONENT_WIDTH);
        let value = Scaled { negative: integer.sign(), magnitude: normal.zext(TERM_WIDTH), exponent };
        Addend { value, is_zero: integer.is(0), is_infinite: Word::FALSE, is_nan: Word::FALSE, is_product: true }
    }

    pub fn negate_if(mut self, negate: bool) -> Addend {
        self.value.negative = self.value.negative ^ Word::from_bool(negate);
        self
    }

    /// The magnitude on the grid of `2^(exponent - extra_bits)`, with ties to even. There are no guard bits.
    fn aligned(self, exponent: Word, extra_bits: u32) -> Word {
        let quarters = self.value.magnitude.above(Word::new(2 + extra_bits, 0));
        let quarters = quarters.shift_right_sticky(exponent - self.value.exponent);
        let width = TERM_WIDTH + extra_bits;
        quarters.slice(2, width) + (quarters.bit(1) & (quarters.bit(0) | quarters.bit(2))).zext(width)
    }
}

/// The float adder. It rounds each term to the grid of the largest, adds exactly, and rounds to float. A zero sum is
/// +0, and a subnormal one is flushed with its sign. The rounding mode plays no part.
pub fn sum(machine: &Machine, addends: impl IntoIterator<Item = Addend>) -> Word {
    let mut addends: SmallVec<[Addend; 10]> = addends.into_iter().collect();
    let mut is_negative_zero = machine.quirks.has(Quirk::NegativeZeroSum);
    if is_negative_zero != Word::FALSE {
        let has_accumulator = Word::from_bool(addends.iter().any(|addend| !addend.is_product));
        let zeros = addends.iter().map(|addend| addend.is_zero & addend.value.negative);
        is_negative_zero = zeros.fold(is_negative_zero & has_accumulator, Word::and);
    }
    // Dropping known zeros makes a padded channel give the very term that no channel gives.
    addends.retain(|addend| addend.is_zero != Word::TRUE || addend.is_nan != Word::FALSE);
    let finite = is_negative_zero.select(Word::signed_min(32), finite_sum(machine, &addends));

    let any = |holds: fn(&Addend) -> Word| addends.iter().map(holds).fold(Word::FALSE, Word::or);
    let (up, down) = (any(|x| x.is_infinite & !x.value.negative), any(|x| x.is_infinite & x.value.negative));
    let number = (up | down).select(float::infinity(Float::Single, down), finite);
    match any(|x| x.is_nan) | up & down {
        Word::FALSE => number,
        is_nan => {
            // The usual NaN has only the lowest fraction bit set, but others have been seen.
            let bits = machine.choice(32, number);
            is_nan.select(nan(bits.sign(), bits.slice(0, 23)), number)
        }
    }
}

fn finite_sum(machine: &Machine, addends: &[Addend]) -> Word {
    let rounded = |value: Scaled| value.round(Float::Single, Underflow::Flush);
    if let [only] = addends {
        return rounded(Scaled { negative: only.value.negative & !only.is_zero, ..only.value });
    }
    let exponent = greatest_exponent(addends.iter());
    let on_grid = |extra_bits: u32| {
        let width = TERM_WIDTH + extra_bits + addends.len().next_power_of_two().ilog2() + 1;
        let term = |addend: &Addend| addend.aligned(exponent, extra_bits).zext(width).negate_if(addend.value.negative);
        let total = addends.iter().map(term).fold(Word::new(width, 0), Word::plus);
        let exponent = exponent - exponent.like(extra_bits.into());
        rounded(Scaled { negative: total.sign(), magnitude: total.abs().slice(0, width - 1), exponent })
    };
    let mut is_finer = machine.quirks.has(Quirk::FinerGrid);
    if is_finer == Word::FALSE || addends.iter().all(|addend| !addend.is_product) {
        return on_grid(0);
    }
    is_finer = is_finer & greatest_exponent(addends.iter().filter(|addend| !addend.is_product)).slt(exponent);
    match is_finer {
        Word::FALSE => on_grid(0),
        Word::TRUE => on_grid(FINER_BITS),
        _ => is_finer.select(on_grid(FINER_BITS), on_grid(0)),
    }
}

/// Among the terms that are not zero.
fn greatest_exponent<'a>(addends: impl Iterator<Item = &'a Addend>) -> Word {
    let lowest = Word::signed_min(EXPONENT_WIDTH - 1).sext(EXPONENT_WIDTH);
    let exponents = addends.map(|addend| addend.is_zero.select(lowest, addend.value.exponent));
    exponents.reduce(|a, b| a.slt(b).select(b, a)).unwrap_or(lowest)
}

/// The sum of some products and perhaps an accumulator, in as few steps as the multiplier can.
pub fn sum_of_products(machine: &Machine, products: &[Addend], accumulator: Option<Word>) -> Word {
    let step =
        |total: Option<Word>, products: &[Addend]| sum(machine, products.iter().copied().chain(total.map(Addend::of)));
    match products {
        [first, rest @ ..] if !rest.is_empty() && machine.quirks.has(Quirk::OneFloatChannel) == Word::TRUE => {
            step(Some(sum_of_products(machine, rest, accumulator)), &[*first])
        }
        _ => step(accumulator, products),
    }
}

/// A float or bf16 NaN with this fraction, or with the lowest bit set if that would read as infinity.
fn nan(sign: Word, fraction: Word) -> Word {
    sign.above(Word::new(8, 0xff)).above(fraction.is(0).select(fraction.like(1), fraction))
}

/// The part of a value that rounding drops, and what adding one to the kept part would do.
struct Dropped {
    increment_goes_up: Word,
    increment_goes_away: Word,
    is_odd: Word,
    has_half: Word,
    has_more: Word,
}

impl Dropped {
    /// Bit 3 of `crRnd` limits the direction to ties, bits 1 and 2 pick its axis, and bit 0 its sense.
    fn increments(&self, mode: Word) -> Word {
        let axis =
            mode.bit(2).select(!self.is_odd, mode.bit(1).select(self.increment_goes_away, self.increment_goes_up));
        let is_favoured = !(axis ^ mode.bit(0));
        mode.bit(3).select(self.has_half & (self.has_more | is_favoured), (self.has_half | self.has_more) & is_favoured)
    }
}

/// A bf16 as the float of the same value, with the bits of a NaN kept.
pub fn extend(bits: Word) -> Word {
    bits.above(Word::new(16, 0))
}

/// The converter from bf16 to float.
pub fn widen(machine: &Machine, bits: Word) -> Word {
    flushed_if(machine.quirks.has(Quirk::WideningFlushes), extend(bits))
}

fn flushed_if(flushes: Word, bits: Word) -> Word {
    if flushes == Word::FALSE {
        return bits;
    }
    let x = Ieee { format: Float::Single, bits };
    (flushes & x.is_tiny()).select(x.sign().above(x.magnitude().like(0)), bits)
}

/// Float to bf16 under the rounding mode. A NaN is not quieted.
pub fn narrow(machine: &Machine, bits: Word) -> Word {
    let bits = flushed_if(machine.quirks.has(Quirk::NarrowingFlushes), bits);
    let high = bits.slice(16, 16);
    let dropped = Dropped {
        increment_goes_up: !bits.sign(),
        increment_goes_away: Word::TRUE,
        is_odd: bits.bit(16),
        has_half: bits.bit(15),
        has_more: bits.slice(0, 15).any(),
    };
    let nan = nan(high.sign(), bf16(high).fraction());
    Ieee { format: Float::Single, bits }.is_nan().select(nan, high + dropped.increments(machine.rounding).zext(16))
}

/// A result, and the condition under which no source says what the device gives.
pub struct Partial {
    pub bits: Word,
    pub is_unconfirmed: Word,
}

/// `floor(x * 2^shift)` of a bf16 as a saturated i32. A NaN gives the largest.
pub fn floor(bits: Word, shift: Word) -> Partial {
    let (x, least) = (bf16(bits), Word::signed_min(32));
    let part = Scaled { exponent: x.scaled().exponent + shift.sext(EXPONENT_WIDTH), ..x.scaled() }.integer_part();
    let fits = x.is_finite() & !part.overflows & part.magnitude.is_below(1 << 31);
    let value = (part.magnitude.slice(0, 32) + (x.sign() & part.is_inexact).zext(32)).negate_if(x.sign());
    let bits = fits.select(value, (x.sign() & !x.is_nan()).select(least, !least));
    Partial { bits, is_unconfirmed: !(shift + shift.like(32)).is_below(64) }
}

/// The comparator orders by sign and magnitude, so -0 is below +0.
pub fn less(a: Word, b: Word) -> Word {
    !bf16(a).is_unordered(bf16(b)) & bf16(a).precedes(bf16(b))
}

pub fn at_least(a: Word, b: Word) -> Word {
    !bf16(a).is_unordered(bf16(b)) & !bf16(a).precedes(bf16(b))
}

/// `max(a - b, 0)`, with the difference wrapped to the lane.
pub fn positive_difference(a: Word, b: Word, signed: Word) -> Word {
    a.less(b, signed).select(a.like(0), a - b)
}

/// Narrows to `width` bits under the saturation mode. `signed` is the sign of the input and of the result.
pub fn saturate(machine: &Machine, value: Word, width: u32, signed: Word) -> Word {
    clamp(machine, value, signed, width, signed)
}

fn clamp(machine: &Machine, value: Word, is_value_signed: Word, width: u32, signed: Word) -> Word {
    let most = signed.select(!Word::signed_min(width), Word::new(width, u64::MAX));
    let least = signed.select(Word::signed_min(width) + machine.saturation.bit(1).zext(width), most.like(0));
    let is_above = most.zext(value.width()).less(value, is_value_signed);
    let is_below = value.less(least.extend(signed, value.width()), is_value_signed);
    let low = value.slice(0, width);
    machine.saturation.bit(0).select(is_above.select(most, is_below.select(least, low)), low)
}

fn is_out_of_range(shift: Word, lane: u32) -> Word {
    !shift.is_below(lane.min(MAX_SHIFT + 1).into())
}

/// Shifts a signed lane right, and rounds under the rounding mode.
pub fn shift_round(machine: &Machine, lane: Word, shift: Word) -> Word {
    let amount = shift.zext(lane.width());
    let (floor, rest) = (lane.ashr(amount), lane.lshl(amount.like(lane.width().into()) - amount));
    let dropped = Dropped {
        increment_goes_up: Word::TRUE,
        increment_goes_away: !lane.sign(),
        is_odd: floor.bit(0),
        has_half: rest.sign(),
        has_more: (rest << 1).any(),
    };
    floor + dropped.increments(machine.rounding).zext(lane.width())
}

/// `srs`: shifts a signed accumulator lane right, rounds, and saturates to a signed or unsigned lane of `width`.
pub fn shift_round_saturate(machine: &Machine, lane: Word, shift: Word, width: u32, signed: Word) -> Partial {
    let bits = clamp(machine, shift_round(machine, lane, shift), Word::TRUE, width, signed);
    Partial { bits, is_unconfirmed: is_out_of_range(shift, lane.width()) }
}

/// `ups`: extends to an accumulator lane of `width` and shifts left.
pub fn upshift(machine: &Machine, lane: Word, shift: Word, width: u32, signed: Word) -> Partial {
    let (wide, amount, least) = (lane.extend(signed, width), shift.zext(width), Word::signed_min(width));
    let shifted = wide.lshl(amount);
    let clamps = machine.saturation.bit(0) & !shifted.ashr(amount).equals(wide);
    Partial {
        bits: clamps.select(wide.sign().select(least, !least), shifted),
        is_unconfirmed: is_out_of_range(shift, width)
            | clamps & !signed
            | machine.saturation.bit(1) & (clamps | shifted.equals(least)),
    }
}

/// The product of two integer lanes, wrapped to an accumulator lane of `width`.
#[inline]
pub fn multiply(a: Word, b: Word, signs: [bool; 2], width: u32) -> Word {
    a.extend(Word::from_bool(signs[0]), width) * b.extend(Word::from_bool(signs[1]), width)
}
