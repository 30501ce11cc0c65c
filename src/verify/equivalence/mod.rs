//! Tests whether one module computes what another does.
//!
//! Each function that can be called from outside runs in both modules on the same made-up inputs. At every event and
//! at the return, the two must agree on the operands, on memory and on the control registers. A trial in which the
//! first module is undefined proves nothing, and is repeated with tamer inputs. `docs/verifying.md` has the details.

mod checker;
mod conditions;
mod counters;
mod lockstep;
mod setup;
mod show;
mod subject;
#[cfg(test)]
mod tests;

pub use checker::{Checked, check_rewrite};

use crate::cost::{Device, Model};
use crate::ir::{Element, Function, Module, Name, Param, Type};
use crate::ops::FpMode;
use rayon::prelude::*;
use std::fmt;
use subject::Subject;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Same,
    /// With the inputs and both results.
    Different(String),
    /// With the reason. This is not a pass.
    CannotTell(String),
}

/// How hard to try, for each function.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub trials: u32,
    /// A small function gets more trials, until it has taken about this many steps.
    pub steps: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub fp: FpMode,
    /// Whether the second module runs as Peano would compile it. By default, the triple decides.
    pub device: Option<bool>,
    pub effort: Effort,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub outcome: Outcome,
    pub functions: Vec<Tested>,
}

/// What was done with one function.
#[derive(Clone, Debug)]
pub struct Tested {
    pub name: Name,
    pub outcome: Outcome,
    /// The trials that gave a verdict.
    pub trials: u32,
    /// The lines in the second module of the blocks with effects that never ran.
    pub unrun_lines: Vec<usize>,
    /// The functions of the first module that ran.
    ran: Vec<Name>,
}

impl Effort {
    /// One trial for each family of data.
    pub const QUICK: Effort = Effort { trials: 7, steps: 0 };
    pub const FULL: Effort = Effort { trials: 35, steps: 1 << 20 };

    pub fn times(self, factor: u32) -> Effort {
        Effort { trials: self.trials.saturating_mul(factor), steps: self.steps.saturating_mul(factor.into()) }
    }
}

impl Default for Effort {
    fn default() -> Effort {
        Effort::FULL
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Outcome::Same => f.write_str("same"),
            Outcome::Different(how) => write!(f, "different: {how}"),
            Outcome::CannotTell(why) => write!(f, "cannot tell: {why}"),
        }
    }
}

/// Whether `after` gives only results that `before` may give under `fp`. This is a test, not a proof.
pub fn equivalent(before: &Module, after: &Module, fp: FpMode) -> Outcome {
    compare(before, after, &Options { fp, ..Options::default() }).outcome
}

/// Like [`equivalent`], with options and with an account of each function.
pub fn compare(before: &Module, after: &Module, options: &Options) -> Comparison {
    let device = Device::of_module(after);
    let is_device = options.device.unwrap_or(device.is_some());
    compare_on_device(before, after, is_device.then(|| device.unwrap_or_default()), options)
}

/// Like [`compare`], with `after` on the target that a model describes. That takes the place of [`Options::device`].
pub fn compare_on(model: &Model, before: &Module, after: &Module, options: &Options) -> Comparison {
    compare_on_device(before, after, model.device(), options)
}

fn compare_on_device(before: &Module, after: &Module, device: Option<Device>, options: &Options) -> Comparison {
    let test = |function: &&Function| test([before, after], function, device, options);
    let definitions = before.functions.iter().filter(|function| !function.is_declaration());
    let (local, mut entries): (Vec<_>, Vec<_>) = definitions.partition(|function| is_local(&function.prefix));
    let mut functions: Vec<_> = entries.par_iter().map(test).collect();
    // A local function is tested through its callers where possible, since the optimizer may rely on what they pass.
    entries = local;
    entries.retain(|function| {
        after.function(function.name).is_some() && !functions.iter().any(|tested| tested.ran.contains(&function.name))
    });
    functions.par_extend(entries.par_iter().map(test));
    let find =
        |is_it: fn(&Outcome) -> bool| functions.iter().map(|tested| &tested.outcome).find(|outcome| is_it(outcome));
    let worst = find(|outcome| matches!(outcome, Outcome::Different(_))).or(find(|outcome| *outcome != Outcome::Same));
    Comparison { outcome: worst.cloned().unwrap_or(Outcome::Same), functions }
}

fn test(modules: [&Module; 2], before: &Function, device: Option<Device>, options: &Options) -> Tested {
    let name = before.name;
    let untested = |outcome| Tested { name, outcome, trials: 0, unrun_lines: Vec::new(), ran: Vec::new() };
    let Some(after) = modules[1].function(name).filter(|after| !after.is_declaration()) else {
        return untested(Outcome::Different(format!("@{name} is not defined in {}", modules[1].source.name)));
    };
    if !has_same_type(before, after) {
        let verdict = if is_local(&before.prefix) { Outcome::CannotTell } else { Outcome::Different };
        return untested(verdict(format!("the type of @{name} has changed")));
    }
    let gains_noalias = |(old, new): (&Param, &Param)| new.has_attribute("noalias") && !old.has_attribute("noalias");
    if !is_local(&before.prefix) && before.params.iter().zip(&after.params).any(gains_noalias) {
        return untested(Outcome::Different(format!("@{name} has gained a `noalias` that its callers never promised")));
    }
    let subject = Subject::new(modules, [before, after], device, options);
    let is_changed = subject.is_changed();
    if !is_changed && device.is_none() {
        return untested(Outcome::Same);
    }
    match subject.test() {
        Tested { outcome: Outcome::CannotTell(_), .. } if !is_changed => untested(Outcome::Same),
        tested => tested,
    }
}

fn has_same_type(before: &Function, after: &Function) -> bool {
    let types = |function: &Function| {
        function.params.iter().map(|param| param.ty).chain([function.result]).map(without_pointee).collect::<Vec<_>>()
    };
    types(before) == types(after)
}

/// A typed pointer and an opaque one are passed alike.
fn without_pointee(ty: Type) -> Type {
    match ty.element {
        Element::Ptr { space, .. } => Type { element: Element::Ptr { space, pointee: None }, ..ty },
        _ => ty,
    }
}

/// Whether the linkage in a prefix text hides the symbol from other modules.
fn is_local(prefix: &str) -> bool {
    prefix.split_whitespace().any(|word| word == "internal" || word == "private")
}
