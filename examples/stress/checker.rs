//! The verdict of the optimizer's own checker on one module, for counting what it cannot vouch for.

use crate::check::{Finding, Verdict};
use aie_eqsat::cost::Device;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir::Module;
use aie_eqsat::ops::FpMode;
use aie_eqsat::verify::{self, Checked};
use aie_eqsat::{ir, pipeline};

/// `Wrong` if the checker finds a difference in some function, and `Unjudged` if it is inconclusive for one.
pub fn check(text: &str, options: &pipeline::Options) -> Finding {
    let source = Source::new("before.ll", text);
    let output = match pipeline::optimize(&source, options) {
        Ok(output) => output,
        Err(error) => return Finding::of_error(&error),
    };
    if let Some(finding) = Finding::of_stopped_plan(&output) {
        return finding;
    }
    let (verdict, detail) = match (ir::parse(&source), ir::parse(&Source::new("after.ll", &output.text))) {
        (Ok(before), Ok(after)) => judge(before, &after, options.fp),
        (Err(error), _) | (_, Err(error)) => (Verdict::Broken, error.to_string()),
    };
    Finding { verdict, detail, output: Some(output.text) }
}

fn judge(mut before: Module, after: &Module, fp: FpMode) -> (Verdict, String) {
    let originals = before.functions.clone();
    for added in &after.functions {
        if !before.defines(added.name) {
            before.add_function(added.clone());
        }
    }
    let mut worst = (Verdict::Good, String::new());
    for original in originals.iter().filter(|function| !function.is_declaration()) {
        let Some(rewritten) = after.function(original.name) else { continue };
        if rewritten.print() == original.print() {
            continue;
        }
        let checked = verify::check_rewrite(&before, original, rewritten, fp, Some(Device::default()));
        let verdict = match checked {
            Checked::Agrees => continue,
            Checked::Differs(_) => Verdict::Wrong,
            Checked::Inconclusive(_) => Verdict::Unjudged,
        };
        worst = worst.max((verdict, format!("@{}: {checked}", original.name)));
    }
    worst
}
