//! The output stays within its share of a core's memories, or is refused.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, Error, ExtractorKind, Options, Output};
use aie_eqsat::verify::{self, Effort, Outcome};
use aie_eqsat::{cost, rules};

fn source(text: &str) -> Source {
    Source::new("fit.ll", &format!("target triple = \"aie2\"\n{text}"))
}

fn options(overrides: &[&str]) -> Options {
    let overrides = overrides.iter().map(|setting| setting.to_string()).collect();
    Options { overrides, extractor: ExtractorKind::Greedy, ..Options::default() }
}

/// Optimizes, and checks that the output is legal and the same. Also gives its code and its deepest stack.
fn fitted(text: &str, options: &Options) -> (Output, u64, u64) {
    let output = pipeline::optimize(&source(text), options).unwrap();
    let (before, model) = pipeline::load(&source(text), None, &[]).unwrap();
    let (after, _) = pipeline::load(&Source::new("the output", &output.text), None, &[]).unwrap();
    assert!(cost::check(&model, &after).is_empty());
    let settings = verify::Options { fp: FpMode::Exact, device: Some(true), effort: Effort::QUICK, seed: 0 };
    assert_eq!(verify::compare(&before, &after, &settings).outcome, Outcome::Same);
    let estimates: Vec<_> = after.functions.iter().map(|function| cost::estimate(&model, &after, function)).collect();
    let stack = estimates.iter().map(|estimate| estimate.stack).max().unwrap();
    (output, estimates.iter().map(|estimate| estimate.bytes).sum(), stack)
}

/// `a[i] = a[i] OPERATION b[i]`.
fn elementwise(name: &str, operation: &str, ty: &str, length: usize) -> String {
    format!(
        "define void @{name}(ptr noalias %a, ptr noalias %b) noinline {{
         entry:
           br label %loop
         loop:
           %i = phi i32 [ 0, %entry ], [ %next, %loop ]
           %p = getelementptr {ty}, ptr %a, i32 %i
           %q = getelementptr {ty}, ptr %b, i32 %i
           %x = load {ty}, ptr %p
           %y = load {ty}, ptr %q
           %z = {operation} {ty} %x, %y
           store {ty} %z, ptr %p
           %next = add i32 %i, 1
           %more = icmp ult i32 %next, {length}
           br i1 %more, label %loop, label %exit
         exit:
           ret void
         }}\n"
    )
}

fn chain_of_sums(length: usize) -> String {
    let sums: String = (0..length).map(|step| format!("%x{} = fadd bfloat %x{step}, %y\n", step + 1)).collect();
    format!("define bfloat @chain(bfloat %x0, bfloat %y) {{\n{sums}ret bfloat %x{length}\n}}\n")
}

fn refusal(text: &str, options: &Options) -> String {
    match pipeline::optimize(&source(text), options) {
        Err(error @ Error::Illegal(_)) => error.to_string(),
        other => panic!("{:?}", other.map(|output| output.report.to_string())),
    }
}

#[test]
fn a_callee_leaves_room_for_its_callers_frame() {
    let caller = "declare void @fill(ptr)
        define void @outer(ptr %out) {
          %scratch = alloca [192 x float], align 32
          call void @fill(ptr %scratch)
          call void @kernel(ptr %out, ptr %scratch)
          ret void
        }";
    let kernel = elementwise("kernel", "fmul", "float", 192);
    let (_, _, alone) = fitted(&kernel, &options(&[]));
    assert!((300..=512).contains(&alone), "{alone}");

    let (output, _, stack) = fitted(&(kernel + caller), &options(&[]));
    // The input's 768 bytes of scratch, two return addresses and the frame of `__mulsf3`.
    assert_eq!(output.report.functions[1].before.stack, 896);
    assert!(stack <= 896, "{stack}");
}

#[test]
fn a_callee_is_held_back_however_it_is_reached_and_where_the_depth_is_unknown() {
    let kernel = elementwise("kernel", "fmul", "float", 192);
    let call = "call void @kernel(ptr %out, ptr %scratch)";
    let array = "alloca [192 x float]";
    for (items, scratch, calls) in [
        ("@table = global ptr @kernel", array, "%f = load ptr, ptr @table\n call void %f(ptr %out, ptr %scratch)"),
        ("@other = alias void (ptr, ptr), ptr @kernel", array, "call void @other(ptr %out, ptr %scratch)"),
        ("declare void @apply(ptr, ptr)", array, "call void @apply(ptr @kernel, ptr %scratch)"),
        ("", "alloca float, i32 %n", call),
        (
            "define void @back(ptr %p) {\n call void @outer(ptr %p, i32 0)\n ret void\n}",
            "alloca float",
            &format!("{call}\n call void @back(ptr %out)"),
        ),
    ] {
        let caller =
            format!("{items}\ndefine void @outer(ptr %out, i32 %n) {{\n %scratch = {scratch}\n {calls}\n ret void\n}}");
        let output = pipeline::optimize(&source(&(kernel.clone() + &caller)), &options(&[])).unwrap();
        let kernel = &output.report.functions[0];
        assert!(kernel.after.stack <= kernel.before.stack, "{caller}\n{}", output.report);
    }
}

