//! The order of the code: blocks joined into runs, with a preheader before each loop.

use super::code::{Code, Run, RunId};
use super::frequency::Frequencies;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function};

/// Code with every run in place and no steps, and the run of each block.
pub fn lay_out(function: &Function, cfg: &Cfg, frequencies: &Frequencies) -> (Code, Vec<RunId>) {
    let mut code = Code { extents: vec![(0, 0); cfg.loops.len()], ..Code::default() };
    let mut run_of = vec![0; function.blocks.len()];
    for block in loops_together(cfg) {
        let around = cfg.loop_of(block);
        let mut ways_in = cfg.predecessors(block).iter().filter(|&&from| !cfg.dominates(block, from));
        let only_way_in = ways_in.next().filter(|_| ways_in.next().is_none());
        // The run that must lead here, if it is the last so far.
        let before = only_way_in.filter(|&&from| function.successors(from).len() == 1).map(|from| run_of[from.index()]);
        let before = before.filter(|&run| run + 1 == code.runs.len());
        let heads = around.filter(|&id| cfg[id].header == block);
        if let Some(id) = heads {
            if before.is_none_or(|run| code.runs[run].around != cfg[id].parent) {
                let frequency = frequencies.loops[id.0 as usize].entries;
                code.runs.push(Run { around: cfg[id].parent, frequency, ..Run::default() });
            }
            code.extents[id.0 as usize].0 = code.runs.len() - 1;
        }
        if heads.is_some() || before.is_none_or(|run| code.runs[run].around != around) {
            code.runs.push(Run { around, frequency: frequencies.blocks[block.index()], ..Run::default() });
        }
        let run = code.runs.len() - 1;
        code.runs[run].blocks.push(block);
        run_of[block.index()] = run;
        for id in code.loops_around(cfg, run) {
            code.extents[id.0 as usize].1 = run;
        }
    }
    (code, run_of)
}

/// Reverse postorder, except that all of a loop's blocks follow its header.
fn loops_together(cfg: &Cfg) -> Vec<BlockId> {
    // For the function and then each loop, its own blocks and the headers of the loops just inside it.
    let mut members = vec![Vec::new(); cfg.loops.len() + 1];
    let heads = |block: BlockId| cfg.loop_of(block).filter(|&id| cfg[id].header == block);
    for &block in &cfg.order {
        let owner = heads(block).map_or(cfg.loop_of(block), |id| cfg[id].parent);
        members[owner.map_or(0, |id| id.0 as usize + 1)].push(block);
    }
    let mut order = Vec::with_capacity(cfg.order.len());
    let mut pending: Vec<_> = members[0].iter().rev().collect();
    while let Some(&block) = pending.pop() {
        order.push(block);
        pending.extend(heads(block).iter().flat_map(|id| members[id.0 as usize + 1].iter().rev()));
    }
    order
}

/// Removes the jumps that the back end's block placement would: of the runs that jump to one place, the most
/// frequent falls through, and a run that does nothing else is bypassed.
pub fn fall_through(code: &mut Code, function: &Function, run_of: &[RunId]) {
    let mut likeliest: Vec<Option<RunId>> = vec![None; code.runs.len()];
    for (index, run) in code.runs.iter_mut().enumerate() {
        let Some(&[next]) = run.blocks.last().map(|&block| function.successors(block)) else { continue };
        if run_of[next.index()] > index && run.steps.iter().all(|&id| code.steps[id].price.bytes == 0) {
            run.exit = None;
        }
    }
    for (index, run) in code.runs.iter().enumerate().filter(|(_, run)| run.exit.is_some()) {
        let Some(&[next]) = run.blocks.last().map(|&block| function.successors(block)) else { continue };
        let best = &mut likeliest[run_of[next.index()]];
        if run_of[next.index()] > index && best.is_none_or(|best| code.runs[best].frequency <= run.frequency) {
            *best = Some(index);
        }
    }
    likeliest.into_iter().flatten().for_each(|run| code.runs[run].exit = None);
}
