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
//! A group may always take as much as it did in the input. Where recursion or an `alloca` of unknown size hides how
//! much stack that was, no chain may take more than it did.

use super::call_graph::{CallGraph, reached};
use crate::cost::{self, Estimate, Model, Routine, Share};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Name, Opcode};
use std::collections::BTreeMap;

/// Where the depth of the stack is unknown, a chain may still grow by one part in this many of the whole stack. That
/// is less than a frame on a usual core, and lets a user who has more stack say so.
const GROWTH_AT_UNKNOWN_DEPTH: u64 = 64;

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
    /// The functions at which chains of calls are measured.
    stack_caps: BTreeMap<usize, StackCap>,
}

#[derive(Clone, Copy)]
struct StackCap {
    /// For the function with all that it calls.
    bytes: u64,
    group: usize,
    is_depth_unknown: bool,
}

/// The memories of the smallest core whose shares would hold a module.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    pub program_bytes: u64,
    pub stack_bytes: u64,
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
        let mut room = Room { module, model, calls, groups: Vec::new(), stack_caps: BTreeMap::new() };
        let (cores, library): (Vec<usize>, Vec<usize>) =
            calls.roots().into_iter().partition(|&root| is_core(&module.functions[root], &estimates[root]));
        let groups = cores.into_iter().map(|core| (vec![core], true)).chain([(library, false)]);
        let input_stacks = room.stacks(inputs);
        for (roots, is_core) in groups.filter(|(roots, _)| !roots.is_empty()) {
            let members = calls.reached_from(&roots);
            let mut group = Group { roots, members, is_core, share_bytes: 0, input_bytes: 0 };
            let (share, _) = room.terms(&group);
            group.share_bytes = part_of(model.memory.program_bytes, share.program);
            group.input_bytes = room.bytes(&group, inputs);

            room.cap_stacks(&group, estimates, &input_stacks);
            room.groups.push(group);
        }
        room
    }

    /// For the group that is about to be added.
    fn cap_stacks(&mut self, group: &Group, estimates: &[Estimate], input_stacks: &[u64]) {
        let (memory, (share, startup)) = (&self.model.memory, self.terms(group));
        let share_stack = part_of(memory.stack_bytes, share.stack).saturating_sub(startup.frame.into());
        let whole_stack = memory.stack_bytes.saturating_sub(startup.frame.into());
        let mut caps: Vec<(usize, u64, bool)> = Vec::new();
        // The core that we cannot see may call any function that the library exports.
        let exported =
            group.members.iter().filter(|&&index| !group.is_core && self.module.functions[index].is_exported());
        for &entry in group.roots.iter().chain(exported) {
            let is_believed =
                input_stacks[entry] <= whole_stack || self.needs_larger_stack(entry, estimates, whole_stack);
            caps.push((entry, if is_believed { share_stack.max(input_stacks[entry]) } else { share_stack }, false));
        }
        let hides_depth =
            |&index: &usize| self.calls.closes_cycle(index) || has_variable_frame(&self.module.functions[index]);
        if memory.stack_bytes != u64::MAX && group.members.iter().any(hides_depth) {
            let growth = memory.stack_bytes / GROWTH_AT_UNKNOWN_DEPTH;
            for chain in group.roots.iter().map(|&root| self.calls.reached_from(&[root])) {
                if chain.iter().any(hides_depth) {
                    caps.extend(chain.iter().map(|&index| (index, input_stacks[index].saturating_add(growth), true)));
                }
            }
        }
        for (index, bytes, is_depth_unknown) in caps {
            if self.stack_caps.get(&index).is_none_or(|cap| bytes < cap.bytes) {
                self.stack_caps.insert(index, StackCap { bytes, group: self.groups.len(), is_depth_unknown });
            }
        }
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
        for (&index, cap) in &self.stack_caps {
            limits[index] = cap.bytes;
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

    /// The functions that take more stack than they may, with all that they call.
    pub fn overflowing(&self, footprints: &[Footprint]) -> Vec<usize> {
        let stacks = self.stacks(footprints);
        self.stack_caps.iter().filter(|&(&index, cap)| stacks[index] > cap.bytes).map(|(&index, _)| index).collect()
    }

    pub fn needs(&self, footprints: &[Footprint]) -> Needs {
        let (mut needs, stacks) = (Needs::default(), self.stacks(footprints));
        for group in &self.groups {
            let (share, startup) = self.terms(group);
            let stack =
                group.roots.iter().map(|&root| stacks[root]).max().unwrap_or(0) as f64 + f64::from(startup.frame);
            let bytes = self.bytes(group, footprints) as f64;
            needs.program_bytes = needs.program_bytes.max((bytes / share.program).ceil() as u64);
            needs.stack_bytes = needs.stack_bytes.max((stack / share.stack).ceil() as u64);
        }
        needs
    }

    /// Refuses what takes more than it may. Gives a warning for what overflows a core, as its input did already.
    pub fn judge(&self, footprints: &[Footprint]) -> Result<Vec<String>, Vec<Diagnostic>> {
        let (memory, functions) = (&self.model.memory, &self.module.functions);
        let mut warnings = Vec::new();
        let mut warn = |need: &str, whole: u64| {
            warnings.push(format!("{need}, and a core has {whole}; the input did not fit either"));
        };
        let mut refusals = Vec::new();
        let mut refuse = |index: usize, need: &str, limit: &str| {
            let message = format!("even in the leanest form, {need}, {limit}");
            refusals.push(self.module.source.error(functions[index].original.unwrap_or_default(), message));
        };
        for group in &self.groups {
            let bytes = self.bytes(group, footprints);
            let largest = group.roots.iter().copied().max_by_key(|&root| footprints[root].bytes).unwrap_or_default();
            let verb = if group.roots.len() == 1 { "needs" } else { "and the module's other functions need" };
            let need = format!("@{} {verb} about {bytes} bytes of program memory", functions[largest].name);
            if bytes > group.allowed_bytes() && group.input_bytes <= memory.program_bytes {
                refuse(
                    largest,
                    &need,
                    &self.explain_limit(group, group.allowed_bytes(), "program", memory.program_bytes),
                );
            } else if bytes > memory.program_bytes {
                warn(&need, memory.program_bytes);
            }
        }
        let stacks = self.stacks(footprints);
        for (&index, cap) in &self.stack_caps {
            let group = &self.groups[cap.group];
            let startup = u64::from(self.terms(group).1.frame);
            let stack = stacks[index].saturating_add(startup);
            let need = format!("@{} needs about {stack} bytes of stack", functions[index].name);
            if stacks[index] > cap.bytes && cap.is_depth_unknown {
                let limit = "which is more than it took, and recursion or an alloca of unknown size hides how much is \
                             left; --set memory.stack_bytes=BYTES lets it grow by a 64th of that";
                refuse(index, &need, limit);
            } else if stacks[index] > cap.bytes {
                refuse(index, &need, &self.explain_limit(group, cap.bytes + startup, "stack", memory.stack_bytes));
            } else if stack > memory.stack_bytes && group.roots.contains(&index) {
                warn(&need, memory.stack_bytes);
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
}

impl Footprint {
    /// Its frame and the deepest chain below it, given those of the functions that it calls.
    pub fn stack(&self, stacks: &[u64]) -> u64 {
        let routines = self.routines.values().map(|routine| u64::from(routine.frame));
        let deepest = self.callees.iter().map(|&callee| stacks[callee]).chain(routines).max();
        self.frame.saturating_add(deepest.unwrap_or(0))
    }
}

fn has_variable_frame(function: &Function) -> bool {
    let mut allocas = function.placed_insts().filter(|(_, inst)| matches!(inst.opcode, Opcode::Alloca { .. }));
    allocas.any(|(_, alloca)| alloca.operands.first().is_some_and(|count| count.as_constant().is_none()))
}

fn part_of(bytes: u64, fraction: f64) -> u64 {
    if bytes == u64::MAX { bytes } else { (bytes as f64 * fraction) as u64 }
}

/// Whether a function that nothing calls is all that a core runs. Drivers name those `core_COLUMN_ROW`, and one that
/// takes no arguments and never ends can be nothing else.
fn is_core(function: &Function, estimate: &Estimate) -> bool {
    let is_position = |rest: &str| rest.chars().all(|letter| letter.is_ascii_digit() || letter == '_');
    function.params.is_empty()
        && (function.name == "main"
            || function.name.strip_prefix("core").is_some_and(is_position)
            || estimate.is_endless)
}
