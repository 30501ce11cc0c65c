//! Parsing, checking and printing LLVM text.

use aie_eqsat::diagnostic::{Diagnostic, Source};
use aie_eqsat::ir::{self, ConstantKind, Function, Inst, Layout, Module, Opcode, Type, limits};

const TYPED: &str = include_str!("../syntax/typed_pointers.ll");
const RARE: &str = include_str!("../syntax/rare_instructions.ll");
const NEWEST: &str = include_str!("../syntax/newest_spellings.ll");

fn try_parse(text: &str) -> Result<Module, Diagnostic> {
    ir::parse(&Source::new("in.ll", text))
}

fn parse(text: &str) -> Module {
    try_parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn reprint(mut module: Module) -> String {
    module.functions.iter_mut().for_each(|function| function.original = None);
    module.to_string()
}

fn named<'a>(function: &'a Function, name: &str) -> &'a Inst {
    function.insts.iter().find(|inst| inst.name.is_some_and(|own| own == name)).expect(name)
}

/// A function whose body starts on line 2.
fn with_body(body: &str) -> String {
    format!("define i32 @f(i32 %x, i1 %c, ptr %p, <2 x float> %v) {{\n{body}\n}}\n")
}

#[track_caller]
fn assert_refused(text: &str, place: (usize, usize), cause: &str) {
    let error = try_parse(text).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
    assert!(error.message.contains(cause) && (error.line, error.column) == place, "{error}");
}

#[test]
fn an_untouched_module_keeps_its_text() {
    for text in [TYPED, RARE, NEWEST, ""] {
        assert_eq!(parse(text).to_string(), text);
    }
}

#[test]
fn printing_reaches_a_fixed_point() {
    for text in [TYPED, RARE, NEWEST] {
        let once = reprint(parse(text));
        assert_eq!(reprint(parse(&once)), once);
    }
}

#[test]
fn line_ends_marks_and_tabs_change_nothing() {
    let clean = reprint(parse(RARE));
    assert_eq!(reprint(parse(&format!("\u{feff}{}", RARE.trim_end().replace('\n', "\r\n")))), clean);
    assert_eq!(reprint(parse(&RARE.replace('\n', "\r"))), clean);
    assert_eq!(reprint(parse(&(RARE.trim_end().replace('\n', "\r") + "\n"))), clean);
    let doubled = reprint(parse(&RARE.replace('\n', "\r\r\n")));
    assert_eq!(reprint(parse(&doubled)), doubled);
    assert_eq!(reprint(parse(&TYPED.replace("\n  ", "\n\t"))), reprint(parse(TYPED)));
}

#[test]
fn opaque_instructions_have_types_operands_and_successors() {
    let module = parse(RARE);
    for (function, name, ty, operands, blocks) in [
        ("once", "result", "i32", 4, 2),
        ("once", "caught", "{ ptr, i32 }", 2, 0),
        ("funclets", "switch", "token", 0, 2),
        ("atomics", "b", "i32", 2, 0),
        ("atomics", "c", "{ i32, i1 }", 3, 0),
        ("scalable", "less", "<vscale x 4 x i1>", 2, 0),
        ("scalable", "first", "i32", 2, 0),
    ] {
        let inst = named(module.function(function.into()).unwrap(), name);
        assert!(matches!(inst.opcode, Opcode::Other { .. }), "{name}");
        assert_eq!(
            (inst.ty.to_string().as_str(), inst.operands.len(), inst.blocks.len()),
            (ty, operands, blocks),
            "{name}"
        );
    }
}

#[test]
fn instructions_and_flags_of_the_future_pass_through() {
    let body = "  %7 = tally loosely i32 %x, %x, !note !{}\n  %9 = add saturating i32 %7, 1\n  \
        %same = alike i32 %9, 2\n  publish ptr %p\n  %y = zext i1 %same to i32\n  ret i32 %y";
    assert_eq!(reprint(parse(&with_body(body))), with_body(&body.replace("%7", "%1").replace("%9", "%2")));
}

#[test]
fn pointee_types_are_kept_only_while_they_are_consistent() {
    assert!(parse(TYPED).has_typed_pointers);
    for last in ["store i8 0, i32* %p", "store i32 0, ptr %p"] {
        let module = parse(&format!("define void @f(i32* %p) {{\n  {last}\n  ret void\n}}"));
        assert_eq!((module.has_typed_pointers, module.functions[0].params[0].ty), (false, Type::PTR));
    }
}

