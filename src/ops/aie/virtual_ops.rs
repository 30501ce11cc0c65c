//! Virtual operations: what one lane of the vector unit does, at any lane count.
//!
//! Recipes are written in these, so each is proven once, on one lane. A selection rule then ties each of them to an
//! intrinsic at its native width. They never reach the output.

use super::datapath::{self, Addend, Partial};
use crate::ops::Word;
use crate::ops::evaluate::LaneCall;
use crate::ops::vocabulary::Vocabulary;
use smallvec::SmallVec;

pub(super) fn define(v: &mut Vocabulary) {
    floats(v);
    products(v);
    integers(v);
    halves(v);
}

fn floats(v: &mut Vocabulary) {
    // Sums of bf16 products and accumulators. The accumulator comes last, and `msc` subtracts the products from it.
    for (name, channels, accumulators, subtracts) in [
        ("acc.fmul", 1, 0, false),
        ("acc.fmac", 1, 1, false),
        ("acc.fmsc", 1, 1, true),
        ("acc.fmul2", 2, 0, false),
        ("acc.fmac2", 2, 1, false),
        ("acc.fmsc2", 2, 1, true),
    ] {
        let signature = format!("{}{}-> f32", "bf16 bf16 ".repeat(channels), "f32 ".repeat(accumulators));
        v.lanewise(name, &signature, move |x| {
            let product = |c: usize| Addend::product(x[2 * c], x[2 * c + 1]).negate_if(subtracts);
            let products: SmallVec<[Addend; 2]> = (0..channels).map(product).collect();
            datapath::sum_of_products(x.machine, &products, (accumulators > 0).then(|| x[2 * channels]))
        })
        .commutative();
    }
    // The same with two accumulators, of which the second is added or subtracted. AIE2 rounds all four terms at once.
    for (channels, count) in [(1, ""), (2, "2")] {
        for (second, subtracts_second) in [("add", false), ("sub", true)] {
            for (products, subtracts) in [("mac", false), ("msc", true)] {
                let signature = format!("{}f32 f32 -> f32", "bf16 bf16 ".repeat(channels));
                v.lanewise(&format!("acc.f{second}{products}{count}"), &signature, move |x| {
                    let product = |c: usize| Addend::product(x[2 * c], x[2 * c + 1]).negate_if(subtracts);
                    let accumulators =
                        [Addend::of(x[2 * channels]), Addend::of(x[2 * channels + 1]).negate_if(subtracts_second)];
                    let terms: SmallVec<[Addend; 4]> = (0..channels).map(product).chain(accumulators).collect();
                    datapath::sum(x.machine, terms)
                })
                .commutative();
            }
        }
    }
    v.lanewise("acc.fadd", "f32 f32 -> f32", |x| datapath::sum(x.machine, [Addend::of(x[0]), Addend::of(x[1])]))
        .commutative();
    v.lanewise("acc.fsub", "f32 f32 -> f32", |x| {
        datapath::sum(x.machine, [Addend::of(x[0]), Addend::of(x[1]).negate_if(true)])
    });

    // Unlike `fpext`, this keeps the bits of a NaN.
    v.lanewise("acc.widen", "bf16 -> f32", |x| datapath::widen(x.machine, x[0])).keeps_nans();
    v.lanewise("acc.narrow", "f32 -> bf16", |x| datapath::narrow(x.machine, x[0])).reads_rounding();
    v.lanewise("acc.floor", "bf16 i32 -> i32", |x| confirmed(datapath::floor(x[0], x[1]), x));

    v.lanewise("acc.lt", "bf16 bf16 -> i1", |x| datapath::less(x[0], x[1]));
    v.lanewise("acc.ge", "bf16 bf16 -> i1", |x| datapath::at_least(x[0], x[1]));
    v.lanewise("acc.max", "bf16 bf16 -> bf16", |x| datapath::less(x[0], x[1]).select(x[1], x[0])).keeps_nans();
    v.lanewise("acc.min", "bf16 bf16 -> bf16", |x| datapath::at_least(x[0], x[1]).select(x[1], x[0])).keeps_nans();
}

