//! The branches inside a counted loop become `If` statements, or `select`s where their arms only compute a little.

use super::Importer;
use crate::analysis::{Chain, Item};
use crate::graph::{Id, Kind, RegionId};
use crate::ir::{BlockId, Function, Inst, InstId, Opcode, Type, Value};
use crate::ops::{Generic, ICmp, Op};

/// The most operations that are computed for nothing where a branch becomes a `select`.
const MAX_SPECULATED: usize = 6;

struct Arm {
    region: RegionId,
    statements: Vec<Id>,
    /// For each phi of the join.
    values: Vec<Id>,
}

impl Importer<'_, '_> {
    /// Runs `import` in a region of its own, and returns its statements.
    pub(super) fn within<T>(&mut self, region: RegionId, import: impl FnOnce(&mut Self) -> T) -> (Vec<Id>, T) {
        let outer = (std::mem::replace(&mut self.region, region), std::mem::take(&mut self.statements));
        self.memory.forget_contents();
        let result = import(self);
        self.memory.forget_contents();
        self.region = outer.0;
        (std::mem::replace(&mut self.statements, outer.1), result)
    }

    pub(super) fn chain(&mut self, chain: &Chain) {
        for item in &chain.items {
            match *item {
                Item::Block(block) => self.block(block),
                Item::Edge { from, to } => {
                    let values: Vec<_> = self.phis_of(to).map(|phi| (phi, self.incoming(phi, from))).collect();
                    values.into_iter().for_each(|(phi, value)| self.values[phi.index()] = Some(value));
                }
                Item::Loop(id) => self.counted_loop(id),
                Item::If { from, target, ref arms, join } => self.conditional(from, target, arms, join),
            }
        }
    }

    /// Whether the branch that ends `from` goes to `target`, which is not the default of a `switch`.
    fn goes_to(&mut self, from: BlockId, target: BlockId) -> Id {
        let branch = self.function.terminator(from);
        let tested = self.value(&branch.operands[0]);
        if branch.opcode == Opcode::Br {
            return tested;
        }
        let mut any = self.graph.int(Type::I1, 0);
        for (case, _) in branch.operands.iter().zip(&branch.blocks).skip(1).filter(|(_, to)| **to == target) {
            let case = self.value(case);
            let is_equal = self.graph.op(ICmp::Eq, &[tested, case]);
            any = self.graph.op(Generic::Or, &[any, is_equal]);
        }
        any
    }

    fn conditional(&mut self, from: BlockId, target: BlockId, arms: &[Chain; 2], join: BlockId) {
        let branch = self.function[from].insts.last().copied();
        self.graph.origin.inst = branch;
        let condition = self.goes_to(from, target);
        let phis: Vec<InstId> = self.phis_of(join).collect();
        let known = self.memory.known_values(self.graph);
        let mut arms = arms.each_ref().map(|arm| {
            let guards_loop = arm.items.iter().any(|item| matches!(item, Item::Loop(_)));
            let region = self.graph.new_region(self.region, if guards_loop { 1.0 } else { 0.5 });
            let (statements, values) = self.within(region, |this| {
                this.memory.restore(&known);
                this.chain(arm);
                phis.iter().map(|&phi| this.value(&Value::Inst(phi))).collect()
            });
            (Arm { region, statements, values }, count_operations(self.function, arm))
        });
        if arms.iter().all(|(arm, _)| arm.statements.iter().all(|&statement| self.only_reads(statement))) {
            self.memory.restore(&known);
        }
        self.graph.origin.inst = branch;
        let [(taken, taken_size), (other, other_size)] = &mut arms;
        if taken_size.saturating_add(*other_size) <= MAX_SPECULATED && self.can_select_between([taken, other]) {
            for ((phi, &a), &b) in phis.iter().zip(&taken.values).zip(&other.values) {
                self.graph.origin.inst = Some(*phi);
                self.values[phi.index()] = Some(self.graph.op(Generic::Select, &[condition, a, b]));
            }
            return;
        }
        for (position, &phi) in phis.iter().enumerate() {
            let carrier = self.carrier_for(phi);
            for arm in [&mut *taken, &mut *other] {
                arm.statements.extend(self.graph.bind(arm.region, &carrier, arm.values[position]));
            }
        }
        self.graph.origin.inst = branch;
        let arms = [(taken.region, &taken.statements[..]), (other.region, &other.statements[..])];
        self.statements.push(self.graph.branch(self.region, condition, None, arms));
    }

    /// Arms without statements give values that float and cannot trap, so both may be computed. Rules can then see
    /// that `a > b ? a : b` is a maximum.
    fn can_select_between(&self, arms: [&Arm; 2]) -> bool {
        let is_scalar = |&value: &Id| {
            let ty = self.graph.ty(value);
            !ty.is_vector() && (ty.is_numeric() || ty.is_pointer())
        };
        self.graph.model.vectorizes_loops()
            && arms.iter().all(|arm| arm.statements.is_empty() && arm.values.iter().all(is_scalar))
    }

    fn only_reads(&self, statement: Id) -> bool {
        matches!(self.graph.node(statement).kind, Kind::Mark | Kind::Debug { .. })
    }
}

/// The arithmetic in an arm. Float arithmetic may take many cycles, and counts as too much.
fn count_operations(function: &Function, chain: &Chain) -> usize {
    let weight = |inst: &Inst| match Op::of(inst).map(|op| op.generic()) {
        None | Some(Some(Generic::SExt | Generic::ZExt | Generic::Trunc | Generic::FPExt)) => 0,
        Some(Some(Generic::FNeg | Generic::Select)) => 1,
        Some(_) if inst.ty.is_float() => MAX_SPECULATED + 1,
        Some(_) => 1,
    };
    let of_item = |item: &Item| match item {
        Item::Block(block) => function.insts_of(*block).map(|(_, inst)| weight(inst)).sum(),
        Item::If { arms, .. } => arms.iter().map(|arm| count_operations(function, arm)).sum(),
        Item::Edge { .. } | Item::Loop(_) => 0,
    };
    chain.items.iter().map(of_item).sum()
}
