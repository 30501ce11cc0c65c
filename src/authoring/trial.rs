//! Whole modules, optimized with some rules and without them.

use super::fate::not_loaded;
use super::{Fate, Sources, diagnose, idle, with_distinct_names};
use crate::diagnostic::Source;
use crate::ir::Name;
use crate::legalize;
use crate::pipeline::{self, Error, Inspected, Options, Output};
use crate::report::Size;
use crate::rules::language::Rule;
use crate::rules::{RuleInfo, RuleStats, Stop};
use rayon::prelude::*;

#[derive(Debug)]
pub struct Trial {
    /// An error here is always [`Error::Illegal`], which a rule may be there to mend.
    pub without: Result<Output, Error>,
    pub with: Result<Output, Error>,
    pub rules: Vec<RuleTrial>,
}

#[derive(Clone, Debug)]
pub struct RuleTrial {
    pub name: Name,
    /// Summed over the functions.
    pub stats: RuleStats,
    /// In the function where it got furthest.
    pub fate: Fate,
}

/// Optimizes a module with `options` as they are, and again with `rules` added under [distinct names](with_distinct_names).
pub fn try_rules(source: &Source, options: &Options, rules: &[Rule]) -> Result<Trial, Error> {
    let options = &Options { skip_checker: true, ..options.clone() };
    let rules = &with_distinct_names(rules, options)[..];
    let extended = Options { rules: [&options.rules, rules].concat(), ..options.clone() };
    let mut bare = options.clone();
    // A name that only the new rules have would be unknown without them.
    let known = RuleInfo::all(&legalize::native_rules(), &options.rules);
    bare.disabled.retain(|name| known.iter().any(|known| known.name == *name || known.family == *name));
    let (without, (with, mut tried)) =
        rayon::join(|| pipeline::optimize(source, &bare), || fates(source, &extended, rules));
    let (without, with) = (verdict(without)?, verdict(with)?);
    // A runaway rule changes the output too, but only by using up the budget.
    let is_cut_short =
        with.iter().flat_map(|with| &with.report.functions).any(|each| each.saturation != Stop::Saturated);
    if text(&without) == text(&with) {
        // Other rules turned each result that was used back into what the output would have had anyway.
        for rule in &mut tried {
            if let Fate::Used { at } = &rule.fate {
                rule.fate = Fate::Lost { at: at.clone(), cycles: 0.0 };
            }
        }
    } else if sizes(&without) != sizes(&with) && !is_cut_short {
        let is_unused = |rule: &RuleTrial| rule.fate.has_fired() && !matches!(rule.fate, Fate::Used { .. });
        tried.par_iter_mut().enumerate().filter(|(_, rule)| is_unused(rule)).for_each(|(index, rule)| {
            let mut ablated = extended.clone();
            ablated.rules.remove(options.rules.len() + index);
            if sizes(&pipeline::optimize(source, &ablated)) != sizes(&with) {
                rule.fate = Fate::Enabled;
            }
        });
    }
    Ok(Trial { without, with, rules: tried })
}

fn text(output: &Result<Output, Error>) -> Option<&str> {
    output.as_ref().ok().map(|output| output.text.as_str())
}

/// Any new node may break a tie another way, so only these show that a rule has had an effect.
fn sizes(output: &Result<Output, Error>) -> Option<Vec<Size>> {
    output.as_ref().ok().map(|output| output.report.functions.iter().map(|function| function.after).collect())
}

/// Optimizes a module, and says what became of some of the rules that `options` load or that are built in.
pub fn fates(source: &Source, options: &Options, rules: &[Rule]) -> (Result<Output, Error>, Vec<RuleTrial>) {
    let Inspected { output, functions } =
        pipeline::inspect(source, options, |mut seen| (diagnose(&mut seen, rules), seen.search.saturation.stats));
    let trial = |(index, rule): (usize, &Rule)| {
        let mut stats = RuleStats::default();
        for own in functions.iter().filter_map(|(_, (_, stats))| stats.get(&rule.name)) {
            stats.matches += own.matches;
            stats.refusals += own.refusals;
            stats.rewrites += own.rewrites;
            stats.nodes += own.nodes;
            stats.nodes_caused += own.nodes_caused;
            stats.repeats += own.repeats;
            stats.is_stopped |= own.is_stopped;
        }
        let fate = functions.iter().map(|(_, (fates, _))| fates[index].clone()).reduce(Fate::furthest);
        RuleTrial { name: rule.name, stats, fate: fate.unwrap_or_else(nothing_searched) }
    };
    (output, rules.iter().enumerate().map(trial).collect())
}

/// Those of `rules` that add nothing on any of the modules, each with how far it got. `options` must load them.
pub fn never_fired<'r>(
    sources: &[Source],
    options: &Options,
    rules: &'r [Rule],
) -> Result<Vec<(&'r Rule, Fate)>, Error> {
    let mut idle: Vec<(&Rule, Fate)> = rules.iter().map(|rule| (rule, nothing_searched())).collect();
    let mut is_first = true;
    for source in sources {
        let inspected = pipeline::inspect(source, options, |mut seen| {
            let roots = idle::Roots::new(&seen.search.graph);
            let sources = Sources::new(&seen.search.graph);
            let fate = |&(rule, _): &(&Rule, Fate)| {
                let has_fired = seen.search.saturation.stats.get(&rule.name).is_some_and(|stats| stats.rewrites > 0);
                if has_fired {
                    return None;
                }
                let fate = not_loaded(seen.job, rule).unwrap_or_else(|| idle::fate(&mut seen, &roots, rule));
                Some(fate.at_source(&seen.search.graph, &sources))
            };
            idle.iter().map(fate).collect::<Vec<Option<Fate>>>()
        });
        let _ = verdict(inspected.output)?;
        let mut merged: Vec<Option<(&Rule, Fate)>> = idle.into_iter().map(Some).collect();
        for (_, fates) in inspected.functions {
            for (entry, fate) in merged.iter_mut().zip(fates) {
                let pair = entry.take().zip(fate);
                *entry = pair.map(|((rule, known), fate)| (rule, if is_first { fate } else { known.furthest(fate) }));
            }
            is_first = false;
        }
        idle = merged.into_iter().flatten().collect();
    }
    Ok(idle)
}

fn nothing_searched() -> Fate {
    Fate::NotLoaded { reason: "no function went through an e-graph".to_owned() }
}

/// Passes on every error but that the module has no legal form.
fn verdict(output: Result<Output, Error>) -> Result<Result<Output, Error>, Error> {
    match output {
        Ok(_) | Err(Error::Illegal(_)) => Ok(output),
        Err(other) => Err(other),
    }
}
