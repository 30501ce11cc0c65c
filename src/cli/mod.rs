//! The command line. Each subcommand has a file with its `Args` and its `run`.

mod check;
mod completions;
mod cost;
mod doctor;
mod experiment;
mod files;
mod input;
mod optimize;
mod rules;
mod settings;
mod shim;
mod target;
mod toolchain;
mod verify;
mod workbench;

use clap::{Parser, Subcommand};
use std::io::Write;
use std::process::ExitCode;

/// The status for bad usage, bad input and "cannot tell". 1 is a verdict: illegal, different or refuted.
const TROUBLE: u8 = 2;

#[derive(Parser)]
#[command(
    version,
    about,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    optimize: optimize::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Test whether two modules compute the same: exit 0 if so, 1 if not, 2 for "cannot tell"
    Verify(verify::Args),
    /// Say whether the back end would compile a module
    Check(check::Args),
    /// Estimate what a module costs as it stands
    Cost(cost::Args),
    /// List, check, prove, try and explain rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Run the optimizer on every combination of a plan's inputs and settings. Exits 1 if a cell fails
    Experiment(experiment::Args),
    /// Write and prove rules in a browser, and see what they do
    Workbench(workbench::Args),
    /// Make a Peano directory whose llc and clang optimize first
    Shim(shim::Args),
    /// Sum up what a shim did in the latest build
    LastBuild(shim::last_build::Args),
    /// Compare the cost models with a real Peano. Exits 1 if it refuses something that they accept
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let outcome = shim::wrapper::wanted_tool().map_or_else(|| run(Cli::parse()), shim::wrapper::run);
    outcome.unwrap_or_else(|error| {
        // A reader that has gone away, as `head` does, needs no message.
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
        }
        ExitCode::from(TROUBLE)
    })
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        Some(Command::Verify(args)) => verify::run(args),
        Some(Command::Rules(command)) => rules::run(command),
        Some(Command::Experiment(args)) => experiment::run(args),
        Some(Command::Completions(args)) => completions::run(args),
        Some(Command::Check(args)) => check::run(args),
        Some(Command::Cost(args)) => cost::run(args),
        Some(Command::Workbench(args)) => workbench::run(args),
        Some(Command::Shim(args)) => shim::run(args),
        Some(Command::LastBuild(args)) => shim::last_build::run(args),
        Some(Command::Doctor(args)) => doctor::run(args),
        None => optimize::run(cli.optimize),
    }
}
