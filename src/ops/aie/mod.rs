//! AMD's AIE2 and AIE2P: their intrinsics, virtual operations that name one lane of them, and what Peano makes of
//! generic IR.
//!
//! An intrinsic whose meaning no public source confirms has only a signature.

mod accumulator;
mod block_float;
mod blocks;
mod compare;
mod datapath;
mod elementary;
mod look_up;
mod lowering;
mod moves;
mod multiplier;
mod quirks;
mod virtual_ops;

pub use look_up::LookUp;
pub use quirks::{Arithmetic, Quirk, QuirkSet, Quirks};

use super::Op;
use super::vocabulary::{Definition, Spelling, Vocabulary};
use super::{Cell, Effects, Word};
use crate::ir::Type;

/// The lane widths of the 512-bit integer vectors, each with its vector type and the type of its masks.
const VECTORS: [(u32, &str, &str); 3] = [(8, "v64i8", "v2i32"), (16, "v32i16", "i32"), (32, "v16i32", "i32")];

/// The entries of `rule_targets` that load what both generations share.
pub const AIE_TARGETS: &[&str] = &["aie2", "aie2p"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Generation {
    Aie2,
    Aie2p,
}

impl Generation {
    /// The first part of its triple.
    pub fn architecture(self) -> &'static str {
        AIE_TARGETS[self as usize]
    }

    /// The generation whose intrinsic a callee is, known to the vocabulary or not.
    pub fn of_callee(name: &str) -> Option<Generation> {
        let architecture = name.strip_prefix("llvm.")?.split_once('.')?.0;
        [Generation::Aie2, Generation::Aie2p].into_iter().find(|each| each.architecture() == architecture)
    }

    /// The generation whose rules a model with these `rule_targets` loads.
    pub fn of_targets(targets: &[String]) -> Option<Generation> {
        let is_listed = |generation: &Generation| targets.iter().any(|target| target == generation.architecture());
        [Generation::Aie2, Generation::Aie2p].into_iter().find(is_listed)
    }

    /// The full name of one of its intrinsics.
    pub fn callee(self, name: &str) -> String {
        format!("llvm.{}.{name}", self.architecture())
    }

    /// One of its intrinsics that the code names, and so must exist.
    pub fn op(self, name: &str) -> Op {
        Op::known(&self.callee(name))
    }

    /// How many modes `vshuffle` has.
    pub fn shuffle_modes(self) -> u32 {
        match self {
            Generation::Aie2 => 48,
            Generation::Aie2p => 56,
        }
    }

    fn intrinsic<'v>(self, v: &'v mut Vocabulary, name: &str, signature: &str) -> &'v mut Definition {
        v.fixed(&self.callee(name), signature)
    }

    fn define_intrinsics(self, v: &mut Vocabulary) {
        v.spelling = Spelling::Call;
        accumulator::define(v, self);
        compare::define(v, self);
        look_up::define(v, self);
        moves::define(v, self);
        multiplier::define(v, self);
        control(v, self);
    }
}

pub(super) fn define(v: &mut Vocabulary) {
    Generation::Aie2.define_intrinsics(v);
    lowering::define(v);
    v.spelling = Spelling::Virtual;
    virtual_ops::define(v);
    blocks::define(v);
    Generation::Aie2p.define_intrinsics(v);
    elementary::define(v);
    block_float::define(v);
}

/// An `i32` operand that is 1 for signed and 0 for unsigned, as a condition.
fn signedness(flag: Cell) -> Word {
    flag.bits.bit(0)
}

fn control(v: &mut Vocabulary, generation: Generation) {
    generation.intrinsic(v, "get.ctrl.reg", "i32 -> i32").reads_rounding().reads_saturation();
    for (names, signature) in [
        ("set.ctrl.reg acquire release put.ms", "i32 i32 ->"),
        ("acquire.cond release.cond", "i32 i32 i32 ->"),
        ("done sched.barrier", "->"),
        ("event", "i32 ->"),
        ("get.ss get.ss.nb", "-> i32 i32"),
        ("put.ms.nb", "i32 i32 -> i32"),
        ("scd.read.vec", "i32 -> v16i32"),
        ("mcd.write.vec", "v16i32 i32 ->"),
        ("mcd.write.acc32", "v8i64 i32 ->"),
    ] {
        for name in names.split(' ') {
            generation.intrinsic(v, name, signature).with_effects(Effects::Ordered);
        }
    }
}

fn vector(short: &str) -> Type {
    Type::from_short(short).expect("the tables spell their types correctly")
}

impl Op {
    /// Whether it is one of the NPU's own instructions. Those work on bits, and so never give poison.
    pub fn is_device_intrinsic(self) -> bool {
        Generation::of_callee(self.name()).is_some()
    }

    pub fn rounds_to_blocks(self) -> bool {
        self.name().ends_with(block_float::TO_BLOCKS)
    }

    /// The name without `llvm.` and the target's prefix, for labels.
    pub fn short_name(self) -> &'static str {
        self.name().trim_start_matches("llvm.").trim_start_matches("aie2.").trim_start_matches("aie2p.")
    }
}
