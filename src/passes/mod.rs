//! The few steps that work on plain SSA, before import. Each has a name and a family, for `--disable`.
//!
//! A pass changes what an e-graph does not hold: calls, their signatures, and the phis of the skeleton. Its result is
//! another form of the whole function. That form gets an e-graph of its own, and the cheaper outcome is taken.

mod elements;
mod inline;
mod pack_phis;
mod unpack_sums;

pub use inline::inline_calls;

use crate::cost::Model;
use crate::ir::{Function, Module};

/// How a pass is listed and switched off.
pub struct Pass {
    pub name: &'static str,
    pub family: &'static str,
    /// The entry of a model's `rule_targets` that loads it.
    pub target: Option<&'static str>,
    pub summary: &'static str,
}

/// A pass that needs nothing but the function and the model.
pub struct PrePass {
    pub pass: Pass,
    /// `None` if the function has nothing for it to do.
    pub apply: fn(&Module, &Model, &Function) -> Option<Function>,
    /// Brings the module's declarations in line, given the function as it was. Declarations hold for all callers, so
    /// the result of a pass that has this is always taken.
    pub redeclare: Option<fn(&mut Module, &Function)>,
}

pub const INLINE: Pass = Pass {
    name: "inline",
    family: "inlining",
    target: None,
    summary: "copies small callees, memset and memcpy into a function, so that its nests are planned as a whole",
};

/// The pipeline does this one on the saturated graph, since it has to optimize the routines.
pub const SHARE_ROUTINE: Pass = Pass {
    name: "share-routine",
    family: "fit",
    target: None,
    summary: "calls one copy of a recipe, where room is short",
};

pub const PRE_PASSES: &[PrePass] = &[
    PrePass {
        pass: Pass {
            name: "element-by-value",
            family: "bf16-softening",
            target: Some("spirv"),
            summary: "passes a joint matrix's SYCL half or bfloat16 element as a plain value",
        },
        apply: elements::pass_elements_by_value,
        redeclare: Some(elements::redeclare_element_calls),
    },
    PrePass {
        pass: Pass {
            name: "pack-phis",
            family: "vectorize-joint",
            target: Some("packs"),
            summary: "carries the lanes of a vector in one phi",
        },
        apply: pack_phis::pack_phis,
        redeclare: None,
    },
    PrePass {
        pass: Pass {
            name: "unpack-sums",
            family: "vectorize-joint",
            target: Some("aie2"),
            summary: "carries a short vector of partial sums as one scalar, for plans to widen",
        },
        apply: unpack_sums::unpack_sums,
        redeclare: None,
    },
];

pub fn all() -> impl Iterator<Item = &'static Pass> {
    PRE_PASSES.iter().map(|pre_pass| &pre_pass.pass).chain([&INLINE, &SHARE_ROUTINE])
}
