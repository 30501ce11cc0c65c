//! Lowering of loads, stores and addresses.
//!
//! Accesses whose addresses differ by a constant share a pointer register. In a loop, a pointer that moves by the
//! same amount each time is set up in the preheader and steps for free, as a post-increment.

use super::address::{Affine, Leaf, Stride};
use super::code::{Access, Bank, Effect, Input, Step};
use super::lower::Lowering;
use crate::analysis::LoopId;
use crate::cost::Price;
use crate::ir::{Constant, ConstantKind, Element, Flags, Inst, InstId, Name, Opcode, Type, Value};

impl Lowering<'_> {
    /// Completes and adds the step of a `load` or `store`.
    pub fn load_or_store(&mut self, mut step: Step, inst: &Inst, align: u32) -> Input {
        let is_write = matches!(inst.opcode, Opcode::Store { .. });
        let bytes = self.module.layout.store_size(step.ty).unwrap_or(1).min(u32::MAX.into()) as u32;
        // A word that is not aligned goes in pieces.
        if self.model.required_alignment(step.ty) == 1 && align < bytes.min(4) && self.model.memory.splits_scalars {
            let piece = self.model.price(step.name, Type::int(8 * align.max(1)), &[], &[]).legal();
            step.price = piece.map_or(step.price, |piece| piece.times(bytes.div_ceil(align.max(1))));
        }
        if is_write {
            step.inputs.push(self.input(&inst.operands[0]));
        }
        self.access(step, inst, &inst.operands[usize::from(is_write)], 0, bytes)
    }

    fn access(&mut self, mut step: Step, inst: &Inst, pointer: &Value, offset: u32, bytes: u32) -> Input {
        let mut address = self.addresses.sum(pointer);
        let around = self.code.runs[self.run].around;
        let stride = around.map_or(Stride::Constant(0), |id| self.addresses.stride(&address.terms, id));
        let stream = around.filter(|&id| stride != Stride::Irregular && self.can_walk(&address, id));
        let (register, register_offset) = self.pointer_register(pointer, &address, stream);
        address.offset = address.offset.wrapping_add(offset.into());
        step.inputs.push(register);
        let steps = address.offset.wrapping_sub(register_offset) / i64::from(bytes.max(1));
        if stream.is_none() && steps.unsigned_abs() > self.model.memory.offset_steps.into() {
            step.inputs.push(self.input(&Value::Constant(Constant::splat(Type::I32, address.offset as u64))));
        }
        let (is_write, object) = (step.name == "store", self.addresses.object(&address));
        let bank = match self.function.type_of(pointer).element {
            _ if is_write => None,
            Element::Ptr { space, .. } if self.model.memory.bank_spaces.contains(&space) => Some(Bank::Space(space)),
            _ => object.filter(|_| self.model.memory.one_bank_per_object).map(|(leaf, _)| Bank::Object(leaf)),
        };
        let scopes = ["alias.scope", "noalias"].map(|kind| self.scopes(inst, kind));
        let (is_volatile, bytes) = (inst.flags.contains(Flags::VOLATILE), bytes.into());
        let start = around.map(|id| self.lockstep.spell(&self.addresses.start(&address, id)));
        let access = Access { is_write, is_volatile, address, bytes, stride, start, object, scopes, bank };
        self.emit(Step { effect: Effect::Access(Box::new(access)), ..step })
    }

    fn scopes(&self, inst: &Inst, kind: &str) -> Vec<Name> {
        let Some(node) = inst.attachment(kind) else { return Vec::new() };
        // A list that is spelled out in place, as the emitter's are, has one scope.
        let Some(list) = self.module.metadata(&node) else { return vec![node] };
        let list = list.trim_start_matches("!{").trim_end_matches('}');
        list.split(',').map(|scope| scope.trim().into()).collect()
    }

    /// Without strength reduction, only a pointer that the IR itself steps can be post-incremented.
    fn can_walk(&self, address: &Affine, id: LoopId) -> bool {
        let mut moving = address.terms.iter().filter(|(leaf, _)| self.addresses.is_inside(*leaf, id));
        let is_reduced = |leaf| self.model.loops.strength_reduction && !self.addresses.is_kept(leaf);
        moving.all(|&(leaf, _)| self.addresses.is_pointer(leaf) || is_reduced(leaf))
    }

    fn pointer_register(&mut self, pointer: &Value, address: &Affine, stream: Option<LoopId>) -> (Input, i64) {
        let key = (stream.map_or(self.run, |id| self.code.preheader(id) + 1), address.terms.clone());
        if let Some(&known) = self.pointers.get(&key) {
            return known;
        }
        let register = match (stream, &address.terms[..]) {
            (Some(id), _) => self.start_stream(address, id),
            (None, &[(leaf, 1)]) => self.leaf(leaf),
            (None, _) => self.input(pointer),
        };
        *self.pointers.entry(key).or_insert((register, address.offset))
    }

    /// Computes a stream's first address, in the loop's preheader.
    fn start_stream(&mut self, address: &Affine, id: LoopId) -> Input {
        let body = std::mem::replace(&mut self.run, self.code.preheader(id));
        let mut inputs = Vec::new();
        for &(leaf, factor) in &address.terms {
            let start = match self.addresses.induction(leaf, id) {
                Some((start, step)) => {
                    inputs.extend(step.terms.iter().map(|&(leaf, _)| self.leaf(leaf)));
                    if start.as_constant().is_some_and(|start| start.as_splat().is_some()) {
                        continue;
                    }
                    self.input(start)
                }
                None => self.leaf(leaf),
            };
            inputs.push(if self.addresses.is_pointer(leaf) { start } else { self.index_register(start, factor != 1) });
        }
        let name = if inputs.len() > 1 { "pointer.add" } else { "copy" };
        let register = self.emit(Step::implied(self.model, name, Type::PTR, inputs));
        self.run = body;
        register
    }

    fn leaf(&mut self, leaf: Leaf) -> Input {
        self.input(&match leaf {
            Leaf::Global(name) => Value::Constant(Constant { ty: Type::PTR, kind: ConstantKind::Global(name) }),
            Leaf::Param(index) => Value::Param(index),
            Leaf::Inst(id) => Value::Inst(id),
        })
    }

    /// Scales an index, and moves it to the address unit.
    fn index_register(&mut self, index: Input, is_scaled: bool) -> Input {
        let scaled = if is_scaled { self.emit_implied("shl", Type::I32, &[index]) } else { index };
        self.emit_implied("copy", Type::VOID, &[scaled])
    }

    pub fn element_pointer(&mut self, id: InstId, inst: &Inst) -> Input {
        let base = self.input(&inst.operands[0]);
        let is_scaled = inst.opcode != Opcode::Gep(Type::I8);
        let mut inputs = vec![base];
        for index in inst.operands[1..].iter().filter(|index| index.as_constant().is_none()) {
            let index = self.input(index);
            inputs.push(self.index_register(index, is_scaled));
        }
        // In a loop, an access takes a constant step along as its post-increment.
        if inputs.len() == 1 && self.code.runs[self.run].around.is_some() {
            return base;
        }
        let step = Step { inst: Some(id), ..Step::implied(self.model, "pointer.add", inst.ty, inputs) };
        self.step_pointer(step, &inst.operands[0])
    }

    /// Adds a step that advances `base`. It needs no instruction of its own if an access of a loop has just used
    /// `base`.
    pub fn step_pointer(&mut self, mut step: Step, base: &Value) -> Input {
        let is_in_loop = self.code.runs[self.run].around.is_some();
        if is_in_loop && self.pointers.contains_key(&(self.run, self.addresses.sum(base).terms)) {
            step.price = Price { latency: step.price.latency, ..Price::default() };
        }
        self.emit_pure(step)
    }

    /// Turns a short `memcpy`, `memmove` or `memset` into accesses and returns true. For a longer one, adds the
    /// library's time to `step`.
    pub fn expand_memory_routine(&mut self, step: &mut Step, inst: &Inst) -> bool {
        let routine = step.name.trim_start_matches("llvm.").split('.').next().unwrap_or_default();
        let (Opcode::Call(call), [target, source, length, ..]) = (&inst.opcode, inst.arguments()) else { return false };
        if !["memcpy", "memmove", "memset"].contains(&routine) {
            return false;
        }
        let length = length.as_constant().and_then(Constant::as_splat);
        let pointers = if routine == "memset" { 1 } else { 2 };
        let align = call.arguments[..pointers].iter().map(|attributes| {
            attributes.iter().find_map(|attribute| attribute.strip_prefix("align ")?.parse().ok()).unwrap_or(1)
        });
        let Some(pieces) = length.and_then(|length| self.pieces(length, align.min().unwrap_or(1))) else {
            let bytes = length.unwrap_or(self.model.assumed_trips.into());
            let cycles = bytes.saturating_mul(self.model.memory.library_cycles_per_byte.into());
            step.price.serial = step.price.serial.saturating_add(cycles.try_into().unwrap_or(u32::MAX));
            return false;
        };
        let mut offset = 0;
        for ty in pieces {
            let [load, mut store] = ["load", "store"].map(|name| Step::implied(self.model, name, ty, []));
            let bytes = ty.bits() / 8;
            store.inputs.push(if pointers == 1 {
                self.input(source)
            } else {
                self.access(load, inst, source, offset, bytes)
            });
            self.access(store, inst, target, offset, bytes);
            offset += bytes;
        }
        true
    }

    /// The widest accesses that cover `length` bytes, if few enough do.
    fn pieces(&self, mut length: u64, align: u64) -> Option<Vec<Type>> {
        let memory = &self.model.memory;
        let mut pieces = Vec::new();
        while length > 0 && pieces.len() < memory.inline_stores.into() {
            let bits = (8 << length.min(align.max(1)).min(1 << 16).ilog2()).min(memory.access_bits);
            let is_vector = bits >= memory.aligned_from_bits;
            let ty = if is_vector { Type::I32.with_lanes(bits / 32) } else { Type::int(bits.min(32)) };
            length = length.saturating_sub((ty.bits() / 8).into());
            pieces.push(ty);
        }
        (length == 0).then_some(pieces)
    }
}
