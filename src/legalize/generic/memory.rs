//! Cuts loads and stores to the types and alignments that the target has.
//!
//! A store never touches a byte that the original leaves alone. A load may read the rest of an aligned word that it
//! needs part of, but only on a target whose memory is made of such words, and only from an object that is no
//! smaller than a word.

use crate::graph::{Access, Alignment, Bits, Graph, GraphBuilder, Id, Kind, LoopParts, Node, Place, Slice};
use crate::ir::{Compound, Type};
use crate::ops::{Generic, ICmp};
use crate::rules::native::{Context, Native, is_lanes, offer};

pub(in crate::legalize) const RULES: &[Native] = &[
    Native {
        family: "simplify",
        ..Native::lowering(
            "plain-address",
            "restates an address as strides times indices",
            |kind| matches!(kind, Kind::Load(_) | Kind::Store(_)),
            plain_address,
        )
    },
    Native::lowering("split-load", "loads a vector in legal pieces", |kind| matches!(kind, Kind::Load(_)), split_load),
    Native {
        depth: 1,
        ..Native::lowering(
            "narrow-load",
            "loads just the part that is used, in the type it is used in",
            is_lanes,
            narrow_load,
        )
    },
    Native::lowering(
        "split-store",
        "stores a vector in legal pieces",
        |kind| matches!(kind, Kind::Store(_)),
        split_store,
    ),
    Native {
        depth: 1,
        ..Native::lowering(
            "store-source",
            "stores a value in the type that it was computed in",
            |kind| matches!(kind, Kind::Store(_)),
            store_source,
        )
    },
    Native::lowering(
        "store-prefix",
        "stores a whole aligned vector at once, and anything else lane by lane",
        |kind| matches!(kind, Kind::StorePrefix(_)),
        store_prefix,
    ),
];

fn is_legal(graph: &Graph, name: &str, ty: Type, alignment: Alignment) -> bool {
    alignment.bytes() >= graph.model.required_alignment(ty) && graph.model.price(name, ty, &[], &[]).legal().is_some()
}

/// `bytes` bytes in lanes like those of `like`, or as one integer if they are few.
fn piece_type(like: Type, bytes: u32) -> Type {
    match like.lane_bits() {
        _ if bytes <= 4 => Type::int(8 * bytes),
        bits @ (8 | 16 | 32) => like.with_lanes(8 * bytes / bits),
        _ => Type::I32.with_lanes(bytes / 4),
    }
}

/// Covers a value exactly with the largest legal accesses below `limit` bytes, as offsets and types.
fn exact_pieces(graph: &Graph, name: &str, ty: Type, alignment: Alignment, limit: u32) -> Vec<(u32, Type)> {
    let (mut pieces, mut at, total) = (Vec::new(), 0, ty.bits().div_ceil(8));
    while at < total {
        let here = alignment.shifted(at.into());
        let fits = |&bytes: &u32| {
            bytes <= total - at
                && bytes < limit
                && if bytes <= 4 { bytes <= here.bytes() } else { is_legal(graph, name, piece_type(ty, bytes), here) }
        };
        let bytes = graph.model.memory.piece_bytes.iter().copied().find(fits).unwrap_or(1);
        pieces.push((at, piece_type(ty, bytes)));
        at += bytes;
    }
    pieces
}

/// That form is free where the target steps its pointers, and it drops any 64-bit index arithmetic.
fn plain_address(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let Some(&pointer) = graph.node(id).children.last() else { return };
    let is_plain =
        |source: Type| source == Type::I8 || matches!(source.as_compound(), Some(Compound::Array(_, Type::I8)));
    let may_gain = match graph.definition(pointer).kind {
        Kind::Gep { source, .. } => !is_plain(source) || graph.origin_of(id).rule.is_none(),
        _ => false,
    };
    if may_gain && graph.model.word_bytes().is_some() && graph.index_bits(pointer) <= 32 {
        let address = graph.polynomials().address_of(pointer);
        let plain = graph.pointer_at(&address);
        let plain = graph.cast(Generic::Bitcast, graph.ty(pointer), plain);
        graph.refine(pointer, plain);
    }
}

