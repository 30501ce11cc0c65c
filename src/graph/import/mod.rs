//! From a function to a skeleton and an e-graph.

mod aggregates;
mod anchors;
mod branches;
mod indices;
mod loops;
mod memory;

use super::{Carrier, GraphBuilder, Id, Kind, Node, Operation, RegionId, Var, VarInfo, VarSource};
use crate::analysis::{self, Cfg, Counted, PinnedAccess, Structured};
use crate::ir::{BlockId, Constant, ConstantKind, Flags, Function, Inst, InstId, Opcode, Type, Value};
use crate::ops::{Effects, Generic, Op};
use memory::{Loads, Memory};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The control flow that stays outside the e-graph. A structured loop stands in it as one block.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    /// In reverse postorder.
    pub blocks: Vec<SkeletonBlock>,
    /// Whether the alignment that some vector access states cannot be true.
    pub has_false_alignment: bool,
}

#[derive(Clone, Debug)]
pub struct SkeletonBlock {
    pub source: BlockId,
    pub phis: Vec<Phi>,
    pub body: Id,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub var: Var,
    /// By the `source` of each predecessor.
    pub incoming: Vec<(BlockId, Id)>,
}

#[derive(Clone, Debug)]
pub enum Exit {
    /// The input's own terminator, as a [`Kind::Effect`].
    Terminator(Id),
    Jump(BlockId),
}

impl Skeleton {
    /// The classes that every output has to compute.
    pub fn roots(&self) -> Vec<Id> {
        let mut roots = Vec::new();
        for block in &self.blocks {
            roots.push(block.body);
            roots.extend(block.phis.iter().flat_map(|phi| &phi.incoming).map(|&(_, value)| value));
            if let Exit::Terminator(terminator) = block.exit {
                roots.push(terminator);
            }
        }
        roots
    }
}

/// How often the regions of a graph take a function's outermost loop to run: for an endless core, enough rounds
/// that its set-up counts for little.
pub fn rounds_per_call(is_endless: bool) -> u64 {
    if is_endless { 16 } else { 1 }
}

/// Fills an empty graph from its function.
pub fn import(graph: &mut GraphBuilder) -> Skeleton {
    let cfg = Cfg::new(graph.function);
    let structured = analysis::structured_loops(graph.function, &graph.module.layout, &cfg);
    let skeleton = Importer::new(graph, &cfg, &structured, true).skeleton();
    if !skeleton.has_false_alignment {
        return skeleton;
    }
    // Whatever invented one alignment invented the others too.
    *graph = GraphBuilder::new(graph.module, graph.function, graph.model, graph.fp, graph.sizes);
    Skeleton { has_false_alignment: true, ..Importer::new(graph, &cfg, &structured, false).skeleton() }
}

/// Whether an operand of a [`Kind::Effect`] is among its children. Other constants may have to stay as spelled.
pub(crate) fn is_child(operand: &Value) -> bool {
    operand.as_constant().is_none_or(|constant| constant.ty.is_vector() && constant.lanes().is_some())
}

struct Importer<'g, 'a> {
    graph: &'g mut GraphBuilder<'a>,
    function: &'a Function,
    cfg: &'g Cfg,
    structured: &'g BTreeMap<analysis::LoopId, Structured>,
    vector_inductions: FxHashSet<Id>,
    index_lanes: FxHashMap<(Id, u32), Option<(Id, bool)>>,
    /// For each loop, its instructions that are used outside it.
    escaping: Vec<Vec<InstId>>,
    params: Vec<Id>,
    values: Vec<Option<Id>>,
    memory: Memory,
    stretch: Option<anchors::Stretch>,
    fixed_regions: FxHashSet<InstId>,
    block: BlockId,
    region: RegionId,
    statements: Vec<Id>,
}

