//! Runs a program under every setting of its one-bit inputs at once.
//!
//! A recipe that leaves modes unstated must be right under all of them, and it usually is because they make no
//! difference. So a value forks only where a flag changes it, and the branches join as soon as they agree.

use super::program::{Code, Program};
use crate::ops::Word;
use crate::ops::domain::term::Kind;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Plain(Word),
    Fork(u32),
}

/// Its branches, for the flag clear and set, test only later inputs.
#[derive(Clone, Copy)]
struct Fork {
    flag: usize,
    branches: [Value; 2],
}

pub struct Runner {
    code: Vec<Code>,
    inputs: Vec<u32>,
    variables: Vec<Word>,
    output: u32,
    slots: Vec<Value>,
    forks: Vec<Fork>,
    /// How many more forks may be followed. Once it is zero, results mean nothing.
    fuel: u64,
}

impl Runner {
    pub fn new(program: &Program, variables: &[Word], fuel: u64) -> Runner {
        let slots = program.slots.iter().copied().map(Value::Plain).collect();
        let (inputs, output) = (program.inputs.clone(), program.outputs[0]);
        Runner { code: program.code(), inputs, variables: variables.to_vec(), output, slots, forks: Vec::new(), fuel }
    }

    /// Whether the output is true under some setting of `flags`, which are places in `inputs`. If that is certain,
    /// `inputs` gets such a setting. `None` when the fuel has run out.
    pub fn run(&mut self, inputs: &mut [Word], flags: &[usize]) -> Option<Word> {
        self.forks.clear();
        self.inputs.iter().zip(&*inputs).for_each(|(&slot, &word)| self.slots[slot as usize] = Value::Plain(word));
        for &flag in flags {
            self.slots[self.inputs[flag] as usize] = self.fork(flag, [Word::FALSE, Word::TRUE].map(Value::Plain));
        }
        for index in 0..self.code.len() {
            let (kind, result, [a, b, c], count) = self.code[index];
            let operands = [self.slots[a as usize], self.slots[b as usize], self.slots[c as usize]];
            self.slots[result as usize] = self.apply(kind, operands, count.into());
        }
        (self.fuel > 0).then(|| self.any(self.slots[self.output as usize], inputs))
    }

    fn any(&self, value: Value, inputs: &mut [Word]) -> Word {
        let Fork { flag, branches } = match value {
            Value::Plain(word) => return word,
            Value::Fork(index) => self.forks[index as usize],
        };
        inputs[flag] = Word::FALSE;
        let when_clear = self.any(branches[0], inputs);
        if when_clear == Word::TRUE {
            return when_clear;
        }
        inputs[flag] = Word::TRUE;
        when_clear | self.any(branches[1], inputs)
    }

    #[inline(always)]
    fn apply(&mut self, kind: Kind, operands: [Value; 3], count: usize) -> Value {
        match operands {
            [Value::Plain(a), Value::Plain(b), Value::Plain(c)] => {
                Value::Plain(kind.apply(&[a, b, c][..count]).expect("a step is not a variable"))
            }
            _ => self.branch(kind, operands, count),
        }
    }

    fn branch(&mut self, kind: Kind, operands: [Value; 3], count: usize) -> Value {
        let forks = operands.map(|value| match value {
            Value::Plain(_) => Fork { flag: usize::MAX, branches: [value; 2] },
            Value::Fork(index) => self.forks[index as usize],
        });
        let flag = forks[0].flag.min(forks[1].flag).min(forks[2].flag);
        let side =
            |at: usize| [0, 1, 2].map(|i| if forks[i].flag == flag { forks[i].branches[at] } else { operands[i] });
        let when_clear = self.apply(kind, side(0), count);
        if self.fuel == 0 {
            return when_clear;
        }
        self.fuel -= 1;
        let when_set = self.apply(kind, side(1), count);
        self.fork(flag, [when_clear, when_set])
    }

    fn fork(&mut self, flag: usize, branches: [Value; 2]) -> Value {
        if branches[0] == branches[1] {
            return branches[0];
        }
        // Terms seldom agree, so each flag would double the work on them.
        if let [Value::Plain(when_clear), Value::Plain(when_set)] = branches
            && when_clear.known().and(when_set.known()).is_none()
        {
            return Value::Plain(self.variables[flag].select(when_set, when_clear));
        }
        self.forks.push(Fork { flag, branches });
        Value::Fork(self.forks.len() as u32 - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::domain::term::{scope, variable};

    #[test]
    fn finds_the_one_setting_that_gives_a_value() {
        scope(|| {
            let (a, b, x) = (variable(1), variable(1), variable(4));
            let (program, variables) = Program::compile(&[(x + a.above(b).zext(4)).equals(x.like(5))]);
            let [a, b, x] = [a, b, x].map(|word| variables.iter().position(|&other| other == word).unwrap());
            let (mut runner, mut inputs) = (Runner::new(&program, &variables, 1000), variables.clone());
            for value in 0..16 {
                inputs[x] = Word::new(4, value);
                let is_reached = (2..=5).contains(&value);
                assert_eq!(runner.run(&mut inputs, &[a, b]), Some(Word::from_bool(is_reached)));
                assert!(!is_reached || inputs[a].above(inputs[b]) == Word::new(2, 5 - value));
            }
            assert_eq!(Runner::new(&program, &variables, 1).run(&mut inputs, &[a, b]), None);
        });
    }
}
