//! The run-time test before a nest's plans, and whether ordinary calls pass it.
//!
//! The test must not branch on poison where the input does not. It has two parts.
//!
//! - The *conditions* are those under which the input enters its inner loops. The input evaluates each only if the
//!   ones before it hold, so they are joined by `select`, which stops poison where `and` would pass it on.
//! - The *tests* are computed from the trip counts and addresses of the kernel. Once every condition holds, each loop
//!   runs at least once, so the input branches on each of those counts and accesses each of those addresses: none is
//!   poison. The tests come last in the same chain, and the tests for alignment are inside the guarded arm.

use super::kernel::{Kernel, Test};
use crate::graph::{Affine, Graph, GraphBuilder, Id};
use crate::ir::{Constant, Type};
use crate::ops::Generic;
use rustc_hash::FxHashMap;

/// What an unknown integer may be in an ordinary call.
const SIZES: [i64; 3] = [64, 256, 1024];
/// Every combination of sizes is tried for this many unknowns. Further ones repeat the first.
const MAX_UNKNOWNS: usize = 5;
/// Bounds the recursion into one value. Anything deeper is an unknown.
const MAX_DEPTH: u32 = 48;

/// Whether the kernel does what the nest does.
pub fn holds(graph: &mut GraphBuilder, kernel: &Kernel) -> Id {
    let truth = graph.int(Type::I1, 1);
    let falsehood = graph.int(Type::I1, 0);
    let mut rest = kernel.tests.iter().fold(truth, |all, test| graph.op(Generic::And, &[all, test.holds]));
    for &condition in kernel.conditions.iter().rev() {
        rest = if rest == truth { condition } else { graph.op(Generic::Select, &[condition, rest, falsehood]) };
    }
    rest
}

/// Whether some call with ordinary sizes and separate buffers passes. If none does, the plans would never run, and
/// the loops inside the nest are better planned by themselves.
pub fn can_pass(graph: &Graph, kernel: &Kernel) -> bool {
    let mut sample = Sample { graph, number: 0, unknowns: Vec::new(), values: FxHashMap::default() };
    let mut has_failed = false;
    while sample.number < SIZES.len().pow(sample.unknowns.len().min(MAX_UNKNOWNS) as u32) {
        // A loop of one trip passes any test.
        let mut dims = kernel.loops.iter().flat_map(|parallel| &parallel.dims).filter(|dim| dim.constant().is_none());
        if dims.all(|dim| sample.affine(&dim.extent).is_none_or(|trips| trips > 1)) {
            let enters = kernel.conditions.iter().all(|&condition| sample.integer(condition) != Some(0));
            if enters && kernel.tests.iter().all(|test| sample.passes(test)) {
                return true;
            }
            has_failed = true;
        }
        sample.number += 1;
        sample.values.clear();
    }
    !has_failed
}

/// One choice of sizes for the unknown integers. What does not follow from those is taken to pass.
struct Sample<'s, 'a> {
    graph: &'s Graph<'a>,
    /// Its digits pick a size for each unknown.
    number: usize,
    unknowns: Vec<Id>,
    values: FxHashMap<Id, Option<Constant>>,
}

impl Sample<'_, '_> {
    fn passes(&mut self, test: &Test) -> bool {
        test.margins.is_empty() || test.margins.iter().any(|margin| self.affine(margin).is_none_or(|room| room >= 0))
    }

    fn affine(&mut self, affine: &Affine) -> Option<i64> {
        let mut sum = affine.constant;
        for (monomial, coefficient) in &affine.terms {
            let mut product = *coefficient;
            for &atom in monomial {
                product = product.checked_mul(self.integer(atom)?)?;
            }
            sum = sum.checked_add(product)?;
        }
        Some(sum)
    }

    fn integer(&mut self, class: Id) -> Option<i64> {
        self.value(class, MAX_DEPTH)?.as_signed()
    }

    fn value(&mut self, class: Id, depth: u32) -> Option<Constant> {
        if let Some(known) = self.values.get(&class) {
            return known.clone();
        }
        let value = self.new_value(class, depth);
        self.values.insert(class, value.clone());
        value
    }

    fn new_value(&mut self, class: Id, depth: u32) -> Option<Constant> {
        let node = self.graph.node(class);
        if !node.ty.is_int() || !node.ty.is_numeric() || node.ty.is_vector() {
            return None;
        }
        if let Some(constant) = self.graph.constant(class) {
            return Some(constant.clone());
        }
        if let Some(operation) = node.operation()
            && depth > 0
            && let Some(operands) =
                node.children.iter().map(|&child| self.value(child, depth - 1)).collect::<Option<Vec<_>>>()
        {
            return operation.op.fold(operation.flags, operation.modes, node.ty, &Vec::from_iter(&operands));
        }
        Some(Constant::splat(node.ty, self.size_of(class) as u64))
    }

    fn size_of(&mut self, unknown: Id) -> i64 {
        let position = self.unknowns.iter().position(|&known| known == unknown).unwrap_or_else(|| {
            self.unknowns.push(unknown);
            self.unknowns.len() - 1
        });
        let digit = self.number / SIZES.len().pow((position % MAX_UNKNOWNS) as u32) % SIZES.len();
        let range = self.graph.range(unknown);
        if SIZES[digit] <= range.max {
            return SIZES[digit].max(range.min);
        }
        // A flag, or a counter of few trips, still takes several values.
        (range.max - digit as i64).max(range.min)
    }
}
