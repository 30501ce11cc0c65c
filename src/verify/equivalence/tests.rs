//! Pairs of modules with the verdict that they must get. The second is the first with some text replaced.

use super::*;
use crate::diagnostic::Source;
use crate::ir::parse;

const AIE2: &str = "target datalayout = \"e-p:20:32-i64:32-f64:32-a:0:32\"\ntarget triple = \"aie2\"\n";

fn module(name: &str, text: &str) -> Module {
    parse(&Source::new(name, text)).unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that the outcome, as text, holds `expected`.
#[track_caller]
fn check_under(fp: FpMode, before: &str, edits: &[(&str, &str)], expected: &str) {
    let after = edits.iter().fold(before.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no `{from}` to replace");
        text.replace(from, to)
    });
    let options = Options { fp, effort: Effort { trials: 35, steps: 1 << 13 }, ..Options::default() };
    let comparison = compare(&module("before.ll", before), &module("after.ll", &after), &options);
    let outcome = comparison.outcome.to_string();
    assert!(if expected == "same" { outcome == expected } else { outcome.contains(expected) }, "{outcome}");
    assert!(expected != "same" || comparison.functions.iter().any(|tested| tested.trials > 0), "nothing ran");
}

#[track_caller]
fn check(before: &str, edits: &[(&str, &str)], expected: &str) {
    check_under(FpMode::Exact, before, edits, expected);
}

/// A function that stores `%z`, computed from `%x` and `%y`, for each of `%n` elements.
fn elementwise(ty: &str, body: &str) -> String {
    format!(
        "define void @f(ptr %a, ptr %b, ptr %c, i32 %n) {{
        entry:
          %any = icmp sgt i32 %n, 0
          br i1 %any, label %loop, label %exit
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %pa = getelementptr {ty}, ptr %a, i32 %i
          %pb = getelementptr {ty}, ptr %b, i32 %i
          %pc = getelementptr {ty}, ptr %c, i32 %i
          %x = load {ty}, ptr %pa, align 2
          %y = load {ty}, ptr %pb, align 2
          {body}
          store {ty} %z, ptr %pc, align 2
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}"
    )
}

fn function(ty: &str, body: &str) -> String {
    format!("define {ty} @f({ty} %x, {ty} %y, {ty} %w) {{\n{body}\nret {ty} %z\n}}")
}

const CORE: &str = "@in = external global [64 x i32]
    @out = external global [64 x i32]
    declare void @elsewhere()
    define void @core() {
    entry:
      br label %round
    round:
      call void @llvm.aie2.acquire(i32 49, i32 -1)
      %x = load i32, ptr @in
      store i32 %x, ptr @out
      call void @elsewhere()
      call void @llvm.aie2.release(i32 48, i32 1)
      br label %round
    }";

#[test]
fn a_difference_shows_its_inputs_and_both_results() {
    let before = elementwise("i16", "%z = add i16 %x, %y");
    check(&before, &[("add i16 %x, %y", "add i16 %y, %x")], "same");
    for part in
        ["different: @f: %c[0]", "before.ll:13 gives", "after.ll:13 gives", "after loading %b[0] = ", "with %n = 131"]
    {
        check(&before, &[("add i16", "sub i16")], part);
    }
}

#[test]
fn edge_values_are_tried() {
    check(&function("float", "%z = fadd float %x, 0.0"), &[("%x, 0.0", "%x, -0.0")], "different");
    let threshold = function("i32", "%c = icmp sgt i32 %x, 123456\n%z = select i1 %c, i32 %y, i32 %w");
    check(&threshold, &[("sgt", "sge")], "different");
}

#[test]
fn poison_may_be_refined_but_not_added() {
    check(&function("i32", "%z = add nsw i32 %x, %y"), &[("nsw ", "")], "same");
    check(&function("i32", "%z = add i32 %x, %y"), &[("add", "add nsw")], "gives poison");
    let frozen = function("i32", "%p = shl i32 %x, %y\n%z = freeze i32 %p");
    check(&frozen, &[("freeze i32 %p", "add i32 %p, 0")], "gives poison");
}