#[test]
fn the_printer_makes_wished_names_unique() {
    let mut module =
        parse(&with_body("  %a = add i32 %x, 1\n  %b = add i32 %a, 2\n  %x.1 = add i32 %b, 3\n  ret i32 %x.1"));
    let function = &mut module.functions[0];
    (function.insts[0].name, function.insts[1].name) = (Some("x".into()), Some("7 \"up\"".into()));
    let quoted = r#"%"7 \22up\22""#;
    let body =
        format!("  %x.2 = add i32 %x, 1\n  {quoted} = add i32 %x.2, 2\n  %x.1 = add i32 {quoted}, 3\n  ret i32 %x.1");
    assert_eq!(function.print(), with_body(&body));
}

#[test]
fn references_by_position_survive_renumbering() {
    let text = "@to = constant ptr blockaddress(@f, %2)\ndefine i32 @f(i32 %x) {\n  %1 = add i32 %x, %x\n  br label %2\n\
        2:\n  ret i32 0\n  uselistorder i32 %x, { 1, 0 }\n}\nuselistorder ptr @f, { 1, 0 }\n";
    let mut module = parse(text);
    module.functions[0].blocks[0].insts.remove(0);
    let printed = reprint(module);
    assert!(printed.contains("blockaddress(@f, %\"2\")") && !printed.contains("uselistorder"), "{printed}");
    parse(&printed);
}

#[test]
fn malformed_bodies_are_refused_with_place_and_cause() {
    for (body, place, cause) in [
        ("%y = add i32 %x, %z\nret i32 %y", (2, 18), "`%z` is not defined"),
        ("%y = add i64 %x, 1\nret i32 0", (2, 14), "`%x` has type `i32`, not `i64`"),
        ("%x = add i32 1, 1\nret i32 0", (2, 1), "`%x` is defined twice"),
        ("%0 = add i32 1, 1\nret i32 0", (2, 1), "the next free number is 1"),
        ("%y = add i32 %y, 1\nret i32 0", (2, 1), "not defined on every path"),
        ("%y = fadd i32 %x, %x\nret i32 0", (2, 6), "needs floats"),
        ("%y = add i32 %x, 1.0\nret i32 0", (2, 18), "not a value of type `i32`"),
        ("%y = fadd <2 x float> %v, <float 1.0>\nret i32 0", (2, 28), "has 2 members"),
        ("%y = add exact i32 %x, 1\nret i32 0", (2, 10), "`add` cannot be `exact`"),
        ("%y = add nsww i32 %x, 1\nret i32 0", (2, 10), "expected a type"),
        ("%y = add flaot %x, 1\nret i32 0", (2, 10), "expected a type"),
        ("%y = add %x, 1\nret i32 0", (2, 10), "found the value `%x`"),
        ("%y = fmull <2 x float> %v, %v\nret i32 0", (2, 6), "did you mean `fmul`?"),
        ("%y = nuw nsw i32 %x, 1\nret i32 0", (2, 6), "`nuw` is not an instruction"),
        ("store br i32 %x, ptr %p\nret i32 0", (2, 7), "expected a type"),
        ("ret i32\u{a0}0", (2, 8), "U+00A0"),
        ("%größe = add i32 1, 1\nret i32 0", (2, 4), "only within quotes"),
        ("some stray words\nret i32 0", (2, 1), "not an instruction"),
        ("%y = icmp olt i32 %x, 1\nret i32 0", (2, 11), "a predicate of `icmp`"),
        ("%y = zext i32 %x to i8\nret i32 0", (2, 6), "cannot convert `i32` to `i8`"),
        ("%y = bitcast <2 x float> %v to i32\nret i32 0", (2, 6), "cannot convert"),
        ("%y = select i32 %x, i32 1, i32 2\nret i32 0", (2, 6), "needs an `i1`"),
        ("%y = shufflevector <2 x float> %v, <2 x float> %v, <1 x i32> <i32 4>\nret i32 0", (2, 6), "picks lane 4"),
        ("%y = getelementptr { i8 }, ptr %p, i32 0, i32 %x\nret i32 0", (2, 6), "must be an `i32` literal"),
        ("%y = extractvalue [2 x i8] undef, 2\nret i32 0", (2, 6), "has no member 2"),
        ("%y = load i32, i32 %x\nret i32 0", (2, 1), "must be a pointer"),
        ("%y = load i32, ptr %p, align 3\nret i32 0", (2, 30), "power of two"),
        ("%y = store i32 1, ptr %p\nret i32 0", (2, 1), "no result to name"),
        ("call void @g()\nret i32 0", (2, 11), "`@g` is not defined"),
        ("call void (i32) %p(i1 %c)\nret i32 0", (2, 1), "argument 1 must have type `i32`"),
        ("ret i32 0, !dbg !4", (2, 17), "`!4` is not defined"),
        ("ret void", (2, 1), "must have type `i32`"),
        ("%y = add i32 1, 1", (2, 1), "without a terminator"),
        ("br label %gone", (2, 10), "`%gone` is not defined"),
        ("br label %0", (2, 1), "entry block"),
        ("br i32 %x, label %a, label %a\na: ret i32 0", (2, 1), "must have type `i1`"),
        ("switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na: ret i32 0", (2, 1), "distinct"),
        (
            "br i1 %c, label %a, label %b\na: %y = add i32 1, 1\nbr label %b\nb: ret i32 %y",
            (5, 4),
            "`%y` is not defined on every",
        ),
        (
            "br i1 %c, label %a, label %b\na: br label %b\nb: %y = phi i32 [1, %0]\nret i32 0",
            (4, 4),
            "no value for `%a`",
        ),
        ("br label %a\na: %y = phi i32 [1, %0], [2, %a]\nret i32 0", (3, 4), "does not branch here"),
        ("br i1 %c, label %a, label %a\na: %y = phi i32 [1, %0], [2, %0]\nret i32 0", (3, 4), "two different values"),
        ("br label %a\na: %y = add i32 1, 1\n%z = phi i32 [1, %0]\nret i32 0", (4, 1), "must come before"),
    ] {
        assert_refused(&with_body(body), place, cause);
    }
}

