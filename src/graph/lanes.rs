//! Lane maps: the one form of every operation that only moves bits.
//!
//! Maps count in bits, so that bitcasts, masks and scalars compose with shuffles.

use super::{Graph, Id, Kind, Node};
use crate::ir::low_bits;
use crate::ops::Run;
use smallvec::SmallVec;

/// A string of bits, as slices of classes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    slices: Vec<Slice>,
    /// Where each slice ends in the string.
    ends: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    /// `None` for bits that may be anything.
    pub source: Option<Id>,
    pub from: u32,
    pub len: u32,
}

impl Slice {
    pub fn of(source: Id, from: u32, len: u32) -> Slice {
        Slice { source: Some(source), from, len }
    }

    pub fn gap(len: u32) -> Slice {
        Slice { source: None, from: 0, len }
    }
}

impl Bits {
    pub fn width(&self) -> u32 {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn slices(&self) -> &[Slice] {
        &self.slices
    }

    /// The slices that are not gaps, each with its source and its position in the string.
    pub fn filled(&self) -> impl Iterator<Item = (Id, u32, Slice)> {
        self.slices.iter().zip(&self.ends).filter_map(|(&slice, end)| Some((slice.source?, end - slice.len, slice)))
    }

    pub fn sources(&self) -> SmallVec<[Id; 4]> {
        let mut sources = SmallVec::new();
        for (source, ..) in self.filled() {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        sources
    }

    pub fn push(&mut self, slice: Slice) {
        let end = self.width() + slice.len;
        match self.slices.last_mut() {
            _ if slice.len == 0 => return,
            Some(last)
                if last.source == slice.source && (last.source.is_none() || last.from + last.len == slice.from) =>
            {
                last.len += slice.len;
                self.ends.pop();
            }
            _ => self.slices.push(if slice.source.is_some() { slice } else { Slice::gap(slice.len) }),
        }
        self.ends.push(end);
    }

    /// Appends `len` bits of `other` from `from` on, and a gap for any past its end.
    pub fn push_window(&mut self, other: &Bits, from: u32, len: u32) {
        let first = other.ends.partition_point(|&end| end <= from);
        let mut at = from;
        for (slice, &end) in other.slices[first..].iter().zip(&other.ends[first..]) {
            let taken = end.min(from + len) - at;
            if taken == 0 {
                break;
            }
            self.push(Slice { source: slice.source, from: slice.from + slice.len - (end - at), len: taken });
            at += taken;
        }
        self.push(Slice::gap(from + len - at));
    }

    pub fn window(&self, from: u32, len: u32) -> Bits {
        let mut window = Bits::default();
        window.push_window(self, from, len);
        window
    }

    /// Replaces each source for which `inner` has a string.
    pub fn composed<'b>(&self, inner: impl Fn(Id) -> Option<&'b Bits>) -> Bits {
        let mut composed = Bits::default();
        for &slice in &self.slices {
            match slice.source.and_then(&inner) {
                Some(bits) => composed.push_window(bits, slice.from, slice.len),
                None => composed.push(slice),
            }
        }
        composed
    }

    /// The source and offset, if all that is filled comes from one stretch of one source.
    pub fn as_stretch(&self) -> Option<(Id, i64)> {
        let mut stretches = self.filled().map(|(source, at, slice)| (source, i64::from(slice.from) - i64::from(at)));
        stretches.next().filter(|&first| stretches.all(|stretch| stretch == first))
    }

    /// The `len` bits that the string repeats, gaps aside.
    pub fn as_splat(&self, len: u32) -> Option<Slice> {
        let mut filled = self.filled();
        let (_, at, first) = filled.next()?;
        (first.len == len && at % len == 0 && filled.all(|(_, at, slice)| slice == first && at % len == 0))
            .then_some(first)
    }
}

impl FromIterator<Slice> for Bits {
    fn from_iter<I: IntoIterator<Item = Slice>>(slices: I) -> Bits {
        let mut bits = Bits::default();
        slices.into_iter().for_each(|slice| bits.push(slice));
        bits
    }
}

impl Graph<'_> {
    /// The map of a node that only moves bits.
    pub fn bits_of(&self, node: &Node) -> Option<Bits> {
        let slices = |runs: &[Run]| {
            let source = |run: &Run| run.source.map(|index| self.find(node.children[index as usize]));
            runs.iter().map(|run| Slice { source: source(run), from: run.from, len: run.len }).collect()
        };
        match &node.kind {
            Kind::Lanes(runs) => Some(slices(runs)),
            // Big-endian bitcasts number their lanes the other way round.
            Kind::Apply(operation) if node.ty.is_numeric() && !self.module.layout.is_big_endian() => {
                let map =
                    operation.op.lane_map(node.ty, &self.types(&node.children), &self.constants(&node.children))?;
                Some(slices(&map.0))
                    .filter(|bits: &Bits| bits.filled().all(|(source, ..)| self.ty(source).is_numeric()))
            }
            _ => None,
        }
    }

    /// The values laid end to end.
    pub fn joined(&self, values: &[Id]) -> Bits {
        values.iter().map(|&value| Slice::of(value, 0, self.ty(value).bits())).collect()
    }

    /// Up to 64 bits of a constant class. Undefined lanes read as `None`.
    pub fn constant_bits(&self, class: Id, from: u32, len: u32) -> Option<u64> {
        let constant = self.constant(class)?;
        let (lanes, width) = (constant.lanes()?, constant.ty.lane_bits());
        let touched = (from / width..(from + len).div_ceil(width))
            .filter_map(|lane| Some((lane * width, lanes[lane as usize].bits()?)));
        let parts = touched.map(|(at, bits)| if at < from { bits >> (from - at) } else { bits << (at - from) });
        parts.reduce(|a, b| a | b).map(|bits| low_bits(bits, len))
    }
}
