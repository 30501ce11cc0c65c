//! The intrinsics that only move lanes.

use super::{Generation, VECTORS, signedness};
use crate::ops::lane_map::Site;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, LaneMap, Run};
use smallvec::smallvec;

const REGISTER: u32 = 512;

pub(super) fn define(v: &mut Vocabulary, generation: Generation) {
    match generation {
        Generation::Aie2 => define_aie2(v),
        Generation::Aie2p => define_aie2p(v),
    }
}

/// Parts of registers, broadcasts and inserts are generic IR there.
fn define_aie2p(v: &mut Vocabulary) {
    let generation = Generation::Aie2p;
    shuffle(v, generation, "vshuffle", "v16i32");
    shift(v, generation, "vshift.I512.I512", "v16i32");
    shift(v, generation, "vshift.bf512.bf512", "v32bf16");
    for (width, ty, mask) in VECTORS {
        select(v, generation, width, ty, mask);
    }
    broadcast_lane(v, generation, "vextract.broadcast128.I512", "v16i32", 128);
    broadcast_lane(v, generation, "vextract.broadcast32.bf512", "v32bf16", 32);
    generation.intrinsic(v, "vbroadcast32.bf512", "v2bf16 -> v32bf16").moves(|_| Some(broadcast(0, 32)));
    generation.intrinsic(v, "vbroadcast64.bf512", "v4bf16 -> v32bf16").moves(|_| Some(broadcast(0, 64)));
}

fn define_aie2(v: &mut Vocabulary) {
    let generation = Generation::Aie2;
    for (tag, suffix, element, width) in [("I", "", "i32", 32), ("bf", "", "bf16", 16), ("", ".acc", "i64", 64)] {
        for (small, large) in [(256, 512), (512, 1024), (256, 1024)] {
            let types = [small, large].map(|bits| format!("v{}{element}", bits / width));
            let names = [(small, large), (large, small)].map(|(a, b)| format!("{tag}{a}.{tag}{b}{suffix}"));
            parts(v, small, large, &types, &names);
        }
    }
    generation.intrinsic(v, "extract.I128.I512", "v16i32 -> v4i32").moves(|_| Some(LaneMap(vec![Run::of(0, 0, 128)])));
    generation
        .intrinsic(v, "set.I512.I128", "v4i32 -> v16i32")
        .moves(|_| Some(LaneMap::overlay(REGISTER, None, 0, 0, 128)));

    shuffle(v, generation, "vshuffle", "v16i32");
    shift(v, generation, "vshift.I512.I512", "v16i32");
    shuffle(v, generation, "vshuffle.bf16", "v32bf16");
    shift(v, generation, "vshift.bf512.bf512", "v32bf16");

    for (width, ty, mask) in VECTORS {
        select(v, generation, width, ty, mask);
        lanes(v, width, ty);
    }
    for (name, signature, width) in [
        ("vbroadcast64.I512", "v2i32 -> v16i32", 64),
        ("vbroadcast16.bf512", "bf16 -> v32bf16", 16),
        ("vbroadcast32.bf512", "v2bf16 -> v32bf16", 32),
        ("vbroadcast64.bf512", "v4bf16 -> v32bf16", 64),
    ] {
        generation.intrinsic(v, name, signature).moves(move |_| Some(broadcast(0, width)));
    }
    for (name, ty, value, width) in [
        ("vinsert8.I512", "v16i32", "i32", 8),
        ("vinsert16.I512", "v16i32", "i32", 16),
        ("vinsert32.I512", "v16i32", "i32", 32),
        ("vinsert64.I512", "v16i32", "v2i32", 64),
        ("vinsert16.bf512", "v32bf16", "bf16", 16),
    ] {
        generation
            .intrinsic(v, name, &format!("{ty} i32 {value} -> {ty}"))
            .steered_by(1, REGISTER / width)
            .moves(move |site| Some(LaneMap::overlay(REGISTER, Some(0), 2, lane_start(site, width)?, width)));
    }

    // Peano's headers make undefined vectors with these.
    for (names, ty) in [
        ("v16int8", "v16i8"),
        ("v32int8", "v32i8"),
        ("v64int8", "v64i8"),
        ("v16int16", "v16i16"),
        ("v32int16", "v32i16"),
        ("v8int32", "v8i32"),
        ("v16int32", "v16i32"),
        ("v32int32", "v32i32"),
        ("v16bfloat16", "v16bf16"),
        ("v32bfloat16", "v32bf16"),
        ("v16accfloat v16acc32 v8acc64", "v8i64"),
        ("v32accfloat v32acc32 v16acc64", "v16i64"),
    ] {
        for name in names.split(' ') {
            generation
                .intrinsic(v, name, &format!("-> {ty}"))
                .moves(|site| Some(LaneMap(vec![Run::unspecified(site.ty.bits())])));
        }
    }
}

