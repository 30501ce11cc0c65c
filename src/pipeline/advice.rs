//! What exact floating point and a lack of room cost. The module is optimized again without each, exactly as the
//! command would do it, so the figures are those that the user would get.

use super::fit::{Fitted, optimize_to_fit};
use super::routines::Routines;
use super::{Job, Options};
use crate::cost::Model;
use crate::ir::{Cfg, Function, Inst, Opcode, Type};
use crate::legalize;
use crate::ops::FpMode;
use crate::report::{LargerTables, MoreRoom, Relaxed};
use crate::rules::{RuleSet, language};
use rayon::prelude::*;

/// The instructions of the largest module that is tried in other modes, so that advice never dominates the time.
const MAX_ADVISED: usize = 2000;
/// A smaller gain is not worth different results.
const LEAST_GAIN_OF_MODE: f64 = 1.15;
/// A smaller gain is not worth a line of the summary.
const LEAST_GAIN_OF_ROOM: f64 = 1.05;

pub(super) fn is_float_arithmetic(function: &Function, inst: &Inst) -> bool {
    let has_floats = inst.ty.is_float() || inst.operands.iter().any(|operand| function.type_of(operand).is_float());
    let moves = ["bitcast", "extractelement", "insertelement", "shufflevector", "select", "freeze"];
    has_floats
        && matches!(inst.opcode, Opcode::Simple(_) | Opcode::Call(_))
        && !moves.iter().any(|name| inst.is_simple(name))
}

/// Whether it has bf16 values, and loops inside loops.
fn may_multiply_matrices(function: &Function) -> bool {
    function.placed_insts().any(|(_, inst)| inst.ty.lane_type() == Type::BF16)
        && Cfg::new(function).loops.iter().any(|each| each.parent.is_some())
}

fn optimize_otherwise(job: Job, model: &Model, fp: FpMode) -> Option<Fitted> {
    let options = Options { fp, skip_checker: true, ..job.options.clone() };
    let rules = RuleSet::new(model, fp, &legalize::native_rules(), &options.rules, &options.disabled).ok()?;
    let routines = Routines::default();
    let job = Job { model, rules: &rules, options: &options, routines: &routines, observer: None, ..job };
    optimize_to_fit(job, &|_, _| {}).ok()
}

/// The module in each looser mode, the strictest first.
pub(super) fn in_looser_modes(job: Job) -> Vec<(FpMode, Fitted)> {
    let functions = &job.module.functions;
    let has_floats = |function: &Function| function.placed_insts().any(|(_, inst)| is_float_arithmetic(function, inst));
    let size: usize = functions.iter().map(|function| function.insts.len()).sum();
    // The modes buy speed where loops are vectorized.
    if !job.model.vectorizes_loops() || size > MAX_ADVISED || !functions.iter().any(has_floats) {
        return Vec::new();
    }
    let has_blocks = language::built_in().iter().any(|rule| rule.fp == FpMode::Block && job.model.loads(&rule.targets));
    let is_wanted = |&fp: &FpMode| {
        fp > job.options.fp && (fp < FpMode::Block || (has_blocks && functions.iter().any(may_multiply_matrices)))
    };
    let looser = [FpMode::Flush, FpMode::Fast, FpMode::Block].into_par_iter().filter(is_wanted);
    looser.filter_map(|fp| Some((fp, optimize_otherwise(job, job.model, fp)?))).collect()
}

/// Notes each mode that gains enough over the stricter one before it.
pub(super) fn advise_modes(fitted: &mut Fitted, modes: Vec<(FpMode, Fitted)>) {
    for (fp, looser) in modes {
        for (index, outcome) in &mut fitted.outcomes {
            let report = &mut outcome.report;
            let cycles = looser.outcomes[index].report.after.cycles;
            let stricter = report.relaxed.last().map_or(report.after.cycles, |earlier| earlier.cycles);
            if stricter as f64 >= LEAST_GAIN_OF_MODE * cycles as f64 {
                report.relaxed.push(Relaxed { fp, cycles });
            }
        }
    }
}

/// Notes what each function would be if memory were no object.
pub(super) fn advise_room(job: Job, fitted: &mut Fitted) {
    let mut model = job.model.clone();
    model.memory.program_bytes = u64::MAX;
    model.memory.stack_bytes = u64::MAX;
    let Some(roomy) = optimize_otherwise(job, &model, job.options.fp) else { return };
    let (needs, memory) = (roomy.needs, &job.model.memory);
    let program_bytes = (needs.program_bytes > memory.program_bytes).then_some(needs.program_bytes);
    let stack_bytes = (needs.stack_bytes > memory.stack_bytes).then_some(needs.stack_bytes);
    for (index, outcome) in &mut fitted.outcomes {
        let cycles = roomy.outcomes[index].report.after.cycles;
        if outcome.report.after.cycles as f64 >= LEAST_GAIN_OF_ROOM * cycles as f64 {
            outcome.report.with_more_room = Some(MoreRoom { cycles, program_bytes, stack_bytes });
        }
    }
}

/// Notes what each function would be with the table memory that synthesis has asked for.
pub(super) fn advise_tables(job: Job, fitted: &mut Fitted) {
    let wanted = fitted.outcomes.values().filter_map(|outcome| outcome.wanted_table_bytes).max();
    let Some(table_bytes) = wanted.map(|bytes| bytes.next_multiple_of(1024)) else { return };
    let mut model = job.model.clone();
    model.memory.table_bytes = table_bytes;
    let Some(larger) = optimize_otherwise(job, &model, job.options.fp) else { return };
    for (index, outcome) in &mut fitted.outcomes {
        let cycles = larger.outcomes[index].report.after.cycles;
        if outcome.report.after.cycles as f64 >= LEAST_GAIN_OF_MODE * cycles as f64 {
            outcome.report.with_larger_tables = Some(LargerTables { cycles, table_bytes });
        }
    }
}
