//! Parts of registers, and broadcasts. AIE2 has intrinsics for these, and AIE2P takes them as `shufflevector`.

use crate::graph::{Bits, Graph, GraphBuilder, Id, Slice};
use crate::ir::{Constant, Lane, Type};
use crate::legalize::generic::fit_lanes::reinterpret;
use crate::ops::{Generation, Generic};

/// The bits of a vector register, and of its halves.
pub const REGISTER: u32 = 512;
pub const HALF: u32 = 256;
/// The narrowest vector that a vector register holds.
pub const QUARTER: u32 = 128;
/// The type in which the shuffle unit takes its operands.
pub const WORDS: Type = Type::I32.with_lanes(16);

pub fn generation_of(graph: &Graph) -> Generation {
    if graph.model.loads(&[Generation::Aie2p.architecture()]) { Generation::Aie2p } else { Generation::Aie2 }
}

/// One of the target's intrinsics, by its name without the prefix.
pub fn intrinsic(graph: &mut GraphBuilder, name: &str, ty: Type, operands: &[Id]) -> Id {
    graph.machine_op(generation_of(graph).op(name), ty, operands)
}

/// Whether some register holds the type. Other values exist only as the pieces that their users take.
pub fn is_held(graph: &Graph, ty: Type) -> bool {
    let is_accumulator = ty.lane_bits() == 64 && ty.bits() >= HALF;
    let widest =
        if generation_of(graph) == Generation::Aie2p && ty.lane_bits() >= 32 { 4 * REGISTER } else { 2 * REGISTER };
    ty.is_vector()
        && ty.lanes > 1
        && (matches!(ty.lane_bits(), 8 | 16 | 32) || is_accumulator)
        && ty.lanes.is_power_of_two()
        && ty.bits() <= widest
}

/// AIE2's `ext`, `set` and `concat` come in three sets of types.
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
        intrinsic(graph, &format!("{verb}.{prefix}{bits}.{prefix}{from}{suffix}"), self.ty(bits), operands)
    }
}

/// A `shufflevector`. A missing operand is `undef`, since the gaps of a lane map must not be poison.
fn shuffled(
    graph: &mut GraphBuilder,
    source: Type,
    operands: [Option<Id>; 2],
    picks: impl Iterator<Item = Lane>,
) -> Id {
    let picks: Vec<Lane> = picks.collect();
    let lanes = picks.len() as u32;
    let [a, b] = operands.map(|operand| operand.unwrap_or_else(|| graph.literal(Constant::undef(source))));
    let mask = graph.literal(Constant::from_lanes(Type::I32.with_lanes(lanes), picks));
    graph.machine_op(Generic::ShuffleVector, source.with_lanes(lanes), &[a, b, mask])
}

fn picked(graph: &mut GraphBuilder, vector: Id, picks: impl Iterator<Item = u32>) -> Id {
    shuffled(graph, graph.ty(vector), [Some(vector), None], picks.map(|pick| Lane::Bits(pick.into())))
}

/// The `index`-th part of a register, of at least [`HALF`] bits.
pub fn part_of(graph: &mut GraphBuilder, ty: Type, whole: Id, index: u32) -> Id {
    let part = match generation_of(graph) {
        Generation::Aie2 => {
            let family = Family::of(graph.ty(whole));
            let whole = reinterpret(graph, family.ty(graph.ty(whole).bits()), whole);
            let index = graph.int(Type::I32, index.into());
            family.call(graph, "ext", ty.bits(), &[whole, index])
        }
        Generation::Aie2p => {
            let lanes = ty.bits() / graph.ty(whole).lane_bits();
            picked(graph, whole, index * lanes..(index + 1) * lanes)
        }
    };
    reinterpret(graph, ty, part)
}

/// A register from its two halves, of which one may be all gaps.
pub fn join(graph: &mut GraphBuilder, ty: Type, halves: [Bits; 2]) -> Id {
    let (generation, family) = (generation_of(graph), Family::of(ty));
    let half_type = if generation == Generation::Aie2 { family.ty(ty.bits() / 2) } else { ty.with_lanes(ty.lanes / 2) };
    let [low, high] = halves.map(|half| half.filled().next().is_some().then(|| graph.lanes(half_type, &half)));
    let (verb, operands) = match (low, high) {
        (None, None) => return graph.int(ty, 0),
        _ if generation == Generation::Aie2p => {
            return shuffled(graph, half_type, [low, high], (0..ty.lanes.into()).map(Lane::Bits));
        }
        (Some(low), Some(high)) => ("concat", [low, high]),
        (Some(only), None) | (None, Some(only)) => ("set", [only, graph.int(Type::I32, low.is_none().into())]),
    };
    let whole = family.call(graph, verb, ty.bits(), &operands);
    reinterpret(graph, ty, whole)
}

