//! A table with an entry for each input of the span.
//!
//! Where an end follows the input, the entries are differences from the input, so that the first or last entry serves
//! that whole end. Differences that fit in bytes take half the room.

use super::allowed::{Results, SIGN};
use super::formula::{Formula, Step, Value};
use super::span::{Clamped, Half, Span, Symmetry};
use super::table::{Layout, Table};
use super::{Candidate, Recipe};
use crate::ir::{Type, low_bits};
use crate::ops::{Generic, ICmp};
use std::sync::Arc;

/// The moves that clamp an input, and those that pick a byte from a pair.
const CLAMPING_COST: u32 = 5;
const PAIR_COST: u32 = 5;

pub(super) fn candidates<'c>(results: &'c Results, span: &'c Span, layout: Layout) -> Vec<Candidate<'c>> {
    // An even count of entries, from an even magnitude, keeps pairs whole.
    let (least, greatest) = (span.first & !1, span.last | 1);
    let whole = Type::int(results.ty.bits().max(16));
    let count = (greatest - least + 1) * span.halves.len() as u32;
    if layout.bytes(Type::I8, count) > super::MAX_TABLE_BYTES {
        return Vec::new();
    }
    let mut formula = Formula::of(results.input);
    let input = span.clamp(&mut formula, least, greatest);
    let trend = trend(&mut formula, span, &input, least, greatest);
    let Some(entries) = entries(&formula, trend, span, [least, greatest], whole) else { return Vec::new() };
    // With its sign in the trend, only one value has to wait for the look-up.
    let trend = trend.map(|trend| span.signed(&mut formula, &input, trend));
    let signed = || entries.iter().map(|&entry| i64::from(entry as i16));
    let (lowest, highest) = (signed().min().unwrap_or(0), signed().max().unwrap_or(0));
    let fits_bytes = whole == Type::I16 && highest - lowest <= u8::MAX.into();
    let draft = Arc::new(Draft { span, layout, formula, input, trend, least, entries });
    let cost = CLAMPING_COST + span.cost + layout.cost(whole);
    let in_words = draft.clone();
    let mut candidates = vec![Candidate {
        cost,
        table_bytes: layout.bytes(whole, count),
        is_sure: true,
        fit: Box::new(move || Some(in_words.in_words(whole))),
    }];
    if fits_bytes {
        candidates.push(Candidate {
            cost: cost + if layout == Layout::Plain { 1 } else { PAIR_COST },
            table_bytes: layout.bytes(Type::I8, count),
            is_sure: true,
            fit: Box::new(move || Some(draft.in_bytes(lowest, highest))),
        });
    }
    candidates
}

/// What the entries are added to: the input, held still beyond each end that is constant. `None` if all are.
fn trend(formula: &mut Formula, span: &Span, input: &Clamped, least: u32, greatest: u32) -> Option<Value> {
    let follows = |half: &Half| [half.low, half.high].map(|end| end.slope() == Some(1));
    if !span.halves.iter().flat_map(follows).any(|follows| follows) {
        return None;
    }
    let mut trend = if span.symmetry == Symmetry::Neither { input.bits } else { input.magnitude };
    for half in &span.halves {
        // A signed bound leaves the other sign alone in one direction, and an unsigned bound in the other.
        let (sign, at_least, at_most) = match (span.symmetry, half.sign) {
            (Symmetry::Neither, 0) => (0, Generic::UMax, Generic::SMin),
            (Symmetry::Neither, _) => (SIGN, Generic::SMax, Generic::UMin),
            _ => (0, Generic::UMax, Generic::UMin),
        };
        let [low_follows, high_follows] = follows(half);
        if !high_follows {
            trend = formula.op_with(at_most, trend, (sign + greatest).into());
        }
        if !low_follows {
            trend = formula.op_with(at_least, trend, (sign + least).into());
        }
    }
    Some(trend)
}

