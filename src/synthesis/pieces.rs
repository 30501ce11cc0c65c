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
use super::span::{End, Grid, Half, PIECE_LENGTHS, Span, Symmetry};
use super::table::{Layout, Table};
use super::{Candidate, Recipe};
use crate::ir::Type;
use crate::ops::{Generic, Modes};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use std::sync::Arc;

/// For a fraction f, 2^f - 1 is about f - 0.343 f (1 - f). This is that factor over 128, with 15 fraction bits.
const LOGARITHM_WEIGHT: i32 = 88;
const WEIGHT_BITS: u32 = 15;
/// The most by which that lowers the bits.
const MAX_CORRECTION: u32 = 12;
/// The moves of each form, without its look-up.
const LINEAR_COST: u32 = 5;
const QUADRATIC_COST: u32 = 12;
/// What it costs in registers that a sign waits for the look-up, in moves.
const WAITING_COST: u32 = 3;
/// A fit gains nothing from being further than this from the edge of what is allowed.
const MAX_MARGIN: f64 = 2.0;
pub(super) const NEAREST_WRAPPING: Modes = Modes { rounding: Some(12), saturation: Some(0) };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Degree {
    Linear,
    Quadratic,
}

/// `base + slope * t + curvature * t^2` at a distance `t` from the start of the piece. It is an entry of the table.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    base: i32,
    slope: i32,
    curvature: i32,
    is_logarithm: bool,
}

pub(super) fn candidates<'c>(results: &'c Results, span: &'c Span, layout: Layout) -> Vec<Candidate<'c>> {
    if (results.input, results.ty) != (Type::BF16, Type::BF16) {
        return Vec::new();
    }
    let candidate = |degree: Degree, length: u32| {
        let grid = Grid::between(span.first, span.last, length);
        let (entry, cost) = (degree.entry(), if degree == Degree::Linear { LINEAR_COST } else { QUADRATIC_COST });
        let waiting = if span.symmetry == Symmetry::Odd { WAITING_COST } else { 0 };
        Candidate {
            cost: cost + span.cost + layout.cost(entry) + waiting,
            table_bytes: layout.bytes(entry, grid.count * span.halves.len() as u32),
            is_sure: false,
            fit: Box::new(move || {
                let pieces = span.halves.iter().map(|half| fit_half(half, degree, grid));
                let pieces: Vec<Vec<Piece>> = pieces.collect::<Option<_>>()?;
                Some(recipe(span, layout, degree, grid, &pieces.concat()))
            }),
        }
    };
    [Degree::Linear, Degree::Quadratic]
        .iter()
        .flat_map(|&degree| PIECE_LENGTHS.map(|length| candidate(degree, length)))
        .collect()
}

impl Degree {
    fn entry(self) -> Type {
        if self == Degree::Linear { Type::I32 } else { Type::I64 }
    }

    /// The fraction bits of a slope and of a curvature.
    ///
    /// A quadratic piece has enough to keep the rounding of its slope to an eighth of a result's last place. A linear
    /// one has so few that its line passes through a whole number at magnitude 0, and so it needs no distance from its
    /// start.
    fn fraction_bits(self, length: u32) -> u32 {
        length.ilog2() + if self == Degree::Quadratic { 2 } else { 0 }
    }
}

/// By how many bits the square of a distance is shifted down. Its rounding then matters about as little as that of the
/// curvature.
fn square_shift(length: u32) -> u32 {
    length.ilog2().saturating_sub(3)
}

fn square(distance: i32, length: u32) -> i32 {
    shifted(distance * distance, square_shift(length))
}

fn fit_half(half: &Half, degree: Degree, grid: Grid) -> Option<Vec<Piece>> {
    let length = grid.length;
    let piece = |start: u32| {
        if let Some(end @ End::Line { slope, .. }) = half.end_at(grid, start) {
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
            Some(Piece { is_logarithm: true, ..fit(&bounds?, degree)? })
        };
        fit(&in_bits, degree).or_else(|| if degree == Degree::Quadratic { as_logarithm() } else { None })
    };
    grid.starts().map(piece).collect()
}

