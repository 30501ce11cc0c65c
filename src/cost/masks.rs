//! What Peano makes of a `shufflevector` on AIE2P, where lane moves are generic IR.
//!
//! Its combiner knows a few kinds of mask and tries them in a fixed order. It builds any other lane by lane.

use crate::ir::{Constant, Type};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A sequence of more extracts, inserts, shifts and selects than this counts as going lane by lane.
const MAX_MATCHED_STEPS: u32 = 8;
/// The narrowest part of a register that has a name of its own, and a whole register.
const SUBREGISTER: u32 = 256;
const REGISTER: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Matched,
    ByLane,
    /// The back end stops, or reads the wrong operand.
    Broken,
}

/// The instructions that a mask becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    pub moves: u32,
    /// How many of those only set the index register for an insert.
    indices: u32,
    /// The shift amounts and lane masks that it needs in scalar registers.
    pub constants: u32,
}

impl Sequence {
    fn of(moves: u32) -> Sequence {
        Sequence { moves, ..Sequence::default() }
    }

    /// Each lane is extracted, its index is set, and it is inserted.
    fn inserting(self, lanes: u32) -> Sequence {
        Sequence { moves: self.moves + 3 * lanes, indices: self.indices + lanes, ..self }
    }
}

struct Mask {
    /// The lane that each lane takes, unless it is poison.
    picks: SmallVec<[Option<u32>; 64]>,
    /// Of one operand.
    source_lanes: u32,
    lane_bits: u32,
}

/// How a mask on operands of type `source` is selected.
pub fn select(source: Type, mask: &Constant) -> Option<(Selection, Sequence)> {
    let picks = mask.lanes()?.iter().map(|lane| lane.bits().map(|pick| pick as u32)).collect();
    let mask = Mask { picks, source_lanes: source.lanes, lane_bits: source.lane_bits() };
    if !mask.source_lanes.is_power_of_two() || !mask.lanes().is_power_of_two() || mask.lane_bits < 8 {
        return None;
    }
    let kinds: [fn(&Mask) -> Option<Outcome>; 7] =
        [Mask::extract, Mask::blend, Mask::repeat, Mask::inserts, Mask::pieces, Mask::splat_with_inserts, Mask::join];
    Some(match kinds.iter().find_map(|kind| kind(&mask)) {
        Some(Ok(sequence)) if sequence.moves - sequence.indices <= MAX_MATCHED_STEPS => (Selection::Matched, sequence),
        Some(Ok(sequence)) => (Selection::ByLane, sequence),
        Some(Err(Broken)) => (Selection::Broken, Sequence::default()),
        None => (Selection::ByLane, Sequence::of(mask.by_lane())),
    })
}

struct Broken;

/// What becomes of a mask that is of some kind.
type Outcome = Result<Sequence, Broken>;

impl Mask {
    fn lanes(&self) -> u32 {
        self.picks.len() as u32
    }

    fn bits(&self) -> u32 {
        self.lanes() * self.lane_bits
    }

    fn source_bits(&self) -> u32 {
        self.source_lanes * self.lane_bits
    }

