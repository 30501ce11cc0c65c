//! The graph as text, one node a line.
//!
//! ```text
//! v7: i32 = add v5, v6  => v5
//! v9 = store v7, v3  ; by plan-nest
//! ```
//!
//! `=>` lists the classes that may stand in for the node's class, and `==` the node that it was merged with.

use super::{Graph, Id, Kind, LoopParts};
use std::fmt;

impl fmt::Display for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("; `=>` names what may stand in for a value, and `==` what it was merged with\n")?;
        (0..self.node_count()).try_for_each(|id| self.write_node(f, id.into(), &self.node(id.into()).children))
    }
}

impl Graph<'_> {
    /// `operands` are the node's children, or the nodes that were chosen for them.
    pub fn write_node(&self, out: &mut impl fmt::Write, id: Id, operands: &[Id]) -> fmt::Result {
        let node = self.node(id);
        write!(out, "v{id}")?;
        if !node.is_statement() {
            write!(out, ": {}", node.ty)?;
        }
        write!(out, " = {}", node.name())?;
        match &node.kind {
            Kind::Constant(constant) => write!(out, " {constant}")?,
            Kind::Var(var) | Kind::Bind(var) => write!(out, " %{}.{}", self.var(*var).name.unwrap_or_default(), var.0)?,
            Kind::Call { callee, .. } => write!(out, " @{callee}")?,
            Kind::Loop(info) => write!(out, " with index v{}:", self.loop_info(*info).index)?,
            _ => {}
        }
        let list = |ids: &[Id]| ids.iter().map(|id| format!("v{id}")).collect::<Vec<_>>().join(", ");
        match node.kind {
            Kind::Loop(info) if operands.len() == node.children.len() => {
                let LoopParts { trips, body, inits, nexts, lasts } = self.loop_parts(info, operands);
                write!(out, " trips v{trips}, body v{body}")?;
                for (label, ids) in [("first", inits), ("next", nexts), ("last", lasts)] {
                    if !ids.is_empty() {
                        write!(out, ", {label} [{}]", list(ids))?;
                    }
                }
            }
            _ if operands.is_empty() => {}
            _ => write!(out, " {}", list(operands))?,
        }
        let oldest = self.members(id)[0];
        if oldest == id {
            self.refinements(id).try_for_each(|refinement| write!(out, "  => v{refinement}"))?;
        } else {
            write!(out, "  == v{oldest}")?;
        }
        if let Some(rule) = self.origin_of(id).rule {
            write!(out, "  ; by {rule}")?;
        }
        writeln!(out)
    }
}
