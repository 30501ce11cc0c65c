//! Keeps the contents of stack slots in SSA values, as unoptimized input needs.
//!
//! ```text
//! %i = alloca i32                  loop:
//! store i32 0, ptr %i         =>     %old = phi i32 [ 0, %entry ], [ %new, %loop ]
//! loop: %old = load i32, ptr %i
//! ```
//!
//! A slot qualifies if its address is only loaded from and stored to, at constant offsets, and if any two accesses
//! either have the same offset and type or do not meet. Nothing else can then see it, so each *field* is a variable.
//! A field that is read before it is written reads as zero, which is one of the values that it may have.

use super::edit::{Replacements, remove_unused};
use crate::cost::Model;
use crate::ir::{BlockId, Cfg, Constant, Flags, Function, Inst, InstId, Layout, Module, Opcode, Type, Value};
use crate::ops::Hint;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Bounds the pairs of a field and a block that it is live in. A larger function keeps its slots.
const MAX_LIVE_PAIRS: usize = 1 << 20;

/// A slot, and an offset in it.
type Field = (InstId, u64);

pub(super) fn promote_slots(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    if !input.insts_of(BlockId::ENTRY).any(|(_, inst)| matches!(inst.opcode, Opcode::Alloca { .. })) {
        return None;
    }
    let cfg = Cfg::new(input);
    let mut pointers = pointers_into_slots(&module.layout, input, &cfg);
    let (fields, escaping) = fields_of(module, input, &pointers);
    pointers.retain(|_, (slot, _)| !escaping.contains(slot));
    if pointers.is_empty() {
        return None;
    }
    let mut promoter = Promoter {
        function: Function { original: None, suffix: without_optnone(module, &input.suffix), ..input.clone() },
        fields,
        at_end: FxHashMap::default(),
        at_start: FxHashMap::default(),
        unfinished: Vec::new(),
        replacements: Replacements::default(),
    };
    let mut accesses = FxHashSet::default();
    for block in input.block_ids() {
        for (id, inst) in input.insts_of(block) {
            if let Some(field) = accessed_pointer(inst).and_then(|pointer| pointers.get(&pointer.as_inst()?)) {
                promoter.access(block, id, *field, cfg.is_reachable(block));
                accesses.insert(id);
            }
        }
    }
    let phis = promoter.connect_phis(&cfg)?;
    promoter.drop_trivial_phis(&phis);
    let Promoter { mut function, replacements, .. } = promoter;
    for &(block, phi) in &phis {
        function.blocks[block.index()].insts.insert(0, phi);
    }
    replacements.apply(&mut function);
    remove_unused(&mut function, |id| {
        id.index() >= input.insts.len() || pointers.contains_key(&id) || accesses.contains(&id)
    });
    Some(function)
}

/// Clang marks unoptimized functions `optnone`, and the back end would not pipeline their loops.
fn without_optnone(module: &Module, suffix: &str) -> String {
    if !module.has_attribute(suffix, "optnone") {
        return suffix.to_owned();
    }
    module.attributes(suffix).filter(|&word| word != "optnone").collect::<Vec<_>>().join(" ")
}

/// The slots of the entry block, and the pointers at constant offsets into them.
fn pointers_into_slots(layout: &Layout, function: &Function, cfg: &Cfg) -> FxHashMap<InstId, Field> {
    let mut pointers = FxHashMap::default();
    for &block in &cfg.order {
        for (id, inst) in function.insts_of(block) {
            match inst.opcode {
                Opcode::Alloca { .. } if block == BlockId::ENTRY && inst.operands.is_empty() => {
                    pointers.insert(id, (id, 0));
                }
                Opcode::Gep(source) if !inst.ty.is_vector() => {
                    if let Some(&(slot, start)) = inst.operands[0].as_inst().and_then(|base| pointers.get(&base))
                        && let Some(offset) = constant_offset(layout, source, &inst.operands[1..])
                        && let Some(offset) = offset.checked_add(start)
                    {
                        pointers.insert(id, (slot, offset));
                    }
                }
                _ => {}
            }
        }
    }
    pointers
}

fn constant_offset(layout: &Layout, source: Type, indices: &[Value]) -> Option<u64> {
    let number = |index: &Value| u64::try_from(index.as_constant()?.as_signed()?).ok();
    let (first, members) = indices.split_first()?;
    let mut offset = number(first)?.checked_mul(layout.size_of(source)?)?;
    let mut ty = source;
    for index in members {
        let (at, member) = layout.member(ty, number(index)?)?;
        offset = offset.checked_add(at)?;
        ty = member;
    }
    Some(offset)
}

/// The pointer of a plain load or store, of a lifetime marker, or of a `memset` of a constant length to zero.
fn accessed_pointer(inst: &Inst) -> Option<&Value> {
    match inst.opcode {
        Opcode::Load { .. } | Opcode::Store { .. } if !inst.flags.contains(Flags::VOLATILE) => inst.operands.last(),
        _ if Hint::of(inst) == Some(Hint::Lifetime) && inst.ty == Type::VOID => inst.arguments().last(),
        _ if cleared_bytes(inst).is_some() => inst.arguments().first(),
        _ => None,
    }
}

fn cleared_bytes(inst: &Inst) -> Option<u64> {
    let number = |value: &Value| value.as_constant()?.as_splat();
    let [_, byte, length, volatile] = inst.arguments() else { return None };
    let clears = inst.callee()?.starts_with("llvm.memset.p") && number(byte)? == 0 && number(volatile)? == 0;
    if clears { number(length) } else { None }
}

