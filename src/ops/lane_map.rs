//! The one form of all lane movement: where each bit of a result comes from.

use super::datum::{Cells, regroup};
use super::{Datum, Machine};
use crate::ir::{Constant, Type};

/// Runs laid end to end from bit 0 of the result. Neighbours that continue each other are merged.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneMap(pub Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Run {
    /// The operand that the bits come from, or `None` for unspecified bits.
    pub source: Option<u32>,
    /// The first bit in that operand, and 0 for unspecified bits.
    pub from: u32,
    pub len: u32,
}

/// One use of an operation, as far as it is known without running it.
pub(super) struct Site<'a> {
    pub ty: Type,
    pub operands: &'a [Type],
    pub constants: &'a [Option<&'a Constant>],
}

impl Run {
    pub fn of(source: u32, from: u32, len: u32) -> Run {
        Run { source: Some(source), from, len }
    }

    pub fn unspecified(len: u32) -> Run {
        Run { source: None, from: 0, len }
    }
}

impl LaneMap {
    pub fn push(&mut self, run: Run) {
        match self.0.last_mut() {
            _ if run.len == 0 => {}
            Some(last) if last.source == run.source && (run.source.is_none() || last.from + last.len == run.from) => {
                last.len += run.len;
            }
            _ => self.0.push(run),
        }
    }

    /// The width of the result.
    pub fn bits(&self) -> u32 {
        self.0.iter().map(|run| run.len).sum()
    }

    /// `len` bits of operand `part` over those of operand `whole`, or of nothing, at bit `at` of a result of `bits`.
    pub(super) fn overlay(bits: u32, whole: Option<u32>, part: u32, at: u32, len: u32) -> LaneMap {
        let keep = |from, len| whole.map_or(Run::unspecified(len), |whole| Run::of(whole, from, len));
        [keep(0, at), Run::of(part, 0, len), keep(at + len, bits - at - len)].into_iter().collect()
    }

    /// Moves the bits of `operands` into lanes of `width` bits.
    pub fn apply(&self, operands: &[&Datum], width: u32, machine: &mut Machine) -> Cells {
        let mut pieces = Vec::new();
        for run in &self.0 {
            let source = run.source.map(|index| &operands[index as usize].cells);
            let lane = source.map_or(width, |cells| cells[0].bits.width());
            let (mut at, end) = (run.from, run.from + run.len);
            while at < end {
                let len = (lane - at % lane).min(end - at);
                pieces.push(match source {
                    Some(cells) => cells[(at / lane) as usize].slice(at % lane, len),
                    None => machine.unspecified(len),
                });
                at += len;
            }
        }
        regroup(&pieces, width)
    }
}

impl FromIterator<Run> for LaneMap {
    fn from_iter<I: IntoIterator<Item = Run>>(runs: I) -> LaneMap {
        let mut map = LaneMap::default();
        runs.into_iter().for_each(|run| map.push(run));
        map
    }
}

impl Site<'_> {
    pub fn constant(&self, operand: usize) -> Option<&Constant> {
        *self.constants.get(operand)?
    }

    /// An operand's value, if it is a constant below `limit`.
    pub fn index(&self, operand: usize, limit: u32) -> Option<u32> {
        self.constant(operand)?.as_splat().filter(|&value| value < limit.into()).map(|value| value as u32)
    }
}
