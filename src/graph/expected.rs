//! What a class comes to at the assumed run-time sizes. This steers costs, and is never relied on.

use super::{Affine, Graph, Id, Kind, VarSource};
use crate::analysis::{Sizes, Unknown};
use crate::ir::{Constant, Flags, InstId};
use crate::ops::{Generic, Modes};

/// The arithmetic of a trip count is far smaller.
const MAX_VISITS: u32 = 256;
/// A larger count comes from a difference that went negative.
const MAX_TRIPS: i64 = 1 << 30;

/// Guesses at the values of a graph.
pub struct Expected<'g, 'a> {
    graph: &'g Graph<'a>,
    sizes: Option<&'g Sizes>,
}

impl<'a> Graph<'a> {
    pub fn expected(&self) -> Expected<'_, 'a> {
        Expected { graph: self, sizes: self.sizes }
    }

    /// At other sizes than the graph's own.
    pub fn expected_at<'g>(&'g self, sizes: &'g Sizes) -> Expected<'g, 'a> {
        Expected { graph: self, sizes: Some(sizes) }
    }
}

impl Expected<'_, '_> {
    /// The steps of a loop whose count does not follow from the sizes.
    pub fn unknown_trips(&self) -> u64 {
        self.sizes.map_or(self.graph.model.assumed_trips.into(), |sizes| sizes.other_trips)
    }

    pub fn trips(&self, trips: Id) -> Option<i64> {
        match self.graph.integer(trips) {
            Some(constant) => Some(constant).filter(|&trips| trips > 0),
            None => self.value(trips).filter(|trips| (1..MAX_TRIPS).contains(trips)),
        }
    }

    /// The value of a scalar integer, read as signed. A loop's index is taken half-way through its loop.
    fn value(&self, class: Id) -> Option<i64> {
        self.value_within(class, &mut { MAX_VISITS })
    }

    /// Whether a test is false at the sizes, whatever its tests of addresses give.
    pub fn fails(&self, test: Id) -> bool {
        let mut pending = vec![test];
        for _ in 0..MAX_VISITS {
            let Some(part) = pending.pop() else { break };
            let node = self.graph.definition(part);
            match (node.generic(), &node.children[..]) {
                (Some(Generic::And), &[first, second]) => pending.extend([first, second]),
                (Some(Generic::Select), &[first, second, other]) if self.graph.integer(other) == Some(0) => {
                    pending.extend([first, second])
                }
                _ if self.value(part) == Some(0) => return true,
                _ => {}
            }
        }
        false
    }

    pub fn sum(&self, affine: &Affine) -> Option<i64> {
        let mut sum = affine.constant;
        for (monomial, coefficient) in &affine.terms {
            let product =
                monomial.iter().try_fold(*coefficient, |product, &atom| product.checked_mul(self.value(atom)?));
            sum = sum.checked_add(product?)?;
        }
        Some(sum)
    }

    fn value_within(&self, class: Id, visits: &mut u32) -> Option<i64> {
        *visits = visits.checked_sub(1)?;
        let id = self.graph.members(class)[0];
        let node = self.graph.node(id);
        if node.ty.is_vector() || !node.ty.is_int() {
            return None;
        }
        let size = |unknown: Unknown| self.sizes?.values.get(&unknown).copied();
        let read_by = |inst: InstId| size(Unknown::read_by(&self.graph.function[inst])?);
        match node.kind {
            Kind::Constant(_) => self.graph.integer(class),
            Kind::Load(_) => read_by(self.graph.origin_of(id).inst?),
            Kind::Var(var) => match self.graph.var(var).source {
                VarSource::Param(index) => size(Unknown::Param(index)),
                VarSource::Inst(inst) => read_by(inst),
                VarSource::Index => {
                    let body = self.graph.region(self.graph.var(var).region);
                    Some((body.frequency / self.graph.region(body.parent).frequency / 2.0) as i64)
                }
                VarSource::Fresh => None,
            },
            Kind::Apply(operation) if operation.op.is_lanewise() => {
                let mut operands = Vec::new();
                for &child in &node.children {
                    operands.push(Constant::splat(self.graph.ty(child), self.value_within(child, visits)? as u64));
                }
                operation.op.fold(Flags::empty(), Modes::default(), node.ty, &Vec::from_iter(&operands))?.as_signed()
            }
            _ => None,
        }
    }
}
