//! Fits a map of 512 bits to the shuffle unit.
//!
//! A register is *plain* if each half is an aligned half of some value, a constant, or unused: making one costs no
//! shuffle. The search runs each `vshuffle` and `vshift` backwards from the wanted bytes, and asks whether the two
//! operands that this calls for are plain, or one more such step from it.

use super::registers::{HALF, QUARTER, REGISTER, WORDS};
use super::registers::{broadcast, broadcast_lane, from_quarter, generation_of, intrinsic, join};
use super::rotations;
use crate::graph::{Bits, Graph, GraphBuilder, Id, Slice};
use crate::ir::{Constant, Lane, Type};
use crate::legalize::generic::fit_lanes::{best_base, by_lane, reinterpret};
use crate::ops::Generation;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Byte {
    Any,
    Constant(u8),
    /// A source, and the index of a byte in it.
    Of(Id, u32),
}

pub(super) type Register = [Byte; 64];

/// What fills one half of a plain register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Half {
    Unused,
    Constant,
    /// A source, and which of its halves.
    Of(Id, u32),
}

/// One instruction: for each byte of the result, which of the operands' 128 it takes.
pub(super) struct Move {
    pub is_shift: bool,
    pub control: u32,
    pub takes: [u8; 64],
}

/// The moves of one generation's shuffle unit.
pub(super) struct Unit {
    /// The modes of `vshuffle`, and then the shifts.
    pub moves: Vec<Move>,
    /// By a byte of the result and a place in a half register, a bit for each move that takes the byte from such a
    /// place.
    takers: [[u128; 32]; 64],
}

impl Unit {
    pub fn of(generation: Generation) -> &'static Unit {
        static UNITS: [OnceLock<Unit>; 2] = [const { OnceLock::new() }; 2];
        UNITS[generation as usize].get_or_init(|| Unit::new(generation))
    }

    fn new(generation: Generation) -> Unit {
        let shuffle = |control: u32| {
            let mode = Constant::splat(Type::I32, control.into());
            let map =
                generation.op("vshuffle").lane_map(WORDS, &[WORDS, WORDS, Type::I32], &[None, None, Some(&mode)])?;
            let bytes = map
                .0
                .iter()
                .flat_map(|run| (0..run.len / 8).map(move |byte| Some((64 * run.source? + run.from / 8 + byte) as u8)));
            Some(Move { is_shift: false, control, takes: bytes.collect::<Option<Vec<u8>>>()?.try_into().ok()? })
        };
        let moves: Vec<Move> =
            (0..generation.shuffle_modes()).filter_map(shuffle).chain((1..64).map(Move::shift)).collect();
        let mut takers = [[0; 32]; 64];
        for (number, step) in moves.iter().enumerate() {
            takers.iter_mut().zip(step.takes).for_each(|(places, from)| places[usize::from(from % 32)] |= 1 << number);
        }
        Unit { moves, takers }
    }
}

impl Move {
    pub fn shift(bytes: u32) -> Move {
        Move { is_shift: true, control: bytes, takes: std::array::from_fn(|byte| byte as u8 + bytes as u8) }
    }

    pub fn emit(&self, graph: &mut GraphBuilder, a: Id, b: Id) -> Id {
        let [zero, control] = [0, self.control].map(|value| graph.int(Type::I32, value.into()));
        match self.is_shift {
            true => intrinsic(graph, "vshift.I512.I512", WORDS, &[a, b, zero, control]),
            false => intrinsic(graph, "vshuffle", WORDS, &[a, b, control]),
        }
    }

    fn operands(&self, wanted: &Register) -> [Register; 2] {
        let mut operands = [[Byte::Any; 64]; 2];
        for (&byte, &from) in wanted.iter().zip(&self.takes) {
            operands[usize::from(from / 64)][usize::from(from % 64)] = byte;
        }
        operands
    }
}

/// The halves that put each byte at its position, if they are plain.
fn halves_for(bytes: impl Iterator<Item = (usize, Byte)>) -> Option<[Half; 4]> {
    let mut halves = [Half::Unused; 4];
    for (position, byte) in bytes {
        let needed = match byte {
            Byte::Any => continue,
            Byte::Constant(_) => Half::Constant,
            Byte::Of(source, index) => {
                (index as usize % 32 == position % 32).then_some(Half::Of(source, index / 32))?
            }
        };
        if ![Half::Unused, needed].contains(&std::mem::replace(&mut halves[position / 32], needed)) {
            return None;
        }
    }
    Some(halves)
}

fn is_plain(wanted: &Register) -> bool {
    halves_for(wanted.iter().copied().enumerate()).is_some()
}

