//! Chooses the run-time sizes at which a module is estimated.
//!
//! A size is an argument or a loaded value that some loop's bounds derive from. The user's word comes first, then a
//! constant that the module passes for it, and otherwise the model's `assumed_trips`. That last choice may make no
//! sense: with `n - taps + 1` outputs, `n = taps = 1024` leaves one trip. Smaller values are then tried.

use super::frequency::Frequencies;
use crate::analysis::{Cfg, Counted, Sizes, Unknown};
use crate::cost::Model;
use crate::ir::{Constant, Function, Module, Name, Opcode, Type, Value, sign_extend};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

/// The most points that a nest of unknown extents is taken to have. Deeper nests get smaller sizes.
const MAX_POINTS: u64 = 1 << 30;
/// Bounds the instructions that are searched for what one bound derives from.
const MAX_SLICE: usize = 64;
/// Bounds the sizes of one function for which other values are tried.
const MAX_ADJUSTED: usize = 8;

/// The sizes of each defined function.
pub type ModuleSizes = FxHashMap<Name, Sizes>;

/// `ARGUMENT=VALUE`: the value of every integer argument or loaded value with that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Without its `%`.
    pub name: String,
    pub value: i64,
}

#[derive(Debug, thiserror::Error)]
#[error("--assume {}={}: {cause}", assumption.name, assumption.value)]
pub struct BadAssumption {
    assumption: Assumption,
    cause: String,
}

impl std::str::FromStr for Assumption {
    type Err = String;

    fn from_str(text: &str) -> Result<Assumption, String> {
        let (name, value) = text.rsplit_once('=').ok_or("expected ARGUMENT=VALUE, such as n=256")?;
        let value = value.trim().parse().map_err(|_| format!("`{value}` is not a whole number"))?;
        Ok(Assumption { name: name.trim().trim_start_matches('%').to_owned(), value })
    }
}

/// An unknown of a function, as a user would name it.
pub struct Named {
    pub unknown: Unknown,
    pub ty: Type,
    /// Without its `%`. An argument that has no name goes by its number, and such a loaded value by none.
    pub name: Option<String>,
}

/// The arguments of a function, and then the integers that it reads.
pub fn unknowns(function: &Function) -> Vec<Named> {
    let mut numbers = 0..;
    let mut found = Vec::new();
    for (index, param) in (0..).zip(&function.params) {
        let name = param.name.map(|name| name.to_string()).or_else(|| numbers.next().map(|n: u32| n.to_string()));
        found.push(Named { unknown: Unknown::Param(index), ty: param.ty, name });
    }
    for (_, inst) in function.placed_insts() {
        if let Some(unknown) = Unknown::read_by(inst) {
            found.push(Named { unknown, ty: inst.ty, name: inst.name.map(|name| name.to_string()) });
        }
    }
    found
}

pub fn assume_sizes(model: &Model, module: &Module, assumptions: &[Assumption]) -> Result<ModuleSizes, BadAssumption> {
    let defined = || module.functions.iter().filter(|function| !function.is_declaration());
    let mut given = Values::default();
    for assumption in assumptions {
        let refuse = |cause: String| BadAssumption { assumption: assumption.clone(), cause };
        let mut is_used = false;
        for function in defined() {
            for named in unknowns(function).iter().filter(|named| is_integer(named.ty)) {
                if named.name.as_ref() != Some(&assumption.name) {
                    continue;
                }
                let value = as_value_of(named.ty, assumption.value)
                    .ok_or_else(|| refuse(format!("it does not fit the {} of @{}", named.ty, function.name)))?;
                given.entry(function.name).or_default().insert(named.unknown, value);
                is_used = true;
            }
        }
        if !is_used {
            return Err(refuse(format!("no integer argument has that name{}", list_arguments(module))));
        }
    }
    let passed = passed_values(model, module, &given);
    let sizes_of = |function: &Function| {
        let given = given.remove(&function.name).unwrap_or_default();
        (function.name, choose(model, module, function, given, passed.get(&function.name)))
    };
    Ok(defined().map(sizes_of).collect())
}

/// The sizes of a function about which nothing else is known.
pub(super) fn default_sizes(model: &Model, module: &Module, function: &Function) -> Sizes {
    choose(model, module, function, BTreeMap::new(), None)
}

