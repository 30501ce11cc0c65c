//! `aie-eqsat rules list`.

use crate::cli::settings::read_rules;
use aie_eqsat::authoring::{self, Entry};
use aie_eqsat::ops::FpMode;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// List only the rules with this text in their name, family or left side
    #[arg(value_name = "TEXT")]
    filter: Option<String>,
    /// Also list the rules of a file, or of each .rules file in a folder
    #[arg(long = "rules", value_name = "PATH")]
    rule_paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let extra = args.rule_paths.iter().map(|path| read_rules(path)).collect::<anyhow::Result<Vec<_>>>()?.concat();
    let (mut entries, filter) = (authoring::catalog(&extra), args.filter.unwrap_or_default());
    entries
        .retain(|entry| [&entry.name, &entry.family, entry.summary.as_str()].iter().any(|text| text.contains(&filter)));
    anyhow::ensure!(!entries.is_empty(), "no rule has `{filter}` in its name, family or left side");
    let text = match args.json {
        true => serde_json::to_string_pretty(&serde_json::json!({"version": 1, "rules": entries}))? + "\n",
        false => table(&entries)?,
    };
    super::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn table(entries: &[Entry]) -> anyhow::Result<String> {
    let mut text = String::new();
    for family in entries.chunk_by(|a, b| a.family == b.family) {
        writeln!(text, "{} ({})", family[0].family, super::counted(family.len() as u64, "rule", "rules"))?;
        let width = family.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
        for Entry { name, phase, target, fp, source, summary, .. } in family {
            let (name, target) = (name.as_str(), target.map_or("any", |target| target.as_str()));
            let fp = if *fp == FpMode::Exact { String::new() } else { format!(", --fp {fp:?}").to_lowercase() };
            let source = source.as_ref().map(|source| format!("  ({source}{fp})")).unwrap_or_default();
            writeln!(text, "  {name:width$}  {phase:8}  {target:11}  {summary}{source}")?;
        }
    }
    Ok(text)
}
