use super::*;
use crate::diagnostic::Source;

/// The estimate of the last function in a text.
fn estimate_with(text: &str, overrides: &[&str]) -> Estimate {
    let overrides: Vec<_> = overrides.iter().map(|text| text.to_string()).collect();
    let (module, model) = crate::pipeline::load(&Source::new("test.ll", text), Some("aie2"), &overrides).unwrap();
    estimate(&model, &module, module.functions.iter().rfind(|function| !function.is_declaration()).unwrap())
}

/// A loop of `%i` from 0 to `bound`, with `%from` and `%to` walking through `%in` and `%out` by 32 bytes.
fn counted(attribute: &str, bound: &str, phis: &str, body: &str) -> String {
    format!(
        "define void @f(ptr {attribute} %in, ptr %out, i32 %n) {{
         entry:
           br label %loop
         loop:
           %i = phi i32 [ 0, %entry ], [ %next, %loop ]
           {phis}
           %from = getelementptr [32 x i8], ptr %in, i32 %i
           %to = getelementptr [32 x i8], ptr %out, i32 %i
           {body}
           %next = add i32 %i, 1
           %more = icmp ult i32 %next, {bound}
           br i1 %more, label %loop, label %exit
         exit:
           ret void
         }}"
    )
}

const SQUARE: &str = "
    %x = load <16 x bfloat>, ptr %from
    %padded = call <32 x bfloat> @llvm.aie2.concat.bf512.bf256(<16 x bfloat> %x, <16 x bfloat> zeroinitializer)
    %wide = call <8 x i64> @llvm.aie2.bf.mul16.conf(<32 x bfloat> %padded, <32 x bfloat> %padded, i32 60)
    %y = call <16 x bfloat> @llvm.aie2.v16accfloat.to.v16bf16(<8 x i64> %wide)
    store <16 x bfloat> %y, ptr %to";

fn interval(text: &str, overrides: &[&str]) -> (u64, String) {
    let found = estimate_with(text, overrides).loops.remove(0);
    (found.cycles_per_iteration, found.bottleneck)
}

#[test]
fn a_return_hides_a_little_work_in_its_delay_slots() {
    let add = "define i32 @f(i32 %x) {\n %y = add i32 %x, 1\n ret i32 %y\n}";
    assert_eq!(estimate_with(add, &[]).bundles, 6);
    let load = "define i32 @f(ptr %p) {\n %x = load i32, ptr %p\n %y = add i32 %x, 1\n ret i32 %y\n}";
    assert_eq!(estimate_with(load, &[]).cycles, 8);
}

#[test]
fn an_element_wise_loop_reaches_one_cycle_per_vector() {
    let found = estimate_with(&counted("noalias", "64", "", SQUARE), &[]);
    assert!((72..=87).contains(&found.cycles), "{}", found.cycles);
    let issued: Vec<_> = found.loops[0].schedule.iter().map(|issued| (issued.cycle, issued.slot.as_str())).collect();
    assert!(matches!(issued[..], [(0, "A" | "B"), (7, "V"), (13, "S")]), "{issued:?}");
}

#[test]
fn pipelining_needs_independence_and_a_known_minimum() {
    assert_eq!(interval(&counted("", "64", "", SQUARE), &[]), (16, "recurrence".into()));
    assert_eq!(interval(&counted("noalias", "%n", "", SQUARE), &[]), (7, "stages".into()));
    let promised = counted("noalias", "%n", "", SQUARE).replace("label %exit", "label %exit, !llvm.loop !0")
        + "\n!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.itercount.range\", i64 16}";
    assert_eq!(interval(&promised, &[]).0, 1);
    let scoped = SQUARE.replace("ptr %from", "ptr %from, !alias.scope !0").replace("ptr %to", "ptr %to, !noalias !0");
    let scoped = counted("", "64", "", &scoped) + "\n!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}";
    assert_eq!(interval(&scoped, &[]).0, 1);
    assert_eq!(interval(&counted("", "64", "", &SQUARE.replace("%from", "%to")), &[]).0, 1);
}

