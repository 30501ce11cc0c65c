//! Fits lane maps to LLVM's own `bitcast`, `shufflevector` and `insertelement`.

use crate::graph::{Bits, Graph, GraphBuilder, Id, Kind, Operation};
use crate::ir::{Constant, Lane, Type};
use crate::ops::Generic;
use crate::rules::native::{Context, Native, is_lanes, offer};

pub(in crate::legalize) const RULES: &[Native] = &[
    Native::lowering("fit-cast", "fits a map that keeps every bit in place to a bitcast", is_lanes, fit_cast),
    Native {
        targets: &["llvm"],
        ..Native::lowering("fit-shufflevector", "fits a map to a shufflevector or a few inserts", is_lanes, fit_shuffle)
    },
];

/// A bitcast that no rule looks at again.
pub(in crate::legalize) fn reinterpret(graph: &mut GraphBuilder, ty: Type, value: Id) -> Id {
    match graph.ty(value) {
        from if from == ty => value,
        from if from.lane_bits() < ty.lane_bits() => {
            let value = settled(graph, value);
            graph.machine_op(Generic::Bitcast, ty, &[value])
        }
        _ => graph.machine_op(Generic::Bitcast, ty, &[value]),
    }
}

/// Freezes what may hold poison from the input, which would spread to the neighbours that it is packed with.
pub(in crate::legalize) fn settled(graph: &mut GraphBuilder, value: Id) -> Id {
    let definition = graph.members(value)[0];
    let is_suspect = match &graph.node(definition).kind {
        Kind::Apply(operation) => {
            // A scalar that a rule made may be one lane of the input's operation.
            (graph.origin_of(definition).rule.is_none() || !graph.ty(value).is_vector())
                && !operation.op.is_device_intrinsic()
        }
        Kind::Lanes(_) => !graph.ty(value).is_vector(),
        _ => false,
    };
    if is_suspect && graph.pricing().has_register_for(graph.ty(value)) {
        graph.machine_op(Generic::Freeze, graph.ty(value), &[value])
    } else {
        value
    }
}

fn fit_cast(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let ty = Some(graph.ty(id)).filter(|ty| ty.is_vector())?;
        let (source, 0) = graph.bits_of(graph.node(id))?.as_stretch()? else { return None };
        let from = Some(graph.ty(source)).filter(|from| from.bits() == ty.bits())?;
        (from == ty || graph.model.price("bitcast", ty, &[from], &[]).legal().is_some())
            .then(|| reinterpret(graph, ty, source))
    });
}

/// For each lane of `width` bits, the source and the lane of it that fills it. `None` if a slice cuts a lane.
pub(in crate::legalize) fn whole_lanes(bits: &Bits, width: u32) -> Option<Vec<Option<(Id, u32)>>> {
    let mut lanes = vec![None; (bits.width() / width) as usize];
    for (source, at, slice) in bits.filled() {
        [at, slice.from, slice.len].iter().all(|bits| bits % width == 0).then_some(())?;
        (0..slice.len / width)
            .for_each(|lane| lanes[(at / width + lane) as usize] = Some((source, slice.from / width + lane)));
    }
    Some(lanes)
}

fn fit_shuffle(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let ty = graph.ty(id);
    let Some(bits) = graph.bits_of(graph.node(id)).filter(|_| ty.is_vector()) else { return };
    offer(graph, id, |graph| by_lane(graph, ty, &bits).filter(|_| bits.filled().count() <= 16));
    offer(graph, id, |graph| {
        let (lanes, sources) = (whole_lanes(&bits, ty.lane_bits())?, bits.sources());
        let from = graph.ty(sources[0]);
        if sources.len() > 2
            || !from.is_vector()
            || from.element != ty.element
            || sources.iter().any(|&source| graph.ty(source) != from)
        {
            return None;
        }
        let pick = |lane: &Option<(Id, u32)>| {
            lane.map_or(Lane::Bits(0), |(source, index)| {
                Lane::Bits((index + from.lanes * u32::from(source != sources[0])).into())
            })
        };
        let mask = graph.literal(Constant::from_lanes(Type::I32.with_lanes(ty.lanes), lanes.iter().map(pick)));
        let second = sources.get(1).copied().unwrap_or_else(|| graph.literal(Constant::poison(from)));
        Some(graph.machine_op(Generic::ShuffleVector, ty, &[sources[0], second, mask]))
    });
}

/// The register that already has the most lanes in place, if any has one, and how many lanes are left to insert.
pub(in crate::legalize) fn best_base(graph: &Graph, bits: &Bits, width: u32) -> (Option<(Id, u32)>, u32) {
    let total = bits.width();
    let in_place = |(source, at, slice): (Id, u32, crate::graph::Slice)| {
        let start = slice.from.checked_sub(at).filter(|start| start % total == 0 && graph.ty(source).is_vector())?;
        Some(((source, start), slice.len))
    };
    let mut counts: Vec<((Id, u32), u32)> = Vec::new();
    for (base, len) in bits.filled().filter_map(in_place) {
        match counts.iter_mut().find(|(known, _)| *known == base) {
            Some((_, count)) => *count += len,
            None => counts.push((base, len)),
        }
    }
    let filled: u32 = bits.filled().map(|(.., slice)| slice.len).sum();
    let best = counts.into_iter().max_by_key(|&(_, count)| count).filter(|&(_, count)| count < filled);
    (best.map(|(base, _)| base), (filled - best.map_or(0, |(_, count)| count)).div_ceil(width))
}

/// Inserts each lane that is not in place already.
pub(in crate::legalize) fn by_lane(graph: &mut GraphBuilder, ty: Type, bits: &Bits) -> Option<Id> {
    let (width, insert) = (ty.lane_bits(), Operation::plain(Generic::InsertElement));
    if !graph.pricing().would_be_native(insert, ty, &[ty, ty.lane_type(), Type::I32], &[]) {
        return None;
    }
    let (base, _) = best_base(graph, bits, width);
    let mut vector = match base {
        Some((source, start)) => graph.window(ty, source, start),
        None => graph.int(ty, 0),
    };
    for lane in 0..ty.lanes {
        let wanted = bits.window(lane * width, width);
        let is_in_place =
            base.is_some_and(|(source, start)| wanted.as_stretch() == Some((source, (start + lane * width).into())));
        if wanted.filled().next().is_some() && !is_in_place {
            let (element, index) = (graph.lanes(ty.lane_type(), &wanted), graph.int(Type::I32, lane.into()));
            let is_computed = graph.origin_of(element).rule.is_none() || graph.node(element).operation().is_some();
            let element = if width < 32 && is_computed { settled(graph, element) } else { element };
            vector = graph.machine_op(Generic::InsertElement, ty, &[vector, element, index]);
        }
    }
    Some(vector)
}