fn entries(formula: &Formula, trend: Option<Value>, span: &Span, bounds: [u32; 2], entry: Type) -> Option<Vec<u64>> {
    let [least, greatest] = bounds;
    let mut entries = Vec::new();
    for half in &span.halves {
        let inputs: Vec<u16> = (least..=greatest).map(|magnitude| (half.sign + magnitude) as u16).collect();
        let trends = match trend {
            Some(trend) => formula.up_to(trend).evaluate(&inputs, &[], &|_| 0)?,
            None => vec![Some(0); inputs.len()],
        };
        for (magnitude, trend) in (least..=greatest).zip(trends) {
            let end = [(least, half.low), (greatest, half.high)].into_iter().find(|&(bound, _)| bound == magnitude);
            let result =
                end.and_then(|(_, end)| end.at(magnitude)).unwrap_or(half.windows[magnitude as usize].reference);
            entries.push(low_bits(u64::from(result).wrapping_sub(trend?), entry.bits()));
        }
    }
    Some(entries)
}

/// A recipe up to its look-up.
struct Draft<'d> {
    span: &'d Span,
    layout: Layout,
    formula: Formula,
    input: Clamped,
    trend: Option<Value>,
    least: u32,
    entries: Vec<u64>,
}

impl Draft<'_> {
    fn in_words(&self, entry: Type) -> Recipe {
        let (formula, table) = self.look_up(entry, 1, self.entries.clone());
        let found = formula.result();
        self.finish(formula, Generic::Add, found, table)
    }

    /// The vector look-up has no entries of one byte, so it fetches them in pairs.
    fn in_bytes(&self, lowest: i64, highest: i64) -> Recipe {
        // Where it can, a byte is the difference itself, or its negation.
        let (origin, sign) = match () {
            _ if lowest >= 0 && highest <= 0xff => (0, 1),
            _ if highest <= 0 && lowest >= -0xff && self.trend.is_some() => (0, -1),
            _ => (lowest, 1),
        };
        let byte_of = |&entry: &u64| (sign * (i64::from(entry as i16) - origin)) as u64;
        let bytes: Vec<u64> = self.entries.iter().map(byte_of).collect();
        let (mut formula, table) = match self.layout {
            Layout::Plain => self.look_up(Type::I8, 1, bytes),
            _ => self.look_up(Type::I16, 2, bytes.chunks(2).map(|pair| pair[0] | pair[1] << 8).collect()),
        };
        let mut found = formula.result();
        if self.layout != Layout::Plain {
            let (parity, zero) = (formula.op_with(Generic::And, self.input.clamped, 1), formula.constant(Type::I16, 0));
            let is_even = formula.apply(Generic::ICmp(ICmp::Eq), Type::I1, &[parity, zero]);
            let [low, high] = formula.halves(found);
            let byte = formula.op(Generic::Select, &[is_even, low, high]);
            found = formula.apply(Generic::ZExt, Type::I16, &[byte]);
        }
        let difference = if origin == 0 { found } else { formula.op_with(Generic::Add, found, origin) };
        self.finish(formula, if sign > 0 { Generic::Add } else { Generic::Sub }, difference, table)
    }

    /// Each entry serves `step` magnitudes.
    fn look_up(&self, entry: Type, step: u32, entries: Vec<u64>) -> (Formula, Table) {
        let mut formula = self.formula.clone();
        let length = (self.entries.len() / self.span.halves.len()) as u32;
        let key = self.span.key(&mut formula, &self.input, self.input.clamped, length);
        let table = Table { layout: self.layout, entry, entries, first: self.least, step };
        formula.push(table.found(), Step::LookUp { table: 0, key });
        (formula, table)
    }

    fn finish(&self, mut formula: Formula, combine: Generic, entry: Value, table: Table) -> Recipe {
        match self.trend {
            Some(trend) => formula.op(combine, &[trend, entry]),
            None => self.span.signed(&mut formula, &self.input, entry),
        };
        Recipe { formula, tables: vec![Arc::new(table)] }
    }
}
