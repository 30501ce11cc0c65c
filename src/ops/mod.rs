//! The vocabulary: each operation's type rule, effects and meaning, written once.

use crate::ir::Name;

/// How far results may depart from LLVM's LangRef. Each mode allows what the ones before it do.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum FpMode {
    /// Nothing beyond the input's own fast-math flags
    #[default]
    Exact,
    /// Subnormals may become zero, and a zero may lose its sign
    Flush,
    /// Also reassociation, contraction, the device's own adder and approximations with a stated error
    Fast,
}

/// The values that an operation needs in the control registers. `None` means that any value will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Modes {
    pub rounding: Option<u8>,
    pub saturation: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(Name);
