//! Statements become blocks, and values become instructions.

use super::scopes::Scopes;
use super::{Draft, Picks};
use crate::graph::is_child;
use crate::graph::{Access, Exit, Graph, Id, Kind, LoopId, Place, Role, Skeleton, Var, VarSource};
use crate::ir::{BlockId, Constant, Flags, Function, Inst, InstId, Name, Opcode, Type, Value};
use crate::ops::{Generic, Modes};
use rustc_hash::{FxHashMap, FxHashSet};

/// What stands at one position of a block while it is being built.
enum Entry {
    Inst(InstId),
    Mark(Place),
}

/// Everything that makes two instructions the same value.
type Identity = (Opcode, Flags, Type, Vec<Value>, Modes, Option<Place>);

/// A loop of a plan, while its body is being lowered.
struct OpenLoop {
    counter: Value,
    header: BlockId,
    depth: u32,
    /// The phis of the pointers that it steps, and the type that each steps over.
    walkers: Vec<(InstId, Type)>,
}

struct Lowering<'g> {
    graph: &'g Graph<'g>,
    picks: &'g Picks,
    draft: Draft,
    entries: Vec<Vec<Entry>>,
    pinned: FxHashMap<Place, Vec<InstId>>,
    current: BlockId,
    values: FxHashMap<Id, Value>,
    identities: FxHashMap<Identity, InstId>,
    vars: FxHashMap<Var, Value>,
    /// The variables bound so far, in order.
    bound: Vec<Var>,
    records: Vec<(InstId, Id)>,
    open_loops: Vec<OpenLoop>,
}

pub(super) fn lower(graph: &Graph, skeleton: &Skeleton, picks: &Picks) -> Draft {
    let Function { name, result, params, variadic, prefix, suffix, .. } = graph.function;
    let (params, prefix, suffix) = (params.clone(), prefix.clone(), suffix.clone());
    let (blocks, insts) = (Vec::new(), Vec::new());
    let function = Function {
        name: *name,
        result: *result,
        params,
        variadic: *variadic,
        prefix,
        suffix,
        blocks,
        insts,
        original: None,
    };
    let mut lowering = Lowering {
        graph,
        picks,
        draft: Draft {
            function,
            floating: Vec::new(),
            needs: FxHashMap::default(),
            ranks: FxHashMap::default(),
            loose: FxHashSet::default(),
            scopes: Scopes::default(),
            casts: Vec::new(),
        },
        entries: Vec::new(),
        pinned: FxHashMap::default(),
        current: BlockId::ENTRY,
        values: FxHashMap::default(),
        identities: FxHashMap::default(),
        vars: FxHashMap::default(),
        bound: Vec::new(),
        records: Vec::new(),
        open_loops: Vec::new(),
    };
    lowering.skeleton(skeleton);
    lowering.finish()
}

