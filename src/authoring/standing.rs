//! What the chosen program makes of a class. Few are computed as they stand.

use super::Explainer;
use crate::extract::Picks;
use crate::graph::Id;
use crate::ir::Name;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// Bounds the rewrites that are followed from a value to the form whose pieces are computed.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// By this node.
    Computed(Id),
    /// The program holds the pieces of this node, and never joins them.
    InPieces(Id),
    /// Its nest has a plan, which restates the node `form` in values of its own.
    Replaced {
        plan: Name,
        form: Id,
    },
    Unneeded,
}

impl Explainer<'_, '_> {
    pub(crate) fn standing(&self, picks: &Picks, class: Id) -> Standing {
        if let Some(&node) = picks.nodes.get(&class) {
            Standing::Computed(node)
        } else if self.derivation.is_live(self.graph, class) {
            Standing::InPieces(self.last_form(picks, class))
        } else {
            let form = self.graph.simplest(class);
            self.plan_over(class).map_or(Standing::Unneeded, |plan| Standing::Replaced { plan, form })
        }
    }

    /// The nearest user of an unneeded value whose rewrite does without it.
    pub(crate) fn absorber(&self, value: Id) -> Option<Id> {
        let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([value]));
        while let Some(id) = pending.pop_front() {
            if self.derivation.is_live(self.graph, id) {
                continue;
            }
            if self.plan_over(id).is_some() {
                return Some(id);
            }
            let is_input = |user: &Id| self.graph.origin_of(*user).rule.is_none();
            pending.extend(self.graph.users(id).filter(is_input).filter(|&user| seen.insert(user)));
        }
        self.nearest_needed(value)
    }

    /// The end of the rewrites from a class that the program owes something to.
    fn last_form(&self, picks: &Picks, mut class: Id) -> Id {
        for _ in 0..MAX_STEPS {
            let Some(&step) = self.derivation.steps_from(self.graph, class).first() else { break };
            class = self.graph.find(self.graph.steps()[step].to);
        }
        picks.nodes.get(&class).copied().unwrap_or(self.graph.members(class)[0])
    }
}
