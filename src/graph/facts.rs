//! The `egg` analysis: what is known about each class.

use super::{Kind, Node, Position, Range, Region, RegionId, VarInfo};
use crate::ir::sign_extend;
use crate::ops::Generic;
use egg::{Analysis, DidMerge, EGraph, Id};
use smallvec::{SmallVec, smallvec};

#[derive(Debug)]
pub(super) struct Facts {
    pub regions: Vec<Region>,
    pub places: Vec<(RegionId, Position)>,
    pub vars: Vec<(VarInfo, Position)>,
    /// By the id of a class's root. `egg` would keep these in a hash map, and they are read far more than made.
    classes: Vec<ClassData>,
}

#[derive(Debug)]
pub(super) struct ClassData {
    pub members: SmallVec<[Id; 2]>,
    pub refinements: SmallVec<[Id; 2]>,
    pub refines: SmallVec<[Id; 2]>,
    /// A constant node that may stand in for the class.
    pub constant: Option<Id>,
    pub range: Range,
    pub region: RegionId,
    /// The last place or variable that the class depends on.
    pub position: Position,
}

impl Default for Facts {
    fn default() -> Facts {
        let function = Region { parent: RegionId::FUNCTION, depth: 0, frequency: 1.0 };
        Facts { regions: vec![function], places: Vec::new(), vars: Vec::new(), classes: Vec::new() }
    }
}

impl Analysis<Node> for Facts {
    /// The class's place in `classes`.
    type Data = Id;

    fn make(egraph: &mut EGraph<Node, Facts>, node: &Node, id: Id) -> Id {
        let data = ClassData {
            members: smallvec![id],
            refinements: SmallVec::new(),
            refines: SmallVec::new(),
            constant: matches!(node.kind, Kind::Constant(_)).then_some(id),
            range: range_of(egraph, node).unwrap_or(Range::full(node.ty)),
            region: region_of(egraph, node),
            position: position_of(egraph, node),
        };
        assert_eq!(usize::from(id), egraph.analysis.classes.len(), "facts are made once for each node");
        egraph.analysis.classes.push(data);
        id
    }

    /// Users keep the facts that they were made with, which stay true.
    fn merge(&mut self, kept: &mut Id, other: Id) -> DidMerge {
        let Ok([kept, other]) = self.classes.get_disjoint_mut([usize::from(*kept), usize::from(other)]) else {
            return DidMerge(false, false);
        };
        kept.members.append(&mut other.members);
        kept.members.sort_unstable();
        kept.refinements.append(&mut other.refinements);
        kept.refines.append(&mut other.refines);
        kept.constant = kept.constant.or(other.constant);
        let both = Range { min: kept.range.min.max(other.range.min), max: kept.range.max.min(other.range.max) };
        if both.min <= both.max {
            kept.range = both;
        }
        kept.region = std::cmp::min_by_key(kept.region, other.region, |region| self.regions[region.0 as usize].depth);
        kept.position = kept.position.min(other.position);
        DidMerge(false, false)
    }
}

impl Facts {
    pub fn next_position(&self) -> Position {
        Position((1 + self.places.len() + self.vars.len()) as u32)
    }
}

#[inline]
pub(super) fn class(egraph: &EGraph<Node, Facts>, id: Id) -> &ClassData {
    &egraph.analysis.classes[usize::from(egraph.find(id))]
}

pub(super) fn class_mut(egraph: &mut EGraph<Node, Facts>, id: Id) -> &mut ClassData {
    let root = usize::from(egraph.find(id));
    &mut egraph.analysis.classes[root]
}

pub(super) fn region_of(egraph: &EGraph<Node, Facts>, node: &Node) -> RegionId {
    let facts = &egraph.analysis;
    match (node.place, &node.kind) {
        (Some(place), _) => facts.places[place.0 as usize].0,
        (_, Kind::Var(var)) => facts.vars[var.0 as usize].0.region,
        _ => {
            let regions = node.children.iter().map(|&child| class(egraph, child).region);
            regions.max_by_key(|region| facts.regions[region.0 as usize].depth).unwrap_or(RegionId::FUNCTION)
        }
    }
}

fn position_of(egraph: &EGraph<Node, Facts>, node: &Node) -> Position {
    let own = match (node.place, &node.kind) {
        (Some(place), _) => egraph.analysis.places[place.0 as usize].1,
        (_, Kind::Var(var)) => egraph.analysis.vars[var.0 as usize].1,
        _ => Position::ENTRY,
    };
    node.children.iter().map(|&child| class(egraph, child).position).fold(own, Position::max)
}

fn range_of(egraph: &EGraph<Node, Facts>, node: &Node) -> Option<Range> {
    let bits = node.ty.lane_bits();
    if !node.ty.is_int() || bits > 64 {
        return None;
    }
    let operand = |&child: &Id| {
        let ty = egraph.id_to_node(child).ty;
        (ty.is_int() && ty.is_numeric()).then(|| (class(egraph, child).range, ty.lane_bits()))
    };
    match &node.kind {
        Kind::Var(var) => Some(egraph.analysis.vars[var.0 as usize].0.range),
        Kind::Constant(constant) => {
            let lanes = constant.lanes()?.iter().map(|lane| Some(Range::exactly(sign_extend(lane.bits()?, bits))));
            lanes.reduce(|a, b| Some(a?.hull(b?)))?
        }
        Kind::Lanes(runs)
            if runs.iter().all(|run| run.source.is_some() && (run.from % bits, run.len % bits) == (0, 0)) =>
        {
            let sources = node.children.iter().map(|child| Some(operand(child).filter(|&(_, width)| width == bits)?.0));
            sources.reduce(|a, b| Some(a?.hull(b?)))?
        }
        // LLVM's spelling of a splat.
        Kind::Apply(_) if node.is(Generic::ShuffleVector) => {
            let is_zero = |id: Id| class(egraph, id).range == Range::exactly(0);
            let insert = Some(egraph.id_to_node(node.children[0])).filter(|first| first.is(Generic::InsertElement))?;
            (is_zero(node.children[2]) && is_zero(insert.children[2])).then(|| class(egraph, insert.children[1]).range)
        }
        Kind::Apply(operation) => {
            let operands: SmallVec<[_; 3]> = node.children.iter().map(operand).collect::<Option<_>>()?;
            let ranges: SmallVec<[_; 3]> = operands.iter().map(|&(range, _)| range).collect();
            Range::of(operation.op.generic()?, &ranges, operands.first()?.1).filter(|range| range.fits(bits))
        }
        _ => None,
    }
}
