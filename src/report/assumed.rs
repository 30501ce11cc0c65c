//! The run-time sizes behind a function's estimates.

use crate::analysis::{Sizes, Unknown};
use crate::cost::{self, Estimate};
use crate::diagnostic::Span;
use crate::ir::{Function, Module};
use serde::Serialize;
use std::fmt;

/// Its `Display` form is one indented line, or nothing if every loop has a constant count.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Assumed {
    pub sizes: Vec<AssumedSize>,
    /// The count of the loops whose counts do not follow from those, if there are any.
    pub other_trips: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AssumedSize {
    /// Of the argument or the loaded value, without its `%`.
    pub name: Option<String>,
    /// The line that reads it, unless it is an argument.
    pub line: Option<usize>,
    pub value: i64,
    /// Whether it is a pointer that ends a loop. Its value is then the bytes from the loop's start.
    pub is_end_pointer: bool,
}

impl Assumed {
    pub fn of(module: &Module, function: &Function, sizes: &Sizes, estimate: &Estimate) -> Assumed {
        let other_trips = estimate.has_guessed_trips.then_some(sizes.other_trips);
        let mut assumed = Assumed { sizes: Vec::new(), other_trips };
        if sizes.values.is_empty() {
            return assumed;
        }
        for named in cost::unknowns(function) {
            let Some(&value) = sizes.values.get(&named.unknown) else { continue };
            let line = match named.unknown {
                Unknown::Param(_) => None,
                Unknown::Read(start) => Some(module.source.line_of(Span { start, end: start })),
            };
            assumed.sizes.push(AssumedSize { name: named.name, line, value, is_end_pointer: named.ty.is_pointer() });
        }
        assumed
    }

    pub(super) fn sentence(&self) -> Option<String> {
        let mut parts: Vec<String> = self.sizes.iter().map(AssumedSize::to_string).collect();
        parts.extend(self.other_trips.map(|trips| format!("{trips} steps for a loop of unknown length")));
        if parts.is_empty() {
            return None;
        }
        let can_be_given = self.sizes.iter().any(|size| size.name.is_some() && !size.is_end_pointer);
        let option = if can_be_given { "--assume" } else { "--set assumed_trips" };
        Some(format!("assuming {}; {option} changes that", super::summary::listed(&parts)))
    }
}

impl fmt::Display for Assumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sentence().map_or(Ok(()), |sentence| writeln!(f, "  {sentence}"))
    }
}

impl fmt::Display for AssumedSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "%{}", name.escape_debug())?,
            None => write!(f, "the value read on line {}", self.line.unwrap_or_default())?,
        }
        if self.is_end_pointer { write!(f, " lies {} bytes on", self.value) } else { write!(f, " = {}", self.value) }
    }
}
