//! The commonest operations on the host's own instructions, which is several times faster than their meanings.
//!
//! A shortcut answers only where there is nothing to decide: the operands are wholly defined, and the result is neither
//! poison nor a NaN. Everything else is left to [`Op::evaluate`], and a test holds each shortcut to that meaning.

use crate::ir::{Constant, Flags, Type, low_bits, sign_extend};
use crate::ops::{Cell, Datum, FCmp, Generic, LaneMap, Op};
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::ops::Range;

pub enum Shortcut {
    Lanewise(Lanewise),
    /// Moves whole bytes: those of some operands laid end to end, then the ranges of these that make the result.
    Gather {
        operands: SmallVec<[usize; 4]>,
        ranges: Vec<Range<usize>>,
    },
}

pub struct Lanewise {
    kind: Kind,
    flags: Flags,
    /// The widths of the first operand's lanes, and of the result's.
    from: u32,
    to: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Trunc,
    ZExt,
    SExt,
    Select,
    Identity,
    Compare {
        is_signed: bool,
        holds: Outcomes,
    },
    /// The first operand where the comparison holds, else the second.
    Extreme {
        is_signed: bool,
        holds: Outcomes,
    },
    FAdd,
    FSub,
    FMul,
    FConvert,
    FCompare(Outcomes),
}

/// Whether a predicate holds for less, equal and greater.
type Outcomes = [bool; 3];

const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

fn integer_kind(generic: Generic) -> Option<Kind> {
    let extreme = |is_signed: bool, first_wins: Ordering| Kind::Extreme {
        is_signed,
        holds: ORDERINGS.map(|ordering| ordering == first_wins),
    };
    Some(match generic {
        Generic::Add => Kind::Add,
        Generic::Sub => Kind::Sub,
        Generic::Mul => Kind::Mul,
        Generic::And => Kind::And,
        Generic::Or => Kind::Or,
        Generic::Xor => Kind::Xor,
        Generic::Shl => Kind::Shl,
        Generic::LShr => Kind::LShr,
        Generic::AShr => Kind::AShr,
        Generic::Trunc => Kind::Trunc,
        Generic::ZExt => Kind::ZExt,
        Generic::SExt => Kind::SExt,
        Generic::SMin => extreme(true, Ordering::Less),
        Generic::SMax => extreme(true, Ordering::Greater),
        Generic::UMin => extreme(false, Ordering::Less),
        Generic::UMax => extreme(false, Ordering::Greater),
        Generic::ICmp(predicate) => Kind::Compare {
            is_signed: predicate.is_signed(),
            holds: ORDERINGS.map(|ordering| predicate.accepts(ordering)),
        },
        _ => return None,
    })
}

fn float_kind(generic: Generic) -> Option<Kind> {
    Some(match generic {
        Generic::FAdd => Kind::FAdd,
        Generic::FSub => Kind::FSub,
        Generic::FMul => Kind::FMul,
        Generic::FPExt | Generic::FPTrunc => Kind::FConvert,
        Generic::FCmp(FCmp::False | FCmp::True | FCmp::Ord | FCmp::Uno) => return None,
        Generic::FCmp(predicate) => Kind::FCompare(ORDERINGS.map(|ordering| predicate.accepts(ordering))),
        _ => return None,
    })
}

/// The bits of a lane that has no poison and no unspecified bits.
#[inline(always)]
fn defined(cell: &Cell) -> Option<u64> {
    if cell.undef == 0 && cell.poison.known() == Some(0) { cell.bits.known() } else { None }
}

