//! How far a rule got: from being loaded, through a match and its conditions, to the output.

use super::{Sources, idle, loss, spelling};
use crate::graph::{Graph, Id};
use crate::ir::Name;
use crate::pipeline::{Inspection, Job};
use crate::rules::language::Rule;
use clap::ValueEnum;
use serde::Serialize;
use std::fmt;

/// A node of the e-graph, for a person to find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub function: Name,
    /// Of the instruction that the node is, or came from.
    pub line: Option<usize>,
    pub expression: String,
    #[serde(skip)]
    node: Id,
}

/// In order of progress. Its `Display` form is a sentence for the rule's author.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "fate", rename_all = "kebab-case")]
pub enum Fate {
    /// It is disabled, or for another target or `--fp` mode.
    NotLoaded {
        reason: String,
    },
    /// No node has the operation at the root of its left side.
    NoOperation {
        operation: String,
    },
    /// `at` is the nearest miss, where `agreed` terms of the left side fit.
    NoMatch {
        at: Location,
        reason: String,
        agreed: u32,
    },
    /// The left side matches, but the schedule did not try it there.
    Skipped {
        at: Location,
        reason: String,
    },
    Refused {
        at: Location,
        condition: String,
        known: String,
    },
    /// Its right side was already an alternative wherever it matched.
    Redundant {
        at: Location,
        earlier: Option<Name>,
    },
    /// It rewrote only values that no legal program computes.
    Unneeded {
        at: Location,
    },
    /// `blocker` is the part of its result that has no legal form.
    Illegal {
        at: Location,
        blocker: String,
    },
    /// The program needs the value, and computes it from another form. By how much that wins is not known.
    Outdone {
        at: Location,
    },
    /// The best program found with its result has an objective that is `cycles` higher.
    Lost {
        at: Location,
        cycles: f64,
    },
    /// Extraction chose it, but the scheduler found the whole function no better than the input.
    Declined {
        at: Location,
        before: u64,
        after: u64,
    },
    /// Its result is not in the output, but the output has another cost without it. Only [`super::try_rules`] can tell.
    Enabled,
    Used {
        at: Location,
    },
}

/// The fate of each rule in one function. It adds nodes to the e-graph, so it should be the last look at it.
pub fn diagnose(seen: &mut Inspection, rules: &[Rule]) -> Vec<Fate> {
    let (roots, rewrites) = (idle::Roots::new(&seen.search.graph), loss::Rewrites::new(seen));
    let sources = Sources::new(&seen.search.graph);
    let fate = |rule: &Rule| {
        let known = not_loaded(seen.job, rule).or_else(|| rewrites.fate(seen, rule.name));
        known.unwrap_or_else(|| idle::fate(seen, &roots, rule)).at_source(&seen.search.graph, &sources)
    };
    rules.iter().map(fate).collect()
}

pub(super) fn not_loaded(job: Job, rule: &Rule) -> Option<Fate> {
    let (options, model) = (job.options, job.model);
    let mode = |mode: crate::ops::FpMode| mode.to_possible_value().map(|value| value.get_name().to_owned());
    let reason = if let Some(name) = options.disabled.iter().find(|&name| rule.name == *name || rule.family == *name) {
        format!("--disable {name} leaves it out")
    } else if let Some(target) = super::catalog::listed(&rule.targets).filter(|_| !model.loads(&rule.targets)) {
        format!("it is for the target {target}, which the model {} does not list in rule_targets", model.name)
    } else if options.fp < rule.fp {
        format!("it needs --fp {}, and this run has --fp {}", mode(rule.fp)?, mode(options.fp)?)
    } else {
        let until = rule.until.filter(|_| !rule.applies_in(options.fp))?;
        format!("it says `until {}`, and this run has --fp {}", mode(until)?, mode(options.fp)?)
    };
    Some(Fate::NotLoaded { reason })
}

impl Location {
    pub(super) fn of(graph: &Graph, node: Id) -> Location {
        let span = graph.origin_of(node).inst.and_then(|inst| graph.function[inst].span);
        Location {
            function: graph.function.name,
            line: span.map(|span| graph.module.source.line_of(span)),
            expression: spelling::expression(graph, node, 2),
            node,
        }
    }
}

