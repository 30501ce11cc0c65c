//! A function as the back end would select it: priced steps, in runs of straight-line code.

use super::address::{Affine, Leaf, Stride};
use crate::analysis::{Cfg, LoopId};
use crate::cost::{Model, Price};
use crate::ir::{BlockId, InstId, Name, Type};
use smallvec::SmallVec;

pub type StepId = usize;
pub type RunId = usize;

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// Definitions come before their uses, and each loop's runs are adjacent.
    pub runs: Vec<Run>,
    /// By loop: the run just before it, and its last run.
    pub extents: Vec<(RunId, RunId)>,
    /// The bytes of the frame, without spills and saved registers.
    pub allocated: u64,
    /// Whether a call finds a value in a register file that keeps none across calls.
    pub spills_around_calls: bool,
}

/// Blocks that always follow each other, or a preheader that the back end adds.
#[derive(Default)]
pub struct Run {
    pub blocks: Vec<BlockId>,
    pub steps: Vec<StepId>,
    /// The jump or return, unless control falls through.
    pub exit: Option<StepId>,
    /// The values that successors' phis take.
    pub outputs: Vec<(StepId, StepId)>,
    pub around: Option<LoopId>,
    pub frequency: f64,
    pub closing: Closing,
}

/// How a run that is a whole loop goes round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Closing {
    #[default]
    Uncounted,
    Counted,
    ZeroOverhead,
}

/// One operation: no machine instruction, one, or a short sequence.
#[derive(Clone)]
pub struct Step {
    pub name: &'static str,
    pub ty: Type,
    pub inst: Option<InstId>,
    pub price: Price,
    pub inputs: SmallVec<[Input; 3]>,
    pub effect: Effect,
    pub control: Control,
    pub run: RunId,
    /// A phi's value from the previous iteration, where its run is a whole loop.
    pub carried: Option<StepId>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub step: StepId,
    /// Set if only part of that step's result is meant.
    pub part: Option<Part>,
    /// Whether the user's form marks this operand as an accumulator.
    pub is_accumulator: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    /// Tells the parts of one value apart.
    pub taken_by: Option<InstId>,
    pub bits: u32,
}

#[derive(Clone)]
pub enum Effect {
    None,
    Access(Box<Access>),
    /// Stays this many cycles from every access and from every other fence.
    Fence(u8),
    /// Ends a scheduling region. A pure one goes if its result is unused.
    Call {
        callee: Option<Name>,
        is_pure: bool,
    },
    /// Has no place in any order, but stays.
    Pinned,
}

/// What a step does with the control registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Control {
    Ignores,
    Reads,
    Writes,
}

#[derive(Clone)]
pub struct Access {
    pub is_write: bool,
    pub is_volatile: bool,
    pub address: Affine,
    pub bytes: i64,
    pub stride: Stride,
    /// In a loop, the address of the first iteration.
    pub start: Option<Affine>,
    /// See [`super::address::Addresses::object`].
    pub object: Option<(Leaf, bool)>,
    /// The scopes of `!alias.scope` and of `!noalias`.
    pub scopes: [Vec<Name>; 2],
    /// Loads with the same bank cannot share a cycle.
    pub bank: Option<Bank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    Space(u32),
    Object(Leaf),
}

impl From<StepId> for Input {
    fn from(step: StepId) -> Input {
        Input { step, part: None, is_accumulator: false }
    }
}

impl Step {
    pub fn new(name: &'static str, ty: Type, price: Price, inputs: impl IntoIterator<Item = Input>) -> Step {
        let (inputs, effect, control) = (inputs.into_iter().collect(), Effect::None, Control::Ignores);
        Step { name, ty, inst: None, price, inputs, effect, control, run: 0, carried: None }
    }

    /// A step that no instruction of the IR stands for. It is free if the model does not list it.
    pub fn implied(model: &Model, name: &'static str, ty: Type, inputs: impl IntoIterator<Item = Input>) -> Step {
        Step::new(name, ty, model.price(name, ty, &[], &[]).legal().unwrap_or_default(), inputs)
    }

    pub fn pinned(self) -> Step {
        Step { effect: Effect::Pinned, ..self }
    }

    pub fn access(&self) -> Option<&Access> {
        match &self.effect {
            Effect::Access(access) => Some(access),
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.effect, Effect::Call { .. })
    }

