//! Operations that choose, move or combine whole lanes.

use super::BY_OPERAND;
use crate::ir::{Compound, Constant, Flags, Lane, Type};
use crate::ops::datum::{Cells, field_cells};
use crate::ops::evaluate::{Call, breaks_flags};
use crate::ops::signature::required;
use crate::ops::vocabulary::{Spelling, Suffix, Vocabulary};
use crate::ops::{Cell, Datum, Fault, LaneMap, Op, Run};
use smallvec::smallvec;

/// How many fields of a struct have an operation that reads them.
const FIELDS: u32 = 8;

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    choices(v);
    moves(v);
    (0..FIELDS).for_each(|index| field(v, index));
    reductions(v);
}

fn choices(v: &mut Vocabulary) {
    v.any_lanes("select", "?i1 T T -> T").lanewise().means(|call| {
        let [condition, then, otherwise] = [0, 1, 2].map(|index| &call.operands[index].cells);
        let lane = |index: usize| {
            let chosen = condition.get(index).unwrap_or(&condition[0]).select(then[index], otherwise[index]);
            match call.flags.intersects(Flags::NNAN | Flags::NINF) {
                true => chosen.poison_if(breaks_flags(call.flags, call.ty, chosen.bits)),
                false => chosen,
            }
        };
        Ok((0..then.len()).map(lane).collect())
    });

    v.any_lanes("freeze", "T -> T").lanewise().means(|call| {
        let freeze = |cell: &Cell| match cell.poison.known() {
            Some(0) => *cell,
            poison => {
                let filler = call.machine.choice(cell.bits.width(), cell.bits);
                let bits = cell.bits & !cell.poison | filler & cell.poison;
                Cell { undef: cell.undef | poison.unwrap_or(0), ..Cell::defined(bits) }
            }
        };
        Ok(call.operands[0].cells.iter().map(freeze).collect())
    });
}

fn moves(v: &mut Vocabulary) {
    v.typed_by("bitcast", |operands, stated| match (operands, required(stated)?) {
        // Pointers and the types known only by their spelling have no bits here, so any two of them pass.
        ([from], to) if from.bits() == to.bits() || (from.bits() == 0 || to.bits() == 0) && !is_plain(*from, to) => {
            Ok(to)
        }
        _ => Err("takes one value as wide as its result".to_owned()),
    })
    .lanewise()
    .means(|call| Ok(call.operands[0].cells.clone()))
    .moves(|site| (site.operands[0].bits() > 0).then(|| LaneMap(vec![Run::of(0, 0, site.ty.bits())])));

    v.typed_by("extractelement", |operands, _| match operands {
        [vector, index] if vector.is_vector() && is_index(*index) => Ok(vector.lane_type()),
        _ => Err("takes a vector and an index".to_owned()),
    })
    .means(|call| {
        let (cells, index) = (&call.operands[0].cells, call.scalar(1));
        let none = Cell::poison(cells[0].bits.width());
        Ok(smallvec![candidates(index, cells.len()).fold(none, |other, (at, is_at)| is_at.select(cells[at], other))])
    })
    .moves(|site| {
        let lane = site.index(1, site.operands[0].lanes)?;
        Some(LaneMap(vec![Run::of(0, lane * site.ty.bits(), site.ty.bits())]))
    });

    v.typed_by("insertelement", |operands, _| match *operands {
        [vector, lane, index] if vector.is_vector() && lane == vector.lane_type() && is_index(index) => Ok(vector),
        _ => Err("takes a vector, a value of its lane type and an index".to_owned()),
    })
    .means(|call| {
        let (mut cells, index) = (call.operands[0].cells.clone(), call.scalar(2));
        for (at, is_at) in candidates(index, cells.len()) {
            cells[at] = is_at.select(call.scalar(1), cells[at]);
        }
        let is_outside = !index.bits.is_below(cells.len() as u64) | index.poison.any();
        Ok(cells.into_iter().map(|cell| cell.poison_if(is_outside)).collect())
    })
    .moves(|site| {
        let width = site.ty.lane_bits();
        Some(LaneMap::overlay(site.ty.bits(), Some(0), 1, site.index(2, site.ty.lanes)? * width, width))
    });

    v.typed_by("shufflevector", |operands, _| match operands {
        [a, b, mask] if a == b && a.is_vector() && mask.is_vector() && mask.lane_type() == Type::I32 => {
            Ok(a.with_lanes(mask.lanes))
        }
        _ => Err("takes two vectors of one type and a mask of i32 lanes".to_owned()),
    })
    .means(|call| {
        let (a, b) = (&call.operands[0].cells, &call.operands[1].cells);
        let lane = |choice: &Cell| match choice.bits.known() {
            _ if choice.is_poison() || choice.undef != 0 => Ok(Cell::poison(a[0].bits.width())),
            at => at.and_then(|at| a.iter().chain(b).nth(at as usize).copied()).ok_or(Fault::Unknown),
        };
        call.operands[2].cells.iter().map(lane).collect()
    })
    .moves(|site| shuffle_map(site.operands[0], site.constant(2)?));
}

