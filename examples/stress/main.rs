//! Runs the optimizer on many modules, and checks that each comes out legal, equivalent and no dearer.
//!
//! ```sh
//! cargo run --release --example stress -- programs 0 100000
//! cargo run --release --example stress -- sweep
//! ```

mod check;
mod checker;

use aie_eqsat::cost::Model;
use aie_eqsat::ops::{FpMode, Generation};
use aie_eqsat::pipeline::{ExtractorKind, Options};
use aie_eqsat::verify::{Effort, generate};
use check::{Finding, Verdict};
use clap::{Parser, Subcommand, ValueEnum};
use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A module that takes this long has made something hang.
const HANG: Duration = Duration::from_secs(300);

#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    inputs: Inputs,
    /// The target to generate modules for
    #[arg(long, global = true, value_enum, default_value = "aie2")]
    target: Generation,
    /// The mode for every module [default: exact, but flush or fast for one seed in four]
    #[arg(long, global = true)]
    fp: Option<FpMode>,
    /// The extractor for every module [default: exact, but greedy for most seeds]
    #[arg(long, global = true)]
    extractor: Option<ExtractorKind>,
    /// Verify as thoroughly as `aie-eqsat verify` does
    #[arg(long, global = true)]
    thorough: bool,
    /// Judge only by the optimizer's own checker, and list the functions that it cannot vouch for
    #[arg(long, global = true, conflicts_with = "thorough")]
    checker: bool,
    /// Cut each failing program down before reporting it
    #[arg(long, global = true)]
    shrink: bool,
    /// Write the modules that fail here, as NAME.MODE.before.ll and NAME.MODE.after.ll
    #[arg(long, global = true, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Write the modules that pass too
    #[arg(long, global = true, requires = "dump")]
    all: bool,
    /// How many modules to work on at once [default: one per core]
    #[arg(long, global = true)]
    jobs: Option<NonZero<usize>>,
}

#[derive(Subcommand)]
enum Inputs {
    /// The generated programs with seeds from FIRST up to, but not including, END
    Programs { first: u64, end: u64 },
    /// Every operation at every type
    Sweep {
        /// Only the cases whose names hold this, such as `fdiv` or `.v12i8`
        #[arg(default_value = "")]
        only: String,
        /// Only every Nth of those
        #[arg(long, default_value = "1", value_name = "N")]
        every: NonZero<usize>,
    },
    /// Modules of your own, for the target
    Files { paths: Vec<PathBuf> },
}

struct Input {
    name: String,
    text: String,
    seed: Option<u64>,
}

enum Progress {
    Started(String),
    Finished(String, Verdict, std::io::Result<()>),
}

fn inputs(inputs: &Inputs) -> std::io::Result<Box<dyn Iterator<Item = Input> + Send + '_>> {
    Ok(match inputs {
        &Inputs::Programs { first, end } => Box::new((first..end).map(|seed| Input {
            name: seed.to_string(),
            text: generate::generate(seed),
            seed: Some(seed),
        })),
        Inputs::Sweep { only, every } => {
            let cases = generate::sweep().filter(move |case| case.name.contains(only)).step_by(every.get());
            Box::new(cases.map(|case| Input { name: case.name, text: case.text, seed: None }))
        }
        Inputs::Files { paths } => {
            let read = |path: &PathBuf| {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                Ok(Input { name, text: std::fs::read_to_string(path)?, seed: None })
            };
            Box::new(paths.iter().map(read).collect::<std::io::Result<Vec<_>>>()?.into_iter())
        }
    })
}

/// Checks one module, and reports it unless it is good.
fn examine(args: &Args, model: &Model, Input { name, mut text, seed }: Input) -> Progress {
    let usual = seed.map(check::options_for).unwrap_or_default();
    let fp = args.fp.unwrap_or(usual.fp);
    let options = Options { fp, extractor: args.extractor.unwrap_or(usual.extractor), ..usual };
    // A case of the sweep has few lanes, so it needs more trials to meet the edge values.
    let effort = match (args.thorough, seed) {
        (true, _) => Effort::FULL,
        (false, Some(_)) => Effort::QUICK,
        (false, None) => Effort { trials: 14, steps: 1 << 11 },
    };
    let check = |text: &str| {
        if args.checker { checker::check(text, &options) } else { check::check(model, text, &options, effort) }
    };
    let retargeted = |text: &str| generate::retargeted(text, args.target);
    text = retargeted(&text);
    let mut finding = check(&text);
    if let Some(seed) = seed.filter(|_| args.shrink && finding.verdict != Verdict::Good) {
        text = retargeted(&generate::shrink(seed, |text| check(&retargeted(text)).verdict == finding.verdict));
        finding = check(&text);
    }
    let Finding { verdict, detail, output } = finding;
    let stem =
        format!("{name}.{}", fp.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default());
    if verdict != Verdict::Good {
        println!("{stem}: {verdict:?}: {detail}");
    }
    let dumped = args.dump.iter().filter(|_| args.all || verdict != Verdict::Good).try_for_each(|folder| {
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("{stem}.before.ll")), &text)?;
        output.iter().try_for_each(|output| std::fs::write(folder.join(format!("{stem}.after.ll")), output))
    });
    Progress::Finished(name, verdict, dumped)
}

fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let (model, inputs) = (Model::load(args.target.architecture(), &[])?, Mutex::new(inputs(&args.inputs)?));
    let jobs = args.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let (sender, receiver) = mpsc::channel();
    let (mut counts, mut running, mut slowest) =
        (BTreeMap::<Verdict, u64>::new(), BTreeMap::new(), (Duration::ZERO, String::new()));
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs.get()] {
            let (args, model, next) = (&args, &model, || inputs.lock().ok()?.next());
            scope.spawn(move || {
                std::iter::from_fn(next).try_for_each(|input| {
                    sender.send(Progress::Started(input.name.clone()))?;
                    sender.send(examine(args, model, input))
                })
            });
        }
        let receiver = receiver;
        loop {
            match receiver.recv_timeout(HANG) {
                Ok(Progress::Started(name)) => _ = running.insert(name, Instant::now()),
                Ok(Progress::Finished(name, verdict, dumped)) => {
                    dumped?;
                    *counts.entry(verdict).or_default() += 1;
                    slowest = slowest
                        .clone()
                        .max((running.remove(&name).map_or(Duration::ZERO, |start| start.elapsed()), name));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return anyhow::Ok(()),
            }
            if let Some((name, _)) = running.iter().find(|(_, start)| start.elapsed() >= HANG && !args.shrink) {
                println!("{name}: hangs");
                std::process::exit(1);
            }
        }
    })?;
    let shares: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {verdict:?}").to_lowercase()).collect();
    println!("{}; the slowest was {} at {:.2?}", shares.join(", "), slowest.1, slowest.0);
    Ok(if counts.keys().all(|&verdict| verdict <= Verdict::Refused) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