impl<'g, 'a> Importer<'g, 'a> {
    fn new(
        graph: &'g mut GraphBuilder<'a>,
        cfg: &'g Cfg,
        structured: &'g BTreeMap<analysis::LoopId, Structured>,
        trusts_alignment: bool,
    ) -> Self {
        let (function, region) = (graph.function, RegionId::FUNCTION);
        let params = (0..).zip(&function.params).map(|(index, param)| {
            let var = graph.new_var(VarInfo { source: VarSource::Param(index), ..VarInfo::fresh(param.ty, region) });
            graph.read(var)
        });
        Importer {
            params: params.collect(),
            graph,
            function,
            cfg,
            structured,
            vector_inductions: FxHashSet::default(),
            index_lanes: FxHashMap::default(),
            escaping: loops::escaping_values(function, cfg),
            values: vec![None; function.insts.len()],
            memory: Memory::new(trusts_alignment),
            stretch: None,
            fixed_regions: anchors::fixed_regions(function),
            block: BlockId::ENTRY,
            region,
            statements: Vec::new(),
        }
    }

    fn skeleton(mut self) -> Skeleton {
        let (cfg, function) = (self.cfg, self.function);
        let regions = self.loop_regions();
        let mut unit_of: Vec<Option<BlockId>> = vec![None; function.blocks.len()];
        let (mut blocks, mut phis) = (Vec::new(), Vec::new());
        let mut unchanged_after: FxHashMap<BlockId, Loads> = FxHashMap::default();
        for &source in &cfg.order {
            if unit_of[source.index()].is_some() {
                continue;
            }
            unit_of[source.index()] = Some(source);
            let structured = cfg.loop_of(source).filter(|id| self.structured.contains_key(id));
            let around = structured.map_or(cfg.loop_of(source), |id| cfg[id].parent);
            self.region = around.map_or(RegionId::FUNCTION, |id| regions[id.0 as usize]);
            self.memory.forget_contents();
            // A structured loop is one block here, so its own back edge is no way in.
            if let &[from] =
                &cfg.predecessors(source)[..cfg.predecessors(source).len() - usize::from(structured.is_some())]
            {
                self.memory.unchanged = unchanged_after.get(&from).cloned().unwrap_or_default();
            }
            let exit = if let Some(id) = structured {
                cfg[id].blocks.iter().for_each(|block| unit_of[block.index()] = Some(source));
                self.counted_loop(id);
                Exit::Jump(cfg[id].exits[0].1)
            } else {
                for phi in self.phis_of(source).filter(|_| cfg.predecessors(source).len() > 1) {
                    phis.push((blocks.len(), phi, self.carrier_for(phi)));
                }
                self.block(source);
                Exit::Terminator(self.effect(*function[source].insts.last().expect("a block has a terminator")))
            };
            if function.terminator(source).opcode == Opcode::Br {
                unchanged_after.insert(source, std::mem::take(&mut self.memory.unchanged));
            }
            let body = self.graph.seq(self.region, &std::mem::take(&mut self.statements));
            blocks.push(SkeletonBlock { source, phis: Vec::new(), body, exit });
        }
        for (index, phi, carrier) in phis {
            self.graph.origin.inst = Some(phi);
            let mut pieces: Vec<Phi> = carrier.pieces.iter().map(|&var| Phi { var, incoming: Vec::new() }).collect();
            for (operand, from) in function[phi].operands.iter().zip(&function[phi].blocks) {
                let Some(unit) = unit_of[from.index()] else { continue };
                let value = self.value(operand);
                for (piece, part) in pieces.iter_mut().zip(self.graph.split_for(&carrier, value)) {
                    piece.incoming.push((unit, part));
                }
            }
            blocks[index].phis.extend(pieces);
        }
        Skeleton { blocks, has_false_alignment: self.memory.has_false_alignment }
    }

    /// A region for each loop that stays in the skeleton.
    fn loop_regions(&mut self) -> Vec<RegionId> {
        let mut regions: Vec<RegionId> = Vec::new();
        for id in self.cfg.loop_ids() {
            let known = Counted::find(self.function, &self.graph.module.layout, self.cfg, id)
                .and_then(|counted| counted.constant_trips());
            let unknown = if self.cfg[id].exits.is_empty() {
                rounds_per_call(true) as f64
            } else {
                self.graph.expected().unknown_trips() as f64
            };
            let parent = self.cfg[id].parent.map_or(RegionId::FUNCTION, |parent| regions[parent.0 as usize]);
            regions.push(self.graph.new_region(parent, known.map_or(unknown, |trips| trips as f64)));
        }
        regions
    }

