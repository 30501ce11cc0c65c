//! The extraction problem, free of everything about IR.
//!
//! Costs do not add up on a VLIW machine. Each chosen alternative loads the resources of one region, a loop body
//! or the code around it, and a region takes as long as its busiest resource. The objective is
//!
//! ```text
//! sum over regions of weight x busiest resource  +  sum over chosen alternatives of `additive`
//! ```
//!
//! An alternative is paid for once, however many others use its class.

use smallvec::SmallVec;

pub type ClassId = u32;

/// The most resources that a region can have.
pub const MAX_RESOURCES: usize = 16;

/// The units that each resource of a region has to do.
pub type Loads = [u64; MAX_RESOURCES];

#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// Each class's alternatives. All of them are legal, but they may form cycles, and a class may have none.
    pub classes: Vec<Vec<Choice>>,
    pub roots: Vec<ClassId>,
    /// Classes that head regions of their own, such as the loops of rival plans. An extractor that improves a
    /// selection step by step should tune each of them before it compares them.
    pub rivals: Vec<ClassId>,
    /// For each region, what one unit of its busiest resource costs.
    pub weights: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub children: SmallVec<[ClassId; 4]>,
    pub region: u32,
    /// Pairs of a resource and the units of it that this alternative takes.
    pub uses: SmallVec<[(u8, u32); 2]>,
    /// What adds up regardless of slots: library calls, loop overhead and code size, already weighted.
    pub additive: u64,
}

/// For each class, the index of its alternative. Classes that the roots do not need may have anything.
pub type Selection = Vec<Option<u32>>;

#[derive(Clone, Debug)]
pub struct Solution {
    pub selection: Selection,
    pub cost: u64,
    /// No selection costs less. The solution is optimal when this equals `cost`.
    pub lower_bound: u64,
}

pub trait Extractor {
    /// `None` if some root has no acyclic selection.
    fn extract(&self, problem: &Problem) -> Option<Solution>;
}

impl Problem {
    /// The classes that the roots need, children first, or `None` if the selection has a gap or a cycle.
    pub fn needed(&self, selection: &Selection) -> Option<Vec<ClassId>> {
        let (mut is_open, mut is_done) = (vec![false; self.classes.len()], vec![false; self.classes.len()]);
        let mut order = Vec::new();
        let mut pending: Vec<(ClassId, bool)> = self.roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((class, is_leaving)) = pending.pop() {
            if is_leaving {
                is_done[class as usize] = true;
                order.push(class);
            } else if !is_done[class as usize] {
                if std::mem::replace(&mut is_open[class as usize], true) {
                    return None;
                }
                pending.push((class, true));
                pending.extend(self.chosen(selection, class)?.children.iter().rev().map(|&child| (child, false)));
            }
        }
        Some(order)
    }

    pub fn chosen(&self, selection: &Selection, class: ClassId) -> Option<&Choice> {
        Some(&self.classes[class as usize][selection[class as usize]? as usize])
    }

    /// The objective, or `None` if the selection has a gap or a cycle.
    pub fn cost(&self, selection: &Selection) -> Option<u64> {
        let mut loads = vec![[0_u64; MAX_RESOURCES]; self.weights.len()];
        let mut total = 0_u64;
        for class in self.needed(selection)? {
            let choice = self.chosen(selection, class)?;
            total = total.saturating_add(choice.additive);
            for &(resource, units) in &choice.uses {
                loads[choice.region as usize][resource as usize] += u64::from(units);
            }
        }
        let busiest = loads.iter().map(|load| load.iter().copied().max().unwrap_or(0));
        Some(
            busiest
                .zip(&self.weights)
                .fold(total, |sum, (units, &weight)| sum.saturating_add(units.saturating_mul(weight))),
        )
    }
}