fn is_integer(ty: Type) -> bool {
    ty.is_int() && ty.is_numeric() && !ty.is_vector()
}

/// The value as a signed number of that type, if the type holds it when read either way.
fn as_value_of(ty: Type, value: i64) -> Option<i64> {
    let signed = sign_extend(value as u64, ty.bits());
    let fits_unsigned = value >= 0 && value.checked_shr(ty.bits()).is_none_or(|rest| rest == 0);
    (signed == value || fits_unsigned).then_some(signed)
}

fn list_arguments(module: &Module) -> String {
    const MAX_LISTED: usize = 12;
    let defined = module.functions.iter().filter(|function| !function.is_declaration());
    let arguments = defined.flat_map(|function| unknowns(function).into_iter().take(function.params.len()));
    let names: BTreeSet<String> =
        arguments.filter(|named| is_integer(named.ty)).filter_map(|named| named.name).collect();
    if names.is_empty() {
        return String::new();
    }
    format!("; the module has {}", names.into_iter().take(MAX_LISTED).collect::<Vec<_>>().join(", "))
}

/// Values by function and unknown.
type Values = FxHashMap<Name, BTreeMap<Unknown, i64>>;

/// What the module's own calls say of each function's arguments.
///
/// A value that the user gave a caller is handed down. Otherwise it is the largest constant that is passed, unless that
/// is small and some other call may pass anything.
fn passed_values(model: &Model, module: &Module, given: &Values) -> Values {
    /// How many levels of calls a given value is handed down.
    const MAX_DEPTH: usize = 4;
    let mut constants = Values::default();
    let mut is_open: FxHashSet<(Name, Unknown)> = FxHashSet::default();
    let mut forwarded: Vec<((Name, Unknown), (Name, Unknown))> = Vec::new();
    for caller in &module.functions {
        for (_, call) in caller.placed_insts() {
            let callee = call.callee().and_then(|name| module.function(name));
            let Some(callee) = callee.filter(|callee| !callee.is_declaration()) else { continue };
            // A caller without arguments is a whole core. Any other is part of a library, whose users we cannot see.
            let has_unseen_callers = callee.is_exported() && !caller.params.is_empty();
            for (index, argument) in (0..).zip(call.arguments()) {
                let parameter = Unknown::Param(index);
                let constant = argument.as_constant().and_then(Constant::as_signed);
                if let Some(value) = constant {
                    let largest = constants.entry(callee.name).or_default().entry(parameter).or_insert(value);
                    *largest = value.max(*largest);
                }
                if constant.is_none() || has_unseen_callers {
                    is_open.insert((callee.name, parameter));
                }
                forwarded
                    .extend(Unknown::of(caller, argument).map(|from| ((caller.name, from), (callee.name, parameter))));
            }
        }
    }
    for (&callee, values) in &mut constants {
        values
            .retain(|&parameter, value| *value > model.assumed_trips.into() || !is_open.contains(&(callee, parameter)));
    }
    let mut handed_down = given.clone();
    for _ in 0..MAX_DEPTH {
        for &((caller, from), (callee, parameter)) in &forwarded {
            if let Some(&value) = handed_down.get(&caller).and_then(|values| values.get(&from)) {
                handed_down.entry(callee).or_default().entry(parameter).or_insert(value);
            }
        }
    }
    for (function, values) in handed_down {
        constants.entry(function).or_default().extend(values);
    }
    constants
}

