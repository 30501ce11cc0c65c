//! Constants.

use super::{Flags, Name, Opcode, Type};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConstantKind {
    /// Every literal of a numeric type, however it was spelled, with one entry per lane.
    Lanes(Arc<[Lane]>),
    /// `null` or `zeroinitializer` of a type that is not numeric.
    Zero,
    /// Of a type that is not numeric.
    Undef,
    /// Of a type that is not numeric.
    Poison,
    /// A global variable, function or alias, as spelled after the `@`.
    Global(Name),
    /// The members of an array, a struct, or a vector that holds more than literals.
    Members(Arc<[Constant]>),
    /// A `c"..."` array.
    Bytes(Arc<[u8]>),
    Expression(Arc<Expression>),
    /// Kept as spelled: wide integers, `blockaddress`, inline assembly, metadata.
    Text(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    /// Zero-extended from the lane's width.
    Bits(u64),
    Undef,
    Poison,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expression {
    pub opcode: Opcode,
    pub flags: Flags,
    pub operands: Vec<Constant>,
}

/// The low `width` bits, for `width` up to 64.
pub fn low_bits(value: u64, width: u32) -> u64 {
    if width >= 64 { value } else { value & ((1 << width) - 1) }
}

/// The low `width` bits as a signed number, for `width` from 1 to 64.
pub fn sign_extend(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

impl Lane {
    pub fn bits(self) -> Option<u64> {
        match self {
            Lane::Bits(bits) => Some(bits),
            Lane::Undef | Lane::Poison => None,
        }
    }
}

impl Constant {
    pub fn from_lanes(ty: Type, lanes: impl IntoIterator<Item = Lane>) -> Constant {
        Constant { ty, kind: ConstantKind::Lanes(lanes.into_iter().collect()) }
    }

    /// The low bits of `bits` in every lane of a numeric type.
    pub fn splat(ty: Type, bits: u64) -> Constant {
        Constant::filled(ty, Lane::Bits(low_bits(bits, ty.lane_bits())), ConstantKind::Zero)
    }

    pub fn zero(ty: Type) -> Constant {
        Constant::splat(ty, 0)
    }

    pub fn undef(ty: Type) -> Constant {
        Constant::filled(ty, Lane::Undef, ConstantKind::Undef)
    }

    pub fn poison(ty: Type) -> Constant {
        Constant::filled(ty, Lane::Poison, ConstantKind::Poison)
    }

    fn filled(ty: Type, lane: Lane, otherwise: ConstantKind) -> Constant {
        match ty.is_numeric() {
            true => Constant::from_lanes(ty, std::iter::repeat_n(lane, ty.lane_count() as usize)),
            false => Constant { ty, kind: otherwise },
        }
    }

    pub fn lanes(&self) -> Option<&[Lane]> {
        match &self.kind {
            ConstantKind::Lanes(lanes) => Some(lanes),
            _ => None,
        }
    }

    /// The bits of a scalar, or of a vector whose lanes are all defined and equal.
    pub fn as_splat(&self) -> Option<u64> {
        let (first, rest) = self.lanes()?.split_first()?;
        first.bits().filter(|_| rest.iter().all(|lane| lane == first))
    }

    /// Like [`Constant::as_splat`], read as a signed integer.
    pub fn as_signed(&self) -> Option<i64> {
        Some(sign_extend(self.as_splat()?, self.ty.lane_bits()))
    }
}
