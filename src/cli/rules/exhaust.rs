//! `aie-eqsat rules exhaust`.

use super::selection::Selection;
use crate::cli::{TROUBLE, files};
use aie_eqsat::verify::prove::{Exhausted, digest, exhaust};
use anyhow::bail;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// GCC's or clang's C++ compiler
    #[arg(long, value_name = "PROGRAM", default_value = "c++")]
    compiler: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.selection.is_all_built_in() {
        bail!("a rule may take minutes, so give rule files, or name built-in rules with --only");
    }
    let (mut is_refuted, mut has_trouble) = (false, false);
    for rule in args.selection.rules()? {
        let verdict = match digest(&rule).and_then(|digest| Ok((digest, exhaust(&rule, &args.compiler)?))) {
            Ok((digest, Exhausted::Holds { count, largest_error })) => {
                let error = largest_error.map(|error| format!("; the largest error was {error:.3e}"));
                format!("no fault on any defined input: {count} cases, digest {digest}{}", error.unwrap_or_default())
            }
            Ok((_, Exhausted::Refuted(counterexample))) => {
                is_refuted = true;
                format!("refuted: {counterexample}")
            }
            Err(reason) => {
                has_trouble = true;
                format!("not checked: {reason}")
            }
        };
        files::print(&format!("{}:{}: {}: {verdict}\n", rule.source.name, rule.source.line_of(rule.span), rule.name))?;
    }
    Ok(ExitCode::from(match () {
        _ if is_refuted => 1,
        _ if has_trouble => TROUBLE,
        _ => 0,
    }))
}
