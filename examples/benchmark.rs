//! Prints the tables of `docs/performance.md`: `cargo run --release --example benchmark [FILE.ll...]`.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, Options};
use aie_eqsat::report::Report;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

const REPEATS: usize = 3;

/// The report, and the least of a few times in seconds.
fn measure(name: &str, text: &str, fp: FpMode, repeats: usize) -> anyhow::Result<(Report, f64)> {
    let (source, options) = (Source::new(name, text), Options { cost: Some("aie2".into()), fp, ..Options::default() });
    let timed = || {
        let start = Instant::now();
        pipeline::optimize(&source, &options).map(|output| (output.report, start.elapsed().as_secs_f64()))
    };
    let (report, mut seconds) = timed()?;
    for _ in 1..repeats {
        seconds = seconds.min(timed()?.1);
    }
    Ok((report, seconds))
}

fn print_kernels(paths: &[PathBuf]) -> anyhow::Result<()> {
    println!("| Kernel | Input | exact | flush | fast | Bytes | Optimal | Seconds |");
    println!("|---|--:|--:|--:|--:|--:|---|--:|");
    for path in paths {
        let (name, text) = (path.file_stem().unwrap_or_default().to_string_lossy(), std::fs::read_to_string(path)?);
        let (exact, seconds) = measure(&name, &text, FpMode::Exact, REPEATS)?;
        let (flush, fast) = (measure(&name, &text, FpMode::Flush, 1)?.0, measure(&name, &text, FpMode::Fast, 1)?.0);
        let after = |report: &Report| report.functions.iter().map(|function| function.after.cycles).sum::<u64>();
        let before: u64 = exact.functions.iter().map(|function| function.before.cycles).sum();
        let bytes: u64 = exact.functions.iter().map(|function| function.after.bytes).sum();
        let gap = exact.functions.iter().map(|each| 1.0 - each.lower_bound / each.cost_after).fold(0.0, f64::max);
        let optimal = if gap > 0.0 { format!("within {:.1}%", (1000.0 * gap).ceil() / 10.0) } else { "yes".to_owned() };
        let (exact, flush, fast) = (after(&exact), after(&flush), after(&fast));
        println!("| {name} | {before} | {exact} | {flush} | {fast} | {bytes} | {optimal} | {seconds:.2} |");
    }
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

fn print_scaling() -> anyhow::Result<()> {
    println!("\n| Module | Seconds |\n|---|--:|");
    for (name, text) in [
        ("3 cores of 3,136 unrolled instructions", unrolled_cores(3, 448, 4)?),
        ("32 cores of 3,136", unrolled_cores(32, 448, 4)?),
        ("3 cores of 31,360", unrolled_cores(3, 4480, 4)?),
        ("3 cores of 3,136, with about ten times the trips", unrolled_cores(3, 448, 50)?),
        ("3 scalar chains of 3,200 instructions", chains(3, 3200)?),
        ("32 chains of 3,200", chains(32, 3200)?),
        ("3 chains of 32,000", chains(3, 32_000)?),
    ] {
        println!("| {name} | {:.2} |", measure(name, &text, FpMode::Exact, REPEATS)?.1);
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let given: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if !given.is_empty() {
        return print_kernels(&given);
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/kernels").read_dir()?;
    let mut paths = folder.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    print_kernels(&paths)?;
    print_scaling()
}
