//! A table of polynomials: one for each *piece* of the span, from the low bits of the input to the bits of the result.
//!
//! A float's bits are close to its logarithm, so few pieces cover many binades, and an exponential tail is nearly a
//! line. But the bits have a kink at each power of two. A quadratic piece may therefore compute the logarithm itself,
//! and then turn that into bits.
//!
//! A linear program finds the real coefficients that stay furthest inside the allowed results. Integers near them are
//! then tried in the vector unit's own arithmetic.

use super::allowed::{BINADE, Results, SIGN};
use super::formula::{Formula, Step, Value};
use super::span::{End, Half, Span, Symmetry};
use super::table::{Layout, Table, needs_whole_keys};
use super::{Candidate, Recipe};
use crate::ir::{Type, low_bits};
use crate::ops::{Generic, Modes};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use std::sync::Arc;

/// For a fraction f, 2^f - 1 is about f - 0.343 f (1 - f). This is that factor over 128, with 15 fraction bits.
const LOGARITHM_WEIGHT: i32 = 88;
const WEIGHT_BITS: u32 = 15;
/// The most by which that lowers the bits.
const MAX_CORRECTION: u32 = 12;
/// No piece crosses a power of two.
const LENGTHS: [u32; 6] = [BINADE, 64, 32, 16, 8, 4];
/// The moves of each form, without its look-up.
const LINEAR_COST: u32 = 5;
const QUADRATIC_COST: u32 = 12;
/// What it costs in registers that a sign waits for the look-up, in moves.
const WAITING_COST: u32 = 3;
/// A fit gains nothing from being further than this from the edge of what is allowed.
const MAX_MARGIN: f64 = 2.0;
const NEAREST_WRAPPING: Modes = Modes { rounding: Some(12), saturation: Some(0) };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Degree {
    Linear,
    Quadratic,
}

/// `base + (slope + curvature * t) * t` at a distance `t` from the start of the piece. It is an entry of the table.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    base: i32,
    slope: i32,
    curvature: i32,
    /// [`LOGARITHM_WEIGHT`] if the polynomial gives a logarithm, and otherwise 0.
    weight: i32,
}

pub(super) fn candidates<'c>(results: &'c Results, span: &'c Span, layout: Layout) -> Vec<Candidate<'c>> {
    if (results.input, results.ty) != (Type::BF16, Type::BF16) {
        return Vec::new();
    }
    let candidate = |degree: Degree, length: u32| {
        // The first and the last piece lie wholly in the ends.
        let (least, last) = ((span.first + 1) / length * length - length, span.last.next_multiple_of(length));
        let count = (last - least) / length + 1;
        let (entry, cost) = (degree.entry(), if degree == Degree::Linear { LINEAR_COST } else { QUADRATIC_COST });
        let masking = u32::from(degree == Degree::Linear && needs_whole_keys(entry, length));
        let waiting = if span.symmetry == Symmetry::Odd { WAITING_COST } else { 0 };
        Candidate {
            cost: cost + span.cost + layout.cost(entry) + masking + waiting,
            table_bytes: layout.bytes(entry, count * span.halves.len() as u32),
            is_sure: false,
            fit: Box::new(move || {
                let pieces = span.halves.iter().map(|half| fit_half(half, degree, [least, length, count]));
                let pieces: Vec<Vec<Piece>> = pieces.collect::<Option<_>>()?;
                Some(recipe(span, layout, degree, [least, length, count], &pieces.concat()))
            }),
        }
    };
    [Degree::Linear, Degree::Quadratic]
        .iter()
        .flat_map(|&degree| LENGTHS.map(|length| candidate(degree, length)))
        .collect()
}

impl Degree {
    fn entry(self) -> Type {
        if self == Degree::Linear { Type::I32 } else { Type::I64 }
    }

    /// The fraction bits of a slope, and those that a curvature has beyond them.
    ///
    /// A quadratic piece has enough to keep the rounding of its slope to an eighth of a result's last place. A linear
    /// one has so few that its line passes through a whole number at magnitude 0, and so it needs no distance from its
    /// start.
    fn fraction_bits(self, length: u32) -> u32 {
        length.ilog2() + if self == Degree::Quadratic { 2 } else { 0 }
    }
}

