//! Synthesis: a recipe for any function of one bf16 or 8-bit value, found from its results alone.
//!
//! Such a function has at most 65,536 cases. It is evaluated on all of them, which gives the results that each input
//! may have. The cheapest form that stays within those, and whose table fits, becomes one more alternative in the
//! e-graph.
//!
//! **Why it is sound.** The searches only propose. A recipe is offered only after [`Formula::evaluate`] has run it on
//! every input, by the same meanings that the interpreter and the prover use, and each result was allowed. That run
//! also shows that every look-up stays inside its table. So soundness rests on `allowed`, on `sites`, which reads the
//! function off the graph, and on `build`, which writes the recipe back.
//!
//! | File | Its job |
//! |---|---|
//! | `sites` | Finds the functions of one value in the e-graph |
//! | `formula` | A lane-wise expression, and its evaluation |
//! | `allowed` | The results that each input may have, by `--fp` mode |
//! | `span` | The inputs that need a table, and the symmetry that halves them |
//! | `direct`, `float_lines`, `pieces` | A table of results, one of lines in bf16, and one of polynomials on the bits |
//! | `residuals` | A table of results that is compressed, as lines and what they miss |
//! | `patches` | The selects that mend NaNs, subnormals and whatever else lies outside the table |
//! | `table`, `build` | A table's bytes, and a recipe as nodes |

mod allowed;
mod build;
mod direct;
mod float_lines;
mod formula;
mod patches;
mod pieces;
mod residuals;
mod sites;
mod span;
mod table;
#[cfg(test)]
mod tests;

pub use sites::{Offers, offer_recipes};
pub use table::Table;

use crate::ir::Type;
use crate::ops::{Arithmetic, FpMode, Quirk};
use allowed::{Results, Use};
use formula::Formula;
use rustc_hash::FxHashMap;
use span::Span;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use table::Layout;

/// No table is larger, whatever the model allows. It is half of a core's data memory.
const MAX_TABLE_BYTES: u64 = 32 * 1024;

/// A way to compute a function.
#[derive(Debug)]
struct Recipe {
    formula: Formula,
    tables: Vec<Arc<Table>>,
}

impl Recipe {
    fn table_bytes(&self) -> u64 {
        self.tables.iter().map(|table| table.bytes()).sum()
    }
}

/// What a recipe has to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Device {
    /// The length of a table's rows for the vector look-up.
    row_bytes: u32,
    arithmetic: Arithmetic,
}

/// A form that has yet to be fitted.
struct Candidate<'c> {
    /// About how many instructions it takes for a register of lanes.
    cost: u32,
    table_bytes: u64,
    /// Whether it fits any function, so that it is worth advising a larger table for.
    is_sure: bool,
    fit: Box<dyn Fn() -> Option<Recipe> + 'c>,
}

#[derive(Clone, Debug, Default)]
struct Found {
    recipe: Option<Arc<Recipe>>,
    /// The least table that would allow a much cheaper recipe.
    wanted_bytes: Option<u64>,
}

/// What one run has worked out. Each entry depends on its key alone, so it matters not which thread makes it.
#[derive(Default)]
pub struct Synthesizer {
    results: Memo<(Formula, FpMode, Use), Option<Arc<Results>>>,
    found: Memo<(Arc<Results>, Device, u64), Found>,
}

struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Memo<K, V> {
        Memo(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries().get(&key) {
            return known.clone();
        }
        let value = make();
        entries().entry(key).or_insert(value).clone()
    }
}

impl Synthesizer {
    fn results(&self, function: &Formula, fp: FpMode, usage: Use) -> Option<Arc<Results>> {
        self.results.get_or_make((function.clone(), fp, usage), || Results::of(function, fp, usage).map(Arc::new))
    }

    fn find(&self, results: &Arc<Results>, device: Device, table_bytes: u64) -> Found {
        let table_bytes = table_bytes.min(MAX_TABLE_BYTES);
        self.found.get_or_make((results.clone(), device, table_bytes), || search(results, device, table_bytes))
    }
}

/// Tries the candidates from the cheapest up.
fn search(results: &Results, device: Device, table_bytes: u64) -> Found {
    let doubled = Layout::Doubled { row_bytes: device.row_bytes };
    let spans = Span::all(results);
    let mut candidates: Vec<Candidate> = Vec::new();
    for span in &spans {
        for layout in [doubled, Layout::Plain] {
            candidates.extend(direct::candidates(results, span, layout));
        }
        candidates.extend(float_lines::candidates(results, span, doubled));
        candidates.extend(residuals::candidates(results, span, doubled));
        candidates.extend(pieces::candidates(results, span, doubled));
    }
    candidates.retain(|candidate| candidate.table_bytes <= MAX_TABLE_BYTES);
    candidates.sort_by_key(|candidate| (candidate.cost, candidate.table_bytes));
    let (fitting, too_large): (Vec<_>, Vec<_>) = candidates.iter().partition(|each| each.table_bytes <= table_bytes);
    let best = fitting.into_iter().find_map(|candidate| {
        let fitted = (candidate.fit)()?;
        let recipe = patches::mend(fitted, results)?;
        is_right(&recipe, results, device.arithmetic).then_some((candidate.cost, recipe))
    });
    let is_much_cheaper = |candidate: &Candidate| best.as_ref().is_none_or(|&(cost, _)| 2 * candidate.cost <= cost);
    let wanted = too_large.into_iter().filter(|candidate| candidate.is_sure && is_much_cheaper(candidate));
    Found {
        wanted_bytes: wanted.map(|candidate| candidate.table_bytes).min(),
        recipe: best.map(|(_, recipe)| Arc::new(recipe)),
    }
}

/// The one test that a recipe has to pass. One that uses the float unit passes it whichever way each unconfirmed quirk
/// of that unit falls.
fn is_right(recipe: &Recipe, results: &Results, arithmetic: Arithmetic) -> bool {
    let has = |name: &str| recipe.formula.operations().any(|(_, op)| op.name() == name);
    let uses_float_unit = recipe.formula.operations().any(|(ty, op)| ty == Type::F32 && op.is_virtual());
    let is_met = |quirk: &Quirk| match quirk {
        Quirk::WideningFlushes => has("acc.widen"),
        // These are of intrinsics that no recipe has.
        Quirk::TwoStepAddmac | Quirk::InexactReciprocal => false,
        _ => uses_float_unit,
    };
    let open = arithmetic.unconfirmed.iter().filter(is_met).fold(0, |bits, quirk| bits | 1 << quirk as u8);
    let holds = |guess: u8| {
        let quirks = arithmetic.assuming(guess);
        let computed = recipe.formula.evaluate_with(quirks, &results.inputs(), &recipe.tables, &|_| 0);
        computed.is_some_and(|computed| {
            (0..).zip(computed).all(|(input, bits)| bits.is_some_and(|bits| results.allows(input, bits)))
        })
    };
    recipe.formula.result_type() == results.ty && (0..=open).filter(|guess| guess & !open == 0).all(holds)
}
