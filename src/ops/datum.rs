//! Run-time values: bits, with which of them are poison or unspecified.
//!
//! Poison is kept bit by bit, and moves with its bits through `bitcast` and the other lane moves. LangRef spreads it
//! over the whole lane at a `bitcast`, but AIE2's intrinsics take every vector in one container type, so under that
//! reading no intrinsic could stand for an operation on narrower lanes.

use super::{Machine, Word};
use crate::ir::{Compound, Constant, ConstantKind, Lane, Type, low_bits};
use smallvec::SmallVec;

/// One lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub bits: Word,
    /// A mask of the bits that are poison.
    pub poison: Word,
    /// A mask of the bits that may depend on an unspecified choice. `bits` holds the outcome of one such choice.
    pub undef: u64,
}

pub type Cells = SmallVec<[Cell; 1]>;

/// A value. A struct has its fields' lanes end to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datum {
    pub ty: Type,
    pub cells: Cells,
}

impl Cell {
    #[inline(always)]
    pub fn defined(bits: Word) -> Cell {
        Cell { bits, poison: bits.like(0), undef: 0 }
    }

    #[inline(always)]
    pub fn known(width: u32, bits: u64) -> Cell {
        Cell::defined(Word::new(width, bits))
    }

    pub fn poison(width: u32) -> Cell {
        Cell::known(width, 0).poison_if(Word::TRUE)
    }

    /// The result of arithmetic on `inputs`: it is wholly poison or unspecified if any bit of them is.
    #[inline]
    pub fn computed(bits: Word, inputs: &[Cell]) -> Cell {
        let (mut poison, mut undef) = (Word::FALSE, 0);
        for input in inputs {
            poison = poison | input.poison.any();
            undef |= input.undef;
        }
        let undef = if undef == 0 { 0 } else { low_bits(u64::MAX, bits.width()) };
        Cell { bits, poison: poison.mask(bits.width()), undef }
    }

    /// The bits of a cell that is not symbolic.
    #[inline(always)]
    pub fn value(self) -> u64 {
        self.bits.known().expect("known operands give known results")
    }

    /// Whether any bit is known to be poison.
    #[inline(always)]
    pub fn is_poison(self) -> bool {
        self.poison.any() == Word::TRUE
    }

    #[inline(always)]
    pub fn poison_if(self, condition: Word) -> Cell {
        Cell { poison: condition.select(self.poison.like(-1), self.poison), ..self }
    }

    #[inline(always)]
    pub fn slice(self, low: u32, width: u32) -> Cell {
        let undef = low_bits(self.undef >> low, width);
        Cell { bits: self.bits.slice(low, width), poison: self.poison.slice(low, width), undef }
    }

    #[inline(always)]
    pub fn above(self, low: Cell) -> Cell {
        let undef = self.undef << low.bits.width() | low.undef;
        Cell { bits: self.bits.above(low.bits), poison: self.poison.above(low.poison), undef }
    }

    /// `then` where this one-bit cell is set, else `otherwise`. Poison in the other one does not matter.
    #[inline]
    pub fn select(self, then: Cell, otherwise: Cell) -> Cell {
        let undef = match self.bits.known() {
            _ if self.undef != 0 => low_bits(u64::MAX, then.bits.width()),
            Some(0) => otherwise.undef,
            Some(_) => then.undef,
            None => then.undef | otherwise.undef,
        };
        let poison = self.bits.select(then.poison, otherwise.poison);
        Cell { bits: self.bits.select(then.bits, otherwise.bits), poison, undef }.poison_if(self.poison)
    }

    /// The bits of a lane that is only partly defined are kept, which refines it.
    fn to_lane(self) -> Option<Lane> {
        let (bits, poison, all) = (self.bits.known()?, self.poison.known()?, low_bits(u64::MAX, self.bits.width()));
        Some(match () {
            _ if poison == all => Lane::Poison,
            _ if poison | self.undef == all => Lane::Undef,
            _ => Lane::Bits(bits),
        })
    }
}

