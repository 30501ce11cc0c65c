//! Verdicts that need no solver. Those that need one are in `tests/tools`.

use super::*;
use crate::diagnostic::Source;
use crate::rules::language::parse;

/// The verdict on `rule r <text>`.
fn verdict(text: &str) -> Verdict {
    let rules = parse(&Source::new("test.rules", &format!("rule r {text}"))).unwrap_or_else(|error| panic!("{error}"));
    prove(&rules[0], &Options { solver: None, samples: 20_000, ..Options::default() })
}

#[track_caller]
fn refuted(failure: &str, rules: &[&str]) {
    for rule in rules {
        match verdict(rule) {
            Verdict::Refuted(counterexample) if counterexample.failure.contains(failure) => {}
            other => panic!("{rule}\n{other}"),
        }
    }
}

#[track_caller]
fn proven(method: Method, rules: &[&str]) {
    for rule in rules {
        assert_eq!(verdict(rule), Verdict::Proven(method), "{rule}");
    }
}

#[test]
fn wrong_float_algebra_is_refuted() {
    refuted(
        "the values differ",
        &[
            ": fadd(x: f32, 0.0) => x",
            ": fmul(x: f32, 0.0) => 0.0",
            ": fsub(x: f32, x) => 0.0",
            ": fsub(0.0, x: f32) => fneg(x)",
            ": fdiv(x: f32, 3.0) => fmul(x, fdiv(1.0: f32, 3.0))",
            ": fadd(fadd(a: f32, b), c) => fadd(a, fadd(b, c))",
            ": fadd(fmul(a: f32, b), c) => llvm.fma(a, b, c)",
            ": llvm.fma(a: f32, b, c) => llvm.fmuladd(a, b, c)",
            ": fcmp.oeq(x: f32, x) => true",
            ": llvm.maxnum(a: f32, b) => select(fcmp.ogt(a, b), a, b)",
            ": llvm.fma(a: bf16, b, c) => fptrunc<bf16>(llvm.fma(fpext<f32>(a), fpext<f32>(b), fpext<f32>(c)))",
            ": sitofp<bf16>(x: i32) => fptrunc<bf16>(sitofp<f32>(x))",
            ": fptrunc<bf16>(x: f32) => bitcast<bf16>(trunc<i16>(lshr(bits(x), 16)))",
            "fp flush: fmul(x: f32, 0.0) => 0.0",
        ],
    );
}

#[test]
fn wrong_uses_of_the_device_are_refuted() {
    refuted(
        "the values differ",
        &[
            ": fptrunc<bf16>(x: f32) => acc.narrow[rounding=0](x)",
            ": fptrunc<bf16>(x: f32) => acc.narrow[rounding=11](x)",
            ": fptrunc<bf16>(x: f32) => acc.narrow(x)",
            ": llvm.maxnum(a: bf16, b) => acc.max(a, b)",
            ": fcmp.olt(a: bf16, b) => acc.lt(a, b)",
            ": fmul(a: bf16, b) => acc.narrow[rounding=12](acc.fmul(a, b))",
            "fp flush: fadd(a: f32, b) => acc.fadd(a, b)",
            ": llvm.fptosi.sat<i32>(x: bf16) => acc.floor(x, 0)",
            ": trunc<i16>(x: i32) => acc.srs.s<i16>(x, 0)",
            // Two unstated modes need not be the same.
            ": acc.narrow(x) => llvm.maximum(acc.narrow(x), acc.narrow(fneg(fneg(x))))",
            // The idle channel may hold an infinity, and zero times that is a NaN.
            ": acc.fmul(a: v16bf16, b) =>
                bitcast<v16f32>(llvm.aie2.bf.mul16.conf(pad<v32bf16>(a), concat(b, 0.0: v16bf16), 60))",
            // The device's NaNs may have their payload in the half that this drops.
            "fp flush: acc.narrow[rounding=2](acc.fmul(a, b)) =>
                bitcast<bf16>(trunc<i16>(lshr(bits(acc.fmul(a, b)), 16)))",
        ],
    );
}

#[test]
fn wrong_integer_rules_are_refuted() {
    refuted(
        "the values differ",
        &[
            ": sdiv(x: i32, 2) => ashr(x, 1)",
            ": icmp.sgt(x: i32 + 1, x) => true",
            ": llvm.smax(a: i64, b) => select(icmp.slt(a - b, 0), b, a)",
            ": udiv(x: i32, #c) => lshr(x, llvm.cttz(#c, false))",
            ": shl(zext<i16>(x: i8), 4) => zext<i16>(shl(x, 4))",
        ],
    );
}

