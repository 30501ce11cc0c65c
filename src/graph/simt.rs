//! What matters only on a target whose IR describes one lane of a sub-group.

use super::{Graph, Id, Kind, Node, RegionId, VarSource};
use crate::ir::{Opcode, Value};

impl Graph<'_> {
    /// Whether a class is known to be the same in all lanes of a sub-group.
    pub fn is_uniform(&self, class: Id) -> bool {
        self.is_uniform.get(usize::from(class)) == Some(&true)
    }

    /// For a node that is being added.
    pub(super) fn would_be_uniform(&self, node: &Node) -> bool {
        let Some(uniformity) = &self.uniformity else { return false };
        match node.kind {
            Kind::Var(var) => match self.var(var).source {
                VarSource::Param(index) => uniformity.holds_for(&Value::Param(index)),
                VarSource::Inst(id) => uniformity.holds_for(&Value::Inst(id)),
                VarSource::Index | VarSource::Fresh => false,
            },
            _ if node.place.is_some() => self.origin.inst.is_some_and(|id| uniformity.holds_for(&Value::Inst(id))),
            _ => node.children.iter().all(|&child| self.is_uniform(child)),
        }
    }

    /// For the mark that ends a stretch of convergent calls, a node no later than the first of them.
    pub fn first_convergent(&self, mark: Id) -> Option<Id> {
        self.stretches.get(&mark).copied()
    }

    /// For each region, the input's loads and stores of an `alloca` whose address changes from run to run.
    pub fn indexed_accesses(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regions().len()];
        for id in (0..self.node_count()).map(Id::from).filter(|&id| self.origin_of(id).rule.is_none()) {
            let (node, RegionId(region)) = (self.node(id), self.region_of_node(id));
            if let (Kind::Load(_) | Kind::Store(_), Some(&pointer)) = (&node.kind, node.children.last()) {
                counts[region as usize] += u32::from(self.region_of(pointer).0 == region && self.is_on_stack(pointer));
            }
        }
        counts
    }

    /// Whether a pointer is computed from an `alloca`.
    pub(super) fn is_on_stack(&self, pointer: Id) -> bool {
        let inner = |&node: &&Node| {
            matches!(node.name(), "getelementptr" | "bitcast" | "addrspacecast")
                .then(|| self.definition(node.children[0]))
        };
        let base = std::iter::successors(Some(self.definition(pointer)), inner).take(64).last();
        let Some(&Node { kind: Kind::Var(var), .. }) = base else { return false };
        let VarSource::Inst(id) = self.var(var).source else { return false };
        matches!(self.function[id].opcode, Opcode::Alloca { .. })
    }
}
