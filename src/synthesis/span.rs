//! Which inputs of a function need a table.
//!
//! Towards zero and towards infinity, most functions are constant or follow their input. In bits, that is a line of
//! slope 0 or 1, which the first and last entries of a table can continue. So a table covers only the *span* of
//! magnitudes between those ends, and only one sign where the other follows from it.

use super::allowed::{Allowed, BINADE, INFINITY, Results, SIGN};
use super::formula::{Formula, Value};
use super::patches::Simple;
use crate::ir::Type;
use crate::ops::Generic;

/// Ends are judged between these magnitudes. Nearer to underflow and overflow, they are left to patches.
pub(super) const LEAST: u32 = 4 * BINADE;
pub(super) const GREATEST: u32 = INFINITY - 4 * BINADE;
/// No step of a function is taken to overflow below this, which is 64.
const LEAST_OVERFLOW: u32 = (127 + 6) * BINADE;
/// An end is left to a patch only if that saves this many inputs.
const WORTH_A_PATCH: u32 = 2 * BINADE;
/// No piece crosses a power of two.
pub(super) const PIECE_LENGTHS: [u32; 6] = [BINADE, 64, 32, 16, 8, 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symmetry {
    /// The table is for inputs of this sign. Those of the other get the same results, or a patch.
    Even {
        sign: u32,
    },
    Odd,
    /// The table has a half for each sign.
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// The result's bits are `offset + slope * magnitude`.
    Line {
        slope: u32,
        offset: u16,
    },
    Patched,
}

/// The results that one magnitude may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub reference: u32,
    pub low: u32,
    pub high: u32,
}

pub(super) struct Half {
    pub sign: u32,
    /// By magnitude.
    pub windows: Vec<Window>,
    pub low: End,
    pub high: End,
}

pub(super) struct Span {
    pub symmetry: Symmetry,
    pub halves: Vec<Half>,
    /// The greatest magnitude of the low ends, and the least of the high ends.
    pub first: u32,
    pub last: u32,
    /// About how many moves its sign takes, and the patches that it is known to need.
    pub cost: u32,
}

/// The steps that every recipe begins with.
pub(super) struct Clamped {
    pub bits: Value,
    pub magnitude: Value,
    pub clamped: Value,
}

/// Pieces of one length, which cover a span of magnitudes.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub least: u32,
    pub length: u32,
    pub count: u32,
}

impl Clamped {
    /// The input's sign bit, in its place.
    pub fn sign(&self, formula: &mut Formula) -> Value {
        formula.op(Generic::Sub, &[self.bits, self.magnitude])
    }
}

impl Grid {
    /// Its first piece ends by `first`, and its last begins at `last` or later, so both lie wholly in the ends.
    pub fn between(first: u32, last: u32, length: u32) -> Grid {
        let least = (first + 1) / length * length - length;
        Grid { least, length, count: (last.next_multiple_of(length) - least) / length + 1 }
    }

    /// Where the last piece begins.
    pub fn greatest(self) -> u32 {
        self.least + (self.count - 1) * self.length
    }

    pub fn starts(self) -> impl Iterator<Item = u32> {
        (self.least..=self.greatest()).step_by(self.length as usize)
    }
}

impl End {
    pub fn slope(self) -> Option<u32> {
        if let End::Line { slope, .. } = self { Some(slope) } else { None }
    }

    /// The magnitude below which a line that starts from under the input would wrap round.
    fn reaches_zero_at(self) -> Option<u32> {
        let End::Line { slope: 1, offset } = self else { return None };
        Some(u32::from(offset.wrapping_neg()) & !SIGN).filter(|zero| (1..=LEAST).contains(zero))
    }

    pub fn at(self, magnitude: u32) -> Option<u32> {
        let End::Line { slope, offset } = self else { return None };
        Some(offset.wrapping_add((slope * magnitude) as u16).into())
    }
}

impl Half {
    /// The end that the piece at `start` stands for, if it is the first or the last.
    pub fn end_at(&self, grid: Grid, start: u32) -> Option<End> {
        let ends = [(grid.least, self.low), (grid.greatest(), self.high)];
        ends.into_iter().find(|&(at, _)| at == start).map(|(_, end)| end)
    }
}