#[test]
fn buffers_overlap_unless_promised_not_to() {
    let before = "define i32 @f(ptr %p, ptr %q) {\nstore i32 1, ptr %p\nstore i32 2, ptr %q\n%z = load i32, ptr %p\nret i32 %z\n}";
    check(before, &[("ret i32 %z", "ret i32 1")], "different");
    check(&before.replace("(ptr", "(ptr noalias"), &[("ret i32 %z", "ret i32 1")], "same");
    check(before, &[("(ptr", "(ptr noalias")], "gained a `noalias`");
}

#[test]
fn alias_scopes_are_promises() {
    let plain = "define i32 @f(ptr %p, ptr %q) {\nstore i32 1, ptr %p\nstore i32 2, ptr %q\n%z = load i32, ptr %p\nret i32 %z\n}
        !0 = distinct !{!0}\n!1 = distinct !{!1, !0}\n!2 = !{!1}";
    let scopes = [("1, ptr %p", "1, ptr %p, !alias.scope !2"), ("2, ptr %q", "2, ptr %q, !noalias !2")];
    check(plain, &scopes, "against its `!noalias`");
    let inline = r#"!{!{!"scope", !{!"domain"}}}"#;
    let in_place = scopes.map(|(_, to)| to.replace("!2", inline));
    check(plain, &[(scopes[0].0, &in_place[0]), (scopes[1].0, &in_place[1])], "against its `!noalias`");
    let scoped = scopes.iter().fold(plain.to_owned(), |text, (from, to)| text.replace(from, to));
    check(&scoped, &[("ret i32 %z", "ret i32 1")], "same");
}

#[test]
fn buffers_are_only_as_aligned_as_promised() {
    let before = "define <8 x i32> @f(ptr %p) {\n%z = load <8 x i32>, ptr %p, align 4\nret <8 x i32> %z\n}";
    let raise = [("align 4", "align 32")];
    check(before, &raise, "to be aligned to 32 bytes");
    check(&before.replace("(ptr", "(ptr align 32"), &raise, "same");
    check(&before.replace("{", "{\ncall void @llvm.assume(i1 true) [ \"align\"(ptr %p, i32 32) ]"), &raise, "same");
    let test = "{\n%a = ptrtoint ptr %p to i32\n%low = and i32 %a, 31\n%ok = icmp eq i32 %low, 0\ncall void @llvm.assume(i1 %ok)";
    check(&before.replace("{", test), &raise, "same");
    check(&format!("{AIE2}{before}"), &[], "to be aligned to 32 bytes");
}

#[test]
fn an_invented_alignment_leaves_the_original_its_meaning() {
    let before = format!(
        "{AIE2}@g = external global [64 x i16], align 64
        define <16 x i16> @f() {{
          %z = load <16 x i16>, ptr getelementptr (i8, ptr @g, i32 16), align 32
          ret <16 x i16> %z
        }}"
    );
    check(&before, &[("align 32", "align 2")], "same");
    check(&before, &[], "to be aligned to 32 bytes");
}

#[test]
fn only_an_aligned_vector_load_may_stick_out() {
    let before = format!("{AIE2}define i32 @f(ptr align 32 %p) {{\n%z = load i32, ptr %p\nret i32 %z\n}}");
    let widen = |lane| format!("%v = load <8 x i32>, ptr %p\n%z = extractelement <8 x i32> %v, i32 {lane}");
    check(&before, &[("%z = load i32, ptr %p", &widen(0))], "same");
    check(&before, &[("%z = load i32, ptr %p", &widen(1))], "different");
    let last = "%q = getelementptr i32, ptr %p, i32 7\n%z = load i32, ptr %q";
    check(&before.replace("%z = load i32, ptr %p", &widen(7)), &[(&widen(7), last)], "same");
    check(&before, &[("ret i32", "%v = load i64, ptr %p\nret i32")], "loads byte 7 of %p, outside");
}

