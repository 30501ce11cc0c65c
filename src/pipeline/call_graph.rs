//! Which defined functions call which. Functions go by their positions in the module.

use crate::ir::{Function, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct CallGraph {
    /// The defined functions, callees before their callers.
    pub bottom_up: Vec<usize>,
    /// By function, the defined functions that it calls.
    pub callees: Vec<Vec<usize>>,
    /// By function, the longest chain of calls below it. A recursive call counts for nothing.
    pub depths: Vec<usize>,
    positions: FxHashMap<Name, usize>,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let functions = &module.functions;
        let defined: Vec<usize> = (0..functions.len()).filter(|&index| !functions[index].is_declaration()).collect();
        let positions = defined.iter().map(|&index| (functions[index].name, index)).collect();
        let mut graph =
            CallGraph { bottom_up: defined, callees: Vec::new(), depths: vec![0; functions.len()], positions };
        graph.callees = functions.iter().map(|function| graph.called_by(function)).collect();

        let mut is_seen = vec![false; functions.len()];
        let mut pending: Vec<(usize, bool)> = graph.bottom_up.iter().map(|&index| (index, false)).collect();
        while let Some((index, has_callees_done)) = pending.pop() {
            let callees = &graph.callees[index];
            if has_callees_done {
                graph.depths[index] = callees.iter().map(|&callee| graph.depths[callee] + 1).max().unwrap_or(0);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                pending.push((index, true));
                pending.extend(callees.iter().map(|&callee| (callee, false)));
            }
        }
        graph.bottom_up.sort_by_key(|&index| graph.depths[index]);
        graph
    }

    /// The module's defined functions that some function calls, which need not be in the module itself.
    pub fn called_by(&self, function: &Function) -> Vec<usize> {
        let called = function.placed_insts().filter_map(|(_, inst)| self.positions.get(&inst.callee()?).copied());
        let mut callees: Vec<usize> = called.collect();
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// The functions that no other calls. Of functions that only call one another, the first counts.
    pub fn roots(&self) -> Vec<usize> {
        let called: FxHashSet<usize> = self.callees.iter().flatten().copied().collect();
        let mut defined = self.bottom_up.clone();
        defined.sort_unstable();
        let mut roots: Vec<usize> = defined.iter().copied().filter(|index| !called.contains(index)).collect();
        let mut reached: FxHashSet<usize> = self.reached_from(&roots).into_iter().collect();
        for index in defined {
            if !reached.contains(&index) {
                roots.push(index);
                reached.extend(self.reached_from(&[index]));
            }
        }
        roots
    }

    /// Some functions, with all that they reach.
    pub fn reached_from(&self, roots: &[usize]) -> Vec<usize> {
        reached(roots, |index| &self.callees[index])
    }
}

/// Some functions, with all that they reach by the given calls.
pub(super) fn reached<'c>(roots: &[usize], callees: impl Fn(usize) -> &'c [usize]) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    let mut reached = Vec::new();
    let mut pending = roots.to_vec();
    while let Some(index) = pending.pop() {
        if seen.insert(index) {
            reached.push(index);
            pending.extend(callees(index));
        }
    }
    reached
}
