//! The simplest spelling of each value, which is the one that planning and address arithmetic read.
//!
//! A plan is chosen by the shape of a loop's body: `acc + sext(a) * sext(b)` fits the multiplier's matrix modes. The
//! input may hide that shape, as in `acc - (0 - sext(a) * sext(b)) + 0`. So the simplification rules run first, and
//! each class is then read through its alternative with the fewest operations.
//!
//! This is sound because any alternative may stand in for its class. It relies on there being no unions yet, so that a
//! class and its one node have the same id.

use super::{Graph, GraphBuilder, Id, Step};
use rustc_hash::FxHashSet;

/// Each round carries a saving across one more rewrite. Few chains of rewrites are longer.
const MAX_ROUNDS: usize = 8;

impl Graph<'_> {
    /// The class to read in place of this one.
    pub fn simplest(&self, class: Id) -> Id {
        self.simplest.get(&class).copied().unwrap_or(class)
    }

    /// The rewrites that lead from some statements as the input has them to their simplest spelling.
    pub fn steps_to_simplest(&self, statements: impl IntoIterator<Item = Id>) -> Vec<Step> {
        let (mut pending, mut read) = (Vec::from_iter(statements), FxHashSet::default());
        while let Some(class) = pending.pop() {
            if read.insert(class) {
                pending.extend(&self.node(self.simplest(class)).children);
            }
        }
        let mut steps = Vec::new();
        for &step in self.steps() {
            let goal = self.simplest(step.from);
            if read.contains(&step.from) && goal != step.from && goal == self.simplest(step.to) {
                read.insert(step.to);
                steps.push(step);
            }
        }
        steps
    }
}

impl GraphBuilder<'_> {
    /// Picks among the alternatives that exist now. Of two that are equally simple, the rewritten one is taken, since
    /// rules lead towards the spelling that other rules look for.
    pub fn settle_simplest(&mut self) {
        if self.steps().is_empty() {
            return;
        }
        // By node, the operations in its expression, with each operand in its simplest form.
        let mut sizes: Vec<u64> = vec![u64::MAX; self.node_count()];
        let best = |sizes: &[u64], class: Id| {
            let alternatives = self.alternatives(class).into_iter().rev();
            alternatives.min_by_key(|&id| sizes[usize::from(id)]).unwrap_or(class)
        };
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for id in (0..self.node_count()).map(Id::from) {
                let size = match self.node(id).operation() {
                    None => 0,
                    Some(_) => {
                        let operands =
                            self.node(id).children.iter().map(|&child| sizes[usize::from(best(&sizes, child))]);
                        operands.fold(1, u64::saturating_add).min(u64::MAX - 1)
                    }
                };
                has_changed |= std::mem::replace(&mut sizes[usize::from(id)], size) != size;
            }
            if !has_changed {
                break;
            }
        }
        let rewritten = self.steps().iter().map(|step| (step.from, best(&sizes, step.from)));
        // A count that overflowed no longer shows that an expression is larger than its operands, which rules out
        // cycles.
        self.graph.simplest =
            rewritten.filter(|&(from, to)| from != to && sizes[usize::from(to)] < u64::MAX - 1).collect();
        self.graph.polynomials.take();
    }
}
