//! `aie-eqsat rules explain`.

use super::trial;
use crate::cli::files;
use crate::cli::settings::Settings;
use aie_eqsat::authoring::{self, Explainer};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::pipeline::{self, Error, Inspection, Options};
use aie_eqsat::rules::language::{self, Rule};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The module, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// The values to explain, such as %sum [default: each that a rule changed]
    #[arg(value_name = "VALUE")]
    values: Vec<String>,
    /// Only the values of this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Instead, say what became of this rule or of each rule of this family
    #[arg(long = "rule", value_name = "FAMILY|RULE", conflicts_with_all = ["values", "function"])]
    asked: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (source, options) = (files::read_ir(&args.input)?, args.settings.clone().into_unchecked_options()?);
    let text = if args.asked.is_empty() { values(&args, &source, &options)? } else { rules(&args, &source, &options)? };
    super::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn rules(args: &Args, source: &Source, options: &Options) -> anyhow::Result<String> {
    let is_named = |rule: &Rule, name: &str| rule.name == name || rule.family == name;
    let all = language::built_in().iter().chain(&options.rules);
    if let Some(name) = args.asked.iter().find(|name| !all.clone().any(|rule| is_named(rule, name))) {
        anyhow::bail!("no rule file has a rule or family `{name}`; `aie-eqsat rules list` shows them");
    }
    let asked: Vec<Rule> = all.filter(|rule| args.asked.iter().any(|name| is_named(rule, name))).cloned().collect();
    match authoring::fates(source, options, &asked) {
        (Ok(_) | Err(Error::Illegal(_)), fates) => Ok(fates.iter().map(trial::describe).collect()),
        (Err(other), _) => Err(other.into()),
    }
}

fn values(args: &Args, source: &Source, options: &Options) -> anyhow::Result<String> {
    let wanted = args.function.as_deref().map(|name| name.trim_start_matches('@'));
    let is_wanted = |function: &str| wanted.is_none_or(|wanted| wanted.trim_matches('"') == function.trim_matches('"'));
    let inspected =
        pipeline::inspect(source, options, |seen| is_wanted(&seen.report.name).then(|| function(&seen, &args.values)));
    inspected.output?;
    let (texts, names): (Vec<String>, Vec<Vec<String>>) =
        inspected.functions.into_iter().filter_map(|(_, seen)| seen).unzip();
    if texts.is_empty() {
        anyhow::bail!(
            "no function{} went through an e-graph",
            wanted.map(|name| format!(" @{name}")).unwrap_or_default()
        );
    }
    if let Some(value) = args.values.iter().find(|value| !names.iter().flatten().any(|name| is_value(name, value))) {
        anyhow::bail!("no instruction computes `{value}`, or import folded it into another value");
    }
    Ok(texts.concat())
}

/// The text about one function, and the names of the values in it.
fn function(seen: &Inspection, asked: &[String]) -> (String, Vec<String>) {
    let (explainer, mut text, mut names) = (Explainer::new(seen), String::new(), Vec::new());
    for value in authoring::values(seen) {
        if asked.is_empty() || asked.iter().any(|asked| is_value(&value.name, asked)) {
            let explanation = explainer.explain(value.class);
            if !asked.is_empty() || (!explanation.links.is_empty() && explanation.absorbed_by.is_none()) {
                let expression = authoring::expression(&seen.search.graph, value.class, 1);
                text += &format!("line {}: {} = {expression}\n{explanation}", value.line, value.name);
                names.push(value.name);
            }
        }
    }
    let note = match (text.is_empty(), seen.report.is_changed) {
        (true, _) if !asked.is_empty() => return (text, names),
        (true, _) => ": no rule changed a value",
        (false, false) => ": the input is kept, since this program, the best in its e-graph, is no better",
        (false, true) => "",
    };
    (format!("@{}{note}\n{text}", seen.report.name), names)
}

fn is_value(name: &str, asked: &str) -> bool {
    name.trim_start_matches('%').trim_matches('"') == asked.trim_start_matches('%').trim_matches('"')
}