impl Shortcut {
    /// `constants` has the operands that are constant. `is_device` asks for what Peano makes of the operation.
    pub fn find(
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Type],
        constants: &[Option<&Constant>],
        is_device: bool,
    ) -> Option<Shortcut> {
        let first = *operands.first()?;
        if !ty.is_numeric() || !operands.iter().all(|operand| operand.is_numeric()) {
            return None;
        }
        let is_host_float = |ty: Type| [Type::F32, Type::BF16].contains(&ty.lane_type());
        let kind = match op.generic() {
            _ if !op.is_lanewise_at(ty, operands) => None,
            Some(Generic::Select) if !flags.intersects(Flags::NNAN | Flags::NINF) => Some(Kind::Select),
            Some(Generic::Bitcast | Generic::Freeze) => Some(Kind::Identity),
            Some(generic) if first.is_int() => integer_kind(generic),
            Some(generic) if !is_device && is_host_float(first) && (is_host_float(ty) || ty.is_int()) => {
                float_kind(generic)
            }
            _ => None,
        };
        match kind {
            Some(kind) => {
                Some(Shortcut::Lanewise(Lanewise { kind, flags, from: first.lane_bits(), to: ty.lane_bits() }))
            }
            // One lane is moved faster by its meaning.
            None if op.is(Generic::ExtractElement) || op.is(Generic::InsertElement) => None,
            None => gather(&op.lane_map(ty, operands, constants)?, ty, operands),
        }
    }

    /// Writes the result over `result`, which has its lanes already. `None` leaves junk there.
    #[inline]
    pub fn apply(&self, registers: &[Datum], operands: &[u32], result: &mut [Cell]) -> Option<()> {
        let cells = |operand: usize| &registers[operands[operand] as usize].cells[..];
        match self {
            Shortcut::Lanewise(lanewise) if matches!(lanewise.kind, Kind::Select) => {
                let (conditions, then, otherwise) = (cells(0), cells(1), cells(2));
                for (lane, cell) in result.iter_mut().enumerate() {
                    let condition = defined(conditions.get(lane).unwrap_or(&conditions[0]))?;
                    *cell = if condition == 1 { then[lane] } else { otherwise[lane] };
                }
            }
            Shortcut::Lanewise(lanewise) => {
                for ((cell, a), b) in result.iter_mut().zip(cells(0)).zip(cells(operands.len() - 1)) {
                    *cell = Cell::known(lanewise.to, lanewise.lane(defined(a)?, defined(b)?)?);
                }
            }
            Shortcut::Gather { operands, ranges } => {
                let mut source = SmallVec::<[u8; 512]>::new();
                for cell in operands.iter().flat_map(|&operand| cells(operand)) {
                    source.extend_from_slice(&defined(cell)?.to_le_bytes()[..cell.bits.width() as usize / 8]);
                }
                let mut bytes = ranges.iter().flat_map(|range| &source[range.clone()]);
                for cell in result {
                    let width = cell.bits.width();
                    let mut bits = 0;
                    for shift in (0..width).step_by(8) {
                        bits |= u64::from(*bytes.next()?) << shift;
                    }
                    *cell = Cell::known(width, bits);
                }
            }
        }
        Some(())
    }
}

fn gather(map: &LaneMap, ty: Type, types: &[Type]) -> Option<Shortcut> {
    let mut operands = SmallVec::<[usize; 4]>::new();
    let mut ranges = Vec::new();
    for run in &map.0 {
        let source = run.source? as usize;
        if [run.from, run.len, types[source].lane_bits(), ty.lane_bits()].iter().any(|bits| bits % 8 != 0) {
            return None;
        }
        if !operands.contains(&source) {
            operands.push(source);
        }
        let earlier = operands.iter().take_while(|&&operand| operand != source);
        let start = (earlier.map(|&operand| types[operand].bits()).sum::<u32>() + run.from) as usize / 8;
        ranges.push(start..start + run.len as usize / 8);
    }
    Some(Shortcut::Gather { operands, ranges })
}