/// The first [`QUARTER`] of a register of [`WORDS`].
pub fn first_quarter(graph: &mut GraphBuilder, words: Id) -> Id {
    match generation_of(graph) {
        Generation::Aie2 => intrinsic(graph, "extract.I128.I512", Type::I32.with_lanes(4), &[words]),
        Generation::Aie2p => picked(graph, words, 0..4),
    }
}

/// A register that starts with these four words.
pub fn from_quarter(graph: &mut GraphBuilder, quarter: Id) -> Id {
    if generation_of(graph) == Generation::Aie2 {
        return intrinsic(graph, "set.I512.I128", WORDS, &[quarter]);
    }
    // Taking lanes of `undef` would cost a shift and a select.
    let picks = (0..WORDS.lanes.into()).map(|lane| if lane < 4 { Lane::Bits(lane) } else { Lane::Poison });
    let widened = shuffled(graph, graph.ty(quarter), [Some(quarter), None], picks);
    graph.machine_op(Generic::Freeze, WORDS, &[widened])
}

/// A register that repeats at most 64 bits, by way of a scalar register. `like` is the type that is wanted.
pub fn broadcast(graph: &mut GraphBuilder, like: Type, slice: Slice) -> Id {
    let scalar = |graph: &mut GraphBuilder, ty: Type| {
        graph.lanes(ty, &Bits::from_iter([slice, Slice::gap(ty.bits() - slice.len)]))
    };
    let (pair, lanes) = (Type::I32.with_lanes(2), REGISTER / slice.len);
    let is_bf16 = slice.len == 16 && like.lane_type() == Type::BF16;
    let register = if is_bf16 { Type::BF16 } else { Type::int(slice.len) }.with_lanes(lanes);
    if generation_of(graph) == Generation::Aie2 {
        let (operand, result) = match slice.len {
            64 => (pair, WORDS),
            _ if is_bf16 => (Type::BF16, register),
            _ => (Type::I32, register),
        };
        let (operand, suffix) = (scalar(graph, operand), if is_bf16 { "bf512" } else { "I512" });
        return intrinsic(graph, &format!("vbroadcast{}.{suffix}", slice.len), result, &[operand]);
    }
    if slice.len == 64 {
        let pair = scalar(graph, pair);
        return picked(graph, pair, (0..WORDS.lanes).map(|lane| lane % 2));
    }
    let operands =
        [graph.literal(Constant::undef(register)), scalar(graph, register.lane_type()), graph.int(Type::I32, 0)];
    let first = graph.machine_op(Generic::InsertElement, register, &operands);
    picked(graph, first, std::iter::repeat_n(0, lanes as usize))
}

/// A register that repeats an aligned slice of a vector, if one instruction does that.
pub fn broadcast_lane(graph: &mut GraphBuilder, slice: Slice) -> Option<Id> {
    let generation = generation_of(graph);
    let source =
        slice.source.filter(|&source| graph.ty(source).bits() >= QUARTER && slice.from.is_multiple_of(slice.len))?;
    if generation == Generation::Aie2 && slice.len > 32 {
        return None;
    }
    let lane_bits = slice.len.min(32);
    let ty = Type::int(lane_bits).with_lanes(REGISTER / lane_bits);
    let (register, index) =
        (graph.window(ty, source, slice.from / REGISTER * REGISTER), slice.from % REGISTER / slice.len);
    if generation == Generation::Aie2p && slice.len < QUARTER {
        let group = slice.len / lane_bits;
        return Some(picked(graph, register, (0..ty.lanes).map(|lane| index * group + lane % group)));
    }
    let index = graph.int(Type::I32, index.into());
    Some(intrinsic(graph, &format!("vextract.broadcast{}.I512", slice.len), ty, &[register, index]))
}
