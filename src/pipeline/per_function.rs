//! The options that hold for one function alone.

use super::routines::Routines;
use super::{Error, Job, Options};
use crate::ir::{Module, Name};
use crate::legalize;
use crate::ops::FpMode;
use crate::rules::RuleSet;
use std::str::FromStr;

/// What a function is held to, once the real back end has found fault with its faster form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restraint {
    /// It is to come as near as it can to this much code, and this much stack with all that it calls.
    Room { bytes: u64, stack: u64 },
    /// It keeps out of the vector registers wherever it can.
    Scalar,
    /// It stays as it came, even if that is illegal or inexact.
    Kept { because: &'static str },
}

/// `FUNCTION=MODE`: a floating-point mode for one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionMode {
    pub function: String,
    pub fp: FpMode,
}

impl FromStr for FunctionMode {
    type Err = String;

    fn from_str(text: &str) -> Result<FunctionMode, String> {
        let (function, mode) = text.rsplit_once('=').ok_or("expected FUNCTION=MODE, such as softmax=fast")?;
        let fp = clap::ValueEnum::from_str(mode.trim(), false)
            .map_err(|_| format!("`{mode}` is not exact, flush, fast or block"))?;
        Ok(FunctionMode { function: function.trim().trim_start_matches('@').to_owned(), fp })
    }
}

impl FunctionMode {
    /// A C++ function outside any namespace also goes by its plain name.
    pub fn names(&self, symbol: Name) -> bool {
        let symbol = symbol.trim_matches('"');
        let mangled = symbol.strip_prefix("_ZL").or_else(|| symbol.strip_prefix("_Z"));
        symbol == self.function
            || mangled.is_some_and(|rest| rest.starts_with(&format!("{}{}", self.function.len(), self.function)))
    }

    /// Whether it is for a function that has this name in its source.
    pub fn is_for_source(&self, name: &str) -> bool {
        FunctionMode { function: name.to_owned(), fp: self.fp }.names(self.function.as_str().into())
    }
}

impl Options {
    /// The mode that `function` has been given, if any. The last one counts.
    pub fn own_mode(&self, function: Name) -> Option<FpMode> {
        self.function_modes.iter().rev().find(|mode| mode.names(function)).map(|mode| mode.fp)
    }

    /// A function has one mode, also for what a front end has inlined into it. So it takes the strictest of theirs. The
    /// warnings say where a mode is not the one asked for.
    pub(super) fn with_inlined_modes(&self, module: &Module) -> (Options, Vec<String>) {
        let (mut options, mut warnings) = (self.clone(), Vec::new());
        for function in module.functions.iter().filter(|_| !self.function_modes.is_empty()) {
            let (caller, own) = (function.name, self.own_mode(function.name).unwrap_or(self.fp));
            let asked =
                |name: String| Some((self.function_modes.iter().rfind(|mode| mode.is_for_source(&name))?.fp, name));
            let inlined: Vec<(FpMode, String)> = module.inlined_into(function).into_iter().filter_map(asked).collect();
            let strictest = inlined.iter().map(|&(fp, _)| fp).fold(own, Ord::min);
            for (fp, name) in inlined.iter().filter(|&&(fp, _)| fp != own) {
                let loser = if *fp > strictest { name.clone() } else { format!("all of @{caller}") };
                let mode = format!("{strictest:?}").to_lowercase();
                warnings
                    .push(format!("{name} was inlined into @{caller}, so {loser} is {mode} there; mark it noinline"));
            }
            if strictest < own {
                options
                    .function_modes
                    .push(FunctionMode { function: caller.trim_matches('"').to_owned(), fp: strictest });
            }
        }
        (options, warnings)
    }
}

impl Job<'_> {
    pub(super) fn restraint(&self, function: Name) -> Option<Restraint> {
        self.options.restraints.get(&function).copied()
    }

    pub(super) fn has_own_options(&self, function: Name) -> bool {
        self.restraint(function).is_some() || self.options.own_mode(function).is_some()
    }

    /// Whether a callee's body, once copied into the function at hand, would get no looser mode than it may have.
    pub(super) fn may_inline(&self, callee: Name) -> bool {
        self.options.own_mode(callee).or(self.routines.module_mode).is_none_or(|fp| fp >= self.options.fp)
    }

    /// Does some work with the rules and routines of the function's mode.
    pub(super) fn in_mode_of<T>(self, function: Name, work: impl FnOnce(Job) -> Result<T, Error>) -> Result<T, Error> {
        let Some(fp) = self.options.own_mode(function).filter(|&fp| fp != self.options.fp) else { return work(self) };
        let options = Options { fp, ..self.options.clone() };
        let rules = RuleSet::new(self.model, fp, &legalize::native_rules(), &options.rules, &options.disabled)?;
        let routines = Routines::apart_from(self.options.fp);
        work(Job { rules: &rules, options: &options, routines: &routines, ..self })
    }
}
