//! Vectors of indices, as LLVM's own vectorizer leaves them. Each lane that is taken from one is computed by itself,
//! so that an address made from it is as plain as it was before.

use super::Importer;
use crate::graph::{Id, Kind, Node};
use crate::ops::Generic;
use smallvec::SmallVec;

/// Index arithmetic is never this deep.
const MAX_DEPTH: u32 = 24;

impl Importer<'_, '_> {
    /// A lane in scalars, if it derives from a vector induction and from nothing but scalars and constants.
    pub(super) fn lane_of_indices(&mut self, vector: Id, index: Id) -> Option<Id> {
        let is_pointer = self.graph.ty(vector).is_pointer();
        let lane = self.graph.integer(index).filter(|_| is_pointer || !self.vector_inductions.is_empty())?;
        let (scalar, is_induced) = self.index_lane(vector, u32::try_from(lane).ok()?, MAX_DEPTH)?;
        (is_induced || is_pointer).then_some(scalar)
    }

    /// LLVM tests several pairs of pointers for overlap at once, which a target without such vectors cannot do.
    pub(super) fn compared_pointers(&mut self, class: Id) -> Option<Id> {
        let (ty, first) = (self.graph.ty(class), *self.graph.node(class).children.first()?);
        if !(ty.is_vector() && ty.is_numeric() && self.graph.ty(first).is_pointer())
            || self.graph.pricing().price(class).is_ok()
        {
            return None;
        }
        let lanes = (0..ty.lanes).map(|lane| Some(self.index_lane(class, lane, MAX_DEPTH)?.0));
        let lanes: Vec<Id> = lanes.collect::<Option<_>>()?;
        Some(self.graph.concat(ty, &lanes))
    }

    /// The lane, and whether an induction went into it.
    fn index_lane(&mut self, class: Id, lane: u32, depth: u32) -> Option<(Id, bool)> {
        if !self.graph.ty(class).is_vector() {
            return Some((class, false));
        } else if let Some(&known) = self.index_lanes.get(&(class, lane)) {
            return known;
        }
        let found = depth.checked_sub(1).and_then(|depth| self.new_index_lane(class, lane, depth));
        self.index_lanes.insert((class, lane), found);
        found
    }

    fn new_index_lane(&mut self, class: Id, lane: u32, depth: u32) -> Option<(Id, bool)> {
        let node = self.graph.node(class).clone();
        let (ty, bits) = (node.ty.lane_type(), node.ty.lane_bits());
        if lane >= node.ty.lanes || node.place.is_some() || ty.is_float() {
            return None;
        } else if self.graph.constant(class).is_some() && ty.is_numeric() {
            return Some((self.graph.window(ty, class, lane * bits), false));
        } else if let Some(map) = self.graph.bits_of(&node) {
            let &[slice] = map.window(lane * bits, bits).slices() else { return None };
            let source =
                slice.source.filter(|&source| self.graph.ty(source).lane_type() == ty && slice.from % bits == 0)?;
            return self.index_lane(source, slice.from / bits, depth);
        }
        let constant = |index: usize, lane: u32| self.graph.constant_bits(node.children[index], 32 * lane, 32);
        match node.generic() {
            Some(Generic::InsertElement) if ty.is_pointer() => {
                let is_new = self.graph.integer(node.children[2])? == i64::from(lane);
                return self.index_lane(node.children[usize::from(is_new)], lane, depth);
            }
            Some(Generic::ShuffleVector) if ty.is_pointer() => {
                let (from, count) = (constant(2, lane)? as u32, self.graph.ty(node.children[0]).lanes);
                return self.index_lane(node.children[usize::from(from >= count)], from % count, depth);
            }
            _ => {}
        }
        let types = self.graph.types(&node.children);
        let is_lanewise = node.operation().is_some_and(|operation| operation.op.is_lanewise_at(node.ty, &types));
        if !is_lanewise && !matches!(node.kind, Kind::Gep { .. }) {
            return None;
        }
        let lanes = node.children.iter().map(|&child| self.index_lane(child, lane, depth));
        let (operands, induced): (SmallVec<[Id; 4]>, SmallVec<[bool; 4]>) = lanes.collect::<Option<_>>()?;
        let scalar = match node.operation() {
            Some(operation) => self.graph.apply(operation, ty, &operands, None),
            None => self.graph.add(Node::value(node.kind, ty, &operands)),
        };
        Some((scalar, induced.contains(&true) || self.vector_inductions.contains(&class)))
    }
}
