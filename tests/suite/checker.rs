//! Rewritten functions, with the verdict that the optimizer's checker must give them.

use aie_eqsat::cost::Device;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ir::{self, Module};
use aie_eqsat::ops::FpMode;
use aie_eqsat::verify::{self, Checked, Outcome};

const HEADER: &str = "target datalayout = \"e-p:20:32-i64:32-f64:32-a:0:32\"\ntarget triple = \"aie2\"\n";

fn parse(text: &str) -> Module {
    ir::parse(&Source::new("test.ll", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// The verdict on `@f`. The checker sees only the first module.
fn check(before: &Module, after: &Module) -> Checked {
    let [old, new] = [before, after].map(|module| module.function("f".into()).unwrap());
    verify::check_rewrite(before, old, new, FpMode::Exact, Some(Device::default()))
}

/// Asserts that the verdict, as text, holds `expected` when `from` is replaced by `to`.
#[track_caller]
fn assert_verdict(text: &str, from: &str, to: &str, expected: &str) {
    assert!(text.contains(from), "no `{from}` to replace");
    let text = format!("{HEADER}{text}");
    let verdict = check(&parse(&text), &parse(&text.replace(from, to))).to_string();
    assert!(verdict.contains(expected), "{verdict}");
}

/// The blocks of a loop that adds 1 to `trips` vectors at `%p`. It is entered from `%before`, and leaves to `%after`.
fn increments(trips: &str) -> String {
    format!(
        "loop:
          %i = phi i32 [ 0, %before ], [ %next, %loop ]
          %at = getelementptr <8 x i32>, ptr %p, i32 %i
          %x = load <8 x i32>, ptr %at, align 32
          %y = add <8 x i32> %x, splat (i32 1)
          store <8 x i32> %y, ptr %at, align 32
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, {trips}
          br i1 %more, label %loop, label %after"
    )
}

#[track_caller]
fn assert_loop_is_reached(text: &str) {
    assert_verdict(text, "%y", "%sum", "agrees");
    assert_verdict(text, "%y = add", "%y = sub", "differs");
}

#[test]
fn the_checker_and_verify_find_each_wrong_transformation() {
    let paths = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/miscompiled/*.before.ll")).unwrap();
    let paths: Vec<String> = paths.map(|path| path.unwrap().display().to_string()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let read = |path: &str| parse(&std::fs::read_to_string(path).unwrap());
        let (before, after) = (read(&path), read(&path.replace(".before.", ".after.")));
        let checked = check(&before, &after);
        assert!(matches!(checked, Checked::Differs(_)), "{path}: {checked}");
        let outcome = verify::equivalent(&before, &after, FpMode::Exact);
        assert!(matches!(outcome, Outcome::Different(_)), "{path}: {outcome}");
    }
}

#[test]
fn a_loop_behind_conditions_is_reached() {
    assert_loop_is_reached(&format!(
        "define void @f(ptr %p, i32 %mode, i16 %version, i32 %n) {{
          switch i32 %mode, label %after [ i32 7001, label %known ]
        known:
          %is_new = icmp eq i16 %version, 12345
          br i1 %is_new, label %before, label %after
        before:
          br label %loop
        {}
        after:
          ret void
        }}",
        increments("%n")
    ));
}

#[test]
fn a_loop_in_an_endless_core_is_reached() {
    assert_loop_is_reached(&format!(
        "@buffer = external global [256 x i32], align 32
        @mode = external global i32
        define void @f() {{
          %p = getelementptr i8, ptr @buffer, i32 0
          br label %round
        round:
          call void @llvm.aie2.acquire(i32 49, i32 -1)
          %mode = load i32, ptr @mode
          %is_on = icmp eq i32 %mode, 70000
          br i1 %is_on, label %before, label %after
        before:
          br label %loop
        {}
        after:
          call void @llvm.aie2.release(i32 48, i32 1)
          br label %round
        }}",
        increments("32")
    ));
}

#[test]
fn misaligned_and_overlapping_buffers_are_tried() {
    let text = "define void @f(ptr %p, ptr %q) {
          %x = load <16 x i32>, ptr %p, align 1
          store <16 x i32> zeroinitializer, ptr %q, align 1
          %y = load <16 x i32>, ptr %p, align 1
          store <16 x i32> %y, ptr %p, align 1
          ret void
        }";
    assert_verdict(text, "%x", "%unused", "agrees");
    assert_verdict(text, "%q, align 1", "%q, align 32", "to be aligned");
    assert_verdict(text, "store <16 x i32> %y", "store <16 x i32> %x", "differs");
}

#[test]
fn a_callee_keeps_its_meaning_on_both_sides() {
    let text = "define bfloat @square(bfloat %x) {\n%y = fmul bfloat %x, %x\nret bfloat %y\n}
        define bfloat @f(bfloat %x) {\n%z = call bfloat @square(bfloat %x)\nret bfloat %z\n}";
    assert_verdict(text, "%z", "%result", "agrees");
    assert_verdict(text, "call bfloat @square(bfloat %x)", "fmul bfloat %x, %x", "differs");
    assert_verdict(text, "@square", "@outlined", "inconclusive: it uses @outlined");
}

#[test]
fn what_did_not_run_is_inconclusive() {
    let behind = |condition: &str| {
        let body = increments("4");
        format!(
            "define void @f(ptr %p) {{\nbefore:\nbr i1 {condition}, label %loop, label %after\n{body}\nafter:\nret void\n}}"
        )
    };
    assert_verdict(&behind("false"), "%y = add", "%y = sub", "inconclusive: no run reached its vector code");
    let endless = behind("true").replace("%next = add i32 %i, 1", "%next = add i32 %i, 0");
    assert_verdict(&endless, "%y", "%sum", "inconclusive: the input runs past the limit");
}
