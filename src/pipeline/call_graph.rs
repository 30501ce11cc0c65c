//! Which defined functions call which. Functions go by their positions in the module.

use crate::ir::{ConstantKind, Function, Module, Name, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct CallGraph {
    /// The defined functions, callees before their callers.
    pub bottom_up: Vec<usize>,
    /// By function, the defined functions that it may call.
    pub callees: Vec<Vec<usize>>,
    /// By function, the longest chain of calls below it. The call that closes a cycle is left out.
    pub depths: Vec<usize>,
    positions: FxHashMap<Name, usize>,
    /// The defined functions, by the types of their parameters.
    by_parameters: FxHashMap<Vec<Type>, Vec<usize>>,
    aliases: FxHashSet<Name>,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let functions = &module.functions;
        let defined: Vec<usize> = (0..functions.len()).filter(|&index| !functions[index].is_declaration()).collect();
        let positions = defined.iter().map(|&index| (functions[index].name, index)).collect();
        let mut by_parameters: FxHashMap<Vec<Type>, Vec<usize>> = FxHashMap::default();
        for &index in &defined {
            by_parameters
                .entry(functions[index].params.iter().map(|param| param.ty).collect())
                .or_default()
                .push(index);
        }
        let aliases = module.globals.iter().map(|global| global.name).collect();
        let depths = vec![0; functions.len()];
        let mut graph =
            CallGraph { bottom_up: defined, callees: Vec::new(), depths, positions, by_parameters, aliases };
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

    /// The module's defined functions that some function may call. It need not be in the module itself.
    ///
    /// Whoever is handed a function's address may call it. A call through a pointer or an alias may reach any other
    /// function that takes its arguments.
    pub fn called_by(&self, function: &Function) -> Vec<usize> {
        let mut callees = Vec::new();
        for (_, inst) in function.placed_insts() {
            for constant in inst.operands.iter().filter_map(Value::as_constant) {
                if let ConstantKind::Global(name) = &constant.kind {
                    callees.extend(self.positions.get(name));
                }
            }
            if matches!(inst.opcode, Opcode::Call(_)) && inst.callee().is_none_or(|name| self.aliases.contains(&name)) {
                let arguments: Vec<Type> = inst.arguments().iter().map(|value| function.type_of(value)).collect();
                let fitting = self.by_parameters.get(&arguments).into_iter().flatten();
                callees.extend(fitting.filter(|&index| self.positions.get(&function.name) != Some(index)));
            }
        }
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// Whether a function makes a call that closes a cycle.
    pub fn closes_cycle(&self, caller: usize) -> bool {
        self.callees[caller].iter().any(|&callee| self.depths[callee] >= self.depths[caller])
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