#[test]
fn no_load_may_be_larger_than_an_object_of_known_size() {
    let loading = |global: &str, slot: &str| {
        format!(
            "{AIE2}{global}\ndefine i32 @f() {{\n{slot}\nstore i32 1, ptr %p\n%z = load i32, ptr %p\nret i32 %z\n}}"
        )
    };
    let widen = [("%z = load i32, ptr %p", "%v = load <8 x i32>, ptr %p\n%z = extractelement <8 x i32> %v, i32 0")];
    let at_global = "%p = getelementptr i8, ptr @g, i32 0";
    check(&loading("@g = external global [6 x i32], align 32", at_global), &widen, "same");
    check(&loading("@g = global [6 x i32] zeroinitializer, align 32", at_global), &widen, "smaller than that");
    check(&loading("", "%p = alloca [6 x i32], align 32"), &widen, "smaller than that");
    check(&loading("", "%p = alloca [8 x i32], align 32"), &widen, "same");
}

#[test]
fn only_a_byte_that_the_original_loads_may_be_written_back() {
    let before = elementwise("i16", "%z = add i16 %x, %y");
    check(&before, &[("%next = ", "store i16 %x, ptr %pa\n%next = ")], "same");
    check(&before, &[("%next = ", "store i16 %z, ptr %pa\n%next = ")], "gives");
    let unread =
        "%far = getelementptr i16, ptr %pa, i32 %n\n%old = load i16, ptr %far\nstore i16 %old, ptr %far\n%next = ";
    check(&before, &[("%next = ", unread)], "which the original leaves alone");
}

#[test]
fn a_promised_trip_count_is_checked() {
    let before = elementwise("i16", "%z = add i16 %x, %y").replace("%n, 0", "%n, 7");
    let promise = |trips| {
        format!(
            "%exit, !llvm.loop !0\nexit:\nret void\n}}\n!0 = distinct !{{!0, !1}}\n!1 = !{{!\"llvm.loop.itercount.range\", i64 {trips}}}"
        )
    };
    let end = &before[before.rfind("%exit").unwrap()..];
    check(&before, &[(end, &promise(8))], "same");
    check(&before, &[(end, &promise(32))], "itercount.range");
}

#[test]
fn an_endless_core_is_compared_at_its_events() {
    let core = format!("{AIE2}{CORE}");
    check(&core, &[("%x", "%word")], "same");
    check(&core, &[("i32 48", "i32 47")], "operands of a call of @llvm.aie2.release");
    check(&core, &[("call void @elsewhere()", "")], "reaches a call of @elsewhere");
    check(&core, &[("%x = load i32, ptr @in", ""), ("entry:", "entry:\n%x = load i32, ptr @in")], "@out[0]");
}

#[test]
fn modes_must_be_what_the_outside_left() {
    let (core, set) = (format!("{AIE2}{CORE}"), "call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %mode)\nstore");
    let get = "%mode = call i32 @llvm.aie2.get.ctrl.reg(i32 6)";
    check(&core, &[("store", set), ("round:", &format!("round:\n{get}"))], "same");
    check(&core, &[("store", set), ("entry:", &format!("entry:\n{get}"))], "control register 6");
    check(&core, &[("store", &set.replace("%mode", "0"))], "control register 6");
}

