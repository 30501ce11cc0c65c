//! The options that choose a cost model.

use super::files;
use aie_eqsat::cost::Model;
use aie_eqsat::ir::Module;
use aie_eqsat::pipeline;
use std::path::Path;

#[derive(clap::Args, Clone)]
pub struct Target {
    /// A built-in cost model's name, or a model file [default: the one that fits the module's triple]
    #[arg(long, value_name = "NAME|FILE")]
    pub cost: Option<String>,
    /// Override a field of the cost model, such as issue_width=1 or slots.S=2
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<String>,
}

impl Target {
    /// Reads a module, and the model for it.
    pub fn read(&self, path: &Path) -> anyhow::Result<(Module, Model)> {
        Ok(pipeline::load(&files::read_ir(path)?, self.cost.as_deref(), &self.overrides)?)
    }
}