#[test]
fn direction_matters() {
    refuted(
        "more poisonous",
        &[
            ": add(x: i32, y) => add[nsw](x, y)",
            ": select(a: i1, b, false) => a & b",
            ": freeze(x: i8) => x",
            ": llvm.fshl(x: i32, x, n) => shl(x, n) | lshr(x, 32 - n)",
            ": fadd(x: f32, y) => fadd[nnan](x, y)",
        ],
    );
    refuted("`=` claims too much", &[": add[nsw](x: i32, y) = add(x, y)", ": x: i8 * 0 = 0"]);
    refuted("undefined behaviour", &[": x: i8 + (y & 0) => x - urem(x, y) + urem(x, y)"]);
    refuted("the values differ", &[": concat(x: v2i8, 0: v2i8) => pad<v4i8>(x)"]);
    proven(Method::Rewriting, &[": add[nsw](x: i32, y) => add(x, y)", ": pad<v4i8>(x: v2i8) => concat(x, 0: v2i8)"]);
}

#[test]
fn a_final_freeze_may_pick_any_bits_but_only_for_poison() {
    proven(Method::Diagram, &[": freeze(a: i8 + b) => freeze(a) + freeze(b)"]);
    refuted("the values differ", &[": freeze(a: i8 + b) => freeze(a) | freeze(b)"]);
    refuted("more poisonous", &[": freeze(a: i8 + b) => freeze(a) + b"]);
    assert!(!matches!(verdict(": freeze(a: i8) & 1 => freeze(a & 1)"), Verdict::Proven(_)));
}

#[test]
fn a_counterexample_shows_inputs_modes_and_both_results() {
    let expected = "refuted: the values differ
    x: f32 = -0.0 (0x80000000)
    left  = 0.0 (0x00000000)
    right = -0.0 (0x80000000)";
    assert_eq!(verdict(": fadd(x: f32, 0.0) => x").to_string(), expected);
    assert!(verdict(": fptrunc<bf16>(x: f32) => acc.narrow(x)").to_string().contains("rounding at `acc.narrow` = "));
}

#[test]
fn flags_and_modes_widen_what_is_allowed() {
    proven(
        Method::Diagram,
        &[
            ": fadd(x: bf16, -0.0) = x",
            ": fadd[nsz](x: bf16, 0.0) => x",
            ": fsub[nnan](x: f16, x) => 0.0",
            ": fmul(fadd[nsz](x: bf16, 0.0), 2.0) => fmul(x, 2.0)",
            ": fptrunc<bf16>(x: f32) => acc.narrow[rounding=12](x)",
            "fp flush: fmul(x: bf16, x) => acc.narrow[rounding=12](acc.fmul(x, x))",
        ],
    );
    proven(
        Method::Rewriting,
        &[
            ": llvm.fmuladd(a: f32, b, c) => llvm.fma(a, b, c)",
            ": llvm.fmuladd(a: f32, b, c) => fadd(fmul(a, b), c)",
            ": fadd[contract](fmul[contract](a: f32, b), c) => llvm.fma(a, b, c)",
            "fp fast: fadd(a: f32, b) => acc.fadd(a, b)",
        ],
    );
}

#[test]
fn selection_and_wide_arithmetic_need_no_solver() {
    proven(
        Method::Rewriting,
        &[
            ": acc.fmac(a: v16bf16, b, c) => bitcast<v16f32>(llvm.aie2.bf.mac16.conf(
                concat(a, 0.0: v16bf16), concat(b, 0.0: v16bf16), bitcast<v8i64>(c), 60))",
            ": acc.narrow(x: v16f32) => llvm.aie2.v16accfloat.to.v16bf16(bitcast<v8i64>(x))",
            ": acc.srs.s<v32i16>(x: v32i32, $s) => llvm.aie2.I512.v32.acc32.srs(bitcast<v16i64>(x), $s, 1)",
            ": udiv(x: i8, #c) => lshr(x, llvm.cttz(#c, false)) if icmp.eq(llvm.ctpop(#c), 1)",
            ": select(m: v32i1, a: v32i16, b) => llvm.aie2.vsel16(b, a, bitcast<i32>(m))",
            ": a: i32 * b =>
                let (al, ah) = (trunc<i16>(a), trunc<i16>(lshr(a, 16)))
                let (bl, bh) = (trunc<i16>(b), trunc<i16>(lshr(b, 16)))
                trunc<i32>(acc.shift.mac.uu(al, bl, acc.mac.su(ah, bl, acc.mul.us<i64>(al, bh))))",
        ],
    );
}

#[test]
fn error_bounds_are_checked() {
    let reciprocal = "fdiv(x: bf16, 3.0) => fmul(x, 0x1.56p-2)";
    proven(Method::Enumeration, &[&format!("fp fast error 0.006 relative: {reciprocal}")]);
    refuted(
        "past the bound",
        &[
            &format!("fp fast error 0.004 relative: {reciprocal}"),
            "error 2 ulp: llvm.exp(x: f32) => llvm.exp2(fmul(x, 0x1.715476p0))",
        ],
    );
    let sum = "of_largest_term: fadd(a: f32, b) => acc.fadd(a, b)";
    proven(Method::Analysis, &[&format!("fp fast error 0x1p-22 {sum}")]);
    refuted("past the bound", &[&format!("fp fast error 0x1p-24 {sum}")]);
}

