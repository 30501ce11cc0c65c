//! The vector look-up, `load.4x`. It reads four entries of a table, each of whose rows is stored twice.

use super::Generation;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Effects, Op};

/// One of those intrinsics. It gives 64 bits for each address, of which the entry is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookUp {
    pub generation: Generation,
    pub entry_bytes: u32,
    /// The lane of its operand that holds the first of its four addresses.
    pub first_lane: u32,
}

/// They read any memory, so those of an input keep their place among its effects.
pub(super) fn define(v: &mut Vocabulary, generation: Generation) {
    for look_up in LookUp::all(generation) {
        generation.intrinsic(v, &look_up.name(), "v8i32 -> v8i32").with_effects(Effects::Ordered);
    }
}

impl Generation {
    pub fn table_row_bytes(self) -> u32 {
        match self {
            Generation::Aie2 => 16,
            Generation::Aie2p => 32,
        }
    }
}

impl LookUp {
    fn all(generation: Generation) -> impl Iterator<Item = LookUp> {
        let sizes = [2, 4, 8].into_iter();
        sizes.flat_map(move |entry_bytes| [0, 4].map(|first_lane| LookUp { generation, entry_bytes, first_lane }))
    }

    fn name(self) -> String {
        format!("load.4x{}.{}", 8 * self.entry_bytes, if self.first_lane == 0 { "lo" } else { "hi" })
    }

    pub fn op(self) -> Op {
        self.generation.op(&self.name())
    }

    pub fn of(op: Op) -> Option<LookUp> {
        if op.effects() != Effects::Ordered {
            return None;
        }
        LookUp::all(Generation::of_callee(op.name())?).find(|look_up| look_up.op() == op)
    }

    /// Where the entry for one of the four addresses lies. Odd ones read the second copy of the row.
    pub fn entry_address(self, number: u32, address: u64) -> u64 {
        let (row, entry) = (u64::from(self.generation.table_row_bytes()), u64::from(self.entry_bytes));
        let within = address % (2 * row);
        address - within + u64::from(number % 2) * row + within / (2 * entry) * entry
    }
}
