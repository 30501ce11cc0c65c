//! Decides a condition on all inputs at once, by running its program on decision diagrams of the input bits.
//!
//! This suits floats. With the exponents tested first, every shifter falls apart into a few fixed cases, which are
//! shared among all exponents at the same distance. A SAT solver has to learn each of those cases by itself.

use super::bdd::{Diagrams, Edge, FALSE, TRUE};
use super::program::Program;
use crate::ir::Type;
use crate::ops::domain::term::Kind;
use crate::ops::{Word, format_of};

/// A word, lowest bit first.
pub type Bits = Vec<Edge>;

pub enum Decision {
    Never,
    /// A value for each input.
    Hit(Vec<Word>),
    /// The fuel ran out, or an operation has no circuit.
    Unknown,
}

/// `types` has each input's type, or `None` for a mode, a poison flag or an unspecified choice.
pub fn decide(program: &Program, types: &[Option<Type>], fuel: u64) -> Decision {
    if program.steps.iter().any(|step| matches!(step.kind, Kind::Float(..))) {
        return Decision::Unknown;
    }
    let mut slots: Vec<Bits> = program.slots.iter().copied().map(constant).collect();
    let (mut diagrams, order) = (Diagrams::new(fuel), variable_order(program, types));
    for (level, &(input, bit)) in (0..).zip(&order) {
        slots[program.inputs[input] as usize][bit as usize] = diagrams.variable(level);
    }

    let mut uses = vec![0; slots.len()];
    program.steps.iter().flat_map(|step| &step.operands).for_each(|&slot| uses[slot as usize] += 1);
    for step in &program.steps {
        let operands: Vec<&[Edge]> = step.operands.iter().map(|&slot| &slots[slot as usize][..]).collect();
        slots[step.result as usize] = apply(&mut diagrams, step.kind, &operands);
        if diagrams.is_spent() {
            return Decision::Unknown;
        }
        for &slot in &step.operands {
            uses[slot as usize] -= 1;
            if uses[slot as usize] == 0 {
                slots[slot as usize].clear();
            }
        }
        if diagrams.is_crowded() {
            diagrams.collect(slots.iter_mut().flatten());
        }
    }

    let result = slots[program.outputs[0] as usize][0];
    let mut values: Vec<Word> = program.inputs.iter().map(|&slot| program.slots[slot as usize]).collect();
    for (input, bit) in diagrams.witness(result).into_iter().map(|level| order[level as usize]) {
        values[input] = values[input] | values[input].like(1) << bit;
    }
    if result == FALSE { Decision::Never } else { Decision::Hit(values) }
}

/// The input and the bit at each level: what steers comes first, and bits of like weight stay together.
fn variable_order(program: &Program, types: &[Option<Type>]) -> Vec<(usize, u32)> {
    let mut steers = vec![false; program.slots.len()];
    for step in program.steps.iter().rev() {
        match step.kind {
            Kind::Shl | Kind::LShr | Kind::AShr => steers[step.operands[1] as usize] = true,
            _ if steers[step.result as usize] => step.operands.iter().for_each(|&slot| steers[slot as usize] = true),
            _ => {}
        }
    }
    let has_floats = types.iter().flatten().any(|ty| ty.is_float());
    let width = |input: usize| program.slots[program.inputs[input] as usize].width();
    let mut bits: Vec<_> = (0..types.len()).flat_map(|input| (0..width(input)).map(move |bit| (input, bit))).collect();
    bits.sort_by_key(|&(input, bit)| {
        let depth = i64::from(width(input) - bit);
        match types[input].map(format_of) {
            _ if width(input) == 1 => (0, 0),
            Some(Some(format)) if bit >= format.fraction_bits() => (1, -i64::from(bit - format.fraction_bits())),
            // Such an integer is added to an exponent.
            Some(None) if has_floats && steers[program.inputs[input] as usize] => (1, -i64::from(bit)),
            Some(None) if steers[program.inputs[input] as usize] => (2, -i64::from(bit)),
            Some(Some(format)) => (3, depth - i64::from(format.exponent_bits())),
            Some(None) => (3, -i64::from(bit)),
            // A choice is a NaN's payload, or stands in for poison. Either way it is compared with the inputs' bits.
            None if has_floats => (3, depth - if width(input) == 64 { 11 } else { 8 }),
            None => (3, -i64::from(bit)),
        }
    });
    bits
}

pub fn constant(word: Word) -> Bits {
    (0..word.width()).map(|bit| Edge::from(word.bit(bit) != Word::TRUE)).collect()
}

