//! A quick run of what `examples/stress` does at length.

#[path = "../../examples/stress/check.rs"]
mod check;

use aie_eqsat::cost::Model;
use aie_eqsat::pipeline::Options;
use aie_eqsat::verify::{Effort, generate};
use check::{Finding, Verdict};

fn assert_good(name: &str, text: &str, options: &Options) {
    let Finding { verdict, detail, output } =
        check::check(&Model::load("aie2", &[]).unwrap(), text, options, Effort::QUICK);
    assert!(verdict <= Verdict::TooLarge, "{name}: {verdict:?}: {detail}\n{text}\n{}", output.unwrap_or_default());
}

#[test]
fn generated_programs_come_out_legal_equivalent_and_no_dearer() {
    for seed in 0..24 {
        assert_good(&format!("seed {seed}"), &generate::generate(seed), &check::options_for(seed));
    }
}

#[test]
fn a_sample_of_the_sweep_comes_out_legal_and_equivalent() {
    for case in generate::sweep().step_by(211) {
        assert_good(&case.name, &case.text, &check::options_for(0));
    }
}
