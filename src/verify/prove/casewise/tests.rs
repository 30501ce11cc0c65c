//! These call the method directly, so that no fault is found by sampling instead.

use super::*;
use crate::diagnostic::Source;
use crate::ops::domain::term::scope;
use crate::rules::language::parse;
use crate::verify::prove::claim::Claim;
use crate::verify::prove::counterexample::confirm;

#[derive(Debug, PartialEq)]
enum Outcome {
    Proven,
    /// Evaluation confirms the hit.
    Refuted,
    Open,
}

/// The vector sum of floats without its care for the finer grid below a power of two.
const DEFINITIONS: &str = "
use aie2/device
use aie2/float
def on_one_grid(rough, lost) = plus(rough, lost)
def ordered_on_one_grid(x, y, are_opposite) = ordered_sum_by(on_one_grid, x, y, are_opposite)
";

fn outcome_within(fuel: u64, rule: &str) -> Outcome {
    let source = Source::new("test.rules", &format!("{DEFINITIONS}rule r: {rule}"));
    let rule = &parse(&source).unwrap_or_else(|error| panic!("{error}"))[0];
    let instance = &rule.instances[0];
    scope(|| {
        let claim =
            Claim::new(rule, instance, [instance.left, instance.right], false, Default::default()).ok().unwrap();
        let goal = claim.without_idle_poison(&claim.goals[0]);
        match decide(&claim.inputs, goal.mismatches[0], fuel) {
            (Decision::Never, _) => Outcome::Proven,
            (Decision::Unknown, _) => Outcome::Open,
            (Decision::Hit(values), variables) => {
                confirm(&claim, &goal, variables.into_iter().zip(values).collect()).expect("a hit is a fault");
                Outcome::Refuted
            }
        }
    })
}

#[track_caller]
fn expect(outcome: Outcome, rule: &str) {
    assert_eq!(outcome_within(1 << 28, rule), outcome, "{rule}");
}

/// A rule that is wrong only where each of the named variables has these bits.
fn wrong_at(left: &str, point: &[(&str, u32)]) -> String {
    let tests: Vec<String> = point.iter().map(|(name, bits)| format!("icmp.eq(bits({name}), {bits:#x})")).collect();
    format!("let y = {left}  y => select({}, 7.0, y)", tests.join(" & "))
}

#[test]
fn every_class_and_distance_is_covered() {
    let values = [0x8000, 0x007f, 0x0080, 0xbf81, 0x597f, 0x5a01, 0x7f7f, 0xff80, 0x7fc1];
    for a in values {
        for b in values {
            expect(Outcome::Refuted, &wrong_at("fadd(a: bf16, b)", &[("a", a), ("b", b)]));
        }
    }
}

#[test]
fn a_variable_covers_every_value_of_its_product() {
    for (a, b) in [(0x3f80, 0x3f80), (0x3fff, 0x3fff), (0x3fb5, 0xc0b5), (0x0001, 0x7f7f), (0x007f, 0x407f)] {
        expect(Outcome::Refuted, &wrong_at("fmul(a: bf16, b)", &[("a", a), ("b", b)]));
    }
}

#[test]
fn premises_keep_the_edges_of_a_domain() {
    let product = |a, b| wrong_at("moderate.fmul(a, b)", &[("a", a), ("b", b)]);
    let (least, greatest) = (0x1280, 0x6c80);
    for (a, b) in [(least, 0x3f80), (greatest, 0x3f80), (least, greatest), (0x293f, 0x28c0), (0, greatest)] {
        expect(Outcome::Refuted, &product(a, b));
    }
    expect(Outcome::Proven, &product(greatest + 1, 0x3f00));
    expect(Outcome::Proven, &product(0x292a, 0x28c0));
}

#[test]
fn a_value_that_no_product_has_is_no_fault() {
    let rule = |significands: u32| {
        let bits = 0x4000_0000 + ((significands - 0x8000) << 8);
        format!("let y = moderate.fmul(a, b)  y => select(icmp.eq(bits(y), {bits:#x}), 7.0, y)")
    };
    expect(Outcome::Proven, &rule(32769));
    expect(Outcome::Refuted, &rule(181 * 182));
}

#[test]
fn a_sum_of_floats_is_proven_only_if_it_is_right() {
    expect(Outcome::Proven, "fadd(a: f32, b) => integer_sum(bits(a), bits(b))");
    expect(Outcome::Refuted, "fadd(a: f32, b) => sum_by(ordered_on_one_grid, a, b, is_negative(bits(b)))");
    expect(
        Outcome::Refuted,
        "fadd(a: f32, b) => integer_sum(bits(a), select(icmp.eq(bits(b), 0x2345679), 0, bits(b)))",
    );
}

#[test]
fn a_product_from_pieces_is_proven_only_if_every_piece_is_right() {
    let rule = |low_factor: &str| {
        format!(
            "fmul(a: f32, b) =>
                let (x, y) = (bits(a), bits(b))
                let (x_top, y_top) = (high16(x) & 0x7f | 0x80, high16(y) & 0x7f | 0x80)
                let cross = acc.shift.mac2.uu(x_top, low16(y), low16(x), y_top, acc.mul.uu<i64>(x_top, y_top))
                let digits = acc.shift.mac.uu({low_factor}, low16(y), cross)
                as_float(llvm.umin(rounded(digits, 23), rounded(digits, 24) + binade(f32)) + binades(126))
            if icmp.eq(lshr(bits(a), 23), 127), icmp.eq(lshr(bits(b), 23), 127)"
        )
    };
    for low_factor in ["low16(x)", "low16(x) & -2", "low16(x) | 1", "low16(y)"] {
        let outcome = outcome_within(1 << 22, &rule(low_factor));
        assert_eq!(outcome == Outcome::Proven, low_factor == "low16(x)", "{low_factor}");
    }
}

#[test]
fn a_short_factor_takes_every_value() {
    let rule = |fault: &str| {
        format!(
            "moderate.scale(a, x) => select({fault}, 7.0, acc.fmul(a, bitcast<bf16>(high16(bits(x)))))
            if icmp.eq(bits(x) & 0xffff, 0)"
        )
    };
    expect(Outcome::Proven, &rule("false"));
    for a in [0x3f80, 0x3fd3, 0x3fff] {
        expect(Outcome::Refuted, &rule(&format!("icmp.eq(bits(a), {a:#x}) & icmp.eq(bits(x), 0x40a70000)")));
    }
}

#[test]
fn nothing_is_proven_without_enough_fuel() {
    for bits in [0, 4, 8, 12, 16, 20] {
        assert_eq!(outcome_within(1 << bits, "fadd(a: f32, b) => integer_sum(bits(a), bits(b))"), Outcome::Open);
    }
}
