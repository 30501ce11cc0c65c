//! Runs a long vector loop as two, so that each needs fewer registers and can be pipelined.
//!
//! ```text
//! for i { y[i] = g(f(x[i]), x[i]) }   =>   for i { y[i] = f(x[i]) }   for i { y[i] = g(y[i], x[i]) }
//! ```
//!
//! One value, the *cut*, is handed on through the output. Whatever else the second loop needs, it computes again.
//!
//! **Why it is sound.** The loop has one block, and no effects but plain loads and stores. The stores of a trip fill a
//! stretch of bytes that no other trip writes, and that no load of the loop can read. So:
//!
//! - The first loop runs the same trips, since its loads see what they saw before.
//! - Each trip of the second finds its cut where the first left it, and then overwrites all of it.
//! - What is computed twice has the same value both times. The exception is `freeze` of poison. Those that the tool
//!   adds are of lanes whose result is poison anyway, or feed a guard that either value satisfies. A module that has its
//!   own is left alone.

use crate::analysis::{Cfg, Counted};
use crate::cost::Model;
use crate::ir::{BlockId, ConstantKind, Flags, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::{Effects, LookUp, Op};
use crate::synthesis::Table;
use rustc_hash::{FxHashMap, FxHashSet};

/// Longer bodies are left alone, since the search for the cut is quadratic.
const MAX_BODY: usize = 512;

type Insts = FxHashSet<InstId>;

/// The bytes that a trip writes.
struct Output {
    /// The phi that points to the first of them.
    pointer: InstId,
    /// The store at that address.
    first: InstId,
    bytes: u32,
}

/// The function with the loop at `header` split where that shares its work best. `None` if it cannot be split.
pub fn split_loop(module: &Module, model: &Model, function: &Function, header: BlockId) -> Option<Function> {
    if function[header].insts.len() > MAX_BODY {
        return None;
    }
    let cfg = Cfg::new(function);
    let counted = Counted::find(function, &module.layout, &cfg, cfg.loop_of(header)?)?;
    if counted.latch != header || !function.insts_of(header).all(|(_, inst)| is_plain(inst)) {
        return None;
    }
    let output = Output::of(module, model, function, header, &counted)?;
    // Only a look-up that synthesis made is known to read a constant table.
    let may_vary = |inst: &Inst| inst.is_simple("freeze") || Op::of(inst).is_some_and(|op| LookUp::of(op).is_some());
    if module.functions.iter().any(|input| input.placed_insts().any(|(_, inst)| may_vary(inst))) {
        return None;
    }
    let body = Body { function, header, insts: function[header].insts.iter().copied().collect() };
    let (branch, results) = (*function[header].insts.last()?, body.results());
    let parts = |cut: InstId| {
        let first = body.needed_for(vec![cut, output.pointer, branch], None);
        (cut, first, body.needed_for(results.clone(), Some(cut)))
    };
    let fills_output = |inst: &Inst| {
        inst.ty.is_vector() && inst.ty.is_numeric() && inst.ty.bits() == 8 * output.bytes && inst.ty.lane_bits() >= 8
    };
    let cuts = function.insts_of(header).filter(|(_, inst)| inst.opcode != Opcode::Phi && fills_output(inst));
    let (cut, first, second) = cuts.map(|(id, _)| parts(id)).min_by_key(|(_, first, second)| {
        let (first, second) = (body.work(first), body.work(second));
        first + second + first.max(second)
    })?;
    let mut split = function.clone();
    add_first_loop(&mut split, counted.entering, header, &first, cut, &output);
    trim_to_second_loop(&mut split, header, &second, cut, &output);
    Some(split)
}

fn is_plain(inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Load { .. } | Opcode::Store { .. } => !inst.flags.contains(Flags::VOLATILE),
        Opcode::Simple(_) | Opcode::ExtractValue(_) | Opcode::Gep(_) | Opcode::Phi | Opcode::Br => true,
        Opcode::Call(_) => Op::of(inst).is_some_and(|op| {
            inst.callee().is_some_and(|name| name.as_str().starts_with("llvm."))
                && (op.effects() != Effects::Ordered || LookUp::of(op).is_some())
        }),
        _ => false,
    }
}

