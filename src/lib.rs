//! An e-graph superoptimizer for LLVM IR, for AMD's NPUs and Intel's GPU compilers. It reads and writes LLVM text,
//! and needs no LLVM.
//!
//! [`pipeline::optimize`] does what the main command does. It gives a module that the target's cost model accepts and a
//! [`report::Report`], or the lines that have no legal form.
//!
//! ```
//! use aie_eqsat::{cost, diagnostic::Source, ops::FpMode, pipeline, verify};
//!
//! let text = "define <16 x bfloat> @square(<16 x bfloat> %x) {
//!   %y = fmul <16 x bfloat> %x, %x
//!   ret <16 x bfloat> %y
//! }";
//! let input = Source::new("square.ll", text);
//! let options = pipeline::Options { cost: Some("aie2".into()), ..Default::default() };
//! let output = pipeline::optimize(&input, &options)?;
//!
//! let (before, model) = pipeline::load(&input, Some("aie2"), &[])?;
//! let (after, _) = pipeline::load(&Source::new("square.aie2.ll", &output.text), Some("aie2"), &[])?;
//! assert!(!cost::check(&model, &before).is_empty());
//! assert!(cost::check(&model, &after).is_empty());
//! assert_eq!(verify::equivalent(&before, &after, FpMode::Exact), verify::Outcome::Same);
//! # Ok::<(), pipeline::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read, change or print a module | [`ir::parse()`], [`ir::Module`] |
//! | Ask whether a module is legal, or what it costs | [`cost::Model`], [`cost::check()`], [`cost::estimate()`] |
//! | Add rules | [`rules::language::parse()`], [`pipeline::Options::rules`] |
//! | Learn what a rule did, or why it did nothing | [`authoring::try_rules`] |
//! | Prove a rule, or only sample it | [`verify::prove`], [`verify::refute_by_sampling`] |
//! | Search for rules that make given inputs faster | [`discovery::discover`] |
//! | Test whether two modules agree | [`verify::equivalent`], [`verify::compare`] |
//! | Look at the saturated e-graphs | [`pipeline::inspect()`], [`authoring::Export`] |
//! | Solve an extraction problem | [`extract::Problem`], [`extract::Extractor`] |
//! | Run many inputs under many settings | [`experiment`] |
//!
//! A fault in a module or a rule file is a [`diagnostic::Diagnostic`], with its line and column. Functions are
//! optimized in parallel on the current `rayon` pool, whose size never changes the output. Every cycle count is an
//! estimate.
//!
//! [`ops`], [`analysis`], [`passes`], [`graph`] and [`legalize`] are the engine's insides, which `docs/architecture.md`
//! explains.

pub mod analysis;
pub mod authoring;
pub mod cost;
pub mod diagnostic;
pub mod discovery;
mod emit;
pub mod experiment;
pub mod extract;
pub mod files;
pub mod graph;
pub mod ir;
pub mod legalize;
mod loops;
pub mod ops;
pub mod passes;
pub mod pipeline;
pub mod report;
pub mod rules;
pub mod synthesis;
pub mod verify;
pub mod workbench;
