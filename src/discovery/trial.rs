//! Asks the optimizer which finds pay. A count of slots cannot tell: it knows neither registers nor latency, nor that
//! other rules imply a find.

use super::explore::Find;
use super::file::{self, Gain, Kept};
use crate::cost::Model;
use crate::diagnostic::Source;
use crate::pipeline::{self, Error, Options, Output};
use crate::rules::language;

/// A rule must save one part in this many of an input's cycles.
const LEAST_SHARE: u64 = 200;

pub struct Trials<'t> {
    pub source: &'t Source,
    pub options: &'t Options,
    pub model: &'t Model,
}

/// One run of the optimizer.
pub struct Outcome {
    /// `None` if the input has no legal form.
    pub cycles: Option<u64>,
    output: Option<Output>,
}

impl Outcome {
    pub fn of(result: Result<Output, Error>) -> Result<Outcome, Error> {
        match result {
            Ok(output) => {
                let cycles =
                    output.report.functions.iter().map(|function| function.after.cycles).fold(0, u64::saturating_add);
                Ok(Outcome { cycles: Some(cycles), output: Some(output) })
            }
            Err(Error::Illegal(_)) => Ok(Outcome { cycles: None, output: None }),
            Err(error) => Err(error),
        }
    }

    fn rank(&self) -> u64 {
        self.cycles.unwrap_or(u64::MAX)
    }

    /// Whether it is clearly faster.
    pub fn beats(&self, other: &Outcome) -> bool {
        self.rank().saturating_add(self.rank() / LEAST_SHARE) < other.rank()
    }

    pub fn is_slower_than(&self, cycles: Option<u64>) -> bool {
        self.rank() > cycles.unwrap_or(u64::MAX)
    }

    /// Whether the output owes something to a rule.
    pub fn uses(&self, kept: &Kept) -> bool {
        let mut functions = self.output.iter().flat_map(|output| &output.report.functions);
        functions.any(|function| function.rules_used.iter().any(|name| *name == *kept.find.rule.name))
    }

    /// Whether a rule added anything to an e-graph.
    pub fn applies(&self, kept: &Kept) -> bool {
        let mut stats =
            self.output.iter().flat_map(|output| &output.report.functions).flat_map(|function| &function.rules);
        stats.any(|(name, stats)| *name == *kept.find.rule.name && stats.rewrites > 0)
    }
}

impl Trials<'_> {
    /// The user's options with these rules added. They are proven and no code is kept, so nothing is checked again.
    pub fn options_with<'k>(&self, rules: impl IntoIterator<Item = &'k Kept>) -> Result<Options, Error> {
        let mut options = Options { skip_checker: true, refute_rules: false, advise: false, ..self.options.clone() };
        options.rules.extend(language::parse(&Source::new("discovered.rules", &file::text(self.model, rules)))?);
        Ok(options)
    }

    pub fn run<'k>(&self, rules: impl IntoIterator<Item = &'k Kept>) -> Result<Outcome, Error> {
        Outcome::of(pipeline::optimize(self.source, &self.options_with(rules)?))
    }

    /// Those of `finds` that make the input faster than `kept` does, whose outcome is `base`. It adds them all, and
    /// then drops each that is not missed, so that rules which pay only together stay.
    pub fn select(&self, kept: &[Kept], base: &Outcome, finds: Vec<Find>) -> Result<Vec<Kept>, Error> {
        let mut added: Vec<Kept> = finds.into_iter().map(|find| Kept { find, gain: None }).collect();
        let mut current = self.run(kept.iter().chain(&added))?;
        added.retain(|rule| current.applies(rule));
        let used: Vec<Kept> = added.iter().filter(|rule| current.uses(rule)).cloned().collect();
        if used.len() < added.len() && !used.is_empty() {
            let leaner = self.run(kept.iter().chain(&used))?;
            if !current.beats(&leaner) {
                (added, current) = (used, leaner);
            }
        } else if used.is_empty() && !current.beats(base) {
            return Ok(Vec::new());
        }
        // The finds that save least are the likeliest to go.
        for index in (0..added.len()).rev() {
            let rule = added.remove(index);
            let without = self.run(kept.iter().chain(&added))?;
            match current.cycles.filter(|_| current.beats(&without)) {
                Some(with) => {
                    let input = self.source.name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                    added.insert(index, Kept { gain: Some(Gain { input, without: without.cycles, with }), ..rule });
                }
                None => current = without,
            }
        }
        Ok(if current.beats(base) { added } else { Vec::new() })
    }

    /// The position of the rule without which the input is fastest. `outcome` is the one with them all.
    pub fn culprit(&self, rules: &[Kept], outcome: &Outcome) -> Result<usize, Error> {
        let mut best = (u64::MAX, rules.len() - 1);
        for index in (0..rules.len()).filter(|&index| outcome.cycles.is_none() || outcome.applies(&rules[index])) {
            best = best.min((self.run(rules[..index].iter().chain(&rules[index + 1..]))?.rank(), index));
        }
        Ok(best.1)
    }
}
