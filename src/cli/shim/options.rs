//! The options that a shim optimizes with: those of its manifest, and then those of the environment.

use crate::cli::settings::Settings;
use aie_eqsat::cost::ModelError;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::pipeline::{self, Error, Options};
use anyhow::{Context, anyhow};
use clap::Parser;
use std::env;

pub const VARIABLE: &str = "AIE_EQSAT_OPTIONS";

#[derive(clap::Args, Clone)]
pub struct ShimOptions {
    /// Use a result only if a test shows that it agrees with the input
    #[arg(long)]
    pub verify: bool,
    /// Leave the summary out of llc's standard error
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Parser)]
#[command(name = VARIABLE, no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Words {
    #[command(flatten)]
    options: ShimOptions,
}

impl ShimOptions {
    pub fn read(stored: &[String]) -> anyhow::Result<ShimOptions> {
        let text = env::var_os(VARIABLE).unwrap_or_default();
        let added = shlex::split(text.to_str().context("the text is not UTF-8")?).context("a quote is not closed")?;
        let words = Words::try_parse_from(stored.iter().chain(&added))
            .map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ").trim_end()))?;
        Ok(words.options)
    }

    /// The words that give these options again, from any working directory.
    pub fn to_words(&self) -> anyhow::Result<Vec<String>> {
        let mut words = self.settings.to_words()?;
        words.extend(self.verify.then(|| "--verify".to_owned()));
        words.extend(self.quiet.then(|| "--quiet".to_owned()));
        Ok(words)
    }

    /// Finds now the mistakes that would stop a build later. Options that suit only one NPU are tied to it, so that
    /// modules for the other are passed over.
    pub fn checked(mut self) -> anyhow::Result<ShimOptions> {
        let options = Options { assumptions: Vec::new(), ..self.settings.clone().into_options()? };
        let on = |model: &str| {
            let cost = options.cost.clone().or(Some(model.to_owned()));
            pipeline::optimize(&Source::new("", ""), &Options { cost, ..options.clone() })
        };
        match (on("aie2"), on("aie2p")) {
            (Ok(_), Ok(_)) => {}
            (Ok(_), Err(_)) => self.settings.target.cost = Some("aie2".to_owned()),
            (Err(_), Ok(_)) => self.settings.target.cost = Some("aie2p".to_owned()),
            (Err(error), Err(_)) => return Err(error.into()),
        }
        Ok(self)
    }
}

/// Whether the user's options are at fault, and not the module.
pub fn is_mistake(error: &anyhow::Error) -> bool {
    use ModelError::{BadOverride, Malformed, Unreadable};
    matches!(
        error.downcast_ref(),
        Some(
            Error::Rules(_) | Error::WrongRule(_) | Error::Model(Unreadable { .. } | Malformed(_) | BadOverride { .. })
        )
    )
}
