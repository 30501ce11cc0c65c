//! The shipped examples, for the page's menu.

use super::{Language, SAMPLE_IR};
use serde::Serialize;

/// The path and text of every module in `examples/kernels`.
const KERNELS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/example_files.rs"));

#[derive(Serialize)]
pub(super) struct Example {
    name: &'static str,
    text: &'static str,
    language: Language,
    /// The model to choose, where the triple leaves that open.
    target: Option<&'static str>,
}

pub(super) fn all() -> Vec<Example> {
    let module = |name, text, target| Example { name, text, language: Language::Ir, target };
    let mut examples = vec![
        module("sample.ll", SAMPLE_IR, None),
        Example { language: Language::C, ..module("square.c", include_str!("../../examples/square.c"), None) },
        module("square.ll", include_str!("../../examples/square.ll"), None),
    ];
    examples.extend(KERNELS.iter().map(|&(path, text)| module(path.trim_start_matches("examples/"), text, None)));
    examples.extend([
        module("intel/loop.ll", include_str!("../../examples/intel/loop.ll"), Some("xe")),
        module("intel/regions.ll", include_str!("../../examples/intel/regions.ll"), Some("genx")),
        module("intel/waves.ll", include_str!("../../examples/intel/waves.ll"), Some("xe")),
    ]);
    examples
}
