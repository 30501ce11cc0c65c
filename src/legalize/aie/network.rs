//! Transposes many registers at once, in rounds of `vshuffle`.
//!
//! A transposition whose sides are powers of two permutes the *bits* of each byte's number. So does a pair of
//! `vshuffle` modes, on the seven bits that number the bytes of two registers; and any bit that numbers registers or
//! their halves can take the top two of those places for free. A breadth-first search finds the fewest rounds.

use super::registers::{HALF, WORDS, generation_of};
use super::shuffles::{Move, Unit};
use crate::graph::{Bits, GraphBuilder, Id, Slice};
use crate::ops::Generation;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::sync::OnceLock;

/// The bits that number the bytes of a half register.
const INNER: usize = 5;
const MAX_ROUNDS: usize = 4;

/// For each of the inner places, which bit of the result's byte number sits there.
type Arrangement = [u8; INNER];

/// One or two instructions that permute `takes.len()` bits: place `p` of the result was place `takes[p]`.
struct Round {
    moves: &'static [Move],
    takes: Vec<usize>,
}

fn rounds_of(generation: Generation) -> &'static [Round] {
    static ROUNDS: [OnceLock<Vec<Round>>; 2] = [const { OnceLock::new() }; 2];
    ROUNDS[generation as usize].get_or_init(|| {
        let shuffles = &Unit::of(generation).moves[..generation.shuffle_modes() as usize];
        let round = |moves: &'static [Move]| {
            let sources: Vec<usize> = moves.iter().flat_map(|step| step.takes).map(usize::from).collect();
            Some(Round { moves, takes: bit_permutation(&sources)? })
        };
        shuffles.windows(2).chain(shuffles.chunks(1)).filter_map(round).collect()
    })
}

/// If byte `i` comes from `sources[i]` by a permutation of its number's bits, where each bit comes from.
fn bit_permutation(sources: &[usize]) -> Option<Vec<usize>> {
    let takes: Vec<usize> =
        (0..sources.len().checked_ilog2()?).map(|bit| sources[1 << bit].trailing_zeros() as usize).collect();
    let is_permutation = sources.len().is_power_of_two() && (0..takes.len()).all(|bit| takes.contains(&bit));
    let moved = |byte: usize| takes.iter().enumerate().map(|(bit, from)| (byte >> bit & 1) << from).sum::<usize>();
    (is_permutation && sources.iter().enumerate().all(|(byte, &source)| source == moved(byte))).then_some(takes)
}

/// The rounds that sort the inner bits, each with the outer bits that it brings in.
fn search(generation: Generation, start: Arrangement, bits: u8) -> Option<Vec<(&'static Round, Vec<u8>)>> {
    let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([(start, Vec::new())]));
    while let Some((arrangement, rounds)) = pending.pop_front() {
        if arrangement.iter().enumerate().all(|(place, &bit)| usize::from(bit) == place) {
            return Some(rounds);
        }
        // Bits that end up outside are interchangeable, so two of them are enough to try.
        let outside = (0..bits).filter(|bit| !arrangement.contains(bit));
        let outside: Vec<u8> = outside
            .clone()
            .filter(|&bit| usize::from(bit) < INNER)
            .chain(outside.filter(|&bit| usize::from(bit) >= INNER).take(2))
            .collect();
        for round in rounds_of(generation).iter().filter(|_| rounds.len() < MAX_ROUNDS) {
            for (&fifth, &sixth) in outside.iter().flat_map(|fifth| outside.iter().map(move |sixth| (fifth, sixth))) {
                let brought = &[fifth, sixth][..round.takes.len() - INNER];
                let before = |place: usize| if place < INNER { arrangement[place] } else { brought[place - INNER] };
                let next: Arrangement = std::array::from_fn(|place| before(round.takes[place]));
                if (fifth != sixth) == (brought.len() == 2) && seen.insert(next.map(|bit| bit.min(INNER as u8))) {
                    pending.push_back((next, [&rounds[..], &[(round, brought.to_vec())]].concat()));
                }
            }
        }
    }
    None
}

/// The same bits, in terms of the last round's results. `None` unless the map is such a transposition.
pub(super) fn transposed(graph: &mut GraphBuilder, bits: &Bits) -> Option<Bits> {
    let mut bytes = Vec::new();
    for slice in bits.slices() {
        ((slice.from | slice.len) % 8 == 0).then_some(())?;
        bytes.extend((slice.from / 8..(slice.from + slice.len) / 8).map(|byte| Some((slice.source?, byte))));
    }
    let bytes: Vec<(Id, u32)> = bytes.into_iter().collect::<Option<_>>()?;
    // Halves are numbered in the order in which the result first takes their first byte.
    let starts: Vec<(Id, u32)> = bytes.iter().copied().filter(|(_, byte)| byte % 32 == 0).collect();
    let numbers: BTreeMap<(Id, u32), usize> = starts.iter().copied().zip(0..).collect();
    let sources: Vec<usize> = bytes
        .iter()
        .map(|&(source, byte)| Some(32 * numbers.get(&(source, byte & !31))? + byte as usize % 32))
        .collect::<Option<_>>()?;
    let takes = bit_permutation(&sources)?;
    let label = |place: usize| takes.iter().position(|&from| from == place).map(|bit| bit as u8);
    let mut inner: Vec<u8> = (0..INNER).map(label).collect::<Option<_>>()?;
    let rounds = search(generation_of(graph), inner[..].try_into().ok()?, takes.len() as u8)
        .filter(|rounds| !rounds.is_empty())?;

    // Each half is known by the result's byte number with all inner bits clear.
    let key = |number: usize| {
        (INNER..takes.len()).filter_map(|place| Some((number >> (place - INNER) & 1) << label(place)?)).sum::<usize>()
    };
    let mut halves: BTreeMap<usize, Slice> = starts
        .iter()
        .enumerate()
        .map(|(number, &(source, byte))| (key(number), Slice::of(source, 8 * byte, HALF)))
        .collect();
    for (round, brought) in rounds {
        let before: Vec<u8> = inner.iter().chain(&brought).copied().collect();
        let after: Vec<u8> = round.takes.iter().map(|&place| before[place]).collect();
        let spread = |outer: &[u8], number: usize| {
            outer.iter().enumerate().map(|(place, bit)| (number >> place & 1) << bit).sum::<usize>()
        };
        let mut next = BTreeMap::new();
        for &first in halves.keys().filter(|&&key| key & spread(&brought, 3) == 0) {
            let register = |index: usize| {
                (2 * index..2 * index + 2).map(|half| halves[&(first | spread(&brought, half))]).collect::<Bits>()
            };
            let [a, b] = [0, round.moves.len() - 1].map(|index| graph.lanes(WORDS, &register(index)));
            for (index, step) in round.moves.iter().enumerate() {
                let result = step.emit(graph, a, b);
                next.extend((0..2).map(|half| {
                    (first | spread(&after[INNER..], 2 * index + half), Slice::of(result, HALF * half as u32, HALF))
                }));
            }
        }
        (halves, inner) = (next, after[..INNER].to_vec());
    }
    Some(halves.into_values().collect())
}
