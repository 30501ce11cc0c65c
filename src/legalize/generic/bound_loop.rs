//! `loop-bounding`: a loop that steps through a private array gets a constant trip count and a guard.
//!
//! An access that runs on every trip, before anything that might not return, would be undefined on the trip that
//! takes it out of its `alloca`. So there are fewer trips than that. The bound comes from bytes and from the real size
//! of the allocation, never from the types that the address arithmetic names.
//!
//! The whole body goes under the guard, and every value that leaves it is merged with what it was before.

use crate::graph::{Carrier, Graph, GraphBuilder, Id, Kind, LoopInfo, LoopParts, RegionId, VarInfo, VarSource};
use crate::ir::{Constant, Opcode, Type};
use crate::ops::{Generic, ICmp};
use crate::rules::native::{Context, Native, Stage, offer};

pub(in crate::legalize) const RULES: &[Native] = &[Native {
    family: "loop-bounding",
    stage: Stage::Plan,
    is_optional: true,
    ..Native::lowering(
        "bound-loop",
        "runs a loop as often as the private array that it indexes allows, under a guard",
        |kind| matches!(kind, Kind::Loop(_)),
        bound_loop,
    )
}];

fn bound_loop(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let node = graph.node(id).clone();
        let Kind::Loop(loop_id) = node.kind else { return None };
        let (info, parts) = (graph.loop_info(loop_id).clone(), graph.loop_parts(loop_id, &node.children));
        let limit = i64::from(graph.model.loops.unroll_limit);
        let properties = info.source.map(|(_, branch)| graph.module.loop_properties(&graph.function[branch]));
        let stays_rolled = properties.iter().flatten().any(|property| property.contains("llvm.loop.unroll.disable"));
        if limit == 0 || stays_rolled || graph.constant(parts.trips).is_some() {
            return None;
        }
        let most = most_trips(graph, info.index, parts.body)?;
        (most <= limit).then(|| bounded(graph, &info, parts, most))
    });
}

fn most_trips(graph: &mut GraphBuilder, index: Id, body: Id) -> Option<i64> {
    let mut accesses: Vec<(Id, Type)> = Vec::new();
    for &statement in &graph.definition(body).children {
        let node = graph.definition(statement);
        match (&node.kind, graph.value_at(statement).map(|value| graph.node(value))) {
            (Kind::Store(_), _) => accesses.push((node.children[1], graph.ty(node.children[0]))),
            (_, Some(load)) if matches!(load.kind, Kind::Load(_)) => accesses.push((load.children[0], load.ty)),
            _ if always_finishes(graph, statement) => {}
            _ => break,
        }
    }
    accesses.into_iter().filter_map(|(pointer, ty)| trips_in_bounds(graph, index, pointer, ty)).min()
}

fn always_finishes(graph: &Graph, statement: Id) -> bool {
    let node = graph.definition(statement);
    let mut inner = node.children.iter().filter(|&&child| graph.node(child).is_statement());
    !matches!(node.kind, Kind::Effect { .. }) && inner.all(|&child| always_finishes(graph, child))
}