pub fn apply(d: &mut Diagrams, kind: Kind, x: &[&[Edge]]) -> Bits {
    let mut bitwise = |op: fn(&mut Diagrams, Edge, Edge) -> Edge| -> Bits {
        x[0].iter().zip(x[1]).map(|(&a, &b)| op(d, a, b)).collect()
    };
    match kind {
        Kind::And => bitwise(Diagrams::and),
        Kind::Or => bitwise(Diagrams::or),
        Kind::Xor => bitwise(Diagrams::xor),
        Kind::Eq => vec![bitwise(Diagrams::xor).into_iter().rev().fold(TRUE, |all, differs| d.and(all, differs ^ 1))],
        Kind::Add => add(d, x[0], x[1], FALSE),
        Kind::Sub => add(d, x[0], &negated(x[1]), TRUE),
        Kind::Mul => multiply(d, x[0], x[1]),
        Kind::UDiv => divide(d, x[0], x[1]).0,
        Kind::URem => divide(d, x[0], x[1]).1,
        Kind::Shl => reversed(shift_right(d, reversed(x[0].to_vec()), x[1], FALSE)),
        Kind::LShr => shift_right(d, x[0].to_vec(), x[1], FALSE),
        Kind::AShr => shift_right(d, x[0].to_vec(), x[1], x[0][x[0].len() - 1]),
        Kind::Ult => vec![less(d, x[0], x[1])],
        Kind::Slt => {
            let top = x[0].len() - 1;
            vec![less(d, &[&x[0][..top], &x[1][top..]].concat(), &[&x[1][..top], &x[0][top..]].concat())]
        }
        Kind::Select => select(d, x[0][0], x[1], x[2]),
        Kind::Concat => [x[1], x[0]].concat(),
        Kind::Slice { low, width } => x[0][low as usize..(low + width) as usize].to_vec(),
        Kind::Variable(_) | Kind::Choice | Kind::Float(..) => unreachable!("{kind:?} is not a step with a circuit"),
    }
}

fn negated(bits: &[Edge]) -> Bits {
    bits.iter().map(|bit| bit ^ 1).collect()
}

fn reversed(bits: Bits) -> Bits {
    bits.into_iter().rev().collect()
}

fn select(d: &mut Diagrams, condition: Edge, then: &[Edge], otherwise: &[Edge]) -> Bits {
    then.iter().zip(otherwise).map(|(&a, &b)| d.select(condition, a, b)).collect()
}

pub fn add(d: &mut Diagrams, a: &[Edge], b: &[Edge], mut carry: Edge) -> Bits {
    let bit = |(&a, &b): (&Edge, &Edge)| {
        let differs = d.xor(a, b);
        let sum = d.xor(differs, carry);
        carry = d.select(differs, carry, a);
        sum
    };
    a.iter().zip(b).map(bit).collect()
}

/// From the top down, so that where the high bits always decide, the low ones are never brought together.
fn less(d: &mut Diagrams, a: &[Edge], b: &[Edge]) -> Edge {
    let (mut is_below, mut is_tied) = (FALSE, TRUE);
    for (&a, &b) in a.iter().zip(b).rev() {
        let (wins, differs) = (d.and(a ^ 1, b), d.xor(a, b));
        is_below = d.select(is_tied, wins, is_below);
        is_tied = d.and(is_tied, differs ^ 1);
    }
    is_below
}

fn multiply(d: &mut Diagrams, a: &[Edge], b: &[Edge]) -> Bits {
    let mut product = vec![FALSE; a.len()];
    for (place, &bit) in b.iter().enumerate().filter(|&(_, &bit)| bit != FALSE) {
        let row: Bits = a[..a.len() - place].iter().map(|&a| d.and(a, bit)).collect();
        let sum = add(d, &product[place..], &row, FALSE);
        product[place..].copy_from_slice(&sum);
    }
    product
}

/// Long division. The remainder so far is never longer than the bits brought down, so it cannot overflow.
fn divide(d: &mut Diagrams, a: &[Edge], b: &[Edge]) -> (Bits, Bits) {
    let (mut quotient, mut rest) = (Bits::new(), vec![FALSE; a.len()]);
    for &bit in a.iter().rev() {
        rest.pop();
        rest.insert(0, bit);
        let fits = less(d, &rest, b) ^ 1;
        let reduced = add(d, &rest, &negated(b), TRUE);
        rest = select(d, fits, &reduced, &rest);
        quotient.push(fits);
    }
    (reversed(quotient), rest)
}

/// The long strides go first, which leaves fewer bits for the short ones to move.
fn shift_right(d: &mut Diagrams, mut value: Bits, amount: &[Edge], fill: Edge) -> Bits {
    for (place, &bit) in amount.iter().enumerate().rev() {
        let moved = |index: usize| value.get(index + (1 << place.min(6))).copied().unwrap_or(fill);
        let shifted: Bits = (0..value.len()).map(moved).collect();
        value = select(d, bit, &shifted, &value);
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::domain::term::{scope, variable};

    /// Pins both operands, so that the only question left is whether the circuit gives what evaluation does.
    #[test]
    fn circuits_match_evaluation() {
        use Kind::*;
        for kind in [And, Or, Xor, Add, Sub, Mul, UDiv, URem, Shl, LShr, AShr, Eq, Ult, Slt, Concat] {
            for case in 0..64 {
                let known = [case & 7, case >> 3].map(|bits| Word::new(3, bits));
                scope(|| {
                    let (a, b) = (variable(3), variable(3));
                    let agrees = kind.apply(&[a, b]).unwrap().equals(kind.apply(&known).unwrap());
                    let (program, variables) = Program::compile(&[agrees & a.equals(known[0]) & b.equals(known[1])]);
                    let Decision::Hit(values) = decide(&program, &[Some(Type::int(3)); 2], u64::MAX) else {
                        panic!("{kind:?} {known:?}")
                    };
                    assert_eq!(values[variables.iter().position(|&x| x == a).unwrap()], known[0]);
                });
            }
        }
    }
}
