//! Where Peano accepts a generic operation but computes something other than LangRef's result.
//!
//! The back end sees only widths, so it takes `half` for `bfloat`. Its bf16 arithmetic widens, operates in float and
//! narrows under whatever rounding mode is set. Its float addition is the vector unit's, and on AIE2P so is a
//! product of two bf16.

use super::datapath::{self, Addend};
use crate::ir::Float;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::{self, Scaled, Underflow};
use crate::ops::evaluate::LaneCall;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Quirk, Word};

pub(super) fn define(v: &mut Vocabulary) {
    let mut lower = |name: &str, meaning: fn(&mut LaneCall) -> Option<Word>| {
        v.get(name).on_device = Some(Box::new(meaning));
    };
    lower("fadd", |x| add(x, x[0], x[1]));
    lower("fsub", |x| add(x, x[0], x.float(1).negated().bits));
    lower("fmul", multiply);
    lower("fdiv", |x| in_float(x, FloatOp::Div));
    lower("llvm.fmuladd", |x| {
        let product = if is_short(x[0]) { multiply(x)? } else { x.ieee(FloatOp::Mul, &[x[0], x[1]]) };
        add(x, product, x[2])
    });

    lower("fpext", |x| is_short(x[0]).then(|| float::convert(Float::BFloat, x.format(), x[0])));
    lower("fptrunc", |x| (x[0].width() == 32).then(|| datapath::narrow(x.machine, x[0])));
    lower("sitofp", |x| from_integer(x, true));
    lower("uitofp", |x| from_integer(x, false));

    lower("fcmp.olt", |x| is_short(x[0]).then(|| datapath::less(x[0], x[1])));
    lower("fcmp.ogt", |x| is_short(x[0]).then(|| datapath::less(x[1], x[0])));
    lower("fcmp.oge", |x| is_short(x[0]).then(|| datapath::at_least(x[0], x[1])));
    lower("fcmp.ole", |x| is_short(x[0]).then(|| datapath::at_least(x[1], x[0])));
    lower("fcmp.oeq", |x| is_short(x[0]).then(|| datapath::at_least(x[0], x[1]) & datapath::at_least(x[1], x[0])));
    lower("fcmp.one", |x| is_short(x[0]).then(|| datapath::less(x[0], x[1]) | datapath::less(x[1], x[0])));
}

fn is_short(bits: Word) -> bool {
    bits.width() == 16
}

fn add(x: &LaneCall, a: Word, b: Word) -> Option<Word> {
    let sum = |a, b| datapath::sum(x.machine, [Addend::of(a), Addend::of(b)]);
    match a.width() {
        16 => Some(datapath::narrow(x.machine, sum(datapath::extend(a), datapath::extend(b)))),
        32 => Some(sum(a, b)),
        _ => None,
    }
}

/// A `float` product runs as on the device only where both factors are widened bf16, which the caller has to see to.
fn multiply(x: &mut LaneCall) -> Option<Word> {
    if x.machine.quirks.has(Quirk::InlineBf16Multiply) != Word::TRUE {
        return in_float(x, FloatOp::Mul);
    }
    let product = |a: Word, b: Word| datapath::sum(x.machine, [Addend::product(a, b)]);
    match x[0].width() {
        16 => Some(datapath::narrow(x.machine, product(x[0], x[1]))),
        32 => Some(product(x[0].slice(16, 16), x[1].slice(16, 16))),
        _ => None,
    }
}

fn in_float(x: &LaneCall, op: FloatOp) -> Option<Word> {
    let wide = || op.apply(Float::Single, &[datapath::extend(x[0]), datapath::extend(x[1])]);
    is_short(x[0]).then(|| datapath::narrow(x.machine, wide()))
}

fn from_integer(x: &LaneCall, signed: bool) -> Option<Word> {
    let wide = || Scaled::from_integer(x[0], signed).round(Float::Single, Underflow::Flush);
    (x.width() == 16).then(|| datapath::narrow(x.machine, wide()))
}
