//! Register pressure: spills, reloads and the stack frame.
//!
//! One pass goes through the steps in order, and when a register file is full, evicts the value whose next use is
//! furthest away. A call evicts all but the preserved registers. A value that a loop uses but does not define is
//! also "used" at the loop's end, since the next iteration wants it again.

use super::code::{Code, Input, RunId, Step, StepId};
use super::lower::register_type;
use crate::analysis::Cfg;
use crate::cost::Model;
use crate::ir::Type;
use std::collections::BTreeSet;

/// A run, and a place in its list of steps. The run's exit comes after all of them.
type Position = (RunId, usize);
const EXIT: usize = usize::MAX - 1;
const LOOP_END: usize = usize::MAX;

#[derive(Clone, Default)]
struct Value {
    /// Its file, and how many registers it takes.
    size: Option<(usize, u32)>,
    /// Those still to come, the next one last.
    uses: Vec<Position>,
    evicted_in: Option<RunId>,
    is_on_stack: bool,
    /// The latest reload, which now stands for the value.
    reload: Option<StepId>,
}

#[derive(Default)]
struct File {
    count: u32,
    preserved: u32,
    bytes: u64,
    taken: u32,
    /// The values in registers, by next use.
    residents: BTreeSet<(Position, StepId)>,
}

struct Allocator<'a> {
    model: &'a Model,
    code: &'a mut Code,
    values: Vec<Value>,
    files: Vec<File>,
    run: RunId,
    spilled_bytes: u64,
    peak_bytes: u64,
    /// For each file, the most values that a call has had to preserve.
    saved: Vec<u32>,
}

/// Adds spills, reloads and the frame's set-up and tear-down to the code, and returns the frame's size in bytes.
pub fn allocate(model: &Model, cfg: &Cfg, code: &mut Code) -> u64 {
    let file = |file: &crate::cost::RegisterFile| File {
        count: file.count.into(),
        preserved: file.preserved.into(),
        bytes: u64::from(file.bits / 8),
        ..File::default()
    };
    let files: Vec<_> = model.registers.values().map(file).collect();
    let (values, wanted_again) = find_uses(model, cfg, code);
    let saved = vec![0; files.len()];
    let mut allocator = Allocator { model, code, values, files, run: 0, spilled_bytes: 0, peak_bytes: 0, saved };
    for (run, wanted) in wanted_again.iter().enumerate() {
        allocator.walk(run, wanted);
    }
    allocator.build_frame()
}

/// Each step's value, and for each run the values that a loop ending there needs for its next iteration.
fn find_uses(model: &Model, cfg: &Cfg, code: &Code) -> (Vec<Value>, Vec<Vec<StepId>>) {
    let mut values = vec![Value::default(); code.steps.len()];
    let mut wanted_again = vec![Vec::new(); code.runs.len()];
    for (index, run) in code.runs.iter().enumerate() {
        let inputs = |id: StepId, place: usize| code.steps[id].inputs.iter().map(move |input| (input.step, place));
        let by_steps = run.steps.iter().zip(0..).flat_map(|(&id, place)| inputs(id, place));
        let by_exit = run.exit.into_iter().flat_map(|id| inputs(id, EXIT));
        for (value, place) in by_steps.chain(by_exit).chain(run.outputs.iter().map(|&(_, value)| (value, EXIT))) {
            let is_first_here = values[value].uses.last().is_none_or(|last| last.0 != index);
            let extents = code.loops_around(cfg, index).map(|id| code.extents[id.0 as usize]);
            for (_, last) in extents.take_while(|&(preheader, _)| is_first_here && code.steps[value].run <= preheader) {
                values[value].uses.push((last, LOOP_END));
                wanted_again[last].push(value);
            }
            values[value].uses.push((index, place));
        }
    }
    for (value, step) in values.iter_mut().zip(&code.steps).filter(|(value, _)| !value.uses.is_empty()) {
        value.uses.sort_unstable_by(|a, b| b.cmp(a));
        value.uses.dedup();
        let is_undefined =
            step.price.bytes == 0 && step.inputs.is_empty() && !["phi", "parameter"].contains(&step.name);
        value.size = model.registers_for(register_type(step.ty)).filter(|_| !is_undefined);
    }
    (values, wanted_again)
}

