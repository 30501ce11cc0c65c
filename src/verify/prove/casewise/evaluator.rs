//! Runs a program on decision diagrams, within one case.
//!
//! To assume something, each input bit is replaced by a function of the variables, such that the inputs range over just
//! the values that meet the assumption. What the case decides is then a constant, and the other branch is never run.
//!
//! A product stays a polynomial until its bits are needed. It then becomes a new variable, which may have any value up
//! to the polynomial's bound. That includes its true value, so no hit is lost. A hit counts only once the variable has
//! been tied to the polynomial.

use super::Fact;
use super::plan::{Level, MAX_STAND_INS, Plan};
use super::polynomial::{Parts, Polynomial};
use crate::ops::Word;
use crate::ops::domain::term::Kind;
use crate::verify::prove::bdd::{Diagrams, Edge, FALSE, TRUE};
use crate::verify::prove::decide::{Bits, apply, constant};
use crate::verify::prove::program::Step;

/// The most parts that one split may have.
const MAX_VALUES: usize = 256;

/// Why a case has no hit to show.
#[derive(Clone, Copy)]
pub enum Stop {
    /// The condition is never true in it.
    Impossible,
    /// It needs a fact on this slot.
    Split(u32),
    TooHard,
}

#[derive(Clone, Default)]
struct Value {
    /// Empty until they are needed, if it is a product.
    bits: Bits,
    product: Option<Product>,
    /// The earliest condition or shift amount that steers this value and is not constant.
    undecided: Option<u32>,
}

/// A word that is made of products.
#[derive(Clone)]
struct Product {
    /// It is congruent to the word.
    polynomial: Polynomial,
    group: usize,
    /// The fraction of a short factor. With a fact on that, no variable is needed.
    short_factor: Option<u32>,
}

/// A polynomial, and the variable that stands for it.
struct StandIn {
    polynomial: Polynomial,
    bits: Bits,
}

pub struct Evaluator<'a> {
    plan: &'a Plan,
    facts: &'a [Fact],
    diagrams: Diagrams,
    levels: Vec<Level>,
    /// The bits of each input of the program.
    inputs: Vec<Bits>,
    values: Vec<Option<Value>>,
    /// For each slot, how many steps have yet to read it.
    uses: Vec<u32>,
    /// For each group.
    stand_ins: [Vec<StandIn>; 2],
}

