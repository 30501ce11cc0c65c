//! Conversions into and out of accumulators, and between lane widths.

use super::datapath::{self, Partial};
use super::{intrinsic, signedness, vector};
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, Effects, Fault, Word};
use smallvec::smallvec;

/// Each vector type that `ups` and `srs` take, with the width of its accumulator lanes.
const CONVERSIONS: [(&str, u32); 6] =
    [("v32i8", 32), ("v16i16", 32), ("v32i16", 32), ("v16i16", 64), ("v8i32", 64), ("v16i32", 64)];

pub(super) fn define(v: &mut Vocabulary) {
    for (short, wide) in CONVERSIONS {
        let ty = vector(short);
        let (lanes, bits, narrow) = (ty.lanes, ty.bits(), ty.lane_bits());
        let accumulator = format!("v{}i64", lanes * wide / 64);
        intrinsic(v, &format!("acc{wide}.v{lanes}.I{bits}.ups"), &format!("{short} i32 i32 -> {accumulator}"))
            .reads_saturation()
            .means(move |call| {
                let (shift, signed) = (call.scalar(1).bits, signedness(call.scalar(2)));
                convert(call, narrow, |lane| datapath::upshift(call.machine, lane, shift, wide, signed))
            });
        intrinsic(v, &format!("I{bits}.v{lanes}.acc{wide}.srs"), &format!("{accumulator} i32 i32 -> {short}"))
            .reads_rounding()
            .reads_saturation()
            .means(move |call| {
                let (shift, signed) = (call.scalar(1).bits, signedness(call.scalar(2)));
                convert(call, wide, |lane| datapath::shift_round_saturate(call.machine, lane, shift, narrow, signed))
            });
    }

    intrinsic(v, "unpack.I16.I8", "v32i8 i32 -> v32i16")
        .means(|call| convert(call, 8, |lane| confirmed(lane.extend(signedness(call.scalar(1)), 16))));
    intrinsic(v, "unpack.I8.I4", "v32i8 i32 -> v32i16")
        .means(|call| convert(call, 4, |lane| confirmed(lane.extend(signedness(call.scalar(1)), 8))));
    intrinsic(v, "pack.I8.I16", "v32i16 i32 -> v32i8").reads_saturation().means(|call| {
        convert(call, 16, |lane| confirmed(datapath::saturate(call.machine, lane, 8, signedness(call.scalar(1)))))
    });

    intrinsic(v, "v16bf16.to.v16accfloat", "v16bf16 -> v8i64")
        .means(|call| convert(call, 16, |lane| confirmed(datapath::widen(lane))));
    intrinsic(v, "v16accfloat.to.v16bf16", "v8i64 -> v16bf16")
        .reads_rounding()
        .means(|call| convert(call, 32, |lane| confirmed(datapath::narrow(call.machine, lane))));
    intrinsic(v, "v16bf16.to.v16i32", "v16bf16 i32 -> v16i32")
        .with_effects(Effects::ReadsControl)
        .means(|call| convert(call, 16, |lane| datapath::floor(lane, call.scalar(1).bits)));

    let zeros = |call: &mut Call| Ok(smallvec![Cell::known(64, 0); call.ty.lanes as usize]);
    intrinsic(v, "clr16f.conf", "-> v8i64").with_effects(Effects::ReadsControl).means(zeros);
    intrinsic(v, "vbroadcast.zero.acc1024", "-> v16i64").means(zeros);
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
