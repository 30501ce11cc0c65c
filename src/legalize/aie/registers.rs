//! Parts of registers, and broadcasts.

use crate::graph::{Bits, GraphBuilder, Id};
use crate::ir::Type;
use crate::legalize::generic::fit_lanes::reinterpret;
use crate::ops::Op;

/// The bits of a vector register, and of the halves that loads fill.
pub const REGISTER: u32 = 512;
pub const HALF: u32 = 256;
/// The type in which the shuffle unit takes its operands.
pub const WORDS: Type = Type::I32.with_lanes(16);

/// `ext`, `set` and `concat` come in three sets of types.
struct Family {
    lane: Type,
    prefix: &'static str,
    suffix: &'static str,
}

impl Family {
    fn of(ty: Type) -> Family {
        match ty.lane_type() {
            Type::BF16 => Family { lane: Type::BF16, prefix: "bf", suffix: "" },
            lane if lane.bits() == 64 => Family { lane: Type::I64, prefix: "", suffix: ".acc" },
            _ => Family { lane: Type::I32, prefix: "I", suffix: "" },
        }
    }

    fn ty(&self, bits: u32) -> Type {
        self.lane.with_lanes(bits / self.lane.bits())
    }

    fn call(&self, graph: &mut GraphBuilder, verb: &str, bits: u32, operands: &[Id]) -> Id {
        let (Family { prefix, suffix, .. }, from) = (self, graph.ty(operands[0]).bits());
        graph.machine_op(
            Op::known(&format!("llvm.aie2.{verb}.{prefix}{bits}.{prefix}{from}{suffix}")),
            self.ty(bits),
            operands,
        )
    }
}

/// The `index`-th half or quarter of a register.
pub fn part_of(graph: &mut GraphBuilder, ty: Type, whole: Id, index: u32) -> Id {
    let family = Family::of(graph.ty(whole));
    let operands = [reinterpret(graph, family.ty(graph.ty(whole).bits()), whole), graph.int(Type::I32, index.into())];
    let part = family.call(graph, "ext", ty.bits(), &operands);
    reinterpret(graph, ty, part)
}

/// A register from its two halves, of which one may be all gaps.
pub fn join(graph: &mut GraphBuilder, ty: Type, halves: [Bits; 2]) -> Id {
    let family = Family::of(ty);
    let [low, high] =
        halves.map(|half| half.filled().next().is_some().then(|| graph.lanes(family.ty(half.width()), &half)));
    let (verb, operands) = match (low, high) {
        (Some(low), Some(high)) => ("concat", [low, high]),
        (Some(only), None) | (None, Some(only)) => ("set", [only, graph.int(Type::I32, low.is_none().into())]),
        (None, None) => return graph.int(ty, 0),
    };
    let whole = family.call(graph, verb, ty.bits(), &operands);
    reinterpret(graph, ty, whole)
}

/// The low `bits` bits of an `i32` in every lane.
pub fn broadcast(graph: &mut GraphBuilder, word: Id, bits: u32) -> Id {
    graph.machine_op(
        Op::known(&format!("llvm.aie2.vbroadcast{bits}.I512")),
        Type::int(bits).with_lanes(REGISTER / bits),
        &[word],
    )
}