#[test]
fn the_second_module_runs_as_the_device_would() {
    let product = format!("{AIE2}{}", function("bfloat", "%z = fmul bfloat %x, %y"));
    check(&product, &[], "different");
    let set = "%old = call i32 @llvm.aie2.get.ctrl.reg(i32 6)\ncall void @llvm.aie2.set.ctrl.reg(i32 6, i32 12)\n%z =";
    check(&product, &[("%z =", set), ("ret ", "call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %old)\nret ")], "same");
    let sum = |ty: &str, flags: &str| format!("{AIE2}{}", function(ty, &format!("%z = fadd {flags} {ty} %x, %y")));
    check(&sum("float", ""), &[], "different");
    check_under(FpMode::Flush, &sum("float", ""), &[], "different");
    check_under(FpMode::Fast, &sum("float", ""), &[], "same");
    check(&sum("float", "fast"), &[], "same");
    check(&sum("<16 x float>", ""), &[], "same");
    let soft = format!(
        "{AIE2}declare float @__addsf3(float, float)\n{}",
        function("float", "%z = call float @__addsf3(float %x, float %y)")
    );
    check(&soft, &[("call float @__addsf3(float %x, float %y)", "fadd float %x, %y")], "different");
}

#[test]
fn flags_and_modes_free_only_what_they_name() {
    let sum = function("float", "%s = fadd float %x, %y\n%z = fadd float %s, %w");
    let regroup = [("%x, %y", "%w, %y"), ("%s, %w", "%s, %x")];
    check(&sum, &regroup, "different");
    check_under(FpMode::Flush, &sum, &regroup, "different");
    check_under(FpMode::Fast, &sum, &regroup, "same");
    check(&sum.replace("fadd", "fadd reassoc"), &regroup, "same");
    check_under(FpMode::Fast, &sum, &[("%s, %w", "%s, %x")], "different");
    check(&sum, &[("fadd", "fadd reassoc")], "different");

    let zero = function("float", "%z = fadd float %x, 0.0");
    check_under(FpMode::Flush, &zero, &[("0.0", "-0.0")], "same");
    check(&zero.replace("fadd", "fadd nsz"), &[("0.0", "-0.0")], "same");
}

#[test]
fn a_regrouped_sum_may_start_from_plus_zero() {
    let sum = function("float", "%s = fadd float %x, %y\n%z = fadd float %s, %w");
    let from_zero = [("%z = fadd", "%t = fadd float %s, 0.0\n%z = fadd"), ("%s, %w", "%t, %w")];
    let zeros = sum.replace("%x, %y\n", "-0.0, -0.0\n");
    check(&zeros, &from_zero, "different");
    check(&zeros.replace("fadd", "fadd reassoc"), &from_zero, "same");
}

#[test]
fn an_unfused_product_may_be_flushed() {
    // The product is half the least normal number, which is the addend.
    let least = "0x3810000000000000";
    let call = format!("call float @llvm.fmuladd.f32(float {least}, float 0.5, float {least})");
    let dropped = format!("fadd float 0.0, {least}");
    let before = function("float", &format!("%z = {call}"));
    check(&before, &[(&call, &dropped)], "different");
    check_under(FpMode::Flush, &before, &[(&call, &dropped)], "same");
}

#[test]
fn the_factors_of_a_fast_reduction_may_overflow_on_the_way() {
    let [huge, tiny] = ["0x4630000000000000", "0x39B0000000000000"];
    let product = |a: &str, b: &str, c: &str| format!("<3 x float> <float {a}, float {b}, float {c}>");
    let [in_turn, huge_first] = [product(huge, tiny, huge), product(huge, huge, tiny)];
    let before = function("float", &format!("%z = call float @llvm.vector.reduce.fmul.v3f32(float 1.0, {in_turn})"));
    check(&before, &[(&in_turn, &huge_first)], "different");
    check_under(FpMode::Fast, &before, &[(&in_turn, &huge_first)], "nothing bounds its results");
}

#[test]
fn a_product_that_is_subnormal_on_the_way_may_be_flushed() {
    let rounds_up = "fmul bfloat 0xR00FF, 0xR3F00";
    let dips = "call bfloat @llvm.vector.reduce.fmul.v2bf16(bfloat 0xR0080, <2 x bfloat> <bfloat 0.5, bfloat 4.0>)";
    for (product, is_flushable) in [(rounds_up, true), (dips, true), ("fmul bfloat 0xR0100, 0xR3F00", false)] {
        let (before, zero) = (function("bfloat", &format!("%z = {product}")), [(product, "freeze bfloat 0.0")]);
        check(&before, &zero, "different");
        check_under(FpMode::Flush, &before, &zero, if is_flushable { "same" } else { "different" });
    }
}

