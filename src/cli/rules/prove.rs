//! `aie-eqsat rules prove`.

use super::selection::Selection;
use crate::cli::{TROUBLE, files};
use aie_eqsat::cost::Model;
use aie_eqsat::rules::language::Rule;
use aie_eqsat::verify::prove::{Method, Options, Solver, Verdict, claims_digest, prove, prove_on};
use anyhow::bail;
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only the rules that this model loads, with its arithmetic [default: each rule on the targets that it names]
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<String>,
    /// The solver to run [default: cvc5, or z3 if only that is installed]
    #[arg(long)]
    solver: Option<Solver>,
    /// Use no solver. What would need one is only tested
    #[arg(long, conflicts_with = "solver")]
    no_solver: bool,
    /// The solver's time for one query
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().seconds)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Let a proof by cases take minutes, and print its digest for --recorded
    #[arg(long)]
    thorough: bool,
    /// How many inputs to try on each part of a rule that is not proven
    #[arg(long, value_name = "COUNT", default_value_t = Options::default().samples)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    samples: u64,
    /// Fail unless this share of the rules is proven
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    min_proven: u8,
    /// Fail unless every rule is proven but those that this file names, one to a line. They get no solver
    #[arg(long, value_name = "FILE")]
    unproven: Option<PathBuf>,
    /// Count a rule as proven if a line of this file has its name and the digest that --thorough printed
    #[arg(long, value_name = "FILE", conflicts_with = "cost")]
    recorded: Option<PathBuf>,
    /// List the proven rules too, and the time that each rule took
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut rules = args.selection.rules()?;
    let model = args.cost.as_deref().map(|name| Model::load(name, &[])).transpose()?;
    rules.retain(|rule| model.as_ref().is_none_or(|model| model.loads(&rule.targets)));
    if rules.is_empty() {
        bail!("there are no rules to prove");
    }

    let installed = || [Solver::Cvc5, Solver::Z3].into_iter().find(|solver| solver.is_installed());
    let solver = (!args.no_solver).then(|| args.solver.or_else(installed).unwrap_or(Solver::Cvc5));
    let options = Options { solver, seconds: args.timeout, samples: args.samples, thorough: args.thorough };
    let progress = ProgressBar::new(rules.len() as u64);
    let excused = args.unproven.as_deref().map(read_lines).transpose()?;
    let records = args.recorded.as_deref().map(read_lines).transpose()?.unwrap_or_default();
    let timed = |rule: &Rule| {
        let start = Instant::now();
        let is_excused = excused.as_ref().is_some_and(|names| names.contains(rule.name.as_str()));
        let options = Options { solver: options.solver.filter(|_| !is_excused), ..options };
        let verdict = match &model {
            Some(model) => prove_on(model, rule, &options),
            None if is_recorded(rule, &records) => Verdict::Proven(Method::Record),
            None => prove(rule, &options),
        };
        progress.inc(1);
        (verdict, start.elapsed())
    };
    let results: Vec<(Verdict, Duration)> = rules.par_iter().with_max_len(1).map(timed).collect();
    progress.finish_and_clear();
    report(&args, &rules, &results, excused.as_ref())
}

fn is_recorded(rule: &Rule, records: &BTreeSet<String>) -> bool {
    let mut fields = records.iter().filter_map(|line| line.split_once(char::is_whitespace));
    fields.any(|(name, digest)| rule.name == name && claims_digest(rule).as_deref() == Some(digest.trim()))
}

/// A `#` starts a comment.
fn read_lines(path: &Path) -> anyhow::Result<BTreeSet<String>> {
    let source = files::read_text(path)?;
    let lines = source.text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

fn report(
    args: &Args,
    rules: &[Rule],
    results: &[(Verdict, Duration)],
    excused: Option<&BTreeSet<String>>,
) -> anyhow::Result<ExitCode> {
    let (mut text, mut counts) = (String::new(), [0; 4]);
    for (rule, (verdict, time)) in rules.iter().zip(results) {
        counts[match verdict {
            Verdict::Proven(_) => 0,
            Verdict::Tested { .. } => 1,
            Verdict::Unchecked(_) => 2,
            Verdict::Refuted(_) => 3,
        }] += 1;
        if args.verbose || !args.selection.is_all_built_in() || !matches!(verdict, Verdict::Proven(_)) {
            let time = if args.verbose { format!(" ({:.1} s)", time.as_secs_f64()) } else { String::new() };
            let may_record = args.thorough && args.cost.is_none() && *verdict == Verdict::Proven(Method::Cases);
            let digest = if may_record { claims_digest(rule) } else { None };
            let digest = digest.map(|digest| format!(", digest {digest}")).unwrap_or_default();
            let line = rule.source.line_of(rule.span);
            text += &format!("{}:{line}: {}{time}: {verdict}{digest}\n", rule.source.name, rule.name);
        }
    }
    let ([proven, tested, unchecked, refuted], total) = (counts, rules.len());
    let share = proven * 100 / total;
    text += &format!(
        "{proven} of {total} proven ({share}%), {tested} tested only, {unchecked} not checked, {refuted} refuted\n"
    );
    let is_short = share < args.min_proven.into();
    if is_short {
        text += &format!("that is less than the {}% that --min-proven asks for\n", args.min_proven);
    }
    let mut is_list_wrong = false;
    for (rule, (verdict, _)) in rules.iter().zip(results) {
        let is_proven = matches!(verdict, Verdict::Proven(_));
        if excused.is_some_and(|names| names.contains(rule.name.as_str()) == is_proven) {
            let fault = if is_proven { "is proven, so take it off" } else { "is neither proven nor on" };
            text += &format!("`{}` {fault} the list of --unproven\n", rule.name);
            is_list_wrong = true;
        }
    }
    files::print(&text)?;
    Ok(ExitCode::from(match () {
        _ if refuted > 0 => 1,
        _ if unchecked > 0 || is_short || is_list_wrong => TROUBLE,
        _ => 0,
    }))
}
