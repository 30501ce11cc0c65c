//! Which models a module can be tried on. Code for one NPU can be tried on the other, under that one's triple.

use crate::cost::{Model, built_in_models};
use std::ops::Range;

/// The built-in models of real targets.
pub(super) fn all() -> Vec<String> {
    specific_models().map(|model| model.name.clone()).collect()
}

pub(super) fn suiting(ir: &str) -> Vec<String> {
    let Some(architecture) = architecture(ir).map(|range| &ir[range]) else { return all() };
    let suits = |model: &&Model| model.fits(architecture) || (is_npu(architecture) && is_npu(&model.triples[0]));
    specific_models().filter(suits).map(|model| model.name.clone()).collect()
}

/// The module with the triple of the model `target`, if both are for NPUs. Its lines stay where they are.
pub(super) fn retargeted(ir: &str, target: &str) -> String {
    let mut text = ir.to_owned();
    if let Some(model) = specific_models().find(|model| model.name == target && is_npu(&model.triples[0]))
        && let Some(range) = architecture(ir).filter(|range| is_npu(&ir[range.clone()]))
    {
        text.replace_range(range, &model.triples[0]);
    }
    text
}

fn specific_models() -> impl Iterator<Item = &'static Model> {
    built_in_models().filter(|model| model.triples.first().is_some_and(|triple| triple != "*"))
}

fn is_npu(architecture: &str) -> bool {
    architecture.starts_with("aie")
}

/// Where the first part of the triple stands.
fn architecture(ir: &str) -> Option<Range<usize>> {
    let mut line_start = 0;
    for line in ir.split_inclusive('\n') {
        let mut words =
            line.trim_start_matches('\u{feff}').split(|letter: char| letter.is_whitespace() || letter == '=');
        if words.by_ref().filter(|word| !word.is_empty()).take(2).eq(["target", "triple"]) {
            let start = line.find('"')? + 1;
            let length = line[start..].find(['-', '"']).filter(|&length| length > 0)?;
            return Some(line_start + start..line_start + start + length);
        }
        line_start += line.len();
    }
    None
}
