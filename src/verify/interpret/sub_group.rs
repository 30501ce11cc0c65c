//! A sub-group: one machine that is observed, and peers that run when a reduction needs them.
//!
//! Lanes meet at a reduction if they reach it on the same trip of every loop around it. Of the reductions that lanes
//! wait at, the earliest goes first, since no other lane can still arrive there. A peer's stores are its own, and the
//! results of its calls are made up from its number, so that two programs get the same ones.

use super::machine::{Cause, Machine, Pause};
use super::memory::World;
use super::program::Slot;
use super::slack::{Lane, Slack};
use crate::ir::{Flags, Type};
use crate::ops::{self, Datum, Op};

/// The lanes that are run. Nothing that the optimizer does depends on their number.
pub const SUB_GROUP: u64 = 8;

pub struct Wave {
    pub step: Op,
    pub ty: Type,
    pub value: Slot,
    pub predicate: Option<Slot>,
    /// From the outermost loop in: its header's place in reverse postorder, and the register that counts its trips.
    pub loops: Vec<(u64, Slot)>,
    /// Its block's place in reverse postorder.
    pub rank: u64,
}

/// Where a lane waits. Earlier moments sort first.
pub(super) struct Waiting<'a> {
    moment: Vec<u64>,
    wave: &'a Wave,
    to: Slot,
}

impl<'a> Machine<'a> {
    /// A peer only stops here. The observed lane runs the others until its own reduction is done.
    pub(super) fn reduce(
        &mut self,
        wave: &'a Wave,
        to: Slot,
        step: usize,
        world: &mut World,
    ) -> Result<Option<Pause<'a>>, Cause> {
        let trips = wave.loops.iter().flat_map(|&(rank, counter)| [rank, self.get(counter, 0).cell.value()]);
        self.waiting = Some(Waiting { moment: trips.chain([wave.rank, step as u64]).collect(), wave, to });
        if self.lane > 0 {
            return Ok(Some(Pause::Return(&[], None)));
        }
        let mut peers = std::mem::take(&mut self.peers);
        while self.waiting.is_some() {
            for peer in peers.iter_mut().filter(|peer| peer.waiting.is_none()) {
                (peer.step_limit, peer.leniency) = (self.step_limit, self.leniency);
                while let Pause::Event(outside, _) = peer.run(world).map_err(|fault| fault.cause)? {
                    peer.events += 1;
                    peer.make_up((outside.name.as_str(), peer.events), &outside.results, Slack::Exact);
                }
                self.took_liberties |= peer.took_liberties;
                self.opaque = self.opaque.or(peer.opaque);
            }
            peers.retain(|peer| peer.waiting.is_some());
            let mut lanes: Vec<&mut Machine<'a>> = [&mut *self].into_iter().chain(&mut peers).collect();
            let moment = |lane: &Machine| lane.waiting.as_ref().map(|waiting| waiting.moment.clone());
            let earliest = lanes.iter().filter_map(|lane| moment(lane)).min();
            lanes.retain(|lane| moment(lane) == earliest);
            combine(&mut lanes)?;
        }
        self.peers = peers;
        Ok(None)
    }
}

fn combine(lanes: &mut [&mut Machine]) -> Result<(), Cause> {
    let Some(Waiting { wave, to, .. }) = lanes.iter_mut().filter_map(|lane| lane.waiting.take()).last() else {
        return Ok(());
    };
    let takes_part =
        |lane: &&&mut Machine| wave.predicate.is_none_or(|predicate| lane.get(predicate, 0).cell.value() == 1);
    for element in to.lanes() {
        let inputs: Vec<Lane> = lanes.iter().filter(takes_part).map(|lane| lane.get(wave.value, element)).collect();
        let mut data = inputs.iter().map(|input| Datum { ty: wave.ty, cells: [input.cell].into_iter().collect() });
        let step = |a: Datum, b: Datum| {
            wave.step.evaluate(&mut ops::Machine::new(0, 0), Flags::empty(), wave.ty, &[&a, &b]).ok()
        };
        let total = data.next().and_then(|first| data.try_fold(first, step));
        let cell = total.ok_or_else(|| Cause::Unsupported("no lane takes part in a reduction".to_owned()))?.cells[0];
        let slack = if inputs.iter().all(|input| input.slack == Slack::Exact) { Slack::Exact } else { Slack::Any };
        lanes.iter_mut().for_each(|lane| lane.set(to, element, Lane { cell, slack }));
    }
    Ok(())
}
