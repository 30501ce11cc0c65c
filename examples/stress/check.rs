//! Holds the optimizer to its promises on one module.

use aie_eqsat::cost::{self, Model};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir::{self, Module};
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, ExtractorKind};
use aie_eqsat::verify::{self, Effort, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Good,
    /// It was refused since it fits no core, and is good for a larger one.
    TooLarge,
    /// The input has an operation with no legal form.
    Refused,
    /// The output may be right, but `verify` cannot tell.
    Unjudged,
    Dearer,
    Illegal,
    /// The optimizer's own checker refused a plan, so the output is the one without it.
    Stopped,
    Wrong,
    /// A panic, or a failure of the optimizer's own checks.
    Broken,
}

pub struct Finding {
    pub verdict: Verdict,
    pub detail: String,
    pub output: Option<String>,
}

impl Finding {
    pub fn of_stopped_plan(output: &pipeline::Output) -> Option<Finding> {
        let mismatch = output.report.functions.iter().find_map(|function| function.mismatch.clone())?;
        Some(Finding { verdict: Verdict::Stopped, detail: mismatch, output: Some(output.text.clone()) })
    }

    pub fn of_error(error: &pipeline::Error) -> Finding {
        let verdict = if matches!(error, pipeline::Error::Illegal(_)) { Verdict::Refused } else { Verdict::Broken };
        Finding { verdict, detail: error.to_string(), output: None }
    }
}

/// Most seeds are for the default mode. Few are for the exact extractor, which takes most of a run's time.
pub fn options_for(seed: u64) -> pipeline::Options {
    let fp = match seed % 8 {
        3 => FpMode::Flush,
        7 => FpMode::Fast,
        _ => FpMode::Exact,
    };
    let extractor = if seed % 31 == 1 { ExtractorKind::Exact } else { ExtractorKind::Greedy };
    pipeline::Options { fp, extractor, ..Default::default() }
}

/// A module that is refused for its size is judged for a larger core, so that its operations are still tested.
pub fn check(model: &Model, text: &str, options: &pipeline::Options, effort: Effort) -> Finding {
    let finding = check_once(model, text, options, effort);
    if finding.verdict != Verdict::Refused {
        return finding;
    }
    let overrides = ["memory.program_bytes=16777216", "memory.stack_bytes=1048576"].map(String::from).into();
    match check_once(model, text, &pipeline::Options { overrides, ..options.clone() }, effort) {
        Finding { verdict: Verdict::Good, output, .. } => Finding { verdict: Verdict::TooLarge, output, ..finding },
        roomy => roomy,
    }
}

fn check_once(model: &Model, text: &str, options: &pipeline::Options, effort: Effort) -> Finding {
    let source = Source::new("before.ll", text);
    let run = std::panic::AssertUnwindSafe(|| match pipeline::optimize(&source, options) {
        Ok(output) if let Some(finding) = Finding::of_stopped_plan(&output) => finding,
        Ok(output) => {
            let is_repaired = output.report.functions.iter().any(|function| !function.repaired.is_empty());
            let options = verify::Options { fp: options.fp, effort, ..Default::default() };
            let (verdict, detail) = judge(model, &source, &output.text, is_repaired, &options)
                .err()
                .unwrap_or((Verdict::Good, String::new()));
            Finding { verdict, detail, output: Some(output.text) }
        }
        Err(error) => Finding::of_error(&error),
    });
    std::panic::catch_unwind(run).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Finding { verdict: Verdict::Broken, detail: format!("panic: {}", message.unwrap_or_default()), output: None }
    })
}

fn judge(
    model: &Model,
    input: &Source,
    output: &str,
    is_repaired: bool,
    options: &verify::Options,
) -> Result<(), (Verdict, String)> {
    let parse = |source: &Source| ir::parse(source).map_err(|error| (Verdict::Broken, error.to_string()));
    let (before, after) = (parse(input)?, parse(&Source::new("after.ll", output))?);
    if let Some(diagnostic) = cost::check(model, &after).first() {
        return Err((Verdict::Illegal, diagnostic.to_string()));
    }
    match verify::compare(&before, &after, options).outcome {
        Outcome::Same => {}
        Outcome::Different(how) => return Err((Verdict::Wrong, how)),
        Outcome::CannotTell(why) => return Err((Verdict::Unjudged, why)),
    }
    // Only making an input legal or exact may cost anything. The last definition is the one that calls the others.
    let cycles = |module: &Module| {
        let entry = module.functions.iter().rfind(|function| !function.is_declaration());
        entry.map_or(0, |entry| cost::estimate(model, module, entry).cycles)
    };
    match (!is_repaired).then(|| (cycles(&before), cycles(&after))) {
        Some((before, after)) if after > before => Err((Verdict::Dearer, format!("{before} cycles became {after}"))),
        _ => Ok(()),
    }
}
