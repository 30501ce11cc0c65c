//! `aie-eqsat rules`.

mod check;
mod discover;
mod exhaust;
mod explain;
mod list;
mod prove;
mod selection;
mod trial;

use super::files;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the rules, by family
    List(list::Args),
    /// Find type errors, duplicates and rules that never fire. Exits 1 if there are any
    Check(check::Args),
    /// Prove or refute rules. Exits 1 if one is refuted
    Prove(prove::Args),
    /// Run rules with up to 32 bits of input on every input, compiled for this machine. Exits 1 if one is refuted
    ///
    /// Poison is not tried, and unspecified bits are only sampled. `rules prove` covers those.
    Exhaust(exhaust::Args),
    /// Optimize a module with some rules and without, and say what each rule did or why it did nothing
    Try(trial::Args),
    /// Show the chain of rules from each value of a module to its output, or what became of one rule
    Explain(explain::Args),
    /// Search the hot loops of some modules for cheaper expressions, and write the proven rules that pay
    Discover(discover::Args),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::List(args) => list::run(args),
        Command::Check(args) => check::run(args),
        Command::Prove(args) => prove::run(args),
        Command::Exhaust(args) => exhaust::run(args),
        Command::Try(args) => trial::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Discover(args) => discover::run(args),
    }
}

/// Names from a module may hold anything, and must not steer the terminal.
fn print(text: &str) -> anyhow::Result<()> {
    files::print(&text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " "))
}

/// Such as `1 rule` or `2 rules`.
fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
