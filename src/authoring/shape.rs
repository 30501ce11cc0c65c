//! Finds the like of an expression among others, where nothing records which was made from which.
//!
//! A shape is a hash of an expression at each of a few depths. The deepest level at which two shapes agree says how
//! alike they are, so a look-up takes constant time however many expressions there are.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

/// Level 0 is an operation alone, and each further level takes in one more layer of operands.
const LEVELS: usize = 5;

pub(super) type Shape = [u64; LEVELS];

/// One expression of a list, with the positions of its operands in that list.
#[derive(Clone, Default)]
pub(super) struct Outline {
    own: u64,
    pub operands: SmallVec<[usize; 4]>,
    pub is_commutative: bool,
}

impl Outline {
    pub fn leaf(identity: impl Hash) -> Outline {
        Outline { own: FxBuildHasher.hash_one(identity), ..Outline::default() }
    }

    pub fn with_operands(self, operands: impl IntoIterator<Item = usize>) -> Outline {
        Outline { operands: operands.into_iter().collect(), ..self }
    }
}

pub(super) fn shapes(outlines: &[Outline]) -> Vec<Shape> {
    let mut shapes: Vec<Shape> = outlines.iter().map(|outline| [outline.own; LEVELS]).collect();
    for level in 1..LEVELS {
        for (index, outline) in outlines.iter().enumerate().filter(|(_, outline)| !outline.operands.is_empty()) {
            let mut operands: SmallVec<[u64; 4]> = outline.operands.iter().map(|&at| shapes[at][level - 1]).collect();
            if let Some(pair) = operands.get_mut(..2).filter(|_| outline.is_commutative) {
                pair.sort_unstable();
            }
            let mut hasher = DefaultHasher::new();
            (outline.own, operands).hash(&mut hasher);
            shapes[index][level] = hasher.finish();
        }
    }
    shapes
}

/// Values by shape. Only expressions of the same scope are compared.
pub(super) struct ShapeIndex<Scope, T> {
    /// The first value, and whether all the others are the same.
    entries: FxHashMap<(Scope, usize, u64), (T, bool)>,
}

impl<Scope: Copy + Eq + Hash, T: Copy + Eq> ShapeIndex<Scope, T> {
    pub fn new() -> Self {
        ShapeIndex { entries: FxHashMap::default() }
    }

    pub fn insert(&mut self, scope: Scope, shape: &Shape, value: T) {
        for (level, &hash) in shape.iter().enumerate() {
            let (first, is_unanimous) = self.entries.entry((scope, level, hash)).or_insert((value, true));
            *is_unanimous &= *first == value;
        }
    }

    /// The value of the most similar expression. `None` if it agrees to less than `least_level`, or if several that
    /// differ further down come equally near.
    pub fn find(&self, scope: Scope, shape: &Shape, least_level: usize) -> Option<T> {
        let entry = |level: usize| Some((level, *self.entries.get(&(scope, level, shape[level]))?));
        let (level, (first, is_unanimous)) = (least_level..LEVELS).rev().find_map(entry)?;
        (is_unanimous || level == LEVELS - 1).then_some(first)
    }
}
