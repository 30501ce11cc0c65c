//! Holds the real code and frames of an object against a core's memories.
//!
//! These figures are no estimates, so a core may fill its memories. Other functions keep to their share, whose rest is
//! for the core that calls them.

use crate::cli::toolchain::object::{Object, symbol};
use aie_eqsat::cost::{self, Routine, Share};
use aie_eqsat::report::Report;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

const WHOLE: Share = Share { program: 1.0, stack: 1.0 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Program,
    Stack,
}

pub struct Overflow {
    pub memory: Memory,
    /// The function at the top, or `None` for the code of all functions outside cores.
    root: Option<String>,
    pub needed: u64,
    pub allowed: u64,
    /// What each function adds to the need.
    parts: Vec<(String, u64)>,
}

pub struct Limits {
    memory: cost::Memory,
    endless: BTreeSet<&'static str>,
    frames_add_up: bool,
}

impl Limits {
    pub fn new(memory: &cost::Memory, report: &Report, frames_add_up: bool) -> Limits {
        let endless = report.functions.iter().filter(|function| function.after.is_per_round);
        let endless = endless.map(|function| symbol(&function.name)).collect();
        Limits { memory: memory.clone(), endless, frames_add_up }
    }

    pub fn overflows(&self, object: &Object) -> Vec<Overflow> {
        let mut demands = self.demands(object, self.memory.library_share);
        demands.retain(|demand| demand.needed > demand.allowed);
        demands
    }

    /// Allows all that the original takes. If there is none to fall back on, only a whole core is the limit.
    pub fn overflows_beyond(&self, object: &Object, original: Option<&Object>) -> Vec<Overflow> {
        let mut demands = self.demands(object, if original.is_some() { self.memory.library_share } else { WHOLE });
        let before = original.map_or(Vec::new(), |original| self.demands(original, WHOLE));
        for demand in &mut demands {
            let same = before.iter().find(|other| (other.memory, &other.root) == (demand.memory, &demand.root));
            demand.allowed = demand.allowed.max(same.map_or(0, |other| other.needed));
        }
        demands.retain(|demand| demand.needed > demand.allowed);
        demands
    }

    fn is_core(&self, name: &str) -> bool {
        let is_position = |rest: &str| rest.chars().all(|letter| letter.is_ascii_digit() || letter == '_');
        name == "main" || name.strip_prefix("core").is_some_and(is_position) || self.endless.contains(name)
    }

    /// What each core, and the rest of the object, needs of each memory.
    fn demands(&self, object: &Object, library_share: Share) -> Vec<Overflow> {
        let names = || object.functions.keys().map(String::as_str);
        let is_root = |name: &&str| object.functions.values().all(|function| !function.callees.contains(*name));
        let (cores, library): (Vec<&str>, Vec<&str>) = names().filter(is_root).partition(|name| self.is_core(name));
        let demand = |memory: Memory, root: Option<&str>, members: Vec<&str>, share: Share, startup: Routine| {
            let part = |name: &str| match memory {
                Memory::Program => object.functions[name].bytes,
                Memory::Stack => object.functions[name].frame.unwrap_or(0),
            };
            let (whole, fraction, start) = match memory {
                Memory::Program => (self.memory.program_bytes, share.program, startup.bytes),
                Memory::Stack => (self.memory.stack_bytes, share.stack, startup.frame),
            };
            let parts: Vec<(String, u64)> = members.into_iter().map(|name| (name.to_owned(), part(name))).collect();
            let needed = parts.iter().map(|&(_, bytes)| bytes).fold(start.into(), u64::saturating_add);
            Overflow { memory, root: root.map(str::to_owned), needed, allowed: (whole as f64 * fraction) as u64, parts }
        };
        let mut chains = BTreeMap::new();
        let mut demands = Vec::new();
        for &core in &cores {
            let members = reached(object, &[core]);
            let stacked = if self.frames_add_up { members.clone() } else { deepest_chain(object, core, &mut chains).1 };
            demands.push(demand(Memory::Stack, Some(core), stacked, WHOLE, self.memory.startup));
            demands.push(demand(Memory::Program, Some(core), members, WHOLE, self.memory.startup));
        }
        let members = reached(object, &library);
        for &function in &members {
            let (_, chain) = deepest_chain(object, function, &mut chains);
            demands.push(demand(Memory::Stack, Some(function), chain, library_share, Routine::default()));
        }
        demands.push(demand(Memory::Program, None, members, library_share, Routine::default()));
        demands
    }
}

fn reached<'a>(object: &'a Object, roots: &[&'a str]) -> Vec<&'a str> {
    let (mut seen, mut pending) = (BTreeSet::new(), roots.to_vec());
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            pending.extend(object.functions[name].callees.iter().map(String::as_str));
        }
    }
    seen.into_iter().collect()
}

/// The bytes of some frames, and their functions.
type Chain<'a> = (u64, Vec<&'a str>);

/// The call that closes a cycle counts as nothing.
fn deepest_chain<'a>(object: &'a Object, name: &'a str, known: &mut BTreeMap<&'a str, Chain<'a>>) -> Chain<'a> {
    if let Some(chain) = known.get(name) {
        return chain.clone();
    }
    known.insert(name, Chain::default());
    let function = &object.functions[name];
    let (below, mut chain) =
        function.callees.iter().map(|callee| deepest_chain(object, callee, known)).max().unwrap_or_default();
    chain.push(name);
    let chain = (below.saturating_add(function.frame.unwrap_or(0)), chain);
    known.insert(name, chain.clone());
    chain
}

impl Overflow {
    /// Of the functions that can still shrink, the largest: as many as would end the overflow by halving.
    pub fn culprits(&self, can_shrink: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut parts: Vec<_> = self.parts.iter().filter(|(name, bytes)| *bytes > 0 && can_shrink(name)).collect();
        parts.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
        let (mut culprits, mut excess) = (Vec::new(), self.needed - self.allowed);
        for (name, bytes) in parts {
            if excess > 0 {
                culprits.push(name.as_str());
            }
            excess = excess.saturating_sub(bytes / 2);
        }
        culprits
    }
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.root.as_ref().map_or("the object".to_owned(), |root| format!("@{root}"));
        let memory = if self.memory == Memory::Stack { "stack" } else { "program memory" };
        write!(f, "{subject} really took {} bytes of {memory} and may take {}", self.needed, self.allowed)
    }
}
