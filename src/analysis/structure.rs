//! Counted loops whose bodies can be written as sequences of blocks, two-way choices and further such loops.
//!
//! Any acyclic body can. A branch becomes a choice whose arms run up to its immediate post-dominator, and a `switch`
//! becomes a chain of them. A block that two arms share is listed in both, as the `else` of `if (a && b)` is:
//!
//! ```text
//! if a { if b { then } else { other } } else { other }
//! ```
//!
//! Each path through the result runs the same blocks as the path through the input, in the same order.

use super::{Cfg, Counted, LoopId};
use crate::ir::{BlockId, Function, Inst, Layout, Opcode, Value};
use crate::ops::{Effects, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Bounds the nesting of loops and branches within one structured loop. Deeper code stays a control-flow graph.
const MAX_NESTING: u32 = 24;
/// Bounds the instructions of one loop that are listed a second time.
const MAX_REPEATED: usize = 256;

#[derive(Clone, Debug)]
pub enum Item {
    /// A block's instructions, without its terminator.
    Block(BlockId),
    /// Gives the phis of `to` their values.
    Edge {
        from: BlockId,
        to: BlockId,
    },
    Loop(LoopId),
    /// Both arms end with an edge to `join`. If `from` ends in a `switch`, the first arm is for the cases that lead to
    /// `target`.
    If {
        from: BlockId,
        target: BlockId,
        arms: [Chain; 2],
        join: BlockId,
    },
}

/// Items that run one after the other.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub items: Vec<Item>,
    nesting: u32,
}

#[derive(Clone, Debug)]
pub struct Structured {
    pub counted: Counted,
    /// Starts with the header.
    pub body: Chain,
}

pub fn structured_loops(function: &Function, layout: &Layout, cfg: &Cfg) -> BTreeMap<LoopId, Structured> {
    let mut found = BTreeMap::new();
    for id in cfg.loop_ids().rev() {
        let Some(counted) = Counted::find(function, layout, cfg, id).filter(|counted| counted.has_trip_count(function))
        else {
            continue;
        };
        let header = cfg[id].header;
        // A header that tests first runs once more than the body, and import evaluates it again for that.
        if counted.tests_first && !is_repeatable(function, header) {
            continue;
        }
        let body = Walker::new(function, cfg, id, &found).and_then(|mut walker| walker.body());
        if let Some(body) = body {
            found.insert(id, Structured { counted, body });
        }
    }
    found
}

fn is_repeatable(function: &Function, block: BlockId) -> bool {
    function.insts_of(block).all(|(_, inst)| match &inst.opcode {
        Opcode::Simple(keyword) => !["udiv", "sdiv", "urem", "srem"].contains(&keyword.as_str()),
        other => matches!(other, Opcode::Phi | Opcode::Gep(_) | Opcode::Debug(_) | Opcode::Br),
    })
}

/// What keeps an innermost loop out of [`structured_loops`], worded for the summary.
pub fn why_unstructured(function: &Function, layout: &Layout, cfg: &Cfg, id: LoopId) -> &'static str {
    let shape = &cfg[id];
    let insts = || shape.blocks.iter().flat_map(|&block| function.insts_of(block)).map(|(_, inst)| inst);
    if shape.exits.len() > 1 {
        return "it has more than one exit";
    } else if shape.latches.len() > 1 {
        return "more than one branch leads back to its start";
    } else if cfg.predecessors(shape.header).len() > 2 {
        return "more than one branch enters it";
    } else if shape.exits.iter().any(|&(from, _)| from != shape.header && from != shape.latches[0]) {
        return "it tests for its end in the middle of its body";
    }
    let Some(counted) = Counted::find(function, layout, cfg, id) else {
        let is_slot =
            |value: &Value| value.as_inst().is_some_and(|id| matches!(function[id].opcode, Opcode::Alloca { .. }));
        let stores_to_slot = |inst: &Inst| matches!(inst.opcode, Opcode::Store { .. }) && is_slot(&inst.operands[1]);
        let has_phis = function.insts_of(shape.header).any(|(_, inst)| inst.opcode == Opcode::Phi);
        if !has_phis && insts().any(stores_to_slot) {
            return "it keeps its counter in a stack slot";
        }
        return "its test does not compare a counter that steps by a constant with a bound that is known on entry";
    };
    if !counted.has_trip_count(function) {
        "its counter may wrap round before it meets the bound"
    } else if counted.tests_first && !is_repeatable(function, shape.header) {
        "it loads, stores, calls or divides before it tests for its end"
    } else {
        "its branches nest too deeply, or share too much code or a call"
    }
}

struct Walker<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    id: LoopId,
    found: &'a BTreeMap<LoopId, Structured>,
    /// The immediate post-dominator of each block within one trip. The header stands for the end of the trip.
    joins: FxHashMap<BlockId, BlockId>,
    listed: FxHashSet<BlockId>,
    repeated: usize,
}

