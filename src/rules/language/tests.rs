use super::*;
use crate::ir::Type;
use crate::ops::FpMode;

fn load(text: &str) -> Result<Vec<Rule>, Diagnostic> {
    parse(&Source::new("dir/mine.rules", text))
}

fn only(text: &str) -> Rule {
    load(text).unwrap_or_else(|error| panic!("{error}")).remove(0)
}

fn show(instance: &Instance, id: TermId) -> String {
    let Term { kind, ty } = &instance.terms[id];
    let text = match kind {
        TermKind::Variable(name) => name.to_string(),
        TermKind::ConstantVariable(name) => format!("#{name}"),
        TermKind::UniformVariable(name) => format!("${name}"),
        TermKind::Literal(constant) => constant.as_splat().map_or("lanes".to_owned(), |bits| format!("{bits:#x}")),
        TermKind::Apply { op, operands, .. } => {
            let operands: Vec<_> = operands.iter().map(|&operand| show(instance, operand)).collect();
            return format!("{op}({})", operands.join(", "));
        }
    };
    format!("{text}: {ty:?}")
}

fn right_side(text: &str) -> String {
    let instance = &only(text).instances[0];
    show(instance, instance.right)
}

#[track_caller]
fn refused(text: &str, place: (usize, usize), message: &str) {
    let error = load(text).expect_err("the file is wrong");
    assert!(error.message.contains(message), "{error}");
    assert_eq!((error.line, error.column), place, "{error}");
}

#[test]
fn directives_hold_for_the_rules_after_them() {
    let text = "version 1\nrule a: x: i8 + 0 = x\nfamily f-g target aie2 phase soften\n\
                rule b-2 on vectors fp flush until fast error 0x1p-3 relative: fneg(x: f32) => x";
    let [a, b] = &load(text).unwrap()[..] else { panic!("two rules") };
    assert_eq!((a.family.as_str(), a.targets.len(), a.phase, a.is_equality), ("mine", 0, Phase::Simplify, true));
    assert_eq!((b.name.as_str(), b.family.as_str(), b.targets[0].as_str()), ("b-2", "f-g", "aie2"));
    assert_eq!((b.phase, b.shapes, b.error), (Phase::Soften, Shapes::Vectors, Some(ErrorBound::Relative(0.125))));
    assert_eq!([FpMode::Exact, FpMode::Flush, FpMode::Fast].map(|mode| b.applies_in(mode)), [false, true, false]);
    assert_eq!(a.source.slice(a.span), "rule a: x: i8 + 0 = x");
}

#[test]
fn loops_multiply_and_range_over_types_operations_and_literals() {
    let rule = only("rule r for T in int, i1 for (op, unit) in (add, 0), (mul, 1): op(x: T, unit) = x");
    let sides: Vec<_> = rule.instances.iter().map(|instance| show(instance, instance.left)).collect();
    assert_eq!((sides.len(), sides[3].as_str()), (10, "mul(x: i16, 0x1: i16)"));
    assert!(rule.instances.iter().all(|instance| instance.is_lanewise));
}

#[test]
fn literals_take_their_type_from_operands_signatures_and_users() {
    assert_eq!(right_side("rule r: sext<i16>(c: i1) => select(c, -1, 0)"), "select(c: i1, 0xffff: i16, 0x0: i16)");
    assert_eq!(
        right_side("rule r: fpext<f32>(a: bf16) => acc.fmac(a, 1.0, 0x1p-110)"),
        "acc.fmac(a: bf16, 0x3f80: bf16, 0x8800000: f32)"
    );
    assert_eq!(
        right_side("rule r: zext<i32>(x: i8) => let k = 1 << 2 + 1  zext<i32>(x & k) | k"),
        "or(zext(and(x: i8, 0x8: i8)), 0x8: i32)"
    );
    assert_eq!(right_side("rule r: fneg(x: f16) => fmul(x, -inf)"), "fmul(x: f16, 0xfc00: f16)");
}

#[test]
fn definitions_take_types_and_return_tuples() {
    let text = "def split(x, T) = (trunc<T>(x), trunc<T>(lshr(x, width(T))))\n\
                rule r: trunc<i8>(x: i16) => let (low, high) = split(x, i8)  low ^ high";
    assert_eq!(right_side(text), "xor(trunc(x: i16), trunc(lshr(x: i16, 0x8: i16)))");
}

#[test]
fn uniform_variables_are_scalars_and_vector_rules_are_not_lanewise() {
    let instance = &only("rule r: shl(x: v16i32, $s) => x * shl(1: v16i32, $s)").instances[0];
    assert_eq!(show(instance, instance.left), "shl(x: v16i32, $s: i32)");
    assert!(!instance.is_lanewise);
    let shuffle = only("rule r: shufflevector(x: v2i8, poison: v2i8, [0, 1]: v2i32) => x");
    assert_eq!(shuffle.instances[0].terms[shuffle.instances[0].left].ty, Type::I8.with_lanes(2));
}

