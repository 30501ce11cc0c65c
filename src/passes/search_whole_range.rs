//! Turns a search that leaves its loop early into a reduction, which plans can vectorize.
//!
//! ```text
//! for i in 0..1024 { if p[i] == key { return i } }
//! =>
//! first = 1023;  for j in 0..1023 { first = min(first, p[j] == key ? j : 1023) }
//! the body, once, for i = first
//! ```
//!
//! The loop has no effects and carries only its counter, so all that counts is the trip on which it leaves. The
//! reduction also runs the trips after that one. They cannot trap, since every load is shown to stay inside an object
//! of known size. They may compute poison, so each test is frozen, and then gives a later trip or none.

use super::edit::{cannot_trap, insert_after_phis};
use crate::analysis::Range;
use crate::cost::Model;
use crate::ir::{
    BlockId, Cfg, Constant, ConstantKind, Flags, Function, Inst, InstId, LoopId, Module, Opcode, Type, Value,
};
use crate::ops::{Generic, ICmp, Op};
use rustc_hash::FxHashMap;

/// Trips are numbered in 16-bit lanes.
const MAX_LAST: i64 = i16::MAX as i64;
/// A shorter search fills no vector.
const MIN_TRIPS: i64 = 31;

/// A loop whose blocks follow one another, unless one of them leaves it.
struct Search {
    entering: BlockId,
    /// From the header to the latch.
    blocks: Vec<BlockId>,
    counter: InstId,
    start: i64,
    /// A value of the counter for which the loop is sure to leave.
    last: i64,
    /// The tests that depend on data.
    tests: Vec<ExitTest>,
}

/// A condition, and the value on which the loop leaves.
type ExitTest = (Value, bool);

/// What is known of an integer, or of a pointer as an offset into an object of so many bytes.
#[derive(Clone, Copy)]
struct Bounds {
    range: Range,
    object_bytes: Option<u64>,
}

/// The bounds of a loop's values, over some of its trips.
struct Intervals<'a> {
    module: &'a Module,
    function: &'a Function,
    known: FxHashMap<InstId, Bounds>,
}

pub(super) fn search_whole_range(module: &Module, _: &Model, input: &Function) -> Option<Function> {
    let cfg = Cfg::new(input);
    let searches: Vec<Search> = cfg.loop_ids().filter_map(|id| Search::find(module, input, &cfg, id)).collect();
    searches.first()?;
    let mut function = Function { original: None, ..input.clone() };
    searches.iter().for_each(|search| search.rewrite(&mut function));
    Some(function)
}

impl Search {
    fn find(module: &Module, function: &Function, cfg: &Cfg, id: LoopId) -> Option<Search> {
        let shape = &cfg[id];
        let (&[entering, latch], 2..) = (cfg.predecessors(shape.header), shape.exits.len()) else { return None };
        let (blocks, mut tests) = chain_of(function, cfg, id)?;
        let mut phis =
            blocks.iter().flat_map(|&block| function.insts_of(block)).filter(|(_, inst)| inst.opcode == Opcode::Phi);
        let (Some((counter, phi)), None) = (phis.next(), phis.next()) else { return None };
        let from = |block| Some(&phi.operands[phi.blocks.iter().position(|&from| from == block)?]);
        let (start, step) = (number(from(entering)?)?, &function[from(latch)?.as_inst()?]);
        let counts_up =
            step.is_simple("add") && step.operands[0] == Value::Inst(counter) && number(&step.operands[1]) == Some(1);
        // The block before it must not be one that the rewriting of another search changes.
        let is_entered_plainly =
            function.terminator(entering).opcode == Opcode::Br && cfg.loop_of(entering) == shape.parent;
        if !counts_up || phi.ty != Type::I32 || start < 0 || !is_entered_plainly {
            return None;
        }
        let over = |min, max| Intervals::over(module, function, &blocks, counter, Range { min, max });
        let bounds = tests.iter().filter_map(|(test, _)| number(function[test.as_inst()?].operands.get(1)?));
        let candidates = bounds.filter(|bound| (1..MAX_LAST).contains(bound)).flat_map(|bound| bound - 1..=bound + 1);
        let surely_leaves = |&at: &i64| {
            let intervals = over(at, at);
            tests.iter().any(|(test, leaves_on)| intervals.decides(test) == Some(*leaves_on))
        };
        let last = candidates.filter(|&last| last >= start + MIN_TRIPS).filter(surely_leaves).min()?;
        let before_last = over(start, last - 1);
        tests.retain(|(test, leaves_on)| before_last.decides(test) != Some(!leaves_on));
        let may_run_ahead = |inst: &Inst| match inst.opcode {
            Opcode::Phi | Opcode::Br | Opcode::Debug(_) => true,
            Opcode::Load { .. } => !inst.flags.contains(Flags::VOLATILE) && before_last.is_inside_object(inst),
            _ => cannot_trap(inst) && is_repeatable(inst),
        };
        let is_safe = blocks.iter().flat_map(|&block| function.insts_of(block)).all(|(_, inst)| may_run_ahead(inst));
        is_safe.then_some(Search { entering, blocks, counter, start, last, tests })
    }

