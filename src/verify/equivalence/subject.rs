//! One function in both modules, and the series of trials that it gets.

use super::lockstep::{Ending, FEWEST_ROUNDS, Lockstep};
use super::setup::{Setup, Trial};
use super::{Options, Outcome, Tested, show};
use crate::cost::Device;
use crate::ir::{Flags, Function, Inst, Module, Type};
use crate::ops::{FpMode, Op};
use crate::verify::interpret::{
    Callees, Cause, Data, Fault, Latitude, Leniency, Program, Semantics, is_vector_addition,
};

/// A function gets at most this many times the trials asked for, however small it is.
const MOST_TRIALS: u32 = 32;

/// A large function gets no more trials once it has had one of each family and this many times the steps asked for.
const MOST_STEPS: u64 = 32;

/// The steps that a trial may take, as multiples of those asked for: at first, and once smaller counts have not helped.
const STEP_LIMITS: [u64; 2] = [2, 64];

/// Stands for the steps asked for, where they are fewer.
const LEAST_STEPS: u64 = 1 << 17;

/// The flags that allow other bits, not only poison.
const LOOSENING: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF);

/// Each array has the original first.
pub struct Subject<'a> {
    pub modules: [&'a Module; 2],
    pub functions: [&'a Function; 2],
    pub programs: [Program; 2],
    pub landmarks: Vec<(Type, u64)>,
    pub is_device: bool,
    pub options: &'a Options,
}

/// What the trials so far have taught, and how far they have come.
struct Series<'a> {
    subject: &'a Subject<'a>,
    setup: Setup<'a>,
    leniency: Leniency,
    least_tameness: usize,
    has_positive_counts: bool,
    step_limit: usize,
    /// Whether some trial has needed the ranges of loose values, so that the next ones probably will.
    is_loose: bool,
    judged: u32,
    steps: u64,
    has_run: [Vec<bool>; 2],
    /// Why the first trial without a verdict had none.
    excuse: Option<String>,
}

