//! From a module to a [`Program`]. What cannot be run becomes a step that says so, and does no harm unless reached.

use super::Semantics;
use super::data::Role;
use super::program::*;
use super::shortcut::Shortcut;
use super::slack::{Lane, Shape};
use super::uses::Uses;
use crate::analysis::Cfg;
use crate::cost::Device;
use crate::diagnostic::Span;
use crate::ir::{BlockId, Compound, Constant, ConstantKind, Element, Flags, Function, Inst, InstId, Layout};
use crate::ir::{Module, Name, Opcode, Type, Value};
use crate::ops::{self, Cell, Datum, Filler, Generic, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most lanes in one value.
const MAX_LANES: usize = 1 << 16;

/// The most constants kept as landmarks for test data.
const MAX_LANDMARKS: usize = 32;

/// The most instructions that are decoded of [`Callees::Original`].
const MAX_ORIGINAL_INSTS: usize = 1 << 14;

/// Why an instruction cannot be run.
pub type Decoded<T = ()> = Result<T, String>;

pub struct Decoder<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub semantics: Semantics,
    pub program: &'a mut Program,
    /// The functions that have, or will have, a routine.
    pub callees: &'a mut Vec<Name>,
    pub uses: Uses,
    pub steps: Vec<Step>,
    pub span: Option<Span>,
    cfg: Cfg,
    registers: Vec<Datum>,
    /// Fills `undef` and poison constants with junk.
    filler: ops::Machine,
    slots: FxHashMap<Value, Slot>,
    /// Computes the constants that depend on addresses, once on entry.
    prologue: Vec<Step>,
    /// For each loop, the register that counts its repeats and the trips that its metadata promises.
    promises: Vec<Option<(Slot, u64, u64)>>,
}

/// How the functions that the entry calls are run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callees {
    /// As the entry is.
    Alike,
    /// By LangRef, since they have not been rewritten. Only so many are decoded that the work is bounded.
    Original,
}

impl Routine {
    /// Stands for a function that was not decoded.
    fn left_out(name: Name, program: &mut Program) -> Routine {
        let entry = Edge { block: program.blocks.len() as u32, ..Edge::default() };
        program.blocks.push(BlockFacts { span: None, work: 1, has_effects: false, is_vector_work: false });
        let action = Action::Unsupported("it calls too much other code".to_owned());
        let steps = vec![Step { action, to: Slot::default(), span: None }];
        Routine { name, params: Vec::new(), param_roles: Vec::new(), registers: Vec::new(), steps, entry }
    }
}

impl Program {
    /// `entry` need not be in the module.
    pub fn new(module: &Module, entry: &Function, semantics: Semantics, treatment: Callees) -> Program {
        let may_overhang = semantics.is_device || Device::of_triple(module.triple.as_deref()).is_some();
        let mut program = Program {
            device: semantics.device,
            may_overhang,
            holds_only_bits: semantics.is_device,
            ..Program::default()
        };
        program.keeps_to_object_sizes = semantics.is_device;
        let mut callees = vec![entry.name];
        let mut room = MAX_ORIGINAL_INSTS;
        while let Some(&name) = callees.get(program.routines.len()) {
            let is_entry = program.routines.is_empty();
            let Some(function) = (if is_entry { Some(entry) } else { module.function(name) }) else { break };
            let mut semantics = semantics;
            if !is_entry && treatment == Callees::Original {
                semantics = Semantics { device: semantics.device, ..Semantics::default() };
                let Some(left) = room.checked_sub(function.insts.len()) else {
                    let routine = Routine::left_out(name, &mut program);
                    program.routines.push(routine);
                    continue;
                };
                room = left;
            }
            let cfg = Cfg::new(function);
            let decoder = Decoder {
                module,
                function,
                semantics,
                program: &mut program,
                callees: &mut callees,
                uses: Uses::new(module, function, &cfg),
                steps: Vec::new(),
                span: None,
                cfg,
                registers: Vec::new(),
                filler: ops::Machine { filler: Filler::Noise(0), ..ops::Machine::new(0, 0) },
                slots: FxHashMap::default(),
                prologue: Vec::new(),
                promises: Vec::new(),
            };
            let routine = decoder.routine();
            program.routines.push(routine);
        }
        program.has_counts |= program.routines[0].param_roles.contains(&Role::Count);
        program.decode_initializers(module);
        program
    }
}

