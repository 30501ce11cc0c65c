//! A whole module.

#[derive(Clone, Debug, Default)]
pub struct Module {}
