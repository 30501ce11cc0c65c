//! The generic meanings against independent ones: Rust's integers and floats, and a port of LLVM's APFloat.

use crate::ir::{Flags, Type, sign_extend};
use crate::ops::domain::float::{Ieee, to_f64};
use crate::ops::{Datum, Machine, Op, Word, format_of};
use fastrand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

/// The last lane of the result, or `None` for poison and undefined behaviour.
fn run(name: &str, flags: Flags, operands: &[(Type, u64)], stated: Option<Type>) -> Option<u64> {
    let op = Op::named(name).unwrap();
    let ty = op.result_type(&operands.iter().map(|operand| operand.0).collect::<Vec<_>>(), stated).unwrap();
    let data: Vec<Datum> = operands.iter().map(|&(ty, bits)| Datum::from_bits(ty, [bits])).collect();
    let result = op.evaluate(&mut Machine::new(0, 0), flags, ty, &data.iter().collect::<Vec<_>>()).ok()?;
    result.cells.last().filter(|cell| !cell.is_poison()).map(|cell| cell.value())
}

/// Runs of equal bits, which reach the edges of every format.
fn sample(random: &mut Rng, width: u32) -> u64 {
    let flips = (0..random.u8(..5)).fold(0, |bits, _| bits ^ u64::MAX << random.u32(..width));
    crate::ir::low_bits(if random.u8(..4) == 0 { random.u64(..) } else { flips }, width)
}

macro_rules! integers {
    ($test:ident, $signed:ty, $unsigned:ty) => {
        #[test]
        fn $test() {
            let (width, mut random) = (<$unsigned>::BITS, Rng::with_seed(3));
            let ty = Type::int(width);
            for _ in 0..5000 {
                let (x, y) = (sample(&mut random, width), sample(&mut random, width));
                let (a, b, s, t) = (x as $unsigned, y as $unsigned, x as $signed, y as $signed);
                let check = |name, flags, expected: Option<$unsigned>| {
                    assert_eq!(run(name, flags, &[(ty, x), (ty, y)], None), expected.map(u64::from), "{name} {x} {y}");
                };
                let (plain, signed) = (Flags::empty(), |value: Option<$signed>| value.map(|value| value as $unsigned));
                check("add", Flags::NSW, signed(s.checked_add(t)));
                check("add", Flags::NUW, a.checked_add(b));
                check("sub", Flags::NSW, signed(s.checked_sub(t)));
                check("sub", Flags::NUW, a.checked_sub(b));
                check("mul", Flags::NSW, signed(s.checked_mul(t)));
                check("mul", Flags::NUW, a.checked_mul(b));
                check("llvm.smul.with.overflow", plain, Some(s.overflowing_mul(t).1.into()));
                check("sdiv", plain, signed(s.checked_div(t)));
                check("srem", plain, signed(s.checked_rem(t)));
                check("udiv", Flags::EXACT, a.checked_div(b).filter(|quotient| quotient * b == a));
                check("ashr", plain, signed(u32::try_from(y).ok().and_then(|amount| s.checked_shr(amount))));
                check("llvm.sadd.sat", plain, signed(Some(s.saturating_add(t))));
                check("llvm.ssub.sat", plain, signed(Some(s.saturating_sub(t))));
                check("llvm.uadd.sat", plain, Some(a.saturating_add(b)));
                check("llvm.usub.sat", plain, Some(a.saturating_sub(b)));
                check("llvm.smin", plain, signed(Some(s.min(t))));
                check("llvm.umax", plain, Some(a.max(b)));
                check("icmp.sge", plain, Some((s >= t).into()));
                let other = |name, operands: &[(Type, u64)]| run(name, plain, operands, Some(ty)).unwrap();
                assert_eq!(other("llvm.ctlz", &[(ty, x), (Type::I1, 0)]), u64::from(a.leading_zeros()));
                assert_eq!(other("llvm.cttz", &[(ty, x), (Type::I1, 0)]), u64::from(a.trailing_zeros()));
                assert_eq!(other("llvm.ctpop", &[(ty, x)]), u64::from(a.count_ones()));
                assert_eq!(other("llvm.bswap", &[(ty, x)]), u64::from(a.swap_bytes()));
                assert_eq!(other("llvm.fshl", &[(ty, x), (ty, x), (ty, y)]), u64::from(a.rotate_left(y as u32)));
                assert_eq!(other("llvm.fshr", &[(ty, x), (ty, x), (ty, y)]), u64::from(a.rotate_right(y as u32)));
                assert_eq!(sign_extend(other("llvm.scmp", &[(ty, x), (ty, y)]), width), s.cmp(&t) as i64);
            }
        }
    };
}

