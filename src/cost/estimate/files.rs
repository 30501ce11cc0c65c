//! Which register file holds each vector, on a target whose types do not tell.
//!
//! An instruction's form says which of its values are accumulators. Loads, constants, phis and joins can be in either
//! file, and follow their sources, or else their first user. Where a producer and a user disagree, the value is copied.
//! Each step's type is then respelled, with 64-bit lanes for an accumulator, so that later stages can go by types.

use super::code::{Code, Input, Part, RunId, Step, StepId};
use super::lower::register_type;
use crate::cost::Model;
use crate::ir::Type;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum File {
    Vector,
    Accumulator,
}

struct Assignment<'a> {
    model: &'a Model,
    code: &'a mut Code,
    /// By step. `None` for what is no vector, or is not decided yet.
    files: Vec<Option<File>>,
    copies: FxHashMap<(StepId, Option<Part>, RunId), StepId>,
}

pub fn assign(model: &Model, code: &mut Code) {
    if !model.marks_accumulators() {
        return;
    }
    let files = code.steps.iter().map(|step| fixed_file(model, step)).collect();
    let mut assignment = Assignment { model, code, files, copies: FxHashMap::default() };
    assignment.follow_sources();
    assignment.follow_users();
    assignment.add_copies();
    assignment.respell();
}

fn is_vector(ty: Type) -> bool {
    register_type(ty).is_vector() && register_type(ty).bits() >= 128
}

fn only_renames(step: &Step) -> bool {
    step.price.bytes == 0
}

fn fixed_file(model: &Model, step: &Step) -> Option<File> {
    if step.price.accumulators.result {
        return Some(File::Accumulator);
    }
    let is_flexible = only_renames(step) || matches!(step.name, "load" | "constant");
    if is_flexible && model.vectors.widest_register_bits.is_some_and(|widest| register_type(step.ty).bits() > widest) {
        return Some(File::Accumulator);
    }
    (is_vector(step.ty) && !is_flexible).then_some(File::Vector)
}

impl File {
    fn spelling(self, bits: u32) -> Type {
        let lane = if self == File::Accumulator { Type::I64 } else { Type::I32 };
        lane.with_lanes(bits / lane.bits())
    }
}

impl Assignment<'_> {
    fn order(&self) -> Vec<StepId> {
        self.code.runs.iter().flat_map(|run| &run.steps).copied().collect()
    }

    /// The second round is for the joins of phis. A phi follows its last source, which is its loop's.
    fn follow_sources(&mut self) {
        for _ in 0..2 {
            for id in self.order() {
                let step = &self.code.steps[id];
                if self.files[id].is_none() && is_vector(step.ty) && only_renames(step) {
                    self.files[id] = step.inputs.iter().find_map(|input| self.files[input.step]);
                }
            }
            for &(phi, source) in self.code.runs.iter().flat_map(|run| &run.outputs).rev() {
                self.files[phi] = self.files[phi].or(self.files[source]);
            }
        }
    }

    /// The file in which a step reads an input, if it matters.
    fn demand(&self, user: StepId, input: Input) -> Option<File> {
        let step = &self.code.steps[user];
        match () {
            _ if !is_vector(self.code.steps[input.step].ty) => None,
            _ if input.is_accumulator => Some(File::Accumulator),
            _ if only_renames(step) => self.files[user],
            _ if matches!(step.name, "store" | "vector.copy") => None,
            _ => Some(File::Vector),
        }
    }

    fn follow_users(&mut self) {
        for run in self.code.runs.iter().rev() {
            for &(phi, source) in &run.outputs {
                self.files[source] = self.files[source].or(self.files[phi]);
            }
            for &id in run.steps.iter().rev() {
                for &input in &self.code.steps[id].inputs {
                    self.files[input.step] = self.files[input.step].or(self.demand(id, input));
                }
            }
        }
    }

    fn add_copies(&mut self) {
        for run in 0..self.code.runs.len() {
            for id in std::mem::take(&mut self.code.runs[run].steps) {
                for index in 0..self.code.steps[id].inputs.len() {
                    let input = self.code.steps[id].inputs[index];
                    self.code.steps[id].inputs[index] = self.moved_to(self.demand(id, input), input, run);
                }
                self.code.runs[run].steps.push(id);
            }
            for index in 0..self.code.runs[run].outputs.len() {
                let (phi, source) = self.code.runs[run].outputs[index];
                let moved = self.moved_to(self.files[phi], source.into(), run).step;
                self.code.runs[run].outputs[index].1 = moved;
                self.code.steps[phi]
                    .carried
                    .iter_mut()
                    .filter(|carried| **carried == source)
                    .for_each(|carried| *carried = moved);
            }
        }
    }

    /// The input, or a copy of it. A value from outside a loop is copied there.
    fn moved_to(&mut self, wanted: Option<File>, input: Input, run: RunId) -> Input {
        let (Some(wanted), Some(file)) = (wanted, self.files[input.step]) else { return input };
        if wanted == file {
            return input;
        }
        let source = &self.code.steps[input.step];
        let is_rarer = source.run < run && self.code.runs[source.run].frequency < self.code.runs[run].frequency;
        let home = if is_rarer { source.run } else { run };
        let bits = input.part.map_or(register_type(source.ty).bits(), |part| part.bits);
        let copy = *self.copies.entry((input.step, input.part, home)).or_insert_with(|| {
            let mut copy = Step::implied(self.model, "vector.copy", wanted.spelling(bits.max(128)), [input]);
            copy.price = copy.price.times(bits.div_ceil(self.model.vector_bits));
            self.files.push(Some(wanted));
            self.code.append(home, copy)
        });
        copy.into()
    }

    fn respell(&mut self) {
        for (step, file) in self.code.steps.iter_mut().zip(&self.files) {
            if !step.ty.is_vector() || !is_vector(step.ty) || step.name == "store" {
                continue;
            }
            let bits = step.ty.bits().max(self.model.row(&step.price).result_bits.map_or(0, u32::from));
            step.ty = file.unwrap_or(File::Vector).spelling(bits);
            if step.name == "load" && *file == Some(File::Accumulator) && !step.price.is_discouraged {
                let price = self.model.price("load", step.ty, &[], &[]).legal();
                step.price = price.filter(|price| price.repeat == step.price.repeat).unwrap_or(step.price.clone());
            }
        }
    }
}
