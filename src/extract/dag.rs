//! The acyclic part of a problem, in which a selection is built bottom-up.

use super::order::children_first;
use super::{Choice, ClassId, MAX_RESOURCES, Problem, Selection};
use smallvec::SmallVec;
use std::rc::Rc;

/// A set of needed classes that grows past this is summed up as one member, which keeps long chains linear.
const MAX_SET: usize = 256;

/// The problem without the choices that could close a cycle.
pub(super) struct Dag<'p> {
    pub problem: &'p Problem,
    pub order: Vec<ClassId>,
    pub usable: Vec<SmallVec<[u32; 4]>>,
    /// Those of the problem that the roots can reach.
    pub rivals: Vec<ClassId>,
}

impl<'p> Dag<'p> {
    /// `None` if some root has no acyclic selection.
    pub fn new(problem: &'p Problem) -> Option<Dag<'p>> {
        let order = children_first(problem);
        let mut position = vec![u32::MAX; problem.classes.len()];
        (0..).zip(&order).for_each(|(index, &class)| position[class as usize] = index);
        let is_placed = |class: &ClassId| position[*class as usize] != u32::MAX;
        let is_usable = |class: usize, choice: &Choice| {
            choice.children.iter().all(|&child| position[child as usize] < position[class])
        };
        let usable = problem.classes.iter().enumerate().map(|(class, choices)| {
            (0..choices.len() as u32).filter(|&index| is_usable(class, &choices[index as usize])).collect()
        });
        let rivals = problem.rivals.iter().copied().filter(is_placed).collect();
        problem.roots.iter().all(is_placed).then(|| Dag { problem, order, usable: usable.collect(), rivals })
    }

    pub fn choices(&self, class: ClassId) -> impl Iterator<Item = (u32, &'p Choice)> {
        self.usable[class as usize]
            .iter()
            .map(move |&index| (index, &self.problem.classes[class as usize][index as usize]))
    }

    /// The classes that every selection needs, as far as single choices show. They cost no choice anything.
    fn forced(&self) -> Vec<bool> {
        let mut is_forced = vec![false; self.usable.len()];
        self.problem.roots.iter().for_each(|&root| is_forced[root as usize] = true);
        for &class in self.order.iter().rev() {
            if is_forced[class as usize] && self.usable[class as usize].len() == 1 {
                self.choices(class)
                    .flat_map(|(_, choice)| &choice.children)
                    .for_each(|&child| is_forced[child as usize] = true);
            }
        }
        is_forced
    }

    pub fn cheapest_sets(&self, prices: &[[f64; MAX_RESOURCES]]) -> Selection {
        let (is_forced, nothing) = (self.forced(), Rc::<[u32]>::from([]));
        let mut selection = vec![None; self.usable.len()];
        // Members are positions in the order, so a class's own comes last in its sorted set.
        let (mut sets, mut price_at) =
            (vec![nothing.clone(); self.usable.len()], Vec::<f64>::with_capacity(self.order.len()));
        let (mut members, mut best_members, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        for (position, &class) in (0..).zip(&self.order) {
            let (mut best, mut own, mut shared) = (f64::INFINITY, 0.0, None);
            for (index, choice) in self.choices(class) {
                let region = choice.region as usize;
                let slots: f64 = choice
                    .uses
                    .iter()
                    .map(|&(resource, units)| prices[region][resource as usize] * f64::from(units))
                    .sum();
                let price = slots * self.problem.weights[region] as f64 + choice.additive as f64;
                members.clear();
                choice.children.iter().for_each(|&child| merge_into(&mut members, &sets[child as usize], &mut scratch));
                let total = price + members.iter().map(|&member| price_at[member as usize]).sum::<f64>();
                if total < best {
                    (best, own, selection[class as usize]) = (total, price, Some(index));
                    shared = Some(&choice.children)
                        .filter(|children| children.len() == 1 && price <= 1.0)
                        .map(|children| children[0]);
                    std::mem::swap(&mut members, &mut best_members);
                }
            }
            let is_summed = best_members.len() >= MAX_SET;
            price_at.push(if is_summed { best } else { own });
            best_members.truncate(if is_summed { 0 } else { MAX_SET });
            best_members.extend((is_summed || own > 1.0).then_some(position));
            sets[class as usize] = match shared {
                _ if is_forced[class as usize] => nothing.clone(),
                Some(child) => sets[child as usize].clone(),
                None => best_members[..].into(),
            };
        }
        selection
    }
}

fn merge_into(members: &mut Vec<u32>, more: &[u32], scratch: &mut Vec<u32>) {
    if members.last() < more.first() || more.is_empty() {
        return members.extend_from_slice(more);
    }
    scratch.clear();
    let (mut left, mut right) = (&members[..], more);
    while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
        scratch.push(a.min(b));
        (left, right) = (&left[usize::from(a <= b)..], &right[usize::from(b <= a)..]);
    }
    scratch.extend(left.iter().chain(right));
    std::mem::swap(members, scratch);
}
