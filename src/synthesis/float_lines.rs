//! A table of lines for the float multiplier: `slope * x + offset`, with both in bf16 and one line for each piece.
//!
//! It is the shortest form. One product of two channels computes it, a NaN passes through by itself, and an end may be
//! any line, such as SELU's `1.05 * x`. But it cannot follow an exponential tail, which is left to `pieces`.

use super::allowed::{Allowed, BINADE, INFINITY, Results, SIGN};
use super::formula::{Formula, Step, Value};
use super::span::{Clamped, GREATEST, Grid, Half, LEAST, PIECE_LENGTHS, Span, Symmetry, Window};
use super::table::{Layout, Table};
use super::{Candidate, Recipe};
use crate::ir::{Float, Type};
use crate::ops::domain::from_f64;
use crate::ops::{Generic, Modes};
use std::cmp::Ordering;
use std::sync::Arc;

/// The moves of the form, without its look-up.
const COST: u32 = 3;
/// What it costs in registers that the input waits for a patch, in moves.
const WAITING_COST: u32 = 2;
/// An end's line is fitted to this many magnitudes beyond the span. Any further ones that it misses get patches.
const END_REACH: u32 = 16 * BINADE;
/// How many slopes on each side of the best are tried, for one that leaves room for a bf16 offset.
const NEARBY_SLOPES: usize = 48;
/// The share of the way to the next bf16 that a sum may go, and still be rounded back.
const ROUNDING_REACH: f64 = 0.49;
const ONE: u32 = 0x3f80;
const NEAREST: Modes = Modes { rounding: Some(12), saturation: None };

/// As bf16 bits.
#[derive(Clone, Copy)]
struct Line {
    slope: u32,
    offset: u32,
}

/// An input, and the sums that are rounded to an allowed result.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    least: f64,
    greatest: f64,
}

/// The lines at the two ends of a half. The low one holds up to `first`, and the high one from `last`.
#[derive(Clone, Copy)]
struct Ends {
    low: Line,
    high: Line,
    first: u32,
    last: u32,
}

pub(super) fn candidates<'c>(results: &Results, span: &'c Span, layout: Layout) -> Vec<Candidate<'c>> {
    if (results.input, results.ty) != (Type::BF16, Type::BF16) || results.allowed.iter().any(is_beyond_multiplier) {
        return Vec::new();
    }
    let ends: Option<Vec<Ends>> = span.halves.iter().map(|half| Ends::of(span, half)).collect();
    let Some(ends) = ends else { return Vec::new() };
    let first = ends.iter().map(|ends| ends.first).fold(GREATEST, u32::min);
    let last = ends.iter().map(|ends| ends.last).fold(first + 1, u32::max);
    let waiting = if span.is_one_sided() { WAITING_COST } else { 0 };
    let candidate = |length: u32| {
        let (grid, ends) = (Grid::between(first, last, length), ends.clone());
        Candidate {
            cost: COST + waiting + span.cost + layout.cost(Type::I32),
            table_bytes: layout.bytes(Type::I32, grid.count * span.halves.len() as u32),
            is_sure: false,
            fit: Box::new(move || {
                let halves = span.halves.iter().zip(&ends).map(|(half, ends)| fit_half(span, half, ends, grid));
                let lines: Vec<Vec<Line>> = halves.collect::<Option<_>>()?;
                Some(recipe(span, layout, grid, &ends, &lines.concat()))
            }),
        }
    };
    PIECE_LENGTHS.map(candidate).into()
}

/// The multiplier gives no subnormal and no exact -0. Patches for those would cost more than the form saves.
fn is_beyond_multiplier(allowed: &Allowed) -> bool {
    matches!(*allowed, Allowed::Between { reference, or_zero: false, .. } if reference != 0 && reference & INFINITY == 0)
}

impl Ends {
    fn of(span: &Span, half: &Half) -> Option<Ends> {
        let lowest = span.first.saturating_sub(END_REACH).max(LEAST);
        let highest = (span.last + END_REACH).min(GREATEST);
        let up_to = |first: u32| fit(&points(span, half, [0].into_iter().chain(lowest..=first))?);
        let from = |last: u32| fit(&points(span, half, last..=highest)?);
        let magnitudes: Vec<u32> = (lowest..=highest).collect();
        let first = magnitudes[magnitudes.partition_point(|&first| up_to(first).is_some()).checked_sub(1)?];
        let last = *magnitudes.get(magnitudes.partition_point(|&last| from(last).is_none()))?;
        Some(Ends { low: up_to(first)?, high: from(last)?, first, last })
    }
}

fn fit_half(span: &Span, half: &Half, ends: &Ends, grid: Grid) -> Option<Vec<Line>> {
    let line = |start: u32| match start {
        _ if start >= ends.last && start > grid.least => Some(ends.high),
        _ if start + grid.length - 1 <= ends.first => Some(ends.low),
        _ => fit(&points(span, half, start..start + grid.length)?),
    };
    grid.starts().map(line).collect()
}

fn number(bits: u32) -> f64 {
    f32::from_bits(bits << 16).into()
}

/// `None` if some result is not finite.
fn points(span: &Span, half: &Half, magnitudes: impl Iterator<Item = u32>) -> Option<Vec<Point>> {
    let sign = if span.symmetry == Symmetry::Neither { half.sign } else { 0 };
    let point = |magnitude: u32| {
        let (x, Window { low, high, .. }) = (number(sign | magnitude), half.windows[magnitude as usize]);
        if low & SIGN != high & SIGN {
            return Some(Point { x, least: f64::MIN, greatest: f64::MAX });
        }
        let towards = |from: u32, to: u32| number(from) + ROUNDING_REACH * (number(to) - number(from));
        let near = if low & !SIGN == 0 { 0.0 } else { towards(low, low - 1) };
        let far = if (1..INFINITY - 1).contains(&(high & !SIGN)) { towards(high, high + 1) } else { number(high) };
        (low & !SIGN < INFINITY).then_some(Point { x, least: near.min(far), greatest: near.max(far) })
    };
    magnitudes.map(point).collect()
}