/// The type and size of each field, and the slots that do not qualify.
fn fields_of(
    module: &Module,
    function: &Function,
    pointers: &FxHashMap<InstId, Field>,
) -> (BTreeMap<Field, (Type, u64)>, FxHashSet<InstId>) {
    let mut fields = BTreeMap::new();
    let mut escaping = FxHashSet::default();
    let mut cleared_ends = Vec::new();
    let field_at = |value: &Value| pointers.get(&value.as_inst()?).copied();
    for (id, inst) in function.placed_insts() {
        if matches!(inst.opcode, Opcode::Debug(_)) || pointers.contains_key(&id) {
            continue;
        }
        let accessed = accessed_pointer(inst);
        let others =
            inst.operands.iter().filter(|&operand| accessed.is_none_or(|pointer| !std::ptr::eq(pointer, operand)));
        escaping.extend(others.filter_map(field_at).map(|(slot, _)| slot));
        let Some(field @ (slot, offset)) = accessed.and_then(field_at) else { continue };
        let ty = match inst.opcode {
            Opcode::Load { .. } => inst.ty,
            Opcode::Store { .. } => function.type_of(&inst.operands[0]),
            _ => {
                cleared_ends.extend(
                    cleared_bytes(inst).into_iter().flat_map(|bytes| [field, (slot, offset.saturating_add(bytes))]),
                );
                continue;
            }
        };
        let size = module.layout.store_size(ty).unwrap_or(u64::MAX);
        let Opcode::Alloca { allocated, .. } = function[slot].opcode else { unreachable!("a slot is an alloca") };
        let is_inside = offset.saturating_add(size) <= module.layout.size_of(allocated).unwrap_or(0);
        if !is_inside
            || !(ty.is_numeric() || ty.is_pointer())
            || *fields.entry(field).or_insert((ty, size)) != (ty, size)
        {
            escaping.insert(slot);
        }
    }
    for (slot, boundary) in fields.keys().copied().chain(cleared_ends) {
        let before = fields.range((slot, 0)..(slot, boundary)).next_back();
        if before.is_some_and(|(&(_, offset), &(_, size))| offset + size > boundary) {
            escaping.insert(slot);
        }
    }
    (fields, escaping)
}

struct Promoter {
    function: Function,
    fields: BTreeMap<Field, (Type, u64)>,
    /// What each block has stored last.
    at_end: FxHashMap<(BlockId, Field), Value>,
    /// The phi for each field that is live on entry to a block.
    at_start: FxHashMap<(BlockId, Field), InstId>,
    /// Those that have no operands yet.
    unfinished: Vec<(BlockId, Field)>,
    replacements: Replacements,
}

impl Promoter {
    fn access(&mut self, block: BlockId, id: InstId, field: Field, is_reachable: bool) {
        let inst = self.function[id].clone();
        match inst.opcode {
            Opcode::Load { .. } if !is_reachable => {
                self.replacements.insert(id, Value::Constant(Constant::zero(inst.ty)))
            }
            Opcode::Load { .. } => {
                let value = self.latest(block, field);
                self.replacements.insert(id, value);
            }
            Opcode::Store { .. } => drop(self.at_end.insert((block, field), inst.operands[0].clone())),
            _ => {
                let end = (field.0, field.1.saturating_add(cleared_bytes(&inst).unwrap_or(0)));
                for (&cleared, &(ty, _)) in self.fields.range(field..end) {
                    self.at_end.insert((block, cleared), Value::Constant(Constant::zero(ty)));
                }
            }
        }
    }

    /// What a field holds after the stores of a block that have been seen so far.
    fn latest(&mut self, block: BlockId, field: Field) -> Value {
        let (ty, _) = self.fields[&field];
        if let Some(stored) = self.at_end.get(&(block, field)) {
            return stored.clone();
        }
        if block == BlockId::ENTRY {
            return Value::Constant(Constant::zero(ty));
        }
        Value::Inst(*self.at_start.entry((block, field)).or_insert_with(|| {
            self.unfinished.push((block, field));
            let span = self.function[self.function[block].insts[0]].span;
            self.function.add_inst(Inst {
                name: self.function[field.0].name,
                span,
                ..Inst::new(Opcode::Phi, ty, Vec::new())
            })
        }))
    }

    /// Gives each phi its operands, which may call for phis in earlier blocks. Returns them all, in reverse postorder.
    fn connect_phis(&mut self, cfg: &Cfg) -> Option<Vec<(BlockId, InstId)>> {
        let mut by_block: FxHashMap<BlockId, Vec<InstId>> = FxHashMap::default();
        while let Some((block, field)) = self.unfinished.pop() {
            if self.at_start.len() > MAX_LIVE_PAIRS {
                return None;
            }
            let phi = self.at_start[&(block, field)];
            let sources = cfg.predecessors(block);
            self.function[phi].operands = sources.iter().map(|&from| self.latest(from, field)).collect();
            self.function[phi].blocks = sources.to_vec();
            by_block.entry(block).or_default().push(phi);
        }
        let phis_of = |&block: &BlockId| by_block.remove(&block).into_iter().flatten().map(move |phi| (block, phi));
        Some(cfg.order.iter().flat_map(phis_of).collect())
    }

    /// A phi whose operands are all one value, or itself, is that value.
    fn drop_trivial_phis(&mut self, phis: &[(BlockId, InstId)]) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &(_, phi) in phis {
                let operands = self.function[phi].operands.iter().map(|operand| self.replacements.resolve(operand));
                let others: Vec<Value> = operands.filter(|operand| *operand != Value::Inst(phi)).collect();
                if !self.replacements.has(phi)
                    && others.first().is_some_and(|first| others.iter().all(|other| other == first))
                {
                    self.replacements.insert(phi, others[0].clone());
                    has_changed = true;
                }
            }
        }
    }
}