impl Lanewise {
    /// An operation with one operand gets it twice.
    #[inline(always)]
    fn lane(&self, a: u64, b: u64) -> Option<u64> {
        let (signed_a, signed_b) = (sign_extend(a, self.from), sign_extend(b, self.from));
        let compares = |is_signed: bool, holds: Outcomes| {
            let order = if is_signed { signed_a.cmp(&signed_b) } else { a.cmp(&b) };
            holds[(order as i8 + 1) as usize]
        };
        let has = |flag| self.flags.contains(flag);
        match self.kind {
            Kind::Add => self.wrapping(a.overflowing_add(b), signed_a.checked_add(signed_b)),
            Kind::Sub => self.wrapping(a.overflowing_sub(b), signed_a.checked_sub(signed_b)),
            Kind::Mul => self.wrapping(a.overflowing_mul(b), signed_a.checked_mul(signed_b)),
            Kind::And => Some(a & b),
            Kind::Or if has(Flags::DISJOINT) && a & b != 0 => None,
            Kind::Or => Some(a | b),
            Kind::Xor => Some(a ^ b),
            Kind::Shl | Kind::LShr | Kind::AShr if b >= self.from.into() => None,
            Kind::Shl => self.wrapping(a.overflowing_mul(1 << b), i64::try_from(i128::from(signed_a) << b).ok()),
            Kind::LShr | Kind::AShr if has(Flags::EXACT) && a >> b << b != a => None,
            Kind::LShr => Some(a >> b),
            Kind::AShr => Some((signed_a >> b) as u64),
            Kind::Trunc => self.wrapping((a, false), Some(signed_a)),
            Kind::ZExt if has(Flags::NNEG) && signed_a < 0 => None,
            Kind::ZExt | Kind::Identity => Some(a),
            Kind::SExt => Some(signed_a as u64),
            Kind::Compare { .. } if has(Flags::SAMESIGN) && (signed_a ^ signed_b) < 0 => None,
            Kind::Compare { is_signed, holds } => Some(compares(is_signed, holds).into()),
            Kind::Extreme { is_signed, holds } => Some(if compares(is_signed, holds) { a } else { b }),
            Kind::FAdd => self.narrowed(self.float(a)? + self.float(b)?),
            Kind::FSub => self.narrowed(self.float(a)? - self.float(b)?),
            Kind::FMul => self.narrowed(self.float(a)? * self.float(b)?),
            Kind::FConvert => self.narrowed(self.float(a)?),
            Kind::FCompare(holds) => {
                let order = self.float(a)?.partial_cmp(&self.float(b)?)?;
                Some(holds[(order as i8 + 1) as usize].into())
            }
            Kind::Select => None,
        }
    }

    /// The low bits of a result, unless it breaks `nuw` or `nsw`. It is given as an unsigned and as a signed number.
    #[inline(always)]
    fn wrapping(&self, (bits, has_overflowed): (u64, bool), signed: Option<i64>) -> Option<u64> {
        let low = low_bits(bits, self.to);
        let breaks_nuw = self.flags.contains(Flags::NUW) && (has_overflowed || low != bits);
        let breaks_nsw = self.flags.contains(Flags::NSW) && signed != Some(sign_extend(low, self.to));
        if breaks_nuw || breaks_nsw { None } else { Some(low) }
    }

    /// A finite `float` or `bfloat`.
    #[inline(always)]
    fn float(&self, bits: u64) -> Option<f32> {
        let value = f32::from_bits((bits as u32) << (32 - self.from));
        value.is_finite().then_some(value)
    }