/// To nearest, with ties to even.
pub(super) fn shifted(value: i32, bits: u32) -> i32 {
    if bits == 0 {
        return value;
    }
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
    fn at(self, distance: i32, length: u32, bits: u32) -> i32 {
        shifted((self.base << bits) + self.slope * distance + self.curvature * square(distance, length), bits)
    }

    /// The slope and the curvature come first, so that one shuffle sets them up for the multiplier's two channels.
    fn entry(self, degree: Degree) -> u64 {
        let fraction_mask = if self.is_logarithm { BINADE as i32 - 1 } else { 0 };
        let fields: &[i32] = match degree {
            Degree::Linear => &[self.base, self.slope],
            Degree::Quadratic => &[self.slope, self.curvature, self.base, fraction_mask],
        };
        fields.iter().rfold(0, |entry, &field| entry << 16 | u64::from(field as u16))
    }
}

/// A piece that gives a result between each pair of bounds in turn.
fn fit(bounds: &[(u32, u32)], degree: Degree) -> Option<Piece> {
    let length = bounds.len() as u32;
    let bits = degree.fraction_bits(length);
    let holds = |piece: &Piece| {
        [piece.slope, piece.curvature].iter().all(|&field| i16::try_from(field).is_ok())
            && (0..)
                .zip(bounds)
                .all(|(distance, &(low, high))| (low as i32..=high as i32).contains(&piece.at(distance, length, bits)))
    };
    let (first_low, first_high) = (f64::from(bounds[0].0), f64::from(bounds[0].1));
    let [real_base, ..] = most_central(bounds, degree, (first_low, first_high))?;
    let nearest = real_base.round();
    [nearest, nearest + (real_base - nearest).signum()].into_iter().find_map(|base| {
        let [_, slope, curvature] = most_central(bounds, degree, (base, base))?;
        let [slope, real_curvature] = [slope, curvature].map(|real| real * f64::from(1 << bits));
        let curvature = real_curvature.round() as i32;
        // The slope makes up for the rounding of the curvature at the far end.
        let missed = (real_curvature - f64::from(curvature)) * f64::from(square(length as i32, length));
        let slope = (slope + missed / f64::from(length)).round() as i32;
        let nearby = [0, -1, 1, -2, 2].map(|step| Piece {
            base: base as i32,
            slope: slope.saturating_add(step),
            curvature,
            is_logarithm: false,
        });
        nearby.into_iter().find(holds)
    })
}

/// The real base, slope and curvature whose results are furthest from being rounded out of their bounds.
fn most_central(bounds: &[(u32, u32)], degree: Degree, bases: (f64, f64)) -> Option<[f64; 3]> {
    let origin = bases.0;
    let unit = f64::from(1 << degree.fraction_bits(bounds.len() as u32));
    let steepest = f64::from(i16::MAX) / unit;
    let most_curved = if degree == Degree::Linear { 0.0 } else { steepest };
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let margin = problem.add_var(1.0, (0.0, MAX_MARGIN));
    let base = problem.add_var(0.0, (0.0, bases.1 - origin));
    let slope = problem.add_var(0.0, (-steepest, steepest));
    let curvature = problem.add_var(0.0, (-most_curved, most_curved));
    for (distance, &(low, high)) in (0..).zip(bounds) {
        let (distance, square) = (f64::from(distance), f64::from(square(distance, bounds.len() as u32)));
        let value = |side: f64| [(margin, side), (base, 1.0), (slope, distance), (curvature, square)];
        problem.add_constraint(value(-1.0), ComparisonOp::Ge, f64::from(low) - 0.5 - origin);
        problem.add_constraint(value(1.0), ComparisonOp::Le, f64::from(high) + 0.5 - origin);
    }
    let solution = problem.solve().ok()?.into_solution().ok()?;
    Some([origin + solution.var_value(base), solution.var_value(slope), solution.var_value(curvature)])
}