#[test]
fn malformed_modules_are_refused_with_place_and_cause() {
    let abs = "declare i32 @llvm.abs.i32(i32, i1 immarg)\n";
    for (text, place, cause) in [
        ("declare void @f()\n@f = global i8 0".to_owned(), (2, 1), "`@f` is defined twice"),
        ("@g = global %missing zeroinitializer".to_owned(), (1, 13), "`%missing` is not defined"),
        ("@g = addrspace(1) global ptr @g".to_owned(), (1, 30), "has type `ptr addrspace(1)`"),
        ("%a = type { %b }\n%b = type [2 x %a]".to_owned(), (1, 1), "contains itself"),
        ("target datalayout = \"p:x\"".to_owned(), (1, 21), "`p:x`"),
        ("source_filename = \"open".to_owned(), (1, 19), "no closing quote"),
        ("define void @f() {\n  ret void\n".to_owned(), (2, 11), "the file ends here"),
        ("; größe\nint main() {}".to_owned(), (2, 1), "expected LLVM IR"),
        ("// a design\nmodule {\n  func.func @f() { return }\n}".to_owned(), (1, 1), "mlir-translate"),
        (with_body("%y = call i32 @llvm.abs.i32(i32 %x)\nret i32 %y") + abs, (2, 1), "takes 2 arguments"),
        (with_body("%y = call i32 @llvm.abs.i32(i32 %x, i1 %c)\nret i32 %y") + abs, (2, 1), "must be a constant"),
    ] {
        assert_refused(&text, place, cause);
    }
}

#[test]
fn other_formats_get_advice() {
    for (bytes, line, advice) in [
        (&b"BC\xc0\xde\x35\x14"[..], 1, "llvm-dis"),
        (b"ML\xefR\x01", 1, "mlir-translate"),
        (b"\xff\xfe;\0", 1, "UTF-16"),
        (b"\r\n\r\n; gr\xf6\xdfe", 3, "0xf6 is not UTF-8"),
    ] {
        let error = ir::read_source("in.ll", bytes).unwrap_err();
        assert!(error.line == line && error.message.contains(advice), "{error}");
    }
}

#[test]
fn inputs_past_the_limits_are_refused() {
    let deep = 10 * limits::MAX_NESTING as usize;
    let lines = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let headers = lines(deep, |n| format!("h{n}: br label %h{}\n", n + 1));
    let latches = lines(deep, |n| format!("l{}: br i1 %c, label %h{n}, label %l{n}\n", n + 1));
    for text in [
        "@g = global <4000000000 x i8> zeroinitializer".to_owned(),
        lines(300, |n| format!("@g{n} = global <65536 x i8> splat (i8 1)\n")),
        format!("@g = external global {}", "[1 x ".repeat(deep)),
        format!("@g = external global i8{}", "()".repeat(deep)),
        format!("@g = global {}", "i64 add (".repeat(deep)),
        format!("!0 = {}", "!{".repeat(deep)),
        format!("%t0 = type i8\n{}", lines(deep, |n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1))),
        with_body(&format!("br label %h0\n{headers}h{deep}: br label %l{deep}\n{latches}l0: ret i32 0")),
    ] {
        let error = try_parse(&text).map(drop).unwrap_err();
        assert!(error.message.contains("limit"), "{error}");
    }
}

#[test]
fn every_truncation_is_parsed_or_refused() {
    for text in [TYPED, RARE, NEWEST] {
        for (end, _) in text.char_indices() {
            if let Err(error) = try_parse(&text[..end]) {
                assert!(error.line <= text[..end].lines().count(), "{error}");
            }
        }
    }
}