#[test]
fn a_product_of_loose_factors_is_bounded() {
    let body = "%v = insertelement <2 x float> <float 3.0, float 0.25>, float %x, i32 0
        %s = fadd reassoc <2 x float> %v, <float 0.5, float 0.5>
        %z = call float @llvm.vector.reduce.fmul.v2f32(float 2.0, <2 x float> %s)";
    check(&function("float", body), &[("%s", "%sums")], "same");
    check(&function("float", body), &[("float 2.0", "float 2.5")], "different");
}

#[test]
fn what_is_left_of_an_overwritten_nan_is_free() {
    let before = "define void @f(ptr %p, ptr %q) {\nstore bfloat 0xR7FC0, ptr %p\nstore i8 0, ptr %p\nstore i8 1, ptr %q\nret void\n}";
    check(before, &[("0xR7FC0", "0xRFFFF")], "same");
    check(&before.replace("0xR7FC0", "0xR7F00"), &[("0xR7F00", "0xRFF00")], "different");
}

#[test]
fn contraction_allows_the_fused_result() {
    let unfused = function("float", "%p = fmul float %x, %y\n%z = fadd float %p, %w");
    let fused = "call float @llvm.fma.f32(float %x, float %y, float %w)";
    check(&unfused, &[("fadd float %p, %w", fused)], "different");
    let flagged = unfused.replace("fmul", "fmul contract").replace("fadd", "fadd contract");
    check(&flagged, &[("fadd contract float %p, %w", fused)], "same");
    check(&function("float", &format!("%z = {}", fused.replace("fma", "fmuladd"))), &[("fmuladd", "fma")], "same");
}

#[test]
fn exp_may_be_two_units_off_and_sqrt_none() {
    let nudged = |name: &str, units: u32, expected: &str| {
        let before = format!(
            "define float @f(i8 %k) {{
              %x = uitofp i8 %k to float
              %small = fmul float %x, 0.125
              %z = call float @llvm.{name}.f32(float %small)
              ret float %z
            }}"
        );
        let nudge = format!(
            "%b = bitcast float %z to i32\n%n = add i32 %b, {units}\n%r = bitcast i32 %n to float\nret float %r"
        );
        check(&before, &[("ret float %z", &nudge)], expected);
    };
    nudged("exp", 2, "same");
    nudged("exp", 3, "different");
    nudged("sqrt", 1, "different");
}

#[test]
fn a_long_reassociated_sum_still_shows_a_lost_term() {
    let before = "define float @f(ptr %p) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
          %at = getelementptr float, ptr %p, i32 %i
          %x = load float, ptr %at
          %more = fadd reassoc float %sum, %x
          %next = add i32 %i, 1
          %done = icmp eq i32 %next, 500
          br i1 %done, label %exit, label %loop
        exit:
          ret float %more
        }";
    check(before, &[("ret float %more", "ret float %sum")], "different");
}

#[test]
fn the_bits_of_a_nan_are_free() {
    let before = "define i32 @f(float %x) {\n%s = fmul float %x, %x\n%z = bitcast float %s to i32\nret i32 %z\n}";
    check(before, &[("%s", "%square")], "same");
    let sum = function("<8 x i64>", "%z = call <8 x i64> @llvm.aie2.add.accfloat(<8 x i64> %x, <8 x i64> %y, i32 28)");
    check(&sum, &[("%z", "%sum")], "same");
    check(&sum, &[("add.accfloat", "sub.accfloat")], "different");
}

