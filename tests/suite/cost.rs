//! The `check` and `cost` subcommands.

use std::io::Write;
use std::process::{Command, Stdio};

const MODULE: &str = r#"target triple = "aie2"
define void @f(ptr noalias %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i32 %i
  %x = load <16 x i32>, ptr %from, align 32
  %y = add <16 x i32> %x, %x
  %to = getelementptr i32, ptr %out, i32 %i
  store <16 x i32> %y, ptr %to, align 32
  %next = add i32 %i, 16
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"#;

/// The exit status, standard output and standard error, with `input` on standard input.
fn run(arguments: &str, input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn check_names_each_illegal_line() {
    assert_eq!(run("check -", MODULE).0, 0);
    let multiplying = MODULE.replace("add <16", "mul <16");
    for text in [multiplying.clone(), format!("\u{feff}{}", multiplying.replace('\n', "\r\n"))] {
        let (status, _, errors) = run("check -", &text);
        assert!(status == 1 && errors.starts_with("<stdin>:9:3: in @f, `mul` of <16 x i32> is illegal"), "{errors}");
    }
    assert_eq!(run("check - --cost generic", &multiplying).0, 0);
}

#[test]
fn strict_check_refuses_what_only_compiles() {
    let misaligned = MODULE.replace("%from, align 32", "%from, align 4");
    assert_eq!([run("check -", &misaligned).0, run("check - --strict", &misaligned).0], [0, 1]);
}

#[test]
fn check_refuses_words_that_the_parser_lacks() {
    let module = |value: &str| format!("define float @inf() {{ ; nan\ninf:\n  ret float {value}\n}}\n");
    assert_eq!(run("check - --cost aie2", &module("1.0")).0, 0);
    let (status, _, errors) = run("check - --cost aie2", &module("f0x3727C5AC"));
    assert!(status == 1 && errors.starts_with("<stdin>:3:13:"), "{errors}");
}

#[test]
fn a_model_that_does_not_fit_is_an_error() {
    let (status, _, errors) = run("cost - --cost aie2", &MODULE.replace("aie2", "x86_64-linux"));
    assert!(status == 2 && errors.contains("does not fit the triple `x86_64-linux`"), "{errors}");
}

#[test]
fn cost_gives_each_loop_as_json_or_as_a_table() {
    let json: serde_json::Value = serde_json::from_str(&run("cost - --json --set issue_width=1", MODULE).1).unwrap();
    let (function, innermost) = (&json["functions"][0], &json["functions"][0]["loops"][0]);
    assert!(function["name"] == "f" && innermost["cycles_per_iteration"] == 5 && innermost["bottleneck"] == "issue");
    let table = run("cost -", MODULE).1;
    assert!(table.contains("loop 1 (%loop): 64 trips x 2 cycles, zero-overhead"), "{table}");
}

#[test]
fn verify_lays_a_module_out_as_its_model_does() {
    let module =
        |step: &str| format!("define ptr @f(ptr %p) {{\n%q = getelementptr {step}, ptr %p, i32 1\nret ptr %q\n}}");
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, module("ptr")).unwrap();
    let verify = |options: &str| run(&format!("verify {} -{options}", before.path().display()), &module("i32")).0;
    assert_eq!((verify(""), verify(" --cost aie2")), (1, 0));
}
