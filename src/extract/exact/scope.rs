//! A part of the graph to be bounded, with the classes in it that every derivation of its goal needs.

use super::Progress;
use super::graph::Graph;
use crate::extract::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most classes that are tested for being needed by way of different choices.
const MAX_CANDIDATES: usize = 1024;

pub struct Scope {
    /// Classes outside these count as free.
    pub classes: Vec<ClassId>,
    pub goal: ClassId,
    /// Some that the goal needs whatever is chosen, lowest first and the goal last.
    pub certain: Vec<ClassId>,
}

impl Scope {
    pub fn new(graph: &Graph, mut classes: Vec<ClassId>, goal: ClassId, progress: &mut Progress) -> Scope {
        classes.sort_unstable_by_key(|&class| graph.rank[class as usize]);
        let places: FxHashMap<ClassId, usize> = classes.iter().copied().zip(0..).collect();
        let mut certain = common_children(graph, &places, goal);
        let in_scope = |class: ClassId| graph.first[class as usize].filter(|_| places.contains_key(&class));
        let needed = graph.needed(in_scope, goal).into_iter().map(|id| graph.node(id).class);
        let mut candidates: Vec<_> = needed.filter(|class| !certain.contains(class)).collect();
        candidates = candidates.iter().copied().step_by(candidates.len() / MAX_CANDIDATES + 1).collect();
        progress.spend(2 * classes.len());
        if !candidates.is_empty() && places.contains_key(&goal) {
            certain.extend(landmarks(graph, &classes, &places, &candidates, goal, progress));
        }
        let mut certain: Vec<_> = certain.into_iter().collect();
        certain.sort_unstable_by_key(|&class| graph.rank[class as usize]);
        Scope { classes, goal, certain }
    }
}

/// The goal, the children that all of its choices have, and so on down.
fn common_children(graph: &Graph, places: &FxHashMap<ClassId, usize>, goal: ClassId) -> FxHashSet<ClassId> {
    let (mut certain, mut pending) = (FxHashSet::from_iter([goal]), vec![goal]);
    while let Some(class) = pending.pop() {
        let Some((&first, others)) = graph.choices[class as usize].split_first() else { continue };
        let is_common = |child| others.iter().all(|&other| graph.node(other).children.binary_search(child).is_ok());
        let common = graph.node(first).children.iter().filter(|&child| places.contains_key(child) && is_common(child));
        pending.extend(common.filter(|&&child| certain.insert(child)));
    }
    certain
}

/// The candidates that the goal needs: a class needs itself, and whatever each of its choices needs through some
/// child. The greatest solution of those equations is the right one, since a cycle derives nothing.
fn landmarks(
    graph: &Graph,
    classes: &[ClassId],
    places: &FxHashMap<ClassId, usize>,
    candidates: &[ClassId],
    goal: ClassId,
    progress: &mut Progress,
) -> Vec<ClassId> {
    let words = candidates.len().div_ceil(64);
    let bits: FxHashMap<ClassId, usize> = candidates.iter().copied().zip(0..).collect();
    let mut sets = vec![u64::MAX; words * classes.len()];
    let mut is_stale = vec![true; classes.len()];
    let (mut common, mut any) = (vec![0; words], vec![0; words]);
    while is_stale.contains(&true) {
        for (place, &class) in classes.iter().enumerate() {
            if !std::mem::take(&mut is_stale[place]) {
                continue;
            }
            common.fill(u64::MAX);
            for &id in &graph.choices[class as usize] {
                any.fill(0);
                for child in graph.node(id).children.iter().filter_map(|child| places.get(child)) {
                    any.iter_mut().zip(&sets[child * words..]).for_each(|(word, more)| *word |= more);
                }
                common.iter_mut().zip(&any).for_each(|(word, fewer)| *word &= fewer);
            }
            bits.get(&class).into_iter().for_each(|bit| common[bit / 64] |= 1 << (bit % 64));
            progress.spend(2 * graph.choices[class as usize].len());
            if sets[place * words..][..words] != common {
                sets[place * words..][..words].copy_from_slice(&common);
                let users = graph.users[class as usize].iter().filter_map(|&id| places.get(&graph.node(id).class));
                users.for_each(|&user| is_stale[user] = true);
            }
        }
        progress.spend(classes.len() / 8 + 1);
        if progress.budget == 0 {
            return Vec::new();
        }
    }
    let needs = &sets[places[&goal] * words..];
    (0..candidates.len()).filter(|bit| needs[bit / 64] >> (bit % 64) & 1 == 1).map(|bit| candidates[bit]).collect()
}