impl Output {
    /// `None` unless the stores of a trip fill one stretch of its own, which the loop does not read.
    fn of(module: &Module, model: &Model, function: &Function, header: BlockId, counted: &Counted) -> Option<Output> {
        let stores: Vec<(InstId, &Inst)> =
            function.insts_of(header).filter(|(_, inst)| matches!(inst.opcode, Opcode::Store { .. })).collect();
        let (first, align, induction) = stores.iter().find_map(|&(id, store)| {
            let Opcode::Store { align: Some(align) } = store.opcode else { return None };
            let induction = counted.inductions.iter().find(|each| store.operands[1] == Value::Inst(each.phi))?;
            Some((id, align, induction))
        })?;
        let stretch = |&(_, store): &(InstId, &Inst)| {
            let ty = Some(function.type_of(&store.operands[0])).filter(|ty| ty.is_numeric() && ty.lane_bits() >= 8)?;
            Some((induction.offset_of(function, &module.layout, &store.operands[1])?, ty.bits() / 8))
        };
        let mut stretches: Vec<(i64, u32)> = stores.iter().map(stretch).collect::<Option<_>>()?;
        stretches.sort_unstable();
        let bytes =
            stretches.iter().try_fold(0, |end, &(start, bytes)| (start == i64::from(end)).then_some(end + bytes))?;
        let mut loads = function.insts_of(header).filter(|(_, inst)| matches!(inst.opcode, Opcode::Load { .. }));
        let is_unread = loads.all(|(_, load)| stores.iter().all(|(_, store)| are_apart(function, load, store)));
        let is_aligned = align >= bytes.min(model.word_bytes()?);
        let is_own = u64::from(bytes) <= induction.step.unsigned_abs();
        (is_unread && is_aligned && is_own).then_some(Output { pointer: induction.phi, first, bytes })
    }
}

/// Whether no trip's load can meet any trip's store: by a plan's guard, or by the objects that they are in.
fn are_apart(function: &Function, load: &Inst, store: &Inst) -> bool {
    let scope = load.attachment("alias.scope").filter(|scope| scope.as_str().contains("aie-eqsat"));
    if scope.is_some() && scope == store.attachment("noalias") {
        return true;
    }
    let (Some(read), Some(written)) = (object_of(function, &load.operands[0]), object_of(function, &store.operands[1]))
    else {
        return false;
    };
    let is_alone = |object: &Value| match object {
        Value::Param(index) => function.params[*index as usize].has_attribute("noalias"),
        Value::Constant(constant) => {
            matches!(constant.kind, ConstantKind::Global(name) if name.as_str().starts_with(Table::PREFIX))
        }
        Value::Inst(_) => false,
    };
    read != written && (is_alone(read) || is_alone(written))
}

/// The one parameter or global that a pointer is based on.
fn object_of<'f>(function: &'f Function, pointer: &'f Value) -> Option<&'f Value> {
    let (mut pending, mut seen, mut object) = (vec![pointer], Insts::default(), None);
    while let Some(value) = pending.pop() {
        match value {
            Value::Inst(id) if !seen.insert(*id) => {}
            Value::Inst(id) => match function[*id].opcode {
                Opcode::Gep(_) => pending.push(&function[*id].operands[0]),
                Opcode::Phi => pending.extend(&function[*id].operands),
                _ => return None,
            },
            Value::Constant(constant) if !matches!(constant.kind, ConstantKind::Global(_)) => return None,
            _ if *object.get_or_insert(value) != value => return None,
            _ => {}
        }
    }
    object
}

struct Body<'b> {
    function: &'b Function,
    header: BlockId,
    insts: Insts,
}