/// Whether both types are numbers or pointers, of which the rules are known.
fn is_plain(from: Type, to: Type) -> bool {
    [from, to].iter().all(|ty| ty.bits() > 0 || ty.is_pointer())
}

fn is_index(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector()
}

/// The lanes that `index` may name, each with the condition that it does.
fn candidates(index: Cell, lanes: usize) -> impl Iterator<Item = (usize, Cell)> {
    let (first, end) = index.bits.known().map_or((0, u64::MAX), |at| (at, at.saturating_add(1)));
    (first..end.min(lanes as u64))
        .map(move |at| (at as usize, Cell::computed(index.bits.zext(64).is(at as i64), &[index])))
}

fn shuffle_map(input: Type, mask: &Constant) -> Option<LaneMap> {
    let (lanes, width) = (u64::from(input.lanes), input.lane_bits());
    let run = |lane: &Lane| match lane.bits() {
        Some(at) => (at < 2 * lanes).then(|| Run::of((at / lanes) as u32, (at % lanes) as u32 * width, width)),
        None => Some(Run::unspecified(width)),
    };
    mask.lanes()?.iter().map(run).collect()
}

fn field(v: &mut Vocabulary, index: u32) {
    // Only the layout knows the body of a named struct, so there the caller's word is taken.
    let member = move |aggregate: Option<&Type>, claimed: Option<Type>| match aggregate?.as_compound()? {
        Compound::Struct { fields, .. } => fields.get(index as usize).copied(),
        Compound::Array(length, element) => (u64::from(index) < *length).then_some(*element),
        Compound::Named(_) => claimed,
        Compound::Function { .. } => None,
    };
    v.typed_by(&format!("extractvalue.{index}"), move |operands, stated| {
        let field = member(operands.first(), stated).filter(|_| operands.len() == 1);
        field.ok_or_else(|| format!("takes an aggregate that has a field {index}"))
    })
    .spelled(Spelling::ExtractValue(index))
    .means(move |call| Ok(call.operands[0].field(index as usize).ok_or(Fault::Unknown)?.cells));

    v.typed_by(&format!("insertvalue.{index}"), move |operands, _| match *operands {
        [aggregate, value] if member(Some(&aggregate), Some(value)) == Some(value) => Ok(aggregate),
        _ => Err(format!("takes an aggregate and a value for its field {index}")),
    })
    .spelled(Spelling::InsertValue(index))
    .means(move |call| {
        let (_, range) = field_cells(call.ty, index as usize).ok_or(Fault::Unknown)?;
        let mut cells = call.operands[0].cells.clone();
        cells[range].copy_from_slice(&call.operands[1].cells);
        Ok(cells)
    });
}

fn reductions(v: &mut Vocabulary) {
    let integer = ["add", "mul", "and", "or", "xor", "llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin"];
    let float = [("fmax", "maxnum"), ("fmin", "minnum"), ("fmaximum", "maximum"), ("fminimum", "minimum")];
    let steps = integer.map(|step| (step.trim_start_matches("llvm."), step.to_owned(), false));
    for (name, step, is_float) in
        steps.into_iter().chain(float.map(|(name, step)| (name, format!("llvm.{step}"), true)))
    {
        let step = v.by_name[&step];
        v.typed_by(&format!("llvm.vector.reduce.{name}"), move |operands, _| match operands {
            [vector] if vector.is_vector() && if is_float { vector.is_float() } else { vector.is_int() } => {
                Ok(vector.lane_type())
            }
            _ => Err(format!("takes a vector of {}", if is_float { "floats" } else { "integers" })),
        })
        .spelled(BY_OPERAND)
        .means(move |call| reduce(call, step))
        .reduces = Some(step);
    }
    for name in ["fadd", "fmul"] {
        let step = v.by_name[name];
        v.typed_by(&format!("llvm.vector.reduce.{name}"), |operands, _| match *operands {
            [start, vector] if vector.is_vector() && start.is_float() && start == vector.lane_type() => Ok(start),
            _ => Err("takes a float to start from and a vector of that type".to_owned()),
        })
        .spelled(Spelling::Overloaded(&[Suffix::Operand(1)]))
        .means(move |call| reduce(call, step))
        .reduces = Some(step);
    }
}

/// Combines the lanes of all operands in order.
fn reduce(call: &mut Call, step: Op) -> Result<Cells, Fault> {
    let ty = call.ty;
    let cells = call.operands.iter().flat_map(|operand| &operand.cells);
    let mut lanes = cells.map(|&cell| Datum { ty, cells: smallvec![cell] });
    let first = lanes.next().ok_or(Fault::Unknown)?;
    Ok(lanes.try_fold(first, |sum, lane| step.evaluate(call.machine, call.flags, ty, &[&sum, &lane]))?.cells)
}
