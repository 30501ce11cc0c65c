//! Building values that only move bits.

use crate::graph::{Bits, GraphBuilder, Id, Kind, Node, Slice};
use crate::ir::{Constant, Lane, Type};
use crate::ops::Run;

impl GraphBuilder<'_> {
    pub fn lanes(&mut self, ty: Type, bits: &Bits) -> Id {
        debug_assert_eq!(ty.bits(), bits.width());
        let is_undefined =
            |constant: &Constant| constant.lanes().is_some_and(|lanes| lanes.iter().all(|lane| lane.bits().is_none()));
        let canonical = |source: Id| match self.constant(source) {
            Some(constant) if is_undefined(constant) => None,
            _ => Some(self.find(self.constant_class(source).unwrap_or(source))),
        };
        let bits: Bits =
            bits.slices().iter().map(|&slice| Slice { source: slice.source.and_then(canonical), ..slice }).collect();
        let sources = bits.sources();
        let is_constant = |&source: &Id| self.constant(source).is_some_and(|constant| constant.lanes().is_some());
        if sources.iter().all(is_constant) && !self.has_unused_registers(&bits) {
            return self.literal(self.gather_constant(ty, &bits));
        }
        if let [Slice { source: Some(source), from: 0, .. }] = bits.slices()[..]
            && self.ty(source) == ty
        {
            return source;
        }
        let index = |source: Id| sources.iter().position(|&known| known == source).map(|index| index as u32);
        let runs = bits.slices().iter().map(|slice| Run {
            source: slice.source.and_then(index),
            from: slice.from,
            len: slice.len,
        });
        self.add(Node::value(Kind::Lanes(runs.collect()), ty, &sources))
    }

    /// Whether a map fills only the lower half of several registers, where the back end would fill them all for a
    /// constant.
    fn has_unused_registers(&self, bits: &Bits) -> bool {
        let end = bits.filled().last().map(|(_, at, slice)| at + slice.len);
        self.model.marks_accumulators()
            && bits.width() > self.model.vector_bits
            && bits.width().is_power_of_two()
            && end.is_some_and(|end| 2 * end <= bits.width())
    }

    /// Like [`GraphBuilder::lanes`], for a map that may transpose several registers.
    pub fn regroup(&mut self, ty: Type, bits: &Bits) -> Id {
        let class = self.lanes(ty, bits);
        let is_fine_grained = bits.slices().iter().any(|slice| slice.len < self.model.memory.access_bits);
        match self.node(class).clone() {
            Node { kind: Kind::Lanes(runs), children, .. } if is_fine_grained && ty.bits() > self.model.vector_bits => {
                self.add(Node::value(Kind::Regroup(runs), ty, &children))
            }
            _ => class,
        }
    }

    /// The same bits in another type. Where the value is itself such a view, that is undone.
    pub fn reinterpreted(&mut self, ty: Type, value: Id) -> Id {
        let node = self.definition(value);
        let whole = self.bits_of(node).filter(|_| matches!(node.kind, Kind::Lanes(_))).unwrap_or(self.joined(&[value]));
        self.lanes(ty, &whole)
    }

    /// `ty.bits()` bits of a value from bit `from` on. Bits past its end may be anything.
    pub fn window(&mut self, ty: Type, value: Id, from: u32) -> Id {
        self.lanes(ty, &self.joined(&[value]).window(from, ty.bits()))
    }

    pub fn concat(&mut self, ty: Type, values: &[Id]) -> Id {
        self.lanes(ty, &self.joined(values).window(0, ty.bits()))
    }

    /// A scalar in `lanes` lanes; 0 lanes give the scalar.
    pub fn splat(&mut self, lanes: u32, scalar: Id) -> Id {
        let ty = self.ty(scalar).with_lanes(lanes);
        if lanes == 0 { scalar } else { self.concat(ty, &vec![scalar; lanes as usize]) }
    }

    /// The scalar that every lane of a class holds.
    pub fn uniform(&mut self, class: Id) -> Option<Id> {
        let ty = self.ty(class);
        if !ty.is_vector() {
            return Some(class);
        }
        if let Some(constant) = self.constant(class) {
            return constant.as_splat().map(|bits| self.literal(Constant::splat(ty.lane_type(), bits)));
        }
        let maps = self.alternatives(class).into_iter().filter(|&id| matches!(self.node(id).kind, Kind::Lanes(_)));
        let slice = maps.filter_map(|id| self.bits_of(self.node(id))?.as_splat(ty.lane_bits())).next()?;
        Some(self.lanes(ty.lane_type(), &Bits::from_iter([slice])))
    }

    /// Lanes that may be anything copy the first defined one, which keeps a splat a splat.
    fn gather_constant(&self, ty: Type, bits: &Bits) -> Constant {
        let width = ty.lane_bits();
        let lane = |index: u32| {
            let window = bits.window(index * width, width);
            let parts = window
                .filled()
                .filter_map(|(source, at, slice)| Some(self.constant_bits(source, slice.from, slice.len)? << at));
            parts.reduce(|a, b| a | b)
        };
        let lanes: Vec<Option<u64>> = (0..ty.lane_count()).map(lane).collect();
        let filler = lanes.iter().flatten().next();
        Constant::from_lanes(
            ty,
            lanes.iter().map(|lane| lane.as_ref().or(filler).map_or(Lane::Undef, |&bits| Lane::Bits(bits))),
        )
    }
}
