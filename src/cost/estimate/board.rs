//! The reservation table: which slots are taken in which cycle.

use super::code::{Bank, Step};
use crate::cost::price::Issue;
use crate::cost::{MAX_MODEL_RESOURCES, Model, UNITS_PER_CYCLE};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A step with more machine instructions than this is placed once, and the rest count as a stall.
const MAX_PLACED: u32 = 1024;

pub type Cycle = u64;

/// What one machine instruction needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Need {
    issue: Issue,
    hold: u8,
    bank: Option<Bank>,
}

#[derive(Clone, Default)]
struct Bundle {
    taken: [u8; MAX_MODEL_RESOURCES],
    instructions: u32,
    banks: SmallVec<[Bank; 2]>,
}

/// Where a step's machine instructions went.
#[derive(Clone, Default)]
pub struct Placement {
    /// The cycle from which its latency counts. A busy slot can put it after the first instruction.
    pub start: Cycle,
    /// The cycle of each instruction, and its slots.
    pub instructions: SmallVec<[(Cycle, u16); 2]>,
}

pub struct Board<'a> {
    model: &'a Model,
    capacity: SmallVec<[u8; MAX_MODEL_RESOURCES]>,
    /// Where there is a choice, the slots in order of preference.
    preference: SmallVec<[usize; MAX_MODEL_RESOURCES]>,
    /// The initiation interval, for a table that wraps round.
    period: Option<Cycle>,
    bundles: FxHashMap<Cycle, Bundle>,
    /// From a cycle that cannot take a need, a later one to try. Slots only fill, so this keeps searches short.
    skips: FxHashMap<(Need, Cycle), Cycle>,
}