/// `ext`, `set`, `upd` and `concat` for one pair of sizes.
fn parts(v: &mut Vocabulary, small: u32, large: u32, [part, whole]: &[String; 2], [down, up]: &[String; 2]) {
    let (generation, count) = (Generation::Aie2, large / small);
    generation
        .intrinsic(v, &format!("ext.{down}"), &format!("{whole} i32 -> {part}"))
        .moves(move |site| Some(LaneMap(vec![Run::of(0, site.index(1, count)? * small, small)])));
    generation
        .intrinsic(v, &format!("set.{up}"), &format!("{part} i32 -> {whole}"))
        .moves(move |site| Some(LaneMap::overlay(large, None, 0, site.index(1, count)? * small, small)));
    generation
        .intrinsic(v, &format!("upd.{up}"), &format!("{whole} {part} i32 -> {whole}"))
        .moves(move |site| Some(LaneMap::overlay(large, Some(0), 1, site.index(2, count)? * small, small)));
    generation
        .intrinsic(v, &format!("concat.{up}"), &format!("{}-> {whole}", format!("{part} ").repeat(count as usize)))
        .moves(move |_| Some((0..count).map(|operand| Run::of(operand, 0, small)).collect()));
}

fn shuffle(v: &mut Vocabulary, generation: Generation, name: &str, ty: &str) {
    let modes = generation.shuffle_modes();
    generation
        .intrinsic(v, name, &format!("{ty} {ty} i32 -> {ty}"))
        .steered_by(2, modes)
        .moves(move |site| Some(shuffle_map(site.index(2, modes)?)));
}

/// Only a pre-shift of zero is confirmed.
fn shift(v: &mut Vocabulary, generation: Generation, name: &str, ty: &str) {
    generation.intrinsic(v, name, &format!("{ty} {ty} i32 i32 -> {ty}")).steered_by(3, 65).moves(|site| {
        let at = site.index(2, 1).and(site.index(3, 65))? * 8;
        Some([Run::of(0, at, REGISTER - at), Run::of(1, 0, at)].into_iter().collect())
    });
}

fn broadcast_lane(v: &mut Vocabulary, generation: Generation, name: &str, ty: &str, width: u32) {
    generation
        .intrinsic(v, name, &format!("{ty} i32 -> {ty}"))
        .steered_by(1, REGISTER / width)
        .moves(move |site| Some(broadcast(lane_start(site, width)?, width)));
}

fn select(v: &mut Vocabulary, generation: Generation, width: u32, ty: &str, mask: &str) {
    let count = REGISTER / width;
    generation
        .intrinsic(v, &format!("vsel{width}"), &format!("{ty} {ty} {mask} -> {ty}"))
        .means(|call| {
            let lanes = call.operands[0].cells.iter().zip(&call.operands[1].cells);
            Ok(lanes.zip(call.view(2, 1)).map(|((&a, &b), takes_b)| takes_b.select(b, a)).collect())
        })
        .moves(move |site| {
            let words = site.constant(2)?.lanes()?;
            let source = |lane: u32| Some((words[lane as usize / 32].bits()? >> (lane % 32) & 1) as u32);
            (0..count).map(|lane| Some(Run::of(source(lane)?, lane * width, width))).collect()
        });
}

