//! What exact floating point costs: the same functions, optimized again in each looser mode.

use super::function::optimize_function;
use super::{ExtractorKind, Job, Options, fit};
use crate::cost::Callees;
use crate::ir::{Function, Inst, Opcode};
use crate::ops::FpMode;
use crate::report::{FunctionReport, Relaxed};
use crate::rules::RuleSet;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Bounds the instructions that are optimized again, so that advice never dominates the time of a large module.
const MAX_ADVISED: usize = 2000;
/// A smaller gain is not worth different results.
const LEAST_GAIN: f64 = 1.15;

pub(super) fn is_float_arithmetic(function: &Function, inst: &Inst) -> bool {
    let has_floats = inst.ty.is_float() || inst.operands.iter().any(|operand| function.type_of(operand).is_float());
    let moves = ["bitcast", "extractelement", "insertelement", "shufflevector", "select", "freeze"];
    has_floats
        && matches!(inst.opcode, Opcode::Simple(_) | Opcode::Call(_))
        && !moves.iter().any(|name| inst.is_simple(name))
}

/// By the function's position in the module, its estimate in each looser mode.
pub(super) fn relaxed_estimates(job: Job) -> BTreeMap<usize, Vec<Relaxed>> {
    let has_floats = |function: &Function| function.placed_insts().any(|(_, inst)| is_float_arithmetic(function, inst));
    // The modes buy speed where loops are vectorized.
    let mut room = if job.model.vectorizes_loops() { MAX_ADVISED } else { 0 };
    let functions = job.module.functions.iter().enumerate().filter(|(_, function)| has_floats(function));
    let functions: Vec<(usize, &Function)> = functions
        .filter(|(_, function)| room.checked_sub(function.insts.len()).map(|left| room = left).is_some())
        .collect();
    let mut estimates: BTreeMap<usize, Vec<Relaxed>> = BTreeMap::new();
    for fp in [FpMode::Flush, FpMode::Fast].into_iter().filter(|&fp| fp > job.options.fp && !functions.is_empty()) {
        let options = Options { fp, extractor: ExtractorKind::Greedy, ..job.options.clone() };
        let Ok(rules) = RuleSet::new(job.model, fp, &options.rules, &options.disabled) else { continue };
        let job = Job { rules: &rules, options: &options, observer: None, ..job };
        let estimate = |&(index, function): &(usize, &Function)| {
            let outcome = optimize_function(job, function, &Callees::default(), fit::COSTS_PER_BYTE[0]).ok()?;
            Some((index, Relaxed { fp, cycles: outcome.report.after.cycles }))
        };
        for (index, relaxed) in functions.par_iter().filter_map(estimate).collect::<Vec<_>>() {
            estimates.entry(index).or_default().push(relaxed);
        }
    }
    estimates
}

/// Keeps each mode that gains enough over the stricter one before it.
pub(super) fn advise(report: &mut FunctionReport, estimates: Vec<Relaxed>) {
    for relaxed in estimates {
        let stricter = report.relaxed.last().map_or(report.after.cycles, |earlier| earlier.cycles);
        report.relaxed.extend((stricter as f64 >= LEAST_GAIN * relaxed.cycles as f64).then_some(relaxed));
    }
}
