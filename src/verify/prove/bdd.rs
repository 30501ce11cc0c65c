//! Reduced ordered binary decision diagrams, with complemented edges.
//!
//! A function has exactly one diagram, so it is never true just if its edge is [`FALSE`]. A node's high edge is never
//! complemented, and children are older than their parents.

/// A node's number, times two, plus one if the function is negated.
pub type Edge = u32;

pub const TRUE: Edge = 0;
pub const FALSE: Edge = 1;

/// The most nodes that may exist at once. With the tables that is about 200 MB.
const MAX_NODES: usize = 1 << 23;
const MAX_CACHE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
struct Node {
    level: u32,
    high: Edge,
    low: Edge,
}

pub struct Diagrams {
    nodes: Vec<Node>,
    /// Open addressing over node numbers, with 0 for an empty place.
    unique: Vec<u32>,
    /// Three operands and their result.
    cache: Vec<[Edge; 4]>,
    /// How many more steps may be taken. Once it is zero, results mean nothing.
    fuel: u64,
}

#[inline]
fn hash(a: u32, b: u32, c: u32) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(c) << 8;
    (mixed.wrapping_mul(0xff51_afd7_ed55_8ccd) >> 36) as usize
}

impl Diagrams {
    pub fn new(fuel: u64) -> Diagrams {
        let leaf = Node { level: u32::MAX, high: TRUE, low: TRUE };
        let mut diagrams = Diagrams { nodes: vec![leaf], unique: Vec::new(), cache: Vec::new(), fuel };
        diagrams.rehash(1 << 10);
        diagrams
    }

    pub fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Level 0 is tested first.
    pub fn variable(&mut self, level: u32) -> Edge {
        self.node(level, TRUE, FALSE)
    }

    pub fn and(&mut self, a: Edge, b: Edge) -> Edge {
        self.select(a.min(b), a.max(b), FALSE)
    }

    pub fn or(&mut self, a: Edge, b: Edge) -> Edge {
        self.and(a ^ 1, b ^ 1) ^ 1
    }

    pub fn xor(&mut self, a: Edge, b: Edge) -> Edge {
        self.select(a.min(b), a.max(b) ^ 1, a.max(b))
    }

    pub fn select(&mut self, condition: Edge, then: Edge, otherwise: Edge) -> Edge {
        let (f, g, h) =
            if condition & 1 == 0 { (condition, then, otherwise) } else { (condition ^ 1, otherwise, then) };
        let g = if g >> 1 == f >> 1 { g & 1 } else { g };
        let h = if h >> 1 == f >> 1 { !h & 1 } else { h };
        if f == TRUE || g == h || self.fuel == 0 {
            return g;
        }
        let negates = g & 1;
        let (g, h) = (g ^ negates, h ^ negates);
        if (g, h) == (TRUE, FALSE) {
            return f ^ negates;
        }
        let place = hash(f, g, h);
        let [a, b, c, known] = self.cache[place & (self.cache.len() - 1)];
        if (a, b, c) == (f, g, h) {
            return known ^ negates;
        }
        self.fuel -= 1;
        let (x, y, z) = (self.nodes[f as usize >> 1], self.nodes[g as usize >> 1], self.nodes[h as usize >> 1]);
        let level = x.level.min(y.level).min(z.level);
        let (x, y, z) = (x.branches(f, level), y.branches(g, level), z.branches(h, level));
        let (high, low) = (self.select(x.0, y.0, z.0), self.select(x.1, y.1, z.1));
        let result = self.node(level, high, low);
        let place = place & (self.cache.len() - 1);
        self.cache[place] = [f, g, h, result];
        result ^ negates
    }

    #[inline]
    fn node(&mut self, level: u32, high: Edge, low: Edge) -> Edge {
        if high == low {
            return high;
        }
        let negates = high & 1;
        let node = Node { level, high: high ^ negates, low: low ^ negates };
        let place = self.place_of(node);
        if self.unique[place] != 0 {
            return self.unique[place] << 1 | negates;
        }
        self.unique[place] = self.nodes.len() as u32;
        self.nodes.push(node);
        if self.nodes.len() + 1024 > MAX_NODES {
            self.fuel = 0;
        } else if self.nodes.len() * 2 > self.unique.len() {
            self.rehash(self.unique.len() * 2);
        }
        (self.nodes.len() as u32 - 1) << 1 | negates
    }

    #[inline]
    fn place_of(&self, node: Node) -> usize {
        let mask = self.unique.len() - 1;
        let mut place = hash(node.high, node.low, node.level) & mask;
        while self.unique[place] != 0 && self.nodes[self.unique[place] as usize] != node {
            place = (place + 1) & mask;
        }
        place
    }

    fn rehash(&mut self, places: usize) {
        self.unique = vec![0; places];
        self.cache = vec![[TRUE; 4]; (places / 2).min(MAX_CACHE)];
        for number in 1..self.nodes.len() {
            let place = self.place_of(self.nodes[number]);
            self.unique[place] = number as u32;
        }
    }

    /// Frees every node that `roots` do not reach, and renumbers the roots.
    pub fn collect(&mut self, roots: &mut [Vec<Edge>]) {
        let mut numbers = vec![0; self.nodes.len()];
        roots.iter().flatten().for_each(|&root| numbers[root as usize >> 1] = 1);
        for (number, node) in self.nodes.iter().enumerate().rev() {
            if numbers[number] != 0 {
                (numbers[node.high as usize >> 1], numbers[node.low as usize >> 1]) = (1, 1);
            }
        }
        let renumbered = |edge: Edge, numbers: &[u32]| numbers[edge as usize >> 1] << 1 | edge & 1;
        let mut kept = 1;
        numbers[0] = 0;
        for number in 1..self.nodes.len() {
            if numbers[number] != 0 {
                let Node { level, high, low } = self.nodes[number];
                self.nodes[kept] = Node { level, high: renumbered(high, &numbers), low: renumbered(low, &numbers) };
                numbers[number] = kept as u32;
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        roots.iter_mut().flatten().for_each(|root| *root = renumbered(*root, &numbers));
        self.rehash(self.unique.len());
    }

    /// The levels that are set in one assignment that makes a function other than [`FALSE`] true.
    pub fn witness(&self, mut edge: Edge) -> Vec<u32> {
        let mut set = Vec::new();
        while edge > FALSE {
            let node = self.nodes[edge as usize >> 1];
            let (high, low) = node.branches(edge, node.level);
            set.extend((low == FALSE).then_some(node.level));
            edge = if low == FALSE { high } else { low };
        }
        set
    }
}

impl Node {
    /// The function at `edge`, which points to this node, with the variable at `level` set and clear.
    #[inline]
    fn branches(self, edge: Edge, level: u32) -> (Edge, Edge) {
        if self.level == level { (self.high ^ edge & 1, self.low ^ edge & 1) } else { (edge, edge) }
    }
}
