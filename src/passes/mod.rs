//! The few steps that work on plain SSA, before import. Each has a name and a family, for `--disable`.
//!
//! A pass changes what an e-graph does not hold: stack slots, calls, their signatures, and the phis of the skeleton.
//! The [`CLEANUPS`] run first, one after the other. Each of the rest gives another form of the whole function, which
//! gets an e-graph of its own, and the cheapest outcome is taken.

mod edit;
mod elements;
mod inline;
mod narrow_phis;
mod pack_phis;
mod promote_slots;
mod reload_lanes;
mod round_early;
mod search_whole_range;
mod split_aggregates;
mod tidy_loops;
mod unpack_sums;

pub use inline::inline_calls;

use crate::cost::Model;
use crate::ir::{Function, Module};
use crate::ops::{AIE_TARGETS, FpMode};
use std::borrow::Cow;

/// How a pass is listed and switched off.
pub struct Pass {
    pub name: &'static str,
    pub family: &'static str,
    /// The entries of a model's `rule_targets` that load it. With none, every model does.
    pub targets: &'static [&'static str],
    /// The strictest mode in which it runs.
    pub fp: FpMode,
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
    targets: &[],
    fp: FpMode::Exact,
    summary: "copies small callees, memset and memcpy into a function, so that its nests are planned as a whole",
};

/// The pipeline does this one on the saturated graph, since it has to optimize the routines.
pub const SHARE_ROUTINE: Pass = Pass {
    name: "share-routine",
    family: "fit",
    targets: &[],
    fp: FpMode::Exact,
    summary: "calls one copy of a recipe, where room is short",
};

/// The pipeline does this one on the graph too, once loops have their plans.
pub const SYNTHESIZE: Pass = Pass {
    name: "synthesize",
    family: "synthesis",
    targets: AIE_TARGETS,
    fp: FpMode::Exact,
    summary: "fits a table or a piecewise polynomial to a function of one bf16 or 8-bit value",
};

/// The pipeline tries this one on each program that it emits, since only then are the recipes chosen.
pub const SPLIT_LOOP: Pass = Pass {
    name: "split-loop",
    family: "fit",
    targets: AIE_TARGETS,
    fp: FpMode::Exact,
    summary: "runs a loop that is short of vector registers as two, which hand a value on through the output",
};

/// Passes whose result is never worse than their input, and that bring loops into the form that planning needs.
pub const CLEANUPS: &[PrePass] = &[
    cleanup("promote-slots", "keeps the scalars of stack slots in registers", promote_slots::promote_slots),
    cleanup(
        "split-aggregates",
        "carries each member of a struct in a phi of its own",
        split_aggregates::split_aggregates,
    ),
    cleanup("narrow-phis", "carries round a loop only the bits that are read", narrow_phis::narrow_phis),
    cleanup(
        "tidy-loops",
        "computes a loop's bound before it, and drops ways out that are never taken",
        tidy_loops::tidy_loops,
    ),
    PrePass {
        pass: Pass {
            name: "round-early",
            family: "float-softening",
            targets: AIE_TARGETS,
            fp: FpMode::Fast,
            summary: "rounds an exponential to bf16 at once, where only bf16 results depend on it",
        },
        apply: round_early::round_early,
        redeclare: None,
    },
];

const fn cleanup(
    name: &'static str,
    summary: &'static str,
    apply: fn(&Module, &Model, &Function) -> Option<Function>,
) -> PrePass {
    PrePass {
        pass: Pass { name, family: "cleanup", targets: AIE_TARGETS, fp: FpMode::Exact, summary },
        apply,
        redeclare: None,
    }
}

/// The function after the cleanups that `runs` allows, with the names of those that changed it.
pub fn clean_up<'f>(
    module: &Module,
    model: &Model,
    function: &'f Function,
    runs: &dyn Fn(&Pass) -> bool,
) -> (Cow<'f, Function>, Vec<&'static str>) {
    let mut form = Cow::Borrowed(function);
    let mut names = Vec::new();
    for cleanup in CLEANUPS.iter().filter(|cleanup| runs(&cleanup.pass)) {
        if let Some(cleaner) = (cleanup.apply)(module, model, &form) {
            form = Cow::Owned(cleaner);
            names.push(cleanup.pass.name);
        }
    }
    (form, names)
}

pub const PRE_PASSES: &[PrePass] = &[
    PrePass {
        pass: Pass {
            name: "element-by-value",
            family: "bf16-softening",
            targets: &["spirv"],
            fp: FpMode::Exact,
            summary: "passes a joint matrix's SYCL half or bfloat16 element as a plain value",
        },
        apply: elements::pass_elements_by_value,
        redeclare: Some(elements::redeclare_element_calls),
    },
    PrePass {
        pass: Pass {
            name: "pack-phis",
            family: "vectorize-joint",
            targets: &[],
            fp: FpMode::Exact,
            summary: "carries the lanes of a vector in one phi",
        },
        apply: pack_phis::pack_phis,
        redeclare: None,
    },
    PrePass {
        pass: Pass {
            name: "unpack-sums",
            family: "vectorize-joint",
            targets: AIE_TARGETS,
            fp: FpMode::Exact,
            summary: "carries a short vector of partial sums as one scalar, for plans to widen",
        },
        apply: unpack_sums::unpack_sums,
        redeclare: None,
    },
    PrePass {
        pass: Pass {
            name: "search-whole-range",
            family: "vectorize-joint",
            targets: AIE_TARGETS,
            fp: FpMode::Exact,
            summary: "turns a search with an early exit into a reduction, where all its memory exists",
        },
        apply: search_whole_range::search_whole_range,
        redeclare: None,
    },
    PrePass {
        pass: Pass {
            name: "reload-lanes",
            family: "vectorize-joint",
            targets: AIE_TARGETS,
            fp: FpMode::Exact,
            summary: "reads from memory the lanes that a loop takes from a loaded vector",
        },
        apply: reload_lanes::reload_lanes,
        redeclare: None,
    },
];

pub fn all() -> impl Iterator<Item = &'static Pass> {
    CLEANUPS.iter().chain(PRE_PASSES).map(|pre_pass| &pre_pass.pass).chain([
        &INLINE,
        &SYNTHESIZE,
        &SPLIT_LOOP,
        &SHARE_ROUTINE,
    ])
}