#[test]
fn stack_slots_calls_and_initializers_run() {
    let before = "%pair = type { i8, [2 x i32] }
        @table = constant %pair { i8 1, [2 x i32] [i32 5, i32 7] }
        @second = constant ptr getelementptr (%pair, ptr @table, i32 0, i32 1, i32 1)
        define internal i32 @get(ptr %from) {
          %copy = alloca i32
          call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %from, i32 4, i1 false)
          %x = load i32, ptr %copy
          ret i32 %x
        }
        define i32 @f() {
          %p = load ptr, ptr @second
          %x = call i32 @get(ptr %p)
          %all = load %pair, ptr @table
          %y = extractvalue %pair %all, 1, 0
          %z = mul i32 %x, %y
          ret i32 %z
        }";
    check(before, &[("ret i32 %z", "ret i32 35")], "same");
    check(before, &[("i32 7]", "i32 8]")], "gives 40");
}

#[test]
fn what_a_call_can_see_of_the_stack_is_compared() {
    let before = "declare void @use(ptr)
        define i32 @f() {\n%s = alloca i32\nstore i32 1, ptr %s\ncall void @use(ptr %s)\n%z = load i32, ptr %s\nret i32 %z\n}";
    check(before, &[("%s = ", "%other = alloca i64\n%s = ")], "same");
    check(before, &[("store i32 1", "store i32 2")], "a stack slot");
    check(before, &[("ret i32 %z", "ret i32 1")], "the result");
}

#[test]
fn masked_lanes_and_packed_booleans_touch_only_their_bits() {
    let before = "define void @f(ptr %p, ptr noalias %m, <8 x i16> %v) {
          %mask = load <8 x i1>, ptr %m
          call void @llvm.masked.store.v8i16.p0(<8 x i16> %v, ptr %p, i32 2, <8 x i1> %mask)
          ret void
        }";
    let load = "%mask = load <8 x i1>, ptr %m";
    check(before, &[(load, "%byte = load i8, ptr %m\n%mask = bitcast i8 %byte to <8 x i1>")], "same");
    check(before, &[("<8 x i1> %mask)", "<8 x i1> splat (i1 true))")], "leaves alone");
}

#[test]
fn what_never_ran_is_no_pass() {
    let edit = [("%z", "%result")];
    check(&function("i128", "%z = add i128 %x, %y"), &edit, "cannot tell");
    check(&function("i32", "%z = udiv i32 %x, 0"), &edit, "cannot tell");
    check("define void @f() {\nbr label %z\nz:\nbr label %z\n}", &[("z", "y")], "cannot tell");
    let atomic = "define i32 @f(ptr %p) {\n%z = atomicrmw add ptr %p, i32 1 seq_cst\nret i32 %z\n}";
    check(atomic, &edit, "cannot tell");
    assert_eq!(equivalent(&module("a", atomic), &module("b", atomic), FpMode::Exact), Outcome::Same);
    check(atomic, &[("@f", "@g")], "@f is not defined");
}

#[test]
fn an_unknown_pure_function_is_a_function_of_its_operands() {
    let before = format!(
        "declare i32 @g(i32) memory(none)\n{}",
        function("i32", "%a = call i32 @g(i32 %x)\n%b = call i32 @g(i32 %x)\n%z = add i32 %a, %b")
    );
    check(&before, &[("%a, %b", "%a, %a")], "same");
    check(&before, &[("%a, %b", "%a, %x")], "cannot tell");
}

#[test]
fn one_function_can_be_called() {
    use crate::ir::{Constant, Type};
    use crate::verify::interpret::{Semantics, call};
    let module = module("f.ll", &function("bfloat", "%z = fmul bfloat %x, %y"));
    let arguments = [0x3fc1, 0x3f81, 0].map(|bits| Constant::splat(Type::BF16, bits));
    let product =
        |is_device| call(&module, &module.functions[0], &arguments, Semantics { is_device, ..Semantics::default() });
    assert_eq!([product(false), product(true)], [0x3fc3, 0x3fc2].map(|bits| Ok(Constant::splat(Type::BF16, bits))));
}
