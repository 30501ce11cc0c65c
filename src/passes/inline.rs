//! Copies small functions into the loops that call them, so that a nest can be planned as a whole. The library's
//! `memset` and `memcpy` go a byte at a time, so they count as such functions too.

use crate::analysis::Cfg;
use crate::diagnostic::Source;
use crate::ir::{self, Block, BlockId, Constant, Flags, Function, Inst, InstId, Module, Name, Opcode, Type, Value};
use crate::ops::{Op, is_nobuiltin};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::collections::BTreeSet;

const MAX_CALLEE: usize = 400;
/// How many instructions one function may gain.
const MAX_GROWTH: usize = 4000;
/// How many levels of calls are followed.
const MAX_DEPTH: usize = 3;

/// Gives a callee's body in the form in which it is to be copied.
type Prepare<'p> = &'p dyn for<'f> Fn(&'f Function) -> Cow<'f, Function>;

/// The function with its calls replaced, and whose bodies it took. `None` if no call qualifies.
pub fn inline_calls(module: &Module, function: &Function, prepare: Prepare) -> Option<(Function, BTreeSet<Name>)> {
    let (mut caller, mut inlined) = (None::<Function>, BTreeSet::new());
    for _ in 0..MAX_DEPTH {
        let current = caller.as_ref().unwrap_or(function);
        let room = (function.insts.len() + MAX_GROWTH).saturating_sub(current.insts.len());
        let sites = sites(module, current, room, prepare);
        if sites.is_empty() {
            break;
        }
        let (caller, mut results) = (caller.get_or_insert_with(|| function.clone()), FxHashMap::default());
        // From the last, so that splitting a block leaves the calls still to come where they were.
        for (block, call, callee) in sites.into_iter().rev() {
            results.extend(splice(caller, block, call, &callee).map(|result| (call, result)));
            inlined.insert(callee.name);
        }
        for operand in caller.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            while let Some(result) = operand.as_inst().and_then(|id| results.get(&id)) {
                *operand = result.clone();
            }
        }
    }
    Some((caller?, inlined))
}

fn sites<'m>(
    module: &'m Module,
    caller: &Function,
    mut room: usize,
    prepare: Prepare,
) -> Vec<(BlockId, InstId, Cow<'m, Function>)> {
    let defined = |inst: &Inst| module.function(inst.callee()?).filter(|callee| !callee.is_declaration());
    let is_routine = |inst: &Inst| inst.callee().is_some_and(|name| name.starts_with("llvm.mem"));
    if !caller.placed_insts().any(|(_, inst)| defined(inst).is_some() || is_routine(inst)) {
        return Vec::new();
    }
    let (cfg, mut sites) = (Cfg::new(caller), Vec::new());
    for block in caller.block_ids().filter(|&block| cfg.is_reachable(block)) {
        let has_vectors = caller.insts_of(block).any(|(_, inst)| inst.ty.is_vector());
        let is_repeated = cfg.loop_of(block).is_some_and(|id| !cfg[id].exits.is_empty());
        for (id, call) in caller.insts_of(block) {
            if let Some(routine) = as_loop(caller, call).filter(|routine| routine.insts.len() <= room) {
                room -= routine.insts.len();
                sites.push((block, id, Cow::Owned(routine)));
            }
            let Some(callee) = defined(call).filter(|callee| callee.insts.len() <= MAX_CALLEE.min(room)) else {
                continue;
            };
            // A call spills every vector, which can overflow the stack. That outweighs a wish to keep it.
            let spills = has_vectors && callee.blocks.len() == 1;
            // Unoptimized code has `noinline` on every function, because `optnone` needs it.
            let is_kept =
                module.has_attribute(&callee.suffix, "noinline") && !module.has_attribute(&callee.suffix, "optnone");
            if callee.name == caller.name || !(spills || (is_repeated && !is_kept)) {
                continue;
            }
            let callee = prepare(callee);
            if callee.insts.len() <= room && can_inline(module, caller, call, &callee) {
                room -= callee.insts.len();
                sites.push((block, id, callee));
            }
        }
    }
    sites
}

/// The loop that a call of `memset` or `memcpy` stands for, unless it is so short that the back end writes it out.
fn as_loop(caller: &Function, call: &Inst) -> Option<Function> {
    const MIN_BYTES: u64 = 64;
    let (name, [_, source, length, volatile]) = (call.callee()?, call.arguments()) else { return None };
    let (source, count) = (caller.type_of(source), caller.type_of(length));
    let fetch = match source {
        Type::I8 if name.starts_with("llvm.memset.p0.") => "%byte = or i8 %source, 0".to_owned(),
        Type::PTR if name.starts_with("llvm.memcpy.p0.p0.") => {
            format!("%from = getelementptr inbounds i8, ptr %source, {count} %i\n%byte = load i8, ptr %from")
        }
        _ => return None,
    };
    let bytes = length.as_constant().and_then(Constant::as_splat);
    if volatile.as_constant()?.as_splat()? != 0 || bytes.is_some_and(|bytes| bytes < MIN_BYTES) {
        return None;
    }
    let text = format!(
        "define void @routine(ptr %target, {source} %source, {count} %length) {{
        entry:
          br label %test
        test:
          %i = phi {count} [ 0, %entry ], [ %next, %bytes ]
          %more = icmp ult {count} %i, %length
          br i1 %more, label %bytes, label %done
        bytes:
          {fetch}
          %to = getelementptr inbounds i8, ptr %target, {count} %i
          store i8 %byte, ptr %to
          %next = add nuw {count} %i, 1
          br label %test
        done:
          ret void
        }}"
    );
    let mut routine = ir::parse(&Source::new("a routine", &text)).ok()?.functions.pop()?;
    routine.insts.iter_mut().for_each(|inst| inst.span = call.span);
    Some(Function { name, ..routine })
}