/// The offsets that take a line of some slope through all points.
struct Room {
    least: f64,
    greatest: f64,
    /// How the room changes as the slope grows.
    growth: Ordering,
}

impl Room {
    fn at(slope: u32, points: &[Point]) -> Room {
        let (mut floor, mut ceiling) = ((f64::NEG_INFINITY, 0.0), (f64::INFINITY, 0.0));
        for point in points {
            let rise = number(slope) * point.x;
            if point.least - rise > floor.0 {
                floor = (point.least - rise, point.x);
            }
            if point.greatest - rise < ceiling.0 {
                ceiling = (point.greatest - rise, point.x);
            }
        }
        Room { least: floor.0, greatest: ceiling.0, growth: floor.1.total_cmp(&ceiling.1) }
    }

    /// Zero if that will do, as only it keeps tiny results.
    fn offset(&self) -> Option<u32> {
        let middle = from_f64(Float::BFloat, self.least.midpoint(self.greatest)) as u32;
        [0, middle].into_iter().find(|&offset| (self.least..=self.greatest).contains(&number(offset)))
    }
}

/// A line through all points, and a flat one if that will do.
///
/// The room for the offset is a concave function of the slope, so bisection finds the slope with the most.
fn fit(points: &[Point]) -> Option<Line> {
    let slope_of = |rank: i32| rank.unsigned_abs() | if rank < 0 { SIGN } else { 0 };
    let steepest = INFINITY as i32 - 1;
    let (mut low, mut high) = (-steepest, steepest);
    while low < high {
        let middle = (low + high).div_euclid(2);
        match Room::at(slope_of(middle), points).growth {
            Ordering::Greater => low = middle + 1,
            Ordering::Less => high = middle,
            Ordering::Equal => (low, high) = (middle, middle),
        }
    }
    let first_among = |ranks: &mut dyn Iterator<Item = i32>| {
        let rooms = ranks.take(NEARBY_SLOPES).map(slope_of).map(|slope| (slope, Room::at(slope, points)));
        let mut open = rooms.take_while(|(_, room)| room.least <= room.greatest);
        open.find_map(|(slope, room)| Some(Line { slope, offset: room.offset()? }))
    };
    first_among(&mut (0..=0))
        .or_else(|| first_among(&mut (low..=steepest)))
        .or_else(|| first_among(&mut (-steepest..low).rev()))
}

fn recipe(span: &Span, layout: Layout, grid: Grid, ends: &[Ends], lines: &[Line]) -> Recipe {
    let mut formula = Formula::of(Type::BF16);
    let input = span.clamp(&mut formula, grid.least, grid.greatest());
    let key = span.key(&mut formula, &input, input.clamped, grid.count * grid.length);
    let found = formula.push(Type::I32, Step::LookUp { table: 0, key });
    let [slope, offset] = [0, 1].map(|number| {
        let field = formula.push(Type::I16, Step::Field(found, number));
        formula.apply(Generic::Bitcast, Type::BF16, &[field])
    });
    let x = variable(&mut formula, span, &input, ends, grid.greatest());
    let one = formula.constant(Type::I16, ONE.into());
    let unit = span.signed(&mut formula, &input, one);
    let unit = formula.apply(Generic::Bitcast, Type::BF16, &[unit]);
    let sum = formula.on_device("acc.fmul2", Modes::default(), Type::F32, &[slope, x, offset, unit]);
    let rounded = formula.on_device("acc.narrow", NEAREST, Type::BF16, &[sum]);
    formula.apply(Generic::Bitcast, Type::I16, &[rounded]);
    let entries = lines.iter().map(|line| (line.offset << 16 | line.slope).into()).collect();
    let table = Table { layout, entry: Type::I32, entries, first: grid.least, step: grid.length };
    Recipe { formula, tables: vec![Arc::new(table)] }
}

/// What the slope multiplies. It stops at `bound` where an end is flat, since zero times infinity is NaN.
fn variable(formula: &mut Formula, span: &Span, input: &Clamped, ends: &[Ends], bound: u32) -> Value {
    let bounded = |formula: &mut Formula, name: &str, value: Value, bound: u32| {
        let bound = formula.constant(Type::BF16, bound.into());
        formula.on_device(name, Modes::default(), Type::BF16, &[value, bound])
    };
    let are_flat: Vec<bool> = ends.iter().map(|ends| ends.high.slope == 0).collect();
    let is_even = matches!(span.symmetry, Symmetry::Even { .. });
    match are_flat[..] {
        [false] if is_even => formula.apply(Generic::Bitcast, Type::BF16, &[input.magnitude]),
        [false] | [false, false] => Formula::INPUT,
        [true, false] => bounded(formula, "acc.min", Formula::INPUT, bound),
        [false, true] => bounded(formula, "acc.max", Formula::INPUT, SIGN | bound),
        _ => {
            let magnitude = formula.apply(Generic::Bitcast, Type::BF16, &[input.magnitude]);
            let magnitude = bounded(formula, "acc.min", magnitude, bound);
            if is_even {
                return magnitude;
            }
            let magnitude = formula.apply(Generic::Bitcast, Type::I16, &[magnitude]);
            let sign = input.sign(formula);
            let bits = formula.op(Generic::Add, &[magnitude, sign]);
            formula.apply(Generic::Bitcast, Type::BF16, &[bits])
        }
    }
}