impl<'a> Subject<'a> {
    pub fn new(
        modules: [&'a Module; 2],
        functions: [&'a Function; 2],
        device: Option<Device>,
        options: &'a Options,
    ) -> Subject<'a> {
        Subject::decode(modules, functions, device, options, Callees::Alike)
    }

    /// Two versions of one function, whose callees are the originals.
    pub fn of_rewrite(
        module: &'a Module,
        functions: [&'a Function; 2],
        device: Option<Device>,
        options: &'a Options,
    ) -> Subject<'a> {
        Subject::decode([module; 2], functions, device, options, Callees::Original)
    }

    fn decode(
        modules: [&'a Module; 2],
        functions: [&'a Function; 2],
        device: Option<Device>,
        options: &'a Options,
        callees: Callees,
    ) -> Subject<'a> {
        let is_device = device.is_some();
        let by_langref = Semantics {
            device: device.or_else(|| Device::of_module(modules[1])).unwrap_or_default(),
            ..Semantics::default()
        };
        let before = Program::new(modules[0], functions[0], by_langref, callees);
        let called = before.routines[1..].iter().filter_map(|routine| modules[0].function(routine.name));
        let mut insts = called.chain([functions[0]]).flat_map(Function::placed_insts).map(|(_, inst)| inst);
        let adds_vectors = |inst: &Inst| Op::of(inst).is_some_and(|op| is_vector_addition(op, inst.ty));
        let semantics = Semantics { is_device, excuses_vector_adds: insts.any(adds_vectors), ..by_langref };
        let after = Program::new(modules[1], functions[1], semantics, callees);
        let landmarks = [&before.landmarks[..], &after.landmarks].concat();
        Subject { modules, functions, programs: [before, after], landmarks, is_device, options }
    }

    /// Whether the function, one that it calls or the contents of a global that it uses differ between the modules.
    pub fn is_changed(&self) -> bool {
        let [before, after] = self.modules;
        let text = |module: &Module, name| {
            let original = |function: &Function| function.original.map(|span| module.source.slice(span).to_owned());
            module.function(name).map(|function| original(function).unwrap_or_else(|| function.print()))
        };
        let contents = |module: &Module, name| {
            module.global(name).map(|global| (global.ty, global.align, global.initializer.clone()))
        };
        self.programs.iter().any(|program| {
            program.routines.iter().any(|routine| text(before, routine.name) != text(after, routine.name))
                || program.symbols.iter().any(|&name| contents(before, name) != contents(after, name))
        })
    }

    /// The flags that let the second module give more results than the first may.
    pub fn added_flags(&self) -> Flags {
        let granted = match self.options.fp {
            FpMode::Exact => Flags::empty(),
            FpMode::Flush => Flags::NSZ,
            FpMode::Fast | FpMode::Block => LOOSENING,
        };
        let [before, after] = [0, 1].map(|side| self.programs[side].flags & LOOSENING);
        after - before - granted - if before.contains(Flags::REASSOC) { Flags::CONTRACT } else { Flags::empty() }
    }

    /// Whether `--fp block` lets the second module round factors to blocks, and it does.
    pub fn rounds_to_blocks(&self) -> bool {
        self.options.fp == FpMode::Block && self.programs[1].has_blocks
    }

    pub fn latitude(&self) -> Latitude {
        Latitude { mode: self.options.fp, flags: LOOSENING, has_library_errors: true }
    }

    pub fn test(&self) -> Tested {
        let name = self.functions[0].name;
        let mut series = Series {
            subject: self,
            setup: Setup::new(self),
            leniency: Leniency::FixedOffsets,
            least_tameness: 0,
            has_positive_counts: false,
            step_limit: 0,
            is_loose: !self.added_flags().is_empty(),
            judged: 0,
            steps: 0,
            has_run: [0, 1].map(|side| vec![false; self.programs[side].blocks.len()]),
            excuse: None,
        };
        let outcome = series.run().err().unwrap_or(Outcome::Same);
        let ran = self.programs[0].routines.iter().filter(|routine| series.has_run[0][routine.entry.block as usize]);
        let spans = series.unrun().filter_map(|block| self.programs[1].blocks[block].span);
        let unrun_lines = spans.take(show::MOST_ITEMS).map(|span| self.modules[1].source.line_of(span)).collect();
        Tested { name, outcome, trials: series.judged, unrun_lines, ran: ran.map(|routine| routine.name).collect() }
    }
}

impl Series<'_> {
    fn run(&mut self) -> Result<(), Outcome> {
        let effort = self.subject.options.effort;
        let mut number = 0;
        while self.wants_more(number) {
            self.trial(number)?;
            number += 1;
            if number == effort.trials && self.judged == 0 && self.leniency < Leniency::AnyOffset {
                (number, self.leniency) = (0, Leniency::AnyOffset);
            }
        }
        match self.judged {
            0 => Err(self.cannot_tell(self.excuse.as_deref().unwrap_or("no trial was asked for"))),
            _ => Ok(()),
        }
    }

    fn wants_more(&self, tried: u32) -> bool {
        let effort = self.subject.options.effort;
        if tried >= super::Effort::QUICK.trials
            && self.steps >= effort.steps.max(LEAST_STEPS).saturating_mul(MOST_STEPS)
        {
            return false;
        }
        let is_thorough = effort.steps > 0;
        let may_double = tried / 2 < effort.trials
            && (self.judged < effort.trials / 2 || (is_thorough && self.unrun().next().is_some()));
        tried < effort.trials
            || may_double
            || (self.judged > 0 && self.steps < effort.steps && tried / MOST_TRIALS < effort.trials)
    }

    fn unrun(&self) -> impl Iterator<Item = usize> {
        let blocks = &self.subject.programs[1].blocks;
        (0..blocks.len()).filter(|&block| blocks[block].has_effects && !self.has_run[1][block])
    }

    /// Runs one trial, again and again with better inputs while the original cannot finish it.
    fn trial(&mut self, number: u32) -> Result<(), Outcome> {
        let subject = self.subject;
        let mut trial = Trial::new(number, subject);
        (trial.tameness, trial.has_positive_counts) = (self.least_tameness, self.has_positive_counts);
        loop {
            let mut lockstep = self.start(&trial)?;
            // What goes wrong only in a late round does not depend on the data.
            if number >= super::Effort::QUICK.trials {
                lockstep.rounds = FEWEST_ROUNDS;
            }
            let ending = lockstep.run();
            self.steps += lockstep.work() + lockstep.machines[1].steps / 2 + subject.programs[0].initial_bytes() / 4;
            let excuse = match ending {
                Ending::Agreed => {
                    self.judged += 1;
                    for (ever, machine) in self.has_run.iter_mut().zip(&lockstep.machines) {
                        ever.iter_mut().zip(&machine.has_run).for_each(|(ever, now)| *ever |= now);
                    }
                    return Ok(());
                }
                Ending::Differed(_) if !self.is_loose => {
                    self.is_loose = true;
                    continue;
                }
                Ending::Differed(_) if lockstep.machines[0].took_liberties => {
                    "its control flow depends on inexact or undefined values".to_owned()
                }
                Ending::Unbounded => "nothing bounds its results".to_owned(),
                Ending::Differed(mismatch) => {
                    if let Some(name) = lockstep.machines.iter().find_map(|machine| machine.opaque) {
                        return Err(
                            self.cannot_tell(&format!("the results differ, but the meaning of @{name} is not known"))
                        );
                    }
                    let mut again = self.start(&trial)?;
                    again.machines.iter_mut().for_each(|machine| machine.footprint.watched = mismatch.address());
                    again.run();
                    return Err(Outcome::Different(show::difference(subject, &trial, &again, &mismatch)));
                }
                Ending::Stuck(fault) => {
                    return Err(self.cannot_tell(&show::fault(subject, 1, &fault, &lockstep.world)));
                }
                Ending::Invalid(fault) => {
                    let excuse = show::fault(subject, 0, &fault, &lockstep.world);
                    if self.mend(&mut trial, &fault, &lockstep) {
                        continue;
                    }
                    if matches!(fault.cause, Cause::Unsupported(_))
                        || (matches!(fault.cause, Cause::OutOfSteps) && self.judged == 0)
                    {
                        return Err(self.cannot_tell(&excuse));
                    }
                    excuse
                }
            };
            self.excuse.get_or_insert(excuse);
            return Ok(());
        }
    }

    /// Changes the inputs so that the original may get past a fault. Returns whether there was anything left to try.
    fn mend(&mut self, trial: &mut Trial, fault: &Fault, lockstep: &Lockstep) -> bool {
        match fault.cause {
            Cause::Misaligned { pointer, align } if self.setup.require(&lockstep.world, pointer, align) => return true,
            Cause::OutOfSteps if lockstep.world.data.has_drawn_count && !trial.has_positive_counts => {
                (self.has_positive_counts, trial.has_positive_counts) = (true, true);
                return true;
            }
            Cause::OutOfSteps if lockstep.world.data.has_drawn_count && trial.tameness < Data::TAMEST - 1 => {
                self.least_tameness = trial.tameness + 1;
            }
            // More steps will not end a loop that has no exit and meets no lock.
            Cause::OutOfSteps
                if lockstep.events == 0
                    && crate::ir::Cfg::new(self.subject.functions[0])
                        .loops
                        .iter()
                        .any(|each| each.exits.is_empty()) =>
            {
                return false;
            }
            Cause::OutOfSteps if self.step_limit + 1 < STEP_LIMITS.len() => {
                self.step_limit += 1;
                return true;
            }
            Cause::OutOfSteps => return false,
            _ => {}
        }
        trial.tameness += 1;
        trial.has_positive_counts |= trial.tameness > 1;
        trial.tameness <= Data::TAMEST
    }

    fn start<'b>(&self, trial: &Trial) -> Result<Lockstep<'b>, Outcome>
    where
        Self: 'b,
    {
        let mut lockstep = self.setup.start(trial, self.is_loose).map_err(|reason| self.cannot_tell(&reason))?;
        let steps = self.subject.options.effort.steps.max(LEAST_STEPS);
        lockstep.machines[0].step_limit = steps.saturating_mul(STEP_LIMITS[self.step_limit]);
        lockstep.machines[0].leniency = self.leniency;
        Ok(lockstep)
    }

    fn cannot_tell(&self, reason: &str) -> Outcome {
        Outcome::CannotTell(format!("@{}: {reason}", self.subject.functions[0].name))
    }
}
