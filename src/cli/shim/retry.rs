//! Optimizes a module until the real back end accepts it.
//!
//! Each result is compiled on trial. Where that fails, or the object overflows a core, the functions to blame go one
//! step down: to less room, then to scalar code, and then to their original text.

use super::overflow::{Limits, Memory, Overflow};
use crate::cli::optimize::compare_with_input;
use crate::cli::toolchain::object::{self, Object, symbol};
use crate::cli::toolchain::{Finished, failed_function};
use crate::cli::verify::describe;
use aie_eqsat::cost::{self, Model};
use aie_eqsat::diagnostic::{Diagnostic, Source};
use aie_eqsat::ir::{self, Function, Module, Name};
use aie_eqsat::pipeline::{self, Error, Options, Output, Restraint};
use aie_eqsat::report::{FunctionReport, Report};
use aie_eqsat::verify::Outcome;
use anyhow::{anyhow, bail, ensure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::{fs, slice};

const MAX_ROUNDS: usize = 12;
/// A back end names only the first function that it fails on. After this many rounds, all that changed are blamed.
const ROUNDS_OF_SINGLE_BLAME: usize = 6;

pub struct Request {
    pub options: Options,
    pub verify: bool,
    /// The target that the tool's command line names.
    pub architecture: Option<String>,
    /// Whether the driver's own test of the stack adds up the frames of all functions, as IREE's does.
    pub frames_add_up: bool,
}

/// Gives the command that compiles the module at the first path to an object at the second, with a section for each
/// function and with `.stack_sizes`. The driver's own object may not have that section, which its linker could refuse.
pub type BackEnd<'a> = &'a dyn Fn(&Path, &Path) -> Command;

pub struct Accepted {
    /// Its warnings say what was given up on the way.
    pub output: Output,
    /// What the back end made of it, unless that could not be read.
    pub object: Option<Object>,
}

enum Trial {
    Compiled(anyhow::Result<Object>),
    Failed(Finished),
}

struct Retrier<'a> {
    module: Module,
    model: Model,
    request: Request,
    back_end: BackEnd<'a>,
    /// What went wrong so far, and what was done about it.
    setbacks: Vec<String>,
    /// The object of the input, once it has been needed. `None` within if the input does not compile.
    original: Option<Option<Object>>,
}

/// An error says why the original has to be used.
pub fn optimize(name: &str, bytes: &[u8], request: Request, back_end: BackEnd) -> anyhow::Result<Accepted> {
    let work = || Retrier::new(&ir::read_source(name, bytes)?, request, back_end)?.run();
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!("internal fault, please report it with this input"))?
}

