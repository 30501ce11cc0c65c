//! A compressed table of results: a line for each piece of the span, and what each input's result has above that line.
//!
//! A result is `base + slope * t + residual`, in bits, at a distance `t` from the start of its piece. The residuals of a
//! piece take only as many bits as the largest needs, which is often one or two. So the form fits any function, jumps
//! and noise included, and a smooth one in about a quarter of the room that its results take.
//!
//! The residuals lie in *rows*, each of one 16-bit word for every `t`. Several pieces share a row, and each has the
//! same bits of all its words. So one mask and one multiplier for the piece take the place of a shift by lane, which
//! the vector unit lacks.

use super::allowed::Results;
use super::formula::{Formula, Step};
use super::pieces::{NEAREST_WRAPPING, shifted};
use super::span::{End, Grid, Half, Span};
use super::table::{Layout, Table};
use super::{Candidate, Recipe};
use crate::ir::Type;
use crate::ops::{Generic, Modes};
use std::cmp::Reverse;
use std::sync::Arc;

/// The form without its look-ups, in moves. Most of it is waiting, since its second look-up needs the first.
const COST: u32 = 60;
const LENGTHS: [u32; 3] = [128, 64, 32];
/// The fraction bits of a slope.
const SLOPE_BITS: u32 = 8;
/// How many slopes on each side of the best real one are tried, since rounding may favour them.
const NEARBY_SLOPES: i32 = 4;
const WORD_BITS: u32 = 16;
/// The fraction bits of the multiplier that shifts a residual down.
const SCALE_BITS: u32 = 15;
/// The number of a piece's row lies in the low bits of that multiplier. So the more rows, the less it can shift.
const MAX_ROWS: u32 = 32;

struct Piece {
    base: i32,
    slope: i32,
    /// By distance. An end has none.
    residuals: Vec<u32>,
}

/// Where a piece's residuals lie.
#[derive(Clone, Copy, Default)]
struct Place {
    row: u32,
    shift: u32,
}

/// The contents of the two tables.
struct Packed {
    lines: Vec<u64>,
    words: Vec<u64>,
    rows: u32,
}

/// `doubled` is the layout for the vector look-up.
pub(super) fn candidates<'c>(results: &Results, span: &'c Span, doubled: Layout) -> Vec<Candidate<'c>> {
    if results.input != Type::BF16 || results.ty.bits() != WORD_BITS {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for length in LENGTHS {
        let grid = Grid::between(span.first, span.last, length);
        let piece_at = |half| grid.starts().map(move |start| Piece::of(half, grid, start));
        let pieces: Vec<Piece> = span.halves.iter().flat_map(piece_at).collect();
        let Some(packed) = pack(&pieces, length).map(Arc::new) else { continue };
        for layout in [doubled, Layout::Plain] {
            let packed = packed.clone();
            candidates.push(Candidate {
                cost: COST + span.cost + doubled.cost(Type::I64) + layout.cost(Type::I16),
                table_bytes: doubled.bytes(Type::I64, packed.lines.len() as u32)
                    + layout.bytes(Type::I16, packed.words.len() as u32),
                is_sure: true,
                fit: Box::new(move || Some(recipe(span, grid, &packed, [doubled, layout]))),
            });
        }
    }
    candidates
}

impl Piece {
    fn of(half: &Half, grid: Grid, start: u32) -> Piece {
        if let Some(end @ End::Line { slope, .. }) = half.end_at(grid, start)
            && let Some(base) = end.at(start)
        {
            return Piece { base: base as i32, slope: (slope << SLOPE_BITS) as i32, residuals: Vec::new() };
        }
        let windows = &half.windows[start as usize..][..grid.length as usize];
        let results: Vec<i32> = windows.iter().map(|window| window.reference as i32).collect();
        let best = flattest_slope(&results);
        let nearby = (best - NEARBY_SLOPES..=best + NEARBY_SLOPES).filter(|&slope| i16::try_from(slope).is_ok());
        // With no slope, 16 bits hold any residual.
        let flat = Piece::under(&results, 0);
        nearby
            .map(|slope| Piece::under(&results, slope))
            .fold(flat, |best, piece| if piece.width() < best.width() { piece } else { best })
    }

    /// The highest line of this slope that no result is below.
    fn under(results: &[i32], slope: i32) -> Piece {
        let rests = || (0..).zip(results).map(|(distance, result)| result - shifted(slope * distance, SLOPE_BITS));
        let base = rests().min().unwrap_or(0);
        Piece { base, slope, residuals: rests().map(|rest| rest.abs_diff(base)).collect() }
    }

    /// The bits of each residual.
    fn width(&self) -> u32 {
        self.residuals.iter().max().and_then(|largest| largest.checked_ilog2()).map_or(0, |highest| highest + 1)
    }
}

