//! What a rule claims in one direction, as a condition per lane under which it would be wrong.

use super::bound::Exact;
use super::sides::{self, Reading, Unknown, Values, application, carries_bits};
use crate::ir::{Flags, Type};
use crate::ops::domain::float::Ieee;
use crate::ops::domain::term::{cone, substitute};
use crate::ops::{Arithmetic, Cell, Datum, FpMode, Generic, Word, format_of, numeric_fields};
use crate::rules::language::{Instance, Rule, TermId};
use rustc_hash::FxHashMap;

/// The lane type behind each variable that holds a lane of an input.
pub type Inputs = FxHashMap<Word, Type>;

/// That `to` may replace `from`.
pub struct Claim<'a> {
    pub values: Values<'a>,
    pub arithmetic: Arithmetic,
    pub from: TermId,
    pub to: TermId,
    /// Both sides, with the replaced one in its plain reading.
    pub before: Datum,
    pub after: Datum,
    pub goals: Vec<Goal>,
    /// The rule's conditions, lane by lane. Every mismatch implies them.
    pub assumed: Vec<Word>,
    pub inputs: Inputs,
    /// The variables that say whether a lane of an input is poison.
    pub poisons: Vec<Word>,
}

/// One lane of a claim.
#[derive(Clone)]
pub struct Goal {
    pub lane: usize,
    /// The rule's conditions hold, and the replaced side is defined.
    pub applies: Word,
    /// For each reading, that the replacement does not match it. The rule is wrong where all of these hold.
    pub mismatches: Vec<Word>,
    /// The part of each mismatch that is about poison and undefined behaviour, not about bits.
    pub spoils: Word,
    /// For an approximation, its error as a double, in the unit of its bound.
    pub error: Option<Word>,
}

/// How far a float may be from the one that it replaces.
#[derive(Clone, Copy)]
pub struct Tolerance {
    frees_nans: bool,
    frees_zeros: bool,
    flushes: bool,
}

impl Tolerance {
    pub fn accepts(self, before: Ieee, after: Ieee) -> Word {
        // The device flushes before it rounds, so it can also lose what would round up to the least normal number.
        let may_vanish = match self.flushes {
            true => before.magnitude().is_below((1 << before.format.fraction_bits()) + 1),
            false => Word::from_bool(self.frees_zeros) & before.is_zero(),
        };
        let both_nan = Word::from_bool(self.frees_nans) & before.is_nan() & after.is_nan();
        before.bits.equals(after.bits) | both_nan | may_vanish & after.is_zero()
    }
}

/// The type of each cell of a value.
pub fn lane_types(ty: Type) -> impl Iterator<Item = Type> {
    let fields = numeric_fields(ty).map_or(vec![ty], <[Type]>::to_vec);
    fields.into_iter().flat_map(|field| std::iter::repeat_n(field.lane_type(), field.lane_count() as usize))
}

impl<'a> Claim<'a> {
    /// What an instance claims: one direction or both, and either reading of `llvm.fmuladd`.
    pub fn all(
        rule: &Rule,
        instance: &'a Instance,
        arithmetic: Arithmetic,
    ) -> impl Iterator<Item = Result<Self, Unknown>> {
        let is_fmuladd = |id| application(instance, id).is_some_and(|(op, ..)| op.is(Generic::FMulAdd));
        let fusings: &[bool] = if (0..instance.terms.len()).any(is_fmuladd) { &[false, true] } else { &[false] };
        let mut directions = vec![(instance.left, instance.right)];
        if rule.is_equality {
            directions.push((instance.right, instance.left));
        }
        directions.into_iter().flat_map(move |(from, to)| {
            fusings.iter().map(move |&fuses| Claim::new(rule, instance, [from, to], fuses, arithmetic))
        })
    }

