//! `aie-eqsat completions`.

use super::{Cli, files};
use clap::CommandFactory;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    files::print(str::from_utf8(&script)?)?;
    Ok(ExitCode::SUCCESS)
}