    /// Whether it is needed only for its result. Instruction selection takes reading a control register for an effect.
    pub fn is_removable(&self) -> bool {
        self.control == Control::Ignores
            && match &self.effect {
                Effect::None | Effect::Call { is_pure: true, .. } => true,
                Effect::Access(access) => !access.is_write && !access.is_volatile,
                _ => false,
            }
    }
}

impl Code {
    /// Adds a step that stands in no run's list yet.
    pub fn add(&mut self, run: RunId, step: Step) -> StepId {
        self.steps.push(Step { run, ..step });
        self.steps.len() - 1
    }

    pub fn append(&mut self, run: RunId, step: Step) -> StepId {
        let id = self.add(run, step);
        self.runs[run].steps.push(id);
        id
    }

    /// The loops around a run, innermost first.
    pub fn loops_around<'a>(&self, cfg: &'a Cfg, run: RunId) -> impl Iterator<Item = LoopId> + use<'a> {
        std::iter::successors(self.runs[run].around, |&id| cfg[id].parent)
    }

    pub fn preheader(&self, id: LoopId) -> RunId {
        self.extents[id.0 as usize].0
    }

    /// Drops the steps that nothing needs, and returns how often each of the others is used.
    pub fn sweep(&mut self) -> Vec<u32> {
        let mut sources = vec![SmallVec::<[StepId; 2]>::new(); self.steps.len()];
        self.runs.iter().flat_map(|run| &run.outputs).for_each(|&(phi, source)| sources[phi].push(source));
        let mut uses = vec![0; self.steps.len()];
        let mut is_needed: Vec<_> = self.steps.iter().map(|step| !step.is_removable()).collect();
        let mut pending: Vec<_> = (0..self.steps.len()).filter(|&id| is_needed[id]).collect();
        while let Some(id) = pending.pop() {
            for input in self.steps[id].inputs.iter().map(|input| input.step).chain(sources[id].iter().copied()) {
                uses[input] += 1;
                if !std::mem::replace(&mut is_needed[input], true) {
                    pending.push(input);
                }
            }
        }
        for run in &mut self.runs {
            run.steps.retain(|&id| is_needed[id]);
            run.outputs.retain(|&(phi, _)| is_needed[phi]);
        }
        uses
    }

    /// Joins each pair that the model has one instruction for. The inner step moves down to the outer one.
    pub fn fuse(&mut self, model: &Model, uses: &[u32]) {
        let mut is_absorbed = vec![false; self.steps.len()];
        for run in &mut self.runs {
            // Within a run, steps are still numbered in order.
            let (mut last_write, mut last_mode) = (0, 0);
            for &id in &run.steps {
                let outer = &self.steps[id];
                let candidate = outer.inputs.first().filter(|input| input.part.is_none() && uses[input.step] == 1);
                let fusion = candidate.and_then(|input| {
                    let inner = &self.steps[input.step];
                    let can_move = inner.run == outer.run
                        && (inner.access().is_none() || (last_write < input.step && outer.access().is_none()))
                        && (inner.control == Control::Ignores || last_mode < input.step)
                        && !(inner.price.is_discouraged || outer.price.is_discouraged || inner.name.contains('+'));
                    Some((input.step, can_move.then(|| model.fusion(outer.name, outer.ty, inner.name, inner.ty))??))
                });
                if let Some((absorbed, price)) = fusion {
                    let inner = self.steps[absorbed].clone();
                    let outer = &mut self.steps[id];
                    outer.inputs = inner.inputs.iter().chain(&outer.inputs[1..]).copied().collect();
                    outer.name = ustr::ustr(&format!("{} + {}", inner.name, outer.name)).as_str();
                    (outer.price, outer.control) = (price, outer.control.max(inner.control));
                    if inner.access().is_some() {
                        outer.effect = inner.effect;
                    }
                    is_absorbed[absorbed] = true;
                }
                let step = &self.steps[id];
                if step.is_call() || step.control == Control::Writes {
                    last_mode = id;
                }
                if !step.is_removable() && step.control != Control::Writes {
                    last_write = id;
                }
            }
            run.steps.retain(|&id| !is_absorbed[id]);
        }
    }
}
