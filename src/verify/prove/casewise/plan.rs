//! What a condition is split on, and the order of the bits in each case.
//!
//! Floats that are multiplied together form a *group*. A condition may have one group, or two that it adds.

use super::Fact;
use crate::ir::Float;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{Ieee, bias};
use crate::ops::domain::term::{Kind, cone};
use crate::ops::{Word, format_of};
use crate::verify::prove::circuit::spell_out_floats;
use crate::verify::prove::claim::Inputs;
use crate::verify::prove::program::{Program, Step};

const MAX_FLOATS: usize = 4;
/// The most fraction bits of a factor whose every value may be a case.
const MAX_SHORT_FRACTION: u32 = 7;
/// The most products in one group that may be variables. The sides may differ in one that is too small to matter.
pub const MAX_STAND_INS: usize = 2;

/// A set of places in [`Plan::floats`], one bit for each.
type FloatSet = u8;

pub struct Plan {
    /// Its first output is the condition.
    pub program: Program,
    /// Every case has a fact on each of these slots, in order: the class of each float, and then the distance.
    pub splits: Vec<u32>,
    /// Conditions that the condition implies, each on one group.
    pub premises: Vec<u32>,
    floats: Vec<FloatInput>,
    groups: Vec<FloatSet>,
    /// Distances beyond this are one case.
    reach: i64,
    /// For each slot, how many steps and outputs read it.
    pub uses: Vec<u32>,
    /// For each slot, the floats that it depends on.
    supports: Vec<FloatSet>,
    /// For each slot, the number of the step that computes it.
    definitions: Vec<Option<usize>>,
}

struct FloatInput {
    slot: u32,
    format: Float,
    fraction_slot: u32,
}

/// What one level of a diagram tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Input {
        slot: u32,
        bit: u32,
    },
    /// A bit of a variable that stands for a product. `depth` counts from the top.
    StandIn {
        group: usize,
        number: usize,
        depth: u32,
    },
}

/// The parts of the order, first to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Flags,
    Exponents,
    Factors(usize),
    /// Bits of equal weight are neighbours.
    Addends,
}

impl Plan {
    /// The plan, and the variable behind each input of its program. `None` if the condition has another shape.
    pub fn new(inputs: &Inputs, condition: Word) -> Option<(Plan, Vec<Word>)> {
        let as_float = |bits: Word| Some(Ieee { format: format_of(inputs[&bits])?, bits });
        let variables = Program::compile(&[condition]).1.into_iter().filter(|variable| inputs.contains_key(variable));
        let floats: Vec<Ieee> = variables.map(as_float).collect::<Option<_>>()?;
        if !(2..=MAX_FLOATS).contains(&floats.len()) {
            return None;
        }
        let groups = groups(condition, &floats);
        // A recipe may hold a sum in two floats.
        let reach = 2 * (i64::from(floats.iter().map(|x| x.format.fraction_bits()).fold(23, u32::max)) + 3);
        let mut splits: Vec<Word> = floats.iter().copied().map(class).collect();
        match groups[..] {
            [_] => {}
            [first, second] => splits.push(distance(&floats, [first, second], reach)),
            _ => return None,
        }
        let is_on_one_group = |&word: &Word| groups.iter().any(|group| support(word, &floats) & !group == 0);
        let premises: Vec<Word> =
            premises(condition).into_iter().filter(is_on_one_group).map(spell_out_floats).collect();

        let fields: Vec<Word> = floats.iter().flat_map(|x| [x.bits, x.fraction()]).collect();
        let (program, variables) =
            Program::compile(&[&[spell_out_floats(condition)], &splits[..], &premises, &fields].concat());
        if program.steps.iter().any(|step| matches!(step.kind, Kind::Float(..))) {
            return None;
        }
        let (splits, rest) = program.outputs[1..].split_at(splits.len());
        let (premises, fields) = rest.split_at(premises.len());
        let input =
            |(x, slots): (&Ieee, &[u32])| FloatInput { slot: slots[0], format: x.format, fraction_slot: slots[1] };
        let floats: Vec<FloatInput> = floats.iter().zip(fields.chunks(2)).map(input).collect();

        let (mut supports, mut definitions) = (vec![0; program.slots.len()], vec![None; program.slots.len()]);
        for (place, float) in floats.iter().enumerate() {
            supports[float.slot as usize] = 1 << place;
        }
        for (number, step) in program.steps.iter().enumerate() {
            supports[step.result as usize] = step.operands.iter().fold(0, |set, &slot| set | supports[slot as usize]);
            definitions[step.result as usize] = Some(number);
        }
        let mut uses = vec![0; program.slots.len()];
        for &slot in program.steps.iter().flat_map(|step| &step.operands).chain(&program.outputs) {
            uses[slot as usize] += 1;
        }
        let (splits, premises) = (splits.to_vec(), premises.to_vec());
        Some((Plan { program, splits, premises, floats, groups, reach, uses, supports, definitions }, variables))
    }

    /// `None` for a constant or an input.
    pub fn step(&self, slot: u32) -> Option<&Step> {
        self.definitions[slot as usize].map(|number| &self.program.steps[number])
    }

    pub fn width(&self, slot: u32) -> u32 {
        self.program.slots[slot as usize].width()
    }

    /// The one group that a slot depends on.
    pub fn group_of(&self, slot: u32) -> Option<usize> {
        self.groups.iter().position(|group| self.supports[slot as usize] & !group == 0)
    }