#[test]
fn a_core_gets_more_stack_than_a_library() {
    let buffers = "@a = external global [192 x float]\n@b = external global [192 x float]\n";
    let core = "define void @core_0_2() {\n call void @kernel(ptr @a, ptr @b)\n ret void\n}";
    let (_, _, stack) = fitted(&[buffers, &elementwise("kernel", "fmul", "float", 192), core].concat(), &options(&[]));
    assert!((513..=864).contains(&stack), "{stack}");
}

#[test]
fn the_functions_of_a_library_share_its_program_memory() {
    let text: String = (1..=6).map(|number| elementwise(&format!("f{number}"), "mul", "i16", 256 * number)).collect();
    let (_, roomy_bytes, _) = fitted(&text, &options(&[]));
    let (output, bytes, _) = fitted(&text, &options(&["memory.program_bytes=2400"]));
    assert!(roomy_bytes > 1800 && bytes <= 1800, "{roomy_bytes} and {bytes}");
    // The paths for misaligned buffers go first.
    assert!(output.report.functions.iter().any(|function| function.loops[0].plan.is_some()), "{}", output.report);
}

#[test]
fn a_recipe_that_repeats_is_shared_and_the_summary_says_what_that_costs() {
    let cramped = Options { advise: true, ..options(&["memory.program_bytes=3000"]) };
    let (output, bytes, _) = fitted(&chain_of_sums(40), &cramped);
    assert!(bytes <= 2250, "{bytes}");
    assert_eq!(output.text.matches("call bfloat @aie_eqsat.fadd.bf16(").count(), 40);

    let (roomy, ..) = fitted(&chain_of_sums(40), &options(&[]));
    assert!(!roomy.text.contains("aie_eqsat"));
    let advice = output.report.functions[0].with_more_room.unwrap();
    let larger = format!("memory.program_bytes={}", advice.program_bytes.unwrap());
    let (advised, ..) = fitted(&chain_of_sums(40), &options(&[&larger]));
    assert_eq!((advised.report.functions[0].after.cycles, advice.stack_bytes), (advice.cycles, None));
    assert!(output.report.to_string().contains("slowed by a lack of room"));
}

#[test]
fn a_shared_routine_takes_no_name_that_the_module_has() {
    let text = chain_of_sums(40) + "@aie_eqsat.fadd.bf16 = global i32 0\n";
    let (output, ..) = fitted(&text, &options(&["memory.program_bytes=3000"]));
    assert!(output.text.contains("define internal bfloat @aie_eqsat.fadd.bf16_("));
}

#[test]
fn what_fits_in_no_form_is_refused() {
    let unshared = Options { disabled: vec!["share-routine".into()], ..options(&["memory.program_bytes=3000"]) };
    let said = refusal(&chain_of_sums(40), &unshared);
    assert!(said.contains("fit.ll:2:1") && said.contains("may take 2250 of a core's 3000"), "{said}");

    // Two KiB of vectors live across a call.
    let spills = "define void @f(ptr align 64 %p) {
        %x = load <512 x i32>, ptr %p, align 64
        call void @g()
        store <512 x i32> %x, ptr %p, align 64
        ret void
      }
      declare void @g()";
    assert!(refusal(spills, &options(&[])).contains("bytes of stack"));
    fitted(spills, &options(&["memory.stack_bytes=8192"]));
}

#[test]
fn a_plan_that_the_checker_finds_wrong_is_withdrawn_and_the_others_stay() {
    let wrong = "rule wrong on vectors:  xor(x: i16, y) => or(x, y)";
    let rules = rules::language::parse(&Source::new("wrong.rules", wrong)).unwrap();
    let text = "define void @f(ptr noalias align 32 %a, ptr noalias align 32 %b) {
        entry:
          br label %first
        first:
          %i = phi i32 [ 0, %entry ], [ %i.next, %first ]
          %p = getelementptr i16, ptr %a, i32 %i
          %x = load i16, ptr %p
          %sum = add i16 %x, 7
          store i16 %sum, ptr %p
          %i.next = add i32 %i, 1
          %i.more = icmp ult i32 %i.next, 256
          br i1 %i.more, label %first, label %second
        second:
          %j = phi i32 [ 0, %first ], [ %j.next, %second ]
          %q = getelementptr i16, ptr %b, i32 %j
          %y = load i16, ptr %q
          %flipped = xor i16 %y, 85
          store i16 %flipped, ptr %q
          %j.next = add i32 %j, 1
          %j.more = icmp ult i32 %j.next, 256
          br i1 %j.more, label %second, label %exit
        exit:
          ret void
        }";
    let (output, ..) = fitted(text, &Options { rules, ..options(&[]) });
    let loops = &output.report.functions[0].loops;
    assert!(loops[0].plan.is_some() && loops[1].plan.is_none(), "{}", output.report);
    assert!(output.report.warnings[0].contains("please report it"));
}
