//! The decisions that make up a generated program.
//!
//! Every list of numbers decodes to a valid program, and smaller numbers and shorter lists decode to simpler ones.
//! So a failing program is shrunk by editing its list, with no knowledge of IR.

use rustc_hash::FxHashSet;
use std::ops::Range;

/// A list of decisions that grows at random as it is read, or is padded with zeros once it has no seed.
#[derive(Clone, Debug)]
pub struct Choices {
    made: Vec<u32>,
    position: usize,
    random: Option<fastrand::Rng>,
    /// The runs of decisions that each make a statement or an expression.
    parts: Vec<Range<usize>>,
}

impl Choices {
    pub fn seeded(seed: u64) -> Choices {
        Choices { random: Some(fastrand::Rng::with_seed(seed)), ..Choices::replay(Vec::new()) }
    }

    fn replay(made: Vec<u32>) -> Choices {
        Choices { made, position: 0, random: None, parts: Vec::new() }
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        if self.position == self.made.len() {
            self.made.push(self.random.as_mut().map_or(0, |random| random.u32(..bound)));
        }
        self.position += 1;
        self.made[self.position - 1] % bound
    }

    /// True once in `times`, and false in the simplest program.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == times - 1
    }

    /// The first option is the simplest.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize].clone()
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// Makes the decisions since `position` again, as the copies of an unrolled body do.
    pub fn rewind(&mut self, position: usize) {
        self.position = position;
    }

    /// Notes that the decisions since `start` make one part of the program.
    pub fn end_part(&mut self, start: usize) {
        self.parts.push(start..self.position);
    }

    /// Edits the decisions for as long as `write` makes of them a smaller text that still `fails`.
    pub fn shrink(mut self, write: fn(&mut Choices) -> String, mut fails: impl FnMut(&str) -> bool) -> String {
        let mut best = write(&mut self);
        let mut passing = FxHashSet::default();
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            let mut at = 0;
            while at < self.position {
                let smaller = self.edits(at).into_iter().find_map(|edit| {
                    let mut edited = Choices::replay(edit);
                    let text = write(&mut edited);
                    let is_smaller = (text.len(), &edited.made) < (best.len(), &self.made);
                    (is_smaller && (text == best || (passing.insert(text.clone()) && fails(&text))))
                        .then_some((edited, text))
                });
                match smaller {
                    Some(found) => ((self, best), has_shrunk) = (found, true),
                    None => at += 1,
                }
            }
        }
        best
    }

    /// The lists that differ from this one from `at` on, boldest first.
    fn edits(&self, at: usize) -> Vec<Vec<u32>> {
        let made = &self.made;
        let splice = |end: usize, with: &[u32]| [&made[..at], with, &made[end.min(made.len())..]].concat();
        let mut edits = vec![splice(made.len(), &[])];
        for part in self.parts.iter().filter(|part| part.start == at) {
            edits.extend([0, 7, 8].map(|zeros| splice(part.end, &vec![0; zeros])));
            let inner = self.parts.iter().filter(|inner| part.start < inner.start && inner.end <= part.end);
            edits.extend(inner.map(|inner| splice(part.end, &made[inner.clone()])));
        }
        // A simpler decision often needs fewer of those that follow it.
        for choice in [0, 1, made[at] / 2, made[at].saturating_sub(1)].into_iter().filter(|&choice| choice < made[at]) {
            edits.extend([1, 2, 3, 9].map(|length| splice(at + length, &[choice])));
        }
        edits
    }
}
