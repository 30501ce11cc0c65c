//! Which rules led to each node, so that growth can be charged to the rule that started it.
//!
//! A node's lineage is the rule that made it, with the lineage of the node that the rule rewrote. A rule is in a
//! lineage at most once, so there are few lineages, and the nodes share them.

use crate::graph::Id;
use crate::ir::Name;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An index into [`Lineages::links`]. `None` is the empty lineage of the input's nodes.
type Lineage = Option<u32>;

#[derive(Default)]
pub(super) struct Lineages {
    by_node: Vec<Lineage>,
    /// Each is a lineage's last rule, after the lineage before it.
    links: Vec<(Lineage, Name)>,
    numbers: FxHashMap<(Lineage, Name), u32>,
}

impl Lineages {
    /// The rules that led to a node, the latest first.
    pub fn rules_behind(&self, node: Id) -> impl Iterator<Item = Name> {
        let link = |lineage: Lineage| lineage.map(|number| self.links[number as usize]);
        std::iter::successors(link(self.of(node)), move |&(earlier, _)| link(earlier)).map(|(_, rule)| rule)
    }

    /// Notes that `rule` has made some nodes from `source`. Returns whether it had already led to `source`.
    pub fn record(&mut self, rule: Name, source: Id, made: Range<usize>) -> bool {
        let is_repeat = self.rules_behind(source).any(|earlier| earlier == rule);
        let mut lineage = self.of(source);
        if !is_repeat {
            let link = (lineage, rule);
            lineage = Some(*self.numbers.entry(link).or_insert_with(|| {
                self.links.push(link);
                self.links.len() as u32 - 1
            }));
        }
        self.by_node.resize(made.start, None);
        self.by_node.resize(made.end, lineage);
        is_repeat
    }

    fn of(&self, node: Id) -> Lineage {
        self.by_node.get(usize::from(node)).copied().flatten()
    }
}
