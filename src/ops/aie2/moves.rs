//! The intrinsics that only move lanes.

use super::{VECTORS, intrinsic, signedness};
use crate::ops::lane_map::Site;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, LaneMap, Run};
use smallvec::smallvec;

const REGISTER: u32 = 512;
const SHUFFLE_MODES: u32 = 48;

pub(super) fn define(v: &mut Vocabulary) {
    for (tag, suffix, element, width) in [("I", "", "i32", 32), ("bf", "", "bf16", 16), ("", ".acc", "i64", 64)] {
        for (small, large) in [(256, 512), (512, 1024), (256, 1024)] {
            let types = [small, large].map(|bits| format!("v{}{element}", bits / width));
            let names = [(small, large), (large, small)].map(|(a, b)| format!("{tag}{a}.{tag}{b}{suffix}"));
            parts(v, small, large, &types, &names);
        }
    }
    intrinsic(v, "extract.I128.I512", "v16i32 -> v4i32").moves(|_| Some(LaneMap(vec![Run::of(0, 0, 128)])));
    intrinsic(v, "set.I512.I128", "v4i32 -> v16i32").moves(|_| Some(LaneMap::overlay(REGISTER, None, 0, 0, 128)));

    for (shuffle, shift, ty) in [("", "I512.I512", "v16i32"), (".bf16", "bf512.bf512", "v32bf16")] {
        intrinsic(v, &format!("vshuffle{shuffle}"), &format!("{ty} {ty} i32 -> {ty}"))
            .steered_by(2, SHUFFLE_MODES)
            .moves(|site| Some(shuffle_map(site.index(2, SHUFFLE_MODES)?)));
        // Only a pre-shift of zero is confirmed.
        intrinsic(v, &format!("vshift.{shift}"), &format!("{ty} {ty} i32 i32 -> {ty}")).steered_by(3, 65).moves(
            |site| {
                let at = site.index(2, 1).and(site.index(3, 65))? * 8;
                Some([Run::of(0, at, REGISTER - at), Run::of(1, 0, at)].into_iter().collect())
            },
        );
    }

    for (width, ty, mask) in VECTORS {
        lanes(v, width, ty, mask);
    }
    for (name, signature, width) in [
        ("vbroadcast64.I512", "v2i32 -> v16i32", 64),
        ("vbroadcast16.bf512", "bf16 -> v32bf16", 16),
        ("vbroadcast32.bf512", "v2bf16 -> v32bf16", 32),
        ("vbroadcast64.bf512", "v4bf16 -> v32bf16", 64),
    ] {
        intrinsic(v, name, signature).moves(move |_| Some(broadcast(0, width)));
    }
    for (name, ty, value, width) in [
        ("vinsert8.I512", "v16i32", "i32", 8),
        ("vinsert16.I512", "v16i32", "i32", 16),
        ("vinsert32.I512", "v16i32", "i32", 32),
        ("vinsert64.I512", "v16i32", "v2i32", 64),
        ("vinsert16.bf512", "v32bf16", "bf16", 16),
    ] {
        intrinsic(v, name, &format!("{ty} i32 {value} -> {ty}"))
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
            intrinsic(v, name, &format!("-> {ty}")).moves(|site| Some(LaneMap(vec![Run::unspecified(site.ty.bits())])));
        }
    }
}

/// `ext`, `set`, `upd` and `concat` for one pair of sizes.
fn parts(v: &mut Vocabulary, small: u32, large: u32, [part, whole]: &[String; 2], [down, up]: &[String; 2]) {
    let count = large / small;
    intrinsic(v, &format!("ext.{down}"), &format!("{whole} i32 -> {part}"))
        .moves(move |site| Some(LaneMap(vec![Run::of(0, site.index(1, count)? * small, small)])));
    intrinsic(v, &format!("set.{up}"), &format!("{part} i32 -> {whole}"))
        .moves(move |site| Some(LaneMap::overlay(large, None, 0, site.index(1, count)? * small, small)));
    intrinsic(v, &format!("upd.{up}"), &format!("{whole} {part} i32 -> {whole}"))
        .moves(move |site| Some(LaneMap::overlay(large, Some(0), 1, site.index(2, count)? * small, small)));
    intrinsic(v, &format!("concat.{up}"), &format!("{}-> {whole}", format!("{part} ").repeat(count as usize)))
        .moves(move |_| Some((0..count).map(|operand| Run::of(operand, 0, small)).collect()));
}

fn lanes(v: &mut Vocabulary, width: u32, ty: &str, mask: &str) {
    let count = REGISTER / width;
    intrinsic(v, &format!("vsel{width}"), &format!("{ty} {ty} {mask} -> {ty}"))
        .means(|call| {
            let lanes = call.operands[0].cells.iter().zip(&call.operands[1].cells);
            Ok(lanes.zip(call.view(2, 1)).map(|((&a, &b), takes_b)| takes_b.select(b, a)).collect())
        })
        .moves(move |site| {
            let words = site.constant(2)?.lanes()?;
            let source = |lane: u32| Some((words[lane as usize / 32].bits()? >> (lane % 32) & 1) as u32);
            (0..count).map(|lane| Some(Run::of(source(lane)?, lane * width, width))).collect()
        });

    intrinsic(v, &format!("vbroadcast{width}.I512"), &format!("i32 -> {ty}")).moves(move |_| Some(broadcast(0, width)));
    intrinsic(v, &format!("vextract.broadcast{width}.I512"), &format!("{ty} i32 -> {ty}"))
        .steered_by(1, count)
        .moves(move |site| Some(broadcast(lane_start(site, width)?, width)));

    let extract = v.by_name["extractelement"];
    let element = intrinsic(v, &format!("vextract.elem{width}.I512"), &format!("{ty} i32 i32 -> i32"));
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

/// Every mode of `vshuffle` reads its two operands as a row of row-major matrices, transposes each, and returns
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
        // The one exception swaps neighbours.
        38 => return (0..32).map(|lane| Run::of(0, (lane ^ 1) * 16, 16)).collect(),
        39 => (16, 4, 4, 0),
        40 => (16, 4, 2, 0),
        41 => (16, 2, 4, 0),
        42 => (16, 8, 2, 0),
        43 => (16, 2, 8, 0),
        44 => (16, 16, 2, 0),
        45 => (16, 2, 16, 0),
        46 => (8, 8, 4, 0),
        _ => (8, 4, 8, 0),
    };
    let lanes = REGISTER / width;
    let run = |lane: u32| {
        let within = lane % (rows * columns);
        let from = lane - within + within % rows * columns + within / rows;
        Run::of(from / lanes, from % lanes * width, width)
    };
    (half * lanes..(half + 1) * lanes).map(run).collect()
}