#[test]
fn equal_terms_are_shared_and_conditions_see_lets() {
    let instance = &only("rule r: (x: i32 + 1) * (x + 1) => let y = x + 1  y if fits_unsigned(y, i1)").instances[0];
    let conditions: Vec<_> = instance.conditions.iter().map(|&id| show(instance, id)).collect();
    assert_eq!(conditions, ["icmp.sge(add(x: i32, 0x1: i32), 0x0: i32)", "icmp.sle(add(x: i32, 0x1: i32), 0x1: i32)"]);
    assert_eq!(instance.terms.len(), 7);
}

#[test]
fn line_ends_tabs_and_other_alphabets_make_no_difference() {
    assert_eq!(right_side("\u{feff}# größe\r\nrule größe:\tπ: i8 + 0\r\n= π #"), "π: i8");
}

#[test]
fn faults_name_the_rule_and_the_place() {
    refused("rule r: x: i8 + 0 => y", (1, 22), "in rule `r`: `y` is not defined");
    refused("rule r: x + y => x", (1, 9), "cannot tell the type of `x`");
    refused("rule r for T in i16, i8:\n x: T + 300 => x", (2, 9), "where T is the type i8: 300 does not fit in i8");
    refused("rule r: zext<i16>(x: i8) => x", (1, 29), "has type i8, where i16 is needed");
    refused("rule r: fadd(x: i8, y) => x", (1, 9), "`fadd` has the signature");
    refused("rule r: fadd(x: f32, 0) => x", (1, 22), "as in 0.0");
    refused("rule r: frob(x: i8) => x", (1, 9), "no operation or definition named `frob`");
    refused("rule r: x: int8 + 0 => x", (1, 12), "`int8` is not a type");
    refused("rule r: x: i8 => x", (1, 9), "the left side must be an operation");
    refused("rule r: #c: i8 + c => c", (1, 18), "`c` is spelled `#c`");
    refused("rule r: add[nws](x: i8, 0) => x", (1, 13), "`nws` is not a flag");
    refused("rule r: acc.narrow[rounding=5](x) => acc.narrow(x)", (1, 29), "`rounding` is `any` or one of");
    refused("rule r: add[rounding=0](x: i8, 0) => x", (1, 9), "does not depend on that mode");
    refused("rule r: x: i8 + 0 => x if x", (1, 27), "where i1 is needed");
    refused("rule r: x: i8 + 0 = x\nrule r: x: i8 | 0 = x", (2, 6), "already a rule `r`");
    refused("rule r: add(x: i8, 0", (1, 21), "expected `,` or `)`, but the file ends");
    refused("#comment", (1, 1), "a comment has a space");
    refused("rule r unless s: x: i8 + 0 = x", (1, 15), "no rule here or built in is named `s`");
    refused("version 2", (1, 9), "reads version 1");
    refused("use nothing", (1, 5), "no built-in file");
}

#[test]
fn runaway_files_are_refused() {
    let message = |text: &str| load(text).expect_err("past a limit").message;
    assert!(message(&format!("rule r: {}", "(".repeat(10_000))).contains("nested more than"));
    assert!(message(&format!("rule r: x: i8{} => x", " + x".repeat(10_000))).contains("nested more than"));
    assert!(message("def f(x) = f(x)\nrule r: f(x) => x").contains("may not use itself"));
    assert!(message(&format!("rule r {}: x: T + 0 = x", "for T in int ".repeat(7))).contains("at most 4096 instances"));
    let doubling: String = (0..40).map(|n| format!("def d{}(x) = d{n}(d{n}(x))\n", n + 1)).collect();
    assert!(message(&format!("def d0(x) = x\n{doubling}rule r: x: i8 + 0 => d40(x)")).contains("expands to more than"));
}

#[test]
fn no_truncation_of_a_shipped_file_panics() {
    for (path, text) in BUILT_IN_TEXTS {
        let source = |end| Source::new(path, &text[..text.floor_char_boundary(end)]);
        let errors = (0..text.len()).step_by(97).filter_map(|end| parse(&source(end)).err());
        errors.for_each(|error| assert_eq!(error.file, *path));
    }
}

#[test]
fn shipped_files_load_and_rule_names_are_unique() {
    for (path, text) in BUILT_IN_TEXTS {
        load(text).unwrap_or_else(|error| panic!("{path}: {error}"));
    }
    let mut names = FxHashSet::default();
    for rule in built_in() {
        assert!(names.insert(rule.name), "two rules are named `{}`", rule.name);
    }
}
