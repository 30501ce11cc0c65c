//! `aie-eqsat cost`: what does a module cost as it stands?

use super::files;
use super::target::Target;
use aie_eqsat::cost::{self, Assumption, Estimate, Estimator, LoopEstimate};
use aie_eqsat::ir::Function;
use aie_eqsat::report::{Assumed, Cycles};
use serde::Serialize;
use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const JSON_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The module, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    #[command(flatten)]
    target: Target,
    /// Estimate with this value for an integer argument, such as n=256
    #[arg(long = "assume", value_name = "ARGUMENT=VALUE")]
    assumptions: Vec<Assumption>,
    /// Print JSON, with each loop's schedule
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Costs<'a> {
    version: u32,
    model: &'a str,
    functions: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    is_legal: bool,
    assumed: Assumed,
    #[serde(flatten)]
    estimate: Estimate,
    #[serde(skip)]
    function: &'a Function,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (module, model) = args.target.read(&args.input)?;
    let sizes = cost::assume_sizes(&model, &module, &args.assumptions)?;
    let mut estimator = Estimator::new(&model, &module).assuming(&sizes);
    let functions = module.functions.iter().filter(|function| !function.is_declaration()).map(|function| {
        let estimate = estimator.estimate(function);
        Entry {
            name: function.name.as_str().trim_matches('"'),
            is_legal: cost::is_legal(&model, &module, function),
            assumed: Assumed::of(&module, function, &sizes[&function.name], &estimate),
            estimate,
            function,
        }
    });
    let costs = Costs { version: JSON_VERSION, model: &model.name, functions: functions.collect() };
    let mut text = String::new();
    if args.json {
        text = serde_json::to_string_pretty(&costs)? + "\n";
    } else {
        costs.functions.iter().try_for_each(|entry| write_function(&mut text, entry))?;
    }
    files::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn write_function(out: &mut String, entry: &Entry) -> fmt::Result {
    let Estimate { cycles, is_endless, bundles, bytes, stack, loops, .. } = &entry.estimate;
    let unit = if *is_endless { "round" } else { "call" };
    write!(out, "@{}: an estimated {} cycles per {unit}; ", entry.function.name, Cycles(*cycles))?;
    writeln!(out, "{bundles} bundles, {bytes} B of code, {stack} B of stack")?;
    write!(out, "{}", entry.assumed)?;
    if !entry.is_legal {
        writeln!(out, "  its illegal operations count as done lane by lane; `aie-eqsat check` lists them")?;
    }
    for (number, estimate) in (1..).zip(loops) {
        let label = entry.function[estimate.header].name.map_or(String::new(), |name| format!(" (%{name})"));
        write!(out, "  loop {number}{label}: ")?;
        write_loop(out, estimate)?;
    }
    Ok(())
}

fn write_loop(out: &mut String, estimate: &LoopEstimate) -> fmt::Result {
    let LoopEstimate { trips, cycles_per_iteration, bottleneck, call_cycles, stall_cycles, stages, slots, .. } =
        estimate;
    write!(out, "{trips} trips x {cycles_per_iteration} cycles")?;
    if *call_cycles > 0 {
        write!(out, " and {call_cycles} in calls")?;
    }
    if *stall_cycles > 0 {
        write!(out, " and {stall_cycles} in stalls")?;
    }
    if estimate.is_zero_overhead {
        write!(out, ", zero-overhead")?;
    }
    if *stages > 1 {
        write!(out, ", {stages} stages")?;
    }
    writeln!(out, "; bottleneck: {bottleneck}")?;
    let names: String = slots.iter().map(|used| format!(" {:>6}", used.slot)).collect();
    let loads: String = slots.iter().map(|used| format!(" {:>6.1}", used.cycles)).collect();
    writeln!(out, "    slot  {names}\n    cycles{loads}")
}