    /// Rounds to nearest even. A `float` has more than twice the digits of a `bfloat`, so rounding twice does no harm.
    #[inline(always)]
    fn narrowed(&self, value: f32) -> Option<u64> {
        let mut bits = value.to_bits();
        if self.to == 16 {
            bits = (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff_0000;
        }
        let rounded = f32::from_bits(bits);
        let is_free_zero = rounded == 0.0 && self.flags.contains(Flags::NSZ);
        if is_free_zero || !rounded.is_finite() { None } else { Some((bits >> (32 - self.to)).into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::{Filler, Machine};
    use crate::verify::interpret::{Data, Family, Role};

    const FAMILIES: [Family; 5] = [Family::Ordinary, Family::Whole, Family::Bits, Family::Edges, Family::Scaled];

    /// Compares a shortcut with the meaning on drawn operands. Returns how often it answered.
    fn compare(op: Op, flags: Flags, ty: Type, types: &[Type], constants: &[Option<&Constant>]) -> u32 {
        let mut answers = 0;
        for is_device in [false, true] {
            let Some(shortcut) = Shortcut::find(op, flags, ty, types, constants, is_device) else { continue };
            let mut machine = Machine { device: is_device, filler: Filler::Noise(1 << 40), ..Machine::new(0, 0) };
            for seed in 0..if ty.is_vector() { 10 } else { 500 } {
                let mut data = Data::new(FAMILIES[seed % FAMILIES.len()], 0, &[], seed as u64);
                let draw = |(ty, constant): (&Type, &Option<&Constant>)| match constant {
                    Some(constant) => Datum::from_constant(constant, &mut machine).unwrap(),
                    None => Datum::from_bits(*ty, (0..ty.lane_count()).map(|_| data.lane(ty.lane_type(), Role::Data))),
                };
                let registers: Vec<Datum> = types.iter().zip(constants).map(draw).collect();
                let mut result = Datum::from_bits(ty, (0..ty.lane_count()).map(|_| 0));
                if shortcut.apply(&registers, &[0, 1, 2, 3, 4][..types.len()], &mut result.cells).is_some() {
                    let meant = op.evaluate(&mut machine, flags, ty, &registers.iter().collect::<Vec<_>>());
                    assert_eq!(Ok(result), meant, "{op} {flags:?} on {registers:?}");
                    answers += 1;
                }
            }
        }
        answers
    }

    #[test]
    fn scalar_shortcuts_give_what_the_meanings_give() {
        let types = [Type::I1, Type::I8, Type::I32, Type::I64, Type::BF16, Type::F16, Type::F32, Type::F64];
        let mut answered = std::collections::BTreeSet::new();
        for (op, from, to) in Op::all().flat_map(|op| types.map(|from| types.map(|to| (op, from, to)))).flatten() {
            let flags: &[Flags] = match op.name() {
                "add" | "sub" | "mul" | "shl" | "trunc" => &[Flags::NSW, Flags::NUW],
                "or" => &[Flags::DISJOINT],
                _ => &[Flags::EXACT | Flags::NNEG | Flags::SAMESIGN | Flags::FAST],
            };
            for operands in [&[from][..], &[from, from], &[Type::I1, from, from]] {
                for &flags in flags.iter().chain(&[Flags::empty()]) {
                    let is_typed = op.is_lanewise() && op.result_type(operands, Some(to)).is_ok();
                    if is_typed && compare(op, flags, to, operands, &[None; 3][..operands.len()]) > 0 {
                        answered.insert(op.name());
                    }
                }
            }
        }
        for name in ["add", "ashr", "icmp.sle", "llvm.umin", "select", "fmul", "fptrunc", "fcmp.olt", "bitcast"] {
            assert!(answered.contains(name), "{name} has no shortcut");
        }
    }

    #[test]
    fn gathers_give_what_the_meanings_give() {
        let words = Type::I32.with_lanes(16);
        let bitcast = Op::named("bitcast").unwrap();
        for to in [Type::I8.with_lanes(64), Type::BF16.with_lanes(32), Type::I64.with_lanes(8)] {
            assert!(compare(bitcast, Flags::empty(), to, &[words], &[None]) > 0);
            assert!(compare(bitcast, Flags::empty(), words, &[to], &[None]) > 0);
        }
        let shuffle = Op::all().find(|op| op.short_name() == "vshuffle").unwrap();
        for mode in 0..24 {
            let constants = [None, None, Some(&Constant::splat(Type::I32, mode))];
            assert!(compare(shuffle, Flags::empty(), words, &[words, words, Type::I32], &constants) > 0);
        }
    }
}
