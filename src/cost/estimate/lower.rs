//! Instruction selection, as far as it bears on timing.
//!
//! Every instruction becomes steps, whether or not it is needed. A step that the machine does without, such as the
//! index arithmetic behind a post-incremented pointer or the test of a hardware loop, is simply left unused, and
//! [`Code::sweep`] then drops it with all that only it needed.

use super::address::{Addresses, Stride, Terms};
use super::code::{Closing, Code, Control, Effect, Input, Part, RunId, Step, StepId};
use super::frequency::Frequencies;
use super::lockstep::Lockstep;
use super::{arrays, files, layout};
use crate::analysis::{Cfg, LoopId, Uniformity};
use crate::cost::operation::Operation;
use crate::cost::{Model, Price, Verdict, masks};
use crate::ir::{BlockId, Compound, Constant, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::{Effects, LookUp};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub struct Lowering<'a> {
    pub model: &'a Model,
    pub module: &'a Module,
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    pub addresses: Addresses<'a>,
    pub lockstep: Lockstep,
    pub code: Code,
    /// The run being filled.
    pub run: RunId,
    /// For each run, the register that holds each sum of leaves, and that register's offset from the sum.
    pub pointers: FxHashMap<(RunId, Terms), (Input, i64)>,
    frequencies: &'a Frequencies,
    /// By instruction. The parameters are the first steps.
    results: Vec<Option<Input>>,
    constants: FxHashMap<(RunId, Constant), StepId>,
    /// By loop: whether it holds something that rules out a hardware loop.
    is_spoilt: Vec<bool>,
    uniformity: Uniformity,
    indexed: FxHashSet<InstId>,
    /// For each preheader and register file, how many vector registers hoisted steps have taken.
    hoisted: FxHashMap<(RunId, usize), u32>,
}

pub fn lower(model: &Model, module: &Module, function: &Function, cfg: &Cfg, frequencies: &Frequencies) -> Code {
    let (code, run_of) = layout::lay_out(function, cfg, frequencies);
    let addresses = Addresses::new(module, function, cfg);
    let mut lowering = Lowering {
        uniformity: if model.sub_group > 0 { Uniformity::new(function) } else { Uniformity::default() },
        indexed: arrays::indexed_accesses(model, module, function, cfg, &addresses),
        lockstep: Lockstep::new(function, cfg, &addresses),
        model,
        module,
        function,
        cfg,
        addresses,
        code,
        run: 0,
        pointers: FxHashMap::default(),
        frequencies,
        results: vec![None; function.insts.len()],
        constants: FxHashMap::default(),
        is_spoilt: vec![false; cfg.loops.len()],
        hoisted: FxHashMap::default(),
    };
    lowering.parameters();
    for run in 0..lowering.code.runs.len() {
        lowering.run = run;
        let blocks = lowering.code.runs[run].blocks.clone();
        for (id, inst) in blocks.iter().flat_map(|&block| function.insts_of(block)) {
            lowering.results[id.index()] = lowering.instruction(id, inst);
        }
        blocks.last().into_iter().for_each(|&last| lowering.terminator(last));
    }
    lowering.connect_phis(&run_of);
    let mut code = lowering.code;
    let uses = code.sweep();
    code.fuse(model, &uses);
    files::assign(model, &mut code);
    layout::fall_through(&mut code, function, &run_of);
    code
}

