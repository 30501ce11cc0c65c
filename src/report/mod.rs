//! What a run did, as data. `docs/optimizing.md` describes its JSON form.

mod assumed;
mod loops;
mod origin;
mod summary;

pub use assumed::{Assumed, AssumedSize};
pub use loops::LoopCost;
pub(crate) use loops::{InputLoop, InputLoops};
pub use origin::{Origin, Origins};
pub use summary::{Cycles, Remark, Summary};

use crate::cost::{Estimate, Flaw, Model};
use crate::diagnostic::Source;
use crate::ir::{Function, Name};
use crate::ops::FpMode;
use crate::rules::{RuleStats, Stop};
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};

const FORMAT_VERSION: u32 = 1;

/// Its `Display` form is the short summary.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub version: u32,
    pub tool_version: &'static str,
    pub input: String,
    pub model: String,
    pub fp: FpMode,
    #[serde(serialize_with = "with_summaries")]
    pub functions: Vec<FunctionReport>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FunctionReport {
    pub name: Name,
    #[serde(rename = "changed")]
    pub is_changed: bool,
    /// Why the function never went through an e-graph.
    pub left_alone: Option<&'static str>,
    /// Its own floating-point mode, if it was given one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fp: Option<FpMode>,
    /// The scheduler's estimates.
    pub before: Size,
    pub after: Size,
    /// The run-time sizes at which both are estimated.
    pub assumed: Assumed,
    /// Where a lack of room slows it down.
    pub with_more_room: Option<MoreRoom>,
    /// The data memory that its synthesized tables take.
    pub table_bytes: u64,
    pub with_larger_tables: Option<LargerTables>,
    /// Extraction's objective, in cycles. For an input that is illegal or inexact it is the scheduler's estimate.
    pub cost_before: f64,
    pub cost_after: f64,
    /// No program in the e-graph has a lower objective.
    pub lower_bound: f64,
    pub optimal: bool,
    pub saturation: Stop,
    /// The added rule that kept rewriting its own results, if the search was cut short.
    pub runaway: Option<Name>,
    pub repaired: Vec<Repair>,
    /// The functions whose bodies were copied into this one.
    pub inlined: BTreeSet<Name>,
    /// The shared routines that it calls in place of recipes.
    pub shared: BTreeSet<Name>,
    /// The checker's verdict on the output, if it has a plan.
    pub checked: Option<String>,
    /// How a plan differed from the input, if the checker had to leave one out. That is a fault of the optimizer.
    pub mismatch: Option<String>,
    pub loops: Vec<LoopReport>,
    /// The looser floating-point modes that would gain much.
    pub relaxed: Vec<Relaxed>,
    /// The rules that the output owes something to.
    pub rules_used: BTreeSet<Name>,
    /// What each rule did to the e-graph.
    pub rules: BTreeMap<Name, RuleStats>,
    pub phases: Vec<PhaseReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Size {
    pub cycles: u64,
    /// Whether `cycles` is per round of an endless loop, rather than per call.
    #[serde(rename = "per_round")]
    pub is_per_round: bool,
    pub bytes: u64,
    pub stack: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Repair {
    pub flaw: Flaw,
    pub operation: String,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoopReport {
    pub line: usize,
    /// For a module that was compiled from C or C++. `line` is then a line of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// How it was vectorized, if it was.
    pub plan: Option<String>,
    /// What kept it scalar or slow, and what would lift that.
    pub remark: Option<String>,
    #[serde(rename = "floating_point")]
    pub has_float_arithmetic: bool,
    /// For a loop that something kept scalar.
    pub prospect: Option<Prospect>,
    /// `None` if no loop of the output stands for it on the likely path.
    pub cost: Option<LoopCost>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Prospect {
    /// The loop's share of the output's cycles.
    pub cycles: u64,
    /// The same, if a trip could fill a register with each of its loads and stores and take no longer.
    pub as_vectors: u64,
}

/// The scheduler's estimate for a function on a core so large that nothing in the module has to give up speed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MoreRoom {
    pub cycles: u64,
    /// That core's memories, where they are larger than the model's.
    pub program_bytes: Option<u64>,
    pub stack_bytes: Option<u64>,
}

/// The scheduler's estimate for a function, had `memory.table_bytes` been larger.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LargerTables {
    pub cycles: u64,
    pub table_bytes: u64,
}

/// The scheduler's estimate for a function, had it been optimized in another mode.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Relaxed {
    pub fp: FpMode,
    pub cycles: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PhaseReport {
    pub name: &'static str,
    /// The size of the e-graph when the phase ended.
    pub nodes: usize,
    pub classes: usize,
    pub seconds: f64,
}

/// A summary is made only when it is shown, since advice and origins are added to a function's report afterwards.
fn with_summaries<S: Serializer>(functions: &[FunctionReport], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Summarized<'r> {
        #[serde(flatten)]
        report: &'r FunctionReport,
        summary: Summary,
    }
    serializer.collect_seq(functions.iter().map(|report| Summarized { report, summary: report.summary() }))
}

impl Report {
    pub(crate) fn new(source: &Source, model: &Model, fp: FpMode, warnings: Vec<String>) -> Report {
        let (input, model) = (source.name.to_string(), model.name.clone());
        Report {
            version: FORMAT_VERSION,
            tool_version: env!("CARGO_PKG_VERSION"),
            input,
            model,
            fp,
            functions: Vec::new(),
            warnings,
        }
    }
}

impl FunctionReport {
    pub(crate) fn unchanged(function: &Function, estimate: &Estimate) -> FunctionReport {
        FunctionReport {
            name: function.name,
            is_changed: false,
            left_alone: None,
            fp: None,
            before: Size::of(estimate),
            after: Size::of(estimate),
            assumed: Assumed::default(),
            with_more_room: None,
            table_bytes: 0,
            with_larger_tables: None,
            cost_before: estimate.cycles as f64,
            cost_after: estimate.cycles as f64,
            lower_bound: 0.0,
            optimal: false,
            saturation: Stop::Saturated,
            runaway: None,
            repaired: Vec::new(),
            inlined: BTreeSet::new(),
            shared: BTreeSet::new(),
            checked: None,
            mismatch: None,
            loops: Vec::new(),
            relaxed: Vec::new(),
            rules_used: BTreeSet::new(),
            rules: BTreeMap::new(),
            phases: Vec::new(),
        }
    }
}

impl Size {
    pub(crate) fn of(estimate: &Estimate) -> Size {
        Size {
            cycles: estimate.cycles,
            is_per_round: estimate.is_endless,
            bytes: estimate.bytes,
            stack: estimate.stack,
        }
    }
}