    fn rewrite(&self, function: &mut Function) {
        let (header, latch) = (self.blocks[0], self.blocks[self.blocks.len() - 1]);
        let (reduction, first) = self.add_reduction(function, latch);
        let way_in = *function[self.entering].insts.last().expect("a block has a terminator");
        function[way_in].blocks.iter_mut().filter(|to| **to == header).for_each(|to| *to = reduction);
        function[self.counter] = Inst::new(Opcode::simple("zext"), Type::I32, vec![first]);
        function.blocks[header.index()].insts.retain(|&id| id != self.counter);
        insert_after_phis(function, header, self.counter);
        // The one trip that is left does not go round. Loops go by their branch, so the reduction takes over this one.
        let [old, new] =
            [latch, reduction].map(|block| function.blocks[block.index()].insts.pop().expect("a terminator"));
        let blocks: Vec<BlockId> = function[old].blocks.iter().copied().filter(|&to| to != header).collect();
        let opcode = if blocks.is_empty() { Opcode::Unreachable } else { Opcode::Br };
        function[old] = function[new].clone();
        function.blocks[reduction.index()].insts.push(old);
        function.append(latch, Inst { blocks, ..Inst::new(opcode, Type::VOID, Vec::new()) });
    }

    /// Returns the new loop's block, and the counter of the trip that leaves.
    fn add_reduction(&self, function: &mut Function, latch: BlockId) -> (BlockId, Value) {
        let block = function.add_block(Some("search".into()));
        let way_round = function.terminator(latch).clone();
        let int = |ty, value: i64| Value::Constant(Constant::splat(ty, value as u64));
        let [index, first] = [(Type::I32, self.start), (Type::I16, self.last)].map(|(ty, init)| {
            let phi = Inst {
                blocks: vec![self.entering, block],
                span: function[self.counter].span,
                ..Inst::new(Opcode::Phi, ty, vec![int(ty, init)])
            };
            function.append(block, phi)
        });
        let mut copies = FxHashMap::from_iter([(Value::Inst(self.counter), Value::Inst(index))]);
        for id in self.blocks.iter().flat_map(|&block| function[block].insts.clone()).collect::<Vec<InstId>>() {
            let inst = &function[id];
            // Flags, metadata and alignment are promises about the trips that the input runs.
            let opcode = match &inst.opcode {
                Opcode::Phi | Opcode::Br | Opcode::Debug(_) => continue,
                Opcode::Load { .. } => Opcode::Load { align: Some(1) },
                Opcode::Call(_) => {
                    Inst::call(inst.callee().expect("an intrinsic"), inst.ty, inst.arguments().to_vec()).opcode
                }
                other => other.clone(),
            };
            let operands = inst.operands.iter().map(|operand| copies.get(operand).unwrap_or(operand).clone()).collect();
            let copy = function.append(block, Inst { span: inst.span, ..Inst::new(opcode, inst.ty, operands) });
            copies.insert(Value::Inst(id), Value::Inst(copy));
        }
        let mut add = |generic: Generic, ty: Type, operands: Vec<Value>| {
            let types: Vec<Type> = operands.iter().map(|operand| function.type_of(operand)).collect();
            let inst = Inst { span: way_round.span, ..Op::from(generic).instruction(ty, &types, operands) };
            Value::Inst(function.append(block, inst))
        };
        let here = add(Generic::Trunc, Type::I16, vec![Value::Inst(index)]);
        let mut found = int(Type::I16, self.last);
        for (test, leaves_on) in &self.tests {
            let test = add(Generic::Freeze, Type::I1, vec![copies.get(test).unwrap_or(test).clone()]);
            let arms = if *leaves_on { [here.clone(), found] } else { [found, here.clone()] };
            found = add(Generic::Select, Type::I16, [test].into_iter().chain(arms).collect());
        }
        let least = add(Generic::UMin, Type::I16, vec![Value::Inst(first), found]);
        let next = add(Generic::Add, Type::I32, vec![Value::Inst(index), int(Type::I32, 1)]);
        let goes_on = add(Generic::ICmp(ICmp::Ne), Type::I1, vec![next.clone(), int(Type::I32, self.last)]);
        function[index].operands.push(next);
        function[first].operands.push(least.clone());
        let blocks = vec![block, self.blocks[0]];
        function
            .append(block, Inst { blocks, span: way_round.span, ..Inst::new(Opcode::Br, Type::VOID, vec![goes_on]) });
        (block, least)
    }
}

