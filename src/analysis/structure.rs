//! Counted loops whose bodies are sequences of blocks, two-way branches that rejoin, and further such loops.

use super::{Cfg, Counted, LoopId};
use crate::ir::{BlockId, Function, Inst, Layout, Opcode, Value};
use std::collections::BTreeMap;

/// Bounds the nesting of loops and branches within one structured loop. Deeper code stays a control-flow graph.
const MAX_NESTING: u32 = 24;

#[derive(Clone, Debug)]
pub enum Item {
    /// A block's instructions, without its terminator.
    Block(BlockId),
    Loop(LoopId),
    /// The branch that ends `from`. Both arms lead to the block of the next item.
    If {
        from: BlockId,
        arms: [Chain; 2],
    },
}

/// Items that run one after the other, and the edge by which they are left.
#[derive(Clone, Debug)]
pub struct Chain {
    pub items: Vec<Item>,
    pub last: BlockId,
    pub next: BlockId,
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
        let walker = Walker { function, cfg, header, exit: counted.exit, found: &found };
        if let Some(body) = walker.follow(counted.entering, header, 0).filter(|body| body.next == header) {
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
    } else if insts().any(|inst| inst.opcode == Opcode::Switch) {
        return "it holds a switch";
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
            return "it keeps its counter in a stack slot; opt -passes=mem2reg would lift that";
        }
        return "its test does not compare a counter that steps by a constant with a bound that is known on entry";
    };
    if !counted.has_trip_count(function) {
        "its counter may wrap round before it meets the bound"
    } else if counted.tests_first && !is_repeatable(function, shape.header) {
        "it loads, stores, calls or divides before it tests for its end"
    } else {
        "its branches do not nest as two-way choices that rejoin"
    }
}

struct Walker<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    header: BlockId,
    exit: BlockId,
    found: &'a BTreeMap<LoopId, Structured>,
}

impl Walker<'_> {
    /// Goes on from an edge until it comes back to the header, or to a block where other paths join.
    fn follow(&self, from: BlockId, to: BlockId, depth: u32) -> Option<Chain> {
        let mut chain = Chain { items: Vec::new(), last: from, next: to, nesting: 0 };
        let mut may_enter = depth == 0;
        while depth.max(chain.nesting) < MAX_NESTING {
            let block = chain.next;
            let inner = self.cfg.loop_of(block).filter(|&id| self.cfg[id].header == block && block != self.header);
            let entries = self.cfg.predecessors(block).len() - usize::from(inner.is_some());
            if !std::mem::take(&mut may_enter) && entries > 1 {
                return Some(chain);
            }
            if let Some(id) = inner {
                chain.items.push(Item::Loop(id));
                chain.nesting = chain.nesting.max(self.found.get(&id)?.body.nesting + 1);
                (chain.last, chain.next) = self.cfg[id].exits[0];
                continue;
            }
            chain.items.push(Item::Block(block));
            chain.last = block;
            let branch = Some(self.function.terminator(block)).filter(|branch| branch.opcode == Opcode::Br)?;
            chain.next = match branch.blocks[..] {
                [next] => next,
                [exit, next] | [next, exit] if exit == self.exit => next,
                [taken, other] => {
                    let arms = [self.follow(block, taken, depth + 1)?, self.follow(block, other, depth + 1)?];
                    let join = Some(arms[0].next).filter(|&join| join == arms[1].next && join != self.header)?;
                    may_enter = self.cfg.predecessors(join).len() == 2;
                    chain.nesting = chain.nesting.max(arms[0].nesting.max(arms[1].nesting) + 1);
                    chain.items.push(Item::If { from: block, arms });
                    may_enter.then_some(join)?
                }
                _ => return None,
            };
        }
        None
    }
}