    /// Each lane that is not poison, with its pick.
    fn defined(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..).zip(&self.picks).filter_map(|(lane, pick)| Some((lane, (*pick)?)))
    }

    /// Where each piece of so many lanes comes from, if each is poison or starts at a multiple of its length.
    fn piece_starts(&self, length: u32) -> Option<SmallVec<[Option<u32>; 8]>> {
        let mut starts: SmallVec<[Option<u32>; 8]> =
            std::iter::repeat_n(None, (self.lanes() / length) as usize).collect();
        for (lane, pick) in self.defined() {
            let start = pick - pick % length;
            if pick % length != lane % length
                || *starts.get_mut((lane / length) as usize)?.get_or_insert(start) != start
            {
                return None;
            }
        }
        Some(starts)
    }

    /// Two pieces of 128 bits share a subregister by a shift and a select. A piece that lies in the upper half of its
    /// own takes a shift before that.
    fn joining(&self, starts: &[Option<u32>], length: u32) -> Sequence {
        if length * self.lane_bits >= SUBREGISTER {
            return Sequence::default();
        }
        let pairs = starts.iter().skip(1).step_by(2).flatten().count() as u32;
        let is_upper = |start: &u32| start % self.source_lanes / length % 2 == 1;
        let shifted = starts.iter().flatten().copied().filter(is_upper).collect::<FxHashSet<u32>>().len() as u32;
        Sequence { constants: 2 * pairs.min(1) + shifted.min(1), ..Sequence::of(2 * pairs + shifted) }
    }

    fn strays_from(&self, start: u32) -> u32 {
        self.defined().filter(|&(lane, pick)| pick != start + lane).count() as u32
    }

    /// One piece of the first operand.
    fn extract(&self) -> Option<Outcome> {
        let Some(start) = self.piece_starts(self.lanes())?[0] else { return Some(Ok(Sequence::default())) };
        if self.lanes() > self.source_lanes || start >= self.source_lanes {
            return None;
        }
        let moves = match (self.source_bits(), self.bits()) {
            (source, result) if source == result => 0,
            (64, 32) | (_, SUBREGISTER..) => 0,
            (_, 128) => start / self.lanes() % 2,
            (SUBREGISTER.., 32 | 64) => 1,
            _ => return Some(Err(Broken)),
        };
        Some(Ok(Sequence::of(moves)))
    }

    /// Each lane stays where it is in one of the operands.
    fn blend(&self) -> Option<Outcome> {
        let has_types =
            self.source_bits() == REGISTER && self.lane_bits < 64 && [SUBREGISTER, REGISTER].contains(&self.bits());
        let stays = |first: u32| self.defined().all(|(lane, pick)| pick % self.source_lanes == first + lane);
        (has_types && (stays(0) || stays(self.source_lanes - self.lanes())))
            .then_some(Ok(Sequence { constants: 1, ..Sequence::of(1) }))
    }

    /// One lane or one piece, over and over.
    fn repeat(&self) -> Option<Outcome> {
        let longest = self.lanes().min(self.source_lanes);
        let (_, first) = self.defined().next()?;
        (0..=longest.ilog2()).map(|power| 1 << power).find_map(|length: u32| {
            let start = first - first % length;
            self.defined().all(|(lane, pick)| pick == start + lane % length).then_some(())?;
            let is_whole = length == self.source_lanes && start == 0;
            let mut sequence = match length * self.lane_bits {
                _ if length == 1 => Sequence::of(1),
                32 | 64 if is_whole || self.source_bits() >= SUBREGISTER => Sequence::of(1),
                128 if length < longest => self.joining(&[Some(start); 2], length),
                SUBREGISTER.. if length < longest => Sequence::default(),
                _ => return None,
            };
            // A broadcast fills a register. A longer piece is copied from the start.
            let filled = if length > 1 && length * self.lane_bits >= 128 {
                SUBREGISTER.max(length * self.lane_bits)
            } else {
                REGISTER
            };
            sequence.moves += (self.bits() / filled).saturating_sub(1);
            Some(if self.bits() < 128 || start >= self.source_lanes { Err(Broken) } else { Ok(sequence) })
        })
    }

    /// The first operand in order, but for fewer than half its lanes. Each of those is extracted and inserted.
    fn inserts(&self) -> Option<Outcome> {
        let applies = if self.lanes() > self.source_lanes {
            self.defined().all(|(_, pick)| pick < self.source_lanes)
        } else {
            self.lanes() == self.source_lanes || [SUBREGISTER, REGISTER].contains(&self.source_bits())
        };
        let strays = self.strays_from(0);
        (applies && (1..self.source_lanes / 2).contains(&strays)).then_some(Ok(Sequence::default().inserting(strays)))
    }

    /// Pieces of both operands, in runs that each start at lane 0 or at a power of two.
    fn pieces(&self) -> Option<Outcome> {
        let lengths = (1..=4).map(|power| self.lanes() >> power);
        let mut lengths = lengths.filter(|length| self.lanes() == self.source_lanes && length * self.lane_bits >= 128);
        lengths.find_map(|length| {
            let starts = self.piece_starts(length)?;
            let mut next = None;
            for start in &starts {
                let start = (*start)?;
                (next == Some(start) || (start % self.source_lanes).count_ones() <= 1).then_some(())?;
                next = Some(start + length);
            }
            Some(Ok(self.joining(&starts, length)))
        })
    }

    fn splat_with_inserts(&self) -> Option<Outcome> {
        if self.lanes() != self.source_lanes || self.bits() < 128 {
            return None;
        }
        let commonest = self.sorted_picks().chunk_by(|a, b| a == b).map(<[u32]>::len).max()?;
        let strays = (self.defined().count() - commonest) as u32;
        (2 * strays <= self.lanes()).then_some(Ok(Sequence::of(1).inserting(strays)))
    }

    /// Whole operands, in any order.
    fn join(&self) -> Option<Outcome> {
        let starts = self.piece_starts(self.source_lanes).filter(|_| self.lanes() > self.source_lanes)?;
        match self.source_bits() {
            32 => Some(if self.bits() == 64 { Ok(Sequence::default()) } else { Err(Broken) }),
            128.. => Some(Ok(self.joining(&starts, self.source_lanes))),
            _ => None,
        }
    }

    /// An extract for each lane that is read, and a push for each that is written.
    fn by_lane(&self) -> u32 {
        let picks = self.sorted_picks();
        (picks.chunk_by(|a, b| a == b).count() + picks.len()) as u32
    }

    fn sorted_picks(&self) -> Vec<u32> {
        let mut picks: Vec<u32> = self.defined().map(|(_, pick)| pick).collect();
        picks.sort_unstable();
        picks
    }
}
