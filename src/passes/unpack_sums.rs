//! A short vector of partial sums that is only ever added up becomes one scalar sum, which plans can then widen.
//!
//! That is how LLVM's vectorizer leaves a reduction for a target with no vector registers. The sum of the lanes of
//! `a + b` is the sum of `a`'s plus the sum of `b`'s, so each addition and phi on the way keeps its place as a scalar.

use crate::cost::Model;
use crate::ir::{BlockId, Constant, Flags, Function, Inst, InstId, Module, Opcode, Type, Value};
use crate::ops::{Generic, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The additions and phis that feed one `llvm.vector.reduce`.
struct Web {
    step: Op,
    flags: Flags,
    members: BTreeSet<InstId>,
}

struct Unpacker {
    function: Function,
    /// The new instructions, by the one that they go before.
    before: FxHashMap<InstId, Vec<InstId>>,
}

pub(super) fn unpack_sums(_: &Module, model: &Model, input: &Function) -> Option<Function> {
    let mut claimed = FxHashSet::default();
    let reductions =
        input.placed_insts().filter_map(|(id, inst)| Some((id, web_of(model, input, inst, &mut claimed)?)));
    let mut webs: Vec<(InstId, Web)> = reductions.collect();
    let mut users: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    let is_debug = |inst: &Inst| matches!(inst.opcode, Opcode::Debug(_));
    for (user, inst) in input.placed_insts().filter(|(_, inst)| !webs.is_empty() && !is_debug(inst)) {
        inst.operands.iter().filter_map(Value::as_inst).for_each(|used| users.entry(used).or_default().push(user));
    }
    webs.retain(|(reduce, Web { members, .. })| {
        members.iter().flat_map(|member| &users[member]).all(|user| user == reduce || members.contains(user))
    });
    webs.first()?;
    let mut unpacker =
        Unpacker { function: Function { original: None, ..input.clone() }, before: FxHashMap::default() };
    webs.iter().for_each(|(reduce, web)| unpacker.unpack(input, *reduce, web));
    let Unpacker { mut function, mut before } = unpacker;
    let members: FxHashSet<InstId> = webs.iter().flat_map(|(_, web)| &web.members).copied().collect();
    let names_member = |inst: &Inst| inst.operands.iter().filter_map(Value::as_inst).any(|id| members.contains(&id));
    for block in &mut function.blocks {
        block.insts.retain(|&id| !(is_debug(&input[id]) && names_member(&input[id])));
        block.insts = block.insts.iter().flat_map(|id| before.remove(id).into_iter().flatten().chain([*id])).collect();
    }
    Some(function)
}

/// `claimed` has the members of all webs so far. Two that share one are both rejected, so it is walked only once.
fn web_of(model: &Model, function: &Function, reduce: &Inst, claimed: &mut FxHashSet<InstId>) -> Option<Web> {
    let step = Op::of(reduce)?.reduces()?;
    if step == Generic::FMul || !step.is_associative(reduce.flags) {
        return None;
    }
    let step = Op::from(step);
    let sums = reduce.arguments().last().filter(|sums| function.type_of(sums).bits() < model.memory.access_bits)?;
    let flags = reduce.flags & Flags::REASSOC;
    let (mut members, mut pending) = (BTreeSet::new(), vec![sums]);
    while let Some(value) = pending.pop() {
        let is_member = |&id: &InstId| {
            function[id].opcode == Opcode::Phi
                || (Op::of(&function[id]) == Some(step) && function[id].flags.contains(flags))
        };
        if let Some(id) = value.as_inst().filter(is_member).filter(|&id| members.insert(id)) {
            claimed.insert(id).then_some(())?;
            pending.extend(function[id].arguments());
        }
    }
    let mut phis = members.iter().map(|&id| &function[id]).filter(|inst| inst.opcode == Opcode::Phi).peekable();
    let leaves_by_branch = |&from: &BlockId| function.terminator(from).opcode == Opcode::Br;
    (phis.peek().is_some() && phis.all(|phi| phi.blocks.iter().all(leaves_by_branch))).then_some(Web {
        step,
        flags,
        members,
    })
}

impl Unpacker {
    fn unpack(&mut self, input: &Function, reduce: InstId, web: &Web) {
        let ty = input[reduce].ty;
        for &id in &web.members {
            let inst = &input[id];
            if inst.opcode == Opcode::Phi {
                let mut totals: FxHashMap<BlockId, Value> = FxHashMap::default();
                for (value, &from) in inst.operands.iter().zip(&inst.blocks) {
                    let end = input[from].insts[input[from].insts.len() - 1];
                    totals.entry(from).or_insert_with(|| self.total(input, web, std::slice::from_ref(value), end));
                }
                let operands = inst.blocks.iter().map(|from| totals[from].clone()).collect();
                self.function[id] = Inst { ty, operands, flags: Flags::empty(), ..inst.clone() };
            } else {
                let total = self.total(input, web, inst.arguments(), id);
                self.rename(id, ty, total);
            }
        }
        let total = self.total(input, web, input[reduce].arguments(), reduce);
        self.rename(reduce, ty, total);
    }

    fn rename(&mut self, id: InstId, ty: Type, value: Value) {
        let Inst { name, span, .. } = self.function[id];
        self.function[id] = Inst { name, span, ..Inst::new(Opcode::simple("bitcast"), ty, vec![value]) };
    }

    /// Combines all the lanes of some values just before `user`, starting with those that are running sums.
    fn total(&mut self, input: &Function, web: &Web, values: &[Value], user: InstId) -> Value {
        let ty = input.type_of(&values[0]).lane_type();
        let mut add = |inst: Inst| {
            let id = self.function.add_inst(Inst { span: input[user].span, ..inst });
            self.before.entry(user).or_default().push(id);
            Value::Inst(id)
        };
        let is_scalar = |value: &&Value| {
            !input.type_of(value).is_vector() || value.as_inst().is_some_and(|id| web.members.contains(&id))
        };
        let mut terms: Vec<Value> = values.iter().filter(is_scalar).cloned().collect();
        for vector in values.iter().filter(|value| !is_scalar(value)) {
            for lane in 0..input.type_of(vector).lanes {
                let operands = vec![vector.clone(), Value::Constant(Constant::splat(Type::I32, lane.into()))];
                terms.push(add(Inst::new(Opcode::simple("extractelement"), ty, operands)));
            }
        }
        let step = |sum, term| add(Inst { flags: web.flags, ..web.step.instruction(ty, &[ty, ty], vec![sum, term]) });
        terms.into_iter().reduce(step).expect("a vector has a lane")
    }
}
