//! Tells the back end what a guard has shown: that a nest's inputs and outputs are apart.
//!
//! An alias scope holds for a whole call, but a guard speaks for one run of its nest. So inside an outer loop, where
//! the next run may read what this one wrote, the scope is declared afresh for each run.

use crate::analysis::Cfg;
use crate::graph::{Access, Kind, Role};
use crate::ir::{BlockId, Constant, ConstantKind, Element, Function, Inst, InstId, Module, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Scopes {
    /// The headers of the loops that plans made.
    pub planned_loops: FxHashSet<BlockId>,
    nest_of: FxHashMap<InstId, u32>,
}

impl Scopes {
    pub fn note_access(&mut self, inst: InstId, kind: &Kind) {
        if let Kind::Load(Access { role: Role::Input(Some(nest)), .. })
        | Kind::Store(Access { role: Role::Output(nest), .. }) = kind
        {
            self.nest_of.insert(inst, *nest);
        }
    }

    /// Gives a piece of an access the scope of the whole.
    pub fn note_piece(&mut self, piece: InstId, whole: InstId) {
        if let Some(&nest) = self.nest_of.get(&whole) {
            self.nest_of.insert(piece, nest);
        }
    }

    pub fn attach(&self, module: &Module, function: &mut Function) {
        if self.nest_of.is_empty() {
            return;
        }
        // The input may be an earlier output, whose scopes these must not join.
        let earlier =
            module.source.after_each("\"aie-eqsat.").filter_map(|name| name.split('.').next()?.parse::<u32>().ok());
        let run = earlier.max().map_or(0, |last| u64::from(last) + 1);
        let scope = |nest: u32| format!(r#"!{{!{{!"aie-eqsat.{run}.{nest}", !{{!"aie-eqsat"}}}}}}"#);
        let (cfg, mut starts) = (Cfg::new(function), BTreeMap::new());
        for &block in &cfg.order {
            for id in function[block].insts.clone() {
                let Some(&nest) = self.nest_of.get(&id) else { continue };
                let kind = if function[id].ty == Type::VOID { "noalias" } else { "alias.scope" };
                function[id].metadata.push((kind.into(), scope(nest).into()));
                starts.entry(nest).and_modify(|start| *start = cfg.common_dominator(*start, block)).or_insert(block);
            }
        }
        for (nest, mut start) in starts {
            while let Some(header) = cfg.loop_of(start).map(|id| cfg[id].header)
                && self.planned_loops.contains(&header)
                && let Some(outside) = cfg.immediate_dominator(header)
            {
                start = outside;
            }
            if cfg.loop_of(start).is_some() || !cfg.is_reducible() {
                declare(function, start, scope(nest));
            }
        }
    }
}

fn declare(function: &mut Function, block: BlockId, scope: String) {
    let ty = Type::scalar(Element::Other("metadata".into()));
    let scope = Value::Constant(Constant { ty, kind: ConstantKind::Text(scope.into()) });
    let call = function.add_inst(Inst::call("llvm.experimental.noalias.scope.decl".into(), Type::VOID, vec![scope]));
    let phis = function.insts_of(block).take_while(|(_, inst)| inst.opcode == Opcode::Phi).count();
    function.blocks[block.index()].insts.insert(phis, call);
}
