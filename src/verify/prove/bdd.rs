//! Reduced ordered binary decision diagrams, with complemented edges.
//!
//! A function has exactly one diagram, so it is never true just if its edge is [`FALSE`]. A node's high edge is never
//! complemented, and children are older than their parents.

use rustc_hash::FxHashMap;

/// A node's number, times two, plus one if the function is negated.
pub type Edge = u32;

pub const TRUE: Edge = 0;
pub const FALSE: Edge = 1;

/// The most nodes that may exist at once. With the tables that is about 200 MB.
const MAX_NODES: usize = 1 << 23;
const MAX_CACHE: usize = 1 << 20;
/// Garbage is first collected at this many nodes.
const FIRST_COLLECTION: usize = 1 << 18;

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
    /// With more nodes than this, garbage is worth collecting.
    threshold: usize,
}

#[inline]
fn hash(a: u32, b: u32, c: u32) -> usize {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(c) << 8;
    (mixed.wrapping_mul(0xff51_afd7_ed55_8ccd) >> 36) as usize
}

impl Diagrams {
    pub fn new(fuel: u64) -> Diagrams {
        let leaf = Node { level: u32::MAX, high: TRUE, low: TRUE };
        let mut diagrams =
            Diagrams { nodes: vec![leaf], unique: Vec::new(), cache: Vec::new(), fuel, threshold: FIRST_COLLECTION };
        diagrams.rehash(1 << 10);
        diagrams
    }

    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    pub fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    pub fn is_crowded(&self) -> bool {
        self.nodes.len() > self.threshold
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

    /// Frees every node that `roots` do not reach, and renumbers the roots. They keep their order.
    pub fn collect<'e>(&mut self, roots: impl IntoIterator<Item = &'e mut Edge>) {
        let roots: Vec<&mut Edge> = roots.into_iter().collect();
        let mut numbers = vec![0; self.nodes.len()];
        roots.iter().for_each(|root| numbers[**root as usize >> 1] = 1);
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
        roots.into_iter().for_each(|root| *root = renumbered(*root, &numbers));
        self.rehash(self.unique.len());
        self.threshold = self.threshold.max(kept * 3).min(kept + (1 << 21));
    }

    /// The function that is true wherever some values of the levels that are `is_free` make `edge` true.
    pub fn exists(&mut self, edge: Edge, is_free: &dyn Fn(u32) -> bool) -> Edge {
        self.exists_memoized(edge, is_free, &mut FxHashMap::default())
    }

    fn exists_memoized(
        &mut self,
        edge: Edge,
        is_free: &dyn Fn(u32) -> bool,
        known: &mut FxHashMap<Edge, Edge>,
    ) -> Edge {
        if edge <= FALSE || self.is_spent() {
            return edge;
        }
        if let Some(&result) = known.get(&edge) {
            return result;
        }
        let node = self.nodes[edge as usize >> 1];
        let (high, low) = node.branches(edge, node.level);
        let [high, low] = [high, low].map(|branch| self.exists_memoized(branch, is_free, known));
        let result = if is_free(node.level) { self.or(high, low) } else { self.node(node.level, high, low) };
        known.insert(edge, result);
        result
    }

    /// Coudert and Madre's generalized cofactor. Each function keeps its value where `care` holds. Anywhere else, all
    /// take their values from one and the same point where it does. `care` must not be [`FALSE`].
    pub fn constrain<'e>(&mut self, edges: impl IntoIterator<Item = &'e mut Edge>, care: Edge) {
        let mut known = FxHashMap::default();
        for edge in edges {
            *edge = self.constrained(*edge, care, &mut known);
        }
    }

    fn constrained(&mut self, edge: Edge, care: Edge, known: &mut FxHashMap<(Edge, Edge), Edge>) -> Edge {
        if care == TRUE || edge <= FALSE || self.is_spent() {
            return edge;
        }
        if let Some(&result) = known.get(&(edge, care)) {
            return result;
        }
        self.fuel -= 1;
        let (x, y) = (self.nodes[edge as usize >> 1], self.nodes[care as usize >> 1]);
        let level = x.level.min(y.level);
        let ((high, low), (high_care, low_care)) = (x.branches(edge, level), y.branches(care, level));
        let result = if high_care == FALSE {
            self.constrained(low, low_care, known)
        } else if low_care == FALSE {
            self.constrained(high, high_care, known)
        } else {
            let (high, low) = (self.constrained(high, high_care, known), self.constrained(low, low_care, known));
            self.node(level, high, low)
        };
        known.insert((edge, care), result);
        result
    }

    /// The function's value where just the levels in `set` are set.
    pub fn holds(&self, mut edge: Edge, set: &[u32]) -> bool {
        while edge > FALSE {
            let node = self.nodes[edge as usize >> 1];
            let (high, low) = node.branches(edge, node.level);
            edge = if set.contains(&node.level) { high } else { low };
        }
        edge == TRUE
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

#[cfg(test)]
mod tests {
    use super::*;

    const LEVELS: u32 = 3;

    /// Bit `n` of `table` is the value where the levels that are set spell `n`.
    fn from_table(diagrams: &mut Diagrams, table: u8) -> Edge {
        let mut functions: Vec<Edge> = (0..8).map(|point| if table >> point & 1 == 1 { TRUE } else { FALSE }).collect();
        for level in 0..LEVELS {
            let variable = diagrams.variable(level);
            functions = functions.chunks(2).map(|pair| diagrams.select(variable, pair[1], pair[0])).collect();
        }
        functions[0]
    }

    #[test]
    fn constrained_variables_range_over_just_the_care_set() {
        for table in 1..=u8::MAX {
            let mut diagrams = Diagrams::new(u64::MAX);
            let care = from_table(&mut diagrams, table);
            let mut bits: Vec<Edge> = (0..LEVELS).map(|level| diagrams.variable(level)).collect();
            diagrams.constrain(&mut bits, care);
            let image = |point: u32| {
                let set: Vec<u32> = (0..LEVELS).filter(|level| point >> level & 1 == 1).collect();
                bits.iter().rev().fold(0, |high, &bit| high << 1 | u8::from(diagrams.holds(bit, &set)))
            };
            assert_eq!((0..8).fold(0, |reached, point| reached | 1 << image(point)), table);
        }
    }

    #[test]
    fn a_free_level_takes_both_values() {
        for table in 0..=u8::MAX {
            let mut diagrams = Diagrams::new(u64::MAX);
            let function = from_table(&mut diagrams, table);
            let either = from_table(&mut diagrams, table | (table & 0x33) << 2 | (table & 0xcc) >> 2);
            assert_eq!(diagrams.exists(function, &|level| level == 1), either);
        }
    }
}
