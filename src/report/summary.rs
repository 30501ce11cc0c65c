//! The few lines about each function. The terminal, the JSON report, the workbench and the HTML report all show these.

use super::{FunctionReport, LargerTables, LoopCost, LoopReport, Origin, Relaxed, Report};
use crate::cost::{Flaw, MAX_CYCLES};
use crate::ops::FpMode;
use crate::rules::Stop;
use serde::Serialize;
use std::cmp::Reverse;
use std::fmt;

/// Keeps the summary short. The JSON report has everything.
const MAX_LISTED: usize = 6;
/// The most characters of a source line that are shown.
const MAX_QUOTED: usize = 100;

/// Its `Display` form is the heading, with the remarks indented below it and their details below them.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub heading: String,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Remark {
    pub text: String,
    pub details: Vec<String>,
    /// The lines of the loops that it is about, the dearest first.
    pub lines: Vec<usize>,
    /// The part of the function's cycles that those take, if the remark says what became of them.
    pub share: Option<f64>,
}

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
        self.summary().fmt(f)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        for remark in &self.remarks {
            writeln!(f, "  {}", remark.text)?;
            remark.details.iter().try_for_each(|detail| writeln!(f, "    {detail}"))?;
        }
        Ok(())
    }
}

impl From<String> for Remark {
    fn from(text: String) -> Remark {
        Remark { text, ..Remark::default() }
    }
}

impl FunctionReport {
    pub fn summary(&self) -> Summary {
        let mut remarks: Vec<Remark> = Vec::new();
        remarks.extend(self.assumed.sentence().map(Remark::from));
        remarks.extend(self.changes().into_iter().map(Remark::from));
        remarks.extend(self.ranked_loops());
        remarks.extend(self.relaxed.iter().map(|&relaxed| self.looser_mode(relaxed)));
        remarks.extend(self.shortages().into_iter().map(Remark::from));
        Summary { heading: self.heading(), remarks }
    }

    fn heading(&self) -> String {
        let (name, before, after) = (self.name.replace(char::is_control, " "), self.before, self.after);
        let unit = if after.is_per_round { "round" } else { "call" };
        let (cycles_before, cycles_after) = (Cycles(before.cycles), Cycles(after.cycles));
        let change = format!("estimated {cycles_before} -> {cycles_after} cycles per {unit}");
        if self.is_changed {
            format!("@{name}: {change}, {} -> {} bytes", before.bytes, after.bytes)
        } else if before.cycles != after.cycles {
            format!("@{name}: {change}, through the functions that it calls")
        } else {
            format!("@{name}: unchanged, estimated {cycles_after} cycles per {unit}")
        }
    }

