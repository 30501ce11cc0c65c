//! What `check` and `verify` make of Intel's operations, and generated programs for those targets.
//! The optimizer's own cases are the `intel_*` files in `tests/files`.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::verify::{self, Effort, Outcome, generate};
use aie_eqsat::{cost, ir, pipeline};
use rayon::prelude::*;

const PINNED: &str = r#"
@g = external global <4 x i32> #0
@h = external global <4 x i32> #0
declare <4 x i32> @llvm.genx.vload.v4i32.p0(ptr)
declare void @llvm.genx.vstore.v4i32.p0(<4 x i32>, ptr)
declare void @other()
attributes #0 = { "genx_volatile" }
define void @f(<4 x i32> %x, i1 %c, ptr %out) {
entry:
  %view = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  BODY
  ret void
}"#;
const CLOBBER: &str = "call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %x, ptr @g)\n";
const USE: &str = "store <4 x i32> %view, ptr %out\n";
const COPY: &str = "%copy = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %view, i32 0, i32 4, i32 1, i16 0, i32 undef)\n";
const UPDATE: &str = "%new = call <4 x i32> @llvm.genx.wrregioni.v4i32.i32.i16.i1(<4 x i32> %view, i32 9, i32 0, i32 1, i32 0, i16 0, i32 undef, i1 true)\n";
const WRITE_BACK: &str = "call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %new, ptr @g)\n";

fn pinned(body: &[&str]) -> String {
    PINNED.replace("BODY", &body.concat())
}

fn is_legal(text: &str, model: &str) -> bool {
    let (module, model) = pipeline::load(&Source::new("test.ll", text), Some(model), &[]).unwrap();
    cost::check(&model, &module).is_empty()
}

fn compare(before: &str, after: &str) -> Outcome {
    let [before, after] = [before, after].map(|text| ir::parse(&Source::new("test.ll", text)).unwrap());
    verify::compare(&before, &after, &verify::Options { effort: Effort::QUICK, ..Default::default() }).outcome
}

fn assert_differ(before: &str, after: &str) {
    let outcome = compare(before, after);
    assert!(matches!(outcome, Outcome::Different(_)), "{outcome}\n{after}");
}

#[test]
fn check_rejects_each_way_of_reading_a_clobbered_register() {
    let volatile = "store volatile <4 x i32> %x, ptr @g\n";
    let cast = ["%cast = bitcast <4 x i32> %view to <2 x i64>\n", "store <2 x i64> %cast, ptr %out\n"];
    let on_one_path = ["br i1 %c, label %then, label %join\nthen:\n", CLOBBER, "br label %join\njoin:\n", USE];
    let by_back_edge = ["br label %loop\nloop:\n", USE, CLOBBER, "br i1 %c, label %loop, label %done\ndone:\n"];
    for body in [
        &[CLOBBER, USE][..],
        &[volatile, USE],
        &["call void @other()\n", USE],
        &[cast[0], CLOBBER, cast[1]],
        &on_one_path,
        &by_back_edge,
        &[UPDATE, CLOBBER, WRITE_BACK],
    ] {
        assert!(!is_legal(&pinned(body), "genx"), "{body:?}");
    }
    let elsewhere = CLOBBER.replace("@g", "@h");
    let on_other_path = ["br i1 %c, label %then, label %else\nthen:\n", CLOBBER, "ret void\nelse:\n", USE];
    for body in [&[USE, CLOBBER][..], &[&elsewhere, USE], &on_other_path, &[UPDATE, WRITE_BACK, CLOBBER]] {
        assert!(is_legal(&pinned(body), "genx"), "{body:?}");
    }
}

#[test]
fn verify_reads_a_pinned_global_where_its_user_runs() {
    let copied = pinned(&[COPY, CLOBBER, &USE.replace("%view", "%copy")]);
    assert_eq!(compare(&copied, &pinned(&[USE, CLOBBER])), Outcome::Same);
    assert_differ(&copied, &pinned(&[CLOBBER, USE]));
    let into_copy = pinned(&[COPY, &UPDATE.replace("%view", "%copy"), CLOBBER, WRITE_BACK]);
    assert_differ(&into_copy, &pinned(&[UPDATE, CLOBBER, WRITE_BACK]));
}

#[test]
fn verify_runs_a_sub_group() {
    let function = |first: &str, second: &str| {
        format!(
            "define i32 @f(i32 %x) {{
            entry:
              {first}
              %odd = trunc i32 %x to i1
              br i1 %odd, label %then, label %else
            then:
              {second}
              ret i32 %all
            else:
              ret i32 0
            }}"
        )
    };
    let sum = "%all = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i32 0)";
    let joint = "%pair = insertelement <2 x i32> zeroinitializer, i32 %x, i32 1
        %both = call <2 x i32> @llvm.genx.GenISA.WaveAll.v2i32(<2 x i32> %pair, i8 0, i32 0)
        %all = extractelement <2 x i32> %both, i32 1";
    assert_eq!(compare(&function("", sum), &function("", joint)), Outcome::Same);
    assert_differ(&function("", sum), &function(sum, ""));
    assert_differ(&function("", sum), &function("", "%all = add i32 %x, 0"));
    assert_differ(&function("", sum), &function("", &sum.replace("i8 0", "i8 7")));
}

/// `INTEL_PROGRAMS=2000` makes it a long run.
#[test]
fn generated_programs_come_out_legal_equivalent_and_no_dearer() {
    let count = std::env::var("INTEL_PROGRAMS").map_or(24, |count| count.parse().unwrap());
    (0..count).into_par_iter().for_each(|seed| {
        for (model, text) in [("genx", generate::generate_regions(seed)), ("xe", generate::generate_lanes(seed))] {
            let options = pipeline::Options { cost: Some(model.into()), ..Default::default() };
            let output = pipeline::optimize(&Source::new("generated.ll", &text), &options);
            let output = output.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
            let (outcome, report) = (compare(&text, &output.text), &output.report.functions[0]);
            let is_good = outcome == Outcome::Same
                && is_legal(&output.text, model)
                && report.after.cycles <= report.before.cycles;
            assert!(is_good, "seed {seed}: {outcome}\n{text}\n{}", output.text);
        }
    });
}