impl Window {
    pub fn of(allowed: Allowed, ty: Type) -> Window {
        let nan = u32::MAX >> (33 - ty.bits());
        match allowed {
            Allowed::Anything => Window { reference: 0, low: 0, high: u32::MAX >> (32 - ty.bits()) },
            Allowed::Nan => Window { reference: nan, low: nan, high: nan },
            Allowed::Between { reference, low, high, .. } => Window { reference, low, high },
        }
    }

    fn negated(self) -> Window {
        if self.low & SIGN != self.high & SIGN {
            return self;
        }
        Window { reference: self.reference ^ SIGN, low: self.low ^ SIGN, high: self.high ^ SIGN }
    }

    fn shared_with(self, other: Window) -> Option<Window> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then(|| Window { reference: self.reference.clamp(low, high), low, high })
    }
}

impl Span {
    /// One for each symmetry that the function has, and one for none.
    pub fn all(results: &Results) -> Vec<Span> {
        let windows = |inputs: &[Allowed]| windows_of(results, inputs);
        if results.input != Type::BF16 {
            let half = Half { sign: 0, windows: windows(&results.allowed), low: End::Patched, high: End::Patched };
            return vec![Span {
                symmetry: Symmetry::Even { sign: 0 },
                halves: vec![half],
                first: 0,
                last: 255,
                cost: 0,
            }];
        }
        let [positive, negative]: [Vec<Window>; 2] =
            [0, SIGN].map(|sign| windows(&results.allowed[sign as usize..][..SIGN as usize]));
        let shared = |mirror: fn(Window) -> Window| -> Option<Vec<Window>> {
            let pairs = (0..).zip(positive.iter().zip(&negative));
            let is_judged = |magnitude: &u32| (LEAST..=GREATEST).contains(magnitude);
            pairs.map(|(at, (&a, &b))| a.shared_with(mirror(b)).or((!is_judged(&at)).then_some(a))).collect()
        };
        let is_simple = |sign: u32| Simple::covering(results, (sign + LEAST..=sign + GREATEST).collect()).is_some();
        let one = |symmetry, sign, windows, cost| Span::new(results, symmetry, vec![(sign, windows)], cost);
        let mut spans = Vec::new();
        spans.extend(shared(|window| window).map(|windows| one(Symmetry::Even { sign: 0 }, 0, windows, 0)));
        if results.ty == Type::BF16 {
            spans.extend(shared(Window::negated).map(|windows| one(Symmetry::Odd, 0, windows, 2)));
        }
        for (sign, windows) in [(0, &positive), (SIGN, &negative)] {
            spans.extend(is_simple(sign ^ SIGN).then(|| one(Symmetry::Even { sign }, sign, windows.clone(), 2)));
        }
        spans.push(Span::new(results, Symmetry::Neither, vec![(0, positive), (SIGN, negative)], 3));
        spans
    }

    fn new(results: &Results, symmetry: Symmetry, halves: Vec<(u32, Vec<Window>)>, cost: u32) -> Span {
        let mut span = Span { symmetry, halves: Vec::new(), first: GREATEST, last: LEAST, cost };
        for (sign, windows) in halves {
            let (low, first) = end_of(results, sign, &windows, (LEAST..=GREATEST).collect());
            let (high, last) = end_of(results, sign, &windows, (LEAST..=GREATEST).rev().collect());
            (span.first, span.last) = (span.first.min(first), span.last.max(last));
            span.halves.push(Half { sign, windows, low, high });
        }
        span.last = span.last.max(span.first + 1);
        span
    }

    /// Whether the inputs of one sign are left to a patch.
    pub fn is_one_sided(&self) -> bool {
        matches!(self.symmetry, Symmetry::Even { .. }) && self.cost > 0
    }

    /// Holds the input's magnitude between two bounds.
    pub fn clamp(&self, formula: &mut Formula, least: u32, greatest: u32) -> Clamped {
        if formula.ty(Formula::INPUT) != Type::BF16 {
            let byte = formula.apply(Generic::ZExt, Type::I16, &[Formula::INPUT]);
            return Clamped { bits: byte, magnitude: byte, clamped: byte };
        }
        let bits = formula.apply(Generic::Bitcast, Type::I16, &[Formula::INPUT]);
        let magnitude = formula.op_with(Generic::And, bits, (SIGN - 1).into());
        let bounded = formula.op_with(Generic::UMin, magnitude, greatest.into());
        Clamped { bits, magnitude, clamped: formula.op_with(Generic::UMax, bounded, least.into()) }
    }

