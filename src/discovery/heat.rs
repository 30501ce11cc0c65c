//! How much of a function's cost lies in each region, and in which slots.

use super::instructions::Loads;
use crate::graph::RegionId;
use crate::ir::Type;
use crate::ops::Modes;
use crate::pipeline::{Candidate, Search};

pub struct Heat {
    pub region: RegionId,
    /// Of extraction's objective.
    pub share: u64,
    pub loads: Loads,
    /// What its operations need of the control registers.
    pub modes: Vec<Modes>,
}

/// With no legal program, every region counts as hot and every slot as busy.
pub fn of_regions(search: &Search, chosen: Option<&Candidate>) -> Vec<Heat> {
    let (graph, problem) = (&search.graph, &search.encoding.problem);
    let share = u64::from(chosen.is_none());
    let cold = |region| Heat { region: RegionId(region), share, loads: Loads::default(), modes: Vec::new() };
    let mut heats: Vec<Heat> = (0..graph.regions().len() as u32).map(cold).collect();
    let Some(candidate) = chosen else { return heats };

    let selection = &candidate.solution.selection;
    for class in problem.needed(selection).into_iter().flatten() {
        let Some(choice) = problem.chosen(selection, class) else { continue };
        let heat = &mut heats[choice.region as usize];
        // Scalars pay for their library calls this way. Statements and vectors may carry penalties.
        let ty = search.encoding.classes.get(class as usize).map(|&class| graph.ty(class));
        if ty.is_some_and(|ty| ty != Type::VOID && !ty.is_vector()) {
            heat.share = heat.share.saturating_add(choice.additive);
        }
        for &(resource, units) in &choice.uses {
            heat.loads.get_mut(usize::from(resource)).into_iter().for_each(|load| *load += units);
        }
    }
    for (heat, &weight) in heats.iter_mut().zip(&problem.weights) {
        let busiest = u64::from(heat.loads.iter().copied().max().unwrap_or(0));
        heat.share = heat.share.saturating_add(busiest.saturating_mul(weight));
    }
    for &node in candidate.picks.nodes.values() {
        let needed = graph.node(node).operation().map(|operation| operation.modes);
        heats[graph.region_of_node(node).0 as usize].modes.extend(needed);
    }
    heats
}
