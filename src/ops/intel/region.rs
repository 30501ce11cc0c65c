//! `rdregion` and `wrregion`.
//!
//! ```text
//! rdregion(v,        vstride, width, stride, offset, parent_width)
//! wrregion(old, new, vstride, width, stride, offset, parent_width, mask)
//! ```
//!
//! Strides count elements and offsets bytes. Where a write names a lane twice, the later one wins.

use crate::ir::{Constant, Type, sign_extend};
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::lane_map::Site;
use crate::ops::signature::required;
use crate::ops::vocabulary::{Spelling, Suffix, Vocabulary};
use crate::ops::{Fault, LaneMap, Op, Run};

const READ: &str = "llvm.genx.rdregion";
const WRITE: &str = "llvm.genx.wrregion";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionOp {
    Read,
    Write,
}

/// The shape of a region, apart from where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub lanes: u32,
    pub vstride: i64,
    pub width: u32,
    pub stride: i64,
}

impl RegionOp {
    pub fn of(op: Op) -> Option<RegionOp> {
        [(READ, RegionOp::Read), (WRITE, RegionOp::Write)]
            .into_iter()
            .find_map(|(stem, kind)| op.name().starts_with(stem).then_some(kind))
    }

    /// The intrinsic for lanes of this type.
    pub fn on(self, ty: Type) -> Op {
        let stem = if self == RegionOp::Read { READ } else { WRITE };
        Op::named(&format!("{stem}{}", if ty.is_float() { 'f' } else { 'i' })).expect("both kinds are defined")
    }

    /// The position of `vstride`, which `width`, `stride` and the offset follow.
    pub fn shape_operand(self) -> usize {
        if self == RegionOp::Read { 1 } else { 2 }
    }

    pub fn offset_operand(self) -> usize {
        self.shape_operand() + 3
    }
}

impl Region {
    /// `None` unless the width divides the lanes. A width of 0 counts as 1, and a single lane may have any.
    pub fn new(lanes: u32, [vstride, width, stride]: [i64; 3]) -> Option<Region> {
        let width = if lanes == 1 { 1 } else { u32::try_from(width).ok()?.max(1) };
        lanes.is_multiple_of(width).then_some(Region { lanes, vstride, width, stride })
    }

    pub fn line(lanes: u32, stride: i64) -> Region {
        Region { lanes, vstride: 0, width: lanes, stride }
    }

    pub fn with_strides(self, vstride: i64, stride: i64) -> Region {
        Region { vstride, stride, ..self }
    }

    /// How many elements past the start a lane lies.
    pub fn distance(self, lane: u32) -> i64 {
        i64::from(lane / self.width) * self.vstride + i64::from(lane % self.width) * self.stride
    }

    /// The stride, if one alone describes the region.
    pub fn as_line(self) -> Option<i64> {
        let stride = if self.lanes == 1 { 0 } else { self.distance(1) };
        (0..self.lanes).all(|lane| self.distance(lane) == i64::from(lane) * stride).then_some(stride)
    }

    /// The simplest region without negative strides that has these positions, and its start. `None` fits anything.
    pub fn fit(positions: &[Option<i64>]) -> Option<(Region, i64)> {
        let lanes = positions.len() as u32;
        let known: Vec<(u32, i64)> = (0..).zip(positions).filter_map(|(lane, at)| Some((lane, (*at)?))).collect();
        let &(first, at_first) = known.first()?;
        (1..=lanes).rev().filter(|&width| lanes.is_multiple_of(width)).find_map(|width| {
            let in_one_row = known.windows(2).find(|pair| pair[0].0 / width == pair[1].0 / width);
            let stride = in_one_row.map_or(0, |pair| (pair[1].1 - pair[0].1) / i64::from(pair[1].0 - pair[0].0));
            let row_start = |&(lane, at): &(u32, i64)| (i64::from(lane / width), at - i64::from(lane % width) * stride);
            let (row, start) = row_start(&known[0]);
            let other_row = known.iter().map(row_start).find(|&(other, _)| other != row);
            let vstride = other_row.map_or(0, |(other, at)| (at - start) / (other - row));
            let region = Region { lanes, vstride, width, stride };
            let start = at_first - region.distance(first);
            let fits = known.iter().all(|&(lane, at)| start + region.distance(lane) == at);
            (fits && stride >= 0 && vstride >= 0).then_some((region, start))
        })
    }

    /// The lanes of `vector` that the region names, given one offset or one for each row.
    /// `None` if one is misaligned or out of range.
    pub fn positions(self, vector: Type, offsets: &[i64], is_per_row: bool) -> Option<Vec<usize>> {
        let size = i64::from(vector.lane_bits() / 8);
        let position = |lane: u32| {
            let (offset, lane) = if is_per_row {
                (*offsets.get((lane / self.width) as usize)?, lane % self.width)
            } else {
                (offsets[0], lane)
            };
            let at = usize::try_from(offset / size + self.distance(lane)).ok()?;
            (offset % size == 0 && at < vector.lanes as usize).then_some(at)
        };
        (0..self.lanes).map(position).collect()
    }
}