fn fit_half(half: &Half, degree: Degree, [least, length, count]: [u32; 3]) -> Option<Vec<Piece>> {
    let piece = |number: u32| {
        let start = least + number * length;
        let end = [(0, half.low), (count - 1, half.high)].into_iter().find(|&(at, _)| at == number);
        if let Some((_, end @ End::Line { slope, .. })) = end {
            return Some(Piece {
                base: end.at(start)? as i32,
                slope: (slope << degree.fraction_bits(length)) as i32,
                ..Piece::default()
            });
        }
        let windows = &half.windows[start as usize..][..length as usize];
        let in_bits: Vec<(u32, u32)> = windows.iter().map(|window| (window.low, window.high)).collect();
        let as_logarithm = || {
            let bounds: Option<Vec<(u32, u32)>> = in_bits.iter().map(|&bounds| logarithms_of(bounds)).collect();
            Some(Piece { weight: LOGARITHM_WEIGHT, ..fit(&bounds?, degree)? })
        };
        fit(&in_bits, degree).or_else(|| if degree == Degree::Quadratic { as_logarithm() } else { None })
    };
    (0..count).map(piece).collect()
}

/// To nearest, with ties to even.
fn shifted(value: i32, bits: u32) -> i32 {
    (value + (1 << (bits - 1)) - 1 + (value >> bits & 1)) >> bits
}

fn bits_of(logarithm: u32) -> u32 {
    let fraction = (logarithm % BINADE) as i32;
    let correction = fraction * LOGARITHM_WEIGHT * (fraction - BINADE as i32);
    logarithm - fraction as u32 + shifted((fraction << WEIGHT_BITS) + correction, WEIGHT_BITS) as u32
}

/// The logarithms that give these bits.
fn logarithms_of((low, high): (u32, u32)) -> Option<(u32, u32)> {
    let least = (low..=low + MAX_CORRECTION).find(|&logarithm| bits_of(logarithm) >= low)?;
    let greatest = (high..=high + MAX_CORRECTION).rfind(|&logarithm| bits_of(logarithm) <= high)?;
    (least <= greatest).then_some((least, greatest))
}

impl Piece {
    fn at(self, distance: i32, bits: u32) -> i32 {
        let slope = shifted((self.slope << bits) + self.curvature * distance, bits);
        shifted((self.base << bits) + i32::from(slope as i16) * distance, bits)
    }

    fn entry(self) -> u64 {
        [self.weight, self.curvature, self.slope, self.base]
            .iter()
            .fold(0, |entry, &field| entry << 16 | u64::from(field as u16))
    }
}

/// A piece that gives a result between each pair of bounds in turn.
fn fit(bounds: &[(u32, u32)], degree: Degree) -> Option<Piece> {
    let bits = degree.fraction_bits(bounds.len() as u32);
    let holds = |piece: &Piece| {
        [piece.slope, piece.curvature].iter().all(|&field| i16::try_from(field).is_ok())
            && (0..)
                .zip(bounds)
                .all(|(distance, &(low, high))| (low as i32..=high as i32).contains(&piece.at(distance, bits)))
    };
    let (first_low, first_high) = (f64::from(bounds[0].0), f64::from(bounds[0].1));
    let [real_base, ..] = most_central(bounds, degree, (first_low, first_high))?;
    let nearest = real_base.round();
    [nearest, nearest + (real_base - nearest).signum()].into_iter().find_map(|base| {
        let [_, slope, curvature] = most_central(bounds, degree, (base, base))?;
        let slope = (slope * f64::from(1 << bits)).round() as i32;
        let curvature = (curvature * f64::from(1 << (2 * bits))).round() as i32;
        let nearby = [0, -1, 1, -2, 2].map(|step| Piece {
            base: base as i32,
            slope: slope.saturating_add(step),
            curvature,
            weight: 0,
        });
        nearby.into_iter().find(holds)
    })
}

/// The real base, slope and curvature whose results are furthest from being rounded out of their bounds.
fn most_central(bounds: &[(u32, u32)], degree: Degree, bases: (f64, f64)) -> Option<[f64; 3]> {
    let origin = bases.0;
    let unit = f64::from(1 << degree.fraction_bits(bounds.len() as u32));
    let steepest = f64::from(i16::MAX) / unit;
    let most_curved = if degree == Degree::Linear { 0.0 } else { steepest / unit };
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let margin = problem.add_var(1.0, (0.0, MAX_MARGIN));
    let base = problem.add_var(0.0, (0.0, bases.1 - origin));
    let slope = problem.add_var(0.0, (-steepest, steepest));
    let curvature = problem.add_var(0.0, (-most_curved, most_curved));
    for (distance, &(low, high)) in (0..).map(|distance: u8| f64::from(distance)).zip(bounds) {
        let value = |side: f64| [(margin, side), (base, 1.0), (slope, distance), (curvature, distance * distance)];
        problem.add_constraint(value(-1.0), ComparisonOp::Ge, f64::from(low) - 0.5 - origin);
        problem.add_constraint(value(1.0), ComparisonOp::Le, f64::from(high) + 0.5 - origin);
    }
    let solution = problem.solve().ok()?.into_solution().ok()?;
    Some([origin + solution.var_value(base), solution.var_value(slope), solution.var_value(curvature)])
}

