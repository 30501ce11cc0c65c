//! How long a loop's body will be, which decides whether it is worth a version that can be pipelined deeply.

use super::kernel::{Expr, ExprId, Kernel};
use crate::graph::Graph;
use crate::ir::Type;
use crate::ops::{FpMode, Generation, Generic};
use rustc_hash::FxHashMap;

/// What an expression is a function of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Constants,
    /// One load of a bf16.
    Load(ExprId),
    Many,
}

/// The count of its expressions. Under `--fp fast`, synthesis makes a dear function of one bf16 as short as any other,
/// however long its formula. So that function counts only as its load.
pub fn body_length(graph: &Graph, kernel: &Kernel, listing: &[ExprId]) -> usize {
    let has_tables = graph.model.memory.table_bytes > 0 && Generation::of_targets(&graph.model.rule_targets).is_some();
    if graph.fp < FpMode::Fast || !has_tables {
        return listing.len();
    }
    let mut sources: FxHashMap<ExprId, Source> = FxHashMap::default();
    let (mut has_dear_function, mut left) = (false, 0);
    for &id in listing {
        let joined = |so_far: Source, operand: &ExprId| match (so_far, sources[operand]) {
            (Source::Constants, other) | (other, Source::Constants) => other,
            (a, b) if a == b => a,
            _ => Source::Many,
        };
        let source = match &kernel[id].expr {
            Expr::Invariant(class) if graph.constant(*class).is_some() => Source::Constants,
            Expr::Load { .. } if kernel[id].ty == Type::BF16 => Source::Load(id),
            Expr::Apply(operation, operands) => {
                let source = operands.iter().fold(Source::Constants, joined);
                let is_dear = operation.op.is_approximated() || operation.op.is(Generic::FDiv);
                has_dear_function |= is_dear && matches!(source, Source::Load(_));
                source
            }
            _ => Source::Many,
        };
        left += usize::from(source == Source::Many || source == Source::Load(id));
        sources.insert(id, source);
    }
    if has_dear_function { left } else { listing.len() }
}