impl Lowering<'_> {
    /// Those for which no argument register is left are loaded from the caller's frame.
    fn parameters(&mut self) {
        let files: Vec<_> = self.model.registers.values().collect();
        let mut taken = vec![0; files.len()];
        for param in &self.function.params {
            let mut price = Price::default();
            if let Some((file, count)) = self.model.registers_for(param.ty).filter(|_| !param.has_attribute("inreg")) {
                taken[file] += count;
                if files[file].arguments.is_some_and(|arguments| taken[file] > arguments.into()) {
                    let whole = if param.ty.bits() <= 32 { Type::I32 } else { param.ty };
                    price = Step::implied(self.model, "load", whole, []).price;
                }
            }
            self.code.append(0, Step::new("parameter", param.ty, price, []));
        }
    }

    pub fn input(&mut self, value: &Value) -> Input {
        match value {
            Value::Param(index) => (*index as usize).into(),
            Value::Inst(id) => self.results[id.index()].unwrap_or_else(|| self.emit(self.unknown(Type::VOID))),
            Value::Constant(constant) => {
                let home = self.home(&[]);
                if let Some(&known) = self.constants.get(&(home, constant.clone())) {
                    return known.into();
                }
                let step = self.code.append(home, self.constant(constant));
                self.constants.insert((home, constant.clone()), step);
                step.into()
            }
        }
    }

    fn constant(&self, constant: &Constant) -> Step {
        let price = self.model.price("constant", constant.ty, &[], &[Some(constant)]);
        Step::new("constant", constant.ty, price.legal().unwrap_or_default(), [])
    }

    /// A value that is simply there.
    fn unknown(&self, ty: Type) -> Step {
        Step::new("phi", ty, Price::default(), [])
    }

    /// The run in which a pure step with these inputs stands, once it is hoisted out of every loop that it can be.
    fn home(&self, inputs: &[Input]) -> RunId {
        let latest = inputs.iter().map(|input| self.code.steps[input.step].run).max().unwrap_or(0);
        let preheaders = self.code.loops_around(self.cfg, self.run).map(|id| self.code.preheader(id));
        preheaders.take_while(|&preheader| latest <= preheader).last().unwrap_or(self.run)
    }

    /// Adds a step to the current run.
    pub fn emit(&mut self, step: Step) -> Input {
        if step.price.prevents_hardware_loop {
            self.code.loops_around(self.cfg, self.run).for_each(|id| self.is_spoilt[id.0 as usize] = true);
        }
        self.code.append(self.run, step).into()
    }

    /// Adds a step that may be hoisted.
    pub fn emit_pure(&mut self, step: Step) -> Input {
        match self.home(&step.inputs) {
            home if home != self.run && self.reserve_register(home, &step) => self.code.append(home, step).into(),
            _ => self.emit(step),
        }
    }

    /// Like LLVM's MachineLICM, leaves a vector in its loop once hoisting would crowd its register file.
    fn reserve_register(&mut self, preheader: RunId, step: &Step) -> bool {
        let takes_register = step.ty.is_vector() && step.price.bytes > 0;
        let Some((file, count)) = self.model.registers_for(step.ty).filter(|_| takes_register) else { return true };
        let taken = self.hoisted.entry((preheader, file)).or_default();
        *taken += count;
        *taken <= self.model.registers.values().nth(file).map_or(0, |file| u32::from(file.count) / 3)
    }

    pub fn emit_implied(&mut self, name: &'static str, ty: Type, inputs: &[Input]) -> Input {
        self.emit_pure(Step::implied(self.model, name, ty, inputs.iter().copied()))
    }

    fn instruction(&mut self, id: InstId, inst: &Inst) -> Option<Input> {
        match &inst.opcode {
            Opcode::Debug(_) => return None,
            _ if inst.is_terminator() => return None,
            Opcode::Phi => return Some(self.emit(self.unknown(inst.ty))),
            Opcode::Gep(_) if !inst.ty.is_vector() => return Some(self.element_pointer(id, inst)),
            Opcode::Alloca { allocated, align } => {
                let count = inst.operands.first().and_then(|count| count.as_constant()?.as_splat()).unwrap_or(1);
                let bytes = self.module.layout.size_of(*allocated).unwrap_or(0).saturating_mul(count);
                let start = self.code.allocated.checked_next_multiple_of(align.unwrap_or(1).max(1).into());
                self.code.allocated = start.unwrap_or(u64::MAX).saturating_add(bytes);
                return Some(self.emit(self.unknown(Type::VOID)));
            }
            _ => {}
        }
        let operation = Operation::of(self.model, self.module, self.function, inst);
        let verdict = operation.verdict(self.model);
        let is_known = verdict != Verdict::Unknown;
        let uniform = || self.model.price_uniform(operation.name, operation.ty, &operation.operands);
        let uniform = self.uniformity.holds_for(&Value::Inst(id)).then(uniform).flatten();
        let mut price = uniform.or(verdict.legal()).unwrap_or_else(|| self.stand_in(&operation));
        if self.indexed.contains(&id) {
            price.serial = price.serial.saturating_add(self.model.loops.indexed_access_cycles);
        }
        let mut step = Step { inst: Some(id), ..Step::new(operation.name, operation.ty, price, []) };
        if let Some(align) = operation.align {
            return Some(self.load_or_store(step, inst, align));
        }
        if self.expand_memory_routine(&mut step, inst) {
            return None;
        }
        // The back end pipelines look-ups past stores, as the counts published for its table kernels show.
        let effects = operation.op.map(|op| if LookUp::of(op).is_some() { Effects::Pure } else { op.effects() });
        if step.price.is_call {
            step.effect = Effect::Call { callee: inst.callee(), is_pure: effects == Some(Effects::Pure) };
            step.inputs = inst.arguments().iter().map(|value| self.argument(value)).collect();
            return Some(self.emit(step));
        }
        let is_immediate = |index: usize| step.price.immediates.checked_shr(index as u32).unwrap_or(0) & 1 == 1;
        let operands = inst.arguments().iter().enumerate().filter(|&(index, _)| !is_immediate(index));
        let marks = step.price.accumulators.operands;
        let is_accumulator = |index: usize| marks.checked_shr(index as u32).unwrap_or(0) & 1 == 1;
        step.inputs = operands
            .map(|(index, value)| Input { is_accumulator: is_accumulator(index), ..self.input(value) })
            .collect();
        if self.model.row(&step.price).per_move
            && let [source, _, Value::Constant(mask)] = &inst.operands[..]
            && let Some((_, sequence)) = masks::select(self.function.type_of(source), mask)
        {
            let amounts = (1..=sequence.constants).map(|number| Constant::splat(Type::I32, (16 * number).into()));
            step.inputs.extend(amounts.map(|amount| self.input(&Value::Constant(amount))));
        }
        if step.price.bytes == 0 && step.price.uses.is_empty() {
            return Some(self.rename(step));
        }
        let is_ordered = effects.map_or(!is_known || inst.ty == Type::VOID, |effects| effects == Effects::Ordered);
        match self.model.row(&step.price).fence {
            _ if self.model.control.as_ref().is_some_and(|control| control.set == step.name) => {
                step.control = Control::Writes;
            }
            Some(distance) => step.effect = Effect::Fence(distance),
            None if is_ordered => step.effect = Effect::Fence(0),
            None if effects == Some(Effects::ReadsControl) => step.control = Control::Reads,
            None if self.model.row(&step.price).steps_pointer && !inst.arguments().is_empty() => {
                return Some(self.step_pointer(step, &inst.arguments()[0]));
            }
            None => return Some(self.emit_pure(step)),
        }
        Some(self.emit(step))
    }

    /// The price of what the model cannot price: lane by lane, or else through the library.
    fn stand_in(&self, operation: &Operation) -> Price {
        let Operation { name, ty, operands, .. } = operation;
        let lanes = operands.iter().chain([ty]).map(|ty| ty.lane_count()).max().unwrap_or(1);
        let scalars: SmallVec<[Type; 4]> = operands.iter().map(|ty| ty.lane_type()).collect();
        let price = |name: &str| self.model.price_if_legal(name, ty.lane_type(), &scalars);
        let routine = || price(&format!("{}f", name.strip_prefix("llvm.")?));
        let is_move = name.ends_with("element") || *name == "shufflevector";
        match price(if is_move { "copy" } else { name }).or_else(routine) {
            Some(scalar) => scalar.times(lanes),
            None => price("call").unwrap_or_default(),
        }
    }

    /// An argument goes to its register by a move, unless it is a constant and is made there.
    fn argument(&mut self, value: &Value) -> Input {
        let step = match value {
            Value::Constant(constant) => self.constant(constant),
            _ => Step::implied(self.model, "copy", Type::VOID, [self.input(value)]),
        };
        self.emit(step)
    }

    /// An operation without code is another name for its operand, for part of it, or for several side by side.
    fn rename(&mut self, mut step: Step) -> Input {
        let bits = |input: &Input| register_type(self.code.steps[input.step].ty).bits();
        if let [only] = step.inputs[..]
            && (bits(&only) >= step.ty.bits() || !step.ty.is_vector())
        {
            let held_bits = only.part.map_or(bits(&only), |part| part.bits);
            let is_narrower = step.ty.is_vector() && held_bits > step.ty.bits();
            let part = is_narrower.then_some(Part { taken_by: step.inst, bits: step.ty.bits() });
            return Input { part: part.or(only.part), ..only };
        }
        // Part of a computed value is in the wrong register to join another. A load can go straight to the right one.
        for index in 0..step.inputs.len() {
            let input = step.inputs[index];
            if input.part.is_some() && step.inputs.len() > 1 && self.code.steps[input.step].access().is_none() {
                step.inputs[index] = self.emit_implied("vector.copy", Type::VOID, &[input]);
            }
        }
        self.emit_pure(step)
    }

    fn terminator(&mut self, block: BlockId) {
        let inst = self.function.terminator(block);
        let closes = self.code.runs[self.run].around.filter(|&id| self.cfg[id].latches == [block]);
        if closes
            .is_some_and(|id| arrays::is_unrolled(self.model, self.frequencies.loops[id.0 as usize].counted.as_ref()))
        {
            return;
        }
        let counted = closes.filter(|&id| self.is_counted(id, inst));
        let mut name = match inst.opcode {
            Opcode::Ret => "ret",
            Opcode::Unreachable => return,
            _ => "br",
        };
        let mut tested = inst.operands.first();
        let mut countdown = None;
        if let Some(id) = counted {
            let loops = &self.model.loops;
            let is_one_run = self.code.preheader(id) + 1 == self.run;
            let is_hardware = self.can_be_hardware(id, inst);
            let is_zero_overhead = is_hardware && is_one_run && loops.zero_overhead;
            self.code.runs[self.run].closing = if is_zero_overhead { Closing::ZeroOverhead } else { Closing::Counted };
            if is_zero_overhead || (is_hardware && loops.decrement_branch) {
                self.set_up_hardware_loop(id, is_zero_overhead);
                (name, tested) = ("loop.decrement", None);
            }
            if tested.is_some() && self.model.loops.strength_reduction && self.has_narrow_counter(inst) {
                (countdown, tested) = (Some(self.emit(self.decrement())), None);
            }
            if is_zero_overhead {
                return;
            }
        }
        // A branch can test a register against zero by itself.
        if let Some(test) = tested.and_then(Value::as_inst).map(|id| &self.function[id]).filter(|_| name == "br")
            && (test.is_simple("icmp.eq") || test.is_simple("icmp.ne"))
            && test.operands[1].as_constant().is_some_and(|zero| zero.as_splat() == Some(0))
        {
            tested = test.operands.first();
        }
        let input = tested.map(|value| self.input(value)).or(countdown);
        let mut step = Step::implied(self.model, name, Type::VOID, input).pinned();
        if inst.opcode == Opcode::Switch {
            let tests = inst.blocks.len() as u32 - 1;
            step.price.bytes = step.price.bytes.saturating_mul(2 * tests.max(1));
            step.price.serial = tests.max(1).ilog2() * (u32::from(self.model.branches.delay_slots) + 2);
        }
        step.inst = self.function[block].insts.last().copied();
        self.code.runs[self.run].exit = Some(self.code.add(self.run, step));
    }

    /// Whether the latch is the only way out, and the back end can work out the trip count before the loop starts.
    fn is_counted(&self, id: LoopId, latch: &Inst) -> bool {
        let Some(test) = self.test_of(latch).filter(|_| self.cfg[id].exits.len() == 1) else { return false };
        let stride = |value| self.addresses.stride(&self.addresses.sum(value).terms, id);
        match test.opcode {
            Opcode::Simple(keyword) if keyword.starts_with("icmp.") => {
                let strides = [stride(&test.operands[0]), stride(&test.operands[1])];
                !strides.contains(&Stride::Irregular) && strides[0] != strides[1]
            }
            _ => test.callee().is_some_and(|name| name.starts_with("llvm.loop.decrement")),
        }
    }

    fn test_of(&self, latch: &Inst) -> Option<&Inst> {
        Some(&self.function[latch.operands.first().filter(|_| latch.opcode == Opcode::Br)?.as_inst()?])
    }

    fn can_be_hardware(&self, id: LoopId, latch: &Inst) -> bool {
        !self.is_spoilt[id.0 as usize]
            && self.frequencies.loops[id.0 as usize].minimum.is_none_or(|minimum| minimum > 1)
            && self.has_narrow_counter(latch)
    }

    fn has_narrow_counter(&self, latch: &Inst) -> bool {
        let counter = self.test_of(latch).and_then(|test| test.operands.first());
        counter.is_some_and(|counter| self.function.type_of(counter).bits() <= self.model.loops.counter_bits)
    }

    /// The step of a counter that runs down to zero, so that the branch needs no comparison.
    fn decrement(&self) -> Step {
        Step::implied(self.model, "add", Type::I32, [])
    }

    fn set_up_hardware_loop(&mut self, id: LoopId, is_zero_overhead: bool) {
        let latch = std::mem::replace(&mut self.run, self.code.preheader(id));
        let counted = self.frequencies.loops[id.0 as usize].counted.as_ref();
        let bound = counted.map(|counted| self.input(&counted.bound));
        let name = if is_zero_overhead { "loop.setup" } else { "copy" };
        self.emit(Step::implied(self.model, name, Type::VOID, bound).pinned());
        self.run = latch;
    }

    fn connect_phis(&mut self, run_of: &[RunId]) {
        for &block in &self.cfg.order {
            for (id, inst) in self.function.insts_of(block).filter(|(_, inst)| inst.opcode == Opcode::Phi) {
                let Some(phi) = self.results[id.index()] else { continue };
                let incoming = inst.operands.iter().zip(&inst.blocks).filter(|(_, from)| self.cfg.is_reachable(**from));
                for (value, from) in incoming {
                    self.run = run_of[from.index()];
                    let source = self.input(value).step;
                    self.code.runs[self.run].outputs.push((phi.step, source));
                    if self.run == run_of[block.index()] && self.cfg.dominates(block, *from) {
                        self.code.steps[phi.step].carried = Some(source);
                    }
                }
            }
        }
    }
}

/// The part of a result that counts for register pressure: of a vector with its mask, the vector.
pub fn register_type(ty: Type) -> Type {
    match ty.as_compound() {
        Some(Compound::Struct { fields, .. }) => fields.first().copied().unwrap_or(ty),
        _ => ty,
    }
}
