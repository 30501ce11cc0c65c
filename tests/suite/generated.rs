//! A quick run of what `examples/stress` does at length.

#[path = "../../examples/stress/check.rs"]
mod check;

use aie_eqsat::cost::Model;
use aie_eqsat::ops::Generation;
use aie_eqsat::pipeline::Options;
use aie_eqsat::verify::{Effort, generate};
use check::{Finding, Verdict};

// Three, so that each meets every floating-point mode of the seeds.
const GENERATIONS: [Generation; 3] = [Generation::Aie2, Generation::Aie2p, Generation::Aie2];

fn assert_good(generation: Generation, name: &str, text: &str, options: &Options) {
    let model = Model::load(generation.architecture(), &[]).unwrap();
    let text = &generate::retargeted(text, generation);
    let Finding { verdict, detail, output } = check::check(&model, text, options, Effort::QUICK);
    assert!(verdict <= Verdict::TooLarge, "{name}: {verdict:?}: {detail}\n{text}\n{}", output.unwrap_or_default());
}

#[test]
fn generated_programs_come_out_legal_equivalent_and_no_dearer() {
    for (seed, generation) in (0..33).zip(GENERATIONS.into_iter().cycle()) {
        assert_good(generation, &format!("seed {seed}"), &generate::generate(seed), &check::options_for(seed));
    }
}

#[test]
fn a_sample_of_the_sweep_comes_out_legal_and_equivalent() {
    for (case, generation) in generate::sweep().step_by(167).zip(GENERATIONS.into_iter().cycle()) {
        assert_good(generation, &case.name, &case.text, &check::options_for(0));
    }
}
