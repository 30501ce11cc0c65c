//! How one generation's float unit departs from AIE2's, or may. A cost model lists these under `[arithmetic]`.

use crate::ops::Word;
use crate::ops::domain::term::variable;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quirk {
    /// The multiplier adds one bf16 product at a time, so a virtual sum of several rounds after each, the last first.
    OneFloatChannel,
    /// The back end computes a generic product of two bf16 on the multiplier.
    InlineBf16Multiply,
    WideningFlushes,
    NarrowingFlushes,
    /// Where a product is the largest term of a sum, the others keep three more bits.
    FinerGrid,
    NegativeZeroSum,
    /// `addmac` rounds the sum of its accumulators before it adds the product.
    TwoStepAddmac,
    /// `inv` and `invsqrt` are a unit in the last place off.
    InexactReciprocal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "Vec<Quirk>")]
pub struct QuirkSet(u8);

/// What is known of a device's float unit. The default is AIE2's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arithmetic {
    pub confirmed: QuirkSet,
    /// Results have to be right both with and without each of these.
    pub unconfirmed: QuirkSet,
}

/// For each quirk, the condition that one run has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirks(pub Word);

impl Quirk {
    const ALL: [Quirk; 8] = [
        Quirk::OneFloatChannel,
        Quirk::InlineBf16Multiply,
        Quirk::WideningFlushes,
        Quirk::NarrowingFlushes,
        Quirk::FinerGrid,
        Quirk::NegativeZeroSum,
        Quirk::TwoStepAddmac,
        Quirk::InexactReciprocal,
    ];

    /// Completes "if ...".
    pub fn describe(self) -> &'static str {
        match self {
            Quirk::OneFloatChannel => "the multiplier has one channel",
            Quirk::InlineBf16Multiply => "bf16 products run on the multiplier",
            Quirk::WideningFlushes => "widening flushes subnormals",
            Quirk::NarrowingFlushes => "narrowing flushes subnormals",
            Quirk::FinerGrid => "a product aligns on a finer grid",
            Quirk::NegativeZeroSum => "negative zeros add up to -0",
            Quirk::TwoStepAddmac => "addmac rounds twice",
            Quirk::InexactReciprocal => "inv and invsqrt are a unit off",
        }
    }
}

impl From<Vec<Quirk>> for QuirkSet {
    fn from(quirks: Vec<Quirk>) -> QuirkSet {
        QuirkSet(quirks.into_iter().fold(0, |bits, quirk| bits | 1 << quirk as u8))
    }
}

impl QuirkSet {
    pub fn contains(self, quirk: Quirk) -> bool {
        self.0 >> quirk as u8 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Quirk> {
        Quirk::ALL.into_iter().filter(move |&quirk| self.contains(quirk))
    }
}

impl Arithmetic {
    pub fn is_certain(self) -> bool {
        self.unconfirmed == QuirkSet::default()
    }

    pub fn may_have(self, quirk: Quirk) -> bool {
        self.confirmed.contains(quirk) || self.unconfirmed.contains(quirk)
    }

    /// The confirmed quirks, and each unconfirmed one whose bit is set in `guess`.
    pub fn assuming(self, guess: u8) -> Quirks {
        Quirks(Word::new(8, (self.confirmed.0 | self.unconfirmed.0 & guess).into()))
    }

    /// With a fresh variable for each unconfirmed quirk.
    pub fn symbolic(self) -> Quirks {
        let bit = |quirk: Quirk| match self.confirmed.contains(quirk) {
            false if self.unconfirmed.contains(quirk) => variable(1),
            is_confirmed => Word::from_bool(is_confirmed),
        };
        let bits = Quirk::ALL.map(bit);
        Quirks(bits[1..].iter().fold(bits[0], |low, high| high.above(low)))
    }
}

impl Quirks {
    #[inline]
    pub fn has(self, quirk: Quirk) -> Word {
        self.0.bit(quirk as u32)
    }
}

impl Default for Quirks {
    fn default() -> Quirks {
        Quirks(Word::new(8, 0))
    }
}
