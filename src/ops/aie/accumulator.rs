//! Conversions into and out of accumulators, and between lane widths.

use super::datapath::{self, Partial};
use super::{Generation, signedness, vector};
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::{Definition, Vocabulary};
use crate::ops::{Cell, Effects, Fault, Word};
use smallvec::smallvec;

/// Each vector type that `ups` and `srs` take, with the width of its accumulator lanes.
const CONVERSIONS: [(&str, u32); 6] =
    [("v32i8", 32), ("v16i16", 32), ("v32i16", 32), ("v16i16", 64), ("v8i32", 64), ("v16i32", 64)];
/// Those that fill AIE2P's accumulator of 2048 bits.
const WIDEST_CONVERSIONS: [(&str, u32); 2] = [("v64i8", 32), ("v32i16", 64)];

pub(super) fn define(v: &mut Vocabulary, generation: Generation) {
    match generation {
        Generation::Aie2 => define_aie2(v),
        Generation::Aie2p => define_aie2p(v),
    }
}

/// Its accumulators have `i64` lanes whatever they hold.
fn define_aie2(v: &mut Vocabulary) {
    let generation = Generation::Aie2;
    for (short, wide) in CONVERSIONS {
        shifts(v, generation, short, wide, &format!("v{}i64", vector(short).lanes * wide / 64));
    }
    unpack(generation.intrinsic(v, "unpack.I16.I8", "v32i8 i32 -> v32i16"), 8);
    unpack(generation.intrinsic(v, "unpack.I8.I4", "v32i8 i32 -> v32i16"), 4);
    pack(generation.intrinsic(v, "pack.I8.I16", "v32i16 i32 -> v32i8"), 8);
    floats(v, generation, 16, "v8i64");
    floor(v, generation);

    let zeros = |call: &mut Call| Ok(smallvec![Cell::known(64, 0); call.ty.lanes as usize]);
    generation.intrinsic(v, "clr16f.conf", "-> v8i64").with_effects(Effects::ReadsControl).means(zeros);
    generation.intrinsic(v, "vbroadcast.zero.acc1024", "-> v16i64").means(zeros);
}

fn define_aie2p(v: &mut Vocabulary) {
    let generation = Generation::Aie2p;
    for (short, wide) in CONVERSIONS.into_iter().chain(WIDEST_CONVERSIONS) {
        shifts(v, generation, short, wide, &format!("v{}i{wide}", vector(short).lanes));
    }
    for (bits, width) in [(512, 8), (512, 4), (1024, 8), (1024, 4)] {
        let twice = 2 * width;
        let (packed, unpacked) = (format!("v{}i8", bits / 16), format!("v{}i{twice}", bits / twice));
        let name = format!("unpack.I{bits}.I{twice}.I{width}");
        unpack(generation.intrinsic(v, &name, &format!("{packed} i32 -> {unpacked}")), width);
        let name = format!("pack.I{bits}.I{width}.I{twice}");
        pack(generation.intrinsic(v, &name, &format!("{unpacked} i32 -> {packed}")), width);
    }
    floats(v, generation, 16, "v16f32");
    floats(v, generation, 32, "v32f32");
    floor(v, generation);
}

/// `ups` and `srs` between a vector type and lanes of `wide` bits.
fn shifts(v: &mut Vocabulary, generation: Generation, short: &str, wide: u32, accumulator: &str) {
    let ty = vector(short);
    let (lanes, bits, narrow) = (ty.lanes, ty.bits(), ty.lane_bits());
    generation
        .intrinsic(v, &format!("acc{wide}.v{lanes}.I{bits}.ups"), &format!("{short} i32 i32 -> {accumulator}"))
        .reads_saturation()
        .means(move |call| {
            let (shift, signed) = (call.scalar(1).bits, signedness(call.scalar(2)));
            convert(call, narrow, |lane| datapath::upshift(call.machine, lane, shift, wide, signed))
        });
    generation
        .intrinsic(v, &format!("I{bits}.v{lanes}.acc{wide}.srs"), &format!("{accumulator} i32 i32 -> {short}"))
        .reads_rounding()
        .reads_saturation()
        .means(move |call| {
            let (shift, signed) = (call.scalar(1).bits, signedness(call.scalar(2)));
            convert(call, wide, |lane| datapath::shift_round_saturate(call.machine, lane, shift, narrow, signed))
        });
}

/// From lanes of `width` bits to twice that.
fn unpack(intrinsic: &mut Definition, width: u32) {
    intrinsic
        .means(move |call| convert(call, width, |lane| confirmed(lane.extend(signedness(call.scalar(1)), 2 * width))));
}

/// To lanes of `width` bits from twice that.
fn pack(intrinsic: &mut Definition, width: u32) {
    intrinsic.reads_saturation().means(move |call| {
        let signed = signedness(call.scalar(1));
        convert(call, 2 * width, |lane| confirmed(datapath::saturate(call.machine, lane, width, signed)))
    });
}

fn floats(v: &mut Vocabulary, generation: Generation, lanes: u32, accumulator: &str) {
    generation
        .intrinsic(v, &format!("v{lanes}bf16.to.v{lanes}accfloat"), &format!("v{lanes}bf16 -> {accumulator}"))
        .means(|call| convert(call, 16, |lane| confirmed(datapath::widen(call.machine, lane))));
    generation
        .intrinsic(v, &format!("v{lanes}accfloat.to.v{lanes}bf16"), &format!("{accumulator} -> v{lanes}bf16"))
        .reads_rounding()
        .means(|call| convert(call, 32, |lane| confirmed(datapath::narrow(call.machine, lane))));
}

fn floor(v: &mut Vocabulary, generation: Generation) {
    generation
        .intrinsic(v, "v16bf16.to.v16i32", "v16bf16 i32 -> v16i32")
        .with_effects(Effects::ReadsControl)
        .means(|call| convert(call, 16, |lane| datapath::floor(lane, call.scalar(1).bits)));
}

fn confirmed(bits: Word) -> Partial {
    Partial { bits, is_unconfirmed: Word::FALSE }
}

/// Converts each lane of `width` bits of the first operand. The other operands are scalars.
fn convert(call: &Call, width: u32, meaning: impl Fn(Word) -> Partial) -> Result<Cells, Fault> {
    let settings: Vec<Cell> = (1..call.operands.len()).map(|operand| call.scalar(operand)).collect();
    let settings = Cell::computed(Word::FALSE, &settings);
    let lane = |lane: Cell| {
        let Partial { bits, is_unconfirmed } = meaning(lane.bits);
        Cell::computed(bits, &[lane, settings]).poison_if(is_unconfirmed)
    };
    Ok(call.view(0, width).into_iter().map(lane).collect())
}
