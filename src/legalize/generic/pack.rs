//! `vectorize-joint` for straight-line code: like scalar operations, one per lane, become one vector operation.
//!
//! A vector that is put together from scalars is the seed. It gains the vector operation as an alternative, whose
//! operands are seeds in turn. Each scalar gains a lane of that operation, so that its other users can share it.
//!
//! A scalar class may be used wherever what it depends on is available. So it gains its lane only if the whole vector
//! depends on no other variable or place than the scalar does.

use crate::graph::{Bits, Graph, GraphBuilder, Id, Kind, Node, Operation, Place, Slice, Var, VarSource};
use crate::ir::{BlockId, InstId, Opcode, Type};
use crate::ops::Generic;
use crate::rules::native::{Context, Native, is_lanes, offer};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Bounds the set that is kept for each class. A class that depends on more shares no lane.
const MAX_ANCHORS: usize = 32;
/// Bounds the inserts that one map is fitted to.
const MAX_INSERTS: usize = 64;

pub(in crate::legalize) const RULES: &[Native] = &[
    Native {
        family: "vectorize-joint",
        targets: &["packs"],
        is_optional: true,
        ..Native::lowering("pack-lanes", "computes a vector of like scalars by vector operations", is_lanes, pack_lanes)
    },
    Native {
        targets: &["packs"],
        ..Native::lowering("fit-inserts", "fits a map to inserts into a constant", is_lanes, fit_inserts)
    },
];

/// What keeps a value from being computed earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Anchor {
    Place(Place),
    Phis(BlockId),
    Var(Var),
}

type Anchors = Option<Rc<BTreeSet<Anchor>>>;

#[derive(Default)]
struct Packs {
    has_vector_paths: Option<bool>,
    tried: FxHashSet<Vec<Id>>,
    anchors: FxHashMap<Id, Anchors>,
    phi_blocks: Option<FxHashMap<InstId, BlockId>>,
}

fn pack_lanes(graph: &mut GraphBuilder, context: &mut Context, id: Id) {
    let Some(bits) = graph.bits_of(graph.node(id)) else { return };
    let Some(lane) = bits.filled().next().map(|(source, ..)| graph.ty(source)).filter(|ty| !ty.is_vector()) else {
        return;
    };
    let whole = |slice: &Slice| slice.source.filter(|&source| graph.ty(source) == lane && slice.len == lane.bits());
    let Some(members) =
        bits.slices().iter().map(whole).collect::<Option<Vec<Id>>>().filter(|members| members.len() > 1)
    else {
        return;
    };
    let (ty, packed) = (graph.ty(id), offer_packs(graph, context, &members));
    if ty.lane_bits() == lane.bits() {
        let cast = if graph.ty(packed) == ty { packed } else { graph.machine_op(Generic::Bitcast, ty, &[packed]) };
        graph.refine(id, cast);
    }
}

/// The scalars side by side, with the vector operations that can compute them as far down as they are alike.
pub(in crate::legalize) fn offer_packs(graph: &mut GraphBuilder, context: &mut Context, members: &[Id]) -> Id {
    let has_vector_paths = *context.memo::<Packs>().has_vector_paths.get_or_insert_with(|| has_model_sub_group(graph));
    let mut pending = Vec::from_iter(has_vector_paths.then(|| members.to_vec()));
    while let Some(members) = pending.pop() {
        let (seed, members) = (side_by_side(graph, &members), members.iter().map(|&member| simplest(graph, member)));
        let members: Vec<Id> = members.collect();
        let simplified = side_by_side(graph, &members);
        graph.refine(seed, simplified);
        if context.memo::<Packs>().tried.insert(members.clone())
            && let Some(vector) = vector_operation(graph, &members, &mut pending)
        {
            graph.refine(simplified, vector);
            let needed = context.memo::<Packs>().anchors(graph, vector);
            for (lane, &member) in (0..).zip(&members) {
                if needed.is_some() && context.memo::<Packs>().anchors(graph, member) == needed {
                    let (ty, index) = (graph.ty(member), graph.int(Type::I32, lane));
                    let element = graph.machine_op(Generic::ExtractElement, ty, &[vector, index]);
                    graph.refine(member, element);
                }
            }
        }
    }
    side_by_side(graph, members)
}

/// The model's vector operations hold for its own sub-group size only. IGC's metadata may state another, which is
/// then taken to hold for the whole module.
fn has_model_sub_group(graph: &Graph) -> bool {
    let (module, size) = (graph.module, graph.model.sub_group);
    let attached = graph.function.suffix.split_once("!intel_reqd_sub_group_size ");
    let attached = attached.and_then(|(_, rest)| module.metadata(rest.split(' ').next()?));
    let listed = ["!\"sub_group_size\",", "!\"requiredSubGroupSize\","].map(|key| module.source.after_each(key));
    let number = |text: &str| text.split_once("i32 ")?.1.split('}').next()?.trim().parse::<u32>().ok();
    size == 0
        || attached
            .into_iter()
            .chain(listed.into_iter().flatten())
            .filter_map(number)
            .all(|stated| [0, size].contains(&stated))
}

fn side_by_side(graph: &mut GraphBuilder, members: &[Id]) -> Id {
    graph.concat(graph.ty(members[0]).with_lanes(members.len() as u32), members)
}

/// Follows the rewrites that leave only an operand, such as that of a `select` with a constant condition.
fn simplest(graph: &Graph, class: Id) -> Id {
    let older = |&class: &Id| graph.refinements(class).find(|&other| graph.members(other)[0] < graph.members(class)[0]);
    std::iter::successors(Some(graph.find(class)), older).last().unwrap_or(class)
}