/// Whatever bound the analysis accepts must be above every error that sampling finds.
#[test]
fn rounding_error_analysis_is_no_tighter_than_the_truth() {
    let pieces = "let high = acc.narrow[rounding=12](b)  let low = acc.narrow[rounding=12](acc.fmsc(high, 1.0, b))";
    for (kind, rule) in [
        ("relative", format!("fmul(fpext<f32>(a: bf16), b) => {pieces}  acc.fmul2(a, high, a, low)")),
        ("relative", "fdiv(a: f32, b) => fmul(a, fdiv(1.0, b))".to_owned()),
        ("of_largest_term", "llvm.fma(a: bf16, b, c) => fadd(fmul(a, b), c)".to_owned()),
        ("of_largest_term", "fsub(c, fmul(fpext<f32>(a: bf16), fpext<f32>(b: bf16))) => acc.fmsc(a, b, c)".to_owned()),
    ] {
        let text = |bits: i32| format!("fp fast error 0x1p-{bits} {kind}: {rule}");
        let is_accepted = |&bits: &i32| {
            let rule = &parse(&Source::new("test.rules", &format!("rule r {}", text(bits)))).unwrap()[0];
            roundoff::is_within(&rule.instances[0], rule.error.unwrap(), Default::default())
        };
        let tightest = (1..40).rev().find(is_accepted).expect("a loose bound is accepted");
        proven(Method::Analysis, &[&text(tightest)]);
        refuted("past the bound", &[&text(tightest + 3)]);
    }
}

#[test]
fn rounding_twice_is_accepted_only_where_it_is_harmless() {
    let widened = |op: &str, ty: &str| format!("{op}(a: {ty}, b) => fptrunc<{ty}>({op}(fpext<f32>(a), fpext<f32>(b)))");
    let power = widened("llvm.pow", "f16");
    let harmless = [format!(": {}", widened("fdiv", "f16")), format!(": {}", widened("frem", "bf16"))];
    proven(Method::Analysis, &[&harmless[0], &harmless[1], &format!("error 1 ulp: {power}")]);
    assert!(!matches!(verdict(&format!(": {power}")), Verdict::Proven(_)));
    refuted("the values differ", &[": fdiv(a: f16, b) => fptrunc<f16>(fdiv(fpext<f32>(b), fpext<f32>(a)))"]);
    refuted("more poisonous", &[": fdiv(a: f16, b) => fptrunc<f16>(fdiv[ninf](fpext<f32>(a), fpext<f32>(b)))"]);
}

#[test]
fn a_cut_proves_a_claim_on_three_floats_and_keeps_its_faults() {
    let rule = |least: &str| {
        format!(
            ": fcmp.olt(llvm.fabs(fmul(a: bf16, b)), #c) =>
                fcmp.olt(llvm.fabs(acc.narrow[rounding=12](acc.fmul(a, b))), #c)  if fcmp.oge(#c, {least})"
        )
    };
    let rest_holds = |least: &str| {
        let rule = &parse(&Source::new("test.rules", &format!("rule r {}", rule(least)))).unwrap()[0];
        let instance = &rule.instances[0];
        term::scope(|| {
            let claim =
                Claim::new(rule, instance, [instance.left, instance.right], false, Default::default()).ok().unwrap();
            let cuts = cut::cuts(&claim, claim.goals[0].mismatches[0]);
            attempt::is_never(&cuts[0].inputs, cuts[0].conditions[1])
        })
    };
    assert!(rest_holds("0x1p-125"));
    assert!(!rest_holds("0x1p-127"));
}

#[test]
fn two_wide_floats_are_proven_or_refuted_by_cases() {
    proven(Method::Cases, &[": fsub(a: f32, b) => fneg(fsub(b, a))  if fcmp.one(a, b)"]);
    let is_rare = "icmp.eq(bits(a) ^ bits(fadd(a, b)), 0x2b3c5d)";
    refuted("the values differ", &[&format!(": fadd(a: f32, b) => select({is_rare}, a, fadd(a, b))")]);
}

#[test]
fn a_fault_on_one_input_in_billions_is_found() {
    refuted(
        "the values differ",
        &[
            ": x: i32 + 0 => select(icmp.eq(x * 3, 0x12345679), 0, x)",
            ": x: i32 + #c => select(icmp.eq(x ^ #c, 0x1234567) & icmp.eq(#c, 64), 0, x + #c) if between(#c, 60, 70)",
        ],
    );
}

#[test]
fn what_is_not_proven_says_why() {
    let says = |rule, text: &str| assert!(verdict(rule).to_string().contains(text), "{}", verdict(rule));
    says(": llvm.sqrt(fmul(x: f32, 1.0)) => llvm.sqrt(x)", "inputs: no solver was used");
    says(": freeze(a: i8 + b) * 3 => (freeze(a) + freeze(b)) * 3", "inputs: the left side has unspecified bits");
    says(": x: i128 + x => x", "not checked: values of type i128 have no model");
    says(": a: v16i32 + b => llvm.aie2.vaddsub32(a, b, 0)", "not checked: the meaning of `llvm.aie2.vaddsub32`");
}
