//! The words in the picture of an e-graph.

use crate::authoring;
use crate::cost::{Flaw, UNITS_PER_CYCLE};
use crate::graph::{Graph, Id, Kind};

/// What a class that the input does not name is called where it is an operand.
pub(super) fn class(graph: &Graph, class: Id) -> String {
    let first = graph.members(class)[0];
    match &graph.node(first).kind {
        Kind::Constant(_) => node(graph, first),
        Kind::Var(_) => Some(node(graph, first)).filter(|name| name != "var").unwrap_or_else(|| format!("v{class}")),
        _ => format!("e{class}"),
    }
}

/// A node without its operands. Its box shows its type.
pub(super) fn node(graph: &Graph, id: Id) -> String {
    match graph.node(id).kind {
        Kind::Constant(_) | Kind::Var(_) | Kind::Effect { .. } => authoring::label(graph, id),
        Kind::Apply(operation) => operation.op.short_name().to_owned(),
        _ => graph.node(id).name().to_owned(),
    }
}

/// The cycles for which a node holds each resource, or why it cannot be extracted.
pub(super) fn price(graph: &Graph, id: Id) -> String {
    match graph.pricing().price(id) {
        Ok(price) if price.serial > 0 => format!("{} cycles", price.serial),
        Ok(price) => {
            let uses = price.uses.iter().filter_map(|&(resource, units)| {
                let cycles = (f64::from(units) / f64::from(UNITS_PER_CYCLE) * 100.0).round() / 100.0;
                Some(format!("{} {cycles}", graph.model.resources().nth(resource.into())?))
            });
            uses.collect::<Vec<_>>().join(", ")
        }
        Err(Flaw::Inexact) => "inexact".to_owned(),
        Err(Flaw::Misaligned) => "may be misaligned".to_owned(),
        Err(_) => "needs lowering".to_owned(),
    }
}
