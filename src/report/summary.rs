//! The few lines that standard error gets about each function.

use super::{FunctionReport, LargerTables, LoopReport, Origin, Relaxed, Report};
use crate::cost::{Flaw, MAX_CYCLES};
use crate::ops::FpMode;
use crate::rules::Stop;
use std::fmt;

/// Keeps the summary short. The JSON report has everything.
const MAX_LISTED: usize = 6;
/// The most characters of a source line that are shown.
const MAX_QUOTED: usize = 100;

/// A count of cycles, which may have reached the point where counting stops.
pub struct Cycles(pub u64);

impl fmt::Display for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < MAX_CYCLES { self.0.fmt(f) } else { write!(f, "over 10^{}", MAX_CYCLES.ilog10()) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.functions.iter().try_for_each(|function| function.fmt(f))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))
    }
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, before, after) = (self.name.replace(char::is_control, " "), self.before, self.after);
        let unit = if after.is_per_round { "round" } else { "call" };
        let (cycles_before, cycles_after) = (Cycles(before.cycles), Cycles(after.cycles));
        let change = format!("estimated {cycles_before} -> {cycles_after} cycles per {unit}");
        if self.is_changed {
            writeln!(f, "@{name}: {change}, {} -> {} bytes", before.bytes, after.bytes)?;
        } else if before.cycles != after.cycles {
            writeln!(f, "@{name}: {change}, through the functions that it calls")?;
        } else {
            writeln!(f, "@{name}: unchanged, estimated {cycles_after} cycles per {unit}")?;
        }
        self.assumed.fmt(f)?;
        self.left_alone.iter().try_for_each(|reason| writeln!(f, "  left alone, because {reason}"))?;
        for (flaw, verb) in [
            (Flaw::Illegal, "made legal"),
            (Flaw::Inexact, "made exact"),
            (Flaw::Misaligned, "made safe to misalign"),
            (Flaw::Discouraged, "replaced"),
        ] {
            let repairs = self.repaired.iter().filter(|repair| repair.flaw == flaw);
            let repairs: Vec<String> = repairs
                .map(|repair| {
                    if repair.count > 1 {
                        format!("{} x {}", repair.count, repair.operation)
                    } else {
                        repair.operation.clone()
                    }
                })
                .collect();
            if !repairs.is_empty() {
                writeln!(f, "  {verb}: {}", listed(&repairs))?;
            }
        }
        for (verb, functions) in [("inlined", &self.inlined), ("saves room by calling", &self.shared)] {
            if !functions.is_empty() {
                let names: Vec<String> = functions.iter().map(|name| format!("@{}", name.escape_debug())).collect();
                writeln!(f, "  {verb} {}", listed(&names))?;
            }
        }
        if self.table_bytes > 0 {
            writeln!(f, "  synthesized, with {} bytes of tables in data memory", self.table_bytes)?;
        }
        for alike in self.loops.chunk_by(|a, b| (&a.plan, &a.remark) == (&b.plan, &b.remark)) {
            let LoopReport { plan, remark, .. } = &alike[0];
            let remark = remark
                .as_ref()
                .map(|remark| format!("{} {remark}", if plan.is_some() { ";" } else { ":" }))
                .unwrap_or_default();
            writeln!(f, "  {}: {}{remark}", lines(alike.iter()), plan.as_deref().unwrap_or("not vectorized"))?;
            let mut origins: Vec<_> = alike.iter().filter_map(|each| each.origin.as_ref()).collect();
            origins.dedup_by_key(|origin| (&origin.file, origin.line));
            for Origin { file, line, text, .. } in origins.into_iter().take(MAX_LISTED) {
                let text: String = text.trim().replace(char::is_control, " ").chars().take(MAX_QUOTED).collect();
                writeln!(f, "    {file}:{line} | {text}")?;
            }
            let prospects = alike.iter().filter_map(|each| each.prospect);
            let (cycles, as_vectors) = prospects.fold((0_u64, 0_u64), |(cycles, as_vectors), each| {
                (cycles.saturating_add(each.cycles), as_vectors.saturating_add(each.as_vectors))
            });
            if cycles > 0 {
                writeln!(f, "    as vectors, these {} cycles might be about {as_vectors}", Cycles(cycles))?;
            }
        }
        for Relaxed { fp, cycles } in &self.relaxed {
            let slowed = self.loops.iter().filter(|each| each.has_float_arithmetic);
            let place = slowed.clone().next().map(|_| lines(slowed) + ": ").unwrap_or_default();
            let (cause, mode) = match fp {
                FpMode::Flush => ("keeping subnormals and signed zeros", "flush"),
                FpMode::Block => ("keeping every bit of the factors", "block"),
                _ => ("keeping each rounding, in order", "fast"),
            };
            let gain = after.cycles as f64 / (*cycles).max(1) as f64;
            writeln!(f, "  {place}slowed by {cause}; --fp {mode} gives {cycles} cycles, {gain:.1} times as fast")?;
        }
        if let Some(roomy) = self.with_more_room {
            let memories = [(roomy.program_bytes, "program memory"), (roomy.stack_bytes, "stack")];
            let needs: Vec<String> =
                memories.iter().filter_map(|&(bytes, memory)| Some(format!("{} bytes of {memory}", bytes?))).collect();
            let room = if needs.is_empty() {
                "a larger core".to_owned()
            } else {
                format!("a core with {}", needs.join(" and "))
            };
            let gain = after.cycles as f64 / roomy.cycles.max(1) as f64;
            writeln!(
                f,
                "  slowed by a lack of room; {room} would give {} cycles, {gain:.1} times as fast",
                roomy.cycles
            )?;
        }
        if let Some(LargerTables { cycles, table_bytes }) = self.with_larger_tables {
            let gain = after.cycles as f64 / cycles.max(1) as f64;
            let setting = format!("--set memory.table_bytes={table_bytes}");
            writeln!(
                f,
                "  slowed by a lack of table memory; {setting} gives {cycles} cycles, {gain:.1} times as fast"
            )?;
        }
        match self.saturation {
            Stop::Saturated => Ok(()),
            Stop::NodeBudget => writeln!(f, "  the node budget ended the search early; --node-budget raises it"),
            Stop::RoundBudget => writeln!(f, "  some rule was still firing when the round budget ended the search"),
        }
    }
}

fn lines<'r>(loops: impl Iterator<Item = &'r LoopReport>) -> String {
    let mut lines: Vec<String> = loops.map(|each| each.line.to_string()).collect();
    lines.dedup();
    format!("line{} {}", if lines.len() > 1 { "s" } else { "" }, listed(&lines))
}

pub(super) fn listed(items: &[String]) -> String {
    match items.split_at_checked(MAX_LISTED) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