fn recipe(span: &Span, layout: Layout, degree: Degree, grid: Grid, pieces: &[Piece]) -> Recipe {
    let Grid { least, length, count } = grid;
    let (mut formula, entry, bits) = (Formula::of(Type::BF16), degree.entry(), degree.fraction_bits(length));
    let input = span.clamp(&mut formula, least, grid.greatest());
    let magnitude = span.running_magnitude(&mut formula, &input);
    // A half of its own can allow for the sign bit, and then only one value has to wait for the look-up.
    let takes_bits = span.symmetry == Symmetry::Neither && magnitude == input.magnitude;
    let look_up = |formula: &mut Formula, within: Value| {
        let key = span.key(formula, &input, within, count * length);
        formula.push(entry, Step::LookUp { table: 0, key })
    };
    let result = if degree == Degree::Linear {
        let found = look_up(&mut formula, input.clamped);
        let [intercept, slope] = formula.halves(found);
        let factors = [slope, if takes_bits { input.bits } else { magnitude }];
        accumulate(&mut formula, "acc.mac.ss", (intercept, bits), &factors, bits)
    } else {
        let start = formula.op_with(Generic::And, input.clamped, -i64::from(length));
        let distance = formula.op(Generic::Sub, &[magnitude, start]);
        let found = look_up(&mut formula, start);
        let [slope, curvature, base, fraction_mask] =
            [0, 1, 2, 3].map(|number| formula.push(Type::I16, Step::Field(found, number)));
        let square = formula.on_device("acc.mul.ss", Modes::default(), Type::I32, &[distance, distance]);
        let square = narrowed(&mut formula, square, square_shift(length));
        let value = accumulate(&mut formula, "acc.mac2.ss", (base, bits), &[slope, distance, curvature, square], bits);
        let has_logarithms = pieces.iter().any(|piece| piece.is_logarithm);
        if has_logarithms { corrected(&mut formula, value, fraction_mask) } else { value }
    };
    span.signed(&mut formula, &input, result);
    let stored = |(number, piece): (u32, &Piece)| {
        let start = (least + number % count * length) as i32;
        let from_zero = if takes_bits && number >= count { start - SIGN as i32 } else { start };
        let rise = if degree == Degree::Linear { piece.slope * (from_zero / length as i32) } else { 0 };
        Piece { base: piece.base - rise, ..*piece }.entry(degree)
    };
    let entries = (0..).zip(pieces).map(stored).collect();
    Recipe { formula, tables: vec![Arc::new(Table { layout, entry, entries, first: least, step: length })] }
}

/// Shifts an addend up, applies the multiplier's operation `name` to it, and shifts the sum down again.
fn accumulate(formula: &mut Formula, name: &str, (addend, up): (Value, u32), factors: &[Value], down: u32) -> Value {
    // The mode with two channels has wider accumulators.
    let wide = if factors.len() > 2 { Type::I64 } else { Type::I32 };
    let shift = formula.constant(Type::I32, up.into());
    // It moves 16 bits by at most 15 places, so no mode can saturate it.
    let start = formula.on_device("acc.ups.s", Modes::default(), wide, &[addend, shift]);
    let sum = formula.on_device(name, Modes::default(), wide, &[factors, &[start]].concat());
    narrowed(formula, sum, down)
}

fn narrowed(formula: &mut Formula, sum: Value, bits: u32) -> Value {
    let shift = formula.constant(Type::I32, bits.into());
    formula.on_device("acc.srs.s", NEAREST_WRAPPING, Type::I16, &[sum, shift])
}

/// As [`bits_of`], in the lanes whose mask is not zero.
fn corrected(formula: &mut Formula, logarithm: Value, fraction_mask: Value) -> Value {
    let fraction = formula.op(Generic::And, &[logarithm, fraction_mask]);
    let bulge = accumulate(formula, "acc.msc.ss", (fraction, BINADE.ilog2()), &[fraction, fraction], 0);
    let weight = formula.constant(Type::I16, LOGARITHM_WEIGHT.into());
    accumulate(formula, "acc.msc.ss", (logarithm, WEIGHT_BITS), &[bulge, weight], WEIGHT_BITS)
}