fn split_load(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    let Node { kind: Kind::Load(access), ty, place: Some(place), children } = graph.node(id).clone() else { return };
    if graph.pricing().price(id).is_ok() || !ty.is_numeric() {
        return;
    }
    let (pointer, bytes) = (children[0], ty.bits().div_ceil(8));
    let load_at = |graph: &mut GraphBuilder, ty: Type, at: i64| {
        let pointer = graph.offset_pointer(pointer, at);
        graph.load(ty, pointer, access.shifted(at), place)
    };
    let words = [graph.model.word_bytes(), graph.model.lesser_word_bytes()];
    let words = words.map(|word| word.filter(|&word| bytes > 8 && context.may_widen_load(graph, pointer, bytes, word)));
    let word = words[0];
    if let Some(word) = words.into_iter().flatten().find(|&word| access.alignment.modulus >= word) {
        let skew = access.alignment.residue % word;
        let words = (0..(skew + bytes).div_ceil(word))
            .map(|index| load_at(graph, piece_type(ty, word), i64::from(index * word) - i64::from(skew)));
        let words: Vec<Id> = words.collect();
        context.overhanging.extend(words.first().filter(|_| skew > 0));
        context.overhanging.extend(words.last().filter(|_| (skew + bytes) % word > 0));
        let whole = graph.lanes(ty, &graph.joined(&words).window(8 * skew, ty.bits()));
        graph.refine(id, whole);
    } else if word.is_some() {
        let bytes = graph.int(Type::I32, bytes.into());
        let whole =
            graph.add(Node { place: Some(place), ..Node::value(Kind::LoadPrefix(access), ty, &[pointer, bytes]) });
        graph.refine(id, whole);
    }
    /// More pieces than this lose to the ways above.
    const MAX_PIECES: usize = 8;
    let pieces = exact_pieces(graph, "load", ty, access.alignment, u32::MAX);
    if word.is_none() || pieces.len() <= MAX_PIECES {
        let pieces: Vec<Id> = pieces.into_iter().map(|(at, piece)| load_at(graph, piece, at.into())).collect();
        let whole = graph.concat(ty, &pieces);
        graph.refine(id, whole);
    }
}

fn narrow_load(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    let (node, ty) = (graph.node(id), graph.ty(id));
    let Some((source, offset)) =
        graph.bits_of(node).filter(|_| node.children.len() == 1).and_then(|bits| bits.as_stretch())
    else {
        return;
    };
    if offset < 0
        || offset % 8 != 0
        || ty.lane_bits() % 8 != 0
        || offset as u32 + ty.bits() > graph.ty(source).bits()
        || !graph.ty(source).lane_bits().is_multiple_of(8)
    {
        return;
    }
    for alternative in graph.alternatives(source) {
        if let Node { kind: Kind::Load(access), place: Some(place), children, .. } = graph.node(alternative).clone()
            && let access = access.shifted(offset / 8)
            && is_legal(graph, "load", ty, access.alignment)
            && let Some(word) = graph.model.word_bytes()
            && (ty.bits() == 8 * word || !context.overhanging.contains(&alternative))
        {
            let pointer = graph.offset_pointer(children[0], offset / 8);
            let narrowed = graph.load(ty, pointer, access, place);
            context.overhanging.extend(context.overhanging.contains(&alternative).then_some(narrowed));
            graph.refine(id, narrowed);
        }
    }
}

fn split_store(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let Node { kind: Kind::Store(access), place: Some(place), children, .. } = graph.node(id).clone() else { return };
    let (value, pointer, ty) = (children[0], children[1], graph.ty(children[0]));
    let (bytes, is_legal) = (ty.bits().div_ceil(8), graph.pricing().price(id).is_ok());
    let word = graph.model.word_bytes();
    if !ty.is_numeric() || (is_legal && word.is_none_or(|word| bytes <= word)) {
        return;
    }
    /// More pieces than this are too much code for an address that is probably aligned after all.
    const MAX_PIECES: usize = 8;
    let pieces = exact_pieces(graph, "store", ty, access.alignment, if is_legal { bytes } else { u32::MAX });
    let is_in_doubt = ty.lane_bits() % 8 == 0 && word.is_some_and(|word| access.alignment.modulus < word.min(bytes));
    if is_in_doubt && pieces.len() > MAX_PIECES / 2 {
        let grain = piece_type(ty, access.alignment.bytes().min(4).min(1 << bytes.trailing_zeros()));
        let lanes = graph.window(grain.with_lanes(ty.bits() / grain.bits()), value, 0);
        let count = graph.int(Type::I32, graph.ty(lanes).lanes.into());
        let tested = graph.add(Node::statement(Kind::StorePrefix(access), place, &[lanes, pointer, count]));
        graph.refine(id, tested);
    }
    if !is_in_doubt || pieces.len() <= MAX_PIECES {
        let zero = graph.int(Type::I8, 0);
        let padded = graph.joined(&[value, zero]);
        let stores = pieces.into_iter().map(|(at, piece)| {
            let (part, pointer) =
                (graph.lanes(piece, &padded.window(8 * at, piece.bits())), graph.offset_pointer(pointer, at.into()));
            graph.store(part, pointer, access.shifted(at.into()), place)
        });
        let stores: Vec<Id> = stores.collect();
        let all = graph.add(Node::statement(Kind::Seq, place, &stores));
        graph.refine(id, all);
    }
}

