//! Fits a map that no short sequence of shuffles gives, such as a reversal or every third lane, to a barrel shifter.
//!
//! The sources are first blended into one register, each rotated so that no two wanted lanes share a place. Every lane
//! then has some distance to go round that register. One stage for each bit of the distances rotates the register by
//! that bit, with `vshift`, and keeps the rotated lanes where they have to move, with `vsel`. It fails if two lanes
//! would meet on the way. They never do where the source of lane `i` is `a*i + b` with `a` odd.

use super::registers::{REGISTER, WORDS};
use super::shuffles::{Byte, Move, Register, register, select_lanes};
use crate::graph::{GraphBuilder, Id};
use crate::ir::Type;
use crate::legalize::generic::fit_lanes::reinterpret;
use std::collections::BTreeMap;

/// Each source costs a rotation and a blend.
const MAX_SOURCES: usize = 8;

/// A lane of the result, and the lane of a source register that it takes.
#[derive(Clone, Copy)]
struct Route {
    to: u32,
    from: u32,
    /// Which source.
    source: usize,
    /// The lane of the blended register.
    start: u32,
}

pub(super) fn fit(graph: &mut GraphBuilder, lane_bits: u32, wanted: &Register) -> Option<Id> {
    let (lanes, bytes) = (REGISTER / lane_bits, lane_bits / 8);
    let ty = Type::int(lane_bits).with_lanes(lanes);
    let mut by_source: BTreeMap<(Id, u32), Vec<(u32, u32)>> = BTreeMap::new();
    let mut constants = [Byte::Any; 64];
    let mut constant_lanes = 0_u64;
    for (to, lane) in (0..).zip(wanted.chunks(bytes as usize)) {
        if let Byte::Of(source, index) = lane[0] {
            by_source.entry((source, index / 64)).or_default().push((to, index % 64 / bytes));
        } else if lane.iter().any(|&byte| byte != Byte::Any) {
            constants[(to * bytes) as usize..][..lane.len()].copy_from_slice(lane);
            constant_lanes |= 1 << to;
        }
    }
    if by_source.len() > MAX_SOURCES {
        return None;
    }

    let mut routes: Vec<Route> = Vec::new();
    let mut blended = None;
    let mut turns = Vec::new();
    for (source, pairs) in by_source.values().enumerate() {
        let turned = |turn: u32| {
            let new = pairs.iter().map(|&(to, from)| Route { to, from, source, start: (from + lanes - turn) % lanes });
            routes.iter().copied().chain(new).collect::<Vec<Route>>()
        };
        let turn = (0..lanes)
            .filter_map(|turn| Some((stages(&turned(turn), lanes)?.len() + usize::from(turn > 0), turn)))
            .min()?
            .1;
        routes = turned(turn);
        turns.push(turn);
    }
    for (number, (&(source, index), turn)) in by_source.keys().zip(turns).enumerate() {
        let whole = graph.window(ty, source, index * REGISTER);
        let turned = rotated(graph, whole, turn);
        let taken = routes.iter().filter(|route| route.source == number).fold(0, |mask, route| mask | 1 << route.start);
        blended = Some(blended.map_or(turned, |so_far| select_lanes(graph, so_far, turned, taken)));
    }
    let mut vector = blended?;
    for (distance, moved) in stages(&routes, lanes)? {
        let turned = rotated(graph, vector, distance);
        vector = select_lanes(graph, vector, turned, moved);
    }
    if constant_lanes != 0 {
        let constants = register(graph, ty, &constants);
        vector = select_lanes(graph, vector, constants, constant_lanes);
    }
    Some(vector)
}

/// Lane `i` takes lane `i + distance`, round the end.
fn rotated(graph: &mut GraphBuilder, vector: Id, distance: u32) -> Id {
    let ty = graph.ty(vector);
    if distance == 0 {
        return vector;
    }
    let words = reinterpret(graph, WORDS, vector);
    let shifted = Move::shift(distance * ty.lane_bits() / 8).emit(graph, words, words);
    reinterpret(graph, ty, shifted)
}

/// For each stage that moves a lane, its distance and a bit for each lane that takes a moved one.
fn stages(routes: &[Route], lanes: u32) -> Option<Vec<(u32, u64)>> {
    let mut places: Vec<u32> = routes.iter().map(|route| route.start).collect();
    let mut found = Vec::new();
    let has_no_clash = |places: &[u32]| {
        let mut holders = [None; 64];
        let holds = |(route, &place): (&Route, &u32)| {
            *holders[place as usize].get_or_insert((route.source, route.from)) == (route.source, route.from)
        };
        routes.iter().zip(places).all(holds)
    };
    has_no_clash(&places).then_some(())?;
    for distance in (0..lanes.ilog2()).map(|bit| 1 << bit) {
        let mut moved = 0;
        for (route, place) in routes.iter().zip(&mut places) {
            if (*place + lanes - route.to) & distance != 0 {
                *place = (*place + lanes - distance) % lanes;
                moved |= 1_u64 << *place;
            }
        }
        has_no_clash(&places).then_some(())?;
        if moved != 0 {
            found.push((distance, moved));
        }
    }
    Some(found)
}