/// The slope of the narrowest band that holds the results. Its width is convex in the slope.
fn flattest_slope(results: &[i32]) -> i32 {
    let band = |slope: i32| {
        let rests = || (0..).zip(results).map(|(distance, result)| (result << SLOPE_BITS) - slope * distance);
        rests().max().unwrap_or(0) - rests().min().unwrap_or(0)
    };
    let (mut low, mut high) = (i32::from(i16::MIN), i32::from(i16::MAX));
    while low < high {
        let middle = (low + high).div_euclid(2);
        if band(middle + 1) < band(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// Gives the widest pieces their bits first. Each row starts with one of them, since only a wide piece reaches the top
/// of a word from where it can be shifted down. The others take the first row with room. `None` if there is none.
fn place(widths: &[u32], rows: u32) -> Option<Vec<Place>> {
    let max_shift = SCALE_BITS - rows.next_power_of_two().ilog2();
    let mut order: Vec<usize> = (0..widths.len()).filter(|&piece| widths[piece] > 0).collect();
    order.sort_by_key(|&piece| Reverse(widths[piece]));
    let (mut places, mut free_bits) = (vec![Place::default(); widths.len()], vec![WORD_BITS; rows as usize]);
    for (rank, piece) in order.into_iter().enumerate() {
        let row =
            if rank < free_bits.len() { rank } else { free_bits.iter().position(|&free| free >= widths[piece])? };
        free_bits[row] = (free_bits[row] - widths[piece]).min(max_shift);
        places[piece] = Place { row: row as u32, shift: free_bits[row] };
    }
    Some(places)
}

/// In as few rows as will do.
fn pack(pieces: &[Piece], length: u32) -> Option<Packed> {
    let widths: Vec<u32> = pieces.iter().map(Piece::width).collect();
    let (rows, places) = (1..=MAX_ROWS).find_map(|rows| Some((rows, place(&widths, rows)?)))?;
    let mut packed = Packed { lines: Vec::new(), words: vec![0; (rows * length) as usize], rows };
    for (piece, Place { row, shift }) in pieces.iter().zip(places) {
        for (word, &residual) in packed.words[(row * length) as usize..].iter_mut().zip(&piece.residuals) {
            *word |= u64::from(residual) << shift;
        }
        let mask = ((1 << piece.width()) - 1) << shift;
        let fields = [piece.base, piece.slope, mask, 1 << (SCALE_BITS - shift) | row as i32];
        packed.lines.push(fields.iter().rfold(0, |entry, &field| entry << 16 | u64::from(field as u16)));
    }
    Some(packed)
}

fn recipe(span: &Span, grid: Grid, packed: &Packed, [lines_layout, words_layout]: [Layout; 2]) -> Recipe {
    let mut formula = Formula::of(Type::BF16);
    let input = span.clamp(&mut formula, grid.least, grid.greatest());
    let start = formula.op_with(Generic::And, input.clamped, -i64::from(grid.length));
    let key = span.key(&mut formula, &input, start, grid.count * grid.length);
    let line = formula.push(Type::I64, Step::LookUp { table: 0, key });
    let [base, slope, mask, place] = [0, 1, 2, 3].map(|number| formula.push(Type::I16, Step::Field(line, number)));
    let product = |formula: &mut Formula, name: &str, factors: [_; 2], bits: u32| {
        let product = formula.on_device(name, Modes::default(), Type::I32, &factors);
        let shift = formula.constant(Type::I32, bits.into());
        formula.on_device("acc.srs.s", NEAREST_WRAPPING, Type::I16, &[product, shift])
    };

    let magnitude = span.running_magnitude(&mut formula, &input);
    let distance = formula.op(Generic::Sub, &[magnitude, start]);
    let rise = product(&mut formula, "acc.mul.ss", [slope, distance], SLOPE_BITS);
    let on_line = formula.op(Generic::Add, &[base, rise]);
    let on_line = span.signed(&mut formula, &input, on_line);

    let row = formula.op_with(Generic::And, place, (packed.rows.next_power_of_two() - 1).into());
    let scale = formula.op(Generic::Sub, &[place, row]);
    let length = formula.constant(Type::I16, grid.length.into());
    let row_start = product(&mut formula, "acc.mul.ss", [row, length], 0);
    let column = formula.op_with(Generic::And, distance, (grid.length - 1).into());
    let key = formula.op(Generic::Add, &[row_start, column]);
    let word = formula.push(Type::I16, Step::LookUp { table: 1, key });
    let bits = formula.op(Generic::And, &[word, mask]);
    let residual = product(&mut formula, "acc.mul.uu", [bits, scale], SCALE_BITS);
    formula.op(Generic::Add, &[on_line, residual]);

    let (lines, words) = (packed.lines.clone(), packed.words.clone());
    let tables = [
        Table { layout: lines_layout, entry: Type::I64, entries: lines, first: grid.least, step: grid.length },
        Table { layout: words_layout, entry: Type::I16, entries: words, first: 0, step: 1 },
    ];
    Recipe { formula, tables: tables.map(Arc::new).into() }
}