fn store_source(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let Node { kind: Kind::Store(access), place: Some(place), children, .. } = graph.node(id).clone() else { return };
    let ty = graph.ty(children[0]);
    if !ty.is_vector() || graph.pricing().price(id).is_err() || graph.model.word_bytes().is_none() {
        return;
    }
    for alternative in graph.alternatives(children[0]) {
        if is_lanes(&graph.node(alternative).kind)
            && let Some(bits) = graph.bits_of(graph.node(alternative))
            && let &[Slice { source: Some(source), from, .. }] = bits.slices()
            && let native = graph.ty(source).with_lanes(ty.bits() / graph.ty(source).lane_bits())
            && native.bits() == ty.bits()
            && is_legal(graph, "store", native, access.alignment)
        {
            let part = graph.lanes(native, &Bits::from_iter([Slice::of(source, from, ty.bits())]));
            let store = graph.store(part, children[1], access, place);
            graph.refine(id, store);
        }
    }
}

fn store_prefix(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let Node { kind: Kind::StorePrefix(access), place: Some(place), children, .. } = graph.node(id).clone() else {
            return None;
        };
        let (value, pointer, count, ty) = (children[0], children[1], children[2], graph.ty(children[0]));
        let (region, word) = (graph.region_at(place), graph.model.word_bytes()?.min(1 << (ty.bits() / 8).ilog2()));
        let [whole_region, part_region] = [0.9, 0.1].map(|times| graph.new_region(region, times));
        let here = graph.new_place(whole_region);
        let whole = graph.store(value, pointer, Access::aligned(access.alignment.best(Alignment::of(word))), here);
        let by_lane = each_lane(graph, part_region, count, ty, |graph, lane, place| {
            let (element, pointer) = (
                graph.op(Generic::ExtractElement, &[value, lane]),
                graph.step_pointer(pointer, (ty.lane_bits() / 8).into(), lane),
            );
            vec![graph.store(element, pointer, lane_access(access, ty), place)]
        });
        let is_full = graph.op_with(ICmp::Eq, count, ty.lanes.into());
        let is_aligned = is_aligned(graph, pointer, access.alignment, word);
        let is_whole = graph.op(Generic::And, &[is_full, is_aligned]);
        Some(graph.branch(region, is_whole, Some(90), [(whole_region, &[whole]), (part_region, &[by_lane])]))
    });
}

/// The access of any one lane of a vector.
pub(in crate::legalize) fn lane_access(access: Access, vector: Type) -> Access {
    Access::aligned(access.alignment.capped(1 << (vector.lane_bits() / 8).trailing_zeros().min(3)))
}

/// A test of a pointer, or its answer if that is `known`.
pub(in crate::legalize) fn is_aligned(graph: &mut GraphBuilder, pointer: Id, known: Alignment, bytes: u32) -> Id {
    if known.modulus >= bytes {
        return graph.int(Type::I1, (known.bytes() >= bytes).into());
    }
    let address = graph.pointer_bits(pointer);
    let skew = graph.op_with(Generic::And, address, i64::from(bytes) - 1);
    graph.op_with(ICmp::Eq, skew, 0)
}

/// A loop over the first `count` lanes of a vector.
pub(in crate::legalize) fn each_lane(
    graph: &mut GraphBuilder,
    region: crate::graph::RegionId,
    count: Id,
    vector: Type,
    body: impl FnOnce(&mut GraphBuilder, Id, Place) -> Vec<Id>,
) -> Id {
    let mut info = graph.open_loop(region, count, f64::from(vector.lanes) / 2.0);
    info.name = Some("by.lane".into());
    let place = graph.new_place(info.body_region);
    let statements = body(graph, info.index, place);
    let body = graph.seq(info.body_region, &statements);
    graph.close_loop(info, LoopParts { trips: count, body, inits: &[], nexts: &[], lasts: &[] })
}