#[test]
fn the_layout_places_fields_as_llvm_does() {
    let text = "%outer = type { i8, %inner, i64, ptr }\n%inner = type <{ i8, i16 }>\n@g = external global %outer";
    for (layout, offsets, size) in
        [("", [1, 4, 16], 24), ("e-p:20:32-i8:8:32-i64:32-a:0:32", [1, 4, 12], 16), ("i64:128", [1, 16, 32], 48)]
    {
        let module = ir::parse_with_layout(&Source::new("in.ll", text), layout).unwrap();
        let outer = module.globals[0].ty;
        assert_eq!([1, 2, 3].map(|field| module.layout.member(outer, field).unwrap().0), offsets, "{layout}");
        assert_eq!(module.layout.size_of(outer), Some(size), "{layout}");
    }
    let (layout, odd) = (Layout::parse("p:20:32-p1:64:64:64:32").unwrap(), Type::I16.with_lanes(3));
    assert_eq!((layout.store_size(odd), layout.size_of(odd), layout.align_of(odd)), (Some(6), Some(8), Some(8)));
    assert_eq!([0, 1, 2].map(|space| layout.index_bits(space)), [20, 32, 20]);
}

#[test]
fn globals_and_attributes_are_data() {
    let module = parse(TYPED);
    let (local, name) = (module.global("local".into()).unwrap(), module.global("name".into()).unwrap());
    assert_eq!((local.space, local.align, local.is_constant), (3, Some(16), false));
    assert_eq!(name.initializer.as_ref().unwrap().kind, ConstantKind::Bytes(b"a\"\\\0"[..].into()));
    assert!(module.function("local".into()).is_none());

    let module = parse("declare void @f() cold #3\nattributes #3 = { memory(argmem: read) \"a b\"=\"nounwind\" }");
    let has = |attribute| module.has_attribute(&module.functions[0].suffix, attribute);
    assert!(has("cold") && has("memory") && has("memory(argmem: read)") && has("a b"));
    assert!(!has("memory(none)") && !has("nounwind") && !has("read"));
}

#[test]
fn new_callees_and_loop_properties_are_printed() {
    let old =
        "!0 = distinct !{!0, !1, !2}\n!1 = !{!\"llvm.loop.mustprogress\"}\n!2 = !DILocation(line: 1, scope: !0)\n";
    let mut module = parse(&(with_body("br label %a\na: call i8 @llvm.new(i32 %x)\nbr label %a, !llvm.loop !0") + old));
    let mut properties = module.loop_properties(&module.functions[0].insts[2]);
    assert_eq!(properties, ["!{!\"llvm.loop.mustprogress\"}"]);

    properties.push("!{!\"llvm.loop.itercount.range\", i64 32}".to_owned());
    module.functions[0].original = None;
    module.functions[0].insts[2].metadata[0].1 = properties.join(", ").into();
    assert_eq!(module.loop_properties(&module.functions[0].insts[2]), properties);
    module.number_loop_metadata();
    module.declare_callees();

    let module = parse(&module.to_string());
    assert_eq!(module.loop_properties(&module.functions[0].insts[2]), properties);
    assert!(module.metadata("!3").unwrap().starts_with("distinct !{!3, "));
    assert_eq!(module.functions[1].print(), "declare i8 @llvm.new(i32)\n");
}

fn portable(text: &str) -> String {
    let mut module = parse(text);
    ir::make_portable(&mut module).unwrap();
    module.to_string()
}

#[test]
fn newer_spellings_become_portable_and_nothing_else_changes() {
    let expected = Source::new("", include_str!("../syntax/newest_spellings.portable")).text;
    assert_eq!(portable(NEWEST), *expected);
    assert_eq!(portable(&expected), *expected);
}

#[test]
fn removed_constant_expressions_become_instructions() {
    let text = portable(TYPED);
    assert!(
        text.contains("= and i64 ptrtoint (")
            && text.contains("= icmp eq i64 ptrtoint (")
            && text.contains("= zext i1 %"),
        "{text}"
    );
}

/// Swapping whole words reaches further into the grammar than a fuzzer's byte flips do.
#[test]
fn shuffled_words_are_refused_or_survive_printing() {
    let mut random = fastrand::Rng::with_seed(1);
    let samples =
        [TYPED, RARE, NEWEST].map(|text| text.split_inclusive([' ', ',', '(', ')', '\n']).collect::<Vec<_>>());
    let (vocabulary, mut accepted) = (samples.concat(), 0);
    for round in 0..900 {
        let mut words = samples[round % samples.len()].clone();
        let at = random.usize(..words.len() - 1);
        words.splice(
            at..at + random.usize(..2),
            (0..random.usize(..2)).map(|_| vocabulary[random.usize(..vocabulary.len())]),
        );
        if let Ok(module) = try_parse(&words.concat()) {
            let once = reprint(module);
            assert_eq!(reprint(parse(&once)), once);
            accepted += 1;
        }
    }
    assert!(accepted > 50, "{accepted}");
}