/// Integer products, such as `acc.mul.su<i32>(a, b)` with a signed `a` and an unsigned `b`.
fn products(v: &mut Vocabulary) {
    for (suffix, signs) in [("ss", [true, true]), ("su", [true, false]), ("us", [false, true]), ("uu", [false, false])]
    {
        for (channels, count) in [(1, ""), (2, "2")] {
            let factors = "I J ".repeat(channels);
            let total = move |x: &LaneCall| {
                let products = (0..channels).map(|c| datapath::multiply(x[2 * c], x[2 * c + 1], signs, x.width()));
                products.fold(Word::new(x.width(), 0), Word::plus)
            };
            let (accumulator, accumulating) = (2 * channels, format!("{factors}K -> K"));
            v.lanewise(&format!("acc.mul{count}.{suffix}"), &format!("{factors}-> K"), move |x| total(x));
            v.lanewise(&format!("acc.mac{count}.{suffix}"), &accumulating, move |x| total(x) + x[accumulator]);
            v.lanewise(&format!("acc.msc{count}.{suffix}"), &accumulating, move |x| -total(x) + x[accumulator]);
            // The accumulator is first shifted left by 16, which chains the pieces of a wide product.
            v.lanewise(&format!("acc.shift.mac{count}.{suffix}"), &accumulating, move |x| {
                total(x) + (x[accumulator] << 16)
            });
        }
    }
}

fn integers(v: &mut Vocabulary) {
    v.lanewise("acc.add", "I I -> I", |x| x[0] + x[1]).commutative();
    v.lanewise("acc.sub", "I I -> I", |x| x[0] - x[1]);
    for (sign, signed) in [('s', Word::TRUE), ('u', Word::FALSE)] {
        v.lanewise(&format!("acc.srs.{sign}"), "I i32 -> J", move |x| {
            confirmed(datapath::shift_round_saturate(x.machine, x[0], x[1], x.width(), signed), x)
        })
        .requires(|from, to| to.lane_bits() < from.lane_bits(), "must narrow")
        .reads_rounding()
        .reads_saturation();
        v.lanewise(&format!("acc.ups.{sign}"), "I i32 -> J", move |x| {
            // No capture shows a shift that overflows the accumulator's lane.
            let (wide, amount) = (x[0].extend(signed, x.width()), x[1].zext(x.width()));
            x.poison_if(!wide.lshl(amount).ashr(amount).equals(wide));
            confirmed(datapath::upshift(x.machine, x[0], x[1], x.width(), signed), x)
        })
        .requires(|from, to| to.lane_bits() > from.lane_bits(), "must widen")
        .reads_saturation();
        v.lanewise(&format!("acc.pack.{sign}"), "i16 -> i8", move |x| datapath::saturate(x.machine, x[0], 8, signed))
            .reads_saturation();
        v.lanewise(&format!("acc.maxdiff.{sign}"), "I I -> I", move |x| {
            let difference = datapath::positive_difference(x[0], x[1], signed);
            // No source says whether a signed difference that overflows is wrapped, saturated or taken for negative.
            let overflows = x[0].slt(x[1]) ^ (x[0] - x[1]).slt(x[0].like(0));
            x.poison_if(signed & overflows);
            difference
        });
    }
}

/// The moves between a lane and its halves that `trunc` does not cover. Each is one `vshuffle`.
fn halves(v: &mut Vocabulary) {
    v.lanewise("lane.high", "I -> J", |x| x[0].slice(x.width(), x.width()))
        .requires(|from, to| 2 * to.lane_bits() == from.lane_bits(), "must halve the width");
    v.lanewise("lane.join", "I I -> J", |x| x[1].above(x[0]))
        .requires(|from, to| to.lane_bits() == 2 * from.lane_bits(), "must double the width");
}

/// Poison where no source says what the device gives, so that no rule can rely on it.
fn confirmed(result: Partial, x: &mut LaneCall) -> Word {
    x.poison_if(result.is_unconfirmed);
    result.bits
}