impl Body<'_> {
    /// Its stores, its branch, and the values that are used after it.
    fn results(&self) -> Vec<InstId> {
        let is_effect = |inst: &Inst| matches!(inst.opcode, Opcode::Store { .. } | Opcode::Br);
        let effects = self.function.insts_of(self.header).filter(|(_, inst)| is_effect(inst)).map(|(id, _)| id);
        let outside = self.function.placed_insts().filter(|(id, _)| !self.insts.contains(id));
        let used = outside.flat_map(|(_, inst)| &inst.operands).filter_map(Value::as_inst);
        effects.chain(used.filter(|id| self.insts.contains(id))).collect()
    }

    /// Its instructions that some others depend on, those included, if `given` needs none.
    fn needed_for(&self, mut pending: Vec<InstId>, given: Option<InstId>) -> Insts {
        let mut needed = Insts::default();
        while let Some(id) = pending.pop() {
            if self.insts.contains(&id) && needed.insert(id) && given != Some(id) {
                pending.extend(self.function[id].operands.iter().filter_map(Value::as_inst));
            }
        }
        needed
    }

    /// How many of these do more than rename a value.
    fn work(&self, insts: &Insts) -> usize {
        let renames = |inst: &Inst| inst.is_simple("bitcast") || matches!(inst.opcode, Opcode::ExtractValue(_));
        insts.iter().filter(|&&id| !renames(&self.function[id])).count()
    }
}

fn replace_block(inst: &mut Inst, old: BlockId, new: BlockId) {
    inst.blocks.iter_mut().filter(|block| **block == old).for_each(|block| *block = new);
}

/// Puts a loop of copies of `insts`, which stores the cut, on the way from `entering` to `header`.
fn add_first_loop(
    function: &mut Function,
    entering: BlockId,
    header: BlockId,
    insts: &Insts,
    cut: InstId,
    output: &Output,
) {
    let (first, between) = (function.add_block(Some("first".into())), function.add_block(Some("second".into())));
    let mut originals = function[header].insts.clone();
    originals.retain(|id| insts.contains(id) || *id == output.first);
    // The store goes just before the branch, where the cut is known.
    originals.sort_by_key(|&id| (function[id].is_terminator(), id == output.first));
    let copies: FxHashMap<InstId, InstId> =
        originals.iter().map(|&id| (id, function.append(first, function[id].clone()))).collect();
    function[copies[&output.first]].operands[0] = Value::Inst(cut);
    for &copy in copies.values() {
        let inst = &mut function[copy];
        for operand in &mut inst.operands {
            if let Some(&copied) = operand.as_inst().and_then(|id| copies.get(&id)) {
                *operand = Value::Inst(copied);
            }
        }
        if inst.is_terminator() {
            inst.blocks.iter_mut().filter(|block| **block != header).for_each(|exit| *exit = between);
        }
        replace_block(inst, header, first);
    }
    function.append(between, Inst { blocks: vec![header], ..Inst::new(Opcode::Br, Type::VOID, Vec::new()) });
    let way_in = *function[entering].insts.last().expect("a block ends in a terminator");
    replace_block(&mut function[way_in], header, first);
    for id in function[header].insts.clone() {
        if function[id].opcode == Opcode::Phi {
            replace_block(&mut function[id], entering, between);
        }
    }
}

/// Leaves only `insts` in the loop, with the cut as a load from the output, ahead of every store.
fn trim_to_second_loop(function: &mut Function, header: BlockId, insts: &Insts, cut: InstId, output: &Output) {
    let Opcode::Store { align } = function[output.first].opcode else { unreachable!("an output is made of stores") };
    function[cut] = Inst::new(Opcode::Load { align }, function[cut].ty, vec![Value::Inst(output.pointer)]);
    let mut kept = function[header].insts.clone();
    kept.retain(|id| insts.contains(id));
    kept.sort_by_key(|&id| (function[id].opcode != Opcode::Phi, id != cut));
    function.blocks[header.index()].insts = kept;
}
