//! Literals, which have a value as written and take their type from where they stand.

use crate::ir::{Constant, Element, Float, Lane, Name, Type, low_bits};
use rustc_apfloat::{Round, ieee};

/// Longer spellings add no precision, and take time to round.
const MAX_FLOAT_CHARACTERS: usize = 64;

#[derive(Clone, Debug)]
pub enum Literal {
    Integer(i128),
    Float(Name),
    Undef,
    Poison,
    /// One scalar per lane.
    Vector(Vec<Literal>),
}

impl Literal {
    /// A scalar fills every lane of a vector type.
    pub fn typed(&self, ty: Type) -> Result<Constant, String> {
        match self {
            Literal::Undef => Ok(Constant::undef(ty)),
            Literal::Poison => Ok(Constant::poison(ty)),
            Literal::Vector(lanes) if lanes.len() != ty.lanes as usize => {
                Err(format!("a list of {} lanes cannot have type {}", lanes.len(), ty.short()))
            }
            Literal::Vector(lanes) => {
                let lanes: Result<Vec<_>, _> = lanes.iter().map(|lane| lane.lane(ty)).collect();
                Ok(Constant::from_lanes(ty, lanes?))
            }
            _ => Ok(Constant::from_lanes(ty, std::iter::repeat_n(self.lane(ty)?, ty.lane_count() as usize))),
        }
    }

    fn lane(&self, ty: Type) -> Result<Lane, String> {
        match (self, ty.element) {
            (Literal::Undef, _) if ty.is_numeric() => Ok(Lane::Undef),
            (Literal::Poison, _) if ty.is_numeric() => Ok(Lane::Poison),
            (&Literal::Integer(value), Element::Int(bits @ 1..=64)) => {
                let fits = (-(1 << (bits - 1))..1 << bits).contains(&value);
                let lane = fits.then(|| Lane::Bits(low_bits(value as u64, bits)));
                lane.ok_or_else(|| format!("{value} does not fit in i{bits}"))
            }
            (Literal::Integer(value), Element::Float(_)) => {
                Err(format!("a literal of type {} needs a point or an exponent, as in {value}.0", ty.short()))
            }
            (Literal::Float(text), Element::Float(format)) => {
                float_bits(text, format).map(Lane::Bits).ok_or_else(|| format!("{text} is not a float"))
            }
            _ => Err(format!("this literal cannot have type {}", ty.short())),
        }
    }
}

pub fn is_float(text: &str) -> bool {
    text.len() <= MAX_FLOAT_CHARACTERS
        && text.contains(['.', 'e', 'p', 'n'])
        && float_bits(text, Float::Single).is_some()
}

/// The nearest value to a decimal or hexadecimal spelling.
pub fn float_bits(text: &str, format: Float) -> Option<u64> {
    fn nearest<F: rustc_apfloat::Float>(text: &str) -> Option<u64> {
        F::from_str_r(text, Round::NearestTiesToEven).ok().map(|rounded| rounded.value.to_bits() as u64)
    }
    match format {
        Float::Half => nearest::<ieee::Half>(text),
        Float::BFloat => nearest::<ieee::BFloat>(text),
        Float::Single => nearest::<ieee::Single>(text),
        Float::Double => nearest::<ieee::Double>(text),
    }
}

/// An infix operation on two integer literals, if its result is one too.
pub fn fold(operation: &str, a: i128, b: i128) -> Option<i128> {
    match operation {
        "add" => a.checked_add(b),
        "sub" => a.checked_sub(b),
        "mul" => a.checked_mul(b),
        "and" => Some(a & b),
        "or" => Some(a | b),
        "xor" => Some(a ^ b),
        "shl" if (0..=64).contains(&b) => a.checked_mul(1 << b),
        _ => None,
    }
}
