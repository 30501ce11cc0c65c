//! Proofs that need cvc5 and z3.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::rules::language::parse;
use aie_eqsat::verify::prove::{Method, Options, Solver, Verdict, prove};

const SOLVERS: [Solver; 2] = [Solver::Cvc5, Solver::Z3];

fn verdict(solver: Solver, seconds: u32, rule: &str) -> Verdict {
    let rules = parse(&Source::new("test.rules", rule)).unwrap_or_else(|error| panic!("{error}"));
    prove(&rules[0], &Options { solver: Some(solver), seconds, samples: 100, thorough: false })
}

#[test]
fn solvers_prove_what_diagrams_cannot() {
    let rule = "rule r: udiv(zext<i64>(a: i32), zext<i64>(b: i32)) => zext<i64>(udiv(a, b))";
    for solver in SOLVERS {
        assert_eq!(verdict(solver, 120, rule), Verdict::Proven(Method::Solver), "{solver:?}");
    }
}

#[test]
fn solvers_find_what_sampling_misses() {
    let rule = "rule r: icmp.eq(a: i64 * (b | 1), 0x123456789abcdef1) => false";
    for solver in SOLVERS {
        assert!(matches!(verdict(solver, 120, rule), Verdict::Refuted(_)), "{solver:?}");
    }
}

#[test]
fn the_theory_of_floats_is_used_where_there_is_no_circuit() {
    let rule = "rule r: llvm.fma(a: f64, b, c) => c if fcmp.uno(c, c)";
    for solver in SOLVERS {
        assert_eq!(verdict(solver, 120, rule), Verdict::Proven(Method::Solver), "{solver:?}");
    }
}

#[test]
fn a_time_out_is_reported_as_such() {
    let rule = "rule r: udiv(udiv(a: i64, b | 1), c | 1) => udiv(udiv(a, c | 1), b | 1)";
    for solver in SOLVERS {
        let verdict = verdict(solver, 1, rule).to_string();
        assert!(verdict.contains(&format!("{} timed out after 1 s", solver.name())), "{verdict}");
    }
}