fn can_inline(module: &Module, caller: &Function, call: &Inst, callee: &Function) -> bool {
    let is_plain = |inst: &Inst| match &inst.opcode {
        Opcode::Call(call) => {
            let is_special = |name: Name| name.starts_with("llvm.") && Op::of(inst).is_none();
            call.bundles.is_empty()
                && call.tail.is_none_or(|tail| tail != "musttail")
                && inst.callee().is_some_and(|name| !is_special(name))
        }
        Opcode::Alloca { .. } | Opcode::Other { .. } => false,
        _ => true,
    };
    // What counts as a library routine, and as the device's own addition, is settled function by function.
    let changes_meaning = |inst: &Inst| {
        let is_vector_sum =
            inst.ty.is_vector() && inst.ty.lane_type() == Type::F32 && Op::of(inst).is_some_and(Op::is_float_addition);
        (is_vector_sum && !inst.flags.contains(Flags::REASSOC))
            || is_nobuiltin(module, callee, inst) != is_nobuiltin(module, caller, inst)
    };
    let may_be_replaced = callee.prefix.split_whitespace().any(|word| matches!(word, "weak" | "linkonce"));
    let arguments = call.arguments().iter().map(|argument| caller.type_of(argument));
    let is_by_value = |name: &&str| callee.params.iter().any(|param| param.has_attribute(name));
    !may_be_replaced
        && !callee.variadic
        && call.ty == callee.result
        && arguments.eq(callee.params.iter().map(|param| param.ty))
        && !["byval", "inalloca", "preallocated", "swifterror"].iter().any(is_by_value)
        && !["optnone", "strictfp", "naked"].iter().any(|name| module.has_attribute(&callee.suffix, name))
        && is_plain(call)
        && callee.placed_insts().all(|(_, inst)| is_plain(inst) && !changes_meaning(inst))
}

/// Puts the callee's body in place of a call, and returns the value that stands for the call's result.
fn splice(caller: &mut Function, block: BlockId, call: InstId, callee: &Function) -> Option<Value> {
    let site = caller[call].clone();
    let position = caller[block].insts.iter().rposition(|&id| id == call)?;
    let rest = caller.blocks[block.index()].insts.split_off(position).split_off(1);
    // The entry has no predecessor, so it simply continues the calling block.
    let (first_inst, first_block) = (caller.insts.len() as u32, caller.blocks.len() as u32 - 1);
    let block_for = |id: BlockId| if id == BlockId::ENTRY { block } else { BlockId(first_block + id.0) };
    caller.blocks.extend(callee.blocks[1..].iter().map(|each| Block { name: each.name, insts: Vec::new() }));
    caller.insts.extend(callee.insts.iter().map(|inst| {
        let operands = inst.operands.iter().map(|operand| match operand {
            Value::Inst(id) => Value::Inst(InstId(first_inst + id.0)),
            Value::Param(index) => site.operands[*index as usize].clone(),
            constant => constant.clone(),
        });
        // The callee's locations and alias scopes hold only within one call of it.
        let metadata = site.attachment("dbg").map(|location| ("dbg".into(), location)).into_iter().collect();
        let blocks = inst.blocks.iter().copied().map(block_for).collect();
        let mut copy = Inst { operands: operands.collect(), blocks, metadata, ..inst.clone() };
        if let Opcode::Call(call) = &mut copy.opcode {
            // A `tail` call promises to leave its caller's stack slots alone, and the caller is now another.
            call.tail = None;
        }
        copy
    }));
    let mut returns = Vec::new();
    for from in callee.block_ids() {
        for (id, inst) in callee.insts_of(from).filter(|(_, inst)| !matches!(inst.opcode, Opcode::Debug(_))) {
            let id = InstId(first_inst + id.0);
            match inst.opcode {
                Opcode::Ret => returns.push((block_for(from), caller[id].operands.first().cloned())),
                _ => caller.blocks[block_for(from).index()].insts.push(id),
            }
        }
    }
    let (after, result) = join(caller, returns, site.ty);
    caller.blocks[after.index()].insts.extend(rest);
    for successor in caller.successors(after).to_vec() {
        for id in caller[successor].insts.clone() {
            if caller[id].opcode == Opcode::Phi {
                caller[id].blocks.iter_mut().filter(|from| **from == block).for_each(|from| *from = after);
            }
        }
    }
    result
}

/// The block in which the caller goes on after the returns, and what they return.
fn join(caller: &mut Function, returns: Vec<(BlockId, Option<Value>)>, ty: Type) -> (BlockId, Option<Value>) {
    if let [only] = &returns[..] {
        return only.clone();
    }
    let after = caller.add_block(None);
    let (blocks, values): (Vec<BlockId>, Vec<Option<Value>>) = returns.into_iter().unzip();
    for &from in &blocks {
        caller.append(from, Inst { blocks: vec![after], ..Inst::new(Opcode::Br, Type::VOID, Vec::new()) });
    }
    let result = (ty != Type::VOID).then(|| match blocks.is_empty() {
        true => Value::Constant(Constant::zero(ty)),
        false => {
            let phi = Inst { blocks, ..Inst::new(Opcode::Phi, ty, values.into_iter().flatten().collect()) };
            Value::Inst(caller.append(after, phi))
        }
    });
    (after, result)
}
