//! The `rules prove` subcommand, without a solver.

use aie_eqsat::rules::language;
use aie_eqsat::verify::prove::claims_digest;
use std::process::Command;

const RIGHT: &str = "rule double: x: i8 * 2 = x + x\n";
const WRONG: &str = "rule plus-zero: fadd(x: f32, 0.0) => x\n";
const HARD: &str = "rule root: llvm.sqrt(fmul(x: f32, 1.0)) => llvm.sqrt(x)\n";

/// The exit status and all output of proving `rules`, on a machine that has no solver.
fn prove(rules: &str, arguments: &[&str]) -> (i32, String) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("mine.rules"), rules).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"))
        .args(["rules", "prove", ".", "--samples=100"])
        .args(arguments)
        .current_dir(&directory)
        .env("PATH", directory.path())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_refuted_rule_fails_the_run_and_shows_why() {
    let (status, text) = prove(&[RIGHT, WRONG].concat(), &[]);
    assert_eq!(status, 1);
    assert!(text.contains("mine.rules:2: plus-zero: refuted: the values differ\n    x: f32 = -0.0"), "{text}");
    assert!(text.ends_with("1 of 2 proven (50%), 0 tested only, 0 not checked, 1 refuted\n"), "{text}");
    assert_eq!(prove(&[RIGHT, WRONG].concat(), &["--only", "dou*"]).0, 0);
}

#[test]
fn only_arithmetic_may_change_a_nan() {
    for (rule, status) in [
        ("llvm.fabs(llvm.maximum(x: bf16, 0.0)) => llvm.maximum(x, 0.0)", 1),
        ("llvm.copysign(fmul(x: bf16, x), 1.0) => fmul(x, x)", 1),
        ("fneg(x: bf16) => fsub(-0.0, x)", 1),
        ("fsub(-0.0, x: bf16) => fneg(x)", 0),
        ("fneg(fmul(x: bf16, 2.0)) => fmul(x, -2.0)", 0),
    ] {
        let (found, text) = prove(&format!("rule r: {rule}"), &[]);
        assert_eq!(found, status, "{text}");
    }
}

#[test]
fn a_missing_solver_is_reported_and_proves_nothing() {
    let (status, text) = prove(HARD, &[]);
    assert!(status == 0 && text.contains("tested only") && text.contains("cvc5 is not installed"), "{text}");
    assert_eq!(prove(HARD, &["--min-proven", "90"]).0, 2);
}

#[test]
fn the_list_of_unproven_rules_has_to_be_exact() {
    let rules = [RIGHT, HARD].concat();
    for (names, status, message) in [
        ("# Too wide\r\nroot\r\n", 0, "1 tested only"),
        ("", 2, "`root` is neither proven nor on the list"),
        ("root\ndouble", 2, "`double` is proven, so take it off the list"),
    ] {
        let list = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&list, names).unwrap();
        let (found, text) = prove(&rules, &["--unproven", list.path().to_str().unwrap()]);
        assert!(found == status && text.contains(message), "{text}");
    }
}

#[test]
fn a_record_stands_for_a_proof_until_the_rule_changes() {
    let rule = "rule turn: fsub(a: f32, b) => fneg(fsub(b, a))";
    let guarded = format!("{rule} if fcmp.one(a, b)");
    let (_, text) = prove(&guarded, &["--thorough"]);
    let (_, digest) = text.lines().next().unwrap().split_once("proven by cases, digest ").expect(&text);
    let record = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&record, format!("# A comment\r\nturn {digest}\r\n")).unwrap();
    let arguments = ["--recorded", record.path().to_str().unwrap()];
    let (status, text) = prove(&guarded, &arguments);
    assert!(status == 0 && text.contains("turn: proven in a recorded run"), "{text}");
    let (status, text) = prove(rule, &arguments);
    assert!(status == 1 && text.contains("turn: refuted"), "{text}");
}

#[test]
fn no_rule_has_changed_since_its_recorded_proof() {
    let records: Vec<_> =
        include_str!("../../rules/recorded.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!records.is_empty());
    for record in records {
        let (name, recorded) = record.split_once(' ').expect(record);
        let rule = language::built_in().iter().find(|rule| rule.name == name).expect(name);
        assert_eq!(
            claims_digest(rule).unwrap(),
            recorded,
            "run `aie-eqsat rules prove --thorough --only {name}` again"
        );
    }
}

#[test]
fn bad_input_is_an_error() {
    for (rules, arguments, message) in [
        ("rule r: x: i8 + => x", &[][..], "mine.rules:1:17"),
        ("", &[], "there are no rules to prove"),
        (RIGHT, &["--only", "triple"], "no rule or family is called `triple`"),
        (RIGHT, &["absent.rules"], "absent.rules"),
    ] {
        let (status, text) = prove(rules, arguments);
        assert!(status == 2 && text.contains(message), "{text}");
    }
}