integers!(short_integers_match_rust, i16, u16);
integers!(long_integers_match_rust, i64, u64);

fn floats_match<F: Float>(ty: Type)
where
    Double: FloatConvert<F>,
{
    let (format, mut random, plain) = (format_of(ty).unwrap(), Rng::with_seed(4), Flags::empty());
    for _ in 0..5000 {
        let bits = [0; 3].map(|_| sample(&mut random, ty.bits()));
        let ([a, b, c], operands) = (bits.map(|bits| F::from_bits(bits.into())), bits.map(|bits| (ty, bits)));
        let check = |name, operands: &[(Type, u64)], expected: F| {
            let result = run(name, plain, operands, Some(ty)).unwrap();
            let is_nan = Ieee { format, bits: Word::new(ty.bits(), result) }.is_nan() == Word::TRUE;
            assert!(expected.is_nan() && is_nan || expected.to_bits() == result.into(), "{name} {operands:x?}");
        };
        check("fadd", &operands[..2], (a + b).value);
        check("fsub", &operands[..2], (a - b).value);
        check("fmul", &operands[..2], (a * b).value);
        check("fdiv", &operands[..2], (a / b).value);
        check("llvm.fma", &operands, a.mul_add(b, c).value);
        check("llvm.maximum", &operands[..2], a.maximum(b));
        check("llvm.minimum", &operands[..2], a.minimum(b));
        for (name, mode) in [
            ("llvm.floor", Round::TowardNegative),
            ("llvm.ceil", Round::TowardPositive),
            ("llvm.trunc", Round::TowardZero),
            ("llvm.round", Round::NearestTiesToAway),
            ("llvm.roundeven", Round::NearestTiesToEven),
        ] {
            check(name, &operands[..1], a.round_to_integral(mode).value);
        }
        let power = random.i32(-2300..2300) >> random.u32(..8);
        check("llvm.ldexp", &[operands[0], (Type::I32, u64::from(power as u32))], a.scalbn(power));
        if a.is_finite_non_zero() {
            check("math.logb", &operands[..1], F::from_i128(a.ilogb().into()).value);
        }
        if a < b {
            check("math.nextafter", &operands[..2], a.next_up().value);
        } else if a > b {
            check("math.nextafter", &operands[..2], a.next_down().value);
        }
        let wide = sample(&mut random, 64);
        check("sitofp", &[(Type::I64, wide)], F::from_i128((wide as i64).into()).value);
        check("uitofp", &[(Type::I64, wide)], F::from_u128(wide.into()).value);
        if ty != Type::F64 {
            // Near a value of the format, so that rounding has something to decide.
            let near = to_f64(format, bits[0]).to_bits() ^ wide >> 12;
            check("fptrunc", &[(Type::F64, near)], Double::from_bits(near.into()).convert(&mut false).value);
        }

        let value = to_f64(format, bits[0]);
        let convert = |name, to| run(name, plain, &operands[..1], Some(to));
        assert_eq!(convert("llvm.fptosi.sat", Type::I64), Some(value as i64 as u64), "{value}");
        assert_eq!(convert("llvm.llround", Type::I64), Some(value.round() as i64 as u64), "{value}");
        assert_eq!(convert("llvm.lrint", Type::I32), Some(u64::from(value.round_ties_even() as i32 as u32)), "{value}");
        assert_eq!(convert("llvm.fptoui.sat", Type::I8), Some(u64::from(value as u8)), "{value}");
        assert_eq!(
            convert("fptosi", Type::I16).is_none(),
            a.to_i128(16).status.contains(Status::INVALID_OP),
            "{value}"
        );
        let compare = |name| run(name, plain, &operands[..2], None) == Some(1);
        assert_eq!(["fcmp.olt", "fcmp.oge", "fcmp.une"].map(compare), [a < b, a >= b, a != b]);
        let class = |mask| run("llvm.is.fpclass", plain, &[operands[0], (Type::I32, mask)], None) == Some(1);
        assert_eq!([1, 0x90, 0x20].map(class), [a.is_signaling(), a.is_denormal(), a.is_neg_zero()]);
    }
}

#[test]
fn floats_match_apfloat() {
    floats_match::<Half>(Type::F16);
    floats_match::<BFloat>(Type::BF16);
    floats_match::<Single>(Type::F32);
    floats_match::<Double>(Type::F64);
}