impl Datum {
    /// A value of a numeric type from the bits of its lanes.
    pub fn from_bits(ty: Type, lanes: impl IntoIterator<Item = u64>) -> Datum {
        Datum { ty, cells: lanes.into_iter().map(|bits| Cell::known(ty.lane_bits(), bits)).collect() }
    }

    /// `None` unless the constant is numeric, or a literal struct of numeric fields.
    pub fn from_constant(constant: &Constant, machine: &mut Machine) -> Option<Datum> {
        let (ty, mut cells) = (constant.ty, Cells::new());
        if let Some(lanes) = constant.lanes() {
            cells.extend(lanes.iter().map(|lane| match lane {
                Lane::Bits(bits) => Cell::known(ty.lane_bits(), *bits),
                Lane::Undef => machine.unspecified(ty.lane_bits()),
                Lane::Poison => Cell { poison: Word::new(ty.lane_bits(), !0), ..machine.unspecified(ty.lane_bits()) },
            }));
            return Some(Datum { ty, cells });
        }
        for (index, &field) in numeric_fields(ty)?.iter().enumerate() {
            let member = match &constant.kind {
                ConstantKind::Members(members) => members.get(index)?.clone(),
                ConstantKind::Zero => Constant::zero(field),
                ConstantKind::Undef => Constant::undef(field),
                ConstantKind::Poison => Constant::poison(field),
                _ => return None,
            };
            cells.extend(Datum::from_constant(&member, machine)?.cells);
        }
        Some(Datum { ty, cells })
    }

    /// `None` if it is symbolic, or neither numeric nor a struct of numeric fields.
    pub fn to_constant(&self) -> Option<Constant> {
        if self.ty.is_numeric() {
            let lanes = self.cells.iter().map(|cell| cell.to_lane()).collect::<Option<Vec<_>>>()?;
            return Some(Constant::from_lanes(self.ty, lanes));
        }
        let members = (0..numeric_fields(self.ty)?.len()).map(|index| self.field(index)?.to_constant());
        Some(Constant { ty: self.ty, kind: ConstantKind::Members(members.collect::<Option<_>>()?) })
    }

    /// The same bits in lanes of another width.
    pub fn view(&self, width: u32) -> Cells {
        regroup(&self.cells, width)
    }

    pub fn field(&self, index: usize) -> Option<Datum> {
        let (ty, cells) = field_cells(self.ty, index)?;
        Some(Datum { ty, cells: self.cells.get(cells)?.into() })
    }
}

/// The fields of a literal struct, if all of them are numeric.
pub fn numeric_fields(ty: Type) -> Option<&'static [Type]> {
    match ty.as_compound()? {
        Compound::Struct { fields, .. } if fields.iter().all(|field| field.is_numeric()) => Some(fields),
        _ => None,
    }
}

/// A field's type, and where its cells are.
pub(super) fn field_cells(ty: Type, index: usize) -> Option<(Type, std::ops::Range<usize>)> {
    let fields = numeric_fields(ty)?;
    let field = *fields.get(index)?;
    let start = fields[..index].iter().map(|field| field.lane_count() as usize).sum();
    Some((field, start..start + field.lane_count() as usize))
}

/// Cuts cells of any widths, laid end to end from bit 0, into cells of one width.
pub(super) fn regroup(pieces: &[Cell], width: u32) -> Cells {
    let mut cells =
        Cells::with_capacity(pieces.first().map_or(0, |p| p.bits.width() * pieces.len() as u32 / width) as _);
    let mut partial: Option<Cell> = None;
    for &piece in pieces {
        let mut used = 0;
        while used < piece.bits.width() {
            let wanted = width - partial.map_or(0, |cell| cell.bits.width());
            let taken = wanted.min(piece.bits.width() - used);
            let part = piece.slice(used, taken);
            let cell = partial.take().map_or(part, |low| part.above(low));
            used += taken;
            if taken == wanted { cells.push(cell) } else { partial = Some(cell) }
        }
    }
    cells
}
