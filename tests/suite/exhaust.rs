//! Rules run on every input, through the host's C++ compiler.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::rules::language::{self, Rule};
use aie_eqsat::verify::prove::{Exhausted, NotExhausted, digest, exhaust};
use std::path::Path;

fn rule(text: &str) -> Rule {
    language::parse(&Source::new("test.rules", text)).unwrap().remove(0)
}

fn run(text: &str) -> Result<Exhausted, NotExhausted> {
    exhaust(&rule(text), Path::new("c++"))
}

#[test]
fn a_fault_in_one_input_is_found() {
    let found = run("rule r: icmp.eq(zext<i64>(a: i16) * 77773 + zext<i64>(b: i8), 3110920017) => false");
    let Ok(Exhausted::Refuted(counterexample)) = found else { panic!("{found:?}") };
    let text = counterexample.to_string();
    assert!(text.contains("(0x9c40)") && text.contains("(0x11)"), "{text}");
}

#[test]
fn only_inputs_that_a_rule_applies_to_are_counted() {
    for (text, expected) in [
        ("rule r: srem(a: i8, b) => a - sdiv(a, b) * b", 256 * 255 - 1),
        ("rule r: ashr(a: i8, b) => trunc<i8>(ashr(sext<i64>(a), zext<i64>(b)))", 256 * 8),
        ("rule r: a: i1 & b => a & (a ^ b ^ true)", 4),
    ] {
        let found = run(text);
        assert!(matches!(found, Ok(Exhausted::Holds { count, .. }) if count == expected), "{text}: {found:?}");
    }
}

#[test]
fn an_approximation_is_held_to_its_bound() {
    let with_bound = |bound: &str| {
        run(&format!("rule r error {bound} ulp: llvm.exp(fpext<f32>(x: bf16)) => llvm.exp(fpext<f32>(x))"))
    };
    let found = with_bound("1");
    let Ok(Exhausted::Holds { count: 65536, largest_error: Some(error) }) = found else { panic!("{found:?}") };
    assert!((0.49..=0.5).contains(&error), "{error}");
    let coarse = run("rule r error 2 ulp: llvm.tanh(fpext<f32>(x: bf16)) => fpext<f32>(x)");
    assert!(matches!(coarse, Ok(Exhausted::Refuted(_))), "{coarse:?}");
}

#[test]
fn what_cannot_be_run_is_refused() {
    assert!(matches!(run("rule r: udiv(a: i32, b) => lshr(a, b)"), Err(NotExhausted::TooManyBits(64))));
    let short = run("rule r: fmul(a: f16, 2.0) => fadd(a, a)").unwrap_err();
    assert!(short.to_string().contains(" on half is not among"), "{short}");
    let missing = exhaust(&rule("rule r: x: i8 * 2 => x + x"), Path::new("no-such-compiler")).unwrap_err();
    assert!(missing.to_string().starts_with("no-such-compiler did not run"), "{missing}");
}

#[test]
fn no_rule_has_changed_since_it_ran_on_every_input() {
    let records: Vec<_> =
        include_str!("../../rules/exhausted.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!records.is_empty());
    for record in records {
        let [name, recorded, ..] = record.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{record}") };
        let rule = language::built_in().iter().find(|rule| rule.name == name).unwrap();
        assert_eq!(digest(rule).unwrap(), recorded, "run `aie-eqsat rules exhaust --only {name}` again");
    }
}
