//! Pointer phis that always hold the same address, as the two iterators of an update in place do.
//!
//! Peano's alias analysis follows such pairs through a nest. Like the rest of the estimator, this only predicts what
//! the back end sees.

use super::address::{Addresses, Affine, Leaf, Terms};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, InstId, Opcode};
use rustc_hash::FxHashMap;

/// Each round tells apart the phis that differ one more hop away.
const MAX_ROUNDS: usize = 16;

/// For each pointer phi, the first of those that equal it.
#[derive(Default)]
pub struct Lockstep(FxHashMap<InstId, InstId>);

impl Lockstep {
    /// Starts from the guess that all of a block's pointer phis are equal, and splits them until their operands agree.
    pub fn new(function: &Function, cfg: &Cfg, addresses: &Addresses) -> Lockstep {
        let mut phis: Vec<(BlockId, InstId)> = Vec::new();
        for &block in &cfg.order {
            let pointers =
                function.insts_of(block).filter(|(_, inst)| inst.opcode == Opcode::Phi && inst.ty.is_pointer());
            phis.extend(pointers.map(|(id, _)| (block, id)));
        }
        let mut guess = Lockstep::by_key(&phis, |_| Vec::new());
        for _ in 0..MAX_ROUNDS {
            let refined = Lockstep::by_key(&phis, |phi| {
                let incoming = function[phi].blocks.iter().zip(&function[phi].operands);
                let spelled = incoming.map(|(&from, value)| (from, guess.spell(&addresses.sum(value))));
                spelled.map(|(from, Affine { terms, offset })| (from, terms, offset)).collect()
            });
            if refined.0 == guess.0 {
                return guess;
            }
            guess = refined;
        }
        Lockstep::default()
    }

    fn by_key(phis: &[(BlockId, InstId)], key: impl Fn(InstId) -> Vec<(BlockId, Terms, i64)>) -> Lockstep {
        let mut firsts = FxHashMap::default();
        Lockstep(phis.iter().map(|&(block, phi)| (phi, *firsts.entry((block, key(phi))).or_insert(phi))).collect())
    }

    /// The same sum, in the first of each set of equal phis.
    pub fn spell(&self, sum: &Affine) -> Affine {
        let first = |leaf: Leaf| match leaf {
            Leaf::Inst(id) => Leaf::Inst(self.0.get(&id).copied().unwrap_or(id)),
            _ => leaf,
        };
        let constant = Affine { terms: Terms::new(), offset: sum.offset };
        sum.terms.iter().fold(constant, |total, &(leaf, factor)| total.plus(&Affine::leaf(first(leaf)), factor))
    }
}
