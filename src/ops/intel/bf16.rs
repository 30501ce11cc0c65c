//! Conversions between `float` and the bits of a bf16, in SPIR-V's and OpenCL's spellings.

use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::{Spelling, Vocabulary};
use crate::ops::{Cell, Fault, Word};

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Call;
    for lanes in ["", "2", "3", "4", "8", "16"] {
        let (vector, prefix) =
            if lanes.is_empty() { Default::default() } else { (format!("Dv{lanes}_"), format!("v{lanes}")) };
        let mangled = |name: &str, element: char| format!("_Z{}{name}{vector}{element}", name.len());
        for name in ["__spirv_ConvertFToBF16INTEL", &format!("intel_convert_bfloat16{lanes}_as_ushort{lanes}")] {
            v.fixed(&mangled(name, 'f'), &format!("{prefix}f32 -> {prefix}i16")).means(narrow);
        }
        for name in ["__spirv_ConvertBF16ToFINTEL", &format!("intel_convert_as_bfloat16{lanes}_float{lanes}")] {
            for element in ['t', 's'] {
                v.fixed(&mangled(name, element), &format!("{prefix}i16 -> {prefix}f32")).means(widen);
            }
        }
    }
}

fn widen(call: &mut Call) -> Result<Cells, Fault> {
    Ok(call.each_lane(|lane| lane[0].above(Word::new(16, 0))))
}

/// Rounds to nearest, ties to even. What the hardware makes of a NaN or a subnormal is unconfirmed, so those give
/// unspecified bits, which never fold.
fn narrow(call: &mut Call) -> Result<Cells, Fault> {
    let lane = |&cell: &Cell| {
        let (bits, magnitude) = (cell.bits, cell.bits.slice(0, 31));
        let rounded = (bits + bits.like(0x7fff) + bits.bit(16).zext(32)).slice(16, 16);
        let is_confirmed = magnitude.is(0) | !magnitude.is_below(0x80_0000) & magnitude.is_below(0x7f80_0001);
        let otherwise = call.machine.choice(16, bits);
        let result = Cell::computed(is_confirmed.select(rounded, otherwise), &[cell]);
        if is_confirmed == Word::FALSE { Cell { undef: 0xffff, ..result } } else { result }
    };
    Ok(call.operands[0].cells.iter().map(lane).collect())
}
