//! Comparisons, and the operations that return a value together with a mask. Bit `i` of a mask is lane `i`'s.

use super::{Generation, VECTORS, datapath, signedness};
use crate::ops::datum::{Cells, regroup};
use crate::ops::evaluate::{Call, LaneCall};
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, Word};

type LaneMeaning = fn(&mut LaneCall) -> Word;

pub(super) fn define(v: &mut Vocabulary, generation: Generation) {
    let less: LaneMeaning = |x| x[0].less(x[1], signedness(x.cells[2]));
    let at_least: LaneMeaning = |x| !x[0].less(x[1], signedness(x.cells[2]));
    for (n, ty, mask) in VECTORS {
        let (unary, binary) = (ty.to_owned(), format!("{ty} {ty} i32"));
        comparison(v, generation, &format!("vlt{n}"), &format!("{binary} -> {mask}"), less);
        comparison(v, generation, &format!("vge{n}"), &format!("{binary} -> {mask}"), at_least);
        comparison(v, generation, &format!("veqz{n}"), &format!("{ty} -> {mask}"), |x| x[0].is(0));

        let mut pair = |name: &str, operands: &str, value: LaneMeaning, flag: Option<LaneMeaning>| {
            value_and_mask(v, generation, &format!("{name}{n}"), &format!("{operands} -> {ty} {mask}"), value, flag);
        };
        pair("vmax.lt", &binary, |x| x[0].less(x[1], signedness(x.cells[2])).select(x[1], x[0]), Some(less));
        pair("vmin.ge", &binary, |x| x[0].less(x[1], signedness(x.cells[2])).select(x[0], x[1]), Some(at_least));
        pair("vsub.lt", &binary, |x| x[0] - x[1], Some(less));
        pair("vsub.ge", &binary, |x| x[0] - x[1], Some(at_least));
        pair("vmaxdiff.lt", &binary, |x| datapath::positive_difference(x[0], x[1], signedness(x.cells[2])), Some(less));
        pair("vabs.gtz", &format!("{ty} i32"), |x| signedness(x.cells[1]).select(x[0].abs(), x[0]), None);
        pair("vneg.gtz", &unary, |x| -x[0], None);
        pair("vbneg.ltz", &unary, |x| !x[0], None);
        generation.intrinsic(v, &format!("vaddsub{n}"), &format!("{ty} {ty} {mask} -> {ty}"));
    }

    let less: LaneMeaning = |x| datapath::less(x[0], x[1]);
    let at_least: LaneMeaning = |x| datapath::at_least(x[0], x[1]);
    comparison(v, generation, "vltbf16", "v32bf16 v32bf16 -> i32", less);
    comparison(v, generation, "vgebf16", "v32bf16 v32bf16 -> i32", at_least);
    let signature = "v32bf16 v32bf16 -> v32bf16 i32";
    value_and_mask(
        v,
        generation,
        "vmax.ltbf16",
        signature,
        |x| datapath::less(x[0], x[1]).select(x[1], x[0]),
        Some(less),
    );
    value_and_mask(
        v,
        generation,
        "vmin.gebf16",
        signature,
        |x| datapath::at_least(x[0], x[1]).select(x[1], x[0]),
        Some(at_least),
    );
}

fn comparison(v: &mut Vocabulary, generation: Generation, name: &str, signature: &str, flag: LaneMeaning) {
    generation.intrinsic(v, name, signature).means(move |call| Ok(mask(call, Some(flag))));
}

fn value_and_mask(
    v: &mut Vocabulary,
    generation: Generation,
    name: &str,
    signature: &str,
    value: LaneMeaning,
    flag: Option<LaneMeaning>,
) {
    generation.intrinsic(v, name, signature).means(move |call| {
        let mut cells = call.each_lane(value);
        cells.extend(mask(call, flag));
        Ok(cells)
    });
}

/// The words of a mask. What no source confirms is unspecified: a whole mask, or the bits past the last lane.
fn mask(call: &mut Call, flag: Option<LaneMeaning>) -> Cells {
    let mut bits = flag.map(|flag| call.each_lane(flag)).unwrap_or_default();
    let missing = call.operands[0].cells.len().max(32) - bits.len();
    let rest: Option<Cell> = (missing > 0).then(|| call.machine.unspecified(missing as u32));
    bits.extend(rest);
    regroup(&bits, 32)
}
