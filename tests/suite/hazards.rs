//! Code that compiles and is then wrong on the device, where a file test cannot tell.

use aie_eqsat::cost::{self, Flaw};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, Options};

fn source(text: &str) -> Source {
    Source::new("hazard.ll", &format!("target triple = \"aie2\"\n{text}"))
}

/// The flaws of a function of `%p` that holds one instruction.
fn flaws_of(instruction: &str) -> Vec<Flaw> {
    let text = format!("define void @f(ptr %p, <8 x i32> %v) {{\n  {instruction}\n  ret void\n}}");
    let (module, model) = pipeline::load(&source(&text), None, &[]).unwrap();
    cost::flaws(&model, &module, &module.functions[0], FpMode::Exact).iter().map(|flawed| flawed.flaw).collect()
}

#[test]
fn a_misaligned_vector_is_a_flaw_in_any_kind_of_access() {
    for access in [
        "%x = load volatile <8 x i32>, ptr %p",
        "%x = load { i32, [3 x <8 x i32>] }, ptr %p",
        "%x = load volatile [2 x { <4 x i32> }], ptr %p",
        "store [100 x <8 x i32>] zeroinitializer, ptr %p",
        "%x = load atomic <8 x i32>, ptr %p unordered",
        "store atomic <8 x i32> %v, ptr %p unordered",
    ] {
        assert_eq!(flaws_of(&format!("{access}, align 4")), [Flaw::Misaligned], "{access}");
        assert!(!flaws_of(&format!("{access}, align 32")).contains(&Flaw::Misaligned), "{access}");
    }
    assert_eq!(flaws_of("%x = load <{ i8, <8 x i32> }>, ptr %p, align 32"), [Flaw::Misaligned]);
}

#[test]
fn check_reports_a_narrowing_whose_mode_changes_before_its_store() {
    let faults = |shift: u32, register: u32| {
        let text = format!(
            "define void @f(ptr %p, <8 x i64> %x) {{
               %n = call <16 x i16> @llvm.aie2.I256.v16.acc32.srs(<8 x i64> %x, i32 {shift}, i32 1)
               %bytes = bitcast <16 x i16> %n to <32 x i8>
               call void @llvm.aie2.set.ctrl.reg(i32 {register}, i32 1)
               store <32 x i8> %bytes, ptr %p, align 32
               ret void
             }}
             declare <16 x i16> @llvm.aie2.I256.v16.acc32.srs(<8 x i64>, i32, i32)
             declare void @llvm.aie2.set.ctrl.reg(i32, i32)"
        );
        let (module, model) = pipeline::load(&source(&text), None, &[]).unwrap();
        cost::check(&model, &module).len()
    };
    let (rounding, saturation) = (6, 9);
    assert_eq!(faults(4, rounding), 1);
    assert_eq!(faults(0, saturation), 1);
    // Without a shift there is nothing to round.
    assert_eq!(faults(0, rounding), 0);
}

#[test]
fn the_result_of_an_invoke_is_frozen_before_its_lanes_are_joined() {
    let mask: Vec<String> = (1..=32).map(|lane| format!("i32 {lane}")).collect();
    let text = format!(
        "define <32 x i16> @f(<32 x i16> noundef %x) personality ptr @personality {{
           %v = invoke <32 x i16> @source() to label %ok unwind label %failed
         ok:
           %r = shufflevector <32 x i16> %v, <32 x i16> %x, <32 x i32> <{}>
           ret <32 x i16> %r
         failed:
           %pad = landingpad {{ ptr, i32 }} cleanup
           ret <32 x i16> %x
         }}
         declare <32 x i16> @source()
         declare i32 @personality(...)",
        mask.join(", ")
    );
    let output = pipeline::optimize(&source(&text), &Options::default()).unwrap().text;
    assert!(output.contains("freeze <32 x i16> %v") && !output.contains("bitcast <32 x i16> %v "), "{output}");
}

#[test]
fn a_strictfp_call_is_refused_rather_than_replaced() {
    let text = "define float @f(float %x) strictfp {
                  %y = call float @floorf(float %x) strictfp
                  ret float %y
                }
                declare float @floorf(float)";
    assert!(pipeline::optimize(&source(text), &Options::default()).is_err());
    assert!(pipeline::optimize(&source(&text.replace(" strictfp", "")), &Options::default()).is_ok());
}