    /// `fuses` says what `llvm.fmuladd` does in the replacement.
    pub fn new(
        rule: &Rule,
        instance: &'a Instance,
        [from, to]: [TermId; 2],
        fuses: bool,
        arithmetic: Arithmetic,
    ) -> Result<Self, Unknown> {
        let (mut inputs, mut poisons) = (FxHashMap::default(), Vec::new());
        let values = Values::new(instance, sides::machines(instance, to, fuses, arithmetic), |id| {
            let datum = sides::any_value(&instance.terms[id].kind, instance.terms[id].ty)?;
            inputs.extend(datum.cells.iter().map(|cell| (cell.bits, datum.ty.lane_type())));
            poisons.extend(datum.cells.iter().map(|cell| cell.poison.any()).filter(|flag| flag.known().is_none()));
            Ok(datum)
        })?;

        let lanes = instance.terms[from].ty.lanes.max(instance.terms[to].ty.lanes);
        let replaced = sides::replaced_terms(instance, from, to);
        let readings = Reading::all(instance, &replaced, rule.fp);
        let reread = readings.iter().map(|&reading| values.reread(&replaced, reading, rule.fp));
        let reread = reread.collect::<Result<Vec<_>, _>>()?;
        let mut befores: Vec<Datum> = reread.iter().map(|values| sides::splat(&values[from], lanes)).collect();
        let after = sides::splat(&values[to], lanes);

        let root = application(instance, from);
        if let Some((op, _, &[operand])) = root
            && op.is(Generic::Freeze)
            && replaced.contains(&from)
        {
            befores.push(frozen_as(&sides::splat(&reread[0][operand], lanes), &after));
        }
        let tolerance = Tolerance {
            frees_nans: root.is_none() || gives_any_nan(instance, from),
            frees_zeros: root.is_some_and(|(_, flags, _)| flags.contains(Flags::NSZ)),
            flushes: rule.fp >= FpMode::Flush,
        };
        // Where unspecified bits have only been moved, any bits may take their place.
        let is_free = replaced.iter().filter_map(|&id| application(instance, id)).all(|(op, _, operands)| {
            op.moves_lanes() || operands.iter().all(|&id| values[id].cells.iter().all(|cell| cell.undef == 0))
        });
        let exact = rule.error.map(|bound| Exact::new(&values, from, &readings, bound, lanes)).transpose()?;

        let assumed = conditions(&values, &poisons);
        let holds = assumed.iter().copied().fold(!reread[0].undefined(from), Word::and);
        let goal = |(lane, ty): (usize, Type)| {
            let (before, after) = (befores[0].cells[lane], after.cells[lane]);
            let mut applies = holds & !before.poison.is(-1);
            let (mut close, mut error) = (Word::FALSE, None);
            if let Some(judged) = exact.as_ref().map(|exact| exact.judge(lane, after.bits, tolerance)) {
                (applies, close, error) = (applies & judged.is_in_domain, judged.is_close, Some(judged.error));
            }
            // Undefined behaviour spoils every lane, even one that was poison.
            let spoils = |before: Cell| holds & (values.undefined(to) | (after.poison & !before.poison).any());
            let mismatch = |before: &Datum| {
                let before = Cell { undef: if is_free { before.cells[lane].undef } else { 0 }, ..before.cells[lane] };
                spoils(before) | applies & !close & differs(ty, before, after, tolerance)
            };
            // An approximation is held to its bound alone, which the exact readings already account for.
            let mut mismatches: Vec<Word> = Vec::new();
            for word in befores.iter().take(if exact.is_some() { 1 } else { usize::MAX }).map(mismatch) {
                mismatches.extend((!mismatches.contains(&word)).then_some(word));
            }
            Goal { lane, applies, mismatches, spoils: spoils(before), error }
        };
        let goals = lane_types(after.ty).enumerate().map(goal).collect();
        Ok(Claim { before: befores[0].clone(), after, values, arithmetic, from, to, goals, assumed, inputs, poisons })
    }

    /// The goal without the poison flags that cannot matter, because with any of them set nothing is wrong.
    pub fn without_idle_poison(&self, goal: &Goal) -> Goal {
        let wrong = goal.mismatches[0];
        let is_idle = |&flag: &Word| {
            self.poisons.contains(&flag)
                && substitute(wrong, &mut [(flag, Word::TRUE)].into_iter().collect()) == Word::FALSE
        };
        let flags = cone(&[wrong], |_| false).into_iter().filter(|word| word.width() == 1);
        let mut cleared = flags.filter(is_idle).map(|flag| (flag, Word::FALSE)).collect();
        let mut clear = |word| substitute(word, &mut cleared);
        let mismatches = goal.mismatches.iter().map(|&word| clear(word)).collect();
        let (applies, spoils) = (clear(goal.applies), clear(goal.spoils));
        Goal { lane: goal.lane, applies, mismatches, spoils, error: goal.error.map(clear) }
    }
}

/// A condition speaks of a variable's bits, so poison in the variable does not void it.
fn conditions(values: &Values, poisons: &[Word]) -> Vec<Word> {
    let mut cleared = poisons.iter().map(|&flag| (flag, Word::FALSE)).collect();
    let lanes =
        |&id: &TermId| values[id].cells.iter().map(move |cell| cell.bits & !cell.poison & !values.undefined(id));
    values.instance.conditions.iter().flat_map(lanes).map(|holds| substitute(holds, &mut cleared)).collect()
}

/// The reading of a final `freeze` in which it picks the replacement's bits wherever its operand is poison.
fn frozen_as(operand: &Datum, replacement: &Datum) -> Datum {
    let freeze = |(cell, wish): (&Cell, &Cell)| Cell::defined(cell.bits & !cell.poison | wish.bits & cell.poison);
    Datum { ty: operand.ty, cells: operand.cells.iter().zip(&replacement.cells).map(freeze).collect() }
}

/// Whether a term that is a NaN may be any NaN.
fn gives_any_nan(instance: &Instance, term: TermId) -> bool {
    match application(instance, term) {
        Some((op, _, &[operand])) if op.is(Generic::FNeg) => gives_any_nan(instance, operand),
        Some((op, ..)) => !carries_bits(op) && !op.keeps_nans(),
        None => false,
    }
}

fn differs(ty: Type, before: Cell, after: Cell, tolerance: Tolerance) -> Word {
    let fixed = !(before.poison | Word::new(before.bits.width(), before.undef));
    let is_close = match format_of(ty) {
        Some(format) => tolerance.accepts(Ieee { format, bits: before.bits }, Ieee { format, bits: after.bits }),
        None => before.bits.equals(after.bits),
    };
    !is_close & ((before.bits ^ after.bits) & fixed).any()
}