fn recipe(span: &Span, layout: Layout, degree: Degree, [least, length, count]: [u32; 3], pieces: &[Piece]) -> Recipe {
    let (mut formula, entry, bits) = (Formula::of(Type::BF16), degree.entry(), degree.fraction_bits(length));
    let input = span.clamp(&mut formula, least, least + (count - 1) * length);
    // The magnitude runs on past the first and last piece, and so continues their lines. One that falls stops at zero.
    let fall = span.halves.iter().filter_map(|half| half.low.reaches_zero_at()).max();
    // A half of its own can allow for the sign bit, and then only one value has to wait for the look-up.
    let takes_bits = span.symmetry == Symmetry::Neither && fall.is_none();
    let magnitude = fall.map_or(input.magnitude, |zero| formula.op_with(Generic::UMax, input.magnitude, zero.into()));
    let is_masked = degree == Degree::Quadratic || needs_whole_keys(entry, length);
    let start =
        if is_masked { formula.op_with(Generic::And, input.clamped, -i64::from(length)) } else { input.clamped };
    let key = span.key(&mut formula, &input, start, count * length);
    let found = formula.push(entry, Step::LookUp(key));
    let result = if degree == Degree::Linear {
        let [intercept, slope] = formula.halves(found);
        multiply_add(&mut formula, intercept, slope, if takes_bits { input.bits } else { magnitude }, bits)
    } else {
        let distance = formula.op(Generic::Sub, &[magnitude, start]);
        let [low, high] = formula.halves(found);
        let ([base, slope], [curvature, weight]) = (formula.halves(low), formula.halves(high));
        let slope = multiply_add(&mut formula, slope, curvature, distance, bits);
        let value = multiply_add(&mut formula, base, slope, distance, bits);
        if pieces.iter().all(|piece| piece.weight == 0) { value } else { corrected(&mut formula, value, weight) }
    };
    span.signed(&mut formula, &input, result);
    let stored = |(number, piece): (u32, &Piece)| {
        let start = (least + number % count * length) as i32;
        let from_zero = if takes_bits && number >= count { start - SIGN as i32 } else { start };
        let rise = if degree == Degree::Linear { piece.slope * (from_zero / length as i32) } else { 0 };
        low_bits(Piece { base: piece.base - rise, ..*piece }.entry(), entry.bits())
    };
    let entries = (0..).zip(pieces).map(stored).collect();
    Recipe { formula, table: Arc::new(Table { layout, entry, entries, first: least, step: length }) }
}

/// `addend + a * b / 2^bits`, rounded.
fn multiply_add(formula: &mut Formula, addend: Value, a: Value, b: Value, bits: u32) -> Value {
    let shift = formula.constant(Type::I32, bits.into());
    // It moves 16 bits by at most 15 places, so no mode can saturate it.
    let start = formula.on_device("acc.ups.s", Modes::default(), Type::I32, &[addend, shift]);
    let sum = formula.on_device("acc.mac.ss", Modes::default(), Type::I32, &[a, b, start]);
    formula.on_device("acc.srs.s", NEAREST_WRAPPING, Type::I16, &[sum, shift])
}

/// As [`bits_of`], in the lanes whose weight is not zero.
fn corrected(formula: &mut Formula, logarithm: Value, weight: Value) -> Value {
    let fraction = formula.op_with(Generic::And, logarithm, (BINADE - 1).into());
    let less_one = formula.op_with(Generic::Sub, fraction, BINADE.into());
    let product = formula.on_device("acc.mul.ss", Modes::default(), Type::I32, &[fraction, weight]);
    let no_shift = formula.constant(Type::I32, 0);
    let weighted = formula.on_device("acc.srs.s", NEAREST_WRAPPING, Type::I16, &[product, no_shift]);
    multiply_add(formula, logarithm, weighted, less_one, WEIGHT_BITS)
}
