//! Rules on what an e-graph does not hold: the phis of the skeleton, and the signatures of calls.
//!
//! Each gives another statement of a whole function. That gets an e-graph of its own, and the cheaper result is taken.

use super::{intel, pack_phis, unpack_sums};
use crate::cost::Model;
use crate::ir::{Function, Module};

pub struct Restatement {
    pub name: &'static str,
    pub family: &'static str,
    /// The entry of a model's `rule_targets` that loads it.
    pub target: &'static str,
    pub summary: &'static str,
    pub apply: fn(&Module, &Model, &Function) -> Option<Function>,
    /// Brings the module's declarations in line, given the function as it was. Since they hold for all callers, a
    /// restatement that has this leaves no choice.
    pub redeclare: Option<fn(&mut Module, &Function)>,
}

pub const RESTATEMENTS: &[Restatement] = &[
    Restatement {
        name: "element-by-value",
        family: "bf16-softening",
        target: "spirv",
        summary: "passes a joint matrix's SYCL half or bfloat16 element as a plain value",
        apply: intel::pass_elements_by_value,
        redeclare: Some(intel::redeclare_element_calls),
    },
    Restatement {
        name: "pack-phis",
        family: "vectorize-joint",
        target: "packs",
        summary: "carries the lanes of a vector in one phi",
        apply: pack_phis::pack_phis,
        redeclare: None,
    },
    Restatement {
        name: "unpack-sums",
        family: "vectorize-joint",
        target: "aie2",
        summary: "carries a short vector of partial sums as one scalar, for plans to widen",
        apply: unpack_sums::unpack_sums,
        redeclare: None,
    },
];
