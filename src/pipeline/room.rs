//! How much program memory and stack a module's functions may take, and how much they do.
//!
//! Functions that end up in one core's memory form a *group*. Each core is one, with all that it calls. The other
//! functions are a *library*: some core that we cannot see will call them, so they get a smaller share. With the `aie2`
//! model:
//!
//! | Group | Program memory | Stack, for each chain of calls |
//! |---|---|---|
//! | A core, with its start-up code | 7/8 of 16,384 bytes | 7/8 of 1,024 |
//! | The library | 3/4 | 1/2 |
//!
//! A group may always take as much as it did in the input.

use super::call_graph::{CallGraph, reached};
use crate::cost::{self, Estimate, Model, Routine, Share};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Name};
use std::collections::BTreeMap;

/// What one form of a function takes, apart from the module's other functions.
#[derive(Clone, Debug, Default)]
pub(super) struct Footprint {
    pub bytes: u64,
    pub frame: u64,
    /// The library routines and shared routines that it needs. A group pays for each once.
    pub routines: BTreeMap<Name, Routine>,
    pub callees: Vec<usize>,
}

pub(super) struct Group {
    /// The core, or the library's functions that no other calls.
    pub roots: Vec<usize>,
    /// All that the roots reach in the input.
    pub members: Vec<usize>,
    is_core: bool,
    /// Its share of program memory.
    pub share_bytes: u64,
    pub input_bytes: u64,
}

pub(super) struct Room<'a> {
    module: &'a Module,
    model: &'a Model,
    calls: &'a CallGraph,
    pub groups: Vec<Group>,
    /// For each root, the stack that it may take with all that it calls.
    root_stacks: BTreeMap<usize, u64>,
}

impl Footprint {
    pub fn new(estimate: &Estimate, callees: Vec<usize>) -> Footprint {
        Footprint { bytes: estimate.bytes, frame: estimate.frame, routines: estimate.routines.clone(), callees }
    }
}

impl Group {
    pub fn allowed_bytes(&self) -> u64 {
        self.share_bytes.max(self.input_bytes)
    }
}

