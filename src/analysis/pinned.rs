//! Globals that live in registers.
//!
//! A load of a `genx_volatile` global makes no copy: it is a *view* of the registers, which are read where its user
//! runs. So no use of a view, or of a bitcast of it, may be reachable from the load through a store to that global or
//! through a call of anything but an intrinsic. `store(wrregion(view of G, ..), G)` is one write in place, which reads
//! its operands at the store.

use super::Cfg;
use crate::ir::{BlockId, Constant, ConstantKind, Flags, Function, Global, Inst, InstId, Module, Name, Opcode, Value};
use crate::ops::{Op, RegionOp};
use rustc_hash::{FxHashMap, FxHashSet};

/// Bounds a chain of bitcasts. Only unreachable code can hold a cycle of them.
const MAX_CASTS: usize = 1024;

/// What an instruction does to a pinned global, which it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinnedAccess {
    Load(Name),
    Store(Name),
}

/// An operand that is a view.
#[derive(Clone, Copy, Debug)]
pub struct ViewUse {
    pub load: InstId,
    pub global: Name,
    pub user: InstId,
    pub operand: usize,
    /// Whether the registers may have changed by the time that they are read.
    pub is_clobbered: bool,
}

/// A block, and an index into its instructions.
type Position = (BlockId, usize);

impl PinnedAccess {
    pub fn of(module: &Module, function: &Function, inst: &Inst) -> Option<PinnedAccess> {
        let calls = |stem: &str| inst.callee().is_some_and(|name| name.starts_with(stem));
        let is_load = matches!(inst.opcode, Opcode::Load { .. }) && inst.flags.contains(Flags::VOLATILE);
        match inst.arguments() {
            [pointer] if is_load || calls("llvm.genx.vload") => {
                global_behind(module, function, pointer).map(Self::Load)
            }
            [_, pointer] if matches!(inst.opcode, Opcode::Store { .. }) || calls("llvm.genx.vstore") => {
                global_behind(module, function, pointer).map(Self::Store)
            }
            _ => None,
        }
    }
}

fn global_behind<'f>(module: &Module, function: &'f Function, mut pointer: &'f Value) -> Option<Name> {
    let keeps_object = |opcode: &Opcode| match opcode {
        Opcode::Simple(keyword) => matches!(keyword.as_str(), "bitcast" | "addrspacecast"),
        other => matches!(other, Opcode::Gep(_)),
    };
    for _ in 0..MAX_CASTS {
        match pointer.as_inst().map(|id| &function[id]).filter(|inst| keeps_object(&inst.opcode)) {
            Some(inst) => pointer = &inst.operands[0],
            None => break,
        }
    }
    let mut constant: &Constant = pointer.as_constant()?;
    while let ConstantKind::Expression(expression) = &constant.kind {
        constant = expression.operands.first().filter(|_| keeps_object(&expression.opcode))?;
    }
    let ConstantKind::Global(name) = constant.kind else { return None };
    is_pinned(module, module.global(name)?).then_some(name)
}

pub fn is_pinned(module: &Module, global: &Global) -> bool {
    module.has_attribute(&global.suffix, "genx_volatile")
}

/// The instruction that a value is, or is a bitcast of.
pub fn behind_bitcasts(function: &Function, value: &Value) -> Option<InstId> {
    let inner = |&id: &InstId| function[id].is_simple("bitcast").then(|| function[id].operands[0].as_inst())?;
    std::iter::successors(value.as_inst(), inner).take(MAX_CASTS).last()
}

fn is_foreign_call(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::Call(_)) && inst.callee().is_none_or(|name| !name.starts_with("llvm."))
}

/// Every use of a view, bitcasts and debug records aside, in program order.
pub fn view_uses(module: &Module, function: &Function) -> Vec<ViewUse> {
    let accesses =
        function.placed_insts().filter_map(|(id, inst)| Some((id, PinnedAccess::of(module, function, inst)?)));
    let accesses: FxHashMap<InstId, PinnedAccess> = accesses.collect();
    if accesses.is_empty() {
        return Vec::new();
    }
    let writes = Writes::new(function, &accesses);
    let view = |value: &Value| {
        let load = behind_bitcasts(function, value)?;
        if let Some(&PinnedAccess::Load(global)) = accesses.get(&load) { Some((load, global)) } else { None }
    };
    let mut stores_of: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    for (store, inst) in function.placed_insts() {
        if let Some(&PinnedAccess::Store(global)) = accesses.get(&store)
            && let Some(write) = behind_bitcasts(function, &inst.operands[0])
            && Op::of(&function[write]).and_then(RegionOp::of) == Some(RegionOp::Write)
            && function[write].arguments().first().and_then(view).is_some_and(|(_, viewed)| viewed == global)
        {
            stores_of.entry(write).or_default().push(store);
        }
    }
    let mut uses = Vec::new();
    for (user, inst) in writes.cfg.order.iter().flat_map(|&block| function.insts_of(block)) {
        if inst.is_simple("bitcast") || matches!(inst.opcode, Opcode::Debug(_)) {
            continue;
        }
        let stores = stores_of.get(&user).map_or(&[][..], Vec::as_slice);
        for (operand, value) in inst.operands.iter().enumerate() {
            let Some((load, global)) = view(value) else { continue };
            let own = if inst.opcode == Opcode::Phi {
                (inst.blocks[operand], usize::MAX)
            } else {
                writes.positions[user.index()]
            };
            let mut reads = stores.iter().map(|store| writes.positions[store.index()]).chain([own]);
            let is_clobbered = reads.any(|at| writes.lie_between(global, writes.positions[load.index()], at));
            uses.push(ViewUse { load, global, user, operand, is_clobbered });
        }
    }
    uses
}

struct Writes {
    cfg: Cfg,
    positions: Vec<Position>,
    /// The ascending indices of a block's stores to a global, or under `None` of its calls.
    indices: FxHashMap<(BlockId, Option<Name>), Vec<usize>>,
}

impl Writes {
    fn new(function: &Function, accesses: &FxHashMap<InstId, PinnedAccess>) -> Writes {
        let positions = vec![(BlockId::ENTRY, 0); function.insts.len()];
        let mut writes = Writes { cfg: Cfg::new(function), positions, indices: FxHashMap::default() };
        for block in function.block_ids() {
            for (index, (id, inst)) in function.insts_of(block).enumerate() {
                writes.positions[id.index()] = (block, index);
                match accesses.get(&id) {
                    Some(&PinnedAccess::Store(global)) => {
                        writes.indices.entry((block, Some(global))).or_default().push(index)
                    }
                    _ if is_foreign_call(inst) => writes.indices.entry((block, None)).or_default().push(index),
                    _ => {}
                }
            }
        }
        writes
    }

    fn lie_within(&self, global: Name, block: BlockId, from: usize, to: usize) -> bool {
        let mut lists = [Some(global), None].into_iter().filter_map(|key| self.indices.get(&(block, key)));
        lists.any(|list| list.get(list.partition_point(|&index| index < from)).is_some_and(|&index| index < to))
    }

    /// Walks back from the read. A path that meets the load again starts afresh there.
    fn lie_between(&self, global: Name, load: Position, read: Position) -> bool {
        if load.0 == read.0 {
            return self.lie_within(global, load.0, load.1, read.1);
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([load.0]), self.cfg.predecessors(read.0).to_vec());
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                if self.lie_within(global, block, 0, usize::MAX) {
                    return true;
                }
                pending.extend(self.cfg.predecessors(block));
            }
        }
        self.lie_within(global, load.0, load.1, usize::MAX) || self.lie_within(global, read.0, 0, read.1)
    }
}
