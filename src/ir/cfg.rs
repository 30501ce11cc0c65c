//! Predecessors, dominators and natural loops.

use super::{BlockId, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub u32);

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub latches: Vec<BlockId>,
    /// In reverse postorder, those of inner loops included.
    pub blocks: Vec<BlockId>,
    /// The edges that leave the loop.
    pub exits: Vec<(BlockId, BlockId)>,
    pub parent: Option<LoopId>,
    pub is_innermost: bool,
    /// 1 for an outermost loop.
    pub depth: u32,
}

/// The shape of a control-flow graph. Blocks that the entry does not reach take no part.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<BlockId>,
    /// Each after the loops around it.
    pub loops: Vec<Loop>,
    predecessors: Vec<Vec<BlockId>>,
    rank: Vec<u32>,
    parent: Vec<BlockId>,
    /// Each block's subtree of the dominator tree, as a range of preorder numbers.
    subtree: Vec<(u32, u32)>,
    innermost: Vec<Option<LoopId>>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        Cfg::from_successors(&function.block_ids().map(|block| function.successors(block)).collect::<Vec<_>>())
    }

    pub fn from_successors(successors: &[&[BlockId]]) -> Cfg {
        Cfg::build(successors, u32::MAX).expect("there are fewer loops than blocks")
    }

    /// Gives up at the header of the first loop that lies deeper than `max_depth`.
    pub(super) fn with_depth_limit(function: &Function, max_depth: u32) -> Result<Cfg, BlockId> {
        Cfg::build(&function.block_ids().map(|block| function.successors(block)).collect::<Vec<_>>(), max_depth)
    }

    fn build(successors: &[&[BlockId]], max_depth: u32) -> Result<Cfg, BlockId> {
        let count = successors.len();
        let mut cfg = Cfg {
            order: reverse_postorder(successors),
            loops: Vec::new(),
            predecessors: vec![Vec::new(); count],
            rank: vec![UNREACHED; count],
            parent: Vec::new(),
            subtree: vec![(0, 0); count],
            innermost: vec![None; count],
        };
        for (rank, &block) in cfg.order.iter().enumerate() {
            cfg.rank[block.index()] = rank as u32;
            for next in successors[block.index()] {
                cfg.predecessors[next.index()].push(block);
            }
        }
        cfg.find_dominators(successors);
        cfg.find_loops(successors, max_depth)?;
        Ok(cfg)
    }

    /// One entry per edge, in reverse postorder.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block.index()] != UNREACHED
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        (block != BlockId::ENTRY).then(|| self.parent[block.index()])
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, end) = self.subtree[above.index()];
        (start..end).contains(&self.subtree[below.index()].0)
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while !self.dominates(a, b) && !self.dominates(b, a) {
            (a, b) = (self.parent[a.index()], self.parent[b.index()]);
        }
        if self.dominates(a, b) { a } else { b }
    }

    /// Whether every cycle is a natural loop.
    pub fn is_reducible(&self) -> bool {
        let is_natural =
            |from: BlockId, to: BlockId| self.rank[from.index()] < self.rank[to.index()] || self.dominates(to, from);
        self.order.iter().all(|&to| self.predecessors(to).iter().all(|&from| is_natural(from, to)))
    }

    /// The innermost loop around a block.
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.loop_of(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        std::iter::successors(self.loop_of(block), |&inner| self[inner].parent).any(|around| around == id)
    }

    pub fn loop_ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    fn find_dominators(&mut self, successors: &[&[BlockId]]) {
        self.parent = super::dominators::immediate_dominators(successors, &self.predecessors);
        let mut size = vec![1; self.rank.len()];
        for block in self.order.iter().skip(1).rev() {
            size[self.parent[block.index()].index()] += size[block.index()];
        }
        let mut next_free = vec![0; self.rank.len()];
        for block in &self.order {
            let siblings = &mut next_free[self.parent[block.index()].index()];
            let start = std::mem::replace(siblings, *siblings + size[block.index()]);
            self.subtree[block.index()] = (start, start + size[block.index()]);
            next_free[block.index()] = start + 1;
        }
    }

    fn find_loops(&mut self, successors: &[&[BlockId]], max_depth: u32) -> Result<(), BlockId> {
        for header in self.order.clone() {
            let mut latches = self.predecessors(header).to_vec();
            latches.retain(|&from| self.dominates(header, from));
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            let id = Some(LoopId(self.loops.len() as u32));
            let parent = std::mem::replace(&mut self.innermost[header.index()], id);
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut self.innermost[block.index()], id) != id {
                    blocks.push(block);
                    pending.extend(self.predecessors(block));
                }
            }
            blocks.sort_by_key(|block| self.rank[block.index()]);
            let edges = blocks.iter().flat_map(|&from| successors[from.index()].iter().map(move |&to| (from, to)));
            let exits = edges.filter(|(_, to)| self.innermost[to.index()] != id).collect();
            let depth = parent.map_or(0, |parent| self[parent].depth) + 1;
            if depth > max_depth {
                return Err(header);
            }
            if let Some(parent) = parent {
                self.loops[parent.0 as usize].is_innermost = false;
            }
            self.loops.push(Loop { header, latches, blocks, exits, parent, is_innermost: true, depth });
        }
        Ok(())
    }
}

impl std::ops::Index<LoopId> for Cfg {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0 as usize]
    }
}

fn reverse_postorder(successors: &[&[BlockId]]) -> Vec<BlockId> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    let mut path: Vec<_> = successors.first().map(|next| (BlockId::ENTRY, next.iter())).into_iter().collect();
    while let Some((block, rest)) = path.last_mut() {
        seen[block.index()] = true;
        // Going through successors backwards puts a taken branch first in the final order.
        match rest.rfind(|next| !seen[next.index()]) {
            Some(&next) => path.push((next, successors[next.index()].iter())),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}