impl Fate {
    /// Of a rule's fates in two places, the one that got further, or else the first.
    pub fn furthest(self, other: Fate) -> Fate {
        if other.progress() > self.progress() { other } else { self }
    }

    pub fn location_mut(&mut self) -> Option<&mut Location> {
        match self {
            Fate::NotLoaded { .. } | Fate::NoOperation { .. } | Fate::Enabled => None,
            Fate::NoMatch { at, .. }
            | Fate::Skipped { at, .. }
            | Fate::Refused { at, .. }
            | Fate::Redundant { at, .. }
            | Fate::Unneeded { at }
            | Fate::Illegal { at, .. }
            | Fate::Outdone { at }
            | Fate::Lost { at, .. }
            | Fate::Declined { at, .. }
            | Fate::Used { at } => Some(at),
        }
    }

    /// With the line of the operation itself, where the node is a plan's and only knows its nest.
    pub(super) fn at_source(mut self, graph: &Graph, sources: &Sources) -> Fate {
        if let Some(at) = self.location_mut() {
            at.line = sources.line(graph, at.node);
        }
        self
    }

    /// Whether the rule added an alternative to the e-graph.
    pub fn has_fired(&self) -> bool {
        self.progress().0 > 5
    }

    fn progress(&self) -> (u8, f64) {
        match self {
            Fate::NotLoaded { .. } => (0, 0.0),
            Fate::NoOperation { .. } => (1, 0.0),
            Fate::NoMatch { agreed, .. } => (2, f64::from(*agreed)),
            Fate::Skipped { .. } => (3, 0.0),
            Fate::Refused { .. } => (4, 0.0),
            Fate::Redundant { .. } => (5, 0.0),
            Fate::Unneeded { .. } => (6, 0.0),
            Fate::Illegal { .. } => (7, 0.0),
            Fate::Outdone { .. } => (8, f64::NEG_INFINITY),
            Fate::Lost { cycles, .. } => (8, -cycles),
            Fate::Declined { .. } => (9, 0.0),
            Fate::Enabled => (10, 0.0),
            Fate::Used { .. } => (11, 0.0),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(f, "`{}` (@{}{line})", self.expression, self.function)
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fate::NotLoaded { reason } => write!(f, "not loaded: {reason}"),
            Fate::NoOperation { operation } => write!(f, "no match: the e-graph holds no `{operation}`"),
            Fate::NoMatch { at, reason, .. } => write!(f, "no match: the nearest miss is {at}, where {reason}"),
            Fate::Skipped { at, reason } => write!(f, "not tried: it matches {at}, but {reason}"),
            Fate::Refused { at, condition, known } => {
                write!(f, "a condition failed: it matches {at}, but `{condition}` {known}")
            }
            Fate::Redundant { at, earlier: Some(rule) } => {
                write!(f, "nothing new: it matches {at}, where the rule {rule} gave the same result first")
            }
            Fate::Redundant { at, earlier: None } => {
                write!(f, "nothing new: it matches {at}, which has that form already")
            }
            Fate::Unneeded { at } => write!(f, "not needed: it rewrote {at}, which no legal program computes"),
            Fate::Illegal { at, blocker } => {
                write!(f, "illegal: it rewrote {at}, but no rule gives `{blocker}` a legal and exact form")
            }
            Fate::Outdone { at } => {
                write!(f, "lost on cost: it rewrote {at}, but extraction computes that from another form")
            }
            Fate::Lost { at, cycles } if *cycles > 0.0 => {
                let digits = if *cycles < 0.01 { 3 } else { 2 * usize::from(*cycles < 100.0) };
                write!(
                    f,
                    "lost on cost: it rewrote {at}, but using that adds {cycles:.digits$} cycles to the objective"
                )
            }
            Fate::Lost { at, .. } => write!(f, "lost a tie: it rewrote {at}, but another form costs no more"),
            Fate::Declined { at, before, after } => write!(
                f,
                "lost to the input: extraction chose it for {at}, but the function then takes an estimated {after} \
                 cycles against {before}, and is no better in size"
            ),
            Fate::Enabled => write!(f, "used indirectly: its result is not in the output, but changes its cost"),
            Fate::Used { at } => write!(f, "used: it rewrote {at}"),
        }
    }
}