    /// The slot of a short float's fraction, if `slot` depends on that float alone.
    pub fn short_fraction(&self, slot: u32) -> Option<u32> {
        let support = self.supports[slot as usize];
        let float = self.floats.get(support.trailing_zeros() as usize)?;
        (support.is_power_of_two() && float.format.fraction_bits() <= MAX_SHORT_FRACTION).then_some(float.fraction_slot)
    }

    /// The levels of a case, with the exponents before the fractions.
    pub fn order(&self, facts: &[Fact]) -> Vec<Level> {
        let distance = facts.get(self.floats.len()).filter(|_| self.groups.len() == 2);
        let distance = distance.map_or(0, |fact| fact.value as i64 - self.reach);
        // How far each group lies below the leading one.
        let drops = [(-distance).max(0), distance.max(0)];
        let mut levels = Vec::new();
        for &slot in &self.program.inputs {
            for bit in 0..self.width(slot) {
                levels.push((self.place(slot, bit, drops), Level::Input { slot, bit }));
            }
        }
        for (group, drop) in drops.into_iter().enumerate() {
            for depth in 0..u64::BITS {
                // A product of significands has two bits before the point.
                let place = (Section::Addends, drop + i64::from(depth) - 1);
                levels.extend((0..MAX_STAND_INS).map(|number| (place, Level::StandIn { group, number, depth })));
            }
        }
        levels.sort_by_key(|&(place, _)| place);
        levels.into_iter().map(|(_, level)| level).collect()
    }

    pub fn is_exponent(&self, level: Level) -> bool {
        matches!(level, Level::Input { slot, bit } if self.place(slot, bit, [0; 2]).0 == Section::Exponents)
    }

    fn place(&self, slot: u32, bit: u32, drops: [i64; 2]) -> (Section, i64) {
        let (width, bit) = (i64::from(self.width(slot)), i64::from(bit));
        if bit == width - 1 {
            return (Section::Flags, 0);
        }
        let Some((float, group)) = self.floats.iter().find(|float| float.slot == slot).zip(self.group_of(slot)) else {
            // A NaN's payload is compared with the fraction of the leading float.
            let section = if self.groups.len() == 1 { Section::Factors(0) } else { Section::Addends };
            return (section, width - bit - if width == 64 { 12 } else { 9 });
        };
        match i64::from(float.format.fraction_bits()) - bit {
            depth if depth <= 0 => (Section::Exponents, depth),
            depth if self.groups[group].is_power_of_two() => (Section::Addends, drops[group] + depth),
            depth => (Section::Factors(group), depth),
        }
    }
}

fn support(word: Word, floats: &[Ieee]) -> FloatSet {
    let terms = cone(&[word], |_| false);
    floats.iter().enumerate().fold(0, |set, (place, x)| set | u8::from(terms.contains(&x.bits)) << place)
}

fn groups(condition: Word, floats: &[Ieee]) -> Vec<FloatSet> {
    let mut groups: Vec<FloatSet> = (0..floats.len()).map(|place| 1 << place).collect();
    for term in cone(&[condition], |_| false).into_iter().filter_map(Word::definition) {
        if let Kind::Float(FloatOp::Mul | FloatOp::Fma, _) = term.kind {
            let factors = support(term.operands[0], floats) | support(term.operands[1], floats);
            let joined = groups.extract_if(.., |group| *group & factors != 0).reduce(|a, b| a | b);
            groups.extend(joined);
        }
    }
    groups
}

/// A number for each of zero, subnormal, normal, the binade from which a sum can overflow, infinite and NaN.
fn class(x: Ieee) -> Word {
    let is_in_last_binade = x.exponent_field().is(2 * bias(x.format));
    let tests = [x.is_tiny(), x.is_zero(), is_in_last_binade, x.is_infinite(), x.is_nan()];
    (1..).zip(tests).fold(Word::new(3, 0), |class, (number, holds)| holds.select(class.like(number), class))
}

/// How many binades the first group lies above the second, clamped to `reach`, plus `reach`.
fn distance(floats: &[Ieee], groups: [FloatSet; 2], reach: i64) -> Word {
    let [first, second] = groups.map(|group| {
        let members = floats.iter().enumerate().filter(|(place, _)| group >> place & 1 == 1);
        let exponents = members.map(|(_, x)| {
            let last_place = x.scaled().exponent;
            last_place + last_place.like(x.format.fraction_bits().into())
        });
        exponents.reduce(Word::plus).expect("a group has a member")
    });
    let (distance, reach) = (first - second, first.like(reach));
    let clamped = distance.slt(-reach).select(-reach, reach.slt(distance).select(reach, distance));
    let is_idle = floats.iter().map(|x| x.is_zero()).fold(Word::FALSE, Word::or);
    is_idle.select(reach, clamped + reach)
}

/// The conjuncts of a condition, shortest first, without the longest. That one compares the two sides.
fn premises(condition: Word) -> Vec<Word> {
    let operands = |word: Word, kind| word.definition().filter(|term| term.kind == kind).map(|term| term.operands);
    let (mut found, mut pending) = (Vec::new(), vec![condition]);
    while let Some(word) = pending.pop() {
        if let Some(parts) = operands(word, Kind::And) {
            pending.extend(parts);
        } else if let Some(parts) = operands(!word, Kind::Or) {
            pending.extend(parts.into_iter().map(|part| !part));
        } else if !found.contains(&word) {
            found.push(word);
        }
    }
    found.sort_by_cached_key(|&word| cone(&[word], |_| false).len());
    found.pop();
    found
}