/// The one instruction whose operands are plain with the least regrouping of halves.
fn one_step(unit: &'static Unit, wanted: &Register) -> Option<&'static Move> {
    let regrouping = |pair: &[Half]| match *pair {
        [Half::Of(a, low), Half::Of(b, high)] => u32::from(a != b || low % 2 != 0 || high != low + 1),
        [Half::Of(_, low), other] => low % 2 + u32::from(other == Half::Constant),
        [other, Half::Of(_, high)] => 1 - high % 2 + u32::from(other == Half::Constant),
        _ => 0,
    };
    let mut takers = u128::MAX;
    for (places, byte) in unit.takers.iter().zip(wanted) {
        if let Byte::Of(_, index) = byte {
            takers = Some(takers & places[*index as usize % 32]).filter(|&left| left != 0)?;
        }
    }
    let candidates = unit.moves.iter().enumerate().filter(|(number, _)| takers >> number & 1 == 1);
    let fitting = candidates.filter_map(|(_, step)| {
        let halves = halves_for(step.takes.iter().map(|&from| usize::from(from)).zip(wanted.iter().copied()))?;
        Some((halves.chunks(2).map(regrouping).sum::<u32>(), step))
    });
    fitting.min_by_key(|&(regrouping, _)| regrouping).map(|(_, step)| step)
}

/// The instruction whose operands take the fewest further ones, at most one each.
fn two_steps(unit: &'static Unit, wanted: &Register) -> Option<&'static Move> {
    let steps = |operand: &Register| if is_plain(operand) { Some(0) } else { one_step(unit, operand).map(|_| 1) };
    let fitting = unit
        .moves
        .iter()
        .filter_map(|step| Some((step.operands(wanted).iter().map(steps).sum::<Option<u32>>()?, step)));
    fitting.min_by_key(|&(steps, _)| steps).map(|(_, step)| step)
}

fn bytes_of(graph: &Graph, bits: &Bits) -> Option<Register> {
    let mut bytes = [Byte::Any; 64];
    for (source, at, slice) in bits.filled() {
        if (at | slice.from | slice.len) % 8 != 0 {
            return None;
        }
        for byte in 0..slice.len / 8 {
            bytes[(at / 8 + byte) as usize] = match graph.constant(source) {
                Some(_) => graph
                    .constant_bits(source, slice.from + 8 * byte, 8)
                    .map_or(Byte::Any, |bits| Byte::Constant(bits as u8)),
                None => Byte::Of(source, slice.from / 8 + byte),
            };
        }
    }
    Some(bytes)
}

/// The map of some bytes. A plain register gets all of each half, so that every map that needs it shares it.
fn bits_for(graph: &mut GraphBuilder, wanted: &Register) -> Bits {
    // Unused bytes of a constant repeat the others with a period of four, which keeps a splat a splat.
    let constant_at =
        |index: usize| if let Byte::Constant(bits) = wanted[index] { Some(Lane::Bits(bits.into())) } else { None };
    let like = |index: usize, period: usize| (index % period..64).step_by(period).find_map(constant_at);
    let lanes = (0..64)
        .map(|index| constant_at(index).or_else(|| [4, 2, 1].into_iter().find_map(|period| like(index, period))));
    let constant = lanes
        .collect::<Option<Vec<Lane>>>()
        .map(|lanes| graph.literal(Constant::from_lanes(Type::I8.with_lanes(64), lanes)));
    let constant_from = |from: u32, len: u32| Slice { source: constant, from, len };
    let Some([low, high, ..]) = halves_for(wanted.iter().copied().enumerate()) else {
        let slice = |(index, byte): (u32, &Byte)| match *byte {
            Byte::Any => Slice::gap(8),
            Byte::Constant(_) => constant_from(8 * index, 8),
            Byte::Of(source, index) => Slice::of(source, 8 * index, 8),
        };
        return (0..).zip(wanted).map(slice).collect();
    };
    let mut bits = Bits::default();
    for (position, half, other) in [(0, low, high), (1, high, low)] {
        match (half, other) {
            (Half::Of(source, index), _) => bits.push_window(&graph.joined(&[source]), HALF * index, HALF),
            (Half::Unused, Half::Of(source, index)) if index % 2 != position => {
                bits.push_window(&graph.joined(&[source]), HALF * (index ^ 1), HALF)
            }
            (Half::Constant, _) => bits.push(constant_from(HALF * position, HALF)),
            (Half::Unused, _) => bits.push(Slice::gap(HALF)),
        }
    }
    bits
}

pub(super) fn register(graph: &mut GraphBuilder, ty: Type, wanted: &Register) -> Id {
    let bits = bits_for(graph, wanted);
    graph.lanes(ty, &bits)
}

pub(super) fn fit(graph: &mut GraphBuilder, id: Id, bits: &Bits) {
    /// Up to this many inserts may beat a shuffle, which needs its scalars in a vector first.
    const FEW_INSERTS: u32 = 2;
    /// From here on they lose to a network of rotations.
    const MANY_INSERTS: u32 = 7;
    let (ty, unit) = (graph.ty(id), Unit::of(generation_of(graph)));
    let grain = 1 << bits.filled().fold(32, |all, (_, at, slice)| all | at | slice.from | slice.len).trailing_zeros();
    let lanes = if grain >= ty.lane_bits() && ty.lane_bits() == 32 || grain == ty.lane_bits() {
        ty
    } else {
        Type::int(if grain < 8 { 32 } else { grain }).with_lanes(REGISTER / if grain < 8 { 32 } else { grain })
    };
    let inserts = best_base(graph, bits, lanes.lane_bits()).1;
    let mut found = splats(graph, ty, bits);
    let mut is_settled = !found.is_empty() && bits.filled().count() > 1;
    if let Some(wanted) = bytes_of(graph, bits).filter(|_| !is_settled) {
        let has_scalars =
            bits.sources().iter().any(|&source| graph.constant(source).is_none() && graph.ty(source).bits() < QUARTER);
        is_settled = is_plain(&wanted) && !has_scalars;
        if is_settled {
            found.push(plain(graph, ty, bits, &wanted));
        } else if let Some(step) = one_step(unit, &wanted)
            .or_else(|| two_steps(unit, &wanted).filter(|_| !has_scalars))
            .filter(|_| !is_plain(&wanted))
        {
            let [a, b] = step
                .operands(&wanted)
                .map(|operand| operand.iter().any(|&byte| byte != Byte::Any).then(|| register(graph, WORDS, &operand)));
            found.extend(a.or(b).map(|either| step.emit(graph, a.unwrap_or(either), b.unwrap_or(either))));
        }
        if !is_settled && found.is_empty() && !has_scalars && inserts > MANY_INSERTS {
            found.extend(rotations::fit(graph, lanes.lane_bits(), &wanted));
        }
        if !is_settled {
            found.extend(blend(graph, lanes.lane_bits(), &wanted, if found.is_empty() { inserts } else { 2 }));
        }
    }
    if !is_settled && (found.is_empty() || inserts <= FEW_INSERTS) {
        found.extend(by_lane(graph, lanes, bits));
    }
    for fitted in found {
        let fitted = reinterpret(graph, ty, fitted);
        graph.refine(id, fitted);
    }
}

fn plain(graph: &mut GraphBuilder, ty: Type, bits: &Bits, wanted: &Register) -> Id {
    match bits.as_stretch() {
        Some((source, 0)) if graph.ty(source).bits() == QUARTER => {
            let words = graph.window(Type::I32.with_lanes(4), source, 0);
            from_quarter(graph, words)
        }
        _ => {
            let whole = bits_for(graph, wanted);
            join(graph, ty, [0, HALF].map(|from| whole.window(from, HALF)))
        }
    }
}

fn splats(graph: &mut GraphBuilder, ty: Type, bits: &Bits) -> Vec<Id> {
    let Some(slice) = [8, 16, 32, 64, QUARTER].into_iter().find_map(|len| bits.as_splat(len)) else {
        return Vec::new();
    };
    if slice.len == QUARTER && bits.filled().count() == 1 {
        return Vec::new();
    }
    let from_scalar = (slice.len < QUARTER).then(|| broadcast(graph, ty, slice));
    from_scalar.into_iter().chain(broadcast_lane(graph, slice)).collect()
}

/// Selects among registers that each need at most one shift or broadcast, if there are at most `limit` of them.
fn blend(graph: &mut GraphBuilder, lane_bits: u32, wanted: &Register, limit: u32) -> Option<Id> {
    let mut groups: Vec<(Option<(Id, i64)>, Register)> = Vec::new();
    for (position, &byte) in wanted.iter().enumerate().filter(|(_, byte)| **byte != Byte::Any) {
        let key = match byte {
            Byte::Of(source, index) if graph.ty(source).is_vector() => {
                Some((source, i64::from(index) - position as i64))
            }
            Byte::Of(source, index) => Some((
                source,
                (i64::from(index) - position as i64).rem_euclid(i64::from(graph.ty(source).bits().div_ceil(8))),
            )),
            _ => None,
        };
        let known = groups.iter().position(|(known, _)| *known == key).unwrap_or(groups.len());
        groups.resize(groups.len().max(known + 1), (key, [Byte::Any; 64]));
        groups[known].1[position] = byte;
    }
    if groups.len() < 2
        || groups.len() as u32 > limit.max(2)
        || (groups.len() > 2 && 3 * groups.len() as u32 > 2 * limit)
    {
        return None;
    }
    let ty = Type::int(lane_bits).with_lanes(REGISTER / lane_bits);
    let mut blended = register(graph, ty, &groups[0].1);
    for (_, group) in &groups[1..] {
        let lanes = group.chunks(lane_bits as usize / 8).enumerate();
        let taken = lanes
            .fold(0_u64, |mask, (lane, bytes)| mask | u64::from(bytes.iter().any(|&byte| byte != Byte::Any)) << lane);
        let other = register(graph, ty, group);
        blended = select_lanes(graph, blended, other, taken);
    }
    Some(blended)
}

/// The lanes of `other` whose bits are set in `taken`, and the rest of `first`.
pub(super) fn select_lanes(graph: &mut GraphBuilder, first: Id, other: Id, taken: u64) -> Id {
    let ty = graph.ty(first);
    let words = [taken, taken >> 32].map(|word| Lane::Bits(word & u64::from(u32::MAX)));
    let mask = match ty.lane_bits() {
        8 => Constant::from_lanes(Type::I32.with_lanes(2), words),
        _ => Constant::splat(Type::I32, taken),
    };
    let operands = [first, other, graph.literal(mask)];
    intrinsic(graph, &format!("vsel{}", ty.lane_bits()), ty, &operands)
}
