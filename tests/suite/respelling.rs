//! How a kernel is spelled makes little difference to what it costs.

use aie_eqsat::cost::Device;
use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::pipeline::{self, ExtractorKind, Options};
use aie_eqsat::report::FunctionReport;
use aie_eqsat::rules::language;
use aie_eqsat::verify::{self, Checked};
use rayon::prelude::*;

/// Ways to compute `%OUT` from `%IN`, an integer of type `T`, that change nothing.
const IDENTITIES: [&str; 11] = [
    "%OUT = add T %IN, 0",
    "%OUT = mul T 1, %IN",
    "%OUT = xor T %IN, 0",
    "%OUT = and T %IN, -1",
    "%OUT = shl T %IN, 0",
    "%OUT.1 = sub T 0, %IN\n %OUT = sub T 0, %OUT.1",
    "%OUT.1 = mul T %IN, -1\n %OUT = sub T 0, %OUT.1",
    "%OUT.1 = xor T %IN, -1\n %OUT = xor T %OUT.1, -1",
    "%OUT.1 = add T %IN, 7\n %OUT = sub T %OUT.1, 7",
    "%OUT.1 = add T 5, %IN\n %OUT = add T %OUT.1, -5",
    "%OUT.1 = sext T %IN to i64\n %OUT = trunc i64 %OUT.1 to T",
];

