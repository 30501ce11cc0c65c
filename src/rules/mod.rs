//! Rules: the language they are written in, and their application to an e-graph.

pub mod language;
