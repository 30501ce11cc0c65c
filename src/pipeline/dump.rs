//! What `--dump` shows of a function's way through the stages.

use super::{Candidate, Search};
use crate::graph::Id;
use std::fmt::Write;

/// A point in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dump {
    /// The function after inlining and the other passes
    Passes,
    /// The e-graph as imported
    Import,
    /// The e-graph after simplification
    Simplify,
    /// The loop IR of each nest, re-rolled
    Loops,
    /// The e-graph with its loop plans
    Plan,
    /// The e-graph after the rewrite stage, which softens
    Rewrite,
    /// The saturated e-graph, after the lower and rescue stages
    Legalize,
    /// The nodes that extraction chose, each with its chosen operands
    Extract,
    /// The best function, whether or not it replaces the input
    Emit,
}

impl Search<'_> {
    /// Keeps the e-graph's text, if `wanted` is the stage that has just ended.
    pub(super) fn dump_graph(&mut self, wanted: Option<Dump>, ended: Dump) {
        if wanted == Some(ended) {
            self.dump = Some(self.graph.to_string());
        }
    }

    /// The text for a stage, once the search is over.
    pub(super) fn take_dump(&mut self, wanted: Dump, candidate: Option<&Candidate>) -> Option<String> {
        match wanted {
            Dump::Passes => Some(self.graph.function.print() + "\n"),
            Dump::Emit => Some(candidate?.function.print() + "\n"),
            Dump::Extract => {
                let mut chosen: Vec<_> = candidate?.picks.operands.iter().collect();
                chosen.sort_unstable();
                let mut text = String::new();
                chosen
                    .into_iter()
                    .try_for_each(|(&id, operands)| self.graph.write_node(&mut text, id, operands))
                    .ok()?;
                Some(text)
            }
            _ => self.dump.take(),
        }
    }

    /// Keeps the loop IR, with the line of each nest.
    pub(super) fn dump_loops(&mut self, kernels: &[(Id, String)]) {
        let mut text = String::new();
        for (nest, kernel) in kernels {
            let span = self.graph.origin_of(*nest).inst.and_then(|inst| self.graph.function[inst].span);
            let line = span.map_or(0, |span| self.graph.module.source.line_of(span));
            let _ = write!(text, "; nest v{nest}, near line {line}\n{kernel}");
        }
        self.dump = Some(text);
    }
}