/// The scalars and vectors in a type, each with its offset in memory. `None` if there are too many.
pub fn members(layout: &Layout, ty: Type) -> Option<Vec<(u64, Type)>> {
    let (mut found, mut pending, mut budget) = (Vec::new(), vec![(0u64, ty)], MAX_LANES as u64);
    while let Some((offset, ty)) = pending.pop() {
        let count = match layout.resolve(ty).as_compound() {
            Some(Compound::Array(length, _)) => *length,
            Some(Compound::Struct { fields, .. }) => fields.len() as u64,
            _ => {
                budget = budget.checked_sub(ty.lanes.into())?;
                found.extend((ty != Type::VOID).then_some((offset, ty)));
                continue;
            }
        };
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            let (within, member) = layout.member(ty, index).or_else(|| Some((0, layout.member_type(ty, index)?)))?;
            pending.push((offset.wrapping_add(within), member));
        }
    }
    Some(found)
}

impl Decoder<'_> {
    fn routine(mut self) -> Routine {
        let function = self.function;
        let params = (0..function.params.len() as u32).map(|index| self.slot(&Value::Param(index)).unwrap_or_default());
        let params = params.collect();
        self.find_promises();
        let first_block = self.program.blocks.len() as u32;
        let mut starts = Vec::new();
        for block in function.block_ids() {
            let start = self.steps.len();
            starts.push(start as u32);
            for (id, inst) in function.insts_of(block) {
                self.span = inst.span;
                if let Err(reason) = self.instruction(block, id, inst, first_block) {
                    self.push(Action::Unsupported(reason), Slot::default());
                }
            }
            let steps = &self.steps[start..];
            let is_effect = |step: &Step| {
                use Action::*;
                matches!(step.action, Store(..) | CopyBytes { .. } | FillBytes { .. } | Call(..) | Event(_))
            };
            let stores_vectors = steps.iter().any(|step| matches!(step.action, Action::Store(_, from) if from.len > 1));
            let is_vector_work = match self.cfg.loop_of(block) {
                Some(id) => {
                    steps.iter().any(|step| step.to.len > 1) || (stores_vectors && self.cfg[id].header == block)
                }
                None => stores_vectors && self.cfg.is_reachable(block),
            };
            self.program.blocks.push(BlockFacts {
                is_vector_work,
                span: function.insts_of(block).find_map(|(_, inst)| inst.span),
                work: steps.iter().map(Step::work).fold(0, u32::saturating_add),
                has_effects: self.cfg.is_reachable(block) && steps.iter().any(is_effect),
            });
        }
        let mut steps = self.prologue;
        let shift = steps.len() as u32;
        steps.append(&mut self.steps);
        let aim = |edge: &mut Edge| edge.step = shift + starts[(edge.block - first_block) as usize];
        for step in &mut steps {
            match &mut step.action {
                Action::Jump(edge) => aim(edge),
                Action::Switch(_, cases, default) => {
                    cases.iter_mut().map(|(_, edge)| edge).chain([&mut **default]).for_each(aim)
                }
                _ => {}
            }
        }
        let entry = Edge { block: first_block, ..Edge::default() };
        Routine { name: function.name, params, param_roles: self.uses.params, registers: self.registers, steps, entry }
    }

    /// The loops around an instruction and its block, as [`super::sub_group::Wave`] has them.
    pub fn position_of(&self, id: InstId) -> Option<(Vec<(u64, Slot)>, u64)> {
        let rank = self.cfg.order.iter().position(|&block| self.function[block].insts.contains(&id))?;
        let around = std::iter::successors(self.cfg.loop_of(self.cfg.order[rank]), |&inner| self.cfg[inner].parent);
        let counted = |id: crate::analysis::LoopId| {
            let header = self.cfg.order.iter().position(|&block| block == self.cfg[id].header)?;
            Some((header as u64, self.promises[id.0 as usize]?.0))
        };
        let loops: Vec<_> = around.map(counted).collect::<Option<_>>()?;
        Some((loops.into_iter().rev().collect(), rank as u64))
    }

    /// A sub-group needs the trips of every loop counted, so there each promises at least none.
    fn find_promises(&mut self) {
        let has_waves = self.function.placed_insts().any(|(_, inst)| Op::of(inst).is_some_and(Op::is_convergent));
        for index in 0..self.cfg.loops.len() {
            let latches = self.cfg.loops[index].latches.iter();
            let mut properties =
                latches.flat_map(|&latch| self.module.loop_properties(self.function.terminator(latch)));
            let range = properties.find(|property| property.contains("llvm.loop.itercount.range")).unwrap_or_default();
            let mut numbers = range.split([' ', ',', '}']).filter_map(|word| word.parse::<u64>().ok());
            let promise = numbers
                .next()
                .or(has_waves.then_some(0))
                .map(|least| (self.temporary(Type::I64), least, numbers.next().unwrap_or(u64::MAX)));
            self.promises.push(promise);
        }
    }

    pub fn push(&mut self, action: Action, to: Slot) {
        self.steps.push(Step { action, to, span: self.span });
    }

    /// A register for a scalar or vector.
    pub fn temporary(&mut self, ty: Type) -> Slot {
        self.allocate(ty, &[(0, ty)])
    }

    fn allocate(&mut self, ty: Type, members: &[(u64, Type)]) -> Slot {
        let lanes =
            |&(_, ty): &(u64, Type)| std::iter::repeat_n(Cell::poison(Lane::width(ty)), ty.lane_count() as usize);
        let cells: ops::Cells = members.iter().flat_map(lanes).collect();
        let slot = Slot { register: self.registers.len() as u32, at: 0, len: cells.len() as u32 };
        self.registers.push(Datum { ty, cells });
        slot
    }

    fn members(&self, ty: Type) -> Decoded<Vec<(u64, Type)>> {
        let members = members(&self.module.layout, ty).ok_or_else(|| format!("a value has over {MAX_LANES} lanes"))?;
        let is_too_wide = |ty: Type| {
            ty.lane_bits() > 64 || (matches!(ty.element, Element::Other(_)) && self.module.layout.size_of(ty).is_some())
        };
        match members.iter().find(|&&(_, ty)| is_too_wide(ty)) {
            Some((_, ty)) => Err(format!("`{}` is wider than 64 bits", ty.lane_type())),
            None => Ok(members),
        }
    }

    fn lanes_in(&self, ty: Type) -> Decoded<u32> {
        if ty.is_numeric() && (ty.lanes as usize) < MAX_LANES {
            return Ok(ty.lane_count());
        }
        Ok(self.members(ty)?.iter().map(|(_, ty)| ty.lane_count()).sum())
    }

    /// The parts of the value of type `ty` in `slot`, each with its offset in memory.
    pub fn leaves(&self, slot: Slot, ty: Type) -> Decoded<Vec<(u64, Leaf)>> {
        let mut at = slot.at;
        let leaves = self.members(ty)?.into_iter().map(|(offset, ty)| {
            at += ty.lane_count();
            (offset, Leaf { slot: Slot { at: at - ty.lane_count(), len: ty.lane_count(), ..slot }, ty })
        });
        Ok(leaves.collect())
    }

    pub fn slot(&mut self, value: &Value) -> Decoded<Slot> {
        if let Some(&slot) = self.slots.get(value) {
            return Ok(slot);
        }
        let ty = self.function.type_of(value);
        let slot = self.allocate(ty, &self.members(ty)?);
        if let Value::Constant(constant) = value {
            std::mem::swap(&mut self.steps, &mut self.prologue);
            let outer = std::mem::take(&mut self.prologue);
            let decoded = self.constant(constant, slot);
            // Constants within this one have gone to the prologue, and must come first.
            self.prologue.append(&mut self.steps);
            self.steps = outer;
            decoded?;
        }
        self.slots.insert(value.clone(), slot);
        Ok(slot)
    }

    fn constant(&mut self, constant: &Constant, to: Slot) -> Decoded {
        let cells = &mut self.registers[to.register as usize].cells[to.at as usize..][to.lanes()];
        match &constant.kind {
            ConstantKind::Lanes(_) => {
                cells.copy_from_slice(
                    &Datum::from_constant(constant, &mut self.filler).ok_or("a literal is not numeric")?.cells,
                );
            }
            ConstantKind::Zero => cells.iter_mut().for_each(|cell| *cell = Cell::known(cell.bits.width(), 0)),
            ConstantKind::Undef => cells.iter_mut().for_each(|cell| *cell = self.filler.unspecified(cell.bits.width())),
            ConstantKind::Poison => {}
            ConstantKind::Bytes(bytes) => {
                cells.iter_mut().zip(bytes.iter()).for_each(|(cell, &byte)| *cell = Cell::known(8, byte.into()))
            }
            ConstantKind::Global(name) => {
                let index = position_or_push(&mut self.program.symbols, *name);
                self.push(Action::Symbol(index), to);
            }
            ConstantKind::Members(members) => {
                let mut at = to.at;
                for member in members.iter() {
                    let len = self.lanes_in(member.ty)?;
                    self.constant(member, Slot { at, len, ..to })?;
                    at += len;
                }
            }
            ConstantKind::Expression(expression) => {
                let operands = expression.operands.iter().cloned().map(Value::Constant).collect();
                let inst =
                    Inst { flags: expression.flags, ..Inst::new(expression.opcode.clone(), constant.ty, operands) };
                let value = self.allocate(constant.ty, &self.members(constant.ty)?);
                self.value(&inst, None, value)?;
                self.push(Action::Copy(value), to);
            }
            ConstantKind::Text(text) => return Err(format!("the constant `{text}` is not understood")),
        }
        Ok(())
    }

    fn instruction(&mut self, block: BlockId, id: InstId, inst: &Inst, first_block: u32) -> Decoded {
        if matches!(inst.opcode, Opcode::Debug(_)) {
            return Ok(());
        }
        self.read_registers(block, inst)?;
        let to = self.slot(&Value::Inst(id))?;
        let mut edges = inst.blocks.iter().map(|&target| self.edge(block, target, first_block));
        let action = match &inst.opcode {
            Opcode::Phi => return Ok(()),
            Opcode::Br | Opcode::Switch => {
                let mut edges = edges.by_ref().collect::<Decoded<Vec<_>>>()?;
                let (default, values) = match (&inst.opcode, edges.len()) {
                    (Opcode::Br, 2) => (edges.remove(1), vec![1]),
                    _ => (
                        edges.remove(0),
                        inst.operands.iter().skip(1).filter_map(|case| case.as_constant()?.as_splat()).collect(),
                    ),
                };
                inst.operands.iter().skip(1).filter_map(Value::as_constant).for_each(|case| self.note_landmark(case));
                match inst.operands.first() {
                    Some(tested) => {
                        Action::Switch(self.slot(tested)?, values.into_iter().zip(edges).collect(), Box::new(default))
                    }
                    None => Action::Jump(Box::new(default)),
                }
            }
            Opcode::Ret => {
                let slot = inst.operands.first().map_or(Ok(Slot::default()), |value| self.slot(value))?;
                Action::Return(
                    slot,
                    self.leaves(slot, self.function.result)?.into_iter().map(|(_, leaf)| leaf).collect(),
                )
            }
            Opcode::Unreachable => Action::Unreachable,
            Opcode::Load { align } => return self.load(id, inst, *align, None, to),
            Opcode::Store { align } => return self.store(inst, *align, None),
            Opcode::Alloca { allocated, align } => Action::Alloca {
                size: self.size_of(*allocated)?,
                count: inst.operands.first().map(|count| self.slot(count)).transpose()?,
                align: align.map(u64::from).or(self.module.layout.align_of(*allocated)).unwrap_or(1),
            },
            Opcode::Call(call) => return self.call(id, inst, call, to),
            _ => return self.value(inst, Some(id), to),
        };
        self.push(action, to);
        Ok(())
    }

    fn edge(&mut self, from: BlockId, to: BlockId, first_block: u32) -> Decoded<Edge> {
        let mut edge = Edge { block: first_block + to.0, ..Edge::default() };
        for (id, phi) in self.function.insts_of(to).filter(|(_, inst)| inst.opcode == Opcode::Phi) {
            let incoming = phi.blocks.iter().position(|&block| block == from).ok_or("a phi lacks a predecessor")?;
            edge.moves.push((self.slot(&phi.operands[incoming])?.register, self.slot(&Value::Inst(id))?.register));
        }
        let targets: FxHashSet<u32> = edge.moves.iter().map(|&(_, to)| to).collect();
        edge.is_tangled = edge.moves.iter().any(|(from, _)| targets.contains(from));
        let around = |block| std::iter::successors(self.cfg.loop_of(block), |&inner| self.cfg[inner].parent);
        for id in around(from).chain(self.cfg.loop_of(to).filter(|&id| !self.cfg.contains(id, from))) {
            let Some((counter, least, most)) = self.promises[id.0 as usize] else { continue };
            if !self.cfg.contains(id, to) {
                let last_trip = u64::from(self.cfg[id].latches.contains(&from));
                edge.trips
                    .push(Trips::Leave(counter, least.saturating_sub(last_trip)..most.saturating_add(1 - last_trip)));
            } else if self.cfg[id].header == to {
                edge.trips.push(if self.cfg.contains(id, from) {
                    Trips::Repeat(counter)
                } else {
                    Trips::Enter(counter)
                });
            }
        }
        Ok(edge)
    }

    fn size_of(&self, ty: Type) -> Decoded<u64> {
        self.module.layout.size_of(ty).ok_or_else(|| format!("`{ty}` has no size"))
    }

    /// An instruction or constant expression that is a function of its operands.
    pub fn value(&mut self, inst: &Inst, id: Option<InstId>, to: Slot) -> Decoded {
        let layout = &self.module.layout;
        let bits = |ty: Type| if let Element::Ptr { space, .. } = ty.element { layout.pointer_bits(space) } else { 0 };
        let mut types: Vec<_> = inst.arguments().iter().map(|operand| self.function.type_of(operand)).collect();
        let mut operands = inst.arguments().iter().map(|operand| self.slot(operand)).collect::<Decoded<Vec<_>>>()?;
        let action = match &inst.opcode {
            Opcode::Gep(element) => self.offset(inst, *element, &operands)?,
            Opcode::ExtractValue(path) => Action::Copy(self.member(operands[0], types[0], path)?),
            Opcode::InsertValue(path) => {
                self.push(Action::Copy(operands[0]), to);
                self.push(Action::Copy(operands[1]), self.member(to, inst.ty, path)?);
                return Ok(());
            }
            _ if inst.is_simple("ptrtoint") || inst.is_simple("ptrtoaddr") => {
                Action::Expose(operands[0], bits(types[0]))
            }
            _ if inst.is_simple("inttoptr") => Action::Forge(operands[0], bits(inst.ty)),
            _ if inst.is_simple("addrspacecast") || (inst.is_simple("bitcast") && inst.ty.is_pointer()) => {
                Action::Copy(operands[0])
            }
            _ => {
                let op = Op::of(inst).ok_or("the instruction is not understood")?;
                op.result_type(&types, Some(inst.ty))?;
                if matches!(op.generic(), Some(Generic::ICmp(_))) && types[0].is_pointer() {
                    for (operand, ty) in operands.iter_mut().zip(&mut types) {
                        let width = bits(*ty);
                        *ty = Type::int(width).with_lanes(ty.lanes);
                        let address = self.temporary(*ty);
                        self.push(Action::Expose(*operand, width), address);
                        *operand = address;
                    }
                }
                self.note_landmarks(op, inst);
                self.compute(op, inst, id, &types, &operands)?
            }
        };
        self.push(action, to);
        Ok(())
    }

    fn compute(
        &mut self,
        op: Op,
        inst: &Inst,
        id: Option<InstId>,
        types: &[Type],
        operands: &[Slot],
    ) -> Decoded<Action> {
        if !op.has_meaning() {
            return Err(format!("the meaning of `{op}` is not known"));
        }
        self.program.flags |= inst.flags & Flags::FAST;
        if op.is(Generic::FMulAdd) {
            self.program.flags |= Flags::CONTRACT;
        }
        let may_fuse = id.is_some_and(|id| self.uses.is_summed[id.index()]);
        self.program.has_blocks |= op.rounds_to_blocks();
        let is_float_product = op.is(Generic::FMul) && inst.ty.lane_type() == Type::F32;
        let is_routine = is_float_product && !inst.operands.iter().all(|factor| self.is_widened_bf16(factor));
        let is_device = self.semantics.lowers(op, inst.ty) && !is_routine;
        let constants: Vec<_> = inst.arguments().iter().map(Value::as_constant).collect();
        Ok(Action::Compute(Box::new(Compute {
            op,
            flags: inst.flags,
            ty: inst.ty,
            is_device,
            shortcut: Shortcut::find(op, inst.flags, inst.ty, types, &constants, is_device),
            operands: operands.iter().map(|slot| slot.register).collect(),
            shape: Shape::new(op, inst.flags, inst.ty, types, may_fuse),
        })))
    }

    /// Whether a value is a scalar `fpext` of a bf16, or the negation of one.
    fn is_widened_bf16(&self, value: &Value) -> bool {
        let operand_of = |value: &Value, name: &str| {
            let inst = &self.function[value.as_inst()?];
            inst.is_simple(name).then(|| &inst.operands[0])
        };
        let source = operand_of(operand_of(value, "fneg").unwrap_or(value), "fpext");
        source.is_some_and(|source| self.function.type_of(source) == Type::BF16)
    }

    fn note_landmarks(&mut self, op: Op, inst: &Inst) {
        if ["cmp", "min", "max"].iter().any(|stem| op.name().contains(stem)) {
            inst.arguments().iter().filter_map(Value::as_constant).for_each(|constant| self.note_landmark(constant));
        }
    }

    fn note_landmark(&mut self, constant: &Constant) {
        let Some(mut bits) = constant.as_splat() else { return };
        if constant.ty.is_int() {
            bits = crate::ir::sign_extend(bits, constant.ty.lane_bits()) as u64;
        }
        if self.program.landmarks.len() < MAX_LANDMARKS {
            position_or_push(&mut self.program.landmarks, (constant.ty.lane_type(), bits));
        }
    }

    fn member(&self, mut slot: Slot, mut ty: Type, path: &[u32]) -> Decoded<Slot> {
        for &index in path {
            let member = |index: u32| self.module.layout.member_type(ty, index.into()).ok_or("a member does not exist");
            for before in 0..index {
                slot.at += self.lanes_in(member(before)?)?;
            }
            ty = member(index)?;
        }
        Ok(Slot { len: self.lanes_in(ty)?, ..slot })
    }
}

pub fn position_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