impl Allocator<'_> {
    fn walk(&mut self, run: RunId, wanted_again: &[StepId]) {
        self.run = run;
        for (place, id) in std::mem::take(&mut self.code.runs[run].steps).into_iter().enumerate() {
            self.read_inputs(id, place);
            if self.code.steps[id].is_call() {
                for file in 0..self.files.len() {
                    let File { preserved, taken, .. } = self.files[file];
                    self.code.spills_around_calls |= preserved == 0 && taken > 0;
                    self.make_room(file, preserved);
                    self.saved[file] = self.saved[file].max(self.files[file].taken);
                }
            }
            self.admit(id);
            self.code.runs[run].steps.push(id);
        }
        if let Some(exit) = self.code.runs[run].exit {
            self.read_inputs(exit, EXIT);
        }
        for (_, value) in self.code.runs[run].outputs.clone() {
            self.advance(value, (run, EXIT));
        }
        for &value in wanted_again {
            // One that the loop reloads anyway need not be back in its register for the next iteration.
            let start = self.code.runs[run].around.map_or(0, |id| self.code.preheader(id));
            let is_reloaded = self.values[value].reload.is_some_and(|reload| self.code.steps[reload].run > start);
            if self.values[value].evicted_in.is_some_and(|evicted| evicted > start) && !is_reloaded {
                self.reload(value);
            }
            self.advance(value, (run, LOOP_END));
        }
    }

    fn read_inputs(&mut self, id: StepId, place: usize) {
        let inputs = self.code.steps[id].inputs.clone();
        for (index, input) in inputs.iter().enumerate() {
            if self.values[input.step].evicted_in.is_some() {
                self.reload(input.step);
            }
            self.code.steps[id].inputs[index].step = self.values[input.step].reload.unwrap_or(input.step);
        }
        inputs.iter().for_each(|input| self.advance(input.step, (self.run, place)));
    }

    /// Passes a use of a value, and frees what it holds if that was the last.
    fn advance(&mut self, id: StepId, position: Position) {
        let value = &mut self.values[id];
        let Some((file, count)) = value.size.filter(|_| value.uses.last() == Some(&position)) else { return };
        let file = &mut self.files[file];
        value.uses.pop();
        if file.residents.remove(&(position, id)) {
            match value.uses.last() {
                Some(&next) => drop(file.residents.insert((next, id))),
                None => file.taken -= count,
            }
        }
        if value.uses.is_empty() && value.is_on_stack {
            self.spilled_bytes -= file.bytes * u64::from(count);
        }
    }

    fn admit(&mut self, id: StepId) {
        let (Some((file, count)), Some(&next)) = (self.values[id].size, self.values[id].uses.last()) else { return };
        self.make_room(file, self.files[file].count.saturating_sub(count));
        self.files[file].taken += count;
        self.files[file].residents.insert((next, id));
    }

    /// Evicts values until at most `limit` of the file's registers are taken.
    fn make_room(&mut self, file: usize, limit: u32) {
        while self.files[file].taken > limit
            && let Some((_, id)) = self.files[file].residents.pop_last()
        {
            let count = self.values[id].size.map_or(0, |(_, count)| count);
            self.files[file].taken -= count;
            self.values[id].evicted_in = Some(self.run);
            if !self.is_rematerialized(id) && !std::mem::replace(&mut self.values[id].is_on_stack, true) {
                self.spilled_bytes += self.files[file].bytes * u64::from(count);
                self.peak_bytes = self.peak_bytes.max(self.spilled_bytes);
                let store = self.transfer("store", register_type(self.code.steps[id].ty), Some(id.into()));
                self.code.append(self.rarer(self.code.steps[id].run, self.run), store);
            }
        }
    }

    /// A scalar constant is made again rather than stored.
    fn is_rematerialized(&self, id: StepId) -> bool {
        self.code.steps[id].name == "constant" && !self.code.steps[id].ty.is_vector()
    }

    fn reload(&mut self, id: StepId) {
        let Some(evicted) = self.values[id].evicted_in.take() else { return };
        let preheader = self.code.runs[self.run].around.map(|around| self.code.preheader(around));
        let here = preheader.filter(|&preheader| evicted <= preheader).unwrap_or(self.run);
        let step = match self.is_rematerialized(id) {
            true => self.code.steps[id].clone(),
            false => self.transfer("load", register_type(self.code.steps[id].ty), None),
        };
        self.admit(id);
        self.values[id].reload = Some(self.code.append(self.rarer(here, evicted), step));
    }

    /// The less frequent of two runs, or the first. The allocator keeps spill code on the rare path.
    fn rarer(&self, first: RunId, second: RunId) -> RunId {
        if self.code.runs[second].frequency < self.code.runs[first].frequency { second } else { first }
    }

    /// A store to the frame or a load from it, of whole registers.
    fn transfer(&self, access: &'static str, ty: Type, input: Option<Input>) -> Step {
        let whole = if ty.bits() <= 32 { Type::I32 } else { ty };
        let name = if access == "store" { "spill" } else { "reload" };
        Step {
            name,
            ty: if input.is_some() { Type::VOID } else { ty },
            ..Step::implied(self.model, access, whole, input)
        }
    }

    /// Moves the stack pointer, and saves the return address and the preserved registers if there are calls.
    fn build_frame(self) -> u64 {
        let mut steps = self.code.runs.iter().flat_map(|run| &run.steps).map(|&id| &self.code.steps[id]);
        let has_calls = !self.files.is_empty() && steps.any(|step| step.is_call());
        let saved = u32::from(has_calls) + self.saved.iter().sum::<u32>();
        let bytes = self.code.allocated.saturating_add(self.peak_bytes + 4 * u64::from(saved));
        if bytes == 0 {
            return 0;
        }
        let adjust = Step::implied(self.model, "pointer.add", Type::VOID, []);
        let mut entry = vec![self.code.add(0, adjust.clone())];
        for _ in 0..saved {
            entry.push(self.code.add(0, self.transfer("store", Type::I32, Some(entry[0].into()))));
        }
        self.code.runs[0].steps.splice(0..0, entry);
        for run in 0..self.code.runs.len() {
            let Some(exit) = self.code.runs[run].exit.filter(|&exit| self.code.steps[exit].name == "ret") else {
                continue;
            };
            for index in 0..saved {
                let restore = self.code.append(run, self.transfer("load", Type::I32, None));
                // The first is the return address.
                self.code.steps[exit].inputs.extend((index == 0).then_some(Input::from(restore)));
            }
            self.code.append(run, adjust.clone());
        }
        bytes.checked_next_multiple_of((self.model.memory.access_bits / 8).into()).unwrap_or(u64::MAX)
    }
}
