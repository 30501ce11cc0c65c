//! Routines of compiler-rt and libm, as pure operations.
//!
//! They count as lane-wise so that a recipe can use them at any lane count. Only the scalar form can be called.

use crate::ops::vocabulary::{DOUBLE_TRUNC, Spelling, Vocabulary};
use crate::ops::{Op, Word};

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Call;
    for (mode, suffix, f) in [("sf", "f", "f32"), ("df", "", "f64")] {
        soft_float(v, mode, f);
        math(v, suffix, f);
    }
    same_as(v, "truncf", "f32 -> f32", "llvm.trunc");
    same_as(v, DOUBLE_TRUNC, "f64 -> f64", "llvm.trunc");
    v.get(DOUBLE_TRUNC).spelled(Spelling::CallOf("trunc"));
    same_as(v, "__extendsfdf2", "f32 -> f64", "fpext");
    same_as(v, "__truncdfsf2", "f64 -> f32", "fptrunc");
    for (mode, i) in [("si", "i32"), ("di", "i64")] {
        for (stem, op) in [("mul", "mul"), ("div", "sdiv"), ("udiv", "udiv"), ("mod", "srem"), ("umod", "urem")] {
            same_as(v, &format!("__{stem}{mode}3"), &format!("{i} {i} -> {i}"), op);
        }
    }
}

/// A routine that gives what LangRef says of a generic operation, on the device too.
fn same_as(v: &mut Vocabulary, name: &str, signature: &str, generic: &str) {
    let op: Op = v.by_name[generic];
    let (is_commutative, may_trap) = (v.get(generic).is_commutative, v.get(generic).may_trap);
    let routine = v.any_lanes(name, signature).lanewise().means(move |call| {
        let device = std::mem::take(&mut call.machine.device);
        let result = op.evaluate(call.machine, call.flags, call.ty, call.operands);
        call.machine.device = device;
        Ok(result?.cells)
    });
    (routine.underlying, routine.is_commutative, routine.may_trap) = (Some(op), is_commutative, may_trap);
}

fn soft_float(v: &mut Vocabulary, mode: &str, f: &str) {
    for stem in ["add", "sub", "mul", "div"] {
        same_as(v, &format!("__{stem}{mode}3"), &format!("{f} {f} -> {f}"), &format!("f{stem}"));
    }
    for (int_mode, i) in [("si", "i32"), ("di", "i64")] {
        same_as(v, &format!("__float{int_mode}{mode}"), &format!("{i} -> {f}"), "sitofp");
        same_as(v, &format!("__floatun{int_mode}{mode}"), &format!("{i} -> {f}"), "uitofp");
        same_as(v, &format!("__fix{mode}{int_mode}"), &format!("{f} -> {i}"), "fptosi");
        same_as(v, &format!("__fixuns{mode}{int_mode}"), &format!("{f} -> {i}"), "fptoui");
    }
    // Each gives -1, 0 or 1 for less, equal or greater. They differ in what they say of a NaN.
    let comparison = format!("{f} {f} -> i32");
    for (stem, unordered) in [("eq", 1), ("ne", 1), ("lt", 1), ("le", 1), ("gt", -1), ("ge", -1)] {
        v.lanewise(&format!("__{stem}{mode}2"), &comparison, move |x| {
            let (a, b) = (x.float(0), x.float(1));
            a.is_unordered(b).select(Word::new(32, 0).like(unordered), b.less(a).zext(32) - a.less(b).zext(32))
        });
    }
    v.lanewise(&format!("__unord{mode}2"), &comparison, |x| x.float(0).is_unordered(x.float(1)).zext(32));
}

fn math(v: &mut Vocabulary, suffix: &str, f: &str) {
    let (unary, binary) = (format!("{f} -> {f}"), format!("{f} {f} -> {f}"));
    let mut routine = |name: &str, signature: &str, generic: &str| {
        same_as(v, &format!("{name}{suffix}"), signature, generic);
    };
    let functions = "sqrt exp exp2 exp10 log log2 log10 sin cos tan tanh atan";
    let roundings = "floor ceil round roundeven rint nearbyint fabs";
    for name in functions.split(' ').chain(roundings.split(' ')) {
        routine(name, &unary, &format!("llvm.{name}"));
    }
    for name in ["erf", "expm1", "log1p", "logb"] {
        routine(name, &unary, &format!("math.{name}"));
    }
    for (name, generic) in [
        ("pow", "llvm.pow"),
        ("atan2", "llvm.atan2"),
        ("copysign", "llvm.copysign"),
        ("fmax", "llvm.maxnum"),
        ("fmin", "llvm.minnum"),
        ("fmaximum", "llvm.maximum"),
        ("fminimum", "llvm.minimum"),
        ("fmaximum_num", "llvm.maximumnum"),
        ("fminimum_num", "llvm.minimumnum"),
        ("fdim", "math.fdim"),
        ("nextafter", "math.nextafter"),
        ("fmod", "frem"),
    ] {
        routine(name, &binary, generic);
    }
    routine("fma", &format!("{f} {f} {f} -> {f}"), "llvm.fma");
    for name in ["ldexp", "scalbn", "scalbln"] {
        routine(name, &format!("{f} i32 -> {f}"), "llvm.ldexp");
    }
    // C's `long` is as wide as the target makes it.
    for (name, result) in [("lrint", "I"), ("lround", "I"), ("llrint", "i64"), ("llround", "i64")] {
        routine(name, &format!("{f} -> {result}"), &format!("llvm.{name}"));
    }
}
