//! AMD's AIE2: its intrinsics, virtual operations that name one lane of them, and what Peano makes of generic IR.
//!
//! An intrinsic whose meaning no public source confirms has only a signature.

mod accumulator;
mod blocks;
mod compare;
mod datapath;
mod lowering;
mod moves;
mod multiplier;
mod virtual_ops;

use super::Op;
use super::vocabulary::{Definition, Spelling, Vocabulary};
use super::{Cell, Effects, Word};
use crate::ir::Type;

/// The lane widths of the 512-bit integer vectors, each with its vector type and the type of its masks.
const VECTORS: [(u32, &str, &str); 3] = [(8, "v64i8", "v2i32"), (16, "v32i16", "i32"), (32, "v16i32", "i32")];

/// Intrinsics that the world outside a core can see. Each takes two `i32` operands.
pub struct Events {
    pub acquire: &'static str,
    pub release: &'static str,
    pub put_stream: &'static str,
}

pub const EVENTS: Events =
    Events { acquire: "llvm.aie2.acquire", release: "llvm.aie2.release", put_stream: "llvm.aie2.put.ms" };

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Call;
    accumulator::define(v);
    compare::define(v);
    moves::define(v);
    multiplier::define(v);
    control(v);
    lowering::define(v);
    v.spelling = Spelling::Virtual;
    virtual_ops::define(v);
    blocks::define(v);
}

fn intrinsic<'v>(v: &'v mut Vocabulary, name: &str, signature: &str) -> &'v mut Definition {
    v.fixed(&format!("llvm.aie2.{name}"), signature)
}

/// An `i32` operand that is 1 for signed and 0 for unsigned, as a condition.
fn signedness(flag: Cell) -> Word {
    flag.bits.bit(0)
}

fn control(v: &mut Vocabulary) {
    intrinsic(v, "get.ctrl.reg", "i32 -> i32").reads_rounding().reads_saturation();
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
            intrinsic(v, name, signature).with_effects(Effects::Ordered);
        }
    }
}

fn vector(short: &str) -> Type {
    Type::from_short(short).expect("the tables spell their types correctly")
}

impl Op {
    /// Whether it is one of the NPU's own instructions. Those work on bits, and so never give poison.
    pub fn is_device_intrinsic(self) -> bool {
        is_device_name(self.name())
    }

    /// The name without `llvm.` and the target's prefix, for labels.
    pub fn short_name(self) -> &'static str {
        self.name().trim_start_matches("llvm.").trim_start_matches("aie2.")
    }
}

/// Whether a callee is an intrinsic of the NPU, known to the vocabulary or not.
pub fn is_device_name(name: &str) -> bool {
    name.starts_with("llvm.aie2.")
}
