//! Makes each narrowing run under its own modes where the back end selects it, which may be at its store.
//!
//! [`crate::cost::narrowing_stores`] says when that is. The remedy is to put the narrowing there first, so that its
//! modes are set for the store too.

use super::Draft;
use super::modes::{may_write_modes, word};
use crate::cost::{Control, Model, NarrowingStore, concatenated, is_narrowing, narrowing_stores};
use crate::ir::{Element, Function, Inst, InstId, Opcode, Shared, Type, Value};
use crate::ops::Modes;
use rustc_hash::{FxHashMap, FxHashSet};

/// Two narrowings for which this is the same run under the same modes.
#[derive(Clone, Copy, PartialEq)]
enum ModeSource {
    /// A rule made it, and asks for these.
    Needs(Modes),
    /// It is the input's, and follows this many of the places where the input may change a mode.
    After(usize),
}

struct Splitter<'d> {
    draft: &'d mut Draft,
    narrowings: FxHashMap<InstId, ModeSource>,
    uses: Vec<u32>,
}

/// Stores the parts of a concatenation of narrowings one by one, as the hardware does anyway, where one store
/// would not be safe: if the parts need different modes, or if the concatenation has a second user. Peano's
/// combiner may then delete narrowings that are still in use. Gives whether it split any.
pub(super) fn split_stores(draft: &mut Draft, model: &Model, control: &Control) -> bool {
    let function = &draft.function;
    let mut narrowings = FxHashMap::default();
    let mut uses = vec![0; function.insts.len()];
    let mut changes = 0;
    for id in function.placed_insts().map(|(id, _)| id).chain(draft.floating.iter().copied()) {
        let inst = &function[id];
        if is_narrowing(model, inst) {
            narrowings
                .insert(id, draft.needs.get(&id).map_or(ModeSource::After(changes), |&modes| ModeSource::Needs(modes)));
        } else if inst.is_terminator() || may_write_modes(inst, control) {
            changes += 1;
        }
        if !matches!(inst.opcode, Opcode::Debug(_)) {
            inst.operands.iter().filter_map(Value::as_inst).for_each(|used| uses[used.index()] += 1);
        }
    }
    let count = function.insts.len();
    let mut splitter = Splitter { draft, narrowings, uses };
    for block in splitter.draft.function.block_ids() {
        let mut order = Vec::new();
        for id in std::mem::take(&mut splitter.draft.function.blocks[block.index()].insts) {
            splitter.append(id, false, &mut order);
        }
        splitter.draft.function.blocks[block.index()].insts = order;
    }
    draft.function.insts.len() > count
}

impl Splitter<'_> {
    /// Appends an instruction, or the stores that replace it. `is_shared` says that the stored value has another user.
    fn append(&mut self, id: InstId, mut is_shared: bool, order: &mut Vec<InstId>) {
        let function = &self.draft.function;
        let Opcode::Store { align } = function[id].opcode else { return order.push(id) };
        let mut stored = &function[id].operands[0];
        while let Some(source) = stored.as_inst() {
            is_shared |= self.uses[source.index()] > 1;
            if !function[source].is_simple("bitcast") {
                break;
            }
            stored = &function[source].operands[0];
        }
        let Some(parts) = stored.as_inst().and_then(|source| concatenated(function, &function[source])) else {
            return order.push(id);
        };
        let mut sources = Vec::new();
        let has_shared_part = self.find_narrowings(stored, &mut sources);
        let are_modes_mixed = sources.iter().any(|source| *source != sources[0]);
        if sources.is_empty() || !(is_shared || has_shared_part || are_modes_mixed) {
            return order.push(id);
        }
        let store = function[id].clone();
        let mut offset = 0_u32;
        let parts = parts.to_vec();
        for part in parts {
            let ty = self.draft.function.type_of(&part);
            let pointer = self.offset_pointer(&store.operands[1], offset, ty);
            let align = align.map(|align| 1 << (align | offset).trailing_zeros());
            let piece = Inst { opcode: Opcode::Store { align }, operands: vec![part, pointer], ..store.clone() };
            let piece = self.draft.function.add_inst(piece);
            self.draft.scopes.note_piece(piece, id);
            self.append(piece, is_shared, order);
            offset += ty.bits() / 8;
        }
    }

    /// Collects the narrowings behind a value. Gives whether a concatenation of some has a second user.
    fn find_narrowings(&self, value: &Value, sources: &mut Vec<ModeSource>) -> bool {
        let function = &self.draft.function;
        let mut next = value.as_inst();
        let mut is_shared = false;
        while let Some(id) = next {
            let inst = &function[id];
            is_shared |= self.uses[id.index()] > 1;
            if let Some(parts) = concatenated(function, inst) {
                let before = sources.len();
                for part in parts {
                    is_shared |= self.find_narrowings(part, sources);
                }
                return is_shared && sources.len() > before;
            }
            sources.extend(self.narrowings.get(&id));
            next = if inst.is_simple("bitcast") { inst.operands[0].as_inst() } else { None };
        }
        false
    }

    /// A pointer to a `pointee` that lies some bytes further on.
    fn offset_pointer(&mut self, pointer: &Value, bytes: u32, pointee: Type) -> Value {
        let mut pointer = pointer.clone();
        if bytes > 0 {
            pointer = self.pointer_to(Type::I8, pointer);
            let ty = self.draft.function.type_of(&pointer);
            pointer = self.float(Inst::new(Opcode::Gep(Type::I8), ty, vec![pointer, word(bytes)]));
        }
        self.pointer_to(pointee, pointer)
    }

    fn pointer_to(&mut self, pointee: Type, pointer: Value) -> Value {
        let Element::Ptr { space, pointee: Some(_) } = self.draft.function.type_of(&pointer).element else {
            return pointer;
        };
        let ty = Type::scalar(Element::Ptr { space, pointee: Some(Shared::new(pointee)) });
        self.float(Inst::new(Opcode::simple("bitcast"), ty, vec![pointer]))
    }

    fn float(&mut self, inst: Inst) -> Value {
        let id = self.draft.function.add_inst(inst);
        self.draft.floating.push(id);
        Value::Inst(id)
    }
}