impl<'a> Room<'a> {
    /// `estimates` and `inputs` are of the functions as they came.
    pub fn new(
        module: &'a Module,
        model: &'a Model,
        calls: &'a CallGraph,
        estimates: &[Estimate],
        inputs: &[Footprint],
    ) -> Room<'a> {
        let mut room = Room { module, model, calls, groups: Vec::new(), root_stacks: BTreeMap::new() };
        let (cores, library): (Vec<usize>, Vec<usize>) =
            calls.roots().into_iter().partition(|&root| is_core(&module.functions[root], &estimates[root]));
        let groups = cores.into_iter().map(|core| (vec![core], true)).chain([(library, false)]);
        let input_stacks = room.stacks(inputs);
        for (roots, is_core) in groups.filter(|(roots, _)| !roots.is_empty()) {
            let members = calls.reached_from(&roots);
            let mut group = Group { roots, members, is_core, share_bytes: 0, input_bytes: 0 };
            let (share, startup) = room.terms(&group);
            group.share_bytes = part_of(model.memory.program_bytes, share.program);
            group.input_bytes = room.bytes(&group, inputs);

            let share_stack = part_of(model.memory.stack_bytes, share.stack).saturating_sub(startup.frame.into());
            let whole_stack = model.memory.stack_bytes.saturating_sub(startup.frame.into());
            for &root in &group.roots {
                let mut taken = input_stacks[root];
                if taken > whole_stack && !room.needs_larger_stack(root, estimates, whole_stack) {
                    taken = 0;
                }
                room.root_stacks.insert(root, share_stack.max(taken));
            }
            room.groups.push(group);
        }
        room
    }

    /// Whether an input that seems to overflow the stack really does, so that its user must have given it more. The
    /// spills of code that does not compile are only our own guess.
    fn needs_larger_stack(&self, root: usize, estimates: &[Estimate], stack: u64) -> bool {
        let chain = self.calls.reached_from(&[root]);
        let is_legal = |&index: &usize| cost::is_legal(self.model, self.module, &self.module.functions[index]);
        chain.iter().any(|&index| estimates[index].stack_slots > stack) || chain.iter().all(is_legal)
    }

    fn terms(&self, group: &Group) -> (Share, Routine) {
        let memory = &self.model.memory;
        if group.is_core { (memory.core_share, memory.startup) } else { (memory.library_share, Routine::default()) }
    }

    /// The program memory that a group takes. The linker drops a function that a core no longer calls.
    pub fn bytes(&self, group: &Group, footprints: &[Footprint]) -> u64 {
        let linked = if group.is_core {
            reached(&group.roots, |index| &footprints[index].callees)
        } else {
            group.members.clone()
        };
        let routines: BTreeMap<&Name, &Routine> =
            linked.iter().flat_map(|&index| &footprints[index].routines).collect();
        let own: u64 = linked.iter().map(|&index| footprints[index].bytes).sum();
        let routines: u64 = routines.values().map(|routine| u64::from(routine.bytes)).sum();
        own + routines + u64::from(self.terms(group).1.bytes)
    }

    /// By function, its frame and the deepest chain of frames below it.
    pub fn stacks(&self, footprints: &[Footprint]) -> Vec<u64> {
        let mut stacks = vec![0; footprints.len()];
        for &index in &self.calls.bottom_up {
            stacks[index] = footprints[index].stack(&stacks);
        }
        stacks
    }

    /// By function, the stack that its callers leave to it and to all that it calls.
    pub fn stack_limits(&self, frame_of: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut limits = vec![u64::MAX; self.module.functions.len()];
        for (&root, &stack) in &self.root_stacks {
            limits[root] = stack;
        }
        for &caller in self.calls.bottom_up.iter().rev() {
            let left = limits[caller].saturating_sub(frame_of(caller));
            for &callee in &self.calls.callees[caller] {
                if self.calls.depths[callee] < self.calls.depths[caller] {
                    limits[callee] = limits[callee].min(left);
                }
            }
        }
        limits
    }

    /// The roots that take more stack than they may.
    pub fn overflowing_roots(&self, footprints: &[Footprint]) -> Vec<usize> {
        let stacks = self.stacks(footprints);
        self.root_stacks.iter().filter(|&(&root, &limit)| stacks[root] > limit).map(|(&root, _)| root).collect()
    }

    /// Refuses what takes more than it may. Gives a warning for what overflows a core, as its input did already.
    pub fn judge(&self, footprints: &[Footprint]) -> Result<Vec<String>, Vec<Diagnostic>> {
        let (memory, stacks) = (&self.model.memory, self.stacks(footprints));
        let mut warnings = Vec::new();
        let mut refusals = Vec::new();
        for group in &self.groups {
            let bytes = self.bytes(group, footprints);
            let largest = group.roots.iter().copied().max_by_key(|&root| footprints[root].bytes).unwrap_or_default();
            let subject = match group.roots.len() {
                1 => format!("@{} needs", self.module.functions[largest].name),
                _ => format!("@{} and the module's other functions need", self.module.functions[largest].name),
            };
            let need = format!("{subject} about {bytes} bytes of program memory");
            if bytes > group.allowed_bytes() && group.input_bytes <= memory.program_bytes {
                let limit = self.explain_limit(group, group.allowed_bytes(), "program", memory.program_bytes);
                refusals.push(self.refusal(largest, format!("even in the leanest form, {need}, {limit}")));
            } else if bytes > memory.program_bytes {
                warnings.push(format!("{need}, and a core has {}; the input did not fit either", memory.program_bytes));
            }

            let startup = u64::from(self.terms(group).1.frame);
            for &root in &group.roots {
                let stack = stacks[root].saturating_add(startup);
                let need = format!("@{} needs about {stack} bytes of stack", self.module.functions[root].name);
                if stacks[root] > self.root_stacks[&root] {
                    let limit =
                        self.explain_limit(group, self.root_stacks[&root] + startup, "stack", memory.stack_bytes);
                    refusals.push(self.refusal(root, format!("even in the leanest form, {need}, {limit}")));
                } else if stack > memory.stack_bytes {
                    warnings
                        .push(format!("{need}, and a core has {}; the input did not fit either", memory.stack_bytes));
                }
            }
        }
        if refusals.is_empty() { Ok(warnings) } else { Err(refusals) }
    }

    fn explain_limit(&self, group: &Group, allowed: u64, memory: &str, whole: u64) -> String {
        let (rest, share) = match group.is_core {
            true => ("the rest is in reserve", "core_share"),
            false => ("the rest is for the core that calls it", "library_share"),
        };
        format!(
            "and may take {allowed} of a core's {whole}, since {rest}; \
             --set memory.{memory}_bytes=BYTES or memory.{share}.{memory}=FRACTION gives it more"
        )
    }

    fn refusal(&self, index: usize, message: String) -> Diagnostic {
        self.module.source.error(self.module.functions[index].original.unwrap_or_default(), message)
    }
}

impl Footprint {
    /// Its frame and the deepest chain below it, given those of the functions that it calls.
    pub fn stack(&self, stacks: &[u64]) -> u64 {
        let routines = self.routines.values().map(|routine| u64::from(routine.frame));
        let deepest = self.callees.iter().map(|&callee| stacks[callee]).chain(routines).max();
        self.frame.saturating_add(deepest.unwrap_or(0))
    }
}

fn part_of(bytes: u64, fraction: f64) -> u64 {
    if bytes == u64::MAX { bytes } else { (bytes as f64 * fraction) as u64 }
}

/// Whether a function that nothing calls is all that a core runs. Drivers name those `core_COLUMN_ROW`, and one that
/// takes no arguments and never ends can be nothing else.
fn is_core(function: &Function, estimate: &Estimate) -> bool {
    function.params.is_empty() && (function.name == "main" || function.name.starts_with("core") || estimate.is_endless)
}
