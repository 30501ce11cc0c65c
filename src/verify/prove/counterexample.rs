//! Turns an assignment of variables into something that a person can read, and confirms it.

use super::claim::{Claim, Goal, lane_types};
use super::sides::{self, Values, variable_name};
use crate::ir::{Name, Type, sign_extend};
use crate::ops::domain::float::to_f64;
use crate::ops::domain::term::{Kind, cone, substitute};
use crate::ops::{Cell, Datum, Machine, Quirks, Word, format_of};
use crate::rules::language::TermKind;
use rustc_hash::FxHashMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Counterexample {
    /// What kind of failure it is.
    pub failure: String,
    /// Each input, and each unstated mode, with its value.
    pub inputs: Vec<(String, String)>,
    pub left: String,
    pub right: String,
    /// The first lane of each variable, by its bare name.
    #[serde(skip)]
    bits: Box<[(Name, u64)]>,
    #[serde(skip)]
    pub(crate) quirks: Quirks,
}

impl Counterexample {
    pub(crate) fn bits_of(&self, variable: Name) -> Option<u64> {
        self.bits.iter().find(|(name, _)| *name == variable).map(|&(_, bits)| bits)
    }
}

/// Values for variables. Those that it leaves out are zero.
pub type Assignment = FxHashMap<Word, Word>;

fn value(word: Word, assignment: &mut Assignment) -> Word {
    for part in cone(&[word], |part| assignment.contains_key(&part)) {
        if part.definition().is_some_and(|term| matches!(term.kind, Kind::Variable(_) | Kind::Choice)) {
            assignment.insert(part, part.like(0));
        }
    }
    substitute(word, assignment)
}

fn concrete(datum: &Datum, assignment: &mut Assignment) -> Datum {
    let cell =
        |cell: &Cell| Cell { bits: value(cell.bits, assignment), poison: value(cell.poison, assignment), ..*cell };
    Datum { ty: datum.ty, cells: datum.cells.iter().map(cell).collect() }
}

/// `None` unless the assignment shows a fault whatever the replaced side's unspecified bits are taken to be.
pub fn confirm(claim: &Claim, goal: &Goal, mut assignment: Assignment) -> Option<Counterexample> {
    let (values, instance) = (&claim.values, claim.values.instance);
    let assignment = &mut assignment;
    if goal.mismatches.iter().any(|&mismatch| value(mismatch, assignment) != Word::TRUE) {
        return None;
    }
    let settle = |machine: &Machine| {
        let [rounding, saturation] = [machine.rounding, machine.saturation].map(|mode| value(mode, assignment));
        Machine { rounding, saturation, quirks: Quirks(value(machine.quirks.0, assignment)), ..Machine::new(0, 0) }
    };
    let machines: Vec<Machine> = values.machines.iter().map(settle).collect();
    let (before, after) = (concrete(&claim.before, assignment), concrete(&claim.after, assignment));
    let traps = value(values.undefined(claim.to), assignment) == Word::TRUE;
    let spoils = after.cells[goal.lane].is_poison() && !before.cells[goal.lane].is_poison();

    let rerun = Values::new(instance, machines, |id| Ok(concrete(&values[id], assignment)));
    let free = sides::splat(&rerun.ok()?[claim.from], before.ty.lanes).cells[goal.lane].undef;
    let difference = before.cells[goal.lane].value() ^ after.cells[goal.lane].value();
    if !traps && !spoils && free != 0 && difference & !free == 0 {
        return None;
    }

    let (mut inputs, mut bits) = (Vec::new(), Vec::new());
    for (id, term) in instance.terms.iter().enumerate() {
        let Some(name) = variable_name(&term.kind) else { continue };
        let sigil = match term.kind {
            TermKind::ConstantVariable(_) => "#",
            TermKind::UniformVariable(_) => "$",
            _ => "",
        };
        let (name, datum) = (name.trim_start_matches(['#', '$']), concrete(&values[id], assignment));
        bits.push((name.into(), datum.cells[0].value()));
        inputs.push((format!("{sigil}{name}: {}", term.ty.short()), show(&datum)));
    }
    for (id, machine) in values.machines.iter().enumerate() {
        let Some((op, ..)) = sides::application(instance, id) else { continue };
        let read = op.modes_read();
        for (name, mode, is_read) in
            [("rounding", machine.rounding, read.rounding), ("saturation", machine.saturation, read.saturation)]
        {
            let setting = value(mode, assignment).known().filter(|_| is_read && mode.known().is_none());
            inputs.extend(setting.map(|setting| (format!("{name} at `{op}`"), setting.to_string())));
        }
    }

    for quirk in claim.arithmetic.unconfirmed.iter() {
        let holds = value(values.machines[claim.to].quirks.has(quirk), assignment) == Word::TRUE;
        inputs.extend(holds.then(|| (format!("whether {}", quirk.describe()), "true".to_owned())));
    }

    let is_reversed = claim.from != instance.left;
    let side = if is_reversed { "left" } else { "right" };
    let mut failure = match goal.error.and_then(|error| value(error, assignment).known()) {
        _ if traps => format!("the {side} side has undefined behaviour"),
        _ if spoils => format!("the {side} side is more poisonous"),
        Some(error) => format!("the error is {:.3e}, which is past the bound", f64::from_bits(error)),
        None => "the values differ".to_owned(),
    };
    if before.cells.len() > 1 {
        failure += &format!(" in lane {}", goal.lane);
    }
    if is_reversed {
        failure += ", so `=` claims too much";
    }
    let (before, after) = (show(&before), if traps { "undefined".to_owned() } else { show(&after) });
    let (left, right) = if is_reversed { (after, before) } else { (before, after) };
    let quirks = Quirks(value(values.machines[claim.to].quirks.0, assignment));
    Some(Counterexample { failure, inputs, left, right, bits: bits.into(), quirks })
}

fn show(datum: &Datum) -> String {
    let lanes = lane_types(datum.ty).zip(&datum.cells);
    match datum.cells[..] {
        [cell] if !cell.is_poison() && cell.bits.width() > 1 => {
            let columns = cell.bits.width().div_ceil(4) as usize + 2;
            format!("{} ({:#0columns$x})", show_lane(datum.ty, cell), cell.value())
        }
        [cell] => show_lane(datum.ty, cell),
        _ => format!("<{}>", lanes.map(|(ty, &cell)| show_lane(ty, cell)).collect::<Vec<_>>().join(", ")),
    }
}

fn show_lane(ty: Type, cell: Cell) -> String {
    match format_of(ty) {
        _ if cell.is_poison() => "poison".to_owned(),
        Some(format) if format.bits() == 64 => format!("{:?}", to_f64(format, cell.value())),
        Some(format) => format!("{:?}", to_f64(format, cell.value()) as f32),
        None if cell.bits.width() == 1 => (cell.value() == 1).to_string(),
        None => sign_extend(cell.value(), cell.bits.width()).to_string(),
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.failure)?;
        for (name, value) in &self.inputs {
            write!(f, "\n    {name} = {value}")?;
        }
        write!(f, "\n    left  = {}\n    right = {}", self.left, self.right)
    }
}