/// Moves the narrowings that rules made down to their stores. They are pure until their modes are set.
pub(super) fn sink_to_stores(draft: &mut Draft, model: &Model) {
    let mut stores = narrowing_stores(model, &draft.function);
    stores.retain(|store| store.narrowings.iter().all(|narrowing| draft.needs.contains_key(narrowing)));
    for stores in stores.chunk_by(|a, b| a.block == b.block) {
        sink(&mut draft.function, stores, None);
    }
}

/// Moves down those that still cross a change of mode, such as the input's own. Each takes its modes along: they
/// are read where it stood, set for it and its store, and put back after that.
pub(super) fn carry_modes_to_stores(function: &mut Function, model: &Model, control: &Control) {
    for stores in narrowing_stores(model, function).chunk_by(|a, b| a.block == b.block) {
        // The new writes would come between the other narrowings of the block and their stores.
        if stores.iter().any(|store| store.crosses_a_mode) {
            sink(function, stores, Some(control));
        }
    }
}

/// Puts each chain of one block just before its store. With `control`, it keeps the modes that it had.
fn sink(function: &mut Function, stores: &[NarrowingStore], control: Option<&Control>) {
    let block = stores[0].block;
    let by_store: FxHashMap<InstId, &NarrowingStore> = stores.iter().map(|store| (store.store, store)).collect();
    let mut waiting: FxHashSet<InstId> = stores.iter().flat_map(|store| &store.chain).copied().collect();
    let carriers = control.map_or(FxHashMap::default(), |control| passing_a_write(function, stores, control));
    let mut own_modes: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    let mut order = Vec::new();
    for id in std::mem::take(&mut function.blocks[block.index()].insts) {
        if let (Some(control), Some(store)) = (control, carriers.get(&id)) {
            own_modes.insert(store.store, get_modes(function, control, &store.registers, &mut order));
        }
        if waiting.contains(&id) {
            continue;
        }
        let Some(store) = by_store.get(&id) else {
            forget_in_debug_record(function, id, &waiting);
            order.push(id);
            continue;
        };
        for link in &store.chain {
            waiting.remove(link);
        }
        let moved = store.chain.iter().copied().chain([id]);
        if let (Some(control), Some(own)) = (control, own_modes.get(&id)) {
            let current = get_modes(function, control, &store.registers, &mut order);
            set_modes(function, control, &store.registers, own, &mut order);
            order.extend(moved);
            set_modes(function, control, &store.registers, &current, &mut order);
        } else {
            order.extend(moved);
        }
    }
    function.blocks[block.index()].insts = order;
}

/// The stores, by their first narrowing, where something between the two may write a mode.
fn passing_a_write<'s>(
    function: &Function,
    stores: &'s [NarrowingStore],
    control: &Control,
) -> FxHashMap<InstId, &'s NarrowingStore> {
    let mut writes_before = FxHashMap::default();
    let mut writes = 0;
    for (id, inst) in function.insts_of(stores[0].block) {
        writes_before.insert(id, writes);
        writes += usize::from(may_write_modes(inst, control));
    }
    let passing = stores.iter().filter(|store| writes_before[&store.narrowings[0]] < writes_before[&store.store]);
    passing.map(|store| (store.narrowings[0], store)).collect()
}

fn get_modes(function: &mut Function, control: &Control, registers: &[u32], order: &mut Vec<InstId>) -> Vec<InstId> {
    let get =
        |&register: &u32| function.add_inst(Inst::call(control.get.as_str().into(), Type::I32, vec![word(register)]));
    let modes: Vec<InstId> = registers.iter().map(get).collect();
    order.extend(&modes);
    modes
}

fn set_modes(function: &mut Function, control: &Control, registers: &[u32], modes: &[InstId], order: &mut Vec<InstId>) {
    for (&register, &mode) in registers.iter().zip(modes) {
        let operands = vec![word(register), Value::Inst(mode)];
        order.push(function.add_inst(Inst::call(control.set.as_str().into(), Type::VOID, operands)));
    }
}

/// A debug record may not name a value that comes after it.
fn forget_in_debug_record(function: &mut Function, id: InstId, later: &FxHashSet<InstId>) {
    if matches!(function[id].opcode, Opcode::Debug(_)) {
        super::place::forget_unavailable(function, id, |value| !later.contains(&value));
    }
}
