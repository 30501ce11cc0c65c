//! What each loop that stays scalar costs, and roughly what vectors would make of that.

use crate::analysis::Cfg;
use crate::cost::Estimate;
use crate::ir::{Function, Inst, Opcode};
use crate::report::Prospect;
use rustc_hash::FxHashMap;

/// By the position in the text of the input's instructions, the prospect of the output loop that they went into.
pub(super) fn prospects(function: &Function, whole: &Estimate, vector_bits: u32) -> FxHashMap<u32, Prospect> {
    let mut prospects = FxHashMap::default();
    let cfg = Cfg::new(function);
    for estimate in &whole.loops {
        let blocks = cfg.loop_of(estimate.header).map_or(&[][..], |id| &cfg[id].blocks);
        let insts = || blocks.iter().flat_map(|&block| function.insts_of(block)).map(|(_, inst)| inst);
        let widest = insts().filter_map(|inst| accessed_bits(function, inst)).max().unwrap_or(vector_bits);
        let lanes = u64::from(vector_bits / widest.max(8)).min(estimate.trips);
        if lanes > 1 && estimate.cycles > 0 {
            let prospect = Prospect { cycles: estimate.cycles, as_vectors: estimate.cycles.div_ceil(lanes) };
            prospects.extend(insts().filter_map(|inst| Some((inst.span?.start, prospect))));
        }
    }
    prospects
}

fn accessed_bits(function: &Function, inst: &Inst) -> Option<u32> {
    let ty = match inst.opcode {
        Opcode::Load { .. } => inst.ty,
        Opcode::Store { .. } => function.type_of(&inst.operands[0]),
        _ => return None,
    };
    ty.is_numeric().then(|| ty.bits())
}