/// How many trips an access stays inside its `alloca`.
fn trips_in_bounds(graph: &mut GraphBuilder, index: Id, pointer: Id, ty: Type) -> Option<i64> {
    let (address, layout) = (graph.polynomials().address_of(pointer), &graph.module.layout);
    let Kind::Var(var) = graph.definition(address.base).kind else { return None };
    let VarSource::Inst(inst) = graph.var(var).source else { return None };
    let Opcode::Alloca { allocated, .. } = graph.function[inst].opcode else { return None };
    let count = graph.function[inst].operands.first().map_or(Some(1), |count| count.as_constant()?.as_splat())?;
    let size = i32::try_from(layout.size_of(allocated)?.checked_mul(count)?).ok()?;
    let last = i64::from(size) - i64::from(i32::try_from(layout.store_size(ty)?).ok().filter(|&bytes| bytes > 0)?);

    let [(monomial, stride)] = &address.offset.terms[..] else { return None };
    let &[atom] = &monomial[..] else { return None };
    // A truncation may wrap and stay in range for ever. An extension of so small a number changes nothing.
    let extended =
        Some(graph.definition(atom)).filter(|node| matches!(node.generic(), Some(Generic::ZExt | Generic::SExt)));
    let is_index = graph.find(extended.map_or(atom, |node| node.children[0])) == graph.find(index);
    // The first step out of the allocation must not wrap round into it.
    let cannot_wrap = graph.index_bits(pointer) >= 64
        || i128::from(stride.unsigned_abs()) + i128::from(size) < 1 << (graph.index_bits(pointer) - 1);
    let first = Some(address.offset.constant).filter(|first| is_index && cannot_wrap && (0..=last).contains(first))?;
    Some(if *stride > 0 { last - first } else { first } / stride.checked_abs()? + 1)
}

fn bounded(graph: &mut GraphBuilder, info: &LoopInfo, parts: LoopParts, most: i64) -> Id {
    let (around, body_region) = (graph.region(info.body_region).parent, info.body_region);
    let trips = graph.int(graph.ty(parts.trips), most);
    let mut new = graph.open_loop(around, trips, most as f64);
    (new.carried, new.outputs, new.name, new.source) =
        (info.carried.clone(), info.outputs.clone(), info.name, info.source);
    let (region, skipped) = (new.body_region, graph.new_region(new.body_region, 0.0));
    let (mut inits, mut results) = (parts.inits.to_vec(), parts.nexts.to_vec());
    let mut slots = Vec::new();
    for &last in parts.lasts {
        slots.push(results.iter().position(|&result| graph.find(result) == graph.find(last)).unwrap_or_else(|| {
            let ty = graph.ty(last);
            new.carried.push(graph.new_var(VarInfo::fresh(ty, region)));
            inits.push(graph.literal(Constant::undef(ty)));
            results.push(last);
            results.len() - 1
        }));
    }
    // The old trip number is bound only under the guard, where all that is known about it holds.
    let Kind::Var(index) = graph.node(info.index).kind else { unreachable!("a loop's index is a variable") };
    let mut taken = graph.bind(body_region, &Carrier { pieces: vec![index], value: info.index }, new.index);
    taken.push(parts.body);
    let (mut other, mut nexts) = (Vec::new(), Vec::new());
    for (&carried, result) in new.carried.iter().zip(results) {
        let name = graph.var(carried).name;
        let merged = graph.carrier(VarInfo { name, ..VarInfo::fresh(graph.ty(result), region) });
        let unchanged = graph.read(carried);
        taken.extend(graph.bind(body_region, &merged, result));
        other.extend(graph.bind(skipped, &merged, unchanged));
        nexts.push(merged.value);
    }
    let lasts: Vec<Id> = slots.into_iter().map(|slot| nexts[slot]).collect();

    let is_due = graph.new_var(VarInfo { name: Some("due".into()), ..VarInfo::fresh(Type::I1, region) });
    let done = graph.plus(new.index, 1);
    new.carried.push(is_due);
    inits.push(graph.int(Type::I1, 1));
    nexts.push(graph.op(ICmp::Ult, &[done, parts.trips]));
    let (is_due, percent) = (graph.read(is_due), share(graph, body_region, region));
    let guard = graph.branch(region, is_due, Some(percent), [(body_region, &taken), (skipped, &other)]);
    let body = graph.seq(region, &[guard]);
    graph.close_loop(new, LoopParts { trips, body, inits: &inits, nexts: &nexts, lasts: &lasts })
}

/// How many in a hundred runs of `whole` run `part`.
fn share(graph: &Graph, part: RegionId, whole: RegionId) -> u8 {
    (100.0 * graph.region(part).frequency / graph.region(whole).frequency).clamp(1.0, 99.0) as u8
}