impl<'a> Evaluator<'a> {
    pub fn new(plan: &'a Plan, facts: &'a [Fact], fuel: u64) -> Evaluator<'a> {
        let levels = plan.order(facts);
        let mut diagrams = Diagrams::new(fuel);
        let mut slots: Vec<Bits> = vec![Bits::new(); plan.program.slots.len()];
        plan.program.inputs.iter().for_each(|&slot| slots[slot as usize].resize(plan.width(slot) as usize, FALSE));
        for (number, level) in (0..).zip(&levels) {
            if let &Level::Input { slot, bit } = level {
                slots[slot as usize][bit as usize] = diagrams.variable(number);
            }
        }
        let inputs = plan.program.inputs.iter().map(|&slot| slots[slot as usize].clone()).collect();
        let (values, uses, stand_ins) = Default::default();
        let mut evaluator = Evaluator { plan, facts, diagrams, levels, inputs, values, uses, stand_ins };
        evaluator.forget_values();
        evaluator
    }

    pub fn fuel(&self) -> u64 {
        self.diagrams.fuel()
    }

    /// Assumes the facts, and what the premises say about the exponents.
    pub fn enter_case(&mut self) -> Result<(), Stop> {
        for &Fact { slot, value } in self.facts {
            let bits = self.bits(slot)?;
            let holds = apply(&mut self.diagrams, Kind::Eq, &[&bits, &constant(Word::new(bits.len() as u32, value))]);
            self.assume(holds[0])?;
        }
        for &slot in &self.plan.premises {
            // It is sound to do without a premise. Until every class is known, most products are out of reach.
            let holds = self.bits(slot).map_or(TRUE, |bits| bits[0]);
            let on_exponents =
                self.diagrams.exists(holds, &|level| !self.plan.is_exponent(self.levels[level as usize]));
            self.assume(on_exponents)?;
        }
        Ok(())
    }

    fn assume(&mut self, condition: Edge) -> Result<(), Stop> {
        // The variables of products are used afresh, so nothing may be assumed about them.
        let levels = &self.levels;
        match self.diagrams.exists(condition, &|level| matches!(levels[level as usize], Level::StandIn { .. })) {
            FALSE => return Err(Stop::Impossible),
            condition => self.diagrams.constrain(self.inputs.iter_mut().flatten(), condition),
        }
        self.forget_values();
        Ok(())
    }

    fn forget_values(&mut self) {
        self.values = vec![None; self.plan.program.slots.len()];
        self.uses = self.plan.uses.clone();
        self.stand_ins = Default::default();
    }

    /// A value for each input that makes the condition true.
    pub fn find_hit(&mut self) -> Result<Vec<Word>, Stop> {
        let mut holds = self.bits(self.plan.program.outputs[0])?[0];
        for StandIn { polynomial, bits } in self.stand_ins.iter().flatten() {
            if holds == FALSE {
                break;
            }
            for (&bit, exact) in bits.iter().zip(polynomial.evaluate(&mut self.diagrams, bits.len())) {
                let differs = self.diagrams.xor(bit, exact);
                holds = self.diagrams.and(holds, differs ^ 1);
            }
        }
        if holds == FALSE {
            return Err(Stop::Impossible);
        }
        let set = self.diagrams.witness(holds);
        let value = |bits: &Bits| {
            let number = bits.iter().rev().fold(0, |high, &bit| high << 1 | u64::from(self.diagrams.holds(bit, &set)));
            Word::new(bits.len() as u32, number)
        };
        Ok(self.inputs.iter().map(value).collect())
    }

    /// Every value that a slot can take in the case, unless there are too many.
    pub fn possible_values(&mut self, slot: u32) -> Option<Vec<u64>> {
        self.forget_values();
        let mut prefixes = vec![(0, TRUE)];
        for bit in self.bits(slot).ok()?.into_iter().rev() {
            let longer =
                prefixes.iter().flat_map(|&(high, holds)| [(high << 1, holds, bit ^ 1), (high << 1 | 1, holds, bit)]);
            prefixes = longer.map(|(value, holds, next)| (value, self.diagrams.and(holds, next))).collect();
            prefixes.retain(|&(_, holds)| holds != FALSE);
            if prefixes.len() > MAX_VALUES {
                return None;
            }
        }
        Some(prefixes.into_iter().map(|(value, _)| value).collect())
    }

    /// Evaluates a slot, and as little else as it can.
    fn bits(&mut self, slot: u32) -> Result<Bits, Stop> {
        let mut pending = vec![slot];
        while let Some(&next) = pending.last() {
            if self.diagrams.is_spent() {
                return Err(Stop::TooHard);
            } else if self.values[next as usize].is_some() {
                pending.pop();
            } else if let Some(step) = self.plan.step(next) {
                let operands = self.needed_operands(step);
                match operands.iter().find(|&&operand| self.values[operand as usize].is_none()) {
                    Some(&missing) => pending.push(missing),
                    None => self.run(step, operands)?,
                }
            } else {
                let bits = match self.plan.program.inputs.iter().position(|&input| input == next) {
                    Some(place) => self.inputs[place].clone(),
                    None => constant(self.plan.program.slots[next as usize]),
                };
                self.values[next as usize] = Some(Value { bits, ..Value::default() });
            }
        }
        self.spell_out(slot)?;
        Ok(self.value(slot).bits.clone())
    }

    fn run(&mut self, step: &Step, needed: &[u32]) -> Result<(), Stop> {
        let value =
            if needed.len() < step.operands.len() { self.value(needed[0]).clone() } else { self.compute(step)? };
        self.values[step.result as usize] = Some(value);
        self.release_operands(step);
        if self.diagrams.is_crowded() {
            self.collect_garbage();
        }
        Ok(())
    }

    fn collect_garbage(&mut self) {
        let values = self.values.iter_mut().flatten().flat_map(|Value { bits, product, .. }| {
            bits.iter_mut().chain(product.iter_mut().flat_map(|product| product.polynomial.edges()))
        });
        let stand_ins = self.stand_ins.iter_mut().flatten().flat_map(|x| x.bits.iter_mut().chain(x.polynomial.edges()));
        self.diagrams.collect(self.inputs.iter_mut().flatten().chain(values).chain(stand_ins));
    }

    /// Drops the values that nothing will read any more. A step that was never needed will not read its operands.
    fn release_operands(&mut self, step: &Step) {
        let mut released = step.operands.to_vec();
        while let Some(slot) = released.pop() {
            self.uses[slot as usize] -= 1;
            if self.uses[slot as usize] == 0 && self.values[slot as usize].take().is_none() {
                released.extend(self.plan.step(slot).iter().flat_map(|skipped| &skipped.operands));
            }
        }
    }

    fn value(&self, slot: u32) -> &Value {
        self.values[slot as usize].as_ref().expect("operands come first")
    }

    /// All of a step's operands, or the one that is its result.
    fn needed_operands<'s>(&self, step: &'s Step) -> &'s [u32] {
        let is =
            |place: usize, bit| self.values[step.operands[place] as usize].as_ref().is_some_and(|x| x.bits == [bit]);
        match step.kind {
            Kind::Select if is(0, TRUE) => &step.operands[1..2],
            Kind::Select if is(0, FALSE) => &step.operands[2..],
            Kind::And if is(0, FALSE) => &step.operands[..1],
            Kind::Or if is(0, TRUE) => &step.operands[..1],
            _ => &step.operands,
        }
    }

    fn compute(&mut self, step: &Step) -> Result<Value, Stop> {
        if let Some(product) = self.extend_product(step) {
            return Ok(Value { product: Some(product), ..Value::default() });
        }
        step.operands.iter().try_for_each(|&operand| self.spell_out(operand))?;
        let x: Vec<&Value> = step.operands.iter().flat_map(|&slot| &self.values[slot as usize]).collect();
        let mut undecided = x.iter().find_map(|operand| operand.undecided);
        if step.kind == Kind::Mul && !is_constant(&x[0].bits) && !is_constant(&x[1].bits) {
            let short_factor = step.operands.iter().find_map(|&operand| self.plan.short_fraction(operand));
            // Two sides share a product only once it is settled where the factors' bits come from.
            if undecided.is_some() {
                return Err(self.split_on(short_factor.or(undecided)));
            }
            let group = self.plan.group_of(step.result).ok_or(Stop::TooHard)?;
            let product = Product { polynomial: Polynomial::product(&x[0].bits, &x[1].bits), group, short_factor };
            return Ok(Value { product: Some(product), ..Value::default() });
        }
        let bits = apply(&mut self.diagrams, step.kind, &x.iter().map(|x| &x.bits[..]).collect::<Vec<_>>());
        match step.kind {
            _ if is_constant(&bits) => undecided = None,
            Kind::Select => match x[1..].iter().find(|branch| branch.bits == bits) {
                Some(branch) => undecided = branch.undecided,
                None => undecided = x[0].undecided.or(Some(step.operands[0])),
            },
            Kind::Shl | Kind::LShr | Kind::AShr if !is_constant(&x[1].bits) => {
                undecided = undecided.or(Some(step.operands[1]));
            }
            _ => {}
        }
        Ok(Value { bits, undecided, ..Value::default() })
    }

    /// The result of a step that adds to a product, shifts it left or truncates it.
    fn extend_product(&self, step: &Step) -> Option<Product> {
        let source = step.operands.iter().find_map(|&slot| self.value(slot).product.as_ref())?;
        let width = |place: usize| self.plan.width(step.operands[place]);
        let operand = |place: usize| match self.value(step.operands[place]) {
            Value { product: Some(product), .. } => product.polynomial.clone(),
            Value { bits, .. } => Polynomial::of(bits),
        };
        let varying = |width: u32| source.polynomial.parts(width).varying;
        let polynomial = match step.kind {
            Kind::Add => operand(0).plus(1, &operand(1)),
            Kind::Sub => operand(0).plus(u64::MAX, &operand(1)),
            // A slice that loses terms would need a variable of its own.
            Kind::Slice { low: 0, width: kept } if varying(kept) == varying(width(0)) => operand(0),
            // The low part must be exact, not just congruent.
            Kind::Concat if self.value(step.operands[1]).product.is_none() => {
                operand(1).plus(1 << width(1), &operand(0))
            }
            _ => return None,
        };
        Some(Product { polynomial, ..*source })
    }

    /// Gives bits to a slot that so far has only a polynomial.
    fn spell_out(&mut self, slot: u32) -> Result<(), Stop> {
        let Value { bits, product: Some(product), .. } = self.value(slot) else { return Ok(()) };
        if !bits.is_empty() {
            return Ok(());
        }
        let (width, group, short_factor) = (self.plan.width(slot), product.group, product.short_factor);
        let Parts { constant: offset, varying, shift } = product.polynomial.parts(width);
        let variable = match self.stand_ins[group].iter().find(|known| known.polynomial == varying) {
            Some(known) => known.bits.clone(),
            // Two variables lose how their products are related, and a constant factor does not.
            None if short_factor.is_some() && !self.stand_ins[group].is_empty() => {
                return Err(self.split_on(short_factor));
            }
            None => self.add_stand_in(varying, group).ok_or(Stop::TooHard)?,
        };
        let mut shifted = [vec![FALSE; shift as usize], variable].concat();
        shifted.resize(width as usize, FALSE);
        let bits = apply(&mut self.diagrams, Kind::Add, &[&shifted, &constant(Word::new(width, offset))]);
        self.values[slot as usize].as_mut().expect("it was just read").bits = bits;
        Ok(())
    }

    fn add_stand_in(&mut self, polynomial: Polynomial, group: usize) -> Option<Bits> {
        let (number, bound) = (self.stand_ins[group].len(), polynomial.bound()?);
        if number == MAX_STAND_INS {
            return None;
        }
        let width = (bound | 1).ilog2() + 1;
        let mut bits = Bits::new();
        for depth in (0..width).rev() {
            let level = self.levels.iter().position(|&level| level == Level::StandIn { group, number, depth })?;
            bits.push(self.diagrams.variable(level as u32));
        }
        let is_beyond = apply(&mut self.diagrams, Kind::Ult, &[&constant(Word::new(width, bound)), &bits])[0];
        self.diagrams.constrain(&mut bits, is_beyond ^ 1);
        self.stand_ins[group].push(StandIn { polynomial, bits: bits.clone() });
        Some(bits)
    }

    /// A second fact on one slot would say nothing new.
    fn split_on(&self, slot: Option<u32>) -> Stop {
        slot.filter(|&slot| self.facts.iter().all(|fact| fact.slot != slot)).map_or(Stop::TooHard, Stop::Split)
    }
}

fn is_constant(bits: &[Edge]) -> bool {
    bits.iter().all(|&bit| bit == TRUE || bit == FALSE)
}
