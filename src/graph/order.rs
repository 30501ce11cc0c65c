//! The input's order of statements.
//!
//! Import gives each place and each variable a [`Position`] as it meets them. A class has the position of the last of
//! those that it depends on. Here the loop's index is at 2, so `%scale` does not change during the loop and `%y` does:
//!
//! ```text
//! %x = load ...          at 1
//! loop, with index %i    at 2
//!   %scale = add %x, 1   at 1
//!   %y = mul %scale, %i  at 2
//! ```

use super::{Graph, Id, Kind, Place, facts};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub(super) u32);

impl Position {
    /// Of constants.
    pub const ENTRY: Position = Position(0);
}

impl Graph<'_> {
    pub fn position_of(&self, class: Id) -> Position {
        facts::class(&self.egraph, class).position
    }

    /// The values that a place was made for, in their order.
    pub fn pinned_at(&self, place: Place) -> &[Id] {
        self.pinned.get(&place).map_or(&[], |values| values)
    }

    /// The first value that is pinned to a [`Kind::Mark`].
    pub fn value_at(&self, mark: Id) -> Option<Id> {
        let node = self.node(mark);
        if node.kind == Kind::Mark { self.pinned_at(node.place?).first().copied() } else { None }
    }

    /// Like [`Graph::nodes_since`], with each value in its simplest spelling, and in no particular order.
    pub fn simplest_nodes_since(&self, start: Position, roots: &[Id]) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop().map(|class| self.simplest(class)) {
            if self.position_of(id) >= start && seen.insert(id) {
                found.push(id);
                pending.extend(self.node(id).children.iter().rev());
            }
        }
        found
    }

    /// The input's nodes under some roots that depend on `start` or something later. Operands come before their users.
    pub fn nodes_since(&self, start: Position, roots: &[Id]) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if self.position_of(id) >= start && seen.insert(id) {
                found.push(id);
                pending.extend(&self.node(id).children);
            }
        }
        found.sort_by_key(|&id| self.origin_of(id).rank);
        found
    }
}
