//! A loop that takes one lane of a loaded vector on each trip reads the lanes from memory instead, which plans
//! understand.
//!
//! ```text
//! v = load <32 x bf16> p;  for i { use(v[i]) }     =>     for i { use(p[i & 31]) }
//! ```
//!
//! Nothing has an effect between the load and the loop's end, so memory still holds the vector. An index past the
//! last lane gave poison, for which any lane may stand. The index is the loop's counter, so it is never poison itself.

use super::edit::cannot_trap;
use crate::analysis::Counted;
use crate::cost::Model;
use crate::ir::{BlockId, Cfg, Constant, Flags, Function, Inst, InstId, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

pub(super) fn reload_lanes(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    let cfg = Cfg::new(input);
    let mut output = None;
    for id in cfg.loop_ids() {
        let (&[block], &[entering, _]) = (&cfg[id].blocks[..], cfg.predecessors(cfg[id].header)) else { continue };
        let counted = Counted::find(input, &module.layout, &cfg, id).filter(|counted| counted.bits >= 16);
        let Some(counted) = counted.filter(|_| input.insts_of(block).all(|(_, inst)| has_no_effect(inst))) else {
            continue;
        };
        let last_loads = input.insts_of(entering).rev().take_while(|(_, inst)| has_no_effect(inst));
        let vectors: FxHashMap<InstId, &Inst> = last_loads.filter(|(_, inst)| is_load_of_lanes(inst)).collect();
        for (id, inst) in input.insts_of(block).filter(|(_, inst)| inst.is_simple("extractelement")) {
            let load = inst.operands[0].as_inst().and_then(|vector| vectors.get(&vector));
            if let Some(load) = load.filter(|_| inst.operands[1] == Value::Inst(counted.counter.phi)) {
                reload(output.get_or_insert_with(|| Function { original: None, ..input.clone() }), block, id, load);
            }
        }
    }
    output
}

fn has_no_effect(inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Load { .. } => !inst.flags.contains(Flags::VOLATILE),
        Opcode::Simple(_) | Opcode::Phi | Opcode::Br | Opcode::Debug(_) => true,
        _ => cannot_trap(inst),
    }
}

fn is_load_of_lanes(inst: &Inst) -> bool {
    let Type { lanes, .. } = inst.ty;
    let has_whole_lanes = inst.ty.is_numeric() && [8, 16, 32].contains(&inst.ty.lane_bits());
    matches!(inst.opcode, Opcode::Load { .. }) && has_whole_lanes && lanes.is_power_of_two()
}

fn reload(function: &mut Function, block: BlockId, extract: InstId, load: &Inst) {
    let Inst { ty, span, name, .. } = function[extract];
    let (index, pointer) = (function[extract].operands[1].clone(), load.operands[0].clone());
    let (index_type, pointer_type) = (function.type_of(&index), function.type_of(&pointer));
    let last_lane = Value::Constant(Constant::splat(index_type, u64::from(load.ty.lanes - 1)));
    let lane = function.add_inst(Inst { span, ..Inst::new(Opcode::simple("and"), index_type, vec![index, last_lane]) });
    let address =
        function.add_inst(Inst { span, ..Inst::new(Opcode::Gep(ty), pointer_type, vec![pointer, Value::Inst(lane)]) });
    let Opcode::Load { align } = load.opcode else { unreachable!("only loads are collected") };
    let align = Some(align.unwrap_or(1).min(ty.bits() / 8));
    function[extract] = Inst { span, name, ..Inst::new(Opcode::Load { align }, ty, vec![Value::Inst(address)]) };
    let insts = &mut function.blocks[block.index()].insts;
    let at = insts.iter().position(|&id| id == extract).expect("it stands in the loop");
    insts.splice(at..at, [lane, address]);
}
