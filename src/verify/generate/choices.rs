//! The decisions that make up a generated program.
//!
//! Every list of numbers decodes to a valid program, and smaller numbers and shorter lists decode to simpler ones.
//! So a failing program is shrunk by editing its list, with no knowledge of IR.

/// A list of decisions that grows at random as it is read, or is padded with zeros once it has no seed.
#[derive(Clone, Debug)]
pub struct Choices {
    made: Vec<u32>,
    position: usize,
    random: Option<fastrand::Rng>,
}

impl Choices {
    pub fn seeded(seed: u64) -> Choices {
        Choices { made: Vec::new(), position: 0, random: Some(fastrand::Rng::with_seed(seed)) }
    }

    pub fn replay(made: Vec<u32>) -> Choices {
        Choices { made, position: 0, random: None }
    }

    pub fn into_made(self) -> Vec<u32> {
        self.made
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
}

/// Edits `made` for as long as that gives a smaller program for which `size_if_failing` is `Some`.
pub fn shrink(mut made: Vec<u32>, mut size_if_failing: impl FnMut(&[u32]) -> Option<usize>) -> Vec<u32> {
    let Some(mut size) = size_if_failing(&made) else { return made };
    let weight = |list: &[u32]| list.iter().map(|&choice| u64::from(choice) + 1).sum::<u64>();
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        let mut at = 0;
        while at < made.len() {
            let smaller = edits(&made, at).find_map(|edit| {
                let edit_size = size_if_failing(&edit)?;
                ((edit_size, weight(&edit)) < (size, weight(&made))).then_some((edit, edit_size))
            });
            match smaller {
                Some(edit) => ((made, size), has_shrunk) = (edit, true),
                None => at += 1,
            }
        }
    }
    made
}

fn edits(made: &[u32], at: usize) -> impl Iterator<Item = Vec<u32>> {
    let splice = move |length: usize, with: &[u32]| [&made[..at], with, &made[made.len().min(at + length)..]].concat();
    let mut lower = vec![0, made[at] / 2, made[at].saturating_sub(1)];
    lower.dedup();
    lower.retain(|&choice| choice < made[at]);
    let deletions = [made.len(), 8, 4, 3, 2, 1].into_iter().map(move |length| splice(length, &[]));
    deletions.chain(lower.into_iter().map(move |choice| splice(1, &[choice])))
}