impl<'a> Walker<'a> {
    /// `None` if the body has a cycle that is not a structured loop.
    fn new(function: &'a Function, cfg: &'a Cfg, id: LoopId, found: &'a BTreeMap<LoopId, Structured>) -> Option<Self> {
        let mut walker =
            Walker { function, cfg, id, found, joins: FxHashMap::default(), listed: FxHashSet::default(), repeated: 0 };
        let header = cfg[id].header;
        // By block, how far it is from the end of the trip in reverse postorder.
        let mut distances: FxHashMap<BlockId, usize> = FxHashMap::from_iter([(header, 0)]);
        for (distance, &block) in (1..).zip(cfg[id].blocks.iter().rev()) {
            if cfg.loop_of(block) != Some(id) && walker.inner_loop_at(block).is_none() {
                continue;
            }
            let successors = walker.successors(block)?;
            let mut join = *successors.first()?;
            for mut other in successors {
                while distances.get(&join)? != distances.get(&other)? {
                    let further = if distances[&join] > distances[&other] { &mut join } else { &mut other };
                    *further = walker.joins[further];
                }
            }
            walker.joins.insert(block, join);
            distances.entry(block).or_insert(distance);
        }
        Some(walker)
    }

    fn inner_loop_at(&self, block: BlockId) -> Option<LoopId> {
        let inner = self.cfg.loop_of(block)?;
        (self.cfg[inner].header == block && self.cfg[inner].parent == Some(self.id)).then_some(inner)
    }

    /// Each once, without the loop's exit, and with a `switch`'s default last. An inner loop counts as one block.
    fn successors(&self, block: BlockId) -> Option<Vec<BlockId>> {
        if let Some(inner) = self.inner_loop_at(block) {
            return Some(vec![self.found.get(&inner)?.counted.exit]);
        }
        let branch = self.function.terminator(block);
        let mut targets = match branch.opcode {
            Opcode::Br => branch.blocks.clone(),
            Opcode::Switch => {
                let (&default, cases) = branch.blocks.split_first()?;
                cases.iter().copied().filter(|&target| target != default).chain([default]).collect()
            }
            _ => return None,
        };
        let mut seen = FxHashSet::default();
        targets.retain(|&target| self.cfg.contains(self.id, target) && seen.insert(target));
        Some(targets)
    }

    fn body(&mut self) -> Option<Chain> {
        let header = self.cfg[self.id].header;
        let mut chain = Chain::default();
        let second = self.list(header, &mut chain, 0)?;
        self.follow(second, header, chain, 0)
    }

    /// Adds the blocks from `block` up to `end`, which post-dominates it.
    fn follow(&mut self, mut block: BlockId, end: BlockId, mut chain: Chain, depth: u32) -> Option<Chain> {
        while block != end {
            block = self.list(block, &mut chain, depth)?;
        }
        (depth.max(chain.nesting) < MAX_NESTING).then_some(chain)
    }

    /// Adds a block and all up to its post-dominator, and returns that.
    fn list(&mut self, block: BlockId, chain: &mut Chain, depth: u32) -> Option<BlockId> {
        let is_first_time = self.listed.insert(block);
        if let Some(inner) = self.inner_loop_at(block) {
            let (from, to) = self.cfg[inner].exits[0];
            chain.items.push(Item::Loop(inner));
            chain.items.extend(self.edge(from, to));
            chain.nesting = chain.nesting.max(self.found.get(&inner)?.body.nesting + 1);
            return is_first_time.then_some(to);
        }
        if !is_first_time {
            self.repeated += self.function[block].insts.len();
            if self.repeated > MAX_REPEATED || !self.function.insts_of(block).all(|(_, inst)| may_repeat(inst)) {
                return None;
            }
        }
        chain.items.push(Item::Block(block));
        let join = self.joins[&block];
        let choice = self.choose(block, &self.successors(block)?, join, depth)?;
        chain.nesting = chain.nesting.max(choice.nesting);
        chain.items.extend(choice.items);
        Some(join)
    }

    /// The ways from the end of a block to `join`, through one of some targets.
    fn choose(&mut self, from: BlockId, targets: &[BlockId], join: BlockId, depth: u32) -> Option<Chain> {
        let (&target, others) = targets.split_first()?;
        if depth >= MAX_NESTING {
            return None;
        }
        if others.is_empty() {
            let chain = Chain { items: self.edge(from, target).into_iter().collect(), nesting: 0 };
            return self.follow(target, join, chain, depth);
        }
        let arms = [self.choose(from, &[target], join, depth + 1)?, self.choose(from, others, join, depth + 1)?];
        let nesting = arms[0].nesting.max(arms[1].nesting) + 1;
        Some(Chain { items: vec![Item::If { from, target, arms, join }], nesting })
    }

    /// The phis of a header belong to its loop.
    fn edge(&self, from: BlockId, to: BlockId) -> Option<Item> {
        let is_header = self.cfg.loop_of(to).is_some_and(|id| self.cfg[id].header == to);
        (!is_header).then_some(Item::Edge { from, to })
    }
}

/// Whether an instruction may stand in two arms. A call may be convergent, and each `alloca` is an object of its own.
fn may_repeat(inst: &Inst) -> bool {
    match inst.opcode {
        Opcode::Call(_) => Op::of(inst).is_some_and(|op| op.effects() == Effects::Pure),
        Opcode::Alloca { .. } | Opcode::Other { .. } => false,
        _ => true,
    }
}