fn kernel(name: &str) -> String {
    std::fs::read_to_string(format!("{}/examples/kernels/{name}.ll", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Optimizes, and holds the output against the input.
fn optimized(text: &str, options: Options) -> FunctionReport {
    let source = Source::new("kernel.ll", text);
    let output = pipeline::optimize(&source, &Options { extractor: ExtractorKind::Greedy, ..options }).unwrap();
    let (before, _) = pipeline::load(&source, None, &[]).unwrap();
    let (after, _) = pipeline::load(&Source::new("the output", &output.text), None, &[]).unwrap();
    let checked = verify::check_rewrite(
        &after,
        &before.functions[0],
        &after.functions[0],
        FpMode::Exact,
        Some(Device::default()),
    );
    assert!(!matches!(checked, Checked::Differs(_)), "{checked}\n{text}");
    output.report.functions[0].clone()
}

/// The kernel with each scalar integer that `opcode` computes passed through an identity.
fn respelled(text: &str, opcode: &str, identity: &str) -> String {
    let respell = |line: &str| {
        let (name, rest) = line.trim().split_once(&format!(" = {opcode} "))?;
        let ty = rest
            .rsplit_once(" to ")
            .map_or_else(|| rest.split(' ').find(|word| word.starts_with('i')), |(_, ty)| Some(ty))?;
        let identity = identity.replace("%OUT", name).replace("%IN", &format!("{name}.plain")).replace('T', ty);
        (ty != "i64").then(|| format!("{name}.plain = {opcode} {rest}\n{identity}"))
    };
    let changed: Vec<String> = text.lines().map(|line| respell(line).unwrap_or_else(|| line.to_owned())).collect();
    assert_ne!(changed.join("\n"), text.trim_end());
    changed.join("\n")
}

#[track_caller]
fn assert_near(plain: &str, variants: Vec<String>) {
    let cycles = |text: &String| optimized(text, Options::default()).after.cycles;
    let most = cycles(&plain.to_owned()) * 11 / 10;
    let slow: Vec<String> = variants.par_iter().filter(|text| cycles(text) > most).cloned().collect();
    assert!(slow.is_empty(), "{} take more than {most} cycles, such as:\n{}", slow.len(), slow[0]);
}

#[test]
fn identities_cost_nothing() {
    for (name, opcode) in
        [("gemm_i8", "mul"), ("gemv_i8", "sext"), ("energy_i16", "mul"), ("smooth_i16", "sext"), ("blend_u8", "mul")]
    {
        let plain = kernel(name);
        assert_near(&plain, IDENTITIES.iter().map(|identity| respelled(&plain, opcode, identity)).collect());
    }
}

const EXTENSION: &str = "%conv12 = sext i8 %1 to i32";
const PRODUCT: &str = "%mul13 = mul nsw i32 %conv12, %conv";
const SUM: &str = "%add17 = add nsw i32 %mul13, %2";

#[test]
fn a_matrix_product_is_found_behind_extensions_negations_and_another_order() {
    let plain = kernel("gemm_i8");
    let variants = [
        (EXTENSION, "%half = sext i8 %1 to i16\n %conv12 = sext i16 %half to i32"),
        (PRODUCT, "%mul13 = mul i32 %conv, %conv12"),
        (PRODUCT, "%x = sub i32 0, %conv12\n %y = sub i32 0, %conv\n %mul13 = mul i32 %x, %y"),
        (SUM, "%minus = sub i32 0, %mul13\n %add17 = sub i32 %2, %minus"),
        (SUM, "%more = add i32 %2, 9\n %sum = add i32 %mul13, %more\n %add17 = add i32 %sum, -9"),
        ("ptr %invariant.gep, i32 %j.033", "ptr %invariant.gep, i32 %column"),
    ];
    let with_column = plain.replace("  %gep = ", "  %column = and i32 %j.033, -1\n  %gep = ");
    assert!(variants.iter().all(|(old, _)| plain.contains(old)));
    assert_near(&plain, variants.iter().map(|(old, new)| with_column.replace(old, new)).collect());
}

#[test]
fn a_users_rule_unlocks_a_matrix_plan() {
    let by_bits = "%product = mul i32 %conv12, %conv
        %low = and i32 %product, 255
        %high = and i32 %product, -256
        %mul13 = or i32 %low, %high";
    let text = kernel("gemm_i8").replace(PRODUCT, by_bits);
    let rule = "rule join-fields:  (x: i32 & #a) | (x & #b) => x & (#a | #b)";
    let rules = language::parse(&Source::new("mine.rules", rule)).unwrap();
    let is_on_matrices =
        |report: FunctionReport| report.loops[0].plan.as_ref().is_some_and(|plan| plan.contains("matrix"));
    assert!(!is_on_matrices(optimized(&text, Options::default())));
    let report = optimized(&text, Options { rules, ..Options::default() });
    assert!(report.rules_used.iter().any(|&rule| rule == "join-fields"), "{:?}", report.rules_used);
    assert!(is_on_matrices(report));
}

#[test]
fn a_dear_matrix_mode_gives_way_to_another_shape() {
    let text = kernel("gemm_i8")
        .replace("i8, ptr %gep41, align 1", "i16, ptr %gep41, align 2")
        .replace("i8, ptr %gep, align 1", "i16, ptr %gep, align 2")
        .replace("sext i8", "sext i16")
        .replace("inbounds i8, ptr %a", "inbounds i16, ptr %a")
        .replace("inbounds i8, ptr %b", "inbounds i16, ptr %b")
        .replace("inbounds i8, ptr %invariant.gep40", "inbounds i16, ptr %invariant.gep40")
        .replace("inbounds i8, ptr %invariant.gep,", "inbounds i16, ptr %invariant.gep,");
    let forms = ["mul.conf(v64i8, v16i32, i32=792)", "mac.conf(v64i8, v16i32, v16i64, i32=792)"];
    let forms =
        format!(r#"["llvm.aie2.I512.I512.acc32.{}", "llvm.aie2.I512.I512.ACC1024.acc32.{}"]"#, forms[0], forms[1]);
    let overrides = vec![format!(r#"ops.dear={{ forms = {forms}, slots = "V", repeat = 1000 }}"#)];
    let usual = optimized(&text, Options::default());
    let dear = optimized(&text, Options { overrides, ..Options::default() });
    assert!(usual.loops[0].plan.as_ref().unwrap().contains("4x2x8"), "{usual}");
    assert!(dear.loops[0].plan.as_ref().unwrap().contains("4x4x4") && dear.after.cycles < 1000, "{dear}");
}
