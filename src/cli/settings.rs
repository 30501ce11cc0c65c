//! The options that decide what the optimizer does, for every command that runs it.

use super::files;
use super::target::Target;
use aie_eqsat::cost::{Assumption, Model};
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{ExtractorKind, FunctionMode, Options};
use aie_eqsat::rules::Budget;
use aie_eqsat::rules::language::{self, Rule};
use anyhow::Context;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone)]
pub struct Settings {
    #[command(flatten)]
    pub target: Target,
    /// How far floating-point results may depart from LLVM's LangRef
    #[arg(long, value_enum, default_value_t, value_name = "MODE")]
    fp: FpMode,
    /// Another mode for one function, such as softmax=fast
    #[arg(long = "fp-of", value_name = "FUNCTION=MODE")]
    function_modes: Vec<FunctionMode>,
    /// Estimate and plan with this value for an integer argument, such as n=256. The output stays right for all values
    #[arg(long = "assume", value_name = "ARGUMENT=VALUE")]
    assumptions: Vec<Assumption>,
    /// Add the rules of a file, or of each .rules file in a folder
    #[arg(long = "rules", value_name = "PATH")]
    pub rule_paths: Vec<PathBuf>,
    /// Leave out a rule or a family of rules
    #[arg(long = "disable", value_name = "FAMILY|RULE")]
    disabled: Vec<String>,
    /// How to choose a program from the e-graph
    #[arg(long, value_enum, default_value_t)]
    extractor: ExtractorKind,
    /// How many nodes optional rules may add to each function's e-graph
    #[arg(long, value_name = "NODES", default_value_t = Budget::default().nodes)]
    node_budget: usize,
    /// Emit every function from its e-graph, even where the input was as good
    #[arg(long)]
    rewrite_all: bool,
}

impl Settings {
    /// For a command whose output will be used. A run with them fails if sampling refutes one of the added rules.
    pub fn into_options(self) -> anyhow::Result<Options> {
        Ok(Options { refute_rules: true, ..self.into_unchecked_options()? })
    }

    /// For a command that only shows what rules do, wrong ones included.
    pub fn into_unchecked_options(self) -> anyhow::Result<Options> {
        let Settings {
            target: Target { cost, overrides },
            fp,
            function_modes,
            assumptions,
            rule_paths,
            disabled,
            extractor,
            node_budget,
            rewrite_all,
        } = self;
        let mut rules = Vec::new();
        for path in &rule_paths {
            rules.extend(read_rules(path)?);
        }
        let budget = Budget { nodes: node_budget, ..Budget::default() };
        Ok(Options {
            cost,
            overrides,
            fp,
            function_modes,
            assumptions,
            rules,
            disabled,
            extractor,
            budget,
            rewrite_all,
            ..Options::default()
        })
    }

    /// The arguments that give these settings again, from any working directory. Defaults are left out.
    pub fn to_words(&self) -> anyhow::Result<Vec<String>> {
        let Settings {
            target,
            fp,
            function_modes,
            assumptions,
            rule_paths,
            disabled,
            extractor,
            node_budget,
            rewrite_all,
        } = self;
        let absolute = |path: &Path| {
            let text = std::path::absolute(path)?.to_str().map(str::to_owned);
            text.with_context(|| format!("{} is not a UTF-8 path", path.display()))
        };
        let mut words = Vec::new();
        if let Some(cost) = &target.cost {
            let is_built_in = Model::built_in_text(cost).is_some();
            words.push(format!("--cost={}", if is_built_in { cost.clone() } else { absolute(cost.as_ref())? }));
        }
        words.extend(target.overrides.iter().map(|setting| format!("--set={setting}")));
        words.extend((*fp != FpMode::default()).then(|| format!("--fp={}", word_for(fp))));
        words.extend(function_modes.iter().map(|mode| format!("--fp-of={}={}", mode.function, word_for(&mode.fp))));
        words.extend(assumptions.iter().map(|each| format!("--assume={}={}", each.name, each.value)));
        for path in rule_paths {
            words.push(format!("--rules={}", absolute(path)?));
        }
        words.extend(disabled.iter().map(|name| format!("--disable={name}")));
        words.extend((*extractor != ExtractorKind::default()).then(|| format!("--extractor={}", word_for(extractor))));
        words.extend((*node_budget != Budget::default().nodes).then(|| format!("--node-budget={node_budget}")));
        words.extend(rewrite_all.then(|| "--rewrite-all".to_owned()));
        Ok(words)
    }

    /// The files and folders that these settings may name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.rule_paths.iter().map(PathBuf::as_path).chain(self.target.cost.as_deref().map(Path::new))
    }
}

fn word_for(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// The rules of a file, or of each `.rules` file in a folder.
pub fn read_rules(path: &Path) -> anyhow::Result<Vec<Rule>> {
    if !path.is_dir() {
        return Ok(language::parse(&files::read_text(path)?)?);
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut paths = entries.with_context(|| format!("cannot read {}", path.display()))?;
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|extension| extension == "rules"));
    anyhow::ensure!(!paths.is_empty(), "{} holds no .rules file", path.display());
    paths.sort();
    Ok(paths.iter().map(|path| read_rules(path)).collect::<anyhow::Result<Vec<_>>>()?.concat())
}