impl<'a> Board<'a> {
    pub fn new(model: &'a Model, steps: &[&Step], period: Option<Cycle>) -> Board<'a> {
        let mut demand = [0_u64; MAX_MODEL_RESOURCES];
        for step in steps {
            for &issue in model.issues(&step.price) {
                let (Issue::OneOf(slots) | Issue::AllOf(slots)) = issue;
                let has_choice = matches!(issue, Issue::OneOf(_)) && slots.count_ones() > 1;
                each_slot(slots)
                    .for_each(|slot| demand[slot] += u64::from(step.price.repeat) << u32::from(!has_choice));
            }
        }
        let mut preference: SmallVec<_> = (0..model.slots.len()).collect();
        preference.sort_by_key(|&slot| demand[slot]);
        let capacity = model.slots.values().copied().collect();
        Board { model, capacity, preference, period, bundles: FxHashMap::default(), skips: FxHashMap::default() }
    }

    /// How many bundles hold an instruction.
    pub fn occupied(&self) -> u64 {
        self.bundles.values().filter(|bundle| bundle.instructions > 0).count() as u64
    }

    /// Places a step no earlier than `earliest`. Only a table that wraps round can be too full.
    pub fn place(&mut self, step: &Step, earliest: Cycle) -> Option<Placement> {
        let issues = self.model.issues(&step.price);
        let mut placement = Placement { start: earliest, instructions: SmallVec::new() };
        for _ in 0..if stall(self.model, step) > 0 { 1 } else { step.price.repeat } {
            for (index, &issue) in issues.iter().enumerate() {
                // A sequence is spread over its latency.
                let lag = index as u64 * u64::from(step.price.latency) / issues.len() as u64;
                let need = self.need(step, issue);
                let (cycle, slots) = self.find(need, earliest + lag)?;
                self.mark(need, cycle, slots, true);
                placement.start = placement.start.max(cycle - lag);
                placement.instructions.push((cycle, slots));
            }
        }
        Some(placement)
    }

    /// Moves a step of a table that wraps round as late as it can go with `start` at most `latest`.
    pub fn sink(&mut self, step: &Step, placement: &mut Placement, latest: Cycle) {
        let &[issue] = self.model.issues(&step.price) else {
            if placement.instructions.is_empty() {
                placement.start = placement.start.max(latest);
            }
            return;
        };
        let need = self.need(step, issue);
        for (cycle, slots) in &mut placement.instructions {
            self.mark(need, *cycle, *slots, false);
            let mut later = (*cycle + 1..=latest).rev().take(self.period.unwrap_or(0) as usize);
            (*cycle, *slots) = later.find_map(|at| Some((at, self.free_slots(need, at)?))).unwrap_or((*cycle, *slots));
            self.mark(need, *cycle, *slots, true);
            placement.start = placement.start.max(*cycle);
        }
    }

    /// The slots in which a step's first instruction could issue in this cycle.
    pub fn room_for(&self, step: &Step, cycle: Cycle) -> Option<u16> {
        self.model.issues(&step.price).first().map_or(Some(0), |&issue| self.free_slots(self.need(step, issue), cycle))
    }

    fn need(&self, step: &Step, issue: Issue) -> Need {
        let bank = step.access().and_then(|access| access.bank);
        Need { issue, hold: self.model.row(&step.price).hold.unwrap_or(1), bank }
    }

    fn find(&mut self, need: Need, earliest: Cycle) -> Option<(Cycle, u16)> {
        if let Some(period) = self.period {
            return (earliest..earliest + period).find_map(|cycle| Some((cycle, self.free_slots(need, cycle)?)));
        }
        let (mut cycle, mut passed) = (earliest, SmallVec::<[Cycle; 8]>::new());
        loop {
            if let Some(slots) = self.free_slots(need, cycle) {
                self.skips.extend(passed.into_iter().map(|full| ((need, full), cycle)));
                return Some((cycle, slots));
            }
            passed.push(cycle);
            cycle = self.skips.get(&(need, cycle)).copied().unwrap_or(cycle + 1);
        }
    }

    fn wrap(&self, cycle: Cycle) -> Cycle {
        self.period.map_or(cycle, |period| cycle % period)
    }

    fn free_slots(&self, need: Need, cycle: Cycle) -> Option<u16> {
        let first = self.bundles.get(&self.wrap(cycle));
        let is_full = |bundle: &Bundle| {
            bundle.instructions >= self.model.issue_width || need.bank.is_some_and(|bank| bundle.banks.contains(&bank))
        };
        if first.is_some_and(is_full) {
            return None;
        }
        let later = (1..need.hold.into()).filter_map(|offset: Cycle| self.bundles.get(&self.wrap(cycle + offset)));
        let is_free = |slot: usize| first.into_iter().chain(later.clone()).all(|b| b.taken[slot] < self.capacity[slot]);
        match need.issue {
            Issue::AllOf(slots) => each_slot(slots).all(is_free).then_some(slots),
            Issue::OneOf(slots) => {
                self.preference.iter().find(|&&slot| slots >> slot & 1 == 1 && is_free(slot)).map(|slot| 1 << slot)
            }
        }
    }

    fn mark(&mut self, need: Need, cycle: Cycle, slots: u16, is_taken: bool) {
        let change = if is_taken { 1 } else { -1 };
        for offset in 0..need.hold.into() {
            let bundle = self.bundles.entry(self.wrap(cycle + offset)).or_default();
            each_slot(slots).for_each(|slot| bundle.taken[slot] = bundle.taken[slot].saturating_add_signed(change));
            if offset == 0 {
                bundle.instructions = bundle.instructions.saturating_add_signed(change.into());
                bundle.banks.retain(|bank| Some(*bank) != need.bank);
                bundle.banks.extend(need.bank.filter(|_| is_taken));
            }
        }
    }
}

/// The cycles of a step that is too long to place instruction by instruction, and 0 for any other.
pub fn stall(model: &Model, step: &Step) -> Cycle {
    let is_too_long = step.price.repeat.saturating_mul(model.issues(&step.price).len() as u32) > MAX_PLACED;
    let busiest = || step.price.uses.iter().map(|&(_, units)| units / UNITS_PER_CYCLE).max().unwrap_or(0);
    if is_too_long { busiest().into() } else { 0 }
}

pub fn each_slot(slots: u16) -> impl Iterator<Item = usize> {
    (0..MAX_MODEL_RESOURCES).filter(move |slot| slots >> slot & 1 == 1)
}
