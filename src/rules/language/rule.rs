//! A rule after parsing, expansion and type checking.

use crate::diagnostic::{Source, Span};
use crate::ir::{Constant, Flags, Name, Type};
use crate::ops::{FpMode, Modes, Op};

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    pub family: Name,
    /// The rule loads only for cost models that list one of these among their `rule_targets`. With none, it loads for
    /// all.
    pub targets: Vec<Name>,
    pub phase: Phase,
    /// The weakest `--fp` mode under which the rule holds.
    pub fp: FpMode,
    /// The `--fp` mode from which a shorter rule does the same job, so that this one would only grow the graph.
    pub until: Option<FpMode>,
    /// The rules for special cases of this one. It is not tried on a node that one of them has rewritten.
    pub unless: Vec<Name>,
    /// Where a lane-wise instance is worth applying. It holds at any lane count.
    pub shapes: Shapes,
    /// Set on an approximation, and checked in place of equality.
    pub error: Option<ErrorBound>,
    /// Whether the two sides are equal (`=`), or the right one may only replace the left (`=>`).
    pub is_equality: bool,
    /// One per combination of its `for` clauses.
    pub instances: Vec<Instance>,
    pub source: Source,
    pub span: Span,
}

impl Rule {
    /// Whether the rule is used under this `--fp` mode.
    pub fn applies_in(&self, mode: FpMode) -> bool {
        self.fp <= mode && self.until.is_none_or(|until| mode < until)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shapes {
    Any,
    Scalars,
    Vectors,
}

impl Shapes {
    /// `lanes` is 0 for a scalar.
    pub fn admits(self, lanes: u32) -> bool {
        self == Shapes::Any || (self == Shapes::Vectors) == (lanes > 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// Runs on every value.
    Simplify,
    /// Restates an operation lane by lane in ones that the target has. It skips scalars that are already native.
    Soften,
    /// Turns an operation at the target's own width into an intrinsic. Other widths are split or padded to fit.
    Select,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorBound {
    /// Units in the last place of the result type.
    Ulps(f64),
    /// A share of the exact result's magnitude.
    Relative(f64),
    /// A share of the largest magnitude among the terms that the left side adds up.
    OfLargestTerm(f64),
}

/// Both sides of a rule and its conditions, as one typed DAG in which operands come before their users.
#[derive(Clone, Debug)]
pub struct Instance {
    pub terms: Vec<Term>,
    pub left: TermId,
    pub right: TermId,
    /// `i1` terms that must be true in every lane.
    pub conditions: Vec<TermId>,
    /// Whether every type is scalar and every operation lane-wise, so that the rule holds at any lane count.
    pub is_lanewise: bool,
}

pub type TermId = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub kind: TermKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    /// `x`: any value. Each variable is one term.
    Variable(Name),
    /// `#c`: a constant with the same defined value in every lane.
    ConstantVariable(Name),
    /// `$s`: a value, constant or not, that is the same in every lane. It binds to a scalar, so `ty` has no lanes.
    /// An operation that wants a vector in its place gets a splat.
    UniformVariable(Name),
    Literal(Constant),
    /// On the left, `flags` are those that the matched node must have at least.
    Apply {
        op: Op,
        flags: Flags,
        modes: Modes,
        operands: Vec<TermId>,
    },
}

/// As a rule spells them, such as `[nsw, rounding=12]`, or nothing.
pub(crate) fn qualifiers(flags: Flags, modes: Modes) -> String {
    let mut words: Vec<String> = flags.iter_names().map(|(name, _)| name.to_lowercase()).collect();
    words.extend(modes.rounding.map(|mode| format!("rounding={mode}")));
    words.extend(modes.saturation.map(|mode| format!("saturation={mode}")));
    if words.is_empty() { String::new() } else { format!("[{}]", words.join(", ")) }
}
