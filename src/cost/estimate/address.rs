//! Addresses as affine sums, for addressing modes and for dependences between accesses.
//!
//! This predicts what the back end can see. It ignores wrapping, so nothing that must be correct may rely on it.

use crate::analysis::{Cfg, LoopId};
use crate::ir::{BlockId, Constant, ConstantKind, Flags, Function, Inst, InstId, Module, Name, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

/// A longer sum becomes a leaf of its own.
const MAX_TERMS: usize = 6;
/// The most phis and computed pointers between an access and the object that it is taken to lie in.
const MAX_HOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf {
    Global(Name),
    Param(u32),
    Inst(InstId),
}

/// Leaves with their factors, sorted by leaf.
pub type Terms = SmallVec<[(Leaf, i64); 2]>;

#[derive(Clone, Debug, Default)]
pub struct Affine {
    pub terms: Terms,
    pub offset: i64,
}

/// How a sum changes from one iteration of a loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Constant(i64),
    /// By the same amount each time, known only at run time.
    Invariant,
    Irregular,
}

pub struct Addresses<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: &'a Cfg,
    /// By instruction. `None` for one that is a leaf.
    sums: Vec<Option<Affine>>,
    block_of: Vec<BlockId>,
    /// By instruction: whether it is a counter that would remain even if every address had a pointer of its own.
    is_kept: Vec<bool>,
}

impl Affine {
    pub fn leaf(leaf: Leaf) -> Affine {
        Affine { terms: smallvec![(leaf, 1)], offset: 0 }
    }

