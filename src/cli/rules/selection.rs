//! Which rules a command is to judge.

use crate::cli::files;
use aie_eqsat::rules::language::{self, Rule};
use anyhow::{Context, bail};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Selection {
    /// Rule files, or directories of them [default: the built-in rules]
    paths: Vec<PathBuf>,
    /// Only this rule or family. A final `*` matches any ending
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

impl Selection {
    pub fn rules(&self) -> anyhow::Result<Vec<Rule>> {
        let mut rules = if self.paths.is_empty() { language::built_in().to_vec() } else { Vec::new() };
        for path in &self.paths {
            for file in rule_files(path).with_context(|| format!("cannot read {}", path.display()))? {
                rules.extend(language::parse(&files::read_text(&file)?)?);
            }
        }
        if let Some(name) = self.only.iter().find(|name| !rules.iter().any(|rule| is_named(rule, name))) {
            bail!("no rule or family is called `{name}`");
        }
        rules.retain(|rule| self.only.is_empty() || self.only.iter().any(|name| is_named(rule, name)));
        Ok(rules)
    }

    pub fn is_all_built_in(&self) -> bool {
        self.paths.is_empty() && self.only.is_empty()
    }
}

fn rule_files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in path.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() || entry.path().extension().is_some_and(|extension| extension == "rules") {
            found.extend(rule_files(&entry.path())?);
        }
    }
    found.sort();
    Ok(found)
}

fn is_named(rule: &Rule, pattern: &str) -> bool {
    let matches = |name: &str| pattern.strip_suffix('*').map_or(name == pattern, |stem| name.starts_with(stem));
    matches(&rule.name) || matches(&rule.family)
}