pub(super) fn define(v: &mut Vocabulary) {
    use Suffix::Operand;
    for (letter, is_float) in [('i', false), ('f', true)] {
        let holds_lanes = move |vector: Type, part: Type| {
            vector.is_vector()
                && vector.element == part.element
                && vector.is_float() == is_float
                && matches!(vector.lane_bits(), 8 | 16 | 32 | 64)
        };
        let is_shape = |shape: &[Type]| match *shape {
            [Type::I32, Type::I32, Type::I32, offset, Type::I32] => offset.lane_type() == Type::I16,
            _ => false,
        };
        v.typed_by(&format!("{READ}{letter}"), move |operands, stated| match (operands, required(stated)?) {
            ([vector, shape @ ..], part) if holds_lanes(*vector, part) && is_shape(shape) => Ok(part),
            _ => Err("takes a vector of the result's element, three i32, an i16 offset and an i32".to_owned()),
        })
        .spelled(Spelling::Overloaded(&[Suffix::Result, Operand(0), Operand(4)]))
        .declared("nounwind readnone")
        .traps()
        .means(read)
        .moves(read_map);

        v.typed_by(&format!("{WRITE}{letter}"), move |operands, _| match operands {
            [old, new, shape @ .., mask]
                if holds_lanes(*old, *new)
                    && is_shape(shape)
                    && [Type::I1, Type::I1.with_lanes(new.lane_count())].contains(mask) =>
            {
                Ok(*old)
            }
            _ => Err("takes a vector, lanes for it, three i32, an i16 offset, an i32 and a mask".to_owned()),
        })
        .spelled(Spelling::Overloaded(&[Suffix::Result, Operand(1), Operand(5), Operand(7)]))
        .declared("nounwind readnone")
        .traps()
        .means(write)
        .moves(write_map);
    }
}

fn run_time_positions(call: &Call, kind: RegionOp, lanes: u32) -> Result<Vec<usize>, Fault> {
    let setting = |index: usize| call.setting(kind.shape_operand() + index).map(|bits| sign_extend(bits, 32));
    let region = Region::new(lanes, [setting(0)?, setting(1)?, setting(2)?]).ok_or(Fault::Unknown)?;
    let offset = call.operands[kind.offset_operand()];
    let offsets = offset.cells.iter().map(|cell| match cell.bits.known() {
        _ if cell.is_poison() || cell.undef != 0 => Err(Fault::Undefined),
        bits => bits.map(|bits| sign_extend(bits, 16)).ok_or(Fault::Unknown),
    });
    let offsets = offsets.collect::<Result<Vec<_>, _>>()?;
    region.positions(call.operands[0].ty, &offsets, offset.ty.is_vector()).ok_or(Fault::Undefined)
}

fn read(call: &mut Call) -> Result<Cells, Fault> {
    let positions = run_time_positions(call, RegionOp::Read, call.ty.lane_count())?;
    Ok(positions.into_iter().map(|at| call.operands[0].cells[at]).collect())
}

fn write(call: &mut Call) -> Result<Cells, Fault> {
    let (mut cells, new, mask) = (call.operands[0].cells.clone(), &call.operands[1].cells, &call.operands[7].cells);
    for (lane, at) in run_time_positions(call, RegionOp::Write, new.len() as u32)?.into_iter().enumerate() {
        cells[at] = mask[lane % mask.len()].select(new[lane], cells[at]);
    }
    Ok(cells)
}

fn constant_positions(site: &Site, kind: RegionOp, lanes: u32) -> Option<Vec<usize>> {
    let setting = |index: usize| site.constant(kind.shape_operand() + index).and_then(Constant::as_signed);
    let offset = site.constant(kind.offset_operand())?;
    let offsets: Vec<i64> =
        offset.lanes()?.iter().map(|lane| Some(sign_extend(lane.bits()?, 16))).collect::<Option<_>>()?;
    Region::new(lanes, [setting(0)?, setting(1)?, setting(2)?])?.positions(
        site.operands[0],
        &offsets,
        offset.ty.is_vector(),
    )
}

fn read_map(site: &Site) -> Option<LaneMap> {
    let (positions, bits) = (constant_positions(site, RegionOp::Read, site.ty.lane_count())?, site.ty.lane_bits());
    Some(positions.into_iter().map(|at| Run::of(0, at as u32 * bits, bits)).collect())
}

fn write_map(site: &Site) -> Option<LaneMap> {
    let (mask, bits) = (site.constant(7)?.lanes()?, site.ty.lane_bits());
    let mut runs: Vec<Run> = (0..site.ty.lanes).map(|lane| Run::of(0, lane * bits, bits)).collect();
    for (lane, at) in constant_positions(site, RegionOp::Write, site.operands[1].lane_count())?.into_iter().enumerate()
    {
        if mask[lane % mask.len()].bits()? == 1 {
            runs[at] = Run::of(1, lane as u32 * bits, bits);
        }
    }
    Some(runs.into_iter().collect())
}
