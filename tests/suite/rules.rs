//! That the engine finds each recipe where it is meant to. `rules prove` says whether the recipes are right.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode::{self, Exact, Fast};
use aie_eqsat::pipeline::{self, ExtractorKind, Options};
use aie_eqsat::{ir, verify};

/// Optimizes a function of `%a` and `%b` that returns `%r`, in which `T` and `R` stand for their
/// types. The result must be equivalent, use `wanted` and leave each of `unwanted` untried.
#[track_caller]
fn assert_uses(fp: FpMode, [operand, result]: [&str; 2], body: &str, wanted: &str, unwanted: &[&str]) {
    let text = format!("define R @f(T %a, T %b) {{\n{body}\nret R %r\n}}\n");
    let source = Source::new("f.ll", &text.replace('T', operand).replace('R', result));
    let options = Options { fp, cost: Some("aie2".into()), extractor: ExtractorKind::Greedy, ..Options::default() };
    let output = pipeline::optimize(&source, &options).unwrap_or_else(|error| panic!("{error}"));

    let report = serde_json::to_value(&output.report.functions[0]).unwrap();
    assert!(report["rules_used"].as_array().unwrap().contains(&wanted.into()), "{}", report["rules_used"]);
    for rule in unwanted {
        assert!(report["rules"].get(rule).is_none(), "`{rule}` should have given way to `{wanted}`");
    }

    let [before, after] = [source, Source::new("out.ll", &output.text)].map(|source| ir::parse(&source).unwrap());
    let options = verify::Options { fp, device: Some(true), effort: verify::Effort::QUICK, seed: 0 };
    let outcome = verify::compare(&before, &after, &options).outcome;
    assert!(matches!(outcome, verify::Outcome::Same), "{outcome}\n{}", output.text);
}

const BF16: [&str; 2] = ["<32 x bfloat>"; 2];
const FLOATS: [&str; 2] = ["<16 x float>"; 2];
const WORDS: [&str; 2] = ["<16 x i32>"; 2];

#[test]
fn special_cases_keep_the_general_recipe_out_of_the_graph() {
    assert_uses(Exact, BF16, "%r = fmul T %a, %a", "bf16-square", &["bf16-mul"]);
    assert_uses(Exact, BF16, "%r = fadd T splat (bfloat 0.5), %a", "bf16-add-constant", &["bf16-add"]);
    assert_uses(Exact, WORDS, "%r = ashr T %a, splat (i32 3)", "shift-right", &["shift-by-lane"]);
    assert_uses(Exact, WORDS, "%n = and T %b, splat (i32 31)\n%r = ashr T %a, %n", "shift-by-lane", &[]);
}

#[test]
fn each_mode_builds_only_its_own_recipe() {
    assert_uses(Exact, FLOATS, "%r = fmul T %a, %b", "float-mul", &["float-mul-pieces"]);
    assert_uses(Fast, BF16, "%r = fmul T %a, %b", "bf16-mul-flush", &["bf16-mul"]);
}

#[test]
fn float_division_stays_on_the_vector_unit() {
    assert_uses(Exact, FLOATS, "%r = fdiv T %a, %b", "float-div", &["reciprocal"]);
}

#[test]
fn rounding_shift_and_clamp_become_one_narrowing() {
    let body = "%x = add nsw T %a, splat (i32 128)\n%y = ashr T %x, splat (i32 8)\n\
                %z = call T @llvm.smin.v16i32(T %y, T splat (i32 32767))\n\
                %w = call T @llvm.smax.v16i32(T %z, T splat (i32 -32768))\n%r = trunc T %w to R";
    assert_uses(Exact, ["<16 x i32>", "<16 x i16>"], body, "round-half-up", &[]);
}

#[test]
fn ranges_choose_the_narrow_multiplier() {
    let body = "%x = ashr T %a, splat (i32 16)\n%r = mul T %x, splat (i32 -300)";
    assert_uses(Exact, WORDS, body, "mul-halfwords", &["mul-words", "mul-word-halfword"]);
}

#[test]
fn a_checked_product_may_be_used_whole() {
    let body = "%r = call R @llvm.umul.with.overflow.i16(T %a, T %b)";
    assert_uses(Exact, ["i16", "{ i16, i1 }"], body, "checked-pair", &[]);
}