    /// What was done to the function as a whole.
    fn changes(&self) -> Vec<String> {
        let mut changes = Vec::from_iter(self.left_alone.map(|reason| format!("left alone, because {reason}")));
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
                changes.push(format!("{verb}: {}", listed(&repairs)));
            }
        }
        for (verb, functions) in [("inlined", &self.inlined), ("saves room by calling", &self.shared)] {
            if !functions.is_empty() {
                let names: Vec<String> = functions.iter().map(|name| format!("@{}", name.escape_debug())).collect();
                changes.push(format!("{verb} {}", listed(&names)));
            }
        }
        if self.table_bytes > 0 {
            changes.push(format!("synthesized, with {} bytes of tables in data memory", self.table_bytes));
        }
        changes
    }

    /// Neighbours that fared alike share a remark. The remark with the largest share of the cycles comes first.
    fn ranked_loops(&self) -> Vec<Remark> {
        let mut groups: Vec<&[LoopReport]> =
            self.loops.chunk_by(|a, b| (&a.plan, &a.remark) == (&b.plan, &b.remark)).collect();
        groups.sort_by_key(|alike| Reverse(cycles_of(alike)));
        groups.into_iter().map(|alike| self.loop_remark(alike)).collect()
    }

    fn loop_remark(&self, alike: &[LoopReport]) -> Remark {
        let LoopReport { plan, remark, .. } = &alike[0];
        let separator = if plan.is_some() { ";" } else { ":" };
        let remark = remark.as_ref().map(|remark| format!("{separator} {remark}")).unwrap_or_default();
        let text = format!("{}: {}{remark}", lines(alike.iter()), plan.as_deref().unwrap_or("not vectorized"));

        let mut details = quoted_sources(alike);
        let ranked = dearest_first(alike.iter());
        let costs = ranked.iter().filter_map(|each| Some((each.line, each.cost.as_ref()?)));
        for (line, cost) in costs.take(MAX_LISTED) {
            let place = if alike.len() > 1 { format!("line {line}: ") } else { String::new() };
            details.push(place + &self.against_its_limit(cost));
        }
        let prospects = alike.iter().filter_map(|each| each.prospect);
        let (cycles, as_vectors) = prospects.fold((0_u64, 0_u64), |(cycles, as_vectors), each| {
            (cycles.saturating_add(each.cycles), as_vectors.saturating_add(each.as_vectors))
        });
        if cycles > 0 {
            details.push(format!("as vectors, these {} cycles might be about {as_vectors}", Cycles(cycles)));
        }
        let share = alike.iter().any(|each| each.cost.is_some()).then(|| self.share_of(cycles_of(alike)));
        Remark { text, details, lines: ranked.iter().map(|each| each.line).collect(), share }
    }

    fn share_of(&self, cycles: u64) -> f64 {
        (cycles as f64 / self.after.cycles.max(1) as f64).min(1.0)
    }

    fn against_its_limit(&self, cost: &LoopCost) -> String {
        let LoopCost { cycles, loops, cycles_per_trip, limit, slot, bottleneck } = cost;
        let percent = self.share_of(*cycles) * 100.0;
        let share = if percent < 1.0 { "under 1%".to_owned() } else { format!("{percent:.0}%") };
        let company = if *loops > 1 { ", with the rest of its nest" } else { "" };
        let is_at_limit = bottleneck == slot || cycles_per_trip <= limit;
        let cause = if is_at_limit { String::new() } else { format!("; bottleneck: {bottleneck}") };
        let trip = format!("{} a trip, where slot {slot} alone needs {limit}", Cycles(*cycles_per_trip));
        format!("{share} of the cycles{company}: {trip}{cause}")
    }

    fn looser_mode(&self, Relaxed { fp, cycles }: Relaxed) -> Remark {
        let slowed = self.loops.iter().filter(|each| each.has_float_arithmetic);
        let place = slowed.clone().next().map(|_| lines(slowed.clone()) + ": ").unwrap_or_default();
        let (cause, mode) = match fp {
            FpMode::Flush => ("keeping subnormals and signed zeros", "flush"),
            FpMode::Block => ("keeping every bit of the factors", "block"),
            _ => ("keeping each rounding, in order", "fast"),
        };
        Remark {
            text: format!("{place}slowed by {cause}; --fp {mode} gives {}", self.gain(cycles)),
            lines: dearest_first(slowed).iter().map(|each| each.line).collect(),
            ..Remark::default()
        }
    }

    fn gain(&self, cycles: u64) -> String {
        format!("{cycles} cycles, {:.1} times as fast", self.after.cycles as f64 / cycles.max(1) as f64)
    }

    /// Where memory or the search's budget ran out.
    fn shortages(&self) -> Vec<String> {
        let mut shortages = Vec::new();
        if let Some(roomy) = self.with_more_room {
            let memories = [(roomy.program_bytes, "program memory"), (roomy.stack_bytes, "stack")];
            let needs: Vec<String> =
                memories.iter().filter_map(|&(bytes, memory)| Some(format!("{} bytes of {memory}", bytes?))).collect();
            let room = if needs.is_empty() {
                "a larger core".to_owned()
            } else {
                format!("a core with {}", needs.join(" and "))
            };
            shortages.push(format!("slowed by a lack of room; {room} would give {}", self.gain(roomy.cycles)));
        }
        if let Some(LargerTables { cycles, table_bytes }) = self.with_larger_tables {
            let setting = format!("--set memory.table_bytes={table_bytes}");
            shortages.push(format!("slowed by a lack of table memory; {setting} gives {}", self.gain(cycles)));
        }
        let ending = match self.saturation {
            Stop::Saturated | Stop::Runaway => None,
            Stop::NodeBudget => Some("the node budget ended the search early; --node-budget raises it"),
            Stop::RoundBudget => Some("some rule was still firing when the round budget ended the search"),
        };
        shortages.extend(ending.map(str::to_owned));
        shortages.extend(self.runaway_sentence());
        shortages
    }

    /// What [`FunctionReport::runaway`] did.
    pub fn runaway_sentence(&self) -> Option<String> {
        let (rule, stats) = self.rules.get_key_value(&self.runaway?)?;
        let ending = if stats.is_stopped { " before it was stopped" } else { "" };
        Some(format!(
            "the rule {rule} keeps rewriting its own results, and led to {} nodes{ending}",
            stats.nodes_caused
        ))
    }
}

fn cycles_of(loops: &[LoopReport]) -> u64 {
    loops.iter().filter_map(|each| each.cost.as_ref()).map(|cost| cost.cycles).fold(0, u64::saturating_add)
}

fn dearest_first<'r>(loops: impl Iterator<Item = &'r LoopReport>) -> Vec<&'r LoopReport> {
    let mut ranked: Vec<&LoopReport> = loops.collect();
    ranked.sort_by_key(|each| Reverse(each.cost.as_ref().map(|cost| cost.cycles)));
    ranked
}

fn quoted_sources(loops: &[LoopReport]) -> Vec<String> {
    let mut origins: Vec<&Origin> = loops.iter().filter_map(|each| each.origin.as_ref()).collect();
    origins.dedup_by_key(|origin| (&origin.file, origin.line));
    let quote = |Origin { file, line, text, .. }: &Origin| {
        let text: String = text.trim().replace(char::is_control, " ").chars().take(MAX_QUOTED).collect();
        format!("{file}:{line} | {text}")
    };
    origins.into_iter().take(MAX_LISTED).map(quote).collect()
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
