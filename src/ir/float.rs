//! Floating-point literals, in the spellings of every LLVM from 14 on.

use super::Float;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float as _, FloatConvert};

/// Enough for every digit of the smallest double. Exact conversion takes time quadratic in the length.
const MAX_LITERAL_BYTES: usize = 1200;

/// Whether a word is a float, valid or not, rather than a keyword.
pub(super) fn is_keyword_like_literal(word: &str) -> bool {
    word.starts_with("f0x") || matches!(word, "inf" | "nan" | "qnan" | "snan")
}

/// The bits of a literal. `payload` is what follows `nan` or `snan` in parentheses.
pub(super) fn parse(format: Float, literal: &str, payload: Option<u64>) -> Option<u64> {
    parse_classic(format, literal).or_else(|| parse_modern(format, literal, payload))
}

/// The spellings that every version reads: the bits of a 16-bit format, or a double that the format holds exactly.
pub(super) fn parse_classic(format: Float, literal: &str) -> Option<u64> {
    match (format, literal.get(..3)) {
        (Float::Half, Some("0xH")) | (Float::BFloat, Some("0xR")) => raw_bits(format, &literal[3..]),
        _ if literal.starts_with("0x") => narrow(format, raw_bits(Float::Double, &literal[2..])?),
        _ if literal.contains('.') => narrow(format, literal.parse::<f64>().ok()?.to_bits()),
        _ => None,
    }
}

/// The spellings of LLVM 23: raw bits, named values, and numbers that are rounded to the format.
fn parse_modern(format: Float, literal: &str, payload: Option<u64>) -> Option<u64> {
    let magnitude = literal.strip_prefix(['+', '-']).unwrap_or(literal);
    let special = u64::from(literal.starts_with('-')) << (format.bits() - 1) | infinity(format);
    let quiet = 1 << (format.fraction_bits() - 1);
    let payload = payload.unwrap_or(0) % quiet;
    match magnitude {
        "inf" => Some(special),
        "nan" | "qnan" => Some(special | quiet | payload),
        "snan" => Some(special | if payload == 0 { quiet >> 1 } else { payload }),
        _ if literal.starts_with("f0x") => raw_bits(format, &literal[3..]),
        _ if !is_number(magnitude) => None,
        _ => {
            let bits = match format {
                Float::Half => literal.parse::<Half>().ok()?.to_bits(),
                Float::BFloat => literal.parse::<BFloat>().ok()?.to_bits(),
                Float::Single => literal.parse::<Single>().ok()?.to_bits(),
                Float::Double => literal.parse::<Double>().ok()?.to_bits(),
            };
            Some(bits as u64).filter(|bits| bits & infinity(format) != infinity(format))
        }
    }
}

/// Whether the text is a decimal or hexadecimal number with a point, and an exponent of a sane size.
fn is_number(magnitude: &str) -> bool {
    let marks = if magnitude.starts_with("0x") { ['p', 'P'] } else { ['e', 'E'] };
    let (digits, exponent) = magnitude.split_once(marks).unwrap_or((magnitude, "0"));
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.contains('.')
        && digits.len() <= MAX_LITERAL_BYTES
        && exponent.parse::<i16>().is_ok_and(|exponent| exponent.unsigned_abs() < 10_000)
}

/// A spelling that every version reads back as the same bits.
pub(super) fn spell(format: Float, bits: u64) -> String {
    let double = match format {
        Float::Half => return format!("0xH{bits:04X}"),
        Float::BFloat => return format!("0xR{bits:04X}"),
        // Converting a signalling NaN would make it quiet.
        Float::Single if f32::from_bits(bits as u32).is_nan() => {
            (bits >> 31) << 63 | infinity(Float::Double) | (bits & 0x7f_ffff) << 29
        }
        Float::Single => f64::from(f32::from_bits(bits as u32)).to_bits(),
        Float::Double => bits,
    };
    let decimal = format!("{:.6e}", f64::from_bits(double));
    let parts = decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)));
    match parts {
        Some((digits, exponent)) if decimal.parse().map(f64::to_bits) == Ok(double) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => format!("0x{double:016X}"),
    }
}

fn infinity(format: Float) -> u64 {
    ((1 << format.exponent_bits()) - 1) << format.fraction_bits()
}

fn raw_bits(format: Float, digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok().filter(|&bits| super::low_bits(bits, format.bits()) == bits)
}

/// The same value in `format`, if nothing is lost.
fn narrow(format: Float, double: u64) -> Option<u64> {
    if f64::from_bits(double).is_nan() {
        let dropped = Float::Double.fraction_bits() - format.fraction_bits();
        let fraction = super::low_bits(double, Float::Double.fraction_bits());
        let bits = (double >> 63) << (format.bits() - 1) | infinity(format) | fraction >> dropped;
        return (fraction.trailing_zeros() >= dropped).then_some(bits);
    }
    let (value, mut is_inexact) = (Double::from_bits(double.into()), false);
    let bits = match format {
        Float::Half => FloatConvert::<Half>::convert(value, &mut is_inexact).value.to_bits(),
        Float::BFloat => FloatConvert::<BFloat>::convert(value, &mut is_inexact).value.to_bits(),
        Float::Single => FloatConvert::<Single>::convert(value, &mut is_inexact).value.to_bits(),
        Float::Double => double.into(),
    };
    (!is_inexact).then_some(bits as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_back_in_every_version() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in [Float::Half, Float::BFloat, Float::Single, Float::Double] {
            let edges = [0, 1, infinity(format), infinity(format) | 1, 1 << (format.bits() - 1)];
            let samples = (0..2000).map(|_| crate::ir::low_bits(random.u64(..), format.bits()));
            for bits in edges.into_iter().chain(samples) {
                assert_eq!(parse_classic(format, &spell(format, bits)), Some(bits), "{format:?} {bits:#x}");
            }
        }
        assert_eq!(spell(Float::Single, 0xbfc0_0000), "-1.500000e+00");
    }

    #[test]
    fn reads_the_spellings_of_llvm_23() {
        for (format, literal, payload, bits) in [
            (Float::Single, "f0x3EAAAAAB", None, 0x3eaa_aaab),
            (Float::Single, "1.000000e-01", None, 0x3dcc_cccd),
            (Float::Single, "-0x1.0p-126", None, 0x8080_0000),
            (Float::Single, "+snan", Some(1), 0x7f80_0001),
            (Float::Half, "-qnan", None, 0xfe00),
            (Float::BFloat, "-inf", None, 0xff80),
            // Just above a tie, which rounding to double first would lose.
            (Float::BFloat, "1.00390625000000000000001", None, 0x3f81),
        ] {
            assert_eq!(parse_classic(format, literal), None, "{literal}");
            assert_eq!(parse(format, literal, payload), Some(bits), "{literal}");
        }
    }

    #[test]
    fn refuses_what_the_format_cannot_hold() {
        for literal in ["1", "0x3FB999999999999A", "0xH3C00", "f0x100000000", "1.0e50", "1.0e99999999999x", "-"] {
            assert_eq!(parse(Float::Single, literal, None), None, "{literal}");
        }
    }
}
