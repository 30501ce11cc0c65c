//! What matters only on a target whose IR describes one lane of a sub-group.

use super::{Graph, Id, Kind, Node, RegionId, VarSource};
use crate::ir::{InstId, Value};

impl Graph<'_> {
    /// Whether a class is known to be the same in all lanes of a sub-group.
    pub fn is_uniform(&self, class: Id) -> bool {
        self.is_uniform.get(usize::from(class)) == Some(&true)
    }

    /// For a node that is being added.
    pub(super) fn would_be_uniform(&self, node: &Node, inst: Option<InstId>) -> bool {
        let Some(uniformity) = &self.uniformity else { return false };
        match node.kind {
            Kind::Var(var) => match self.var(var).source {
                VarSource::Param(index) => uniformity.holds_for(&Value::Param(index)),
                VarSource::Inst(id) => uniformity.holds_for(&Value::Inst(id)),
                VarSource::Index | VarSource::Fresh => false,
            },
            _ if node.place.is_some() => inst.is_some_and(|id| uniformity.holds_for(&Value::Inst(id))),
            _ => node.children.iter().all(|&child| self.is_uniform(child)),
        }
    }

    /// For each region, the input's loads and stores of an `alloca` whose address changes from run to run.
    pub fn indexed_accesses(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regions().len()];
        for id in (0..self.node_count()).map(Id::from).filter(|&id| self.origin_of(id).rule.is_none()) {
            let (node, RegionId(region)) = (self.node(id), self.region_of_node(id));
            if let (Kind::Load(_) | Kind::Store(_), Some(&pointer)) = (&node.kind, node.children.last()) {
                counts[region as usize] +=
                    u32::from(self.region_of(pointer).0 == region && self.aliasing().is_on_stack(pointer));
            }
        }
        counts
    }
}