impl<'a> Retrier<'a> {
    fn new(source: &Source, mut request: Request, back_end: BackEnd<'a>) -> anyhow::Result<Retrier<'a>> {
        let options = &mut request.options;
        // The back end believes its command line rather than the module, so the model must fit both.
        if let Some(architecture) = request.architecture.as_deref() {
            let model = Model::select(options.cost.as_deref(), Some(architecture), &options.overrides);
            options.cost.get_or_insert(model.map_err(Error::Model)?.name);
        }
        let (module, model) = pipeline::load(source, options.cost.as_deref(), &options.overrides)?;
        // The options are for a whole build, and most of its modules lack any one argument.
        options.assumptions.retain(|each| cost::assume_sizes(&model, &module, slice::from_ref(each)).is_ok());
        for function in definitions(&module).filter(|function| module.has_attribute(&function.suffix, "optnone")) {
            options.restraints.insert(function.name, Restraint::Kept { because: "it was compiled at -O0" });
        }
        Ok(Retrier { module, model, request, back_end, setbacks: Vec::new(), original: None })
    }

    fn run(mut self) -> anyhow::Result<Accepted> {
        for round in 0..MAX_ROUNDS {
            if definitions(&self.module).next().is_some()
                && definitions(&self.module).all(|each| self.is_kept(each.name))
            {
                ensure!(!self.setbacks.is_empty(), "it was compiled at -O0");
                break;
            }
            let mut output = match pipeline::optimize(&self.module.source, &self.request.options) {
                Ok(output) => output,
                Err(Error::Illegal(faults)) => {
                    self.keep_functions_at(&faults, "it has no legal form that fits")?;
                    continue;
                }
                Err(Error::Internal(fault)) => {
                    self.keep_functions_at(&[fault], "of an internal fault; please report it with this input")?;
                    continue;
                }
                Err(other) => return Err(other.into()),
            };
            let object = match self.compile(&output.text)? {
                Trial::Failed(finished) => {
                    self.after_failure(&output.report, &finished, round >= ROUNDS_OF_SINGLE_BLAME)?;
                    continue;
                }
                Trial::Compiled(Ok(object)) => {
                    let overflows = self.overflows(&output.report, &object)?;
                    if !overflows.is_empty() {
                        self.after_overflows(&output.report, &overflows)?;
                        continue;
                    }
                    self.warn_of_unknown_frames(&output.report, &object);
                    Some(object)
                }
                Trial::Compiled(Err(error)) => {
                    self.setbacks.push(format!("its real code and frames were not checked: {error:#}"));
                    None
                }
            };
            self.verify(&output)?;
            output.report.warnings.append(&mut self.setbacks);
            return Ok(Accepted { output, object });
        }
        bail!("{}", self.setbacks.join("\n  "))
    }

    fn compile(&self, text: &str) -> anyhow::Result<Trial> {
        let scratch = tempfile::tempdir()?;
        let (module, object) = (scratch.path().join("trial.ll"), scratch.path().join("trial.o"));
        fs::write(&module, text)?;
        let finished = crate::cli::toolchain::run(&mut (self.back_end)(&module, &object))?;
        if finished.failure.is_some() {
            return Ok(Trial::Failed(finished));
        }
        Ok(Trial::Compiled(Object::read(&object).and_then(|object| self.with_routines(object, text))))
    }

    /// The linker adds the library routines that an object calls, so those count at the model's figures.
    fn with_routines(&self, mut object: Object, text: &str) -> anyhow::Result<Object> {
        let module = ir::parse_with_layout(&Source::new("the output", text), &self.model.layout)?;
        for function in definitions(&module) {
            let routines = cost::estimate(&self.model, &module, function).routines;
            let Some(caller) = object.functions.get_mut(symbol(&function.name)) else { continue };
            caller.callees.extend(routines.keys().map(Name::to_string));
            for (name, routine) in routines {
                let (bytes, frame) = (routine.bytes.into(), Some(routine.frame.into()));
                object.functions.entry(name.to_string()).or_insert(object::Function {
                    bytes,
                    frame,
                    callees: [].into(),
                });
            }
        }
        Ok(object)
    }

    fn verify(&self, output: &Output) -> anyhow::Result<()> {
        if self.request.verify {
            let comparison = compare_with_input(&self.module.source, &self.request.options, &output.text)?;
            ensure!(
                matches!(comparison.outcome, Outcome::Same),
                "--verify says:\n{}",
                describe(&comparison).trim_end()
            );
        }
        Ok(())
    }

    /// What the input takes is always allowed, but it is compiled only if that matters.
    fn overflows(&mut self, report: &Report, object: &Object) -> anyhow::Result<Vec<Overflow>> {
        let limits = Limits::new(&self.model.memory, report, self.request.frames_add_up);
        if limits.overflows(object).is_empty() {
            return Ok(Vec::new());
        }
        if self.original.is_none() {
            self.original = Some(match self.compile(&self.module.source.text)? {
                Trial::Compiled(object) => object.ok(),
                Trial::Failed(_) => None,
            });
        }
        Ok(limits.overflows_beyond(object, self.original.as_ref().and_then(Option::as_ref)))
    }

    fn warn_of_unknown_frames(&mut self, report: &Report, object: &Object) {
        let has_frame = |name: &str| object.functions.get(name).is_some_and(|function| function.frame.is_some());
        let unknown: Vec<Name> =
            changed(report).map(|each| each.name).filter(|name| !has_frame(symbol(name))).collect();
        if !unknown.is_empty() {
            self.setbacks.push(format!("the object gives no frame for {}, so the estimate stands", listed(&unknown)));
        }
    }

    fn is_kept(&self, function: Name) -> bool {
        matches!(self.request.options.restraints.get(&function), Some(Restraint::Kept { .. }))
    }

    fn keep_functions_at(&mut self, faults: &[Diagnostic], because: &'static str) -> anyhow::Result<()> {
        let source = &self.module.source;
        let mut has_kept = false;
        for fault in faults {
            let starts_before =
                |function: &&Function| function.original.is_some_and(|span| source.line_of(span) <= fault.line);
            let function = definitions(&self.module).filter(starts_before).last().map(|function| function.name);
            if let Some(name) = function.filter(|&name| !self.is_kept(name)) {
                self.request.options.restraints.insert(name, Restraint::Kept { because });
                self.setbacks.push(format!("@{name} stays as it came: line {}: {}", fault.line, fault.message));
                has_kept = true;
            }
        }
        ensure!(has_kept, "{}", Error::Illegal(faults.to_vec()));
        Ok(())
    }

    fn after_failure(&mut self, report: &Report, finished: &Finished, blames_all: bool) -> anyhow::Result<()> {
        let errors = finished.errors();
        let is_known = |name: &str| report.functions.iter().any(|function| is_or_shares(function, name));
        let named = failed_function(&errors).filter(|name| !blames_all && is_known(name));
        let is_blamed = |function: &&FunctionReport| named.is_none_or(|name| is_or_shares(function, name));
        let blamed: Vec<_> =
            changed(report).filter(is_blamed).map(|function| (function.name, Restraint::Scalar)).collect();
        self.step_down(
            &blamed,
            &format!("the back end failed ({})", finished.cause()),
            "the back end fails on its other forms",
        )
    }

    fn after_overflows(&mut self, report: &Report, overflows: &[Overflow]) -> anyhow::Result<()> {
        let mut stepped: Vec<Name> = Vec::new();
        for overflow in overflows {
            let shrunk = |estimate: u64| estimate.saturating_mul(overflow.allowed) / overflow.needed.max(1);
            let room = |function: &FunctionReport| match overflow.memory {
                Memory::Program => Restraint::Room { bytes: shrunk(function.after.bytes), stack: u64::MAX },
                Memory::Stack => Restraint::Room { bytes: u64::MAX, stack: shrunk(function.after.stack) },
            };
            let culprits = overflow.culprits(|name| changed(report).any(|function| is_or_shares(function, name)));
            let is_blamed = |function: &&FunctionReport| culprits.iter().any(|name| is_or_shares(function, name));
            let mut blamed: Vec<_> = changed(report).filter(is_blamed).map(|each| (each.name, room(each))).collect();
            // A function that several cores call takes one step a round.
            if !blamed.is_empty() && blamed.iter().all(|(name, _)| stepped.contains(name)) {
                continue;
            }
            blamed.retain(|(name, _)| !stepped.contains(name));
            stepped.extend(blamed.iter().map(|&(name, _)| name));
            self.step_down(&blamed, &overflow.to_string(), "its other forms overflow the core")?;
        }
        Ok(())
    }

    /// Each function comes with its first step, should it have taken none yet.
    fn step_down(&mut self, blamed: &[(Name, Restraint)], cause: &str, because: &'static str) -> anyhow::Result<()> {
        if blamed.is_empty() {
            self.setbacks.push(format!("{cause}, and no function that is still optimized is to blame"));
            bail!("{}", self.setbacks.join("\n  "));
        }
        let mut steps = Vec::new();
        for &(name, first) in blamed {
            let next = match self.request.options.restraints.get(&name) {
                None => first,
                Some(Restraint::Room { .. }) => Restraint::Scalar,
                Some(_) => Restraint::Kept { because },
            };
            self.request.options.restraints.insert(name, next);
            steps.push(match next {
                Restraint::Room { .. } => format!("@{name} gets less room"),
                Restraint::Scalar => format!("@{name} avoids vectors"),
                Restraint::Kept { .. } => format!("@{name} stays as it came"),
            });
        }
        self.setbacks.push(format!("{cause}, so {}", steps.join(", ")));
        Ok(())
    }
}

fn definitions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().filter(|function| !function.is_declaration())
}

fn changed(report: &Report) -> impl Iterator<Item = &FunctionReport> {
    report.functions.iter().filter(|function| function.is_changed)
}

/// A shared routine is the responsibility of those who call it.
fn is_or_shares(function: &FunctionReport, name: &str) -> bool {
    symbol(&function.name) == name || function.shared.iter().any(|routine| symbol(routine) == name)
}

fn listed(names: &[Name]) -> String {
    names.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().join(", ")
}