/// Pushes each group of operands on `pending`.
fn vector_operation(graph: &mut GraphBuilder, members: &[Id], pending: &mut Vec<Vec<Id>>) -> Option<Id> {
    let nodes: Vec<Node> = members.iter().map(|&member| graph.definition(member).clone()).collect();
    let (first, lanes) = (&nodes[0], members.len() as u32);
    let mut operation = first.operation()?;
    let (op, types) = (operation.op, graph.types(&first.children));
    for node in &nodes {
        let is_alike = |other: &Operation| (other.op, other.modes, node.place) == (op, operation.modes, first.place);
        operation.flags &=
            node.operation().filter(|other| is_alike(other) && graph.types(&node.children) == types)?.flags;
    }
    let is_shared = |index: usize| {
        if op.is_convergent() { index > 0 } else { op.is_scalar_operand(index) && !op.is(Generic::Select) }
    };
    let operands: Vec<Vec<Id>> =
        (0..types.len()).map(|index| nodes.iter().map(|node| graph.find(node.children[index])).collect()).collect();
    let is_splat = |group: &[Id]| group.iter().all(|&member| member == group[0]);
    let is_plain =
        types.iter().all(|ty| ty.is_numeric() && !ty.is_vector()) && (op.is_lanewise() || op.is_convergent());
    let agree = (0..types.len()).all(|index| !is_shared(index) || is_splat(&operands[index]));
    let vectors: Vec<Type> =
        (0..types.len()).map(|index| types[index].with_lanes(if is_shared(index) { 0 } else { lanes })).collect();
    let (ty, is_uniform) = (first.ty.with_lanes(lanes), members.iter().all(|&member| graph.is_uniform(member)));
    if !is_plain || !agree || is_splat(members) || !graph.model.may_pack(op.name(), ty, &vectors, is_uniform) {
        return None;
    }
    // The mask of a vector select has to come straight from a vector comparison, whose users are all uniform.
    let mask = match op.generic() {
        Some(Generic::Select) if graph.definition(operands[0][0]).generic().is_some_and(Generic::is_comparison) => {
            Some(vector_operation(graph, &operands[0], pending)?)
        }
        Some(Generic::Select) => return None,
        _ => None,
    };
    let children = operands.into_iter().enumerate().map(|(index, group)| match mask {
        Some(mask) if index == 0 => mask,
        _ if is_shared(index) => group[0],
        _ => {
            let operand = side_by_side(graph, &group);
            pending.push(group);
            operand
        }
    });
    let children: Vec<Id> = children.collect();
    let outer = graph.origin;
    (graph.origin.inst, graph.origin.is_final) = (graph.origin_of(graph.members(members[0])[0]).inst, true);
    let vector = graph.add(Node { place: first.place, ..Node::value(Kind::Apply(operation), ty, &children) });
    graph.origin = outer;
    Some(vector)
}

impl Packs {
    /// `None` if there are too many.
    fn anchors(&mut self, graph: &Graph, class: Id) -> Anchors {
        let mut pending = vec![graph.find(class)];
        while let Some(&class) = pending.last() {
            let node = graph.definition(class);
            let own = self.own_anchor(graph, node);
            let children = node.children.iter().filter(|_| own.is_none()).map(|&child| graph.find(child));
            let waiting = pending.len();
            pending.extend(children.clone().filter(|child| !self.anchors.contains_key(child)));
            if pending.len() == waiting {
                let sets: Option<Vec<_>> = children.map(|child| self.anchors[&child].clone()).collect();
                let all = sets
                    .map(|sets| sets.iter().flat_map(|set| set.iter().copied()).chain(own).collect::<BTreeSet<_>>());
                self.anchors.insert(class, all.filter(|all| all.len() <= MAX_ANCHORS).map(Rc::new));
                pending.pop();
            }
        }
        self.anchors[&graph.find(class)].clone()
    }

    fn own_anchor(&mut self, graph: &Graph, node: &Node) -> Option<Anchor> {
        let Kind::Var(var) = node.kind else { return node.place.map(Anchor::Place) };
        let function = graph.function;
        let phi_blocks = self.phi_blocks.get_or_insert_with(|| {
            let insts = function.block_ids().flat_map(|block| function.insts_of(block).map(move |(id, _)| (id, block)));
            insts.filter(|&(id, _)| function[id].opcode == Opcode::Phi).collect()
        });
        match graph.var(var).source {
            VarSource::Param(_) => None,
            VarSource::Inst(id) if let Some(&block) = phi_blocks.get(&id) => Some(Anchor::Phis(block)),
            _ => Some(Anchor::Var(var)),
        }
    }
}

fn fit_inserts(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    offer(graph, id, |graph| {
        let ty = Some(graph.ty(id)).filter(|ty| ty.is_vector() && ty.lane_bits() > 1)?;
        let (bits, width) = (graph.bits_of(graph.node(id))?, ty.lane_bits());
        let constant =
            |slice: &Slice| Slice { source: slice.source.filter(|&source| graph.constant(source).is_some()), ..*slice };
        let constants: Bits = bits.slices().iter().map(constant).collect();
        let lanes = (0..ty.lanes).map(|lane| (lane, bits.window(lane * width, width)));
        let lanes: Vec<_> = lanes.filter(|(lane, wanted)| *wanted != constants.window(lane * width, width)).collect();
        if lanes.len() > MAX_INSERTS || lanes.iter().any(|(_, wanted)| wanted.slices().len() > 1) {
            return None;
        }
        let base = graph.lanes(ty, &constants);
        Some(lanes.into_iter().fold(base, |vector, (lane, wanted)| {
            let (element, index) = (graph.lanes(ty.lane_type(), &wanted), graph.int(Type::I32, lane.into()));
            graph.machine_op(Generic::InsertElement, ty, &[vector, element, index])
        }))
    });
}
