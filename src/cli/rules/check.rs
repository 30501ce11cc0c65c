//! `aie-eqsat rules check`.

use super::counted;
use crate::cli::files;
use crate::cli::settings::{Settings, read_rules};
use aie_eqsat::authoring;
use aie_eqsat::diagnostic::Diagnostic;
use aie_eqsat::rules::language;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Rule files or folders of them [default: the built-in rules]
    #[arg(value_name = "RULES")]
    paths: Vec<PathBuf>,
    /// Also report the rules that fire on none of these modules
    #[arg(long = "on", value_name = "IN.ll", num_args = 1..)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut own, mut errors) = (Vec::new(), Vec::new());
    for path in &args.paths {
        match read_rules(path) {
            Ok(rules) => own.extend(rules),
            Err(error) => errors.push(error.downcast::<Diagnostic>()?),
        }
    }
    let rules = if args.paths.is_empty() { language::built_in() } else { &own };
    let mut warnings = authoring::duplicates(rules);

    let sources = args.inputs.iter().map(|path| files::read_ir(path)).collect::<anyhow::Result<Vec<_>>>()?;
    let mut options = args.settings.into_unchecked_options()?;
    options.rules.extend(own.iter().cloned());
    if !sources.is_empty() && !rules.is_empty() {
        let idle = authoring::never_fired(&sources, &options, rules)?.into_iter();
        warnings.extend(
            idle.map(|(rule, fate)| rule.source.error(rule.span, format!("`{}` never fires; {fate}", rule.name))),
        );
    }

    let mut lines: Vec<String> = errors.iter().map(|error| format!("error: {error}\n")).collect();
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
    let status = if lines.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    let [rules, errors, warnings] = [rules.len(), errors.len(), warnings.len()].map(|count| count as u64);
    let counts =
        [counted(rules, "rule", "rules"), counted(errors, "error", "errors"), counted(warnings, "warning", "warnings")];
    super::print(&format!("{}{}\n", lines.concat(), counts.join(", ")))?;
    Ok(status)
}
