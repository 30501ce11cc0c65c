//! The `egg` analysis: what is known about each class.

use super::{Kind, Node, Region, RegionId, VarInfo};
use crate::ir::{Type, sign_extend};
use egg::{Analysis, DidMerge, EGraph, Id};
use smallvec::{SmallVec, smallvec};

#[derive(Debug)]
pub(super) struct Facts {
    pub regions: Vec<Region>,
    pub places: Vec<RegionId>,
    pub vars: Vec<VarInfo>,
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
}

/// Bounds on every lane of an integer value that is not poison, read as signed. True is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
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
        DidMerge(false, false)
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
        (Some(place), _) => facts.places[place.0 as usize],
        (_, Kind::Var(var)) => facts.vars[var.0 as usize].region,
        _ => {
            let regions = node.children.iter().map(|&child| class(egraph, child).region);
            regions.max_by_key(|region| facts.regions[region.0 as usize].depth).unwrap_or(RegionId::FUNCTION)
        }
    }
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
        Kind::Var(var) => Some(egraph.analysis.vars[var.0 as usize].range),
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
        Kind::Apply(_) if node.name() == "shufflevector" => {
            let is_zero = |id: Id| class(egraph, id).range == Range::exactly(0);
            let insert = Some(egraph.id_to_node(node.children[0])).filter(|first| first.name() == "insertelement")?;
            (is_zero(node.children[2]) && is_zero(insert.children[2])).then(|| class(egraph, insert.children[1]).range)
        }
        Kind::Apply(operation) => {
            let operands: SmallVec<[_; 3]> = node.children.iter().map(operand).collect::<Option<_>>()?;
            let ranges: SmallVec<[_; 3]> = operands.iter().map(|&(range, _)| range).collect();
            Range::of(operation.op.name(), &ranges, operands.first()?.1).filter(|range| range.fits(bits))
        }
        _ => None,
    }
}

impl Range {
    pub const TRUE: Range = Range::exactly(-1);

    pub const fn exactly(value: i64) -> Range {
        Range { min: value, max: value }
    }

    pub fn full(ty: Type) -> Range {
        let spare = if ty.is_numeric() { 64 - ty.lane_bits() } else { 0 };
        Range { min: i64::MIN >> spare, max: i64::MAX >> spare }
    }

    /// Whether a signed integer of this width holds every value.
    pub fn fits(self, bits: u32) -> bool {
        let full = Range::full(Type::int(bits));
        full.min <= self.min && self.max <= full.max
    }

    pub(super) fn hull(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The range of an operation on operands of `bits` bits, before any wrapping.
    pub fn of(name: &str, operands: &[Range], bits: u32) -> Option<Range> {
        let unsigned_max = (bits < 64).then(|| (1 << bits) - 1);
        let corners = |a: Range, b: Range, apply: fn(i64, i64) -> Option<i64>| {
            let values = [apply(a.min, b.min)?, apply(a.min, b.max)?, apply(a.max, b.min)?, apply(a.max, b.max)?];
            values.map(Range::exactly).into_iter().reduce(Range::hull)
        };
        let is_shift = |amount: Range| amount.min >= 0 && amount.max < i64::from(bits.min(63));
        let up_to = |max: i64| Some(Range { min: 0, max });
        match (name, operands) {
            ("sext" | "trunc", &[a]) => Some(a),
            ("zext", &[a]) if a.min >= 0 => Some(a),
            ("zext", _) => up_to(unsigned_max?),
            ("llvm.ctlz" | "llvm.cttz" | "llvm.ctpop", _) => up_to(bits.into()),
            ("add", &[a, b]) => corners(a, b, i64::checked_add),
            ("sub", &[a, b]) => corners(a, b, i64::checked_sub),
            ("mul", &[a, b]) => corners(a, b, i64::checked_mul),
            ("shl", &[a, b]) if is_shift(b) => corners(a, b, |a, b| a.checked_mul(1 << b)),
            ("ashr" | "lshr", &[a, b]) if is_shift(b) && (a.min >= 0 || name == "ashr") => {
                corners(a, b, |a, b| Some(a >> b))
            }
            ("lshr", &[_, b]) if is_shift(b) => up_to(unsigned_max? >> b.min),
            ("udiv", &[a, b]) if a.min >= 0 && b.min > 0 => corners(a, b, i64::checked_div),
            ("urem", &[_, b]) if b.min > 0 => up_to(b.max - 1),
            ("llvm.umin", &[a, b]) if a.min >= 0 && b.min >= 0 => corners(a, b, |a, b| Some(a.min(b))),
            ("and" | "llvm.umin", &[a, b]) if a.min >= 0 || b.min >= 0 => {
                up_to([a, b].iter().filter(|side| side.min >= 0).map(|side| side.max).min()?)
            }
            ("and", &[Range::TRUE, other] | &[other, Range::TRUE]) => Some(other),
            ("or", &[Range::TRUE, _] | &[_, Range::TRUE]) => Some(Range::TRUE),
            ("or" | "xor", &[a, b]) if a.min >= 0 && b.min >= 0 => {
                up_to(((a.max.max(b.max) as u64 + 1).next_power_of_two() - 1) as i64)
            }
            ("llvm.smax", &[a, b]) => corners(a, b, |a, b| Some(a.max(b))),
            ("llvm.smin", &[a, b]) => corners(a, b, |a, b| Some(a.min(b))),
            ("select", &[_, a, b]) => Some(a.hull(b)),
            (_, &[a, b]) => {
                Range::compare(name.strip_prefix("icmp.")?, a, b).map(|holds| Range::exactly(-i64::from(holds)))
            }
            _ => None,
        }
    }

    fn compare(predicate: &str, a: Range, b: Range) -> Option<bool> {
        let less = |a: Range, b: Range| (a.max < b.min || a.min >= b.max).then_some(a.max < b.min);
        let equal =
            || if a.max < b.min || b.max < a.min { Some(false) } else { (a.min == a.max && a == b).then_some(true) };
        if predicate.starts_with('u') && (a.min < 0 || b.min < 0) {
            return None;
        }
        match &predicate[predicate.len() - 2..] {
            "eq" => equal(),
            "ne" => equal().map(|holds| !holds),
            "lt" => less(a, b),
            "gt" => less(b, a),
            "ge" => less(a, b).map(|holds| !holds),
            _ => less(b, a).map(|holds| !holds),
        }
    }
}