    /// The magnitude that runs on past the first and last piece, and so continues their lines. It stops where a line
    /// that falls reaches zero.
    pub fn running_magnitude(&self, formula: &mut Formula, input: &Clamped) -> Value {
        let fall = self.halves.iter().filter_map(|half| half.low.reaches_zero_at()).max();
        fall.map_or(input.magnitude, |zero| formula.op_with(Generic::UMax, input.magnitude, zero.into()))
    }

    /// The key for a magnitude `within` the table. Where that has two halves, each is for `length` magnitudes.
    pub fn key(&self, formula: &mut Formula, input: &Clamped, within: Value, length: u32) -> Value {
        if self.symmetry != Symmetry::Neither {
            return within;
        }
        let sign = input.sign(formula);
        let second_half = formula.op_with(Generic::UMin, sign, length.into());
        formula.op(Generic::Add, &[within, second_half])
    }

    /// The bits of a result, given those for the table's own sign.
    pub fn signed(&self, formula: &mut Formula, input: &Clamped, bits: Value) -> Value {
        if self.symmetry != Symmetry::Odd {
            return bits;
        }
        let sign = input.sign(formula);
        formula.op(Generic::Add, &[bits, sign])
    }
}

/// A zero that may have either sign takes that of the results before it, so that a tail which vanishes keeps to one
/// line.
fn windows_of(results: &Results, inputs: &[Allowed]) -> Vec<Window> {
    let mut sign = None;
    let window = |&allowed: &Allowed| match (allowed, sign) {
        (Allowed::Between { reference, or_zero: true, .. }, Some(sign)) if reference ^ sign == SIGN => {
            Window { reference: sign, low: sign, high: sign }
        }
        _ => {
            let window = Window::of(allowed, results.ty);
            sign =
                (results.ty == Type::BF16 && window.reference & !SIGN != 0).then_some(window.reference & SIGN).or(sign);
            window
        }
    };
    inputs.iter().map(window).collect()
}

/// The end at which `magnitudes` start, and the last of them that it covers. Where a step of the function overflows,
/// one end follows another, and the outer one is left to a patch.
fn end_of(results: &Results, sign: u32, windows: &[Window], magnitudes: Vec<u32>) -> (End, u32) {
    let (outer, length) = run_of(results, sign, windows, &magnitudes);
    let inner = (length < magnitudes.len()).then(|| run_of(results, sign, windows, &magnitudes[length..]));
    let is_overflow = magnitudes[0] == GREATEST && magnitudes[length - 1] > LEAST_OVERFLOW;
    match inner.filter(|&(_, more)| is_overflow && more as u32 > WORTH_A_PATCH) {
        Some((inner, more)) => (inner, magnitudes[length + more - 1]),
        None => (outer, magnitudes[length - 1]),
    }
}

/// The simplest form of the function at the first of some magnitudes, and for how many it holds.
fn run_of(results: &Results, sign: u32, windows: &[Window], magnitudes: &[u32]) -> (End, usize) {
    let extreme = magnitudes[0];
    let line = |slope: u32| {
        let offset = (windows[extreme as usize].reference as u16).wrapping_sub((slope * extreme) as u16);
        let end = End::Line { slope, offset };
        let holds = |&&magnitude: &&u32| {
            let Window { low, high, .. } = windows[magnitude as usize];
            end.at(magnitude).is_some_and(|bits| (low..=high).contains(&bits))
        };
        (end, magnitudes.iter().take_while(holds).count() as u32)
    };
    let (constant, following) = (line(0), line(1));
    let (end, length) = if results.ty == Type::BF16 && following.1 > constant.1 { following } else { constant };
    let inputs: Vec<u32> = magnitudes.iter().map(|magnitude| sign + magnitude).collect();
    let patched = Simple::longest_run(results, &inputs).map_or(0, |(_, length)| length as u32);
    let (end, length) = if patched > length + WORTH_A_PATCH { (End::Patched, patched) } else { (end, length) };
    (end, length.max(1) as usize)
}
