//! `aie-eqsat check`: would the back end compile this module?

use super::target::Target;
use aie_eqsat::cost;
use std::io::{BufWriter, Write, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The module, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    #[command(flatten)]
    target: Target,
    /// Also refuse what compiles but is computed inexactly, goes lane by lane, or fails in some releases
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (module, model) = args.target.read(&args.input)?;
    let mut faults = [cost::check_syntax(&model, &module.source), cost::check(&model, &module)].concat();
    if args.strict {
        faults.extend(cost::warnings(&model, &module));
    }
    faults.sort_by_key(|fault| (fault.line, fault.column));
    let mut out = BufWriter::new(stderr().lock());
    for fault in &faults {
        writeln!(out, "{fault}")?;
    }
    let verdict = match faults.len() {
        0 => "legal".to_owned(),
        1 => "illegal in 1 place".to_owned(),
        count => format!("illegal in {count} places"),
    };
    writeln!(out, "{} is {verdict} on {}", module.source.name, model.name)?;
    out.flush()?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