    pub fn plus(mut self, other: &Affine, factor: i64) -> Affine {
        self.offset = self.offset.wrapping_add(other.offset.wrapping_mul(factor));
        for &(leaf, amount) in &other.terms {
            let amount = amount.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&leaf, |term| term.0) {
                Ok(index) => self.terms[index].1 = self.terms[index].1.wrapping_add(amount),
                Err(index) => self.terms.insert(index, (leaf, amount)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl<'a> Addresses<'a> {
    pub fn new(module: &'a Module, function: &'a Function, cfg: &'a Cfg) -> Addresses<'a> {
        let count = function.insts.len();
        let (sums, block_of) = (vec![None; count], vec![BlockId::ENTRY; count]);
        let mut addresses = Addresses { module, function, cfg, sums, block_of, is_kept: vec![false; count] };
        for &block in &cfg.order {
            for (id, inst) in function.insts_of(block) {
                addresses.block_of[id.index()] = block;
                addresses.sums[id.index()] = addresses.analyze(inst).filter(|sum| sum.terms.len() <= MAX_TERMS);
            }
        }
        cfg.order.iter().for_each(|&block| addresses.keep_counters(block));
        addresses
    }

    /// Marks the counters that a block uses other than for an address, their own step or the exit test.
    fn keep_counters(&mut self, block: BlockId) {
        let (function, cfg) = (self.function, self.cfg);
        let leaves_loop =
            cfg.loop_of(block).is_some_and(|id| cfg[id].exits.first().is_some_and(|exit| exit.0 == block));
        let exit_test = function.terminator(block).operands.first().and_then(Value::as_inst).filter(|_| leaves_loop);
        for (id, inst) in function.insts_of(block) {
            let operands = match inst.opcode {
                _ if self.sums[id.index()].is_some() || Some(id) == exit_test => continue,
                Opcode::Load { .. } | Opcode::Debug(_) | Opcode::Phi => continue,
                Opcode::Store { .. } => &inst.operands[..1],
                _ => &inst.operands[..],
            };
            for operand in operands.iter().filter(|operand| operand.as_inst().is_some()) {
                for counter in self.sum(operand).terms.into_iter().filter_map(|(leaf, _)| inst_of(leaf)) {
                    self.is_kept[counter.index()] = true;
                }
            }
        }
    }

    /// Whether strength reduction leaves an index alone, because a pointer would only be a second counter.
    pub fn is_kept(&self, leaf: Leaf) -> bool {
        inst_of(leaf).is_some_and(|id| self.is_kept[id.index()])
    }

    pub fn sum(&self, value: &Value) -> Affine {
        match value {
            Value::Inst(id) => self.sums[id.index()].clone().unwrap_or_else(|| Affine::leaf(Leaf::Inst(*id))),
            Value::Param(index) => Affine::leaf(Leaf::Param(*index)),
            Value::Constant(constant) => self.constant_sum(constant),
        }
    }

    fn constant_sum(&self, constant: &Constant) -> Affine {
        match &constant.kind {
            ConstantKind::Global(name) => Affine::leaf(Leaf::Global(*name)),
            ConstantKind::Expression(expression) => {
                let operands: Vec<_> = expression.operands.iter().cloned().map(Value::Constant).collect();
                self.analyze(&Inst::new(expression.opcode.clone(), constant.ty, operands)).unwrap_or_default()
            }
            _ => Affine { terms: Terms::new(), offset: constant.as_signed().unwrap_or(0) },
        }
    }

    fn analyze(&self, inst: &Inst) -> Option<Affine> {
        if inst.ty.is_vector() || !(inst.ty.is_int() || inst.ty.is_pointer()) {
            return None;
        }
        let operand = |index: usize| self.sum(&inst.operands[index]);
        let amount = || inst.operands[1].as_constant()?.as_signed();
        match &inst.opcode {
            Opcode::Gep(source) => self.element_address(*source, &inst.operands),
            Opcode::Simple(keyword) => match keyword.as_str() {
                "trunc" | "zext" | "sext" | "addrspacecast" => Some(operand(0)),
                "bitcast" if inst.ty.is_pointer() => Some(operand(0)),
                "add" => Some(operand(0).plus(&operand(1), 1)),
                "or" if inst.flags.contains(Flags::DISJOINT) => Some(operand(0).plus(&operand(1), 1)),
                "sub" => Some(operand(0).plus(&operand(1), -1)),
                "mul" => Some(Affine::default().plus(&operand(0), amount()?)),
                "shl" => Some(Affine::default().plus(&operand(0), 1_i64.checked_shl(amount()?.try_into().ok()?)?)),
                _ => None,
            },
            _ => None,
        }
    }

    fn element_address(&self, source: Type, operands: &[Value]) -> Option<Affine> {
        let layout = &self.module.layout;
        let (mut address, mut ty) = (self.sum(&operands[0]), source);
        for (position, index) in operands[1..].iter().enumerate() {
            let index = self.sum(index);
            if position > 0 && index.terms.is_empty() {
                let (offset, member) = layout.member(ty, index.offset as u64)?;
                (address.offset, ty) = (address.offset.wrapping_add(offset as i64), member);
            } else {
                ty = if position == 0 { ty } else { layout.member_type(ty, 0)? };
                address = address.plus(&index, layout.size_of(ty)? as i64);
            }
        }
        Some(address)
    }

    pub fn is_inside(&self, leaf: Leaf, id: LoopId) -> bool {
        matches!(leaf, Leaf::Inst(inst) if self.cfg.contains(id, self.block_of[inst.index()]))
    }

    /// For a phi of the loop's header, its value on entry and what an iteration adds to it.
    pub fn induction(&self, leaf: Leaf, id: LoopId) -> Option<(&'a Value, Affine)> {
        let Leaf::Inst(inst) = leaf else { return None };
        let (phi, shape) = (&self.function[inst], &self.cfg[id]);
        if phi.opcode != Opcode::Phi || self.block_of[inst.index()] != shape.header || phi.blocks.len() != 2 {
            return None;
        }
        let round = phi.blocks.iter().position(|from| shape.latches == [*from])?;
        let step = self.sum(&phi.operands[round]).plus(&Affine::leaf(leaf), -1);
        step.terms.iter().all(|&(leaf, _)| !self.is_inside(leaf, id)).then_some((&phi.operands[1 - round], step))
    }

    pub fn stride(&self, terms: &Terms, id: LoopId) -> Stride {
        let mut total = Affine::default();
        for &(leaf, factor) in terms.iter().filter(|(leaf, _)| self.is_inside(*leaf, id)) {
            let Some((_, step)) = self.induction(leaf, id) else { return Stride::Irregular };
            total = total.plus(&step, factor);
        }
        if total.terms.is_empty() { Stride::Constant(total.offset) } else { Stride::Invariant }
    }

    /// The value of a sum in a loop's first iteration.
    pub fn start(&self, sum: &Affine, id: LoopId) -> Affine {
        let constant = Affine { terms: Terms::new(), offset: sum.offset };
        sum.terms.iter().fold(constant, |total, &(leaf, factor)| match self.induction(leaf, id) {
            Some((start, _)) => total.plus(&self.sum(start), factor),
            None => total.plus(&Affine::leaf(leaf), factor),
        })
    }

    pub fn is_pointer(&self, leaf: Leaf) -> bool {
        match leaf {
            Leaf::Global(_) => true,
            Leaf::Param(index) => self.function.params[index as usize].ty.is_pointer(),
            Leaf::Inst(id) => self.function[id].ty.is_pointer(),
        }
    }

    /// The global, parameter or `alloca` that an address is based on, and whether nothing else reaches its memory.
    pub fn object(&self, address: &Affine) -> Option<(Leaf, bool)> {
        let base = |sum: &Affine| sum.terms.iter().map(|term| term.0).find(|&leaf| self.is_pointer(leaf));
        let mut leaf = base(address)?;
        for _ in 0..MAX_HOPS {
            let inst = match leaf {
                // No store reaches a constant. A global that the module lacks yet is a synthesized table.
                Leaf::Global(name) => {
                    return Some((leaf, self.module.global(name).is_none_or(|global| global.is_constant)));
                }
                Leaf::Param(index) => {
                    return Some((leaf, self.function.params[index as usize].has_attribute("noalias")));
                }
                Leaf::Inst(id) => &self.function[id],
            };
            // Intrinsics that step a pointer take it first, and a loop's phi stays in the object where it starts.
            let from = match inst.opcode {
                Opcode::Alloca { .. } => return Some((leaf, true)),
                Opcode::Phi => {
                    let header = self.block_of[inst_of(leaf)?.index()];
                    let mut entering = (0..inst.blocks.len()).filter(|&i| !self.cfg.dominates(header, inst.blocks[i]));
                    &inst.operands[entering.next().filter(|_| entering.next().is_none())?]
                }
                Opcode::Gep(_) => &inst.operands[0],
                Opcode::ExtractValue(_) => {
                    let call = &self.function[inst.operands[0].as_inst()?];
                    call.arguments().first().filter(|_| call.callee().is_some_and(|name| name.starts_with("llvm.")))?
                }
                _ => return None,
            };
            leaf = base(&self.sum(from))?;
        }
        None
    }
}

fn inst_of(leaf: Leaf) -> Option<InstId> {
    match leaf {
        Leaf::Inst(id) => Some(id),
        Leaf::Global(_) | Leaf::Param(_) => None,
    }
}