impl Lowering<'_> {
    fn skeleton(&mut self, skeleton: &Skeleton) {
        let (mut starts, mut ends, mut phis) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
        for block in &skeleton.blocks {
            // A loop takes its header's name for itself.
            let name = self.graph.function[block.source].name.filter(|_| matches!(block.exit, Exit::Terminator(_)));
            starts.insert(block.source, self.new_block(name));
        }
        for block in &skeleton.blocks {
            self.current = starts[&block.source];
            phis.extend(block.phis.iter().map(|phi| (self.phi_for(phi.var), phi)));
            self.statement(self.picked(block.body));
            let exit = match block.exit {
                Exit::Terminator(terminator) => self.effect(self.picked(terminator)),
                Exit::Jump(target) => self.jump(target),
            };
            self.draft.function[exit].blocks.iter_mut().for_each(|target| *target = starts[target]);
            ends.insert(block.source, self.current);
        }
        for (inst, phi) in phis {
            for &(from, class) in &phi.incoming {
                let value = self.value(self.picked(class));
                self.add_incoming(inst, value, ends[&from]);
            }
        }
    }

    fn finish(mut self) -> Draft {
        for (record, node) in std::mem::take(&mut self.records) {
            let Kind::Debug { values, .. } = &self.graph.node(node).kind else { continue };
            let surviving = |&class: &Id| {
                let picked =
                    self.picks.nodes.get(&self.graph.find(class)).and_then(|node| self.values.get(node)).cloned();
                let param = || self.param_at(self.graph.members(class)[0]);
                let constant = || self.graph.constant(class).cloned().unwrap_or(Constant::undef(self.graph.ty(class)));
                picked.or_else(param).unwrap_or_else(|| Value::Constant(constant()))
            };
            self.draft.function[record].operands = values.iter().map(surviving).collect();
        }
        for (block, entries) in self.draft.function.blocks.iter_mut().zip(self.entries) {
            for entry in entries {
                match entry {
                    Entry::Inst(inst) => block.insts.push(inst),
                    Entry::Mark(place) => block.insts.extend(self.pinned.remove(&place).into_iter().flatten()),
                }
            }
        }
        self.draft
    }

    fn picked(&self, class: Id) -> Id {
        self.picks.nodes[&self.graph.find(class)]
    }

    fn new_block(&mut self, name: Option<Name>) -> BlockId {
        self.entries.push(Vec::new());
        self.draft.function.add_block(name)
    }

    fn push(&mut self, inst: Inst) -> InstId {
        let id = self.draft.function.add_inst(inst);
        self.entries[self.current.index()].push(Entry::Inst(id));
        id
    }

    fn jump(&mut self, target: BlockId) -> InstId {
        self.push(Inst { blocks: vec![target], ..Inst::new(Opcode::Br, Type::VOID, Vec::new()) })
    }

    fn phi_for(&mut self, var: Var) -> InstId {
        let info = self.graph.var(var);
        let phi = self.push(Inst { name: info.name, ..Inst::new(Opcode::Phi, info.ty, Vec::new()) });
        self.vars.insert(var, Value::Inst(phi));
        phi
    }

    fn add_incoming(&mut self, phi: InstId, value: Value, from: BlockId) {
        self.draft.function[phi].operands.push(value);
        self.draft.function[phi].blocks.push(from);
    }

    fn statement(&mut self, id: Id) {
        let (node, operands) = (self.graph.node(id), &self.picks.operands[&id]);
        match node.kind {
            Kind::Seq => operands.iter().for_each(|&statement| self.statement(statement)),
            Kind::Mark => self.entries[self.current.index()].extend(node.place.map(Entry::Mark)),
            Kind::If { percent } => self.conditional(id, percent),
            Kind::Loop(info) => self.counted_loop(id, info),
            Kind::Effect { .. } => drop(self.effect(id)),
            Kind::Bind(var) => {
                let value = self.value(operands[0]);
                self.vars.insert(var, value);
                self.bound.push(var);
            }
            Kind::Debug { inst, .. } => {
                let record = self.push(self.graph.function[inst].clone());
                self.records.push((record, id));
            }
            _ => {
                let operands = operands.iter().map(|&operand| self.value(operand)).collect();
                let store = self.instruction(id, operands);
                let store = self.push(store);
                self.draft.scopes.note_access(store, &node.kind);
            }
        }
    }

    fn effect(&mut self, id: Id) -> InstId {
        let Kind::Effect { inst, result } = self.graph.node(id).kind else {
            unreachable!("a terminator has no alternatives")
        };
        let real_alignment = self.graph.volatile_alignments.get(&inst);
        let mut inst = self.graph.function[inst].clone();
        if let (Opcode::Load { align } | Opcode::Store { align }, Some(&real)) = (&mut inst.opcode, real_alignment) {
            *align = Some(real);
        }
        for (operand, &child) in
            inst.operands.iter_mut().filter(|operand| is_child(operand)).zip(&self.picks.operands[&id])
        {
            *operand = self.value(child);
        }
        let inst = self.push(inst);
        self.vars.extend(result.map(|var| (var, Value::Inst(inst))));
        inst
    }

    fn conditional(&mut self, id: Id, percent: Option<u8>) {
        let operands = &self.picks.operands[&id];
        let condition = self.value(operands[0]);
        let [taken, other, join] = ["then", "else", "join"].map(|name| self.new_block(Some(name.into())));
        let mut branch =
            self.located(id, Inst { blocks: vec![taken, other], ..Inst::new(Opcode::Br, Type::VOID, vec![condition]) });
        branch.metadata.extend(percent.map(|percent| branch_weights(percent.into(), (100 - percent).into())));
        self.push(branch);
        let [(taken_end, taken), (other_end, other)] =
            [(taken, operands[1]), (other, operands[2])].map(|(block, arm)| {
                let before = self.bound.len();
                self.current = block;
                self.statement(arm);
                self.jump(join);
                let bound = self.bound.split_off(before);
                (self.current, bound.into_iter().map(|var| (var, self.vars[&var].clone())).collect::<Vec<_>>())
            });
        self.current = join;
        for (var, first) in taken {
            if let Some((_, second)) = other.iter().find(|(known, _)| *known == var) {
                let phi = self.phi_for(var);
                self.add_incoming(phi, first, taken_end);
                self.add_incoming(phi, second.clone(), other_end);
                self.bound.push(var);
            }
        }
    }

    fn counted_loop(&mut self, id: Id, loop_id: LoopId) {
        let (info, parts) = (self.graph.loop_info(loop_id), self.graph.loop_parts(loop_id, &self.picks.operands[&id]));
        let Kind::Var(index) = self.graph.node(info.index).kind else { unreachable!("a loop's index is a variable") };
        let (trips, ty) = (self.value(parts.trips), self.graph.var(index).ty);
        let inits: Vec<Value> = parts.inits.iter().map(|&init| self.value(init)).collect();
        let (entering, header) = (self.current, self.new_block(info.name.or(Some("loop".into()))));
        self.jump(header);
        self.current = header;
        self.draft.scopes.planned_loops.extend(info.source.is_none().then_some(header));
        let counter = self.phi_for(index);
        self.add_incoming(counter, Value::Constant(Constant::zero(ty)), entering);
        let phis: Vec<InstId> = info.carried.iter().map(|&var| self.phi_for(var)).collect();
        let depth = self.graph.region(info.body_region).depth;
        self.open_loops.push(OpenLoop { counter: Value::Inst(counter), header, depth, walkers: Vec::new() });
        self.statement(parts.body);
        for ((phi, init), &next) in phis.into_iter().zip(inits).zip(parts.nexts) {
            let next = self.value(next);
            self.add_incoming(phi, init, entering);
            self.add_incoming(phi, next, self.current);
        }
        for (&output, &last) in info.outputs.iter().zip(parts.lasts) {
            let last = self.value(last);
            self.vars.insert(output, last);
        }
        for (walker, source) in self.open_loops.pop().into_iter().flat_map(|open| open.walkers) {
            let step = Inst::new(
                Opcode::Gep(source),
                self.draft.function[walker].ty,
                vec![Value::Inst(walker), Value::Constant(Constant::splat(ty, 1))],
            );
            let next = self.draft.function.add_inst(step);
            self.draft.floating.push(next);
            self.draft.function[walker].blocks.push(entering);
            self.add_incoming(walker, Value::Inst(next), self.current);
        }

        let step =
            Inst::new(Opcode::simple("add"), ty, vec![Value::Inst(counter), Value::Constant(Constant::splat(ty, 1))]);
        let next = Value::Inst(self.push(Inst { name: Some("trip.next".into()), ..self.located(id, step) }));
        self.add_incoming(counter, next.clone(), self.current);
        let known = trips.as_constant().and_then(Constant::as_splat);
        let test = Inst::new(Opcode::simple("icmp.ne"), Type::I1, vec![next, trips]);
        let test = self.push(Inst { name: Some("more".into()), ..self.located(id, test) });
        let exit = self.new_block(Some("done".into()));
        let mut branch = self.located(
            id,
            Inst { blocks: vec![header, exit], ..Inst::new(Opcode::Br, Type::VOID, vec![Value::Inst(test)]) },
        );
        branch.metadata.extend(self.loop_metadata(loop_id, known));
        self.push(branch);
        self.current = exit;
    }

    /// A promise of the trip count lets Peano pipeline the loop, and the weights tell the cost model what to expect.
    fn loop_metadata(&self, id: LoopId, trips: Option<u64>) -> Vec<(Name, Name)> {
        const TRIP_RANGE: &str = "llvm.loop.itercount.range";
        let (graph, info) = (self.graph, self.graph.loop_info(id));
        let mut properties = match info.source {
            Some((_, branch)) if info.keeps_trip_count => graph.module.loop_properties(&graph.function[branch]),
            _ => vec![r#"!{!"llvm.loop.unroll.disable"}"#.to_owned()],
        };
        let least = trips.unwrap_or(info.min_trips);
        if graph.model.loops.zero_overhead
            && least > 1
            && !properties.iter().any(|property| property.contains(TRIP_RANGE))
        {
            properties.push(format!(r#"!{{!"{TRIP_RANGE}", i64 {least}}}"#));
        }
        let body = graph.region(info.body_region);
        let expected = (body.frequency / graph.region(body.parent).frequency).round() as u32;
        let weights = trips.is_none().then(|| branch_weights(expected.saturating_sub(1), 1));
        let properties = (!properties.is_empty()).then(|| ("llvm.loop".into(), properties.join(", ").into()));
        weights.into_iter().chain(properties).collect()
    }

    fn param_at(&self, id: Id) -> Option<Value> {
        match self.graph.node(id).kind {
            Kind::Var(var) if let VarSource::Param(index) = self.graph.var(var).source => Some(Value::Param(index)),
            _ => None,
        }
    }

    fn value(&mut self, root: Id) -> Value {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            if !self.values.contains_key(&id) {
                let waiting = pending.len();
                pending
                    .extend(self.picks.operands[&id].iter().rev().filter(|operand| !self.values.contains_key(operand)));
                if pending.len() > waiting {
                    continue;
                }
                let value = self.compute(id);
                self.values.insert(id, value);
            }
            pending.pop();
        }
        self.values[&root].clone()
    }

    fn compute(&mut self, id: Id) -> Value {
        let node = self.graph.node(id);
        match &node.kind {
            Kind::Constant(constant) => return Value::Constant(constant.clone()),
            Kind::Var(var) => return self.param_at(id).unwrap_or_else(|| self.vars[var].clone()),
            _ => {}
        }
        let inst =
            self.instruction(id, self.picks.operands[&id].iter().map(|operand| self.values[operand].clone()).collect());
        let modes = node.operation().map(|operation| operation.modes).unwrap_or_default();
        let identity = (inst.opcode.clone(), inst.flags, inst.ty, inst.operands.clone(), modes, node.place);
        if !self.identities.contains_key(&identity)
            && let Some(walker) = self.walker(id, &inst)
        {
            self.identities.insert(identity, walker);
            return Value::Inst(walker);
        }
        Value::Inst(*self.identities.entry(identity).or_insert_with(|| {
            let is_call = inst.callee().is_some();
            let inst = self.draft.function.add_inst(inst);
            self.draft.needs.extend(is_call.then_some((inst, modes)));
            let origin = self.graph.origin_of(id);
            self.draft.ranks.extend(
                origin.rank.filter(|_| node.operation().is_some() && !origin.is_final).map(|rank| (inst, rank)),
            );
            self.draft
                .loose
                .extend(matches!(node.kind, Kind::Load(Access { role: Role::Input(_), .. })).then_some(inst));
            self.draft.scopes.note_access(inst, &node.kind);
            self.draft.casts.extend((node.is(Generic::Bitcast) && origin.rule.is_some()).then_some(inst));
            node.place.map_or(&mut self.draft.floating, |place| self.pinned.entry(place).or_default()).push(inst);
            inst
        }))
    }

    /// A pointer that moves with the innermost loop's counter is stepped, which every Peano turns into a
    /// post-increment.
    fn walker(&mut self, id: Id, inst: &Inst) -> Option<InstId> {
        /// There are few pointer registers.
        const MAX_WALKERS: usize = 6;
        let (graph, open) = (self.graph, self.open_loops.last_mut()?);
        let (&Opcode::Gep(source), [base, index]) = (&inst.opcode, &inst.operands[..]) else { return None };
        let is_from_outside = graph.region(graph.region_of(graph.node(id).children[0])).depth < open.depth;
        if *index != open.counter
            || !is_from_outside
            || graph.origin_of(id).rule.is_none()
            || open.walkers.len() == MAX_WALKERS
        {
            return None;
        }
        let phi = self
            .draft
            .function
            .add_inst(Inst { name: Some("at".into()), ..Inst::new(Opcode::Phi, inst.ty, vec![base.clone()]) });
        self.entries[open.header.index()].insert(0, Entry::Inst(phi));
        open.walkers.push((phi, source));
        Some(phi)
    }

    /// A node that is an instruction of the input keeps that instruction's name, attributes and metadata.
    fn instruction(&self, id: Id, operands: Vec<Value>) -> Inst {
        let (node, origin) = (self.graph.node(id), self.graph.origin_of(id));
        let mut inst = match node.kind {
            Kind::Apply(operation) => Inst {
                flags: operation.flags,
                ..operation.op.instruction(node.ty, &self.graph.types(&node.children), operands)
            },
            Kind::Call { callee, .. } => Inst::call(callee, node.ty, operands),
            Kind::Gep { source, flags } => Inst { flags, ..Inst::new(Opcode::Gep(source), node.ty, operands) },
            Kind::Load(access) => Inst::new(Opcode::Load { align: Some(access.alignment.bytes()) }, node.ty, operands),
            Kind::Store(access) => {
                Inst::new(Opcode::Store { align: Some(access.alignment.bytes()) }, node.ty, operands)
            }
            _ => unreachable!("extraction picked a {}", node.name()),
        };
        let Some(source) = origin.inst.map(|source| &self.graph.function[source]) else { return inst };
        let is_same_kind = std::mem::discriminant(&source.opcode) == std::mem::discriminant(&inst.opcode)
            && source.operands.len() == inst.operands.len();
        inst.name = source.name.filter(|_| inst.ty != Type::VOID);
        if origin.rule.is_some() || !is_same_kind || source.ty != inst.ty {
            return self.located(id, inst);
        }
        if let (Opcode::Call(_), Some(callee)) = (&source.opcode, inst.operands.last_mut()) {
            inst.opcode = source.opcode.clone();
            callee.clone_from(&source.operands[source.operands.len() - 1]);
        }
        Inst { metadata: source.metadata.clone(), span: source.span, ..inst }
    }

    /// Gives an instruction the source position of the one that a node came from.
    fn located(&self, id: Id, mut inst: Inst) -> Inst {
        if let Some(source) = self.graph.origin_of(id).inst.map(|source| &self.graph.function[source]) {
            inst.metadata.extend(source.attachment("dbg").map(|location| ("dbg".into(), location)));
            inst.span = source.span;
        }
        inst
    }
}

fn branch_weights(taken: u32, other: u32) -> (Name, Name) {
    ("prof".into(), format!(r#"!{{!"branch_weights", i32 {taken}, i32 {other}}}"#).into())
}
