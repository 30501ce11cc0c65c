//! What each slot and mode costs in one loop, as a single number that a search can compare.

use super::instructions::{Instruction, Loads};
use crate::cost::{MAX_MODEL_RESOURCES, UNITS_PER_CYCLE};
use crate::ops::Modes;

/// The weight of the busiest slot.
const BUSIEST: u32 = 16;
/// What one cycle of that slot costs.
pub const CYCLE: u32 = BUSIEST * UNITS_PER_CYCLE;
/// A second value in a control register makes the loop switch it twice a trip.
const MODE_SWITCH: u32 = 4 * CYCLE;

/// What a round of the search is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Fewer instructions, above all in the busiest slot. Such a rule pays in most loops.
    Shorten,
    /// Work moved to idle slots, even if there is more of it.
    Balance,
}

#[derive(Clone, Debug)]
pub struct Pressure {
    weights: [u32; MAX_MODEL_RESOURCES],
    /// The modes that the loop sets anyway.
    pub roundings: Vec<u8>,
    pub saturations: Vec<u8>,
}

impl Pressure {
    /// The weights are coarse, so that loops which are alike share their searches.
    pub fn new(loads: &Loads, modes: &[Modes], aim: Aim) -> Pressure {
        let most = u64::from(loads.iter().copied().max().unwrap_or(0));
        let weights = loads.map(|units| match 10 * u64::from(units) {
            tenths if tenths >= 9 * most => BUSIEST,
            _ if aim == Aim::Shorten => BUSIEST * 5 / 8,
            tenths if tenths >= 6 * most => BUSIEST * 3 / 8,
            _ => BUSIEST * 3 / 16,
        });
        let distinct = |register: fn(&Modes) -> Option<u8>| {
            let values: std::collections::BTreeSet<u8> = modes.iter().filter_map(register).collect();
            Vec::from_iter(values)
        };
        Pressure {
            weights,
            roundings: distinct(|modes| modes.rounding),
            saturations: distinct(|modes| modes.saturation),
        }
    }

    /// With every slot as dear as any other.
    pub fn even() -> Pressure {
        Pressure::new(&Loads::default(), &[], Aim::Shorten)
    }

    pub fn cost(&self, loads: &Loads) -> u32 {
        loads.iter().zip(&self.weights).map(|(units, weight)| units * weight).sum()
    }

    pub fn cost_in(&self, instruction: &Instruction, modes: Modes) -> u32 {
        let switches = |mode: Option<u8>, set: &[u8]| mode.is_some_and(|mode| !set.is_empty() && !set.contains(&mode));
        let count = u32::from(switches(modes.rounding, &self.roundings))
            + u32::from(switches(modes.saturation, &self.saturations));
        self.cost(&instruction.loads) + count * MODE_SWITCH
    }
}