fn choose(
    model: &Model,
    module: &Module,
    function: &Function,
    given: BTreeMap<Unknown, i64>,
    passed: Option<&BTreeMap<Unknown, i64>>,
) -> Sizes {
    let cfg = Cfg::new(function);
    let counted: Vec<Option<Counted>> =
        cfg.loop_ids().map(|id| Counted::find(function, &module.layout, &cfg, id)).collect();
    let usual = usual_size(model, &cfg, &counted);
    let mut sizes = Sizes { values: given, guessed: Vec::new(), other_trips: usual };
    // By loop, the unknowns that its count derives from. Those in `free` have only the default value.
    let mut sources: Vec<BTreeMap<Unknown, Type>> = Vec::new();
    let mut free: BTreeMap<Unknown, Type> = BTreeMap::new();
    for counted in &counted {
        let found = counted.as_ref().map(|counted| sources_of_count(function, counted)).unwrap_or_default();
        let step = counted.as_ref().map_or(1, |counted| counted.counter.step);
        for (&unknown, &ty) in &found {
            let Entry::Vacant(unset) = sizes.values.entry(unknown) else { continue };
            if let Some(&value) = passed.and_then(|passed| passed.get(&unknown)) {
                unset.insert(value);
            } else {
                let value = if ty.is_pointer() { step.wrapping_mul(usual as i64) } else { largest_up_to(ty, usual) };
                unset.insert(value);
                free.insert(unknown, ty);
            }
        }
        sources.push(found);
    }
    if free.is_empty() {
        return sizes;
    }

    // A size is idle if no loop that derives from it runs, which means that its value is a poor guess.
    let idle_under = |sizes: &Sizes| {
        let frequencies = Frequencies::likely(module, function, &cfg, sizes);
        let running = frequencies.loops.iter().zip(&sources).filter(|(trips, _)| trips.is_plausible);
        let busy: FxHashSet<&Unknown> = running.flat_map(|(_, sources)| sources.keys()).collect();
        free.keys().filter(|unknown| !busy.contains(unknown)).copied().collect::<Vec<Unknown>>()
    };
    let mut idle = idle_under(&sizes);
    for (&unknown, &ty) in free.iter().filter(|(_, ty)| !ty.is_pointer()).take(MAX_ADJUSTED) {
        for value in [usual / 32, usual / 4, 8, 0] {
            if idle.is_empty() {
                break;
            }
            let mut rival = sizes.clone();
            rival.values.insert(unknown, largest_up_to(ty, value));
            let rival_idle = idle_under(&rival);
            if rival_idle.len() < idle.len() {
                (sizes, idle) = (rival, rival_idle);
            }
        }
    }
    sizes.values.retain(|unknown, _| !idle.contains(unknown));
    sizes.guessed = free.into_keys().filter(|unknown| !idle.contains(unknown)).collect();
    sizes
}

/// `value`, or the largest positive power of two that the type holds if that is less.
fn largest_up_to(ty: Type, value: u64) -> i64 {
    value.min(1 << ty.bits().saturating_sub(2)) as i64
}

/// The model's figure, or less for a nest so deep that its points would be beyond belief.
fn usual_size(model: &Model, cfg: &Cfg, counted: &[Option<Counted>]) -> u64 {
    let mut depths: Vec<u32> = Vec::new();
    for (shape, counted) in cfg.loops.iter().zip(counted) {
        let is_known = shape.exits.is_empty() || counted.as_ref().and_then(Counted::constant_trips).is_some();
        depths.push(shape.parent.map_or(0, |parent| depths[parent.0 as usize]) + u32::from(!is_known));
    }
    let (depth, usual) = (depths.into_iter().max().unwrap_or(0), u64::from(model.assumed_trips));
    if depth <= 1 { usual } else { usual.min(1 << (MAX_POINTS.ilog2() / depth).max(1)) }
}

/// The integers that a loop's start and bound derive from, and a pointer that only marks its end.
fn sources_of_count(function: &Function, counted: &Counted) -> BTreeMap<Unknown, Type> {
    let mut sources = sources_of(function, &counted.counter.start);
    let starts = sources.clone();
    sources.extend(sources_of(function, &counted.bound));
    let counts_by_pointer = function.type_of(&counted.bound).is_pointer();
    sources.retain(|unknown, ty| !ty.is_pointer() || (counts_by_pointer && !starts.contains_key(unknown)));
    sources
}

fn sources_of(function: &Function, value: &Value) -> BTreeMap<Unknown, Type> {
    let mut sources = BTreeMap::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let ty = function.type_of(value);
        if !is_integer(ty) && !ty.is_pointer() {
            continue;
        }
        if let Some(unknown) = Unknown::of(function, value) {
            sources.insert(unknown, ty);
        } else if let Some(id) = value.as_inst()
            && !matches!(function[id].opcode, Opcode::Load { .. })
            && seen.len() < MAX_SLICE
            && seen.insert(id)
        {
            pending.extend(function[id].arguments());
        }
    }
    sources
}
