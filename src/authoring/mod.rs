//! What the author of a rule asks: did it fire, why not, and how did a value become the code in the output?
//!
//! Everything here reads the e-graph of a normal run afterwards, so asking changes no result.
//!
//! ```
//! use aie_eqsat::{authoring, diagnostic::Source, pipeline::Options, rules::language};
//!
//! let module = Source::new("f.ll", "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 5\n  ret i32 %y\n}");
//! let rules = language::parse(&Source::new("mine.rules", "rule triple:  x: i32 * 3 => x + x + x"))?;
//! let trial = authoring::try_rules(&module, &Options { cost: Some("aie2".into()), ..Default::default() }, &rules)?;
//! assert!(trial.rules[0].fate.to_string().contains("`5` is not `3`"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalog;
mod contest;
mod derivation;
mod duplicates;
mod edited;
mod explain;
mod export;
mod fate;
mod idle;
mod loss;
mod miss;
mod shape;
mod sources;
mod spelling;
mod standing;
mod totals;
mod trace;
mod trial;

pub use catalog::{Entry, catalog};
pub(crate) use contest::{Contest, contests};
pub use duplicates::duplicates;
pub use edited::{parse_rules, with_distinct_names};
pub use explain::{Explainer, Explanation, Link, Value, explain, values};
pub use export::{Export, Format};
pub use fate::{Fate, Location, diagnose};
pub(crate) use sources::Sources;
pub use spelling::{expression, label};
pub(crate) use standing::Standing;
pub(crate) use totals::Totals;
pub(crate) use trace::trace;
pub use trial::{RuleTrial, Trial, fates, never_fired, try_rules};