/// The trip that leaves runs twice, so each operation has to give the same bits both times. Some `--fp` mode lets any
/// float arithmetic differ between vectors and scalars.
fn is_repeatable(inst: &Inst) -> bool {
    let generic = Op::of(inst).and_then(Op::generic);
    generic.is_none_or(|generic| generic.is_repeatable(inst.ty))
}

/// The blocks of a loop in order, and its tests, if each block has one way on inside the loop.
fn chain_of(function: &Function, cfg: &Cfg, id: LoopId) -> Option<(Vec<BlockId>, Vec<ExitTest>)> {
    const MAX_BLOCKS: usize = 8;
    let shape = &cfg[id];
    let (mut blocks, mut tests, mut block) = (Vec::new(), Vec::new(), shape.header);
    for _ in 0..shape.blocks.len().min(MAX_BLOCKS) {
        blocks.push(block);
        let branch = function.terminator(block);
        let inside: Vec<BlockId> = branch.blocks.iter().copied().filter(|&to| cfg.loop_of(to) == Some(id)).collect();
        let (Opcode::Br, &[next]) = (&branch.opcode, &inside[..]) else { return None };
        tests.extend(branch.operands.first().map(|test| (test.clone(), branch.blocks[0] != next)));
        block = next;
    }
    (block == shape.header && blocks.len() == shape.blocks.len()).then_some((blocks, tests))
}

fn number(value: &Value) -> Option<i64> {
    value.as_constant().filter(|constant| constant.ty.is_int())?.as_signed()
}

impl<'a> Intervals<'a> {
    fn over(module: &'a Module, function: &'a Function, blocks: &[BlockId], counter: InstId, range: Range) -> Self {
        let known = FxHashMap::from_iter([(counter, Bounds { range, object_bytes: None })]);
        let mut intervals = Intervals { module, function, known };
        for (id, inst) in blocks.iter().flat_map(|&block| function.insts_of(block)) {
            intervals.known.extend(intervals.of_inst(inst).map(|bounds| (id, bounds)));
        }
        intervals
    }

    fn of_value(&self, value: &Value) -> Option<Bounds> {
        let bytes = match value {
            Value::Inst(id) => return self.known.get(id).copied(),
            Value::Param(index) => self.function.params[*index as usize].dereferenceable_bytes(),
            Value::Constant(Constant { kind: ConstantKind::Global(name), .. }) => {
                self.module.global(*name)?.existing_bytes(&self.module.layout)
            }
            Value::Constant(_) => return Some(Bounds { range: Range::exactly(number(value)?), object_bytes: None }),
        };
        Some(Bounds { range: Range::exactly(0), object_bytes: Some(bytes?) })
    }

    fn of_integer(&self, value: &Value) -> Option<Range> {
        self.of_value(value).filter(|bounds| bounds.object_bytes.is_none()).map(|bounds| bounds.range)
    }

    fn of_inst(&self, inst: &Inst) -> Option<Bounds> {
        if inst.ty.is_vector() {
            return None;
        }
        if let Opcode::Gep(mut ty) = inst.opcode {
            let mut bounds = self.of_value(&inst.operands[0]).filter(|bounds| bounds.object_bytes.is_some())?;
            for (depth, index) in inst.operands[1..].iter().enumerate() {
                let (layout, index) = (&self.module.layout, self.of_integer(index).filter(|index| index.min >= 0)?);
                let (min, max);
                if depth == 0 {
                    (min, max) = (
                        layout.size_of(ty)?.checked_mul(index.min as u64)?,
                        layout.size_of(ty)?.checked_mul(index.max as u64)?,
                    );
                } else {
                    min = layout.member(ty, index.min as u64)?.0;
                    (max, ty) = layout.member(ty, index.max as u64)?;
                }
                let step = Range { min: min.try_into().ok()?, max: max.try_into().ok()? };
                bounds.range = Range::of(Generic::Add, &[bounds.range, step], 64)?;
            }
            return Some(bounds);
        }
        let operands: Vec<Range> =
            inst.arguments().iter().map(|operand| self.of_integer(operand)).collect::<Option<_>>()?;
        let bits = self.function.type_of(inst.arguments().first()?).bits();
        let range = Range::of(Op::of(inst)?.generic()?, &operands, bits)?;
        (inst.ty.is_int() && inst.ty.is_numeric() && range.fits(inst.ty.bits()))
            .then_some(Bounds { range, object_bytes: None })
    }

    fn decides(&self, test: &Value) -> Option<bool> {
        self.of_integer(test).filter(|range| range.min == range.max).map(|range| range.min != 0)
    }

    fn is_inside_object(&self, load: &Inst) -> bool {
        let (Some(Bounds { range, object_bytes: Some(bytes) }), Some(size)) =
            (self.of_value(&load.operands[0]), self.module.layout.store_size(load.ty))
        else {
            return false;
        };
        load.ty.is_numeric() && (range.max as u64).saturating_add(size) <= bytes
    }
}
