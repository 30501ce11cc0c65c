//! A term as straight-line code, to run many times or to print for a solver.

use crate::ops::Word;
use crate::ops::domain::term::{Kind, cone};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Two programs are equal when their terms differ only in the names of variables, as the lanes of a vector rule do.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Program {
    /// The first value of each slot: a constant, or a zero of the slot's width.
    pub slots: Vec<Word>,
    pub inputs: Vec<u32>,
    pub steps: Vec<Step>,
    pub outputs: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub kind: Kind,
    pub result: u32,
    pub operands: SmallVec<[u32; 3]>,
}

/// A step in the form that runs fastest: its kind, its result, three operands, and how many of those count.
pub type Code = (Kind, u32, [u32; 3], u8);

impl Program {
    /// The program, and the variable behind each of its inputs.
    pub fn compile(outputs: &[Word]) -> (Program, Vec<Word>) {
        let (mut slots, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut slot = |word: Word| {
            *numbers.entry(word).or_insert_with(|| {
                slots.push(Word::new(word.width(), word.known().unwrap_or(0)));
                slots.len() as u32 - 1
            })
        };
        let (mut inputs, mut variables, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for (word, term) in cone(outputs, |_| false).into_iter().filter_map(|word| Some((word, word.definition()?))) {
            if matches!(term.kind, Kind::Variable(_) | Kind::Choice) {
                inputs.push(slot(word));
                variables.push(word);
            } else {
                let operands = term.operands.iter().map(|&operand| slot(operand)).collect();
                steps.push(Step { kind: term.kind, operands, result: slot(word) });
            }
        }
        let outputs = outputs.iter().map(|&output| slot(output)).collect();
        (Program { slots, inputs, steps, outputs }, variables)
    }

    pub fn code(&self) -> Vec<Code> {
        let code = |step: &Step| {
            let operands = [0, 1, 2].map(|index| *step.operands.get(index).unwrap_or(&step.operands[0]));
            (step.kind, step.result, operands, step.operands.len() as u8)
        };
        self.steps.iter().map(code).collect()
    }

    /// A function from the inputs, which may be symbolic, to the outputs.
    pub fn runner(&self) -> impl FnMut(&[Word]) -> SmallVec<[Word; 3]> {
        let mut slots = self.slots.clone();
        let code = self.code();
        move |inputs| {
            for (&slot, &value) in self.inputs.iter().zip(inputs) {
                slots[slot as usize] = value;
            }
            execute(&code, &mut slots);
            self.outputs.iter().map(|&slot| slots[slot as usize]).collect()
        }
    }
}

fn execute(code: &[Code], slots: &mut [Word]) {
    for &(kind, result, [a, b, c], count) in code {
        let operands = [slots[a as usize], slots[b as usize], slots[c as usize]];
        if let Some(value) = kind.apply(&operands[..count as usize]) {
            slots[result as usize] = value;
        }
    }
}
