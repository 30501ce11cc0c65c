//! Prints the tables of `docs/performance.md`.
//!
//! ```sh
//! cargo run --release --example benchmark -- benchmark/operators    # a folder against its limits, on both NPUs
//! cargo run --release --example benchmark                           # compile time on generated modules
//! ```

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::{FpMode, Generation};
use aie_eqsat::pipeline::{self, Options};
use aie_eqsat::report::Report;
use aie_eqsat::verify::generate;
use anyhow::Context;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

const MODES: [FpMode; 3] = [FpMode::Exact, FpMode::Flush, FpMode::Fast];
const SCALING_REPEATS: usize = 3;

/// One entry of a folder's `limits.toml`.
#[derive(Deserialize)]
struct Case {
    limit: BTreeMap<String, f64>,
    #[serde(default)]
    assume: Vec<String>,
}

/// The report, and the seconds that it took.
fn measure(name: &str, text: &str, options: Options) -> anyhow::Result<(Report, f64)> {
    let source = Source::new(name, text);
    let start = Instant::now();
    let output = pipeline::optimize(&source, &options)?;
    Ok((output.report, start.elapsed().as_secs_f64()))
}

fn print_folder(folder: &Path, generation: Generation) -> anyhow::Result<()> {
    let read = |name: &str| {
        let path = folder.join(name);
        std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let cases: BTreeMap<String, Case> = toml::from_str(&read("limits.toml")?)?;
    let target = generation.architecture();
    println!("| {} | Limit | Input | exact | flush | fast | Bytes | Seconds |", target.to_uppercase());
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    // For the input and then each mode, the sum of the logarithms of its cycles over the limit.
    let mut logarithms = [0.0; 1 + MODES.len()];
    for (name, case) in &cases {
        let limit = *case.limit.get(target).with_context(|| format!("{name} has no limit for {target}"))?;
        let assumptions = case.assume.iter().map(|text| text.parse()).collect::<Result<Vec<_>, String>>();
        let assumptions = assumptions.map_err(anyhow::Error::msg)?;
        let text = generate::retargeted(&read(name)?, generation);
        let mut runs = Vec::new();
        for fp in MODES {
            let options =
                Options { cost: Some(target.into()), fp, assumptions: assumptions.clone(), ..Options::default() };
            runs.push(measure(name, &text, options)?);
        }
        // A caller's cycles include those of its callees, so the dearest function is the whole.
        let (exact, seconds) = &runs[0];
        let mut cycles = vec![exact.functions.iter().map(|function| function.before.cycles).max()];
        cycles.extend(runs.iter().map(|(run, _)| run.functions.iter().map(|function| function.after.cycles).max()));
        print!("| {} | {limit:.0} |", name.trim_end_matches(".ll"));
        for (cycles, sum) in cycles.into_iter().flatten().zip(&mut logarithms) {
            print!(" {cycles} |");
            *sum += (cycles as f64 / limit).ln();
        }
        println!(" {} | {seconds:.2} |", exact.functions.iter().map(|function| function.after.bytes).sum::<u64>());
    }
    let means = logarithms.map(|sum| format!("{:.1}", (sum / cases.len() as f64).exp()));
    println!("| Geometric mean, in times the limit | 1 | {} | | |\n", means.join(" | "));
    Ok(())
}

/// Cores that each loop over a block of `copies` unrolled bf16 products, at 7 instructions a copy. Their lengths
/// differ, so that none shares another's search.
fn unrolled_cores(cores: usize, copies: usize, trips: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for core in 0..cores {
        let length = copies * (trips + core);
        writeln!(
            text,
            "@in{core} = external global [{length} x bfloat]\n@out{core} = external global [{length} x bfloat]"
        )?;
        writeln!(text, "define void @core{core}() {{\nentry:\n  br label %loop\nloop:")?;
        writeln!(text, "  %i = phi i32 [ 0, %entry ], [ %next, %loop ]")?;
        for copy in 0..copies {
            writeln!(text, "  %index{copy} = add i32 %i, {copy}")?;
            writeln!(text, "  %from{copy} = getelementptr bfloat, ptr @in{core}, i32 %index{copy}")?;
            writeln!(
                text,
                "  %x{copy} = load bfloat, ptr %from{copy}\n  %square{copy} = fmul bfloat %x{copy}, %x{copy}"
            )?;
            writeln!(text, "  %negated{copy} = fneg bfloat %square{copy}")?;
            writeln!(text, "  %to{copy} = getelementptr bfloat, ptr @out{core}, i32 %index{copy}")?;
            writeln!(text, "  store bfloat %negated{copy}, ptr %to{copy}")?;
        }
        writeln!(text, "  %next = add i32 %i, {copies}\n  %more = icmp ult i32 %next, {length}")?;
        writeln!(text, "  br i1 %more, label %loop, label %exit\nexit:\n  ret void\n}}")?;
    }
    Ok(text)
}

/// Functions that are each one chain of integer operations, with nothing to re-roll.
fn chains(functions: usize, length: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for function in 0..functions {
        writeln!(text, "define i32 @chain{function}(i32 %v0, i32 %v1) {{")?;
        for step in 2..length {
            let operation = ["add", "xor", "mul", "sub", "or"][(step + function) % 5];
            writeln!(text, "  %v{step} = {operation} i32 %v{}, %v{}", step - 1, step - 2)?;
        }
        writeln!(text, "  %last = xor i32 %v{}, {function}\n  ret i32 %last\n}}", length - 1)?;
    }
    Ok(text)
}

/// One function of loops that follow one another, each of another length.
fn loops(count: usize) -> Result<String, std::fmt::Error> {
    let mut text = "define void @loops(ptr noalias align 32 %a, ptr noalias align 32 %b) {\nentry0:\n".to_owned();
    for number in 1..=count {
        let (before, length) = (number - 1, 64 + 32 * number);
        write!(
            text,
            "  br label %loop{number}
             loop{number}:
               %i{number} = phi i32 [ 0, %entry{before} ], [ %next{number}, %loop{number} ]
               %from{number} = getelementptr i16, ptr %a, i32 %i{number}
               %to{number} = getelementptr i16, ptr %b, i32 %i{number}
               %x{number} = load i16, ptr %from{number}
               %y{number} = load i16, ptr %to{number}
               %product{number} = mul i16 %x{number}, %y{number}
               store i16 %product{number}, ptr %to{number}
               %next{number} = add i32 %i{number}, 1
               %more{number} = icmp ult i32 %next{number}, {length}
               br i1 %more{number}, label %loop{number}, label %entry{number}
             entry{number}:\n"
        )?;
    }
    Ok(text + "  ret void\n}\n")
}

/// One chain of bf16 vector operations, each of which needs a recipe.
fn vector_chain(length: usize) -> Result<String, std::fmt::Error> {
    let mut text = "define <32 x bfloat> @chain(<32 x bfloat> %v0, <32 x bfloat> %v1) {\n".to_owned();
    for step in 2..length + 2 {
        let operation = ["fadd", "fmul", "fsub"][step % 3];
        writeln!(text, "  %v{step} = {operation} <32 x bfloat> %v{}, %v{}", step - 1, step - 2)?;
    }
    writeln!(text, "  ret <32 x bfloat> %v{}\n}}", length + 1)?;
    Ok(text)
}

/// The cores are given all the room that they want, so that each module is searched once.
fn print_scaling() -> anyhow::Result<()> {
    let overrides = ["memory.program_bytes=1000000000", "memory.stack_bytes=1000000"].map(String::from);
    println!("| Module | Seconds |\n|---|--:|");
    for (name, text) in [
        ("3 cores of 3,136 unrolled instructions", unrolled_cores(3, 448, 4)?),
        ("32 cores of 3,136", unrolled_cores(32, 448, 4)?),
        ("3 cores of 31,360", unrolled_cores(3, 4480, 4)?),
        ("3 cores of 3,136, with about ten times the trips", unrolled_cores(3, 448, 50)?),
        ("3 scalar chains of 3,200 instructions", chains(3, 3200)?),
        ("32 chains of 3,200", chains(32, 3200)?),
        ("3 chains of 32,000", chains(3, 32_000)?),
        ("One function of 10 loops", loops(10)?),
        ("One function of 100 loops", loops(100)?),
        ("A chain of 30 bf16 vector operations", vector_chain(30)?),
        ("A chain of 300", vector_chain(300)?),
    ] {
        let mut least = f64::INFINITY;
        for _ in 0..SCALING_REPEATS {
            least = least.min(
                measure(
                    name,
                    &text,
                    Options { cost: Some("aie2".into()), overrides: overrides.to_vec(), ..Options::default() },
                )?
                .1,
            );
        }
        println!("| {name} | {least:.2} |");
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if folders.is_empty() {
        return print_scaling();
    }
    for folder in &folders {
        print_folder(folder, Generation::Aie2)?;
        print_folder(folder, Generation::Aie2p)?;
    }
    Ok(())
}