/// AIE2's broadcasts and its extract, for one lane width.
fn lanes(v: &mut Vocabulary, width: u32, ty: &str) {
    let generation = Generation::Aie2;
    generation
        .intrinsic(v, &format!("vbroadcast{width}.I512"), &format!("i32 -> {ty}"))
        .moves(move |_| Some(broadcast(0, width)));
    broadcast_lane(v, generation, &format!("vextract.broadcast{width}.I512"), ty, width);

    let extract = v.by_name["extractelement"];
    let element = generation.intrinsic(v, &format!("vextract.elem{width}.I512"), &format!("{ty} i32 i32 -> i32"));
    element.means(move |call| {
        let ty = call.operands[0].ty.lane_type();
        let lane = extract.evaluate(call.machine, call.flags, ty, &call.operands[..2])?.cells[0];
        let extended = Cell::computed(lane.bits.extend(signedness(call.scalar(2)), 32), &[lane, call.scalar(2)]);
        Ok(smallvec![if width == 32 { lane } else { extended }])
    });
    if width == 32 {
        element.moves(|site| Some(LaneMap(vec![Run::of(0, lane_start(site, 32)?, 32)])));
    }
}

/// The first bit of the lane that operand 1 names.
fn lane_start(site: &Site, width: u32) -> Option<u32> {
    Some(site.index(1, REGISTER / width)? * width)
}

fn broadcast(from: u32, width: u32) -> LaneMap {
    LaneMap(vec![Run::of(0, from, width); (REGISTER / width) as usize])
}

/// Reverses each group of so many lanes.
fn reversed(width: u32, group: u32) -> LaneMap {
    (0..REGISTER / width).map(|lane| Run::of(0, (lane ^ (group - 1)) * width, width)).collect()
}

/// All but three modes of `vshuffle` read the two operands as a row of row-major matrices, transpose each, and return
/// one half of the outcome.
fn shuffle_map(mode: u32) -> LaneMap {
    let pair = mode / 2;
    let (width, rows, columns, half) = match mode {
        0..=11 => (8 << pair, 64 >> pair, 2, mode % 2),
        12..=21 => (8 << (10 - pair), 2, 64 >> (10 - pair), mode % 2),
        22 | 23 => (REGISTER, 1, 1, mode % 2),
        24 | 25 => (16, 16, 4, mode % 2),
        26 | 27 => (16, 4, 16, mode % 2),
        28 => (16, 8, 4, 0),
        29 => (16, 4, 8, 0),
        30 | 31 => (32, 8, 4, mode % 2),
        32 | 33 => (32, 4, 8, mode % 2),
        34 => (32, 4, 4, 0),
        35 => (8, 8, 8, 0),
        36 => (8, 16, 4, 0),
        37 => (8, 4, 16, 0),
        38 => return reversed(16, 2),
        39 => (16, 4, 4, 0),
        40 => (16, 4, 2, 0),
        41 => (16, 2, 4, 0),
        42 => (16, 8, 2, 0),
        43 => (16, 2, 8, 0),
        44 => (16, 16, 2, 0),
        45 => (16, 2, 16, 0),
        46 => (8, 8, 4, 0),
        47 => (8, 4, 8, 0),
        48 => (32, 8, 2, 0),
        49 => (32, 2, 8, 0),
        50 => (64, 4, 2, 0),
        51 => (64, 2, 4, 0),
        52 | 53 => (16, 8, 8, mode % 2),
        54 => return reversed(32, 16),
        _ => return reversed(8, 4),
    };
    let lanes = REGISTER / width;
    let run = |lane: u32| {
        let within = lane % (rows * columns);
        let from = lane - within + within % rows * columns + within / rows;
        Run::of(from / lanes, from % lanes * width, width)
    };
    (half * lanes..(half + 1) * lanes).map(run).collect()
}