    fn phis_of(&self, block: BlockId) -> impl Iterator<Item = InstId> + use<'a> {
        self.function.insts_of(block).filter(|(_, inst)| inst.opcode == Opcode::Phi).map(|(id, _)| id)
    }

    fn incoming(&mut self, phi: InstId, from: BlockId) -> Id {
        let inst = &self.function[phi];
        let position = inst.blocks.iter().position(|&block| block == from).expect("a phi lists each predecessor");
        self.value(&inst.operands[position])
    }

    fn var_info(&self, id: InstId) -> VarInfo {
        let inst = &self.function[id];
        VarInfo { name: inst.name, source: VarSource::Inst(id), ..VarInfo::fresh(inst.ty, self.region) }
    }

    /// Makes new variables the value of an instruction.
    fn carrier_for(&mut self, id: InstId) -> Carrier {
        self.graph.origin.inst = Some(id);
        let carrier = self.graph.carrier(self.var_info(id));
        self.values[id.index()] = Some(carrier.value);
        carrier
    }

    fn block(&mut self, block: BlockId) {
        self.block = block;
        for (id, inst) in self.function.insts_of(block).filter(|(_, inst)| !inst.is_terminator()) {
            self.graph.origin.inst = Some(id);
            if let Some(value) = self.instruction(id, inst) {
                self.values[id.index()] = Some(value);
            }
        }
        self.end_stretch();
    }

    /// The instruction's class, unless it has no value or has been given one already.
    fn instruction(&mut self, id: InstId, inst: &Inst) -> Option<Id> {
        let op = Op::performed_by(self.graph.module, self.function, inst).filter(|op| {
            let types: Vec<Type> = inst.arguments().iter().map(|operand| self.function.type_of(operand)).collect();
            inst.operands.len() <= types.len() + 1 && op.result_type(&types, Some(inst.ty)).is_ok()
        });
        let op = op.filter(|_| !self.fixed_regions.contains(&id));
        self.extend_stretch(id, inst, op);
        if let Some(access) = PinnedAccess::of(self.graph.module, self.function, inst) {
            return self.pinned(id, inst, access);
        }
        match (&inst.opcode, op) {
            (_, Some(op)) if op.is_convergent() && self.graph.model.sub_group > 0 => {
                return Some(self.convergent(id, op, inst));
            }
            (Opcode::Phi, _) => match self.cfg.predecessors(self.block) {
                &[from] => return Some(self.incoming(id, from)),
                _ => return None,
            },
            (Opcode::Debug(_), _) => {
                let values = inst.operands.iter().map(|operand| self.value(operand)).collect();
                self.statement(Kind::Debug { inst: id, values }, &[]);
                return None;
            }
            (Opcode::Gep(source), _) => {
                let operands = self.values(&inst.operands);
                return Some(self.graph.add(Node::value(
                    Kind::Gep { source: *source, flags: inst.flags },
                    inst.ty,
                    &operands,
                )));
            }
            (Opcode::Load { align }, _) if !inst.flags.contains(Flags::VOLATILE) => {
                let pointer = self.value(&inst.operands[0]);
                return Some(self.load_members(inst.ty, pointer, *align));
            }
            (Opcode::Store { align }, _) if !inst.flags.contains(Flags::VOLATILE) => {
                let value = self.value(&inst.operands[0]);
                let pointer = self.value(&inst.operands[1]);
                self.store_members(value, pointer, *align);
                return None;
            }
            (Opcode::Load { align } | Opcode::Store { align }, _) => self.note_volatile_access(id, *align),
            (_, Some(op)) if self.is_device_sum(op, inst) => {}
            (_, Some(op)) if op.effects() == Effects::Pure && inst.ty != Type::VOID => {
                return Some(self.operation(op, inst));
            }
            _ => {}
        }
        let mut effect = self.effect(id);
        if inst.callee().is_some_and(|name| name.starts_with("llvm.masked.")) && inst.ty != Type::VOID {
            // A rule can then put other code in the place of the pair, and bind the same variables.
            let loaded = self.value(&Value::Inst(id));
            let carrier = self.carrier_for(id);
            let binds = self.graph.bind(self.region, &carrier, loaded);
            effect = self.graph.seq(self.region, &[&[effect], &binds[..]].concat());
        }
        self.statements.push(effect);
        self.note_effect(inst, op);
        None
    }

    /// Whether this is the device's own vector addition, which is not IEEE. It stays out of the graph, so that no
    /// rule or plan can give it other bits. With `reassoc` it is a sum like any other, and so is one that no text
    /// spelled, as in a shared routine.
    fn is_device_sum(&self, op: Op, inst: &Inst) -> bool {
        let freedoms = inst.flags | self.graph.fp.implied_flags();
        inst.span.is_some() && self.graph.model.is_device_sum(op, inst.ty) && !freedoms.contains(Flags::REASSOC)
    }

    fn operation(&mut self, op: Op, inst: &Inst) -> Id {
        let operands = self.values(inst.arguments());
        if op.is(Generic::Bitcast) && self.graph.ty(operands[0]) == inst.ty && inst.ty.is_numeric() {
            return operands[0];
        } else if op.is(Generic::ExtractElement)
            && let Some(lane) = self.lane_of_indices(operands[0], operands[1])
        {
            return lane;
        }
        let place = self.graph.may_trap(op, &operands).then(|| self.statement(Kind::Mark, &[]));
        let operation = Operation { flags: inst.flags, ..Operation::plain(op) };
        let class = self.graph.apply(operation, inst.ty, &operands, place);
        self.compared_pointers(class).unwrap_or(class)
    }

    fn effect(&mut self, id: InstId) -> Id {
        let inst = &self.function[id];
        self.graph.origin.inst = Some(id);
        let operands: Vec<Id> =
            inst.operands.iter().filter(|operand| is_child(operand)).map(|operand| self.value(operand)).collect();
        let result = (inst.ty != Type::VOID).then(|| self.graph.new_var(self.var_info(id)));
        self.values[id.index()] = result.map(|var| self.graph.read(var));
        let place = self.graph.new_place(self.region);
        self.graph.add(Node::statement(Kind::Effect { inst: id, result }, place, &operands))
    }

    fn statement(&mut self, kind: Kind, children: &[Id]) -> super::Place {
        let place = self.graph.new_place(self.region);
        self.statements.push(self.graph.add(Node::statement(kind, place, children)));
        place
    }

    fn values(&mut self, operands: &[Value]) -> Vec<Id> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    fn value(&mut self, value: &Value) -> Id {
        match value {
            Value::Param(index) => self.params[*index as usize],
            Value::Constant(constant) => self.constant(constant),
            // Only a debug record, or a phi fed from a loop that never runs, names a value that was not imported.
            Value::Inst(id) => {
                self.values[id.index()].unwrap_or_else(|| self.graph.literal(Constant::undef(self.function[*id].ty)))
            }
        }
    }

    /// Constant addresses become nodes, so that they are analysed like any other.
    fn constant(&mut self, constant: &Constant) -> Id {
        match &constant.kind {
            ConstantKind::Expression(expression) if let Opcode::Gep(source) = expression.opcode => {
                let operands: Vec<Id> = expression.operands.iter().map(|operand| self.constant(operand)).collect();
                self.graph.add(Node::value(Kind::Gep { source, flags: expression.flags }, constant.ty, &operands))
            }
            ConstantKind::Expression(expression)
                if expression.opcode == Opcode::simple("bitcast") && constant.ty.is_pointer() =>
            {
                let pointer = self.constant(&expression.operands[0]);
                self.graph.cast(Generic::Bitcast, constant.ty, pointer)
            }
            _ => self.graph.literal(constant.clone()),
        }
    }
}