#[test]
fn overrides_change_the_schedule() {
    let text = counted("noalias", "64", "", SQUARE);
    assert_eq!(interval(&text, &["issue_width=1"]), (3, "issue".into()));
    assert_eq!(interval(&text, &["ops.bf16_multiply.repeat=5"]), (5, "V".into()));
    assert!(interval(&text, &["ops.bf16_multiply.repeat=1000000"]).0 >= 1_000_000);
    let fill = counted("", "64", "", "store <16 x i32> zeroinitializer, ptr %to");
    assert_eq!([interval(&fill, &[]).0, interval(&fill, &["slots.S=2"]).0], [2, 1]);
}

#[test]
fn an_accumulator_sets_a_recurrence() {
    let phi = "%sum = phi <8 x i64> [ zeroinitializer, %entry ], [ %added, %loop ]";
    let body = "%x = load <32 x bfloat>, ptr %from
        %added = call <8 x i64> @llvm.aie2.bf.mac16.conf(<32 x bfloat> %x, <32 x bfloat> %x, <8 x i64> %sum, i32 60)";
    let text = counted("", "64", phi, body).replace("ret void", "store <8 x i64> %added, ptr %out\n ret void");
    assert_eq!(interval(&text, &[]), (4, "recurrence".into()));
}

#[test]
fn a_library_call_or_a_wide_counter_forfeits_the_hardware_loop() {
    let body = "%x = load float, ptr %from\n %y = fmul float %x, %x\n store float %y, ptr %to";
    let found = estimate_with(&counted("noalias", "10", "", body), &[]);
    assert!(!found.loops[0].is_zero_overhead && found.loops[0].bottleneck == "call");
    assert!((1500..1800).contains(&found.cycles), "{}", found.cycles);
    let wide = counted("noalias", "64", "", SQUARE).replace("i32 %", "i64 %").replace("phi i32", "phi i64");
    assert!(!estimate_with(&wide, &[]).loops[0].is_zero_overhead);
}

#[test]
fn vectors_spill_across_a_call_and_when_the_file_is_full() {
    let across = "declare void @g()
        define void @f(ptr %p) {\n %x = load <32 x i32>, ptr %p\n call void @g()\n store <32 x i32> %x, ptr %p\n ret void\n}";
    assert_eq!(estimate_with(across, &[]).stack, 160);
    let holding = |count: usize| {
        let loads = (0..count).map(|i| format!("%x{i} = load volatile <16 x i32>, ptr %p\n"));
        let stores = (0..count).map(|i| format!("store volatile <16 x i32> %x{i}, ptr %p\n"));
        estimate_with(
            &format!("define void @f(ptr %p) {{\n{} ret void\n}}", loads.chain(stores).collect::<String>()),
            &[],
        )
    };
    assert_eq!([holding(12).stack, holding(14).stack], [0, 128]);
}

#[test]
fn cycles_follow_the_likely_path() {
    let guarded = |weights: &str| {
        let guard = format!("entry:\n %skip = icmp eq i32 %n, 0\n br i1 %skip, label %exit, label %loop{weights}");
        let text = counted("noalias", "%n", "", SQUARE);
        let text = text.replacen("br label %loop", "", 1).replace("entry:", &guard);
        estimate_with(&(text + "\n!0 = !{!\"branch_weights\", i32 99, i32 1}"), &[])
    };
    assert!(guarded("").cycles > 7 * 1024);
    let skipped = guarded(", !prof !0");
    assert!(skipped.cycles == 12 && skipped.mean_cycles > 80, "{skipped:?}");
}

#[test]
fn an_endless_core_is_costed_per_round_with_its_callees() {
    let kernel = counted("noalias", "64", "", SQUARE);
    let core = "\ndefine void @core(ptr %a) {\n br label %round\n round:\n call void @f(ptr %a, ptr %a, i32 0)\n br label %round\n}";
    let (alone, found) = (estimate_with(&kernel, &[]), estimate_with(&(kernel.clone() + core), &[]));
    assert!(found.is_endless && (alone.cycles + 12..alone.cycles + 20).contains(&found.cycles), "{found:?}");
}

#[test]
fn recursion_and_irreducible_flow_have_a_finite_cost() {
    let text = "define void @f(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          call void @f(i1 %c)
          br i1 %c, label %b, label %end
        b:
          br i1 %c, label %a, label %end
        end:
          ret void
        }";
    assert!((20..200).contains(&estimate_with(text, &[]).cycles));
}
