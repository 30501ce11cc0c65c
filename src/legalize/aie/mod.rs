//! How AIE2 and AIE2P move lanes: parts of registers, broadcasts, `vshuffle`, `vshift` and `vsel`.

mod network;
mod registers;
mod rotations;
mod shuffles;
mod zero;

use crate::graph::{Access, Alignment, Bits, GraphBuilder, Id, Kind, Node, Slice};
use crate::ir::Type;
use crate::legalize::generic::fit_lanes::{by_lane, reinterpret};
use crate::ops::{AIE_TARGETS, Generic};
use crate::rules::native::{Context, Native, is_lanes, offer};
use registers::{HALF, QUARTER, REGISTER, WORDS, broadcast, first_quarter, intrinsic, is_held, join, part_of};

const fn aie(
    name: &'static str,
    summary: &'static str,
    fits: fn(&Kind) -> bool,
    apply: fn(&mut GraphBuilder, &mut Context, Id),
) -> Native {
    Native { targets: AIE_TARGETS, ..Native::lowering(name, summary, fits, apply) }
}

pub(super) const RULES: &[Native] = &[
    aie(
        "transpose-registers",
        "fits a transposition of many registers to rounds of vshuffle",
        |kind| matches!(kind, Kind::Regroup(_)),
        regroup,
    ),
    aie("fit-aie2-moves", "fits a lane map to register parts, broadcasts, vshuffle, vshift and vsel", is_lanes, fit),
    aie(
        "build-constant",
        "builds a vector constant from broadcasts",
        |kind| matches!(kind, Kind::Constant(_)),
        build_constant,
    ),
    zero::RULE,
    aie(
        "funnel-load",
        "loads at any address through aligned words and vshift",
        |kind| matches!(kind, Kind::LoadPrefix(_)),
        funnel_load,
    ),
];

fn fit(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let ty = graph.ty(id);
    let Some(bits) = graph.bits_of(graph.node(id)).filter(|_| is_held(graph, ty)) else { return };
    let stretch = bits.as_stretch().filter(|&(_, offset)| offset >= 0 && offset % i64::from(ty.bits()) == 0);
    if let Some((source, offset)) = stretch.map(|(source, offset)| (source, offset as u32))
        && graph.ty(source).bits() >= ty.bits()
        && (ty.bits() >= HALF || graph.ty(source).bits() == ty.bits())
    {
        let is_part = is_held(graph, graph.ty(source)) && graph.ty(source).bits() > ty.bits();
        return offer(graph, id, |graph| is_part.then(|| part_of(graph, ty, source, offset / ty.bits())));
    }
    let widened = |graph: &mut GraphBuilder, wide: Type| graph.lanes(wide, &bits.window(0, REGISTER));
    let fitted = match ty.bits() {
        REGISTER => return shuffles::fit(graph, id, &bits),
        HALF => {
            let whole = widened(graph, ty.with_lanes(2 * ty.lanes));
            part_of(graph, ty, whole, 0)
        }
        QUARTER => {
            let whole = widened(graph, WORDS);
            first_quarter(graph, whole)
        }
        ..QUARTER => {
            offer(graph, id, |graph| by_lane(graph, ty, &bits).filter(|_| ty.lanes == 2));
            graph.lanes(Type::int(ty.bits()), &bits)
        }
        _ => join(graph, ty, [0, ty.bits() / 2].map(|from| bits.window(from, ty.bits() / 2))),
    };
    let fitted = reinterpret(graph, ty, fitted);
    graph.refine(id, fitted);
}

fn regroup(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let Node { kind: Kind::Regroup(runs), ty, children, .. } = graph.node(id).clone() else { return None };
        let bits = graph.bits_of(&Node::value(Kind::Lanes(runs), ty, &children))?;
        let bits = network::transposed(graph, &bits).unwrap_or(bits);
        Some(graph.lanes(ty, &bits))
    });
}

fn build_constant(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let (ty, is_splat) = (graph.ty(id), graph.constant(id)?.as_splat().is_some());
        if !is_held(graph, ty) || (is_splat && graph.pricing().price(id).is_ok()) {
            return None;
        }
        let bits: Bits = graph.joined(&[id]);
        let words = graph
            .lanes(if ty.bits() <= 64 { Type::int(ty.bits()) } else { Type::I32.with_lanes(ty.bits() / 32) }, &bits);
        let halves = [0, ty.bits() / 2].map(|from| bits.window(from, ty.bits() / 2));
        let is_plain = |graph: &mut GraphBuilder, half: &Bits| {
            let half = graph.lanes(Type::I32.with_lanes(half.width() / 32), half);
            graph.integer(half).is_some()
        };
        let built = match graph.integer(words) {
            // A bitcast of a constant would fold back into the constant that the back end cannot select.
            Some(word) if ty.lane_bits() == 64 => {
                let word = graph.int(Type::I32, word);
                let register = broadcast(graph, WORDS, Slice::of(word, 0, 32));
                graph.lanes(ty, &graph.joined(&[register; 4]).window(0, ty.bits()))
            }
            None if ty.bits() > 2 * REGISTER => join(graph, ty, halves),
            None if ty.bits() >= REGISTER && halves.iter().all(|half| is_plain(graph, half)) => join(graph, ty, halves),
            _ => words,
        };
        Some(reinterpret(graph, ty, built))
    });
}

/// Every word that is read holds a byte that counts, so none lies outside the buffer.
fn funnel_load(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let Node { ty, place: Some(place), children, .. } = graph.node(id).clone() else { return None };
        let (pointer, bytes) = (children[0], children[1]);
        // The shift moves by up to a register's length, so that is the longest word that it can straighten.
        let word_bits =
            graph.model.word_bytes().map(|bytes| 8 * bytes).filter(|bits| [HALF, REGISTER].contains(bits))?;
        let word = i64::from(word_bits / 8);
        let needed = graph.range(bytes).min.clamp(1, word);
        if !context.may_widen_load(graph, pointer, needed as u32, word as u32) {
            return None;
        }
        let address = graph.pointer_bits(pointer);
        let address = graph.resize(Generic::ZExt, Type::I32, address);
        let skew = graph.op_with(Generic::And, address, word - 1);
        let (end, zero) = (graph.op(Generic::Add, &[skew, bytes]), graph.int(Type::I32, 0));
        let last = graph.plus(end, -1);
        let (last, back) = (graph.op_with(Generic::And, last, -word), graph.op(Generic::Sub, &[zero, skew]));
        let first = graph.step_pointer(pointer, 1, back);
        let words = (0..=i64::from(ty.bits().div_ceil(word_bits))).map(|index| {
            let pointer = match index * word < graph.range(bytes).min.max(1) {
                true => graph.offset_pointer(first, index * word),
                false => {
                    let offset = graph.op_with(Generic::UMin, last, index * word);
                    graph.step_pointer(first, 1, offset)
                }
            };
            graph.load(WORDS.with_lanes(word_bits / 32), pointer, Access::aligned(Alignment::of(word as u32)), place)
        });
        let words: Vec<Id> = words.collect();
        let words = graph.joined(&words);
        let registers = (0..ty.bits()).step_by(REGISTER as usize).map(|from| {
            let [low, high] = [from, from + REGISTER].map(|from| graph.lanes(WORDS, &words.window(from, REGISTER)));
            intrinsic(graph, "vshift.I512.I512", WORDS, &[low, high, zero, skew])
        });
        let registers: Vec<Id> = registers.collect();
        Some(graph.concat(ty, &registers))
    });
}
