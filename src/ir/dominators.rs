//! Immediate dominators, by the simple form of Lengauer and Tarjan's algorithm.
//!
//! The iterative algorithm is shorter, but takes quadratic time on a ladder of branches. Everything below works on
//! preorder numbers of a depth-first search from the entry.

use super::BlockId;

/// Each block's immediate dominator. The entry, and every block that it does not reach, gets the entry.
pub(super) fn immediate_dominators(successors: &[&[BlockId]], predecessors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut numbers = vec![None; successors.len()];
    let (mut blocks, mut parents) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = successors.first().map(|_| (BlockId::ENTRY, 0)).into_iter().collect();
    while let Some((block, parent)) = pending.pop() {
        if numbers[block.index()].is_none() {
            numbers[block.index()] = Some(blocks.len());
            pending.extend(successors[block.index()].iter().map(|&next| (next, blocks.len())));
            blocks.push(block);
            parents.push(parent);
        }
    }

    let own: Vec<_> = (0..blocks.len()).collect();
    let mut forest = Forest { ancestor: parents.clone(), best: own.clone(), semi: own, path: Vec::new() };
    let mut dominators = vec![0; blocks.len()];
    let mut waiting = vec![Vec::new(); blocks.len()];
    for node in (0..blocks.len()).rev() {
        for below in std::mem::take(&mut waiting[node]) {
            let best = forest.lowest_semi_above(below, node);
            dominators[below] = if forest.semi[best] < node { best } else { node };
        }
        for from in predecessors[blocks[node].index()].iter().filter_map(|from| numbers[from.index()]) {
            let best = forest.lowest_semi_above(from, node);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        waiting[forest.semi[node]].push(node);
    }

    let mut result = vec![BlockId::ENTRY; successors.len()];
    for node in 1..blocks.len() {
        if dominators[node] != forest.semi[node] {
            dominators[node] = dominators[dominators[node]];
        }
        result[blocks[node].index()] = blocks[dominators[node]];
    }
    result
}

/// The search tree, with its paths compressed as they are walked.
struct Forest {
    ancestor: Vec<usize>,
    /// The node with the lowest semidominator from each node up to its `ancestor`, which is excluded.
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// Among `start` and those of its ancestors that come after `done_above`, the one with the lowest semidominator.
    fn lowest_semi_above(&mut self, start: usize, done_above: usize) -> usize {
        let mut node = start;
        while self.ancestor[node] > done_above {
            self.path.push(node);
            node = self.ancestor[node];
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestor[node];
            if self.semi[self.best[above]] < self.semi[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start]
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{BlockId, Cfg};

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = random.u32(2..14);
            let edges: Vec<Vec<_>> =
                (0..count).map(|_| (0..random.u32(1..3)).map(|_| BlockId(random.u32(1..count))).collect()).collect();
            let mut successors: Vec<_> = edges.iter().map(Vec::as_slice).collect();
            let cfg = Cfg::from_successors(&successors);
            for &above in &cfg.order {
                successors[above.index()] = &[];
                let cut = Cfg::from_successors(&successors);
                successors[above.index()] = &edges[above.index()];
                for &below in &cfg.order {
                    assert_eq!(cfg.dominates(above, below), above == below || !cut.is_reachable(below), "{edges:?}");
                }
            }
        }
    }
}
